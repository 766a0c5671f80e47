//! The characters, scenes and pictures of the whole story.

use std::collections::HashMap;

use irloom::prelude::*;

use super::states::StateTree;
use crate::story::common::names::NameTable;
use crate::story::vnast::vocabulary::NARRATOR;
use crate::story::vnast::{Anchor, Picture, Stance};
use crate::story::vnmodel::ops::{Character, Image};

#[derive(Default)]
pub(super) struct Member {
    pub(super) name: String,
    pub(super) is_declared: bool,
    pub(super) sprites: StateTree,
    pub(super) portraits: StateTree,
    pub(super) stance: Option<Stance>,
    /// The height in pixels of a sprite that reaches as high as the stance says.
    pub(super) full_height: u32,
    pub(super) anchor: Option<Anchor>,
}

impl Member {
    /// The images that its states choose among.
    pub(super) fn states(&self) -> &StateTree {
        if self.sprites.0.is_empty() { &self.portraits } else { &self.sprites }
    }
}

/// A member of the cast under one of their names.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Speaker {
    pub(super) member: usize,
    /// Absent for the narrator.
    pub(super) symbol: Option<Character>,
}

impl Speaker {
    pub(super) const NARRATOR: Speaker = Speaker { member: 0, symbol: None };
}

/// A picture that stands in the text.
pub(super) struct Figure {
    pub(super) names: Vec<String>,
    pub(super) image: Image,
    pub(super) picture: Picture,
}

#[derive(Default)]
pub(super) struct Cast {
    /// The first is the narrator.
    pub(super) members: Vec<Member>,
    pub(super) speakers: NameTable<Speaker>,
    /// Every alias so far. One still serves after its scope has ended, if nothing else has its name.
    pub(super) aliases: NameTable<String>,
    /// The declared names.
    pub(super) character_names: NameTable<()>,
    pub(super) scenes: NameTable<StateTree>,
    pub(super) scene_names: NameTable<()>,
    pub(super) figures: Vec<Figure>,
    pub(super) figure_indices: HashMap<(Picture, Vec<String>), usize>,
    /// By the code of the report of a clash, and by name.
    pub(super) declarations: HashMap<(&'static str, String), Op>,
}

impl Cast {
    pub(super) fn new() -> Self {
        let narrator = Member { name: "narrator".to_owned(), ..Member::default() };
        let mut speakers = NameTable::default();
        NARRATOR.spellings().for_each(|name| speakers.insert(name, Speaker::NARRATOR));
        Self { members: vec![narrator], speakers, ..Self::default() }
    }

    /// Sprites that are drawn to one scale stay so: each character's own, and the picture files of all who have no
    /// placement. A placeholder says nothing of that scale.
    pub(super) fn share_one_scale(&mut self) {
        let is_drawn = |member: &Member| {
            member.stance.is_none()
                && member.anchor.is_none()
                && member.sprites.0.iter().any(|leaf| leaf.picture.file.is_some())
        };
        let own_height = |member: &Member| member.sprites.0.iter().map(|leaf| leaf.picture.height).max().unwrap_or(1);
        let tallest = self.members.iter().filter(|member| is_drawn(member)).map(own_height).max();
        for member in &mut self.members {
            member.full_height = tallest.filter(|_| is_drawn(member)).unwrap_or_else(|| own_height(member));
        }
    }
}
