//! The flags: a fixed set, and one for each registered step and option.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::builder::ValueParser;
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command, ValueHint, value_parser};
use irloom::pipeline::{Settings, Step, StepKind};
use irloom::{Diagnostic, Registry, ensure};

use super::proving::ProofRequest;
use crate::common::arguments::{self, flag, option_flag, option_value, paths, paths_given, positioned, step_flag};
use crate::common::flags::{Clash, first_clash};
use crate::common::plugins::Plugins;
use crate::common::reading::Reading;

const EXAMPLES: &str = "\
Steps run in the order given, and may repeat. `-` is standard input or output.
With no backend, or with -o, the IR is printed.
The exit status is 1 for faulty input and 2 for a faulty command line.
The executables in the folder that IRLOOM_PLUGINS names add steps of their own.

Examples:
  ir-opt program.ir --canonicalize --cse -o small.ir
  ir-opt program.ir --sccp --dce --print-ir-after-all --view changes.html
  ir-opt --allow-unregistered-dialect generic.mlir --json-export generic.json";

/// What the command line asks for.
pub(super) struct Request {
    /// Each step's name and argument, in order.
    pub(super) steps: Vec<(String, PathBuf)>,
    pub(super) settings: Settings,
    pub(super) output: Option<PathBuf>,
    pub(super) reading: Reading,
    pub(super) threads: usize,
    pub(super) documented_dialect: Option<String>,
    pub(super) defined_dialect: Option<String>,
    pub(super) proof: Option<ProofRequest>,
    matches: ArgMatches,
}

impl Request {
    /// Whether one of the fixed flags was given.
    pub(super) fn has(&self, flag: &str) -> bool {
        self.matches.get_flag(flag)
    }
}

/// The program without the registry's steps.
fn fixed_command() -> Command {
    let dialect = |name, help| flag(name, help).action(ArgAction::Set).value_name("NAME");
    arguments::program("ir-opt", "Reads, checks, transforms and prints IR", EXAMPLES)
        .override_usage("ir-opt [FILE...] [STEP...] [-o FILE] [-- PROGRAM ARGS]")
        .args([
            Arg::new("FILE")
                .help(".ir or .mlir text; standard input if there is no frontend")
                .action(ArgAction::Append)
                .value_hint(ValueHint::FilePath)
                .value_parser(ValueParser::os_string()),
            Arg::new("ARGS")
                .help("Arguments for the program that a backend runs")
                .last(true)
                .num_args(0..)
                .value_parser(ValueParser::os_string()),
            paths("output", "FILE", "Print the IR to this file").short('o').action(ArgAction::Set),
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
            dialect("dialect-docs", "Print a dialect's reference in Markdown, and do nothing else"),
            dialect("dialect-definition", "Print a dialect in the form that --load-dialect reads, and do nothing else")
                .conflicts_with("dialect-docs"),
            flag("verbose", "List the pipeline before it runs, and show what its steps remark").short('v'),
        ])
        .args(Reading::flags())
}

/// Refuses a registered step or option whose flag means something else already.
pub(super) fn check_registry(registry: &Registry) -> Result<(), Diagnostic> {
    for (position, step) in registry.steps().iter().enumerate() {
        let Some(Clash { flag, .. }) = first_clash(step, &registry.steps()[..position]) else { continue };
        ensure!(flag != step.name(), "a step is called `--{flag}`, which ir-opt has already");
        return Err(format!("`--{}` has an option `--{flag}`, which ir-opt has already", step.name()).into());
    }
    Ok(())
}

/// The flags that an author's step or option may have too, and then keeps.
fn yielding_flags() -> [Arg; 3] {
    [
        flag("no-verify", "Print or export IR even if it is invalid; other steps still need valid IR"),
        paths(
            "prove-rules",
            "FILE",
            "Prove the rewrite rules in this file, or else the dialects' own, and do nothing else",
        )
        .action(ArgAction::Set)
        .num_args(0..=1),
        flag("proof-timeout", "How long z3 has for each question of --prove-rules [default: 30]")
            .action(ArgAction::Set)
            .value_name("SECONDS")
            .value_parser(seconds),
    ]
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("it must be a number above 0")
}

fn is_taken(registry: &Registry, flag: &str) -> bool {
    registry.steps().iter().any(|step| step.name() == flag || step.options().iter().any(|option| option.name() == flag))
}

fn command(registry: &Registry, plugins: &Plugins) -> Command {
    let mut command =
        fixed_command().args(yielding_flags().into_iter().filter(|flag| !is_taken(registry, flag.get_id().as_str())));
    let home = |step: &Step| {
        registry.dialects().iter().find(|dialect| dialect.steps().iter().any(|own| own.name() == step.name()))
    };
    for step in registry.steps() {
        let heading = match home(step).map(irloom::Dialect::name) {
            Some(dialect) if dialect != "builtin" => format!("Steps of {dialect}"),
            None if step.name() != super::view::STEP => plugins.heading(step).unwrap_or_else(|| "Other steps".into()),
            _ => "Steps for any dialect".to_owned(),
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
        steps.extend(positioned(matches, id).map(|(index, argument)| (index, name.to_owned(), argument)));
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

pub(super) fn parse(registry: &Registry, plugins: &Plugins, arguments: Vec<OsString>) -> Result<Request, ExitCode> {
    let matches = arguments::parse(command(registry, plugins), arguments)?;
    let reading = Reading::new(&matches)?;
    let mut settings = Settings::default();
    settings.parse = reading.options.clone();
    settings.print.generic = matches.get_flag("print-op-generic");
    settings.print.locations = matches.get_flag("print-locations");
    settings.verbose = matches.get_flag("verbose");
    settings.verify_each = matches.get_flag("verify-each");
    let is_given = |flag| !is_taken(registry, flag) && matches.value_source(flag) == Some(ValueSource::CommandLine);
    settings.no_verify = is_given("no-verify");
    settings.count_rewrites = matches.get_flag("statistics");
    settings.parse.keep_invalid = settings.no_verify;
    settings.program_arguments = matches.get_many::<OsString>("ARGS").into_iter().flatten().cloned().collect();
    let options = registry.steps().iter().flat_map(Step::options);
    settings.options.extend(options.filter_map(|option| option_value(&matches, option)));
    let proof = is_given("prove-rules").then(|| ProofRequest {
        file: paths_given(&matches, "prove-rules").pop(),
        time_limit: if is_given("proof-timeout") { matches.get_one("proof-timeout").copied() } else { None },
    });
    Ok(Request {
        proof,
        steps: ordered_steps(registry, &matches),
        settings,
        output: paths_given(&matches, "output").pop(),
        reading,
        threads: matches.get_one::<u16>("threads").map_or(0, |&count| count.into()),
        documented_dialect: matches.get_one("dialect-docs").cloned(),
        defined_dialect: matches.get_one("dialect-definition").cloned(),
        matches,
    })
}

#[test]
fn every_fixed_flag_is_kept_from_steps() {
    let mut command = fixed_command();
    command.build();
    let mut own: Vec<&str> = command.get_arguments().filter_map(Arg::get_long_and_visible_aliases).flatten().collect();
    own.sort_unstable();
    assert_eq!(own, crate::common::flags::FIXED);
}
