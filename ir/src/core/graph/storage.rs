//! The records behind the handles.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::pool::{BodyId, NONE, Run};
use crate::core::definition::{OpDef, RegionKind};
use crate::core::{Attribute, Location, Name, Type};

/// In `OpData::order`: the op was erased, and `extra` is the context's number for the code that erased it.
pub(super) const ERASED_OP: u64 = u64::MAX;
/// In `ValueData::first_use`: the value was erased.
pub(super) const ERASED_VALUE: u32 = NONE - 1;
/// In `ValueData::owner`: the rest is a block's index, not an op's.
pub(super) const OWNED_BY_BLOCK: u32 = 1 << 31;

// An attribute's key below `FIELD` is the id of a name.
/// Added to the index of an attribute in its op's definition.
pub(super) const FIELD: u32 = 1 << 31;
/// An opaque op's name. Always its first entry, with the name's id in place of an attribute's.
pub(super) const OP_NAME: u32 = u32::MAX;
/// An opaque op's `<{...}>`.
pub(super) const PROPERTIES: u32 = u32::MAX - 1;

/// One cache line. An erased op keeps its links, so that a walk can step over it.
#[derive(Clone, Copy)]
pub(super) struct OpData {
    pub(super) definition: &'static OpDef,
    /// Grows along the block.
    pub(super) order: u64,
    pub(super) location: Location,
    pub(super) block: u32,
    pub(super) previous: u32,
    pub(super) next: u32,
    pub(super) extra: u32,
    pub(super) operands: Run,
    pub(super) results: Run,
    pub(super) attributes: Run,
}

impl OpData {
    /// An op in no block, that refers to nothing yet.
    #[inline]
    pub(super) fn detached(definition: &'static OpDef, location: Location, results: Run, attributes: Run) -> Self {
        let operands = Run::default();
        Self {
            definition,
            order: 0,
            location,
            block: NONE,
            previous: NONE,
            next: NONE,
            extra: NONE,
            operands,
            results,
            attributes,
        }
    }
}

/// What most ops lack.
#[derive(Clone, Default)]
pub(super) struct Extra {
    /// Slots that name blocks: successors, or a phi's predecessors.
    pub(super) blocks: Run,
    /// Boxed, since most ops that have an `Extra` are branches and phis.
    pub(super) rare: Option<Box<Rare>>,
}

#[derive(Clone, Default)]
pub(super) struct Rare {
    pub(super) regions: SmallVec<[u32; 2]>,
    /// Where each operand group ends, if several vary in size.
    pub(super) ends: SmallVec<[u32; 4]>,
}

impl Extra {
    #[inline]
    pub(super) fn regions(&self) -> &[u32] {
        self.rare.as_ref().map_or(&[], |rare| &rare.regions)
    }

    #[inline]
    pub(super) fn ends(&self) -> &[u32] {
        self.rare.as_ref().map_or(&[], |rare| &rare.ends)
    }
}

/// One operand or block reference, and its links in the list of its target's uses.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub(super) target: u32,
    pub(super) owner: u32,
    pub(super) previous: u32,
    pub(super) next: u32,
}

#[derive(Clone, Copy)]
pub(super) struct AttributeEntry {
    pub(super) key: u32,
    pub(super) value: Attribute,
}

#[derive(Clone, Copy)]
pub(super) struct ValueData {
    pub(super) ty: Type,
    pub(super) owner: u32,
    pub(super) first_use: u32,
    pub(super) name: Name,
}

impl ValueData {
    #[inline]
    pub(super) fn new(ty: Type, owner: u32) -> Self {
        Self { ty, owner, first_use: NONE, name: Name::EMPTY }
    }
}

#[derive(Clone)]
pub(super) struct BlockData {
    pub(super) region: u32,
    pub(super) previous: u32,
    pub(super) next: u32,
    pub(super) first_op: u32,
    pub(super) last_op: u32,
    pub(super) first_branch: u32,
    pub(super) first_incoming: u32,
    pub(super) name: Name,
    pub(super) eraser: u32,
    /// In the order of their ids.
    pub(super) arguments: Vec<(u32, Location)>,
}

/// The ops of a symbol table by name. A second op under one name is a fault, kept for the verifier to find.
pub(super) type Symbols = HashMap<Name, SmallVec<[u32; 1]>>;

#[derive(Clone)]
pub(super) struct RegionData {
    pub(super) owner: u32,
    pub(super) first_block: u32,
    pub(super) last_block: u32,
    pub(super) kind: RegionKind,
    pub(super) is_erased: bool,
    /// Where its blocks and ops are to be kept.
    pub(super) body: BodyId,
    pub(super) symbols: Option<Box<Symbols>>,
}
