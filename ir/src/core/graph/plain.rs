//! The short way to make the most usual op: a few operands, at most one result, and neither blocks nor regions.

use super::pool::Run;
use super::storage::{AttributeEntry, OpData, ValueData};
use super::{Block, Ir, Item, Op, OpState};
use crate::core::definition::{PlainShape, Role};
use crate::core::{Location, Type};

impl Ir {
    /// The type of the first of the operands in `sharing` that has one.
    #[inline(always)]
    #[track_caller]
    fn shared_type(&self, operands: &[Item], mut sharing: u8) -> Option<Type> {
        while sharing != 0 {
            let ty = operands[sharing.trailing_zeros() as usize].ty(self);
            if ty != Type::NONE && ty != Type::PENDING {
                return Some(ty);
            }
            sharing &= sharing - 1;
        }
        None
    }

    /// Makes the op before `next` in `block`. `None` if it needs the general way, which also says what is wrong with it.
    #[inline(always)]
    #[track_caller]
    pub(super) fn insert_plain(
        &mut self,
        state: &mut OpState,
        location: Location,
        block: Block,
        next: u32,
    ) -> Option<Op> {
        let definition = state.definition;
        let PlainShape { operands_sharing, result_sharing } = definition.plain_shape?;
        let is_whole = state.operands.has_one_each(definition.fields(Role::Operand));
        if !is_whole || !state.blocks.items.is_empty() || !state.regions.is_empty() {
            return None;
        }
        let operands = &mut state.operands.items[..];
        for index in 0..operands.len() {
            if let Item::Constant(constant) = operands[index]
                && constant.ty(self) == Type::NONE
            {
                operands[index] = constant.with_type(self, self.shared_type(operands, operands_sharing[index])?).into();
            }
        }
        let result = match (definition.fields(Role::Result).len(), &state.results.ends[..], &state.results.items[..]) {
            (0, [], _) => None,
            (1, [], _) => Some(self.shared_type(operands, result_sharing)?),
            (1, [1], &[ty]) if ty != Type::PENDING => Some(ty),
            _ => return None,
        };
        if !state.attributes.is_empty() || definition.has_required_attributes {
            state.check_attributes(self).ok()?;
        }

        self.block_data(block);
        let body = self.blocks.body_of(block.index);
        let (index, _) = self.ops.room(body, 1);
        let results = result.map_or(Run::default(), |ty| Run::one(self.values.push(body, ValueData::new(ty, index))));
        let entries = state.attributes.iter().map(|&(key, value)| AttributeEntry { key, value });
        let attributes = self.attributes.extend(body, entries.len(), entries);
        let operands = self.new_operands(body, index, &state.operands.items);
        self.ops.push_after(index, OpData { operands, ..OpData::detached(definition, location, results, attributes) });
        self.op_count += 1;
        self.current_body = body;
        let op = Op { index, ir: self.id };
        self.link_op(op, block.index, next);
        Some(op)
    }
}
