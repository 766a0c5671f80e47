//! Conversions: legality op by op, one type to several, constants as ops, reasons, and failures that change nothing.

#![cfg(feature = "standard")]

use irloom::builtin::{Comment, UnrealizedCast};
use irloom::pipeline::Pipeline;
use irloom::prelude::*;
use irloom::rewrite::Conversion;
use irloom_dialects::standard::{arith, func, scf};
use irloom_tests::odd::{Scope, Twice};

fn parse(text: &str) -> (Ir, Op) {
    let context = Context::new(irloom_tests::registry());
    let ir = Ir::parse(&context, text).unwrap_or_else(|faults| panic!("{}", faults.render(&context)));
    let root = ir.root();
    (ir, root)
}

#[track_caller]
fn assert_becomes(conversion: Conversion, before: &str, after: &str) {
    let (mut ir, root) = parse(before);
    conversion.apply_partial(&mut ir, root).unwrap();
    ir.verify().unwrap_or_else(|faults| panic!("{faults}\n{ir}"));
    let (wanted, wanted_root) = parse(after);
    assert!(root.is_structurally_equal(&ir, wanted_root, &wanted), "{ir}");
}

fn add_to_itself(op: Twice, rw: &mut Rewriter<'_>) -> Option<()> {
    let input = rw.converted(op.input.get(rw));
    if input.ty(rw) == Type::I1 {
        return rw.decline("one bit is too few");
    }
    let sum = arith::AddI::build(rw, input, input);
    rw.replace_root(sum.result);
    Some(())
}

fn doubling() -> Conversion {
    Conversion::new(Patterns::new().with(add_to_itself)).illegal::<Twice>()
}

#[test]
fn a_predicate_decides_for_each_op() {
    let before = "func.func @f(%a: i8, %b: i32) {\n%c = odd.twice %a\n%d = odd.twice %b\nreturn\n}";
    let after = before.replace("odd.twice %b", "arith.addi %b, %b : i32");
    assert_becomes(doubling().legal_if(|op: Twice, ir| op.input.ty(ir) == Type::I8), before, &after);
    let by_dialect = Conversion::new(Patterns::new().with(add_to_itself))
        .legal_dialect_if("odd", |op, ir| op.operand(ir, 0).ty(ir) == Type::I8);
    assert_becomes(by_dialect, before, &after);
}

/// An `i64` becomes two `i32`, and an `f32` nothing.
fn halving(patterns: Patterns) -> Conversion {
    let parts = |_: &Context, ty: Type| match ty {
        Type::I64 => Some(vec![Type::I32; 2]),
        Type::F32 => Some(Vec::new()),
        _ => None,
    };
    Conversion::new(patterns).with_split_types(parts).retype_dialect("func").retype_dialect("scf").retype_dialect("cf")
}

fn xor_halves(_: arith::XOrI, rw: &mut Rewriter<'_>) -> Option<()> {
    let [a, b, c, d] = rw.converted_operands()[..] else { return None };
    let halves = [(a, c), (b, d)].map(|(lhs, rhs)| arith::XOrI::build(rw, lhs, rhs).result.value(rw).into());
    rw.replace_root_results(&halves);
    Some(())
}

#[test]
fn one_type_becomes_several_or_none_in_operands_results_and_block_arguments() {
    assert_becomes(
        halving(Patterns::new().with(xor_halves)).retype::<arith::XOrI>(),
        "func.func @f(%n: index, %a: i64, %h: f32) -> (i64, f32) {
           %r = scf.for %i = %n to %n step %n iter_args(%x = %a) -> (i64) {
             %y = arith.xori %x, %a : i64
             scf.yield %y : i64
           }
           %s:2 = func.call @f(%n, %r, %h) : (index, i64, f32) -> (i64, f32)
           return %s#0, %s#1 : i64, f32
         }",
        "func.func @f(%n: index, %a: i32, %b: i32) -> (i32, i32) {
           %r:2 = scf.for %i = %n to %n step %n iter_args(%x = %a, %w = %b) -> (i32, i32) {
             %y = arith.xori %x, %a : i32
             %z = arith.xori %w, %b : i32
             scf.yield %y, %z : i32, i32
           }
           %s:2 = func.call @f(%n, %r#0, %r#1) : (index, i32, i32) -> (i32, i32)
           return %s#0, %s#1 : i32, i32
         }",
    );
}

#[test]
fn a_switch_passes_the_parts_to_each_target() {
    let function = |parameters: &str, passed: &str, taken: &str| {
        format!(
            "func.func @f(%k: i8, {parameters}) {{
               cf.switch %k : i8, [default: ^other({passed}), 1: ^other({passed}), 2: ^last(%k : i8), 3: ^other({passed})]
             ^other({taken}):
               return
             ^last(%l: i8):
               return
             }}"
        )
    };
    let before = function("%a: i64", "%a : i64", "%x: i64");
    assert_becomes(
        halving(Patterns::new()),
        &before,
        &function("%a: i32, %b: i32", "%a, %b : i32, i32", "%x: i32, %y: i32"),
    );
}

#[test]
fn a_phi_is_split_and_a_rule_gives_the_parts_of_a_constant() {
    let halves = |builder: &mut Builder<'_>, constant: Attribute| {
        let number = constant.get::<i64>(builder).filter(|_| constant.ty(builder) == Type::I64)?;
        Some([number & 0xffff_ffff, number >> 32].map(|half| Attribute::int(builder, half, Type::I32).into()).to_vec())
    };
    assert_becomes(
        halving(Patterns::new()).retype_dialect("odd").with_constant_ops(halves),
        "odd.scope true () {\n^a:\nodd.fork ^b\n^b:\n%p = phi [4294967298, ^a], [%p, ^b] : i64\nodd.groups (%p) ()\nodd.fork ^b\n}",
        "odd.scope true () {\n^a:\nodd.fork ^b\n^b:\n%p = phi [2, ^a], [%p, ^b] : i32\n%q = phi [1, ^a], [%q, ^b] : i32\n\
         odd.groups (%p, %q) ()\nodd.fork ^b\n}",
    );
}

#[test]
fn constants_become_ops_by_a_rule_or_by_the_target_dialect() {
    let as_op = |builder: &mut Builder<'_>, constant| Some(vec![arith::Constant::of(builder, constant)?.into()]);
    let (before, constant) = ("%a = odd.twice 3 : i8", "arith.constant 3 : i8");
    let once = format!("%c = {constant}\n%a = arith.addi %c, %c : i8");
    assert_becomes(doubling().with_constant_ops(as_op), before, &once);
    assert_becomes(doubling(), before, &format!("%c = {constant}\n%d = {constant}\n%a = arith.addi %c, %d : i8"));
}

#[test]
fn each_pattern_that_declined_gives_its_reason() {
    fn silent(_: Twice, _: &mut Rewriter<'_>) -> Option<()> {
        None
    }
    let (mut ir, root) =
        parse("func.func @f(%a: i1, %b: i64) {\n%c = odd.twice %a\n%d = arith.muli %b, %b : i64\nreturn\n}");
    let conversion =
        halving(Patterns::new().with(add_to_itself).with(silent)).illegal::<Twice>().retype_dialect("arith");
    let mut said = Vec::new();
    for fault in conversion.apply_partial(&mut ir, root).unwrap_err() {
        said.push(fault.message);
        said.extend(fault.notes.into_iter().map(|note| note.message));
    }
    let wanted = [
        "`odd.twice` was not converted: it was not taken by `add_to_itself` or `silent`",
        "`add_to_itself` declined: one bit is too few",
        "`arith.muli` was not converted: it was not taken by `retype`",
        "`retype` declined: `lhs` cannot hold the 2 values that it would become",
    ];
    assert_eq!(said, wanted);
}

const HALF_CONVERTIBLE: &str = "\
func.func @f(%n: index, %a: i8, %b: i1) {
  comment \"kept\"
  scf.for %i = %n to %n step %n {
    %c = odd.twice %a
    %d = odd.twice %b
  }
  call @g(%n, %a, %b) : (index, i8, i1) -> ()
  return
}
func.func @g(%n: index, %a: i8, %b: i1) {
  %c = odd.twice %a
  %d = odd.twice %b
  return
}";

#[test]
fn a_failure_leaves_the_ir_as_it_was_whichever_op_is_the_root() {
    let (mut ir, module) = parse(HALF_CONVERTIBLE);
    let text = ir.to_string();
    let function: func::Func = module.walk_as(&ir).next().unwrap();
    let looping: scf::For = module.walk_as(&ir).next().unwrap();
    for root in [*looping, *function, module] {
        assert!(doubling().apply_partial(&mut ir, root).is_err());
        ir.verify().unwrap();
        assert_eq!(ir.to_string(), text);
    }
    assert!(function.is_erased(&ir));
}

#[test]
fn a_failure_puts_back_the_attributes_of_the_root() {
    fn edit_parent(comment: Comment, rw: &mut Rewriter<'_>) -> Option<()> {
        comment.enclosing::<Scope>(rw)?.settings.set(rw, Attribute::FALSE);
        None
    }
    let (mut ir, module) = parse("odd.scope true () {\ncomment \"a\"\nodd.fork\n}");
    let scope: Scope = module.walk_as(&ir).next().unwrap();
    Conversion::new(Patterns::new().with(edit_parent)).illegal::<Comment>().apply_partial(&mut ir, *scope).unwrap_err();
    assert_eq!(scope.settings.get(&ir), Attribute::TRUE);
}

#[test]
fn a_local_pass_goes_on_after_a_failure() {
    let step = Step::local_pass("try", "Convert if all can be", |ir, op, _| {
        assert!(doubling().apply_partial(ir, op).is_err());
        Ok(())
    });
    let context = Context::new(irloom_tests::registry().with_step(step));
    let ir = Ir::parse(&context, HALF_CONVERTIBLE).unwrap();
    let text = ir.to_string();
    assert_eq!(Pipeline::new(&context).add("try").unwrap().run_on(ir).result.unwrap().to_string(), text);
}

#[test]
fn a_success_keeps_the_handles_of_ops_that_stay() {
    let (mut ir, root) = parse(HALF_CONVERTIBLE);
    let comment: Comment = root.walk_as(&ir).next().unwrap();
    let widened = doubling().with_types(|_, ty| (ty == Type::I1).then_some(Type::I8)).retype_dialect("func");
    widened.apply_partial(&mut ir, root).unwrap();
    ir.verify().unwrap();
    assert_eq!(comment.text.get(&ir), "kept");
    assert!(root.walk(&ir).all(|op| !op.is::<UnrealizedCast>(&ir) && !op.is::<Twice>(&ir)));
}
