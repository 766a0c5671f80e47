use crate::core::{Context, Name, Source};

/// Where an op came from. Small and `Copy`; a place in a text file needs no interning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Location(u64);

/// What a [`Location`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LocationKind<'a> {
    /// Nothing is known.
    Unknown,
    /// A stretch of one line in a text file.
    #[non_exhaustive]
    Span {
        /// The file.
        source: Source,
        /// Counted from 1.
        line: u32,
        /// In bytes, counted from 1.
        column: u32,
        /// In bytes; 0 for a point.
        length: u32,
    },
    /// A paragraph of a document.
    #[non_exhaustive]
    Paragraph {
        /// The document.
        source: Source,
        /// Counted from 1.
        number: u32,
        /// The paragraph's first words, by which a writer can find it.
        excerpt: Name,
    },
    /// Several places at once.
    Fused(&'a [Location]),
    /// An MLIR location that is kept as the text inside `loc(...)`.
    Opaque(Name),
}

pub(crate) enum LocationData {
    Plain(LocationKind<'static>),
    Fused(Box<[Location]>),
}

impl LocationData {
    fn kind(&self) -> LocationKind<'_> {
        match self {
            Self::Plain(kind) => *kind,
            Self::Fused(parts) => LocationKind::Fused(parts),
        }
    }
}

const INLINE: u64 = 1 << 63;
/// The widths of an inline span's source, line, column and length.
const WIDTHS: [u32; 4] = [12, 28, 13, 10];

impl Location {
    /// The location of what has none.
    pub const UNKNOWN: Location = Location(0);

    /// A stretch of one line; see [`LocationKind::Span`].
    #[inline]
    pub fn span(context: &Context, source: Source, line: u32, column: u32, length: u32) -> Self {
        let parts = [source.0, line, column, length];
        if parts.iter().zip(WIDTHS).all(|(part, width)| part >> width == 0) {
            return Self(
                INLINE | parts.iter().zip(WIDTHS).fold(0, |bits, (&part, width)| bits << width | u64::from(part)),
            );
        }
        Self::plain(context, LocationKind::Span { source, line, column, length })
    }

    /// A paragraph of a document; see [`LocationKind::Paragraph`].
    pub fn paragraph(context: &Context, source: Source, number: u32, excerpt: &str) -> Self {
        Self::plain(context, LocationKind::Paragraph { source, number, excerpt: context.name(excerpt) })
    }

    /// All of `parts` at once, flattened, without repeats or unknown places.
    pub fn fused(context: &Context, parts: impl IntoIterator<Item = Location>) -> Self {
        let mut seen = hashbrown::HashSet::new();
        let mut flat = Vec::new();
        for part in parts {
            let pieces = match part.kind(context) {
                LocationKind::Unknown => &[],
                LocationKind::Fused(pieces) => pieces,
                _ => std::slice::from_ref(&part),
            };
            flat.extend(pieces.iter().filter(|&&piece| seen.insert(piece)));
        }
        match flat[..] {
            [] => Self::UNKNOWN,
            [only] => only,
            _ => Self::intern(context, LocationKind::Fused(&flat), || LocationData::Fused(flat.as_slice().into())),
        }
    }

    pub(crate) fn plain(context: &Context, kind: LocationKind<'static>) -> Self {
        Self::intern(context, kind, || LocationData::Plain(kind))
    }

    fn intern(context: &Context, kind: LocationKind<'_>, make: impl FnOnce() -> LocationData) -> Self {
        Self(u64::from(context.0.locations.intern(kind, |known| known.kind() == kind, make)) + 1)
    }

    /// What this location is.
    pub fn kind(self, context: &Context) -> LocationKind<'_> {
        if self == Self::UNKNOWN {
            return LocationKind::Unknown;
        }
        if self.0 & INLINE == 0 {
            return context.0.locations.get(self.0 as u32 - 1).kind();
        }
        let mut shift = 63;
        let [source, line, column, length] = WIDTHS.map(|width| {
            shift -= width;
            (self.0 >> shift) as u32 & ((1 << width) - 1)
        });
        LocationKind::Span { source: Source(source), line, column, length }
    }

    /// The first of the places that this location stands for.
    pub fn primary(self, context: &Context) -> LocationKind<'_> {
        match self.kind(context) {
            LocationKind::Fused(parts) => parts[0].kind(context),
            kind => kind,
        }
    }
}
