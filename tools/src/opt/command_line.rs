//! The flags: a fixed set, and one for each registered step and option.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::ValueParser;
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use irloom::Registry;
use irloom::pipeline::{Settings, Step, StepKind, StepOption};

const EXAMPLES: &str = "\
Steps run in the order given, and may repeat. `-` is standard input or output. With no backend, or with -o,
the IR is printed. The exit status is 1 for faulty input and 2 for a faulty command line.

Examples:
  ir-opt program.ir --canonicalize --cse -o small.ir
  ir-opt --allow-unregistered-dialect generic.mlir --json-export generic.json";

/// What the command line asks for.
pub(super) struct Request {
    /// Each step's name and argument, in order.
    pub(super) steps: Vec<(String, PathBuf)>,
    pub(super) settings: Settings,
    pub(super) output: Option<PathBuf>,
    pub(super) search_paths: Vec<PathBuf>,
    pub(super) threads: usize,
    pub(super) documented_dialect: Option<String>,
    matches: ArgMatches,
}

impl Request {
    /// Whether one of the fixed flags was given.
    pub(super) fn has(&self, flag: &str) -> bool {
        self.matches.get_flag(flag)
    }
}

fn flag(name: &str, help: &str) -> Arg {
    Arg::new(name.to_owned()).long(name.to_owned()).help(help.to_owned()).action(ArgAction::SetTrue)
}

fn paths(name: &str, value_name: &str, help: &str) -> Arg {
    flag(name, help).action(ArgAction::Append).value_name(value_name.to_owned()).value_parser(ValueParser::os_string())
}

fn step_flag(step: &Step) -> Arg {
    let argument = paths(step.name(), step.argument().unwrap_or_default(), step.help());
    // Appending an empty value records each place where the flag stands.
    if step.argument().is_some() { argument } else { argument.num_args(0).default_missing_value("") }
}

fn option_flag(option: &StepOption) -> Arg {
    let (argument, checked) = (flag(option.name(), option.help()), option.clone());
    let Some(value_name) = option.value_name() else { return argument };
    argument
        .action(ArgAction::Set)
        .value_name(value_name.to_owned())
        .value_parser(move |text: &str| checked.check(text).map(|()| text.to_owned()))
}

fn command(registry: &Registry) -> Command {
    let mut command = Command::new("ir-opt")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Reads, checks, transforms and prints IR")
        .override_usage("ir-opt [FILE...] [STEP...] [-o FILE] [-- PROGRAM ARGS]")
        .after_help(EXAMPLES)
        .args_override_self(true)
        .args([
            Arg::new("FILE")
                .help(".ir text or MLIR's generic form; standard input if there is no frontend")
                .action(ArgAction::Append)
                .value_parser(ValueParser::os_string()),
            Arg::new("ARGS")
                .help("Arguments for the program that a backend runs")
                .last(true)
                .num_args(0..)
                .value_parser(ValueParser::os_string()),
            paths("output", "FILE", "Print the IR to this file").short('o').action(ArgAction::Set),
            flag("allow-unregistered-dialect", "Keep ops, types and attributes of unknown dialects as they are"),
            flag("print-op-generic", "Print every op in the generic form, which MLIR reads")
                .visible_alias("mlir-print-op-generic"),
            flag("print-locations", "Print where each op came from"),
            flag("split-input-file", "Run on each piece of the input between `// -----` lines"),
            flag("verify-diagnostics", "Check the messages against the input's `// expected-error {{...}}` comments"),
            flag("verify-each", "Verify after each pass, not only after the last"),
            flag("print-ir-after-all", "Print the IR to standard error after each pass"),
            flag("timing", "Report the time of each step"),
            flag("statistics", "Report what each pass did"),
            flag(
                "threads",
                "How many threads to use; the output is the same for any number [default: one for each core]",
            )
            .action(ArgAction::Set)
            .value_name("N")
            .value_parser(value_parser!(u16).range(1..=1024)),
            paths("searchpath", "DIR", "A folder in which the input may name files, besides its own"),
            flag("dialect-docs", "Print a dialect's reference in Markdown, and do nothing else")
                .action(ArgAction::Set)
                .value_name("NAME")
                .value_parser(registry.dialects().iter().map(irloom::Dialect::name).collect::<Vec<_>>()),
            flag("verbose", "List the pipeline before it runs").short('v'),
        ]);
    let home = |step: &Step| {
        registry.dialects().iter().find(|dialect| dialect.steps().iter().any(|own| own.name() == step.name()))
    };
    for step in registry.steps() {
        let heading = match home(step).map(irloom::Dialect::name) {
            Some("builtin") => "Steps for any dialect".to_owned(),
            Some(dialect) => format!("Steps of {dialect}"),
            None => "Other steps".to_owned(),
        };
        command = command.arg(step_flag(step).help_heading(heading.clone()));
        for option in step.options() {
            if command.get_arguments().all(|known| known.get_id() != option.name()) {
                command = command.arg(option_flag(option).help_heading(heading.clone()));
            }
        }
    }
    command
}

/// The steps in the order of the command line, with an input first.
fn ordered_steps(registry: &Registry, matches: &ArgMatches) -> Vec<(String, PathBuf)> {
    let mut steps = Vec::new();
    for (id, name) in registry.steps().iter().map(|step| (step.name(), step.name())).chain([("FILE", "ir")]) {
        let given =
            matches.indices_of(id).into_iter().flatten().zip(matches.get_many::<OsString>(id).into_iter().flatten());
        steps.extend(given.map(|(index, argument)| (index, name.to_owned(), PathBuf::from(argument))));
    }
    steps.sort_by_key(|step| step.0);
    let mut steps: Vec<_> = steps.into_iter().map(|(_, name, argument)| (name, argument)).collect();
    let is_frontend =
        |(name, _): &(String, PathBuf)| registry.step(name).is_some_and(|step| step.kind() == StepKind::Frontend);
    // `ir-opt --cse a.ir` is how other tools are called, and can mean nothing else.
    match steps.iter().position(is_frontend) {
        Some(first) => {
            let count = steps[first..].iter().take_while(|step| is_frontend(step)).count();
            steps[..first + count].rotate_right(count);
        }
        None => steps.insert(0, ("ir".to_owned(), "-".into())),
    }
    steps
}

pub(super) fn parse(registry: &Registry, arguments: Vec<OsString>) -> Result<Request, clap::Error> {
    let matches = command(registry).try_get_matches_from(arguments)?;
    let many = |id: &str| matches.get_many::<OsString>(id).into_iter().flatten().cloned();
    let mut settings = Settings::default();
    settings.parse.allow_unregistered = matches.get_flag("allow-unregistered-dialect");
    settings.print.generic = matches.get_flag("print-op-generic");
    settings.print.locations = matches.get_flag("print-locations");
    settings.verify_each = matches.get_flag("verify-each");
    settings.program_arguments = many("ARGS").collect();
    for option in registry.steps().iter().flat_map(Step::options) {
        let value = match option.value_name() {
            Some(_) => matches.get_one::<String>(option.name()).cloned(),
            None => matches.get_flag(option.name()).then(String::new),
        };
        settings.options.extend(value.map(|value| (option.name().to_owned(), value)));
    }
    Ok(Request {
        steps: ordered_steps(registry, &matches),
        settings,
        output: many("output").next().map(PathBuf::from),
        search_paths: many("searchpath").map(PathBuf::from).collect(),
        threads: matches.get_one::<u16>("threads").map_or(0, |&count| count.into()),
        documented_dialect: matches.get_one("dialect-docs").cloned(),
        matches,
    })
}
