//! A game as one zip file, with `index.html` on top, as itch.io and its like take it.

use std::io::{Cursor, Write};
use std::path::Path;

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::story::common::language::{Language, Mistake};
use crate::story::game::folder::Output;
use crate::story::game::messages::{FOREIGN_ARCHIVE, UNWRITABLE};

/// The archive's comment. It tells of the entries, so that one that the writer has added to is no longer ours.
fn signature(checksums: impl Iterator<Item = u32>) -> String {
    let bytes: Vec<u8> = checksums.flat_map(u32::to_le_bytes).collect();
    format!("Written by irloom: {:08x}", crc32fast::hash(&bytes))
}

fn is_ours(path: &Path) -> Option<bool> {
    let mut archive = ZipArchive::new(std::fs::File::open(path).ok().filter(|_| !path.is_symlink())?).ok()?;
    let checksums: Option<Vec<u32>> =
        (0..archive.len()).map(|index| Some(archive.by_index_raw(index).ok()?.crc32())).collect();
    Some(archive.comment() == signature(checksums?.into_iter()).as_bytes())
}

fn zipped(outputs: &[Output<'_>]) -> std::io::Result<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in outputs {
        // Pictures and most sounds are packed already.
        let is_packed = path.starts_with("images/") || path.starts_with("audio/") && !path.ends_with(".wav");
        let method = if is_packed { CompressionMethod::Stored } else { CompressionMethod::Deflated };
        archive.start_file(path, SimpleFileOptions::default().compression_method(method))?;
        archive.write_all(bytes)?;
    }
    archive.set_comment(signature(outputs.iter().map(|(_, bytes)| crc32fast::hash(bytes))))?;
    Ok(archive.finish()?.into_inner())
}

pub(super) fn write(path: &Path, outputs: &[Output<'_>], overwrites: bool, language: Language) -> Result<(), Mistake> {
    if !overwrites && path.symlink_metadata().is_ok() && is_ours(path) != Some(true) {
        return Err(FOREIGN_ARCHIVE.with(language, &[&path.display()]));
    }
    let write = || {
        let mut update = irloom::io::FolderUpdate::new(path.parent().unwrap_or(Path::new(".")))?;
        update.write(path.file_name().unwrap_or_default(), &zipped(outputs)?)?;
        update.commit()
    };
    write().map_err(|fault| UNWRITABLE.with(language, &[&path.display(), &fault]))
}
