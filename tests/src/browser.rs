//! Chromium, driven by the DevTools protocol over a pair of pipes.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

/// With the last two, a sandboxed frame stays in its page's process, where these calls reach it.
const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --window-size=1400,800 --user-data-dir=profile --remote-debugging-pipe \
    --disable-site-isolation-trials --disable-features=IsolateSandboxedIframes";

/// Long enough for a machine that is busy with other things.
const PATIENCE: Duration = Duration::from_secs(90);

/// One tab. Each call panics if it fails.
pub struct Browser {
    folder: PathBuf,
    process: Child,
    replies: BufReader<ChildStdout>,
    session: Value,
    calls: u64,
    events: Vec<Value>,
}

impl Browser {
    /// Its profile and its log go into `folder`.
    pub fn start(folder: &Path) -> Self {
        // Chromium refuses to start its sandbox as root.
        let sandbox = if folder.metadata().unwrap().uid() == 0 { "--no-sandbox" } else { "" };
        let line = format!("exec timeout 1200 chromium {FLAGS} {sandbox} 3<&0 4>&1 </dev/null >chromium.log 2>&1");
        let mut command = Command::new("sh");
        command.args(["-c", &line]).current_dir(folder);
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut browser =
            Self { folder: folder.to_owned(), process, replies, session: Value::Null, calls: 0, events: Vec::new() };
        let target = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        browser.session = browser
            .call("Target.attachToTarget", json!({"targetId": target["targetId"], "flatten": true}))["sessionId"]
            .take();
        ["Page", "Runtime", "Network", "Log"]
            .iter()
            .for_each(|domain| _ = browser.call(&format!("{domain}.enable"), json!({})));
        browser
    }

    fn receive(&mut self) -> Value {
        let mut message = Vec::new();
        self.replies.read_until(0, &mut message).unwrap();
        assert!(message.pop().is_some(), "Chromium has gone: {}", crate::book::read(&self.folder.join("chromium.log")));
        let message: Value = serde_json::from_slice(&message).unwrap();
        self.events.extend(message.get("method").map(|_| message.clone()));
        message
    }

    /// A method of the protocol.
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        let mut reply = self.reply_to(method, params);
        assert!(reply["error"].is_null(), "{reply}");
        reply["result"].take()
    }

    fn reply_to(&mut self, method: &str, params: Value) -> Value {
        self.calls += 1;
        let mut message = json!({"id": self.calls, "method": method, "params": params});
        if !self.session.is_null() {
            message["sessionId"] = self.session.clone();
        }
        let _ = write!(self.process.stdin.as_mut().unwrap(), "{message}\0");
        loop {
            let reply = self.receive();
            if reply["id"] == self.calls {
                return reply;
            }
        }
    }

    /// Opens a file of the folder.
    pub fn open(&mut self, name: &str) {
        self.go(&format!("file://{}", self.folder.join(name).display()));
    }

    /// Opens an address.
    pub fn go(&mut self, address: &str) {
        let loads = |own: &Self| own.events.iter().filter(|event| event["method"] == "Page.loadEventFired").count();
        let before = loads(self);
        self.call("Page.navigate", json!({"url": address}));
        while loads(self) == before {
            self.receive();
        }
    }

    /// The value of an expression, once the page has drawn what came before. `all(selector)` lists elements.
    #[track_caller]
    pub fn evaluate(&mut self, expression: &str) -> Value {
        self.evaluate_in(None, expression).unwrap()
    }

    /// The same, in the frame that was made last.
    #[track_caller]
    pub fn evaluate_in_frame(&mut self, expression: &str) -> Value {
        let start = Instant::now();
        loop {
            self.evaluate("0");
            let created = self.events.iter().rfind(|event| event["method"] == "Runtime.executionContextCreated");
            match self.evaluate_in(created.map(|event| event["params"]["context"]["id"].clone()), expression) {
                Ok(value) => return value,
                // The frame may be between two documents.
                Err(fault) => assert!(start.elapsed() < PATIENCE, "{fault}"),
            }
        }
    }

    #[track_caller]
    fn evaluate_in(&mut self, context: Option<Value>, expression: &str) -> Result<Value, Value> {
        // A frame that is out of sight draws nothing.
        let ready = if context.is_some() { "Promise.resolve()" } else { "new Promise(requestAnimationFrame)" };
        let expression = format!(
            "{ready}.then(() => {{ const all = (s) => [...document.querySelectorAll(s)]; return {expression}; }})"
        );
        let mut params = json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        if let Some(context) = context {
            params["contextId"] = context;
        }
        let mut reply = self.reply_to("Runtime.evaluate", params);
        assert!(reply["result"]["exceptionDetails"].is_null(), "{reply}");
        if reply["error"].is_null() { Ok(reply["result"]["result"]["value"].take()) } else { Err(reply) }
    }

    /// Does this again and again until it gives true.
    #[track_caller]
    pub fn until(&mut self, what: &str, mut is_done: impl FnMut(&mut Self) -> bool) {
        let start = Instant::now();
        while !is_done(self) {
            assert!(start.elapsed() < PATIENCE, "still no {what} in\n{}", self.evaluate("document.body.innerText"));
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// Waits for such an element that has `text` in it.
    #[track_caller]
    pub fn wait_for(&mut self, selector: &str, text: &str) {
        self.until(&format!("“{text}” in {selector}"), |own| {
            own.texts(selector).iter().any(|own| own.contains(text))
        });
    }

    /// The text of each such element.
    #[track_caller]
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        serde_json::from_value(self.evaluate(&format!("all({}).map((e) => e.textContent.trim())", json!(selector))))
            .unwrap()
    }

    /// Moves the mouse onto the first such element that has `text` in it, and gives the place.
    #[track_caller]
    pub fn hover(&mut self, selector: &str, text: &str) -> Value {
        let found = format!("all({}).find((e) => e.textContent.includes({}))", json!(selector), json!(text));
        self.evaluate(&format!("{found}.scrollIntoView({{block: 'nearest', inline: 'nearest'}})"));
        let mut place = self.evaluate(&format!(
            "((r) => ({{x: r.x + r.width / 2, y: r.y + r.height / 2}}))({found}.getBoundingClientRect())"
        ));
        place["type"] = "mouseMoved".into();
        self.call("Input.dispatchMouseEvent", place.clone());
        place
    }

    /// Clicks the first such element that has `text` in it.
    #[track_caller]
    pub fn click(&mut self, selector: &str, text: &str) {
        let Value::Object(place) = self.hover(selector, text) else { unreachable!() };
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({"type": kind, "x": place["x"], "y": place["y"], "button": "left", "clickCount": 1});
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    /// Presses a key, such as `Enter` or `1`.
    pub fn press(&mut self, key: &str) {
        let text = if key == "Enter" { "\r" } else { "" };
        self.call("Input.dispatchKeyEvent", json!({"type": "keyDown", "key": key, "text": text}));
        self.call("Input.dispatchKeyEvent", json!({"type": "keyUp", "key": key}));
    }

    /// Types into the field that has the focus.
    pub fn type_text(&mut self, text: &str) {
        self.call("Input.insertText", json!({"text": text}));
    }

    /// Exceptions, dialogs, refusals by the page's policy, and requests for anything but the pages.
    pub fn incidents(&self) -> Vec<&Value> {
        self.incidents_beside(|address| address.starts_with("file:") && address.ends_with(".html"))
    }

    /// The same, where the page may ask for these addresses.
    pub fn incidents_beside(&self, is_own: impl Fn(&str) -> bool) -> Vec<&Value> {
        let is_incident = |event: &&Value| match event["method"].as_str().unwrap() {
            "Network.requestWillBeSent" => {
                let address = event["params"]["request"]["url"].as_str().unwrap();
                !address.starts_with("data:") && !is_own(address)
            }
            method => [
                "Runtime.exceptionThrown",
                "Runtime.consoleAPICalled",
                "Page.javascriptDialogOpening",
                "Log.entryAdded",
            ]
            .contains(&method),
        };
        self.events.iter().filter(is_incident).collect()
    }
}

impl Drop for Browser {
    /// It ends when its pipe is closed.
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        let _ = self.process.wait();
    }
}
