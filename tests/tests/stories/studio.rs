//! `vn studio` as its page sees it, and all that it must refuse. Each test starts a studio of its own.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::{Desk, bmp, docx, repository, run, sample};

pub(crate) struct Studio {
    process: Child,
    pub(crate) address: String,
    port: u16,
    secret: String,
}

struct Reply {
    status: u16,
    head: String,
    body: Vec<u8>,
}

/// `vn`, with a home of its own in the desk.
fn vn_at_home(desk: &Desk, arguments: &[&str]) -> Command {
    let mut command = desk.vn_command(arguments);
    command.env("HOME", desk.path("home")).env_remove("XDG_CONFIG_HOME").env_remove("IRLOOM_PLUGINS");
    command
}

fn program(desk: &Desk, name: &str, lines: &str) {
    desk.write(name, format!("#!/bin/sh\n{lines}\n"));
    fs::set_permissions(desk.path(name), fs::Permissions::from_mode(0o755)).unwrap();
}

pub(crate) fn in_word(lines: &[&str]) -> Vec<u8> {
    docx(&lines.iter().map(|line| format!("<w:p><w:r><w:t>{line}</w:t></w:r></w:p>")).collect::<String>(), &[])
}

#[track_caller]
fn eventually<T>(mut look: impl FnMut() -> Result<T, String>) -> T {
    let start = Instant::now();
    loop {
        match look() {
            Ok(found) => return found,
            Err(last) => assert!(start.elapsed() < Duration::from_secs(90), "it is still {last}"),
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}

impl Studio {
    pub(crate) fn start(desk: &Desk, paths: &[&str]) -> Self {
        Self::of(&mut vn_at_home(desk, &[&["studio", "--no-open"], paths].concat()))
    }

    fn of(command: &mut Command) -> Self {
        let mut process = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let address = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (port, secret) = address.strip_prefix("http://127.0.0.1:").unwrap().split_once('/').unwrap();
        Self { process, port: port.parse().unwrap(), secret: secret.trim_end_matches('/').to_owned(), address }
    }

    /// A header that is given takes the place of the usual one.
    fn ask(&self, method: &str, target: &str, header: &str, body: &str) -> Reply {
        let host =
            if header.starts_with("Host") { String::new() } else { format!("Host: 127.0.0.1:{}\r\n", self.port) };
        let header = if header.is_empty() { String::new() } else { format!("{header}\r\n") };
        let mut stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        let request = format!(
            "{method} {target} HTTP/1.1\r\n{host}{header}Connection: close\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        stream.write_all(request.as_bytes()).unwrap();
        let mut bytes = Vec::new();
        stream.read_to_end(&mut bytes).unwrap();
        let end = bytes.windows(4).position(|window| window == b"\r\n\r\n").unwrap();
        let head = String::from_utf8(bytes[..end].to_vec()).unwrap();
        Reply { status: head[9..12].parse().unwrap(), head, body: bytes[end + 4..].to_vec() }
    }

    fn get(&self, path: &str) -> Reply {
        self.ask("GET", &format!("/{}/{path}", self.secret), "", "")
    }

    fn json(&self, path: &str) -> Value {
        serde_json::from_slice(&self.get(path).body).unwrap()
    }

    fn order(&self, order: Value) -> Value {
        serde_json::from_slice(&self.ask("POST", &format!("/{}/api/order", self.secret), "", &order.to_string()).body)
            .unwrap()
    }

    /// The project, once it passes the test.
    #[track_caller]
    fn project(&self, is_ready: impl Fn(&Value) -> bool) -> Value {
        eventually(|| {
            let project = self.json("api/state")["project"].take();
            if is_ready(&project) { Ok(project) } else { Err(project.to_string()) }
        })
    }

    #[track_caller]
    fn once(&self, status: &str) -> Value {
        self.project(|project| project["status"] == status)
    }

    /// The address of a file of the game.
    fn game(&self, file: &str) -> String {
        self.json("api/state")["game"].as_str().unwrap().replace("index.html", file)
    }

    fn story(&self) -> String {
        String::from_utf8(self.ask("GET", &self.game("story.js"), "", "").body).unwrap()
    }

    #[track_caller]
    fn await_story(&self, words: &str) {
        eventually(|| if self.story().contains(words) { Ok(()) } else { Err(self.story()) });
    }

    /// The log, or the refusal.
    fn export(&self, target: &str) -> Result<String, String> {
        if let Some(refusal) = self.order(json!({"order": "export", "target": target}))["error"].as_str() {
            return Err(refusal.to_owned());
        }
        let export = self.project(|project| project["export"]["has_succeeded"].is_boolean())["export"].take();
        let log = export["log"].as_str().unwrap().to_owned();
        if export["has_succeeded"] == true { Ok(log) } else { Err(log) }
    }

    fn set(&self, key: &str, value: Value) -> Value {
        let mut settings = self.json("api/state")["project"]["details"]["settings"].take();
        settings[key] = value;
        self.order(json!({"order": "settings", "settings": settings}))
    }
}

impl Drop for Studio {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

#[test]
#[cfg(target_os = "linux")]
fn it_listens_on_the_loopback_address_only() {
    let studio = Studio::start(&Desk::new(), &[]);
    let sockets =
        ["tcp", "tcp6"].map(|table| fs::read_to_string(format!("/proc/net/{table}")).unwrap_or_default()).concat();
    let columns = sockets.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    let listening = columns.filter(|line| line[3] == "0A" && line[1].ends_with(&format!(":{:04X}", studio.port)));
    assert_eq!(Vec::from_iter(listening.map(|line| line[1])), [format!("0100007F:{:04X}", studio.port)]);
}

#[test]
fn every_request_needs_the_secret_and_its_own_host_and_origin() {
    let desk = Desk::new();
    let studio = Studio::start(desk.write("s.txt", "Hi."), &["s.txt"]);
    studio.once("current");
    assert_ne!(studio.secret, Studio::start(&desk, &[]).secret);
    let close = json!({"order": "close"}).to_string();
    for (method, path, body) in [
        ("GET", "", ""),
        ("GET", "studio.js", ""),
        ("GET", "api/state", ""),
        ("GET", "view/script", ""),
        ("POST", "api/order", &close),
    ] {
        for secret in ["", "/", &format!("/{}", &studio.secret[1..]), &format!("/{}", "0".repeat(32))] {
            assert_eq!(studio.ask(method, &format!("{secret}/{path}"), "", body).status, 403);
        }
        let own = format!("/{}/{path}", studio.secret);
        let foreign_host = format!("Host: elsewhere.invalid:{}", studio.port);
        for header in [
            &foreign_host,
            "Host: 127.0.0.1",
            "Origin: http://elsewhere.invalid",
            "Origin: http://127.0.0.1",
            "Origin: null",
        ] {
            assert_eq!(studio.ask(method, &own, header, body).status, 403, "{header}");
        }
        assert_eq!(studio.json("api/state")["project"]["status"], "current");
        assert_eq!(studio.ask(method, &own, &format!("Origin: http://127.0.0.1:{}", studio.port), body).status, 200);
    }
}

#[test]
fn it_serves_only_files_of_the_project_and_the_game_cannot_call_the_api() {
    let desk = Desk::new();
    desk.write("story/s.md", "![](own.bmp)\n\n![](link.bmp)")
        .write("story/own.bmp", bmp(4, 4))
        .write("private.bmp", bmp(8, 8));
    symlink(desk.path("private.bmp"), desk.path("story/link.bmp")).unwrap();
    let studio = Studio::start(&desk, &["story"]);
    assert_eq!(studio.once("current")["story"]["problems"][0]["code"], "input-file-outside");
    assert_eq!(studio.get("asset/own.bmp").body, bmp(4, 4));
    let absolute = desk.path("private.bmp");
    for name in
        ["link.bmp", "../private.bmp", "..%2Fprivate.bmp", absolute.to_str().unwrap(), "s.md", "images/link.png"]
    {
        let targets =
            [format!("/{}/asset/{name}", studio.secret), format!("/{}/{name}", studio.secret), studio.game(name)];
        assert_eq!(targets.map(|target| studio.ask("GET", &target, "", "").status), [404; 3], "{name}");
    }

    let page = studio.ask("GET", &studio.game("index.html"), "", "");
    assert!(page.head.contains("sandbox allow-scripts;") && page.head.contains("connect-src 'none'"), "{}", page.head);
    assert!(!studio.game("").contains(&studio.secret) && studio.get("").head.contains("Referrer-Policy: no-referrer"));
    assert_eq!(studio.ask("GET", &studio.game("api/state"), "Origin: null", "").status, 404);
    assert_eq!(studio.ask("POST", &studio.game("api/order"), "Origin: null", "{\"order\": \"quit\"}").status, 404);
}

#[test]
fn a_foreign_project_reaches_past_its_folder_only_once_the_user_agrees() {
    let desk = Desk::new();
    let settings = "format = 1\nscripts = [\"s.md\", \"../diary.txt\"]\nsearch_paths = [\"art\"]\nfont = \"../f.ttf\"\n\
        export_folder = \"../elsewhere\"\nplugins = \"plugins\"\nflags = \"--searchpath ..\"\n";
    desk.write("story/vn.toml", settings).write("story/s.md", "![](photo.bmp)").write("diary.txt", "Dear diary.");
    desk.write("private/photo.bmp", bmp(4, 4));
    symlink(desk.path("private"), desk.path("story/art")).unwrap();
    program(&desk, "story/plugins/mark", "touch ran; echo '{\"protocol\": 1, \"steps\": []}'");
    let studio = Studio::start(&desk, &["story"]);
    let wishes = studio.once("current")["details"]["wishes"].take();
    let wish = |key: &str| wishes.as_array().unwrap().iter().find(|wish| wish["key"] == key).unwrap().clone();
    assert_eq!(wishes.as_array().unwrap().len(), 6);
    assert!(!studio.story().contains("Dear") && studio.json("view/files") == json!([]));
    // Changing another setting agrees to nothing.
    studio.set("title", json!("Mine"));
    assert!(studio.export("web").unwrap_err().contains("outside the project") && !desk.path("elsewhere").exists());
    let built = run(&mut vn_at_home(&desk, &["build", "story", "--target", "web", "-o", "site"])).ok();
    assert_eq!(built.stderr.matches("lies outside the project").count(), 3);
    assert!(!desk.read("site/story.js").contains("Dear") && !desk.path("site/images").exists());

    studio.order(json!({"order": "agree", "wish": wish("export_folder")}));
    studio.export("renpy").unwrap();
    assert!(!desk.path("story/ran").exists() && !desk.path("elsewhere/renpy/game/images").exists());
    for key in ["plugins", "search_paths"] {
        studio.order(json!({"order": "agree", "wish": wish(key)}));
    }
    studio.export("renpy").unwrap();
    assert!(desk.path("story/ran").exists() && desk.path("elsewhere/renpy/game/images/photo.png").exists());
    // The agreement is the user's, and outlasts the studio.
    drop(studio);
    assert_eq!(Studio::start(&desk, &["story"]).once("current")["details"]["wishes"].as_array().unwrap().len(), 3);
}

#[test]
fn it_changes_no_script_and_overwrites_no_file_that_it_did_not_write() {
    let desk = Desk::new();
    desk.write("story/lighthouse.md", "Mine.")
        .write("story/export/game.zip", "mine")
        .write("story/export/renpy/game/script.rpy", "# mine");
    let before = desk.files("story");
    let studio = Studio::start(&desk, &["story"]);
    studio.once("current");
    let sample = json!({"order": "sample", "folder": desk.path("story"), "is_word": false});
    assert!(studio.order(sample)["error"].as_str().unwrap().contains("is there already"));
    for target in ["web", "renpy"] {
        assert!(studio.export(target).unwrap_err().contains("nothing was written"));
    }
    assert!(desk.files("story") == before);
    for flags in ["--overwrite", "-o lighthouse.md"] {
        studio.set("flags", json!(flags));
        assert!(studio.export("web").unwrap_err().contains("is not for the studio"));
    }
    studio.set("flags", Value::Null);

    fs::create_dir_all(desk.path("story/linked/renpy/game")).unwrap();
    symlink(desk.path("home"), desk.path("story/linked/renpy/game/images")).unwrap();
    studio.set("export_folder", json!("linked"));
    assert!(studio.export("renpy").unwrap_err().contains("holds a link or a script"));
    // A settings file that it cannot read is not its own.
    let settings = studio.json("api/state")["project"]["details"]["settings"].take();
    desk.write("story/vn.toml", "format = 2\nnew = true");
    assert!(
        studio.order(json!({"order": "settings", "settings": settings}))["error"]
            .as_str()
            .unwrap()
            .contains("newer version")
    );
    assert_eq!(desk.read("story/vn.toml"), "format = 2\nnew = true");
    assert!(before.iter().all(|(name, bytes)| desk.files("story")[name] == *bytes));
}

#[test]
fn a_port_in_use_and_a_deleted_folder_are_told() {
    let desk = Desk::new();
    let studio = Studio::start(desk.write("story/s.txt", "One."), &["story"]);
    let second = run(&mut vn_at_home(&desk, &["studio", "--no-open", "--port", &studio.port.to_string()]));
    assert!(
        second.status == 1 && second.stderr.contains(&format!("port {} is in use", studio.port)),
        "{}",
        second.stderr
    );
    assert!(run(&mut vn_at_home(&desk, &["studio", "gone"])).stderr.contains("there is no such file or folder"));

    studio.once("current");
    fs::remove_dir_all(desk.path("story")).unwrap();
    studio.once("gone");
    assert!(studio.export("web").unwrap_err().contains("no such file or folder") && !desk.path("story").exists());
    desk.write("story/s.txt", "Two.");
    studio.await_story("Two.");
}

#[test]
fn the_last_good_game_stays_while_a_file_is_being_saved() {
    let desk = Desk::new();
    let studio = Studio::start(desk.write("story/s.docx", in_word(&["One."])), &["story"]);
    studio.await_story("One.");
    let whole = in_word(&["Two.", "[SetBGM: tune]"]);
    for half in [&whole[..whole.len() / 2], &[]] {
        desk.write("story/~$s.docx", "lock").write("story/.~lock.s.docx#", "lock").write("story/s.docx", half);
        let project = studio.once("waiting");
        assert!(project["story"]["problems"] == json!([]) && studio.story().contains("One."), "{project}");
    }
    // Word writes a new file, and gives it the name of the old one.
    desk.write("story/~WRD0001.tmp", whole);
    fs::rename(desk.path("story/~WRD0001.tmp"), desk.path("story/s.docx")).unwrap();
    studio.await_story("Two.");
    assert_eq!(studio.once("current")["details"]["scripts"], json!(["s.docx"]));
    desk.write("story/sounds/tune.wav", crate::support::wav());
    studio.await_story("tune.wav");
}

#[test]
fn it_shows_how_each_paragraph_was_read() {
    let desk = Desk::new();
    let script = "# Pier\n\nAnn: \"Go,\" she said. Then she left.\n\nANN\n\nHi ~~there~~. [Pause: 1]\n\n[Select: x]\n* Stay\n    * [Return]\n    * Lost.";
    let studio = Studio::start(desk.write("s.md", script).write("spare.bmp", bmp(4, 4)), &["s.md"]);
    let problem = studio.once("current")["story"]["problems"][0].take();
    assert_eq!(
        (&problem["place"], &problem["around"]),
        (&json!("s.md, line 12, under “Pier”"), &json!(["[Return]", "Lost.", ""]))
    );
    let rows = studio.json("view/script");
    let marks = |row: &Value| {
        let marks = row["marks"].as_array().unwrap().iter();
        Vec::from_iter(
            marks.map(|mark| mark["name"].as_str().or(mark["text"].as_str()).or(mark["is"].as_str()).unwrap()),
        )
        .join(" ")
    };
    let wanted = ["heading", "Ann narration", "name", "Ann command there", "command", "option", "command", "left_out"];
    assert_eq!(Vec::from_iter(rows.as_array().unwrap().iter().map(marks)), wanted);
    assert_eq!(studio.json("view/cast")[0], json!({"name": "Ann", "lines": 2, "words": 2}));
    assert_eq!(studio.json("view/files")[0]["use"], "unused");
}

#[test]
fn settings_are_a_file_that_build_and_check_read_too() {
    let desk = Desk::new();
    desk.write("story/part 10.txt", "Ten.").write("story/part 2.txt", "Two.").write("story/README.md", "Read me.");
    assert_eq!(desk.play("story", &[]).stdout, "\tTwo.\n\tTen.\n* end\n");
    let studio = Studio::start(desk.write("art/unused.bmp", bmp(4, 4)), &["story"]);
    assert!(studio.set("resolution", json!("big"))["error"].is_string());
    let changes = [
        ("scripts", json!(["part 10.txt", "part 2.txt"])),
        ("title", json!("-Tea")),
        ("resolution", json!("640x360")),
        ("search_paths", json!([desk.path("art")])),
    ];
    changes.into_iter().for_each(|(key, value)| assert_eq!(studio.set(key, value), json!({})));
    assert!(desk.read("story/vn.toml").contains("format = 1\ntitle = \"-Tea\"\n"));
    assert!(run(&mut vn_at_home(&desk, &["check", "story"])).ok().stderr.contains("unused.bmp"));
    run(&mut vn_at_home(&desk, &["build", "story", "-o", "game"])).ok();
    assert!(
        desk.read("game/script.rpy").contains("jump part_10")
            && desk.read("game/irloom_ui.rpy").contains("width = 640")
    );

    // The command line that the page shows makes the same game.
    assert!(studio.export("renpy").unwrap().contains("step: renpy-export"));
    assert!(desk.files("story/export/renpy/game") == desk.files("game"));
    fs::remove_dir_all(desk.path("story/export")).unwrap();
    let line = studio.json("api/state")["project"]["details"]["commands"][1].take();
    let line = line.as_str().unwrap().replace(" vn ", concat!(" '", env!("CARGO_BIN_EXE_test-vn"), "' "));
    run(Command::new("sh").args(["-c", &line])).ok();
    assert!(desk.files("story/export/renpy/game") == desk.files("game"));
}

#[test]
#[cfg(target_os = "linux")]
fn started_without_a_terminal_it_opens_the_browser_and_can_be_quit_from_there() {
    let desk = Desk::new();
    program(&desk, "bin/xdg-open", "echo \"$1\" > opened");
    let mut studio = Studio::of(vn_at_home(&desk, &[]).env("PATH", desk.path("bin")));
    let opened = || fs::read_to_string(desk.path("opened")).unwrap_or_default();
    eventually(|| if opened().trim() == studio.address { Ok(()) } else { Err(opened()) });
    studio.order(json!({"order": "quit"}));
    assert!(studio.process.wait().unwrap().success());
}

#[test]
fn the_studio_has_the_books_sample() {
    let own = repository("tools/src/vn/studio/sample");
    let art = fs::read_dir(sample("art")).unwrap().map(|entry| format!("art/{}", entry.unwrap().file_name().display()));
    for name in art.chain(["lighthouse.md", "lighthouse.docx", "dengta.md", "dengta.docx"].map(str::to_owned)) {
        if std::env::var_os("IRLOOM_UPDATE").is_some() {
            fs::copy(sample(&name), own.join(&name)).unwrap();
        }
        assert!(
            fs::read(own.join(&name)).ok() == fs::read(sample(&name)).ok(),
            "{name} differs; IRLOOM_UPDATE=1 copies it"
        );
    }
    for name in ["dengta-hant.md", "dengta-hant.docx"] {
        Desk::new().vn(&["check", own.join(name).to_str().unwrap(), "--strict"]).ok();
    }
}
