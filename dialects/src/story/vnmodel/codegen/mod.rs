//! `--vncodegen`. First [`flow`] follows the text, for names, speakers and blocks. Then [`direction`] follows the
//! paths through those blocks, for what is on stage.

mod cast;
mod direction;
mod flow;
mod layout;
mod speakers;
mod stage;
mod states;

use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::str::FromStr;

use irloom::pipeline::StepOption;
use irloom::prelude::*;

use self::cast::Cast;
use self::speakers::Scope;
use super::messages::{EMPTY_STORY, FUNCTION_CLASH, OUTSIDE_FUNCTION};
use super::ops::{Code, File, Function, Story};
use crate::story::common::language::Language;
use crate::story::common::language::{Message, reporting};
use crate::story::common::regions::copy;
use crate::story::common::regions::members;
use crate::story::vnast;
use crate::story::vnast::ops::Statement;
use crate::story::vnast::parse::parse_size;

/// The screen, in pixels.
#[derive(Clone, Copy)]
struct Screen {
    width: u32,
    height: u32,
}

impl FromStr for Screen {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        parse_size(text).map(|(width, height)| Screen { width, height }).ok_or("write a size such as 1920x1080")
    }
}

pub(super) fn step() -> Step {
    reporting(Step::pass("vncodegen", "Work out speakers, branches and what is on stage", run))
        .with_option(StepOption::value::<Screen>("vn-resolution", "WxH", "The size of the screen [default: 1920x1080]"))
        .takes::<vnast::Story>()
        .gives::<Story>()
}

struct Generator<'a> {
    source: &'a Ir,
    out: Builder<'a>,
    step: &'a StepContext<'a>,
    language: Language,
    story: Story,
    cast: Cast,
    /// In source order.
    function_names: Vec<String>,
    functions: HashMap<String, usize>,
    /// The output file of the script in hand.
    output: String,
    /// The characters without sprites that this function has been told of.
    told_spriteless: HashSet<usize>,
}

fn run(ir: &mut Ir, step: &StepContext<'_>) -> Result<(), Diagnostics> {
    let screen = step.option("vn-resolution").unwrap_or(Screen { width: 1920, height: 1080 });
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
        function_names: Vec::new(),
        functions: HashMap::new(),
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
    direction::direct(&mut generator, &scripts, screen);
    *ir = new;
    Ok(())
}

/// `wanted`, or else that with the lowest number from `first` on that makes it a new name.
pub(crate) fn numbered(wanted: &str, first: usize, mut is_taken: impl FnMut(&str) -> bool) -> String {
    let mut names = std::iter::once(wanted.to_owned()).chain((first..).map(|number| format!("{wanted}_{number}")));
    names.find(|name| !is_taken(name)).expect("there is no end to the numbers")
}

impl Generator<'_> {
    fn report(&mut self, message: &Message, arguments: &[&dyn Display]) {
        message.with(self.language, arguments).record(&mut self.out, self.step);
    }

    /// Reports a statement that is left out, and quotes a line, so that its text is not lost.
    fn report_dropped(&mut self, message: &Message, statement: Statement) {
        let ir = self.source;
        let lines = statement.walk(ir).filter_map(|op| match op.cast::<vnast::Say>(ir) {
            Some(say) => Some(say.raw.get(ir).unwrap_or_else(|| say.text.get(ir)).plain()),
            None => op.cast::<vnast::Choice>(ir).map(|choice| choice.text.get(ir)),
        });
        let text = lines.collect::<Vec<_>>().join(" / ");
        let colon = if text.is_empty() { "" } else { self.language.pick([": ", "：", "："]) };
        self.report(message, &[&format!("{colon}{text}")]);
    }

    /// Makes every declaration and function known, and gives each script with the block of its output file.
    fn declare_all(&mut self) -> Vec<(vnast::File, Block)> {
        let (ir, mut files) = (self.source, Vec::new());
        let outputs = self.story.files.block(&self.out);
        for op in ir.root().region(ir, 0).ops(ir) {
            self.out.set_point(InsertPoint::End(outputs)).set_location(op.location(ir));
            let Some(file) = op.cast::<vnast::File>(ir) else {
                copy(ir, op, &mut self.out);
                continue;
            };
            self.output = file.output.get(ir);
            let body = File::build(&mut self.out, self.output.as_str()).body.block(&self.out);
            self.out.set_point(InsertPoint::End(body));
            file.declarations.ops(ir).for_each(|op| self.declare(op));
            for function in members::<vnast::Function>(file.functions.region(ir), ir) {
                self.functions.entry(function.title.get(ir)).or_insert(self.function_names.len());
                self.function_names.push(function.title.get(ir));
            }
            files.push((file, body));
        }
        files
    }

    /// What stands before the first function. It gives the scope that each function of the file starts with.
    fn prologue(&mut self, file: vnast::File, body: Block) -> Scope {
        let (ir, mut scope) = (self.source, Scope::default());
        self.out.set_point(InsertPoint::End(body));
        for op in file.prologue.ops(ir) {
            self.out.set_location(op.location(ir));
            match op.cast(ir) {
                Some(Statement::Alias(alias)) => scope.add_alias(alias, ir),
                Some(Statement::SetMode(mode)) => _ = self.set_mode(mode, &mut scope),
                Some(Statement::Code(code)) => self.code(code),
                Some(statement) => self.report_dropped(&OUTSIDE_FUNCTION, statement),
                None => copy(ir, op, &mut self.out),
            }
        }
        scope
    }

    fn code(&mut self, code: vnast::Code) {
        Code::build(&mut self.out, code.backend.get(self.source), code.lines.iter(self.source));
    }

    fn function(&mut self, source: vnast::Function, index: usize, scope: Scope) -> flow::Script {
        let title = source.title.get(self.source);
        let is_repeat = self.functions[&title] != index;
        let is_taken = |name: &str| {
            self.functions.contains_key(name) || self.story.functions.lookup(&self.out, self.out.name(name)).is_some()
        };
        let name = if is_repeat { numbered(&title, index - self.functions[&title], is_taken) } else { title.clone() };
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
