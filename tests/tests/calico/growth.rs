//! Shapes for which the passes cut corners, so as not to be quadratic. The results must still be right.

#![allow(unsafe_code)]

use irloom::pipeline::Pipeline;
use irloom::prelude::*;
use irloom_dialects::calico::{Call, Phi, interpret};

/// The program after one pass, which must leave what `@main(3)` gives as it was.
fn after(pass: &str, functions: &str) -> Ir {
    let context = Context::new(irloom_dialects::registry());
    let before = Ir::parse(&context, &format!("calico.module {{\n{functions}\n}}")).unwrap();
    // SAFETY: the functions call nothing outside their module.
    let run = |ir: &Ir| unsafe { interpret(ir, "main", &[Attribute::int(ir, 3, Type::I64)]) }.unwrap();
    let expected = run(&before);
    let after = Pipeline::new(&context).add(pass).unwrap().run_on(before).result.unwrap();
    assert_eq!(run(&after), expected);
    after
}

#[test]
fn a_phi_that_is_placed_on_a_guess_goes_if_nothing_needs_it() {
    let diamond = |slot| {
        format!(
            "calico.cond_br %c, ^set_{slot}, ^join_{slot}\n^set_{slot}:\ncalico.store %x, %{slot} : i64\ncalico.br ^join_{slot}\n^join_{slot}:\n"
        )
    };
    let far: String = (0..300).map(|block| format!("calico.br ^b{block}\n^b{block}:\n")).collect();
    let body = format!(
        "%live = calico.alloca i64\n%dead = calico.alloca i64\ncalico.store 1, %live : i64\ncalico.store 1, %dead : i64
        %c = calico.icmp eq %x, 3 : i64\n{}{}calico.store 5, %dead : i64\n{far}
        %a = calico.load %live : i64\n%b = calico.load %dead : i64\n%sum = calico.add %a, %b : i64\ncalico.ret %sum : i64",
        diamond("live"),
        diamond("dead"),
    );
    let ir = after("mem2reg", &format!("calico.func @main(%x: i64) -> i64 {{\n{body}\n}}"));
    assert_eq!(ir.root().walk_as::<Phi>(&ir).count(), 1);
}

#[test]
fn inlining_a_long_chain_stays_within_its_budget() {
    let link = |n: usize| {
        let rest = if n == 0 {
            "calico.ret %a : i64".to_owned()
        } else {
            format!("%r = calico.call @f{}(%a) : i64\ncalico.ret %r : i64", n - 1)
        };
        format!("calico.func internal @f{n}(%x: i64) -> i64 {{\n%a = calico.add %x, {n} : i64\n{rest}\n}}\n")
    };
    let main = "calico.func @main(%x: i64) -> i64 {\n%r = calico.call @f499(%x) : i64\ncalico.ret %r : i64\n}";
    let ir = after("inline", &((0..500).map(link).collect::<String>() + main));
    assert!((10_000..27_000).contains(&ir.root().walk(&ir).count()));
}

#[test]
fn calls_that_pass_a_value_on_are_all_inlined() {
    let functions = "calico.func internal @same(%x: i64) -> i64 {\ncalico.ret %x : i64\n}
        calico.func @main(%x: i64) -> i64 {\n%a = calico.call @same(%x) : i64\ncalico.br ^second
        ^third:\n%c = calico.call @same(%b) : i64\ncalico.ret %c : i64\n^second:\n%b = calico.call @same(%a) : i64\ncalico.br ^third
        ^unreachable:\n%own = calico.call @same(%own) : i64\ncalico.ret %own : i64\n}";
    let ir = after("inline", functions);
    assert_eq!(ir.root().walk_as::<Call>(&ir).count(), 1);
}
