//! Calls into the C library and back, by the System V ABI for x86-64.
//!
//! Every call goes through one signature that fills all argument registers and some stack. A callee
//! ignores what it does not take.

#![allow(unsafe_code, reason = "foreign calls")]

use std::cell::Cell;
use std::sync::OnceLock;

use irloom::prelude::*;

use super::machine::{Argument, Datum, Machine, Run, Stop};
use super::{report, signals};
use crate::calico::host;
use crate::calico::ir::{Extension, Float2, Layout, PassingMode, Struct, field_layouts, member_count};
use crate::calico::semantics::eval;

const STACK_WORDS: usize = 64;

#[repr(C)]
#[derive(Clone, Copy)]
struct Stack([u8; STACK_WORDS * 8]);

/// Comes back in the first two registers of the classes of `A` and `B`.
#[repr(C)]
#[derive(Clone, Copy)]
struct Pair<A, B>(A, B);

type Foreign<R> =
    unsafe extern "C" fn(u64, u64, u64, u64, u64, u64, f64, f64, f64, f64, f64, f64, f64, f64, Stack, ...) -> R;

/// In a program's own process, the name at each entry point. A thread that has no machine needs them for its refusal.
pub(super) static ENTRY_NAMES: OnceLock<Vec<String>> = OnceLock::new();

thread_local! {
    /// The machine whose foreign call is under way.
    static CALLER: Cell<*mut ()> = const { Cell::new(std::ptr::null_mut()) };
/// Whether a machine is at work on this thread.
pub(super) static IS_INTERPRETING: Cell<bool> = const { Cell::new(false) }; }

fn is_vector(context: &Context, ty: Type) -> bool {
    ty.is_float() || ty.is::<Float2>(context)
}

/// # Safety
/// `address` is a C function that these registers and this stack suit, and `R` is how it returns.
unsafe fn call<R>(address: u64, i: [u64; 6], f: [f64; 8], stack: Stack) -> R {
    // SAFETY: the caller's promise.
    unsafe {
        let function =
            std::mem::transmute::<*const (), Foreign<R>>(std::ptr::with_exposed_provenance(address as usize));
        function(i[0], i[1], i[2], i[3], i[4], i[5], f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7], stack)
    }
}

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
            let in_register = if ty.is_float() { vectors.next() } else { words.next() };
            arguments.push(in_register.map(Datum::word).unwrap_or_else(|| {
                stack += 8;
                Datum::read(ir, Type::I64, self.memory.unchecked(stack - 8, 8))
            }));
        }
        let Some((datum, ty)) = self.invoke(function, arguments)?.zip(signature.result) else { return Ok(0) };
        Ok(match function.extension.get(ir) {
            Some(Extension::Signext) => eval::signed(datum.bits(), eval::width_of(ty)).as_u64(),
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
        ensure!(
            cfg!(all(target_arch = "x86_64", target_os = "linux")),
            "the interpreter can call the C library only on x86-64 Linux"
        );
        let ir = self.ir;
        let mut words = Vec::new();
        let mut vectors = Vec::new();
        let mut spilled = Vec::new();
        for argument in arguments {
            let mut bytes = self.argument_bytes(argument)?;
            bytes.resize(bytes.len().next_multiple_of(8), 0);
            let parts = bytes.as_chunks::<8>().0.iter().map(|&part| u64::from_le_bytes(part));
            match (argument.copied(ir), is_vector(ir, argument.ty)) {
                (None, true) if vectors.len() < 8 => vectors.extend(parts.map(f64::from_bits)),
                (None, false) if member_count(ir, argument.ty).is_some() => {
                    return Err("the interpreter cannot pass an aggregate to the C library, except `byval`".into());
                }
                (None, false) if words.len() + parts.len() <= 6 => words.extend(parts),
                (Some((_, align)), _) if align > 16 => {
                    return Err(
                        "the interpreter cannot pass the C library a `byval` copy that is aligned above 16".into()
                    );
                }
                _ => spilled.push(argument.clone()),
            }
        }
        let image = self.stack_image(&spilled)?;
        let mut stack = Stack([0; STACK_WORDS * 8]);
        stack
            .0
            .get_mut(..image.len())
            .ok_or("the interpreter cannot pass this many arguments to the C library")?
            .copy_from_slice(&image);
        let words = std::array::from_fn(|index| words.get(index).copied().unwrap_or(0));
        let vectors = std::array::from_fn(|index| vectors.get(index).copied().unwrap_or(0.0));
        let parts = result.map_or(Ok(Vec::new()), |ty| result_parts(ir, ty))?;

        self.has_called_out = true;
        self.note_op_count();
        let outer = CALLER.replace(std::ptr::from_mut(self).cast());
        // SAFETY: the program says that this is a C function of these types. It is trusted as native code is.
        let returned = unsafe {
            match parts[..] {
                [(_, _, true), (_, _, true)] => {
                    let Pair(first, second) = call::<Pair<f64, f64>>(address, words, vectors, stack);
                    [first.to_bits(), second.to_bits()]
                }
                [(_, _, true), ..] => {
                    let Pair(first, second) = call::<Pair<f64, u64>>(address, words, vectors, stack);
                    [first.to_bits(), second]
                }
                [_, (_, _, true)] => {
                    let Pair(first, second) = call::<Pair<u64, f64>>(address, words, vectors, stack);
                    [first, second.to_bits()]
                }
                _ => {
                    let Pair(first, second) = call::<Pair<u64, u64>>(address, words, vectors, stack);
                    [first, second]
                }
            }
        };
        CALLER.set(outer);
        self.callback_stop.take().map_or(Ok(()), Err)?;
        Ok(result.map(|ty| {
            let mut bytes = vec![0; Layout::of(ir, ty).stored as usize];
            parts
                .iter()
                .zip(returned)
                .for_each(|(&(start, size, _), word)| Datum::word(word).write(&mut bytes[start..start + size]));
            Datum::read(ir, ty, &bytes)
        }))
    }
}

/// The offset and size of what each register returns, and whether it is a vector register.
fn result_parts(context: &Context, ty: Type) -> Run<Vec<(usize, usize, bool)>> {
    let size = Layout::of(context, ty).stored as usize;
    let parts: Vec<_> = match ty.get::<Struct>(context) {
        Some(record) => field_layouts(context, record)
            .zip(&record.fields)
            .map(|((start, field), &ty)| (start as usize, field.stored as usize, is_vector(context, ty)))
            .collect(),
        None => {
            (0..size.min(24)).step_by(8).map(|start| (start, (size - start).min(8), is_vector(context, ty))).collect()
        }
    };
    ensure!(
        parts.len() <= 2 && parts.iter().all(|part| part.1 <= 8),
        "the C library cannot return a `{}` in registers",
        ty.display(context)
    );
    Ok(parts)
}
