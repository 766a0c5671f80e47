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

// The book's architecture chapter gives the order of these floors.
pub mod analysis;
mod core;
mod formats;
pub mod io;
mod loading;
pub mod pipeline;
mod proof;
pub mod rewrite;
pub mod rules;
mod terms;
pub mod testing;
pub mod transform;
mod verify;

pub use self::core::{
    Asset, AttrValue, Attribute, AttributeKind, AuditError, Block, Builder, Color, Context, Cursor, Decimal,
    Diagnostic, Diagnostics, Dialect, DialectAttribute, DialectType, FileAuditor, Float, FoundFile, Handle,
    InsertPoint, IntoItem, Ir, Item, Location, LocationKind, Mapping, Name, Note, Op, OpParts, OpSet, OpState,
    Operation, Region, Registry, Severity, SideTable, Signedness, Source, Span, Style, SymbolRef, Text, Trait, Type,
    TypeConstraint, TypeKind, Use, Value, builtin, definition, did_you_mean, fields, interfaces, limits,
};
pub use self::formats::text as syntax;
pub use irloom_macros::rules;

const _: fn() = || {
    fn is_shared<T: Send + Sync>() {}
    is_shared::<(Context, Registry, Ir, Diagnostics, pipeline::Step)>();
};

/// What a dialect's author needs, for `use irloom::prelude::*`.
pub mod prelude {
    pub use crate::definition::{Any, AnyFloat, AnyInt, F32, F64, I1, I8, I16, I32, I64, Index};
    pub use crate::fields::*;
    pub use crate::interfaces::{Fold, Known};
    pub use crate::pipeline::{Step, StepContext, StepOptions};
    pub use crate::rewrite::{Patterns, Rewriter};
    pub use crate::{
        Asset, AttrValue, Attribute, AttributeKind, Block, Builder, Context, Decimal, Diagnostic, Diagnostics, Dialect,
        DialectAttribute, DialectType, InsertPoint, Ir, Item, Location, Name, Op, Operation, Region, Registry,
        SideTable, SymbolRef, Text, Trait, Type, Value, ensure,
    };
}
