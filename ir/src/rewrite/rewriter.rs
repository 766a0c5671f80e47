use std::ops::{Deref, DerefMut};

use super::types::TypeConverter;
use crate::core::builtin::UnrealizedCast;
use crate::core::definition::Any;
use crate::core::{Builder, InsertPoint, IntoItem, Ir, Item, Op, Region, Trait, Type, Value};

/// What a pattern edits through: a [`Builder`] that stands before the matched op, the *root*.
///
/// Any edit of the [`Ir`] is allowed. The driver sees each one itself, so none has to be reported.
#[derive(Debug)]
pub struct Rewriter<'a> {
    builder: Builder<'a>,
    root: Op,
    conversion: Option<&'a TypeConverter>,
}

impl<'a> Rewriter<'a> {
    pub(super) fn new(ir: &'a mut Ir, root: Op, conversion: Option<&'a TypeConverter>) -> Self {
        Self { builder: Builder::before(ir, root), root, conversion }
    }

    /// The op that the pattern matched.
    pub fn root(&self) -> Op {
        self.root
    }

    /// Replaces the root's one result by `item`, and erases the root. A Rust number takes the result's type.
    #[track_caller]
    pub fn replace_root(&mut self, item: impl IntoItem<Any>) {
        let item = item.into_item(self);
        self.replace_root_results(&[item]);
    }

    /// Replaces each of the root's results, and erases it. In a conversion, items of another type are cast back.
    #[track_caller]
    pub fn replace_root_results(&mut self, items: &[Item]) {
        let (root, mut items) = (self.root, smallvec::SmallVec::<[Item; 2]>::from_slice(items));
        for (item, result) in items.iter_mut().zip(root.results(self)) {
            let ty = result.ty(self);
            *item = item.or_typed(self, self.converted_type(ty));
            match (*item, self.conversion) {
                (Item::Value(value), _) => value.inherit_name(self, result),
                (Item::Constant(_), _) if !result.is_used(self) => {}
                (Item::Constant(constant), None) => {
                    *item = self.materialize(root, constant, InsertPoint::Before(root)).map_or(*item, Item::Value);
                }
                // Users that are still to be converted would turn the constant back into the root.
                (Item::Constant(_), Some(_)) if root.has(self, Trait::Constant) => {
                    *item = cast_many(self, &[*item], &[ty])[0]
                }
                (Item::Constant(_), Some(_)) => {}
            }
            if self.conversion.is_some() {
                *item = cast(self, *item, ty);
            }
        }
        if self.point() == InsertPoint::Before(root) {
            let after = InsertPoint::after(self, root);
            self.set_point(after);
        }
        root.replace(self, &items);
    }

    /// Replaces each of the root's results by that of `op`, and erases the root.
    #[track_caller]
    pub fn replace_root_with_op(&mut self, op: Op) {
        let results: smallvec::SmallVec<[Item; 2]> = op.results(self).map(Item::Value).collect();
        self.replace_root_results(&results);
    }

    /// Erases the root, whose results must be unused.
    #[track_caller]
    pub fn erase_root(&mut self) {
        self.root.erase(self);
    }

    /// Tries `attempt` on the root's first two operands, and if the root is commutative on them swapped.
    #[track_caller]
    pub fn either_order<T>(&self, mut attempt: impl FnMut(Item, Item) -> Option<T>) -> Option<T> {
        let (first, second) = (self.root.operand(self, 0), self.root.operand(self, 1));
        attempt(first, second).or_else(|| self.root.has(self, Trait::Commutative).then(|| attempt(second, first))?)
    }

    /// What `ty` becomes in the running [`Conversion`](super::Conversion); outside one, itself.
    pub fn converted_type(&self, ty: Type) -> Type {
        self.conversion.map_or(ty, |conversion| conversion.converted_type(self, ty))
    }

    /// `item` with its converted type. The cast that this may insert goes once the item's own op is converted.
    pub fn converted(&mut self, item: Item) -> Item {
        self.converted_at(item, self.point())
    }

    /// Each of the root's operands, [converted](Rewriter::converted).
    #[track_caller]
    pub fn converted_operands(&mut self) -> Vec<Item> {
        Vec::from_iter(self.root.operands(self)).into_iter().map(|item| self.converted(item)).collect()
    }

    fn converted_at(&mut self, item: Item, point: InsertPoint) -> Item {
        match item.as_constant().zip(self.conversion) {
            Some((constant, conversion)) => conversion.convert_constant(self, constant).into(),
            None => {
                let (ty, location) = (self.converted_type(item.ty(self)), self.location());
                cast(Builder::new(self, point).set_location(location), item, ty)
            }
        }
    }

    /// Moves the blocks of `from` to the end of `into`, converting the types of their arguments and phis.
    #[track_caller]
    pub fn move_converted_blocks(&mut self, from: Region, into: Region) {
        for block in from.blocks(self).collect::<Vec<_>>() {
            block.move_to_end(self, into);
            let phis: Vec<Op> = block.phis(self).collect();
            for value in block.arguments(self).chain(phis.iter().flat_map(|phi| phi.results(self))).collect::<Vec<_>>()
            {
                let point = block.after_phis(self);
                self.retype(value, point);
            }
            let passed = block.branches(self).flat_map(|branch| {
                branch
                    .op
                    .successor_arguments(self, branch.index)
                    .into_iter()
                    .flatten()
                    .map(move |index| (branch.op, index, InsertPoint::Before(branch.op)))
            });
            let at_end =
                |from: crate::core::Block| from.terminator(self).map_or(InsertPoint::End(from), InsertPoint::Before);
            let incoming = phis.iter().flat_map(|&phi| {
                phi.incoming(self).enumerate().map(move |(index, (_, from))| (phi, index, at_end(from)))
            });
            for (op, index, point) in passed.chain(incoming).collect::<Vec<_>>() {
                let item = self.converted_at(op.operand(self, index), point);
                op.set_operand(self, index, item);
            }
        }
    }

    /// Gives `value` its converted type, and its users a cast back at `point`.
    fn retype(&mut self, value: Value, point: InsertPoint) {
        let (old, new) = (value.ty(self), self.converted_type(value.ty(self)));
        if old != new {
            let uses: Vec<_> = value.uses(self).collect();
            value.set_type(self, new);
            let back = cast(&mut Builder::new(self, point), value.into(), old);
            uses.into_iter().for_each(|found| found.op.set_operand(self, found.index, back));
        }
    }
}

fn cast(builder: &mut Builder<'_>, item: Item, ty: Type) -> Item {
    if item.ty(builder) == ty {
        return item;
    }
    cast_many(builder, &[item], &[ty])[0]
}

fn cast_many(builder: &mut Builder<'_>, items: &[Item], types: &[Type]) -> Vec<Item> {
    let cast = UnrealizedCast::builder(builder).inputs(items.iter().copied()).outputs(types.iter().copied()).build();
    cast.results(builder).map(Item::Value).collect()
}

impl<'a> Deref for Rewriter<'a> {
    type Target = Builder<'a>;

    #[inline]
    fn deref(&self) -> &Builder<'a> {
        &self.builder
    }
}

impl DerefMut for Rewriter<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.builder
    }
}
