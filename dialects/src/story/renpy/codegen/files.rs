//! The names of the project's files.

use std::collections::HashMap;

use irloom::prelude::*;

use crate::story::common::paths::stem_and_extension;
use crate::story::renpy::export::SUPPORT_SCRIPTS;
use crate::story::renpy::names::{Names, identifier};
use crate::story::renpy::ops::{CopiedFile, Placeholder, Script};
use crate::story::vnast::Picture;
use crate::story::vnast::media::{MediaKind, sniff};

pub(super) const IMAGES: &str = "images";
pub(super) const MUSIC: &str = "audio/bgm";

pub(super) struct Files {
    parts: Block,
    /// By output name, in lower case.
    scripts: HashMap<String, Block>,
    script_names: Names,
    stems: HashMap<&'static str, Names>,
    copies: HashMap<(&'static str, Asset), String>,
    pub(super) music: Vec<String>,
}

impl Files {
    pub(super) fn new(parts: Block) -> Self {
        // A script that took one of the last three names would pass for the writer's own interface.
        let script_names =
            Names::files(&format!("{} gui options screens", SUPPORT_SCRIPTS.join(" ").replace(".rpy", "")));
        Self {
            parts,
            scripts: HashMap::new(),
            script_names,
            stems: HashMap::new(),
            copies: HashMap::new(),
            music: Vec::new(),
        }
    }

    /// The body of the script with this output name.
    pub(super) fn script(&mut self, out: &mut Builder<'_>, output: &str) -> Block {
        *self.scripts.entry(output.to_lowercase()).or_insert_with(|| {
            // Ren'Py passes over a file whose name starts with a dot.
            let is_plain = |part: &str| part.is_ascii() && !part.starts_with('.') && !part.contains(is_awkward);
            let safe = |part: &str| {
                if is_plain(part) { part.to_owned() } else { identifier(part).chars().take(200).collect() }
            };
            let name = self.script_names.claim(&output.split('/').map(safe).collect::<Vec<_>>().join("/"));
            Script::build(&mut out.inside(self.parts), name + ".rpy").body.block(out)
        })
    }

    fn claim(&mut self, folder: &'static str, stem: &str, extension: &str) -> String {
        let stem = stem[..stem.floor_char_boundary(200)].trim_matches(['.', ' ']).replace(is_awkward, "_");
        let stem = self.stems.entry(folder).or_insert_with(|| Names::files("")).claim(if stem.is_empty() {
            "_"
        } else {
            &stem
        });
        format!("{folder}/{stem}.{extension}")
    }

    /// The path of an asset's copy. It keeps its name, with an extension that tells Ren'Py its real format.
    pub(super) fn copy(&mut self, out: &mut Builder<'_>, folder: &'static str, asset: Asset) -> String {
        if let Some(known) = self.copies.get(&(folder, asset)) {
            return known.clone();
        }
        let (stem, own) = stem_and_extension(asset.name(out));
        let extension = match asset.read(out).ok().and_then(|bytes| sniff(&bytes)) {
            Some((MediaKind::Picture, [usual, ..])) if !["png", "jpg", "webp"].contains(usual) => "png",
            Some((_, known)) if known.iter().any(|known| *known != "jfif" && known.eq_ignore_ascii_case(own)) => own,
            Some((_, [usual, ..])) => usual,
            _ => "dat",
        };
        let path = self.claim(folder, stem, extension);
        CopiedFile::build(&mut out.inside(self.parts), path.as_str(), asset);
        self.copies.insert((folder, asset), path.clone());
        self.music.extend((folder == MUSIC).then(|| path.clone()));
        path
    }

    pub(super) fn placeholder(&mut self, out: &mut Builder<'_>, picture: Picture) -> String {
        let path = self.claim(IMAGES, "anon", "png");
        Placeholder::build(&mut out.inside(self.parts), path.as_str(), picture);
        path
    }
}

/// Characters that some file system refuses, or that Ren'Py would interpret in a path. After `@` it expects a picture's scale.
fn is_awkward(c: char) -> bool {
    c.is_control() || "[]{}<>%\"\\:*?|@".contains(c)
}
