use std::borrow::Cow;

use compact_str::CompactString;

use super::hash_name;
use crate::core::Context;

/// Nearly every name is short text. That takes no allocation, and no second check that it is UTF-8.
pub(super) enum NameData {
    Text(CompactString),
    Bytes(Box<[u8]>),
}

impl NameData {
    #[inline]
    fn bytes(&self) -> &[u8] {
        match self {
            Self::Text(text) => text.as_bytes(),
            Self::Bytes(bytes) => bytes,
        }
    }
}

/// An interned string of bytes: a symbol, an attribute's key, or a string constant.
///
/// It need not be UTF-8. It has no order, since ids depend on which thread came first: sort by
/// [`Name::bytes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Name(pub(crate) u32);

impl Name {
    pub(crate) const EMPTY: Name = Name(0);
    pub(crate) const SYM_NAME: Name = Name(1);
    pub(crate) const SEGMENT_SIZES: Name = Name(2);

    pub(super) fn intern_well_known(context: &Context) {
        for (name, text) in
            [(Self::EMPTY, ""), (Self::SYM_NAME, "sym_name"), (Self::SEGMENT_SIZES, "operandSegmentSizes")]
        {
            assert_eq!(context.name(text), name);
        }
    }

    /// The exact bytes.
    #[inline]
    pub fn bytes(self, context: &Context) -> &[u8] {
        context.0.names.get(self.0).bytes()
    }

    /// The text, with U+FFFD for bytes that are not UTF-8.
    #[inline]
    pub fn text(self, context: &Context) -> Cow<'_, str> {
        match context.0.names.get(self.0) {
            NameData::Text(text) => Cow::Borrowed(text),
            NameData::Bytes(bytes) => String::from_utf8_lossy(bytes),
        }
    }
}

impl Context {
    /// Interns a string.
    pub fn name(&self, text: impl AsRef<[u8]>) -> Name {
        self.name_of_bytes(text.as_ref())
    }

    fn name_of_bytes(&self, bytes: &[u8]) -> Name {
        let make = || {
            std::str::from_utf8(bytes)
                .map_or_else(|_| NameData::Bytes(bytes.into()), |text| NameData::Text(text.into()))
        };
        Name(self.0.names.intern_hashed(|hasher| hash_name(hasher, bytes), |known| known.bytes() == bytes, make))
    }
}
