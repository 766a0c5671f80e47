//! Which flags a step and its options may take.

use irloom::pipeline::{Step, StepOption};

/// The flags that `ir-opt` has of its own. A step works in `ir-opt` and `vn` alike, so both keep them free.
pub(crate) const FIXED: [&str; 20] = [
    "allow-unregistered-dialect",
    "completions",
    "dialect-definition",
    "dialect-docs",
    "help",
    "load-dialect",
    "mlir-print-op-generic",
    "output",
    "print-ir-after-all",
    "print-locations",
    "print-op-generic",
    "searchpath",
    "split-input-file",
    "statistics",
    "threads",
    "timing",
    "verbose",
    "verify-diagnostics",
    "verify-each",
    "version",
];

/// A flag that means something else already.
pub(crate) struct Clash<'a> {
    pub(crate) flag: &'a str,
    /// The step that has it; `None` if a program has.
    pub(crate) owner: Option<&'a Step>,
}

/// The first flag of `step` that is fixed or belongs to one of the `earlier` steps.
///
/// Steps may share an option, if they agree on whether it has a value.
pub(crate) fn first_clash<'a>(step: &'a Step, earlier: &'a [Step]) -> Option<Clash<'a>> {
    let clash = |flag: &'a str, has_value: Option<bool>| {
        let disagrees = |option: &StepOption| option.name() == flag && Some(option.value_name().is_some()) != has_value;
        let owner = earlier.iter().find(|other| other.name() == flag || other.options().iter().any(disagrees));
        let is_own_name = has_value.is_some() && flag == step.name();
        (owner.is_some() || is_own_name || FIXED.contains(&flag)).then_some(Clash { flag, owner })
    };
    let of_option = |option: &'a StepOption| clash(option.name(), Some(option.value_name().is_some()));
    clash(step.name(), None).or_else(|| step.options().iter().find_map(of_option))
}
