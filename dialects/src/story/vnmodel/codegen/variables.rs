//! Declaring variables, writing formulas as ops, and finding the `{name}`s of a text.

use irloom::Severity;
use irloom::prelude::*;

use super::formulas::Reader;
use super::generator::Generator;
use crate::story::common::language::{Language, Mistake};
use crate::story::common::names::{NameTable, numbered};
use crate::story::common::text::{Cutter, clean_name, quoted, trim};
use crate::story::vnast;
use crate::story::vnast::likeness::near_miss;
use crate::story::vnmodel::formula::{Datum, Formula};
use crate::story::vnmodel::messages::{NEAR_VARIABLE, NO_VALUE, UNKNOWN_VARIABLE, VARIABLE_CLASH};
use crate::story::vnmodel::variable_ops::*;

/// The variables so far, by position.
#[derive(Default)]
pub(super) struct Declared {
    positions: NameTable<usize>,
    names: Vec<String>,
    symbols: Vec<SymbolRef<Variable>>,
    /// The first values.
    pub(super) values: Vec<Datum>,
    /// In bytes.
    pub(super) longest_name: usize,
}

impl Declared {
    pub(super) fn position(&self, name: &str) -> Option<usize> {
        self.positions.get(&clean_name(name)).copied()
    }

    /// The variable with this name, which may stand in quotes.
    pub(super) fn find(&self, name: &str, language: Language) -> Result<usize, Mistake> {
        let name = quoted(trim(name)).filter(|(_, rest)| rest.is_empty()).map_or(trim(name), |(inside, _)| inside);
        self.position(name).ok_or_else(|| self.unknown(name, language))
    }

    pub(super) fn unknown(&self, name: &str, language: Language) -> Mistake {
        let mut advice = language.suggestion(name, self.positions.names_near(name));
        if advice.is_empty() {
            let templates = [
                "; declare it, as in [DeclVariable: {0} = 0], or put text in quotes",
                "；请先声明，如【声明变量：{0}=0】；如果是文字，请加引号",
                "；請先聲明，如【聲明變量：{0}=0】；如果是文字，請加引號",
            ];
            advice = language.format(templates, &[&name]);
        }
        UNKNOWN_VARIABLE.with(language, &[&name, &advice])
    }
}

/// The variables that a text shows.
pub(super) type Fills = Vec<SymbolRef<Variable>>;

impl Generator<'_> {
    /// The value, or else nothing and a report.
    fn checked<T>(&mut self, result: Result<T, Mistake>) -> Option<T> {
        result.map_err(|mistake| mistake.record(&mut self.out, self.step)).ok()
    }

    /// A first value may use the variables that are declared before it.
    fn first_value(&self, text: &str) -> Result<Literal, Mistake> {
        let formula = Reader::new(text, &self.variables, self.language).formula()?.formula;
        let value = formula.evaluate(&self.variables.values).and_then(Datum::limited).ok();
        value.and_then(|value| value.literal()).ok_or_else(|| NO_VALUE.with(self.language, &[&text]))
    }

    pub(super) fn declare_variable(&mut self, declaration: vnast::DeclareVariable) {
        let name = declaration.called.get(self.source);
        let text = declaration.formula.get(self.source);
        let literal = self.first_value(&text);
        // Most often the quotes around a text were left out.
        let as_text = || Literal { string: Some(text.replace(char::is_control, " ")), ..Literal::default() };
        let literal = self.checked(literal).unwrap_or_else(as_text);
        let value = Datum::from(literal.clone());
        if self.variables.positions.has_exactly(&name) {
            // Several scripts may each declare it, as long as they agree.
            if self.variables.position(&name).is_some_and(|first| self.variables.values[first] != value) {
                self.report(&VARIABLE_CLASH, &[&name]);
            }
            return;
        }
        let table = self.story.functions;
        let is_taken = |symbol: &str| {
            self.functions.has_exactly(symbol) || table.lookup(&self.out, self.out.name(symbol)).is_some()
        };
        let symbol = numbered(&format!("${name}"), 1, is_taken);
        let block = table.block(&self.out);
        let variable = Variable::build(&mut self.out.inside(block), symbol.as_str(), name.as_str(), literal);
        let declared = &mut self.variables;
        declared.positions.insert(&name, declared.values.len());
        declared.symbols.push(SymbolRef::new(variable.sym_name.get(&self.out)));
        declared.values.push(value);
        declared.longest_name = declared.longest_name.max(name.len());
        declared.names.push(name);
    }

    /// A faulty condition is reported, and holds, so that the player misses no words.
    pub(super) fn condition(&mut self, text: &str) -> Formula {
        let condition = Reader::new(text, &self.variables, self.language).condition();
        self.checked(condition).unwrap_or(Formula::Constant(Datum::Truth(true)))
    }

    pub(super) fn assign(&mut self, text: &str) {
        let assignment = Reader::new(text, &self.variables, self.language).assignment();
        if let Some((position, formula)) = self.checked(assignment) {
            let value = self.emit(&formula);
            Store::build(&mut self.out, self.variables.symbols[position], value);
        }
    }

    pub(super) fn ask(&mut self, ask: vnast::Ask) {
        let position = self.variables.find(&ask.variable.get(self.source), self.language);
        let Some(position) = self.checked(position) else { return };
        let prompt = ask.prompt.get(self.source).unwrap_or_else(|| self.variables.names[position].clone());
        let mut fills = Fills::new();
        let prompt = self.marked_plain(&prompt, &mut fills);
        Ask::builder(&mut self.out, self.variables.symbols[position], prompt).fills(fills).build();
    }

    pub(super) fn emit(&mut self, formula: &Formula) -> Value {
        match formula {
            Formula::Constant(datum) => {
                let literal = datum.literal().expect("a formula that was read holds only literals");
                Constant::build(&mut self.out, literal).value.value(&self.out)
            }
            &Formula::Variable(position) => {
                let ty = self.variables.values[position].kind().ty(&self.out);
                Load::build(&mut self.out, self.variables.symbols[position], ty).value.value(&self.out)
            }
            Formula::Not(operand) => {
                let operand = self.emit(operand);
                Not::build(&mut self.out, operand).value.value(&self.out)
            }
            Formula::Binary(operator, lhs, rhs) => {
                let lhs = self.emit(lhs);
                let rhs = self.emit(rhs);
                let ty = if operator.is_arithmetic() { lhs.ty(&self.out) } else { Kind::Truth.ty(&self.out) };
                Binary::build(&mut self.out, *operator, lhs, rhs, ty).value.value(&self.out)
            }
        }
    }

    /// The text with each variable in braces spelled as it was declared, if it has any. Adds those to `fills`.
    pub(super) fn marked(&self, text: &Text, fills: &mut Fills) -> Option<Text> {
        const OPENERS: [char; 2] = ['{', '｛'];
        let declared = &self.variables;
        if declared.names.is_empty() || !text.spans().iter().any(|span| span.text.contains(OPENERS)) {
            return None;
        }
        let plain = text.plain();
        let mut cutter = Cutter::new(text);
        let mut marked = Text::new();
        let mut done = 0;
        for (start, opener) in plain.match_indices(OPENERS) {
            let inside = &plain[start + opener.len()..];
            let next_brace = inside.match_indices(['{', '｛', '}', '｝']).next();
            let Some((length, closer)) = next_brace.filter(|(_, brace)| !brace.starts_with(OPENERS)) else { continue };
            let name = &inside[..length];
            let Some(position) = declared.position(name) else {
                if let Some(near) = near_miss(name, declared.positions.names_near(name)) {
                    let remark = NEAR_VARIABLE.with(self.language, &[&name, &self.language.did_you_mean(near)]);
                    self.step.report(remark.diagnostic(Severity::Note, self.out.location()));
                }
                continue;
            };
            marked.append(&cutter.cut(done..start));
            done = start + opener.len() + length + closer.len();
            let style = cutter.cut(start + opener.len()..done).spans()[0].style;
            marked.push(&format!("{{{}}}", declared.names[position]), style);
            if !fills.contains(&declared.symbols[position]) {
                fills.push(declared.symbols[position]);
            }
        }
        marked.append(&cutter.cut(done..plain.len()));
        Some(marked)
    }

    pub(super) fn marked_plain(&self, text: &str, fills: &mut Fills) -> String {
        self.marked(&text.into(), fills).map_or_else(|| text.to_owned(), |marked| marked.plain())
    }
}
