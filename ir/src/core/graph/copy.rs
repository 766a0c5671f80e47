//! Deep copies, within one IR or from another. The first phase makes every node and the second
//! connects them, so a use may come before its definition and a branch may lead forward.

use smallvec::SmallVec;

use super::pool::{BodyId, NONE, Run};
use super::storage::{AttributeEntry, Extra, FIELD, OP_NAME, OpData, ValueData};
use super::uses::List;
use super::{Block, Ir, Item, Op, Region, SideTable, Value};
use crate::core::constant::Translator;
use crate::core::{Attribute, Location, Name, Trait, Type};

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
        self.op_data(op);
        self.current_body = self.ops.body_of(op.index);
        Copier::new(self, None, mapping).op(op)
    }

    /// A detached deep copy of an isolated op, whose inside has a body to itself while there are bodies left.
    pub(super) fn clone_to_new_body(&mut self, op: Op) -> Op {
        self.current_body = BodyId::MAIN;
        let mapping = &mut Mapping::new();
        let mut copier = Copier::new(self, None, mapping);
        let copy = copier.allocate(op, false);
        copier.finish();
        copy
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

    /// A copy of the root, with the aliases and resources, and without the memory of erased nodes.
    #[must_use]
    pub fn compact(&self) -> Ir {
        let mut copy = Ir::new(self);
        copy.preamble = self.preamble.clone();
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
    /// Room for one op's operands.
    items: Vec<Item>,
}

impl<'a> Copier<'a> {
    fn new(into: &'a mut Ir, source: Option<&'a Ir>, mapping: &'a mut Mapping) -> Self {
        let translator = source.and_then(|source| Translator::between(source, into));
        Self { into, source, mapping, translator, regions: Vec::new(), ops: Vec::new(), items: Vec::new() }
    }

    #[inline]
    fn from(&self) -> &Ir {
        self.source.unwrap_or(self.into)
    }

    #[track_caller]
    fn op(mut self, op: Op) -> Op {
        let is_root = op.has(self.from(), Trait::TopLevel);
        let copy = self.allocate(op, is_root);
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

    #[inline]
    fn pair_values(&mut self, original: u32, copy: u32) {
        let ValueData { ty, name, .. } = self.from().values[original];
        let (name, ty) = (self.name(name), self.translator.as_mut().map_or(ty, |translator| translator.ty(ty)));
        let data = &mut self.into.values[copy];
        (data.name, data.ty) = (name, ty);
        self.mapping.map_value(self.from().value(original), self.into.value(copy));
    }

    #[inline]
    fn entry(&mut self, AttributeEntry { key, value }: AttributeEntry) -> (u32, Attribute) {
        match key {
            OP_NAME => (key, Attribute(self.name(Name(value.0)).0)),
            FIELD.. => (key, self.constant(value)),
            _ => (self.name(Name(key)).0, self.constant(value)),
        }
    }

    /// A detached copy that refers to nothing yet.
    #[track_caller]
    fn allocate(&mut self, op: Op, is_root: bool) -> Op {
        let data = *self.from().op_data(op);
        let mut attributes = SmallVec::<[(u32, Attribute); 4]>::new();
        for entry in data.attributes.ids() {
            attributes.push(self.entry(self.from().attributes[entry]));
        }
        let location = self.location(data.location);
        let types = data.results.ids().map(|_| Type::PENDING);
        let copy = self.into.allocate(data.definition, location, types, &attributes);
        for (original, result) in data.results.ids().zip(self.into.ops[copy.index].results.ids()) {
            self.pair_values(original, result);
        }
        if self.from().extras.get(data.extra).is_some_and(|extra| extra.rare.is_some()) {
            self.rare(op, copy, is_root);
        }
        self.ops.push((op.index, copy.index));
        copy
    }

    fn rare(&mut self, op: Op, copy: Op, is_root: bool) {
        self.into.rare_mut(copy).ends = self.from().extra(op).map_or(&[][..], Extra::ends).into();
        let outer_body = self.into.current_body;
        if op.has(self.from(), Trait::Isolated) && !is_root {
            self.into.open_body();
        }
        let count = op.regions(self.from()).len();
        for index in 0..count {
            let region = op.region(self.from(), index);
            let region_copy = self.into.new_region(copy.index, region.kind(self.from()));
            self.into.rare_mut(copy).regions.push(region_copy.index);
            self.regions.push((region, region_copy));
        }
        self.into.current_body = outer_body;
    }

    fn fill(&mut self, region: Region, into: Region) {
        let last = region.last_block(self.from());
        let mut next = region.entry(self.from());
        while let Some(block) = next {
            // The copies may be going to the end of this very region.
            next = block.next(self.from()).filter(|_| Some(block) != last);
            let copy = into.add_block(self.into, &[]);
            self.mapping.map_block(block, copy);
            self.into.blocks[copy.index].name = self.name(self.from().block_data(block).name);
            let argument_count = block.arguments(self.from()).len();
            for index in 0..argument_count {
                let argument = block.argument(self.from(), index);
                let argument_copy = copy.add_argument(self.into, Type::PENDING);
                self.pair_values(argument.index, argument_copy.index);
                let location = self.location(argument.location(self.from()));
                argument_copy.set_argument_location(self.into, location);
            }
            let mut next_op = block.first_op(self.from());
            while let Some(op) = next_op {
                next_op = op.next(self.from());
                let op_copy = self.allocate(op, false);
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
        let mut unfinished = Vec::new();
        for (op, copy) in std::mem::take(&mut self.ops) {
            if self.connect(op, copy) {
                unfinished.push(copy);
            }
        }
        // The mapping may have put constants in the place of values.
        for copy in unfinished {
            self.into.materialize_operands(Op { index: copy, ir: self.into.id });
        }
    }

    /// Returns whether the copy's dialect wants ops for constant operands.
    #[inline]
    #[track_caller]
    fn connect(&mut self, op: u32, copy: u32) -> bool {
        let OpData { operands, extra, definition, .. } = self.from().ops[op];
        let mut items = std::mem::take(&mut self.items);
        for slot in operands.ids() {
            let item = match self.from().decode(self.from().slots[slot].target) {
                Item::Constant(constant) => self.constant(constant).into(),
                value => self.mapping.item(value),
            };
            if item.as_value().is_some_and(|value| value.ir != self.into.id) {
                self.unmapped(op);
            }
            items.push(item);
        }
        self.into.ops[copy].operands = self.into.new_operands(self.into.ops.body_of(copy), copy, &items);
        items.clear();
        self.items = items;
        if let Some(&Extra { blocks, .. }) = self.from().extras.get(extra) {
            self.connect_blocks(op, copy, blocks);
        }
        self.into.registry().constant_op(definition).is_some()
    }

    #[track_caller]
    fn connect_blocks(&mut self, op: u32, copy: u32, blocks: Run) {
        let list = if self.from().ops[op].definition.is_phi() { List::Incoming } else { List::Branch };
        let run = self.into.reserve_slots(copy, blocks.len as usize);
        self.into.extra_mut(Op { index: copy, ir: self.into.id }).blocks = run;
        for (slot, new_slot) in blocks.ids().zip(run.ids()) {
            let block = self.mapping.block(Block { index: self.from().slots[slot].target, ir: self.from().id });
            if block.ir != self.into.id {
                self.unmapped(op);
            }
            self.into.block_data(block);
            self.into.link(list, new_slot, block.index);
        }
    }

    #[cold]
    #[track_caller]
    fn unmapped(&self, op: u32) -> ! {
        let name = self.from().op_name(&self.from().ops[op]);
        panic!("`{name}` uses a value or block from outside what is imported; put it in the `Mapping`");
    }
}
