//! The parts of the C library that the interpreter provides itself: those that hand out memory or leave a frame.

use irloom::prelude::*;

use super::calls::Argument;
use super::foreign;
use super::machine::{Datum, Jump, Machine, Run, Stop};
use super::memory::Kind;

const REPLACED: [&str; 20] = [
    "malloc",
    "calloc",
    "realloc",
    "aligned_alloc",
    "free",
    "getline",
    "getdelim",
    "exit",
    "_exit",
    "_Exit",
    "abort",
    "__assert_fail",
    "atexit",
    "setjmp",
    "_setjmp",
    "__sigsetjmp",
    "longjmp",
    "_longjmp",
    "siglongjmp",
    "__longjmp_chk",
];

pub(super) fn is_replaced(name: &[u8]) -> bool {
    REPLACED.iter().any(|replaced| replaced.as_bytes() == name)
}

impl Machine<'_> {
    pub(super) fn call_replaced(&mut self, name: &[u8], arguments: &[Argument], call: Op) -> Run<Op> {
        let [first, second] = [0, 1].map(|index| arguments.get(index).map_or(0, |argument| argument.datum.as_u64()));
        let mut heap = |size: Option<u64>, align: u64| {
            size.and_then(|size| self.memory.allocate(size, align, Kind::Heap)).unwrap_or(0)
        };
        let result = match name {
            b"malloc" => heap(Some(first), 16),
            b"calloc" => heap(first.checked_mul(second), 16),
            b"aligned_alloc" => heap(Some(second), first),
            b"realloc" if first == 0 => heap(Some(second), 16),
            b"free" | b"realloc" => match self.heap_size(first)? {
                Some(size) => {
                    let moved =
                        (name == b"realloc" && second > 0).then(|| self.memory.allocate(second, 16, Kind::Heap));
                    if let Some(Some(moved)) = moved {
                        let kept = self.memory.unchecked(first, size.min(second)).to_vec();
                        self.memory.unchecked(moved, kept.len() as u64).copy_from_slice(&kept);
                    }
                    (moved != Some(None)).then(|| self.memory.free(first));
                    moved.flatten().unwrap_or(0)
                }
                None => self.forward(name, arguments)?,
            },
            b"getline" | b"getdelim" => {
                let buffer = Datum::read(self.ir, Type::I64, self.memory.bytes(first, 0, 8, false)?).as_u64();
                self.memory.disown(buffer);
                self.forward(name, arguments)?
            }
            b"atexit" => {
                self.exit_handlers.push(first);
                0
            }
            b"exit" | b"_exit" | b"_Exit" => {
                self.exit_handlers.retain(|_| name == b"exit");
                return Err(Stop::Exit(first as i32));
            }
            b"abort" => return Err("the program aborted".into()),
            b"__assert_fail" => return Err("an assertion failed".into()),
            b"setjmp" | b"_setjmp" | b"__sigsetjmp" => {
                self.jumps.insert(
                    first,
                    Jump { depth: self.frames.len(), serial: self.frames.last().map_or(0, |frame| frame.serial), call },
                );
                0
            }
            _ => return self.long_jump(first, second as u32),
        };
        self.finish_call(call, Some(Datum::word(result)))
    }

    fn forward(&mut self, name: &[u8], arguments: &[Argument]) -> Run<u64> {
        let address = foreign::symbol(name).ok_or("the C library lacks this function")?;
        Ok(self.call_foreign(address, arguments, Some(Type::I64))?.map_or(0, |result| result.as_u64()))
    }

    /// The size of what is about to be freed; `None` if the C library handed it out.
    fn heap_size(&self, address: u64) -> Run<Option<u64>> {
        let Some(found) = self.memory.around(address) else { return Ok(None) };
        ensure!(found.kind == Kind::Heap && found.start == address, "free of an address that `malloc` did not give");
        ensure!(found.is_live, "free of memory that is already free");
        Ok(Some(found.size))
    }

    fn long_jump(&mut self, buffer: u64, value: u32) -> Run<Op> {
        let is_open = |jump: &Jump| self.frames.get(jump.depth - 1).is_some_and(|frame| frame.serial == jump.serial);
        let jump = self
            .jumps
            .get(&buffer)
            .copied()
            .filter(is_open)
            .ok_or("`longjmp` to a function that has returned, or never called `setjmp`")?;
        ensure!(jump.depth > self.floor, "the interpreter cannot `longjmp` across the C library");
        while self.frames.len() > jump.depth {
            self.leave();
        }
        self.finish_call(jump.call, Some(Datum::word(value.max(1).into())))
    }
}
