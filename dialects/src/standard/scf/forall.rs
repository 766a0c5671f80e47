//! `scf.forall`.

use irloom::builtin::I64Array;
use irloom::interfaces::Loop;
use irloom::prelude::*;
use irloom::syntax::{CustomSyntax, OpParser, OpPrinter};

use super::super::common::regions::{argument_types, ending, only_block, result_types, same_types};
use super::super::common::{Mixed, MixedTuple, RankedTensor, arrow_types, print_arrow_types};
use super::parallel::counters;
use super::yielding::bind;

/// Nested loops whose rounds are threads, which may each fill a part of some tensors. It is written
/// `scf.forall (%i, %j) in (4, %n) shared_outs(%out = %tensor) -> (tensor<4xf32>) { ... }`, or with bounds and steps
/// `scf.forall (%i) = (1) to (%n) step (2) { ... }`.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "scf.forall", implements(Loop), same_types(outputs, results), verify = Self::check)]
#[syntax(custom)]
pub struct Forall {
    pub lower: Variadic<Index>,
    pub upper: Variadic<Index>,
    pub steps: Variadic<Index>,
    pub outputs: Variadic<RankedTensor>,
    #[key("staticLowerBound")]
    pub static_lower: Attr<I64Array>,
    #[key("staticUpperBound")]
    pub static_upper: Attr<I64Array>,
    #[key("staticStep")]
    pub static_steps: Attr<I64Array>,
    /// For each counter, the part of a device that it runs over.
    pub mapping: Attr<Option<Vec<Attribute>>>,
    pub results: Outputs<Any>,
    #[terminator(InParallel)]
    pub body: Body,
}

impl Forall {
    /// Its lower bounds, upper bounds and steps.
    pub fn bounds(self) -> [Mixed; 3] {
        [
            Mixed(self.static_lower, self.lower),
            Mixed(self.static_upper, self.upper),
            Mixed(self.static_steps, self.steps),
        ]
    }

    /// The lower bound, upper bound and step of each counter.
    pub fn ranges(self, ir: &Ir) -> Vec<[Item; 3]> {
        let [lower, upper, steps] = self.bounds().map(|list| list.items(ir));
        lower.into_iter().zip(upper).zip(steps).map(|((lower, upper), step)| [lower, upper, step]).collect()
    }

    /// Whether it has tensors, or ops that fill them.
    pub fn fills_tensors(self, ir: &Ir) -> bool {
        let last = self.body.entry(ir).and_then(|block| block.terminator(ir)?.cast::<InParallel>(ir));
        self.outputs.count(ir) > 0 || last.is_some_and(|last| last.body.ops(ir).next().is_some())
    }

    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let count = self.static_lower.get(ir).0.len();
        for (list, what) in self.bounds().into_iter().zip(["lower bounds", "upper bounds", "steps"]) {
            list.checked(ir, what, count)?;
        }
        let mapped = self.mapping.get(ir).map_or(0, |mapping| mapping.len());
        ensure!(mapped == 0 || mapped >= count, "`mapping` must have an entry for each of the {count} counters");
        let block = only_block(ir, self.body.region(ir), "its body")?;
        let wanted = std::iter::repeat_n(Type::INDEX, count).chain(result_types(ir, *self));
        same_types(ir, ("its body takes", argument_types(ir, block)), ("the counters and the outputs are", wanted))?;
        ending::<InParallel>(ir, block, "its body").map(drop)
    }
}

impl Loop for Forall {
    fn repeated_regions(&self, ir: &Ir) -> Vec<Region> {
        vec![self.body.region(ir)]
    }
}

impl CustomSyntax for Forall {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<Self, Diagnostic> {
        let (mut arguments, count) = counters(parser)?;
        let (lower, upper, steps) = if parser.eat("in") {
            (MixedTuple::repeated(0, count), MixedTuple::parse(parser)?, MixedTuple::repeated(1, count))
        } else {
            let mut tuple = |word| parser.expect(word).and_then(|()| MixedTuple::parse(parser));
            (tuple("=")?, tuple("to")?, tuple("step")?)
        };
        let (bindings, types) =
            if parser.eat("shared_outs") { (parser.bindings()?, arrow_types(parser)?) } else { Default::default() };
        let outputs = bind(parser, bindings, &types, &mut arguments)?;
        let op = Self::builder(&mut parser.builder(), lower.numbers, upper.numbers, steps.numbers)
            .lower(lower.operands)
            .upper(upper.operands)
            .steps(steps.operands)
            .outputs(outputs)
            .build();
        parser.region(op.body.region(parser), arguments)?;
        parser.attributes(*op).map(|()| op)
    }

    fn print(self, printer: &mut OpPrinter<'_, '_>) {
        let (ir, [lower, upper, steps]) = (printer.ir(), self.bounds());
        let count = self.static_lower.get(ir).0.len();
        let mut arguments = self.body.entry(ir).into_iter().flat_map(|block| block.arguments(ir));
        printer.text("(").list(arguments.by_ref().take(count), OpPrinter::argument_name);
        let is_plain = lower.0.get(ir).0 == vec![0; count] && steps.0.get(ir).0 == vec![1; count];
        let lists: &[_] =
            if is_plain { &[(") in (", upper)] } else { &[(") = (", lower), (") to (", upper), (") step (", steps)] };
        for (words, list) in lists {
            printer.text(words).list(list.items(ir), OpPrinter::item);
        }
        printer.text(") ");
        if self.outputs.count(ir) > 0 {
            printer.text("shared_outs").bindings(arguments.zip(self.outputs.iter(ir))).text(" ");
        }
        print_arrow_types(printer, result_types(ir, *self));
        printer.region(self.body.region(ir)).attributes(" ", *self, &["static_lower", "static_upper", "static_steps"]);
    }
}

/// Ends a round of `scf.forall`. The ops in it put this round's parts into the shared tensors.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "scf.forall.in_parallel", is(Terminator), inside(Forall), verify = Self::check)]
#[syntax("$body attr-dict")]
pub struct InParallel {
    pub body: Sequence,
}

impl InParallel {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        // None of the standard dialects has such an op, and each would give a result.
        let misfit = self.body.ops(ir).find(|op| op.results(ir).len() > 0);
        misfit.map_or(Ok(()), |op| {
            Err(format!("it holds only ops that fill a shared tensor, not `{}`", op.name(ir)).into())
        })
    }
}
