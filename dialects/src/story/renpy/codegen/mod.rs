//! `--renpy-codegen`: names everything, and lays the story out in files.

mod code;
mod definitions;
mod files;
mod generator;
mod statements;

use std::collections::HashMap;

use irloom::prelude::*;

use self::files::Files;
use self::generator::Generator;
use super::names::{Names, identifier};
use super::ops::{Gallery, Jump, Label, Project, Return};
use crate::story::common::language::reporting;
use crate::story::common::regions::{copy, members};
use crate::story::vnmodel::{self, Story};

pub(super) fn step() -> Step {
    reporting(Step::pass("renpy-codegen", "Turn a performance into Ren'Py statements", run))
        .takes::<Story>()
        .gives::<Project>()
}

fn run(ir: &mut Ir, step: &StepContext<'_>) -> Result<(), Diagnostics> {
    let story = Story::of(ir);
    let mut new = Ir::new(ir);
    let entry = story.start(ir);
    let title = entry.map_or_else(|| "story".to_owned(), |entry| entry.output.get(ir));
    let project = Project::build(&mut Builder::detached(&mut new), title, story.width.get(ir), story.height.get(ir));
    new.set_root(*project);
    let parts = project.parts.block(&new);
    let mut generator = Generator {
        source: ir,
        out: Builder::at_end(&mut new, parts),
        step,
        files: Files::new(parts),
        names: Names::global(),
        functions: HashMap::new(),
        characters: HashMap::new(),
        images: HashMap::new(),
    };
    for function in members::<vnmodel::Function>(story.functions.region(ir), ir) {
        let symbol = function.sym_name.get(ir);
        let wanted = identifier(&symbol.text(ir));
        let is_start = wanted == "start" && entry.is_some_and(|entry| *entry == *function);
        generator.functions.insert(symbol, if is_start { wanted } else { generator.names.claim(&wanted) });
    }
    let gallery = generator.define_all(story);
    for file in members::<vnmodel::File>(story.files.region(ir), ir) {
        generator.open(&file.output.get(ir), *file);
        file.body.ops(ir).for_each(|op| generator.outside_function(op));
    }
    generator.open("script", *story);
    for op in story.regions(ir).flat_map(|region| region.ops(ir)).filter(|op| op.has(ir, Trait::Metadata)) {
        copy(ir, op, &mut generator.out);
    }
    generator.start(entry);
    members(story.functions.region(ir), ir).for_each(|function| generator.function(function));
    let music = std::mem::take(&mut generator.files.music);
    Gallery::builder(&mut generator.out.inside(parts)).images(gallery).music(music).build();
    *ir = new;
    Ok(())
}

impl Generator<'_> {
    fn start(&mut self, entry: Option<vnmodel::Function>) {
        let target = entry.map(|entry| self.functions[&entry.sym_name.get(self.source)].as_str());
        if target != Some("start") {
            let body = Label::build(&mut self.out, "start").body.block(&self.out);
            match target {
                Some(target) => _ = Jump::build(&mut self.out.inside(body), target),
                None => _ = Return::build(&mut self.out.inside(body)),
            }
        }
    }
}
