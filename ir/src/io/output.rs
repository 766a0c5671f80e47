//! Writing outputs, whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::scratch::Scratch;
use super::{is_standard, reason};
use crate::core::Diagnostic;

/// Writes a file whole or not at all, or standard output for `-`.
///
/// The content goes to a temporary file that is renamed over `path`, so a failure leaves an earlier
/// file as it was. A reader that closes the pipe early is no error.
pub fn write_output(
    path: impl AsRef<Path>,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Diagnostic> {
    let path = path.as_ref();
    let written = if is_standard(path) {
        buffered(io::stdout().lock(), write)
    } else if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
        // A device or a pipe cannot be replaced.
        File::create(path).and_then(|device| buffered(device, write))
    } else {
        replace(path, write)
    };
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            let name = if is_standard(path) { "standard output".to_owned() } else { format!("`{}`", path.display()) };
            Err(format!("cannot write {name}: {}", reason(&error)).into())
        }
        _ => Ok(()),
    }
}

fn buffered(sink: impl Write, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut sink = BufWriter::with_capacity(1 << 15, sink);
    write(&mut sink)?;
    sink.flush()
}

fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    // Through a link, replace the file that it names and keep the link.
    let path = path.canonicalize().unwrap_or_else(|_| Path::new(".").join(path));
    let earlier = fs::metadata(&path).ok().map(|earlier| earlier.permissions());
    // A rename would get round the file's protection.
    if earlier.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::Error::other("it is read-only"));
    }
    let scratch = Scratch::new(path.parent().unwrap_or(Path::new(".")), false)?;
    let temporary = scratch.path().join("output");
    let mut file = File::create_new(&temporary)?;
    earlier.clone().map_or(Ok(()), |permissions| file.set_permissions(permissions))?;
    buffered(&mut file, write)?;
    // Some file systems tell of a full disk only now.
    if earlier.is_some() {
        file.sync_data()?;
    }
    drop(file);
    scratch.finish(|| fs::rename(&temporary, &path))
}
