//! What the programs' command lines share.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::builder::ValueParser;
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use clap_complete::Shell;
use irloom::Diagnostic;
use irloom::io::write_output;
use irloom::pipeline::{Step, StepOption};

use super::streams::is_colored;
use crate::common::terminal::{FAULTY_COMMAND_LINE, FAULTY_INPUT, say, show_alone};

pub(crate) fn flag(name: &str, help: &str) -> Arg {
    Arg::new(name.to_owned()).long(name.to_owned()).help(help.to_owned()).action(ArgAction::SetTrue)
}

/// A flag with a path, which may repeat.
pub(crate) fn paths(name: &str, value_name: &str, help: &str) -> Arg {
    let hint = if value_name == "DIR" { clap::ValueHint::DirPath } else { clap::ValueHint::AnyPath };
    let argument = flag(name, help).action(ArgAction::Append).value_name(value_name.to_owned());
    argument.value_parser(ValueParser::os_string()).value_hint(hint)
}

pub(crate) fn step_flag(step: &Step) -> Arg {
    let argument = paths(step.name(), step.value_name().unwrap_or_default(), step.help());
    match step.value_name() {
        Some(_) => argument,
        // Appending an empty value records each place where the flag stands.
        None => argument.value_hint(clap::ValueHint::Unknown).num_args(0).default_missing_value(""),
    }
}

pub(crate) fn option_flag(option: &StepOption) -> Arg {
    let argument = flag(option.name(), option.help()).action(ArgAction::Set);
    let checked = option.clone();
    match option.value_name() {
        Some(value_name) => argument
            .value_name(value_name.to_owned())
            .value_parser(move |text: &str| checked.check(text).map(|()| text.to_owned())),
        None => argument.num_args(0).default_missing_value(""),
    }
}

/// The name and value of an option, if it was given. A flag's value is empty.
pub(crate) fn option_value(matches: &ArgMatches, option: &StepOption) -> Option<(String, String)> {
    Some((option.name().to_owned(), matches.get_one::<String>(option.name())?.clone()))
}

/// Each value of a flag that [`paths`] made, with its position on the command line.
pub(crate) fn positioned(matches: &ArgMatches, id: &str) -> impl Iterator<Item = (usize, PathBuf)> {
    let values = matches.get_many::<OsString>(id).into_iter().flatten().map(PathBuf::from);
    matches.indices_of(id).into_iter().flatten().zip(values)
}

pub(crate) fn paths_given(matches: &ArgMatches, id: &str) -> Vec<PathBuf> {
    positioned(matches, id).map(|(_, path)| path).collect()
}

/// Shows what is wrong with the command line or the environment, and gives the exit status.
pub(crate) fn refuse(fault: impl Into<Diagnostic>) -> ExitCode {
    show_alone(fault.into());
    FAULTY_COMMAND_LINE.into()
}

/// Whether both name one file, which need not exist.
pub(crate) fn is_same_file(first: &Path, second: &Path) -> bool {
    let resolve = |path: &Path| {
        let in_folder = || Some(Path::new(".").join(path).parent()?.canonicalize().ok()?.join(path.file_name()?));
        let is_stream = path == Path::new("-") || path.exists() && !path.is_file();
        path.canonicalize().ok().or_else(in_folder).filter(|_| !is_stream)
    };
    resolve(first).is_some_and(|first| Some(first) == resolve(second))
}

/// The extension, in lower case, of the file that an output to this path would replace. A link counts as what it
/// leads to.
pub(crate) fn replaced_extension(output: &Path) -> Option<String> {
    // A stream that the caller has opened is written on, not replaced.
    let is_stream = output.starts_with("/dev") && !output.starts_with("/dev/shm") || output.starts_with("/proc");
    let file = output.canonicalize().ok().filter(|file| file.is_file() && !is_stream)?;
    Some(file.extension()?.to_str()?.to_ascii_lowercase())
}

/// A command with `--help`, `--version` and `--completions`.
pub(crate) fn program(name: &'static str, about: &'static str, examples: &'static str) -> Command {
    let completions = flag("completions", "Print a script that completes this program's flags in a shell")
        .action(ArgAction::Set)
        .value_name("SHELL")
        .value_parser(value_parser!(Shell))
        .display_order(998)
        .exclusive(true);
    let command = Command::new(name).version(env!("CARGO_PKG_VERSION")).about(about).after_help(examples);
    command.args_override_self(true).arg(completions)
}

fn text(message: &clap::Error, is_colored: bool) -> String {
    if is_colored { message.render().ansi().to_string() } else { message.render().to_string() }
}

/// [`refuse`], with the program's usage.
pub(crate) fn complain(message: &clap::Error) -> ExitCode {
    say(&text(message, is_colored(&std::io::stderr())));
    FAULTY_COMMAND_LINE.into()
}

/// The matches; or the exit status, once the help, the completions or a complaint has been printed.
pub(crate) fn parse(mut command: Command, arguments: Vec<OsString>) -> Result<ArgMatches, ExitCode> {
    let answer = match command.try_get_matches_from_mut(arguments) {
        Ok(matches) => {
            let Some(&shell) = matches.get_one::<Shell>("completions") else { return Ok(matches) };
            let mut script = Vec::new();
            let name = command.get_name().to_owned();
            clap_complete::generate(shell, &mut command, name, &mut script);
            script
        }
        Err(message) if message.use_stderr() => return Err(complain(&message)),
        Err(message) => text(&message, is_colored(&std::io::stdout())).into_bytes(),
    };
    let written = write_output("-", |out| out.write_all(&answer)).map_err(show_alone);
    Err(written.map_or(FAULTY_INPUT.into(), |()| ExitCode::SUCCESS))
}
