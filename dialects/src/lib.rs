//! The dialects that come with irloom, each behind the cargo feature of its name.

#[cfg(feature = "calico")]
pub mod calico;

use irloom::Registry;

/// A registry with every dialect whose feature is on, and their steps.
pub fn registry() -> Registry {
    let dialects = [
        #[cfg(feature = "calico")]
        calico::dialect(),
    ];
    dialects.into_iter().fold(Registry::new(), Registry::with_dialect)
}
