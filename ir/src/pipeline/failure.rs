//! How a pass can stop.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::core::Diagnostics;
use crate::core::graph::BodyIsLent;

pub(super) enum Failure {
    Refused(Diagnostics),
    Panicked(String),
    /// A local pass wanted to read a function that another thread may be editing.
    ReadOtherBody,
}

/// Runs a pass, and turns its panic into a failure.
pub(super) fn catching(pass: impl FnOnce() -> Result<(), Diagnostics>) -> Result<(), Failure> {
    let payload = match catch_unwind(AssertUnwindSafe(pass)) {
        Ok(result) => return result.map_err(Failure::Refused),
        Err(payload) => payload,
    };
    if payload.is::<BodyIsLent>() {
        return Err(Failure::ReadOtherBody);
    }
    let text = payload.downcast_ref::<&str>().map(|&text| text.to_owned());
    Err(Failure::Panicked(text.or_else(|| payload.downcast_ref::<String>().cloned()).unwrap_or_default()))
}
