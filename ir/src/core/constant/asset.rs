use std::borrow::Cow;
use std::io;
use std::path::Path;

use crate::core::{Context, FoundFile};

/// A picture, sound or other file that the IR refers to.
///
/// It is either a file that the [`FileAuditor`](crate::FileAuditor) granted, or bytes that were
/// embedded in a document. Embedded bytes live in the context, and travel inside `.ir` and JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Asset(u32);

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum AssetData {
    File(FoundFile),
    Embedded { name: String, bytes: Vec<u8> },
}

impl Asset {
    /// The asset for a file on disk.
    pub fn file(context: &Context, file: FoundFile) -> Asset {
        Self::intern(context, &AssetData::File(file))
    }

    /// The asset for bytes that had this name in their document.
    pub fn embedded(context: &Context, name: &str, bytes: Vec<u8>) -> Asset {
        Self::intern(context, &AssetData::Embedded { name: name.to_owned(), bytes })
    }

    pub(super) fn intern(context: &Context, data: &AssetData) -> Asset {
        Asset(context.0.assets.intern(data, |known| known == data, || data.clone()))
    }

    pub(crate) fn data(self, context: &Context) -> &AssetData {
        context.0.assets.get(self.0)
    }

    /// The path below its search folder, or the name that it had in its document.
    ///
    /// It comes from input: never join it to an output folder unchecked.
    pub fn name(self, context: &Context) -> &str {
        match self.data(context) {
            AssetData::File(file) => file.relative(),
            AssetData::Embedded { name, .. } => name,
        }
    }

    /// Where it is on disk, unless it is embedded.
    pub fn path(self, context: &Context) -> Option<&Path> {
        match self.data(context) {
            AssetData::File(file) => Some(file.path()),
            AssetData::Embedded { .. } => None,
        }
    }

    /// Its content.
    pub fn read(self, context: &Context) -> io::Result<Cow<'_, [u8]>> {
        match self.data(context) {
            AssetData::File(file) => crate::core::limits::read_file(file.path()).map(Cow::Owned),
            AssetData::Embedded { bytes, .. } => Ok(Cow::Borrowed(bytes)),
        }
    }
}
