//! Text files as editors save them give what the clean file gives.

use crate::stories_support::{Desk, bmp};

const IR: &str = "// 注释
calico.module {
    calico.func @\"名\"(%n: i32) -> i32 {
        %x = calico.add %n, 1 : i32 attributes {kept = dense<[1,
2]>}
        calico.ret %x : i32
    }
}
";
const LLVM: &str = "; 注释
@\"名\" = global [3 x i8] c\"字\"
define i32 @f(i32 %n) {
    switch i32 %n, label %out [
        i32 1, label %out
    ]
out: ; the end
    ret i32 %n
}
";
const JSON: &str = r#"{
    "format": "irloom", "version": 1,
    "entries": [{"string": "名"}, {"dictionary": [["text", 0]]}],
    "ops": [
        {"name": "builtin.module", "regions": [[0]]},
        {"name": "builtin.comment", "block": 0, "properties": 1}
    ],
    "blocks": [{}]
}
"#;
const MARKDOWN: &str = "【选项：茶】
* 好
    * 小满：**谢谢**。
* 不用

【内嵌汇编：后端=renpy】
```
pass
```
";
const TEXT: &str = "【章节：起】\n小满：你好。\n\n    天黑了。\n";

fn saved_forms(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let utf16 = |unit: fn(u16) -> [u8; 2], text: &str| text.encode_utf16().flat_map(unit).collect();
    let (marked, windows) = (format!("\u{feff}{text}"), text.replace('\n', "\r\n"));
    vec![
        ("a byte-order mark", marked.clone().into()),
        ("CRLF", windows.clone().into()),
        ("CR", text.replace('\n', "\r").into()),
        ("mixed line ends", text.replacen('\n', "\r\n", 2).into()),
        ("no final newline", text.trim_end().into()),
        ("tabs", text.replace("    ", "\t").into()),
        ("UTF-16 from Notepad", utf16(u16::to_le_bytes, &format!("\u{feff}{windows}"))),
        ("UTF-16BE", utf16(u16::to_be_bytes, &marked)),
    ]
}

#[test]
fn every_text_reader_takes_every_saved_form() {
    let readers: [(&[&str], _, _, _); 5] = [
        (&[], "IR", IR, "calico.func @名(%n: i32)"),
        (&["--from-llvm"], "LL", LLVM, "calico.global @名 = \"字\""),
        (&["--json-import"], "JSON", JSON, "comment \"名\""),
        (&["--md"], "MD", MARKDOWN, "bold \"谢谢\""),
        (&["--txt"], "TXT", TEXT, "\"天黑了。\""),
    ];
    for (flag, extension, text, part) in readers {
        let (desk, name) = (Desk::new(), format!("我的 文件/第 1 章.{extension}"));
        let passes: &[&str] = if matches!(extension, "MD" | "TXT") { &["--cmdsyntax", "--vnparse"] } else { &[] };
        let read = |bytes: &[u8]| desk.write(&name, bytes).opt(&[flag, &[&name], passes].concat());
        let clean = read(text.as_bytes()).ok().stdout;
        assert!(clean.contains(part), "{clean}");
        for (form, bytes) in saved_forms(text) {
            let run = read(&bytes);
            assert_eq!((run.stderr.as_str(), &run.stdout), ("", &clean), "{extension} with {form}");
        }
    }
}

#[test]
fn an_error_has_the_same_place_in_every_saved_form() {
    for (flag, text) in [("--ir", "// 名\n\ncomment 12\n"), ("--from-llvm", "; 名\n\ndeclare 12\n")] {
        let desk = Desk::new();
        let arguments: Vec<&str> = [flag, "a"].into_iter().filter(|&argument| argument != "--ir").collect();
        let clean = desk.write("a", text).opt(&arguments).stderr;
        assert!(clean.contains("--> a:3:9"), "{clean}");
        for (form, bytes) in saved_forms(text) {
            assert_eq!(desk.write("a", bytes).opt(&arguments).stderr, clean, "{form}");
        }
    }
}

#[test]
fn ir_in_another_encoding_is_refused_with_the_cause_and_the_place() {
    let desk = Desk::new();
    desk.write("a", b"\n\"\xc4\xe3\xba\xc3\"");
    for arguments in [&["a"][..], &["--from-llvm", "a"], &["--json-import", "a"]] {
        let run = desk.opt(arguments);
        assert!(run.status == 1 && run.stderr.contains("another encoding") && run.stderr.contains("a:2:2"));
    }
}

#[test]
fn utf16_without_its_mark_is_refused_with_the_cause() {
    let desk = Desk::new();
    for unit in [u16::to_le_bytes, u16::to_be_bytes] {
        desk.write("a", "comment \"a\"\n".encode_utf16().flat_map(unit).collect::<Vec<u8>>());
        for arguments in [&["a"][..], &["--from-llvm", "a"], &["--txt", "a"], &["--md", "a"]] {
            let run = desk.opt(arguments);
            assert!(run.status == 1 && run.stderr.contains("byte-order mark"), "{}", run.stderr);
        }
    }
    assert!(desk.opt(&["--txt", "a", "--encoding", "utf-16be"]).ok().stdout.contains("comment"));
}

#[test]
fn a_space_from_a_web_page_is_named() {
    let run = Desk::new().write("a", "comment \"\u{3000}\"\ncomment\u{a0}\"pasted\"").opt(&["a"]);
    assert!(run.status == 1 && run.stderr.contains("a:2:1") && run.stderr.contains("U+00A0"), "{}", run.stderr);
}

#[test]
fn scripts_in_east_asian_encodings() {
    let scripts = [
        (encoding_rs::GBK, "【声明角色：小满】\n小满：这盏灯已经三个晚上没亮了，我们上去看看吧。"),
        (encoding_rs::GB18030, "【声明角色：小满】\n小满：这盏灯已经三个晚上没亮了，我们上去看看吧。𠮷😀"),
        (encoding_rs::BIG5, "【聲明角色：小滿】\n小滿：這盞燈已經三個晚上沒亮了，我們上去看看吧。許功蓋"),
        (
            encoding_rs::SHIFT_JIS,
            "[DeclCharacter: ミチル]\nミチル：この灯台は三日前から暗いままです。ソ表能を見に行きましょう。",
        ),
    ];
    for extension in ["txt", "md"] {
        for (encoding, script) in scripts {
            let (_, clean) = Desk::new().build(extension, script);
            let (_, game) = Desk::new().build(extension, encoding.encode(&script.replace('\n', "\r\n")).0);
            assert!(game == clean, "{encoding:?}: {game}");
        }
    }
}

#[test]
fn an_unsure_guess_names_the_flag_that_settles_it() {
    let desk = Desk::new();
    let guessed = desk.write("s.txt", encoding_rs::BIG5.encode("中").0).opt(&["--txt", "s.txt"]).ok();
    assert!(guessed.stderr.contains("which is a guess") && guessed.stderr.contains("--encoding"));
    let named = desk.opt(&["--txt", "s.txt", "--encoding", "big5"]).ok();
    assert!(named.stdout.contains("\"中\"") && named.stderr.is_empty());
    for task in ["check", "graph"] {
        assert!(desk.vn(&[task, "s.txt", "--encoding", "big5"]).ok().codes().is_empty());
    }
    let wrong = desk.opt(&["--txt", "s.txt", "--encoding", "utf-8"]);
    assert!(wrong.status == 1 && wrong.stderr.contains("not valid UTF-8 at line 1"));
    assert_eq!(desk.opt(&["--txt", "s.txt", "--encoding", "klingon"]).status, 2);
}

#[test]
fn a_stray_nul_is_not_taken_for_utf16() {
    let desk = Desk::new();
    for text in ["The first line.\nThe second.\0\nThe third.\n", "第一行。\n第二行。\0\n第三行。\n"] {
        for padding in ["", " "] {
            let run = desk.write("s.txt", format!("{padding}{text}")).opt(&["--txt", "s.txt"]);
            assert!(run.status == 1 && run.stderr.contains("NUL character at line 2"), "{}", run.stderr);
        }
    }
}

#[test]
fn pictures_are_found_by_paths_with_spaces_and_chinese() {
    let desk = Desk::new();
    desk.write("剧 本/图 片/海 边.BMP", bmp(4, 4)).write(
        "剧 本/第一章.Markdown",
        "[DeclImage: a, path=\"图 片/海 边\"][DeclImage: b, path=\"图 片\\海 边.BMP\"]\n\n\
         ![](<图 片/海 边.BMP>) ![](%E5%9B%BE%20%E7%89%87/%E6%B5%B7%20%E8%BE%B9.BMP)\n\nhi",
    );
    desk.vn(&["build", "剧 本/第一章.Markdown", "-o", "游 戏", "--strict"]).ok();
    assert!(desk.files("游 戏").contains_key("images/海 边.png"));
}
