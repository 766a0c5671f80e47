//! `ir-reduce`: shrinks IR of any dialect for as long as a command still accepts it.

mod command_line;
mod edits;
mod oracle;
mod preamble;
mod search;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use irloom::io::{Input, SourceText};
use irloom::syntax::PrintOptions;
use irloom::{Context, Diagnostic, Diagnostics, Ir, Location, Registry};

use self::command_line::Request;
use self::oracle::Oracle;
use self::search::Search;
use crate::common::terminal::{FAULTY_INPUT, on_threads, say, show};
use crate::common::{interrupt, progress};

/// The whole of an `ir-reduce` for the dialects of `registry`. It handles the process's interrupts.
pub fn main(registry: Registry) -> ExitCode {
    run(registry, std::env::args_os())
}

/// [`main`] with these arguments, the first of which is the program's name.
pub fn run(registry: Registry, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    let request = match command_line::parse(arguments.into_iter().map(Into::into).collect()) {
        Ok(request) => request,
        Err(status) => return status,
    };
    on_threads(0, || match request.reading.extend(registry) {
        Ok(registry) => {
            let context = request.reading.context(registry);
            let Err(faults) = reduce(&context, &request) else { return 0 };
            show(&context, &faults);
            FAULTY_INPUT
        }
        Err(status) => status,
    })
}

fn reduce(context: &Context, request: &Request) -> Result<(), Diagnostics> {
    let input = Input::read(&request.input)?.into_text(context)?;
    progress::set(|| format!("reading {}", request.input.display()));
    let ir = Ir::parse_unverified(context, &input, &request.reading.options)?;
    ir.verify()?;
    interrupt::catch();
    let mut oracle = Oracle::new(request, &ir)?;
    let print = choose_form(&mut oracle, &ir, &input, request)?;
    let mut search = Search::new(ir, input, print, oracle, request);
    let before = search.summary();
    // Early, so that an output that cannot be written is found before the work is done.
    search.save()?;
    let outcome = search.run();
    progress::hide();
    // If the file cannot be written any more, the result is not lost with it.
    if !search.saves_as_it_goes() || outcome.is_err() {
        let path = if outcome.is_err() { Path::new("-") } else { &request.output };
        irloom::io::write_output(path, |out| out.write_all(search.text().as_bytes()))?;
    }
    let verdict = if interrupt::is_caught() { "interrupted; the best so far is" } else { "reduced to" };
    say(&format!("{verdict} {}, from {before}, in {} tests\n", search.summary(), search.tests()));
    if search.is_empty() && !interrupt::is_caught() {
        let warning = "the test accepts IR with nothing in it, so it may not test what you mean";
        show(context, &Diagnostic::warning(Location::UNKNOWN, warning).into());
    }
    Ok(outcome?)
}

/// The plainest way to print the IR that the test accepts.
fn choose_form(
    oracle: &mut Oracle,
    ir: &Ir,
    input: &SourceText,
    request: &Request,
) -> Result<PrintOptions, Diagnostic> {
    progress::set(|| "testing the input".to_owned());
    for (generic, locations) in [(false, false), (true, false), (false, true), (true, true)] {
        let print = PrintOptions::new()
            .with_generic(generic || request.is_generic)
            .with_locations(locations)
            .with_verified(true);
        if oracle.accepts(&ir.root().to_text(ir, &print))? {
            return Ok(print);
        }
    }
    oracle.check_input(&input.text)?;
    let advice = "it may depend on a `//` comment, on spacing, or on the number of a value; or it may be flaky";
    Err(Diagnostic::from("the test accepts the input, but not the same IR as irloom prints it").with_help(advice))
}
