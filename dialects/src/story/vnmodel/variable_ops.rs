//! Variables, and the formulas that are made of them.
//!
//! A formula is a tree of ops that stands right before the op that uses it, so each engine can write it as one
//! expression. A division by zero, or a number of over 1,000 digits, gives a fault. That stops the story once a `store`, a
//! `branch` or an `offer` is given it, but `and` and `or` ignore their right side when the left one decides.

use std::collections::HashMap;

use irloom::prelude::*;

use super::ops::{Function, Menu, Story};

/// How deep a formula may nest. Python's parser stops not far past this.
pub(crate) const DEEPEST_FORMULA: usize = 80;

/// An exact decimal number.
#[derive(Type, Clone, Copy, Debug)]
#[ty(name = "vnmodel.number")]
pub struct NumberType;

/// Text without styles.
#[derive(Type, Clone, Copy, Debug)]
#[ty(name = "vnmodel.string")]
pub struct StringType;

/// True or false.
#[derive(Type, Clone, Copy, Debug)]
#[ty(name = "vnmodel.truth")]
pub struct TruthType;

irloom::constraint!(pub Storable, "a number, a string or a truth", |context, ty| Kind::of(ty, context).is_some());

/// What a variable holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Number,
    Text,
    Truth,
}

impl Kind {
    fn of(ty: Type, context: &Context) -> Option<Self> {
        [Self::Number, Self::Text, Self::Truth].into_iter().find(|kind| kind.ty(context) == ty)
    }

    pub(crate) fn ty(self, context: &Context) -> Type {
        match self {
            Self::Number => NumberType.intern(context),
            Self::Text => StringType.intern(context),
            Self::Truth => TruthType.intern(context),
        }
    }
}

/// A value as a script gives it. It has exactly one of its fields.
#[derive(Attribute, Clone, Debug, Default, PartialEq, Eq)]
#[attribute(name = "vnmodel.literal", verify = Literal::check)]
#[syntax("[number $number] [string $string] [truth $truth]")]
#[non_exhaustive]
pub struct Literal {
    /// A number.
    pub number: Option<Decimal>,
    /// Text.
    pub string: Option<String>,
    /// True or false.
    pub truth: Option<bool>,
}

/// What a `vnmodel.binary` does.
#[derive(Attribute, Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[attribute(name = "vnmodel.operator")]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Operator {
    /// Adds numbers, or joins strings.
    Add,
    /// Subtracts.
    Subtract,
    /// Multiplies.
    Multiply,
    /// Divides, and rounds to 12 places, half to even.
    Divide,
    /// Compares two values of any one type.
    Equal,
    /// The opposite of that.
    Unequal,
    /// Compares numbers.
    Less,
    /// Compares numbers.
    AtMost,
    /// Compares numbers.
    Greater,
    /// Compares numbers.
    AtLeast,
    /// Both are true.
    And,
    /// At least one is true.
    Or,
}

/// A value of the whole story, which is saved with the game. It stands among the functions.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnmodel.variable", inside(Story))]
#[syntax("$sym_name called $called = $initial")]
#[non_exhaustive]
pub struct Variable {
    /// Its name in the IR.
    pub sym_name: SymbolName,
    /// The writer's name for it. A text that lists it under `fills` shows its value in place of `{name}`.
    pub called: Attr<String>,
    /// Its first value, which gives it its type.
    pub initial: Attr<Literal>,
}

/// A value that never changes.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnmodel.constant", inside(Function), infer = |op, ir| Some(op.literal.get(ir).kind().ty(ir)))]
#[syntax("$literal")]
#[non_exhaustive]
pub struct Constant {
    /// The value.
    pub literal: Attr<Literal>,
    /// The same.
    pub value: Output<Storable>,
}

/// The value of a variable.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnmodel.load", inside(Function), verify = |op, ir| holds(op.variable, op.value.ty(ir), *op, ir))]
#[syntax("$variable : type($value)")]
#[non_exhaustive]
pub struct Load {
    /// The variable.
    pub variable: Attr<SymbolRef<Variable>>,
    /// Its value.
    pub value: Output<Storable>,
}

/// Computes with two values of one type.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnmodel.binary", inside(Function), same_type(lhs, rhs), verify = Binary::check)]
#[syntax("$operator $lhs, $rhs : type($lhs) -> type($value)")]
#[non_exhaustive]
pub struct Binary {
    /// What it does.
    pub operator: Attr<Operator>,
    /// The left side.
    pub lhs: Operand<Storable>,
    /// The right side.
    pub rhs: Operand<Storable>,
    /// The result.
    pub value: Output<Storable>,
}

/// True for false, and false for true.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnmodel.not", inside(Function))]
#[syntax("$operand")]
#[non_exhaustive]
pub struct Not {
    /// A truth.
    pub operand: Operand<TruthType>,
    /// Its opposite.
    pub value: Output<TruthType>,
}

/// Gives a variable a new value.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnmodel.store", inside(Function), verify = |op, ir| holds(op.variable, op.value.ty(ir), *op, ir))]
#[syntax("$variable = $value : type($value)")]
#[non_exhaustive]
pub struct Store {
    /// The variable.
    pub variable: Attr<SymbolRef<Variable>>,
    /// Its new value.
    pub value: Operand<Storable>,
}

/// The player types a variable's value. An empty answer keeps the old one, and one of another type is asked for again.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnmodel.ask", inside(Function))]
#[syntax("$variable asking $prompt [fills $fills]")]
#[non_exhaustive]
pub struct Ask {
    /// The variable.
    pub variable: Attr<SymbolRef<Variable>>,
    /// The question.
    pub prompt: Attr<String>,
    /// The variables that the question shows.
    pub fills: Attr<Vec<SymbolRef<Variable>>>,
}

/// Goes to one of two blocks.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnmodel.branch", is(Terminator), inside(Function))]
#[syntax("$condition, $then, $otherwise")]
#[non_exhaustive]
pub struct Branch {
    /// Which.
    pub condition: Operand<TruthType>,
    /// Where it goes if that is true.
    pub then: Successor,
    /// Where it goes if that is false.
    pub otherwise: Successor,
}

/// Puts a condition on one option of the menu that follows.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnmodel.offer", inside(Function), verify = Offer::check)]
#[syntax("$option if $condition")]
#[non_exhaustive]
pub struct Offer {
    /// The option's position, from 0.
    pub option: Attr<u32>,
    /// It is offered only if this is true.
    pub condition: Operand<TruthType>,
}

irloom::op_set! {
    /// What a formula is made of.
    pub(crate) enum Term { Constant, Load, Binary, Not }
}

irloom::op_set! {
    /// What is given a formula.
    enum User { Store, Branch, Offer }
}

impl Literal {
    pub(crate) fn kind(&self) -> Kind {
        match self {
            Self { number: Some(_), .. } => Kind::Number,
            Self { string: Some(_), .. } => Kind::Text,
            _ => Kind::Truth,
        }
    }

    fn check(&self, _: &Context) -> Result<(), Diagnostic> {
        let given = [self.number.is_some(), self.string.is_some(), self.truth.is_some()];
        ensure!(given.into_iter().filter(|&is_given| is_given).count() == 1, "a literal has exactly one value");
        ensure!(!self.string.as_ref().is_some_and(|text| text.contains(char::is_control)), "a string is one line");
        Ok(())
    }
}

impl Operator {
    /// The kind of its result, if it works on values of this kind.
    pub(crate) fn result(self, operands: Kind) -> Option<Kind> {
        match (self, operands) {
            (Self::Add | Self::Subtract | Self::Multiply | Self::Divide, Kind::Number) | (Self::Add, Kind::Text) => {
                Some(operands)
            }
            (Self::Less | Self::AtMost | Self::Greater | Self::AtLeast, Kind::Number)
            | (Self::And | Self::Or, Kind::Truth)
            | (Self::Equal | Self::Unequal, _) => Some(Kind::Truth),
            _ => None,
        }
    }
}

fn holds(variable: Attr<SymbolRef<Variable>>, ty: Type, user: Op, ir: &Ir) -> Result<(), Diagnostic> {
    let held = variable.get(ir).resolve(ir, user).map(|variable| variable.initial.get(ir).kind().ty(ir));
    ensure!(held.is_none_or(|held| held == ty), "its variable has another type than `{}`", ty.display(ir));
    Ok(())
}

impl Binary {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let result = Kind::of(self.lhs.ty(ir), ir).and_then(|operands| self.operator.get(ir).result(operands));
        let result =
            result.ok_or_else(|| format!("its operator does not work on `{}`", self.lhs.ty(ir).display(ir)))?;
        ensure!(result.ty(ir) == self.value.ty(ir), "its result is a `{}`", result.ty(ir).display(ir));
        Ok(())
    }
}

impl Offer {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let mut later = std::iter::successors(self.next(ir), |op| op.next(ir));
        let next = later.find(|op| !op.is::<Term>(ir) && !op.has(ir, Trait::Metadata));
        let option = self.option.get(ir);
        let is_in_order = match next.and_then(|next| next.cast::<Offer>(ir)) {
            Some(next) => option < next.option.get(ir),
            None => next
                .and_then(|next| next.cast::<Menu>(ir))
                .is_some_and(|menu| (option as usize) < menu.options.count(ir)),
        };
        ensure!(is_in_order, "it must stand before a menu that has this option, in the order of the options");
        Ok(())
    }
}

/// Checks that each formula of a block is a tree, and stands right before what uses it.
pub(super) fn check_formulas(block: Block, ir: &Ir) -> Result<(), Diagnostic> {
    let rule = "each value is used once, by the op that its formula stands before";
    // How deep each value that is still unused nests.
    let mut unused: HashMap<Value, usize> = HashMap::new();
    for op in block.ops(ir).filter(|op| !op.has(ir, Trait::Metadata)) {
        let is_term = op.is::<Term>(ir);
        if is_term || op.is::<User>(ir) {
            let mut depth = 1;
            for operand in op.operands(ir) {
                depth = depth.max(1 + operand.as_value().and_then(|value| unused.remove(&value)).ok_or(rule)?);
            }
            ensure!(!is_term || depth <= DEEPEST_FORMULA, "a formula nests at most {DEEPEST_FORMULA} deep");
            unused.extend(op.results(ir).map(|value| (value, depth)));
        }
        ensure!(is_term || unused.is_empty(), "{rule}");
    }
    Ok(())
}
