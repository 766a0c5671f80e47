//! LLVM's pure intrinsics, as one op.

use irloom::definition::Parametric;
use irloom::prelude::*;
use irloom::rules::Meaning;

use crate::calico::ir::types::{FirstClass, Struct, float_width, lane_type};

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
    Powi,
    Modf,
    Frexp,
    Sincos,
}

impl MathFunction {
    /// Its keyword. With dots for the underscores, it is LLVM's name.
    pub fn name(self) -> &'static str {
        Self::definition().cases()[self as usize]
    }

    /// The function that has this [name](Self::name).
    pub fn named(context: &Context, name: &str) -> Option<Self> {
        let index = Self::definition().cases().iter().position(|&case| case == name)?;
        Attribute::untyped(context, AttributeKind::Case(Self::definition(), index)).get(context)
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
            Self::Lround | Self::Lrint | Self::Modf | Self::Frexp | Self::Sincos => 1,
            _ if self as u8 <= Self::Bitreverse as u8
                || (Self::Fabs as u8..=Self::Log10 as u8).contains(&(self as u8)) =>
            {
                1
            }
            _ => 2,
        }
    }

    /// Whether its operands and its result have one type. Only those apply to vectors.
    pub(crate) fn is_uniform(self) -> bool {
        !self.reports_overflow() && !matches!(self, Self::Scmp | Self::Ucmp) && (self as u8) < Self::Ldexp as u8
    }

    /// Whether its second operand is an `i32`.
    pub(crate) fn takes_exponent(self) -> bool {
        matches!(self, Self::Ldexp | Self::Powi)
    }

    /// How many of the last members of its result the library's function writes through pointers.
    pub(crate) fn pointer_results(self) -> usize {
        match self {
            Self::Modf | Self::Frexp => 1,
            Self::Sincos => 2,
            _ => 0,
        }
    }

    /// The function of the C library, or of the compiler's, for floats of 32 bits or more.
    pub(crate) fn library_name(self, width: u32) -> String {
        if self == Self::Powi { format!("__powi{}2", machine_mode(width)) } else { suffixed(self.name(), width) }
    }
}

/// The C library's name for a function on floats of this width.
pub(crate) fn suffixed(stem: &str, width: u32) -> String {
    let suffix = match width {
        32 => "f",
        64 => "",
        80 => "l",
        _ => "f128",
    };
    format!("{stem}{suffix}")
}

/// How the names in the compiler's library spell a float of this width.
pub(crate) fn machine_mode(width: u32) -> &'static str {
    match width {
        16 => "hf",
        32 => "sf",
        64 => "df",
        80 => "xf",
        _ => "tf",
    }
}

/// A pure function of numbers. The operands have one type, except for the `i32` exponent of `ldexp` and `powi`.
///
/// The result has that type too, except that `scmp` and `ucmp` give -1, 0 or 1 in any integer type, `lround`
/// and `lrint` give an `i64`, and `modf`, `frexp`, `sincos` and the `with_overflow` family give a struct of two.
/// A function with none of these exceptions also applies to vectors.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.math", implements(Fold, Meaning), is(Pure), verify = Self::check)]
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
        let lane = if function.is_uniform() { lane_type(ir, ty) } else { ty };
        let is_suitable = match lane.int_width() {
            Some(width) => !function.takes_floats() && (function != MathFunction::Bswap || width % 16 == 0),
            None => function.takes_floats() && float_width(ir, lane).is_some(),
        };
        ensure!(is_suitable, "`{name}` does not apply to `{}`", ty.display(ir));
        let others = if function.takes_exponent() { Type::I32 } else { ty };
        ensure!(
            self.inputs.iter(ir).skip(1).all(|input| input.ty(ir) == others),
            "the other operands of `{name}` must be `{}`",
            others.display(ir)
        );
        let is_pair_with =
            |second| result.get::<Struct>(ir).is_some_and(|pair| pair.fields == [ty, second] && !pair.packed);
        let fits = match function {
            MathFunction::Scmp | MathFunction::Ucmp => result.int_width().is_some_and(|width| width > 1),
            MathFunction::Lround | MathFunction::Lrint => result == Type::I64,
            MathFunction::Modf | MathFunction::Sincos => is_pair_with(ty),
            MathFunction::Frexp => is_pair_with(Type::I32),
            _ if function.reports_overflow() => is_pair_with(Type::I1),
            _ => result == ty,
        };
        ensure!(fits, "`{name}` of `{}` does not give `{}`", ty.display(ir), result.display(ir));
        Ok(())
    }
}
