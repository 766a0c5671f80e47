//! The operations on numbers, apart from the ops that spell them.

use irloom::prelude::*;

/// An op whose results are each a plain function of its operands, element by element.
pub trait Arithmetic {
    /// The function for the result with this index, unless it is none that [`Meaning`] knows.
    fn meaning(&self, ir: &Ir, result: usize) -> Option<Meaning>;
}

impl Meaning {
    /// What one result of `op` is, if the op is [`Arithmetic`].
    pub fn of(ir: &Ir, op: Op, result: usize) -> Option<Meaning> {
        ir.ask::<dyn Arithmetic, _>(op, |op| op.meaning(ir, result)).flatten()
    }
}

/// A function from numbers to a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Meaning {
    /// Of two integers.
    Int(IntOp),
    /// The magnitude of a signed integer.
    IntAbs,
    /// A count of an integer's bits.
    Count(BitCount),
    /// Of two floats.
    Float(FloatOp),
    /// A float with the other sign.
    Negate,
    /// A function of the C library.
    Function(Function),
    /// The first float, but no less than the second and no more than the third.
    Clamp,
    /// A float to the power of a signed integer.
    PowerOfInt,
    /// Whether a float is of this class.
    Classify(FloatClass),
    /// A comparison of two integers.
    CompareInts(IntPredicate),
    /// A comparison of two floats.
    CompareFloats(FloatPredicate),
    /// The operand in the result's type.
    Cast(Cast),
    /// A float in a narrower type, rounded otherwise than usual.
    Narrow(Rounding),
    /// The second operand if the first is true, and otherwise the third.
    Select,
}

/// A function of two integers. It wraps. `S` reads them as signed, and `U` as unsigned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum IntOp {
    Add,
    Sub,
    Mul,
    DivS,
    DivU,
    CeilDivS,
    CeilDivU,
    FloorDivS,
    RemS,
    RemU,
    And,
    Or,
    Xor,
    Shl,
    ShrS,
    ShrU,
    MinS,
    MinU,
    MaxS,
    MaxU,
    PowerS,
    /// Whether the unsigned sum overflows.
    Carry,
    /// The upper half of the whole product.
    MulHighS,
    MulHighU,
}

/// Which bits are counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum BitCount {
    LeadingZeros,
    TrailingZeros,
    Ones,
}

/// A function of two floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
    /// It has the sign of the dividend.
    Rem,
    /// NaN if either is, and -0 counts as less than 0.
    Minimum,
    Maximum,
    /// The other if one is NaN.
    MinNum,
    MaxNum,
}

/// A kind of float.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum FloatClass {
    Finite,
    Infinite,
    NaN,
    Normal,
}

/// How a number gets another type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Cast {
    /// An integer is cut, or extended with its sign.
    Signed,
    /// An integer is cut, or extended with zeros.
    Unsigned,
    /// A float is rounded to the nearest.
    Float,
    SignedToFloat,
    UnsignedToFloat,
    FloatToSigned,
    FloatToUnsigned,
    /// The bits stay.
    Bits,
}

/// Which of its two neighbours a float becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Rounding {
    Down,
    Up,
    TowardZero,
    /// The nearer, and of two as near the one further from zero.
    TiesAway,
}

macro_rules! functions {
    ($($name:ident $c_name:literal,)*) => {
        /// A function of one to three floats, as C defines it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Function {
            $(#[doc = concat!("`", $c_name, "`.")] $name,)*
            /// One divided by `sqrt`.
            Rsqrt,
        }

        impl Function {
            /// Its name in the C library, for `double`.
            pub fn c_name(self) -> Option<&'static str> {
                match self {
                    $(Self::$name => Some($c_name),)*
                    Self::Rsqrt => None,
                }
            }
        }
    };
}

functions! {
    Abs "fabs", Acos "acos", Acosh "acosh", Asin "asin", Asinh "asinh", Atan "atan", Atan2 "atan2", Atanh "atanh",
    Cbrt "cbrt", Ceil "ceil", CopySign "copysign", Cos "cos", Cosh "cosh", Erf "erf", Erfc "erfc", Exp "exp",
    Exp2 "exp2", ExpM1 "expm1", Floor "floor", Fma "fma", Log "log", Log10 "log10", Log1p "log1p", Log2 "log2",
    Pow "pow", Round "round", RoundEven "roundeven", Sin "sin", Sinh "sinh", Sqrt "sqrt", Tan "tan", Tanh "tanh",
    Trunc "trunc",
}

/// How two integers are compared. `s` reads them as signed, and `u` as unsigned.
#[derive(Attribute, Clone, Copy, Debug, PartialEq, Eq)]
#[attribute(name = "arith.int_predicate", integer = I64)]
#[allow(missing_docs, reason = "the names say it")]
pub enum IntPredicate {
    Eq,
    Ne,
    Slt,
    Sle,
    Sgt,
    Sge,
    Ult,
    Ule,
    Ugt,
    Uge,
}

impl IntPredicate {
    /// The one that holds when this one does not.
    #[must_use]
    pub fn negated(self) -> Self {
        use IntPredicate::*;
        [Ne, Eq, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult][self as usize]
    }

    /// The one that says the same of the operands in the other order.
    #[must_use]
    pub fn swapped(self) -> Self {
        use IntPredicate::*;
        [Eq, Ne, Sgt, Sge, Slt, Sle, Ugt, Uge, Ult, Ule][self as usize]
    }
}

/// How two floats are compared. If either is NaN, one with `o` is false, and one with `u` is true.
#[derive(Attribute, Clone, Copy, Debug, PartialEq, Eq)]
#[attribute(name = "arith.float_predicate", integer = I64)]
#[allow(missing_docs, reason = "the names say it")]
pub enum FloatPredicate {
    False,
    Oeq,
    Ogt,
    Oge,
    Olt,
    Ole,
    One,
    Ord,
    Ueq,
    Ugt,
    Uge,
    Ult,
    Ule,
    Une,
    Uno,
    True,
}
