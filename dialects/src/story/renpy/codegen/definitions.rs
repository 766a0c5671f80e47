//! Characters, images and variables.

use super::generator::Generator;
use super::python::constant;
use crate::story::common::paths::stem_and_extension;
use crate::story::game::catalogue::Definition;
use crate::story::renpy::ops::{Character, Image, Variable};
use crate::story::vnast::ImageRole;
use crate::story::vnmodel;

impl Generator<'_> {
    pub(super) fn define_all(&mut self) {
        let catalogue = self.catalogue;
        for definition in &catalogue.definitions {
            match definition {
                Definition::Character(character) => self.define_character(*character),
                Definition::Image(image, source) => self.define_image(*image, source),
            }
        }
        for (position, name) in catalogue.variables.iter().enumerate() {
            self.open("script", *self.variables.ops[position]);
            Variable::build(&mut self.out, name.as_str(), constant(&self.variables.initial[position]));
        }
    }

    fn define_character(&mut self, character: vnmodel::Character) {
        let ir = self.source;
        let symbol = character.sym_name.get(ir);
        let fills = self.fills(character.fills);
        self.open(&character.output.get(ir), *character);
        Character::builder(&mut self.out, self.catalogue.characters[&symbol].as_str())
            .maybe_display((!character.narrator.get(ir)).then(|| symbol.text(ir).into_owned()))
            .maybe_what_color(character.text_color.get(ir))
            .maybe_who_color(character.name_color.get(ir))
            .fills(fills)
            .build();
    }

    fn define_image(&mut self, image: vnmodel::Image, source: &str) {
        let ir = self.source;
        self.open(&image.output.get(ir), *image);
        let name = self.catalogue.images[&image.sym_name.get(ir)].as_str();
        // Ren'Py itself defines an image for each file, under its stem in lower case. And an image that the project
        // defines under this very name must not be made to stand for itself.
        let is_automatic =
            image.role.get(ir) == ImageRole::Uncaptioned && name == stem_and_extension(source).0.to_lowercase();
        if !is_automatic && name != source {
            Image::build(&mut self.out, name, source);
        }
    }
}
