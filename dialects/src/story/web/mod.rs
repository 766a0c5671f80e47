//! A story as a game for the browser. `page` holds the game itself, which is the same for every story.

mod archive;

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use irloom::Severity;
use irloom::prelude::*;

use crate::story::common::language::{Language, Mistake, reporting};
use crate::story::common::paths::stem_and_extension;
use crate::story::game::files::{self, GameFile, Origin};
use crate::story::game::folder::{self, Output};
use crate::story::game::font::Typeface;
use crate::story::game::messages::{BAD_FONT, UNREADABLE};
use crate::story::game::{self, ExportOptions, count_mistakes};
use crate::story::player::program::{Program, Run, Step as Act, Words};
use crate::story::vnmodel::Story;

/// Each comes after those that it imports.
const MODULES: [&str; 8] = [
    include_str!("page/formula.js"),
    include_str!("page/machine.js"),
    include_str!("page/saves.js"),
    include_str!("page/elements.js"),
    include_str!("page/stage.js"),
    include_str!("page/sound.js"),
    include_str!("page/menus.js"),
    include_str!("page/game.js"),
];

/// `--web-export`.
pub fn step() -> Step {
    let help = "Write a game for the browser into a folder, or into an archive if DIR ends in .zip";
    reporting(Step::backend("web-export", help, run))
        .with_argument("DIR")
        .with_options::<ExportOptions>()
        .takes::<Story>()
}

fn run(ir: &Ir, step: &StepContext<'_>) -> Result<(), Diagnostics> {
    export(ir, step).map_err(|fault| fault.diagnostic(Severity::Error, Location::UNKNOWN))?;
    count_mistakes(ir, step);
    Ok(())
}

fn export(ir: &Ir, step: &StepContext<'_>) -> Result<(), Mistake> {
    let language = Language::of(step);
    let ExportOptions { font, overwrite } = step.options();
    let game = Game::new(ir, language, font.as_deref(), false)?;
    game.program.left_out.iter().for_each(|(mistake, location)| mistake.report(*location, step));
    let mut outputs: Vec<Output<'_>> = Vec::new();
    for (path, content) in &game.files {
        let unreadable = |fault| UNREADABLE.with(language, &[path, &fault]);
        outputs.push((path.clone(), content.read().map_err(unreadable)?));
    }
    let target = step.argument();
    if target.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip")) {
        return archive::write(target, &outputs, overwrite, language);
    }
    let remarks = folder::write(target, &outputs, overwrite, language)?;
    remarks.iter().for_each(|remark| step.report(remark.diagnostic(Severity::Warning, Location::UNKNOWN)));
    Ok(())
}

/// What a file of a game holds.
#[derive(Debug)]
pub enum Content {
    /// These bytes.
    Bytes(Vec<u8>),
    /// The same as this file of the writer's, whose path has no links in it.
    File(PathBuf),
}

impl Content {
    /// Its bytes. A file is refused if a link has taken its place, since that could lead anywhere.
    pub fn read(&self) -> std::io::Result<Cow<'_, [u8]>> {
        match self {
            Self::Bytes(bytes) => Ok(bytes.into()),
            Self::File(path) if path.canonicalize()? == *path => std::fs::read(path).map(Cow::Owned),
            Self::File(_) => Err(std::io::ErrorKind::PermissionDenied.into()),
        }
    }
}

/// A chapter, or a menu in one.
#[derive(Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Waypoint {
    /// The chapter's name, or the menu's question or first option.
    pub title: String,
    /// Which of the two it is.
    pub is_chapter: bool,
    /// Its position among the steps of the game.
    pub step: usize,
}

/// A game in memory.
#[derive(Debug)]
pub struct Game {
    program: Program,
    files: Vec<(String, Content)>,
}

impl Game {
    /// The game as `vn studio` shows it: it has no title screen, and takes orders from the page around it.
    /// `language` is that of the messages to the writer.
    ///
    /// # Panics
    /// If the root is no [`Story`].
    pub fn preview(ir: &Ir, language: Language, font: Option<&Path>) -> Result<Self, Diagnostic> {
        Self::new(ir, language, font, true).map_err(|fault| fault.diagnostic(Severity::Error, Location::UNKNOWN))
    }

    fn new(ir: &Ir, language: Language, font: Option<&Path>, is_preview: bool) -> Result<Self, Mistake> {
        let (program, catalogue) = Program::of(ir, language);
        let own_language = game::language(ir);
        let mut files = Vec::new();
        for GameFile { path, origin, .. } in &catalogue.files.all {
            // The page draws its own placeholders.
            let &Origin::Copy(asset) = origin else { continue };
            let is_converted = !stem_and_extension(asset.name(ir)).1.eq_ignore_ascii_case(stem_and_extension(path).1);
            let content = match asset.path(ir).filter(|_| !is_converted) {
                Some(file) => Content::File(file.to_owned()),
                None => Content::Bytes(files::content(ir, asset, path, language)?.into_owned()),
            };
            files.push((path.clone(), content));
        }
        let mut style = include_str!("page/game.css").to_owned();
        if let Some(path) = font {
            let typeface =
                Typeface::open(path, own_language).ok_or_else(|| BAD_FONT.with(language, &[&path.display()]))?;
            style += &format!("\n@font-face {{\n  font-family: Story;\n  src: url(\"{}\");\n}}\n", typeface.path());
            files.extend(
                typeface.notice().map(|notice| (format!("{}.txt", typeface.path()), Content::Bytes(notice.into()))),
            );
            files.push((typeface.path(), Content::Bytes(typeface.bytes)));
        }
        let query = if is_preview { format!("?v={:x}", last_change(&files)) } else { String::new() };
        let story = story_script(&program, &query);
        let script = joined(if is_preview { include_str!("page/preview.js") } else { include_str!("page/main.js") });
        let mut page = include_str!("page/index.html")
            .replace("lang=\"en\"", &format!("lang=\"{}\"", own_language.pick(["en", "zh-Hans", "zh-Hant"])));
        for (name, content) in [("game.css", style.into_bytes()), ("game.js", script.into_bytes()), ("story.js", story)]
        {
            // A host's cache must not join an old story to a new page.
            page = page.replace(name, &format!("{name}?v={:08x}", crc32fast::hash(&content)));
            files.push((name.to_owned(), Content::Bytes(content)));
        }
        let title = program.title.replace('&', "&amp;").replace('<', "&lt;");
        files.insert(0, ("index.html".to_owned(), Content::Bytes(page.replace("{title}", &title).into())));
        Ok(Self { program, files })
    }

    /// The path and the content of each file.
    pub fn files(&self) -> &[(String, Content)] {
        &self.files
    }

    /// Its title.
    pub fn title(&self) -> &str {
        &self.program.title
    }

    /// A warning for each piece of engine code, which is not played.
    pub fn left_out(&self) -> impl Iterator<Item = Diagnostic> {
        self.program.left_out.iter().map(|(mistake, location)| mistake.diagnostic(Severity::Warning, *location))
    }

    /// Where each step of the game comes from, and whether it waits for the player.
    pub fn steps(&self) -> impl Iterator<Item = (Location, bool)> {
        let waits = |step: &Act| matches!(step, Act::Say { .. } | Act::Menu { .. } | Act::Ask { .. });
        self.program.locations.iter().copied().zip(self.program.steps.iter().map(waits))
    }

    /// The first step of each block, in the order that [`graph`](crate::vnmodel::graph) numbers them in.
    pub fn passages(&self) -> &[usize] {
        &self.program.passages
    }

    /// The chapters and their menus.
    pub fn outline(&self) -> Vec<Waypoint> {
        let plain = |runs: &[Run]| -> String {
            runs.iter().map(|run| if let Run::Plain(Words::Text(text)) = run { text } else { "…" }).collect()
        };
        let waypoint = |(step, act): (usize, &Act)| match act {
            Act::Chapter { name } => Some(Waypoint { title: name.clone(), is_chapter: true, step }),
            Act::Menu { question, choices, .. } => {
                Some(Waypoint { title: plain(question.as_ref().unwrap_or(&choices[0].text)), is_chapter: false, step })
            }
            _ => None,
        };
        self.program.steps.iter().enumerate().filter_map(waypoint).collect()
    }
}

/// A number that changes whenever one of the files does.
fn last_change(files: &[(String, Content)]) -> u64 {
    let mut hasher = DefaultHasher::new();
    for (_, content) in files {
        match content {
            Content::Bytes(bytes) => crc32fast::hash(bytes).hash(&mut hasher),
            Content::File(path) => (path, path.metadata().and_then(|file| file.modified()).ok()).hash(&mut hasher),
        }
    }
    hasher.finish()
}

/// A script, since a page that was opened from a file may fetch nothing else. `query` goes after each file's path.
fn story_script(program: &Program, query: &str) -> Vec<u8> {
    let mut script = b"window.irloomStory = ".to_vec();
    serde_json::to_writer(&mut script, program).expect("a program has only text for keys");
    let edition = format!("{:08x}-{}", crc32fast::hash(&script), script.len());
    script.extend(
        format!(";\nwindow.irloomStory.edition = \"{edition}\";\nwindow.irloomStory.query = \"{query}\";\n").bytes(),
    );
    script
}

/// The modules as one plain script, since a page that was opened from a file may load no modules.
fn joined(main: &str) -> String {
    let mut lines = Vec::new();
    let mut is_in_import = false;
    for line in MODULES.into_iter().chain([main]).flat_map(str::lines) {
        if is_in_import || line.starts_with("import ") {
            is_in_import = !line.ends_with(';');
        } else {
            lines.push(line.strip_prefix("export ").unwrap_or(line));
        }
    }
    format!("\"use strict\";\n(() => {{\n{}\n}})();\n", lines.join("\n"))
}
