//! The tables that the derives emit, and from which ops are verified, read, printed and documented.
//!
//! A dialect author rarely needs this module. It is for tools that work on any dialect. The
//! constructors of the tables are for the derives, and may change with them.

mod attr_value;
mod constraint;
pub mod derived;
mod field;
mod format;
mod link;
mod op;
mod op_set;
mod operand_kind;
mod param;
mod shape;
mod symbol_ref;
mod value_kind;

pub use attr_value::AttrValue;
pub use constraint::{
    Any, AnyFloat, AnyInt, F32, F64, I1, I8, I16, I32, I64, Index, TypeConstraint, TypeRule, TypeSet,
};
pub use field::{Arity, Content, FieldDef, RegionKind};
pub(crate) use format::Format;
pub use link::Link;
pub use op::{Caster, OpDef, Operation, Role, Trait};
pub(crate) use op::{MALFORMED, UNREGISTERED};
pub use op_set::{Dispatch, OpSet};
pub use operand_kind::{IntoItem, OperandKind};
pub(crate) use param::Spelling;
pub use param::{DialectAttribute, DialectType, ParamDef, Parametric};
pub(crate) use shape::{Ends, PlainShape, group_range};
pub use symbol_ref::SymbolRef;
pub use value_kind::{CustomKind, ValueKind};
