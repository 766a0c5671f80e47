//! `--vncodegen`. First [`flow`] follows the text, for names, speakers and blocks. Then [`chapters`] lets one chapter
//! run on into the next, and [`direction`] follows the paths through the blocks, for what is on stage.

mod cast;
mod chapters;
mod declarations;
mod direction;
mod flow;
mod formulas;
mod generator;
mod layout;
mod speakers;
mod stage;
mod states;
mod variables;

use std::collections::HashSet;

use irloom::prelude::*;

use self::cast::Cast;
use self::generator::Generator;
use self::layout::Screen;
use self::speakers::Scope;
use self::variables::Declared;
use super::messages::{EMPTY_STORY, FUNCTION_CLASH, OUTSIDE_FUNCTION};
use super::ops::{File, Function, Story};
use crate::story::common::language::{Language, reporting};
use crate::story::common::names::{NameTable, numbered};
use crate::story::common::regions::{copy, members};
use crate::story::input::Note;
use crate::story::vnast;
use crate::story::vnast::ops::Statement;

#[derive(StepOptions)]
struct Options {
    /// The size of the screen [default: 1920x1080]
    #[option(value = "WxH")]
    vn_resolution: Option<Screen>,
    /// The game's title [default: the script's GameTitle, or else its name]
    #[option(value = "TITLE")]
    vn_title: Option<String>,
    /// The language of the game's menus: en, zh_cn or zh_hk [default: the script's]
    #[option(value = "LANGUAGE")]
    vn_language: Option<Language>,
}

pub(super) fn step() -> Step {
    reporting(Step::pass("vncodegen", "Work out speakers, branches and what is on stage", run))
        .with_options::<Options>()
        .takes::<vnast::Story>()
        .gives::<Story>()
}

fn run(ir: &mut Ir, step: &StepContext<'_>) -> Result<(), Diagnostics> {
    let Options { vn_resolution, vn_title, vn_language } = step.options();
    let screen = vn_resolution.unwrap_or(Screen { width: 1920, height: 1080 });
    let mut new = Ir::new(ir);
    let story = Story::build(&mut Builder::detached(&mut new), screen.width, screen.height);
    new.set_root(*story);
    let mut generator = Generator {
        source: ir,
        out: Builder::detached(&mut new),
        step,
        language: Language::of(step),
        story,
        cast: Cast::new(),
        variables: Declared::default(),
        function_symbols: Vec::new(),
        functions: NameTable::default(),
        output: String::new(),
        told_spriteless: HashSet::new(),
    };
    let files = generator.declare_all();
    let mut scripts = Vec::new();
    for (file, body) in files {
        generator.output = file.output.get(ir);
        let scope = generator.prologue(file, body);
        for op in file.functions.ops(ir) {
            match op.cast(ir) {
                Some(function) => scripts.push(generator.function(function, scripts.len(), scope.clone())),
                None => copy(ir, op, &mut generator.out.inside(body)),
            }
        }
    }
    if scripts.is_empty() {
        step.report(EMPTY_STORY.with(generator.language, &[]).diagnostic(irloom::Severity::Warning, Location::UNKNOWN));
    }
    chapters::connect(&mut generator, &mut scripts);
    direction::direct(&mut generator, &scripts, screen);
    if vn_title.is_some() {
        story.title.set(&mut new, vn_title);
    }
    if let Some(language) = vn_language {
        story.language.set(&mut new, Some(language.to_string()));
    }
    *ir = new;
    Ok(())
}

impl Generator<'_> {
    /// Makes every declaration and function known, and gives each script with the block of its output file.
    fn declare_all(&mut self) -> Vec<(vnast::File, Block)> {
        let ir = self.source;
        let mut files = Vec::new();
        let outputs = self.story.files.block(&self.out);
        for op in ir.root().region(ir, 0).ops(ir) {
            self.out.set_point(InsertPoint::End(outputs)).set_location(op.location(ir));
            let Some(file) = op.cast::<vnast::File>(ir) else {
                // A writer's notes go no further, so that no game holds them.
                if !op.is::<Note>(ir) {
                    copy(ir, op, &mut self.out);
                }
                continue;
            };
            let body = File::build(&mut self.out, file.output.get(ir)).body.block(&self.out);
            // The aliases of a script that only declares hold in all the others.
            if file.functions.ops(ir).next().is_none() {
                for alias in members::<vnast::Alias>(file.prologue.region(ir), ir) {
                    self.cast.aliases.insert(&alias.alias.get(ir), alias.target.get(ir));
                }
            }
            files.push((file, body));
        }
        self.name_functions(
            &files.iter().flat_map(|(file, _)| members(file.functions.region(ir), ir)).collect::<Vec<_>>(),
        );
        // Variables come first, as a character's name may show one.
        for wants_variables in [true, false] {
            for &(file, body) in &files {
                self.output = file.output.get(ir);
                self.out.set_point(InsertPoint::End(body));
                let is_wanted = |op: &Op| op.is::<vnast::DeclareVariable>(ir) == wants_variables;
                file.declarations.ops(ir).filter(is_wanted).for_each(|op| self.declare(op));
            }
        }
        self.cast.share_one_scale();
        files
    }

    /// A name leads to the first function that a writer gave it to, or else to the document that has it.
    fn name_functions(&mut self, functions: &[vnast::Function]) {
        let ir = self.source;
        self.function_symbols = functions.iter().map(|function| function.title.get(ir)).collect();
        let mut order = Vec::from_iter(0..functions.len());
        order.sort_by_key(|&index| functions[index].opening.get(ir));
        let mut repeats = Vec::new();
        for index in order {
            if self.functions.has_exactly(&self.function_symbols[index]) {
                repeats.push(index);
            } else {
                self.functions.insert(&self.function_symbols[index], index);
            }
        }
        let mut taken: HashSet<String> = self.function_symbols.iter().cloned().collect();
        for (number, index) in (1..).zip(repeats) {
            self.function_symbols[index] = numbered(&self.function_symbols[index], number, |name| taken.contains(name));
            taken.insert(self.function_symbols[index].clone());
        }
    }

    /// What stands before the first function. It gives the scope that each function of the file starts with.
    fn prologue(&mut self, file: vnast::File, body: Block) -> Scope {
        let ir = self.source;
        let mut scope = Scope::default();
        self.out.set_point(InsertPoint::End(body));
        for op in file.prologue.ops(ir) {
            self.out.set_location(op.location(ir));
            match op.cast(ir) {
                Some(Statement::Alias(alias)) => self.add_alias(alias, &mut scope),
                Some(Statement::SetMode(mode)) => _ = self.set_mode(mode, &mut scope),
                Some(Statement::Code(code)) => self.code(code),
                Some(statement) => self.report_dropped(&OUTSIDE_FUNCTION, statement),
                None => copy(ir, op, &mut self.out),
            }
        }
        scope
    }

    fn function(&mut self, source: vnast::Function, index: usize, scope: Scope) -> flow::Script {
        let title = source.title.get(self.source);
        let name = self.function_symbols[index].clone();
        let is_repeat = name != title && !source.opening.get(self.source);
        let table = self.story.functions.block(&self.out);
        self.out.set_point(InsertPoint::End(table)).set_location(source.location(self.source));
        let function = Function::build(&mut self.out, name.as_str(), self.output.as_str());
        let entry = function.body.add_block(&mut self.out, &[]);
        self.out.set_point(InsertPoint::End(entry));
        if is_repeat {
            self.report(&FUNCTION_CLASH, &[&title]);
        }
        self.told_spriteless.clear();
        flow::build(self, source, function, entry, scope)
    }
}
