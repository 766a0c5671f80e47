//! Moving the lanes of vectors: in and out, from place to place, and to another width.

use smallvec::smallvec;

use super::super::encoder::{Size, Sse, SseImm, SseShift};
use super::super::machine::{Addr, Base, Class, Inst, Val, VectorOp};
use super::forms::Form;
use super::lowering::{Lowering, Parts};

/// What each lane of a chunk is to be: a lane of some chunk, or anything.
type Picks = [Option<(Val, u32)>];

/// What fills the top of a lane that is widened.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fill {
    Zeros,
    Sign,
    /// Each lane's bits are all the same.
    Mask,
}

/// The entry for lanes of this width, of those for 8, 16, 32 and 64 bits.
pub(super) fn by_bits<T: Copy, const N: usize>(bits: u32, entries: [T; N]) -> T {
    entries[bits.ilog2() as usize - 3]
}

fn interleaver(bits: u32, takes_high: bool) -> Sse {
    match takes_high {
        false => by_bits(bits, [Sse::Punpcklbw, Sse::Punpcklwd, Sse::Punpckldq, Sse::Punpcklqdq]),
        true => by_bits(bits, [Sse::Punpckhbw, Sse::Punpckhwd, Sse::Punpckhdq, Sse::Punpckhqdq]),
    }
}

fn ones(bits: u32) -> u128 {
    u128::MAX >> (128 - bits)
}

/// The one chunk that these all come from. The outer `None` is for several, and the inner for none.
fn only_source<'a>(picks: impl IntoIterator<Item = &'a Option<(Val, u32)>>) -> Option<Option<Val>> {
    let mut sources = picks.into_iter().flatten().map(|pick| pick.0);
    let first = sources.next();
    sources.all(|source| Some(source) == first).then_some(first)
}

/// The same picks as lanes of twice the width, if they go in pairs.
fn paired(picks: &Picks) -> Option<Vec<Option<(Val, u32)>>> {
    let pair = |pair: &Picks| match (pair[0], pair[1]) {
        (None, None) => Some(None),
        (Some((source, lane)), high) if lane % 2 == 0 && high.is_none_or(|high| high == (source, lane + 1)) => {
            Some(Some((source, lane / 2)))
        }
        (None, Some((source, lane))) if lane % 2 == 1 => Some(Some((source, lane / 2))),
        _ => None,
    };
    picks.chunks(2).map(pair).collect()
}

impl Lowering<'_> {
    pub(super) fn vector_op(&mut self, op: VectorOp, lhs: Val, rhs: Val) -> Val {
        Val::Reg(self.result(Class::Vector, 64, |dst| Inst::Vector { op, dst, lhs, rhs }))
    }

    pub(super) fn sse(&mut self, op: Sse, lhs: Val, rhs: Val) -> Val {
        self.vector_op(VectorOp::Binary(op), lhs, rhs)
    }

    pub(super) fn shift_lanes(&mut self, op: SseShift, chunk: Val, count: u32) -> Val {
        if count == 0 { chunk } else { self.vector_op(VectorOp::Shift(op, count as u8), chunk, Val::Imm(0)) }
    }

    /// Each two bits of `selector` name the 32-bit lane that goes to their place.
    pub(super) fn permute(&mut self, chunk: Val, selector: u8) -> Val {
        self.vector_op(VectorOp::UnaryWith(SseImm::Pshufd, selector), chunk, Val::Imm(0))
    }

    /// A constant.
    pub(super) fn chunk(&mut self, bits: u128) -> Val {
        let number = *self.vectors.entry(bits).or_insert(self.out.vectors.len() as u32);
        if number as usize == self.out.vectors.len() {
            self.out.vectors.push(bits);
        }
        let address = Addr::new(Base::Vector(number), 0);
        Val::Reg(self.result(Class::Vector, 64, |dst| Inst::LoadVector { dst, address, is_volatile: false }))
    }

    /// A constant with `lane` in each place.
    pub(super) fn repeated(&mut self, bits: u32, lane: u64) -> Val {
        self.chunk(u128::MAX / ones(bits) * (u128::from(lane) & ones(bits)))
    }

    pub(super) fn lane_of_chunk(&mut self, lane: Form, chunk: Val, byte: u32) -> Val {
        let moved = if byte.is_multiple_of(4) && byte > 0 {
            self.permute(chunk, (0xe4 >> (byte / 2)) as u8)
        } else {
            self.shift_lanes(SseShift::Psrldq, chunk, byte)
        };
        Val::Reg(self.in_register(lane.class(), moved))
    }

    pub(super) fn lane(&mut self, form: Form, parts: &[Val], index: u32) -> Parts {
        if !form.is_packed() {
            let length = form.lane().part_count();
            return Parts::from_slice(&parts[index as usize * length..][..length]);
        }
        let start = index * form.lane_bits();
        smallvec![self.lane_of_chunk(form.lane(), parts[start as usize / 128], start % 128 / 8)]
    }

    /// A chunk that begins with these scalars.
    pub(super) fn chunk_of_lanes(&mut self, mut bits: u32, lanes: &[Val]) -> Val {
        let number = |lane: &Val| if let Val::Imm(number) = *lane { Some(number as u128 & ones(bits)) } else { None };
        if let Some(constant) = lanes.iter().rev().try_fold(0, |high: u128, lane| Some(high << bits | number(lane)?)) {
            return self.chunk(constant);
        }
        let mut chunks = Vec::from_iter(lanes.iter().map(|&lane| Val::Reg(self.in_register(Class::Vector, lane))));
        while chunks.len() > 1 {
            let join = |pair: &[Val]| {
                if let [low, high] = *pair { self.sse(interleaver(bits, false), low, high) } else { pair[0] }
            };
            chunks = chunks.chunks(2).map(join).collect();
            bits *= 2;
        }
        chunks[0]
    }

    fn as_packed_lane(&mut self, form: Form, lane: Val) -> Val {
        if form.bits == 1 { self.sign_extend(1, Size::Qword, lane) } else { lane }
    }

    pub(super) fn assemble(&mut self, form: Form, lanes: &[Parts]) -> Parts {
        if !form.is_packed() {
            return lanes.iter().flatten().copied().collect();
        }
        let lanes = Vec::from_iter(lanes.iter().map(|lane| self.as_packed_lane(form, lane[0])));
        lanes.chunks(128 / form.lane_bits() as usize).map(|own| self.chunk_of_lanes(form.lane_bits(), own)).collect()
    }

    /// Unless `keeps_others`, the other lanes may become anything.
    pub(super) fn with_lane(
        &mut self,
        form: Form,
        mut parts: Parts,
        index: u32,
        lane: &[Val],
        keeps_others: bool,
    ) -> Parts {
        if !form.is_packed() {
            parts[index as usize * lane.len()..][..lane.len()].copy_from_slice(lane);
            return parts;
        }
        let per_chunk = 128 / form.lane_bits();
        let (chunk, lane) = ((index / per_chunk) as usize, self.as_packed_lane(form, lane[0]));
        let length = (form.count - chunk as u32 * per_chunk).min(per_chunk);
        let mut picks = Vec::from_iter(
            (0..per_chunk).map(|own| Some((parts[chunk], own)).filter(|_| keeps_others && own < length)),
        );
        picks[(index % per_chunk) as usize] = Some((self.chunk_of_lanes(form.lane_bits(), &[lane]), 0));
        parts[chunk] = self.gather(form.lane_bits(), &picks);
        parts
    }

    pub(super) fn shuffle(&mut self, from: Form, to: Form, sources: [Parts; 2], picks: &[i64]) -> Parts {
        let source =
            |pick: i64| u32::try_from(pick).ok().map(|pick| (usize::from(pick >= from.count), pick % from.count));
        if !from.is_packed() || !to.is_packed() {
            let lanes = Vec::from_iter(picks.iter().map(|&pick| {
                let (side, lane) = source(pick).unwrap_or((0, 0));
                self.lane(from, &sources[side], lane)
            }));
            return self.assemble(to, &lanes);
        }
        let (bits, per_chunk) = (to.lane_bits(), 128 / to.lane_bits());
        let sources = sources.map(|parts| self.repack(&parts, from.count, from.lane_bits(), bits, Fill::Mask));
        let chunk = |picks: &[i64]| {
            let pick = |place: u32| {
                source(*picks.get(place as usize)?)
                    .map(|(side, lane)| (sources[side][(lane / per_chunk) as usize], lane % per_chunk))
            };
            self.gather(bits, &Vec::from_iter((0..per_chunk).map(pick)))
        };
        picks.chunks(per_chunk as usize).map(chunk).collect()
    }

    fn gather(&mut self, bits: u32, picks: &Picks) -> Val {
        let wanted = || (0u32..).zip(picks).filter_map(|(place, pick)| Some((place, (*pick)?)));
        let Some((_, first)) = wanted().next() else { return self.chunk(0) };
        if wanted().all(|(place, pick)| pick == (first.0, place)) {
            return first.0;
        }
        if bits < 32
            && let Some(wider) = paired(picks)
        {
            return self.gather(2 * bits, &wider);
        }
        if bits == 64 {
            let halves =
                picks.iter().flat_map(|pick| [0, 1].map(|half| pick.map(|(source, lane)| (source, 2 * lane + half))));
            return self.gather(32, &Vec::from_iter(halves));
        }
        if bits == 32
            && let (Some(low), Some(high)) = (only_source(&picks[..2]), only_source(&picks[2..]))
        {
            let selector = wanted().fold(0, |selector, (place, (_, lane))| selector | (lane as u8) << (2 * place));
            return match (low, high) {
                (Some(low), Some(high)) if low != high => {
                    self.vector_op(VectorOp::BinaryWith(SseImm::Shufps, selector), low, high)
                }
                _ => self.permute(first.0, selector),
            };
        }
        if let (Some(even), Some(odd)) =
            (only_source(picks.iter().step_by(2)), only_source(picks.iter().skip(1).step_by(2)))
        {
            for start in [0, picks.len() as u32 / 2] {
                if wanted().all(|(place, (_, lane))| lane == start + place / 2) {
                    return self.sse(interleaver(bits, start > 0), even.unwrap_or(first.0), odd.unwrap_or(first.0));
                }
            }
        }
        if bits < 32 && wanted().nth(2).is_some() && wanted().all(|(_, pick)| pick == first) {
            let mut lane = self.shift_lanes(SseShift::Psrldq, first.0, first.1 * bits / 8);
            if bits == 8 {
                lane = self.sse(Sse::Punpcklbw, lane, lane);
            }
            let pair = self.vector_op(VectorOp::UnaryWith(SseImm::Pshuflw, 0), lane, Val::Imm(0));
            return self.permute(pair, 0);
        }
        // The lanes that go the same distance from the same chunk move together.
        let mut groups: Vec<((Val, i32), u128)> = Vec::new();
        for (place, (source, lane)) in wanted() {
            let (way, mask) = ((source, place as i32 - lane as i32), ones(bits) << (place * bits));
            match groups.iter_mut().find(|group| group.0 == way) {
                Some(group) => group.1 |= mask,
                None => groups.push((way, mask)),
            }
        }
        let mut result = None;
        for &((source, distance), mask) in &groups {
            let op = if distance > 0 { SseShift::Pslldq } else { SseShift::Psrldq };
            let mut moved = self.shift_lanes(op, source, distance.unsigned_abs() * bits / 8);
            if groups.len() > 1 {
                let mask = self.chunk(mask);
                moved = self.sse(Sse::Pand, moved, mask);
            }
            result = Some(result.map_or(moved, |others| self.sse(Sse::Por, others, moved)));
        }
        result.unwrap_or(first.0)
    }

    /// Widens or cuts each of `count` packed lanes.
    pub(super) fn repack(&mut self, parts: &[Val], count: u32, mut bits: u32, to: u32, fill: Fill) -> Parts {
        let mut parts = Parts::from_slice(parts);
        while bits < to {
            let mut wider = Parts::new();
            for &chunk in &parts {
                let top = match fill {
                    Fill::Zeros => self.chunk(0),
                    Fill::Sign => {
                        let zero = self.chunk(0);
                        self.sse(by_bits(bits, [Sse::Pcmpgtb, Sse::Pcmpgtw, Sse::Pcmpgtd]), zero, chunk)
                    }
                    Fill::Mask => chunk,
                };
                for takes_high in [false, true] {
                    if wider.len() < (2 * bits * count).div_ceil(128) as usize {
                        wider.push(self.sse(interleaver(bits, takes_high), chunk, top));
                    }
                }
            }
            parts = wider;
            bits *= 2;
        }
        while bits > to {
            parts = parts.chunks(2).map(|pair| self.halve(bits, pair, fill == Fill::Mask)).collect();
            bits /= 2;
        }
        parts
    }

    /// The low halves of the lanes of one chunk or two. Packing saturates, so what does not fit is cleared first.
    fn halve(&mut self, bits: u32, pair: &[Val], is_mask: bool) -> Val {
        let fitted = |&chunk: &Val| match bits {
            _ if is_mask => chunk,
            32 => {
                let raised = self.shift_lanes(SseShift::Pslld, chunk, 16);
                self.shift_lanes(SseShift::Psrad, raised, 16)
            }
            16 => {
                let low = self.repeated(16, 0xff);
                self.sse(Sse::Pand, chunk, low)
            }
            _ => chunk,
        };
        let pair: Parts = pair.iter().map(fitted).collect();
        let op = match bits {
            64 => VectorOp::BinaryWith(SseImm::Shufps, 0x88),
            32 => VectorOp::Binary(Sse::Packssdw),
            _ => VectorOp::Binary(if is_mask { Sse::Packsswb } else { Sse::Packuswb }),
        };
        self.vector_op(op, pair[0], pair[pair.len() - 1])
    }

    /// The lanes of a packed vector of `i1`, as integers of 16 bits each.
    pub(super) fn mask_bits(&mut self, form: Form, parts: &[Val]) -> Parts {
        let bytes = self.repack(parts, form.count, form.lane_bits(), 8, Fill::Mask);
        bytes.into_iter().map(|src| self.int_result(16, |dst| Inst::SignBits { dst, src })).collect()
    }
}
