//! An input file, and its text.

use std::io;
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8};

use super::naming::{is_standard, reason};
use crate::core::{Context, Diagnostic, Location, Source, limits};

/// The content of an input file, and where it came from.
#[derive(Clone, Debug)]
pub struct Input {
    name: String,
    path: Option<PathBuf>,
    bytes: Vec<u8>,
}

/// An [`Input`] as text.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SourceText {
    /// What locations in the text point into.
    pub source: Source,
    /// The text, without a byte-order mark. Every line ends in `\n`.
    pub text: String,
    /// The folder against which paths in the text resolve.
    pub folder: Option<PathBuf>,
}

impl Input {
    /// Reads a file, or standard input for `-`.
    pub fn read(path: impl AsRef<Path>) -> Result<Input, Diagnostic> {
        let path = path.as_ref();
        let name = if is_standard(path) { "<stdin>".to_owned() } else { path.display().to_string() };
        let bytes = if is_standard(path) { limits::read_all(io::stdin().lock(), 0) } else { limits::read_file(path) };
        let bytes = bytes.map_err(|error| format!("cannot read `{name}`: {}", reason(&error)))?;
        Ok(Input { name, path: Some(path.to_owned()).filter(|path| !is_standard(path)), bytes })
    }

    /// Input that is in memory. It can name only files on the search paths.
    pub fn from_bytes(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Input {
        Input { name: name.into(), path: None, bytes: bytes.into() }
    }

    /// Other content under the same name and folder, such as a piece of the file.
    #[must_use]
    pub fn with_bytes(&self, bytes: impl Into<Vec<u8>>) -> Input {
        Input { name: self.name.clone(), path: self.path.clone(), bytes: bytes.into() }
    }

    /// The name that messages show.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The file, unless the input came from memory or standard input.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The folder against which paths inside the input resolve.
    pub fn folder(&self) -> Option<&Path> {
        self.path()?.parent()
    }

    /// The content.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Decodes UTF-8, or UTF-16 with a byte-order mark, and lets diagnostics quote the text.
    pub fn into_text(self, context: &Context) -> Result<SourceText, Diagnostic> {
        let source = context.source(&self.name);
        let folder = self.folder().map(Path::to_owned);
        match decode(self.bytes) {
            // UTF-16 can grow by half, and input from memory has not been measured.
            Ok(text) if text.len() as u64 > limits::FILE_SIZE => {
                Err(format!("cannot read `{}`: {}", self.name, limits::too_large()).into())
            }
            Ok(text) => {
                match self.path.filter(|path| path.is_file()) {
                    Some(path) => source.set_reader(context, move || std::fs::read(path).ok().map(decode_lossy)),
                    None => source.set_text(context, text.clone()),
                }
                Ok(SourceText { source, text, folder })
            }
            Err((lossy, offset)) => {
                let line = lossy[..offset].matches('\n').count() + 1;
                let column = offset - lossy[..offset].rfind('\n').map_or(0, |newline| newline + 1) + 1;
                source.set_text(context, lossy);
                let location = Location::span(context, source, line as u32, column as u32, 1);
                Err(Diagnostic::error(
                    location,
                    "this is not UTF-8, nor UTF-16 with a byte-order mark; the file is binary, or in another encoding",
                ))
            }
        }
    }
}

/// The text; or else what can be shown of it, and the offset of the first fault.
fn decode(mut bytes: Vec<u8>) -> Result<String, (String, usize)> {
    match Encoding::for_bom(&bytes) {
        Some((encoding, mark)) if encoding == UTF_8 => drop(bytes.drain(..mark)),
        Some((encoding, _)) => {
            let (text, is_malformed) = encoding.decode_with_bom_removal(&bytes);
            if is_malformed {
                return Err((text.to_string(), text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0)));
            }
            bytes = text.into_owned().into_bytes();
        }
        None => {}
    }
    if memchr::memchr(b'\r', &bytes).is_some() {
        let mut follows_return = false;
        bytes.retain_mut(|byte| {
            let is_second_half = std::mem::replace(&mut follows_return, *byte == b'\r') && *byte == b'\n';
            *byte = if follows_return { b'\n' } else { *byte };
            !is_second_half
        });
    }
    // No text starts so, but UTF-16 without its mark does.
    if let [0, 1..=0xff, ..] | [1..=0xff, 0, ..] = bytes[..] {
        return Err((String::from_utf8_lossy(&bytes).into_owned(), 0));
    }
    String::from_utf8(bytes)
        .map_err(|error| (String::from_utf8_lossy(error.as_bytes()).into_owned(), error.utf8_error().valid_up_to()))
}

fn decode_lossy(bytes: Vec<u8>) -> String {
    decode(bytes).unwrap_or_else(|(lossy, _)| lossy)
}
