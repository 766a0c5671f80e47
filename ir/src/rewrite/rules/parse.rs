//! From tokens to trees. Patterns, conditions and results share one grammar.

use hashbrown::HashMap;
use typed_arena::Arena;

use super::lex::{Kind, Token, tokens};
use super::text::{Fault, Span};
use crate::core::diagnostic::count;
use crate::terms::Sort;

/// How deep brackets may nest in a rule.
const NESTING: usize = 32;

pub(super) type Parsed<T> = Result<T, Fault>;

#[derive(Debug)]
pub(super) struct Tree<'a> {
    pub(super) shape: Shape<'a>,
    pub(super) span: Span,
}

#[derive(Debug)]
pub(super) enum Shape<'a> {
    Value(&'a str),
    Word(&'a str),
    Int(i128),
    Float(f64),
    Attribute(&'a str),
    Call(Call<'a>),
    Unary(&'a str, &'a Tree<'a>),
    Binary(&'a Tree<'a>, Token<'a>, &'a Tree<'a>),
    /// `tree: type`
    Typed(&'a Tree<'a>, &'a Tree<'a>),
    /// `%name = tree`
    Named(&'a str, &'a Tree<'a>),
}

/// `name<attributes>(operands)`
#[derive(Debug)]
pub(super) struct Call<'a> {
    pub(super) name: &'a Tree<'a>,
    pub(super) attributes: Vec<(Option<Token<'a>>, &'a Tree<'a>)>,
    pub(super) operands: Vec<&'a Tree<'a>>,
}

type Rows<'a> = Vec<Vec<&'a Tree<'a>>>;

/// `for $a, $b in (x, y), (z, w)`
pub(super) struct Family<'a> {
    pub(super) names: Vec<&'a str>,
    pub(super) rows: Rows<'a>,
}

pub(super) struct ParsedRule<'a> {
    pub(super) name: Option<&'a str>,
    pub(super) span: Span,
    /// What the last `dialect` line before it named.
    pub(super) dialect: Option<Token<'a>>,
    pub(super) pattern: &'a Tree<'a>,
    pub(super) result: &'a Tree<'a>,
    pub(super) condition: Option<&'a Tree<'a>>,
    pub(super) widths: Vec<u32>,
    pub(super) families: Vec<Family<'a>>,
}

/// From the loosest to the tightest, as in Rust.
const PRECEDENCE: [&[&str]; 9] = [
    &["||"],
    &["&&"],
    &["==", "!=", "u<", "u<=", "u>", "u>=", "s<", "s<=", "s>", "s>="],
    &["|"],
    &["^"],
    &["&"],
    &["<<", "u>>", "s>>"],
    &["+", "-"],
    &["*", "/", "u/", "s/", "u%", "s%"],
];

pub(super) struct Parser<'a> {
    arena: &'a Arena<Tree<'a>>,
    tokens: Vec<Token<'a>>,
    at: usize,
    depth: usize,
    dialect: Option<Token<'a>>,
    lists: HashMap<&'a str, Rows<'a>>,
}

impl<'a> Parser<'a> {
    pub(super) fn new(arena: &'a Arena<Tree<'a>>, text: &'a str) -> Self {
        Self { arena, tokens: tokens(text), at: 0, depth: 0, dialect: None, lists: HashMap::new() }
    }

    /// The next rule. After a fault it goes on at the next line that is indented no further than the faulty rule.
    pub(super) fn next_rule(&mut self) -> Option<Parsed<ParsedRule<'a>>> {
        while self.peek().kind != Kind::End {
            let start = self.at;
            match self.statement() {
                Ok(None) => {}
                Ok(Some(rule)) => return Some(Ok(rule)),
                Err(fault) => {
                    let indent = self.tokens[start].indent.unwrap_or_default();
                    self.at = self.at.max(start + 1);
                    while self.peek().kind != Kind::End && self.peek().indent.is_none_or(|next| next > indent) {
                        self.at += 1;
                    }
                    return Some(Err(fault));
                }
            }
        }
        None
    }

    /// A predicate's `name(arguments)`, and what it implies.
    pub(super) fn declaration(mut self) -> Parsed<(&'a Tree<'a>, Option<&'a Tree<'a>>)> {
        let head = self.expression()?;
        let promise = if self.eat("implies") { Some(self.expression()?) } else { None };
        if self.peek().kind == Kind::End { Ok((head, promise)) } else { Err(self.expected("`implies` or nothing")) }
    }

    fn statement(&mut self) -> Parsed<Option<ParsedRule<'a>>> {
        self.depth = 0;
        let is_before_word = self.ahead(1).kind == Kind::Word;
        if is_before_word && self.eat("dialect") {
            self.dialect = Some(self.bump());
        } else if is_before_word && self.eat("list") {
            let name = self.bump().text;
            self.expect("=")?;
            let rows = self.rows()?;
            self.lists.insert(name, rows);
        } else {
            return self.rule().map(Some);
        }
        Ok(None)
    }

    fn rule(&mut self) -> Parsed<ParsedRule<'a>> {
        let first = self.peek();
        let has_name = first.kind == Kind::Word && self.ahead(1).text == ":";
        self.at += if has_name { 2 } else { 0 };
        let pattern = self.expression()?;
        self.expect("=>")?;
        let result = self.expression()?;
        let name = has_name.then_some(first.text);
        let (condition, widths, families) = (None, Vec::new(), Vec::new());
        let mut rule =
            ParsedRule { name, span: first.span, dialect: self.dialect, pattern, result, condition, widths, families };
        loop {
            if rule.condition.is_none() && self.eat("if") {
                rule.condition = Some(self.expression()?);
            } else if self.eat("at") {
                rule.widths.extend(self.separated(Self::width)?);
            } else if self.eat("for") {
                rule.families.push(self.family()?);
            } else if self.peek().indent.is_some() || self.peek().kind == Kind::End {
                return Ok(ParsedRule { span: self.since(first.span), ..rule });
            } else {
                return Err(self.expected("`if`, `at`, `for` or the end of the line"));
            }
        }
    }

    fn width(&mut self) -> Parsed<u32> {
        match self.peek().text.parse() {
            Ok(width @ 1..=Sort::WIDEST_TYPE) => {
                self.at += 1;
                Ok(width)
            }
            _ => Err(self.expected(&format!("a width from 1 to {}", Sort::WIDEST_TYPE))),
        }
    }

    fn family(&mut self) -> Parsed<Family<'a>> {
        let names = self.separated(|parser| match parser.peek().text.starts_with('$') {
            true => Ok(parser.bump().text),
            false => Err(parser.expected("a name such as `$op`")),
        })?;
        self.expect("in")?;
        let start = self.peek().span;
        let rows = self.rows()?;
        match rows.iter().find(|row| row.len() != names.len()) {
            Some(row) => {
                Err(self.since(start).fault(format!("this gives {} to {}", count(row.len(), "item"), names.join(", "))))
            }
            None => Ok(Family { names, rows }),
        }
    }

    fn rows(&mut self) -> Parsed<Rows<'a>> {
        let start = self.at;
        let groups = self.separated(|parser| {
            if let Some(rows) = parser.lists.get(parser.peek().text).cloned() {
                parser.at += 1;
                Ok(rows)
            } else if parser.eat("(") {
                let row = parser.separated(Self::expression)?;
                parser.expect(")")?;
                Ok(vec![row])
            } else {
                Ok(vec![vec![parser.expression()?]])
            }
        })?;
        if groups.iter().map(Vec::len).sum::<usize>() > super::rule::MOST_VARIANTS {
            return Err(self.tokens[start].span.fault(super::rule::too_many_variants()));
        }
        match self.tokens[start..self.at].iter().find(|token| token.text.starts_with('$')) {
            Some(token) => Err(token.span.fault(format!("`{}` cannot stand in a list", token.text))),
            None => Ok(groups.concat()),
        }
    }

    fn separated<T>(&mut self, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn expression(&mut self) -> Parsed<&'a Tree<'a>> {
        self.binary(0)
    }

    fn binary(&mut self, loosest: usize) -> Parsed<&'a Tree<'a>> {
        let mut left = self.unary()?;
        while self.peek().kind == Kind::Mark
            && let Some(level) = PRECEDENCE.iter().position(|marks| marks.contains(&self.peek().text))
            && level >= loosest
        {
            let operator = self.bump();
            let right = self.binary(level + 1)?;
            left = self.tree(Shape::Binary(left, operator, right), left.span);
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<&'a Tree<'a>> {
        let first = self.peek();
        if self.depth == NESTING {
            return Err(first.span.fault(format!("a rule may nest at most {NESTING} levels deep")));
        }
        self.depth += 1;
        let mut tree = if self.eat("-") || self.eat("~") || self.eat("!") {
            let operand = self.unary()?;
            let shape = match (first.text, &operand.shape) {
                ("-", Shape::Int(value)) => Shape::Int(value.wrapping_neg()),
                ("-", Shape::Float(value)) => Shape::Float(-value),
                _ => Shape::Unary(first.text, operand),
            };
            self.tree(shape, first.span)
        } else {
            self.primary()?
        };
        while self.eat(":") {
            let start = self.peek().span;
            self.eat("!");
            if self.peek().kind != Kind::Word {
                return Err(self.expected("a type"));
            }
            let name = self.bump().text;
            tree = self.tree(Shape::Typed(tree, self.tree(Shape::Word(name), start)), first.span);
        }
        self.depth -= 1;
        Ok(tree)
    }

    fn primary(&mut self) -> Parsed<&'a Tree<'a>> {
        if self.eat("(") {
            let inner = self.expression()?;
            return self.expect(")").map(|()| inner);
        }
        if matches!(self.peek().kind, Kind::Mark | Kind::End) {
            return Err(self.expected("an op, a `%value`, a constant or a number"));
        }
        let token = self.bump();
        let shape = match token.kind {
            Kind::Value if self.eat("=") => Shape::Named(token.text, self.unary()?),
            Kind::Value => Shape::Value(token.text),
            Kind::Attribute => Shape::Attribute(token.text),
            Kind::Number => {
                number(token.text).ok_or_else(|| token.span.fault(format!("`{}` is no number", token.text)))?
            }
            _ if self.peek().span.start == token.span.end && matches!(self.peek().text, "<" | "(") => {
                Shape::Call(self.call(token)?)
            }
            _ if self.peek().indent.is_none() && self.peek().text == "(" => Shape::Call(self.call(token)?),
            _ => Shape::Word(token.text),
        };
        Ok(self.tree(shape, token.span))
    }

    fn call(&mut self, name: Token<'a>) -> Parsed<Call<'a>> {
        let name = self.tree(Shape::Word(name.text), name.span);
        let mut attributes = Vec::new();
        if self.eat("<") {
            attributes = self.separated(|parser| {
                let key = if parser.ahead(1).text == "=" { Some(parser.bump()) } else { None };
                parser.at += usize::from(key.is_some());
                Ok((key, parser.expression()?))
            })?;
            self.expect(">")?;
        }
        self.expect("(")?;
        let operands = if self.peek().text == ")" { Vec::new() } else { self.separated(Self::expression)? };
        self.expect(")")?;
        Ok(Call { name, attributes, operands })
    }

    fn tree(&self, shape: Shape<'a>, start: Span) -> &'a Tree<'a> {
        self.arena.alloc(Tree { shape, span: self.since(start) })
    }

    fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.at - 1].span)
    }

    fn ahead(&self, distance: usize) -> Token<'a> {
        self.tokens[(self.at + distance).min(self.tokens.len() - 1)]
    }

    fn peek(&self) -> Token<'a> {
        self.ahead(0)
    }

    fn bump(&mut self) -> Token<'a> {
        self.at += 1;
        self.tokens[self.at - 1]
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_there = self.peek().text == text;
        self.at += usize::from(is_there);
        is_there
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    fn expected(&self, wanted: &str) -> Fault {
        let Token { text, span, kind, .. } = self.peek();
        if kind == Kind::End {
            return span.fault(format!("expected {wanted}, but the text ends"));
        }
        let fault = span.fault(format!("expected {wanted}, not `{text}`"));
        match text {
            "<" | ">" | ">>" | "%" => {
                fault.with_help(format!("write `u{text}` for unsigned numbers, or `s{text}` for signed ones"))
            }
            _ if kind == Kind::Value => fault.with_help("an op's operands stand in parentheses, as in `add(%x, 1)`"),
            _ => fault,
        }
    }
}

fn number(text: &str) -> Option<Shape<'static>> {
    let digits = text.replace('_', "");
    let whole = match digits.strip_prefix("0x") {
        Some(hex) => u128::from_str_radix(hex, 16),
        None if digits.contains(['.', 'e', 'E']) => return digits.parse().ok().map(Shape::Float),
        None => digits.parse(),
    };
    whole.ok().map(|whole| Shape::Int(whole.cast_signed()))
}
