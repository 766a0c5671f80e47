//! The book's code blocks, and running a page as its reader would.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::programs::output;

/// The checkout.
pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the tests are in the checkout").to_owned()
}

/// Every page, in the order of the summary.
pub fn pages() -> Vec<PathBuf> {
    let folder = root().join("book/src");
    links(&read(&folder.join("SUMMARY.md"))).into_iter().map(|page| folder.join(page)).collect()
}

/// A file's text.
pub fn read(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap_or_else(|fault| panic!("cannot read {}: {fault}", path.display()))
}

/// The targets of the links in Markdown, outside code.
pub fn links(markdown: &str) -> Vec<&str> {
    let prose = markdown.split("```").step_by(2).flat_map(|part| part.split("](").skip(1));
    prose.filter_map(|rest| Some(rest.split_once(')')?.0)).collect()
}

/// A fenced block.
#[derive(Debug)]
pub struct CodeBlock {
    /// What follows the opening fence, such as `rust,file=src/lib.rs`.
    pub info: String,
    /// Its lines, each with its line break.
    pub text: String,
}

impl CodeBlock {
    /// Each block of a page.
    pub fn all(page: &Path) -> Vec<Self> {
        let block = |fenced: &str| {
            let (info, text) = fenced.split_once('\n')?;
            Some(Self { info: info.to_owned(), text: format!("{text}\n") })
        };
        format!("\n{}", read(page)).split("\n```").skip(1).step_by(2).filter_map(block).collect()
    }

    /// The file that the reader is to write or change.
    pub fn file(&self) -> Option<&str> {
        Some(self.info.split_once(",file=")?.1)
    }

    /// For a block marked `from=PATH` or `from=PATH:ANCHOR`, the text that it must hold: that file, relative to the
    /// page, or its lines between `ANCHOR: NAME` and `ANCHOR_END: NAME`.
    pub fn original(&self, page: &Path) -> Option<String> {
        let (_, target) = self.info.split_once(",from=")?;
        let Some((path, anchor)) = target.split_once(':') else { return Some(read(&page.with_file_name(target))) };
        let text = read(&page.with_file_name(path));
        let (start, end) = (format!("ANCHOR: {anchor}\n"), format!("ANCHOR_END: {anchor}\n"));
        assert!(text.contains(&start) && text.contains(&end), "{path} lacks the anchor `{anchor}`");
        let lines = text.split_inclusive('\n').skip_while(|line| !line.ends_with(&start));
        Some(lines.take_while(|line| !line.ends_with(&end)).filter(|line| !line.contains("ANCHOR")).collect())
    }
}

/// A shell that keeps its working folder from block to block.
#[derive(Debug)]
pub struct Reader {
    /// Where the next command runs.
    pub folder: PathBuf,
    /// Added to the environment.
    pub variables: Vec<(&'static str, std::ffi::OsString)>,
}

impl Reader {
    /// Writes the page's files, applies its diffs and runs its commands, checking each output that it shows.
    pub fn follow(&mut self, page: &Path) -> Result<(), String> {
        let mut printed = String::new();
        for block in CodeBlock::all(page) {
            match (block.info.as_str(), block.file().map(|file| self.folder.join(file))) {
                ("sh", _) => printed = self.run(&block.text)?,
                ("text,output", _) if printed.trim_end() != block.text.trim_end() => {
                    return Err(format!("{} shows\n{}but the command printed\n{printed}", page.display(), block.text));
                }
                (info, Some(path)) => {
                    let text = if info.starts_with("diff") { patched(&read(&path), &block.text)? } else { block.text };
                    let written = std::fs::create_dir_all(path.parent().unwrap_or(&path));
                    written.and_then(|()| std::fs::write(&path, text)).map_err(|fault| fault.to_string())?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// What `script` prints to either stream.
    pub fn run(&mut self, script: &str) -> Result<String, String> {
        let script =
            format!("exec 3>&1; {{\n{script}\n}} > >(tee /dev/stderr >&3) 2>&1; wait $!; printf '\\0%s' \"$PWD\"");
        let mut bash = Command::new("bash");
        bash.args(["-e", "-c", &script]).current_dir(&self.folder).envs(self.variables.clone());
        let printed = String::from_utf8_lossy(&output(&mut bash, b"")?).into_owned();
        let (printed, folder) = printed.rsplit_once('\0').ok_or("the script left its shell")?;
        self.folder = folder.into();
        Ok(printed.to_owned())
    }
}

fn patched(text: &str, diff: &str) -> Result<String, String> {
    let side = |other: char| {
        String::from_iter(diff.split_inclusive('\n').filter(|line| !line.starts_with(other)).map(|line| &line[1..]))
    };
    let (before, after) = (side('+'), side('-'));
    if text.matches(&before).count() == 1 {
        Ok(text.replace(&before, &after))
    } else {
        Err(format!("this does not apply:\n{diff}"))
    }
}
