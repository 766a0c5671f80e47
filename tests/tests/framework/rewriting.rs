//! The driver and conversions, against patterns that misbehave.

use irloom::builtin::Comment;
use irloom::prelude::*;
use irloom::rewrite::Conversion;
use irloom_tests::odd::{Scope, Twice};

fn parse(text: &str) -> (Ir, Op) {
    let ir = Ir::parse(&Context::new(irloom_tests::registry()), text).unwrap();
    let root = ir.root();
    (ir, root)
}

fn erase_neighbour(comment: Comment, rw: &mut Rewriter<'_>) -> Option<()> {
    comment.next(rw).map(|next| next.erase(rw))
}

fn only_claims(_: Comment, _: &mut Rewriter<'_>) -> Option<()> {
    Some(())
}

fn tick(comment: Comment, rw: &mut Rewriter<'_>) -> Option<()> {
    (comment.text.get(rw) == "tock").then(|| comment.text.set(rw, "tick"))
}

fn tock(comment: Comment, rw: &mut Rewriter<'_>) -> Option<()> {
    (comment.text.get(rw) == "tick").then(|| comment.text.set(rw, "tock"))
}

#[test]
fn a_pattern_may_erase_an_op_that_is_still_queued() {
    let (mut ir, root) = parse("comment \"a\"\ncomment \"b\"\ncomment \"c\"");
    assert_eq!(Patterns::new().with(erase_neighbour).apply(&mut ir, root), Ok(2));
    assert_eq!(ir.to_string(), "module {\n  comment \"a\"\n}\n");
}

#[test]
fn a_pattern_that_changes_nothing_is_named() {
    let (mut ir, root) = parse("comment \"a\"");
    let fault = Patterns::new().with(only_claims).apply(&mut ir, root).unwrap_err();
    assert_eq!(fault.message, "the pattern `only_claims` claims success, but changed nothing");
}

#[test]
fn patterns_that_undo_each_other_are_named() {
    let (mut ir, root) = parse("comment \"tick\"");
    let fault = Patterns::new().with(tick).with(tock).apply(&mut ir, root).unwrap_err();
    assert!(["did not end", "`tick`", "`tock`"].iter().all(|part| fault.message.contains(part)), "{fault}");
}

fn widen_scope(old: Scope, rw: &mut Rewriter<'_>) -> Option<()> {
    (old.settings.get(rw) == Attribute::FALSE).then_some(())?;
    let new = Scope::build(rw, Attribute::TRUE);
    rw.move_converted_blocks(old.body.region(rw), new.body.region(rw));
    rw.erase_root();
    Some(())
}

const NARROW: &str =
    "odd.scope false : i1 (%a: i8) {\nodd.goto ^next(%a)\n^next(%b: i8):\n%c = odd.twice %b\nodd.fork\n}";

fn widening() -> Conversion {
    Conversion::new(Patterns::new().with(widen_scope)).with_types(|_, ty| (ty == Type::I8).then_some(Type::I32))
}

#[test]
fn a_partial_conversion_retypes_block_arguments_and_casts_for_the_ops_that_stay() {
    let (mut ir, root) = parse(NARROW);
    widening().apply_partial(&mut ir, root).unwrap();
    ir.verify().unwrap();
    let expected = "odd.scope true (%a: i32) {\n    odd.goto ^next(%a)\n  ^next(%b: i32):\n    %0 = builtin.unrealized_conversion_cast %b : i32 to i8\n    %c = odd.twice %0\n";
    assert!(ir.to_string().contains(expected), "{ir}");
}

#[test]
fn an_illegal_op_fails_a_partial_conversion_and_a_cast_fails_a_full_one() {
    let is_widened = |scope: Scope, ir: &Ir| scope.settings.get(ir) == Attribute::TRUE;
    let (mut ir, root) = parse(NARROW);
    assert_eq!(
        widening().illegal::<Twice>().apply_partial(&mut ir, root).unwrap_err().to_string(),
        "`odd.twice` was not converted: no pattern is for this op"
    );
    assert_eq!(
        widening().legal_dialect("odd").legal_if(is_widened).apply_full(&mut ir, root).unwrap_err().to_string(),
        "`odd.twice` still takes a `i8`, but is given a `i32`"
    );
}
