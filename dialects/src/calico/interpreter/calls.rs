//! Frames, calls and branches. The program's recursion uses no stack of ours.

use irloom::prelude::*;
use smallvec::SmallVec;

use super::machine::{Argument, Datum, Frame, FrameSize, Machine, Run, at};
use super::memory::Kind;
use super::signals::{self, INFORMATION_WORDS, Mask, Postponed};
use crate::calico::ir::*;
use crate::calico::semantics::eval;

/// The stack's size. Besides its slots and aggregates, a frame counts these bytes for itself, each slot and each value.
const STACK_LIMIT: u64 = 64 << 20;
const FRAME_COST: u64 = 64;
const SLOT_COST: u64 = 16;
const VALUE_COST: u64 = 4;
/// No real address is this high.
const IMAGINARY_STACK: u64 = 1 << 61;

impl Machine<'_> {
    /// Runs a function to its end.
    pub(super) fn invoke(&mut self, function: Func, arguments: Vec<Datum>) -> Run<Option<Datum>> {
        let ir = self.ir;
        let outer_floor = std::mem::replace(&mut self.floor, self.frames.len());
        let arguments: Vec<_> =
            arguments.into_iter().map(|datum| Argument { datum, ty: Type::I64, passing: None }).collect();
        let result = self.enter(function, &arguments, None).and_then(|mut op| {
            loop {
                self.fuel = self.fuel.checked_sub(1).ok_or("the program does not end")?;
                if let Some(signal) = signals::take_postponed() {
                    self.deliver(&signal)?;
                }
                let next = match op.cast::<Return>(ir) {
                    Some(exit) => {
                        let result = exit.value.get(ir).map(|item| self.get(item)).transpose()?;
                        let Some(call) = self.leave() else { return Ok(result) };
                        self.finish_call(call, result)
                    }
                    None => self.step(op),
                };
                op = next.map_err(|stop| at(ir, op, stop))?;
            }
        });
        self.floor = outer_floor;
        result
    }

    fn deliver(&mut self, postponed: &Postponed) -> Run {
        let size = 8 * INFORMATION_WORDS as u64;
        let information = self.allocate(size, 8, Kind::Heap)?;
        self.memory
            .unchecked(information, size)
            .copy_from_slice(postponed.information.map(u64::to_le_bytes).as_flattened());
        let before = Mask::current();
        before.during(postponed.signal).install();
        self.called_back(postponed.handler, [postponed.signal as u64, information, 0, 0, 0, 0], [0; 8], 0)?;
        before.install();
        self.memory.free(information);
        Ok(())
    }

    pub(super) fn allocate_slot(&mut self, size: u64, align: u64) -> Run<u64> {
        self.check_stack(size.saturating_add(align))?;
        let address = self.allocate(size, align, Kind::Stack)?;
        self.slots.push((address, size));
        self.stack_size += size + SLOT_COST;
        Ok(address)
    }

    fn check_stack(&self, more: u64) -> Run {
        ensure!(
            self.stack_size.saturating_add(more) <= STACK_LIMIT,
            "the stack of {} MiB is exhausted",
            STACK_LIMIT >> 20
        );
        Ok(())
    }

    pub(super) fn free_slots_from(&mut self, first: usize) {
        for (address, size) in self.slots.drain(first.min(self.slots.len())..) {
            self.memory.free(address);
            self.stack_size -= size + SLOT_COST;
        }
    }

    /// Pushes a frame, and returns the function's first op.
    fn enter(&mut self, function: Func, arguments: &[Argument], call: Option<Op>) -> Run<Op> {
        let (ir, region) = (self.ir, function.body.region(self.ir));
        let entry = region.entry(ir).ok_or("this function has no body")?;
        let size = *self.frame_sizes[*function].get_or_insert_with(|| {
            let mut size = FrameSize { values: 0, bytes: FRAME_COST };
            for value in entry.arguments(ir).chain(region.ops(ir).flat_map(|op| op.results(ir))) {
                self.places[value] = size.values;
                size.values += 1;
                let is_aggregate = member_count(ir, value.ty(ir)).is_some();
                let own = if is_aggregate { Layout::of(ir, value.ty(ir)).size } else { 0 };
                size.bytes = size.bytes.saturating_add(VALUE_COST + own);
            }
            size
        });
        self.check_stack(size.bytes)?;
        self.stack_size += size.bytes;
        let (first_value, fixed) = (self.values.len(), entry.arguments(ir).len());
        ensure!(
            arguments.len() >= fixed,
            "`@{}` is given {} of its {fixed} arguments",
            function.name.get(ir).text(ir),
            arguments.len()
        );
        self.frames.push(Frame {
            first_value,
            first_slot: self.slots.len(),
            call,
            variadic: 0,
            serial: self.fuel,
            bytes: size.bytes,
        });
        self.values.resize(first_value + size.values as usize, Datum::word(0));
        for (index, (argument, parameter)) in arguments.iter().zip(entry.arguments(ir)).enumerate() {
            self.values[first_value + index] = match argument.copied(ir) {
                Some((size, align)) => {
                    let bytes = self.argument_bytes(argument)?;
                    let copy = self.allocate_slot(size, align)?;
                    self.memory.unchecked(copy, size).copy_from_slice(&bytes);
                    Datum::word(copy)
                }
                None => self.coerce(argument.datum.clone(), parameter.ty(ir))?,
            };
        }
        if function.function_type(ir).is_some_and(|signature| signature.variadic) {
            let bytes = self.stack_image(&arguments[fixed..])?;
            let align =
                arguments.iter().filter_map(|argument| argument.copied(ir)).fold(16, |align, copy| copy.1.max(align));
            let area = self.allocate_slot(bytes.len() as u64, align)?;
            self.memory.unchecked(area, bytes.len() as u64).copy_from_slice(&bytes);
            if let Some(frame) = self.frames.last_mut() {
                frame.variadic = area;
            }
        }
        Ok(entry.first_op(ir).ok_or("this block is empty")?)
    }

    /// C lets a call disagree with its callee about the width of a number, but not about an aggregate.
    fn coerce(&self, datum: Datum, ty: Type) -> Run<Datum> {
        let size = member_count(self.ir, ty).map(|_| Layout::of(self.ir, ty).stored);
        match (datum, size) {
            (Datum::Scalar(bits), None) => Ok(Datum::Scalar(eval::truncate(bits, scalar_width(self.ir, ty)))),
            (pointer @ Datum::Derived { .. }, None) if ty.is::<Ptr>(self.ir) => Ok(pointer),
            (Datum::Derived { address, .. }, None) => self.coerce(Datum::word(address), ty),
            (Datum::Aggregate(bytes), Some(size)) if bytes.len() as u64 == size => Ok(Datum::Aggregate(bytes)),
            _ => Err(format!("the call and its callee disagree about a `{}`", ty.display(self.ir)).into()),
        }
    }

    pub(super) fn argument_bytes(&mut self, argument: &Argument) -> Run<Vec<u8>> {
        if let Some((size, _)) = argument.copied(self.ir) {
            self.check_stack(size)?;
            return Ok(self.memory.bytes(argument.datum.as_u64(), argument.datum.origin(), size, false)?.to_vec());
        }
        let extends = argument.passing.is_some_and(|passing| passing.mode == PassingMode::Signext);
        if let Some(width) = argument.ty.int_width().filter(|&width| extends && width < 64) {
            return Ok(eval::signed(argument.datum.bits(), width).as_u64().to_le_bytes().into());
        }
        let mut bytes = vec![0; Layout::of(self.ir, argument.ty).stored as usize];
        argument.datum.write(&mut bytes);
        Ok(bytes)
    }

    /// The arguments as the ABI lays them on the stack.
    pub(super) fn stack_image(&mut self, arguments: &[Argument]) -> Run<Vec<u8>> {
        let mut image = Vec::new();
        for argument in arguments {
            let align =
                argument.copied(self.ir).map_or_else(|| Layout::of(self.ir, argument.ty).align, |(_, align)| align);
            self.check_stack(image.len() as u64 + align)?;
            image.resize(image.len().next_multiple_of(align as usize), 0);
            image.extend(self.argument_bytes(argument)?);
            image.resize(image.len().next_multiple_of(8), 0);
        }
        Ok(image)
    }

    /// Pops a frame, and returns the call that it came from.
    pub(super) fn leave(&mut self) -> Option<Op> {
        let frame = self.frames.pop()?;
        self.values.truncate(frame.first_value);
        self.stack_size -= frame.bytes;
        self.free_slots_from(frame.first_slot);
        frame.call
    }

    /// Gives a call its result, and returns the op after it.
    pub(super) fn finish_call(&mut self, call: Op, result: Option<Datum>) -> Run<Op> {
        if let Some(value) = call.results(self.ir).next() {
            let place = self.place(value);
            self.values[place] = self.coerce(result.unwrap_or(Datum::word(0)), value.ty(self.ir))?;
        }
        Ok(call.next(self.ir).ok_or("this block has no terminator")?)
    }

    pub(super) fn call(&mut self, call: Call) -> Run<Op> {
        let ir = self.ir;
        let passing = call.passing.get(self.ir);
        let target = self.get(call.callee.get(self.ir))?.as_u64();
        let argument = |(index, item): (usize, Item)| {
            Ok(Argument {
                datum: self.get(item)?,
                ty: item.ty(ir),
                passing: passing.iter().find(|passing| passing.index as usize == index).copied(),
            })
        };
        let arguments = call.arguments.iter(ir).enumerate().map(argument).collect::<Run<SmallVec<[_; 6]>>>()?;
        match self.functions.get(&target) {
            Some(&function) if function.body.entry(ir).is_some() && call.musttail.get(ir) => {
                // What is passed `byval` may lie in the frame that goes.
                let mut arguments = arguments;
                let mut copies = Vec::new();
                for argument in &mut arguments {
                    if let Some((size, align)) = argument.copied(ir) {
                        let (bytes, copy) = (self.argument_bytes(argument)?, self.allocate(size, align, Kind::Heap)?);
                        self.memory.unchecked(copy, size).copy_from_slice(&bytes);
                        argument.datum = Datum::word(copy);
                        copies.push(copy);
                    }
                }
                let caller = self.leave();
                let first = self.enter(function, &arguments, caller);
                copies.into_iter().for_each(|copy| self.memory.free(copy));
                first
            }
            Some(&function) if function.body.entry(ir).is_some() => self.enter(function, &arguments, Some(*call)),
            Some(&replaced) => self.call_replaced(replaced.name.get(ir).bytes(ir), &arguments, *call),
            None if let Some(name) = Self::releaser_at(target) => self.call_replaced(name, &arguments, *call),
            None => {
                let result =
                    self.call_address(target, &arguments, call.result.value(ir).map(|result| result.ty(ir)))?;
                self.finish_call(*call, result)
            }
        }
    }

    /// Calls native code, if there can be some at `target`.
    pub(super) fn call_address(
        &mut self,
        target: u64,
        arguments: &[Argument],
        result: Option<Type>,
    ) -> Run<Option<Datum>> {
        let is_code = self.memory.around(target).is_none() && self.memory.bytes(target, 0, 1, false).is_ok();
        ensure!(is_code, "the callee is no function");
        self.call_foreign(target, arguments, result)
    }

    /// A number that falls as the stack grows, but at which there is no memory. Beyond the first frame it is null.
    pub(super) fn frame_address(&self, depth: u32) -> u64 {
        self.frames.len().checked_sub(depth as usize + 1).map_or(0, |level| IMAGINARY_STACK - FRAME_COST * level as u64)
    }

    /// A number that is the same whenever the frame was entered by the same call.
    pub(super) fn return_address(&mut self, depth: u32) -> u64 {
        match self.frames.iter().rev().nth(depth as usize).map(|frame| frame.call) {
            Some(Some(call)) => IMAGINARY_STACK + 1 + self.site_number(call),
            Some(None) => IMAGINARY_STACK,
            None => 0,
        }
    }

    /// Sets the target's phis, all at once, and returns the op after them.
    #[inline]
    pub(super) fn jump(&mut self, branch: Op, target: Block) -> Run<Op> {
        let (ir, from) = (self.ir, branch.block(self.ir));
        let mut taken = SmallVec::<[(usize, Datum); 8]>::new();
        let mut last = None;
        for phi in target.phis(ir) {
            let (item, _) = phi.incoming(ir).find(|&(_, block)| Some(block) == from).ok_or("a phi lacks this edge")?;
            taken.push((self.place(phi.result(ir, 0)), self.get(item)?));
            last = Some(phi);
        }
        for (place, datum) in taken {
            self.values[place] = datum;
        }
        Ok(last.map_or(target.first_op(ir), |phi| phi.next(ir)).ok_or("this block has no terminator")?)
    }
}
