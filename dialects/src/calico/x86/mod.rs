//! The x86-64 back end.

use irloom::pipeline::Step;

pub(super) fn steps() -> Vec<Step> {
    Vec::new()
}
