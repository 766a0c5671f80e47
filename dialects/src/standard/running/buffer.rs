//! The interpreter's memory.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use irloom::prelude::*;

use super::super::scalar::{Format, Scalar};
use super::datum::Datum;
use super::geometry::Geometry;

/// Of all buffers that have not been freed.
const MAX_BYTES: u64 = 4 << 30;

/// Where a buffer comes from, which decides who may write and free it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Heap,
    Stack,
    Global,
    Constant,
}

/// Hands out buffers, and counts their bytes.
#[derive(Default)]
pub(super) struct Allocator {
    in_use: Rc<Cell<u64>>,
    /// No real address, but one that behaves like it and is the same in each run.
    next_address: u64,
}

impl Allocator {
    /// It starts as zeros.
    pub(super) fn allocate(&mut self, bytes: u64, alignment: u64, origin: Origin) -> Result<Rc<Buffer>, Diagnostic> {
        let in_use = self.in_use.get().saturating_add(bytes);
        ensure!(in_use <= MAX_BYTES, "the program's buffers pass the interpreter's limit of 4 GiB");
        self.in_use.set(in_use);
        let address = (self.next_address.max(0x1_0000).checked_next_multiple_of(alignment.max(16))).unwrap_or(0);
        self.next_address = address.wrapping_add(bytes + 1);
        let content = Content { bytes: vec![0; bytes as usize], others: HashMap::new() };
        Ok(Rc::new(Buffer { address, origin, content: RefCell::new(Ok(content)), in_use: self.in_use.clone() }))
    }
}

struct Content {
    bytes: Vec<u8>,
    /// By their place, the elements that are no numbers.
    others: HashMap<usize, Datum>,
}

pub(super) struct Buffer {
    pub(super) address: u64,
    pub(super) origin: Origin,
    /// Or where it was freed.
    content: RefCell<Result<Content, Location>>,
    in_use: Rc<Cell<u64>>,
}

impl Buffer {
    fn with_content<R>(&self, access: impl FnOnce(&mut Content) -> Result<R, Diagnostic>) -> Result<R, Diagnostic> {
        let fault = match self.origin {
            Origin::Stack => "the function or scope that held this buffer has ended",
            _ => "this buffer has been freed",
        };
        access(
            self.content
                .borrow_mut()
                .as_mut()
                .map_err(|place| Diagnostic::from(fault).with_note(*place, "that happened here"))?,
        )
    }

    pub(super) fn free(&self, place: Location) -> Result<(), Diagnostic> {
        let bytes = self.with_content(|content| Ok(content.bytes.len() as u64))?;
        self.in_use.set(self.in_use.get() - bytes);
        drop(self.content.replace(Err(place)));
        Ok(())
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        let _ = self.free(Location::UNKNOWN);
    }
}

/// The bytes from one element to the next, as in compiled code. `None` stands for an element that is no number.
pub(super) fn element_size(format: Option<Format>) -> usize {
    format.map_or(8, |format| format.width().div_ceil(8).next_power_of_two() as usize)
}

/// A memref.
#[derive(Clone)]
pub(super) struct View {
    pub(super) buffer: Rc<Buffer>,
    /// Where in the buffer the offset counts from, in bytes.
    pub(super) start: i64,
    pub(super) element: Option<Format>,
    pub(super) geometry: Geometry<i64>,
}

impl View {
    pub(super) fn address(&self) -> u64 {
        self.buffer.address.wrapping_add_signed(self.start)
    }

    fn place(&self, content: &Content, position: i64) -> Result<std::ops::Range<usize>, Diagnostic> {
        let (size, length) = (element_size(self.element), content.bytes.len());
        let byte = i128::from(position) * size as i128 + i128::from(self.start);
        let start = usize::try_from(byte).ok().filter(|&start| start < length && size <= length - start);
        let fault = || format!("the element is out of bounds: it lies at byte {byte} of a buffer of {length} bytes");
        Ok(start.map(|start| start..start + size).ok_or_else(fault)?)
    }

    pub(super) fn read(&self, position: i64) -> Result<Datum, Diagnostic> {
        self.buffer.with_content(|content| {
            let (place, mut bytes) = (self.place(content, position)?, [0; 16]);
            if let Some(other) = content.others.get(&place.start) {
                return Ok(other.clone());
            }
            bytes[..place.len()].copy_from_slice(&content.bytes[place]);
            let format = self.element.ok_or("nothing has been stored in this element")?;
            Ok(Datum::Number(Scalar::new(u128::from_le_bytes(bytes), format)))
        })
    }

    pub(super) fn write(&self, position: i64, datum: Datum) -> Result<(), Diagnostic> {
        ensure!(self.buffer.origin != Origin::Constant, "this buffer is a constant, so nothing may write to it");
        self.initialize(position, datum)
    }

    /// Writes, even to a constant.
    pub(super) fn initialize(&self, position: i64, datum: Datum) -> Result<(), Diagnostic> {
        self.buffer.with_content(|content| {
            let place = self.place(content, position)?;
            if let Datum::Number(number) = datum {
                if !content.others.is_empty() {
                    content.others.remove(&place.start);
                }
                content.bytes[place.clone()].copy_from_slice(&number.bits().to_le_bytes()[..place.len()]);
            } else {
                content.others.insert(place.start, datum);
            }
            Ok(())
        })
    }

    /// Visits the indices of each element, the last changing fastest.
    pub(super) fn each_index(&self, mut visit: impl FnMut(&[i64]) -> Result<(), Diagnostic>) -> Result<(), Diagnostic> {
        let sizes = &self.geometry.sizes;
        let mut indices = vec![0; sizes.len()];
        if sizes.iter().any(|&size| size <= 0) {
            return Ok(());
        }
        loop {
            visit(&indices)?;
            let Some(last) = indices.iter().zip(sizes).rposition(|(index, size)| index + 1 < *size) else {
                return Ok(());
            };
            indices[last] += 1;
            indices[last + 1..].fill(0);
        }
    }
}
