//! What the story suites share: a scratch folder with the two programs, and small documents and pictures.
#![allow(dead_code, unreachable_pub)]

use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use irloom_tools::vn::{Outcome, Request, Task, build};

pub const PASSES: [&str; 7] = [
    "--cmdsyntax",
    "--vnparse",
    "--vncodegen",
    "--vn-blocksorting",
    "--vn-entryinference",
    "--vn-longsaysplitting",
    "--renpy-codegen",
];

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

pub struct Desk(tempfile::TempDir);

pub fn run(command: &mut Command) -> Run {
    command.output().unwrap_or_else(|fault| panic!("cannot run {command:?}: {fault}")).into()
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { status: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

pub fn shared(path: &str) -> PathBuf {
    irloom_tests::programs::shared().join("stories").join(path)
}

/// A file of the book's sample story.
pub fn sample(name: &str) -> String {
    repository("book/src/stories/sample").join(name).to_str().unwrap().to_owned()
}

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

impl Run {
    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.status, 0, "{}", self.stderr);
        self
    }

    /// The code of each report, in the order printed.
    pub fn codes(&self) -> Vec<&str> {
        let messages = self.stderr.lines().filter(|line| !line.starts_with(' '));
        messages.filter_map(|line| Some(line.strip_suffix(')')?.rsplit_once(" (")?.1)).collect()
    }
}

impl Desk {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|fault| panic!("{name}: {fault}"))
    }

    /// `vn`, to be started by the caller.
    pub fn vn_command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_test-vn"));
        command.args(arguments).current_dir(self.0.path()).env("LC_ALL", "C").env_remove("LANGUAGE");
        command
    }

    pub fn vn(&self, arguments: &[&str]) -> Run {
        run(&mut self.vn_command(arguments))
    }

    /// The transcript of `vn play`.
    pub fn play(&self, script: &str, answers: &[&str]) -> Run {
        let input: String = answers.iter().map(|answer| format!("{answer}\n")).collect();
        irloom_tests::programs::run(&mut self.vn_command(&["play", script, "--transcript"]), input.as_bytes()).into()
    }

    pub fn opt(&self, arguments: &[&str]) -> Run {
        run(Command::new(env!("CARGO_BIN_EXE_test-opt")).args(arguments).current_dir(self.0.path()))
    }

    /// Builds one script called `story`, and gives the run and the text of its output file.
    #[track_caller]
    pub fn build(&self, extension: &str, content: impl AsRef<[u8]>) -> (Run, String) {
        let name = format!("story.{extension}");
        self.write(&name, content);
        (self.vn(&["build", &name, "-o", "game", "--language", "en"]).ok(), self.read("game/story.rpy"))
    }

    pub fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let (root, mut files) = (self.path(folder), BTreeMap::new());
        let mut pending = vec![root.clone()];
        while let Some(path) = pending.pop() {
            match path.read_dir() {
                Ok(entries) => pending.extend(entries.map(|entry| entry.unwrap().path())),
                Err(_) => {
                    let name = path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
                    files.insert(name, fs::read(&path).unwrap());
                }
            }
        }
        files
    }

    /// Stops after each stage, reads the IR back from text and from JSON, and expects the game of a straight run.
    pub fn assert_round_trips(&self, reader: &[&str], options: &[&str]) {
        self.opt(&[reader, &PASSES, options, &["--renpy-export", "straight"]].concat()).ok();
        let straight = self.files("straight");
        for done in 0..=PASSES.len() {
            let (before, after) = PASSES.split_at(done);
            self.opt(&[reader, before, options, &["--json-export", "stage.json", "-o", "stage.ir"]].concat()).ok();
            for stored in [&["stage.ir"][..], &["--json-import", "stage.json"]] {
                self.opt(&[stored, after, options, &["--renpy-export", "resumed"]].concat()).ok();
                assert!(
                    self.files("resumed") == straight,
                    "{reader:?} differs when {stored:?} is read after {before:?}"
                );
                fs::remove_dir_all(self.path("resumed")).unwrap();
            }
        }
    }
}

/// A script as it was built: what it says, and its mistakes and notes.
pub struct Told {
    /// In the order of the game's script: `Name> text`, `> narration`, `? option`, and `! code` for a report.
    pub lines: Vec<String>,
    /// Each as `[Kind] text`.
    pub notes: Vec<String>,
    /// The text of each error or warning.
    pub problems: Vec<String>,
}

/// Builds one script through the library.
#[track_caller]
pub fn tell(extension: &str, content: impl AsRef<[u8]>) -> Told {
    tell_all(&Desk::new(), &[(&format!("story.{extension}"), content.as_ref())])
}

#[track_caller]
pub fn tell_all(desk: &Desk, scripts: &[(&str, &[u8])]) -> Told {
    scripts.iter().for_each(|(name, content)| _ = desk.write(name, content));
    // A project with an interface of its own needs no font, and looking for one takes longer than all the rest.
    desk.write("game/gui.rpy", "");
    let paths = scripts.iter().map(|(name, _)| desk.path(name));
    let report = build(
        Request::new(irloom_dialects::registry(), Task::Build(desk.path("game")), paths).with_option("language", "en"),
    );
    assert_eq!(report.outcome, Outcome::Done, "{:?}", report.messages);
    let text: String =
        scripts.iter().map(|(name, _)| desk.read(&format!("game/{}.rpy", name.split('.').next().unwrap()))).collect();
    let unquoted = |literal: &str| {
        let inside = &literal[literal.find('"').unwrap() + 1..literal.rfind('"').unwrap()];
        inside.replace("\\\\", "\0").replace('\\', "").replace('\0', "\\").replace("[[", "[")
    };
    let defined = text.lines().filter_map(|line| line.strip_prefix("define ")?.split_once(" = Character("));
    let names: BTreeMap<&str, String> = defined
        .filter(|(_, rest)| rest.starts_with('"'))
        .map(|(variable, rest)| (variable, unquoted(rest.split(", wh").next().unwrap())))
        .collect();
    let line = |statement: String| match statement.split_once(' ') {
        _ if statement.starts_with('!') => Some(statement),
        _ if statement.starts_with('"') => {
            Some(format!("{} {}", if statement.ends_with(':') { '?' } else { '>' }, unquoted(&statement)))
        }
        Some((variable, rest)) => Some(format!("{}> {}", names.get(variable)?, unquoted(rest))),
        None => None,
    };
    let problems =
        report.messages.iter().filter(|message| message.severity != irloom::Severity::Note && message.place.is_some());
    Told {
        lines: statements(&text).into_iter().filter_map(line).collect(),
        notes: report.notes.iter().map(|note| format!("[{:?}] {}", note.kind, note.text)).collect(),
        problems: problems.map(|message| message.text.clone()).collect(),
    }
}

/// The statements of a script, without indents, blank lines, definitions and the wording of reports.
pub fn statements(script: &str) -> Vec<String> {
    let lines = script.lines().filter(|line| line.starts_with(' ') || line.starts_with("label")).map(str::trim);
    let shortened = |line: &str| match line.starts_with("preppipe_error_sayer") {
        true => format!("! {}", line.rsplit_once('(').unwrap().1.trim_end_matches([')', '"'])),
        false => line.to_owned(),
    };
    lines.map(shortened).collect()
}

pub fn zip(parts: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in parts {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn odt(styles: &str, body: &str, more: &[(&str, &[u8])]) -> Vec<u8> {
    let content = format!(
        "<office:document-content><office:automatic-styles>{styles}</office:automatic-styles>\
         <office:body><office:text>{body}</office:text></office:body></office:document-content>"
    );
    zip(&[&[("content.xml", content.as_bytes())], more].concat())
}

pub fn docx(body: &str, more: &[(&str, &[u8])]) -> Vec<u8> {
    let document = format!("<w:document><w:body>{body}</w:body></w:document>");
    zip(&[&[("word/document.xml", document.as_bytes())], more].concat())
}

/// A grey BMP picture. The width must be a multiple of 4.
pub fn bmp(width: u32, height: u32) -> Vec<u8> {
    let size = width * height * 3;
    let header = [54 + size, 0, 54, 40, width, height, 1 | 24 << 16, 0, size, 0, 0, 0, 0];
    [b"BM".to_vec(), header.into_iter().flat_map(u32::to_le_bytes).collect(), vec![128; size as usize]].concat()
}

/// A moment of silence.
pub fn wav() -> Vec<u8> {
    let format: Vec<u8> =
        [16_u32, 1 | 1 << 16, 8000, 8000, 1 | 8 << 16].into_iter().flat_map(u32::to_le_bytes).collect();
    [b"RIFF", &836_u32.to_le_bytes()[..], b"WAVEfmt ", &format, b"data", &800_u32.to_le_bytes(), &[128; 800]].concat()
}
