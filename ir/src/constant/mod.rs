//! Types, and the interned constants that ops hold as attributes and operands.

mod asset;
mod attribute;
mod number;
mod text;
mod translate;
mod types;

pub use asset::Asset;
pub(crate) use asset::AssetData;
pub(crate) use attribute::AttributeData;
pub use attribute::{Attribute, AttributeKind};
pub use number::Float;
pub(crate) use number::{from_literal, write_number};
pub use text::{Color, Span, Style, Text};
pub(crate) use translate::Translator;
pub(crate) use types::TypeData;
pub use types::{Signedness, Type, TypeKind};

use crate::limits;

/// How deep and how large a type or attribute is with every shared part written out.
#[derive(Clone, Copy, Default)]
pub(crate) struct Extent {
    depth: u32,
    parts: u32,
}

impl Extent {
    fn around(children: impl IntoIterator<Item = Extent>) -> Self {
        children.into_iter().fold(Self::default(), |whole, child| Self {
            depth: whole.depth.max(child.depth + 1),
            parts: whole.parts.saturating_add(child.parts).saturating_add(1),
        })
    }

    /// The wider of two extents that stand side by side.
    fn beside(self, other: Extent) -> Self {
        Self { depth: self.depth.max(other.depth), parts: self.parts.saturating_add(other.parts) }
    }

    pub(crate) fn check(self) -> Result<(), String> {
        if self.depth as usize > limits::NESTING {
            return Err(limits::too_deep("types and attributes"));
        }
        if self.parts > limits::EXPANDED_PARTS {
            return Err(format!("this expands to more than the limit of {} parts", limits::EXPANDED_PARTS));
        }
        Ok(())
    }
}
