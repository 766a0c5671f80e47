//! `--renpy-codegen`: names everything, and lays the story out in files.

mod code;
mod definitions;
mod generator;
mod python;
mod statements;

use irloom::prelude::*;

use self::generator::{Generator, Scripts};
use super::ops::{CopiedFile, Gallery, Jump, Label, Placeholder, Project, Return};
use crate::story::common::language::{Language, reporting};
use crate::story::common::regions::{copy, members};
use crate::story::game::catalogue::Catalogue;
use crate::story::game::files::{GameFile, Origin};
use crate::story::game::{self, rounds};
use crate::story::vnmodel::formula::Variables;
use crate::story::vnmodel::{self, Story};

pub(super) fn step() -> Step {
    reporting(Step::pass("renpy-codegen", "Turn a performance into Ren'Py statements", run))
        .takes::<Story>()
        .gives::<Project>()
}

fn run(ir: &mut Ir, step: &StepContext<'_>) -> Result<(), Diagnostics> {
    let story = Story::of(ir);
    let mut new = Ir::new(ir);
    let catalogue = Catalogue::of(ir);
    let language = game::language(ir);
    let name_of = |image: &vnmodel::Image| catalogue.images[&image.sym_name.get(ir)].clone();
    let project =
        Project::builder(&mut Builder::detached(&mut new), game::title(ir), story.width.get(ir), story.height.get(ir))
            .maybe_author(story.author.get(ir))
            .maybe_language((language != Language::English).then(|| language.to_string()))
            .maybe_cover(game::cover(ir).as_ref().map(name_of))
            .build();
    new.set_root(*project);
    let parts = project.parts.block(&new);
    let mut generator = Generator {
        source: ir,
        out: Builder::at_end(&mut new, parts),
        step,
        catalogue: &catalogue,
        variables: Variables::of(ir),
        rounds: rounds::counted(ir),
        language,
        scripts: Scripts::new(parts),
    };
    generator.define_all();
    for file in members::<vnmodel::File>(story.files.region(ir), ir) {
        generator.open(&file.output.get(ir), *file);
        file.body.ops(ir).for_each(|op| generator.outside_function(op));
    }
    generator.open("script", *story);
    for op in story.regions(ir).flat_map(|region| region.ops(ir)).filter(|op| op.has(ir, Trait::Metadata)) {
        copy(ir, op, &mut generator.out);
    }
    generator.start(story.start(ir));
    members(story.functions.region(ir), ir).for_each(|function| generator.function(function));
    let mut out = generator.out.inside(parts);
    for GameFile { path, origin, location } in &catalogue.files.all {
        match origin {
            Origin::Copy(asset) => _ = CopiedFile::build(out.set_location(*location), path.as_str(), *asset),
            Origin::Placeholder(picture) => {
                _ = Placeholder::build(out.set_location(*location), path.as_str(), picture.clone())
            }
        }
    }
    let gallery: Vec<Vec<String>> =
        catalogue.gallery.iter().map(|variants| variants.iter().map(name_of).collect()).collect();
    Gallery::builder(&mut out).images(gallery).music(catalogue.files.music()).build();
    *ir = new;
    Ok(())
}

impl Generator<'_> {
    fn start(&mut self, entry: Option<vnmodel::Function>) {
        let target = entry.map(|entry| self.catalogue.functions[&entry.sym_name.get(self.source)].as_str());
        if target != Some("start") {
            let body = Label::build(&mut self.out, "start").body.block(&self.out);
            match target {
                Some(target) => _ = Jump::build(&mut self.out.inside(body), target),
                None => _ = Return::build(&mut self.out.inside(body)),
            }
        }
    }
}
