//! Running one pattern, within a limit on rewrites.

use hashbrown::HashMap;

use super::Rewriter;
use crate::core::{Diagnostic, Location, Op};

/// How many rewrites a run may make: this many for each op, and a few for any size.
const REWRITES_PER_OP: usize = 32;
const SPARE_REWRITES: usize = 1000;

/// Counts rewrites, and stops a run that would not end.
pub(super) struct Budget {
    limit: usize,
    pub(super) spent: usize,
    /// Only late rewrites are counted by name: they are the ones that go round.
    late: HashMap<String, usize>,
}

impl Budget {
    pub(super) fn for_ops(count: usize) -> Self {
        Self { limit: count * REWRITES_PER_OP + SPARE_REWRITES, spent: 0, late: HashMap::new() }
    }

    /// Runs a pattern, and returns whether it changed the IR.
    pub(super) fn run(
        &mut self,
        name: &str,
        rewriter: &mut Rewriter<'_>,
        pattern: impl FnOnce(Op, &mut Rewriter<'_>) -> Option<()>,
    ) -> Result<bool, Diagnostic> {
        let (before, place) = (rewriter.revision(), rewriter.location());
        let outer = rewriter.rewrite_began;
        rewriter.rewrite_began = outer.or(Some(before));
        let claims = pattern(rewriter.root(), rewriter).is_some();
        rewriter.rewrite_began = outer;
        if rewriter.revision() == before {
            return if claims {
                Err(Diagnostic::error(place, format!("the pattern `{name}` claims success, but changed nothing")))
            } else {
                Ok(false)
            };
        }
        self.spent += 1;
        if self.spent > self.limit / 2 {
            *self.late.entry_ref(name).or_default() += 1;
        }
        if self.spent <= self.limit {
            return Ok(claims || rewriter.root().is_erased(rewriter));
        }
        Err(self.exhausted(place))
    }

    #[cold]
    fn exhausted(&self, place: Location) -> Diagnostic {
        let mut busiest: Vec<_> = self.late.iter().map(|(name, count)| (std::cmp::Reverse(count), name)).collect();
        busiest.sort_unstable();
        let names: Vec<_> = busiest.iter().take(4).map(|(_, name)| format!("`{name}`")).collect();
        Diagnostic::error(
            place,
            format!(
                "rewriting did not end within the limit of {} rewrites; the busiest patterns are {}",
                self.limit,
                names.join(", ")
            ),
        )
    }
}
