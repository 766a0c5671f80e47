//! Arithmetic on packed vectors, where SSE2 has a short way. For the rest each gives `None`, and lanes are computed one by one.

use irloom::{Ir, Item};

use super::super::encoder::{Sse, SseImm, SseShift};
use super::super::machine::{Val, VectorOp};
use super::forms::Form;
use super::lanes::{Fill, by_bits};
use super::lowering::{Lowering, Parts};
use crate::calico::ir::{self as calico, BinaryKind, CastKind, FloatPredicate, IntPredicate, MathFunction, lane_type};
use crate::calico::semantics::lanewise;

/// Selectors that copy each odd 32-bit lane over its neighbour, each even one, and that swap the two.
const ODD: u8 = 0xf5;
const EVEN: u8 = 0xa0;
const SWAPPED: u8 = 0xb1;

fn sign_bit(bits: u32) -> u64 {
    1 << (bits - 1)
}

/// Whether each 32-bit lane is plainly within the range of an `i16`.
fn fits_16_bits(ir: &Ir, vector: Item) -> bool {
    let width = |input: Item| lane_type(ir, input.ty(ir)).int_width();
    match vector.defined_by::<calico::Inst>(ir) {
        Some(calico::Inst::SExt(cast)) => width(cast.input.get(ir)) <= Some(16),
        Some(calico::Inst::ZExt(cast)) => width(cast.input.get(ir)) < Some(16),
        _ => lanewise::numbers(ir, vector)
            .is_some_and(|lanes| lanes.iter().all(|lane| i16::try_from(lane.as_i32()).is_ok())),
    }
}

/// The other operand and the number, if it is `function` of something and one number in all lanes.
fn bounded_by(ir: &Ir, vector: Item, function: MathFunction) -> Option<(Item, i64)> {
    let math = vector.defined_by::<calico::Math>(ir).filter(|math| math.function.get(ir) == function)?;
    Some((math.operand(ir, 0), lanewise::same_in_each_lane(ir, math.operand(ir, 1))?))
}

impl Lowering<'_> {
    pub(super) fn packed(&mut self, inst: calico::Inst, from: Form, to: Form, inputs: &[Parts]) -> Option<Parts> {
        use calico::Inst as I;
        let ir = self.ir;
        if !from.is_packed() || !to.is_packed() {
            return None;
        }
        if let I::Blend(_) = inst {
            let mask = self.repack(&inputs[0], to.count, from.lane_bits(), to.lane_bits(), Fill::Mask);
            return Some((0..mask.len()).map(|at| self.blend(mask[at], inputs[1][at], inputs[2][at])).collect());
        }
        if from.is_float && from.bits == 16 || to.is_float && to.bits == 16 {
            return None;
        }
        if let I::Trunc(cut) = inst
            && let Some(chunks) = self.saturating_pack(cut.input.get(ir), from, to)
        {
            return Some(chunks);
        }
        let has_short_factors =
            matches!(inst, I::Mul(_)) && from.bits == 32 && inst.operands(ir).all(|factor| fits_16_bits(ir, factor));
        if let Some(kind) = inst.cast_kind() {
            return self.convert_lanes(kind, from, to, &inputs[0]);
        }
        let mut chunks = Parts::new();
        for (at, &first) in inputs[0].iter().enumerate() {
            let [second, third] = [1, 2].map(|index| inputs.get(index).map_or(first, |input| input[at]));
            chunks.push(match inst {
                _ if from.bits == 1 => self.mask_arithmetic(inst.binary_kind()?, first, second)?,
                I::ICmp(compare) => self.compare_lanes(compare.predicate.get(ir), from.bits, first, second),
                I::FCmp(compare) => self.compare_float_lanes(compare.predicate.get(ir), from.bits, first, second),
                _ if has_short_factors => {
                    // It adds the products of the low halves and of the high ones.
                    let low = self.with_repeated(Sse::Pand, 32, second, 0xffff);
                    self.sse(Sse::Pmaddwd, first, low)
                }
                I::FNeg(_) => self.with_repeated(Sse::Xorps, from.bits, first, sign_bit(from.bits)),
                I::Math(math) => self.lane_math(math.function.get(ir), from.bits, [first, second, third])?,
                I::Shl(_) | I::LShr(_) | I::AShr(_) => {
                    let count = lanewise::same_in_each_lane(ir, inst.operand(ir, 1))? as u32 % from.bits;
                    self.shift_each(inst.binary_kind()?, from.bits, first, count)
                }
                _ => self.lane_arithmetic(inst.binary_kind()?, from.bits, first, second)?,
            });
        }
        Some(self.repack(&chunks, to.count, from.lane_bits(), to.lane_bits(), Fill::Mask))
    }

    /// Halves the lanes of `input` in one step, if it is something that was just brought into the range of the halves.
    fn saturating_pack(&mut self, input: Item, from: Form, to: Form) -> Option<Parts> {
        let (raised, greatest) = bounded_by(self.ir, input, MathFunction::Smin)?;
        let (original, least) = bounded_by(self.ir, raised, MathFunction::Smax)?;
        let op = match (from.bits, to.bits, least, greatest) {
            (32, 16, -32768, 32767) => Sse::Packssdw,
            (16, 8, -128, 127) => Sse::Packsswb,
            (16, 8, 0, 255) => Sse::Packuswb,
            _ => return None,
        };
        let chunks = self.item(original).ok()?;
        Some(chunks.chunks(2).map(|pair| self.sse(op, pair[0], pair[pair.len() - 1])).collect())
    }

    fn with_repeated(&mut self, op: Sse, bits: u32, chunk: Val, lane: u64) -> Val {
        let constant = self.repeated(bits, lane);
        self.sse(op, chunk, constant)
    }

    pub(super) fn blend(&mut self, mask: Val, if_true: Val, if_false: Val) -> Val {
        let taken = self.sse(Sse::Pand, if_true, mask);
        let others = self.sse(Sse::Pandn, mask, if_false);
        self.sse(Sse::Por, others, taken)
    }

    fn mask_arithmetic(&mut self, kind: BinaryKind, lhs: Val, rhs: Val) -> Option<Val> {
        let is_bitwise = matches!(kind, BinaryKind::And | BinaryKind::Or | BinaryKind::Xor);
        if is_bitwise { self.lane_arithmetic(kind, 8, lhs, rhs) } else { None }
    }

    fn lane_arithmetic(&mut self, kind: BinaryKind, bits: u32, lhs: Val, rhs: Val) -> Option<Val> {
        use Sse::*;
        let float = |single, double| if bits == 32 { single } else { double };
        let op = match kind {
            BinaryKind::Add => by_bits(bits, [Paddb, Paddw, Paddd, Paddq]),
            BinaryKind::Sub => by_bits(bits, [Psubb, Psubw, Psubd, Psubq]),
            BinaryKind::Mul => return Some(self.multiply_lanes(bits, lhs, rhs)),
            BinaryKind::And => Pand,
            BinaryKind::Or => Por,
            BinaryKind::Xor => Pxor,
            BinaryKind::FAdd => float(Addps, Addpd),
            BinaryKind::FSub => float(Subps, Subpd),
            BinaryKind::FMul => float(Mulps, Mulpd),
            BinaryKind::FDiv => float(Divps, Divpd),
            _ => return None,
        };
        Some(self.sse(op, lhs, rhs))
    }

    fn multiply_lanes(&mut self, bits: u32, lhs: Val, rhs: Val) -> Val {
        let low = self.sse(if bits <= 16 { Sse::Pmullw } else { Sse::Pmuludq }, lhs, rhs);
        match bits {
            8 => {
                let [left, right] = [lhs, rhs].map(|side| self.shift_lanes(SseShift::Psrlw, side, 8));
                let odd = self.sse(Sse::Pmullw, left, right);
                let odd = self.shift_lanes(SseShift::Psllw, odd, 8);
                let even = self.with_repeated(Sse::Pand, 16, low, 0xff);
                self.sse(Sse::Por, even, odd)
            }
            16 => low,
            32 => {
                let [left, right] = [lhs, rhs].map(|side| self.permute(side, ODD));
                let odd = self.sse(Sse::Pmuludq, left, right);
                let [even, odd] = [low, odd].map(|products| self.permute(products, 0xe8));
                self.sse(Sse::Punpckldq, even, odd)
            }
            _ => {
                let [first, second] = [(lhs, rhs), (rhs, lhs)].map(|(high, other)| {
                    let high = self.permute(high, ODD);
                    self.sse(Sse::Pmuludq, high, other)
                });
                let crossed = self.sse(Sse::Paddq, first, second);
                let crossed = self.shift_lanes(SseShift::Psllq, crossed, 32);
                self.sse(Sse::Paddq, low, crossed)
            }
        }
    }

    fn shift_each(&mut self, kind: BinaryKind, bits: u32, chunk: Val, count: u32) -> Val {
        use SseShift::*;
        let (op, kept) = match (kind, bits) {
            (BinaryKind::Shl, _) => (by_bits(bits, [Psllw, Psllw, Pslld, Psllq]), 0xff << (count % 8)),
            (BinaryKind::LShr, _) => (by_bits(bits, [Psrlw, Psrlw, Psrld, Psrlq]), 0xff >> (count % 8)),
            (_, 16) => (Psraw, 0),
            (_, 32) => (Psrad, 0),
            _ => {
                let (shifted, sign) = (self.shift_each(BinaryKind::LShr, bits, chunk, count), sign_bit(bits) >> count);
                let flipped = self.with_repeated(Sse::Pxor, bits, shifted, sign);
                return self.with_repeated(if bits == 8 { Sse::Psubb } else { Sse::Psubq }, bits, flipped, sign);
            }
        };
        let shifted = self.shift_lanes(op, chunk, count);
        if bits == 8 { self.with_repeated(Sse::Pand, 8, shifted, kept) } else { shifted }
    }

    /// Gives lanes of the same width, which are all ones or all zeros.
    fn compare_lanes(&mut self, predicate: IntPredicate, bits: u32, lhs: Val, rhs: Val) -> Val {
        use IntPredicate::*;
        match predicate {
            Ne | Ule | Uge | Sle | Sge => {
                let opposite = self.compare_lanes(predicate.negated(), bits, lhs, rhs);
                self.with_repeated(Sse::Pxor, 8, opposite, 0xff)
            }
            Ult | Slt => self.compare_lanes(predicate.swapped(), bits, rhs, lhs),
            Eq => {
                let equal = self.sse(by_bits(bits, [Sse::Pcmpeqb, Sse::Pcmpeqw, Sse::Pcmpeqd, Sse::Pcmpeqd]), lhs, rhs);
                if bits < 64 {
                    return equal;
                }
                let other_half = self.permute(equal, SWAPPED);
                self.sse(Sse::Pand, equal, other_half)
            }
            Ugt | Sgt => {
                // Only signed lanes of up to 32 bits can be compared. Flipping the top bit makes an unsigned one signed.
                let flips =
                    if predicate == Ugt { sign_bit(bits) } else { 0 } | if bits == 64 { sign_bit(32) } else { 0 };
                let [lhs, rhs] = [lhs, rhs]
                    .map(|side| if flips == 0 { side } else { self.with_repeated(Sse::Pxor, bits, side, flips) });
                let greater =
                    self.sse(by_bits(bits, [Sse::Pcmpgtb, Sse::Pcmpgtw, Sse::Pcmpgtd, Sse::Pcmpgtd]), lhs, rhs);
                if bits < 64 {
                    return greater;
                }
                let equal = self.sse(Sse::Pcmpeqd, lhs, rhs);
                let (is_tied, by_low) = (self.permute(equal, ODD), self.permute(greater, EVEN));
                let (by_low, by_high) = (self.sse(Sse::Pand, is_tied, by_low), self.permute(greater, ODD));
                self.sse(Sse::Por, by_low, by_high)
            }
        }
    }

    fn compare_float_lanes(&mut self, predicate: FloatPredicate, bits: u32, lhs: Val, rhs: Val) -> Val {
        use FloatPredicate::*;
        let (code, lhs, rhs) = match predicate {
            False | True => return self.chunk(if predicate == True { u128::MAX } else { 0 }),
            One | Ueq => {
                let sides = if predicate == One { [Olt, Ogt] } else { [Oeq, Uno] };
                let [first, second] = sides.map(|side| self.compare_float_lanes(side, bits, lhs, rhs));
                return self.sse(Sse::Orps, first, second);
            }
            Oeq => (0, lhs, rhs),
            Olt => (1, lhs, rhs),
            Ogt => (1, rhs, lhs),
            Ole => (2, lhs, rhs),
            Oge => (2, rhs, lhs),
            Uno => (3, lhs, rhs),
            Une => (4, lhs, rhs),
            Uge => (5, lhs, rhs),
            Ule => (5, rhs, lhs),
            Ugt => (6, lhs, rhs),
            Ult => (6, rhs, lhs),
            Ord => (7, lhs, rhs),
        };
        self.vector_op(VectorOp::BinaryWith(if bits == 32 { SseImm::Cmpps } else { SseImm::Cmppd }, code), lhs, rhs)
    }

    fn lane_math(&mut self, function: MathFunction, bits: u32, [first, second, third]: [Val; 3]) -> Option<Val> {
        use {MathFunction::*, Sse::*};
        let op = match (function, bits) {
            (Umin, 8) => Pminub,
            (Umax, 8) => Pmaxub,
            (Smin, 16) => Pminsw,
            (Smax, 16) => Pmaxsw,
            (SaddSat, ..=16) => by_bits(bits, [Paddsb, Paddsw]),
            (UaddSat, ..=16) => by_bits(bits, [Paddusb, Paddusw]),
            (SsubSat, ..=16) => by_bits(bits, [Psubsb, Psubsw]),
            (UsubSat, ..=16) => by_bits(bits, [Psubusb, Psubusw]),
            (Smax | Smin | Umax | Umin, _) => {
                let predicate = [IntPredicate::Sgt, IntPredicate::Slt, IntPredicate::Ugt, IntPredicate::Ult]
                    [function as usize - Smax as usize];
                let is_first = self.compare_lanes(predicate, bits, first, second);
                return Some(self.blend(is_first, first, second));
            }
            (Abs, _) => {
                let zero = self.chunk(0);
                let sign = self.compare_lanes(IntPredicate::Slt, bits, first, zero);
                let flipped = self.sse(Pxor, first, sign);
                return self.lane_arithmetic(BinaryKind::Sub, bits, flipped, sign);
            }
            (Fabs, _) => return Some(self.with_repeated(Andps, bits, first, !sign_bit(bits))),
            (Copysign, _) => {
                let sign = self.repeated(bits, sign_bit(bits));
                return Some(self.blend(sign, second, first));
            }
            (Sqrt, _) => return Some(self.unary(if bits == 32 { Sqrtps } else { Sqrtpd }, first)),
            (Fmuladd, _) => {
                let product = self.lane_arithmetic(BinaryKind::FMul, bits, first, second)?;
                return self.lane_arithmetic(BinaryKind::FAdd, bits, product, third);
            }
            (Minnum | Maxnum, _) => {
                // These give their second operand if either is NaN.
                let ops = if function == Minnum { [Minps, Minpd] } else { [Maxps, Maxpd] };
                let extreme = self.sse(ops[usize::from(bits == 64)], first, second);
                let is_alone = self.compare_float_lanes(FloatPredicate::Uno, bits, second, second);
                return Some(self.blend(is_alone, first, extreme));
            }
            _ => return None,
        };
        Some(self.sse(op, first, second))
    }

    fn unary(&mut self, op: Sse, chunk: Val) -> Val {
        self.vector_op(VectorOp::Unary(op), chunk, Val::Imm(0))
    }

    /// `op` makes two 64-bit lanes of the low two of a chunk's four.
    fn widen_each(&mut self, op: Sse, to: Form, parts: &[Val]) -> Parts {
        let half = |index: usize| {
            let chunk = if index % 2 == 1 { self.permute(parts[index / 2], 0xee) } else { parts[index / 2] };
            self.unary(op, chunk)
        };
        (0..to.part_count()).map(half).collect()
    }

    fn convert_lanes(&mut self, kind: CastKind, from: Form, to: Form, parts: &[Val]) -> Option<Parts> {
        use CastKind::*;
        Some(match kind {
            Trunc | PtrToInt if to.bits == 1 => {
                let is_odd = |&chunk: &Val| {
                    let one = self.repeated(from.bits, 1);
                    let low = self.sse(Sse::Pand, chunk, one);
                    self.compare_lanes(IntPredicate::Eq, from.bits, low, one)
                };
                let masks: Parts = parts.iter().map(is_odd).collect();
                self.repack(&masks, to.count, from.bits, to.lane_bits(), Fill::Mask)
            }
            SExt | ZExt | IntToPtr if from.bits == 1 => {
                let masks = self.repack(parts, to.count, from.lane_bits(), to.bits, Fill::Mask);
                if kind == SExt {
                    masks
                } else {
                    masks.into_iter().map(|mask| self.with_repeated(Sse::Pand, to.bits, mask, 1)).collect()
                }
            }
            SExt => self.repack(parts, to.count, from.bits, to.bits, Fill::Sign),
            Trunc | ZExt | PtrToInt | IntToPtr => self.repack(parts, to.count, from.bits, to.bits, Fill::Zeros),
            SiToFp | UiToFp if matches!((kind, from.bits), (_, 8 | 16) | (SiToFp, 32)) => {
                let ints =
                    self.repack(parts, to.count, from.bits, 32, if kind == SiToFp { Fill::Sign } else { Fill::Zeros });
                if to.bits == 64 {
                    self.widen_each(Sse::Cvtdq2pd, to, &ints)
                } else {
                    ints.into_iter().map(|chunk| self.unary(Sse::Cvtdq2ps, chunk)).collect()
                }
            }
            FpExt => self.widen_each(Sse::Cvtps2pd, to, parts),
            FpTrunc => {
                let halves: Parts = parts.iter().map(|&chunk| self.unary(Sse::Cvtpd2ps, chunk)).collect();
                halves
                    .chunks(2)
                    .map(|pair| if let [low, high] = *pair { self.sse(Sse::Unpcklpd, low, high) } else { pair[0] })
                    .collect()
            }
            FpToSi if (from.bits, to.bits) == (32, 32) => {
                parts.iter().map(|&chunk| self.truncate_singles(chunk)).collect()
            }
            _ => return None,
        })
    }

    /// The processor gives the least integer for all that is out of range.
    fn truncate_singles(&mut self, chunk: Val) -> Val {
        let (whole, end) = (self.unary(Sse::Cvttps2dq, chunk), self.repeated(32, 2f32.powi(31).to_bits().into()));
        let is_above = self.compare_float_lanes(FloatPredicate::Oge, 32, chunk, end);
        let is_number = self.compare_float_lanes(FloatPredicate::Ord, 32, chunk, chunk);
        let nearest = self.sse(Sse::Pxor, whole, is_above);
        self.sse(Sse::Pand, nearest, is_number)
    }
}
