//! What the ops compute, as terms for the proofs of rules. Tests hold this to `eval`.

use irloom::prelude::*;
use irloom::rules::{Computed, Inputs, Meaning, Sort, Term};

use crate::calico::ir::*;

/// A shift's count is taken modulo the width.
fn count(term: Term<'_>) -> Term<'_> {
    if term.width().is_power_of_two() { term & (term.width() - 1) } else { term.urem(term.width()) }
}

fn binary<'t>(kind: BinaryKind, a: Term<'t>, b: Term<'t>) -> Option<Computed<'t>> {
    use BinaryKind::*;
    let unsigned_division = |value| Computed::new(value).traps_if(b.is(0));
    let signed_division = |value| unsigned_division(value).traps_if(a.is(a.least()) & b.is(-1));
    let value = match kind {
        FAdd | FSub | FMul | FDiv if !a.sort().is_float() => return None,
        Add | FAdd => a + b,
        Sub | FSub => a - b,
        Mul | FMul => a * b,
        FDiv => a / b,
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        Shl => a << count(b),
        LShr => a.lshr(count(b)),
        AShr => a.ashr(count(b)),
        UDiv => return Some(unsigned_division(a.udiv(b))),
        URem => return Some(unsigned_division(a.urem(b))),
        SDiv => return Some(signed_division(a.sdiv(b))),
        SRem => return Some(signed_division(a.srem(b))),
        FRem => return None,
    };
    Some(value.into())
}

fn cast(kind: CastKind, input: Term<'_>, to: Sort) -> Option<Term<'_>> {
    use CastKind::*;
    Some(match (kind, input.sort().is_float(), to.is_float()) {
        (Trunc | ZExt | PtrToInt | IntToPtr, false, false) | (UiToFp, false, true) | (FpTrunc | FpExt, true, true) => {
            input.unsigned_to(to)
        }
        (SExt, false, false) | (SiToFp, false, true) => input.signed_to(to),
        (FpToSi | FpToUi, true, false) => nearest_integer(input, to, kind == FpToSi),
        // Terms do not tell one NaN's bits from another's, so a bitcast has none.
        _ => return None,
    })
}

fn nearest_integer(float: Term<'_>, to: Sort, is_signed: bool) -> Term<'_> {
    let whole = if is_signed { float.signed_to(to) } else { float.unsigned_to(to) };
    let end = 2_f64.powi((to.width() - u32::from(is_signed)).cast_signed());
    let (start, least) = if is_signed { (-end, whole.least()) } else { (0.0, whole.number(0)) };
    let not_too_small = float.flt(start).select(least, whole);
    float.is_nan().select(whole.number(0), float.flt(end).select(not_too_small, !least))
}

fn compare<'t>(predicate: IntPredicate, a: Term<'t>, b: Term<'t>) -> Term<'t> {
    use IntPredicate::*;
    match predicate {
        Eq => a.is(b),
        Ult => a.ult(b),
        Slt => a.slt(b),
        Ugt | Sgt => compare(predicate.swapped(), b, a),
        Ne | Ule | Uge | Sle | Sge => !compare(predicate.negated(), a, b),
    }
}

fn compare_floats<'t>(predicate: FloatPredicate, a: Term<'t>, b: Term<'t>) -> Option<Term<'t>> {
    if !a.sort().is_float() {
        return None;
    }
    let outcomes = [a.feq(b), b.flt(a), a.flt(b), a.is_nan() | b.is_nan()];
    (0..).zip(outcomes).map(|(bit, outcome)| outcome & (predicate as u8 >> bit & 1 == 1)).reduce(|any, one| any | one)
}

fn math<'t>(function: MathFunction, inputs: &Inputs<'t>) -> Option<Term<'t>> {
    use MathFunction::*;
    Some(match (function, inputs.all()) {
        (Abs, &[a]) => a.slt(0).select(-a, a),
        (Ctlz, &[a]) => a.leading_zeros(),
        (Cttz, &[a]) => a.trailing_zeros(),
        (Ctpop, &[a]) => a.count_ones(),
        (Smax, &[a, b]) => a.slt(b).select(b, a),
        (Smin, &[a, b]) => a.slt(b).select(a, b),
        (Umax, &[a, b]) => a.ult(b).select(b, a),
        (Umin, &[a, b]) => a.ult(b).select(a, b),
        (UaddSat, &[a, b]) => (a + b).ult(a).select(a.number(-1), a + b),
        (UsubSat, &[a, b]) => a.ult(b).select(a.number(0), a - b),
        (Fshl, &[a, b, by]) => a << count(by) | b.lshr(by.number(by.width()) - count(by)),
        (Fshr, &[a, b, by]) => b.lshr(count(by)) | a << (by.number(by.width()) - count(by)),
        (Fabs, &[a]) if a.sort().is_float() => a.is_negative().select(-a, a),
        _ => return None,
    })
}

macro_rules! meanings {
    ($($($op:ident)+: |$this:pat_param, $ir:pat_param, $inputs:ident, $name:pat_param| $body:expr;)*) => {$($(
        impl Meaning for $op {
            fn meaning<'t>(&self, $ir: &Ir, $inputs: &Inputs<'t>) -> Option<Computed<'t>> {
                let ($this, $name) = (self, &<Self as Operation>::definition().name()["calico.".len()..]);
                $body.map(Computed::from)
            }
        }
    )+)*};
}

meanings! {
    Add Sub Mul SDiv UDiv SRem URem And Or Xor Shl LShr AShr FAdd FSub FMul FDiv FRem:
        |_, _, inputs, name| binary(BinaryKind::named(name)?, inputs[0], inputs[1]);
    Trunc ZExt SExt FpTrunc FpExt FpToSi FpToUi SiToFp UiToFp PtrToInt IntToPtr Bitcast:
        |_, _, inputs, name| cast(CastKind::named(name)?, inputs[0], inputs.result_sort());
    FNeg: |_, _, inputs, _| inputs[0].sort().is_float().then(|| -inputs[0]);
    ICmp: |op, ir, inputs, _| Some(compare(op.predicate.get(ir), inputs[0], inputs[1]));
    FCmp: |op, ir, inputs, _| compare_floats(op.predicate.get(ir), inputs[0], inputs[1]);
    Select: |_, _, inputs, _| Some(inputs[0].select(inputs[1], inputs[2]));
    Math: |op, ir, inputs, _| math(op.function.get(ir), inputs);
}
