//! Running the user's test on candidates.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use irloom::{Diagnostic, Ir};

use super::command_line::Request;
use crate::common::terminal::reason;
use crate::common::{assets, child};

const SHORTEST_TIMEOUT: Duration = Duration::from_secs(5);
/// How many bytes of the test's output a message quotes.
const QUOTED: u64 = 2000;

pub(super) struct Oracle {
    test: String,
    /// It holds the candidate, and copies of the files that the IR names.
    folder: tempfile::TempDir,
    candidate: PathBuf,
    /// Unless it was given, the first run that passes sets it.
    timeout: Option<Duration>,
    /// The hashes of the texts that failed.
    refused: std::collections::HashSet<u64>,
    pub(super) runs: usize,
}

impl Oracle {
    pub(super) fn new(request: &Request, ir: &Ir) -> Result<Oracle, Diagnostic> {
        let prepare = || {
            let folder = tempfile::Builder::new().prefix("ir-reduce-").tempdir()?;
            // The name of a file that the auditor granted never leaves its folder.
            for (path, name) in assets::all(ir).filter_map(|asset| Some((asset.path(ir)?, asset.name(ir)))) {
                let copy = folder.path().join(name);
                if !copy.exists() {
                    copy.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::copy(path, &copy))?;
                }
            }
            Ok(folder)
        };
        let folder = prepare().map_err(|fault| format!("cannot make a folder for candidates: {}", reason(&fault)))?;
        // Some programs go by the extension.
        let name = Path::new("candidate").with_extension(request.input.extension().unwrap_or("ir".as_ref()));
        let test = request.test.clone();
        let timeout = request.timeout;
        let candidate = folder.path().join(name);
        Ok(Oracle { test, folder, candidate, timeout, refused: Default::default(), runs: 0 })
    }

    pub(super) fn accepts(&mut self, text: &str) -> Result<bool, Diagnostic> {
        let mut hasher = DefaultHasher::new();
        text.hash(&mut hasher);
        if self.refused.contains(&hasher.finish()) {
            return Ok(false);
        }
        let is_accepted = self.run(text, None)?.is_some_and(|status| status.success());
        if !is_accepted {
            self.refused.insert(hasher.finish());
        }
        Ok(is_accepted)
    }

    /// Fails, with what the test printed, unless it accepts the input as it was written.
    pub(super) fn check_input(&mut self, text: &str) -> Result<(), Diagnostic> {
        let mut log = tempfile::tempfile_in(&self.folder).map_err(|fault| reason(&fault))?;
        let fate = match self.run(text, Some(&log))? {
            Some(status) if status.success() => return Ok(()),
            Some(status) => child::fate(status),
            None => "ran out of time".to_owned(),
        };
        let mut printed = Vec::new();
        let length = log.stream_position().unwrap_or(0);
        let _ = log.seek(SeekFrom::Start(length.saturating_sub(QUOTED))).and_then(|_| log.read_to_end(&mut printed));
        let fault = Diagnostic::from(format!("the test must exit with 0 on the input, but it {fate}"));
        Err(match String::from_utf8_lossy(&printed).trim() {
            "" => fault,
            printed => fault.with_help(format!("it printed:\n{printed}")),
        })
    }

    /// How the test ended; `None` if it had to be stopped.
    fn run(&mut self, text: &str, log: Option<&File>) -> Result<Option<ExitStatus>, Diagnostic> {
        if crate::common::interrupt::is_caught() {
            return Ok(None);
        }
        fs::write(&self.candidate, text)
            .map_err(|fault| format!("cannot write `{}`: {}", self.candidate.display(), reason(&fault)))?;
        let start = Instant::now();
        let sink = || log.map_or(Ok(Stdio::null()), |log| log.try_clone().map(Stdio::from));
        let run = || -> io::Result<_> {
            let mut child = self.command().stdin(Stdio::null()).stdout(sink()?).stderr(sink()?).spawn()?;
            let status = child::wait(&mut child, self.timeout.unwrap_or(Duration::MAX))?;
            if status.is_none() {
                kill(&mut child);
            }
            Ok(status)
        };
        let status = run().map_err(|fault| format!("cannot run the test: {}", reason(&fault)))?;
        if status.is_some_and(|status| status.success()) {
            self.timeout.get_or_insert((start.elapsed() * 10).max(SHORTEST_TIMEOUT));
        }
        self.runs += 1;
        Ok(status)
    }

    #[cfg(unix)]
    fn command(&self) -> Command {
        use std::os::unix::process::CommandExt;

        let mut command = Command::new("sh");
        let as_file = Path::new(".").join(&self.test);
        if as_file.is_file() {
            command.args(["-c", "\"$0\" \"$1\""]).arg(as_file);
        } else {
            let names_path = ["$1", "${1", "$@"].iter().any(|spelling| self.test.contains(spelling));
            let end = if names_path { "" } else { " \"$1\"" };
            command.arg("-c").arg(format!("{}{end}", self.test.trim_end())).arg("ir-reduce");
        }
        // In a group of its own, so that all it starts can be stopped with it.
        command.arg(&self.candidate).process_group(0);
        command
    }

    #[cfg(windows)]
    fn command(&self) -> Command {
        use std::os::windows::process::CommandExt;

        let mut command = Command::new("cmd");
        let path = self.candidate.display().to_string();
        let line = match self.test.contains("$1") {
            true => self.test.replace("$1", &path),
            false => format!("{} \"{path}\"", self.test),
        };
        command.raw_arg(format!("/S /C \"{line}\""));
        command
    }
}

fn kill(child: &mut Child) {
    #[cfg(unix)]
    let _ = rustix::process::kill_process_group(rustix::process::Pid::from_child(child), rustix::process::Signal::KILL);
    let _ = child.kill().and_then(|()| child.wait());
}
