//! `--skip-tests` for every pair of comparisons of one small integer.

#![allow(unsafe_code)]

use irloom::pipeline::Pipeline;
use irloom::prelude::*;
use irloom_dialects::calico::interpret;

const PREDICATES: [&str; 10] = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];

/// A function that says which way each of two tests went.
fn two_tests(number: usize, first: &str, second: &str) -> String {
    format!(
        "calico.func @f{number}(%x: i3) -> i8 {{\n%a = calico.icmp {first} : i3\ncalico.cond_br %a, ^left, ^right
        ^left:\ncalico.br ^join\n^right:\ncalico.br ^join
        ^join:\n%way = phi [0, ^left], [2, ^right] : i8\n%b = calico.icmp {second} : i3\ncalico.cond_br %b, ^yes, ^no
        ^yes:\n%more = calico.add %way, 1 : i8\ncalico.ret %more : i8\n^no:\ncalico.ret %way : i8\n}}\n"
    )
}

#[test]
fn a_test_is_skipped_only_where_an_earlier_one_decides_it() {
    let context = Context::new(irloom_dialects::registry());
    let tests = |operands: &'static [&str]| {
        Vec::from_iter(PREDICATES.iter().flat_map(|name| operands.iter().map(move |own| format!("{name} {own}"))))
    };
    for first in tests(&["%x, 0", "%x, 3", "1, %x"]) {
        let seconds = tests(&["%x, -4", "%x, -1", "%x, 0", "%x, 1", "%x, 2"]);
        let functions: String = seconds.iter().enumerate().map(|(n, second)| two_tests(n, &first, second)).collect();
        let before = Ir::parse(&context, &format!("calico.module {{\n{functions}}}")).unwrap();
        let after = Pipeline::new(&context).add("skip-tests").unwrap().run_on(before.compact()).result.unwrap();
        assert!(after.root().walk(&after).count() > before.root().walk(&before).count(), "{first} decides nothing");
        for (number, second) in seconds.iter().enumerate() {
            // SAFETY: the functions only compare and add.
            let run = |ir: &Ir, x: i32| unsafe {
                interpret(ir, &format!("f{number}"), &[Attribute::int(ir, x, Type::int(3))])
            };
            assert!((0..8).all(|x| run(&before, x).unwrap() == run(&after, x).unwrap()), "{first}, then {second}");
        }
    }
}
