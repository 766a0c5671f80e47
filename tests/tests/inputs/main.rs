//! Any input: files as people save them, the limits, and what fuzzing has found.
#![cfg(all(feature = "calico", feature = "stories"))]

mod deep;
mod documents;
#[cfg(target_os = "linux")]
mod limits;
mod regressions;
mod saved_text;
#[path = "../stories/support.rs"]
mod stories_support;
