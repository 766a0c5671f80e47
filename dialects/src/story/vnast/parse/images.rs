//! Image values, and trees of them keyed by state.

use std::collections::HashSet;

use irloom::prelude::*;

use super::arguments::{Positional, bind, parse_color};
use super::parser::Parser;
use super::settings::Entry;
use crate::story::common::language::Mistake;
use crate::story::common::text::clean_name;
use crate::story::input::Argument;
use crate::story::vnast::attributes::{ImageRole, Picture};
use crate::story::vnast::media::MediaKind;
use crate::story::vnast::messages::{IMAGE_AND_STATES, PRESET, REPEATED_SETTING};
use crate::story::vnast::ops::Variant;
use crate::story::vnast::vocabulary::{self, IMAGES, ImageCall};

/// An image of a tree. Its picture has no width until the whole tree has been read, unless it brings its own.
struct Leaf {
    states: Vec<String>,
    picture: Picture,
    location: Location,
}

struct Tree<'a> {
    owner: &'a str,
    role: ImageRole,
    path: Vec<String>,
    leaves: Vec<Leaf>,
}

fn placeholder(text: &str) -> Picture {
    Picture { placeholder: Some(text.to_owned()), ..Picture::default() }
}

/// `picture` with the measurements of `model`, unless it has its own.
fn measured_like(picture: Picture, model: &Picture) -> Picture {
    let Picture { width, height, left, top, right, bottom, .. } = *model;
    if picture.width == 0 { Picture { width, height, left, top, right, bottom, ..picture } } else { picture }
}

fn usual_size(role: ImageRole) -> Picture {
    match role {
        ImageRole::Sprite => Picture::opaque(600, 1080),
        ImageRole::Portrait => Picture::opaque(600, 600),
        _ => Picture::opaque(1920, 1080),
    }
}

impl Parser<'_> {
    /// Appends to `block` a variant for each image at or below `root`.
    pub(super) fn image_tree(&mut self, owner: &str, role: ImageRole, root: &Entry, block: Block) {
        let mut tree = Tree { owner, role, path: Vec::new(), leaves: Vec::new() };
        if !root.text().is_empty() || !root.children.is_empty() {
            self.gather(&mut tree, root);
        }
        let sized = tree.leaves.iter().map(|leaf| &leaf.picture).filter(|picture| picture.width > 0);
        let model =
            sized.rev().max_by_key(|picture| picture.width * picture.height).cloned().unwrap_or(usual_size(role));
        for Leaf { states, picture, location } in tree.leaves {
            let mut out = self.out.inside(block);
            Variant::builder(out.set_location(location), role, measured_like(picture, &model)).states(states).build();
        }
    }

    fn gather(&mut self, tree: &mut Tree<'_>, entry: &Entry) {
        self.out.set_location(entry.location);
        if entry.children.is_empty() {
            let label = [&[tree.owner.to_owned()], tree.path.as_slice()].concat().join(" ");
            let picture = self.image(tree, entry, &label);
            let picture = self.checked(picture).unwrap_or_else(|| placeholder(&label));
            return tree.leaves.push(Leaf { states: tree.path.clone(), picture, location: entry.location });
        }
        if !entry.text().is_empty() {
            self.report(&self.mistake(&IMAGE_AND_STATES, &[&entry.key, &entry.text()]));
        }
        let mut keys = HashSet::new();
        for child in self.entries(&entry.children) {
            if keys.insert(child.key.clone()) {
                tree.path.push(child.key.clone());
                self.gather(tree, &child);
                tree.path.pop();
            } else {
                self.out.set_location(child.location);
                self.report(&self.mistake(&REPEATED_SETTING, &[&child.key]));
            }
        }
    }

    fn image(&mut self, tree: &Tree<'_>, entry: &Entry, label: &str) -> Result<Picture, Mistake> {
        let finds_box = tree.role != ImageRole::Background;
        if let Some(&asset) = entry.media.first() {
            return self.library.picture(asset, finds_box);
        }
        if let Some(picture) = entry.call().and_then(|call| self.image_call(&call, label)) {
            return picture;
        }
        let named = if entry.text().is_empty() { &entry.key } else { entry.text() };
        match self.library.find(named, MediaKind::Picture) {
            Ok(asset) => self.library.picture(asset, finds_box),
            Err(missing) => {
                // The earlier image that has these states, the nearest in the tree first.
                let states: Vec<String> = named.split([',', '，']).map(clean_name).collect();
                let shared = |leaf: &&Leaf| leaf.states.iter().zip(&tree.path).take_while(|(a, b)| a == b).count();
                let earlier = tree.leaves.iter().rev().filter(|leaf| leaf.states.ends_with(&states)).max_by_key(shared);
                earlier.map(|leaf| leaf.picture.clone()).ok_or(missing)
            }
        }
    }

    /// The image, if the value is an image call at all.
    fn image_call(&self, call: &Argument, label: &str) -> Option<Result<Picture, Mistake>> {
        let signature = vocabulary::find(IMAGES, &call.text)?;
        if signature.kind == ImageCall::Preset {
            return Some(Err(self.mistake(&PRESET, &[&call.text])));
        }
        Some(bind(signature, &call.text, &call.call, Positional::First, self.language).and_then(|given| {
            let size = given.size(1)?.map(|(width, height)| Picture::opaque(width, height)).unwrap_or_default();
            Ok(match signature.kind {
                ImageCall::Fill => Picture { fill: Some(parse_color(&given.required(0)?, self.language)?), ..size },
                ImageCall::External => Picture { external: Some(given.required(0)?), ..size },
                _ => Picture { placeholder: Some(given.get(0).map_or(label, |text| &text.text).to_owned()), ..size },
            })
        }))
    }

    /// An image outside any tree. A faulty one is reported, and a placeholder stands in.
    pub(super) fn lone_image(&mut self, name: &str, source: &Argument) -> Picture {
        let picture = self.image_call(source, name).unwrap_or_else(|| {
            let asset = source.media.map_or_else(|| self.library.find(&source.text, MediaKind::Picture), Ok)?;
            self.library.picture(asset, false)
        });
        measured_like(self.checked(picture).unwrap_or_else(|| placeholder(name)), &usual_size(ImageRole::Declared))
    }
}
