use std::borrow::Cow;

use super::storage::{ERASED_OP, OpData};
use super::{Block, Ir, Item, Op, Region, Value};
use crate::core::definition::{MALFORMED, OpDef};
use crate::core::{Location, OpSet, Trait};

impl Ir {
    pub(super) fn op_name(&self, data: &OpData) -> Cow<'_, str> {
        self.opaque_name(data).map_or(data.definition.name().into(), |name| name.text(self))
    }

    /// `op` as the interface `I`, such as `dyn Fold`, if it implements it or has had it attached.
    ///
    /// [`Ir::ask`] does the same without the box.
    #[track_caller]
    pub fn interface<I: ?Sized + 'static>(&self, op: Op) -> Option<Box<I>> {
        let definition = self.op_data(op).definition;
        let boxed = definition.caster().map(|caster| caster.boxed).or_else(|| self.registry().attached(definition));
        boxed.map(|boxed| boxed(op))
    }

    /// What `question` makes of `op` as the interface `I`, if it implements it or has had it attached.
    ///
    /// ```
    /// # use irloom::prelude::*;
    /// use irloom::interfaces::Discardable;
    ///
    /// let ir = Ir::parse(&Context::new(Registry::new()), "")?;
    /// assert_eq!(ir.ask::<dyn Discardable, _>(ir.root(), |symbol| symbol.is_discardable(&ir)), None);
    /// # Ok::<(), Diagnostics>(())
    /// ```
    #[inline]
    #[track_caller]
    pub fn ask<I: ?Sized + 'static, R>(&self, op: Op, mut question: impl FnMut(&I) -> R) -> Option<R> {
        let definition = self.op_data(op).definition;
        let Some(caster) = definition.caster::<I>() else {
            return self.registry().attached(definition).map(|boxed| question(&*boxed(op)));
        };
        let mut answer = None;
        (caster.lend)(op, &mut |interface| answer = Some(question(interface)));
        answer
    }
}

impl Op {
    /// Its full name, as in `calico.add`.
    #[track_caller]
    pub fn name(self, ir: &Ir) -> Cow<'_, str> {
        ir.op_name(ir.op_data(self))
    }

    /// Its definition, unless it is unregistered, or was read with a shape that the definition forbids.
    #[inline]
    #[track_caller]
    pub fn definition(self, ir: &Ir) -> Option<&'static OpDef> {
        Some(ir.op_data(self).definition).filter(|definition| !definition.is_opaque())
    }

    pub(crate) fn is_malformed(self, ir: &Ir) -> bool {
        ir.op_data(self).definition == &MALFORMED
    }

    /// A typed view, if the op is a `T`.
    #[inline]
    #[track_caller]
    pub fn cast<T: OpSet>(self, ir: &Ir) -> Option<T> {
        T::select(ir.op_data(self).definition, self)
    }

    /// Whether the op is a `T`.
    #[inline]
    #[track_caller]
    pub fn is<T: OpSet>(self, ir: &Ir) -> bool {
        self.cast::<T>(ir).is_some()
    }

    /// Whether it has the trait. An unregistered op has none.
    #[inline]
    #[track_caller]
    pub fn has(self, ir: &Ir, wanted: Trait) -> bool {
        ir.op_data(self).definition.has(wanted)
    }

    /// Whether its operands are paired with predecessor blocks.
    #[inline]
    #[track_caller]
    pub fn is_phi(self, ir: &Ir) -> bool {
        ir.op_data(self).definition.is_phi()
    }

    /// Whether it has been erased. This is the one question that an erased op answers.
    #[inline]
    #[track_caller]
    pub fn is_erased(self, ir: &Ir) -> bool {
        ir.check_owner(self.ir, "an op");
        ir.ops[self.index].order == ERASED_OP
    }

    /// Where it came from.
    #[inline]
    #[track_caller]
    pub fn location(self, ir: &Ir) -> Location {
        ir.op_data(self).location
    }

    /// Says where it came from.
    #[track_caller]
    pub fn set_location(self, ir: &mut Ir, location: Location) {
        ir.op_data(self);
        ir.ops[self.index].location = location;
    }

    /// The block that holds it, unless it is detached.
    #[inline]
    #[track_caller]
    pub fn block(self, ir: &Ir) -> Option<Block> {
        ir.block(ir.op_data(self).block)
    }

    /// The region that holds it.
    #[inline]
    #[track_caller]
    pub fn parent_region(self, ir: &Ir) -> Option<Region> {
        self.block(ir)?.parent_region(ir)
    }

    /// The op whose region holds it.
    #[inline]
    #[track_caller]
    pub fn parent(self, ir: &Ir) -> Option<Op> {
        self.parent_region(ir)?.parent(ir)
    }

    /// The ops around it, from its parent outwards.
    #[track_caller]
    pub fn ancestors(self, ir: &Ir) -> impl Iterator<Item = Op> + Clone + '_ {
        std::iter::successors(self.parent(ir), |op| op.parent(ir))
    }

    /// The nearest `T` around it.
    #[track_caller]
    pub fn enclosing<T: OpSet>(self, ir: &Ir) -> Option<T> {
        self.ancestors(ir).find_map(|op| op.cast(ir))
    }

    /// The op after it in its block.
    #[inline]
    #[track_caller]
    pub fn next(self, ir: &Ir) -> Option<Op> {
        ir.op(ir.op_data(self).next)
    }

    /// The op before it in its block.
    #[inline]
    #[track_caller]
    pub fn previous(self, ir: &Ir) -> Option<Op> {
        ir.op(ir.op_data(self).previous)
    }

    /// Its results. The iterator does not borrow the IR.
    #[inline]
    #[track_caller]
    pub fn results(self, ir: &Ir) -> impl ExactSizeIterator<Item = Value> + DoubleEndedIterator + Clone + use<> {
        ir.op_data(self).results.ids().map(move |index| Value { index, ir: self.ir })
    }

    /// The result with this index.
    #[inline]
    #[track_caller]
    pub fn result(self, ir: &Ir, index: usize) -> Value {
        match self.results(ir).nth(index) {
            Some(result) => result,
            None => self.lacks(ir, "result", index),
        }
    }

    /// Whether any of its results is used.
    #[inline]
    #[track_caller]
    pub fn is_used(self, ir: &Ir) -> bool {
        self.results(ir).any(|result| result.is_used(ir))
    }

    /// Its regions.
    #[inline]
    #[track_caller]
    pub fn regions(self, ir: &Ir) -> impl ExactSizeIterator<Item = Region> + DoubleEndedIterator + Clone + '_ {
        let regions: &[u32] = ir.extra(self).map_or(&[], |extra| extra.regions());
        regions.iter().map(move |&index| Region { index, ir: self.ir })
    }

    /// The region with this index.
    #[inline]
    #[track_caller]
    pub fn region(self, ir: &Ir, index: usize) -> Region {
        match ir.extra(self).and_then(|extra| extra.regions().get(index)) {
            Some(&index) => Region { index, ir: self.ir },
            None => self.lacks(ir, "region", index),
        }
    }

    /// Replaces the uses of each result by one of `items`, and erases the op.
    ///
    /// # Panics
    /// Unless there is one item for each result.
    #[track_caller]
    pub fn replace(self, ir: &mut Ir, items: &[Item]) {
        let results = self.results(ir);
        assert!(results.len() == items.len(), "`{}` has {} results, not {}", self.name(ir), results.len(), items.len());
        for (result, &item) in results.zip(items) {
            result.replace_all_uses(ir, item);
        }
        self.erase(ir);
    }

    #[cold]
    #[track_caller]
    pub(super) fn lacks(self, ir: &Ir, what: &str, index: usize) -> ! {
        panic!("`{}` has no {what} {index}", self.name(ir));
    }
}
