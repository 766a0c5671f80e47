//! Comparisons, and choosing a value.

use irloom::prelude::*;
use irloom::rules::Meaning;

use crate::calico::ir::types::{FirstClass, Floats, IntsOrPtrs, Masks, with_lane_type};

/// How [`ICmp`] compares: `U` unsigned, `S` signed.
#[derive(Attribute, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "calico.int_predicate")]
#[allow(missing_docs, reason = "the cases are LLVM's")]
pub enum IntPredicate {
    Eq,
    Ne,
    Ult,
    Ule,
    Ugt,
    Uge,
    Slt,
    Sle,
    Sgt,
    Sge,
}

impl IntPredicate {
    /// The predicate that holds when this one does not.
    #[must_use]
    pub fn negated(self) -> Self {
        use IntPredicate::*;
        [Ne, Eq, Uge, Ugt, Ule, Ult, Sge, Sgt, Sle, Slt][self as usize]
    }

    /// The predicate that says the same of the operands in the other order.
    #[must_use]
    pub fn swapped(self) -> Self {
        use IntPredicate::*;
        [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle][self as usize]
    }

    /// Whether it reads its operands as signed.
    pub fn is_signed(self) -> bool {
        self as u8 >= Self::Slt as u8
    }
}

/// How [`FCmp`] compares: with a NaN, `O` cases are false and `U` cases true.
///
/// As a number, bit 0 accepts equal, bit 1 greater, bit 2 less and bit 3 unordered.
#[derive(Attribute, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "calico.float_predicate")]
#[allow(missing_docs, reason = "the cases are LLVM's")]
pub enum FloatPredicate {
    False,
    Oeq,
    Ogt,
    Oge,
    Olt,
    Ole,
    One,
    Ord,
    Uno,
    Ueq,
    Ugt,
    Uge,
    Ult,
    Ule,
    Une,
    True,
}

#[inline]
fn outcome_type(context: &Context, compared: Type) -> Option<Type> {
    Some(with_lane_type(context, compared, Type::I1))
}

/// Compares integers or pointers.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.icmp", implements(Fold, Meaning), is(Pure), same_type(lhs, rhs), infer = |op, ir| outcome_type(ir, op.lhs.ty(ir)))]
#[syntax("$predicate $lhs, $rhs : type($lhs)")]
#[non_exhaustive]
pub struct ICmp {
    /// The comparison.
    pub predicate: Attr<IntPredicate>,
    /// The left operand.
    pub lhs: Operand<IntsOrPtrs>,
    /// The right operand.
    pub rhs: Operand<IntsOrPtrs>,
    /// Whether it holds; for vectors, in each lane.
    pub result: Output<Masks>,
}

/// Compares floats.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.fcmp", implements(Fold, Meaning), is(Pure), same_type(lhs, rhs), infer = |op, ir| outcome_type(ir, op.lhs.ty(ir)))]
#[syntax("$predicate $lhs, $rhs : type($lhs)")]
#[non_exhaustive]
pub struct FCmp {
    /// The comparison.
    pub predicate: Attr<FloatPredicate>,
    /// The left operand.
    pub lhs: Operand<Floats>,
    /// The right operand.
    pub rhs: Operand<Floats>,
    /// Whether it holds; for vectors, in each lane.
    pub result: Output<Masks>,
}

/// Chooses one of two items, without a branch.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.select", implements(Fold, Meaning), is(Pure), same_type(if_true, if_false, result))]
#[syntax("$condition, $if_true, $if_false : type($result)")]
#[non_exhaustive]
pub struct Select {
    /// Which.
    pub condition: Operand<I1>,
    /// The result if it is true.
    pub if_true: Operand<FirstClass>,
    /// The result if it is false.
    pub if_false: Operand<FirstClass>,
    /// The chosen item.
    pub result: Output<FirstClass>,
}

/// Its input; if that is undefined, one fixed value.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.freeze", implements(Fold), is(Pure), same_type(input, result))]
#[syntax("$input : type($result)")]
#[non_exhaustive]
pub struct Freeze {
    /// The item.
    pub input: Operand<FirstClass>,
    /// The same at every use.
    pub result: Output<FirstClass>,
}

impl FCmp {
    /// If choosing by it between these `f32`s or `f64`s gives the lesser or the greater of the two, whether the lesser.
    pub(crate) fn picks_lesser(self, ir: &Ir, if_true: Item, if_false: Item) -> Option<bool> {
        let (sides, predicate) = ((self.lhs.get(ir), self.rhs.get(ir)), self.predicate.get(ir));
        let is_in_order = sides == (if_true, if_false);
        let is_strict = matches!(predicate, FloatPredicate::Olt | FloatPredicate::Ogt);
        (is_strict && if_true.ty(ir).is_float() && (is_in_order || sides == (if_false, if_true)))
            .then_some((predicate == FloatPredicate::Olt) == is_in_order)
    }
}
