//! Affine maps: `(d0, d1)[s0] -> (d0 * s0 + d1)`.

use std::fmt;

use hashbrown::HashMap;

use super::super::custom::CustomParameters;
use super::super::lex::Kind;
use super::super::read::{OpParser, Parsed};
use crate::core::builtin::{AffineExpr, AffineMap, AffineTerm};
use crate::core::limits;
use crate::core::spelling::ParameterPrinter;
use crate::ensure;

const SUMS: [(&str, AffineTerm); 2] = [("+", AffineTerm::Add), ("-", AffineTerm::Subtract)];
const PRODUCTS: [(&str, AffineTerm); 4] = [
    ("*", AffineTerm::Multiply),
    ("floordiv", AffineTerm::FloorDivide),
    ("ceildiv", AffineTerm::CeilDivide),
    ("mod", AffineTerm::Modulo),
];

/// Reads one expression into postfix order.
struct ExprReader<'a, 'p, 't> {
    parser: &'a mut OpParser<'p, 't>,
    names: &'a HashMap<String, AffineTerm>,
    terms: Vec<AffineTerm>,
}

impl ExprReader<'_, '_, '_> {
    fn operator(&mut self, known: &[(&str, AffineTerm)]) -> Option<AffineTerm> {
        // In `d0-1` the sign is lexed with the number.
        let lexer = &mut self.parser.reader.lexer;
        if known == SUMS && lexer.peek().kind == Kind::Number && lexer.slice(lexer.peek()).starts_with('-') {
            lexer.jump_to(lexer.peek().start as usize + 1);
            return Some(AffineTerm::Subtract);
        }
        known.iter().find(|(word, _)| self.parser.eat(word)).map(|&(_, term)| term)
    }

    fn sum(&mut self, depth: usize) -> Parsed<()> {
        self.product(depth)?;
        while let Some(operator) = self.operator(&SUMS) {
            self.product(depth)?;
            self.terms.push(operator);
        }
        Ok(())
    }

    fn product(&mut self, depth: usize) -> Parsed<()> {
        let start = self.terms.len();
        self.factor(depth)?;
        while let Some(operator) = self.operator(&PRODUCTS) {
            let is_constant_first = matches!(self.terms[start..], [AffineTerm::Constant(_)]);
            self.factor(depth)?;
            // MLIR takes `4 * d0` and `d0 * 4` for the same.
            if operator == AffineTerm::Multiply
                && is_constant_first
                && !matches!(self.terms[start + 1..], [AffineTerm::Constant(_)])
            {
                self.terms[start..].rotate_left(1);
            }
            self.terms.push(operator);
        }
        Ok(())
    }

    fn factor(&mut self, depth: usize) -> Parsed<()> {
        ensure!(depth < limits::NESTING, "{}", limits::too_deep("the parts of this expression"));
        if self.parser.eat("(") {
            self.sum(depth + 1)?;
            return self.parser.expect(")");
        }
        let term = if self.parser.eat("-") {
            self.factor(depth + 1)?;
            AffineTerm::Negate
        } else if let Some(value) = self.parser.optional_constant()? {
            AffineTerm::Constant(value)
        } else {
            let lexer = &mut self.parser.reader.lexer;
            let Some(&named) = self.names.get(lexer.slice(lexer.peek())) else {
                return Err(self.parser.expected("a dimension, a symbol or a number"));
            };
            lexer.advance();
            named
        };
        self.terms.push(term);
        Ok(())
    }
}

/// The text of an expression, and how tightly it holds together.
fn spell(term: AffineTerm, left: Option<(String, u8)>, right: Option<(String, u8)>) -> Option<(String, u8)> {
    let at_least = |(text, own): (String, u8), wanted: u8| if own < wanted { format!("({text})") } else { text };
    Some(match term {
        AffineTerm::Dimension(number) => (format!("d{number}"), 3),
        AffineTerm::Symbol(number) => (format!("s{number}"), 3),
        AffineTerm::Constant(value) => (value.to_string(), 2),
        AffineTerm::Negate => (format!("-{}", at_least(left?, 3)), 2),
        _ => {
            let (word, _) = SUMS.iter().chain(&PRODUCTS).find(|&&(_, known)| known == term)?;
            let level = u8::from(SUMS.iter().all(|&(_, sum)| sum != term));
            (at_least(left?, level) + " " + word + " " + &at_least(right?, level + 1), level)
        }
    })
}

/// As it stands between `affine_map<` and `>`.
impl fmt::Display for AffineMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names =
            |letter: char, count: u16| Vec::from_iter((0..count).map(|number| format!("{letter}{number}"))).join(", ");
        write!(f, "({})", names('d', self.dimensions))?;
        if self.symbols > 0 {
            write!(f, "[{}]", names('s', self.symbols))?;
        }
        let results = self.results.iter().map(|result| result.evaluate(spell).unwrap_or_default().0);
        write!(f, " -> ({})", Vec::from_iter(results).join(", "))
    }
}

impl CustomParameters for AffineMap {
    fn parse(parser: &mut OpParser<'_, '_>) -> Parsed<Self> {
        let dimensions = parser.list("(", ")", |parser| parser.word())?;
        let symbols = if parser.is_next("[") { parser.list("[", "]", |parser| parser.word())? } else { Vec::new() };
        let count = |names: &[String]| {
            u16::try_from(names.len()).map_err(|_| "a map has at most 65,535 dimensions, and as many symbols")
        };
        let mut map = Self { dimensions: count(&dimensions)?, symbols: count(&symbols)?, results: Vec::new() };
        let mut names = HashMap::new();
        for (name, term) in dimensions
            .into_iter()
            .zip((0..).map(AffineTerm::Dimension))
            .chain(symbols.into_iter().zip((0..).map(AffineTerm::Symbol)))
        {
            ensure!(names.insert(name.clone(), term).is_none(), "`{name}` is named twice in this map");
        }
        parser.expect("->")?;
        map.results = parser.list("(", ")", |parser| {
            let mut reader = ExprReader { parser, names: &names, terms: Vec::new() };
            reader.sum(0)?;
            Ok(AffineExpr(reader.terms))
        })?;
        Ok(map)
    }

    fn print(&self, printer: &mut ParameterPrinter<'_, '_>) {
        printer.text(self);
    }
}
