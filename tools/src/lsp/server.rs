//! The conversation with the editor.

use std::collections::{BTreeMap, BTreeSet};
use std::io::IsTerminal;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

use gen_lsp_types::{Diagnostic, ErrorCodes, LspErrorCodes, Position, PublishDiagnosticsParams, Range};
use irloom::Registry;
use line_index::WideEncoding;
use serde::Deserialize;
use serde_json::{Value, json};

use super::document::{Document, Setup};
use super::text::Encoding;
use super::{completion, diagnostics, format, hover, navigation, rename, symbols, transport};
use crate::common::reading::Reading;
use crate::common::terminal::{FAULTY_INPUT, say};

/// Diagnostics wait until the editor has been quiet for this long, so that fast typing is checked once.
const QUIET: Duration = Duration::from_millis(30);

/// The first is what every editor knows.
const ENCODINGS: [(&str, Encoding); 3] =
    [("utf-16", Some(WideEncoding::Utf16)), ("utf-8", None), ("utf-32", Some(WideEncoding::Utf32))];

/// Why a request fails.
struct Refusal {
    code: i32,
    message: String,
}

impl Refusal {
    fn new(code: impl Into<i32>, message: impl Into<String>) -> Self {
        Self { code: code.into(), message: message.into() }
    }
}

impl From<String> for Refusal {
    fn from(message: String) -> Self {
        Self::new(LspErrorCodes::RequestFailed, message)
    }
}

type Answer = Result<Value, Refusal>;

#[derive(PartialEq)]
enum Phase {
    Starting,
    Running,
    ShutDown,
}

struct Server<'r> {
    setup: Setup<'r>,
    phase: Phase,
    encoding: Encoding,
    /// By URI.
    documents: BTreeMap<String, Document>,
    /// The documents whose diagnostics are out of date.
    unchecked: BTreeSet<String>,
}

/// Serves until the editor says `exit` or goes away, and gives the exit status.
pub(super) fn run(registry: Registry, reading: &Reading) -> u8 {
    if std::io::stdin().is_terminal() {
        say("ir-lsp is meant to be started by an editor; see --help. Ctrl-D ends it.\n");
    }
    let mut server = Server {
        setup: Setup { registry, reading },
        phase: Phase::Starting,
        encoding: ENCODINGS[0].1,
        documents: BTreeMap::new(),
        unchecked: BTreeSet::new(),
    };
    server.serve();
    if server.phase == Phase::ShutDown { 0 } else { FAULTY_INPUT }
}

fn respond(id: &Value, answer: Answer) {
    transport::send(match answer {
        Ok(result) => json!({"id": id, "result": result}),
        Err(Refusal { code, message }) => json!({"id": id, "error": {"code": code, "message": message}}),
    });
}

fn publish(uri: &str, version: Option<i32>, diagnostics: Vec<Diagnostic>) {
    let params = PublishDiagnosticsParams { uri: uri.into(), version, diagnostics };
    transport::send(json!({"method": "textDocument/publishDiagnostics", "params": params}));
}

impl Server<'_> {
    fn serve(&mut self) {
        let incoming = transport::listen();
        loop {
            let patience = if self.unchecked.is_empty() { Duration::MAX } else { QUIET };
            match incoming.recv_timeout(patience) {
                Ok(Ok(message)) if message["method"] == "exit" => return,
                Ok(Ok(message)) => self.receive(&message),
                Ok(Err(fault)) => {
                    say(&format!("error: {fault}\n"));
                    respond(&Value::Null, Err(Refusal::new(ErrorCodes::ParseError, fault)));
                }
                Err(RecvTimeoutError::Timeout) => self.check(),
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    }

    fn receive(&mut self, message: &Value) {
        let params = &message["params"];
        match (message["method"].as_str(), message.get("id")) {
            (Some(method), Some(id)) => {
                let crash = |_| Err(Refusal::new(ErrorCodes::InternalError, "ir-lsp or a dialect crashed"));
                respond(id, catch_unwind(AssertUnwindSafe(|| self.answer(method, params))).unwrap_or_else(crash));
            }
            (Some(method), None) => _ = self.notice(method, params),
            // A response; the server asks nothing.
            (None, _) if message.get("result").or(message.get("error")).is_some() => {}
            (None, _) => respond(&message["id"], Err(Refusal::new(ErrorCodes::InvalidRequest, "it has no method"))),
        }
    }

    fn check(&mut self) {
        let Some(document) = self.unchecked.pop_first().and_then(|uri| self.documents.get(&uri)) else { return };
        let found = catch_unwind(AssertUnwindSafe(|| diagnostics::of(document, &self.setup)));
        publish(&document.uri, document.version, found.unwrap_or_else(|_| vec![diagnostics::crash(document)]));
    }

    /// A notification that is not understood is ignored, as the protocol says.
    fn notice(&mut self, method: &str, params: &Value) -> Option<()> {
        let about = &params["textDocument"];
        let uri = about["uri"].as_str().filter(|_| self.phase == Phase::Running)?;
        match method {
            "textDocument/didOpen" => {
                let document = Document::new(uri, about["text"].as_str()?, self.encoding);
                self.documents.insert(uri.to_owned(), document);
            }
            "textDocument/didChange" => {
                let document = self.documents.get_mut(uri)?;
                for change in params["contentChanges"].as_array()? {
                    if let (Ok(range), Some(text)) =
                        (Option::<Range>::deserialize(&change["range"]), change["text"].as_str())
                    {
                        document.change(range, text);
                    }
                }
            }
            "textDocument/didClose" => {
                self.documents.remove(uri);
                publish(uri, None, Vec::new());
            }
            _ => return None,
        }
        self.documents.get_mut(uri)?.version = i32::deserialize(&about["version"]).ok();
        self.unchecked.insert(uri.to_owned());
        Some(())
    }

    fn answer(&mut self, method: &str, params: &Value) -> Answer {
        match (&self.phase, method) {
            (Phase::Starting, "initialize") => Ok(self.initialize(params)),
            (Phase::Starting, _) => Err(Refusal::new(ErrorCodes::ServerNotInitialized, "`initialize` must come first")),
            (Phase::ShutDown, _) | (_, "initialize") => {
                Err(Refusal::new(ErrorCodes::InvalidRequest, format!("it is too late for `{method}`")))
            }
            (_, "shutdown") => {
                self.phase = Phase::ShutDown;
                self.unchecked.clear();
                Ok(Value::Null)
            }
            _ => self.answer_on_document(method, params),
        }
    }

    fn initialize(&mut self, params: &Value) -> Value {
        let mut offered = params["capabilities"]["general"]["positionEncodings"].as_array().into_iter().flatten();
        let known = offered.find_map(|name| ENCODINGS.into_iter().find(|known| name == known.0));
        let (encoding_name, encoding) = known.unwrap_or(ENCODINGS[0]);
        self.encoding = encoding;
        self.phase = Phase::Running;
        json!({
            "serverInfo": {"name": "ir-lsp", "version": env!("CARGO_PKG_VERSION")},
            "capabilities": {
                "positionEncoding": encoding_name,
                "textDocumentSync": {"openClose": true, "change": gen_lsp_types::TextDocumentSyncKind::Incremental},
                "definitionProvider": true,
                "referencesProvider": true,
                "documentHighlightProvider": true,
                "renameProvider": {"prepareProvider": true},
                "hoverProvider": true,
                "completionProvider": {"triggerCharacters": ["%", "^", "@", "!", "#", "."]},
                "documentSymbolProvider": true,
                "foldingRangeProvider": true,
                "documentFormattingProvider": true,
            },
        })
    }

    fn answer_on_document(&self, method: &str, params: &Value) -> Answer {
        let faulty = |message: &str| Refusal::new(ErrorCodes::InvalidParams, message);
        let document = || {
            let uri = params["textDocument"]["uri"].as_str();
            uri.and_then(|uri| self.documents.get(uri)).ok_or_else(|| faulty("that document is not open"))
        };
        let pieces = || document().map(|document| document.pieces(&self.setup));
        let cursor = || {
            let position = Position::deserialize(&params["position"]).ok();
            let document = document()?;
            position
                .and_then(|position| document.cursor(&self.setup, position))
                .ok_or_else(|| faulty("that is no position"))
        };
        Ok(match method.strip_prefix("textDocument/").unwrap_or_default() {
            "definition" => json!(navigation::definition(cursor()?)),
            "references" => json!(navigation::references(cursor()?, params["context"]["includeDeclaration"] == true)),
            "documentHighlight" => json!(navigation::highlights(cursor()?)),
            "prepareRename" => json!(rename::prepare(cursor()?)),
            "rename" => {
                let name = params["newName"].as_str().ok_or_else(|| faulty("there is no new name"))?;
                json!({"changes": {&document()?.uri: rename::rename(cursor()?, name, &self.setup)?}})
            }
            "hover" => json!(hover::at(cursor()?)),
            "completion" => json!(completion::at(cursor()?)),
            "documentSymbol" => json!(Vec::from_iter(pieces()?.flat_map(symbols::outline))),
            "foldingRange" => json!(Vec::from_iter(pieces()?.flat_map(symbols::folds))),
            "formatting" => json!(pieces()?.map(format::edits).collect::<Result<Vec<_>, _>>()?.concat()),
            _ => return Err(Refusal::new(ErrorCodes::MethodNotFound, format!("ir-lsp does not know `{method}`"))),
        })
    }
}
