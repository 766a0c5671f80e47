//! Characters and images.

use std::collections::HashMap;

use irloom::prelude::*;

use super::files::IMAGES;
use super::generator::Generator;
use crate::story::common::paths::stem_and_extension;
use crate::story::common::regions::members;
use crate::story::renpy::names::{Names, identifier, initials, is_identifier};
use crate::story::renpy::ops::{Character, Image};
use crate::story::vnast::ImageRole;
use crate::story::vnmodel::{self, Story};

/// Image names, built word by word, so that states that sound alike get different words.
#[derive(Default)]
struct ImageNames {
    longer: HashMap<(String, String), String>,
    words_after: HashMap<String, Names>,
}

impl ImageNames {
    fn name(&mut self, tag: &str, states: impl IntoIterator<Item = String>) -> String {
        states.into_iter().fold(tag.to_owned(), |prefix, state| {
            let name = self.longer.entry((prefix, state)).or_insert_with_key(|(prefix, state)| {
                let words = self.words_after.entry(prefix.clone()).or_insert_with(Names::local);
                format!("{prefix} {}", words.claim(&identifier(state)))
            });
            name.clone()
        })
    }
}

impl Generator<'_> {
    /// Writes every definition, and gives the image names of each CG.
    pub(super) fn define_all(&mut self, story: Story) -> Vec<Vec<String>> {
        let ir = self.source;
        let characters = || members::<vnmodel::Character>(story.characters.region(ir), ir);
        let images = |role: ImageRole| {
            members::<vnmodel::Image>(story.images.region(ir), ir).filter(move |image| image.role.get(ir) == role)
        };
        for character in characters() {
            let symbol = character.sym_name.get(ir);
            let variable = if character.narrator.get(ir) {
                "narrator".to_owned()
            } else {
                self.names.claim(&initials(&symbol.text(ir)))
            };
            self.characters.insert(symbol, variable);
        }
        let mut owned: HashMap<Option<Name>, Vec<vnmodel::Image>> = HashMap::new();
        for image in images(ImageRole::Sprite).chain(images(ImageRole::Portrait)) {
            owned.entry(image.owner.get(ir).map(SymbolRef::name)).or_default().push(image);
        }
        let mut names = ImageNames::default();
        for character in characters() {
            let variable = self.define_character(character);
            let mut side = None;
            for image in owned.remove(&Some(character.sym_name.get(ir))).unwrap_or_default() {
                let tag = match image.role.get(ir) {
                    ImageRole::Portrait => side.get_or_insert_with(|| self.names.claim(&format!("{variable}_side"))),
                    _ => &variable,
                };
                let name = names.name(tag, image.states.get(ir));
                self.define_image(image, name);
            }
        }
        for image in images(ImageRole::Declared).chain(images(ImageRole::Captioned)) {
            let prefix = if image.role.get(ir) == ImageRole::Captioned { "undeclared_" } else { "" };
            let name = self.names.claim(&identifier(&format!("{prefix}{}", image.title.get(ir))));
            self.define_image(image, name);
        }
        images(ImageRole::Uncaptioned).for_each(|image| self.define_uncaptioned(image));

        let mut gallery: Vec<(String, Vec<String>)> = Vec::new();
        for image in images(ImageRole::Background) {
            let scene = image.title.get(ir);
            let name = names.name("bg", std::iter::once(scene.clone()).chain(image.states.get(ir)));
            self.define_image(image, name.clone());
            match gallery.last_mut() {
                _ if !image.gallery.get(ir) => {}
                Some((last, variants)) if *last == scene => variants.push(name),
                _ => gallery.push((scene, vec![name])),
            }
        }
        gallery.into_iter().map(|(_, variants)| variants).collect()
    }

    fn define_character(&mut self, character: vnmodel::Character) -> String {
        let ir = self.source;
        let symbol = character.sym_name.get(self.source);
        self.open(&character.output.get(ir), *character);
        Character::builder(&mut self.out, self.characters[&symbol].as_str())
            .maybe_display((!character.narrator.get(ir)).then(|| symbol.text(ir).into_owned()))
            .maybe_what_color(character.text_color.get(ir))
            .maybe_who_color(character.name_color.get(ir))
            .build();
        self.characters[&symbol].clone()
    }

    fn image_source(&mut self, image: vnmodel::Image) -> String {
        self.open(&image.output.get(self.source), *image);
        let picture = image.picture.get(self.source);
        match (picture.file, picture.fill.as_ref().or(picture.external.as_ref())) {
            (Some(file), _) => self.files.copy(&mut self.out, IMAGES, file),
            (_, Some(source)) => source.clone(),
            _ => self.files.placeholder(&mut self.out, picture),
        }
    }

    fn define_image(&mut self, image: vnmodel::Image, name: String) {
        let source = self.image_source(image);
        // An image that the project defines under this very name must not be made to stand for itself.
        if source != name {
            Image::build(&mut self.out, name.as_str(), source);
        }
        self.images.insert(image.sym_name.get(self.source), name);
    }

    /// Ren'Py itself defines an image for each file, under its stem in lower case.
    fn define_uncaptioned(&mut self, image: vnmodel::Image) {
        let title = image.title.get(self.source);
        let path = self.image_source(image);
        let name = self.names.claim(&if is_identifier(&title) && !title.starts_with('_') {
            title
        } else {
            identifier(&title)
        });
        if name != stem_and_extension(&path).0.to_lowercase() {
            Image::build(&mut self.out, name.as_str(), path);
        }
        self.images.insert(image.sym_name.get(self.source), name);
    }
}
