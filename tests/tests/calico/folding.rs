//! Folders and canonical patterns against the interpreter, on seeded random operands.

#![allow(unsafe_code)]

use irloom::definition::Parametric;
use irloom::prelude::*;
use irloom_dialects::calico::*;

const TYPES: [&str; 10] = ["i1", "i8", "i24", "i32", "i64", "i128", "i200", "f32", "f64", "ptr"];

fn literal(random: &mut fastrand::Rng, ty: &str) -> String {
    let Some(width) = ty.strip_prefix('i').map(|width| width.parse::<u32>().unwrap().min(128)) else {
        let choices: &[&str] = if ty == "ptr" {
            &["zero", "address<8>"]
        } else {
            &["0.0", "-0.0", "1.0", "-2.5", "0.1", "1.0e30", "-128.5", "255.9"]
        };
        return choices[random.usize(..choices.len())].to_owned();
    };
    let value = [
        0,
        1,
        -1,
        2,
        8,
        i128::from(width),
        i128::from(width) - 1,
        -1 << (width - 1),
        !(-1 << (width - 1)),
        random.i128(..),
    ][random.usize(..10)];
    (value << (128 - width) >> (128 - width)).to_string()
}

/// The text of one random op whose first operand is `input`, and its result's type.
fn op(random: &mut fastrand::Rng, input: &str, ty: &'static str) -> (String, &'static str) {
    let (other, constant) = (TYPES[random.usize(..TYPES.len())], literal(random, ty));
    let [a, b] = [[input, &constant], [input, &constant], [&constant, input], [input, input]][random.usize(..4)];
    let mut case = |cases: &'static [&'static str]| cases[random.usize(..cases.len())];
    let (int, float, function) = (
        case(IntPredicate::definition().cases()),
        case(FloatPredicate::definition().cases()),
        case(MathFunction::definition().cases()),
    );
    let typed = |item: &str| if item.starts_with('%') { item.to_owned() } else { format!("{item} : {ty}") };
    match random.u8(..12) {
        0..4 => {
            (format!("calico.{} {a}, {b} : {ty}", BinaryKind::ALL[random.usize(..BinaryKind::ALL.len())].name()), ty)
        }
        4..7 => (
            format!("calico.{} {input} : {ty} to {other}", CastKind::ALL[random.usize(..CastKind::ALL.len())].name()),
            other,
        ),
        7 | 8 if ty.starts_with('f') => (format!("calico.fcmp {float} {a}, {b} : {ty}"), "i1"),
        7 | 8 => (format!("calico.icmp {int} {a}, {b} : {ty}"), "i1"),
        9 if ty == "i1" => {
            (format!("calico.select {input}, {}, {} : {other}", literal(random, other), literal(random, other)), other)
        }
        9 if ty == "ptr" => (format!("calico.gep {input} + ({} : i8) * 12 + -4", literal(random, "i8")), ty),
        9 => (format!("calico.{} {input} : {ty}", if random.bool() { "fneg" } else { "freeze" }), ty),
        _ => (format!("calico.math {function}({}) : {ty}", [a, b, a].map(typed)[..random.usize(1..4)].join(", ")), ty),
    }
}

#[test]
fn canonicalising_never_changes_what_the_interpreter_computes() {
    let (context, mut random) = (Context::new(irloom_dialects::registry()), fastrand::Rng::with_seed(7));
    let (mut tried, mut rewritten) = (0, 0);
    while tried < 2500 {
        let ty = TYPES[random.usize(..TYPES.len())];
        let argument = literal(&mut random, ty);
        // Half the time the input is a constant, for the folders; else it is unknown, for the patterns.
        let input = if random.bool() { "%x" } else { &argument };
        let (first, middle) = op(&mut random, input, ty);
        let (second, result) = if random.bool() {
            op(&mut random, "%y", middle)
        } else {
            (format!("calico.freeze %y : {middle}"), middle)
        };
        let text = format!(
            "calico.module {{\ncalico.global @x = {argument} : {ty}\ncalico.func @f(%x: {ty}) -> {result} {{\n%y = {first}\n%z = {second}\ncalico.ret %z : {result}\n}}\n}}"
        );
        let Ok(mut ir) = Ir::parse(&context, &text) else { continue };
        let (root, arguments) = (ir.root(), [ir.root().walk_as::<Global>(&ir).next().unwrap().value.get(&ir)]);
        let run = |ir: &Ir| {
            // SAFETY: the function calls nothing outside its module.
            unsafe { interpret(ir, "f", &arguments) }
                .map(|result| result.unwrap().display(ir))
                .map_err(|fault| fault.message.split(',').next().map(str::to_owned))
        };
        let before = run(&ir);
        rewritten += usize::from(Patterns::canonical().apply(&mut ir, root).unwrap() > 0);
        ir.verify().unwrap();
        assert_eq!(run(&ir), before, "{text}\nbecame\n{ir}");
        tried += 1;
    }
    assert!(rewritten > tried / 3, "only {rewritten} were rewritten");
}

#[test]
fn the_shared_arithmetic_matches_rusts_own() {
    let (context, mut random) = (Context::new(irloom_dialects::registry()), fastrand::Rng::with_seed(3));
    type Reference = fn(i32, i32) -> Option<i32>;
    let cases: [(&str, Reference); 9] = [
        ("mul %a, %b", |a, b| Some(a.wrapping_mul(b))),
        ("sdiv %a, %b", i32::checked_div),
        ("srem %a, %b", i32::checked_rem),
        ("udiv %a, %b", |a, b| (a as u32).checked_div(b as u32).map(|value| value as i32)),
        ("math sadd_sat(%a, %b)", |a, b| Some(a.saturating_add(b))),
        ("math ssub_sat(%a, %b)", |a, b| Some(a.saturating_sub(b))),
        ("math fshl(%a, %a, %b)", |a, b| Some(a.rotate_left(b as u32))),
        ("math bswap(%a)", |a, _| Some(a.swap_bytes())),
        ("math ctlz(%a)", |a, _| Some(a.leading_zeros() as i32)),
    ];
    for (op, expected) in cases {
        let ir = Ir::parse(&context, &format!("calico.module {{\ncalico.func @f(%a: i32, %b: i32) -> i32 {{\n%r = calico.{op} : i32\ncalico.ret %r : i32\n}}\n}}")).unwrap();
        for [a, b] in (0..200).map(|_| [(); 2].map(|()| literal(&mut random, "i32").parse::<i32>().unwrap())) {
            // SAFETY: the function calls nothing outside its module.
            let result = unsafe { interpret(&ir, "f", &[a, b].map(|number| Attribute::int(&ir, number, Type::I32))) };
            assert_eq!(result.ok().flatten().and_then(|result| result.get(&ir)), expected(a, b), "{op} of {a} and {b}");
        }
    }
}
