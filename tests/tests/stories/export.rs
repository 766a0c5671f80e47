//! The game folder: what Ren'Py can run, what may be given away, and building into it again.

use std::process::Stdio;

use crate::support::{Desk, bmp, docx, run, statements};

#[test]
fn curly_quotes_in_code_become_straight_where_they_bound_a_string() {
    let lines =
        ["$ a = “She said “no”, didn’t she?”", "$ b = ‘it’s’ + ”c”  # ‘kept’", "$ d = \"a “b”\"", "$ e = \"mixed”"];
    let shaded =
        lines.map(|line| format!("<w:p><w:pPr><w:shd w:fill=\"CCCCCC\"/></w:pPr><w:r><w:t>{line}</w:t></w:r></w:p>"));
    let body = format!("<w:p><w:r><w:t>Hi. [ASM: backend=renpy]</w:t></w:r></w:p>{}", shaded.concat());
    let wanted = [
        "$ a = \"She said “no”, didn’t she?\"",
        "$ b = 'it’s' + \"c\"  # ‘kept’",
        "$ d = \"a “b”\"",
        "$ e = \"mixed\"",
    ];
    assert_eq!(statements(&Desk::new().build("docx", docx(&body, &[])).1)[2..6], wanted);
}

#[test]
fn code_that_would_never_run_is_a_report() {
    let script = "[ASM: \"define x = 1\", backend=renpy][ASM: \"pause 1\", backend=renpy]\n[Section: one]\nHi.";
    assert_eq!(Desk::new().build("txt", script).0.codes(), ["renpy-code-never-runs"]);
}

#[test]
fn sounds_get_16_bits_and_pictures_lose_their_at_sign() {
    let samples = [0x00, 0x34, 0x12, 0x00, 0x00, 0x80];
    let format: Vec<u8> =
        [16_u32, 1 | 1 << 16, 8000, 24000, 3 | 24 << 16].into_iter().flat_map(u32::to_le_bytes).collect();
    let wav =
        [b"RIFF", &42_u32.to_le_bytes()[..], b"WAVEfmt ", &format, b"data", &6_u32.to_le_bytes(), &samples].concat();
    let desk = Desk::new();
    desk.write("tune.wav", wav).write("me@home.bmp", bmp(4, 4)).build("md", "[BGM: tune]\n\n![](me@home.bmp)");
    let files = desk.files("game");
    let sound = &files["audio/bgm/tune.wav"];
    assert!(sound[34] == 16 && sound.ends_with(&[0x34, 0x12, 0x00, 0x80]), "{sound:?}");
    assert!(files.contains_key("images/me_home.png"));
}

#[test]
fn right_to_left_text_is_turned_on_only_when_needed() {
    for (text, is_needed) in [("שלום", true), ("Hello.", false)] {
        let desk = Desk::new();
        desk.build("txt", text);
        assert_eq!(desk.read("game/preppipert.rpy").contains("config.rtl = True"), is_needed);
    }
}

/// Of the private use area, so that no other font has it.
const RARE: u32 = 0x10_fff0;

/// The least that counts as a font. It has `A` and [`RARE`].
fn font(family: &str, licence: &str) -> Vec<u8> {
    let shorts = |numbers: &[u16]| numbers.iter().flat_map(|number| number.to_be_bytes()).collect::<Vec<u8>>();
    let longs = |numbers: &[u32]| numbers.iter().flat_map(|number| number.to_be_bytes()).collect::<Vec<u8>>();
    let (mut records, mut strings) = (shorts(&[0, 3, 42]), Vec::new());
    for (id, text) in [(1, family), (6, family), (13, licence)] {
        let text = shorts(&text.encode_utf16().collect::<Vec<_>>());
        records.extend(shorts(&[3, 1, 0x409, id, text.len() as u16, strings.len() as u16]));
        strings.extend(text);
    }
    let tables = [
        (b"cmap", [shorts(&[0, 1, 3, 10, 0, 12, 12, 0]), longs(&[40, 0, 2, 65, 65, 1, RARE, RARE, 1])].concat()),
        (b"head", [vec![0; 18], shorts(&[1000]), vec![0; 34]].concat()),
        (b"hhea", [vec![0; 34], shorts(&[1])].concat()),
        (b"maxp", shorts(&[0, 0x5000, 2])),
        (b"name", [records, strings].concat()),
    ];
    let (mut directory, mut data) = (shorts(&[1, 0, 5, 0, 0, 0]), Vec::new());
    for (tag, table) in tables {
        directory.extend([&tag[..], &longs(&[0, 92 + data.len() as u32, table.len() as u32])].concat());
        data.extend(table);
    }
    [directory, data].concat()
}

#[test]
#[cfg(target_os = "linux")]
fn a_font_is_copied_only_if_its_licence_allows_it_or_it_is_named() {
    let desk = Desk::new();
    desk.write("s.txt", char::from_u32(RARE).unwrap().to_string());
    desk.write("home/.fonts/closed.ttf", font("Closed", "Any other use is prohibited. One part has the MIT license."));
    let build = |more: &[&str]| {
        let built =
            run(desk.vn_command(&[&["build", "s.txt", "-o", "game"], more].concat()).env("HOME", desk.path("home")))
                .ok();
        let fonts = desk.files("game").into_keys().filter(|name| name.starts_with("fonts/"));
        fonts.chain(built.codes().into_iter().map(str::to_owned)).collect::<Vec<_>>()
    };
    assert_eq!(build(&[]), ["renpy-font"]);
    assert_eq!(build(&["--font", "home/.fonts/closed.ttf"]), ["fonts/closed.ttf", "fonts/closed.ttf.txt"]);
    desk.write("home/.fonts/open.ttf", font("Unclosed", "Licensed under the SIL Open Font License, Version 1.1."));
    assert_eq!(build(&[]), ["fonts/open.ttf", "fonts/open.ttf.txt"]);
    assert!(desk.read("game/fonts/open.ttf.txt").contains("Open Font License"));
}

#[test]
fn a_renamed_script_leaves_nothing_that_would_still_run() {
    let desk = Desk::new();
    for name in ["a.txt", "b.txt", "c.txt"] {
        desk.write(name, "[Section: one]\nHi.");
    }
    desk.vn(&["build", "a.txt", "-o", "game"]).ok();
    std::fs::rename(desk.path("game/a.rpy"), desk.path("game/a.rpyc")).unwrap();
    desk.vn(&["build", "b.txt", "-o", "game"]).ok();
    assert!(!desk.path("game/a.rpyc").exists());

    let edited = desk.read("game/b.rpy") + "# mine\n";
    let before = desk.write("game/b.rpy", &edited).files("game");
    let refused = desk.vn(&["build", "c.txt", "-o", "game"]);
    assert!(refused.status == 1 && refused.codes() == ["renpy-leftover"] && desk.files("game") == before);
    desk.vn(&["build", "c.txt", "-o", "game", "--overwrite"]).ok();
    assert!(!desk.path("game/b.rpy").exists() && desk.read("game/b.rpy.old") == edited);

    let clash = desk.write("game/mine/copy.rpy", &edited).vn(&["build", "c.txt", "-o", "game"]);
    assert!(clash.status == 1 && clash.codes() == ["renpy-label-clash"], "{}", clash.stderr);
}

#[test]
fn changed_line_ends_are_no_edit() {
    let desk = Desk::new();
    desk.build("txt", "One.");
    for (name, bytes) in desk.files("game") {
        desk.write(&format!("game/{name}"), String::from_utf8(bytes).unwrap().replace('\n', "\r\n"));
    }
    assert!(desk.build("txt", "Two.").1.contains("Two."));
}

#[test]
#[cfg(unix)]
fn builds_into_one_folder_take_turns() {
    let desk = Desk::new();
    let names = ["a.txt", "b.txt", "c.txt", "d.txt"];
    let turn = irloom::io::FolderUpdate::new(desk.path("game")).unwrap();
    let start = |name| {
        desk.write(name, "Hi.").vn_command(&["build", name, "-o", "game"]).stderr(Stdio::null()).spawn().unwrap()
    };
    let builds = names.map(start);
    // Each makes its scratch folder, and then waits.
    while desk.path("game").read_dir().unwrap().count() <= names.len() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    assert!(!desk.path("game/script.rpy").exists());
    drop(turn);
    assert!(builds.into_iter().all(|mut build| build.wait().unwrap().success()));
    let stories: Vec<&str> =
        ["a", "b", "c", "d"].into_iter().filter(|name| desk.path(&format!("game/{name}.rpy")).exists()).collect();
    assert!(
        matches!(stories[..], [last] if desk.read("game/script.rpy").contains(&format!("jump {last}"))),
        "{stories:?}"
    );
}

#[test]
#[cfg(unix)]
fn the_scratch_folder_of_a_killed_build_goes_with_the_next() {
    let desk = Desk::new();
    let turn = irloom::io::FolderUpdate::new(desk.path("game")).unwrap();
    let mut killed = desk.write("s.txt", "Hi.").vn_command(&["build", "s.txt", "-o", "game"]).spawn().unwrap();
    let scratch_folders =
        || desk.path("game").read_dir().unwrap().filter(|entry| entry.as_ref().unwrap().path().is_dir()).count();
    while scratch_folders() < 2 {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    killed.kill().and_then(|()| killed.wait()).unwrap();
    drop(turn);
    assert_eq!(scratch_folders(), 1);
    desk.vn(&["build", "s.txt", "-o", "game"]).ok();
    assert_eq!(scratch_folders(), 0);
}
