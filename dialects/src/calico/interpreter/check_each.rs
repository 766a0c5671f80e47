//! `--check-each`: the program must do the same after each pass as it did before the first.

#![allow(unsafe_code, reason = "it redirects the program's streams")]

use std::io::{self, Read, Seek};
use std::os::fd::AsRawFd;

use irloom::pipeline::Observer;
use irloom::prelude::*;

use super::program;
use crate::calico::host::Ending;
use crate::calico::ir::Module;

/// A pass may make the program run this many times as many ops before it is taken not to end.
const SLOWDOWN: u64 = 20;
/// The same, when each op becomes several.
const LOWERING_SLOWDOWN: u64 = 200;
const SPARE_OPS: u64 = 1_000_000;

struct Behaviour {
    output: Vec<u8>,
    ending: String,
    op_count: u64,
}

#[derive(Default)]
pub(super) struct CheckEach {
    reference: Option<Behaviour>,
    /// The program began in the standard dialects.
    was_standard: bool,
}

/// A file without a name, which a child process shares.
fn scratch_file() -> std::io::Result<std::fs::File> {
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

fn behaviour(ir: &Ir, step: &StepContext<'_>, was_standard: bool, fuel: u64) -> io::Result<Behaviour> {
    let mut options: program::EntryOptions = step.options();
    // An exit status would keep only 8 bits of the result.
    options.print_result |= was_standard;
    let mut output = scratch_file()?;
    let nothing = std::fs::File::options().read(true).write(true).open("/dev/null")?;
    let outcome = program::run(ir, step, &options, fuel, || {
        for (file, stream) in [(&nothing, 0), (&output, 1), (&nothing, 2)] {
            // SAFETY: both descriptors are open, and this is the program's own process.
            unsafe { libc::dup2(file.as_raw_fd(), stream) };
        }
    })?;
    let mut printed = Vec::new();
    output.rewind()?;
    output.read_to_end(&mut printed)?;
    if was_standard {
        printed = without_addresses(&printed);
    }
    let ending = match outcome.ending {
        Ok(Ending::Exited(status)) => format!("exits with status {status}"),
        Ok(Ending::Killed(_)) => "crashes".to_owned(),
        Err(fault) => format!("stops: {fault}"),
    };
    Ok(Behaviour { output: printed, ending, op_count: outcome.op_count })
}

/// The functions that print a memref show its address, which differs from run to run.
fn without_addresses(mut printed: &[u8]) -> Vec<u8> {
    const LABEL: &[u8] = b"base@ = 0x";
    let mut plain = Vec::new();
    while let Some(start) = memchr::memmem::find(printed, LABEL) {
        let (kept, rest) = printed.split_at(start + LABEL.len());
        plain.extend(kept);
        printed = &rest[rest.iter().take_while(|byte| byte.is_ascii_hexdigit()).count()..];
    }
    plain.extend(printed);
    plain
}

/// Whether the root is a `builtin.module` with nothing but the standard dialects in it.
fn is_standard(ir: &Ir) -> bool {
    const DIALECTS: [&str; 9] = ["builtin", "func", "arith", "cf", "scf", "memref", "index", "math", "vector"];
    let is_known = |op: Op| {
        op.definition(ir).is_some_and(|own| DIALECTS.contains(&own.name().split('.').next().unwrap_or_default()))
    };
    cfg!(feature = "standard") && ir.root().is::<irloom::builtin::Module>(ir) && ir.root().walk(ir).all(is_known)
}

impl Observer for CheckEach {
    fn observe(&mut self, pass: Option<&str>, ir: &Ir, step: &StepContext<'_>) -> Result<(), Diagnostics> {
        // While it has ops of another dialect, it cannot be run.
        let is_standard = is_standard(ir);
        if !is_standard && !ir.root().is::<Module>(ir) {
            return Ok(());
        }
        self.was_standard |= is_standard;
        let reference = self.reference.as_ref().zip(pass);
        let slowdown = if pass == Some("convert-to-calico") { LOWERING_SLOWDOWN } else { SLOWDOWN };
        let fuel = reference
            .map_or(u64::MAX, |(before, _)| before.op_count.saturating_mul(slowdown).saturating_add(SPARE_OPS));
        let after = behaviour(ir, step, self.was_standard, fuel)
            .map_err(|fault| format!("--check-each cannot run the program: {fault}"))?;
        let Some((before, pass)) = reference else {
            ensure!(
                after.ending.starts_with("exits"),
                "--check-each needs a program that runs to its end, but before any pass this one {}",
                after.ending
            );
            self.reference = Some(after);
            return Ok(());
        };
        ensure!(
            after.ending == before.ending,
            "`--{pass}` changed what the program does: before, it {}; now it {}",
            before.ending,
            after.ending
        );
        let lines = |behaviour: &Behaviour| {
            String::from_utf8_lossy(&behaviour.output)
                .split('\n')
                .map(|line| line.escape_debug().to_string())
                .collect::<Vec<_>>()
        };
        let (old, new) = (lines(before), lines(&after));
        let line = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
        let [old, new] = [old, new].map(|lines| lines.get(line).cloned().unwrap_or_default());
        ensure!(
            after.output == before.output,
            "`--{pass}` changed what the program prints: line {} was \"{old}\", and is \"{new}\"",
            line + 1
        );
        Ok(())
    }
}
