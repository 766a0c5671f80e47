//! The folder of every [`Arithmetic`](super::Arithmetic) op.

use irloom::builtin::DenseElements;
use irloom::interfaces::Effect;
use irloom::prelude::*;
use smallvec::SmallVec;

use super::meaning::{Cast, FloatOp, IntOp, IntPredicate, Meaning};
use super::number::{Format, Scalar};

/// The number that a constant is, or that each of its elements is.
#[inline]
fn uniform(context: &Context, item: Item) -> Option<Scalar> {
    let constant = item.as_constant()?;
    Scalar::from_constant(context, constant).or_else(|| match DenseElements::of(context, constant).ok()??.values[..] {
        [only] => Scalar::from_constant(context, only),
        _ => None,
    })
}

/// The signed value of an integer that is known, or of each element of a vector or tensor of them.
pub(crate) fn int_constant(ir: &Ir, item: Item) -> Option<i128> {
    uniform(ir, item.folded(ir)).map(Scalar::signed)
}

/// The integer constant of type `ty`, each of whose elements is `value`.
fn splat(context: &Context, value: i128, ty: Type) -> Option<Item> {
    let element = Attribute::int(context, value, ty.element(context));
    let Some(shaped) = ty.shaped(context) else { return Some(element.into()) };
    shaped.element_count().map(|_| DenseElements { ty, values: vec![element] }.to_attribute(context).into())
}

pub(crate) fn fold(known: &Known<'_>, meaning: Meaning) -> Option<Item> {
    let (op, ty) = (known.op(), known.op().result(known, 0).ty(known));
    let operands: SmallVec<[Item; 3]> = (0..op.operands(known).len()).map(|index| known.at(index)).collect();
    compute(known, op, meaning, &operands, ty).or_else(|| match (meaning, &operands[..]) {
        (Meaning::Int(int), &[lhs, rhs]) => int_identity(known, int, lhs, rhs, ty)
            .or_else(|| op.has(known, Trait::Commutative).then(|| int_identity(known, int, rhs, lhs, ty))?),
        (Meaning::Float(float), &[lhs, rhs]) => float_identity(known, float, lhs, rhs),
        (Meaning::CompareInts(predicate), &[lhs, rhs]) if lhs == rhs => {
            let zero = Scalar::new(0, Format::Int(1));
            splat(known, predicate.holds(zero, zero).into(), ty)
        }
        (Meaning::Negate, &[input]) => operands_of(known, input, Meaning::Negate).map(|[inner]| inner),
        (Meaning::Cast(cast), &[input]) => cast_identity(known, cast, input, ty),
        (Meaning::Select, &[condition, if_true, if_false]) => select_identity(known, condition, if_true, if_false, ty),
        _ => None,
    })
}

/// Replaces an op of several results by constants, if its operands are.
pub(crate) fn fold_each_result(rw: &mut Rewriter<'_>) -> Option<()> {
    let op = rw.root();
    let operands = Vec::from_iter(op.operands(rw).map(|item| item.folded(rw)));
    let result = |(index, value): (usize, Value)| compute(rw, op, Meaning::of(rw, op, index)?, &operands, value.ty(rw));
    let results: Vec<_> = op.results(rw).enumerate().map(result).collect::<Option<_>>()?;
    rw.replace_root_results(&results);
    Some(())
}

/// A division may be moved only if its divisor is known to be harmless.
pub(crate) fn division_effect(ir: &Ir, op: Op) -> Effect {
    let is_signed = matches!(Meaning::of(ir, op, 0), Some(Meaning::Int(int)) if int.divides_signed());
    match int_constant(ir, op.operand(ir, 1)) {
        Some(divisor) if divisor != 0 && !(is_signed && divisor == -1) => Effect::None,
        _ => Effect::Partial,
    }
}

fn compute(ir: &Ir, op: Op, meaning: Meaning, operands: &[Item], ty: Type) -> Option<Item> {
    let constants: SmallVec<[Attribute; 3]> = operands.iter().map(|item| item.as_constant()).collect::<Option<_>>()?;
    let element = ty.element(ir);
    let format = Format::of(ir, element)?;
    let one = |constants: &[Attribute]| {
        let numbers: SmallVec<[Scalar; 3]> =
            constants.iter().map(|&constant| Scalar::from_constant(ir, constant)).collect::<Option<_>>()?;
        let result = meaning.evaluate(&numbers, format).ok()?;
        let is_of_index_dialect = op.definition(ir).is_some_and(|definition| definition.dialect() == "index");
        (!is_of_index_dialect || agrees_in_32_bits(meaning, &numbers, result)).then(|| result.to_constant(ir, element))
    };
    let Some(shaped) = ty.shaped(ir) else { return one(&constants).map(Item::from) };
    shaped.element_count()?;
    let dense: Vec<_> =
        constants.iter().map(|&constant| DenseElements::of(ir, constant).ok()?).collect::<Option<_>>()?;
    let count = dense.iter().map(|elements| elements.values.len()).max().filter(|&count| count > 0)?;
    let at = |position| one(&dense.iter().map(|elements| elements.get(position)).collect::<Option<Vec<_>>>()?);
    Some(DenseElements { ty, values: (0..count).map(at).collect::<Option<_>>()? }.to_attribute(ir).into())
}

/// The ops of `index` do not know how wide the target's `index` is, so they fold only where that makes no difference.
fn agrees_in_32_bits(meaning: Meaning, operands: &[Scalar], result: Scalar) -> bool {
    let narrowed = |number: Scalar| Scalar::new(number.bits(), Format::Int(number.format().width().min(32)));
    if let Meaning::Cast(cast) = meaning {
        return Meaning::Cast(cast).evaluate(&[narrowed(operands[0])], result.format()) == Ok(result);
    }
    let operands = Vec::from_iter(operands.iter().copied().map(narrowed));
    meaning.evaluate(&operands, narrowed(result).format()) == Ok(narrowed(result))
}

/// The operands of the op that gives `item`, if that op means `meaning`.
#[inline]
fn operands_of<const COUNT: usize>(ir: &Ir, item: Item, meaning: Meaning) -> Option<[Item; COUNT]> {
    let op = item.as_value()?.defining_op(ir)?;
    let is_it = op.results(ir).len() == 1 && Meaning::of(ir, op, 0) == Some(meaning);
    is_it.then(|| std::array::from_fn(|index| op.operand(ir, index)))
}

fn int_identity(ir: &Ir, op: IntOp, lhs: Item, rhs: Item, ty: Type) -> Option<Item> {
    use IntOp::*;
    if let Some(number) = uniform(ir, rhs) {
        let (signed, least) = (number.signed(), i128::MIN >> (128 - number.format().width()));
        let has_fixed_width = ty.element(ir) != Type::INDEX;
        return match (op, signed) {
            (Add | Sub | Or | Xor | Shl | ShrS | ShrU | MaxU, 0) | (And | MinU, -1) => Some(lhs),
            (Mul | And | MinU, 0) | (Or | MaxU, -1) => Some(rhs),
            (Mul | DivU | CeilDivU, _) if number.bits() == 1 => Some(lhs),
            (DivS | CeilDivS | FloorDivS | PowerS, 1) => Some(lhs),
            (RemS | RemU, 1) => splat(ir, 0, ty),
            (MinS | MaxS, _) if has_fixed_width && (signed == least || signed == !least) => {
                Some(if (op == MinS) == (signed == least) { rhs } else { lhs })
            }
            _ => None,
        };
    }
    let inner = |op| operands_of::<2>(ir, lhs, Meaning::Int(op));
    let other_than_rhs = |[a, b]: [Item; 2]| if b == rhs { Some(a) } else { (a == rhs).then_some(b) };
    match op {
        Sub | Xor if lhs == rhs => splat(ir, 0, ty),
        And | Or | MinS | MinU | MaxS | MaxU if lhs == rhs => Some(lhs),
        Add => inner(Sub).filter(|&[_, subtracted]| subtracted == rhs).map(|[rest, _]| rest),
        Sub => inner(Add).and_then(other_than_rhs).or_else(|| {
            operands_of(ir, rhs, Meaning::Int(Sub)).filter(|&[first, _]| first == lhs).map(|[_, rest]| rest)
        }),
        Xor => inner(Xor).and_then(other_than_rhs),
        And | Or => inner(op).and_then(other_than_rhs).map(|_| lhs),
        _ => None,
    }
}

fn float_identity(ir: &Ir, op: FloatOp, lhs: Item, rhs: Item) -> Option<Item> {
    let neutral: f64 = match op {
        FloatOp::Minimum | FloatOp::Maximum | FloatOp::MinNum | FloatOp::MaxNum if lhs == rhs => return Some(lhs),
        FloatOp::Add => -0.0,
        FloatOp::Sub => 0.0,
        FloatOp::Mul | FloatOp::Div => 1.0,
        FloatOp::Minimum => f64::INFINITY,
        FloatOp::Maximum => f64::NEG_INFINITY,
        FloatOp::Rem | FloatOp::MinNum | FloatOp::MaxNum => return None,
    };
    (uniform(ir, rhs)?.to_f64().to_bits() == neutral.to_bits()).then_some(lhs)
}

/// A cast back to the type that a cast without loss came from.
fn cast_identity(ir: &Ir, cast: Cast, input: Item, ty: Type) -> Option<Item> {
    if input.ty(ir) == ty {
        return Some(input);
    }
    let inner = |cast| operands_of(ir, input, Meaning::Cast(cast));
    let [source] = match cast {
        Cast::Signed | Cast::Unsigned => inner(Cast::Signed).or_else(|| inner(Cast::Unsigned))?,
        Cast::Float | Cast::Bits => inner(cast)?,
        _ => return None,
    };
    let width = |ty: Type| Format::of(ir, ty.element(ir)).map(Format::width);
    let (outer, middle) = (width(ty)?, width(input.ty(ir))?);
    (source.ty(ir) == ty && (middle > outer || middle == outer && cast != Cast::Float)).then_some(source)
}

fn select_identity(ir: &Ir, condition: Item, if_true: Item, if_false: Item, ty: Type) -> Option<Item> {
    let compares_them = |predicate| {
        operands_of(ir, condition, Meaning::CompareInts(predicate))
            .is_some_and(|compared| compared == [if_true, if_false] || compared == [if_false, if_true])
    };
    let bits = |item| uniform(ir, item).map(Scalar::bits);
    match bits(condition) {
        Some(0) => Some(if_false),
        Some(_) => Some(if_true),
        None if if_true == if_false || compares_them(IntPredicate::Ne) => Some(if_true),
        None if compares_them(IntPredicate::Eq) => Some(if_false),
        None => (condition.ty(ir) == ty && (bits(if_true), bits(if_false)) == (Some(1), Some(0))).then_some(condition),
    }
}
