//! A dialect author's program. It depends on `irloom` alone.

use irloom::analysis::{DominatorTree, Liveness};
use irloom::builtin::Comment;
use irloom::pipeline::{Pipeline, StepOption};
use irloom::prelude::*;
use irloom::rewrite::Conversion;
use irloom::syntax::{CustomSyntax, OpParser, OpPrinter, PrintOptions};

#[derive(Type)]
#[ty(name = "pen.ink", verify = |ink, _| if ink.shades > 0 { Ok(()) } else { Err("ink has a shade".into()) })]
#[syntax("[shades $shades]")]
struct Ink {
    #[default(1)]
    shades: u8,
}

#[derive(Attribute, Clone, Copy, Debug, PartialEq)]
#[attribute(name = "pen.tip")]
enum Tip {
    Fine,
    ExtraBroad,
}

irloom::constraint!(Length, "an `i32` or `i64`", |_, ty| ty == Type::I32 || ty == Type::I64);

#[derive(Operation, Clone, Copy)]
#[op(name = "pen.figure", is(Isolated))]
#[syntax("$closed $name args($body) $body")]
struct Figure {
    name: SymbolName,
    closed: Flag,
    body: Body,
}

#[derive(Operation, Clone, Copy)]
#[op(name = "pen.join", is(Pure, Commutative), implements(Fold), patterns(join_nothing), same_type(lhs, rhs, sum))]
#[syntax("$lhs, $rhs : type($sum)")]
struct Join {
    lhs: Operand<Length>,
    rhs: Operand<Length>,
    sum: Output<Length>,
}

impl Fold for Join {
    fn fold(&self, known: &Known<'_>) -> Option<Item> {
        let sum = known.constant::<i64>(self.lhs)?.wrapping_add(known.constant(self.rhs)?);
        Some(Attribute::int(known, sum, self.sum.ty(known)).into())
    }
}

fn join_nothing(_: Join, rw: &mut Rewriter<'_>) -> Option<()> {
    let kept = rw.either_order(|kept, zero| (zero.constant::<i64>(rw)? == 0).then_some(kept))?;
    rw.replace_root(kept);
    Some(())
}

#[derive(Operation, Clone, Copy)]
#[op(name = "pen.draw", inside(Figure), verify = Self::check)]
#[syntax("($lengths) [with $tip] [like $model] [named $caption]")]
struct Draw {
    lengths: OneOrMore<I32>,
    tip: Attr<Option<Tip>>,
    model: Attr<Option<SymbolRef<Figure>>>,
    caption: Optional<Text>,
}

impl Draw {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        ensure!(self.lengths.count(ir) <= 3, "a stroke has at most three parts");
        Ok(())
    }
}

#[derive(Operation, Clone, Copy)]
#[op(name = "pen.go", is(Terminator))]
#[syntax("$target($passed)")]
struct Go {
    passed: Variadic<I32>,
    #[args(passed)]
    target: Successor,
}

#[derive(Operation, Clone, Copy)]
#[op(name = "pen.lift", is(Terminator))]
#[syntax(custom)]
struct Lift {
    op: Op,
}

impl CustomSyntax for Lift {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<Self, Diagnostic> {
        parser.expect("off")?;
        Ok(Self::build(&mut parser.builder()))
    }

    fn print(self, printer: &mut OpPrinter<'_, '_>) {
        printer.text("off");
    }
}

irloom::op_set! {
    enum Stroke { Join, Draw, Go, Lift }
}

/// An interface of the author's, attached to an op of the library's.
trait Weigh {
    fn weight(&self, ir: &Ir) -> usize;
}

impl Weigh for Comment {
    fn weight(&self, ir: &Ir) -> usize {
        self.text.get(ir).len()
    }
}

fn sketch(draw: Draw, rw: &mut Rewriter<'_>) -> Option<()> {
    let text = format!("{:?}", draw.tip.get(rw)?);
    Comment::build(rw, text);
    rw.erase_root();
    Some(())
}

fn registry() -> Registry {
    let step = Step::local_pass("pen-sketch", "Replace strokes by comments", |ir, op, step| {
        step.count("sheets", step.option("pen-sheets").unwrap_or(1));
        Conversion::new(Patterns::new().with(sketch)).illegal::<Draw>().apply_partial(ir, op)
    });
    let step = step.with_option(StepOption::value::<usize>("pen-sheets", "N", "How many sheets a figure takes"));
    let pen =
        irloom::dialect!("pen", "Drawing.", ops: [Figure, Stroke], types: [Ink], attributes: [Tip], steps: [step]);
    Registry::new().with_dialect(pen).with_interface::<Comment, dyn Weigh>(|op| Box::new(Comment::from_op(op)))
}

const DRAWING: &str = "\
pen.figure closed @square(%side: i32, %ink: ink<shades 2>) {
  %three = pen.join 1, 2 : i32
  %same = pen.join 0, %side : i32
  pen.go ^next(%same)
^next(%length: i32):
  pen.draw (%length, %three) with extra_broad like @square named \"side\"
  pen.lift off
}";

pub(crate) fn main() -> Result<(), Diagnostics> {
    irloom::testing::check_round_trips(registry(), "pen");
    let context = Context::new(registry());
    let faults = Ir::parse(&context, &DRAWING.replace("%three)", "1, 2, 3)")).unwrap_err();
    assert!(faults.render(&context).contains("a stroke has at most three parts"));

    let mut pipeline = Pipeline::new(&context);
    let mut ir = pipeline.add("canonicalize")?.run_on(Ir::parse(&context, DRAWING)?).result?;
    assert!(ir.to_string().contains("pen.go ^next(%side)") && ir.to_string().contains("(%length, 3)"));

    let figure: Figure = ir.root().walk_as(&ir).next().unwrap();
    let (body, draw) = (figure.body.region(&ir), figure.walk_as::<Draw>(&ir).next().unwrap());
    let (entry, next) = (body.entry(&ir).unwrap(), draw.block(&ir).unwrap());
    assert!(ir.analysis::<DominatorTree>(body).dominates(entry, next));
    assert!(ir.analysis::<Liveness>(body).live_in(next).is_empty());
    assert_eq!(entry.argument(&ir, 1).ty(&ir), Ink { shades: 2 }.intern(&ir));

    let builder = &mut Builder::before(&mut ir, *draw);
    let longer = Join::build(builder, next.argument(builder, 0), 10);
    Draw::builder(builder, [longer.sum]).tip(Tip::Fine).build();
    assert_eq!(figure.walk_as::<Stroke>(&ir).count(), 5);

    let mut json = Vec::new();
    ir.write_json(&mut json).unwrap();
    let copy = Ir::from_json(&context, str::from_utf8(&json).unwrap())?;
    let generic = PrintOptions::new().with_generic(true);
    assert_eq!(copy.root().to_text(&copy, &generic), ir.root().to_text(&ir, &generic));

    let outcome = Pipeline::new(&context).add("pen-sketch")?.set_option("pen-sheets", "4")?.run_on(copy);
    assert_eq!(Vec::from_iter(outcome.statistics()), [("pen-sketch", "sheets", 4)]);
    let ir = outcome.result?;
    let weights = ir.root().walk(&ir).filter_map(|op| Some(ir.interface::<dyn Weigh>(op)?.weight(&ir)));
    assert_eq!(Vec::from_iter(weights), ["Fine".len(), "ExtraBroad".len()]);
    Ok(())
}
