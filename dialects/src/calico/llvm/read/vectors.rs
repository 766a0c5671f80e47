//! LLVM's instructions on vectors. Those that calico has no op for are spelled out.

use irloom::prelude::*;

use super::importer::Importer;
use super::scanner::{Read, Scanner};
use crate::calico::ir::*;
use crate::calico::semantics::eval::{Bits, bits_of, constant_of};
use crate::calico::semantics::lanewise;

/// The number as an integer of this type, or in each lane of a vector of them.
pub(super) fn number_in(context: &Context, number: impl Into<Bits>, ty: Type) -> Item {
    Constant::splat(context, constant_of(context, number.into(), lane_type(context, ty)), ty).into()
}

/// Chooses by an `i1`, or lane by lane.
pub(super) fn choose(b: &mut Builder<'_>, condition: Item, if_true: Item, if_false: Item) -> Item {
    match lanes(b, condition.ty(b)) {
        Some(_) => Blend::build(b, condition, if_true, if_false).result.value(b).into(),
        None => Select::build(b, condition, if_true, if_false).result.value(b).into(),
    }
}

/// An integer or a vector of them as `to`, cut or extended with its sign.
pub(super) fn resized(b: &mut Builder<'_>, item: Item, to: Type) -> Item {
    match bit_width(b, item.ty(b)).cmp(&bit_width(b, to)) {
        std::cmp::Ordering::Less => CastKind::SExt.build(b, item, to).into(),
        std::cmp::Ordering::Equal => item,
        std::cmp::Ordering::Greater => CastKind::Trunc.build(b, item, to).into(),
    }
}

/// `llvm.experimental.cttz.elts`: how many lanes come before the first that is not zero.
pub(super) fn first_set_lane(b: &mut Builder<'_>, vector: Item, ty: Type) -> Option<Item> {
    let length =
        lanes(b, vector.ty(b)).filter(|vector| vector.length <= MAX_INT_WIDTH && ty.int_width().is_some())?.length;
    let zero = Constant::zero(b, vector.ty(b));
    let mask = ICmp::build(b, IntPredicate::Ne, vector, zero).result.value(b);
    let bits = CastKind::Bitcast.build(b, mask.into(), Type::int(length));
    let count = Math::build(b, MathFunction::Cttz, [bits], Type::int(length)).result.value(b).into();
    Some(if Some(length) < ty.int_width() { CastKind::ZExt.build(b, count, ty).into() } else { resized(b, count, ty) })
}

impl Importer<'_> {
    /// Keeps a short text from becoming a huge module.
    pub(super) fn spell_out_lanes(&mut self, at: Scanner<'_>, count: u32) -> Read<()> {
        const FREE: u32 = 64;
        const LIMIT: u32 = 1 << 20;
        self.spelled_lanes += count.saturating_sub(FREE);
        if self.spelled_lanes > LIMIT {
            return Err(at.error(format!("the work on long vectors passes the limit of {LIMIT} lanes")));
        }
        Ok(())
    }

    fn vector_operand(&mut self) -> Read<(Item, Type, Vector)> {
        let start = self.at;
        let (item, ty) = self.typed_item()?;
        Ok((item, ty, lanes(self.context, ty).ok_or_else(|| start.expected("a vector"))?))
    }

    pub(super) fn vector_access(&mut self, opcode: &str) -> Read<Item> {
        let (vector, ty, Vector { length, .. }) = self.vector_operand()?;
        if opcode == "shufflevector" {
            let second = self.after_comma(|this| this.ty().and_then(|_| this.item(ty)))?;
            self.at.expect(b',')?;
            let start = self.at;
            let mask = lanewise::members(self.context, self.typed_constant()?.into())
                .filter(|mask| (1..=MAX_LANES as usize).contains(&mask.len()));
            let mask = mask.ok_or_else(|| start.expected("a vector of numbers"))?;
            let picks = Vec::from_iter(mask.iter().map(|pick| pick.get::<i64>(self.context).unwrap_or(-1)));
            return Ok(Shuffle::builder(&mut self.b, vector, second).picks(picks).build().result.value(&self.b).into());
        }
        let member = if opcode == "insertelement" { Some(self.after_comma(Self::typed_item)?.0) } else { None };
        let start = self.at;
        let (index, index_type) = self.after_comma(Self::typed_item)?;
        if index_type.int_width().is_none() {
            return Err(start.expected("an integer index"));
        }
        if let Some(known) = bits_of(self.context, index) {
            // Beyond the end, any value will do.
            let index = known.as_u64() % u64::from(length);
            return Ok(match member {
                Some(member) => self.with_member(vector, index, member),
                None => self.member(vector, index),
            });
        }
        self.spell_out_lanes(start, length)?;
        let index = match index_type.int_width() {
            Some(..32) => CastKind::ZExt.build(&mut self.b, index, Type::I32).into(),
            _ => resized(&mut self.b, index, Type::I32),
        };
        let mut result = if member.is_some() { vector } else { self.member(vector, 0) };
        for lane in u32::from(member.is_none())..length {
            let is_meant = ICmp::build(&mut self.b, IntPredicate::Eq, index, number_in(self.context, lane, Type::I32))
                .result
                .value(&self.b)
                .into();
            let own = self.member(vector, lane.into());
            result = match member {
                Some(member) => {
                    let chosen = choose(&mut self.b, is_meant, member, own);
                    self.with_member(result, lane.into(), chosen)
                }
                None => choose(&mut self.b, is_meant, own, result),
            };
        }
        Ok(result)
    }

    /// A `getelementptr` that gives as many pointers as `shape` has lanes.
    pub(super) fn vector_gep(
        &mut self,
        shape: Type,
        base: Item,
        terms: impl Iterator<Item = (Item, i64)>,
        offset: i64,
    ) -> Item {
        let b = &mut self.b;
        let numbers = with_lane_type(b, shape, Type::I64);
        let in_lanes = |b: &mut Builder<'_>, item: Item| {
            if item.ty(b) == Type::I64 { Shuffle::splat(b, item, numbers) } else { item }
        };
        let start = with_lane_type(b, base.ty(b), Type::I64);
        let start = CastKind::PtrToInt.build(b, base, start).into();
        let start = in_lanes(b, start);
        let offset = number_in(b, offset as u64, numbers);
        let mut sum = BinaryKind::Add.build(b, start, offset);
        for (index, scale) in terms {
            let wide = with_lane_type(b, index.ty(b), Type::I64);
            let index = resized(b, index, wide);
            let (index, scale) = (in_lanes(b, index), number_in(b, scale as u64, numbers));
            let product = BinaryKind::Mul.build(b, index, scale);
            sum = BinaryKind::Add.build(b, sum.into(), product.into());
        }
        let pointers = with_lane_type(b, shape, self.pointer);
        CastKind::IntToPtr.build(b, sum.into(), pointers).into()
    }

    /// `llvm.vector.reduce.NAME`.
    pub(super) fn reduction(&mut self, name: &str, arguments: &[Item]) -> Option<Item> {
        let vector = *arguments.last()?;
        let element = lanes(self.context, vector.ty(&self.b))?.element;
        let operator = Operator::reducing(self.context, name)?;
        match *arguments {
            [_] => Some(operator.reduce(&mut self.b, vector)),
            [start, _] if start.ty(&self.b) == element => {
                Some(operator.reduce_in_order(&mut self.b, Some(start), vector))
            }
            _ => None,
        }
    }

    /// A function that calico has only for scalars, on each lane. `ty` is a vector, or a struct of them.
    pub(super) fn math_by_lanes(&mut self, function: MathFunction, inputs: &[Item], ty: Type) -> Option<Item> {
        let context = self.context;
        let length = lanes(context, inputs[0].ty(&self.b))?.length;
        let record = ty.get::<Struct>(context);
        let fields = record.map_or(vec![ty], |record| record.fields.clone());
        let has_length = |ty: Type| lanes(context, ty).is_some_and(|vector| vector.length == length);
        if !fields.iter().all(|&field| has_length(field)) {
            return None;
        }
        let scalar = match record {
            Some(_) => Struct::new(fields.iter().map(|&field| lane_type(context, field))).intern(context),
            None => lane_type(context, ty),
        };
        let mut results = Vec::from_iter(fields.iter().map(|&field| Item::from(Undef.intern(context, field))));
        for lane in 0..u64::from(length) {
            let own = Vec::from_iter(
                inputs
                    .iter()
                    .map(|&input| if has_length(input.ty(&self.b)) { self.member(input, lane) } else { input }),
            );
            let value = Math::build(&mut self.b, function, own, scalar).result.value(&self.b).into();
            for (index, result) in (0..).zip(&mut results) {
                let part = if record.is_some() { self.member(value, index) } else { value };
                *result = self.with_member(*result, lane, part);
            }
        }
        if record.is_none() {
            return results.pop();
        }
        Some(
            (0..)
                .zip(results)
                .fold(Undef.intern(context, ty).into(), |whole, (index, part)| self.with_member(whole, index, part)),
        )
    }
}
