//! The lowest floor: the graph, types and constants, locations, messages, definitions and the context.
//!
//! It knows nothing of text, passes or rewriting. What a definition or a registry holds for those floors, it holds as
//! [`Any`](std::any::Any).

pub mod builtin;
pub(crate) mod constant;
pub(crate) mod context;
pub mod definition;
pub(crate) mod diagnostic;
pub mod fields;
pub(crate) mod graph;
pub mod interfaces;
pub mod limits;
mod location;
pub(crate) mod parallel;
pub(crate) mod spelling;

pub use constant::{Asset, Attribute, AttributeKind, Color, Float, Signedness, Span, Style, Text, Type, TypeKind};
pub use context::{AuditError, Context, Dialect, FileAuditor, FoundFile, Name, Registry, Source};
pub use definition::{
    AttrValue, DialectAttribute, DialectType, IntoItem, OpSet, Operation, SymbolRef, Trait, TypeConstraint,
};
pub use diagnostic::{Diagnostic, Diagnostics, Note, Severity, did_you_mean};
pub(crate) use graph::Edit;
pub use graph::{
    Block, Builder, Cursor, Handle, InsertPoint, Ir, Item, Mapping, Op, OpParts, OpState, Region, SideTable, Use, Value,
};
pub use irloom_macros::{Attribute, Operation, Type};
pub use location::{Location, LocationKind};
pub use rust_decimal::Decimal;
