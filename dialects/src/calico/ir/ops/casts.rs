//! Conversions between types.

use irloom::prelude::*;
use irloom::rules::Meaning;

use super::kinds::op_kinds;
use crate::calico::ir::types::{FirstClass, Floats, Ints, Ptr, Ptrs, bit_width, lane_type, lanes};

macro_rules! cast_ops {
    ($($(#[$doc:meta])* $op:ident $name:literal $from:ident -> $to:ident;)*) => {
        $(
            $(#[$doc])*
            #[derive(Operation, Clone, Copy, Debug)]
            #[op(name = $name, is(Pure), implements(Fold, Meaning), verify = |op, ir| CastKind::$op.check(ir, op.input.ty(ir), op.result.ty(ir)))]
            #[syntax("$input : type($input) to type($result)")]
            #[non_exhaustive]
            pub struct $op {
                /// The item to convert.
                pub input: Operand<$from>,
                /// The converted item.
                pub result: Output<$to>,
            }


        )*

        op_kinds! {
            /// Which conversion.
            CastKind: $($(#[$doc])* $op $name)*
        }

        impl CastKind {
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
    Trunc "calico.trunc" Ints -> Ints;
    /// Widens with zeros.
    ZExt "calico.zext" Ints -> Ints;
    /// Widens with the sign.
    SExt "calico.sext" Ints -> Ints;
    /// Rounds to a narrower float.
    FpTrunc "calico.fptrunc" Floats -> Floats;
    /// The same number as a wider float.
    FpExt "calico.fpext" Floats -> Floats;
    /// Rounds towards zero, to a signed integer. Out of range it gives the nearest that fits, and for NaN, 0.
    FpToSi "calico.fptosi" Floats -> Ints;
    /// Rounds towards zero, to an unsigned integer. Out of range it gives the nearest that fits, and for NaN, 0.
    FpToUi "calico.fptoui" Floats -> Ints;
    /// The float nearest to a signed integer.
    SiToFp "calico.sitofp" Ints -> Floats;
    /// The float nearest to an unsigned integer.
    UiToFp "calico.uitofp" Ints -> Floats;
    /// An address as an integer, cut or widened with zeros.
    PtrToInt "calico.ptrtoint" Ptrs -> Ints;
    /// An integer as an address, cut or widened with zeros.
    IntToPtr "calico.inttoptr" Ints -> Ptrs;
    /// The same bits as another integer, float or vector of them.
    Bitcast "calico.bitcast" FirstClass -> FirstClass;
}

impl CastKind {
    fn check(self, context: &Context, from: Type, to: Type) -> Result<(), Diagnostic> {
        let length = |ty| lanes(context, ty).map(|vector| vector.length);
        ensure!(
            self == Self::Bitcast || length(from) == length(to),
            "`{}` must have as many lanes as `{}`",
            to.display(context),
            from.display(context)
        );
        let bits = |ty: Type| {
            ty.int_width().or_else(|| bit_width(context, ty).filter(|_| !lane_type(context, ty).is::<Ptr>(context)))
        };
        let (before, after) = (bits(from), bits(to));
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
