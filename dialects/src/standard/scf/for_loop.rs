//! `scf.for`.

use std::iter::once;

use irloom::interfaces::{Effect, Effects, Loop, RegionBranch, RegionEdge};
use irloom::prelude::*;
use irloom::syntax::{Arguments, CustomSyntax, OpParser, OpPrinter};

use super::super::common::regions::{
    argument_types, ending, move_blocks, only_block, operand_types, replace_root_by_block, result_types, same_types,
};
use super::super::common::{Integer, arrow_types, print_arrow_types};
use super::super::scalar::{Scalar, int_constant};
use super::yielding::{Yield, bind, kept, replace_root_by_narrower};

/// Counts from `lower` up to, but not including, `upper`. What a round yields is the next one's arguments, and in the
/// end the results. It is written `scf.for %i = %lower to %upper step %step iter_args(%sum = %zero) -> (f32) { ... }`.
#[derive(Operation, Clone, Copy, Debug)]
#[op(
    name = "scf.for",
    implements(Effects, Loop, RegionBranch),
    same_type(lower, upper, step),
    same_types(starts, results)
)]
#[op(verify = Self::check, patterns(unroll_short_loop, drop_idle_values))]
#[syntax(custom)]
pub struct For {
    pub lower: Operand<Integer>,
    pub upper: Operand<Integer>,
    pub step: Operand<Integer>,
    pub starts: Variadic<Any>,
    /// The bounds are compared as unsigned integers.
    #[key("unsignedCmp")]
    #[unit]
    pub unsigned: Flag,
    pub results: Outputs<Any>,
    #[terminator(Yield)]
    pub body: Body,
}

impl For {
    /// Inserts a loop. `body` is given the counter and the carried values, and returns what the round yields.
    pub fn with_body(
        builder: &mut Builder<'_>,
        [lower, upper, step]: [Item; 3],
        starts: &[Item],
        body: impl FnOnce(&mut Builder<'_>, Value, &[Value]) -> Vec<Item>,
    ) -> Self {
        let op = Self::builder(builder, lower, upper, step).starts(starts.iter().copied()).build();
        let types = Vec::from_iter(once(op.lower.ty(builder)).chain(result_types(builder, *op)));
        let block = op.body.add_block(builder, &types);
        let (arguments, mut inside) = (Vec::from_iter(block.arguments(builder)), builder.inside(block));
        let yielded = body(&mut inside, arguments[0], &arguments[1..]);
        Yield::builder(&mut inside).values(yielded).build();
        op
    }

    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let block = only_block(ir, self.body.region(ir), "its body")?;
        let wanted = once(self.lower.ty(ir)).chain(result_types(ir, *self));
        same_types(
            ir,
            ("its body takes", argument_types(ir, block)),
            ("the counter and the carried values are", wanted),
        )?;
        let last = ending::<Yield>(ir, block, "its body")?;
        same_types(ir, ("its body yields", operand_types(ir, *last)), ("the loop carries", result_types(ir, *self)))
    }

    /// How many rounds it makes, if its bounds are known.
    pub fn rounds(self, known: &Known<'_>) -> Option<u128> {
        let number = |field| Scalar::from_constant(known, known.get::<Integer>(field).as_constant()?);
        if known.get(self.lower) == known.get(self.upper) {
            return Some(0);
        }
        let (lower, upper) = (number(self.lower)?, number(self.upper)?);
        let distance = match self.unsigned.get(known) {
            true => upper.bits().saturating_sub(lower.bits()),
            false => upper.signed().max(lower.signed()).abs_diff(lower.signed()),
        };
        if distance == 0 {
            Some(0)
        } else {
            number(self.step).filter(|step| step.signed() > 0).map(|step| distance.div_ceil(step.bits()))
        }
    }
}

impl Effects for For {
    fn effect(&self, ir: &Ir) -> Effect {
        // It is undefined unless the step is above zero.
        let is_defined = int_constant(ir, self.step.get(ir)).is_some_and(|step| step > 0);
        self.effect_of_regions(ir).and(if is_defined { Effect::None } else { Effect::Partial })
    }
}

impl Loop for For {
    fn repeated_regions(&self, ir: &Ir) -> Vec<Region> {
        vec![self.body.region(ir)]
    }
}

impl RegionBranch for For {
    fn edges(&self, known: &Known<'_>) -> Vec<RegionEdge> {
        let is_entered = known.op() == **self;
        let passed = if is_entered { self.starts.indices(known) } else { 0..self.starts.count(known) };
        let (again, leave) = (RegionEdge::enter(self.body.region(known), passed.clone(), 1), RegionEdge::leave(passed));
        match is_entered.then(|| self.rounds(known)).flatten() {
            Some(0) => vec![leave],
            Some(_) => vec![again],
            None => vec![again, leave],
        }
    }
}

fn unroll_short_loop(op: For, rw: &mut Rewriter<'_>) -> Option<()> {
    let rounds = op.rounds(&Known::actual(rw, *op)).filter(|&rounds| rounds <= 1)?;
    let arguments = Vec::from_iter(once(op.lower.get(rw)).chain(op.starts.iter(rw)));
    match rounds {
        0 => rw.replace_root_results(&arguments[1..]),
        _ => replace_root_by_block(rw, op.body.entry(rw)?, &arguments)?,
    }
    Some(())
}

/// Stops carrying a value that never changes, or that nothing reads.
fn drop_idle_values(op: For, rw: &mut Rewriter<'_>) -> Option<()> {
    let (block, last) = (op.body.entry(rw)?, Yield::of(rw, op.body.region(rw))?);
    let carried =
        || block.arguments(rw).skip(1).zip(op.starts.iter(rw)).zip(last.values.iter(rw).zip(op.results.iter(rw)));
    let is_needed = |((argument, start), (yielded, result)): ((Value, Item), (Item, Value))| {
        yielded != argument.into() && yielded != start && (argument.is_used(rw) || result.is_used(rw))
    };
    carried().find(|&value| !is_needed(value))?;
    let is_kept = Vec::from_iter(carried().map(is_needed));
    let idle = Vec::from_iter(carried().enumerate().filter(|&(index, _)| !is_kept[index]));
    let (starts, yielded) = (kept(op.starts.iter(rw), &is_kept), kept(last.values.iter(rw), &is_kept));
    last.values.set(rw, yielded);
    for (index, ((argument, start), (_, result))) in idle.into_iter().rev() {
        argument.replace_all_uses(rw, start);
        result.replace_all_uses(rw, start);
        block.erase_argument(rw, index + 1);
    }
    let ([lower, upper, step], unsigned) =
        ([op.lower, op.upper, op.step].map(|field| field.get(rw)), op.unsigned.get(rw));
    let narrower = For::builder(rw, lower, upper, step).starts(starts).unsigned(unsigned).build();
    let (from, into) = (op.body.region(rw), narrower.body.region(rw));
    move_blocks(rw, from, into);
    replace_root_by_narrower(rw, *narrower, &is_kept);
    Some(())
}

impl CustomSyntax for For {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<Self, Diagnostic> {
        let (unsigned, counter) = (parser.eat("unsigned"), parser.argument_name()?);
        let mut bound = |word| parser.expect(word).and_then(|()| parser.item());
        let (lower, upper, step) = (bound("=")?, bound("to")?, bound("step")?);
        let (bindings, types) =
            if parser.eat("iter_args") { (parser.bindings()?, arrow_types(parser)?) } else { Default::default() };
        let ty = if parser.eat(":") { parser.ty()? } else { Type::INDEX };
        let (lower, upper, step) = (parser.resolve(lower, ty)?, parser.resolve(upper, ty)?, parser.resolve(step, ty)?);
        let mut arguments = Arguments::default();
        arguments.push(counter, ty);
        let starts = bind(parser, bindings, &types, &mut arguments)?;
        let op = Self::builder(&mut parser.builder(), lower, upper, step).starts(starts).unsigned(unsigned).build();
        parser.region(op.body.region(parser), arguments)?;
        parser.attributes(*op).map(|()| op)
    }

    fn print(self, printer: &mut OpPrinter<'_, '_>) {
        let ir = printer.ir();
        let mut arguments = self.body.entry(ir).into_iter().flat_map(|block| block.arguments(ir));
        printer
            .text(if self.unsigned.get(ir) { "unsigned " } else { "" })
            .list(arguments.next(), OpPrinter::argument_name);
        for (word, field) in [(" = ", self.lower), (" to ", self.upper), (" step ", self.step)] {
            printer.text(word).item(field.get(ir));
        }
        if self.starts.count(ir) > 0 {
            printer.text(" iter_args").bindings(arguments.zip(self.starts.iter(ir)));
        }
        print_arrow_types(printer.text(" "), result_types(ir, *self));
        if self.lower.ty(ir) != Type::INDEX {
            printer.text(": ").ty(self.lower.ty(ir)).text(" ");
        }
        printer.region(self.body.region(ir)).attributes(" ", *self, &["unsigned"]);
    }
}
