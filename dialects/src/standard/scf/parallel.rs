//! `scf.parallel` and its reductions.

use irloom::interfaces::{Effect, Effects, Loop};
use irloom::prelude::*;
use irloom::syntax::{Arguments, CustomSyntax, OpParser, OpPrinter};

use super::super::common::arrow_types;
use super::super::common::regions::{argument_types, ending, only_block, operand_types, result_types, same_types};
use super::super::scalar::int_constant;

/// Nested loops whose rounds may run in any order. Each result is a start value, reduced with what each round gives. It
/// is written `scf.parallel (%i) = (%lower) to (%upper) step (%step) init (%zero) -> f32 { ... }`.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "scf.parallel", implements(Effects, Loop), same_types(starts, results), verify = Self::check)]
#[syntax(custom)]
pub struct Parallel {
    pub lower: Variadic<Index>,
    pub upper: Variadic<Index>,
    pub steps: Variadic<Index>,
    pub starts: Variadic<Any>,
    pub results: Outputs<Any>,
    #[terminator(Reduce)]
    pub body: Body,
}

impl Parallel {
    /// The lower bound, upper bound and step of each counter.
    pub fn ranges(self, ir: &Ir) -> Vec<[Item; 3]> {
        let bounds = self.lower.iter(ir).zip(self.upper.iter(ir));
        bounds.zip(self.steps.iter(ir)).map(|((lower, upper), step)| [lower, upper, step]).collect()
    }

    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let count = self.steps.count(ir);
        ensure!(count > 0, "it needs at least one lower bound, upper bound and step");
        ensure!(
            [self.lower, self.upper].iter().all(|bounds| bounds.count(ir) >= count),
            "it needs two bounds for each step"
        );
        ensure!(
            self.steps.iter(ir).all(|step| int_constant(ir, step).is_none_or(|step| step > 0)),
            "a step must be above 0"
        );
        let block = only_block(ir, self.body.region(ir), "its body")?;
        same_types(
            ir,
            ("its body takes", argument_types(ir, block)),
            ("the counters are", std::iter::repeat_n(Type::INDEX, count)),
        )?;
        let last = ending::<Reduce>(ir, block, "its body")?;
        same_types(ir, ("its body reduces", operand_types(ir, *last)), ("the results are", result_types(ir, *self)))
            .map_err(|fault| fault.with_note(last.location(ir), "the body ends here"))
    }
}

impl Effects for Parallel {
    fn effect(&self, ir: &Ir) -> Effect {
        self.effect_of_regions(ir).and(Effect::Partial)
    }
}

impl Loop for Parallel {
    fn repeated_regions(&self, ir: &Ir) -> Vec<Region> {
        vec![self.body.region(ir)]
    }
}

/// Reads `(%i, %j)` as the first arguments of a body.
pub(super) fn counters(parser: &mut OpParser<'_, '_>) -> Result<(Arguments, usize), Diagnostic> {
    let mut arguments = Arguments::default();
    let names = parser.list("(", ")", |parser| parser.argument_name().map(|name| arguments.push(name, Type::INDEX)))?;
    Ok((arguments, names.len()))
}

impl CustomSyntax for Parallel {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<Self, Diagnostic> {
        let (arguments, _) = counters(parser)?;
        let mut bounds = |word| {
            parser.expect(word)?;
            parser.list("(", ")", |parser| parser.item().and_then(|item| parser.resolve(item, Type::INDEX)))
        };
        let (lower, upper, steps) = (bounds("=")?, bounds("to")?, bounds("step")?);
        let starts = if parser.eat("init") { parser.list("(", ")", |parser| parser.item())? } else { Vec::new() };
        let types = arrow_types(parser)?;
        ensure!(starts.len() == types.len(), "it has {} start values, but {} result types", starts.len(), types.len());
        let starts: Vec<_> =
            starts.into_iter().zip(types).map(|(item, ty)| parser.resolve(item, ty)).collect::<Result<_, _>>()?;
        let op = Self::builder(&mut parser.builder()).lower(lower).upper(upper).steps(steps).starts(starts).build();
        parser.region(op.body.region(parser), arguments)?;
        parser.attributes(*op).map(|()| op)
    }

    fn print(self, printer: &mut OpPrinter<'_, '_>) {
        let ir = printer.ir();
        printer
            .text("(")
            .list(self.body.entry(ir).into_iter().flat_map(|block| block.arguments(ir)), OpPrinter::argument_name);
        for (words, bounds) in [(") = (", self.lower), (") to (", self.upper), (") step (", self.steps)] {
            printer.text(words).list(bounds.iter(ir), OpPrinter::item);
        }
        if self.starts.count(ir) > 0 {
            printer.text(") init (").list(self.starts.iter(ir), OpPrinter::item);
        }
        printer.text(") ");
        if self.starts.count(ir) > 0 {
            printer.text("-> ").type_list(result_types(ir, *self)).text(" ");
        }
        printer.region(self.body.region(ir)).attributes(" ", *self, &[]);
    }

    /// MLIR's verifier lets surplus bounds pass, but its syntax has no place for them.
    fn can_print(self, ir: &Ir) -> bool {
        [self.lower, self.upper].iter().all(|bounds| bounds.count(ir) == self.steps.count(ir))
    }
}

/// Ends a round of `scf.parallel`. Each value has a region that combines two of its type into one.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "scf.reduce", is(Terminator), inside(Parallel), verify = Self::check)]
#[syntax("``[($values : type($values))] $reductions attr-dict")]
pub struct Reduce {
    pub values: Variadic<Any>,
    pub reductions: Bodies,
}

impl Reduce {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let (types, regions) = (operand_types(ir, *self), self.reductions.iter(ir));
        ensure!(types.len() == regions.len(), "it has {} values, but {} regions for them", types.len(), regions.len());
        for (ty, region) in types.zip(regions) {
            let block = only_block(ir, region, "a reduction")?;
            same_types(ir, ("a reduction takes", argument_types(ir, block)), ("must combine", [ty; 2].into_iter()))?;
            let last = ending::<ReduceReturn>(ir, block, "a reduction")?;
            same_types(ir, ("a reduction gives", operand_types(ir, *last)), ("its value is", [ty].into_iter()))?;
        }
        Ok(())
    }
}

/// Gives the result of a reduction.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "scf.reduce.return", is(Terminator), inside(Reduce))]
#[syntax("$value attr-dict : type($value)")]
pub struct ReduceReturn {
    pub value: Operand<Any>,
}
