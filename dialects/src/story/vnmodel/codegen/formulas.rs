//! Reading a formula. A name may hold spaces, signs and the words of operators, so the declared names guide the reading.

use super::variables::Declared;
use crate::story::common::language::{Language, Mistake};
use crate::story::common::prose::is_han;
use crate::story::common::text::{clean_name, excerpt, is_space, narrowed, quoted, trim};
use crate::story::vnmodel::formula::{Datum, Formula, NOT_RANK};
use crate::story::vnmodel::messages::*;
use crate::story::vnmodel::number::Number;
use crate::story::vnmodel::variable_ops::{DEEPEST_FORMULA, Kind, Operator};

/// A spelling comes before any other that starts it.
const OPERATORS: [(Operator, &str); 12] = [
    (Operator::AtLeast, ">= ≥ 大于等于 大於等於 不小于 不小於"),
    (Operator::AtMost, "<= ≤ 小于等于 小於等於 不大于 不大於"),
    (Operator::Unequal, "!= <> ≠ 不等于 不等於"),
    (Operator::Equal, "== = 等于 等於"),
    (Operator::Greater, "> 大于 大於"),
    (Operator::Less, "< 小于 小於"),
    (Operator::Add, "+"),
    (Operator::Subtract, "-"),
    (Operator::Multiply, "*"),
    (Operator::Divide, "/"),
    (Operator::And, "and && 并且 並且 而且 且 和 与 與"),
    (Operator::Or, "or || 或者 或"),
];
const NOT: &str = "not ! 非 不是 不";
const TRUTHS: [(bool, &str); 2] = [(true, "true yes 真 是"), (false, "false no 假 否")];

/// A formula that has been checked.
pub(super) struct Typed {
    pub(super) formula: Formula,
    pub(super) kind: Kind,
    depth: usize,
}

impl Typed {
    fn constant(datum: Datum) -> Self {
        Self { kind: datum.kind(), formula: Formula::Constant(datum), depth: 1 }
    }
}

impl Kind {
    pub(super) fn in_words(self, language: Language) -> &'static str {
        language.pick(match self {
            Self::Number => ["a number", "数字", "數字"],
            Self::Text => ["text", "文字", "文字"],
            Self::Truth => ["true or false", "真假值", "真假值"],
        })
    }
}

fn is_letter(c: char) -> bool {
    c == '_' || c.is_alphanumeric() && !is_han(c)
}

/// What follows the first of these words that the text starts with, in any letter case or width.
fn after_any<'t>(text: &'t str, words: &str) -> Option<&'t str> {
    words.split(' ').find_map(|word| {
        let mut rest = text.trim_start_matches(is_space).chars();
        let is_there =
            word.chars().all(|wanted| rest.next().is_some_and(|c| narrowed(c).eq_ignore_ascii_case(&wanted)));
        let goes_on = word.ends_with(is_letter) && rest.as_str().starts_with(is_letter);
        (is_there && !goes_on).then_some(rest.as_str())
    })
}

fn operator_at(text: &str) -> Option<(Operator, &str)> {
    OPERATORS.iter().find_map(|&(operator, words)| Some((operator, after_any(text, words)?)))
}

/// Whether a value could end between these two texts.
fn is_boundary(before: &str, after: &str) -> bool {
    let is_in_word = before.ends_with(is_letter) && after.starts_with(is_letter);
    !is_in_word && (trim(after).is_empty() || after_any(after, ")").is_some() || operator_at(after).is_some())
}

pub(super) struct Reader<'a> {
    declared: &'a Declared,
    language: Language,
    whole: &'a str,
    rest: &'a str,
    nesting: usize,
}

impl<'a> Reader<'a> {
    pub(super) fn new(text: &'a str, declared: &'a Declared, language: Language) -> Self {
        Self { declared, language, whole: text, rest: text, nesting: 0 }
    }

    pub(super) fn formula(&mut self) -> Result<Typed, Mistake> {
        let typed = self.binding_at_least(0)?;
        if trim(self.rest).is_empty() { Ok(typed) } else { Err(self.unreadable()) }
    }

    pub(super) fn condition(&mut self) -> Result<Formula, Mistake> {
        match self.formula()? {
            Typed { formula, kind: Kind::Truth, .. } => Ok(formula),
            Typed { kind, .. } => Err(NO_CONDITION.with(self.language, &[&self.whole, &kind.in_words(self.language)])),
        }
    }

    /// The variable that is changed, and its new value.
    pub(super) fn assignment(&mut self) -> Result<(usize, Formula), Mistake> {
        let no_assignment = || NO_ASSIGNMENT.with(self.language, &[&self.whole]);
        let (target, value) = self.whole.split_once(['=', '＝']).ok_or_else(no_assignment)?;
        let target = trim(target);
        let (name, sign) = target.split_at(target.floor_char_boundary(target.len().saturating_sub(1)));
        let is_compound = self.declared.position(target).is_none();
        let operator =
            operator_at(sign).map(|found| found.0).filter(|operator| is_compound && operator.is_arithmetic());
        let name = if operator.is_some() { name } else { target };
        if trim(name).is_empty() {
            return Err(no_assignment());
        }
        let position = self.declared.find(name, self.language)?;
        let old = self.variable(position);
        let held = old.kind;
        self.rest = value;
        let mut new = self.formula()?;
        if let Some(operator) = operator {
            new = self.combined(operator, old, new)?;
        }
        if new.kind != held {
            let [held, given] = [held, new.kind].map(|kind| kind.in_words(self.language));
            return Err(OTHER_KIND.with(self.language, &[&trim(name), &held, &given]));
        }
        Ok((position, new.formula))
    }

    fn unreadable(&self) -> Mistake {
        match trim(self.rest) {
            "" => UNFINISHED_FORMULA.with(self.language, &[&self.whole]),
            rest => UNREADABLE_FORMULA.with(self.language, &[&self.whole, &excerpt(rest.chars())]),
        }
    }

    fn too_deep(&self) -> Mistake {
        FORMULA_TOO_DEEP.with(self.language, &[&DEEPEST_FORMULA])
    }

    fn variable(&self, position: usize) -> Typed {
        Typed { formula: Formula::Variable(position), kind: self.declared.values[position].kind(), depth: 1 }
    }

    fn above(&self, depth: usize, formula: Formula, kind: Kind) -> Result<Typed, Mistake> {
        if depth < DEEPEST_FORMULA { Ok(Typed { formula, kind, depth: depth + 1 }) } else { Err(self.too_deep()) }
    }

    fn combined(&self, operator: Operator, lhs: Typed, rhs: Typed) -> Result<Typed, Mistake> {
        let Some(kind) = operator.result(lhs.kind).filter(|_| lhs.kind == rhs.kind) else {
            let [left, right] = [lhs.kind, rhs.kind].map(|kind| kind.in_words(self.language));
            let kinds = self.language.format(["{0} with {1}", "{0}和{1}", "{0}和{1}"], &[&left, &right]);
            return Err(MIXED_KINDS.with(self.language, &[&self.whole, &operator.sign(), &kinds]));
        };
        let depth = lhs.depth.max(rhs.depth);
        self.above(depth, Formula::Binary(operator, lhs.formula.into(), rhs.formula.into()), kind)
    }

    fn binding_at_least(&mut self, rank: u8) -> Result<Typed, Mistake> {
        self.nesting += 1;
        if self.nesting > DEEPEST_FORMULA {
            return Err(self.too_deep());
        }
        let mut lhs = self.value()?;
        while let Some((operator, rest)) = operator_at(self.rest).filter(|(operator, _)| operator.rank() >= rank) {
            self.rest = rest;
            let rhs = self.binding_at_least(operator.rank() + 1)?;
            lhs = self.combined(operator, lhs, rhs)?;
        }
        self.nesting -= 1;
        Ok(lhs)
    }

    /// Takes one of these words, if it comes next.
    fn eat(&mut self, words: &str) -> bool {
        let rest = after_any(self.rest, words);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    /// Each way to part what is left after a value, the shortest value first.
    fn splits(&self) -> impl DoubleEndedIterator<Item = (&'a str, &'a str)> + use<'a> {
        // Room for the spaces that a writer may double, and for names that are not declared.
        let text = self.rest;
        let reach = text.floor_char_boundary(2 * self.declared.longest_name + 100);
        let ends = (1..=reach).filter(move |&at| text.is_char_boundary(at));
        ends.map(move |at| text.split_at(at)).filter(|(before, after)| is_boundary(before, after))
    }

    fn value(&mut self) -> Result<Typed, Mistake> {
        self.rest = self.rest.trim_start_matches(is_space);
        let named = self.splits().rev().find_map(|(name, rest)| Some((self.declared.position(name)?, rest)));
        if let Some((position, rest)) = named {
            self.rest = rest;
            return Ok(self.variable(position));
        }
        if let Some((inside, rest)) = quoted(self.rest) {
            self.rest = rest;
            return Ok(Typed::constant(Datum::Text(inside.replace(char::is_control, " "))));
        }
        if self.eat("(") {
            let inner = self.binding_at_least(0)?;
            return if self.eat(")") { Ok(inner) } else { Err(self.unreadable()) };
        }
        if self.eat(NOT) {
            let operand = self.binding_at_least(NOT_RANK + 1)?;
            if operand.kind != Kind::Truth {
                return Err(
                    MIXED_KINDS.with(self.language, &[&self.whole, &"not", &operand.kind.in_words(self.language)])
                );
            }
            return self.above(operand.depth, Formula::Not(operand.formula.into()), Kind::Truth);
        }
        for operator in [Operator::Subtract, Operator::Add] {
            if self.eat(operator.sign()) {
                let operand = self.binding_at_least(u8::MAX)?;
                return match operand.formula {
                    Formula::Constant(Datum::Number(number)) if operator == Operator::Subtract => {
                        Ok(Typed::constant(Datum::Number(number.negated())))
                    }
                    _ => self.combined(operator, Typed::constant(Datum::Number(Number::default())), operand),
                };
            }
        }
        self.word()
    }

    /// A number, a truth, or else a name that is not declared.
    fn word(&mut self) -> Result<Typed, Mistake> {
        let starts_word = self.rest.starts_with(|c: char| c.is_alphanumeric() || "._．".contains(c));
        let (word, rest) = self.splits().next().filter(|_| starts_word).ok_or_else(|| self.unreadable())?;
        let truth = TRUTHS.iter().find(|(_, words)| after_any(word, words) == Some(""));
        let narrow: String = word.chars().map(|c| if c == '。' { '.' } else { narrowed(c) }).collect();
        let datum = match (truth, narrow.parse()) {
            (Some(&(truth, _)), _) => Datum::Truth(truth),
            (_, Ok(number)) => Datum::Number(number),
            _ if narrow.starts_with(|c: char| c.is_ascii_digit()) => return Err(self.unreadable()),
            _ => return Err(self.declared.unknown(&clean_name(word), self.language)),
        };
        if datum.literal().is_none() {
            return Err(NO_VALUE.with(self.language, &[&word]));
        }
        self.rest = rest;
        Ok(Typed::constant(datum))
    }
}
