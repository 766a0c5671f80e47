//! The state of `--renpy-codegen`.

use std::collections::HashMap;

use irloom::prelude::*;

use crate::story::common::language::Language;
use crate::story::game::catalogue::Catalogue;
use crate::story::game::files::is_awkward;
use crate::story::game::names::{Names, identifier};
use crate::story::renpy::export::SUPPORT_SCRIPTS;
use crate::story::renpy::ops::Script;
use crate::story::vnmodel::formula::Variables;

pub(super) struct Generator<'a> {
    pub(super) source: &'a Ir,
    pub(super) out: Builder<'a>,
    pub(super) step: &'a StepContext<'a>,
    pub(super) catalogue: &'a Catalogue,
    pub(super) variables: Variables,
    /// What each op that is a round of a silent loop counts.
    pub(super) rounds: HashMap<Op, u32>,
    /// That of the game.
    pub(super) language: Language,
    pub(super) scripts: Scripts,
}

pub(super) struct Scripts {
    parts: Block,
    /// By output name, in lower case.
    bodies: HashMap<String, Block>,
    names: Names,
}

impl Scripts {
    pub(super) fn new(parts: Block) -> Self {
        // A script that took one of the last three names would pass for the writer's own interface.
        let names = Names::files(&format!("{} gui options screens", SUPPORT_SCRIPTS.join(" ").replace(".rpy", "")));
        Self { parts, bodies: HashMap::new(), names }
    }

    /// The body of the script with this output name.
    fn body(&mut self, out: &mut Builder<'_>, output: &str) -> Block {
        *self.bodies.entry(output.to_lowercase()).or_insert_with(|| {
            // Ren'Py passes over a file whose name starts with a dot.
            let is_plain = |part: &str| part.is_ascii() && !part.starts_with('.') && !part.contains(is_awkward);
            let safe = |part: &str| {
                if is_plain(part) { part.to_owned() } else { identifier(part).chars().take(200).collect() }
            };
            let name = self.names.claim(&output.split('/').map(safe).collect::<Vec<_>>().join("/"));
            Script::build(&mut out.inside(self.parts), name + ".rpy").body.block(out)
        })
    }
}

impl Generator<'_> {
    /// Goes on at the end of an output file, with the location of `origin`.
    pub(super) fn open(&mut self, output: &str, origin: Op) {
        self.out.set_location(origin.location(self.source));
        let body = self.scripts.body(&mut self.out, output);
        self.out.set_point(InsertPoint::End(body));
    }
}
