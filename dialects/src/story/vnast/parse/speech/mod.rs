//! Who says each line, and what.

mod cast;
mod head;
mod lines;
mod quotes;

use irloom::prelude::*;

use self::cast::Cast;
use self::lines::Lines;
use super::parser::Findings;
use crate::story::common::language::Language;
use crate::story::common::regions::members;
use crate::story::vnast::attributes::SayMode;
use crate::story::vnast::ops::{File, Function, HidePicture, Story};

/// Takes apart each `vnast.say`, which so far holds a whole line.
pub(super) fn attribute_lines(ir: &mut Ir, story: Story, step: &StepContext<'_>, findings: &mut Findings) {
    let cast = Cast::of(ir, story, findings);
    let hidden = story.walk_as::<HidePicture>(ir).map(|hide| hide.part.get(ir).to_lowercase()).collect();
    let mut lines = Lines { cast, hidden, step, language: Language::of(step), findings };
    for file in members::<File>(story.files.region(ir), ir).collect::<Vec<_>>() {
        let mode = lines.body(ir, file.prologue, SayMode::Default);
        for function in members::<Function>(file.functions.region(ir), ir).collect::<Vec<_>>() {
            lines.body(ir, function.body, mode);
        }
    }
}
