//! Messages on standard input and output. One that is malformed is reported, and the next is read as usual.

use std::io::{self, BufRead, Read, Write};
use std::sync::mpsc::{self, Receiver};

use irloom::limits::FILE_SIZE;
use serde_json::Value;

/// A longer line of a header is read in pieces.
const LINE_SIZE: u64 = 1 << 16;

/// A message, or why what came is none.
pub(super) type Incoming = Result<Value, String>;

/// What the editor sends, until it goes away.
pub(super) fn listen() -> Receiver<Incoming> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        while let Ok(Some(message)) = read(&mut input)
            && sender.send(message).is_ok()
        {}
    });
    receiver
}

/// If the editor has gone, its end of standard input closes too.
pub(super) fn send(mut message: Value) {
    message["jsonrpc"] = "2.0".into();
    let body = message.to_string();
    let mut out = io::stdout().lock();
    let _ = write!(out, "Content-Length: {}\r\n\r\n{body}", body.len()).and_then(|()| out.flush());
}

/// `None` at the end of the input.
fn read(input: &mut impl BufRead) -> io::Result<Option<Incoming>> {
    let mut length = None;
    let mut has_header = false;
    loop {
        let mut line = Vec::new();
        if input.take(LINE_SIZE).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if line.trim().is_empty() && has_header {
            break;
        }
        has_header |= !line.trim().is_empty();
        // What is left of a malformed message may stand before it.
        if let Some((_, number)) = line.rsplit_once("content-length:") {
            length = number.trim().parse::<u64>().ok();
        }
    }
    let Some(length) = length.filter(|&length| length <= FILE_SIZE) else {
        return Ok(Some(Err("the header needs a `Content-Length` of at most 2 GiB".into())));
    };
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body)?;
    let text = without_lone_surrogates(&String::from_utf8_lossy(&body));
    Ok(Some(serde_json::from_str(&text).map_err(|fault| format!("the message is no JSON: {fault}"))))
}

/// An editor that counts in UTF-16 can hold half a character, which JSON can spell and a Rust string cannot. U+FFFD
/// takes its place, and is as long in every encoding, so positions stay right.
fn without_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut mended = String::with_capacity(json.len());
    let mut rest = json;
    while let Some(start) = rest.find('\\') {
        mended.push_str(&rest[..start]);
        rest = &rest[start..];
        let length = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => 12,
            (Some(0xd800..0xe000), _) => {
                mended.push(char::REPLACEMENT_CHARACTER);
                rest = &rest[6..];
                continue;
            }
            _ if rest.starts_with("\\\\") => 2,
            _ => 1,
        };
        mended.push_str(&rest[..length]);
        rest = &rest[length..];
    }
    mended + rest
}
