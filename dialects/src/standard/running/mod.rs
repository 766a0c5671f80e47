//! What it means to run the standard dialects: an interpreter, and the parts of it that a lowering shares.

mod buffer;
mod control;
mod datum;
mod geometry;
mod library;
mod machine;
mod memory;
mod printing;

use std::io::{self, BufWriter, Write};

pub use geometry::{Geometry, Indices};
use irloom::builtin::Module;
use irloom::prelude::*;
pub use library::{LibraryFunction, Notation, initial_elements};

use self::machine::Machine;
use super::func::Func;
use super::scalar::{Format, Scalar};

/// Interprets one function of a verified module on numbers, and gives its results. What it prints goes to `output`.
///
/// The program can reach nothing else: it has no C library, and each access to memory is checked.
///
/// # Errors
/// At the op that divides by zero, oversteps or reuses memory, exhausts the stack, or cannot be interpreted.
pub fn interpret(
    ir: &Ir,
    function: &str,
    arguments: &[Attribute],
    output: &mut dyn Write,
) -> Result<Vec<Attribute>, Diagnostic> {
    let function = defined_function(ir, function)?;
    let (inputs, results) = function.signature(ir);
    let fits = arguments.iter().map(|argument| argument.ty(ir)).eq(inputs.iter().copied());
    let numbers = arguments.iter().map(|&argument| Scalar::from_constant(ir, argument)).collect::<Option<Vec<_>>>();
    let numbers = numbers.filter(|_| fits).ok_or("the arguments must be numbers of the function's parameter types")?;
    let numbers = Machine::new(ir, u64::MAX, output).run(function, &numbers)?;
    Ok(numbers.into_iter().zip(results).map(|(number, &ty)| number.to_constant(ir, ty)).collect())
}

fn defined_function(ir: &Ir, name: &str) -> Result<Func, Diagnostic> {
    let module = ir.root().cast::<Module>(ir).ok_or("only a module can be interpreted")?;
    let function = module.body.lookup(ir, ir.name(name)).and_then(|op| op.cast::<Func>(ir));
    function.filter(|function| function.body.entry(ir).is_some()).ok_or_else(|| {
        Diagnostic::from(format!("the module does not define `@{name}`"))
            .with_help("name the function to run with --entry")
    })
}

/// How `--interpret` runs a program.
#[derive(StepOptions)]
pub(crate) struct Program {
    /// The function to run
    #[option(value = "NAME", default = "main".to_owned())]
    pub(crate) entry: String,
    /// Print the number that it returns, which is otherwise the exit status
    pub(crate) print_result: bool,
}

impl Program {
    /// Runs it for at most `fuel` ops, and gives its exit status and the number of ops that ran.
    pub(crate) fn run(&self, ir: &Ir, fuel: u64) -> Result<(i32, u64), Diagnostic> {
        let function = defined_function(ir, &self.entry)?;
        let (inputs, results) = function.signature(ir);
        let suits = |&ty: &Type| match Format::of(ir, ty) {
            Some(Format::Int(width)) => width <= 64,
            format => self.print_result && matches!(format, Some(Format::F32 | Format::F64)),
        };
        if !inputs.is_empty() || results.len() > 1 || !results.iter().all(suits) {
            let fault = format!("`@{}` must take nothing, and return an integer or nothing", self.entry);
            return Err(Diagnostic::error(function.location(ir), fault)
                .with_help("with --print-result, it may return an `f32` or `f64`"));
        }
        let mut output = BufWriter::new(io::stdout().lock());
        let mut machine = Machine::new(ir, fuel, &mut output);
        let (ended, op_count) = (machine.run(function, &[]), machine.op_count);
        let status = ended.and_then(|results| match results.first() {
            Some(&result) if self.print_result => printing::print_result(&mut output, result).map(|()| 0),
            result => Ok(result.map_or(0, |result| result.bits() as i32)),
        });
        let flushed = output.flush().map_err(printing::unwritable);
        status.and_then(|status| flushed.map(|()| (status, op_count)))
    }
}

/// `--interpret`, for a registry without calico. calico's takes its place, and hands these dialects on.
pub(super) fn step() -> Step {
    let run = |ir: &Ir, step: &StepContext<'_>| {
        step.set_exit_code(step.options::<Program>().run(ir, u64::MAX)?.0);
        Ok(())
    };
    let help = "Run the program in the interpreter, which reports faulty divisions and accesses";
    Step::backend("interpret", help, run).with_options::<Program>().giving_way()
}
