//! Runs calico without compiling it, checking each access to the memory that it hands out.

mod arithmetic;
mod calls;
mod check_each;
mod entry_points;
mod foreign;
mod library;
mod loading;
mod machine;
mod memory;
mod native_call;
mod program;
mod report;
mod signals;
mod step;

use irloom::pipeline::{Observer, StepOption};
use irloom::prelude::*;

use self::machine::{Machine, Stop};
use crate::calico::ir::Module;

pub(super) fn step() -> Step {
    let check_each = || Box::new(check_each::CheckEach::default()) as Box<dyn Observer>;
    let step = Step::backend(
        "interpret",
        "Run the program in the interpreter, which reports faulty divisions and accesses",
        |ir, step| {
            #[cfg(feature = "standard")]
            if ir.root().is::<irloom::builtin::Module>(ir) {
                // Such a program touches nothing of this process, and its faults keep their notes here.
                step.set_exit_code(step.options::<crate::standard::running::Program>().run(ir, u64::MAX)?.0);
                return Ok(());
            }
            ensure!(ir.root().is::<Module>(ir), "`--interpret` cannot run a `{}`", ir.root().name(ir));
            let outcome = program::run(ir, step, &step.options(), u64::MAX, || {})
                .map_err(|fault| format!("cannot run the program: {fault}"))?;
            step.set_exit_code(outcome.ending?.pass_on());
            Ok(())
        },
    )
    .with_options::<program::EntryOptions>()
    .with_option(StepOption::observer(
        "check-each",
        "Interpret the program after each pass, and name the first that changes what it does",
        check_each,
    ));
    if cfg!(feature = "standard") { step } else { step.takes::<Module>() }
}

/// Interprets one function of a verified `calico.module` on numbers, and returns its result as a constant.
///
/// It runs in this process. Handlers that it gives to `atexit` run when it returns.
///
/// # Errors
/// At the op that divides by zero, oversteps or reuses memory, exhausts the stack or traps.
///
/// # Safety
/// The program can call the C library and use the addresses that it gets back, so it must be as sound as any
/// native code that is called.
#[allow(unsafe_code)]
pub unsafe fn interpret(ir: &Ir, function: &str, arguments: &[Attribute]) -> Result<Option<Attribute>, Diagnostic> {
    let mut machine = Machine::new(ir, u64::MAX);
    let was_interpreting = foreign::IS_INTERPRETING.replace(true);
    let result = machine.load_module(foreign::dispatcher()).and_then(|()| machine.run_function(function, arguments));
    foreign::IS_INTERPRETING.set(was_interpreting);
    result.map_err(|stop| match stop {
        Stop::Exit(status) => format!("the program exited with status {status}").into(),
        Stop::Fault(fault) => *fault,
    })
}
