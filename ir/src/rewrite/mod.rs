//! Patterns, the driver that runs them to a fixed point, and dialect conversion.
//!
//! A pattern is a plain function from a typed op. It returns `Some(())` if it changed the IR.
//!
//! ```
//! use irloom::builtin::Comment;
//! use irloom::prelude::*;
//!
//! fn drop_empty(comment: Comment, rewriter: &mut Rewriter<'_>) -> Option<()> {
//!     comment.text.get(rewriter).is_empty().then(|| comment.erase(rewriter))
//! }
//!
//! let mut ir = Ir::parse(&Context::new(Registry::new()), "comment \"\"")?;
//! let root = ir.root();
//! assert_eq!(Patterns::new().with(drop_empty).apply(&mut ir, root)?, 1);
//! # Ok::<(), Diagnostics>(())
//! ```

mod backup;
mod budget;
mod casts;
mod conversion;
mod converting;
mod driver;
mod patterns;
mod retype;
mod rewriter;
pub(crate) mod rules;
mod types;
mod unreachable;

pub use conversion::Conversion;
pub use patterns::{CanonicalPatterns, Patterns};
pub use rewriter::Rewriter;
pub use rules::{RuleText, Rules};
pub use unreachable::erase_unreachable_blocks;
