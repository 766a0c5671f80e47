//! The state of a running program: its values, frames and symbols.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::ops::Range;
use std::rc::Rc;

use hashbrown::HashMap;
use irloom::prelude::*;

use super::memory::{Kind, Memory};
use super::report;
use crate::calico::host::{self, Pages};
use crate::calico::ir::*;
use crate::calico::semantics::eval::{self, Bits};

/// Why the program does not go on.
pub(super) enum Stop {
    Exit(i32),
    Fault(Box<Diagnostic>),
}

pub(super) type Run<T = ()> = Result<T, Stop>;

impl<T: Into<Diagnostic>> From<T> for Stop {
    #[cold]
    fn from(fault: T) -> Self {
        Self::Fault(Box::new(fault.into()))
    }
}

/// A value at run time.
#[derive(Clone)]
pub(super) enum Datum {
    Scalar(Bits),
    /// An address, with the start of the allocation that it was computed from.
    Derived {
        address: u64,
        origin: u64,
    },
    /// An array, struct or vector, as it lies in memory.
    Aggregate(Rc<[u8]>),
}

impl Datum {
    pub(super) fn word(word: u64) -> Self {
        Self::Scalar(word.into())
    }

    #[inline]
    pub(super) fn bits(&self) -> Bits {
        match self {
            Self::Scalar(bits) => *bits,
            Self::Derived { address, .. } => (*address).into(),
            Self::Aggregate(bytes) => bits_from(bytes),
        }
    }

    #[inline]
    pub(super) fn as_u64(&self) -> u64 {
        self.bits().as_u64()
    }

    #[inline]
    pub(super) fn origin(&self) -> u64 {
        if let Self::Derived { origin, .. } = self { *origin } else { 0 }
    }

    #[inline]
    pub(super) fn read(context: &Context, ty: Type, bytes: &[u8]) -> Self {
        match ty.int_width() {
            Some(width) => Self::Scalar(eval::truncate(bits_from(bytes), width)),
            None if ty.is::<Ptr>(context) || float_width(context, ty).is_some() => Self::Scalar(bits_from(bytes)),
            None => Self::Aggregate(bytes.into()),
        }
    }

    #[inline]
    pub(super) fn write(&self, bytes: &mut [u8]) {
        match self {
            Self::Aggregate(own) => bytes.copy_from_slice(own),
            scalar => bytes.copy_from_slice(&scalar.bits().to_le_bytes()[..bytes.len()]),
        }
    }
}

#[inline]
fn bits_from(bytes: &[u8]) -> Bits {
    let mut padded = [0; 32];
    let length = bytes.len().min(32);
    padded[..length].copy_from_slice(&bytes[..length]);
    Bits::from_le_bytes(padded)
}

/// An argument, and how it is passed.
#[derive(Clone)]
pub(super) struct Argument {
    pub(super) datum: Datum,
    pub(super) ty: Type,
    pub(super) passing: Option<Passing>,
}

impl Argument {
    pub(super) fn word(word: u64) -> Self {
        Self { datum: Datum::word(word), ty: Type::I64, passing: None }
    }

    /// The size and alignment of the copy, if it is `byval`.
    pub(super) fn copied(&self, context: &Context) -> Option<(u64, u64)> {
        let passing = self.passing.filter(|passing| passing.mode == PassingMode::Byval)?;
        let layout = Layout::of(context, passing.pointee?);
        Some((layout.size, passing.align.map_or(layout.align, u64::from)))
    }
}

#[derive(Clone, Copy)]
pub(super) struct FrameSize {
    pub(super) values: u32,
    /// What it counts towards the stack's size, without its slots.
    pub(super) bytes: u64,
}

pub(super) struct Frame {
    /// Where its values begin in [`Machine::values`], and its allocations in [`Machine::slots`].
    pub(super) first_value: usize,
    pub(super) first_slot: usize,
    /// The call that it returns to; `None` for a call from outside.
    pub(super) call: Option<Op>,
    /// Where its variable arguments lie.
    pub(super) variadic: u64,
    /// Tells it from every other frame that has had its place.
    pub(super) serial: u64,
    pub(super) bytes: u64,
}

pub(super) struct Machine<'i> {
    pub(super) ir: &'i Ir,
    pub(super) memory: Memory,
    /// How many more ops may run.
    pub(super) fuel: u64,
    initial_fuel: u64,
    pub(super) values: Vec<Datum>,
    pub(super) frames: Vec<Frame>,
    /// The live stack allocations and their sizes.
    pub(super) slots: Vec<(u64, u64)>,
    pub(super) stack_size: u64,
    /// Each value's place in its frame, and each function's number of values.
    pub(super) places: SideTable<Value, u32>,
    pub(super) frame_sizes: SideTable<Op, Option<FrameSize>>,
    pub(super) functions: HashMap<u64, Func>,
    /// The blocks whose addresses were taken, by those addresses, and the other way round.
    pub(super) labels: HashMap<u64, Block>,
    pub(super) label_addresses: SideTable<Block, u64>,
    /// Where each named section lies.
    pub(super) sections: BTreeMap<String, Range<u64>>,
    /// The calls of `setjmp` that have run. A `jmp_buf` holds an index into this.
    pub(super) jump_sites: Vec<Op>,
    /// The functions that the interpreter runs, by the number of their entry point, and the code of those.
    pub(super) entry_points: Vec<Func>,
    pub(super) code: Option<Pages>,
    /// The C library may know an entry point.
    pub(super) has_called_out: bool,
    /// What stopped a function that the C library called.
    pub(super) callback_stop: Option<Stop>,
    /// The frames below this belong to a call that the C library is in the middle of.
    pub(super) floor: usize,
    pub(super) addresses: HashMap<Name, u64>,
    constants: HashMap<Attribute, Datum>,
}

/// A larger constant is made anew for each use.
const MAX_REMEMBERED: u64 = 256;
/// The most that one array or struct, as a value, may take.
pub(super) const MAX_AGGREGATE: u64 = 1 << 26;

impl<'i> Machine<'i> {
    pub(super) fn new(ir: &'i Ir, fuel: u64) -> Self {
        Self {
            ir,
            memory: Memory::default(),
            fuel,
            initial_fuel: fuel,
            values: Vec::new(),
            frames: Vec::new(),
            slots: Vec::new(),
            stack_size: 0,
            places: SideTable::new(),
            frame_sizes: SideTable::new(),
            functions: HashMap::new(),
            labels: HashMap::new(),
            label_addresses: SideTable::new(),
            sections: BTreeMap::new(),
            jump_sites: Vec::new(),
            entry_points: Vec::new(),
            code: None,
            has_called_out: false,
            callback_stop: None,
            floor: 0,
            addresses: HashMap::new(),
            constants: HashMap::new(),
        }
    }

    pub(super) fn note_op_count(&self) {
        report::note_op_count(self.initial_fuel - self.fuel);
    }

    pub(super) fn allocate(&mut self, size: u64, align: u64, kind: Kind) -> Run<u64> {
        Ok(self.memory.allocate(size, align, kind).ok_or_else(|| format!("there is no memory for {size} bytes"))?)
    }

    #[inline]
    pub(super) fn get(&mut self, item: Item) -> Run<Datum> {
        match item {
            Item::Value(value) => Ok(self.values[self.place(value)].clone()),
            Item::Constant(constant) => {
                self.constants.get(&constant).cloned().map_or_else(|| self.new_constant(constant), Ok)
            }
        }
    }

    #[inline]
    pub(super) fn place(&self, value: Value) -> usize {
        self.frames.last().map_or(0, |frame| frame.first_value) + self.places[value] as usize
    }

    #[cold]
    fn new_constant(&mut self, constant: Attribute) -> Run<Datum> {
        let (ir, ty) = (self.ir, constant.ty(self.ir));
        let size = Layout::of(ir, ty).stored;
        ensure!(
            size <= MAX_AGGREGATE && Constant::of(ir, constant).is_some(),
            "the interpreter cannot hold the constant `{}`",
            constant.display(ir)
        );
        let scratch = self.allocate(size, 16, Kind::Heap)?;
        self.write_constant(constant, scratch)?;
        let mut datum = Datum::read(ir, ty, self.memory.unchecked(scratch, size));
        self.memory.free(scratch);
        if let Some(Constant::Address(Address { base: Some(base), relative_to: None, .. })) =
            Constant::of(ir, constant).filter(|_| ty.is::<Ptr>(ir))
        {
            datum = Datum::Derived {
                address: datum.as_u64(),
                origin: self.memory.around(self.address_of(base.name())?).map_or(0, |found| found.start),
            };
        }
        if size <= MAX_REMEMBERED {
            self.constants.insert(constant, datum.clone());
        }
        Ok(datum)
    }

    fn defined_function(&self, name: &str) -> Run<(Func, &'i FunctionType)> {
        let ir = self.ir;
        let function = self
            .module()?
            .body
            .lookup(ir, ir.name(name))
            .and_then(|op| op.cast::<Func>(ir))
            .filter(|function| function.body.entry(ir).is_some());
        Ok(function
            .and_then(|function| Some((function, function.function_type(ir)?)))
            .ok_or_else(|| format!("the module defines no function `@{name}`"))?)
    }

    pub(super) fn run_function(&mut self, name: &str, arguments: &[Attribute]) -> Run<Option<Attribute>> {
        let ir = self.ir;
        let (function, signature) = self.defined_function(name)?;
        ensure!(
            arguments.iter().map(|argument| argument.ty(ir)).eq(signature.parameters.iter().copied()),
            "the arguments do not suit `@{name}`"
        );
        ensure!(signature.result.is_none_or(|ty| member_count(ir, ty).is_none()), "`@{name}` returns an aggregate");
        let arguments = arguments.iter().map(|&argument| self.get(argument.into())).collect::<Run<_>>()?;
        self.start_up(&[0; 3])?;
        let result = self.invoke(function, arguments)?;
        // As when a `Jit` is dropped, the handlers that were given to `atexit` run.
        if self.has_called_out {
            self.call_library(b"__cxa_finalize", &[Argument::word(self.owner())], Type::I32)?;
        }
        Ok(result.zip(signature.result).map(|(result, ty)| eval::constant_of(ir, result.bits(), ty)))
    }

    /// The address under which the C library files the program's handlers.
    pub(super) fn owner(&self) -> u64 {
        self.code.as_ref().map_or(0, |code| code.address() as u64)
    }

    /// Runs a function that takes nothing, or `argc` and `argv`, and then ends the process as `exit` does.
    pub(super) fn run_main(&mut self, name: &str, prints_result: bool, arguments: &[OsString]) -> Run<i32> {
        let pointer = Ptr.intern(self.ir);
        let (function, signature) = self.defined_function(name)?;
        ensure!(
            [Type::I32, pointer, pointer].starts_with(&signature.parameters),
            "`@{name}` must take nothing, or `argc` and `argv`"
        );
        let printed = signature.result.filter(|_| prints_result);
        ensure!(printed.is_none_or(host::is_printable), "`@{name}` must return a float or an integer of up to 64 bits");
        let texts: Vec<&[u8]> = std::iter::once(name.as_bytes())
            .chain(arguments.iter().map(|argument| argument.as_encoded_bytes()))
            .collect();
        let table = self.allocate(texts.len() as u64 * 8 + 8, 8, Kind::Global)?;
        for (index, text) in (0..).zip(&texts) {
            let copy = self.allocate(text.len() as u64 + 1, 1, Kind::Global)?;
            self.memory.unchecked(copy, text.len() as u64).copy_from_slice(text);
            Datum::word(copy).write(self.memory.unchecked(table + index * 8, 8));
        }
        let arguments = [texts.len() as u64, table, host::environment() as u64];
        host::set_errno(0);
        self.start_up(&arguments)?;
        let arguments = arguments.map(Datum::word);
        let result = self.invoke(function, arguments[..signature.parameters.len()].into())?;
        let mut status = result.map_or(0, |result| result.as_u64());
        if let Some(ty) = printed {
            host::print_result(std::mem::take(&mut status), ty);
        }
        if self.has_called_out {
            self.call_library(b"exit", &[Argument::word(status)], Type::I32)?;
        }
        self.note_op_count();
        Ok(status as i32)
    }
}

impl Drop for Machine<'_> {
    /// The entry points stay if the C library may still hold one, as a signal handler for instance.
    fn drop(&mut self) {
        if self.has_called_out {
            std::mem::forget(self.code.take());
        }
    }
}

/// Places a fault at `op`, unless it has a place.
#[cold]
pub(super) fn at(ir: &Ir, op: Op, stop: Stop) -> Stop {
    match stop {
        Stop::Fault(fault) if fault.location == Location::UNKNOWN => {
            let function =
                op.enclosing::<Func>(ir).map(|function| format!(" in `@{}`", function.name.get(ir).text(ir)));
            Diagnostic::error(
                op.location(ir),
                format!("{}, at `{}`{}", fault.message, op.name(ir), function.unwrap_or_default()),
            )
            .into()
        }
        other => other,
    }
}
