//! A dialect of bytes, with meanings, a predicate and rules.

use irloom::prelude::*;
use irloom::rules::{Computed, Inputs, Meaning};

/// The unsigned quotient. It traps on zero.
#[derive(Operation, Clone, Copy)]
#[op(name = "bytes.div", implements(Meaning))]
#[syntax("$lhs, $rhs")]
pub struct Div {
    pub lhs: Operand<I8>,
    pub rhs: Operand<I8>,
    pub quotient: Output<I8>,
}

// ANCHOR: meaning
impl Meaning for Div {
    fn meaning<'t>(&self, _: &Ir, inputs: &Inputs<'t>) -> Option<Computed<'t>> {
        Some(Computed::new(inputs[0].udiv(inputs[1])).traps_if(inputs[1].is(0)))
    }
}
// ANCHOR_END: meaning

/// Reads a decimal digit.
#[derive(Operation, Clone, Copy)]
#[op(name = "bytes.digit")]
pub struct Digit {
    pub digit: Output<I8>,
}

// ANCHOR: predicate
pub fn dialect() -> Dialect {
    let rules = irloom::rules!("digit_is_small: div(%x, C) => 0 if C u>= 10 && is_digit(%x)");
    irloom::dialect!("bytes", "Bytes.", ops: [Div, Digit], rules: [rules])
        .with_predicate("is_digit(%x) implies %x u< 10", |ir, items| items[0].defined_by::<Digit>(ir).is_some())
}
// ANCHOR_END: predicate
