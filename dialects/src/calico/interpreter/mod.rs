//! Runs calico without compiling it, checking each access to the memory that it hands out.

mod calls;
mod check_each;
mod foreign;
mod library;
mod machine;
mod memory;
mod step;

use irloom::pipeline::{Observer, StepOption};
use irloom::prelude::*;

use self::machine::{Machine, Stop};
use crate::calico::ir::Module;

pub(super) fn step() -> Step {
    let check_each = || Box::new(check_each::CheckEach::default()) as Box<dyn Observer>;
    Step::backend(
        "interpret",
        "Run the program in the interpreter, which reports faulty divisions and accesses",
        |ir, step| {
            step.set_exit_code(run_program(ir, step, u64::MAX).0?);
            Ok(())
        },
    )
    .takes::<Module>()
    .with_option(StepOption::value::<String>("entry", "NAME", "The function to run [default: main]"))
    .with_option(StepOption::observer(
        "check-each",
        "Interpret the program after each pass, and name the first that changes what it does",
        check_each,
    ))
}

/// The exit status, and how many ops ran.
fn run_program(ir: &Ir, step: &StepContext<'_>, fuel: u64) -> (Result<i32, Diagnostic>, u64) {
    let entry = step.option("entry").unwrap_or_else(|| "main".to_owned());
    let mut machine = Machine::new(ir, fuel);
    let ended = machine.load_module().and_then(|()| machine.run_main(&entry, &step.settings().program_arguments));
    foreign::flush_streams();
    let status = match ended {
        Ok(status) | Err(Stop::Exit(status)) => Ok(status),
        Err(Stop::Fault(fault)) => Err(*fault),
    };
    (status, fuel - machine.fuel)
}

/// Interprets one function of a verified `calico.module` on numbers, and returns its result as a constant.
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
    machine.load_module().and_then(|()| machine.run_function(function, arguments)).map_err(|stop| match stop {
        Stop::Exit(status) => format!("the program exited with status {status}").into(),
        Stop::Fault(fault) => *fault,
    })
}
