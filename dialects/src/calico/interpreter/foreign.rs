//! Calls into the C library and back, by the System V ABI for x86-64.

#![allow(unsafe_code, reason = "foreign calls")]

use std::cell::Cell;
use std::ops::Range;
use std::sync::OnceLock;

use irloom::prelude::*;

use super::machine::{Argument, Datum, Machine, Run, Stop};
use super::native_call::{self, Registers};
use super::{report, signals};
use crate::calico::host;
use crate::calico::ir::*;
use crate::calico::semantics::eval;

/// Comes back in the first two registers of the classes of `A` and `B`.
#[repr(C)]
#[derive(Clone, Copy)]
struct Pair<A, B>(A, B);

/// In a program's own process, the name at each entry point. A thread that has no machine needs them for its refusal.
pub(super) static ENTRY_NAMES: OnceLock<Vec<String>> = OnceLock::new();

thread_local! {
    /// The machine whose foreign call is under way.
    static CALLER: Cell<*mut ()> = const { Cell::new(std::ptr::null_mut()) };
/// Whether a machine is at work on this thread.
pub(super) static IS_INTERPRETING: Cell<bool> = const { Cell::new(false) }; }

pub(super) fn dispatcher() -> usize {
    dispatch as *const () as usize
}

/// What every entry point calls.
#[allow(clippy::too_many_arguments, reason = "one for each argument register")]
extern "C" fn dispatch(
    rdi: u64,
    rsi: u64,
    rdx: u64,
    rcx: u64,
    r8: u64,
    r9: u64,
    xmm0: f64,
    xmm1: f64,
    xmm2: f64,
    xmm3: f64,
    xmm4: f64,
    xmm5: f64,
    xmm6: f64,
    xmm7: f64,
    number: usize,
    stack: u64,
) -> Pair<u64, f64> {
    // Taking the pointer keeps a signal handler from entering the machine while it runs.
    let pointer = CALLER.replace(std::ptr::null_mut());
    // SAFETY: it is set only while `call_foreign` waits on this thread, which does not touch the machine meanwhile.
    let Some(machine) = (unsafe { pointer.cast::<Machine<'_>>().as_mut() }) else {
        if !IS_INTERPRETING.get() {
            let function = ENTRY_NAMES.get().and_then(|names| names.get(number)).map_or("a function", String::as_str);
            report::end_with_message(&format!(
                "the interpreter cannot run {function}, which the C library calls on a thread where it is not at work"
            ));
        }
        // SAFETY: only a signal can call the program while the interpreter itself runs.
        if !unsafe { signals::postpone(rdi as i32, number, std::ptr::with_exposed_provenance(rsi as usize)) } {
            report::end_with_message(&format!("the interpreter cannot run a handler for signal {}", rdi as i32));
        }
        return Pair(0, 0.0);
    };
    let mut result = 0;
    if machine.callback_stop.is_none() {
        let vectors = [xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7].map(f64::to_bits);
        match machine.called_back(number, [rdi, rsi, rdx, rcx, r8, r9], vectors, stack) {
            Ok(word) => result = word,
            // The library might never return, as from `pause` or `exit`.
            Err(Stop::Fault(fault)) if report::is_apart() => report::end_with_fault(machine.ir, &fault),
            Err(stop) => machine.callback_stop = Some(stop),
        }
    }
    machine.note_op_count();
    CALLER.set(pointer);
    Pair(result, f64::from_bits(result))
}

impl Machine<'_> {
    /// Runs the function at an entry point, on the arguments that native code passed it.
    pub(super) fn called_back(
        &mut self,
        number: usize,
        words: [u64; 6],
        vectors: [u64; 8],
        mut stack: u64,
    ) -> Run<u64> {
        let (ir, function) = (self.ir, self.entry_points[number]);
        let name = function.name.get(ir);
        if function.body.entry(ir).is_none() {
            return self.library_function(name.bytes(ir), &words.map(Argument::word));
        }
        let signature = function.function_type(ir).ok_or("this function has no signature")?;
        let is_word = |ty: &Type| member_count(ir, *ty).is_none() && Layout::of(ir, *ty).size <= 8;
        let has_copies = function.passing.get(ir).iter().any(|passing| passing.mode == PassingMode::Byval);
        ensure!(
            !signature.variadic && !has_copies && signature.parameters.iter().chain(&signature.result).all(is_word),
            "the interpreter cannot let the C library call `@{}`, which takes or gives more than numbers and pointers",
            name.text(ir)
        );
        let mut words = words.into_iter();
        let mut vectors = vectors.into_iter();
        let mut arguments = Vec::new();
        for ty in &signature.parameters {
            let in_register = if float_width(ir, *ty).is_some() { vectors.next() } else { words.next() };
            arguments.push(in_register.map(Datum::word).unwrap_or_else(|| {
                stack += 8;
                Datum::read(ir, Type::I64, self.memory.unchecked(stack - 8, 8))
            }));
        }
        let Some((datum, ty)) = self.invoke(function, arguments)?.zip(signature.result) else { return Ok(0) };
        Ok(match function.extension.get(ir) {
            Some(Extension::Signext) => eval::signed(datum.bits(), scalar_width(ir, ty)).as_u64(),
            _ => datum.as_u64(),
        })
    }

    /// Calls the C library's function of this name.
    pub(super) fn call_library(&mut self, name: &[u8], arguments: &[Argument], result: Type) -> Run<Datum> {
        let address = host::find_symbol(name)
            .ok_or_else(|| format!("the C library has no `{}`", String::from_utf8_lossy(name)))?;
        Ok(self.call_foreign(address as u64, arguments, Some(result))?.unwrap_or(Datum::word(0)))
    }

    pub(super) fn call_foreign(
        &mut self,
        address: u64,
        arguments: &[Argument],
        result: Option<Type>,
    ) -> Run<Option<Datum>> {
        let ir = self.ir;
        let mut registers = Registers::default();
        let (mut word_count, mut vector_count) = (0, 0);
        let mut spilled = Vec::new();
        for argument in arguments {
            let mut bytes = self.argument_bytes(argument)?;
            let class = match argument.copied(ir) {
                Some((_, 17..)) => {
                    return Err(
                        "the interpreter cannot pass the C library a `byval` copy that is aligned above 16".into()
                    );
                }
                Some(_) => None,
                None => Some(
                    Class::of(ir, argument.ty)
                        .ok_or("the interpreter cannot pass an aggregate to the C library, except `byval`")?,
                ),
            };
            bytes.resize(bytes.len().next_multiple_of(8), 0);
            match class {
                Some(Class::Vector) if vector_count < registers.vectors.len() => {
                    registers.vectors[vector_count][..bytes.len()].copy_from_slice(&bytes);
                    vector_count += 1;
                }
                Some(Class::Words)
                    if let Some(words) = registers.words.get_mut(word_count..word_count + bytes.len() / 8) =>
                {
                    words.as_flattened_mut().copy_from_slice(&bytes);
                    word_count += words.len();
                }
                _ => spilled.push(argument.clone()),
            }
        }
        let stack = self.stack_image(&spilled)?;
        ensure!(stack.len() <= MAX_STACK_ARGUMENTS, "the interpreter cannot pass this many arguments to the C library");
        let parts = result.map_or(Ok(Vec::new()), |ty| result_parts(ir, ty))?;
        registers.x87_count = parts.iter().filter(|part| part.0 == Class::X87).count();
        self.has_called_out = true;
        self.note_op_count();
        let outer = CALLER.replace(std::ptr::from_mut(self).cast());
        // SAFETY: the program says that this is a C function of these types. It is trusted as native code is.
        let called = unsafe { native_call::call(address, &mut registers, &stack) };
        CALLER.set(outer);
        called?;
        self.callback_stop.take().map_or(Ok(()), Err)?;
        let Some(ty) = result else { return Ok(None) };
        let mut bytes = vec![0; Layout::of(ir, ty).stored as usize];
        let mut used = [0; 3];
        for (class, place) in parts {
            let number = used[class as usize];
            used[class as usize] += 1;
            let register = match class {
                Class::Words => &registers.words[number][..],
                Class::Vector => &registers.vectors[number],
                Class::X87 => &registers.x87[number],
            };
            bytes[place.clone()].copy_from_slice(&register[..place.len()]);
        }
        Ok(Some(Datum::read(ir, ty, &bytes)))
    }
}

/// In bytes. They go on the interpreter's own stack.
const MAX_STACK_ARGUMENTS: usize = 4000;

/// The registers that a value is passed or returned in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Words,
    Vector,
    X87,
}

impl Class {
    fn of(context: &Context, ty: Type) -> Option<Self> {
        match (float_width(context, ty), lanes(context, ty)) {
            (Some(80), _) => Some(Self::X87),
            (Some(_), _) => Some(Self::Vector),
            (_, Some(Vector { length: 1, element })) => Self::of(context, element),
            (_, Some(_)) => Some(Self::Vector).filter(|_| Layout::of(context, ty).stored <= 16),
            _ => Some(Self::Words).filter(|_| member_count(context, ty).is_none()),
        }
    }
}

/// The bytes of the result that each register brings.
fn result_parts(context: &Context, ty: Type) -> Run<Vec<(Class, Range<usize>)>> {
    let refusal = || format!("the C library cannot return a `{}` in registers", ty.display(context));
    let fields = match ty.get::<Struct>(context) {
        Some(record) => {
            field_layouts(context, record).map(|(start, _)| start as usize).zip(record.fields.iter().copied()).collect()
        }
        None => vec![(0, ty)],
    };
    let mut parts = Vec::new();
    for (start, field) in fields {
        let class = Class::of(context, field).ok_or_else(refusal)?;
        let (end, step) =
            (start + Layout::of(context, field).stored as usize, if class == Class::Words { 8 } else { 16 });
        parts.extend((start..end).step_by(step).map(|start| (class, start..end.min(start + step))));
    }
    ensure!(parts.len() <= 2, "{}", refusal());
    Ok(parts)
}
