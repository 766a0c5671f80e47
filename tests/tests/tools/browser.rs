//! Chromium, driven by the DevTools protocol over a pair of pipes.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::desk::Desk;

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --window-size=1400,800 --user-data-dir=profile --remote-debugging-pipe";

pub(crate) struct Browser<'d> {
    desk: &'d Desk,
    process: Child,
    replies: BufReader<ChildStdout>,
    session: Value,
    calls: u64,
    events: Vec<Value>,
}

impl<'d> Browser<'d> {
    pub(crate) fn start(desk: &'d Desk) -> Self {
        // Chromium refuses to start its sandbox as root.
        let sandbox = if desk.path("").metadata().unwrap().uid() == 0 { "--no-sandbox" } else { "" };
        let mut command = desk
            .command(&format!("exec timeout 120 chromium {FLAGS} {sandbox} 3<&0 4>&1 </dev/null >chromium.log 2>&1"));
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Self { desk, process, replies, session: Value::Null, calls: 0, events: Vec::new() };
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
        assert!(message.pop().is_some(), "Chromium has gone: {}", self.desk.read("chromium.log"));
        let message: Value = serde_json::from_slice(&message).unwrap();
        self.events.extend(message.get("method").map(|_| message.clone()));
        message
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        self.calls += 1;
        let mut message = json!({"id": self.calls, "method": method, "params": params});
        if !self.session.is_null() {
            message["sessionId"] = self.session.clone();
        }
        let _ = write!(self.process.stdin.as_mut().unwrap(), "{message}\0");
        loop {
            let mut reply = self.receive();
            if reply["id"] == self.calls {
                assert!(reply["error"].is_null(), "{reply}");
                return reply["result"].take();
            }
        }
    }

    pub(crate) fn open(&mut self, name: &str) {
        let loads = |own: &Self| own.events.iter().filter(|event| event["method"] == "Page.loadEventFired").count();
        let before = loads(self);
        self.call("Page.navigate", json!({"url": format!("file://{}", self.desk.path(name).display())}));
        while loads(self) == before {
            self.receive();
        }
    }

    /// The value of an expression, once the page has drawn what came before. `all(selector)` lists elements.
    #[track_caller]
    pub(crate) fn evaluate(&mut self, expression: &str) -> Value {
        let expression = format!(
            "new Promise(requestAnimationFrame).then(() => {{ const all = (s) => [...document.querySelectorAll(s)]; return {expression}; }})"
        );
        let mut reply = self
            .call("Runtime.evaluate", json!({"expression": expression, "returnByValue": true, "awaitPromise": true}));
        assert!(reply["exceptionDetails"].is_null(), "{reply}");
        reply["result"]["value"].take()
    }

    #[track_caller]
    pub(crate) fn texts(&mut self, selector: &str) -> Vec<String> {
        serde_json::from_value(self.evaluate(&format!("all({}).map((e) => e.textContent.trim())", json!(selector))))
            .unwrap()
    }

    /// Moves the mouse onto the first such element that has `text` in it, and gives the place.
    #[track_caller]
    pub(crate) fn hover(&mut self, selector: &str, text: &str) -> Value {
        let found = format!("all({}).find((e) => e.textContent.includes({}))", json!(selector), json!(text));
        self.evaluate(&format!("{found}.scrollIntoView({{block: 'nearest', inline: 'nearest'}})"));
        let mut place = self.evaluate(&format!(
            "((r) => ({{x: r.x + r.width / 2, y: r.y + r.height / 2}}))({found}.getBoundingClientRect())"
        ));
        place["type"] = "mouseMoved".into();
        self.call("Input.dispatchMouseEvent", place.clone());
        place
    }

    #[track_caller]
    pub(crate) fn click(&mut self, selector: &str, text: &str) {
        let Value::Object(place) = self.hover(selector, text) else { unreachable!() };
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({"type": kind, "x": place["x"], "y": place["y"], "button": "left", "clickCount": 1});
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    pub(crate) fn type_text(&mut self, text: &str) {
        self.call("Input.insertText", json!({"text": text}));
    }

    /// Exceptions, dialogs, refusals by the page's policy, and requests for anything but the pages.
    pub(crate) fn incidents(&self) -> Vec<&Value> {
        let is_incident = |event: &&Value| match event["method"].as_str().unwrap() {
            "Network.requestWillBeSent" => {
                let url = event["params"]["request"]["url"].as_str().unwrap();
                !(url.starts_with("data:") || url.starts_with("file:") && url.ends_with(".html"))
            }
            method => ["Runtime.exceptionThrown", "Page.javascriptDialogOpening", "Log.entryAdded"].contains(&method),
        };
        self.events.iter().filter(is_incident).collect()
    }
}

impl Drop for Browser<'_> {
    /// It ends when its pipe is closed.
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        let _ = self.process.wait();
    }
}
