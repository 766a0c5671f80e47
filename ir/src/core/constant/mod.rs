//! Types, and the interned constants that ops hold as attributes and operands.

mod asset;
mod attribute;
mod extent;
mod number;
mod suitability;
mod text;
mod translate;
mod types;

pub use asset::Asset;
pub(crate) use asset::AssetData;
pub(crate) use attribute::AttributeData;
pub use attribute::{Attribute, AttributeKind};
pub(crate) use extent::Extent;
pub use number::Float;
pub(crate) use number::{from_literal, write_number};
pub use text::{Color, Span, Style, Text};
pub(crate) use translate::Translator;
pub(crate) use types::TypeData;
pub use types::{Signedness, Type, TypeKind};
