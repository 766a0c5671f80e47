//! Measuring types and constants against the limits. Each is measured once, when it is interned.

use super::AssetData;
use crate::core::{Attribute, AttributeKind, Context, Type, limits};

const BYTES_PER_PART: u64 = limits::FILE_SIZE / limits::EXPANDED_PARTS as u64;

/// How deep and how large a type or attribute is with every shared part written out.
#[derive(Clone, Copy, Default)]
pub(crate) struct Extent {
    depth: u16,
    pub(crate) has_symbols: bool,
    pub(crate) parts: u32,
}

impl Extent {
    pub(super) fn of(context: &Context, kind: AttributeKind<'_>) -> Self {
        let name = |name: &crate::core::Name| Self::of_bytes(name.bytes(context).len());
        match kind {
            // A list of a dialect's attributes is how a field holds several, and no level of its own.
            AttributeKind::List(items) => Self::all(items.iter().map(|item| match item.extent(context) {
                own if own.depth > 0 && matches!(item.kind(context), AttributeKind::Dialect(..)) => own.within(0),
                own => own.within(1),
            })),
            AttributeKind::Dialect(_, parameters) => Self::around_parameters(context, parameters),
            AttributeKind::Dictionary(entries) => {
                Self::around(entries.iter().map(|(key, value)| value.extent(context).beside(name(key))))
            }
            AttributeKind::Type(ty) => ty.extent(context),
            AttributeKind::String(text) => name(&text),
            AttributeKind::Symbol(first, nested) => {
                let path = Self::all(nested.iter().map(|part| name(part).within(0)));
                Self { has_symbols: true, ..name(&first).beside(path) }
            }
            AttributeKind::Text(text) => {
                Self::all(text.spans().iter().map(|span| Self::of_bytes(span.text.len()).within(0)))
            }
            AttributeKind::Asset(asset) => Self::of_bytes(match asset.data(context) {
                AssetData::Embedded { name, bytes } => name.len() + bytes.len(),
                AssetData::File(file) => file.relative().len(),
            }),
            AttributeKind::Opaque(text) => Self::of_opaque(text.as_bytes()),
            _ => Self::default(),
        }
    }

    pub(super) fn around(children: impl IntoIterator<Item = Extent>) -> Self {
        Self::all(children.into_iter().map(|child| child.within(1)))
    }

    /// A parameter that is a list is written without brackets, so it adds no level.
    pub(super) fn around_parameters(context: &Context, parameters: &[Attribute]) -> Self {
        let items = parameters.iter().flat_map(|parameter| match parameter.kind(context) {
            AttributeKind::List(items) if !items.is_empty() && parameter.ty(context) == Type::NONE => items,
            _ => std::slice::from_ref(parameter),
        });
        Self::around(items.map(|item| item.extent(context)))
    }

    pub(super) fn of_bytes(count: usize) -> Self {
        Self { parts: u32::try_from(count as u64 / BYTES_PER_PART).unwrap_or(u32::MAX), ..Self::default() }
    }

    /// Text that is not modelled is as deep as its brackets. Within round, square or curly ones, `<` is no bracket.
    pub(super) fn of_opaque(text: &[u8]) -> Self {
        let (mut angles, mut others, mut deepest, mut bytes) = (0_usize, 0_usize, 0, text.iter());
        while let Some(byte) = bytes.next() {
            match byte {
                b'"' => loop {
                    match bytes.next() {
                        Some(b'\\') => _ = bytes.next(),
                        Some(b'"') | None => break,
                        Some(_) => {}
                    }
                },
                b'-' if bytes.as_slice().starts_with(b">") => _ = bytes.next(),
                b'(' | b'[' | b'{' => others += 1,
                b')' | b']' | b'}' => others = others.saturating_sub(1),
                b'<' if others == 0 => angles += 1,
                b'>' if others == 0 => angles = angles.saturating_sub(1),
                _ => continue,
            }
            deepest = deepest.max(angles + others);
        }
        Self { depth: u16::try_from(deepest).unwrap_or(u16::MAX), ..Self::of_bytes(text.len()) }
    }

    fn within(self, levels: u16) -> Self {
        Self { depth: self.depth.saturating_add(levels), parts: self.parts.saturating_add(1), ..self }
    }

    fn all(extents: impl Iterator<Item = Extent>) -> Self {
        extents.fold(Self::default(), Self::beside)
    }

    /// The extent of two that stand side by side.
    pub(super) fn beside(self, other: Extent) -> Self {
        Self {
            depth: self.depth.max(other.depth),
            has_symbols: self.has_symbols || other.has_symbols,
            parts: self.parts.saturating_add(other.parts),
        }
    }

    pub(crate) fn check(self) -> Result<(), String> {
        if usize::from(self.depth) > limits::NESTING {
            return Err(limits::too_deep("types and attributes"));
        }
        if self.parts > limits::EXPANDED_PARTS {
            return Err(format!("this expands to more than the limit of {} parts", limits::EXPANDED_PARTS));
        }
        Ok(())
    }
}
