//! What a value is while the interpreter runs.

use std::rc::Rc;

use irloom::prelude::*;

use super::super::func::Func;
use super::super::scalar::{Format, Scalar};
use super::buffer::View;

#[derive(Clone)]
pub(super) enum Datum {
    Number(Scalar),
    /// The op at this place gave no defined number. That is a fault only once the program relies on it.
    Poison(Location),
    View(Rc<View>),
    Function(Func),
}

impl Datum {
    pub(super) fn index(number: i64) -> Self {
        Self::Number(Scalar::new(i128::from(number).cast_unsigned(), Format::Int(64)))
    }

    pub(super) fn misfit(&self) -> Diagnostic {
        match self {
            Self::Poison(origin) => Diagnostic::from("this relies on a number that is not defined")
                .with_note(*origin, "it comes from here, where an operand is out of range"),
            _ => "the interpreter knows only memrefs, functions, integers of up to 128 bits, `f16`, `bf16`, `f32` and `f64`".into(),
        }
    }

    pub(super) fn number(&self) -> Result<Scalar, Diagnostic> {
        if let Self::Number(number) = self { Ok(*number) } else { Err(self.misfit()) }
    }

    pub(super) fn view(&self) -> Result<&Rc<View>, Diagnostic> {
        if let Self::View(view) = self { Ok(view) } else { Err(self.misfit()) }
    }
}
