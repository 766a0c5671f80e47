//! A line that was read before, but for its values, is not read again. That must never show.

#![cfg(feature = "standard")]

use irloom::prelude::*;
use irloom::syntax::PrintOptions;

const LINES: [&str; 14] = [
    "arith.addi A, B : i32",
    "arith.addi A, B : i64",
    "arith.addi A, B overflow<nsw> : i32",
    "arith.addi A, 7 : i32",
    "arith.addi A, B : i32 loc(\"elsewhere\":1:2)",
    "arith.addi A, B : i32\n  loc(\"elsewhere\":3:4)",
    "arith.addi A, B : i32\n  attributes {late}",
    "arith.addi A, B {note = \"A\"} : i32",
    "arith.cmpi slt, A, B : i32",
    "odd.twice A : i32",
    "\"arith.subi\"(A, B) : (i32, i32) -> i32",
    "\"arith.subi\"(A) : (i32) -> i32",
    "builtin.unrealized_conversion_cast A, B : i32, i32 to i32",
    "toy.add A, B",
];

/// The program's text with locations, or its faults.
fn outcome(context: &Context, text: &str) -> String {
    match Ir::parse(context, text) {
        Ok(ir) => ir.root().to_text(&ir, &PrintOptions::new().with_generic(true).with_locations(true)),
        Err(faults) => {
            Vec::from_iter(faults.iter().map(|fault| format!("{:?} {}", fault.location, fault.message))).join("\n")
        }
    }
}

#[test]
fn a_comment_that_makes_each_line_unique_changes_nothing() {
    let (context, mut valid) = (Context::new(irloom_tests::registry()), 0);
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (lines, mut texts) = (random.choose_multiple(LINES, 2), [String::new(), String::new()]);
        for number in 0..6 {
            let mut line = (*random.choice(&lines).unwrap()).to_owned();
            for operand in ["A", "B"] {
                let name = if random.u8(..30) == 0 {
                    random.choice(["%wide", "%r5", "%x#1"])
                } else {
                    random.choice(["%x", "%y", "%z"])
                };
                line = line.replace(operand, name.unwrap());
            }
            texts[0] += &format!("%r{number} = {line}\n");
            texts[1] += &format!("%r{number} = {line}\n").replace('\n', &format!(" // {number}\n"));
        }
        let [plain, unique] =
            texts.map(|body| format!("func.func @f(%x: i32, %y: i32, %z: i32, %wide: i64) {{\n{body}return\n}}"));
        let read = outcome(&context, &plain);
        assert_eq!(read, outcome(&context, &unique), "{plain}");
        valid += usize::from(read.starts_with("\"builtin.module\""));
    }
    assert!((60..280).contains(&valid), "{valid} were valid");
}
