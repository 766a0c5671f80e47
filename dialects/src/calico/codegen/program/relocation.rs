//! Places in code that wait for a symbol's address.

/// What a [`Relocation`] points at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RelocationKind {
    /// The symbol itself.
    Address,
    /// The symbol, or a stub that jumps to it.
    Call,
    /// A table entry that holds the symbol's address.
    TableEntry,
    /// A table entry from which `__tls_get_addr` finds a thread-local symbol.
    ThreadEntry,
}

/// Four bytes to be set to `target + addend - their own address`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Relocation {
    /// Where the bytes are.
    pub offset: u32,
    /// The number that the instruction was given.
    pub symbol: u32,
    /// What the target is.
    pub kind: RelocationKind,
    /// What is added to the target.
    pub addend: i64,
}
