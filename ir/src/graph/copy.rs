//! Deep copies, within one IR or from another. The first phase makes every node and the second
//! connects them, so a use may come before its definition and a branch may lead forward.

use super::attributes::{FIELD, OP_NAME};
use super::storage::{AttributeEntry, Extra, NONE, OWNED_BY_BLOCK, OpData, Run, next_index};
use super::uses::List;
use super::{Block, Ir, Item, Op, Region, SideTable, Value};
use crate::constant::Translator;
use crate::{Attribute, Location, Name};

/// What the values and blocks of an original are in its copy.
///
/// Entries made before a copy substitute for what the original uses from outside. A copy adds its own.
#[derive(Clone, Debug, Default)]
pub struct Mapping {
    values: SideTable<Value, Option<Item>>,
    blocks: SideTable<Block, Option<Block>>,
}

impl Mapping {
    /// An empty mapping.
    pub fn new() -> Self {
        Self::default()
    }

    /// Forgets every entry, and keeps the memory.
    pub fn clear(&mut self) {
        self.values.clear();
        self.blocks.clear();
    }

    /// Makes copies use `item` where the original uses `value`.
    pub fn map_value(&mut self, value: Value, item: impl Into<Item>) {
        self.values[value] = Some(item.into());
    }

    /// Makes copies name `copy` where the original names `block`.
    pub fn map_block(&mut self, block: Block, copy: Block) {
        self.blocks[block] = Some(copy);
    }

    /// What stands for `item`: its entry, or else itself.
    pub fn item(&self, item: impl Into<Item>) -> Item {
        let item = item.into();
        item.as_value().and_then(|value| self.values[value]).unwrap_or(item)
    }

    /// What stands for `block`: its entry, or else itself.
    pub fn block(&self, block: Block) -> Block {
        self.blocks[block].unwrap_or(block)
    }
}

impl Ir {
    /// A detached deep copy of `op`. What it uses from outside stays shared, unless `mapping` replaces it.
    #[track_caller]
    pub fn clone_op(&mut self, op: Op, mapping: &mut Mapping) -> Op {
        Copier::new(self, None, mapping).op(op)
    }

    /// A detached deep copy of `op`, which lives in `source`. The two may have different contexts.
    ///
    /// # Panics
    /// If it uses a value or block from outside that `mapping` does not replace.
    ///
    /// ```
    /// # use irloom::prelude::*;
    /// let source = Ir::parse(&Context::new(Registry::new()), "comment \"carried over\"")?;
    /// let mut ir = Ir::new(&Context::new(Registry::new()));
    /// let copy = ir.import(&source, source.root(), &mut irloom::Mapping::new());
    /// ir.set_root(copy);
    /// assert_eq!(ir.to_string(), source.to_string());
    /// # Ok::<(), Diagnostics>(())
    /// ```
    #[track_caller]
    pub fn import(&mut self, source: &Ir, op: Op, mapping: &mut Mapping) -> Op {
        Copier::new(self, Some(source), mapping).op(op)
    }

    /// Appends copies of the blocks of `from` to `into`. `source` holds `from`, if that is not this IR.
    #[track_caller]
    pub fn copy_blocks(&mut self, source: Option<&Ir>, from: Region, into: Region, mapping: &mut Mapping) {
        let mut copier = Copier::new(self, source, mapping);
        copier.regions.push((from, into));
        copier.finish();
    }

    /// A detached copy of `op` whose regions have no blocks.
    pub(crate) fn import_shell(&mut self, source: &Ir, op: Op, mapping: &mut Mapping) -> Op {
        let mut copier = Copier::new(self, Some(source), mapping);
        let copy = copier.allocate(op);
        copier.regions.clear();
        copier.finish();
        copy
    }

    /// An IR with the same aliases and resources, and room for as many nodes. Room that stays unused costs
    /// no memory, while growing would leave each smaller vector behind in the heap.
    pub(crate) fn empty_with_room(&self) -> Ir {
        let mut empty = Ir::new(self);
        empty.preamble = self.preamble.clone();
        empty.ops.reserve(self.ops.len());
        empty.extras.reserve(self.extras.len() * 2);
        empty.slots.reserve(self.slots.len());
        empty.attributes.reserve(self.attributes.len());
        empty.values.reserve(self.values.len());
        empty.blocks.reserve(self.blocks.len());
        empty
    }

    /// An IR without ops that has this one's memory. No handle to this one is good in it.
    pub(crate) fn recycled(self) -> Ir {
        fn cleared<T>(mut pool: Vec<T>) -> Vec<T> {
            pool.clear();
            pool
        }
        Ir {
            ops: cleared(self.ops),
            extras: cleared(self.extras),
            slots: cleared(self.slots),
            attributes: cleared(self.attributes),
            values: cleared(self.values),
            blocks: cleared(self.blocks),
            regions: cleared(self.regions),
            spare_state: self.spare_state,
            ..Ir::new(&self.context)
        }
    }

    /// A copy of the root, with the aliases and resources, and without the memory of erased nodes.
    #[must_use]
    pub fn compact(&self) -> Ir {
        let mut copy = self.empty_with_room();
        if let Some(root) = self.op(self.root) {
            copy.root = copy.import(self, root, &mut Mapping::new()).index;
        }
        copy
    }
}

struct Copier<'a> {
    into: &'a mut Ir,
    source: Option<&'a Ir>,
    mapping: &'a mut Mapping,
    translator: Option<Translator>,
    /// Regions still to fill.
    regions: Vec<(Region, Region)>,
    /// Ops still to connect.
    ops: Vec<(u32, u32)>,
}

impl<'a> Copier<'a> {
    fn new(into: &'a mut Ir, source: Option<&'a Ir>, mapping: &'a mut Mapping) -> Self {
        let translator = source.and_then(|source| Translator::between(source, into));
        Self { into, source, mapping, translator, regions: Vec::new(), ops: Vec::new() }
    }

    #[inline]
    fn from(&self) -> &Ir {
        self.source.unwrap_or(self.into)
    }

    #[track_caller]
    fn op(mut self, op: Op) -> Op {
        let copy = self.allocate(op);
        self.finish();
        copy
    }

    #[inline]
    fn name(&self, name: Name) -> Name {
        self.translator.as_ref().map_or(name, |translator| translator.name(name))
    }

    #[inline]
    fn location(&self, location: Location) -> Location {
        self.translator.as_ref().map_or(location, |translator| translator.location(location))
    }

    #[inline]
    fn constant(&mut self, constant: Attribute) -> Attribute {
        self.translator.as_mut().map_or(constant, |translator| translator.attribute(constant))
    }

    /// Makes the copy of a value, for this owner.
    #[inline]
    fn value(&mut self, index: u32, owner: u32) -> Value {
        let (value, data) = (self.from().value(index), self.from().values[index as usize]);
        let ty = self.translator.as_mut().map_or(data.ty, |translator| translator.ty(data.ty));
        let copy = self.into.new_value(ty, owner);
        self.into.values[copy.index as usize].name = self.name(data.name);
        self.mapping.map_value(value, copy);
        copy
    }

    #[inline]
    fn entry(&mut self, AttributeEntry { key, value }: AttributeEntry) -> AttributeEntry {
        if self.translator.is_none() {
            return AttributeEntry { key, value };
        }
        AttributeEntry {
            key: if key < FIELD { self.name(Name(key)).0 } else { key },
            value: if key == OP_NAME { Attribute(self.name(Name(value.0)).0) } else { self.constant(value) },
        }
    }

    /// A detached copy that refers to nothing yet. This is the hot path of every local pass, so it fills the records itself.
    #[inline]
    #[track_caller]
    fn allocate(&mut self, op: Op) -> Op {
        let data = *self.from().op_data(op);
        let copy = Op { index: next_index(&self.into.ops), ir: self.into.id };
        let results = Run { start: next_index(&self.into.values), ..data.results };
        for result in data.results.indices() {
            self.value(result, copy.index);
        }
        let attributes = Run { start: next_index(&self.into.attributes), ..data.attributes };
        for position in data.attributes.range() {
            let entry = self.entry(self.from().attributes[position]);
            self.into.attributes.push(entry);
        }
        self.into.ops.push(OpData::detached(data.definition, self.location(data.location), results, attributes));
        self.into.revision += 1;
        if self.from().extras.get(data.extra as usize).is_some_and(|extra| extra.rare.is_some()) {
            self.rare(op, copy);
        }
        self.ops.push((op.index, copy.index));
        copy
    }

    fn rare(&mut self, op: Op, copy: Op) {
        self.into.rare_mut(copy).ends = self.from().extra(op).map_or(&[][..], Extra::ends).into();
        let count = op.regions(self.from()).len();
        for index in 0..count {
            let region = op.region(self.from(), index);
            let region_copy = self.into.new_region(copy.index, region.kind(self.from()));
            self.into.rare_mut(copy).regions.push(region_copy.index);
            self.regions.push((region, region_copy));
        }
    }

    fn fill(&mut self, region: Region, into: Region) {
        let last = region.last_block(self.from());
        let mut next = region.entry(self.from());
        while let Some(block) = next {
            // The copies may be going to the end of this very region.
            next = block.next(self.from()).filter(|_| Some(block) != last);
            let copy = into.add_block(self.into, &[]);
            self.mapping.map_block(block, copy);
            self.into.blocks[copy.index as usize].name = self.name(self.from().block_data(block).name);
            let argument_count = block.arguments(self.from()).len();
            for index in 0..argument_count {
                let argument = block.argument(self.from(), index);
                let argument_copy = self.value(argument.index, OWNED_BY_BLOCK | copy.index);
                self.into.blocks[copy.index as usize].arguments.push(argument_copy.index);
                let location = self.location(argument.location(self.from()));
                argument_copy.set_argument_location(self.into, location);
            }
            let mut next_op = block.first_op(self.from());
            while let Some(op) = next_op {
                next_op = op.next(self.from());
                let op_copy = self.allocate(op);
                self.into.link_op(op_copy, copy.index, NONE);
            }
        }
    }

    #[track_caller]
    fn finish(mut self) {
        let mut filled = 0;
        while let Some(&(region, into)) = self.regions.get(filled) {
            self.fill(region, into);
            filled += 1;
        }
        for (op, copy) in std::mem::take(&mut self.ops) {
            self.connect(op, copy);
        }
    }

    #[inline]
    #[track_caller]
    fn connect(&mut self, op: u32, copy: u32) {
        let OpData { operands, extra, definition, .. } = self.from().ops[op as usize];
        self.into.ops[copy as usize].operands = Run { start: next_index(&self.into.slots), ..operands };
        for slot in operands.range() {
            let item = match self.from().decode(self.from().slots[slot].target) {
                Item::Constant(constant) => self.constant(constant).into(),
                value => self.mapping.item(value),
            };
            if item.as_value().is_some_and(|value| value.ir != self.into.id) {
                self.unmapped(op);
            }
            self.into.push_slot(List::Operand, copy, self.into.encode(item));
        }
        let Some(&Extra { blocks, .. }) = self.from().extras.get(extra as usize) else { return };
        let (list, start) =
            (if definition.is_phi() { List::Incoming } else { List::Branch }, next_index(&self.into.slots));
        self.into.extra_mut(Op { index: copy, ir: self.into.id }).blocks = Run { start, ..blocks };
        for slot in blocks.range() {
            let block = self.mapping.block(Block { index: self.from().slots[slot].target, ir: self.from().id });
            if block.ir != self.into.id {
                self.unmapped(op);
            }
            self.into.block_data(block);
            self.into.push_slot(list, copy, block.index);
        }
    }

    #[cold]
    #[track_caller]
    fn unmapped(&self, op: u32) -> ! {
        let name = self.from().op_name(&self.from().ops[op as usize]);
        panic!("`{name}` uses a value or block from outside what is imported; put it in the `Mapping`");
    }
}
