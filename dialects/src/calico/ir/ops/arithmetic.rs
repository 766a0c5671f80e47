//! Arithmetic on integers and floats, and on vectors of them.

use irloom::interfaces::Effects;
use irloom::prelude::*;
use irloom::rules::Meaning;

use super::kinds::op_kinds;
use crate::calico::ir::types::{Floats, Ints};

macro_rules! binary_ops {
    ($($(#[$doc:meta])* $op:ident $name:literal $constraint:ident ($($traits:ident),*) [$($interface:ident)?];)*) => {
        $(
            $(#[$doc])*
            #[derive(Operation, Clone, Copy, Debug)]
            #[op(name = $name, is($($traits),*), implements(Fold, Meaning $(, $interface)?), same_type(lhs, rhs, result))]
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

        op_kinds! {
            /// Which op of two operands and one result, all of one type.
            BinaryKind: $($(#[$doc])* $op $name)*
        }

        impl BinaryKind {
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
    Add "calico.add" Ints (Pure, Commutative) [];
    /// Wrapping subtraction.
    Sub "calico.sub" Ints (Pure) [];
    /// Wrapping multiplication.
    Mul "calico.mul" Ints (Pure, Commutative) [];
    /// Signed division. It traps on zero, and on the least integer divided by -1.
    SDiv "calico.sdiv" Ints () [Effects];
    /// Unsigned division. It traps on zero.
    UDiv "calico.udiv" Ints () [Effects];
    /// The remainder of signed division, which traps as that does.
    SRem "calico.srem" Ints () [Effects];
    /// The remainder of unsigned division. It traps on zero.
    URem "calico.urem" Ints () [Effects];
    /// Bitwise and.
    And "calico.and" Ints (Pure, Commutative) [];
    /// Bitwise or.
    Or "calico.or" Ints (Pure, Commutative) [];
    /// Bitwise exclusive or.
    Xor "calico.xor" Ints (Pure, Commutative) [];
    /// Shift left. As in every shift, the count is unsigned and is taken modulo the width.
    Shl "calico.shl" Ints (Pure) [];
    /// Shift right, filling with zeros.
    LShr "calico.lshr" Ints (Pure) [];
    /// Shift right, filling with the sign.
    AShr "calico.ashr" Ints (Pure) [];
    /// Float addition.
    FAdd "calico.fadd" Floats (Pure, Commutative) [];
    /// Float subtraction.
    FSub "calico.fsub" Floats (Pure) [];
    /// Float multiplication.
    FMul "calico.fmul" Floats (Pure, Commutative) [];
    /// Float division.
    FDiv "calico.fdiv" Floats (Pure) [];
    /// C's `fmod`.
    FRem "calico.frem" Floats (Pure) [];
}

/// Flips the sign bit.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.fneg", implements(Fold, Meaning), is(Pure), same_type(input, result))]
#[syntax("$input : type($result)")]
#[non_exhaustive]
pub struct FNeg {
    /// The float.
    pub input: Operand<Floats>,
    /// Its negation.
    pub result: Output<Floats>,
}
