//! Local passes: functions are edited in place and side by side, and see the declarations around them.

use std::sync::{Arc, Mutex};

use irloom::builtin::Comment;
use irloom::pipeline::Pipeline;
use irloom::prelude::*;

#[derive(Operation, Clone, Copy)]
#[op(name = "peek.func", is(Isolated))]
#[syntax("$name [is $known] args($body) $body")]
struct Func {
    name: SymbolName,
    known: Attr<Option<i64>>,
    body: Body,
}

#[derive(Operation, Clone, Copy)]
#[op(name = "peek.call", is(Pure), patterns(declared_result, returned_constant))]
#[syntax("$callee")]
struct Call {
    callee: Attr<SymbolRef<Func>>,
    result: Output<I64>,
}

#[derive(Operation, Clone, Copy)]
#[op(name = "peek.return", is(Return))]
#[syntax("$values")]
struct Return {
    values: Variadic<I64>,
}

fn callee(call: Call, ir: &Ir) -> Func {
    call.callee.get(ir).resolve(ir, *call).expect("the callee is found")
}

/// Reads only the callee's declaration.
fn declared_result(call: Call, rw: &mut Rewriter<'_>) -> Option<()> {
    let callee = callee(call, rw);
    let parameters = callee.body.entry(rw)?.arguments(rw).filter(|parameter| parameter.ty(rw) == Type::I64).count();
    let result = callee.known.get(rw)? + parameters as i64;
    rw.replace_root(result);
    Some(())
}

/// Reads inside the callee.
fn returned_constant(call: Call, rw: &mut Rewriter<'_>) -> Option<()> {
    let constant = callee(call, rw).body.entry(rw)?.terminator(rw)?.operand(rw, 0).as_constant()?;
    rw.replace_root(constant);
    Some(())
}

fn parse(text: &str) -> Ir {
    Ir::parse(
        &Context::new(Registry::new().with_dialect(irloom::dialect!("peek", "", ops: [Func, Call, Return]))),
        text,
    )
    .unwrap()
}

fn run(ir: Ir, step: Step, threads: usize) -> Result<Ir, String> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    pool.install(|| Pipeline::new(&ir).add_step(step, "").unwrap().run_on(ir).result)
        .map_err(|faults| faults.to_string())
}

fn pass(run: impl Fn(&mut Ir, Op) + Send + Sync + 'static) -> Step {
    Step::local_pass("test", "", move |ir, op, _| {
        run(ir, op);
        Ok(())
    })
}

const CALLS: &str = "
peek.func @main() { %a = peek.call @declared %b = peek.call @plain peek.return %a, %b }
peek.func @declared is 40 (%x: i64, %y: i64) { peek.return %x }
peek.func @plain() { peek.return 7 }";

#[test]
fn a_canonical_pattern_finds_its_callee_whichever_driver_runs_it() {
    let mut directly = parse(CALLS);
    let root = directly.root();
    Patterns::canonical().apply(&mut directly, root).unwrap();
    assert!(directly.to_string().contains("peek.return 42, 7"));
    for threads in [1, 4] {
        let canonicalize = directly.registry().step("canonicalize").unwrap().clone();
        assert_eq!(run(parse(CALLS), canonicalize, threads).unwrap().to_string(), directly.to_string());
    }
}

#[test]
fn a_pass_gets_the_functions_themselves_and_no_copies() {
    let ir = parse(CALLS);
    let ops: Vec<Op> = ir.root().walk(&ir).collect();
    let seen = Arc::new(Mutex::new(Vec::new()));
    let record = seen.clone();
    let mark = pass(move |ir, function| {
        assert_eq!(ir.root(), function);
        record.lock().unwrap().extend(function.walk(ir));
        function.cast::<Func>(ir).unwrap().known.set(ir, Some(1));
        function.set_attribute(ir, ir.name("seen"), Attribute::UNIT);
    });
    let ir = run(ir, mark, 2).unwrap();
    assert_eq!(ir.root().walk(&ir).collect::<Vec<_>>(), ops);
    let seen = seen.lock().unwrap();
    assert!(seen.len() == ops.len() - 1 && seen.iter().all(|op| ops.contains(op)));
    assert_eq!((ir.to_string().matches("is 1 (").count(), ir.to_string().matches("{seen}").count()), (3, 3));
}

#[test]
fn a_pass_that_reads_another_body_runs_once_if_it_looks_first_and_fails_if_it_edits_first() {
    let note = |edits_first: bool| {
        pass(move |ir, function| {
            let end = function.walk(ir).last().unwrap();
            if edits_first {
                Comment::build(&mut Builder::before(ir, end), "begun");
            }
            let size: usize = function.walk_as(ir).map(|call| callee(call, ir).walk_as::<Return>(ir).count()).sum();
            Comment::build(&mut Builder::before(ir, end), format!("{size} returns"));
        })
    };
    let text = run(parse(CALLS), note(false), 2).unwrap().to_string();
    assert_eq!((text.matches("2 returns").count(), text.matches("0 returns").count()), (1, 2));
    assert!(run(parse(CALLS), note(true), 2).unwrap_err().contains("read inside another function after it had begun"));
}

#[test]
fn a_pass_may_not_edit_outside_its_function() {
    let edit_callee = pass(|ir, function| {
        let first = function.walk_as(ir).next();
        if let Some(call) = first {
            callee(call, ir).known.set(ir, Some(0));
        }
    });
    assert!(run(parse(CALLS), edit_callee, 1).unwrap_err().contains("a local pass may edit only its own op"));
    let replace = pass(|ir, _| *ir = Ir::new(ir));
    assert!(run(parse(CALLS), replace, 2).unwrap_err().contains("a local pass cannot replace the `Ir`"));
}

/// Functions of many sizes grow past their pages on all threads, after ops have been moved between them.
#[test]
fn growing_functions_come_out_the_same_on_any_number_of_threads() {
    let text: String =
        (0..40).map(|n| format!("peek.func @f{n}(%x: i64) {{ comment \"{n}\" peek.return %x }}\n")).collect();
    let grow = || {
        pass(|ir, function| {
            let end: Return = function.walk_as(ir).next().unwrap();
            let size: usize = function.symbol_name(ir).unwrap().text(ir)[1..].parse().unwrap();
            for _ in 0..size * 20 {
                let call = Call::build(&mut Builder::before(ir, *end), "f0");
                end.values.push(ir, call.result);
            }
        })
    };
    let outputs = [1, 3, 8].map(|threads| {
        let mut ir = parse(&text);
        let comments: Vec<Comment> = ir.root().walk_as(&ir).collect();
        comments[0].move_to(&mut ir, InsertPoint::Before(*comments[1]));
        let ir = run(run(ir, grow(), threads).unwrap(), grow(), threads).unwrap();
        assert_eq!(ir.root().walk_as::<Call>(&ir).count(), (0..40).sum::<usize>() * 40);
        assert_eq!(ir.compact().to_string(), ir.to_string());
        ir.to_string()
    });
    assert!(outputs[0] == outputs[1] && outputs[1] == outputs[2]);
}

/// Only the first of several modules is read as if it were the root, and so has to be copied.
#[test]
fn modules_side_by_side_each_go_through_a_pass_once() {
    let text: String =
        (0..6).map(|n| format!("module @m{n} {{ peek.func @f(%x: i64) {{ peek.return %x }} }}\n")).collect();
    let mark = pass(|ir, module| {
        let end: Return = module.walk_as(ir).next().unwrap();
        Call::build(&mut Builder::before(ir, *end), "f");
    });
    let before = parse(&text);
    let last = before.root().walk_as::<Return>(&before).last().unwrap();
    let ir = run(before, mark, 2).unwrap();
    assert_eq!(ir.root().walk_as::<Call>(&ir).count(), 6);
    assert!(last.previous(&ir).is_some_and(|op| op.is::<Call>(&ir)));
    assert!(ir.to_string().starts_with("module {\n  module @m0 {"));
}
