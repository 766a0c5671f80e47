//! A small language of arrays, lowered to `scf` and `memref`.

// ANCHOR: ops
use irloom::builtin::MemRef;
use irloom::prelude::*;
use irloom::rewrite::Conversion;
use irloom_dialects::standard::{arith, memref, scf};

/// So many 64-bit integers. An array never changes once it is made.
#[derive(Type)]
#[ty(name = "array.of")]
pub struct Array {
    pub length: u32,
}

/// 0, 1, 2 and so on.
#[derive(Operation, Clone, Copy)]
#[op(name = "array.iota", is(Pure))]
#[syntax(": type($result)")]
pub struct Iota {
    pub result: Output<Array>,
}

/// The product, element by element.
#[derive(Operation, Clone, Copy)]
#[op(name = "array.mul", is(Pure, Commutative), same_type(lhs, rhs, result))]
#[syntax("$lhs, $rhs : type($result)")]
pub struct Mul {
    pub lhs: Operand<Array>,
    pub rhs: Operand<Array>,
    pub result: Output<Array>,
}

/// The sum of the elements.
#[derive(Operation, Clone, Copy)]
#[op(name = "array.sum", is(Pure))]
#[syntax("$array : type($array)")]
pub struct Sum {
    pub array: Operand<Array>,
    pub result: Output<I64>,
}

pub fn dialect() -> Dialect {
    irloom::dialect!("array", "Arrays of integers.", ops: [Iota, Mul, Sum], types: [Array], steps: [step()])
}
// ANCHOR_END: ops

// ANCHOR: sum
/// The start, end and step of a loop over an array of this type.
fn bounds(context: &Context, ty: Type) -> Option<[Item; 3]> {
    let length = i64::from(ty.get::<Array>(context)?.length);
    Some([0, length, 1].map(|bound| Attribute::int(context, bound, Type::INDEX).into()))
}

fn load(builder: &mut Builder<'_>, buffer: Item, index: Value) -> Item {
    memref::Load::builder(builder, buffer).indices([index]).build().result.value(builder).into()
}

fn sum(op: Sum, rw: &mut Rewriter<'_>) -> Option<()> {
    let (bounds, zero) = (bounds(rw, op.array.ty(rw))?, Attribute::int(rw, 0, Type::I64));
    let buffer = rw.converted(op.array.get(rw));
    let total = scf::For::with_body(rw, bounds, &[zero.into()], |body, index, so_far| {
        let element = load(body, buffer, index);
        vec![arith::AddI::build(body, so_far[0], element).result.value(body).into()]
    });
    rw.replace_root_with_op(*total);
    Some(())
}
// ANCHOR_END: sum

// ANCHOR: fill
/// The longest array that is lowered, at 8 bytes for each element.
const LONGEST: u32 = 1 << 24;

/// Replaces the root by a new buffer, and a loop that stores what `element` gives for each index.
fn fill(rw: &mut Rewriter<'_>, element: impl FnOnce(&mut Builder<'_>, Value) -> Value) -> Option<()> {
    let ty = rw.root().result(rw, 0).ty(rw);
    if ty.get::<Array>(rw)?.length > LONGEST {
        return rw.decline(format!("an array may have at most {LONGEST} elements"));
    }
    let (bounds, buffer_type) = (bounds(rw, ty)?, rw.converted_type(ty));
    let buffer = memref::Alloc::build(rw, buffer_type).result;
    scf::For::with_body(rw, bounds, &[], |body, index, _| {
        let value = element(body, index);
        memref::Store::builder(body, value, buffer).indices([index]).build();
        Vec::new()
    });
    rw.replace_root(buffer);
    Some(())
}

fn iota(_: Iota, rw: &mut Rewriter<'_>) -> Option<()> {
    fill(rw, |body, index| arith::IndexCast::build(body, index, Type::I64).result.value(body))
}

fn mul(_: Mul, rw: &mut Rewriter<'_>) -> Option<()> {
    let buffers = rw.converted_operands();
    fill(rw, |body, index| {
        let (lhs, rhs) = (load(body, buffers[0], index), load(body, buffers[1], index));
        arith::MulI::build(body, lhs, rhs).result.value(body)
    })
}
// ANCHOR_END: fill

// ANCHOR: step
fn buffer_type(context: &Context, ty: Type) -> Option<Type> {
    Some(MemRef::new([i64::from(ty.get::<Array>(context)?.length)], Type::I64).intern(context))
}

fn step() -> Step {
    Step::pass("array-to-loops", "Lower arrays to scf and memref", |ir, _| {
        Conversion::new(Patterns::new().with(iota).with(mul).with(sum))
            .with_types(buffer_type)
            .illegal_dialect("array")
            .retype_dialect("func")
            .retype_dialect("scf")
            .retype_dialect("cf")
            .retype::<arith::Select>()
            .apply_partial(ir, ir.root())
    })
}
// ANCHOR_END: step
