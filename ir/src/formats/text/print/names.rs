//! The names under which values and blocks are printed.
//!
//! A region's own values are named before any inside it, so an inner name never hides an outer one.
//! Sibling regions start from the same state, which is why numbering starts again in each function.

use std::hash::{BuildHasherDefault, Hasher};

use hashbrown::HashMap;

use crate::core::spelling::is_block_number;
use crate::core::{Block, Ir, Name, Op, Region, SideTable, Value};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Label {
    /// Its region was not entered, so the IR is invalid.
    #[default]
    OutOfScope,
    Number(u32),
    Name(Name),
}

#[derive(Default)]
pub(super) struct Names {
    values: SideTable<Value, Label>,
    printed: SideTable<Value, bool>,
    blocks: SideTable<Block, Label>,
    taken: Taken,
    next_number: u32,
    open: Vec<Scope>,
    /// Scratch space for one region's blocks.
    taken_labels: Taken,
}

/// What to restore when a region is left.
struct Scope {
    region: Region,
    taken: usize,
    next_number: u32,
}

/// Names in use, each with the next suffix to try for it.
#[derive(Default)]
struct Taken {
    suffixes: HashMap<Name, u32, BuildHasherDefault<Nearby>>,
    order: Vec<Name>,
}

/// Keeps names that were interned one after another close together in a table, as they are mostly claimed in that
/// order. Otherwise each name of a large function misses the cache. Runs of 16 are scattered, so they cannot pile up.
#[derive(Default)]
struct Nearby(u64);

impl Hasher for Nearby {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u32((self.0 as u32) << 8 | u32::from(byte)));
    }

    #[inline]
    fn write_u32(&mut self, id: u32) {
        let mix = |number: u32| u64::from(number).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        // The table takes the place from the low bits, and a tag from the top ones.
        self.0 = (mix(id) & !u64::from(u32::MAX)) | ((mix(id >> 4) >> 32) ^ u64::from(id & 15));
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}

impl Taken {
    #[inline]
    fn claim(&mut self, name: Name) -> bool {
        let is_free = self.suffixes.try_insert(name, 1).is_ok();
        if is_free {
            self.order.push(name);
        }
        is_free
    }

    fn claim_variant(&mut self, ir: &Ir, name: Name) -> Name {
        loop {
            let suffix = self.suffixes.entry(name).or_insert(1);
            let variant = ir.name(format!("{}_{suffix}", name.text(ir)));
            *suffix += 1;
            if self.claim(variant) {
                return variant;
            }
        }
    }

    fn release_from(&mut self, count: usize) {
        if count == 0 && self.order.len() * 8 >= self.suffixes.capacity() {
            self.suffixes.clear();
            self.order.clear();
        }
        for name in self.order.drain(count..) {
            self.suffixes.remove(&name);
        }
    }
}

impl Names {
    /// Names for printing `op`, the same as when all around it is printed.
    pub(super) fn around(ir: &Ir, op: Op) -> Self {
        let mut names = Self::default();
        let path: Vec<Op> = std::iter::once(op).chain(op.ancestors(ir)).collect();
        names.name_values(ir, path.last().into_iter().flat_map(|outermost| outermost.results(ir)));
        path.iter().rev().filter_map(|op| op.parent_region(ir)).for_each(|region| names.enter(ir, region));
        names.printed = SideTable::with_default(path.len() > 1);
        names
    }

    /// Names what is directly in `region`, unless it has been entered already.
    pub(super) fn enter(&mut self, ir: &Ir, region: Region) {
        if self.open.last().is_some_and(|scope| scope.region == region) {
            return;
        }
        self.open.push(Scope { region, taken: self.taken.order.len(), next_number: self.next_number });
        let results = |block: Block| block.ops(ir).flat_map(|op| op.results(ir));
        self.name_values(ir, region.blocks(ir).flat_map(|block| block.arguments(ir).chain(results(block))));
        self.name_blocks(ir, region);
    }

    pub(super) fn leave(&mut self) {
        if let Some(scope) = self.open.pop() {
            self.taken.release_from(scope.taken);
            self.next_number = scope.next_number;
        }
    }

    /// Repeats get their suffixes last, so that `v`, `v`, `v_1` leaves the third as it is.
    fn name_values(&mut self, ir: &Ir, values: impl Iterator<Item = Value>) {
        let mut repeated = Vec::new();
        values.for_each(|value| match value.name(ir) {
            Some(name) if self.taken.claim(name) => self.values[value] = Label::Name(name),
            Some(name) => repeated.push((value, name)),
            None => {
                self.values[value] = Label::Number(self.next_number);
                self.next_number += 1;
            }
        });
        for (value, name) in repeated {
            self.values[value] = Label::Name(self.taken.claim_variant(ir, name));
        }
    }

    fn name_blocks(&mut self, ir: &Ir, region: Region) {
        let mut repeated = Vec::new();
        for (number, block) in region.blocks(ir).enumerate() {
            match block.name(ir).filter(|name| !is_block_number(name.bytes(ir))) {
                Some(name) if self.taken_labels.claim(name) => self.blocks[block] = Label::Name(name),
                Some(name) => repeated.push((block, name)),
                None => self.blocks[block] = Label::Number(number as u32),
            }
        }
        for (block, name) in repeated {
            self.blocks[block] = Label::Name(self.taken_labels.claim_variant(ir, name));
        }
        self.taken_labels.release_from(0);
    }

    #[inline]
    pub(super) fn value(&self, value: Value) -> Label {
        self.values[value]
    }

    pub(super) fn block(&self, block: Block) -> Label {
        self.blocks[block]
    }

    #[inline]
    pub(super) fn mark_printed(&mut self, value: Value) {
        self.printed[value] = true;
    }

    /// Whether the reader will have seen its definition by now.
    pub(super) fn is_printed(&self, value: Value) -> bool {
        self.printed[value]
    }
}
