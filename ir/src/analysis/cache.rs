use std::any::{Any, TypeId};
use std::sync::{Arc, PoisonError};

use super::DominatorTree;
use crate::core::{Ir, Region};

/// Facts about a region that [`Ir::analysis`] computes once and keeps until an edit outdates them.
pub trait Analysis: Any + Send + Sync {
    /// It depends only on blocks and the branches between them, so other edits leave it good.
    const CONTROL_FLOW_ONLY: bool = false;

    /// Computes it.
    fn compute(ir: &Ir, region: Region) -> Self;
}

impl Analysis for DominatorTree {
    const CONTROL_FLOW_ONLY: bool = true;

    fn compute(ir: &Ir, region: Region) -> Self {
        Self::new(ir, region)
    }
}

impl Ir {
    /// The analysis `A` of `region`, from the cache if no edit since can have changed it.
    ///
    /// Passes need not say what they preserve: the IR counts its own edits.
    #[track_caller]
    pub fn analysis<A: Analysis>(&self, region: Region) -> Arc<A> {
        let revision = if A::CONTROL_FLOW_ONLY { self.control_flow_revision() } else { self.revision() };
        let lock = || self.analyses.lock().unwrap_or_else(PoisonError::into_inner);
        let known = lock()
            .get(&TypeId::of::<A>())
            .filter(|results| results.0 == revision)
            .and_then(|results| results.1.get(&region).cloned());
        known.and_then(|known| known.downcast().ok()).unwrap_or_else(|| {
            // Not under the lock: one analysis may ask for another.
            let analysis = Arc::new(A::compute(self, region));
            let mut cache = lock();
            let (made_at, results) = cache.entry(TypeId::of::<A>()).or_default();
            if std::mem::replace(made_at, revision) != revision {
                results.clear();
            }
            results.insert(region, analysis.clone());
            analysis
        })
    }
}
