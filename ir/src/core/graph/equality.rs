//! Structural equality.

use super::storage::{AttributeEntry, FIELD, OP_NAME};
use super::{Ir, Item, Mapping, Op, Value};
use crate::core::constant::Translator;
use crate::core::{Attribute, Name};

impl Op {
    /// Whether it is the same as `other` in all but locations and the names of values and blocks.
    ///
    /// The two may live in different IRs and contexts. What they use from outside must be identical.
    #[track_caller]
    pub fn is_structurally_equal(self, ir: &Ir, other: Op, other_ir: &Ir) -> bool {
        let mut comparison = Comparison {
            left: ir,
            right: other_ir,
            translator: Translator::between(ir, other_ir),
            mapping: Mapping::new(),
        };
        // Once every pair of ops has the same regions, blocks and op counts, the two walks stay in step.
        let pairs = self.walk(ir).zip(other.walk(other_ir));
        pairs.clone().all(|(a, b)| comparison.same_nodes(a, b)) && { pairs }
            .all(|(a, b)| comparison.same_references(a, b))
    }

    /// Equal for ops of one IR that have the same attributes, in any order.
    pub(crate) fn attribute_digest(self, ir: &Ir) -> u64 {
        self.entries(ir).iter().fold(0u64, |sum, entry| {
            sum.wrapping_add((u64::from(entry.key) * 2 + 1).wrapping_mul(entry.value.0.into()))
        })
    }

    /// Whether it has the same name, attributes and operand groups as `other`, in the same IR.
    #[track_caller]
    pub(crate) fn has_same_kind_and_attributes(self, ir: &Ir, other: Op) -> bool {
        same_labels(ir, self, ir, other, &mut None)
    }
}

fn same_labels(left: &Ir, a: Op, right: &Ir, b: Op, translator: &mut Option<Translator>) -> bool {
    let ends = |ir, op: Op| Ir::extra(ir, op).map_or(&[][..], |extra| extra.ends());
    let (own, theirs) = (a.entries(left), b.entries(right));
    let is_matched = |(position, &AttributeEntry { mut key, mut value }): (usize, &AttributeEntry)| {
        if let Some(translator) = translator {
            value =
                if key == OP_NAME { Attribute(translator.name(Name(value.0)).0) } else { translator.attribute(value) };
            key = if key < FIELD { translator.name(Name(key)).0 } else { key };
        }
        theirs[position..].iter().chain(&theirs[..position]).any(|entry| entry.key == key && entry.value == value)
    };
    left.op_data(a).definition == right.op_data(b).definition
        && own.len() == theirs.len()
        && own.iter().enumerate().all(is_matched)
        && ends(left, a) == ends(right, b)
}

struct Comparison<'a> {
    left: &'a Ir,
    right: &'a Ir,
    translator: Option<Translator>,
    mapping: Mapping,
}

fn all_pairs<T>(
    mut left: impl Iterator<Item = T>,
    mut right: impl Iterator<Item = T>,
    mut same: impl FnMut(T, T) -> bool,
) -> bool {
    left.all(|a| right.next().is_some_and(|b| same(a, b))) && right.next().is_none()
}

impl Comparison<'_> {
    fn same_values(&mut self, a: Value, b: Value) -> bool {
        self.mapping.map_value(a, b);
        let ty = a.ty(self.left);
        self.translator.as_mut().map_or(ty, |translator| translator.ty(ty)) == b.ty(self.right)
    }

    fn same_nodes(&mut self, a: Op, b: Op) -> bool {
        let (left, right) = (self.left, self.right);
        same_labels(left, a, right, b, &mut self.translator)
            && all_pairs(a.results(left), b.results(right), |a, b| self.same_values(a, b))
            && all_pairs(a.regions(left), b.regions(right), |a, b| {
                all_pairs(a.blocks(left), b.blocks(right), |a, b| {
                    self.mapping.map_block(a, b);
                    a.ops(left).count() == b.ops(right).count()
                        && all_pairs(a.arguments(left), b.arguments(right), |a, b| self.same_values(a, b))
                })
            })
    }

    fn same_references(&mut self, a: Op, b: Op) -> bool {
        let (left, right) = (self.left, self.right);
        all_pairs(a.block_references(left), b.block_references(right), |a, b| self.mapping.block(a) == b)
            && all_pairs(a.operands(left), b.operands(right), |a, b| match (a, &mut self.translator) {
                (Item::Constant(constant), Some(translator)) => Item::Constant(translator.attribute(constant)) == b,
                _ => self.mapping.item(a) == b,
            })
    }
}
