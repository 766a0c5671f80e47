//! Running one `// RUN:` line. No shell takes part.

use std::io::{Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use irloom::ensure;

use super::Fault;
use super::checks::{CheckFile, Options};
use super::words::{is_opt, opt_arguments, stages, without_version};

/// What the commands of one file share.
pub(super) struct Runner<'a> {
    pub(super) program: &'a Path,
    pub(super) file: &'a Path,
    /// Holds `%t`.
    pub(super) scratch: tempfile::TempDir,
    pub(super) checks: CheckFile<'a>,
}

/// One program of a pipeline, with its redirections.
#[derive(Default)]
struct Stage {
    must_fail: bool,
    words: Vec<String>,
    input: Option<String>,
    output: Option<String>,
    pipes_messages: bool,
}

impl Stage {
    fn new(mut words: impl Iterator<Item = String>) -> Result<Self, String> {
        let mut stage = Self::default();
        while let Some(word) = words.next() {
            match word.as_str() {
                "not" if stage.words.is_empty() => stage.must_fail = !stage.must_fail,
                "2>&1" => stage.pipes_messages = true,
                "<" => stage.input = Some(words.next().ok_or("`<` needs a file")?),
                ">" => stage.output = Some(words.next().ok_or("`>` needs a file")?),
                "&&" | ";" => return Err(format!("there is no `{word}` here; write two RUN lines")),
                _ => stage.words.push(word),
            }
        }
        Ok(stage)
    }
}

impl Runner<'_> {
    /// What the last program of `command` prints, after the messages of all; nothing if that is `FileCheck`.
    pub(super) fn run(&mut self, command: &str) -> Result<String, Fault> {
        let folder = self.file.parent().unwrap_or(self.file);
        let (mut messages, mut piped) = (String::new(), Vec::new());
        for words in stages(command)? {
            let stage = Stage::new(words.iter().map(|word| self.substitute(word)))?;
            if let Some(path) = &stage.input {
                piped = std::fs::read(folder.join(path)).map_err(|fault| format!("{path}: {fault}"))?;
            }
            match stage.words.split_first() {
                Some((name, arguments)) if without_version(name) == "FileCheck" => {
                    self.file_check(arguments, stage.must_fail, &String::from_utf8_lossy(&piped))?;
                    messages.clear();
                    piped.clear();
                }
                Some((name, arguments)) if is_opt(name) => {
                    let mut input = tempfile::tempfile()?;
                    input.write_all(&piped).and_then(|()| input.rewind())?;
                    let mut opt = Command::new(self.program);
                    let done =
                        opt.args(opt_arguments(arguments)?).current_dir(folder).stdin(Stdio::from(input)).output()?;
                    let (status, said) = (done.status, String::from_utf8_lossy(&done.stderr));
                    let is_as_meant =
                        if stage.must_fail { matches!(status.code(), Some(1 | 2)) } else { status.success() };
                    ensure!(is_as_meant, "`{}` ended with {status}\n{messages}{said}", words.join(" "));
                    if stage.pipes_messages {
                        piped = [done.stderr, done.stdout].concat();
                    } else {
                        messages += &said;
                        piped = done.stdout;
                    }
                }
                _ => return Err("a command must begin with `ir-opt`, `mlir-opt` or `FileCheck`".into()),
            }
            if let Some(path) = &stage.output {
                let is_scratch = Path::new(path).starts_with(self.scratch.path());
                ensure!(is_scratch || path == "/dev/null", "`>` writes only to `%t` or `/dev/null`");
                if is_scratch {
                    std::fs::write(path, &piped)?;
                }
                piped.clear();
            }
        }
        Ok(messages + &String::from_utf8_lossy(&piped))
    }

    /// The file goes by its bare name, so that messages are the same on every machine.
    fn substitute(&self, word: &str) -> String {
        let (name, scratch) = (self.file.file_name().unwrap_or_default(), self.scratch.path().join("t"));
        let replace = |piece: &str| {
            piece.replace("%S", ".").replace("%t", &scratch.to_string_lossy()).replace("%s", &name.to_string_lossy())
        };
        Vec::from_iter(word.split("%%").map(replace)).join("%")
    }

    fn file_check(&mut self, arguments: &[String], must_fail: bool, piped: &str) -> Result<(), Fault> {
        let options = Options::parse(arguments)?;
        ensure!(options.check_file == Some(self.substitute("%s")), "write `FileCheck %s`: the checks are this file's");
        let read = |path: &String| {
            std::fs::read_to_string(self.file.with_file_name(path)).map_err(|fault| format!("{path}: {fault}"))
        };
        let output = options.input_file.as_ref().map_or_else(|| Ok(piped.to_owned()), read)?;
        let checks = self.checks.select(&options)?;
        match super::matching::run(&checks, &options, &output) {
            Ok(()) if must_fail => Err("`not FileCheck` found all that it looked for".into()),
            Err(mismatch) if !must_fail => Err(mismatch.into()),
            _ => Ok(()),
        }
    }
}
