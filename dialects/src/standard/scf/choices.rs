//! The ops that run one of their regions once.

use irloom::builtin::I64Array;
use irloom::interfaces::{RegionBranch, RegionEdge};
use irloom::prelude::*;
use irloom::syntax::{Arguments, CustomSyntax, OpParser, OpPrinter};

use super::super::arith::{Select, negated};
use super::super::common::ArrowTypes;
use super::super::common::regions::{
    gives_results, move_blocks, operand_types, replace_root_by_block, result_types, same_types,
};
use super::yielding::{Yield, kept, replace_root_by_narrower};

/// From the op itself into each of `regions` that may run, and from a terminator out.
fn edges_through(known: &Known<'_>, op: Op, regions: impl IntoIterator<Item = Region>) -> Vec<RegionEdge> {
    if known.op() != op {
        return vec![RegionEdge::leave(0..known.op().operands(known).len())];
    }
    let edge =
        |region: Region| region.entry(known).map_or(RegionEdge::leave(0..0), |_| RegionEdge::enter(region, 0..0, 0));
    regions.into_iter().map(edge).collect()
}

/// Runs one region if the condition holds, and otherwise the other. Without results, that other may be left out.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "scf.if", is(EffectsOfRegions), implements(RegionBranch), verify = Self::check)]
#[op(patterns(take_known_region, select_outside, drop_unused_results, drop_empty_else, drop_negation))]
#[syntax("$condition custom<ArrowTypes>(type($results)) $then_region [else $else_region] attr-dict")]
pub struct If {
    pub condition: Operand<I1>,
    pub results: Outputs<Any>,
    #[terminator(Yield)]
    pub then_region: Body,
    #[terminator(Yield)]
    pub else_region: Body,
}

impl If {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        gives_results::<Yield>(ir, *self, self.then_region.region(ir), "the first region")?;
        if self.else_region.entry(ir).is_some() {
            return gives_results::<Yield>(ir, *self, self.else_region.region(ir), "the `else` region");
        }
        ensure!(self.results.iter(ir).len() == 0, "with results, it needs an `else` region");
        Ok(())
    }

    fn taken(self, known: &Known<'_>) -> Option<Region> {
        Some(self.region(known, usize::from(!known.constant::<bool>(self.condition)?)))
    }
}

impl RegionBranch for If {
    fn edges(&self, known: &Known<'_>) -> Vec<RegionEdge> {
        match (known.op() == **self).then(|| self.taken(known)).flatten() {
            Some(taken) => edges_through(known, **self, [taken]),
            None => edges_through(known, **self, self.regions(known)),
        }
    }
}

fn take_known_region(op: If, rw: &mut Rewriter<'_>) -> Option<()> {
    match op.taken(&Known::actual(rw, *op))?.entry(rw) {
        Some(block) => replace_root_by_block(rw, block, &[])?,
        None => rw.erase_root(),
    }
    Some(())
}

/// A result that neither region computes is a plain choice.
fn select_outside(op: If, rw: &mut Rewriter<'_>) -> Option<()> {
    let yields = [Yield::of(rw, op.then_region.region(rw))?, Yield::of(rw, op.else_region.region(rw))?];
    let is_outside =
        |last: Yield, index| last.operand(rw, index).as_value().and_then(|value| value.block(rw)) != last.block(rw);
    let is_plain =
        |&(index, result): &(usize, Value)| result.is_used(rw) && yields.iter().all(|&last| is_outside(last, index));
    let plain = Vec::from_iter(op.results.iter(rw).enumerate().filter(is_plain));
    for &(index, result) in &plain {
        let (condition, [if_true, if_false]) = (op.condition.get(rw), yields.map(|last| last.operand(rw, index)));
        let chosen = Select::build(rw, condition, if_true, if_false).result.value(rw);
        chosen.inherit_name(rw, result);
        result.replace_all_uses(rw, chosen);
    }
    (!plain.is_empty()).then_some(())
}

fn drop_unused_results(op: If, rw: &mut Rewriter<'_>) -> Option<()> {
    op.results.iter(rw).find(|result| !result.is_used(rw))?;
    let is_kept = Vec::from_iter(op.results.iter(rw).map(|result| result.is_used(rw)));
    let (condition, types) = (op.condition.get(rw), kept(result_types(rw, *op), &is_kept));
    let narrower = If::builder(rw, condition).results(types).build();
    for (from, into) in Vec::from_iter(op.regions(rw).zip(narrower.regions(rw))) {
        if let Some(last) = Yield::of(rw, from) {
            let values = kept(last.values.iter(rw), &is_kept);
            last.values.set(rw, values);
        }
        move_blocks(rw, from, into);
    }
    replace_root_by_narrower(rw, *narrower, &is_kept);
    Some(())
}

fn drop_empty_else(op: If, rw: &mut Rewriter<'_>) -> Option<()> {
    let block = op.else_region.entry(rw).filter(|_| op.results.iter(rw).len() == 0)?;
    (block.first_op(rw) == block.last_op(rw)).then(|| block.erase(rw))
}

fn drop_negation(op: If, rw: &mut Rewriter<'_>) -> Option<()> {
    let (first, second) = (op.then_region.entry(rw)?, op.else_region.entry(rw)?);
    let condition = negated(rw, op.condition.get(rw))?;
    let (then_region, else_region) = (op.then_region.region(rw), op.else_region.region(rw));
    op.condition.set(rw, condition);
    first.move_to_end(rw, else_region);
    second.move_to_end(rw, then_region);
    Some(())
}

/// Runs the region of the case that equals `index`, or else the default. It is written
/// `scf.index_switch %i -> i32 case 2 { ... } default { ... }`.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "scf.index_switch", is(EffectsOfRegions), implements(RegionBranch), verify = Self::check)]
#[op(patterns(take_known_case))]
#[syntax(custom)]
pub struct IndexSwitch {
    pub index: Operand<Index>,
    pub cases: Attr<I64Array>,
    pub results: Outputs<Any>,
    #[terminator(Yield)]
    pub default_region: Body,
    pub case_regions: Bodies,
}

impl IndexSwitch {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let (I64Array(mut cases), regions) = (self.cases.get(ir), self.case_regions.iter(ir));
        ensure!(
            cases.len() == regions.len(),
            "it has {} case values, but {} regions for them",
            cases.len(),
            regions.len()
        );
        gives_results::<Yield>(ir, *self, self.default_region.region(ir), "the default")?;
        for (case, region) in cases.iter().zip(regions) {
            gives_results::<Yield>(ir, *self, region, &format!("the case {case}"))?;
        }
        cases.sort_unstable();
        let repeated = cases.windows(2).find(|pair| pair[0] == pair[1]);
        repeated.map_or(Ok(()), |pair| Err(format!("it has the case {} twice", pair[0]).into()))
    }

    fn taken(self, known: &Known<'_>) -> Option<Region> {
        let index: i64 = known.constant(self.index)?;
        Some(
            self.region(
                known,
                self.cases.get(known).0.iter().position(|&case| case == index).map_or(0, |case| case + 1),
            ),
        )
    }
}

impl RegionBranch for IndexSwitch {
    fn edges(&self, known: &Known<'_>) -> Vec<RegionEdge> {
        match (known.op() == **self).then(|| self.taken(known)).flatten() {
            Some(taken) => edges_through(known, **self, [taken]),
            None => edges_through(known, **self, self.regions(known)),
        }
    }
}

fn take_known_case(op: IndexSwitch, rw: &mut Rewriter<'_>) -> Option<()> {
    let block = op.taken(&Known::actual(rw, *op))?.entry(rw)?;
    replace_root_by_block(rw, block, &[])
}

impl CustomSyntax for IndexSwitch {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<Self, Diagnostic> {
        let index = parser.item()?;
        let index = parser.resolve(index, Type::INDEX)?;
        // The dictionary comes before the types, which the op needs first.
        let dictionary = parser.dictionary()?;
        let types = if parser.eat("->") { parser.separated(OpParser::ty)? } else { Vec::new() };
        let op = Self::builder(&mut parser.builder(), index, I64Array::default()).results(types).build();
        let mut cases = Vec::new();
        while parser.eat("case") {
            cases.push(parser.constant()?);
            let region = op.case_regions.add_region(&mut parser.builder());
            parser.region(region, Arguments::default())?;
        }
        parser.expect("default")?;
        parser.region(op.default_region.region(parser), Arguments::default())?;
        op.cases.set(&mut parser.builder(), I64Array(cases));
        parser.add_attributes(*op, dictionary).map(|()| op)
    }

    fn print(self, printer: &mut OpPrinter<'_, '_>) {
        let ir = printer.ir();
        printer.item(self.index.get(ir)).attributes(" ", *self, &["cases"]);
        if self.results.iter(ir).len() > 0 {
            printer.text(" -> ").list(result_types(ir, *self), OpPrinter::ty);
        }
        for (case, region) in self.cases.get(ir).0.iter().zip(self.case_regions.iter(ir)) {
            printer.new_line(0).text("case ").constant(case).text(" ").region(region);
        }
        printer.new_line(0).text("default ").region(self.default_region.region(ir));
    }
}

/// Runs a region, which may have many blocks, where only one block is allowed.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "scf.execute_region", is(EffectsOfRegions), implements(RegionBranch), verify = Self::check)]
#[op(patterns(inline_only_block))]
#[syntax("[-> type-list($results)] $no_inline $body attr-dict")]
pub struct ExecuteRegion {
    #[unit]
    pub no_inline: Flag,
    pub results: Outputs<Any>,
    pub body: Body,
}

impl ExecuteRegion {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let entry = self.body.entry(ir).ok_or("its region needs a block")?;
        ensure!(entry.arguments(ir).len() == 0, "its region cannot have arguments");
        let mut yields = self.body.region(ir).blocks(ir).filter_map(|block| block.terminator(ir)?.cast::<Yield>(ir));
        yields.try_for_each(|last| {
            same_types(ir, ("its region gives", operand_types(ir, *last)), ("the results are", result_types(ir, *self)))
        })
    }
}

impl RegionBranch for ExecuteRegion {
    fn edges(&self, known: &Known<'_>) -> Vec<RegionEdge> {
        let is_foreign = known.op() != **self && !known.op().is::<Yield>(known);
        if is_foreign { Vec::new() } else { edges_through(known, **self, self.regions(known)) }
    }
}

fn inline_only_block(op: ExecuteRegion, rw: &mut Rewriter<'_>) -> Option<()> {
    let block = Yield::of(rw, op.body.region(rw))?.block(rw).filter(|block| block.next(rw).is_none())?;
    if op.no_inline.get(rw) { None } else { replace_root_by_block(rw, block, &[]) }
}
