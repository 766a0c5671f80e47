//! The parts of the C library that the interpreter provides itself, or cannot run.

use std::sync::LazyLock;

use irloom::prelude::*;

use super::machine::{Argument, Datum, Machine, Run, Stop};
use super::memory::Kind;
use super::report;
use super::signals::{self, Mask};
use crate::calico::host::{self, Registration};
use crate::calico::ir::Func;

/// Why a function is not simply called.
#[derive(Clone, Copy)]
enum Special {
    Malloc,
    Calloc,
    AlignedAlloc,
    Realloc,
    ReallocArray,
    Free,
    UsableSize,
    /// Its first argument points to the address of a block that it may move or free.
    MovesBlock,
    Registers(Registration),
    Exit,
    /// `vfork` would share the interpreter's own stack, and may always act as `fork`.
    Vfork,
    /// It raises `SIGABRT`, which is a fault unless the program expects it.
    Fails(&'static str),
    /// It gives the address of a function, which may be one that is replaced.
    LooksUp,
    SetJump,
    LongJump,
    /// With what it does.
    Refused(&'static str),
}

fn special(name: &[u8]) -> Option<Special> {
    Some(match name {
        b"malloc" => Special::Malloc,
        b"calloc" => Special::Calloc,
        b"aligned_alloc" => Special::AlignedAlloc,
        b"realloc" => Special::Realloc,
        b"reallocarray" => Special::ReallocArray,
        b"free" | b"free_sized" | b"free_aligned_sized" => Special::Free,
        b"malloc_usable_size" => Special::UsableSize,
        b"getline" | b"getdelim" | b"__getdelim" | b"argz_add" | b"argz_add_sep" | b"argz_append" | b"argz_delete"
        | b"argz_insert" | b"argz_replace" | b"envz_add" | b"envz_merge" | b"envz_remove" => Special::MovesBlock,
        b"exit" | b"_exit" | b"_Exit" | b"quick_exit" => Special::Exit,
        b"dlsym" | b"dlvsym" => Special::LooksUp,
        b"vfork" => Special::Vfork,
        b"abort" => Special::Fails("the program called `abort`"),
        b"__assert_fail" => Special::Fails("an assertion failed"),
        b"setjmp" | b"_setjmp" | b"sigsetjmp" | b"__sigsetjmp" => Special::SetJump,
        b"longjmp" | b"_longjmp" | b"siglongjmp" | b"__longjmp_chk" => Special::LongJump,
        b"pthread_create" | b"thrd_create" | b"clone" => Special::Refused("starts a thread"),
        b"pthread_exit" | b"thrd_exit" | b"pthread_cancel" => Special::Refused("ends a thread"),
        b"getcontext" | b"setcontext" | b"makecontext" | b"swapcontext" => Special::Refused("switches stacks"),
        _ => Special::Registers(Registration::named(name)?),
    })
}

/// What `setjmp` saves. It lies in the `jmp_buf` itself, which a program may copy.
struct Jump {
    depth: u64,
    serial: u64,
    site: u64,
    /// How many stack slots there were.
    slots: u64,
    mask: Option<Mask>,
}

impl Jump {
    const SIZE: u64 = 48;
    /// That of `__builtin_setjmp` has no room for a mask.
    const BUILTIN_SIZE: u64 = 40;

    fn write(&self, bytes: &mut [u8]) {
        let words = [
            self.depth,
            self.serial,
            self.site,
            self.slots,
            self.mask.is_some().into(),
            self.mask.map_or(0, |mask| mask.0),
        ];
        bytes.copy_from_slice(&words.map(u64::to_le_bytes).as_flattened()[..bytes.len()]);
    }

    fn read(bytes: &[u8]) -> Self {
        let word = |index: usize| bytes.as_chunks().0.get(index).copied().map_or(0, u64::from_le_bytes);
        Self {
            depth: word(0),
            serial: word(1),
            site: word(2),
            slots: word(3),
            mask: (word(4) != 0).then(|| Mask(word(5))),
        }
    }
}

fn word_at(arguments: &[Argument], index: usize) -> u64 {
    arguments.get(index).map_or(0, |argument| argument.datum.as_u64())
}

impl Machine<'_> {
    pub(super) fn replaces(name: &[u8]) -> bool {
        special(name).is_some()
    }

    /// The name of the function at `address`, if it must not be given the interpreter's blocks. A program can get
    /// hold of one without declaring it.
    pub(super) fn releaser_at(address: u64) -> Option<&'static [u8]> {
        const NAMES: [&[u8]; 3] = [b"free", b"realloc", b"reallocarray"];
        static ADDRESSES: LazyLock<[Option<usize>; 3]> = LazyLock::new(|| NAMES.map(host::find_symbol));
        ADDRESSES.iter().position(|&known| known == Some(address as usize)).map(|position| NAMES[position])
    }

    /// Runs the call of a function that [is replaced](Self::replaces), and gives the next op.
    pub(super) fn call_replaced(&mut self, name: &[u8], arguments: &[Argument], call: Op) -> Run<Op> {
        let (first, second) = (word_at(arguments, 0), word_at(arguments, 1));
        let result = match special(name) {
            Some(Special::LongJump) => return self.long_jump(first, Jump::SIZE, second as u32),
            Some(Special::SetJump) => {
                let saves_mask = name == b"setjmp" || name != b"_setjmp" && second as u32 != 0;
                self.set_jump(first, saves_mask, call)?;
                0
            }
            _ => self.library_function(name, arguments)?,
        };
        self.finish_call(call, Some(Datum::word(result)))
    }

    /// The result of a replaced function that needs no frame to return to.
    pub(super) fn library_function(&mut self, name: &[u8], arguments: &[Argument]) -> Run<u64> {
        let [first, second, third] = [0, 1, 2].map(|index| word_at(arguments, index));
        let refusal =
            |reason| format!("the interpreter cannot run `{}`, which {reason}", String::from_utf8_lossy(name));
        match special(name) {
            Some(Special::Malloc) => Ok(self.heap(first, 16)),
            Some(Special::Calloc) => Ok(self.heap(first.saturating_mul(second), 16)),
            Some(Special::AlignedAlloc) if first.is_power_of_two() => Ok(self.heap(second, first)),
            Some(Special::Realloc) => self.reallocate(first, second),
            Some(Special::ReallocArray) => self.reallocate(first, second.saturating_mul(third)),
            Some(Special::Free) if first == 0 => Ok(0),
            Some(Special::Free) => self.reallocate(first, 0),
            Some(Special::UsableSize) => self.heap_size(first)?.map_or_else(|| self.forward(name, arguments), Ok),
            Some(Special::MovesBlock) => {
                if first != 0 {
                    let block = Datum::read(self.ir, Type::I64, self.memory.bytes(first, 0, 8, false)?).as_u64();
                    self.memory.disown(block);
                }
                self.forward(name, arguments)
            }
            Some(Special::Registers(Registration { target, handler_count, owner_position })) => {
                let mut words = [first, second, third, 0];
                words[handler_count..].fill(0);
                words[owner_position] = self.owner();
                self.forward(target.as_bytes(), &words.map(Argument::word))
            }
            Some(Special::Exit) if !report::is_apart() => Err(Stop::Exit(first as i32)),
            Some(Special::Vfork) => self.forward(b"fork", &[]),
            Some(Special::LooksUp) => {
                let (ir, found) = (self.ir, self.forward(name, arguments)?);
                let is_found = |function: &Func| {
                    function.body.entry(ir).is_none()
                        && host::find_symbol(function.name.get(ir).bytes(ir)) == Some(found as usize)
                };
                Ok(self
                    .functions
                    .iter()
                    .filter(|(_, function)| is_found(function))
                    .map(|(&address, _)| address)
                    .min()
                    .unwrap_or(found))
            }
            Some(Special::Fails(_))
                if report::is_forked() || report::is_apart() && signals::has_handler(libc::SIGABRT) =>
            {
                self.forward(name, arguments)
            }
            Some(Special::Fails(message)) => Err(message.into()),
            Some(Special::Refused(reason)) => Err(refusal(reason).into()),
            Some(Special::SetJump | Special::LongJump) => Err(refusal("the C library calls").into()),
            Some(Special::Exit | Special::AlignedAlloc) | None => self.forward(name, arguments),
        }
    }

    fn forward(&mut self, name: &[u8], arguments: &[Argument]) -> Run<u64> {
        Ok(self.call_library(name, arguments, Type::I64)?.as_u64())
    }

    fn heap(&mut self, size: u64, align: u64) -> u64 {
        self.memory.allocate(size, align, Kind::Heap).unwrap_or_else(|| {
            host::set_errno(libc::ENOMEM);
            0
        })
    }

    /// `realloc`. As in the GNU library, a size of 0 frees the block.
    fn reallocate(&mut self, block: u64, size: u64) -> Run<u64> {
        if block == 0 {
            return Ok(self.heap(size, 16));
        }
        let Some(old_size) = self.heap_size(block)? else {
            return self.forward(b"realloc", &[block, size].map(Argument::word));
        };
        let mut moved = 0;
        if size > 0 {
            moved = self.heap(size, 16);
            if moved == 0 {
                return Ok(0);
            }
            self.memory.copy_unchecked(moved, block, old_size.min(size));
        }
        self.memory.free(block);
        Ok(moved)
    }

    /// The size of what is about to be freed; `None` if the C library handed it out.
    fn heap_size(&self, address: u64) -> Run<Option<u64>> {
        let Some(found) = self.memory.around(address) else { return Ok(None) };
        ensure!(found.kind == Kind::Heap && found.start == address, "free of an address that `malloc` did not give");
        ensure!(found.is_live, "free of memory that is already free");
        Ok(Some(found.size))
    }

    /// The op's index in `jump_sites`.
    pub(super) fn site_number(&mut self, op: Op) -> u64 {
        let site = self.jump_sites.iter().position(|&known| known == op).unwrap_or(self.jump_sites.len());
        if site == self.jump_sites.len() {
            self.jump_sites.push(op);
        }
        site as u64
    }

    fn jump_to(&mut self, call: Op, mask: Option<Mask>) -> Jump {
        Jump {
            depth: self.frames.len() as u64,
            serial: self.frames.last().map_or(0, |frame| frame.serial),
            site: self.site_number(call),
            slots: self.slots.len() as u64,
            mask,
        }
    }

    fn set_jump(&mut self, buffer: u64, saves_mask: bool, call: Op) -> Run {
        self.jump_to(call, saves_mask.then(Mask::current)).write(self.memory.bytes(buffer, 0, Jump::SIZE, true)?);
        Ok(())
    }

    pub(super) fn builtin_set_jump(&mut self, buffer: u64, op: Op) -> Run {
        self.jump_to(op, None).write(self.memory.bytes(buffer, 0, Jump::BUILTIN_SIZE, true)?);
        Ok(())
    }

    pub(super) fn builtin_long_jump(&mut self, buffer: u64) -> Run<Op> {
        self.long_jump(buffer, Jump::BUILTIN_SIZE, 1)
    }

    fn long_jump(&mut self, buffer: u64, size: u64, value: u32) -> Run<Op> {
        let jump = Jump::read(self.memory.bytes(buffer, 0, size, false)?);
        let depth = jump.depth as usize;
        let is_open = self.frames.get(depth.wrapping_sub(1)).is_some_and(|frame| frame.serial == jump.serial);
        let site = self.jump_sites.get(jump.site as usize).copied().filter(|_| is_open);
        let call = site.ok_or("`longjmp` to a function that has returned, or never called `setjmp`")?;
        ensure!(
            depth > self.floor,
            "the interpreter cannot run `longjmp` out of a signal handler, or of a function that the C library calls"
        );
        while self.frames.len() > depth {
            self.leave();
        }
        self.free_slots_from(jump.slots as usize);
        if let Some(mask) = jump.mask {
            mask.install();
        }
        self.finish_call(call, Some(Datum::word(value.max(1).into())))
    }
}
