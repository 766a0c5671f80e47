//! Buffers in memory, and views of them.

#![allow(missing_docs, reason = "the fields of an op are named as in its syntax, which the reference shows")]

mod access;
mod allocation;
mod casts;
mod global;
mod queries;
mod reshapes;
mod shape;
mod transfers;
mod views;

pub use access::{AtomicKind, AtomicRmw, AtomicYield, CopyOp, GenericAtomicRmw, Load, Store};
pub use allocation::{Alloc, Alloca, AllocaScope, AllocaScopeReturn, Dealloc, Realloc};
pub use casts::{AssumeAlignment, Cast, DistinctObjects, MemorySpaceCast};
pub use global::{GetGlobal, Global, Initializer};
pub use queries::{Dim, ExtractAlignedPointerAsIndex, ExtractStridedMetadata, Rank};
pub use reshapes::{CollapseShape, ExpandShape, Reassociation, Reshape};
pub use shape::Alignment;
pub use transfers::{DmaStart, DmaWait, Prefetch};
pub use views::{ReinterpretCast, SubView, Transpose, View};

pub(super) fn dialect() -> irloom::Dialect {
    irloom::dialect!(
        "memref",
        "Buffers in memory, and views of them.",
        ops: [
            Alloc, Alloca, Realloc, Dealloc, AllocaScope, AllocaScopeReturn, Global, GetGlobal,
            Load, Store, CopyOp, AtomicRmw, GenericAtomicRmw, AtomicYield, Prefetch, DmaStart, DmaWait,
            Dim, Rank, ExtractAlignedPointerAsIndex, ExtractStridedMetadata,
            Cast, MemorySpaceCast, AssumeAlignment, DistinctObjects,
            SubView, ReinterpretCast, View, Transpose, Reshape, ExpandShape, CollapseShape,
        ],
    )
}
