//! The name of everything in a game, and the path of each of its files.

use std::collections::HashMap;

use irloom::prelude::*;

use super::files::{Files, IMAGES, MUSIC, SOUNDS, VOICES};
use super::names::{Names, identifier, initials, is_identifier};
use crate::story::common::regions::members;
use crate::story::vnast::ImageRole;
use crate::story::vnmodel::ops::Instruction;
use crate::story::vnmodel::{Character, Function, Image, Story, Variable};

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

pub(crate) enum Definition {
    Character(Character),
    /// With a path, a colour, or the name of an image that is defined elsewhere.
    Image(Image, String),
}

#[derive(Default)]
pub(crate) struct Catalogue {
    /// By symbol.
    pub(crate) functions: HashMap<Name, String>,
    pub(crate) characters: HashMap<Name, String>,
    pub(crate) images: HashMap<Name, String>,
    /// By position.
    pub(crate) variables: Vec<String>,
    /// Each character with their images, and then the other images.
    pub(crate) definitions: Vec<Definition>,
    /// The images of each CG.
    pub(crate) gallery: Vec<Vec<Image>>,
    pub(crate) files: Files,
}

impl Catalogue {
    pub(crate) fn of(ir: &Ir) -> Self {
        let story = Story::of(ir);
        let entry = story.start(ir);
        let mut catalogue = Self::default();
        let mut names = Names::global();
        for function in members::<Function>(story.functions.region(ir), ir) {
            let symbol = function.sym_name.get(ir);
            let wanted = identifier(&symbol.text(ir));
            let is_start = wanted == "start" && entry.is_some_and(|entry| *entry == *function);
            catalogue.functions.insert(symbol, if is_start { wanted } else { names.claim(&wanted) });
        }
        for character in members::<Character>(story.characters.region(ir), ir) {
            let symbol = character.sym_name.get(ir);
            let is_narrator = character.narrator.get(ir);
            let name = if is_narrator { "narrator".to_owned() } else { names.claim(&initials(&symbol.text(ir))) };
            catalogue.characters.insert(symbol, name);
        }
        catalogue.name_images(ir, &mut names);
        for variable in members::<Variable>(story.functions.region(ir), ir) {
            catalogue.variables.push(names.claim(&format!("v_{}", identifier(&variable.called.get(ir)))));
        }
        for instruction in story.walk_as::<Instruction>(ir) {
            let (folder, sound) = match instruction {
                Instruction::Music(music) => (MUSIC, Some(music.audio.get(ir))),
                Instruction::Sound(sound) => (SOUNDS, Some(sound.audio.get(ir))),
                Instruction::Say(say) => (VOICES, say.voice.get(ir)),
                _ => continue,
            };
            if let Some(sound) = sound {
                catalogue.files.add_copy(ir, folder, sound, instruction.location(ir));
            }
        }
        catalogue
    }

    fn name_images(&mut self, ir: &Ir, names: &mut Names) {
        let story = Story::of(ir);
        let images = |role: ImageRole| {
            members::<Image>(story.images.region(ir), ir).filter(move |image| image.role.get(ir) == role)
        };
        let mut owned: HashMap<Option<Name>, Vec<Image>> = HashMap::new();
        for image in images(ImageRole::Sprite).chain(images(ImageRole::Portrait)) {
            owned.entry(image.owner.get(ir).map(SymbolRef::name)).or_default().push(image);
        }
        let mut longer = ImageNames::default();
        for character in members::<Character>(story.characters.region(ir), ir) {
            self.definitions.push(Definition::Character(character));
            let own = self.characters[&character.sym_name.get(ir)].clone();
            let mut side = None;
            for image in owned.remove(&Some(character.sym_name.get(ir))).unwrap_or_default() {
                let tag = match image.role.get(ir) {
                    ImageRole::Portrait => side.get_or_insert_with(|| names.claim(&format!("{own}_side"))),
                    _ => &own,
                };
                self.define(ir, image, longer.name(tag, image.states.get(ir)));
            }
        }
        for image in images(ImageRole::Declared).chain(images(ImageRole::Captioned)) {
            let prefix = if image.role.get(ir) == ImageRole::Captioned { "undeclared_" } else { "" };
            self.define(ir, image, names.claim(&identifier(&format!("{prefix}{}", image.title.get(ir)))));
        }
        for image in images(ImageRole::Uncaptioned) {
            let title = image.title.get(ir);
            let is_fit = is_identifier(&title) && !title.starts_with('_');
            self.define(ir, image, names.claim(&if is_fit { title } else { identifier(&title) }));
        }
        for image in images(ImageRole::Background) {
            let scene = image.title.get(ir);
            self.define(ir, image, longer.name("bg", std::iter::once(scene.clone()).chain(image.states.get(ir))));
            match self.gallery.last_mut() {
                _ if !image.gallery.get(ir) => {}
                Some(variants) if variants[0].title.get(ir) == scene => variants.push(image),
                _ => self.gallery.push(vec![image]),
            }
        }
    }

    fn define(&mut self, ir: &Ir, image: Image, name: String) {
        let picture = image.picture.get(ir);
        let source = match (picture.file, picture.fill.as_ref().or(picture.external.as_ref())) {
            (Some(file), _) => self.files.add_copy(ir, IMAGES, file, image.location(ir)),
            (_, Some(source)) => source.clone(),
            _ => self.files.add_placeholder(picture, image.location(ir)),
        };
        self.definitions.push(Definition::Image(image, source));
        self.images.insert(image.sym_name.get(ir), name);
    }
}
