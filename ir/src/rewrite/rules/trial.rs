//! Asks the verifier whether an op may have given attributes and types.

use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::core::definition::{OpDef, Role};
use crate::core::{Attribute, Builder, Context, Ir, Item, Op, Type};
use crate::verify::first_own_fault;

/// An op without its operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Signature {
    pub(crate) definition: &'static OpDef,
    pub(crate) attributes: SmallVec<[Attribute; 2]>,
    pub(crate) operands: SmallVec<[Type; 3]>,
    pub(crate) result: Type,
}

impl Signature {
    /// Inserts the op, unless it has the wrong shape.
    pub(crate) fn build(&self, builder: &mut Builder<'_>, operands: &[Item]) -> Result<Op, String> {
        let mut state = builder.begin(self.definition);
        let ends = self.definition.divide(Role::Operand, operands.len(), None)?;
        for (index, &operand) in (0..).zip(operands) {
            state.add_operand(ends.partition_point(|&end| end <= index), operand);
        }
        state.add_result(0, self.result);
        self.attributes.iter().enumerate().for_each(|(index, &value)| state.set_attribute(index, value));
        builder.try_finish(state)
    }
}

/// An IR for ops that are only looked at.
pub(crate) struct Trials {
    pub(crate) ir: Ir,
    made: HashMap<Signature, Result<Op, String>>,
}

impl Trials {
    pub(crate) fn new(context: &Context) -> Self {
        Self { ir: Ir::new(context), made: HashMap::new() }
    }

    /// Such an op on placeholders, or why it would be invalid.
    pub(crate) fn op(&mut self, signature: Signature) -> Result<Op, &str> {
        let ir = &mut self.ir;
        let made = self.made.entry(signature).or_insert_with_key(|signature| {
            let operands = Vec::from_iter(signature.operands.iter().map(|&ty| Item::Value(ir.placeholder(ty))));
            let op = signature.build(&mut Builder::detached(ir), &operands);
            let op = op.map_err(|fault| format!("invalid `{}`: {fault}", signature.definition.name()))?;
            first_own_fault(ir, op, signature.definition).map_or(Ok(op), |fault| Err(fault.message))
        });
        made.as_ref().copied().map_err(String::as_str)
    }
}
