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
        type Constructor = extern "C" fn(i32, *mut *mut u8, usize);
        // SAFETY: the caller's promise. The convention lets a constructor ignore its arguments.
        self.once.call_once(|| unsafe {
            for &destructor in &self.destructors {
                system::at_exit(destructor, self.owner);
            }
            for &constructor in &self.constructors {
                let constructor = std::mem::transmute::<usize, Constructor>(constructor);
                constructor(arguments.len() as i32 - 1, arguments.as_mut_ptr(), system::environment());
            }
        });
    }
}
