//! Keeps the counter of `for (int i = …; i < n; i++)` in 64 bits, so that no round has to extend it for `a[i]`.
//!
//! A counter that is less than something cannot overflow by adding 1, so nothing need be assumed.

use irloom::analysis::{DominatorTree, Loops};
use irloom::prelude::*;

use crate::calico::ir::*;

struct Counter {
    phi: Phi,
    test: ICmp,
    /// Where the test leads if it fails.
    exit: Block,
    /// The ops that extend it, or its sum with this number.
    extensions: Vec<(Op, i64)>,
}

fn extensions_of(ir: &Ir, value: Value) -> impl Iterator<Item = Op> {
    value.users(ir).filter(|user| user.cast::<SExt>(ir).is_some_and(|extension| extension.result.ty(ir) == Type::I64))
}

impl Counter {
    fn of(ir: &Ir, header: Block) -> Option<Self> {
        let branch = header.terminator(ir)?.cast::<CondBranch>(ir)?;
        let test = branch.condition.defined_by::<ICmp>(ir)?;
        let phi = test.lhs.defined_by::<Phi>(ir).filter(|phi| phi.block(ir) == Some(header))?;
        if test.predicate.get(ir) != IntPredicate::Slt || phi.result.ty(ir) != Type::I32 {
            return None;
        }
        let narrow = phi.result.value(ir);
        let sums = narrow.users(ir).filter_map(|user| user.cast::<Add>(ir));
        let sums = sums.filter_map(|sum| Some((sum.result.value(ir), sum.rhs.constant::<i32>(ir)?.into())));
        let extended = |(value, offset)| extensions_of(ir, value).map(move |op| (op, offset));
        let extensions = Vec::from_iter(sums.chain([(narrow, 0)]).flat_map(extended));
        (!extensions.is_empty()).then(|| Self { phi, test, exit: branch.if_false.get(ir), extensions })
    }

    fn widen(mut self, ir: &mut Ir, tree: &DominatorTree, loops: &Loops) -> Option<()> {
        let (header, narrow) = (self.phi.block(ir)?, self.phi.result.value(ir));
        let pairs = Vec::from_iter(self.phi.incoming(ir));
        let is_step = |item: Item| {
            item.defined_by::<Add>(ir)
                .is_some_and(|step| step.lhs.get(ir) == narrow.into() && step.rhs.constant(ir) == Some(1))
        };
        let counts = pairs.iter().all(|&(item, from)| !loops.contains(header, from) || is_step(item));
        if loops.innermost(header) != Some(header) || loops.contains(header, self.exit) || !counts {
            return None;
        }
        // The values that it has in the loop after the test, where a sum that stays in range can be made in 64 bits.
        let starts = pairs.iter().filter(|pair| !loops.contains(header, pair.1));
        let least = starts.map(|pair| pair.0.constant(ir).unwrap_or(i32::MIN)).min()?;
        let most = i64::from(self.test.rhs.constant(ir).unwrap_or(i32::MAX)) - 1;
        self.extensions.retain(|&(extension, offset)| {
            let has_passed = extension.block(ir).is_some_and(|own| own != header && loops.contains(header, own));
            offset == 0 || has_passed && [least.into(), most].iter().all(|end| i32::try_from(end + offset).is_ok())
        });
        if self.extensions.is_empty() {
            return None;
        }
        let above = tree.immediate_dominator(header)?.terminator(ir)?;
        let extended = |ir: &mut Ir, before: Op, item: Item| match item.constant::<i32>(ir) {
            Some(number) => Item::from(Attribute::int(ir, number, Type::I64)),
            None => CastKind::SExt.build(&mut Builder::before(ir, before), item, Type::I64).into(),
        };
        let wide = Phi::build(&mut Builder::before(ir, *self.phi), Type::I64);
        let value = wide.result.value(ir);
        value.inherit_name(ir, narrow);
        for (item, from) in pairs {
            let end = from.terminator(ir)?;
            let item = match loops.contains(header, from) {
                true => Add::build(&mut Builder::before(ir, end), value, 1).result.value(ir).into(),
                false => extended(ir, end, item),
            };
            wide.add_incoming(ir, item, from);
        }
        let limit = self.test.rhs.get(ir);
        let home = limit.as_value().and_then(|limit| limit.block(ir));
        if home.is_none_or(|home| home != header && tree.dominates(home, header)) {
            let limit = extended(ir, above, limit);
            self.test.lhs.set(ir, value);
            self.test.rhs.set(ir, limit);
        }
        for (extension, offset) in self.extensions {
            let b = &mut Builder::before(ir, extension);
            let sum = if offset == 0 { value } else { Add::build(b, value, offset).result.value(b) };
            extension.replace(ir, &[sum.into()]);
        }
        let (point, location) = (header.after_phis(ir), self.phi.location(ir));
        let cut = CastKind::Trunc.build(Builder::new(ir, point).set_location(location), value.into(), Type::I32);
        self.phi.replace(ir, &[cut.into()]);
        Some(())
    }
}

pub(super) fn widen_counters(ir: &mut Ir, body: Region) -> usize {
    let headers = Vec::from_iter(body.blocks(ir).filter(|&block| Counter::of(ir, block).is_some()));
    if headers.is_empty() {
        return 0;
    }
    let (tree, loops) = (ir.analysis::<DominatorTree>(body), ir.analysis::<Loops>(body));
    // One loop's counter may be the start or the limit of the next, so each is looked at again.
    headers.into_iter().filter_map(|header| Counter::of(ir, header)?.widen(ir, &tree, &loops)).count()
}
