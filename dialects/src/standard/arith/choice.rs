//! Comparisons, and the choice between two values.

use irloom::prelude::*;
use irloom::syntax::{Directive, DirectiveFields, DirectiveSlots, OpParser, OpPrinter};

use super::super::common::{BoolLike, FloatLike, IntLike};
use super::super::scalar::FastMath;
use super::super::scalar::{Arithmetic, FloatPredicate, IntOp, IntPredicate, Meaning, computes, int_constant};

/// Compares two integers.
#[derive(Operation, Clone, Copy, Debug)]
#[op(
    name = "arith.cmpi",
    is(Pure, Elementwise),
    implements(Arithmetic, Fold, irloom::rules::Meaning),
    same_type(lhs, rhs)
)]
#[op(infer = |op, ir| Some(op.lhs.ty(ir).with_element(ir, Type::I1)))]
#[syntax("$predicate, $lhs, $rhs attr-dict : type($lhs)")]
pub struct CmpI {
    pub predicate: Attr<IntPredicate>,
    pub lhs: Operand<IntLike>,
    pub rhs: Operand<IntLike>,
    pub result: Output<BoolLike>,
}

computes!(CmpI, |op, ir| Some(Meaning::CompareInts(op.predicate.get(ir))));

/// Compares two floats.
#[derive(Operation, Clone, Copy, Debug)]
#[op(
    name = "arith.cmpf",
    is(Pure, Elementwise),
    implements(Arithmetic, Fold, irloom::rules::Meaning),
    same_type(lhs, rhs)
)]
#[op(infer = |op, ir| Some(op.lhs.ty(ir).with_element(ir, Type::I1)))]
#[syntax("$predicate, $lhs, $rhs [$fastmath] attr-dict : type($lhs)")]
pub struct CmpF {
    pub predicate: Attr<FloatPredicate>,
    pub lhs: Operand<FloatLike>,
    pub rhs: Operand<FloatLike>,
    #[default(FastMath::default())]
    pub fastmath: Attr<FastMath>,
    pub result: Output<BoolLike>,
}

computes!(CmpF, |op, ir| Some(Meaning::CompareFloats(op.predicate.get(ir))));

/// One of two values. With a vector or tensor as the condition, each element is chosen by itself.
#[derive(Operation, Clone, Copy, Debug)]
#[op(
    name = "arith.select",
    is(Pure, Elementwise),
    implements(Arithmetic, Fold, irloom::rules::Meaning),
    same_type(if_true, if_false, result)
)]
#[op(verify = Self::check)]
#[syntax("$condition, $if_true, $if_false attr-dict : custom<SelectTypes>(type($condition), type($result))")]
pub struct Select {
    pub condition: Operand<BoolLike>,
    pub if_true: Operand<Any>,
    pub if_false: Operand<Any>,
    pub result: Output<Any>,
}

computes!(Select, |_, _| Some(Meaning::Select));

impl Select {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let condition = self.condition.ty(ir);
        ensure!(
            condition == Type::I1 || condition == self.result.ty(ir).with_element(ir, Type::I1),
            "`condition` must be `i1` or have the shape of the result, not `{}`",
            condition.display(ir)
        );
        Ok(())
    }
}

/// What `item` is the negation of, if it is an `i1` or made of them.
pub(in super::super) fn negated(ir: &Ir, item: Item) -> Option<Item> {
    let op = item.as_value()?.defining_op(ir)?;
    let is_negation =
        Meaning::of(ir, op, 0) == Some(Meaning::Int(IntOp::Xor)) && int_constant(ir, op.operand(ir, 1))? == -1;
    is_negation.then(|| op.operand(ir, 0))
}

/// The result's type, after that of the condition unless that is `i1`.
struct SelectTypes;

impl Directive for SelectTypes {
    fn parse(parser: &mut OpParser<'_, '_>, slots: &mut DirectiveSlots<'_>) -> Result<(), Diagnostic> {
        let first = parser.ty()?;
        let (condition, result) = if parser.eat(",") { (first, parser.ty()?) } else { (Type::I1, first) };
        slots.ty(0, condition);
        slots.ty(1, result);
        Ok(())
    }

    fn print(printer: &mut OpPrinter<'_, '_>, fields: &DirectiveFields<'_>) {
        printer.list(fields.types(0).filter(|&ty| ty != Type::I1).chain(fields.types(1)), OpPrinter::ty);
    }
}
