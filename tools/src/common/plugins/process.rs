//! Running a plugin. Errors are worded to follow its name.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Mutex, PoisonError, mpsc};
use std::time::Duration;

use irloom::limits::FILE_SIZE;

use super::description::PROTOCOL;

use crate::common::child;
use crate::common::terminal::{reason, say};

pub(super) const VARIABLE: &str = "IRLOOM_PLUGINS";
const DESCRIPTION_TIME: Duration = Duration::from_secs(10);
const DESCRIPTION_SIZE: u64 = 1 << 20;
/// A longer line of standard error is passed on in pieces.
const LINE_SIZE: u64 = 1 << 16;

/// One executable.
#[derive(Clone)]
pub(super) struct Plugin {
    pub(super) path: PathBuf,
    pub(super) name: String,
}

impl Plugin {
    fn start(&self, arguments: &[OsString], streams: fn() -> (Stdio, Stdio)) -> Result<Child, String> {
        let mut command = Command::new(&self.path);
        let (stdin, stderr) = streams();
        // Otherwise a plugin that runs `ir-opt` would have itself loaded, without end.
        command.args(arguments).env_remove(VARIABLE).env("IRLOOM_PLUGIN_PROTOCOL", PROTOCOL.to_string());
        let started = command.stdin(stdin).stdout(Stdio::piped()).stderr(stderr).spawn();
        started.map_err(|fault| match fault.kind() {
            io::ErrorKind::NotFound => "cannot be started: the program on its `#!` line is missing".to_owned(),
            _ => format!("cannot be started: {}", reason(&fault)),
        })
    }

    /// What it prints for `describe`.
    pub(super) fn describe(&self) -> Result<Vec<u8>, String> {
        let mut child = self.start(&["describe".into()], || (Stdio::null(), Stdio::inherit()))?;
        let stdout = child.stdout.take().expect("it is piped");
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || sender.send(read_up_to(stdout, DESCRIPTION_SIZE, "1 MiB")));
        let late = || format!("did not describe itself within {} seconds", DESCRIPTION_TIME.as_secs());
        let reply = receiver.recv_timeout(DESCRIPTION_TIME).unwrap_or_else(|_| Err(late())).and_then(|reply| {
            let status = child::wait(&mut child, DESCRIPTION_TIME).transpose().ok_or_else(late)?;
            succeeded(status).map(|()| reply).map_err(|fault| format!("{fault} when asked to `describe` itself"))
        });
        if reply.is_err() && child.kill().is_ok() {
            let _ = child.wait();
        }
        reply
    }

    /// What it prints, given what `feed` writes. All three pipes move at once, so none can fill up and block the rest.
    pub(super) fn exchange(
        &self,
        arguments: &[OsString],
        feed: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<Vec<u8>, String> {
        let mut child = self.start(arguments, || (Stdio::piped(), Stdio::piped()))?;
        let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((stdin, stdout), stderr) = pipes.expect("they are piped");
        let child = Mutex::new(child);
        let child = || child.lock().unwrap_or_else(PoisonError::into_inner);
        let reply = std::thread::scope(|scope| {
            scope.spawn(|| pass_on(stderr));
            let reading = scope.spawn(|| {
                let reply = read_up_to(stdout, FILE_SIZE, "2 GiB");
                if reply.is_err() {
                    let _ = child().kill();
                }
                reply
            });
            // A plugin need not read its input; its exit status tells whether all went well.
            let _ = feed(&mut BufWriter::with_capacity(1 << 16, stdin));
            reading.join().expect("reading does not panic")
        });
        let status = child().wait();
        reply.and_then(|reply| succeeded(status).map(|()| reply))
    }
}

fn succeeded(status: io::Result<ExitStatus>) -> Result<(), String> {
    let status = status.map_err(|fault| format!("was lost: {}", reason(&fault)))?;
    if status.success() { Ok(()) } else { Err(child::fate(status)) }
}

fn read_up_to(pipe: impl Read, limit: u64, limit_text: &str) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    pipe.take(limit + 1).read_to_end(&mut bytes).map_err(|fault| format!("cannot be heard: {}", reason(&fault)))?;
    irloom::ensure!(bytes.len() as u64 <= limit, "printed more than the limit of {limit_text}");
    Ok(bytes)
}

/// Copies to standard error a line at a time, which keeps clear of the progress line.
fn pass_on(pipe: impl Read) {
    let mut pipe = BufReader::new(pipe);
    let mut line = Vec::new();
    while pipe.by_ref().take(LINE_SIZE).read_until(b'\n', &mut line).is_ok_and(|length| length > 0) {
        if line.last() != Some(&b'\n') {
            line.push(b'\n');
        }
        say(&String::from_utf8_lossy(&line));
        line.clear();
    }
}
