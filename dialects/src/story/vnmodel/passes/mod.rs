//! The passes over a performance.

mod long_says;

use std::collections::HashSet;

use irloom::prelude::*;

use super::ops::{Code, Function, Image, Instruction, Story};
use crate::story::common::regions::members;

pub(super) fn steps() -> [Step; 4] {
    [
        Step::pass("vn-prune-unused-decls", "Drop images that nothing shows", prune),
        Step::pass("vn-blocksorting", "Order blocks depth-first, with unreached ones last", sort_blocks),
        Step::pass("vn-entryinference", "Start at the first function that nothing calls", infer_entry),
        Step::pass("vn-longsaysplitting", "Cut long lines at the ends of sentences", long_says::run)
            .with_options::<long_says::Options>(),
    ]
    .map(Step::takes::<Story>)
}

/// The images that nothing shows. Engine code might, so any of it spares the declared ones; the gallery shows CGs.
pub(super) fn unused_images(ir: &Ir) -> Vec<Image> {
    let story = Story::of(ir);
    let shown = story.walk_as(ir).filter_map(|instruction| match instruction {
        Instruction::Say(say) => say.portrait.get(ir),
        Instruction::Scene(scene) => scene.background.get(ir),
        Instruction::Show(show) => Some(show.image.get(ir)),
        Instruction::Hide(hide) => Some(hide.image.get(ir)),
        _ => None,
    });
    let shown: HashSet<Name> = shown.map(SymbolRef::name).collect();
    let has_code = story.walk_as::<Code>(ir).next().is_some();
    let is_used = |image: &Image| {
        let is_for_code = has_code && image.role.get(ir) == crate::story::vnast::ImageRole::Declared;
        is_for_code || image.gallery.get(ir) || shown.contains(&image.sym_name.get(ir))
    };
    members(story.images.region(ir), ir).filter(|image| !is_used(image)).collect()
}

fn prune(ir: &mut Ir, step: &StepContext<'_>) -> Result<(), Diagnostics> {
    let unused = unused_images(ir);
    step.count("images dropped", unused.len());
    unused.into_iter().for_each(|image| image.erase(ir));
    Ok(())
}

fn sort_blocks(ir: &mut Ir, _: &StepContext<'_>) -> Result<(), Diagnostics> {
    for function in ir.root().walk_as::<Function>(ir).collect::<Vec<_>>() {
        let body = function.body.region(ir);
        let mut order = Vec::new();
        let mut seen = HashSet::new();
        let mut pending = Vec::from_iter(body.entry(ir));
        while let Some(block) = pending.pop() {
            if seen.insert(block) {
                order.push(block);
                pending.extend(block.successors(ir).rev());
            }
        }
        order.extend(body.blocks(ir).filter(|block| !seen.contains(block)));
        order.into_iter().for_each(|block| block.move_to_end(ir, body));
    }
    Ok(())
}

fn infer_entry(ir: &mut Ir, _: &StepContext<'_>) -> Result<(), Diagnostics> {
    let story = Story::of(ir);
    let entry = story.start(ir).map(|function| SymbolRef::new(function.sym_name.get(ir)));
    story.entry.set(ir, entry);
    Ok(())
}
