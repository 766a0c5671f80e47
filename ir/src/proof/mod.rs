//! Proving rules: that wherever one fires, its result does what the matched op did.

mod claim;
mod conflicts;
mod sampling;
mod smt;
mod z3;

use std::time::Duration;

use rayon::prelude::*;

use self::claim::Claim;
use self::z3::Z3;
use crate::core::{Context, Diagnostic, Diagnostics};
use crate::rewrite::Rules;
use crate::rewrite::rules::rule::{Rule, Variant};
use crate::rewrite::rules::trial::Trials;
use crate::terms::{Bits, Term};

/// How rules are checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Prover {
    /// The program `z3` proves them. It has this long for each question.
    Z3(Duration),
    /// Every input is tried where there are at most 2^18, and otherwise edge values and seeded random ones. This proves
    /// nothing about wide types.
    Sampling,
}

/// What came of checking rules.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Proofs {
    /// How many rules passed. The variants of one count once.
    pub passed: usize,
    /// How many are wrong, or could not be proved.
    pub failed: usize,
    /// An error for each of those, and for rules that undo each other. A warning for each rule that never fires.
    pub messages: Diagnostics,
}

/// Values for variables, by their ids. Those that are left out may be anything.
type Model = hashbrown::HashMap<u32, Bits>;

enum Answer {
    Possible(Model),
    Impossible,
    /// With the reason.
    Unknown(String),
}

/// Looks for values that make a boolean term true.
trait Search {
    fn find(&mut self, goal: Term<'_>) -> Answer;
}

/// The value of a term in a model, where each variable that it leaves out is zero.
fn value_in(term: Term<'_>, model: &Model) -> Bits {
    let value = term.replacing(|part| {
        let bits = model.get(&part.id).copied().unwrap_or_default();
        matches!(part.kind(), crate::terms::Kind::Variable(_)).then(|| part.terms.constant(bits, part.sort()))
    });
    value.as_constant().expect("a term without variables is a constant")
}

impl Prover {
    /// The time that [`Prover::z3`] gives each question.
    pub const TIME_LIMIT: Duration = Duration::from_secs(30);

    /// The solver, with the usual time limit.
    ///
    /// # Errors
    /// If it is not installed. The message says how to install it.
    pub fn z3() -> Result<Self, Diagnostic> {
        z3::check_installed().map(|()| Self::Z3(Self::TIME_LIMIT))
    }

    fn search(self) -> Box<dyn Search> {
        match self {
            Self::Z3(limit) => Box::new(Z3::new(limit)),
            Self::Sampling => Box::new(sampling::Sampling),
        }
    }

    /// Checks each rule at each of its types, on all cores.
    ///
    /// # Panics
    /// If the rules were read in another context.
    pub fn prove(self, context: &Context, rules: &Rules) -> Proofs {
        rules.check_context(context);
        let families: Vec<&[Variant]> = rules.variants().chunk_by(|first, second| first.rule == second.rule).collect();
        let check = |variants: &&[Variant]| {
            let (rule, search) = (&rules.rules()[variants[0].rule], &mut *self.search());
            let failure = prove_rule(context, rule, variants, search).err();
            let conflict =
                if failure.is_none() { conflicts::find(context, rules, variants, search, self) } else { None };
            (failure, conflict)
        };
        let mut proofs = Proofs::default();
        for (failure, conflict) in families.par_iter().map(check).collect::<Vec<_>>() {
            proofs.failed += usize::from(failure.is_some());
            proofs.passed += usize::from(failure.is_none());
            let is_new = |conflict: &Diagnostic| proofs.messages.iter().all(|known| known.message != conflict.message);
            let conflict = conflict.filter(is_new);
            proofs.messages.extend(failure.or(conflict));
        }
        proofs
    }

    /// Checks the rules of each of the context's dialects.
    pub fn prove_dialects(self, context: &Context) -> Proofs {
        let mut all = Proofs::default();
        for dialect in context.registry().dialects() {
            let proofs = match Rules::of_dialect(context, dialect) {
                Ok(rules) => self.prove(context, &rules),
                Err(messages) => Proofs { passed: 0, failed: messages.len(), messages },
            };
            all.passed += proofs.passed;
            all.failed += proofs.failed;
            all.messages.extend(proofs.messages);
        }
        all
    }
}

fn prove_rule(context: &Context, rule: &Rule, variants: &[Variant], search: &mut dyn Search) -> Result<(), Diagnostic> {
    let (terms, trials) = (crate::terms::Terms::default(), &mut Trials::new(context));
    // `index` and `i64` ask the same question.
    let mut settled = hashbrown::HashSet::new();
    let not_proved =
        |why: String| Diagnostic::error(rule.location, format!("the rule `{}` is not proved: {why}", rule.name));
    for variant in variants {
        for typing in &variant.typings {
            for claim in Claim::all(&terms, trials, variant, typing).map_err(not_proved)? {
                if claim.is_broken.is_false() || !settled.insert(claim.is_broken.id) {
                    continue;
                }
                match search.find(claim.is_broken) {
                    Answer::Impossible => {}
                    Answer::Possible(model) if value_in(claim.is_broken, &model) == 1 => {
                        let wrong = Diagnostic::error(rule.location, format!("the rule `{}` is wrong", rule.name));
                        return Err(claim
                            .counterexample(context, &model)
                            .into_iter()
                            .fold(wrong, Diagnostic::with_help));
                    }
                    Answer::Possible(_) => {
                        return Err(not_proved("it relies on a value that its ops' meanings leave open".into()));
                    }
                    Answer::Unknown(why) => {
                        return Err(not_proved(why).with_help(format!("this was with {}", claim.setting(context))));
                    }
                }
            }
        }
    }
    Ok(())
}
