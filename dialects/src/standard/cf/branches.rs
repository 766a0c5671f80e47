//! The plain branches, and their canonical patterns.

use irloom::builtin::I32Array;
use irloom::interfaces::ConditionalBranch;
use irloom::prelude::*;
use irloom::syntax::{Directive, DirectiveFields, DirectiveSlots, OpParser, OpPrinter};

use super::super::arith::{Select, negated};

/// Stops the program with a message, unless the condition holds.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "cf.assert", patterns(erase_if_true))]
#[syntax("$condition, $msg attr-dict")]
pub struct Assert {
    pub condition: Operand<I1>,
    pub msg: Attr<Name>,
}

fn erase_if_true(op: Assert, rw: &mut Rewriter<'_>) -> Option<()> {
    op.condition.get(rw).folded(rw).constant::<bool>(rw)?.then(|| rw.erase_root())
}

/// Goes to a block.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "cf.br", is(Terminator), patterns(merge_with_target, skip_empty_targets))]
#[syntax("$target[($arguments : type($arguments))] attr-dict")]
pub struct Br {
    #[args(arguments)]
    pub target: Successor,
    pub arguments: Variadic<Any>,
}

/// Goes to one of two blocks.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "cf.cond_br", is(Terminator), implements(ConditionalBranch), verify = Self::check)]
#[op(patterns(take_known_branch, branch_once, skip_empty_targets, drop_negation))]
#[syntax(
    "$condition custom<Weights>($branch_weights), $if_true[($true_arguments : type($true_arguments))], \
     $if_false[($false_arguments : type($false_arguments))] attr-dict"
)]
pub struct CondBr {
    pub condition: Operand<I1>,
    #[args(true_arguments)]
    pub if_true: Successor,
    pub true_arguments: Variadic<Any>,
    #[args(false_arguments)]
    pub if_false: Successor,
    pub false_arguments: Variadic<Any>,
    /// How likely each way is.
    pub branch_weights: Attr<Option<I32Array>>,
}

impl CondBr {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let count = self.branch_weights.get(ir).map_or(0, |weights| weights.0.len());
        ensure!(count == 0 || count == 2, "it has two ways, but {count} weights");
        Ok(())
    }
}

impl ConditionalBranch for CondBr {
    fn taken(&self, known: &Known<'_>) -> Option<usize> {
        known.constant::<bool>(self.condition).map(|condition| usize::from(!condition))
    }
}

/// `weights([9, 1])`, or nothing.
struct Weights;

impl Directive for Weights {
    fn parse(parser: &mut OpParser<'_, '_>, slots: &mut DirectiveSlots<'_>) -> Result<(), Diagnostic> {
        if parser.eat("weights") {
            parser.expect("(")?;
            let weights = I32Array(parser.list("[", "]", |parser| parser.constant())?);
            slots.attribute(0, weights.to_attribute(parser));
            parser.expect(")")?;
        }
        Ok(())
    }

    fn print(printer: &mut OpPrinter<'_, '_>, fields: &DirectiveFields<'_>) {
        if let Some(I32Array(weights)) = fields.attribute(0).get(printer.ir()) {
            printer.text("weights([").list(&weights, OpPrinter::constant).text("])");
        }
    }
}

/// A block with what a branch gives it.
pub type Target = (Block, Vec<Item>);

/// One successor of a branch, with its arguments.
pub fn target(ir: &Ir, branch: Op, successor: usize) -> Target {
    let arguments = branch.successor_arguments(ir, successor).unwrap_or_default();
    (branch.successor(ir, successor), arguments.map(|index| branch.operand(ir, index)).collect())
}

fn replace_by_jump(rw: &mut Rewriter<'_>, (block, arguments): Target) {
    Br::builder(rw, block).arguments(arguments).build();
    rw.erase_root();
}

/// A block with phis is another dialect's, and lists the blocks that branch to it.
fn leads_to_phis(ir: &Ir, branch: Op) -> bool {
    branch.successors(ir).any(|block| block.phis(ir).next().is_some())
}

pub(super) fn take_known_branch<T: ConditionalBranch>(op: T, rw: &mut Rewriter<'_>) -> Option<()> {
    let taken = op.taken(&Known::actual(rw, rw.root())).filter(|_| !leads_to_phis(rw, rw.root()))?;
    replace_by_jump(rw, target(rw, rw.root(), taken));
    Some(())
}

/// If both ways lead to one block, only its arguments depend on the condition.
fn branch_once(op: CondBr, rw: &mut Rewriter<'_>) -> Option<()> {
    if op.if_true.get(rw) != op.if_false.get(rw) || leads_to_phis(rw, *op) {
        return None;
    }
    let (condition, (block, if_true), (_, if_false)) = (op.condition.get(rw), target(rw, *op, 0), target(rw, *op, 1));
    let choose =
        |(a, b): (Item, Item)| if a == b { a } else { Select::build(rw, condition, a, b).result.value(rw).into() };
    let arguments = if_true.into_iter().zip(if_false).map(choose).collect();
    replace_by_jump(rw, (block, arguments));
    Some(())
}

fn drop_negation(op: CondBr, rw: &mut Rewriter<'_>) -> Option<()> {
    let condition = negated(rw, op.condition.get(rw)).filter(|_| op.branch_weights.get(rw).is_none())?;
    let (if_true, if_false) = (target(rw, *op, 0), target(rw, *op, 1));
    CondBr::builder(rw, condition, if_false.0, if_true.0).true_arguments(if_false.1).false_arguments(if_true.1).build();
    rw.erase_root();
    Some(())
}

fn merge_with_target(op: Br, rw: &mut Rewriter<'_>) -> Option<()> {
    let (block, target) = (op.block(rw)?, op.target.get(rw));
    let has_phis_behind = || target.terminator(rw).is_some_and(|last| leads_to_phis(rw, last));
    if target == block || target.branches(rw).nth(1).is_some() || leads_to_phis(rw, *op) || has_phis_behind() {
        return None;
    }
    for (argument, item) in Vec::from_iter(target.arguments(rw).zip(op.arguments.iter(rw))) {
        argument.replace_all_uses(rw, item);
    }
    target.move_ops_to(rw, InsertPoint::Before(*op));
    rw.erase_root();
    target.erase(rw);
    Some(())
}

/// The `cf.br` that is all that `block` holds, if nothing else uses the block's arguments.
fn lone_jump(ir: &Ir, block: Block) -> Option<Br> {
    let jump = block.first_op(ir)?.cast::<Br>(ir)?;
    let is_sole_user = block.arguments(ir).all(|argument| argument.users(ir).all(|user| user == *jump));
    (is_sole_user && !leads_to_phis(ir, *jump)).then_some(jump)
}

/// Goes past a block that only jumps on. One that jumps to another such waits, so that a circle of them is left alone.
fn skip_empty_targets<T>(_: T, rw: &mut Rewriter<'_>) -> Option<()> {
    let op = rw.root();
    let (successor, jump) = op.successors(rw).enumerate().find_map(|(successor, block)| {
        lone_jump(rw, block).filter(|jump| lone_jump(rw, jump.target.get(rw)).is_none()).map(|jump| (successor, jump))
    })?;
    let ((skipped, given), (block, passed)) = (target(rw, op, successor), target(rw, *jump, 0));
    let forwarded = |item: Item| {
        skipped.arguments(rw).position(|argument| item == argument.into()).map_or(item, |index| given[index])
    };
    let arguments = Vec::from_iter(passed.into_iter().map(forwarded));
    // A conditional branch's first group of operands is its condition.
    let group = successor + usize::from(op.is::<CondBr>(rw));
    op.set_successor(rw, successor, block);
    op.set_operand_group(rw, group, &arguments);
    Some(())
}
