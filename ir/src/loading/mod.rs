//! Filling a registry: with `builtin`, and with dialects that are described in IR and read at run time.

mod load;
mod load_field;
mod ops;
mod write;

use crate::core::{Dialect, Registry, builtin};
use crate::pipeline::builtin_steps;

impl Registry {
    /// A registry with `builtin` alone, and the steps for any dialect.
    pub fn new() -> Self {
        let builtin = ops::with_defining_ops(builtin::dialect());
        Self::empty().with_dialect(builtin_steps().into_iter().fold(builtin, Dialect::with_step))
    }
}

impl Default for Registry {
    fn default() -> Self {
        Self::new()
    }
}
