//! The limits on input. Past one, readers refuse at once and name it.

/// How deep regions, types, attributes, constants and brackets may nest.
pub const NESTING: usize = 256;

/// The size of one input file, in bytes.
pub const FILE_SIZE: u64 = 2 << 30;

/// How many parts one type or attribute may have once its aliases are expanded.
pub const EXPANDED_PARTS: u32 = 1 << 26;

pub(crate) fn too_deep(what: &str) -> String {
    format!("{what} nest deeper than the limit of {NESTING} levels")
}
