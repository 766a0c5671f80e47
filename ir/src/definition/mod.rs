//! The tables that the derives emit, and from which ops are verified, read, printed and documented.
//!
//! A dialect author rarely needs this module. It is for tools that work on any dialect.

mod attr_value;
mod constraint;
mod described;
mod field;
mod format;
mod link;
mod op;
mod op_set;
mod operand_kind;
mod param;
mod reference;
mod shape;
mod symbol_ref;
mod value_kind;

pub use attr_value::AttrValue;
pub use constraint::{Any, AnyFloat, AnyInt, F32, F64, I1, I8, I16, I32, I64, TypeConstraint, TypeRule};
pub(crate) use described::with_defining_ops;
pub use field::{Arity, Content, FieldDef, RegionKind};
pub(crate) use format::Format;
pub use link::Link;
pub(crate) use op::{MALFORMED, UNREGISTERED};
pub use op::{OpDef, Operation, Role, Trait};
pub use op_set::OpSet;
pub use operand_kind::{IntoItem, OperandKind};
pub use param::{DialectAttribute, DialectType, ParamDef, Parametric};
pub(crate) use shape::{Ends, group_range};
pub use symbol_ref::SymbolRef;
pub use value_kind::ValueKind;

#[doc(hidden)]
pub use {constraint::TypeSet, op::Caster, op_set::Dispatch};
