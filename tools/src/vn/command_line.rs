//! The command line of `vn`. Its options are those of the steps that it runs.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command, ValueHint, value_parser};
use irloom::Registry;
use irloom::pipeline::{Step, StepKind, StepOption};

use super::play::Playing;
use super::request::{Extra, Request, Task};
use super::stages;
use super::studio::Start;
use crate::common::arguments::{self, flag, option_flag, option_value, paths, paths_given, positioned, step_flag};
use crate::common::plugins::Plugins;
use crate::common::progress;
use crate::common::terminal::say;

const EXAMPLES: &str = "Examples:
  vn studio mystory
  vn build story.docx -o mygame/game --searchpath art
  vn build story.docx --target web -o site
  vn play story.docx --from \"The Pier\"
  vn check -v chapter*.md
  vn graph story.docx -o branches.html";

/// What the command line says.
pub(super) enum Given {
    Task { request: Box<Request>, lists_notes: bool, playing: Playing },
    Studio(Start),
}

/// How `--progress` starts the line for a step.
pub(super) const STEP_MARK: &str = "step: ";

fn announce(steps: &[&Step], _: &Path) {
    say(&format!("{STEP_MARK}{}\n", steps.iter().map(|step| step.name()).collect::<Vec<_>>().join(" ")));
}

fn examples_of(subcommand: &str) -> String {
    let examples =
        EXAMPLES.lines().filter(|line| line.ends_with(':') || line.starts_with(&format!("  vn {subcommand} ")));
    examples.collect::<Vec<_>>().join("\n")
}

fn scripts_argument(help: &'static str) -> Arg {
    Arg::new("SCRIPT")
        .action(ArgAction::Append)
        .value_parser(value_parser!(OsString))
        .value_hint(ValueHint::AnyPath)
        .help(help)
}

fn studio_command() -> Command {
    let port = flag("port", "Listen on this port [default: any that is free]")
        .action(ArgAction::Set)
        .value_name("N")
        .value_parser(value_parser!(u16));
    Command::new("studio")
        .about("Write, see the game and export it, on a page in your browser")
        .after_help(examples_of("studio"))
        .args([scripts_argument("A project's folder, or scripts"), port, flag("no-open", "Only print the address")])
}

fn plugin_steps<'r>(registry: &'r Registry, plugins: &Plugins) -> Vec<&'r Step> {
    registry.steps().iter().filter(|step| plugins.heading(step).is_some()).collect()
}

fn options<'r>(registry: &'r Registry, task: &str) -> Vec<&'r StepOption> {
    let own: &[&str] = match task {
        "build" => &["renpy-export", "vncodegen", "vn-longsaysplitting"],
        "play" => &["vncodegen", "vn-longsaysplitting"],
        _ => &[],
    };
    let mut options: Vec<&StepOption> = Vec::new();
    for option in ["txt"].iter().chain(own).filter_map(|name| registry.step(name)).flat_map(|step| step.options()) {
        if options.iter().all(|known| known.name() != option.name()) {
            options.push(option);
        }
    }
    options
}

fn subcommand(registry: &Registry, plugins: &Plugins, name: &'static str, about: &'static str) -> Command {
    let extra = plugin_steps(registry, plugins);
    let frontends = extra.iter().filter(|step| step.kind() == StepKind::Frontend).map(|step| step.name().to_owned());
    let scripts = scripts_argument("Documents: .docx, .odt, .md or .txt, in any mix; or a project's folder");
    let scripts = match Vec::from_iter(frontends) {
        frontends if frontends.is_empty() => scripts.required(true),
        frontends => scripts.required_unless_present_any(frontends),
    };
    let after = flag("after", "Run the plugins' steps that follow this flag after that stage")
        .action(ArgAction::Append)
        .value_name("STAGE")
        .value_parser(stages::of(name).to_vec())
        .hide(extra.is_empty());
    let mut command = Command::new(name)
        .about(about)
        .after_help(examples_of(name))
        .args_override_self(true)
        .args([scripts, paths("searchpath", "DIR", "Another folder with pictures and sounds; may be repeated"), after])
        .args(options(registry, name).into_iter().map(option_flag));
    for step in extra {
        command = command.arg(step_flag(step).help_heading(plugins.heading(step).unwrap_or_default()));
        for option in step.options() {
            if command.get_arguments().all(|known| known.get_id() != option.name()) {
                command = command.arg(option_flag(option).help_heading(plugins.heading(step).unwrap_or_default()));
            }
        }
    }
    command
}

/// The plugins' steps that were asked for, in order, each with the `--after` before it.
fn extras(steps: &[&Step], given: &ArgMatches) -> Vec<Extra> {
    let stages =
        given.indices_of("after").into_iter().flatten().zip(given.get_many::<String>("after").into_iter().flatten());
    let stages: Vec<_> = stages.collect();
    let mut extras = Vec::new();
    for &step in steps {
        for (index, argument) in positioned(given, step.name()) {
            let after = stages.iter().rfind(|stage| stage.0 < index).map(|stage| stage.1.clone());
            extras.push((index, Extra::new(step.clone(), argument, after)));
        }
    }
    extras.sort_by_key(|extra| extra.0);
    extras.into_iter().map(|(_, extra)| extra).collect()
}

pub(super) fn parse(registry: &Registry, plugins: &Plugins, arguments: Vec<OsString>) -> Result<Given, ExitCode> {
    let output = |name, help| paths("output", name, help).short('o').action(ArgAction::Set);
    let subcommand = |name, about| subcommand(registry, plugins, name, about);
    // A plugin that had one of these flags before `vn` did keeps it.
    let extra = plugin_steps(registry, plugins);
    let is_free = |flag: &str| {
        !extra.iter().any(|step| step.name() == flag || step.options().iter().any(|option| option.name() == flag))
    };
    let free = |flags: Vec<Arg>| flags.into_iter().filter(|flag| is_free(flag.get_id().as_str()));
    let target = flag("target", "What plays the game [default: renpy]")
        .action(ArgAction::Set)
        .value_name("TARGET")
        .value_parser(["renpy", "web"]);
    let from = flag("from", "Start at this chapter, with the variables at their first values")
        .action(ArgAction::Set)
        .value_name("CHAPTER");
    let transcript = flag("transcript", "Print a line for each thing that happens, and number the options from 0");
    let progress = flag("progress", "Print a line as each step starts");
    let build = subcommand("build", "Make a game, for Ren'Py or for the browser").args(free(vec![target, progress]));
    let play = subcommand("play", "Play the story in the terminal").args(free(vec![from, transcript]));
    let check = subcommand("check", "Look for mistakes, and count lines and words per character");
    let graph = subcommand("graph", "Draw the story's branches as a picture that opens in a browser");
    let mut command = arguments::program("vn", "Turns a writer's documents into a visual novel", EXAMPLES)
        .override_usage("vn <COMMAND>")
        .arg_required_else_help(true)
        .args_conflicts_with_subcommands(true)
        .subcommand(studio_command())
        .subcommand(build.arg(
            output("DIR", "The game folder of a Ren'Py project; for the web, a folder or a .zip file").required(true),
        ))
        .subcommand(play)
        .subcommand(check.arg(flag("verbose", "List the notes: all the text that the player will not see").short('v')))
        .subcommand(graph.arg(output("FILE", "An .html or .svg file; - is standard output").default_value("-")));
    let matches = arguments::parse(command.clone(), arguments)?;
    let Some((name, given)) = matches.subcommand() else {
        return Err(arguments::complain(&command.error(ErrorKind::MissingSubcommand, "name a command")));
    };
    if name == "studio" {
        let port = given.get_one("port").copied().unwrap_or(0);
        return Ok(Given::Studio(Start {
            paths: paths_given(given, "SCRIPT"),
            port,
            opens_browser: !given.get_flag("no-open"),
        }));
    }
    let is_set = |flag: &str| is_free(flag) && given.try_get_one::<bool>(flag).is_ok_and(|found| found == Some(&true));
    let value = |flag: &str| given.try_get_one::<String>(flag).ok().flatten().filter(|_| is_free(flag)).cloned();
    let output = || paths_given(given, "output").remove(0);
    let task = match name {
        "build" if value("target").is_some_and(|target| target == "web") => Task::BuildWeb(output()),
        "build" => Task::Build(output()),
        "graph" => Task::Graph(output()),
        "play" => Task::Play,
        _ => Task::Check,
    };
    let options = options(registry, name).into_iter().chain(extra.iter().flat_map(|step| step.options()));
    let request = Request {
        search_paths: paths_given(given, "searchpath"),
        options: options.filter_map(|option| option_value(given, option)).collect(),
        extras: extras(&extra, given),
        on_start: if is_set("progress") { announce } else { progress::of_steps },
        ..Request::new(registry.clone(), task, paths_given(given, "SCRIPT"))
    };
    let playing = Playing { from: value("from"), is_transcript: is_set("transcript") };
    Ok(Given::Task { request: Box::new(request), lists_notes: name == "check" && given.get_flag("verbose"), playing })
}
