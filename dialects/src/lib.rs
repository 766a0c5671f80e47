//! The dialects that come with irloom, each behind the cargo feature of its name.

#[cfg(feature = "calico")]
pub mod calico;
#[cfg(feature = "input")]
pub mod input;
#[cfg(feature = "renpy")]
pub mod renpy;
#[cfg(feature = "vnast")]
pub mod vnast;
#[cfg(feature = "vnmodel")]
pub mod vnmodel;

use irloom::Registry;

/// A registry with every dialect whose feature is on, and their steps.
pub fn registry() -> Registry {
    let dialects = [
        #[cfg(feature = "calico")]
        calico::dialect(),
        #[cfg(feature = "input")]
        input::dialect(),
        #[cfg(feature = "vnast")]
        vnast::dialect(),
        #[cfg(feature = "vnmodel")]
        vnmodel::dialect(),
        #[cfg(feature = "renpy")]
        renpy::dialect(),
    ];
    dialects.into_iter().fold(Registry::new(), Registry::with_dialect)
}
