//! Each op's meaning against its folder and its interpreter, on seeded operands. So a proof is about the real op.

#![cfg(all(feature = "calico", feature = "standard"))]
#![allow(unsafe_code)]

use irloom::definition::{Content, FieldDef, OpDef, Role, ValueKind};
use irloom::prelude::*;
use irloom::rules::{Behaviour, Meaning, behaviour_of};
use irloom_dialects::standard::scalar::{self, Format, Scalar, Undefined};
use irloom_dialects::{calico, standard};
use irloom_tests::programs::check_all;

const TYPES: [Type; 9] =
    [Type::I1, Type::I8, Type::I16, Type::I32, Type::I64, Type::int(128), Type::INDEX, Type::F32, Type::F64];
/// These have no meaning for any numbers.
const NOT_COMPARED: [&str; 6] =
    ["calico.frem", "calico.bitcast", "calico.ptrtoint", "calico.inttoptr", "arith.remf", "arith.bitcast"];

fn number(context: &Context, ty: Type, random: &mut fastrand::Rng) -> Attribute {
    if ty.is_float() {
        let edges = [
            0.0,
            1.0,
            0.5,
            127.5,
            128.0,
            128.5,
            129.0,
            255.9,
            256.0,
            2e9,
            4_294_967_296.0,
            1e19,
            1e30,
            f64::INFINITY,
            f64::NAN,
        ];
        let magnitude = if random.bool() { edges[random.usize(..edges.len())] } else { random.f64() * 1000.0 };
        return Attribute::float(context, if random.bool() { magnitude } else { -magnitude }, ty);
    }
    let width = ty.int_width().unwrap_or(64);
    let edges = [0, 1, -1, 2, 7, i128::from(width), i128::from(width) - 1, -1 << (width - 1), !(-1 << (width - 1))];
    let value = if random.bool() { edges[random.usize(..edges.len())] } else { random.i128(..) >> random.u32(..128) };
    Attribute::int(context, value, ty)
}

fn attribute(context: &Context, kind: &ValueKind, random: &mut fastrand::Rng) -> Attribute {
    match kind {
        ValueKind::Optional(_) => Attribute::UNIT,
        ValueKind::Numbered(cases, ty) => Attribute::int(context, random.u32(..cases.get().cases().len() as u32), *ty),
        ValueKind::Dialect(link) if link.get().cases().is_empty() => {
            let flags = Vec::from_iter(link.get().parameters().iter().map(|_| Attribute::bool(random.u8(..4) == 0)));
            Attribute::untyped(context, AttributeKind::Dialect(link.get(), &flags))
        }
        ValueKind::Dialect(link) => {
            Attribute::untyped(context, AttributeKind::Case(link.get(), random.usize(..link.get().cases().len())))
        }
        ValueKind::Custom(_) => {
            let predicate = Attribute::int(context, random.u8(..10), Type::I64).get(context).unwrap();
            standard::index::Predicate(predicate).to_attribute(context)
        }
        _ => Attribute::bool(random.bool()),
    }
}

/// The types of operands and result that the op's fields accept.
fn signatures(context: &Context, definition: &OpDef) -> Vec<(Vec<Type>, Type)> {
    let accepts = |field: &FieldDef, ty| matches!(field.content(), Content::Typed(rule) if rule.accepts(context, ty));
    let operands = TYPES.into_iter().filter_map(|input| {
        let operand_type = |field| [input, Type::I1].into_iter().find(|&ty| accepts(field, ty));
        definition.fields(Role::Operand).iter().map(operand_type).collect::<Option<Vec<_>>>()
    });
    let results = TYPES.into_iter().filter(|&ty| accepts(&definition.fields(Role::Result)[0], ty));
    operands.flat_map(|operands| results.clone().map(move |result| (operands.clone(), result))).collect()
}

/// An empty function, and the op that leaves it. calico's returns a `ty`, for its interpreter.
fn function(context: &Context, dialect: &str, ty: Type) -> Option<(Ir, Op)> {
    let ty = ty.display(context);
    let text = match dialect {
        "calico" => format!("calico.module {{ calico.func @f() -> {ty} {{\ncalico.ret undef : {ty}\n}} }}"),
        _ => "func.func @f() {\nreturn\n}".to_owned(),
    };
    let ir = Ir::parse(context, &text).ok()?;
    let exit = ir.root().walk(&ir).last()?;
    Some((ir, exit))
}

/// Makes the function hold just one op of random constants.
fn fill(
    ir: &mut Ir,
    exit: Op,
    definition: &'static OpDef,
    (types, result): &(Vec<Type>, Type),
    random: &mut fastrand::Rng,
) -> Op {
    let (context, old) =
        (ir.context().clone(), Vec::from_iter(std::iter::successors(exit.previous(ir), |op| op.previous(ir))));
    let mut builder = Builder::before(ir, exit);
    let mut state = builder.begin(definition);
    for (group, (field, &ty)) in definition.fields(Role::Operand).iter().zip(types).enumerate() {
        let count = if field.arity().allows(2) { random.usize(1..=3) } else { 1 };
        (0..count).for_each(|_| state.add_operand(group, number(&context, ty, random).into()));
    }
    for (index, field) in definition.fields(Role::Attribute).iter().enumerate() {
        state.set_attribute(index, attribute(&context, field.value_kind().unwrap(), random));
    }
    state.add_result(0, *result);
    let op = builder.finish(state);
    if exit.is::<calico::Return>(ir) {
        exit.set_operand(ir, 0, op.result(ir, 0));
    }
    old.into_iter().for_each(|old| old.erase(ir));
    op
}

fn interpreted(ir: &Ir, op: Op) -> Behaviour {
    let Some(meaning) = scalar::Meaning::of(ir, op, 0) else {
        // SAFETY: the function calls nothing.
        return unsafe { calico::interpret(ir, "f", &[]) }
            .map_or(Behaviour::Traps, |result| Behaviour::Gives(result.unwrap()));
    };
    let operands =
        op.operands(ir).map(|item| Scalar::from_constant(ir, item.folded(ir).as_constant().unwrap()).unwrap());
    let ty = op.result(ir, 0).ty(ir);
    match meaning.evaluate(&Vec::from_iter(operands), Format::of(ir, ty).unwrap()) {
        Ok(number) => Behaviour::Gives(number.to_constant(ir, ty)),
        Err(Undefined::Poison) => Behaviour::Poison,
        Err(_) => Behaviour::Undefined,
    }
}

fn check(ir: &Ir, op: Op, meant: Behaviour) -> Result<(), String> {
    let is_nan = |constant: Attribute| constant.get::<f64>(ir).is_some_and(f64::is_nan);
    let agrees = |found: Behaviour| match (meant, found) {
        (Behaviour::Gives(meant), Behaviour::Gives(found)) => meant == found || is_nan(meant) && is_nan(found),
        // The interpreter and the folders do not hold an op to the promises of its flags.
        (Behaviour::Poison, Behaviour::Gives(_)) => {
            ["overflow<", "exact", "fastmath<"].iter().any(|flag| ir.to_string().contains(flag))
        }
        _ => meant == found,
    };
    let folded = ir.ask::<dyn Fold, _>(op, |folder| folder.fold(&Known::actual(ir, op))).flatten();
    let folded = folded.and_then(|item| item.folded(ir).as_constant()).map(Behaviour::Gives);
    let may_fold_to_anything = matches!(meant, Behaviour::Undefined | Behaviour::Poison);
    ensure!(
        agrees(interpreted(ir, op)),
        "it means {meant:?}, but the interpreter says {:?}\n{ir}",
        interpreted(ir, op)
    );
    ensure!(may_fold_to_anything || folded.is_none_or(agrees), "it means {meant:?}, but folds to {folded:?}\n{ir}");
    Ok(())
}

/// How often the op's meaning was compared.
fn compare(context: &Context, definition: &'static OpDef) -> Result<usize, String> {
    let (mut random, mut compared) = (fastrand::Rng::with_seed(15), 0);
    let has_cases = definition.fields(Role::Attribute).iter().any(|field| field.default_value(context).is_none());
    for signature in signatures(context, definition) {
        let Some((mut ir, exit)) = function(context, definition.dialect(), signature.1) else { continue };
        let is_likely = signature.0.last() == Some(&signature.1) || signature.1 == Type::I1;
        for _ in 0..if definition.name() == "calico.math" && is_likely {
            400
        } else if has_cases && is_likely {
            100
        } else {
            30
        } {
            let op = fill(&mut ir, exit, definition, &signature, &mut random);
            let is_valid = ir.verify().is_ok();
            if !(is_valid || has_cases && is_likely) {
                break;
            }
            if let Some(meant) = is_valid.then(|| behaviour_of(&ir, op)).flatten() {
                check(&ir, op, meant)?;
                compared += 1;
            }
        }
    }
    Ok(compared)
}

#[test]
fn each_meaning_is_what_the_interpreter_and_the_folder_compute() {
    let context = Context::new(irloom_dialects::registry());
    let ops = ["calico", "arith", "index", "math"].map(|name| context.registry().dialect(name).unwrap().ops()).concat();
    let ops = Vec::from_iter(ops.into_iter().filter(|&op| context.registry().implements::<dyn Meaning>(op)));
    assert!(ops.len() > 130);
    check_all(&ops, |&definition| {
        let compared = compare(&context, definition)?;
        let may_lack = definition.dialect() == "math" || NOT_COMPARED.contains(&definition.name());
        ensure!(compared >= 30 || may_lack, "it was compared only {compared} times");
        Ok(())
    });
}
