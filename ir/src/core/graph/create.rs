//! Making ops.

use super::pool::{BodyId, NONE};
use super::storage::{AttributeEntry, Extra, OpData, Rare, ValueData};
use super::{Block, Ir, Item, Op, OpState, Region};
use crate::core::definition::{Content, OpDef, RegionKind, Role};
use crate::core::{Attribute, Location, Trait, Type};

impl Ir {
    /// Empty parts for an op, in the memory of the last ones that were [kept](Ir::keep_state).
    #[inline]
    pub(crate) fn take_state(&mut self, definition: &'static OpDef) -> Box<OpState> {
        let mut state = self.spare_state.take().unwrap_or_else(|| Box::new(OpState::new(definition)));
        state.reset(definition);
        state
    }

    #[inline]
    pub(crate) fn keep_state(&mut self, state: Box<OpState>) {
        self.spare_state = Some(state);
    }

    #[inline]
    #[track_caller]
    pub(crate) fn create_registered(&mut self, state: &mut OpState, location: Location) -> Result<Op, String> {
        state.infer_types(self);
        state.check_shape(self)?;
        let op = self.create_checked(state, location);
        if let Some(pending) = state.results.items.iter().position(|&ty| ty == Type::PENDING) {
            let Some(ty) = state.definition.infer.and_then(|infer| infer(self, op)) else {
                op.erase(self);
                return Err("the type of its result cannot be inferred from these operands".into());
            };
            let result = op.result(self, pending);
            self.values[result.index].ty = ty;
        }
        Ok(op)
    }

    #[inline]
    #[track_caller]
    pub(super) fn create_checked(&mut self, state: &mut OpState, location: Location) -> Op {
        let definition = state.definition;
        let op = self.allocate(definition, location, state.results.items.iter().copied(), &state.attributes);
        self.connect(op, &state.operands.items, &state.blocks.items);
        if definition.needs_segment_sizes() {
            let groups = 0..definition.fields(Role::Operand).len();
            self.rare_mut(op).ends = groups.map(|group| state.operands.range(group).end as u32).collect();
        }
        if !definition.fields(Role::Region).is_empty() {
            self.give_regions(op, state);
        }
        op
    }

    #[track_caller]
    fn give_regions(&mut self, op: Op, state: &OpState) {
        let definition = state.definition;
        match state.regions.iter().flatten().next() {
            Some(&given) => self.current_body = self.region_data(given).body,
            None => self.enter_new(Some(definition)),
        }
        for (index, field) in definition.fields(Role::Region).iter().enumerate() {
            let Content::Region(kind) = field.content() else { continue };
            if field.arity().is_list() {
                for &region in state.regions.iter().skip(index).flatten() {
                    self.adopt(op, region, kind);
                }
                break;
            }
            let region = state.regions.get(index).copied().flatten().unwrap_or_else(|| self.detached_region());
            self.adopt(op, region, kind);
            if kind != RegionKind::ControlFlow && region.entry(self).is_none() {
                region.add_block(self, &[]);
            }
        }
    }

    /// Appends a region with control flow to an op that has a list of them.
    #[track_caller]
    pub(crate) fn add_region(&mut self, op: Op) -> Region {
        let sibling = op.regions(self).next();
        match (sibling, op.block(self)) {
            (Some(sibling), _) => self.enter_region(sibling),
            (None, Some(block)) => self.enter_block(block),
            (None, None) => self.enter_new(op.definition(self)),
        }
        let region = self.detached_region();
        self.adopt(op, region, RegionKind::ControlFlow);
        region
    }

    /// A detached op that refers to nothing yet.
    #[inline(always)]
    pub(super) fn allocate(
        &mut self,
        definition: &'static OpDef,
        location: Location,
        results: impl ExactSizeIterator<Item = Type>,
        attributes: &[(u32, Attribute)],
    ) -> Op {
        let body = self.current_body;
        let (index, ops) = self.ops.room(body, 1);
        let results = self.values.extend(body, results.len(), results.map(|ty| ValueData::new(ty, index)));
        let entries = attributes.iter().map(|&(key, value)| AttributeEntry { key, value });
        ops.push(OpData::detached(definition, location, results, self.attributes.extend(body, entries.len(), entries)));
        self.op_count += 1;
        self.revision += 1;
        Op { index, ir: self.id }
    }

    /// Keeps the nodes that are made next with those of `block`.
    #[inline]
    #[track_caller]
    pub(crate) fn enter_block(&mut self, block: Block) {
        self.check_owner(block.ir, "a block");
        self.current_body = self.blocks.body_of(block.index);
    }

    /// Says that the nodes made next are for the regions of a new op. If that is a function or an inner module, they get a
    /// body of their own.
    pub(crate) fn enter_new(&mut self, definition: Option<&OpDef>) {
        if definition.is_some_and(|op| op.has(Trait::Isolated) && (self.has_begun_root || !op.has(Trait::TopLevel))) {
            self.open_body();
        }
    }

    /// Inside a body, the ops of nested functions stay in that body.
    pub(super) fn open_body(&mut self) {
        if self.current_body == BodyId::MAIN && self.body_count <= BodyId::LAST.0 {
            self.current_body = BodyId(self.body_count);
            self.body_count += 1;
        }
    }

    /// Gives a newly allocated op its operands and blocks.
    #[inline]
    #[track_caller]
    pub(super) fn connect(&mut self, op: Op, operands: &[Item], blocks: &[Block]) {
        self.ops[op.index].operands = self.new_operands(self.ops.body_of(op.index), op.index, operands);
        if blocks.is_empty() && !op.is_phi(self) {
            return;
        }
        let (run, list) = (self.reserve_slots(op.index, blocks.len()), op.block_list(self));
        self.ops[op.index].extra = self.extras.push(self.ops.body_of(op.index), Extra { blocks: run, rare: None });
        for (slot, &block) in run.ids().zip(blocks) {
            self.block_data(block);
            self.link(list, slot, block.index);
        }
    }

    pub(super) fn extra_mut(&mut self, op: Op) -> &mut Extra {
        let body = self.ops.body_of(op.index);
        let data = &mut self.ops[op.index];
        if data.extra == NONE {
            data.extra = self.extras.push(body, Extra::default());
        }
        &mut self.extras[data.extra]
    }

    pub(super) fn rare_mut(&mut self, op: Op) -> &mut Rare {
        self.extra_mut(op).rare.get_or_insert_default()
    }

    #[track_caller]
    pub(super) fn adopt(&mut self, op: Op, region: Region, kind: RegionKind) {
        assert!(region.parent(self).is_none(), "this region already belongs to an op");
        let data = &mut self.regions[region.index];
        (data.owner, data.kind) = (op.index, kind);
        self.rare_mut(op).regions.push(region.index);
        self.revision += 1;
        if let Some(block) = region.entry(self) {
            self.reindex_symbols(block, Ir::index_symbol);
        }
    }
}
