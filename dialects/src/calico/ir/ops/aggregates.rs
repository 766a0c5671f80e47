//! Reading and replacing the members of aggregates.

use irloom::prelude::*;

use crate::calico::ir::types::{FirstClass, member_type};

/// One member of an array, struct or vector.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.extract", implements(Fold), is(Pure), infer = |op, ir| member_type(ir, op.aggregate.ty(ir), op.index.get(ir)))]
#[syntax("$aggregate`[`$index`]` : type($aggregate)")]
#[non_exhaustive]
pub struct ExtractValue {
    /// The whole.
    pub aggregate: Operand<FirstClass>,
    /// Which member.
    pub index: Attr<u64>,
    /// The member.
    pub result: Output<FirstClass>,
}

/// An array, struct or vector with one member replaced.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.insert", is(Pure), same_type(aggregate, result), verify = Self::check)]
#[syntax("$member into $aggregate`[`$index`]` : type($result)")]
#[non_exhaustive]
pub struct InsertValue {
    /// The whole.
    pub aggregate: Operand<FirstClass>,
    /// Which member.
    pub index: Attr<u64>,
    /// The new member.
    pub member: Operand<FirstClass>,
    /// The new whole.
    pub result: Output<FirstClass>,
}

impl InsertValue {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let whole = self.aggregate.ty(ir);
        let index = self.index.get(ir);
        let member = self.member.ty(ir);
        ensure!(
            member_type(ir, whole, index) == Some(member),
            "`{}` has no member {index} of type `{}`",
            whole.display(ir),
            member.display(ir)
        );
        Ok(())
    }
}
