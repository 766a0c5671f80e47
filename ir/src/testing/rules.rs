//! The test for a dialect's rules.

use std::io::Write;

use crate::core::{Context, Registry};
use crate::proof::Prover;
use crate::rewrite::Rules;

/// Proves the rules of one dialect with z3, and checks that each can fire and that none undo each other.
///
/// Without z3 it only tries inputs, as [`Prover::Sampling`] does, and says so on standard error.
///
/// # Panics
/// With a counterexample for each wrong rule, or with what else is amiss; also if the dialect has no rules.
#[track_caller]
pub fn check_rules(registry: Registry, dialect: &str) {
    let context = Context::new(registry);
    let known = context.registry().dialect(dialect).unwrap_or_else(|| panic!("there is no dialect `{dialect}`"));
    let rules = Rules::of_dialect(&context, known).unwrap_or_else(|faults| panic!("\n{}", faults.render(&context)));
    assert!(rules.iter().len() > 0, "the dialect `{dialect}` has no rules; list them in its `dialect!`");
    let prover = Prover::z3().unwrap_or_else(|missing| {
        let advice = missing.notes.first().map_or("", |note| &note.message);
        // `eprintln!` would be hidden when the test passes.
        _ = writeln!(
            std::io::stderr(),
            "note: the rules of `{dialect}` are not proved, because z3 is missing. They were tried on every input at \
            narrow widths, and on edge values at wide ones. For proofs, {advice}."
        );
        Prover::Sampling
    });
    let messages = prover.prove(&context, &rules).messages;
    assert!(messages.is_empty(), "\n{}", messages.render(&context));
}
