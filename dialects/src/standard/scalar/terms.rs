//! Each [`Meaning`] as a term, for the proofs of rules. Tests hold this to `evaluate`.

use irloom::prelude::*;
use irloom::rules::{Computed, Inputs, Sort, Term};

use super::flags::{FastMath, Overflow};
use super::meaning::{BitCount, Cast, FloatClass, FloatOp, FloatPredicate, Function, IntOp, IntPredicate, Meaning};

/// What an op of one result computes, given the promises of its flags.
pub(crate) fn terms<'t>(ir: &Ir, op: Op, inputs: &Inputs<'t>) -> Option<Computed<'t>> {
    let attribute = |key: &str| op.attribute(ir, ir.name(key));
    let overflow: Overflow = attribute("overflowFlags").and_then(|flags| flags.get(ir)).unwrap_or_default();
    let (a, to) = (inputs[0], inputs.result_sort());
    let value = match Meaning::of(ir, op, 0)? {
        Meaning::Int(int) => return of_ints(int, inputs, overflow, attribute("isExact").is_some()),
        Meaning::Select => {
            let chosen_is_poison = a.select(inputs.is_poison(1), inputs.is_poison(2));
            return Some(
                Computed::new(a.select(inputs[1], inputs[2])).poison_only_if(inputs.is_poison(0) | chosen_is_poison),
            );
        }
        Meaning::Cast(Cast::Unsigned) => {
            let cut = a.unsigned_to(to);
            let is_changed =
                !cut.signed_to(a.sort()).is(a) & overflow.nsw | !cut.unsigned_to(a.sort()).is(a) & overflow.nuw;
            return Some(Computed::new(cut).poison_if(is_changed));
        }
        Meaning::Cast(cast @ (Cast::FloatToSigned | Cast::FloatToUnsigned)) => {
            return Some(whole_part(a, to, cast == Cast::FloatToSigned));
        }
        Meaning::Cast(Cast::Signed | Cast::SignedToFloat | Cast::Float) => a.signed_to(to),
        Meaning::Cast(Cast::UnsignedToFloat) => a.unsigned_to(to),
        Meaning::IntAbs => a.slt(0).select(-a, a),
        Meaning::Count(BitCount::LeadingZeros) => a.leading_zeros(),
        Meaning::Count(BitCount::TrailingZeros) => a.trailing_zeros(),
        Meaning::Count(BitCount::Ones) => a.count_ones(),
        Meaning::CompareInts(predicate) => compare(predicate, a, inputs[1]),
        Meaning::CompareFloats(predicate) => compare_floats(predicate, a, inputs[1]),
        Meaning::Float(float) => of_floats(float, a, inputs[1])?,
        Meaning::Negate => -a,
        Meaning::Function(Function::Abs) => a.is_negative().select(-a, a),
        Meaning::Classify(FloatClass::NaN) => a.is_nan(),
        Meaning::Classify(FloatClass::Infinite) => is_infinite(a),
        Meaning::Classify(FloatClass::Finite) => !a.is_nan() & !is_infinite(a),
        _ => return None,
    };
    let fast: FastMath = attribute("fastmath").and_then(|flags| flags.get(ir)).unwrap_or_default();
    let floats = inputs.all().iter().copied().chain([value]).filter(|term| term.sort().is_float());
    let computed = floats.fold(Computed::new(value), |computed, float| {
        computed.poison_if(float.is_nan() & fast.nnan | is_infinite(float) & fast.ninf)
    });
    let is_exact = fast == FastMath { nnan: fast.nnan, ninf: fast.ninf, ..FastMath::default() };
    Some(if is_exact { computed } else { computed.approximate() })
}

fn is_infinite(float: Term<'_>) -> Term<'_> {
    float.is(f64::INFINITY) | float.is(f64::NEG_INFINITY)
}

fn whole_part(float: Term<'_>, to: Sort, is_signed: bool) -> Computed<'_> {
    let end = 2_f64.powi((to.width() - u32::from(is_signed)).cast_signed());
    let (whole, start) = if is_signed { (float.signed_to(to), -end) } else { (float.unsigned_to(to), 0.0) };
    // Where the floats are too far apart to hold `start - 1`, it rounds to `start`.
    let is_high_enough = float.feq(start) | float.number(start - 1.0).flt(float);
    Computed::new(whole).poison_if(!(is_high_enough & float.flt(end)))
}

fn of_ints<'t>(op: IntOp, inputs: &Inputs<'t>, overflow: Overflow, is_exact: bool) -> Option<Computed<'t>> {
    use IntOp::*;
    let (a, b) = (inputs[0], inputs[1]);
    let wrapping = |operation: fn(Term<'t>, Term<'t>) -> Term<'t>, width: u32| {
        let (value, wide) = (operation(a, b), Sort::Bits(width));
        let wraps_signed = !operation(a.signed_to(wide), b.signed_to(wide)).is(value.signed_to(wide));
        let wraps_unsigned = !operation(a.unsigned_to(wide), b.unsigned_to(wide)).is(value.unsigned_to(wide));
        Computed::new(value).poison_if(wraps_signed & overflow.nsw | wraps_unsigned & overflow.nuw)
    };
    let shift = |value| Computed::new(value).poison_if(!b.ult(a.width()));
    let shift_right = |value: Term<'t>| shift(value).poison_if(!(value << b).is(a) & is_exact);
    let (remainder, is_negative) = (if op.divides_signed() { a.srem(b) } else { a.urem(b) }, (a ^ b).slt(0));
    let is_rounded = !remainder.is(0);
    let division = |value| {
        let overflows = (a.is(a.least()) | inputs.is_poison(0)) & b.is(-1) & op.divides_signed();
        Computed::new(value).undefined_if(b.is(0) | inputs.is_poison(1) | overflows).poison_if(is_rounded & is_exact)
    };
    let one_if = |condition: Term<'t>| condition.unsigned_to(a.sort());
    Some(match op {
        Add => wrapping(|a, b| a + b, a.width() + 1),
        Sub => wrapping(|a, b| a - b, a.width() + 1),
        Mul => wrapping(|a, b| a * b, 2 * a.width()),
        Shl => shift(a << b).poison_if(!(a << b).ashr(b).is(a) & overflow.nsw | !(a << b).lshr(b).is(a) & overflow.nuw),
        ShrS => shift_right(a.ashr(b)),
        ShrU => shift_right(a.lshr(b)),
        DivS => division(a.sdiv(b)),
        DivU => division(a.udiv(b)),
        CeilDivS => division(a.sdiv(b) + one_if(is_rounded & !is_negative)),
        CeilDivU => division(a.udiv(b) + one_if(is_rounded)),
        FloorDivS => division(a.sdiv(b) - one_if(is_rounded & is_negative)),
        RemS | RemU => division(remainder),
        And => (a & b).into(),
        Or => (a | b).into(),
        Xor => (a ^ b).into(),
        MinS => a.slt(b).select(a, b).into(),
        MinU => a.ult(b).select(a, b).into(),
        MaxS => a.slt(b).select(b, a).into(),
        MaxU => a.ult(b).select(b, a).into(),
        PowerS | Carry | MulHighS | MulHighU => return None,
    })
}

fn of_floats<'t>(op: FloatOp, a: Term<'t>, b: Term<'t>) -> Option<Term<'t>> {
    let is_less = a.flt(b) | a.is_negative() & !b.is_negative();
    let (least, greatest) = (is_less.select(a, b), is_less.select(b, a));
    let or_nan = |ordered| a.is_nan().select(a, b.is_nan().select(b, ordered));
    let or_other = |ordered| a.is_nan().select(b, b.is_nan().select(a, ordered));
    Some(match op {
        FloatOp::Add => a + b,
        FloatOp::Sub => a - b,
        FloatOp::Mul => a * b,
        FloatOp::Div => a / b,
        FloatOp::Minimum => or_nan(least),
        FloatOp::Maximum => or_nan(greatest),
        FloatOp::MinNum => or_other(least),
        FloatOp::MaxNum => or_other(greatest),
        FloatOp::Rem => return None,
    })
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

fn compare_floats<'t>(predicate: FloatPredicate, a: Term<'t>, b: Term<'t>) -> Term<'t> {
    use std::cmp::Ordering::{Equal, Greater, Less};
    let unordered = (a.is_nan() | b.is_nan()) & predicate.holds(None);
    let ordered = [(a.flt(b), Less), (a.feq(b), Equal), (b.flt(a), Greater)];
    ordered.into_iter().fold(unordered, |any, (outcome, order)| any | outcome & predicate.holds(Some(order)))
}
