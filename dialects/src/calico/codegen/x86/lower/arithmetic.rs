//! The ops that compute with numbers, on scalars and lane by lane.

use smallvec::smallvec;

use super::super::machine::Val;
use super::forms::Form;
use super::lowering::{Lowered, Lowering, Parts};
use crate::calico::ir::{self as calico, BinaryKind, CastKind};

impl Lowering<'_> {
    #[inline]
    pub(super) fn compute(&mut self, inst: calico::Inst) -> Lowered<Parts> {
        let ir = self.ir;
        let (from, to) = (self.form(inst.operand(ir, 0).ty(ir)), self.form(inst.result(ir, 0).ty(ir)));
        let (mut inputs, mut count) = ([Parts::new(), Parts::new(), Parts::new()], 0);
        for (input, operand) in inputs.iter_mut().zip(inst.operands(ir)) {
            *input = self.item(operand)?;
            count += 1;
        }
        let inputs = &inputs[..count];
        match inst {
            calico::Inst::Bitcast(_) => Ok(self.bitcast(from, to, &inputs[0])),
            calico::Inst::Shuffle(shuffle) => {
                Ok(self.shuffle(from, to, [inputs[0].clone(), inputs[1].clone()], &shuffle.picks.get(ir)))
            }
            _ if from.count == 1 => self.compute_scalar(inst, from, to, inputs),
            _ => self.compute_vector(inst, from, to, inputs),
        }
    }

    fn compute_vector(&mut self, inst: calico::Inst, from: Form, to: Form, inputs: &[Parts]) -> Lowered<Parts> {
        if let Some(parts) = self.packed(inst, from, to, inputs) {
            return Ok(parts);
        }
        self.symbols.members.spend(to.count.into())?;
        let forms = Vec::from_iter(inst.operands(self.ir).map(|operand| self.form(operand.ty(self.ir))));
        let mut lanes = Vec::new();
        for index in 0..to.count {
            let own = Vec::from_iter(forms.iter().zip(inputs).map(|(&form, input)| self.lane(form, input, index)));
            lanes.push(self.compute_scalar(inst, from.lane(), to.lane(), &own)?);
        }
        Ok(self.assemble(to, &lanes))
    }

    #[inline]
    fn compute_scalar(&mut self, inst: calico::Inst, from: Form, to: Form, inputs: &[Parts]) -> Lowered<Parts> {
        use calico::Inst as I;
        let (ir, first) = (self.ir, &inputs[0]);
        Ok(match inst {
            I::ICmp(compare) => smallvec![self.compare(compare.predicate.get(ir), from.bits, first, &inputs[1])],
            I::FCmp(compare) => smallvec![self.compare_floats(compare.predicate.get(ir), from.bits, first, &inputs[1])],
            I::FNeg(_) => self.negate_float(from.bits, first),
            I::Blend(_) => inputs[1]
                .iter()
                .zip(&inputs[2])
                .map(|(&if_true, &if_false)| self.choose_in(to.class(), first[0], if_true, if_false))
                .collect(),
            I::Math(math) if from.is_float => self.float_math(math.function.get(ir), from.bits, inputs),
            I::Math(math) => self.int_math(math.function.get(ir), from.bits, to.bits, inputs),
            _ if let Some(kind) = inst.binary_kind() => self.binary(kind, from, first, &inputs[1]),
            _ if let Some(kind) = inst.cast_kind() => self.cast(kind, from.bits, to.bits, first)?,
            _ => return Err(format!("cannot generate code for `{}`", inst.name(ir))),
        })
    }

    pub(super) fn binary(
        &mut self,
        kind: BinaryKind,
        Form { bits, is_float, .. }: Form,
        lhs: &[Val],
        rhs: &[Val],
    ) -> Parts {
        let rhs = match kind {
            _ if is_float => return self.float_arithmetic(kind, bits, lhs, rhs),
            BinaryKind::Shl | BinaryKind::LShr | BinaryKind::AShr => &self.shift_count(bits, rhs),
            BinaryKind::SDiv | BinaryKind::SRem => &self.trapping_divisor(bits, lhs, rhs),
            _ => rhs,
        };
        self.arithmetic(kind, bits, lhs, rhs)
    }

    fn cast(&mut self, kind: CastKind, from: u32, to: u32, parts: &[Val]) -> Lowered<Parts> {
        Ok(match kind {
            CastKind::FpTrunc | CastKind::FpExt => self.convert_float(from, to, parts),
            CastKind::FpToSi | CastKind::FpToUi => self.float_to_int(kind == CastKind::FpToSi, from, to, parts),
            CastKind::SiToFp | CastKind::UiToFp => self.int_to_float(kind == CastKind::SiToFp, from, to, parts)?,
            _ => self.resize(kind == CastKind::SExt, from, to, parts),
        })
    }
}
