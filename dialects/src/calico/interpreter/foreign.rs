//! Calls into the C library and back, by the System V ABI for x86-64.
//!
//! Every call goes through one signature that fills all argument registers and some stack. A callee
//! ignores what it does not take.

#![allow(unsafe_code, reason = "foreign calls")]

use std::cell::Cell;
use std::ffi::CString;

use irloom::prelude::*;

use super::calls::Argument;
use super::machine::{Datum, Machine, Run};
use crate::calico::ir::{Float2, Layout, Struct, field_layouts, member_count};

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
type Callback = extern "C" fn(u64, u64, u64, u64, u64, u64, f64, f64, f64, f64, f64, f64, f64, f64) -> Pair<u64, f64>;

thread_local! {
    /// The machine whose foreign call is under way.
    static CALLER: Cell<*mut ()> = const { Cell::new(std::ptr::null_mut()) };
}

/// The address of a function or variable of the C and maths libraries.
pub(super) fn symbol(name: &[u8]) -> Option<u64> {
    let name = CString::new(name).ok()?;
    // SAFETY: both strings end in NUL, and loading the system's maths library runs nothing of the program's.
    let find = |library| unsafe { libc::dlsym(library, name.as_ptr()) };
    // SAFETY: as above.
    let maths =
        || Some(unsafe { libc::dlopen(c"libm.so.6".as_ptr(), libc::RTLD_LAZY) }).filter(|library| !library.is_null());
    Some(find(libc::RTLD_DEFAULT))
        .filter(|found| !found.is_null())
        .or_else(|| maths().map(find))
        .map(|found| found.expose_provenance() as u64)
        .filter(|&address| address != 0)
}

pub(super) fn flush_streams() {
    // SAFETY: a null stream means all of them.
    unsafe { libc::fflush(std::ptr::null_mut()) };
}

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

#[allow(clippy::too_many_arguments, reason = "one for each argument register")]
extern "C" fn callback<const N: usize>(
    a: u64,
    b: u64,
    c: u64,
    d: u64,
    e: u64,
    f: u64,
    g: f64,
    h: f64,
    i: f64,
    j: f64,
    k: f64,
    l: f64,
    m: f64,
    n: f64,
) -> Pair<u64, f64> {
    // Taking the pointer keeps a signal handler from entering the machine while it runs.
    let pointer = CALLER.replace(std::ptr::null_mut());
    // SAFETY: it is set only while `call_foreign` waits on this thread, which does not touch the machine meanwhile.
    let Some(machine) = (unsafe { pointer.cast::<Machine<'_>>().as_mut() }) else { return Pair(0, 0.0) };
    let (mut words, mut vectors) =
        ([a, b, c, d, e, f].into_iter(), [g, h, i, j, k, l, m, n].map(f64::to_bits).into_iter());
    let (ir, mut result) = (machine.ir, 0);
    if let Some(&function) = machine.callbacks.get(N).filter(|_| machine.callback_stop.is_none()) {
        let parameters = function.function_type(ir).into_iter().flat_map(|signature| &signature.parameters);
        let arguments = parameters
            .map_while(|ty| if ty.is_float() { vectors.next() } else { words.next() })
            .map(Datum::word)
            .collect();
        match machine.invoke(function, arguments) {
            Ok(datum) => result = datum.map_or(0, |datum| datum.as_u64()),
            Err(stop) => machine.callback_stop = Some(stop),
        }
    }
    CALLER.set(pointer);
    Pair(result, f64::from_bits(result))
}

macro_rules! callbacks {
    ($($index:literal)*) => { &[$(callback::<$index>),*] };
}

const CALLBACKS: &[Callback] = callbacks!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);

impl Machine<'_> {
    /// What the C library can call in place of one of the program's functions; any other word is unchanged.
    fn for_outside(&mut self, word: u64) -> Run<u64> {
        let Some(&function) = self.functions.get(&word) else { return Ok(word) };
        if function.body.entry(self.ir).is_none() {
            return Ok(symbol(function.name.get(self.ir).bytes(self.ir)).unwrap_or(0));
        }
        let known = self.callbacks.iter().position(|known| **known == *function);
        self.callbacks.extend(known.is_none().then_some(function));
        let entry = CALLBACKS.get(known.unwrap_or(self.callbacks.len() - 1));
        Ok(*entry.ok_or_else(|| {
            format!("the interpreter can give the C library at most {} functions to call", CALLBACKS.len())
        })? as usize as u64)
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
        let (ir, mut words, mut vectors, mut spilled) = (self.ir, Vec::new(), Vec::new(), Vec::new());
        for argument in arguments {
            let mut bytes = self.argument_bytes(argument)?;
            bytes.resize(bytes.len().next_multiple_of(8), 0);
            let parts = bytes.as_chunks::<8>().0.iter().map(|&part| u64::from_le_bytes(part));
            match (argument.copied(ir), is_vector(ir, argument.ty)) {
                (None, true) if vectors.len() < 8 => vectors.extend(parts.map(f64::from_bits)),
                (None, false) if member_count(ir, argument.ty).is_some() => {
                    return Err("the interpreter cannot pass an aggregate to the C library, except `byval`".into());
                }
                (None, false) if words.len() + parts.len() <= 6 => {
                    words.extend(parts.map(|word| self.for_outside(word)).collect::<Run<Vec<_>>>()?)
                }
                _ => spilled.push(argument.clone()),
            }
        }
        let (image, mut stack) = (self.stack_image(&spilled)?, Stack([0; STACK_WORDS * 8]));
        stack
            .0
            .get_mut(..image.len())
            .ok_or("the interpreter cannot pass this many arguments to the C library")?
            .copy_from_slice(&image);
        let (words, vectors) = (
            std::array::from_fn(|index| words.get(index).copied().unwrap_or(0)),
            std::array::from_fn(|index| vectors.get(index).copied().unwrap_or(0.0)),
        );
        let parts = result.map_or(Ok(Vec::new()), |ty| result_parts(ir, ty))?;

        let outer = CALLER.replace(std::ptr::from_mut(self).cast());
        // SAFETY: the program says that this is a C function of these types. It is trusted as native code is.
        let returned = unsafe {
            match parts[..] {
                [(_, _, true), (_, _, true)] => Some(call::<Pair<f64, f64>>(address, words, vectors, stack))
                    .map(|Pair(a, b)| [a.to_bits(), b.to_bits()]),
                [(_, _, true), ..] => {
                    Some(call::<Pair<f64, u64>>(address, words, vectors, stack)).map(|Pair(a, b)| [a.to_bits(), b])
                }
                [_, (_, _, true)] => {
                    Some(call::<Pair<u64, f64>>(address, words, vectors, stack)).map(|Pair(a, b)| [a, b.to_bits()])
                }
                _ => Some(call::<Pair<u64, u64>>(address, words, vectors, stack)).map(|Pair(a, b)| [a, b]),
            }
        };
        CALLER.set(outer);
        self.callback_stop.take().map_or(Ok(()), Err)?;
        Ok(result.map(|ty| {
            let mut bytes = vec![0; Layout::of(ir, ty).stored as usize];
            parts
                .iter()
                .zip(returned.into_iter().flatten())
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

/// Runs `work` in a copy of this process, with its standard output in `output` and no input, and returns
/// whether that copy ended by itself. Whatever the program does to the C library's state dies with it.
pub(super) fn in_child_process(output: &std::fs::File, work: impl FnOnce()) -> std::io::Result<bool> {
    use std::os::fd::AsRawFd;
    let (nothing, mut status) = (std::fs::File::options().read(true).write(true).open("/dev/null")?, 0);
    flush_streams();
    // SAFETY: between passes the other threads are idle and hold no lock. The child only runs `work` and exits.
    unsafe {
        match libc::fork() {
            -1 => return Err(std::io::Error::last_os_error()),
            0 => {
                [(nothing.as_raw_fd(), 0), (output.as_raw_fd(), 1), (nothing.as_raw_fd(), 2)]
                    .into_iter()
                    .for_each(|(from, to)| _ = libc::dup2(from, to));
                libc::_exit(std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).map_or(1, |()| 0));
            }
            child => libc::waitpid(child, &raw mut status, 0),
        };
    }
    Ok(status == 0)
}

/// A file without a name, which a child process shares.
pub(super) fn scratch_file() -> std::io::Result<std::fs::File> {
    use std::os::fd::BorrowedFd;
    // SAFETY: the stream is checked, its descriptor is duplicated while it is open, and it is closed once.
    unsafe {
        let stream =
            Some(libc::tmpfile()).filter(|stream| !stream.is_null()).ok_or_else(std::io::Error::last_os_error)?;
        let descriptor = BorrowedFd::borrow_raw(libc::fileno(stream)).try_clone_to_owned();
        libc::fclose(stream);
        descriptor.map(Into::into)
    }
}
