use std::ops::{Deref, DerefMut};

use super::casts::{cast, insert_cast};
use super::types::TypeConverter;
use crate::core::definition::Any;
use crate::core::{Builder, InsertPoint, IntoItem, Ir, Item, Op, Trait, Value};

/// What a pattern edits through: a [`Builder`] that stands before the matched op, the *root*.
///
/// Any edit of the [`Ir`] is allowed. The driver sees each one itself, so none has to be reported.
#[derive(Debug)]
pub struct Rewriter<'a> {
    builder: Builder<'a>,
    root: Op,
    pub(super) conversion: Option<&'a TypeConverter>,
    /// Why the pattern declined, if it said.
    pub(super) reason: Option<String>,
}

impl<'a> Rewriter<'a> {
    #[inline]
    pub(super) fn new(ir: &'a mut Ir, root: Op, conversion: Option<&'a TypeConverter>) -> Self {
        Self { builder: Builder::before(ir, root), root, conversion, reason: None }
    }

    /// The op that the pattern matched.
    pub fn root(&self) -> Op {
        self.root
    }

    /// Says why the pattern does not take the root: `return rw.decline("the length is not known")`.
    ///
    /// If a conversion is left with the op, the reason is a note of its error.
    #[must_use = "return this from the pattern"]
    pub fn decline<T>(&mut self, reason: impl Into<String>) -> Option<T> {
        self.reason = Some(reason.into());
        None
    }

    /// Replaces the root's one result by `item`, and erases the root. A Rust number takes the result's type.
    #[track_caller]
    pub fn replace_root(&mut self, item: impl IntoItem<Any>) {
        let item = item.into_item(self);
        let mut results = self.root.results(self);
        match (item, results.next(), results.next(), self.conversion) {
            (Item::Value(value), Some(result), None, None) => {
                value.inherit_name(self, result);
                self.finish_replacing(&[item]);
            }
            _ => self.replace_root_results(&[item]),
        }
    }

    /// Replaces each of the root's results, and erases it.
    ///
    /// In a conversion, items of another type are cast back, and a result whose type is split takes an item for each part.
    #[track_caller]
    pub fn replace_root_results(&mut self, items: &[Item]) {
        let root = self.root;
        let mut items = smallvec::SmallVec::<[Item; 2]>::from_slice(items);
        if self.conversion.is_some() {
            items = self.cast_back(&items).into();
        } else {
            for (item, result) in items.iter_mut().zip(root.results(self)) {
                *item = item.or_typed(self, result.ty(self));
                match *item {
                    Item::Value(value) => value.inherit_name(self, result),
                    Item::Constant(_) if !result.is_used(self) => {}
                    Item::Constant(constant) => {
                        *item = self.materialize(root, constant, InsertPoint::Before(root)).map_or(*item, Item::Value);
                    }
                }
            }
        }
        self.finish_replacing(&items);
    }

    #[inline]
    #[track_caller]
    fn finish_replacing(&mut self, items: &[Item]) {
        let root = self.root;
        if self.point() == InsertPoint::Before(root) {
            let after = InsertPoint::after(self, root);
            self.set_point(after);
        }
        root.replace(self, items);
    }

    /// For each of the root's results, an item of its old type.
    #[track_caller]
    fn cast_back(&mut self, mut items: &[Item]) -> Vec<Item> {
        let results = self.root.results(self);
        let part_count: usize = results.clone().map(|result| self.parts_of(result.ty(self)).len()).sum();
        let is_in_parts = items.len() == part_count;
        assert!(
            is_in_parts || items.len() == results.len(),
            "the results of `{}` become {part_count} values, but {} are given",
            self.root.name(self),
            items.len()
        );
        let mut wholes = Vec::new();
        for result in results {
            let count = if is_in_parts { self.parts_of(result.ty(self)).len() } else { 1 };
            wholes.push(self.join(&items[..count], result));
            items = &items[count..];
        }
        wholes
    }

    fn join(&mut self, parts: &[Item], result: Value) -> Item {
        let (ty, mut parts) = (result.ty(self), parts.to_vec());
        for (part, part_type) in parts.iter_mut().zip(self.parts_of(ty)) {
            *part = part.or_typed(self, part_type);
            if let Item::Value(value) = *part {
                value.inherit_name(self, result);
            }
        }
        // Users that are still to be converted would turn a bare constant back into the root.
        if matches!(parts[..], [Item::Constant(_)]) && self.root.has(self, Trait::Constant) && result.is_used(self) {
            insert_cast(self, &parts, &[ty])[0]
        } else {
            cast(self, &parts, &[ty])[0]
        }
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
