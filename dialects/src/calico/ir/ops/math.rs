//! LLVM's pure intrinsics, as one op.

use irloom::definition::Parametric;
use irloom::prelude::*;

use crate::calico::ir::types::{FirstClass, Struct};

/// What [`Math`] computes. Each is the LLVM intrinsic of its name, defined for every input: `abs` of the
/// least integer is itself, and `ctlz` and `cttz` of zero are the width. A shift count is taken modulo the
/// width. `fmuladd` rounds twice. `minnum` and `maxnum` give their second operand if the two are equal.
#[derive(Attribute, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "calico.math_function")]
#[allow(missing_docs, reason = "the cases are LLVM's")]
#[non_exhaustive]
pub enum MathFunction {
    Abs,
    Ctlz,
    Cttz,
    Ctpop,
    Bswap,
    Bitreverse,
    Smax,
    Smin,
    Umax,
    Umin,
    SaddSat,
    UaddSat,
    SsubSat,
    UsubSat,
    SshlSat,
    UshlSat,
    Fshl,
    Fshr,
    Scmp,
    Ucmp,
    SaddWithOverflow,
    UaddWithOverflow,
    SsubWithOverflow,
    UsubWithOverflow,
    SmulWithOverflow,
    UmulWithOverflow,
    Fabs,
    Sqrt,
    Floor,
    Ceil,
    Trunc,
    Round,
    Roundeven,
    Rint,
    Nearbyint,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Exp,
    Exp2,
    Exp10,
    Log,
    Log2,
    Log10,
    Copysign,
    Pow,
    Atan2,
    Minnum,
    Maxnum,
    Fmuladd,
    Fma,
    Ldexp,
    Lround,
    Lrint,
}

impl MathFunction {
    /// Its keyword. With dots for the underscores, it is LLVM's name.
    pub fn name(self) -> &'static str {
        Self::definition().cases()[self as usize]
    }

    /// Whether its first operand is a float, not an integer.
    pub(crate) fn takes_floats(self) -> bool {
        self as u8 >= Self::Fabs as u8
    }

    /// Whether it gives a struct of the wrapped result and an `i1` that tells of overflow.
    pub(crate) fn reports_overflow(self) -> bool {
        (Self::SaddWithOverflow as u8..=Self::UmulWithOverflow as u8).contains(&(self as u8))
    }

    /// How many operands it takes.
    pub fn arity(self) -> usize {
        match self {
            Self::Fshl | Self::Fshr | Self::Fmuladd | Self::Fma => 3,
            Self::Lround | Self::Lrint => 1,
            _ if self as u8 <= Self::Bitreverse as u8
                || (Self::Fabs as u8..=Self::Log10 as u8).contains(&(self as u8)) =>
            {
                1
            }
            _ => 2,
        }
    }

    /// The C library's function for `f64`; that for `f32` has an `f` appended. A few have none, because the
    /// library leaves their result open.
    pub(crate) fn library_name(self) -> Option<&'static str> {
        let is_own = matches!(self, Self::Minnum | Self::Maxnum | Self::Fmuladd);
        (self.takes_floats() && !is_own).then(|| self.name())
    }
}

/// A pure function of numbers. The operands have one type, except for the `i32` exponent of `ldexp`.
///
/// The result has that type too, except that `scmp` and `ucmp` give -1, 0 or 1 in any integer type, `lround`
/// and `lrint` give an `i64`, and the `with_overflow` family gives a struct.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.math", implements(Fold), is(Pure), verify = Self::check)]
#[syntax("$function($inputs) : type($result)")]
#[non_exhaustive]
pub struct Math {
    /// Which function.
    pub function: Attr<MathFunction>,
    /// Its operands.
    pub inputs: OneOrMore<FirstClass>,
    /// Its value.
    pub result: Output<FirstClass>,
}

impl Math {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let function = self.function.get(ir);
        let ty = self.operand(ir, 0).ty(ir);
        let result = self.result.ty(ir);
        let name = function.name();
        ensure!(self.inputs.count(ir) == function.arity(), "`{name}` takes {} operands", function.arity());
        let is_suitable = match ty.int_width() {
            Some(width) => !function.takes_floats() && (function != MathFunction::Bswap || width % 16 == 0),
            None => function.takes_floats() && ty.is_float(),
        };
        ensure!(is_suitable, "`{name}` does not apply to `{}`", ty.display(ir));
        let others = if function == MathFunction::Ldexp { Type::I32 } else { ty };
        ensure!(
            self.inputs.iter(ir).skip(1).all(|input| input.ty(ir) == others),
            "the other operands of `{name}` must be `{}`",
            others.display(ir)
        );
        let fits = match function {
            MathFunction::Scmp | MathFunction::Ucmp => result.int_width().is_some_and(|width| width > 1),
            MathFunction::Lround | MathFunction::Lrint => result == Type::I64,
            _ if function.reports_overflow() => {
                result.get::<Struct>(ir).is_some_and(|pair| pair.fields == [ty, Type::I1] && !pair.packed)
            }
            _ => result == ty,
        };
        ensure!(fits, "`{name}` of `{}` does not give `{}`", ty.display(ir), result.display(ir));
        Ok(())
    }
}
