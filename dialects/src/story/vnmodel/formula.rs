//! Formulas as trees, and what they compute.

use std::collections::HashMap;
use std::fmt;

use irloom::prelude::*;
use serde::Serialize;

use super::number::Number;
use super::ops::Story;
use super::variable_ops::{Kind, Literal, Operator, Term, Variable};
use crate::story::common::regions::members;

/// In characters, as the value is shown. Without these, a loop that squares or doubles would exhaust the memory.
pub(crate) const LONGEST_NUMBER: usize = 1000;
pub(crate) const LONGEST_TEXT: usize = 10_000;

/// The value of a variable or a formula.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Datum {
    Number(Number),
    Text(String),
    Truth(bool),
}

/// Why a formula has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    DivisionByZero,
    TooLong,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Formula {
    Constant(Datum),
    /// Its position among the story's variables.
    Variable(usize),
    Not(Box<Formula>),
    Binary(Operator, Box<Formula>, Box<Formula>),
}

impl Datum {
    pub(crate) fn kind(&self) -> Kind {
        match self {
            Self::Number(_) => Kind::Number,
            Self::Text(_) => Kind::Text,
            Self::Truth(_) => Kind::Truth,
        }
    }

    pub(crate) fn is_true(&self) -> bool {
        *self == Self::Truth(true)
    }

    /// Itself, unless it is past the limits. Each computed number is held to them, and each text that is stored.
    pub(crate) fn limited(self) -> Result<Self, Fault> {
        match &self {
            Self::Number(number) if number.is_longer_than(LONGEST_NUMBER) => Err(Fault::TooLong),
            Self::Text(text) if text.chars().count() > LONGEST_TEXT => Err(Fault::TooLong),
            _ => Ok(self),
        }
    }

    /// Absent for a number with more digits than the IR holds.
    pub(super) fn literal(&self) -> Option<Literal> {
        let mut literal = Literal::default();
        match self {
            Self::Number(number) => literal.number = Some(Decimal::from_str_exact(&number.to_string()).ok()?),
            Self::Text(text) => literal.string = Some(text.clone()),
            Self::Truth(truth) => literal.truth = Some(*truth),
        }
        Some(literal)
    }
}

impl From<Literal> for Datum {
    fn from(literal: Literal) -> Self {
        match literal {
            Literal { number: Some(number), .. } => Self::Number(number.into()),
            Literal { string: Some(text), .. } => Self::Text(text),
            Literal { truth, .. } => Self::Truth(truth == Some(true)),
        }
    }
}

impl fmt::Display for Datum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => f.write_str(text),
            Self::Truth(truth) => truth.fmt(f),
        }
    }
}

impl Operator {
    /// The operands must be of a kind that it works on.
    pub(crate) fn apply(self, lhs: &Datum, rhs: &Datum) -> Result<Datum, Fault> {
        let truth = match (self, lhs, rhs) {
            (_, Datum::Number(lhs), Datum::Number(rhs)) if self.is_arithmetic() => {
                let number = match self {
                    Self::Add => lhs.plus(rhs),
                    Self::Subtract => lhs.plus(&rhs.negated()),
                    Self::Multiply => lhs.times(rhs),
                    _ => lhs.divided_by(rhs).ok_or(Fault::DivisionByZero)?,
                };
                return Datum::Number(number).limited();
            }
            _ if self.is_arithmetic() => return Ok(Datum::Text(format!("{lhs}{rhs}"))),
            (Self::Equal, ..) => lhs == rhs,
            (Self::Unequal, ..) => lhs != rhs,
            (Self::Less, ..) => lhs < rhs,
            (Self::AtMost, ..) => lhs <= rhs,
            (Self::Greater, ..) => lhs > rhs,
            (Self::AtLeast, ..) => lhs >= rhs,
            (Self::And, ..) => lhs.is_true() && rhs.is_true(),
            _ => lhs.is_true() || rhs.is_true(),
        };
        Ok(Datum::Truth(truth))
    }

    /// Only these can give a fault.
    pub(crate) fn is_arithmetic(self) -> bool {
        matches!(self, Self::Add | Self::Subtract | Self::Multiply | Self::Divide)
    }

    /// How a script writes it, as Python does too.
    pub(crate) fn sign(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Equal => "==",
            Self::Unequal => "!=",
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Greater => ">",
            Self::AtLeast => ">=",
            Self::And => "and",
            Self::Or => "or",
        }
    }

    /// The higher, the tighter it binds.
    pub(super) fn rank(self) -> u8 {
        match self {
            Self::Or => 0,
            Self::And => 1,
            Self::Add | Self::Subtract => 4,
            Self::Multiply | Self::Divide => 5,
            _ => COMPARISON_RANK,
        }
    }
}

pub(super) const NOT_RANK: u8 = 2;
pub(super) const COMPARISON_RANK: u8 = 3;

impl Formula {
    pub(crate) fn evaluate(&self, values: &[Datum]) -> Result<Datum, Fault> {
        match self {
            Self::Constant(datum) => Ok(datum.clone()),
            Self::Variable(index) => Ok(values[*index].clone()),
            Self::Not(operand) => Ok(Datum::Truth(!operand.evaluate(values)?.is_true())),
            Self::Binary(operator, lhs, rhs) => match (operator, lhs.evaluate(values)?) {
                (Operator::And, decided @ Datum::Truth(false)) | (Operator::Or, decided @ Datum::Truth(true)) => {
                    Ok(decided)
                }
                (_, lhs) => operator.apply(&lhs, &rhs.evaluate(values)?),
            },
        }
    }

    /// Itself and all its parts.
    pub(crate) fn parts(&self) -> impl Iterator<Item = &Formula> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            match next {
                Self::Not(operand) => pending.push(operand),
                Self::Binary(_, lhs, rhs) => pending.extend([&**rhs, &**lhs]),
                _ => {}
            }
            Some(next)
        })
    }

    pub(crate) fn can_fail(&self) -> bool {
        self.parts().any(|part| matches!(part, Self::Binary(operator, ..) if operator.is_arithmetic()))
    }

    pub(crate) fn variables(&self) -> impl Iterator<Item = usize> {
        self.parts().filter_map(|part| if let Self::Variable(index) = part { Some(*index) } else { None })
    }

    /// As text, with no more parentheses than it needs. `leaf` writes a constant or a variable.
    pub(crate) fn written(&self, leaf: &dyn Fn(&Formula) -> String) -> String {
        let operand = |operand: &Formula, least_rank: u8| match operand {
            Self::Binary(operator, ..) if operator.rank() < least_rank => format!("({})", operand.written(leaf)),
            Self::Not(_) if NOT_RANK < least_rank => format!("({})", operand.written(leaf)),
            _ => operand.written(leaf),
        };
        match self {
            Self::Not(inner) => format!("not {}", operand(inner, COMPARISON_RANK + 1)),
            Self::Binary(operator, lhs, rhs) => {
                // Python would read `a == b == c` as two comparisons.
                let left_rank = operator.rank() + u8::from(operator.rank() == COMPARISON_RANK);
                format!("{} {} {}", operand(lhs, left_rank), operator.sign(), operand(rhs, operator.rank() + 1))
            }
            _ => leaf(self),
        }
    }
}

/// A stretch of a text that shows variables.
pub(crate) enum Piece<'t> {
    Words(&'t str),
    Variable(usize),
}

/// The variables of a story, by position.
pub(crate) struct Variables {
    pub(crate) ops: Vec<Variable>,
    pub(crate) names: Vec<String>,
    pub(crate) initial: Vec<Datum>,
    positions: HashMap<Name, usize>,
}

impl Variables {
    pub(crate) fn of(ir: &Ir) -> Self {
        let ops: Vec<Variable> = members(Story::of(ir).functions.region(ir), ir).collect();
        Self {
            names: ops.iter().map(|op| op.called.get(ir)).collect(),
            initial: ops.iter().map(|op| op.initial.get(ir).into()).collect(),
            positions: ops.iter().map(|op| op.sym_name.get(ir)).zip(0..).collect(),
            ops,
        }
    }

    pub(crate) fn position(&self, variable: SymbolRef<Variable>) -> usize {
        self.positions[&variable.name()]
    }

    /// The formula that gives an operand of verified IR.
    pub(crate) fn formula(&self, operand: Item, ir: &Ir) -> Formula {
        let inner = |operand: Item| Box::new(self.formula(operand, ir));
        let term = operand.as_value().and_then(|value| value.defining_op(ir)).and_then(|op| op.cast(ir));
        match term.expect("the verifier has seen that it is a formula") {
            Term::Constant(constant) => Formula::Constant(constant.literal.get(ir).into()),
            Term::Load(load) => Formula::Variable(self.position(load.variable.get(ir))),
            Term::Not(not) => Formula::Not(inner(not.operand.raw(ir))),
            Term::Binary(op) => Formula::Binary(op.operator.get(ir), inner(op.lhs.raw(ir)), inner(op.rhs.raw(ir))),
        }
    }

    /// A formula as a writer would type it.
    pub(crate) fn describe(&self, formula: &Formula) -> String {
        formula.written(&|leaf| match leaf {
            Formula::Variable(index) => self.names[*index].clone(),
            Formula::Constant(Datum::Text(text)) => format!("“{text}”"),
            Formula::Constant(datum) => datum.to_string(),
            _ => unreachable!("it is a leaf"),
        })
    }

    /// What stands for a variable in a text.
    pub(crate) fn mark(&self, position: usize) -> String {
        format!("{{{}}}", self.names[position])
    }

    /// The text, parted at the marks of these variables.
    pub(crate) fn pieces<'t>(&self, text: &'t str, fills: &[SymbolRef<Variable>]) -> Vec<Piece<'t>> {
        let positions: Vec<usize> = fills.iter().map(|&variable| self.position(variable)).collect();
        let marks: Vec<String> = positions.iter().map(|&position| self.mark(position)).collect();
        let mut pieces = Vec::new();
        for (words, mark) in split_at_marks(text, &marks) {
            if !words.is_empty() {
                pieces.push(Piece::Words(words));
            }
            pieces.extend(mark.map(|mark| Piece::Variable(positions[mark])));
        }
        pieces
    }
}

/// Each stretch of words, with the position in `marks` of the mark that ends it. A mark starts with a brace.
pub(crate) fn split_at_marks<'t>(text: &'t str, marks: &[String]) -> Vec<(&'t str, Option<usize>)> {
    let mut stretches = Vec::new();
    let mut start = 0;
    if !marks.is_empty() {
        for (at, _) in text.match_indices('{') {
            if let Some(found) = marks.iter().position(|mark| at >= start && text[at..].starts_with(mark.as_str())) {
                stretches.push((&text[start..at], Some(found)));
                start = at + marks[found].len();
            }
        }
    }
    stretches.push((&text[start..], None));
    stretches
}
