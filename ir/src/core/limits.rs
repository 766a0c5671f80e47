//! The limits on input. Past one, readers refuse at once and name it. A later release may raise them.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// How deep regions, types, attributes, constants and brackets may nest.
///
/// Ops that may stand only inside certain others, as a list and its items do, spell one level together. So each
/// such kind of op is counted by itself.
pub const NESTING: usize = 256;

/// How deep regions may nest in all, however they are counted. Readers and the printer stop here.
pub(crate) const REGION_DEPTH: usize = 4 * NESTING;

/// The size of one input file, in bytes.
pub const FILE_SIZE: u64 = 2 << 30;

/// How many parts one type or attribute may have once its aliases are expanded. Each 32 bytes of text in it
/// count as one more.
pub(crate) const EXPANDED_PARTS: u32 = 1 << 26;

/// Runs `work` with enough stack to recurse over a type or attribute that is within the limits, on any thread.
///
/// Code that recurses over regions calls this at each level. It costs a comparison, unless the stack is short and
/// `work` has to move to a new one.
#[inline]
pub fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    // Frames are several times larger without optimisation.
    const ROOM: usize = if cfg!(debug_assertions) { 6 << 20 } else { 1 << 20 };
    stacker::maybe_grow(ROOM, 4 * ROOM, work)
}

pub(crate) fn too_deep(what: &str) -> String {
    format!("{what} nest deeper than the limit of {NESTING} levels")
}

pub(crate) fn too_large() -> io::Error {
    io::Error::other(format!("it is larger than the limit of {} GiB for one file", FILE_SIZE >> 30))
}

/// The content of a file that is within [`FILE_SIZE`].
pub(crate) fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    match file.metadata()?.len() {
        size if size > FILE_SIZE => Err(too_large()),
        size => read_all(file, size as usize),
    }
}

/// All that `reader` gives, if that is within [`FILE_SIZE`].
pub(crate) fn read_all(reader: impl Read, expected: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(expected + 1)?;
    reader.take(FILE_SIZE + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > FILE_SIZE { Err(too_large()) } else { Ok(bytes) }
}
