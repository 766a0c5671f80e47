//! Statements as Ren'Py text. Whatever a writer typed stays text.

use std::fmt::{Arguments, Write};

use irloom::Span;
use irloom::builtin::{Comment, Error};
use irloom::prelude::*;

use crate::story::common::language::Language;
use crate::story::common::paths::stem_and_extension;
use crate::story::common::text::SharedText;
use crate::story::game::option_text;
use crate::story::renpy::ops::{Choice, Fill, Gallery, Label, Menu, Script, Statement};
use crate::story::vnmodel::Rectangle;
use crate::story::vnmodel::formula::split_at_marks;

struct Writer<'a> {
    ir: &'a Ir,
    language: Language,
    text: String,
    depth: usize,
}

pub(super) fn write(ir: &Ir, script: Script, language: Language) -> String {
    let mut writer = Writer { ir, language, text: String::new(), depth: 0 };
    script.body.ops(ir).for_each(|op| writer.op(op));
    writer.text
}

pub(super) fn gallery(ir: &Ir, galleries: impl Iterator<Item = Gallery> + Clone) -> String {
    let list = |items: Vec<String>| format!("[{}]", items.join(", "));
    let images = galleries.clone().flat_map(|gallery| gallery.images.get(ir)).map(|names| match names.as_slice() {
        [name] => python_string(name),
        _ => list(names.iter().map(|name| python_string(name)).collect()),
    });
    let music = galleries.flat_map(|gallery| gallery.music.get(ir));
    let music = music.map(|path| list(vec![python_string(stem_and_extension(&path).0), python_string(&path)]));
    format!(
        "define gallery_image_list = {}\ndefine gallery_music_list = {}\n",
        list(images.collect()),
        list(music.collect())
    )
}

/// Ren'Py would rename a word that starts with two underscores, even in a string.
pub(in crate::story::renpy) fn python_string(text: &str) -> String {
    format!(
        "\"{}\"",
        text.replace('\\', "\\\\").replace('"', "\\\"").replace(char::is_control, " ").replace("__", "\\x5f\\x5f")
    )
}

/// Adds a text to `out` through `push`, but each of its marks as the value of its variable.
fn push_filled(out: &mut String, text: &str, fills: &[Fill], push: fn(&mut String, &str)) {
    let marks: Vec<String> = fills.iter().map(|fill| fill.mark.clone()).collect();
    for (words, mark) in split_at_marks(text, &marks) {
        push(out, words);
        // `!q` keeps Ren'Py from reading tags in the value.
        out.extend(mark.map(|mark| format!("[{}!q]", fills[mark].field)));
    }
}

/// A Python string for Ren'Py to show. It reads no tags in it, and interpolates only the fills.
pub(in crate::story::renpy) fn python_text(text: &str, fills: &[Fill]) -> String {
    let mut literal = String::new();
    push_filled(&mut literal, text, fills, |out, words| out.push_str(&words.replace('[', "[[").replace('{', "{{")));
    python_string(&literal)
}

/// Ren'Py's lexer makes one plain space of any run of white space, unless it is escaped.
fn push_escaped(out: &mut String, text: &str) {
    let is_gap = |c: char| c.is_whitespace() && c != '\n';
    let mut characters = text.chars().peekable();
    let mut follows_gap = false;
    while let Some(c) = characters.next() {
        let is_in_run = is_gap(c) && (follows_gap || characters.peek().copied().is_some_and(is_gap));
        follows_gap = is_gap(c);
        match c {
            '\\' | '"' | '\'' | '%' => out.extend(['\\', c]),
            '[' | '{' => out.extend([c, c]),
            // Ren'Py would rename a word that starts with two of these.
            '_' if out.ends_with('_') => out.push_str("\\_"),
            '\n' => out.push_str("\\n"),
            _ if is_in_run && (c == ' ' || c.is_control()) => out.push_str("\\ "),
            _ if is_gap(c) && !c.is_ascii() && !c.is_control() => _ = write!(out, "\\u{:04x}", u32::from(c)),
            _ if c.is_control() => out.push(' '),
            _ => out.push(c),
        }
    }
}

fn dialogue(text: &Text, fills: &[Fill]) -> String {
    let mut out = String::with_capacity(text.spans().iter().map(|span| span.text.len()).sum::<usize>() + 2);
    out.push('"');
    for Span { text, style, .. } in text.spans() {
        let tags = [
            style.bold.then(|| ("b", String::new())),
            style.italic.then(|| ("i", String::new())),
            style.color.map(|color| ("color", format!("={color}"))),
            style.highlight.map(|color| ("outlinecolor", format!("={color}"))),
        ];
        tags.iter().flatten().for_each(|(tag, value)| _ = write!(out, "{{{tag}{value}}}"));
        push_filled(&mut out, text, fills, push_escaped);
        tags.iter().flatten().rev().for_each(|(tag, _)| _ = write!(out, "{{/{tag}}}"));
    }
    out + "\""
}

fn clause(keyword: &str, value: Option<String>) -> String {
    value.map(|value| format!("{keyword}{value}")).unwrap_or_default()
}

impl Writer<'_> {
    fn line(&mut self, line: Arguments<'_>) {
        self.text.extend(std::iter::repeat_n("    ", self.depth));
        let _ = writeln!(self.text, "{line}");
    }

    fn nested(&mut self, write: impl FnOnce(&mut Self)) {
        self.depth += 1;
        write(self);
        self.depth -= 1;
    }

    fn comment(&mut self, text: &str) {
        for line in text.split(|c: char| c.is_control() && c != '\t') {
            self.line(format_args!("# {line}"));
        }
    }

    fn op(&mut self, op: Op) {
        let ir = self.ir;
        if let Some(statement) = op.cast(ir) {
            self.statement(statement);
        } else if let Some(comment) = op.cast::<Comment>(ir) {
            self.comment(&comment.text.get(ir));
        } else if let Some(error) = op.cast::<Error>(ir) {
            let report = format!("{} ({})", error.message.get(ir), error.code.get(ir));
            let language = self.language;
            if op.parent(ir).is_some_and(|parent| parent.is::<Label>(ir)) {
                self.line(format_args!("preppipe_error_sayer_{language} {}", dialogue(&report.as_str().into(), &[])));
            } else {
                self.comment(&report);
            }
        }
    }

    fn statement(&mut self, statement: Statement) {
        let ir = self.ir;
        let with = |transition: Attr<Option<String>>| clause(" with ", transition.get(ir));
        match statement {
            Statement::Character(character) => {
                let name = character
                    .display
                    .get(ir)
                    .map_or("None".to_owned(), |name| python_text(&name, &character.fills.get(ir)));
                let color =
                    |keyword, color: Attr<Option<String>>| clause(keyword, color.get(ir).as_deref().map(python_string));
                let what = color(", what_color=", character.what_color);
                let who = color(", who_color=", character.who_color);
                self.line(format_args!("define {} = Character({name}{what}{who})", character.variable.get(ir)));
            }
            Statement::Image(image) => {
                self.line(format_args!("image {} = {}", image.image.get(ir), python_string(&image.source.get(ir))));
            }
            Statement::Label(label) => {
                self.line(format_args!("\nlabel {}:", label.label.get(ir)));
                self.nested(|writer| label.body.ops(ir).for_each(|op| writer.op(op)));
            }
            Statement::Say(say) => {
                let speaker = say.speaker.get(ir).map(|speaker| speaker + " ").unwrap_or_default();
                self.line(format_args!("{speaker}{}", dialogue(&SharedText::of(say.text, ir), &say.fills.get(ir))));
            }
            Statement::Scene(scene) => match scene.image.get(ir) {
                Some(image) => {
                    self.line(format_args!("scene {image}{}:", with(scene.transition)));
                    self.nested(|writer| {
                        writer.line(format_args!("xysize (1.0, 1.0)"));
                        if scene.cropped.get(ir) {
                            writer.line(format_args!("fit \"cover\""));
                            writer.line(format_args!("align (0.5, 0.5)"));
                        }
                    });
                }
                // A bare `scene` takes no `with` clause.
                None => {
                    self.line(format_args!("scene"));
                    if let Some(effect) = scene.transition.get(ir) {
                        self.line(format_args!("with {effect}"));
                    }
                }
            },
            Statement::Show(show) => {
                let place =
                    show.place.get(ir).map(|Rectangle { x, y, width, height }| format!("({x}, {y},{width},{height})"));
                self.line(format_args!(
                    "show {}{}{}",
                    show.image.get(ir),
                    clause(" at screen2d_abs", place),
                    with(show.transition)
                ));
            }
            Statement::Hide(hide) => self.line(format_args!("hide {}{}", hide.image.get(ir), with(hide.transition))),
            Statement::Portrait(portrait) => match (portrait.image.get(ir), portrait.hidden.get(ir)) {
                (image, true) => self.line(format_args!("hide {image} onlayer screens")),
                (image, false) => {
                    self.line(format_args!("show {image} at preppipe_portrait onlayer screens zorder 10"))
                }
            },
            Statement::Play(play) => {
                let fade =
                    play.fade.get(ir).map(|seconds| format!(" fadein {seconds} fadeout {seconds}")).unwrap_or_default();
                self.line(format_args!("play {} {}{fade}", play.channel.get(ir), python_string(&play.path.get(ir))));
            }
            Statement::Voice(voice) => self.line(format_args!("voice {}", python_string(&voice.path.get(ir)))),
            Statement::Code(code) => {
                for line in code.lines.iter(ir) {
                    if line.is_empty() { self.text.push('\n') } else { self.line(format_args!("{line}")) }
                }
            }
            Statement::Call(call) => self.line(format_args!("call {}", call.label.get(ir))),
            Statement::Jump(jump) => match jump.condition.get(ir) {
                Some(condition) => {
                    self.line(format_args!("if {condition}:"));
                    self.nested(|writer| writer.line(format_args!("jump {}", jump.label.get(ir))));
                }
                None => self.line(format_args!("jump {}", jump.label.get(ir))),
            },
            Statement::Return(_) => self.line(format_args!("return")),
            Statement::Menu(menu) => {
                self.line(format_args!("menu:"));
                self.nested(|writer| writer.menu(menu));
            }
            Statement::Variable(own) => {
                self.line(format_args!("default {} = {}", own.variable.get(ir), own.value.get(ir)))
            }
            Statement::Python(python) => self.line(format_args!("$ {}", python.statement.get(ir))),
        }
    }

    fn menu(&mut self, menu: Menu) {
        let ir = self.ir;
        let fills = menu.fills.get(ir);
        if let Some(question) = menu.question.get(ir) {
            self.line(format_args!("{}", dialogue(&question.as_str().into(), &fills)));
        }
        for op in menu.choices.ops(ir) {
            let Some(choice) = op.cast::<Choice>(ir) else {
                self.op(op);
                continue;
            };
            let text = dialogue(&option_text(choice.text.get(ir)).as_str().into(), &fills);
            self.line(format_args!("{text}{}:", clause(" if ", choice.condition.get(ir))));
            self.nested(|writer| writer.line(format_args!("jump {}", choice.label.get(ir))));
        }
    }
}
