//! Arguments and results that are passed in a special way.

use irloom::prelude::*;

use super::types::{Ptr, check_align, is_first_class};

/// How a narrow integer result is widened to 32 bits.
#[derive(Attribute, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "calico.extension")]
#[non_exhaustive]
pub enum Extension {
    /// With its sign.
    Signext,
    /// With zeros.
    Zeroext,
}

/// The ways to pass an argument other than as it is.
#[derive(Attribute, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "calico.passing_mode")]
#[non_exhaustive]
pub enum PassingMode {
    /// A narrow integer, widened to 32 bits with its sign.
    Signext,
    /// A narrow integer, widened to 32 bits with zeros.
    Zeroext,
    /// A pointer to memory that is copied onto the stack. The callee gets the copy's address.
    Byval,
    /// A pointer to memory for the result, which also comes back in `rax`.
    Sret,
}

/// An argument that is passed in a special way.
#[derive(Attribute, Clone, Copy, Debug, PartialEq, Eq)]
#[attribute(name = "calico.arg")]
#[syntax("$index $mode [$pointee] [align $align]")]
#[non_exhaustive]
pub struct Passing {
    /// Its position, from 0.
    pub index: u32,
    /// How.
    pub mode: PassingMode,
    /// For `byval` and `sret`, what the pointer points to.
    pub pointee: Option<Type>,
    /// For `byval`, the copy's alignment; the type's own if absent.
    pub align: Option<u32>,
}

impl Passing {
    /// The argument at `index`, without a pointee or an alignment yet.
    pub fn new(index: u32, mode: PassingMode) -> Self {
        Self { index, mode, pointee: None, align: None }
    }
}

pub(super) fn check_passing(
    ir: &Ir,
    passing: &[Passing],
    argument: impl Fn(usize) -> Option<Type>,
    extension: Option<Extension>,
    result: Option<Type>,
) -> Result<(), Diagnostic> {
    ensure!(passing.is_sorted_by(|a, b| a.index < b.index), "`passing` must name its arguments in order, each once");
    for &Passing { index, mode, pointee, align } in passing {
        let ty = argument(index as usize).ok_or_else(|| format!("there is no argument {index}"))?;
        let fits = match mode {
            PassingMode::Signext | PassingMode::Zeroext => ty.int_width().is_some() && pointee.is_none(),
            PassingMode::Byval | PassingMode::Sret => {
                ty.is::<Ptr>(ir) && pointee.is_some_and(|pointee| is_first_class(ir, pointee))
            }
        };
        ensure!(
            fits,
            "argument {index}: `signext` and `zeroext` need an integer; `byval` and `sret`, a pointer and its pointee"
        );
        check_align(align)?;
    }
    ensure!(
        extension.is_none() || result.is_some_and(|result| result.int_width().is_some()),
        "only an integer result can be extended"
    );
    Ok(())
}
