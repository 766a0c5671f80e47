//! The conversation with the editor.

use std::collections::{BTreeMap, BTreeSet};
use std::io::IsTerminal;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use irloom::Registry;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use super::document::{Document, Setup};
use super::text::Encoding;
use super::{completion, diagnostics, format, hover, navigation, rename, symbols};
use crate::common::reading::Reading;
use crate::common::terminal::{FAULTY_INPUT, reason, say};

/// Diagnostics wait until the editor has been quiet for this long, so that fast typing is checked once.
const QUIET: Duration = Duration::from_millis(30);

/// Why a request fails.
pub(super) struct Refusal(ErrorCode, String);

impl From<String> for Refusal {
    fn from(message: String) -> Self {
        Self(ErrorCode::RequestFailed, message)
    }
}

pub(super) type Answer = Result<Value, Refusal>;

#[derive(PartialEq)]
enum Phase {
    Starting,
    Running,
    ShutDown,
}

struct Server<'r> {
    connection: Connection,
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
    let (connection, threads) = Connection::stdio();
    let mut server = Server {
        connection,
        setup: Setup { registry, reading },
        phase: Phase::Starting,
        encoding: Encoding::Utf16,
        documents: BTreeMap::new(),
        unchecked: BTreeSet::new(),
    };
    server.serve();
    let status = if server.phase == Phase::ShutDown { 0 } else { FAULTY_INPUT };
    drop(server);
    threads.join().map_or_else(
        |fault| {
            say(&format!("error: the connection to the editor failed: {:.200}\n", reason(&fault)));
            FAULTY_INPUT
        },
        |()| status,
    )
}

impl Server<'_> {
    fn serve(&mut self) {
        loop {
            let patience = if self.unchecked.is_empty() { Duration::MAX } else { QUIET };
            match self.connection.receiver.recv_timeout(patience) {
                Ok(Message::Request(Request { id, method, params })) => {
                    let crash = |_| Err(Refusal(ErrorCode::InternalError, "ir-lsp or a dialect crashed".into()));
                    let answer = catch_unwind(AssertUnwindSafe(|| self.answer(&method, &params)));
                    self.send(match answer.unwrap_or_else(crash) {
                        Ok(result) => Response::new_ok(id, result),
                        Err(Refusal(code, message)) => Response::new_err(id, code as i32, message),
                    });
                }
                Ok(Message::Notification(notification)) if notification.method == "exit" => return,
                Ok(Message::Notification(notification)) => _ = self.notice(&notification),
                Ok(Message::Response(_)) => {}
                Err(fault) if fault.is_timeout() => self.check(),
                Err(_) => return,
            }
        }
    }

    /// If the editor has gone, the next receive says so.
    fn send(&self, message: impl Into<Message>) {
        let _ = self.connection.sender.send(message.into());
    }

    fn publish(&self, uri: &str, version: &Value, diagnostics: Vec<Value>) {
        let mut params = json!({"uri": uri, "diagnostics": diagnostics});
        if version.is_number() {
            params["version"] = version.clone();
        }
        self.send(Notification::new("textDocument/publishDiagnostics".into(), params));
    }

    fn check(&mut self) {
        let Some(document) = self.unchecked.pop_first().and_then(|uri| self.documents.get(&uri)) else { return };
        let found = catch_unwind(AssertUnwindSafe(|| diagnostics::of(document, &self.setup)));
        self.publish(&document.uri, &document.version, found.unwrap_or_else(|_| vec![diagnostics::crash(document)]));
    }

    /// A notification that is not understood is ignored, as the protocol says.
    fn notice(&mut self, Notification { method, params }: &Notification) -> Option<()> {
        let about = &params["textDocument"];
        let uri = about["uri"].as_str().filter(|_| self.phase == Phase::Running)?;
        match method.as_str() {
            "textDocument/didOpen" => {
                let document = Document::new(uri, about["text"].as_str()?, self.encoding);
                self.documents.insert(uri.to_owned(), document);
            }
            "textDocument/didChange" => {
                let document = self.documents.get_mut(uri)?;
                params["contentChanges"].as_array()?.iter().for_each(|change| _ = document.change(change));
            }
            "textDocument/didClose" => {
                self.documents.remove(uri);
                self.publish(uri, &Value::Null, Vec::new());
            }
            _ => return None,
        }
        self.documents.get_mut(uri)?.version = about["version"].clone();
        self.unchecked.insert(uri.to_owned());
        Some(())
    }

    fn answer(&mut self, method: &str, params: &Value) -> Answer {
        match (&self.phase, method) {
            (Phase::Starting, "initialize") => Ok(self.initialize(params)),
            (Phase::Starting, _) => {
                Err(Refusal(ErrorCode::ServerNotInitialized, "`initialize` must come first".into()))
            }
            (Phase::ShutDown, _) | (_, "initialize") => {
                Err(Refusal(ErrorCode::InvalidRequest, format!("it is too late for `{method}`")))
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
        let offered = params["capabilities"]["general"]["positionEncodings"].as_array().into_iter().flatten();
        self.encoding = offered.filter_map(Value::as_str).find_map(Encoding::named).unwrap_or(Encoding::Utf16);
        self.phase = Phase::Running;
        json!({
            "serverInfo": {"name": "ir-lsp", "version": env!("CARGO_PKG_VERSION")},
            "capabilities": {
                "positionEncoding": self.encoding.name(),
                "textDocumentSync": {"openClose": true, "change": 2},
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
        let faulty = |message: &str| Refusal(ErrorCode::InvalidParams, message.into());
        let document = || {
            let uri = params["textDocument"]["uri"].as_str();
            uri.and_then(|uri| self.documents.get(uri)).ok_or_else(|| faulty("that document is not open"))
        };
        let pieces = || document().map(|document| document.pieces(&self.setup));
        let cursor =
            || document()?.cursor(&self.setup, &params["position"]).ok_or_else(|| faulty("that is no position"));
        match method.strip_prefix("textDocument/").unwrap_or_default() {
            "definition" => Ok(navigation::definition(cursor()?)),
            "references" => Ok(navigation::references(cursor()?, params["context"]["includeDeclaration"] == true)),
            "documentHighlight" => Ok(navigation::highlights(cursor()?)),
            "prepareRename" => Ok(rename::prepare(cursor()?)),
            "rename" => {
                let name = params["newName"].as_str().ok_or_else(|| faulty("there is no new name"))?;
                rename::rename(cursor()?, name, &self.setup)
            }
            "hover" => Ok(hover::at(cursor()?)),
            "completion" => Ok(completion::at(cursor()?)),
            "documentSymbol" => Ok(pieces()?.flat_map(symbols::outline).collect()),
            "foldingRange" => Ok(pieces()?.flat_map(symbols::folds).collect()),
            "formatting" => Ok(pieces()?.map(format::edits).collect::<Result<Vec<_>, _>>()?.concat().into()),
            _ => Err(Refusal(ErrorCode::MethodNotFound, format!("ir-lsp does not know `{method}`"))),
        }
    }
}
