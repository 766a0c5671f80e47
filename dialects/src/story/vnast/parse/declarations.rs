//! Characters, scenes and named images.

use irloom::prelude::*;

use super::arguments::{Bound, Positional, bind, parse_color, parted_at_spaces};
use super::parser::Parser;
use super::parts::{items, words_in};
use super::settings::{Entry, without_quotes};
use crate::story::common::language::{Message, Mistake};
use crate::story::input::{List, ListItem, NoteKind};
use crate::story::vnast::attributes::{Anchor, ImageRole, Stance};
use crate::story::vnast::messages::{
    BAD_VALUE, CHARACTER_CLASH, IMAGE_CLASH, OUT_OF_RANGE, SCENE_CLASH, UNUSED_SETTING,
};
use crate::story::vnast::ops::{Character, DeclareImage, OtherName, Scene};
use crate::story::vnast::vocabulary::{self, COORDINATE, PLACEMENTS, PlacementCall, SCENE_KINDS, Setting};

impl Parser<'_> {
    /// Claims a name among those of the kind that `clash` reports on, and gives the block for its declaration.
    fn claim(&mut self, name: &str, clash: &Message) -> Result<Block, Mistake> {
        if self.declared.insert((clash.code, name.to_owned())) {
            Ok(self.file.declarations.block(&self.out))
        } else {
            Err(self.mistake(clash, &[&name]))
        }
    }

    pub(super) fn declare_character(&mut self, given: &Bound<'_>, list: Option<List>) -> Result<(), Mistake> {
        let name = given.required(0)?;
        let declarations = self.claim(&name, &CHARACTER_CLASH)?;
        let character = Character::build(&mut self.out.inside(declarations), name.as_str());
        let details = character.details.block(&self.out);
        let allowed = [Setting::Sprite, Setting::Portrait, Setting::Say, Setting::OtherNames, Setting::Placement];
        for (setting, entry) in self.settings(&items(self.source, list), &allowed) {
            self.out.set_location(entry.location);
            match setting {
                Setting::Sprite => self.image_tree(&name, ImageRole::Sprite, &entry, details),
                Setting::Portrait => self.image_tree(&name, ImageRole::Portrait, &entry, details),
                Setting::Say => {
                    if !entry.text().is_empty() {
                        self.report(&self.mistake(&UNUSED_SETTING, &[&entry.text()]));
                    }
                    self.colors(&entry.children, character.name_color, character.text_color);
                }
                Setting::OtherNames => self.other_names(&entry, details),
                _ => {
                    let result = self.placement(&entry, character);
                    self.checked(result);
                }
            }
        }
        Ok(())
    }

    fn colors(&mut self, items: &[ListItem], name_color: Attr<Option<String>>, text_color: Attr<Option<String>>) {
        for (setting, entry) in self.settings(items, &[Setting::NameColor, Setting::TextColor]) {
            self.out.set_location(entry.location);
            let color = self.checked(parse_color(entry.text(), self.language));
            (if setting == Setting::NameColor { name_color } else { text_color }).set(&mut self.out, color);
        }
    }

    fn other_names(&mut self, list: &Entry, details: Block) {
        if !list.text().is_empty() {
            OtherName::build(&mut self.out.inside(details), list.text());
        }
        for entry in self.entries(&list.children) {
            self.out.set_location(entry.location);
            let name = without_quotes(entry.line.trim_end_matches([':', '：', ' ']));
            let other = OtherName::build(&mut self.out.inside(details), name);
            self.colors(&entry.children, other.name_color, other.text_color);
        }
    }

    /// The items below a placement name places that no command can ask for, so they count as notes.
    fn placement(&mut self, entry: &Entry, character: Character) -> Result<(), Mistake> {
        let call = entry.call().unwrap_or_default();
        let signature = vocabulary::find(PLACEMENTS, &call.text).ok_or_else(|| {
            let near = self.language.suggestion(&call.text, vocabulary::names(PLACEMENTS));
            self.mistake(&BAD_VALUE, &[&entry.key, &entry.text(), &near])
        })?;
        for item in &entry.children {
            for (location, words) in words_in(self.source, **item) {
                self.findings.notes.push((location, NoteKind::Comment, words));
            }
        }
        let arguments = parted_at_spaces(&call.call);
        let given = bind(signature, &call.text, &arguments, Positional::All, self.language)?;
        let language = self.language;
        let out_of_range = |rule: String| OUT_OF_RANGE.with(language, &[&call.text, &rule]);
        match signature.kind {
            PlacementCall::Stance => {
                let usual = Stance::default();
                let stance = Stance {
                    base_height: given.number(0, usual.base_height)?,
                    top_height: given.number(1, usual.top_height)?,
                    x_offset: given.number(2, usual.x_offset)?,
                    x_position: given.number(3, usual.x_position)?,
                };
                stance.check(self.source).map_err(|fault| out_of_range(fault.message))?;
                character.stance.set(&mut self.out, Some(stance));
            }
            PlacementCall::Anchor => {
                let corner = given.get(0).ok_or_else(|| given.missing(0))?;
                let numbers = if COORDINATE.is(&corner.text) { parted_at_spaces(&corner.call) } else { Vec::new() };
                let [x, y] = numbers.as_slice() else { return Err(given.refusal(corner, COORDINATE.spellings())) };
                let (x, y) = if x.key.as_deref() == Some("y") { (y, x) } else { (x, y) };
                let anchor =
                    Anchor { x: given.number_of(x)?, y: given.number_of(y)?, scale: given.number(1, Decimal::ONE)? };
                anchor.check(self.source).map_err(|fault| out_of_range(fault.message))?;
                character.anchor.set(&mut self.out, Some(anchor));
            }
        }
        Ok(())
    }

    pub(super) fn declare_scene(&mut self, given: &Bound<'_>, list: Option<List>) -> Result<(), Mistake> {
        let name = given.required(0)?;
        let is_cg = given.is_second(1, SCENE_KINDS)?;
        let declarations = self.claim(&name, &SCENE_CLASH)?;
        let scene = Scene::builder(&mut self.out.inside(declarations), name.as_str()).cg(is_cg).build();
        for (_, entry) in self.settings(&items(self.source, list), &[Setting::Background]) {
            self.image_tree(&name, ImageRole::Background, &entry, scene.backgrounds.block(&self.out));
        }
        Ok(())
    }

    pub(super) fn declare_image(&mut self, given: &Bound<'_>) -> Result<(), Mistake> {
        let name = given.required(0)?;
        let source = match (given.get(1), given.get(2)) {
            (Some(source), None) | (None, Some(source)) => source,
            (Some(_), Some(surplus)) => return Err(given.refusal(surplus, [])),
            (None, None) => return Err(given.missing(1)),
        };
        let declarations = self.claim(&name, &IMAGE_CLASH)?;
        let picture = self.lone_image(&name, source);
        DeclareImage::build(&mut self.out.inside(declarations), name, picture);
        Ok(())
    }
}
