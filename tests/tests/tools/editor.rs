//! An editor's side of the Language Server Protocol.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::desk::Desk;

pub(crate) struct Editor {
    pub(crate) server: Child,
    replies: BufReader<ChildStdout>,
    pub(crate) uri: String,
    /// The open document.
    pub(crate) text: String,
    version: u32,
}

impl Editor {
    /// A server that has not been initialised.
    pub(crate) fn connect(desk: &Desk, flags: &str) -> Self {
        let mut command = desk.command(&format!("exec ir-lsp --stdio {flags}"));
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let uri = format!("file://{}/%E6%96%87%20a/open.ir", desk.path("").display());
        Self { replies: BufReader::new(server.stdout.take().unwrap()), server, uri, text: String::new(), version: 0 }
    }

    pub(crate) fn start(desk: &Desk, flags: &str) -> Self {
        let mut editor = Self::connect(desk, flags);
        assert_eq!(
            editor.request("initialize", json!({"capabilities": {}}))["result"]["capabilities"]["positionEncoding"],
            "utf-16"
        );
        editor.notify("initialized", json!({}));
        editor
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.send_body(message.to_string().as_bytes());
    }

    pub(crate) fn send_body(&mut self, body: &[u8]) {
        self.send_bytes(&[format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat());
    }

    pub(crate) fn send_bytes(&mut self, bytes: &[u8]) {
        self.server.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub(crate) fn receive(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let mut header = String::new();
            while !header.ends_with("\r\n\r\n") {
                assert_ne!(self.replies.read_line(&mut header).unwrap(), 0, "the server has gone");
            }
            let mut body = vec![0; header.trim().strip_prefix("Content-Length: ").unwrap().parse().unwrap()];
            self.replies.read_exact(&mut body).unwrap();
            let message = serde_json::from_slice(&body).unwrap();
            if is_wanted(&message) {
                return message;
            }
        }
    }

    pub(crate) fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"method": method, "params": params}));
    }

    /// The whole response.
    pub(crate) fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"id": method, "method": method, "params": params}));
        self.receive(|message| message["id"] == method)
    }

    pub(crate) fn open(&mut self, text: &str) -> &mut Self {
        (self.text, self.version) = (text.to_owned(), self.version + 1);
        let document = json!({"uri": self.uri, "languageId": "irloom", "version": self.version, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
        self
    }

    /// Types `new` over the first `old`.
    pub(crate) fn replace(&mut self, old: &str, new: &str) -> &mut Self {
        let start = self.text.find(old).unwrap();
        let change =
            json!({"range": {"start": self.position(start), "end": self.position(start + old.len())}, "text": new});
        (self.text, self.version) = (self.text.replacen(old, new, 1), self.version + 1);
        let document = json!({"uri": self.uri, "version": self.version});
        self.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": [change]}));
        self
    }

    /// Those of the latest version.
    pub(crate) fn diagnostics(&mut self) -> Vec<Value> {
        let version = self.version;
        self.receive(|message| message["params"]["version"] == version)["params"]["diagnostics"]
            .as_array()
            .unwrap()
            .clone()
    }

    pub(crate) fn position(&self, offset: usize) -> Value {
        let before = &self.text[..offset];
        json!({"line": before.matches('\n').count(), "character": before.rsplit('\n').next().unwrap().encode_utf16().count()})
    }

    fn offset(&self, position: &Value) -> usize {
        let mut lines = self.text.split_inclusive('\n');
        let start: usize = lines.by_ref().take(position["line"].as_u64().unwrap() as usize).map(str::len).sum();
        let units: Vec<u16> = lines.next().unwrap_or("").encode_utf16().collect();
        start + String::from_utf16(&units[..position["character"].as_u64().unwrap() as usize]).unwrap().len()
    }

    /// The response to a request at the `|` in `place`, which is a part of the text.
    pub(crate) fn ask(&mut self, method: &str, place: &str, mut params: Value) -> Value {
        let start = self.text.find(&place.replace('|', "")).unwrap_or_else(|| panic!("there is no `{place}`"));
        params["position"] = self.position(start + place.find('|').unwrap());
        params["textDocument"] = json!({"uri": self.uri});
        self.request(&format!("textDocument/{method}"), params)
    }

    #[track_caller]
    pub(crate) fn result(&mut self, method: &str, place: &str) -> Value {
        let response = self.ask(method, place, json!({"context": {"includeDeclaration": true}}));
        response.get("result").unwrap_or_else(|| panic!("{response}")).clone()
    }

    /// A range as `line: text`, with lines counted from 1.
    pub(crate) fn show(&self, range: &Value) -> String {
        let text = &self.text[self.offset(&range["start"])..self.offset(&range["end"])];
        format!("{}: {text}", range["start"]["line"].as_u64().unwrap() + 1)
    }

    pub(crate) fn edited(&self, edits: &Value) -> String {
        let mut text = self.text.clone();
        for edit in edits.as_array().unwrap().iter().rev() {
            let range = self.offset(&edit["range"]["start"])..self.offset(&edit["range"]["end"]);
            text.replace_range(range, edit["newText"].as_str().unwrap());
        }
        text
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        let _ = std::io::copy(&mut self.replies, &mut std::io::sink());
        let _ = self.server.wait();
    }
}
