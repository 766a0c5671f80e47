//! The buffer of code: labels, jumps that are short where they fit, alignment and relocations.

use std::fmt;

use super::tables::Condition;
use crate::calico::codegen::program::{Relocation, RelocationKind};

/// A place in the code of one [`Assembler`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(u32);

/// Finished machine code.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Code {
    /// The instructions and data.
    pub bytes: Vec<u8>,
    /// The references to symbols, in order.
    pub relocations: Vec<Relocation>,
    labels: Vec<Option<u32>>,
}

impl Code {
    /// Where a label ended up, if it was bound.
    pub fn offset(&self, label: Label) -> Option<u32> {
        *self.labels.get(label.0 as usize)?
    }
}

/// Why code could not be finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EncodeError {
    /// A label was used and never bound.
    UnboundLabel(Label),
    /// A distance does not fit 32 bits.
    TooFar,
}

impl fmt::Display for EncodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnboundLabel(label) => write!(f, "label {} is used but never bound", label.0),
            Self::TooFar => f.write_str("the code spans more than 2 GiB"),
        }
    }
}

impl std::error::Error for EncodeError {}

#[derive(Clone, Copy, Debug)]
pub(super) enum Target {
    Label(Label),
    Distance { from: Label, to: Label },
    Symbol(u32, RelocationKind),
}

/// A place, as the number of fixed bytes and of gaps before it.
#[derive(Clone, Copy, Debug)]
struct Place {
    bytes: u32,
    gaps: u32,
}

#[derive(Clone, Copy, Debug)]
enum Filling {
    Jump(Option<Condition>, Label),
    Padding { alignment: u32 },
}

/// Bytes whose number is not known before the end.
#[derive(Clone, Copy, Debug)]
struct Gap {
    position: u32,
    length: u32,
    filling: Filling,
}

const SHORT_JUMP: u32 = 2;

/// After this many rounds all jumps are made long, so that a chain of them cannot take quadratic time.
const MAX_ROUNDS: u32 = 24;

const NOPS: [&[u8]; 8] = [
    &[0x90],
    &[0x66, 0x90],
    &[0x0f, 0x1f, 0],
    &[0x0f, 0x1f, 0x40, 0],
    &[0x0f, 0x1f, 0x44, 0, 0],
    &[0x66, 0x0f, 0x1f, 0x44, 0, 0],
    &[0x0f, 0x1f, 0x80, 0, 0, 0, 0],
    &[0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
];

/// Collects instructions, and turns them into [`Code`].
#[derive(Clone, Debug, Default)]
pub struct Assembler {
    pub(super) bytes: Vec<u8>,
    labels: Vec<Option<Place>>,
    gaps: Vec<Gap>,
    fields: Vec<(Place, Target, i64)>,
}

impl Assembler {
    /// An assembler with no code.
    pub fn new() -> Self {
        Self::default()
    }

    /// The same, with room for about so many instructions and blocks.
    pub(crate) fn with_room(instructions: usize, blocks: usize) -> Self {
        Self {
            bytes: Vec::with_capacity(6 * instructions + 32),
            labels: Vec::with_capacity(blocks + 16),
            gaps: Vec::with_capacity(blocks + 1),
            fields: Vec::with_capacity(instructions / 8 + 1),
        }
    }

    /// A label that is not yet bound.
    pub fn label(&mut self) -> Label {
        self.labels.push(None);
        Label(self.labels.len() as u32 - 1)
    }

    /// Puts the label at the next instruction.
    ///
    /// # Panics
    /// If it is bound already.
    #[track_caller]
    pub fn bind(&mut self, label: Label) {
        let place = self.place();
        assert!(self.labels[label.0 as usize].replace(place).is_none(), "the label is bound twice");
    }

    /// A label at the next instruction.
    pub fn here(&mut self) -> Label {
        let label = self.label();
        self.bind(label);
        label
    }

    /// `jmp label`.
    pub fn jump(&mut self, label: Label) {
        self.gap(SHORT_JUMP, Filling::Jump(None, label));
    }

    /// `jCC label`.
    pub fn jump_if(&mut self, condition: Condition, label: Label) {
        self.gap(SHORT_JUMP, Filling::Jump(Some(condition), label));
    }

    /// Adds `nop`s up to a multiple of `alignment` bytes from the start.
    pub fn align(&mut self, alignment: u32) {
        self.gap(0, Filling::Padding { alignment: alignment.max(1) });
    }

    /// Binds a label after padding, of which there is none unless [`Self::align_loop`] asks for it.
    pub(crate) fn bind_after_padding(&mut self, label: Label) {
        self.align(1);
        self.bind(label);
    }

    /// Aligns such a label, to which a loop that ends here jumps back. A short loop is kept within as few of the
    /// processor's 32-byte windows as it can be, and a busy one within one cache line. Gives the alignment.
    pub(crate) fn align_loop(&mut self, label: Label, is_busy: bool) -> u32 {
        let Some(Place { bytes, gaps: gaps @ 1.. }) = self.labels[label.0 as usize] else { return 1 };
        // The jumps have no bytes yet.
        let wanted = match self.bytes.len() as u32 - bytes {
            24..=60 if is_busy => 64,
            ..=64 => 32,
            _ => 16,
        };
        match &mut self.gaps[gaps as usize - 1] {
            Gap { position, filling: Filling::Padding { alignment }, .. } if *position == bytes => {
                *alignment = wanted.max(*alignment);
                *alignment
            }
            _ => 1,
        }
    }

    /// Adds bytes as they are.
    pub fn data(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    /// Adds the 32-bit distance between two labels, as a jump table holds.
    pub fn distance(&mut self, from: Label, to: Label) {
        self.field(Target::Distance { from, to }, 0);
    }

    fn place(&self) -> Place {
        Place { bytes: self.bytes.len() as u32, gaps: self.gaps.len() as u32 }
    }

    fn gap(&mut self, length: u32, filling: Filling) {
        self.gaps.push(Gap { position: self.bytes.len() as u32, length, filling });
    }

    pub(super) fn field(&mut self, target: Target, addend: i64) {
        self.fields.push((self.place(), target, addend));
        self.bytes.extend_from_slice(&[0; 4]);
    }

    fn offset(&self, label: Label, growth: &[u32]) -> Result<i64, EncodeError> {
        let place = self.labels.get(label.0 as usize).copied().flatten().ok_or(EncodeError::UnboundLabel(label))?;
        Ok(i64::from(place.bytes) + i64::from(growth[place.gaps as usize]))
    }

    /// Lengthens jumps until all reach. Gives, for each number of gaps, the bytes that they take.
    fn relax(&mut self) -> Result<Vec<u32>, EncodeError> {
        let mut growth = vec![0; self.gaps.len() + 1];
        for round in 0.. {
            for (index, gap) in self.gaps.iter_mut().enumerate() {
                if let Filling::Padding { alignment } = gap.filling {
                    let start = gap.position + growth[index];
                    gap.length = start.next_multiple_of(alignment) - start;
                }
                growth[index + 1] = growth[index] + gap.length;
            }
            let mut is_settled = true;
            for index in 0..self.gaps.len() {
                let Gap { position, length: SHORT_JUMP, filling: Filling::Jump(condition, label) } = self.gaps[index]
                else {
                    continue;
                };
                let distance = self.offset(label, &growth)? - i64::from(position + growth[index + 1]);
                if i8::try_from(distance).is_err() || round == MAX_ROUNDS {
                    self.gaps[index].length = if condition.is_some() { 6 } else { 5 };
                    is_settled = false;
                }
            }
            if is_settled {
                break;
            }
        }
        Ok(growth)
    }

    /// Chooses the length of each jump and resolves the labels.
    pub fn finish(mut self) -> Result<Code, EncodeError> {
        let narrow = |distance: i64| i32::try_from(distance).map_err(|_| EncodeError::TooFar);
        narrow(self.bytes.len() as i64 + 6 * self.gaps.len() as i64)?;
        let growth = self.relax()?;
        let mut bytes = Vec::with_capacity(self.bytes.len() + growth[self.gaps.len()] as usize);
        let mut copied = 0;
        for gap in &self.gaps {
            bytes.extend_from_slice(&self.bytes[copied..gap.position as usize]);
            copied = gap.position as usize;
            let end = bytes.len() + gap.length as usize;
            let Filling::Jump(condition, label) = gap.filling else {
                while bytes.len() < end {
                    bytes.extend_from_slice(NOPS[(end - bytes.len()).min(NOPS.len()) - 1]);
                }
                continue;
            };
            let distance = narrow(self.offset(label, &growth)? - end as i64)?;
            if gap.length == SHORT_JUMP {
                bytes.extend_from_slice(&[condition.map_or(0xeb, |condition| 0x70 | condition.row()), distance as u8]);
                continue;
            }
            match condition {
                Some(condition) => bytes.extend_from_slice(&[0x0f, 0x80 | condition.row()]),
                None => bytes.push(0xe9),
            }
            bytes.extend_from_slice(&distance.to_le_bytes());
        }
        bytes.extend_from_slice(&self.bytes[copied..]);

        let resolve = |place: Place| place.bytes + growth[place.gaps as usize];
        let mut relocations = Vec::new();
        for &(place, target, addend) in &self.fields {
            let offset = resolve(place);
            let value = match target {
                Target::Label(label) => self.offset(label, &growth)? + addend - i64::from(offset),
                Target::Distance { from, to } => self.offset(to, &growth)? - self.offset(from, &growth)?,
                Target::Symbol(symbol, kind) => {
                    relocations.push(Relocation { offset, symbol, kind, addend });
                    continue;
                }
            };
            bytes[offset as usize..][..4].copy_from_slice(&narrow(value)?.to_le_bytes());
        }
        Ok(Code { bytes, relocations, labels: self.labels.iter().map(|place| place.map(resolve)).collect() })
    }
}
