//! Formulas and transitions as Python. `irloom` in it is the module that `export/runtime.rpy` defines.

use irloom::prelude::*;

use super::generator::Generator;
use crate::story::game;
use crate::story::renpy::export::script::python_string;
use crate::story::renpy::ops::Fill;
use crate::story::vnast::Transition;
use crate::story::vnmodel::Variable;
use crate::story::vnmodel::formula::{Datum, Formula};
use crate::story::vnmodel::variable_ops::Kind;

pub(super) fn constant(datum: &Datum) -> String {
    match datum {
        Datum::Number(number) => format!("irloom.Number(\"{number}\")"),
        Datum::Text(text) => python_string(text),
        Datum::Truth(truth) => if *truth { "True" } else { "False" }.to_owned(),
    }
}

/// An effect that every engine has. Absent if it takes no time.
pub(super) fn transition(transition: &Transition) -> Option<String> {
    let time = transition.duration().filter(|time| !time.is_zero())?;
    let half = (time / Decimal::TWO).normalize();
    Some(match transition.name() {
        "flash" => format!("Fade({half}, 0, {half}, color=\"#ffffff\")"),
        "shake" => format!("irloom.shake({time})"),
        name if name == transition.effect => name.to_owned(),
        "fade" => format!("Fade({half}, 0, {half})"),
        "dissolve" => format!("Dissolve({time})"),
        "move" => format!("MoveTransition({time})"),
        wipe => format!("CropMove({time}, \"{wipe}\")"),
    })
}

impl Generator<'_> {
    /// The place of an op, as a Python string.
    pub(super) fn place(&self, op: Op) -> String {
        python_string(&game::place(op, self.source, self.language))
    }

    pub(super) fn variable(&self, variable: Attr<SymbolRef<Variable>>) -> &str {
        &self.catalogue.variables[self.variables.position(variable.get(self.source))]
    }

    /// The formula that `user` is given.
    pub(super) fn expression(&self, operand: Item, user: Op) -> String {
        let formula = self.variables.formula(operand, self.source);
        let python = formula.written(&|leaf| match leaf {
            Formula::Variable(position) => self.catalogue.variables[*position].clone(),
            Formula::Constant(datum) => constant(datum),
            _ => unreachable!("it is a leaf"),
        });
        if formula.can_fail() { format!("irloom.checked(lambda: {python}, {})", self.place(user)) } else { python }
    }

    pub(super) fn fills(&self, shown: Attr<Vec<SymbolRef<Variable>>>) -> Vec<Fill> {
        let fill = |variable| {
            let position = self.variables.position(variable);
            let name = &self.catalogue.variables[position];
            // Python would write a truth with a capital.
            let is_truth = self.variables.initial[position].kind() == Kind::Truth;
            Fill {
                mark: self.variables.mark(position),
                field: if is_truth { format!("irloom.truths.{name}") } else { name.clone() },
            }
        };
        shown.get(self.source).into_iter().map(fill).collect()
    }
}
