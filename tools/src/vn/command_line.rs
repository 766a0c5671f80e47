//! The command line of `vn`. Its options are those of the steps that it runs.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Arg, ArgAction, Command, value_parser};
use irloom::Registry;
use irloom::pipeline::StepOption;

const EXAMPLES: &str = "Examples:
  vn build story.docx -o mygame/game --searchpath art
  vn check chapter*.md
  vn graph story.docx -o branches.html";

pub(super) enum Task {
    Build(PathBuf),
    Check,
    Graph(PathBuf),
}

pub(super) struct Request {
    pub(super) task: Task,
    pub(super) scripts: Vec<PathBuf>,
    pub(super) search_paths: Vec<PathBuf>,
    pub(super) options: BTreeMap<String, String>,
}

fn options<'r>(registry: &'r Registry, task: &str) -> Vec<&'r StepOption> {
    let own: &[&str] = if task == "build" { &["renpy-export", "vncodegen", "vn-longsaysplitting"] } else { &[] };
    let mut options: Vec<&StepOption> = Vec::new();
    for option in ["txt"].iter().chain(own).filter_map(|name| registry.step(name)).flat_map(|step| step.options()) {
        if options.iter().all(|known| known.name() != option.name()) {
            options.push(option);
        }
    }
    options
}

fn subcommand(registry: &Registry, name: &'static str, about: &'static str) -> Command {
    let paths = |id: &'static str| Arg::new(id).action(ArgAction::Append).value_parser(value_parser!(PathBuf));
    let argument = |option: &StepOption| {
        let argument = Arg::new(option.name().to_owned()).long(option.name().to_owned()).help(option.help().to_owned());
        let option = option.clone();
        match option.value_name().map(str::to_owned) {
            Some(value) => {
                argument.value_name(value).value_parser(move |text: &str| option.check(text).map(|()| text.to_owned()))
            }
            None => argument.action(ArgAction::Set).num_args(0).default_missing_value(""),
        }
    };
    Command::new(name)
        .about(about)
        .args_override_self(true)
        .arg(
            paths("scripts")
                .value_name("SCRIPT")
                .required(true)
                .help("Documents: .docx, .odt, .md or .txt, in any mix"),
        )
        .arg(
            paths("searchpath")
                .long("searchpath")
                .value_name("DIR")
                .help("Another folder with pictures and sounds; may be repeated"),
        )
        .args(options(registry, name).into_iter().map(argument))
}

pub(super) fn parse(registry: &Registry, arguments: Vec<OsString>) -> Result<Request, clap::Error> {
    let output =
        |name| Arg::new("output").short('o').long("output").value_name(name).value_parser(value_parser!(PathBuf));
    let build = subcommand(registry, "build", "Make a Ren'Py game");
    let check = subcommand(registry, "check", "Look for mistakes, and count lines and words per character");
    let graph = subcommand(registry, "graph", "Draw the story's branches as a picture that opens in a browser");
    let matches = Command::new("vn")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Turns a writer's documents into a visual novel")
        .after_help(EXAMPLES)
        .subcommand_required(true)
        .arg_required_else_help(true)
        .subcommand(build.arg(output("DIR").required(true).help("The game folder of a Ren'Py project")))
        .subcommand(check)
        .subcommand(graph.arg(output("FILE").default_value("-").help("An .html or .svg file; - is standard output")))
        .try_get_matches_from(arguments)?;
    let (name, given) = matches.subcommand().expect("a subcommand is required");
    let paths = |id: &str| -> Vec<PathBuf> { given.get_many(id).into_iter().flatten().cloned().collect() };
    let value = |option: &StepOption| Some((option.name().to_owned(), given.get_one::<String>(option.name())?.clone()));
    Ok(Request {
        task: match name {
            "build" => Task::Build(paths("output").remove(0)),
            "graph" => Task::Graph(paths("output").remove(0)),
            _ => Task::Check,
        },
        scripts: paths("scripts"),
        search_paths: paths("searchpath"),
        options: options(registry, name).into_iter().filter_map(value).collect(),
    })
}
