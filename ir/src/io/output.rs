//! Writing outputs, whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::naming::{is_standard, reason};
use super::scratch::Scratch;
use crate::core::Diagnostic;

/// Writes a file whole or not at all, or standard output for `-`.
///
/// The content goes to a temporary file that is renamed over `path`, so a failure leaves an earlier
/// file as it was. A link is followed and kept. A stream that is already open, such as `/dev/stdout`, is
/// written on from where it is. A reader that closes the pipe early is no error.
pub fn write_output(
    path: impl AsRef<Path>,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Diagnostic> {
    let path = path.as_ref();
    let written = destination(path).and_then(|destination| destination.write(write));
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            let name = if is_standard(path) { "standard output".to_owned() } else { format!("`{}`", path.display()) };
            Err(format!("cannot write {name}: {}", reason(&error)).into())
        }
        _ => Ok(()),
    }
}

/// As many as the system itself follows.
const MOST_LINKS: usize = 40;

enum Destination {
    StandardOutput,
    StandardError,
    /// A device, a pipe, or a file that the caller has opened. It cannot be replaced.
    Stream(PathBuf),
    /// It need not exist.
    File(PathBuf),
}

fn destination(path: &Path) -> io::Result<Destination> {
    if is_standard(path) {
        return Ok(Destination::StandardOutput);
    }
    let mut path = Path::new(".").join(path);
    let descriptors = Path::new("/dev/fd").canonicalize().ok();
    for _ in 0..MOST_LINKS {
        let folder = path.parent().unwrap_or(&path).to_owned();
        if descriptors.is_some() && folder.canonicalize().ok() == descriptors {
            return Ok(match path.file_name().and_then(|name| name.to_str()) {
                Some("1") => Destination::StandardOutput,
                Some("2") => Destination::StandardError,
                _ => Destination::Stream(path),
            });
        }
        match fs::read_link(&path) {
            Ok(target) => path = folder.join(target),
            Err(_) if path.exists() && !path.is_file() => return Ok(Destination::Stream(path)),
            Err(_) => return Ok(Destination::File(path)),
        }
    }
    Err(io::Error::other("its links go round in a circle"))
}

impl Destination {
    fn write(self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        match self {
            Self::StandardOutput => buffered(io::stdout().lock(), write),
            Self::StandardError => buffered(io::stderr().lock(), write),
            Self::Stream(path) => buffered(File::options().append(true).open(path)?, write),
            Self::File(path) => replace(&path, write),
        }
    }
}

fn buffered(sink: impl Write, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut sink = BufWriter::with_capacity(1 << 15, sink);
    write(&mut sink)?;
    sink.flush()
}

fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let earlier = fs::metadata(path).ok().map(|earlier| earlier.permissions());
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
    scratch.finish(|| fs::rename(&temporary, path))
}
