//! Limits on what a module expands to. A few words of input can ask for gigabytes.

use std::sync::atomic::{AtomicU64, Ordering};

/// Code reaches everything with 32-bit distances.
pub(super) const MAX_SIZE: u64 = (1 << 31) - (1 << 24);
/// Of code and data that must be written out, with their padding. Variables that start as zero take no room.
pub(super) const MAX_CONTENT: u64 = 256 << 20;
/// Of addresses in globals.
pub(super) const MAX_ADDRESSES: usize = 1 << 23;

/// How many members of large arrays and structs all functions together hold as values. Each becomes instructions.
#[derive(Default)]
pub(crate) struct MemberBudget(AtomicU64);

impl MemberBudget {
    const FREE: u64 = 16;
    const TOTAL: u64 = 1 << 21;

    #[inline]
    pub(crate) fn spend(&self, count: u64) -> Result<(), String> {
        if count <= Self::FREE {
            return Ok(());
        }
        self.0.fetch_add(count, Ordering::Relaxed);
        self.check()
    }

    pub(super) fn check(&self) -> Result<(), String> {
        irloom::ensure!(
            self.0.load(Ordering::Relaxed) <= Self::TOTAL,
            "the arrays and structs that the module holds as values pass the limit of {} members; keep them in memory",
            Self::TOTAL
        );
        Ok(())
    }
}
