//! The flags of `ir-reduce`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::{Arg, ArgAction, ValueHint, value_parser};

use crate::common::arguments::{self, flag, is_same_file, paths, paths_given, refuse};
use crate::common::reading::Reading;

const EXAMPLES: &str = "\
The test is a shell command, and the candidate's path is added to its end, unless it names that as \"$1\".
Every candidate is valid IR. After an interrupt the result is the smallest one that passed.

Examples:
  ir-reduce big.ir --test 'grep -q calico.sdiv' -o small.ir
  ir-reduce big.ir --test 'ir-opt \"$1\" --inline 2>&1 | grep -q crashed'
  ir-reduce --allow-unregistered-dialect generic.mlir --test ./still-fails.sh";

pub(super) struct Request {
    pub(super) input: PathBuf,
    pub(super) output: PathBuf,
    pub(super) test: String,
    pub(super) timeout: Option<Duration>,
    pub(super) is_generic: bool,
    pub(super) is_verbose: bool,
    pub(super) reading: Reading,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("give a number of seconds above 0")
}

pub(super) fn parse(arguments: Vec<OsString>) -> Result<Request, ExitCode> {
    let timeout = "Count a test that runs longer as failed [default: ten times the first, and at least 5]";
    let command = arguments::program("ir-reduce", "Shrinks IR for as long as a test still accepts it", EXAMPLES)
        .override_usage("ir-reduce FILE --test CMD [-o FILE]")
        .args([
            Arg::new("FILE")
                .help(".ir text or MLIR's generic form; - is standard input")
                .required(true)
                .value_parser(value_parser!(OsString))
                .value_hint(ValueHint::FilePath),
            flag("test", "Exits with 0 if the candidate still shows what you are after")
                .action(ArgAction::Set)
                .value_name("CMD")
                .value_parser(clap::builder::NonEmptyStringValueParser::new())
                .required(true),
            paths("output", "FILE", "Keep the best so far in this file, instead of printing the result")
                .short('o')
                .action(ArgAction::Set),
            flag("timeout", timeout).action(ArgAction::Set).value_name("SECONDS").value_parser(seconds),
            flag("print-op-generic", "Print candidates in the generic form, which MLIR reads")
                .visible_alias("mlir-print-op-generic"),
            flag("verbose", "List each edit that the test accepts").short('v'),
        ])
        .args(Reading::flags());
    let matches = arguments::parse(command, arguments)?;
    let request = Request {
        input: paths_given(&matches, "FILE").remove(0),
        output: paths_given(&matches, "output").pop().unwrap_or_else(|| "-".into()),
        test: matches.get_one::<String>("test").cloned().unwrap_or_default(),
        timeout: matches.get_one("timeout").copied(),
        is_generic: matches.get_flag("print-op-generic"),
        is_verbose: matches.get_flag("verbose"),
        reading: Reading::new(&matches)?,
    };
    let inputs = [request.input.as_path(), request.test.as_ref()].into_iter().chain(request.reading.files());
    if inputs.into_iter().any(|input| is_same_file(input, &request.output)) {
        return Err(refuse(format!("`{}` is an input; name another output", request.output.display())));
    }
    Ok(request)
}
