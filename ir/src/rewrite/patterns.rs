use std::fmt;

use super::{Rewriter, Rules};
use crate::core::{Ir, Op, OpSet};

pub(super) type Rewrite = dyn Fn(Op, &mut Rewriter<'_>) -> Option<()> + Send + Sync;

/// An op's `patterns(...)`, each with its name, as the derive puts them into its definition.
#[derive(Debug)]
pub struct CanonicalPatterns(pub &'static [(&'static str, Pattern)]);

type Pattern = fn(Op, &mut Rewriter<'_>) -> Option<()>;

/// A set of patterns. Those for one op are tried in the order in which they were added.
#[derive(Default)]
pub struct Patterns {
    all: Vec<(&'static str, Box<Rewrite>)>,
    /// By an op's serial number.
    by_op: Vec<Vec<usize>>,
    pub(super) rules: Vec<Rules>,
    pub(super) is_canonical: bool,
}

impl Patterns {
    /// No patterns. The driver still erases dead ops.
    pub fn new() -> Self {
        Self::default()
    }

    /// What `--canonicalize` runs: each op's [`Fold`](crate::interfaces::Fold), the `patterns(...)` of its definition, and then
    /// the rules of its dialect.
    pub fn canonical() -> Self {
        Self { is_canonical: true, ..Self::default() }
    }

    /// Adds a pattern for an op, or for each op of an [`op_set!`](crate::op_set). Messages call it by its function's name.
    #[must_use]
    pub fn with<T: OpSet, F: Fn(T, &mut Rewriter<'_>) -> Option<()> + Send + Sync + 'static>(
        mut self,
        pattern: F,
    ) -> Self {
        let mut definitions = Vec::new();
        T::definitions(&mut definitions);
        for serial in definitions.into_iter().map(|definition| definition.serial()) {
            self.by_op.resize(self.by_op.len().max(serial + 1), Vec::new());
            self.by_op[serial].push(self.all.len());
        }
        let name = std::any::type_name::<F>().trim_end_matches("::{{closure}}");
        self.all.push((
            name.rsplit("::").next().unwrap_or(name),
            Box::new(move |op, rewriter| pattern(op.cast(rewriter)?, rewriter)),
        ));
        self
    }

    /// Adds rules. They are tried after the patterns that are functions; in a conversion, before them.
    #[must_use]
    pub fn with_rules(mut self, rules: Rules) -> Self {
        self.rules.push(rules);
        self
    }

    /// The patterns for `op`, each with its name.
    #[inline]
    pub(super) fn of<'p>(&'p self, ir: &Ir, op: Op) -> impl Iterator<Item = (&'static str, &'p Rewrite)> + use<'p> {
        let definition = op.definition(ir);
        let listed =
            definition.filter(|_| self.is_canonical).and_then(|definition| definition.patterns?.downcast_ref());
        let own = listed.map_or(&[][..], |&CanonicalPatterns(patterns)| patterns).iter();
        let added =
            definition.and_then(|definition| self.by_op.get(definition.serial())).map_or(&[][..], Vec::as_slice);
        added
            .iter()
            .map(|&index| (self.all[index].0, &*self.all[index].1))
            .chain(own.map(|(name, pattern)| (*name, pattern as &Rewrite)))
    }
}

impl fmt::Debug for Patterns {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.all.iter().map(|(name, _)| name)).entries(&self.rules).finish()
    }
}
