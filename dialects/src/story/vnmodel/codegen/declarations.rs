//! Making symbols of the characters, scenes and pictures.

use irloom::prelude::*;

use super::cast::{Figure, Member, Speaker};
use super::generator::Generator;
use super::states::{Leaf, StateTree};
use crate::story::common::language::Message;
use crate::story::common::names::numbered;
use crate::story::common::paths::stem_and_extension;
use crate::story::common::regions::{copy, members};
use crate::story::vnast::messages::{CHARACTER_CLASH, IMAGE_CLASH, SCENE_CLASH};
use crate::story::vnast::ops::Declaration;
use crate::story::vnast::vocabulary::NARRATOR;
use crate::story::vnast::{self, ImageRole, Picture};
use crate::story::vnmodel::messages::CREDIT_CLASH;
use crate::story::vnmodel::ops::{Character, Image};

/// All that a declaration says, to compare with another.
fn content(declaration: Op, ir: &Ir) -> Vec<Attribute> {
    let fields = ["called", "name_color", "text_color", "stance", "anchor", "cg", "role", "states", "picture"]
        .map(|key| ir.name(key));
    declaration.walk(ir).flat_map(|op| fields.into_iter().filter_map(move |key| op.attribute(ir, key))).collect()
}

impl Generator<'_> {
    pub(super) fn declare(&mut self, op: Op) {
        let ir = self.source;
        self.out.set_location(op.location(ir));
        match op.cast(ir) {
            Some(Declaration::Character(character)) => {
                let name = character.called.get(ir);
                let key = if NARRATOR.is(&name) { "narrator" } else { &name };
                if self.is_first(op, key, &CHARACTER_CLASH) {
                    self.declare_character(character, name);
                }
            }
            Some(Declaration::Scene(scene)) if self.is_first(op, &scene.called.get(ir), &SCENE_CLASH) => {
                let name = scene.called.get(ir);
                let tree = self.tree(scene.backgrounds, ImageRole::Background, &name, None);
                tree.0.iter().for_each(|leaf| leaf.image.gallery.set(&mut self.out, scene.cg.get(ir)));
                self.cast.scenes.insert(&name, tree);
                self.cast.scene_names.insert(&name, ());
            }
            Some(Declaration::DeclareImage(image)) if self.is_first(op, &image.called.get(ir), &IMAGE_CLASH) => {
                self.image(ImageRole::Declared, &image.called.get(ir), None, &[], &image.picture.get(ir));
            }
            Some(Declaration::DeclareVariable(variable)) => self.declare_variable(variable),
            Some(Declaration::Credit(credit)) => {
                self.credit(self.story.title, credit.title.get(ir));
                self.credit(self.story.author, credit.author.get(ir));
            }
            Some(_) => {}
            None => copy(ir, op, &mut self.out),
        }
    }

    fn credit(&mut self, field: Attr<Option<String>>, new: Option<String>) {
        match (field.get(&self.out), new) {
            (None, Some(new)) => field.set(&mut self.out, Some(new)),
            (Some(first), Some(new)) if first != new => self.report(&CREDIT_CLASH, &[&first]),
            _ => {}
        }
    }

    /// Several scripts may each declare the same thing, as long as they agree.
    fn is_first(&mut self, op: Op, name: &str, clash: &Message) -> bool {
        let first = *self.cast.declarations.entry((clash.code, name.to_owned())).or_insert(op);
        if first != op && content(first, self.source) != content(op, self.source) {
            self.report(clash, &[&name]);
        }
        first == op
    }

    fn declare_character(&mut self, declaration: vnast::Character, name: String) {
        let ir = self.source;
        let is_narrator = NARRATOR.is(&name);
        if !is_narrator && self.cast.speakers.has_exactly(&name) {
            return self.report(&CHARACTER_CLASH, &[&name]);
        }
        let colors = (declaration.name_color.get(ir), declaration.text_color.get(ir));
        let symbol = self.character(&name, colors.clone());
        symbol.narrator.set(&mut self.out, is_narrator);
        let member = Member {
            is_declared: true,
            sprites: self.tree(declaration.details, ImageRole::Sprite, &name, Some(symbol)),
            portraits: self.tree(declaration.details, ImageRole::Portrait, &name, Some(symbol)),
            stance: declaration.stance.get(ir),
            anchor: declaration.anchor.get(ir),
            name: name.clone(),
            full_height: 0,
        };
        let index = if is_narrator { 0 } else { self.cast.members.len() };
        if is_narrator {
            self.cast.members[0] = member;
        } else {
            self.cast.members.push(member);
            self.cast.speakers.insert(&name, Speaker { member: index, symbol: Some(symbol) });
            self.cast.character_names.insert(&name, ());
        }
        for other in members::<vnast::OtherName>(declaration.details.region(ir), ir) {
            let name = other.called.get(ir);
            self.out.set_location(other.location(ir));
            if self.cast.speakers.has_exactly(&name) {
                self.report(&CHARACTER_CLASH, &[&name]);
                continue;
            }
            let own = (other.name_color.get(ir).or(colors.0.clone()), other.text_color.get(ir).or(colors.1.clone()));
            let alternative = self.character(&name, own);
            let original = SymbolRef::new(symbol.sym_name.get(&self.out));
            alternative.same_as.set(&mut self.out, Some(original));
            self.cast.speakers.insert(&name, Speaker { member: index, symbol: Some(alternative) });
            self.cast.character_names.insert(&name, ());
        }
    }

    fn character(&mut self, name: &str, (name_color, text_color): (Option<String>, Option<String>)) -> Character {
        let table = self.story.characters.block(&self.out);
        let mut fills = Vec::new();
        let is_taken = |name: &str| self.story.characters.lookup(&self.out, self.out.name(name)).is_some();
        let name = numbered(&self.marked_plain(name, &mut fills), 1, is_taken);
        let mut out = self.out.inside(table);
        Character::builder(&mut out, name.as_str(), self.output.as_str())
            .fills(fills)
            .maybe_name_color(name_color)
            .maybe_text_color(text_color)
            .build()
    }

    /// Creates a speaker that no script declares.
    pub(super) fn improvise(&mut self, name: &str) -> Speaker {
        let symbol = self.character(name, (None, None));
        symbol.implicit.set(&mut self.out, true);
        let speaker = Speaker { member: self.cast.members.len(), symbol: Some(symbol) };
        self.cast.members.push(Member { name: name.to_owned(), ..Member::default() });
        self.cast.speakers.insert(name, speaker);
        speaker
    }

    fn tree(&mut self, variants: Sequence, role: ImageRole, title: &str, owner: Option<Character>) -> StateTree {
        let ir = self.source;
        let variants =
            members::<vnast::Variant>(variants.region(ir), ir).filter(|variant| variant.role.get(ir) == role);
        let leaves = variants.map(|variant| {
            let states = variant.states.get(ir);
            let picture = variant.picture.get(ir);
            self.out.set_location(variant.location(ir));
            Leaf { image: self.image(role, title, owner, &states, &picture), states, picture }
        });
        StateTree(leaves.collect())
    }

    fn image(
        &mut self,
        role: ImageRole,
        title: &str,
        owner: Option<Character>,
        states: &[String],
        picture: &Picture,
    ) -> Image {
        let table = self.story.images;
        let side = (role == ImageRole::Portrait).then_some("side");
        let words: Vec<&str> = std::iter::once(title).chain(side).chain(states.iter().map(String::as_str)).collect();
        let name = numbered(&words.join("."), 1, |name| table.lookup(&self.out, self.out.name(name)).is_some());
        let block = table.block(&self.out);
        Image::builder(&mut self.out.inside(block), name.as_str(), self.output.as_str(), role, title, picture.clone())
            .maybe_owner(owner)
            .states(states.to_vec())
            .build()
    }

    /// The index of the figure for a picture in the text.
    pub(super) fn figure(&mut self, show: vnast::ShowPicture) -> usize {
        let key = (show.picture.get(self.source), show.caption.get(self.source));
        if let Some(&known) = self.cast.figure_indices.get(&key) {
            return known;
        }
        let (picture, caption) = key.clone();
        let stem = picture.file.map_or("picture", |file| stem_and_extension(file.name(self.source)).0);
        let (role, names) = if caption.is_empty() {
            (ImageRole::Uncaptioned, vec![stem.to_owned()])
        } else {
            (ImageRole::Captioned, caption)
        };
        let image = self.image(role, &names.join("_"), None, &[], &picture);
        self.cast.figure_indices.insert(key, self.cast.figures.len());
        self.cast.figures.push(Figure { names, image, picture });
        self.cast.figures.len() - 1
    }
}
