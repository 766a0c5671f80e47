//! Running a whole program.

use std::io;

use irloom::prelude::*;

use super::foreign::{ENTRY_NAMES, IS_INTERPRETING, dispatcher};
use super::machine::{Machine, Stop};
use super::report::{self, Outcome};
#[cfg(feature = "standard")]
use crate::standard::running::Program;

#[derive(StepOptions)]
pub(super) struct EntryOptions {
    /// The function to run
    #[option(value = "NAME", default = "main".to_owned())]
    entry: String,
    /// Print the number that it returns, which is otherwise the exit status
    pub(super) print_result: bool,
}

/// Interprets the entry function for at most `fuel` ops, in a process of its own which `prepare` sets up.
pub(super) fn run(
    ir: &Ir,
    step: &StepContext<'_>,
    options: &EntryOptions,
    fuel: u64,
    prepare: impl FnOnce(),
) -> io::Result<Outcome> {
    let EntryOptions { entry, print_result } = options;
    report::run_apart(ir, || {
        prepare();
        #[cfg(feature = "standard")]
        if ir.root().is::<irloom::builtin::Module>(ir) {
            let program = Program { entry: entry.clone(), print_result: *print_result };
            let (status, op_count) = program.run(ir, fuel).unwrap_or_else(|fault| report::end_with_fault(ir, &fault));
            report::note_op_count(op_count);
            return status;
        }
        IS_INTERPRETING.set(true);
        let mut machine = Machine::new(ir, fuel);
        let ended = machine.load_module(dispatcher()).and_then(|()| {
            let names = machine.entry_points.iter().map(|function| format!("`@{}`", function.name.get(ir).text(ir)));
            ENTRY_NAMES.get_or_init(|| names.collect());
            machine.run_main(entry, *print_result, &step.settings().program_arguments)
        });
        match ended {
            Ok(status) | Err(Stop::Exit(status)) => status,
            Err(Stop::Fault(fault)) => report::end_with_fault(ir, &fault),
        }
    })
}
