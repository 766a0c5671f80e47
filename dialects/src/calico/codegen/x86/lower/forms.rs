//! How a scalar or a vector is split into parts, and how its parts turn into plain words and back.

use irloom::Type;
use smallvec::smallvec;

use super::super::encoder::{Alu, Shift, Size};
use super::super::machine::{Class, Val};
use super::lowering::{Lowering, Parts};
use crate::calico::ir::{float_width, lanes};

const Q: Size = Size::Qword;

/// A scalar or a vector, as far as the machine cares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Form {
    /// Of one lane.
    pub(super) bits: u32,
    pub(super) is_float: bool,
    /// A scalar has one lane, and a vector of one lane is held as a scalar.
    pub(super) count: u32,
}

impl Form {
    pub(super) const WORD: Self = Self::int(64);

    pub(super) const fn int(bits: u32) -> Self {
        Self { bits, is_float: false, count: 1 }
    }

    pub(super) const fn float(bits: u32) -> Self {
        Self { bits, is_float: true, count: 1 }
    }

    pub(super) fn lane(self) -> Self {
        Self { count: 1, ..self }
    }

    pub(super) fn total_bits(self) -> u32 {
        self.bits * self.count
    }

    /// Whether its lanes lie side by side in SSE registers, each of which holds a *chunk* of them. Any other vector is
    /// the parts of its lanes, one lane after another.
    #[inline]
    pub(super) fn is_packed(self) -> bool {
        self.count > 1 && matches!(self.bits, 1 | 8 | 16 | 32 | 64)
    }

    /// What a packed lane takes. An `i1` is copied to each bit of as wide a lane as leaves room for the others.
    pub(super) fn lane_bits(self) -> u32 {
        if self.bits == 1 { (128 / self.count.next_power_of_two()).max(8) } else { self.bits }
    }

    /// Whether its parts are SSE registers that hold what it has in memory.
    pub(super) fn is_in_chunks(self) -> bool {
        self.is_packed() && self.bits > 1 || self == Self::float(128)
    }

    /// Of each part. An `f80` is held as an integer.
    #[inline]
    pub(super) fn class(self) -> Class {
        match (self.is_float, self.bits) {
            _ if self.is_packed() => Class::Vector,
            (false, _) | (true, 80) => Class::Int,
            (true, 128) => Class::Vector,
            (true, _) => Class::Float,
        }
    }

    #[inline]
    pub(super) fn part_count(self) -> usize {
        let count = match self.class() {
            _ if self.is_packed() => (self.count * self.lane_bits()).div_ceil(128),
            Class::Int => self.count * self.bits.div_ceil(64),
            _ => self.count,
        };
        count as usize
    }
}

impl Lowering<'_> {
    /// `None` for an array or a struct.
    #[inline]
    pub(super) fn try_form(&self, ty: Type) -> Option<Form> {
        match ty.int_width() {
            Some(bits) => Some(Form::int(bits)),
            None if ty == self.symbols.pointer => Some(Form::WORD),
            None => self.other_form(ty),
        }
    }

    fn other_form(&self, ty: Type) -> Option<Form> {
        match lanes(self.ir, ty) {
            Some(vector) => Some(Form { count: vector.length, ..self.try_form(vector.element)? }),
            None => float_width(self.ir, ty).map(Form::float),
        }
    }

    /// For the types that the verifier lets through to arithmetic.
    #[inline]
    pub(super) fn form(&self, ty: Type) -> Form {
        self.try_form(ty).unwrap_or(Form::WORD)
    }

    pub(super) fn zero(&mut self, form: Form) -> Parts {
        let part = if form.class() == Class::Vector { self.chunk(0) } else { Val::Imm(0) };
        smallvec![part; form.part_count()]
    }

    /// The integer that has the same bits.
    pub(super) fn words_of(&mut self, form: Form, parts: &[Val]) -> Parts {
        let mut words = Parts::new();
        if form.is_in_chunks() {
            for index in 0..form.total_bits().div_ceil(64) {
                words.push(self.lane_of_chunk(Form::WORD, parts[index as usize / 2], 8 * (index % 2)));
            }
        } else if form.count == 1 {
            words.extend(parts.iter().map(|&part| self.in_class(Class::Int, part)));
        } else if form.is_packed() {
            words.resize(form.count.div_ceil(64) as usize, Val::Imm(0));
            for (start, bits) in (0..).step_by(16).zip(self.mask_bits(form, parts)) {
                self.deposit(&mut words, start, 16, bits);
            }
        } else {
            words.resize(form.total_bits().div_ceil(64) as usize, Val::Imm(0));
            for index in 0..form.count {
                let lane = self.lane(form, parts, index);
                for (start, word) in (0..).step_by(64).zip(self.words_of(form.lane(), &lane)) {
                    self.deposit(&mut words, index * form.bits + start, (form.bits - start).min(64), word);
                }
            }
        }
        words
    }

    /// Puts the lowest `bits` of `word` where `words` are still zero.
    fn deposit(&mut self, words: &mut [Val], start: u32, bits: u32, word: Val) {
        let (word, index, within) = (self.zero_extend(bits, word), start as usize / 64, start % 64);
        let low = self.shift(Shift::Shl, Q, word, Val::Imm(within.into()));
        words[index] = self.alu(Alu::Or, Q, words[index], low);
        if within + bits > 64 {
            words[index + 1] = self.shift(Shift::Shr, Q, word, Val::Imm((64 - within).into()));
        }
    }

    /// The value that has the same bits as an integer.
    pub(super) fn parts_of(&mut self, form: Form, words: &[Val]) -> Parts {
        if form.is_in_chunks() {
            return words.chunks(2).map(|pair| self.chunk_of_lanes(64, pair)).collect();
        }
        if form.count == 1 {
            return words.iter().map(|&word| self.in_class(form.class(), word)).collect();
        }
        let mut lanes = Vec::new();
        for start in (0..form.count).map(|index| index * form.bits) {
            let own = &words[start as usize / 64..(start + form.bits).div_ceil(64) as usize];
            let own = self.shift_words(Shift::Shr, own, Val::Imm((start % 64).into()));
            lanes.push(self.parts_of(form.lane(), &own[..form.bits.div_ceil(64) as usize]));
        }
        self.assemble(form, &lanes)
    }

    pub(super) fn bitcast(&mut self, from: Form, to: Form, parts: &[Val]) -> Parts {
        match (from.class(), to.class()) {
            _ if from == to || from.is_in_chunks() && to.is_in_chunks() => Parts::from_slice(parts),
            (Class::Float, Class::Vector) | (Class::Vector, Class::Float) if from.bits > 1 && to.bits > 1 => {
                smallvec![Val::Reg(self.in_register(to.class(), parts[0]))]
            }
            _ => {
                let words = self.words_of(from, parts);
                self.parts_of(to, &words)
            }
        }
    }
}
