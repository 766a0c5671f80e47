//! Creating, walking, rewriting, printing and parsing one function: a chain of ops that each take the one before, twice.

use std::time::Duration;

use crate::{report, timed};

const OPS: usize = 50_000;

/// What both frameworks do. The counts that come back are checked.
trait Framework: Sized {
    fn create() -> Self;
    fn count_ops(&self) -> usize;
    /// Replaces each `x | x` by `x`, through the framework's driver.
    fn rewrite(&mut self);
    fn print(&self) -> String;
    /// Reads and verifies.
    fn parse(text: &str) -> Self;
}

mod ours {
    use irloom::prelude::*;
    use irloom_dialects::calico::{self, Func, FunctionType, Module, Or, Return};

    pub struct Chain(Ir);

    fn context() -> Context {
        Context::new(Registry::new().with_dialect(calico::dialect()))
    }

    fn drop_or(or: Or, rw: &mut Rewriter<'_>) -> Option<()> {
        let same = Some(or.lhs.get(rw)).filter(|&lhs| lhs == or.rhs.get(rw))?;
        rw.replace_root(same);
        Some(())
    }

    impl super::Framework for Chain {
        fn create() -> Self {
            let mut ir = Ir::new(&context());
            let module = Module::build(&mut Builder::detached(&mut ir));
            ir.set_root(*module);
            let (signature, top) =
                (FunctionType::new([Type::I64], Some(Type::I64)).intern(&ir), module.body.block(&ir));
            let entry =
                Func::build(&mut Builder::at_end(&mut ir, top), "f", signature).body.add_block(&mut ir, &[Type::I64]);
            let (first, b) = (entry.argument(&ir, 0), &mut Builder::at_end(&mut ir, entry));
            let last = (0..super::OPS).fold(first, |last, _| Or::build(b, last, last).result.value(b));
            Return::builder(b).value(last).build();
            Self(ir)
        }

        fn count_ops(&self) -> usize {
            self.0.root().walk_as::<Or>(&self.0).count()
        }

        fn rewrite(&mut self) {
            let root = self.0.root();
            Patterns::new().with(drop_or).apply(&mut self.0, root).expect("the pattern comes to rest");
        }

        fn print(&self) -> String {
            self.0.to_string()
        }

        fn parse(text: &str) -> Self {
            Self(Ir::parse(&context(), text).expect("it was printed"))
        }
    }
}

mod theirs {
    use pliron::builtin::op_interfaces::{
        IsTerminatorInterface, NOpdsInterface, OneResultInterface, SameOperandsType, SingleBlockRegionInterface,
    };
    use pliron::builtin::ops::{FuncOp, ModuleOp};
    use pliron::builtin::types::{FunctionType, IntegerType, Signedness};
    use pliron::context::{Context, Ptr};
    use pliron::derive::pliron_op;
    use pliron::graph::walkers::{IRNode, WALKCONFIG_PREORDER_FORWARD, uninterruptible::immutable::walk_op};
    use pliron::irbuild::match_rewrite::{MatchRewrite, MatchRewriter, apply_match_rewrite};
    use pliron::irbuild::rewriter::Rewriter;
    use pliron::op::Op;
    use pliron::operation::{Operation, verify_operation};
    use pliron::printable::Printable;

    #[pliron_op(name = "chain.or", format = "$0 `, ` $1 ` : ` type($0)", interfaces = [NOpdsInterface<2>, OneResultInterface, SameOperandsType], verifier = "succ")]
    pub struct OrOp;

    #[pliron_op(name = "chain.return", format = "$0", interfaces = [IsTerminatorInterface], verifier = "succ")]
    pub struct ReturnOp;

    pub struct Chain(Context, Ptr<Operation>);

    struct DropOr;

    impl MatchRewrite for DropOr {
        fn r#match(&mut self, ctx: &Context, op: Ptr<Operation>) -> bool {
            Operation::is_op::<OrOp>(op, ctx) && op.deref(ctx).get_operand(0) == op.deref(ctx).get_operand(1)
        }

        fn rewrite(
            &mut self,
            ctx: &mut Context,
            rewriter: &mut MatchRewriter,
            op: Ptr<Operation>,
        ) -> pliron::result::Result<()> {
            let same = op.deref(ctx).get_operand(0);
            rewriter.replace_operation_with_values(ctx, op, vec![same]);
            Ok(())
        }
    }

    impl super::Framework for Chain {
        fn create() -> Self {
            let mut context = Context::new();
            let ctx = &mut context;
            let ty = IntegerType::get(ctx, 64, Signedness::Signless).into();
            let (module, signature) =
                (ModuleOp::new(ctx, pliron::ident!("m")), FunctionType::get(ctx, vec![ty], vec![ty]));
            let function = FuncOp::new(ctx, pliron::ident!("f"), signature);
            module.append_operation(ctx, function.get_operation(), 0);
            let entry = function.get_entry_block(ctx);
            let mut last = entry.deref(ctx).get_argument(0);
            for _ in 0..super::OPS {
                let op = Operation::new(ctx, OrOp::get_concrete_op_info(), vec![ty], vec![last, last], vec![], 0);
                op.insert_at_back(entry, ctx);
                last = op.deref(ctx).get_result(0);
            }
            Operation::new(ctx, ReturnOp::get_concrete_op_info(), vec![], vec![last], vec![], 0)
                .insert_at_back(entry, ctx);
            Self(context, module.get_operation())
        }

        fn count_ops(&self) -> usize {
            let mut count = 0;
            walk_op(&self.0, &mut count, &WALKCONFIG_PREORDER_FORWARD, self.1, |ctx, count, node| {
                *count += usize::from(matches!(node, IRNode::Operation(op) if Operation::is_op::<OrOp>(op, ctx)));
            });
            count
        }

        fn rewrite(&mut self) {
            apply_match_rewrite(&mut self.0, &mut DropOr, Default::default(), self.1).expect("the pattern cannot fail");
        }

        fn print(&self) -> String {
            self.1.disp(&self.0).to_string()
        }

        fn parse(text: &str) -> Self {
            let mut context = Context::new();
            let parser = pliron::irfmt::parsers::spaced(Operation::top_level_parser());
            let module = pliron::parsable::parse_from_str(parser, &mut context, text).expect("it was printed");
            verify_operation(module, &context).expect("it was valid");
            Self(context, module)
        }
    }
}

fn create<F: Framework>() -> Duration {
    timed(F::create)
}

fn walk<F: Framework>() -> Duration {
    let chain = F::create();
    timed(|| assert_eq!(chain.count_ops(), OPS))
}

fn rewrite<F: Framework>() -> Duration {
    let mut chain = F::create();
    let time = timed(|| chain.rewrite());
    assert_eq!(chain.count_ops(), 0);
    time
}

fn print<F: Framework>() -> Duration {
    let chain = F::create();
    timed(|| chain.print())
}

fn parse<F: Framework>() -> Duration {
    let (text, mut chain) = (F::create().print(), None);
    let time = timed(|| chain = Some(F::parse(&text)));
    assert_eq!(chain.map(|chain| chain.count_ops()), Some(OPS));
    time
}

pub fn run() {
    let row = |work: &str, ours: fn() -> Duration, theirs: fn() -> Duration| {
        report(&format!("{work} {OPS} ops"), "pliron", ours, theirs)
    };
    row("Create", create::<ours::Chain>, create::<theirs::Chain>);
    row("Walk", walk::<ours::Chain>, walk::<theirs::Chain>);
    row("Rewrite", rewrite::<ours::Chain>, rewrite::<theirs::Chain>);
    row("Print", print::<ours::Chain>, print::<theirs::Chain>);
    row("Parse and verify", parse::<ours::Chain>, parse::<theirs::Chain>);
}
