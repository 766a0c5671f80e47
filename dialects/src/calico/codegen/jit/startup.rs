//! A module's constructors and destructors.

#![allow(unsafe_code, reason = "it calls them")]

use std::sync::Once;

use super::system;

#[derive(Debug)]
pub(super) struct Startup {
    constructors: Vec<usize>,
    destructors: Vec<usize>,
    /// The address of the module's pages.
    owner: usize,
    once: Once,
}

impl Startup {
    pub(super) fn new(constructors: Vec<usize>, destructors: Vec<usize>, owner: usize) -> Self {
        Self { constructors, destructors, owner, once: Once::new() }
    }

    /// The first time, has the destructors run at the end, and runs the constructors. `arguments` ends with a null.
    ///
    /// # Safety
    /// The module's code must be sound.
    #[inline]
    pub(super) unsafe fn run(&self, arguments: &mut [*mut u8]) {
        // SAFETY: the caller's promise.
        self.once.call_once(|| unsafe {
            for &destructor in &self.destructors {
                system::at_exit(destructor, self.owner);
            }
            for &constructor in &self.constructors {
                system::call_entry(constructor, arguments, false);
            }
        });
    }
}
