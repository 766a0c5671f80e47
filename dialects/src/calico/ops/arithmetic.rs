//! Arithmetic, comparisons and aggregates.

use irloom::interfaces::Effects;
use irloom::prelude::*;

use super::Inst;
use crate::calico::combine::*;
use crate::calico::{FirstClass, Int, IntOrPtr, fold, member_type};

macro_rules! binary_ops {
    ($($(#[$doc:meta])* $op:ident $name:literal $constraint:ident ($($traits:ident),*) [$($interface:ident)?] [$($pattern:ident),*];)*) => {
        $(
            $(#[$doc])*
            #[derive(Operation, Clone, Copy, Debug)]
            #[op(name = $name, is($($traits),*), implements(Fold $(, $interface)?), patterns($($pattern),*), same_type(lhs, rhs, result))]
            #[syntax("$lhs, $rhs : type($result)")]
            #[non_exhaustive]
            pub struct $op {
                /// The left operand.
                pub lhs: Operand<$constraint>,
                /// The right operand.
                pub rhs: Operand<$constraint>,
                /// Of the operands' type.
                pub result: Output<$constraint>,
            }

            impl Fold for $op {
                fn fold(&self, known: &Known<'_>) -> Option<Item> {
                    fold::binary(BinaryKind::$op, known)
                }
            }
        )*

        /// Which op of two operands and one result, all of one type.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum BinaryKind {
            $($(#[$doc])* $op,)*
        }

        impl BinaryKind {
            /// Every kind.
            pub const ALL: &[Self] = &[$(Self::$op),*];

            /// Its name without `calico.`, which is also LLVM's.
            pub fn name(self) -> &'static str {
                match self { $(Self::$op => &$name["calico.".len()..],)* }
            }

            /// Inserts the op of this kind.
            #[track_caller]
            pub fn build(self, builder: &mut Builder<'_>, lhs: Item, rhs: Item) -> Value {
                match self { $(Self::$op => $op::build(builder, lhs, rhs).result.value(builder),)* }
            }
        }

        impl Inst {
            /// Its kind, if it is a binary op.
            #[inline]
            pub fn binary_kind(self) -> Option<BinaryKind> {
                match self {
                    $(Self::$op(_) => Some(BinaryKind::$op),)*
                    _ => None,
                }
            }
        }
    };
}

binary_ops! {
    /// Wrapping addition.
    Add "calico.add" Int (Pure, Commutative) [] [constant_last, reassociate];
    /// Wrapping subtraction.
    Sub "calico.sub" Int (Pure) [] [subtract_constant];
    /// Wrapping multiplication.
    Mul "calico.mul" Int (Pure, Commutative) [] [constant_last, reassociate, by_power_of_two];
    /// Signed division. It traps on zero, and on the least integer divided by -1.
    SDiv "calico.sdiv" Int () [Effects] [];
    /// Unsigned division. It traps on zero.
    UDiv "calico.udiv" Int () [Effects] [by_power_of_two];
    /// The remainder of signed division, which traps as that does.
    SRem "calico.srem" Int () [Effects] [];
    /// The remainder of unsigned division. It traps on zero.
    URem "calico.urem" Int () [Effects] [by_power_of_two];
    /// Bitwise and.
    And "calico.and" Int (Pure, Commutative) [] [constant_last, reassociate];
    /// Bitwise or.
    Or "calico.or" Int (Pure, Commutative) [] [constant_last, reassociate];
    /// Bitwise exclusive or.
    Xor "calico.xor" Int (Pure, Commutative) [] [constant_last, reassociate, negated_compare];
    /// Shift left.
    Shl "calico.shl" Int (Pure) [] [];
    /// Shift right, filling with zeros.
    LShr "calico.lshr" Int (Pure) [] [];
    /// Shift right, filling with the sign.
    AShr "calico.ashr" Int (Pure) [] [];
    /// Float addition.
    FAdd "calico.fadd" AnyFloat (Pure, Commutative) [] [];
    /// Float subtraction.
    FSub "calico.fsub" AnyFloat (Pure) [] [];
    /// Float multiplication.
    FMul "calico.fmul" AnyFloat (Pure, Commutative) [] [];
    /// Float division.
    FDiv "calico.fdiv" AnyFloat (Pure) [] [];
    /// C's `fmod`.
    FRem "calico.frem" AnyFloat (Pure) [] [];
}

/// Flips the sign bit.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.fneg", implements(Fold), is(Pure), same_type(input, result))]
#[syntax("$input : type($result)")]
#[non_exhaustive]
pub struct FNeg {
    /// The float.
    pub input: Operand<AnyFloat>,
    /// Its negation.
    pub result: Output<AnyFloat>,
}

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

/// Compares integers or pointers.
#[derive(Operation, Clone, Copy, Debug)]
#[op(
    name = "calico.icmp",
    implements(Fold),
    patterns(compare_constant_last, compare_narrow, compare_boolean, compare_choice),
    is(Pure),
    same_type(lhs, rhs)
)]
#[syntax("$predicate $lhs, $rhs : type($lhs)")]
#[non_exhaustive]
pub struct ICmp {
    /// The comparison.
    pub predicate: Attr<IntPredicate>,
    /// The left operand.
    pub lhs: Operand<IntOrPtr>,
    /// The right operand.
    pub rhs: Operand<IntOrPtr>,
    /// Whether it holds.
    pub result: Output<I1>,
}

/// Compares floats.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.fcmp", implements(Fold), is(Pure), same_type(lhs, rhs))]
#[syntax("$predicate $lhs, $rhs : type($lhs)")]
#[non_exhaustive]
pub struct FCmp {
    /// The comparison.
    pub predicate: Attr<FloatPredicate>,
    /// The left operand.
    pub lhs: Operand<AnyFloat>,
    /// The right operand.
    pub rhs: Operand<AnyFloat>,
    /// Whether it holds.
    pub result: Output<I1>,
}

/// Chooses one of two items, without a branch.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.select", implements(Fold), patterns(select_bit), is(Pure), same_type(if_true, if_false, result))]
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

/// One member of an array, struct or `float2`.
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

/// An array, struct or `float2` with one member replaced.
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
        let (whole, index, member) = (self.aggregate.ty(ir), self.index.get(ir), self.member.ty(ir));
        ensure!(
            member_type(ir, whole, index) == Some(member),
            "`{}` has no member {index} of type `{}`",
            whole.display(ir),
            member.display(ir)
        );
        Ok(())
    }
}
