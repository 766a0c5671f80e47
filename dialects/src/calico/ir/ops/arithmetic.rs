//! Arithmetic on integers and floats.

use irloom::interfaces::Effects;
use irloom::prelude::*;

use super::patterns::Combine;
use crate::calico::ir::types::Int;

macro_rules! binary_ops {
    ($($(#[$doc:meta])* $op:ident $name:literal $constraint:ident ($($traits:ident),*) [$($interface:ident)?] [$($pattern:path)?];)*) => {
        $(
            $(#[$doc])*
            #[derive(Operation, Clone, Copy, Debug)]
            #[op(name = $name, is($($traits),*), implements(Fold $(, $interface)?), patterns($($pattern)?), same_type(lhs, rhs, result))]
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
            #[inline]
            pub fn name(self) -> &'static str {
                match self { $(Self::$op => &$name["calico.".len()..],)* }
            }

            #[inline]
            pub(crate) fn named(name: &str) -> Option<Self> {
                $(if name == Self::$op.name() {
                    return Some(Self::$op);
                })*
                None
            }

            /// Inserts the op of this kind.
            #[track_caller]
            pub fn build(self, builder: &mut Builder<'_>, lhs: Item, rhs: Item) -> Value {
                match self { $(Self::$op => $op::build(builder, lhs, rhs).result.value(builder),)* }
            }
        }


    };
}

binary_ops! {
    /// Wrapping addition.
    Add "calico.add" Int (Pure, Commutative) [] [Combine::combine];
    /// Wrapping subtraction.
    Sub "calico.sub" Int (Pure) [] [Combine::combine];
    /// Wrapping multiplication.
    Mul "calico.mul" Int (Pure, Commutative) [] [Combine::combine];
    /// Signed division. It traps on zero, and on the least integer divided by -1.
    SDiv "calico.sdiv" Int () [Effects] [];
    /// Unsigned division. It traps on zero.
    UDiv "calico.udiv" Int () [Effects] [Combine::combine];
    /// The remainder of signed division, which traps as that does.
    SRem "calico.srem" Int () [Effects] [];
    /// The remainder of unsigned division. It traps on zero.
    URem "calico.urem" Int () [Effects] [Combine::combine];
    /// Bitwise and.
    And "calico.and" Int (Pure, Commutative) [] [Combine::combine];
    /// Bitwise or.
    Or "calico.or" Int (Pure, Commutative) [] [Combine::combine];
    /// Bitwise exclusive or.
    Xor "calico.xor" Int (Pure, Commutative) [] [Combine::combine];
    /// Shift left. As in every shift, the count is unsigned and is taken modulo the width.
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
