//! The ops that compute with numbers, on scalars and lane by lane, and those that update memory at once.

use irloom::prelude::*;
use smallvec::SmallVec;

use super::machine::{Argument, Datum, Machine, Run};
use super::memory::Kind;
use crate::calico::ir::*;
use crate::calico::semantics::eval::{self, Bits};
use crate::calico::semantics::lanewise;

/// A vector or a struct of this type, from its members.
fn assemble(context: &Context, ty: Type, members: impl IntoIterator<Item = Bits>) -> Datum {
    let mut bytes = vec![0; Layout::of(context, ty).stored as usize];
    let is_vector = lanes(context, ty).is_some();
    for (index, bits) in (0..).zip(members) {
        let width = member_type(context, ty, index).map_or(0, |member| scalar_width(context, member)) as usize;
        let start = if is_vector {
            index as usize * width
        } else {
            8 * member_offset(context, ty, index).unwrap_or(0) as usize
        };
        write_bits(&mut bytes, start, width, bits);
    }
    Datum::Aggregate(bytes.into())
}

impl Machine<'_> {
    fn lanes_of(&mut self, item: Item) -> Run<Vec<Bits>> {
        let (Datum::Aggregate(bytes), Some(vector)) = (self.get(item)?, lanes(self.ir, item.ty(self.ir))) else {
            return Err("this is no vector".into());
        };
        let width = scalar_width(self.ir, vector.element) as usize;
        Ok((0..vector.length as usize).map(|lane| read_bits(&bytes, lane * width, width)).collect())
    }

    pub(super) fn shuffle(&mut self, shuffle: Shuffle) -> Run<Datum> {
        let ir = self.ir;
        let sources = [self.lanes_of(shuffle.first.get(ir))?, self.lanes_of(shuffle.second.get(ir))?].concat();
        let picked =
            shuffle.picks.get(ir).into_iter().map(|pick| sources.get(pick as usize).copied().unwrap_or_default());
        Ok(assemble(ir, shuffle.result.ty(ir), picked))
    }

    #[inline]
    pub(super) fn arithmetic(&mut self, inst: Inst, ty: Type) -> Run<Datum> {
        let ir = self.ir;
        if let Some(vector) = lanes(ir, ty) {
            let inputs = inst.operands(ir).map(|item| self.lanes_of(item)).collect::<Run<Vec<_>>>()?;
            let lane = |index: usize| self.scalar(inst, &Vec::from_iter(inputs.iter().map(|input| input[index])));
            return Ok(assemble(ir, ty, (0..vector.length as usize).map(lane).collect::<Run<Vec<_>>>()?));
        }
        let mut inputs = SmallVec::<[Bits; 3]>::new();
        for item in inst.operands(ir) {
            inputs.push(self.get(item)?.bits());
        }
        match inst {
            Inst::Math(math) if ty.is::<Struct>(ir) => Ok(assemble(ir, ty, self.math(math, &inputs)?)),
            _ => self.scalar(inst, &inputs).map(Datum::Scalar),
        }
    }

    #[inline]
    fn scalar(&mut self, inst: Inst, inputs: &[Bits]) -> Run<Bits> {
        match (lanewise::compute(self.ir, inst, inputs)?, inst) {
            (Some(bits), _) => Ok(bits),
            (None, Inst::Math(math)) => Ok(self.math(math, inputs)?[0]),
            _ => Err("the interpreter does not know this op".into()),
        }
    }

    /// The result, or its two members.
    fn math(&mut self, math: Math, inputs: &[Bits]) -> Run<Vec<Bits>> {
        let ir = self.ir;
        let function = math.function.get(ir);
        let input = lane_type(ir, math.operand(ir, 0).ty(ir));
        if let Some((bits, overflows)) = eval::math(function, inputs, scalar_width(ir, input)) {
            return Ok(vec![eval::truncate(bits, scalar_width(ir, input)), overflows.into()]);
        }
        // The library has nothing for `f16`, so that is computed as `f32`.
        let widened = |ty: Type| if ty.is::<F16>(ir) { Type::F32 } else { ty };
        let convert = |bits, from: Type, to: Type| {
            if from == to {
                bits
            } else {
                eval::cast(CastKind::FpExt, bits, scalar_width(ir, from), scalar_width(ir, to))
            }
        };
        let argument = |(&bits, item): (&Bits, Item)| {
            let ty = lane_type(ir, item.ty(ir));
            Argument { datum: Datum::Scalar(convert(bits, ty, widened(ty))), ty: widened(ty), passing: None }
        };
        let mut arguments = Vec::from_iter(inputs.iter().zip(math.inputs.iter(ir)).map(argument));
        let result = lane_type(ir, math.result.ty(ir));
        let members = result.get::<Struct>(ir).map_or(vec![result], |pair| pair.fields.clone());
        let (returned, written) = members.split_at(members.len() - function.pointer_results());
        let places = written.iter().map(|_| self.allocate(16, 16, Kind::Heap)).collect::<Run<Vec<_>>>()?;
        arguments.extend(places.iter().copied().map(Argument::word));
        let name = function.library_name(scalar_width(ir, widened(input)));
        let value =
            self.call_library(name.as_bytes(), &arguments, returned.first().map_or(Type::I32, |&ty| widened(ty)))?;
        let mut results = Vec::from_iter(returned.iter().map(|_| value.bits()));
        for (&ty, place) in written.iter().zip(places) {
            results.push(read_bits(self.memory.unchecked(place, 16), 0, scalar_width(ir, widened(ty)) as usize));
            self.memory.free(place);
        }
        Ok(results.into_iter().zip(members).map(|(bits, ty)| convert(bits, widened(ty), ty)).collect())
    }

    /// Gives what was at the op's address, and puts there what `update` makes of that. The interpreter has one thread.
    fn exchange(&mut self, op: Op, ty: Type, update: impl FnOnce(Bits) -> Bits) -> Run<Bits> {
        let width = scalar_width(self.ir, ty) as usize;
        let bytes = self.memory_at(op, 0, width as u64 / 8, true)?;
        let old = read_bits(bytes, 0, width);
        write_bits(bytes, 0, width, update(old));
        Ok(old)
    }

    pub(super) fn atomic_update(&mut self, update: AtomicUpdate) -> Run<Datum> {
        let (operation, ty) = (update.operation.get(self.ir), update.old.ty(self.ir));
        let (value, width) = (self.bits(*update, 1)?, scalar_width(self.ir, ty));
        let old = self.exchange(*update, ty, |old| {
            let combined = match operation.operator() {
                Some(Operator::Binary(kind)) => eval::binary(kind, old, value, width).unwrap_or_default(),
                Some(Operator::Math(function)) => eval::math(function, &[old, value], width).unwrap_or_default().0,
                None => value,
            };
            if operation == AtomicOperation::Nand { !combined } else { combined }
        });
        old.map(Datum::Scalar)
    }

    pub(super) fn compare_exchange(&mut self, exchange: CompareExchange) -> Run<Datum> {
        let (ir, expected, new) = (self.ir, self.bits(*exchange, 1)?, self.bits(*exchange, 2)?);
        let old = self.exchange(*exchange, exchange.new.ty(ir), |old| if old == expected { new } else { old })?;
        Ok(assemble(ir, exchange.result.ty(ir), [old, (old == expected).into()]))
    }
}
