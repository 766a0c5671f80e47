//! From `toy` to `calico`.

use irloom::prelude::*;
use irloom::rewrite::Conversion;
use irloom_dialects::calico;

use crate::toy::*;

// ANCHOR: patterns
fn add(Add { lhs, rhs, .. }: Add, rw: &mut Rewriter<'_>) -> Option<()> {
    let [lhs, rhs] = [lhs.get(rw), rhs.get(rw)].map(|item| rw.converted(item));
    Some(calico::Add::build(rw, lhs, rhs)).map(|new| rw.replace_root(new.result))
}

fn function(Func { name, body, .. }: Func, rw: &mut Rewriter<'_>) -> Option<()> {
    let parameters = body.entry(rw)?.arguments(rw).map(|parameter| rw.converted_type(parameter.ty(rw)));
    let (name, signature) = (name.get(rw), calico::FunctionType::new(parameters, Some(Type::I64)).intern(rw));
    let new = calico::Func::build(rw, name, signature);
    rw.move_converted_blocks(body.region(rw), new.body.region(rw));
    rw.erase_root();
    Some(())
}
// ANCHOR_END: patterns

fn mul(Mul { lhs, rhs, .. }: Mul, rw: &mut Rewriter<'_>) -> Option<()> {
    let [lhs, rhs] = [lhs.get(rw), rhs.get(rw)].map(|item| rw.converted(item));
    Some(calico::Mul::build(rw, lhs, rhs)).map(|new| rw.replace_root(new.result))
}

fn call(Call { callee, arguments, .. }: Call, rw: &mut Rewriter<'_>) -> Option<()> {
    let (callee, arguments) = (callee.get(rw), Vec::from_iter(arguments.iter(rw)));
    let arguments: Vec<_> = arguments.into_iter().map(|item| rw.converted(item)).collect();
    let result = calico::Call::builder(rw, callee).arguments(arguments).result(Type::I64).build().result.value(rw)?;
    rw.replace_root(result);
    Some(())
}

irloom::op_set!(
    enum Exit {
        Return,
        Jump,
        IfZero,
    }
);

fn exit(op: Exit, rw: &mut Rewriter<'_>) -> Option<()> {
    let (targets, value) = (Vec::from_iter(op.successors(rw)), op.operands(rw).next());
    match (op, value.map(|value| rw.converted(value))) {
        (Exit::Return(_), value) => _ = calico::Return::builder(rw).maybe_value(value).build(),
        (Exit::Jump(_), _) => _ = calico::Branch::build(rw, targets[0]),
        (Exit::IfZero(_), value) => {
            let is_zero = calico::ICmp::build(rw, calico::IntPredicate::Eq, value?, 0);
            calico::CondBranch::build(rw, is_zero.result, targets[0], targets[1]);
        }
    }
    rw.erase_root();
    Some(())
}

// ANCHOR: pass
pub fn conversion() -> Conversion {
    Conversion::new(Patterns::new().with(add).with(mul).with(function).with(call).with(exit))
        .legal_dialect("calico")
        .with_types(|context, ty| ty.is::<Num>(context).then_some(Type::I64))
        .with_constants(|context, constant| {
            Some(Attribute::int(context, constant.get::<Literal>(context)?.value, Type::I64))
        })
}

pub fn step() -> Step {
    Step::pass("toy-to-calico", "Lower toy to calico", |ir, _| {
        conversion().apply_full(ir, ir.root())?;
        calico::Module::replace_root(ir);
        Ok(())
    })
    .takes::<irloom::builtin::Module>()
    .gives::<calico::Module>()
}
// ANCHOR_END: pass
