//! Writing outputs, whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::{is_standard, reason};
use crate::Diagnostic;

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
    let folder = path.parent().unwrap_or(Path::new("."));
    // `File::create_new` gives the permissions that the user's umask asks for.
    let mut temporary = tempfile::Builder::new().prefix(".irloom-").make_in(folder, |path| File::create_new(path))?;
    if let Ok(existing) = fs::metadata(&path) {
        temporary.as_file().set_permissions(existing.permissions())?;
    }
    buffered(temporary.as_file_mut(), write)?;
    temporary.persist(path).map(drop).map_err(|failure| failure.error)
}
