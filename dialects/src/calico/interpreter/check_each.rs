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
const SPARE_OPS: u64 = 1_000_000;

struct Behaviour {
    output: Vec<u8>,
    ending: String,
    op_count: u64,
}

#[derive(Default)]
pub(super) struct CheckEach {
    reference: Option<Behaviour>,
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

fn behaviour(ir: &Ir, step: &StepContext<'_>, fuel: u64) -> io::Result<Behaviour> {
    let mut output = scratch_file()?;
    let nothing = std::fs::File::options().read(true).write(true).open("/dev/null")?;
    let outcome = program::run(ir, step, fuel, || {
        for (file, stream) in [(&nothing, 0), (&output, 1), (&nothing, 2)] {
            // SAFETY: both descriptors are open, and this is the program's own process.
            unsafe { libc::dup2(file.as_raw_fd(), stream) };
        }
    })?;
    let mut printed = Vec::new();
    output.rewind()?;
    output.read_to_end(&mut printed)?;
    let ending = match outcome.ending {
        Ok(Ending::Exited(status)) => format!("exits with status {status}"),
        Ok(Ending::Killed(_)) => "crashes".to_owned(),
        Err(fault) => format!("stops: {fault}"),
    };
    Ok(Behaviour { output: printed, ending, op_count: outcome.op_count })
}

impl Observer for CheckEach {
    fn observe(&mut self, pass: Option<&str>, ir: &Ir, step: &StepContext<'_>) -> Result<(), Diagnostics> {
        // Until it is lowered to calico there is nothing to run.
        if !ir.root().is::<Module>(ir) {
            return Ok(());
        }
        let reference = self.reference.as_ref().zip(pass);
        let fuel = reference
            .map_or(u64::MAX, |(before, _)| before.op_count.saturating_mul(SLOWDOWN).saturating_add(SPARE_OPS));
        let after =
            behaviour(ir, step, fuel).map_err(|fault| format!("--check-each cannot run the program: {fault}"))?;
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
