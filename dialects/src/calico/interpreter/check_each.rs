//! `--check-each`: the program must do the same after each pass as it did before the first.

use std::io::{self, Read, Seek, Write};

use irloom::pipeline::Observer;
use irloom::prelude::*;

use super::{foreign, run_program};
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

fn behaviour(ir: &Ir, step: &StepContext<'_>, fuel: u64) -> io::Result<Behaviour> {
    let (mut output, mut report) = (foreign::scratch_file()?, foreign::scratch_file()?);
    let survived = foreign::in_child_process(&output, || {
        let (status, op_count) = run_program(ir, step, fuel);
        let _ = write!(
            report,
            "{op_count} {}",
            status.map_or_else(|fault| format!("stops: {fault}"), |status| format!("exits with status {status}"))
        );
    })?;
    let (mut printed, mut text) = (Vec::new(), String::new());
    output.rewind().and_then(|()| output.read_to_end(&mut printed))?;
    report.rewind().and_then(|()| report.read_to_string(&mut text))?;
    let (op_count, ending) = text.split_once(' ').filter(|_| survived).unwrap_or(("0", "crashes"));
    Ok(Behaviour { output: printed, ending: ending.to_owned(), op_count: op_count.parse().unwrap_or(0) })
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
