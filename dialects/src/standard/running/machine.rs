//! The interpreter's state, its loop, and arithmetic. It keeps its own stack, so no program can overflow Rust's.

use std::collections::HashMap;
use std::io::Write;
use std::rc::Rc;

use irloom::prelude::*;
use smallvec::SmallVec;

use super::super::func::{self, Func};
use super::super::scalar::{Format, Meaning, Scalar, Undefined};
use super::super::{index, vector};
use super::buffer::{Allocator, Buffer};
use super::datum::Datum;
use super::geometry::Indices;

const MAX_CALLS: usize = 1_000_000;
/// Of all calls that have not returned.
const MAX_VALUES: usize = 1 << 23;

pub(super) type Data = SmallVec<[Datum; 4]>;

/// A call that has not returned.
struct Frame {
    /// `None` for the first.
    call: Option<Op>,
    /// Where its caller's values begin.
    caller_base: usize,
    /// How many entries the stack had before it.
    stack_height: usize,
}

/// Who runs an op, decided when it first runs.
#[derive(Clone, Copy)]
enum Action {
    Constant(Scalar),
    /// The meaning and format of its first result, and perhaps of a second.
    Compute((Meaning, Option<Format>), Option<Meaning>),
    Print(vector::Print),
    Memory,
    Control,
    Nothing,
}

pub(super) struct Machine<'a> {
    pub(super) ir: &'a Ir,
    pub(super) output: &'a mut dyn Write,
    pub(super) op_count: u64,
    pub(super) allocator: Allocator,
    pub(super) globals: HashMap<Op, Datum>,
    /// What `memref.alloca` took, with `None` where a `memref.alloca_scope` began.
    pub(super) stack: Vec<Option<Rc<Buffer>>>,
    fuel: u64,
    frames: Vec<Frame>,
    values: Vec<Datum>,
    /// Where the running function's values begin.
    base: usize,
    /// The place of each value among its function's.
    places: SideTable<Value, usize>,
    value_counts: SideTable<Op, Option<usize>>,
    actions: SideTable<Op, Option<Action>>,
    results: Vec<Scalar>,
}

/// The op to run next, unless the program has ended.
pub(super) type Next = Result<Option<Op>, Diagnostic>;

impl<'a> Machine<'a> {
    pub(super) fn new(ir: &'a Ir, fuel: u64, output: &'a mut dyn Write) -> Self {
        Self {
            ir,
            output,
            op_count: 0,
            allocator: Allocator::default(),
            globals: HashMap::new(),
            stack: Vec::new(),
            fuel,
            frames: Vec::new(),
            values: Vec::new(),
            base: 0,
            places: SideTable::new(),
            value_counts: SideTable::new(),
            actions: SideTable::new(),
            results: Vec::new(),
        }
    }

    pub(super) fn run(&mut self, function: Func, arguments: &[Scalar]) -> Result<Vec<Scalar>, Diagnostic> {
        let mut next = self.call(None, function, arguments.iter().copied().map(Datum::Number).collect())?;
        while let Some(op) = next {
            next = self.step(op).map_err(|fault| fault.or_at(op.location(self.ir)))?;
        }
        Ok(std::mem::take(&mut self.results))
    }

    fn step(&mut self, op: Op) -> Next {
        self.op_count += 1;
        ensure!(self.op_count <= self.fuel, "it runs far longer than before, and may never end");
        let action = self.actions[op].map_or_else(|| self.decode(op), Ok)?;
        match action {
            Action::Constant(number) => self.set_results(op, [Datum::Number(number)]),
            Action::Compute((meaning, format), second) => {
                let operands = self.data(op.operands(self.ir))?;
                let location = op.location(self.ir);
                let first = compute(meaning, &operands, format, location)?;
                let format = |index| Format::of(self.ir, op.result(self.ir, index).ty(self.ir));
                let second = second.map(|meaning| compute(meaning, &operands, format(1), location)).transpose()?;
                self.set_results(op, [first].into_iter().chain(second));
            }
            Action::Print(print) => self.print(print)?,
            Action::Memory => {
                let results = self.memory_op(op)?;
                self.set_results(op, results);
            }
            Action::Control => return self.control_op(op),
            Action::Nothing => {}
        }
        self.after(op)
    }

    fn decode(&mut self, op: Op) -> Result<Action, Diagnostic> {
        let (ir, results) = (self.ir, op.results(self.ir).len());
        let meaning = |index: usize| (index < results && results <= 2).then(|| Meaning::of(ir, op, index)).flatten();
        let action = if op.has(ir, Trait::Constant) {
            let constant = Item::from(op.result(ir, 0)).folded(ir);
            Action::Constant(self.datum(constant)?.number()?)
        } else if op.is::<index::SizeOf>(ir) {
            Action::Constant(Scalar::new(64, Format::Int(64)))
        } else if let Some(first) = meaning(0) {
            Action::Compute((first, Format::of(ir, op.result(ir, 0).ty(ir))), meaning(1))
        } else if let Some(print) = op.cast(ir) {
            Action::Print(print)
        } else if op.has(ir, Trait::Metadata) {
            Action::Nothing
        } else if op.name(ir).starts_with("memref.") && op.regions(ir).len() == 0 && !op.has(ir, Trait::Terminator) {
            Action::Memory
        } else {
            Action::Control
        };
        self.actions[op] = Some(action);
        Ok(action)
    }

    pub(super) fn unknown(&self, op: Op) -> Diagnostic {
        Diagnostic::from(format!("the interpreter cannot run `{}`", op.name(self.ir)))
            .with_help("lower it to other ops of the standard dialects first")
    }

    pub(super) fn after(&self, op: Op) -> Next {
        op.next(self.ir).map(Some).ok_or_else(|| "its block ends without a terminator".into())
    }

    pub(super) fn datum(&self, item: impl Into<Item>) -> Result<Datum, Diagnostic> {
        match item.into() {
            Item::Value(value) => Ok(self.values[self.base + self.places[value]].clone()),
            Item::Constant(constant) => Scalar::from_constant(self.ir, constant).map(Datum::Number).ok_or_else(|| {
                format!("the interpreter cannot compute with `{}`", constant.ty(self.ir).display(self.ir)).into()
            }),
        }
    }

    pub(super) fn data(&self, items: impl IntoIterator<Item = impl Into<Item>>) -> Result<Data, Diagnostic> {
        items.into_iter().map(|item| self.datum(item)).collect()
    }

    pub(super) fn number(&self, item: impl Into<Item>) -> Result<Scalar, Diagnostic> {
        self.datum(item)?.number()
    }

    pub(super) fn set(&mut self, value: Value, datum: Datum) {
        self.values[self.base + self.places[value]] = datum;
    }

    pub(super) fn set_results(&mut self, op: Op, results: impl IntoIterator<Item = Datum>) {
        op.results(self.ir).zip(results).for_each(|(value, datum)| self.set(value, datum));
    }

    pub(super) fn enter(&mut self, block: Block, arguments: Data) -> Next {
        block.arguments(self.ir).zip(arguments).for_each(|(value, datum)| self.set(value, datum));
        block.first_op(self.ir).map(Some).ok_or_else(|| "it leads to an empty block".into())
    }

    /// Gives each value of a function its place, once, and says how many there are.
    fn value_count(&mut self, function: Func) -> usize {
        if let Some(count) = self.value_counts[*function] {
            return count;
        }
        let (ir, mut count) = (self.ir, 0);
        for op in function.walk(ir) {
            let blocks = op.regions(ir).flat_map(|region| region.blocks(ir));
            for value in blocks.flat_map(|block| block.arguments(ir)).chain(op.results(ir)) {
                self.places[value] = count;
                count += 1;
            }
        }
        *self.value_counts[*function].insert(count)
    }

    pub(super) fn call(&mut self, call: Option<Op>, function: Func, arguments: Data) -> Next {
        let Some(entry) = function.body.entry(self.ir) else {
            self.call_library(function, &arguments)?;
            return call.map_or(Ok(None), |call| self.after(call));
        };
        let (count, depth) = (self.value_count(function), self.frames.len());
        ensure!(
            depth < MAX_CALLS && (depth == 0 || self.values.len() + count <= MAX_VALUES),
            "the stack is exhausted after {depth} nested calls; the recursion may never end"
        );
        self.frames.push(Frame { call, caller_base: self.base, stack_height: self.stack.len() });
        self.base = self.values.len();
        self.values.resize(self.base + count, Datum::Poison(Location::UNKNOWN));
        self.enter(entry, arguments)
    }

    pub(super) fn leave(&mut self, op: func::Return) -> Next {
        let results = self.data(op.operands(self.ir))?;
        let frame = self.frames.pop().ok_or("no function is running")?;
        self.unwind(frame.stack_height, *op)?;
        self.values.truncate(self.base);
        self.base = frame.caller_base;
        let Some(call) = frame.call else {
            self.results = results.iter().map(Datum::number).collect::<Result<_, _>>()?;
            return Ok(None);
        };
        self.set_results(call, results);
        self.after(call)
    }

    /// Frees what lies on the stack above `height`.
    pub(super) fn unwind(&mut self, height: usize, op: Op) -> Result<(), Diagnostic> {
        self.stack.drain(height..).flatten().try_for_each(|buffer| buffer.free(op.location(self.ir)))
    }
}

pub(super) fn compute(
    meaning: Meaning,
    operands: &[Datum],
    to: Option<Format>,
    place: Location,
) -> Result<Datum, Diagnostic> {
    if let (Meaning::Select, Datum::Number(condition)) = (meaning, &operands[0]) {
        return Ok(operands[if condition.bits() == 0 { 2 } else { 1 }].clone());
    }
    if matches!(meaning, Meaning::Int(op) if op.divides()) {
        ensure!(operands[1].number()?.bits() != 0, "division by zero");
    }
    if let Some(poison) = operands.iter().find(|operand| matches!(operand, Datum::Poison(_))) {
        return Ok(poison.clone());
    }
    let numbers: SmallVec<[Scalar; 3]> = operands.iter().map(Datum::number).collect::<Result<_, _>>()?;
    match meaning.evaluate(&numbers, to.ok_or_else(|| operands[0].misfit())?) {
        Ok(number) => Ok(Datum::Number(number)),
        Err(Undefined::Poison) => Ok(Datum::Poison(place)),
        Err(Undefined::DivisionByZero) => Err("division by zero".into()),
        Err(Undefined::DivisionOverflow) => Err("the division overflows: the least integer is divided by -1".into()),
    }
}

impl Indices for Machine<'_> {
    type Number = i64;

    fn known(&self, number: i64) -> i64 {
        number
    }

    /// `memory_op` has checked that each operand of type `index` is a number.
    fn index(&self, item: Item) -> i64 {
        self.number(item).map_or(0, |number| number.signed() as i64)
    }

    fn sum(&self, a: i64, b: i64) -> i64 {
        a.wrapping_add(b)
    }

    fn product(&self, a: i64, b: i64) -> i64 {
        a.wrapping_mul(b)
    }

    fn if_equal(&self, a: i64, b: i64, then: i64, otherwise: i64) -> i64 {
        if a == b { then } else { otherwise }
    }
}
