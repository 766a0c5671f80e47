//! Dialects whose operands are always values, as MLIR's are.
//!
//! Such a dialect names [a function](crate::Dialect::with_constant_op) that turns a constant into an op. Whenever one of
//! its ops stands in a block and is given a constant operand, that op is put before it and gives the operand instead.

use super::{Builder, InsertPoint, Ir, Item, Op, Value};
use crate::core::definition::{OpDef, Role};
use crate::core::{Attribute, Trait};

impl Ir {
    #[inline]
    pub(super) fn materialize_operands(&mut self, op: Op) {
        self.materialize_operands_of(op, self.ops[op.index].definition);
    }

    #[inline]
    pub(super) fn materialize_operands_of(&mut self, op: Op, definition: &'static OpDef) {
        if self.registry().constant_op(definition).is_some() {
            self.materialize_each_operand(op);
        }
    }

    fn materialize_each_operand(&mut self, op: Op) {
        if op.block(self).is_none() || op.operands(self).all(|item| item.as_value().is_some()) {
            return;
        }
        let fields = self.ops[op.index].definition.fields(Role::Operand).iter().enumerate();
        for (group, _) in fields.filter(|(_, field)| field.type_rule().is_some()) {
            for index in op.group(self, Role::Operand, group) {
                if let Item::Constant(constant) = op.operand(self, index)
                    && let Some(value) = self.materialize(op, constant, InsertPoint::Before(op))
                {
                    op.set_operand(self, index, value);
                }
            }
        }
    }

    /// The value of a new op at `point` that gives `constant`, if the dialect of `like` has such ops.
    pub(crate) fn materialize(&mut self, like: Op, constant: Attribute, point: InsertPoint) -> Option<Value> {
        let build = self.registry().constant_op(like.definition(self)?)?;
        let location = like.location(self);
        build(Builder::new(self, point).set_location(location), constant)
    }
}

impl Item {
    /// The constant that it is, or that an op with [`Trait::Constant`] gives; or else itself.
    #[inline]
    #[must_use]
    #[track_caller]
    pub fn folded(self, ir: &Ir) -> Item {
        match self.as_value().and_then(|value| value.defining_op(ir)) {
            Some(op) if op.has(ir, Trait::Constant) => {
                Item::Constant(op.field_attribute(ir, 0)).or_typed(ir, op.result(ir, 0).ty(ir))
            }
            _ => self,
        }
    }
}
