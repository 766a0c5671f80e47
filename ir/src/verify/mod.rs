//! The verifier. IR that passes has these properties:
//!
//! - Each registered op fits its definition: its types, its parent, and its own `verify` function. Its dialect lists
//!   it, and its constant operands suit their types.
//! - In a region with control flow, each block ends in one terminator, branches stay in the region, never
//!   lead to its entry, and pass the arguments that their targets take.
//! - Phis come first in their block and list each predecessor exactly once.
//! - Each use sees its definition: from the same region or one around it, not across an isolated op, and
//!   only where the definition dominates it, unless the use cannot run or the region is a symbol table.
//! - Each symbol is unique in its table, and each reference in a registered op's fields finds one.

mod control_flow;
mod definition;
mod dominance;
mod known_good;

use std::sync::atomic::Ordering::Relaxed;

pub(crate) use definition::{first_own_fault, fits_table};

use crate::core::definition::{OpDef, RegionKind};
use crate::core::graph::Glance;
use crate::core::parallel::map_pieces;
use crate::core::{Builder, Diagnostic, Diagnostics, Ir, Op, Operation, Trait, limits};

impl Ir {
    /// Checks the root and all that it holds, and reports every fault with its place. Valid IR that has not been edited since
    /// is not checked again.
    #[track_caller]
    pub fn verify(&self) -> Result<(), Diagnostics> {
        if self.verified.load(Relaxed) != self.revision() {
            self.root().verify(self)?;
            self.verified.store(self.revision(), Relaxed);
        }
        Ok(())
    }
}

impl Op {
    /// Checks this op and all that it holds, and reports every fault with its place.
    #[track_caller]
    pub fn verify(self, ir: &Ir) -> Result<(), Diagnostics> {
        let mut verifier = Verifier::new(ir);
        verifier.symbol(self);
        limits::with_stack(|| verifier.op(self));
        let children: Vec<Op> = self.regions(ir).flat_map(|region| region.ops(ir)).collect();
        let check = |children: &[Op]| {
            let mut verifier = Verifier::new(ir);
            children.iter().flat_map(|child| child.walk(ir)).for_each(|op| verifier.op(op));
            (verifier.faults, verifier.unfinished)
        };
        let mut add = |(faults, unfinished)| {
            verifier.faults.extend::<Vec<_>>(faults);
            verifier.unfinished.extend::<Vec<_>>(unfinished);
        };
        // Inside control flow the pieces would each need the region's dominator tree.
        if self.regions(ir).any(|region| region.has_control_flow(ir)) {
            add(limits::with_stack(|| check(&children)));
        } else {
            map_pieces(&children, check).into_iter().for_each(add);
        }
        Diagnostics::from_iter(verifier.faults.into_iter().chain(verifier.unfinished)).into_result()
    }
}

impl Builder<'_> {
    /// Builds an op with `build` and checks it against its definition at once. A faulty op is erased.
    ///
    /// What depends on other ops, such as dominance or a phi's predecessors, is left to [`Ir::verify`].
    #[track_caller]
    pub fn checked<T: Operation>(&mut self, build: impl FnOnce(&mut Self) -> T) -> Result<T, Diagnostic> {
        let op = build(self);
        let Some(fault) = first_own_fault(self, *op, T::definition()) else { return Ok(op) };
        op.erase(self);
        Err(fault)
    }
}

struct Verifier<'i> {
    ir: &'i Ir,
    faults: Vec<Diagnostic>,
    /// Blocks without a terminator. They are reported last, since a file being written has them beside its real fault.
    unfinished: Vec<Diagnostic>,
    trees: dominance::Trees,
    known_good: known_good::KnownGood,
}

impl<'i> Verifier<'i> {
    fn new(ir: &'i Ir) -> Self {
        Self {
            ir,
            faults: Vec::new(),
            unfinished: Vec::new(),
            trees: dominance::Trees::default(),
            known_good: Default::default(),
        }
    }

    #[cold]
    fn fault(&mut self, op: Op, message: impl std::fmt::Display) {
        self.faults.push(invalid(self.ir, op, message.to_string().into()));
    }

    fn op(&mut self, op: Op) {
        let ir = self.ir;
        let glance = op.glance(ir);
        if let Some(definition) = op.definition(ir) {
            self.against_definition(op, definition, glance.as_ref());
        } else if let Some(definition) = op.is_malformed(ir).then(|| ir.registry().op(&op.name(ir))).flatten() {
            let fault = op.to_parts(ir).to_state(ir, definition).err();
            self.fault(op, fault.unwrap_or_else(|| "it was created with the wrong shape; create it anew".into()));
        }
        if !glance.as_ref().is_some_and(|glance| glance.sees_its_operands) {
            self.operands(op);
        }
        if glance.is_none_or(|glance| glance.may_have_blocks_or_regions) {
            self.successors(op);
            if op.regions(ir).len() > 0 {
                self.regions(op);
            }
        }
    }

    #[inline]
    fn against_definition(&mut self, op: Op, definition: &'static OpDef, glance: Option<&Glance>) {
        let ir = self.ir;
        let report = &mut |fault| self.faults.push(invalid(ir, op, fault));
        let is_known = glance.is_some_and(|glance| {
            self.known_good.contains(definition, &glance.signature)
                && (!glance.has_interned_operand || definition::constants_suit(ir, op))
        });
        // The author's own functions may rely on the table.
        if is_known || definition::fits_table(ir, op, definition, report) {
            definition::check_own_rules(ir, op, definition, report);
            if let Some(glance) = glance.filter(|_| !is_known && !ir.registry().leaves_out(definition)) {
                self.known_good.insert(definition, &glance.signature);
            }
        }
        if !is_known && ir.registry().leaves_out(definition) {
            let dialect = definition.dialect();
            self.fault(op, format_args!("the dialect `{dialect}` does not list it; add it to `ops` in `dialect!`"));
        }
        if glance.map_or_else(|| op.may_refer_to_symbols(ir), |glance| glance.refers_to_symbols) {
            self.references(op);
        }
    }

    fn references(&mut self, op: Op) {
        let ir = self.ir;
        op.for_each_broken_reference(ir, |reference, kind| {
            let wanted = kind.map_or("symbol".to_owned(), |kind| format!("`{}`", kind.name()));
            self.fault(
                op,
                format_args!(
                    "there is no {wanted} called `{}`",
                    reference.with_type(ir, crate::core::Type::NONE).display(ir)
                ),
            );
        });
    }

    fn symbol(&mut self, op: Op) {
        let ir = self.ir;
        let Some(table) = op.parent_region(ir).filter(|region| region.kind(ir) == RegionKind::SymbolTable) else {
            return;
        };
        if let Some(name) = op.symbol_name(ir)
            && let Some(first) = table.lookup(ir, name).filter(|&first| first != op)
        {
            let fault = Diagnostic::error(op.location(ir), format!("`@{}` is defined twice", name.text(ir)));
            self.faults.push(fault.with_note(first.location(ir), "it is first defined here"));
        }
    }

    fn regions(&mut self, op: Op) {
        let ir = self.ir;
        if is_first_too_deep(ir, op) {
            self.faults.push(Diagnostic::error(op.location(ir), limits::too_deep("regions")));
        }
        if op.has(ir, Trait::Isolated) {
            self.trees.forget_all_but(ir, op);
        }
        for region in op.regions(ir) {
            if matches!(region.kind(ir), RegionKind::Sequence | RegionKind::SymbolTable)
                && (region.entry(ir).is_none() || region.entry(ir) != region.last_block(ir))
            {
                self.fault(op, "a region without control flow must be one block");
            }
            if region.kind(ir) == RegionKind::SymbolTable {
                region.ops(ir).for_each(|member| self.symbol(member));
            }
            region.blocks(ir).for_each(|block| self.block(op, region, block));
        }
    }
}

/// Whether the op's regions are the first past [`limits::NESTING`]. The outermost of a kind, like the root, is not
/// counted.
fn is_first_too_deep(ir: &Ir, op: Op) -> bool {
    let depth = op.ancestors(ir).count();
    let kind = |op: Op| op.definition(ir).filter(|definition| !definition.parents.is_empty());
    let is_alike = |outer: &Op| kind(*outer) == kind(op);
    depth > limits::NESTING
        && (depth + 1 == limits::REGION_DEPTH || op.ancestors(ir).filter(is_alike).count() == limits::NESTING + 1)
}

fn invalid(ir: &Ir, op: Op, mut fault: Diagnostic) -> Diagnostic {
    fault.message = format!("invalid `{}`: {}", op.name(ir), fault.message);
    let places = std::iter::once(op).chain(op.ancestors(ir)).map(|op| op.location(ir));
    places.fold(fault, Diagnostic::or_at)
}
