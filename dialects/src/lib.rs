//! The dialects that come with irloom, each behind the cargo feature of its name.

#[cfg(feature = "calico")]
pub mod calico;
#[cfg(feature = "standard")]
pub mod standard;
#[cfg(feature = "input")]
mod story;
#[cfg(all(feature = "calico", feature = "standard"))]
pub mod to_calico;

#[cfg(feature = "input")]
pub use story::input;
#[cfg(feature = "player")]
pub use story::player;
#[cfg(feature = "renpy")]
pub use story::renpy;
#[cfg(feature = "vnast")]
pub use story::vnast;
#[cfg(feature = "vnmodel")]
pub use story::vnmodel;
#[cfg(feature = "web")]
pub use story::web;

use irloom::Registry;

/// A registry with every dialect whose feature is on, and their steps.
pub fn registry() -> Registry {
    let dialects = [
        #[cfg(all(feature = "calico", not(feature = "standard")))]
        calico::dialect(),
        #[cfg(all(feature = "calico", feature = "standard"))]
        calico::dialect().with_step(to_calico::step()),
        #[cfg(feature = "input")]
        input::dialect(),
        #[cfg(feature = "vnast")]
        vnast::dialect(),
        #[cfg(all(feature = "vnmodel", not(feature = "web")))]
        vnmodel::dialect(),
        #[cfg(feature = "web")]
        vnmodel::dialect().with_step(web::step()),
        #[cfg(feature = "renpy")]
        renpy::dialect(),
    ];
    #[cfg(feature = "standard")]
    let dialects = dialects.into_iter().chain(standard::dialects());
    dialects.into_iter().fold(Registry::new(), Registry::with_dialect)
}
