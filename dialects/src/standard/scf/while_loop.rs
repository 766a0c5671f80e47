//! `scf.while` and `scf.condition`.

use irloom::TypeKind;
use irloom::interfaces::{Effect, Effects, Loop, RegionBranch, RegionEdge};
use irloom::prelude::*;
use irloom::syntax::{Arguments, CustomSyntax, OpParser, OpPrinter};

use super::super::common::regions::{
    argument_types, ending, only_block, operand_types, replace_root_by_block, result_types, same_types,
};
use super::yielding::{Yield, bind};

/// Runs `before`, and while its `scf.condition` holds, `after` and then `before` again. It is written
/// `scf.while (%x = %start) : (i32) -> i32 { ... } do { ... }`.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "scf.while", implements(Effects, Loop, RegionBranch), verify = Self::check, patterns(run_once))]
#[syntax(custom)]
pub struct While {
    pub starts: Variadic<Any>,
    pub results: Outputs<Any>,
    pub before: Body,
    pub after: Body,
}

impl While {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let before = only_block(ir, self.before.region(ir), "its first region")?;
        let after = only_block(ir, self.after.region(ir), "its `do` region")?;
        let (condition, last) =
            (ending::<Condition>(ir, before, "its first region")?, ending::<Yield>(ir, after, "its `do` region")?);
        let passed = || ("`scf.condition` passes", operand_types(ir, *condition).skip(1));
        let taken = || ("its first region takes", argument_types(ir, before));
        same_types(ir, ("it starts with", operand_types(ir, *self)), taken())?;
        same_types(ir, passed(), ("its `do` region takes", argument_types(ir, after)))?;
        same_types(ir, passed(), ("the results are", result_types(ir, *self)))?;
        same_types(ir, ("its `do` region yields", operand_types(ir, *last)), taken())
    }
}

impl Effects for While {
    fn effect(&self, ir: &Ir) -> Effect {
        // It may never end.
        self.effect_of_regions(ir).and(Effect::MayTrap)
    }
}

impl Loop for While {
    fn repeated_regions(&self, ir: &Ir) -> Vec<Region> {
        self.regions(ir).collect()
    }
}

impl RegionBranch for While {
    fn edges(&self, known: &Known<'_>) -> Vec<RegionEdge> {
        let count = known.op().operands(known).len();
        let Some(Condition { condition, .. }) = known.op().cast(known) else {
            return vec![RegionEdge::enter(self.before.region(known), 0..count, 0)];
        };
        let (again, leave) = (RegionEdge::enter(self.after.region(known), 1..count, 0), RegionEdge::leave(1..count));
        match known.constant(condition) {
            Some(true) => vec![again],
            Some(false) => vec![leave],
            None => vec![again, leave],
        }
    }
}

/// A loop whose condition never holds is its first region.
fn run_once(op: While, rw: &mut Rewriter<'_>) -> Option<()> {
    let block = op.before.entry(rw)?;
    let last = block.terminator(rw)?.cast::<Condition>(rw)?;
    if last.condition.get(rw).folded(rw).constant::<bool>(rw)? {
        return None;
    }
    let (starts, passed) = (Vec::from_iter(op.starts.iter(rw)), Vec::from_iter(last.values.iter(rw)));
    last.erase(rw);
    Yield::builder(&mut rw.inside(block)).values(passed).build();
    replace_root_by_block(rw, block, &starts)
}

impl CustomSyntax for While {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<Self, Diagnostic> {
        let bindings = if parser.is_next("(") { parser.bindings()? } else { Vec::new() };
        parser.expect(":")?;
        let TypeKind::Function { inputs, results } = parser.ty()?.kind(parser) else {
            return Err("the type of a loop is a function type, like `(i32) -> i32`".into());
        };
        let (inputs, results, mut arguments) = (inputs.to_vec(), results.to_vec(), Arguments::default());
        let starts = bind(parser, bindings, &inputs, &mut arguments)?;
        let op = Self::builder(&mut parser.builder()).starts(starts).results(results).build();
        parser.region(op.before.region(parser), arguments)?;
        parser.expect("do")?;
        parser.region(op.after.region(parser), Arguments::default())?;
        parser.keyword_attributes(*op).map(|()| op)
    }

    fn print(self, printer: &mut OpPrinter<'_, '_>) {
        let ir = printer.ir();
        if let Some(block) = self.before.entry(ir).filter(|_| self.starts.count(ir) > 0) {
            printer.bindings(block.arguments(ir).zip(self.starts.iter(ir))).text(" ");
        }
        printer
            .text(": (")
            .list(operand_types(ir, *self), OpPrinter::ty)
            .text(") -> ")
            .type_list(result_types(ir, *self));
        printer.text(" ").region(self.before.region(ir)).text(" do ").region(self.after.region(ir));
    }
}

/// Ends the first region of a loop. The values go to its `do` region if the condition holds, and else are its results.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "scf.condition", is(Terminator), inside(While))]
#[syntax("``($condition) attr-dict [$values : type($values)]")]
pub struct Condition {
    pub condition: Operand<I1>,
    pub values: Variadic<Any>,
}
