//! The state of a lowering, and the choice of who lowers an op.

use std::collections::BTreeSet;

use irloom::prelude::*;

use super::emitter::Emitter;
use super::types::{highest_rank, number_type};
use crate::calico::IntPredicate;
use crate::standard::running::Indices;
use crate::standard::scalar::{Meaning, Scalar};
use crate::standard::{index, vector};

pub(super) struct Lowering<'a> {
    pub(super) ir: &'a Ir,
    pub(super) emit: &'a Emitter,
    pub(super) highest_rank: usize,
    /// The symbols that must leave their name to the C library.
    pub(super) renamed: &'a BTreeSet<String>,
    /// The symbols that the code so far refers to.
    pub(super) is_needed: SideTable<Op, bool>,
    /// Where this function stores its results, if they have several parts.
    pub(super) result_record: Option<Item>,
    values: SideTable<Value, Vec<Item>>,
}

/// The parts of an op's results, or `None` if the op is another's to lower.
pub(super) type Lowered = Result<Option<Vec<Item>>, Diagnostic>;

impl<'a> Lowering<'a> {
    pub(super) fn new(ir: &'a Ir, emit: &'a Emitter, renamed: &'a BTreeSet<String>) -> Self {
        let (is_needed, values) = (SideTable::new(), SideTable::new());
        Self { ir, emit, highest_rank: highest_rank(ir), renamed, is_needed, result_record: None, values }
    }

    /// The parts of each item, in one list.
    pub(super) fn parts(&self, items: impl IntoIterator<Item = Item>) -> Vec<Item> {
        let mut parts = Vec::new();
        for item in items {
            match item {
                Item::Value(value) => parts.extend(&self.values[value]),
                Item::Constant(constant) => {
                    parts.extend(Scalar::from_constant(self.ir, constant).map(|number| Item::from(self.number(number))))
                }
            }
        }
        parts
    }

    /// The only part of a number or a function.
    pub(super) fn part(&self, item: Item) -> Item {
        self.parts([item])[0]
    }

    pub(super) fn number(&self, number: Scalar) -> Attribute {
        match number_type(number.format()) {
            ty if ty.is_float() => number.to_constant(self.ir, ty),
            ty => Attribute::int(self.ir, number.signed(), ty),
        }
    }

    /// Deals out `parts` to `values`.
    pub(super) fn define(&mut self, values: impl Iterator<Item = Value>, mut parts: &[Item]) -> Result<(), Diagnostic> {
        for value in values {
            let (own, rest) = parts.split_at(self.part_types([value.ty(self.ir)])?.len());
            if let (&[only], Some(name)) = (own, value.name(self.ir)) {
                self.emit.set_name(only, name);
            }
            (self.values[value], parts) = (own.to_vec(), rest);
        }
        Ok(())
    }

    pub(super) fn result_types(&self, op: Op) -> Result<Vec<Type>, Diagnostic> {
        self.part_types(op.results(self.ir).map(|result| result.ty(self.ir)))
    }

    /// Runs `lower` with the location of `op`, and places its fault there.
    pub(super) fn at<R>(
        &mut self,
        op: Op,
        lower: impl FnOnce(&mut Self) -> Result<R, Diagnostic>,
    ) -> Result<R, Diagnostic> {
        let location = op.location(self.ir);
        let outer = self.emit.location.replace(location);
        let lowered = lower(self).map_err(|mut fault| {
            if fault.location == Location::UNKNOWN {
                fault.message = format!("cannot lower `{}`: {}", op.name(self.ir), fault.message);
            }
            fault.or_at(location)
        });
        self.emit.location.set(outer);
        lowered
    }

    /// Lowers a block up to its last op, which it gives.
    pub(super) fn block(&mut self, block: Block, arguments: &[Item]) -> Result<Op, Diagnostic> {
        let ir = self.ir;
        self.define(block.arguments(ir), arguments)?;
        let mut ops = Vec::from_iter(block.ops(ir).filter(|op| !op.has(ir, Trait::Metadata)));
        let last = ops.pop().ok_or("one of its blocks is empty")?;
        for op in ops {
            self.at(op, |lowering| {
                let parts = lowering.op(op)?;
                lowering.define(op.results(ir), &parts)
            })?;
        }
        Ok(last)
    }

    fn op(&mut self, op: Op) -> Result<Vec<Item>, Diagnostic> {
        self.result_types(op)?;
        for lower in [Self::plain_op, Self::memory_op, Self::symbol_op, Self::control_op] {
            if let Some(parts) = lower(self, op)? {
                return Ok(parts);
            }
        }
        Err(unknown_op())
    }

    fn plain_op(&mut self, op: Op) -> Lowered {
        let ir = self.ir;
        Ok(Some(if op.has(ir, Trait::Constant) {
            let constant = Item::from(op.result(ir, 0)).folded(ir).as_constant();
            let number = constant.and_then(|constant| Scalar::from_constant(ir, constant));
            vec![self.number(number.ok_or("its constant is no number")?).into()]
        } else if op.is::<index::SizeOf>(ir) {
            vec![self.emit.word(64)]
        } else if let Some(print) = op.cast::<vector::Print>(ir) {
            self.print(print)?;
            Vec::new()
        } else if op.results(ir).len() > 0 && Meaning::of(ir, op, 0).is_some() {
            self.arithmetic(op)?
        } else {
            return Ok(None);
        }))
    }
}

pub(super) fn unknown_op() -> Diagnostic {
    Diagnostic::from("calico has nothing for it").with_help("lower it to other ops of the standard dialects first")
}

impl Indices for Lowering<'_> {
    type Number = Item;

    fn known(&self, number: i64) -> Item {
        self.emit.word(number)
    }

    fn index(&self, item: Item) -> Item {
        self.part(item)
    }

    fn sum(&self, a: Item, b: Item) -> Item {
        self.emit.add(a, b)
    }

    fn product(&self, a: Item, b: Item) -> Item {
        self.emit.multiply(a, b)
    }

    fn if_equal(&self, a: Item, b: i64, then: Item, otherwise: Item) -> Item {
        match a.constant::<i64>(self.ir) {
            Some(a) if a == b => then,
            Some(_) => otherwise,
            None => self.emit.select(self.emit.is(a, IntPredicate::Eq, b), then, otherwise),
        }
    }
}
