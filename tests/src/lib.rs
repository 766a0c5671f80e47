//! What the test suites and benchmarks share. The dialects here use only the public API, as an outside crate does.

#![allow(missing_debug_implementations, reason = "it is not published")]

#[cfg(feature = "standard")]
#[allow(missing_docs, reason = "the book explains it")]
#[path = "../../book/examples/arrays.rs"]
pub mod arrays;
pub mod book;
#[cfg(unix)]
pub mod browser;
#[allow(missing_docs, reason = "the book explains it")]
#[path = "../../book/examples/bytes.rs"]
pub mod bytes;
pub mod fuzz;
pub mod odd;
pub mod programs;
#[allow(missing_docs, reason = "the book explains it")]
#[path = "../../book/examples/toy.rs"]
pub mod toy;
#[cfg(feature = "calico")]
#[allow(missing_docs, reason = "the book explains it")]
#[path = "../../book/examples/toy_lowering.rs"]
pub mod toy_lowering;
pub mod workloads;

/// Every dialect of irloom, and those of the tests.
pub fn registry() -> irloom::Registry {
    let registry = irloom_dialects::registry().with_dialect(odd::dialect()).with_dialect(toy::dialect());
    #[cfg(feature = "standard")]
    let registry = registry.with_dialect(arrays::dialect());
    #[cfg(feature = "calico")]
    let registry = registry.with_step(toy_lowering::step());
    registry
}

/// Compiles the README's code.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;
