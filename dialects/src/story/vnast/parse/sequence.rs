//! Following a run of parts. What belongs to no command is narration, or a note if it is marked as one.

use irloom::Style;
use irloom::limits::with_stack;
use irloom::prelude::*;

use super::conditions::with_guards;
use super::parser::{Parser, Setting};
use super::parts::{self, Line, Part, Parts};
use crate::story::common::prose::COLONS;
use crate::story::common::text::{Cutter, MEDIA_MARK, clean_name, is_space, trim};
use crate::story::input::{Document, List, NoteKind};
use crate::story::vnast::media::MediaKind;
use crate::story::vnast::ops::{Say, ShowPicture, Sound};

/// What holds the parts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Within {
    Document,
    /// The items of a list are its paragraphs, however deep a writer has indented them.
    Option,
    /// A list or table that is narrated.
    Display,
}

impl Parser<'_> {
    pub(super) fn document(&mut self, document: Document) {
        self.sequence(parts::of(self.source, document.body.ops(self.source)), Within::Document);
        self.close_unclosed_ifs();
        self.gather_opening();
    }

    pub(super) fn sequence(&mut self, parts: Parts, within: Within) {
        let mut parts = with_guards(parts);
        // The last picture, while a caption may follow it.
        let mut picture = None;
        while let Some((location, part)) = parts.pop_front() {
            self.out.set_location(location);
            let last_picture = picture.take();
            match part {
                Part::Line(line) if line.is_heading => self.note(NoteKind::Heading, &line.text.plain()),
                Part::Line(line) => picture = self.line(&line, within, last_picture),
                Part::Command(command) => self.command(&command, &mut parts),
                Part::Guard(command) => self.open_if(command.text()),
                Part::EndOfGuard => self.close_if(),
                Part::List(list) => with_stack(|| self.list(list, within)),
                Part::Table(table) => self.sequence(parts::of_table(self.source, table), Within::Display),
                Part::Block(block) => {
                    let lines: Vec<String> = block.lines.iter(self.source).collect();
                    if let Some(picture) = last_picture {
                        self.caption(picture, &lines[0]);
                    }
                    self.note(NoteKind::Block, &lines.join(" "));
                }
                Part::Gap => {}
                Part::Metadata(op) => {
                    self.metadata(op);
                    picture = last_picture;
                }
            }
        }
    }

    fn list(&mut self, list: List, within: Within) {
        let ir = self.source;
        let mut all = Parts::new();
        for item in parts::items(ir, Some(list)) {
            let mut own = parts::of(ir, item.body.ops(ir));
            // In a menu the numbers are only its structure, unless one is a year or the like.
            let is_kept =
                |number: &String| within != Within::Option || number.bytes().filter(u8::is_ascii_digit).count() > 3;
            let first_line =
                own.iter_mut().find_map(|(_, part)| if let Part::Line(line) = part { Some(line) } else { None });
            if let Some((number, line)) = item.number.get(ir).filter(is_kept).zip(first_line) {
                let mut text = Text::new();
                text.push(&if number.ends_with(['、', '）']) { number } else { number + " " }, Style::PLAIN);
                text.append(&line.text);
                line.text = text;
            }
            all.append(&mut own);
        }
        self.sequence(all, if within == Within::Option { within } else { Within::Display });
    }

    fn caption(&mut self, picture: ShowPicture, caption: &str) {
        let names = caption.splitn(2, COLONS).map(clean_name).filter(|name| !name.is_empty());
        picture.caption.set(&mut self.out, names.collect::<Vec<_>>());
    }

    /// Gives the line's last picture, unless it has a caption by now.
    fn line(&mut self, line: &Line, within: Within, earlier_picture: Option<ShowPicture>) -> Option<ShowPicture> {
        let plain = line.text.plain();
        let mut text = Text::new();
        let mut start = 0;
        let mut whole = Cutter::new(&line.text);
        let mut before = Vec::new();
        let mut voice = None;
        let mut after = Vec::new();
        for ((mark, _), &asset) in plain.match_indices(MEDIA_MARK).zip(&line.media) {
            let follows_text = !trim(&plain[start..mark]).is_empty();
            text.append(&whole.cut(start..mark));
            start = mark + MEDIA_MARK.len_utf8();
            if follows_text && voice.is_none() && self.library.kind(asset) == Some(MediaKind::Sound) {
                voice = Some(asset);
            } else if follows_text || voice.is_some() || !after.is_empty() {
                after.push(asset);
            } else {
                before.push(asset);
            }
        }
        text.append(&whole.cut(start..plain.len()));

        let mut picture = self.show_all(&before);
        let words = text.plain();
        let start = words.len() - words.trim_start_matches(is_space).len();
        let mut say = None;
        if start < words.len() {
            let text = text.slice(start..words.trim_end_matches(is_space).len());
            say = Some(Say::builder(&mut self.out, text).maybe_voice(voice).build());
        }
        picture = self.show_all(&after).or(picture);

        let Some(say) = say else { return picture };
        if let Some(picture) = picture.or(earlier_picture).filter(|_| line.is_centred && voice.is_none()) {
            self.caption(picture, &words);
            self.findings.settings.insert(*say, Setting::Caption);
            return None;
        }
        if line.is_quoted || within == Within::Display {
            self.findings.settings.insert(*say, Setting::Apart);
        } else if line.is_centred {
            self.findings.settings.insert(*say, Setting::Centred);
        }
        picture
    }

    /// Shows the pictures and plays the sounds, and gives the last picture.
    pub(super) fn show_all(&mut self, media: &[Asset]) -> Option<ShowPicture> {
        let mut last = None;
        for &asset in media {
            if self.library.kind(asset) == Some(MediaKind::Sound) {
                Sound::build(&mut self.out, asset);
                continue;
            }
            let picture = self.library.picture(asset, true);
            if let Some(picture) = self.checked(picture) {
                last = Some(ShowPicture::build(&mut self.out, picture));
            }
        }
        last
    }
}
