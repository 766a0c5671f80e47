//! An MLIR-style dialect framework. Write a struct, derive [`Operation`], and get construction, cloning,
//! import, verification, text syntax and docs.
//!
//! ```
//! use irloom::prelude::*;
//!
//! /// Wrapping integer addition.
//! #[derive(Operation, Clone, Copy)]
//! #[op(name = "toy.add", is(Pure, Commutative), same_type(lhs, rhs, sum))]
//! #[syntax("$lhs, $rhs : type($sum)")]
//! struct Add {
//!     lhs: Operand<AnyInt>,
//!     rhs: Operand<AnyInt>,
//!     sum: Output<AnyInt>,
//! }
//!
//! let context = Context::new(Registry::new().with_dialect(irloom::dialect!("toy", "A toy.", ops: [Add])));
//! let mut ir = Ir::parse(&context, "%x = toy.add 1, 2 : i32")?;
//! let first: Add = ir.root().walk_as(&ir).next().unwrap();
//! let point = InsertPoint::after(&ir, *first);
//! Add::build(&mut Builder::new(&mut ir, point), first.sum, 40);
//! assert_eq!(ir.to_string(), "module {\n  %x = toy.add 1, 2 : i32\n  %0 = toy.add %x, 40 : i32\n}\n");
//! # Ok::<(), Diagnostics>(())
//! ```
//!
//! [`Decimal`] is that of `rust_decimal` 1, and work on several threads uses the current pool of `rayon` 1.

#![forbid(unsafe_code)]

// Lets the derives name this crate from inside it, as they do from outside.
extern crate self as irloom;

pub mod analysis;
pub mod builtin;
mod constant;
mod context;
pub mod definition;
mod diagnostic;
pub mod fields;
mod graph;
pub mod interfaces;
pub mod io;
mod json;
pub mod limits;
mod location;
mod parallel;
pub mod pipeline;
pub mod rewrite;
pub mod syntax;
pub mod testing;
pub mod transform;
mod verify;

pub use constant::{Asset, Attribute, AttributeKind, Color, Float, Signedness, Span, Style, Text, Type, TypeKind};
pub use context::{AuditError, Context, Dialect, FileAuditor, FoundFile, Name, Registry, Source};
pub use definition::{
    AttrValue, DialectAttribute, DialectType, IntoItem, OpSet, Operation, SymbolRef, Trait, TypeConstraint,
};
pub use diagnostic::{Diagnostic, Diagnostics, Note, Severity, did_you_mean};
pub(crate) use graph::Edit;
#[doc(hidden)]
pub use graph::OpState;
pub use graph::{
    Block, Builder, Cursor, Handle, InsertPoint, Ir, Item, Mapping, Op, OpParts, Region, SideTable, Use, Value,
};
pub use irloom_macros::{Attribute, Operation, Type};
pub use location::{Location, LocationKind};
pub use rust_decimal::Decimal;

const _: fn() = || {
    fn is_shared<T: Send + Sync>() {}
    is_shared::<(Context, Registry, Ir, Diagnostics, pipeline::Step)>();
};

/// What a dialect's author needs, for `use irloom::prelude::*`.
pub mod prelude {
    pub use crate::definition::{Any, AnyFloat, AnyInt, F32, F64, I1, I8, I16, I32, I64};
    pub use crate::fields::*;
    pub use crate::interfaces::{Fold, Known};
    pub use crate::pipeline::{Step, StepContext};
    pub use crate::rewrite::{Patterns, Rewriter};
    pub use crate::{
        Asset, AttrValue, Attribute, AttributeKind, Block, Builder, Context, Decimal, Diagnostic, Diagnostics, Dialect,
        DialectAttribute, DialectType, InsertPoint, Ir, Item, Location, Name, Op, Operation, Region, Registry,
        SideTable, SymbolRef, Text, Trait, Type, Value, ensure,
    };
}

/// What the programs of `irloom-tools` need. Not part of the API.
#[doc(hidden)]
pub mod __tools {
    pub use crate::io::scratch::abandon_outputs;
    pub use crate::syntax::outline::{Entry, EntryKind, Lexeme, LexemeKind, Outline, Scope};
}

/// What the derives' output calls. Not part of the API.
#[doc(hidden)]
pub mod __private {
    use crate::definition::Parametric;
    use crate::{AttrValue, Attribute, Context, Diagnostic, IntoItem, Ir, Item};

    #[inline]
    pub fn constant(item: Item) -> Attribute {
        item.as_constant().expect("an attribute's input converts to a constant")
    }

    /// A field's default, if it is the same in every context.
    pub type DefaultCache = std::sync::OnceLock<Option<Attribute>>;

    #[inline]
    pub fn default<T: AttrValue, V: IntoItem<T>>(
        cache: &DefaultCache,
        context: &Context,
        value: impl Fn() -> V,
    ) -> Attribute {
        let make = || constant(value().into_item(&Ir::new(context)));
        cache.get_or_init(|| Some(make()).filter(|default| default.is_in_every_context())).unwrap_or_else(make)
    }

    pub fn check<T: Parametric>(
        verify: fn(&T, &Context) -> Result<(), Diagnostic>,
        context: &Context,
        parameters: &[Attribute],
    ) -> Result<(), Diagnostic> {
        T::from_parameters(context, parameters).map_or(Ok(()), |value| verify(&value, context))
    }
}
