//! Who may ask for what.
//!
//! Each address starts with one of two secrets. The printed one opens the page and its API. The other is told only to
//! that page, and opens only the files of the game, which runs in a sandbox and so never learns the first.

use std::io::Read;
use std::net::TcpListener;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use irloom::io::write_output;
use irloom_dialects::input::Language;
use irloom_dialects::web::Content;
use percent_encoding::percent_decode_str;
use serde_json::json;
use tiny_http::{Header, Method, Request, Response};

use super::{Studio, api};
use crate::common::terminal::say;

const PAGES: [(&str, &str); 10] = [
    ("index.html", include_str!("page/index.html")),
    ("studio.css", include_str!("page/studio.css")),
    ("studio.js", include_str!("page/studio.js")),
    ("common.js", include_str!("page/common.js")),
    ("words.js", include_str!("page/words.js")),
    ("start.js", include_str!("page/start.js")),
    ("player.js", include_str!("page/player.js")),
    ("views.js", include_str!("page/views.js")),
    ("settings.js", include_str!("page/settings.js")),
    ("help.js", include_str!("page/help.js")),
];

const PAGE_POLICY: &str = "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'; form-action 'none'; base-uri 'none'";
const LARGEST_BODY: u64 = 1 << 20;
/// An open page asks far more often than this.
const LEFT_AFTER: Duration = Duration::from_secs(600);
const TICK: Duration = Duration::from_millis(200);

struct Reply {
    status: u16,
    /// The extension that stands for its type.
    kind: String,
    body: Vec<u8>,
}

impl Reply {
    fn refusal(status: u16, text: &str) -> Self {
        Self { status, kind: "txt".to_owned(), body: text.into() }
    }

    fn missing() -> Self {
        Self::refusal(404, "There is no such file.")
    }

    fn file(name: &str, body: Vec<u8>) -> Self {
        Self {
            status: 200,
            kind: Path::new(name).extension().unwrap_or_default().to_string_lossy().to_lowercase(),
            body,
        }
    }

    fn content(name: &str, content: &Content) -> Self {
        content.read().map_or_else(|_| Self::missing(), |bytes| Self::file(name, bytes.into_owned()))
    }

    fn media_type(&self) -> String {
        match self.kind.as_str() {
            kind @ ("html" | "css") => format!("text/{kind}; charset=utf-8"),
            "js" => "text/javascript; charset=utf-8".to_owned(),
            "txt" => "text/plain; charset=utf-8".to_owned(),
            "json" => "application/json".to_owned(),
            kind @ ("png" | "jpeg" | "webp" | "gif" | "bmp") => format!("image/{kind}"),
            "jpg" => "image/jpeg".to_owned(),
            kind @ ("ogg" | "wav" | "flac") => format!("audio/{kind}"),
            "mp3" => "audio/mpeg".to_owned(),
            _ => "application/octet-stream".to_owned(),
        }
    }
}

fn new_secret() -> Result<String, String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|fault| format!("cannot make a secret: {fault}"))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

/// It takes as long wherever the two differ.
fn is_secret(given: &str, secret: &str) -> bool {
    given.len() == secret.len() && given.bytes().zip(secret.bytes()).fold(0, |sum, (a, b)| sum | a ^ b) == 0
}

fn header<'r>(request: &'r Request, name: &'static str) -> Option<&'r str> {
    request.headers().iter().find(|header| header.field.equiv(name)).map(|header| header.value.as_str())
}

pub(super) struct Server {
    http: tiny_http::Server,
    port: u16,
    secret: String,
    game_secret: String,
    studio: Arc<Studio>,
}

impl Server {
    pub(super) fn new(listener: TcpListener, studio: Arc<Studio>) -> Result<Arc<Self>, String> {
        let port = listener.local_addr().map_err(|fault| fault.to_string())?.port();
        let http = tiny_http::Server::from_listener(listener, None).map_err(|fault| fault.to_string())?;
        Ok(Arc::new(Self { http, port, secret: new_secret()?, game_secret: new_secret()?, studio }))
    }

    pub(super) fn announce(&self, opens_browser: bool, language: Language) {
        let address = format!("http://127.0.0.1:{}/{}/", self.port, self.secret);
        // Without a terminal there may be nowhere to write to.
        let _ = write_output("-", |out| writeln!(out, "{address}"));
        say(language.pick([
            "The studio is at this address, which is for you alone. Ctrl-C stops it.\n",
            "工作室在上面的地址，请不要把它告诉别人。按 Ctrl-C 停止。\n",
            "工作室在上面的網址，請不要把它告訴別人。按 Ctrl-C 停止。\n",
        ]));
        if opens_browser && open::that_detached(&address).is_err() {
            say(language.pick([
                "No browser could be started; open the address in one.\n",
                "无法启动浏览器；请手动打开这个地址。\n",
                "無法啟動瀏覽器；請手動開啟這個網址。\n",
            ]));
        }
    }

    pub(super) fn run(self: Arc<Self>, ends_when_left: bool) {
        let mut last_asked = Instant::now();
        while !(self.studio.shared().is_ending || ends_when_left && last_asked.elapsed() > LEFT_AFTER) {
            if let Ok(Some(request)) = self.http.recv_timeout(TICK) {
                last_asked = Instant::now();
                let server = self.clone();
                // Some wait for a change. If there is no thread to be had, the request is dropped, and so refused.
                let _ = std::thread::Builder::new().spawn(move || server.respond(request));
            }
        }
        // The page is still to be told.
        std::thread::sleep(TICK);
    }

    fn respond(&self, mut request: Request) {
        let url = request.url().to_owned();
        let (path, query) = url.split_once('?').unwrap_or((&url, ""));
        let (secret, path) = path.trim_start_matches('/').split_once('/').unwrap_or((path.trim_start_matches('/'), ""));
        let path = percent_decode_str(path).decode_utf8_lossy();
        let host = header(&request, "Host").unwrap_or_default().to_owned();
        let is_game = is_secret(secret, &self.game_secret);
        // Another site can point a name of its own at this address. A sandboxed game has no origin.
        let is_own_host = ["127.0.0.1", "localhost"].iter().any(|name| host == format!("{name}:{}", self.port));
        let is_own_origin = header(&request, "Origin")
            .is_none_or(|origin| origin == format!("http://{host}") || is_game && origin == "null");
        let mut headers = vec![("Content-Security-Policy", PAGE_POLICY.to_owned())];
        let reply = if !is_own_host || !is_own_origin {
            Reply::refusal(403, "The studio answers only its own page.")
        } else if is_game {
            let own = format!("http://{host}/{secret}/");
            headers[0].1 =
                format!("sandbox allow-scripts; default-src {own} data:; connect-src 'none'; form-action 'none'");
            // A font is fetched across origins.
            headers.push(("Access-Control-Allow-Origin", "null".to_owned()));
            self.game_file(&path)
        } else if !is_secret(secret, &self.secret) {
            Reply::refusal(
                403,
                "Open the whole address that vn studio printed. It is a new one at each start.\n请打开 vn studio 显示的完整地址；每次启动都会不同。",
            )
        } else if path.is_empty() && !url.contains(&format!("{secret}/")) {
            // The page names all else from its own address.
            headers.push(("Location", format!("/{secret}/")));
            Reply::refusal(307, "")
        } else {
            self.page_or_api(&mut request, &path, query)
        };
        headers.extend([
            ("Content-Type", reply.media_type()),
            (
                "Cache-Control",
                if is_game && !query.is_empty() && path.contains('/') { "private, max-age=600" } else { "no-store" }
                    .to_owned(),
            ),
            ("Referrer-Policy", "no-referrer".to_owned()),
            ("X-Content-Type-Options", "nosniff".to_owned()),
        ]);
        let mut response =
            Response::from_data(reply.body).with_status_code(reply.status).with_chunked_threshold(usize::MAX);
        for (name, value) in headers {
            response.add_header(Header::from_bytes(name, value).expect("these are all ASCII"));
        }
        // The page may have been closed meanwhile.
        let _ = request.respond(response);
    }

    fn game_file(&self, path: &str) -> Reply {
        let preview = self.studio.preview();
        let file = preview.as_ref().and_then(|preview| preview.game.files().iter().find(|(own, _)| own == path));
        file.map_or_else(Reply::missing, |(_, content)| Reply::content(path, content))
    }

    fn page_or_api(&self, request: &mut Request, path: &str, query: &str) -> Reply {
        let json = |value: &serde_json::Value| Reply::file("reply.json", value.to_string().into());
        match (request.method(), path.split_once('/')) {
            (Method::Get, None) if path == "cover.webp" => Reply::file(path, super::sample::COVER.into()),
            (Method::Get, None) => {
                let page = PAGES.iter().find(|(name, _)| *name == path || path.is_empty());
                page.map_or_else(Reply::missing, |&(name, text)| Reply::file(name, text.into()))
            }
            (Method::Get, Some(("api", "state"))) => {
                let mut state =
                    api::state(&self.studio, query.strip_prefix("after=").and_then(|version| version.parse().ok()));
                state["game"] = json!(format!("/{}/index.html", self.game_secret));
                json(&state)
            }
            (Method::Get, Some(("view", name))) => {
                let view = self.studio.preview().and_then(|preview| preview.view(name));
                view.map_or_else(Reply::missing, |view| Reply::file("view.json", view))
            }
            (Method::Get, Some(("asset", name))) => {
                let file = self.studio.preview().and_then(|preview| preview.asset_file(name));
                file.map_or_else(Reply::missing, |file| Reply::content(name, &Content::File(file)))
            }
            (Method::Post, Some(("api", "order"))) => {
                let order =
                    serde_json::from_reader(request.as_reader().take(LARGEST_BODY)).map_err(|fault| fault.to_string());
                json(
                    &order
                        .and_then(|order| api::obey(&self.studio, order))
                        .unwrap_or_else(|fault| json!({"error": fault})),
                )
            }
            _ => Reply::missing(),
        }
    }
}
