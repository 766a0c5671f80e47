//! Conversions between types.

use irloom::prelude::*;

use super::patterns::Combine;
use crate::calico::ir::types::{FirstClass, Float2, Int, Ptr};

macro_rules! cast_ops {
    ($($(#[$doc:meta])* $op:ident $name:literal $from:ident -> $to:ident;)*) => {
        $(
            $(#[$doc])*
            #[derive(Operation, Clone, Copy, Debug)]
            #[op(name = $name, is(Pure), implements(Fold), patterns(Combine::combine), verify = |op, ir| CastKind::$op.check(ir, op.input.ty(ir), op.result.ty(ir)))]
            #[syntax("$input : type($input) to type($result)")]
            #[non_exhaustive]
            pub struct $op {
                /// The item to convert.
                pub input: Operand<$from>,
                /// The converted item.
                pub result: Output<$to>,
            }


        )*

        /// Which conversion.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum CastKind {
            $($(#[$doc])* $op,)*
        }

        impl CastKind {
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
            pub fn build(self, builder: &mut Builder<'_>, input: Item, ty: Type) -> Value {
                match self { $(Self::$op => $op::build(builder, input, ty).result.value(builder),)* }
            }
        }


    };
}

cast_ops! {
    /// Keeps the low bits.
    Trunc "calico.trunc" Int -> Int;
    /// Widens with zeros.
    ZExt "calico.zext" Int -> Int;
    /// Widens with the sign.
    SExt "calico.sext" Int -> Int;
    /// Rounds an `f64` to an `f32`.
    FpTrunc "calico.fptrunc" AnyFloat -> AnyFloat;
    /// Widens an `f32` to an `f64`.
    FpExt "calico.fpext" AnyFloat -> AnyFloat;
    /// Rounds towards zero, to a signed integer. Out of range it gives the nearest that fits, and for NaN, 0.
    FpToSi "calico.fptosi" AnyFloat -> Int;
    /// Rounds towards zero, to an unsigned integer. Out of range it gives the nearest that fits, and for NaN, 0.
    FpToUi "calico.fptoui" AnyFloat -> Int;
    /// The float nearest to a signed integer.
    SiToFp "calico.sitofp" Int -> AnyFloat;
    /// The float nearest to an unsigned integer.
    UiToFp "calico.uitofp" Int -> AnyFloat;
    /// An address as an integer, cut or widened with zeros.
    PtrToInt "calico.ptrtoint" Ptr -> Int;
    /// An integer as an address, cut or widened with zeros.
    IntToPtr "calico.inttoptr" Int -> Ptr;
    /// The same bits as another integer, float or `float2`.
    Bitcast "calico.bitcast" FirstClass -> FirstClass;
}

/// The width of an integer, float or `float2`.
fn bits(context: &Context, ty: Type) -> Option<u32> {
    ty.int_width().or((ty == Type::F32).then_some(32)).or((ty == Type::F64 || ty.is::<Float2>(context)).then_some(64))
}

impl CastKind {
    fn check(self, context: &Context, from: Type, to: Type) -> Result<(), Diagnostic> {
        let (before, after) = (bits(context, from), bits(context, to));
        let (holds, wanted) = match self {
            Self::Trunc | Self::FpTrunc => (before > after, "narrower than"),
            Self::ZExt | Self::SExt | Self::FpExt => (before < after, "wider than"),
            Self::Bitcast => (before.is_some() && before == after, "a number as wide as"),
            _ => return Ok(()),
        };
        ensure!(holds, "`{}` must be {wanted} `{}`", to.display(context), from.display(context));
        Ok(())
    }
}
