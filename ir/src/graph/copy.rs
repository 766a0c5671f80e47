//! Deep copies, within one IR or from another. The first phase makes every node and the second
//! connects them, so a use may come before its definition and a branch may lead forward.

use smallvec::SmallVec;

use super::attributes::{FIELD, OP_NAME};
use super::storage::NONE;
use super::{Block, Ir, Item, Op, Region, SideTable, Value};
use crate::constant::Translator;
use crate::{Attribute, Location, Name, Type};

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
    ops: Vec<(Op, Op)>,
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

    fn name(&self, name: Name) -> Name {
        self.translator.as_ref().map_or(name, |translator| translator.name(name))
    }

    fn location(&self, location: Location) -> Location {
        self.translator.as_ref().map_or(location, |translator| translator.location(location))
    }

    fn constant(&mut self, constant: Attribute) -> Attribute {
        self.translator.as_mut().map_or(constant, |translator| translator.attribute(constant))
    }

    #[inline]
    fn pair(&mut self, value: Value, copy: Value) {
        let data = self.from().values[value.index as usize];
        let ty = self.translator.as_mut().map_or(data.ty, |translator| translator.ty(data.ty));
        let name = self.name(data.name);
        let target = &mut self.into.values[copy.index as usize];
        (target.ty, target.name) = (ty, name);
        self.mapping.map_value(value, copy);
    }

    #[track_caller]
    fn allocate(&mut self, op: Op) -> Op {
        let data = *self.from().op_data(op);
        let mut entries: SmallVec<[(u32, Attribute); 4]> =
            op.entries(self.from()).iter().map(|entry| (entry.key, entry.value)).collect();
        if self.translator.is_some() {
            for (key, value) in &mut entries {
                *value = if *key == OP_NAME { Attribute(self.name(Name(value.0)).0) } else { self.constant(*value) };
                *key = if *key < FIELD { self.name(Name(*key)).0 } else { *key };
            }
        }
        let results = std::iter::repeat_n(Type::PENDING, data.results.len as usize);
        let copy = self.into.allocate(data.definition, self.location(data.location), results, entries.iter().copied());
        for (result, copy) in op.results(self.from()).zip(copy.results(self.into)) {
            self.pair(result, copy);
        }
        if let Some(extra) = self.from().extra(op).filter(|extra| !extra.ends.is_empty() || !extra.regions.is_empty()) {
            let (ends, count) = (extra.ends.clone(), extra.regions.len());
            self.into.extra_mut(copy).ends = ends;
            for index in 0..count {
                let region = op.region(self.from(), index);
                let region_copy = self.into.new_region(copy.index, region.kind(self.from()));
                self.into.extra_mut(copy).regions.push(region_copy.index);
                self.regions.push((region, region_copy));
            }
        }
        self.ops.push((op, copy));
        copy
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
                let (argument, argument_copy) =
                    (block.argument(self.from(), index), copy.add_argument(self.into, Type::PENDING));
                self.pair(argument, argument_copy);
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
        let (mut operands, mut blocks) = (SmallVec::<[Item; 8]>::new(), SmallVec::<[Block; 4]>::new());
        for (op, copy) in std::mem::take(&mut self.ops) {
            operands.clear();
            blocks.clear();
            operands.extend(op.operands(self.from()));
            blocks.extend(op.block_references(self.from()).map(|block| self.mapping.block(block)));
            for item in &mut operands {
                *item = match *item {
                    Item::Constant(constant) => self.constant(constant).into(),
                    value => self.mapping.item(value),
                };
            }
            let is_foreign = |ir: u32| ir != self.into.id;
            if operands.iter().filter_map(|item| item.as_value()).any(|value| is_foreign(value.ir))
                || blocks.iter().any(|block| is_foreign(block.ir))
            {
                panic!(
                    "`{}` uses a value or block from outside what is imported; put it in the `Mapping`",
                    op.name(self.from())
                );
            }
            self.into.connect(copy, &operands, &blocks);
        }
    }
}
