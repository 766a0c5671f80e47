//! The files that a command line writes, and the check that none of them destroys another.

use std::path::Path;

use irloom::pipeline::StepKind;
use irloom::{Diagnostic, Registry};

use super::command_line::Request;
use crate::common::arguments::{is_same_file, replaced_extension};

/// A file may be rewritten in place only in its own format: by this frontend, and then by this output.
const IN_PLACE: [(&str, &str); 2] = [("ir", "output"), ("json-import", "json-export")];

/// A kind of file that `ir-opt` reads.
struct Kind {
    reader: &'static str,
    /// The output that writes it too.
    writer: Option<&'static str>,
    extensions: &'static [&'static str],
    /// People keep all sorts of output under this extension, so it is spared only by a run that reads one.
    is_loose: bool,
}

const KINDS: [Kind; 8] = [
    Kind { reader: "apply-rules", writer: None, extensions: &["rules"], is_loose: false },
    Kind { reader: "ir", writer: Some("output"), extensions: &["ir", "mlir"], is_loose: false },
    Kind { reader: "json-import", writer: Some("json-export"), extensions: &["json"], is_loose: true },
    Kind { reader: "from-llvm", writer: Some("to-llvm"), extensions: &["ll"], is_loose: false },
    Kind { reader: "docx", writer: None, extensions: &["docx", "docm", "doc", "wps"], is_loose: false },
    Kind { reader: "odf", writer: None, extensions: &["odt"], is_loose: false },
    Kind { reader: "md", writer: Some("dialect-docs"), extensions: &["md", "markdown"], is_loose: false },
    Kind { reader: "txt", writer: None, extensions: &["txt", "text"], is_loose: true },
];

/// A step's name, whether it writes, and its file.
type FileUse<'r> = (&'r str, bool, &'r Path);

/// In the order in which the run comes to them.
fn file_uses<'r>(registry: &Registry, request: &'r Request) -> Vec<FileUse<'r>> {
    let of_steps = request.steps.iter().filter_map(|(name, argument)| match registry.step(name)?.kind() {
        StepKind::Frontend => Some((name.as_str(), false, argument.as_path())),
        StepKind::Pass if !argument.as_os_str().is_empty() => Some((name.as_str(), false, argument.as_path())),
        StepKind::Backend if !argument.as_os_str().is_empty() => Some((name.as_str(), true, argument.as_path())),
        _ => None,
    });
    let dialects = request.reading.files().map(|file| ("load-dialect", false, file));
    dialects.chain(of_steps).chain(request.output.as_deref().map(|file| ("output", true, file))).collect()
}

pub(super) fn writes_files(registry: &Registry, request: &Request) -> bool {
    file_uses(registry, request).iter().any(|&(_, writes, path)| writes && path != Path::new("-"))
}

pub(super) fn check(registry: &Registry, request: &Request) -> Result<(), Diagnostic> {
    let uses = file_uses(registry, request);
    let prints_dialect = request.documented_dialect.is_some() || request.defined_dialect.is_some();
    for (position, &(writer, _, path)) in uses.iter().enumerate().filter(|(_, (_, writes, _))| *writes) {
        for &(earlier, writes, _) in uses[..position].iter().filter(|earlier| is_same_file(earlier.2, path)) {
            let what = if writes { format!("what `--{earlier}` wrote to") } else { "the input".to_owned() };
            irloom::ensure!(
                IN_PLACE.contains(&(earlier, writer)) && !prints_dialect,
                "`--{writer}` would replace {what} `{}`; name another file",
                path.display()
            );
        }
        let format = if request.documented_dialect.is_some() { "dialect-docs" } else { writer };
        let Some(extension) = replaced_extension(path) else { continue };
        let is_read = |kind: &Kind| uses.iter().any(|&(step, writes, _)| !writes && step == kind.reader);
        let is_spared = |kind: &&Kind| kind.writer != Some(format) && (!kind.is_loose || is_read(kind));
        if let Some(kind) = KINDS.iter().filter(is_spared).find(|kind| kind.extensions.contains(&extension.as_str())) {
            let (path, reader) = (path.display(), kind.reader);
            return Err(
                format!("`--{writer}` would replace `{path}`, an input for `--{reader}`; name another file").into()
            );
        }
    }
    Ok(())
}
