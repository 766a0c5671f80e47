//! The IR itself: ops, blocks, regions and values, and every way to edit them.
//!
//! All nodes live in the [pools](pool) of one [`Ir`], and an id is never used twice. So a handle to an erased node is
//! always caught, and can say what it was and who erased it. The price is that erased nodes keep their memory until
//! [`Ir::compact`] copies the IR.

mod access;
mod attributes;
mod block;
mod blueprint;
mod builder;
mod constant_ops;
mod copy;
mod create;
mod equality;
mod erase;
mod glance;
mod handles;
mod ir;
mod layout;
mod lending;
mod op;
mod operands;
mod parts;
mod plain;
mod pool;
mod preamble;
mod region;
mod side_table;
mod state;
mod storage;
mod symbols;
mod uses;
mod value;
mod walk;

pub(crate) use blueprint::Blueprint;
pub use builder::{Builder, InsertPoint};
pub use copy::Mapping;
pub(crate) use glance::{Glance, Signature};
pub use handles::{Block, Item, Op, Region, Use, Value};
pub(crate) use ir::Edit;
pub use ir::Ir;
pub(crate) use lending::BodyIsLent;
pub use parts::OpParts;
pub(crate) use preamble::{Aliased, Preamble};
pub use side_table::{Handle, SideTable};
pub use state::OpState;
pub(crate) use value::{is_name_byte, legal_name};
pub use walk::Cursor;
