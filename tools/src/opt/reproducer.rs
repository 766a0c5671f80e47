//! The file that a broken pass leaves behind: its input, and the command that fails on it.

use std::io::Write;
use std::ops::Range;

use irloom::pipeline::Pipeline;
use irloom::syntax::PrintOptions;
use irloom::{Diagnostic, Location, Severity};

/// Writes the file into the system's temporary folder, and returns the note that says so.
///
/// Passes edit in place, so the input is recovered by running the steps before them again.
pub(super) fn write(pipeline: &Pipeline<'_>, passes: Range<usize>) -> Diagnostic {
    let settings = &pipeline.settings;
    let mut flags: Vec<String> =
        pipeline.steps().take(passes.end).skip(passes.start).map(|step| format!("--{}", step.name())).collect();
    flags.push("--verify-each".into());
    if settings.parse.allow_unregistered {
        flags.push("--allow-unregistered-dialect".into());
    }
    flags.extend(
        settings.options.iter().map(|(name, value)| format!("--{name} {}", value.escape_debug()).trim_end().to_owned()),
    );
    let flags = flags.join(" ");
    let written = pipeline.replay(passes.start).map_err(std::io::Error::other).and_then(|ir| {
        let mut file = tempfile::Builder::new().prefix("irloom-reproducer-").suffix(".ir").tempfile()?;
        writeln!(file, "// RUN: ir-opt %s {flags}")?;
        ir.root().write_text(&ir, &PrintOptions::new(), &mut file)?;
        Ok(file.keep()?.1)
    });
    // An author's steps are in this program, whatever it is called.
    let program = std::env::args_os().next().unwrap_or_else(|| "ir-opt".into());
    let message = match written {
        Ok(path) => format!("to reproduce this, run: {} {} {flags}", program.display(), path.display()),
        Err(fault) => format!("no file that reproduces this could be written: {fault}"),
    };
    Diagnostic::new(Severity::Note, Location::UNKNOWN, message)
}
