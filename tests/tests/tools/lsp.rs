//! `ir-lsp`, over the real protocol.

use serde_json::{Value, json};

use crate::desk::{Desk, PNG, repository};
use crate::editor::Editor;

const PROGRAM: &str = r#"// 加倍 %x
!number = i32
calico.module {
  calico.func @加倍(%x: i32) -> i32 {
    comment "😀中文 %x" attributes {to = @加倍}
    %两倍 = calico.add %x, %x : !number loc("other.c":90:1)
    calico.ret %两倍 : i32
  }
  calico.func @main(%x: i32) -> i32 {
  ^entry:
    calico.br ^loop
  ^loop:
    %i = phi [%x, ^entry], [%next, ^loop] : i32
    %next = calico.call @加倍(%i) : i32
    calico.br ^loop
  }
}
"#;

const GENERIC: &str = r#""x.table"() <{sym_name = "outer"}> ({
  "x.func"() <{sym_name = "f"}> ({
  ^bb0(%a: i1):
    %pair:2, %third = "x.three"(%a) : (i1) -> (i8, i16, i32)
    "x.use"(%pair#1, %third) <{callee = @outer::@f}> : (i16, i32) -> ()
  }) : () -> ()
}) : () -> ()
"#;

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().unwrap_or_else(|| panic!("{value} is no list")).iter()
}

fn problems(editor: &mut Editor) -> Vec<String> {
    let show = |found: &Value, editor: &Editor| {
        format!("{} - {}", editor.show(&found["range"]), found["message"].as_str().unwrap())
    };
    editor.diagnostics().iter().map(|found| show(found, editor)).collect()
}

fn references(editor: &mut Editor, place: &str) -> Vec<String> {
    list(&editor.result("references", place)).map(|found| editor.show(&found["range"])).collect()
}

fn definition(editor: &mut Editor, place: &str) -> String {
    let found = editor.result("definition", place);
    editor.show(&found["range"])
}

#[test]
fn diagnostics_follow_the_typing_and_stand_at_their_place() {
    let desk = Desk::new();
    let mut editor = Editor::start(&desk, "");
    for text in [PROGRAM.to_owned(), format!("\u{feff}{}", PROGRAM.replace('\n', "\r\n"))] {
        assert_eq!(problems(editor.open(&text)), [""; 0]);
        let found = problems(editor.replace("{to = @加倍}", "{to = @加倍} 多余").replace("ret %两倍", "ret %三倍"));
        assert!(
            found.len() == 2
                && found[0].starts_with("5: 多余 - expected")
                && found[1].starts_with("7: %三倍 - `%三倍` is not defined"),
            "{found:?}"
        );
        // The verifier's, at the op, although that says it is from elsewhere.
        let found =
            problems(editor.replace(" 多余", "").replace("%三倍", "%两倍").replace("add %x, %x", "add %x, %两倍"));
        assert!(found.len() == 1 && found[0].starts_with("6: calico.add - "), "{found:?}");
    }
    let twice = editor.open("%a = odd.twice 1 : i8\n%a = odd.twice 2 : i8").diagnostics();
    assert_eq!(editor.show(&twice[0]["relatedInformation"][0]["location"]["range"]), "1: %a");
    desk.write("文 a/a.png", PNG);
    assert_eq!(problems(editor.open("comment \"\" attributes {x = asset<\"a.png\">}")), [""; 0]);
    assert_eq!(problems(editor.replace("a.png", "b.png")).len(), 1);
    let pieces = "// RUN: ir-opt %s --split-input-file\n%a = odd.twice 1 : i8\n// -----\n%a = calico.add %b, 1 : i8\n";
    assert!(matches!(&problems(editor.open(pieces))[..], [only] if only.starts_with("4: %b")));
}

#[test]
fn names_lead_to_their_definitions_and_uses() {
    let desk = Desk::new();
    let mut editor = Editor::start(&desk, "--allow-unregistered-dialect");
    editor.open(PROGRAM);
    assert_eq!(references(&mut editor, "add %x, %|x"), ["4: %x", "6: %x", "6: %x"]);
    assert_eq!(references(&mut editor, "@main(|%x"), ["9: %x", "13: %x"]);
    assert_eq!(references(&mut editor, "call @加倍|("), ["4: @加倍", "5: @加倍", "14: @加倍"]);
    assert_eq!(references(&mut editor, "^|loop:"), ["11: ^loop", "12: ^loop", "13: ^loop", "15: ^loop"]);
    assert_eq!(definition(&mut editor, "[%ne|xt"), "14: %next");
    assert_eq!(definition(&mut editor, ": !num|ber"), "2: !number");
    assert_eq!(editor.result("definition", "中文 %|x"), Value::Null);
    assert_eq!(list(&editor.result("documentHighlight", "%两|倍")).count(), 2);
    // A line that is half typed, in a file that is cut short.
    editor.replace("    calico.br ^loop\n  }\n}\n", "    calico.add %next,");
    assert_eq!(definition(&mut editor, "add %ne|xt"), "14: %next");
    assert_eq!(references(&mut editor, "@main(|%x"), ["9: %x", "13: %x"]);
    editor.open(GENERIC);
    assert_eq!(definition(&mut editor, "%pa|ir#1"), "4: %pair");
    assert_eq!(definition(&mut editor, "::@|f"), "2: \"f\"");
    // One name in two tables.
    editor.open("odd.namespace name(@n) characters {\n  odd.character @a\n} scenes {\n  odd.scene name(@a)\n} lines {\n  odd.say @a: \"hi\"\n}\n");
    assert_eq!(problems(&mut editor), [""; 0]);
    assert_eq!(references(&mut editor, "say @|a"), ["2: @a", "6: @a"]);
    assert_eq!(references(editor.replace("name(@a)", "name(@a) exits(@a)"), "exits(@|a"), ["4: @a", "4: @a"]);
}

#[test]
fn a_rename_keeps_the_meaning_or_is_refused() {
    let desk = Desk::new();
    let mut editor = Editor::start(&desk, "--allow-unregistered-dialect");
    let mut rename = |text: &str, place: &str, name: &str| {
        let response = editor.open(text).ask("rename", place, json!({"newName": name}));
        response["error"]["message"].as_str().map_or_else(
            || Ok(editor.edited(&response["result"]["changes"][&editor.uri])),
            |fault| Err(fault.to_owned()),
        )
    };
    let renamed =
        PROGRAM.replace("(%x: i32) -> i32 {\n    c", "(%数: i32) -> i32 {\n    c").replace("%x, %x", "%数, %数");
    assert_eq!(rename(PROGRAM, "add %|x", "%数"), Ok(renamed));
    assert_eq!(rename(PROGRAM, "call @|加倍", "two \"x\""), Ok(PROGRAM.replace("@加倍", r#"@"two \"x\"""#)));
    assert_eq!(rename(PROGRAM, "^|loop:", "again"), Ok(PROGRAM.replace("^loop", "^again")));
    assert_eq!(rename(PROGRAM, "!|number =", "int"), Ok(PROGRAM.replace("!number", "!int")));
    assert_eq!(rename(GENERIC, "%|pair:2", "both"), Ok(GENERIC.replace("%pair", "%both")));
    assert_eq!(rename(GENERIC, "::@|f", "g"), Ok(GENERIC.replace("@f", "@g").replace("\"f\"", "\"g\"")));
    for (place, name, fault) in [
        ("%|next =", "i", "defined twice"),
        ("func @|main", "加倍", "defined twice"),
        ("^|loop:", "entry", "defined twice"),
        ("%|next =", "a b", "no legal name"),
        ("%|next =", "", "empty"),
        ("calico.|ret", "x", "nothing to rename"),
    ] {
        let refusal = rename(PROGRAM, place, name).unwrap_err();
        assert!(refusal.contains(fault), "{name}: {refusal}");
    }
    let offer = editor.open(GENERIC).result("prepareRename", "%pa|ir#1");
    assert_eq!(editor.show(&offer["range"]), "5: pair");
}

#[test]
fn hover_gives_docs_and_types() {
    let desk = Desk::new();
    let mut editor =
        Editor::start(&desk, "--allow-unregistered-dialect --load-dialect \"$BOOK/src/framework/samples/plane.ir\"");
    let mut hover = |text: &str, place: &str| {
        editor.open(text).result("hover", place)["contents"]["value"].as_str().unwrap_or("").to_owned()
    };
    let phi = hover(PROGRAM, "p|hi");
    assert!(
        phi.contains("The item that came from the predecessor")
            && phi.contains("| `incoming` |")
            && !phi.contains("builtin.comment"),
        "{phi}"
    );
    assert!(hover(PROGRAM, "ret %两|倍").starts_with("```irloom\n%两倍 : i32\n%两倍 = calico.add"));
    assert!(hover(PROGRAM, "call @|加倍").contains("calico.func @加倍(%x: i32) -> i32"));
    assert!(
        hover(GENERIC, "%pa|ir#1").contains("%pair#1 : i16") && hover(GENERIC, ", %th|ird)").contains("%third : i32")
    );
    assert!(hover("%a = calico.load %b : ptr", ": p|tr").starts_with("### `!calico.ptr`"));
    assert!(hover("plane.line", "plane.|line").starts_with("### `plane.line`"));
}

#[test]
fn completion_offers_what_is_in_scope() {
    let desk = Desk::new();
    let mut editor = Editor::start(&desk, "");
    let mut complete = |typed: &str| {
        editor.open(&PROGRAM.replace("    calico.br ^loop\n  }\n}", &format!("    {typed}\n  }}\n}}")));
        let items = editor.result("completion", &format!("(%i) : i32\n    {typed}|"));
        let replaced = list(&items).next().map(|item| editor.show(&item["textEdit"]["range"]));
        (
            replaced.unwrap_or_default(),
            list(&items).map(|item| item["label"].as_str().unwrap().to_owned()).collect::<Vec<_>>().join(" "),
        )
    };
    assert_eq!(complete("calico.ret %"), ("15: %".into(), "%x %i %next".into()));
    assert_eq!(complete("calico.br ^lo"), ("15: ^lo".into(), "^entry ^loop".into()));
    assert_eq!(complete("calico.call @加"), ("15: @加".into(), "@加倍 @main".into()));
    assert!(complete("calico.alloca !").1.starts_with("!number !calico."));
    let (replaced, ops) = complete("%y = calico.sd");
    assert!(replaced == "15: calico.sd" && ops.starts_with("module phi") && ops.contains(" calico.sdiv "), "{ops}");
    let words = complete("%y = calico.icmp ").1;
    assert!(
        words.contains("slt") && words.contains(" ptr ") && words.contains(" i32 ") && !words.contains("calico."),
        "{words}"
    );
    assert_eq!(complete("// calico."), Default::default());
}

#[test]
fn the_outline_and_the_folds_follow_the_nesting() {
    fn names(items: &Value) -> String {
        list(items).map(|item| format!("{}({})", item["name"].as_str().unwrap(), names(&item["children"]))).collect()
    }
    let desk = Desk::new();
    let mut editor = Editor::start(&desk, "");
    let outline = editor.open(PROGRAM).result("documentSymbol", "|");
    assert_eq!(names(&outline), "!number()calico.module(@加倍()@main(^entry()^loop()))");
    assert!(editor.show(&outline[1]["children"][0]["range"]).ends_with("calico.ret %两倍 : i32\n  }"));
    let fold = |start: u32, end: u32| json!({"startLine": start, "endLine": end});
    assert_eq!(editor.result("foldingRange", "|"), json!([fold(2, 15), fold(3, 6), fold(8, 14)]));
}

#[test]
fn formatting_changes_only_white_space() {
    let desk = Desk::new();
    let mut editor = Editor::start(&desk, "--allow-unregistered-dialect");
    let mut format = |text: &str| {
        let edits = editor.open(text).result("formatting", "|");
        editor.edited(&edits)
    };
    let messy = "\n// head\ntoy.func   @f args( %a:i32 ,%b: i32 ) {   // why\n\n\n\n\t^start:\n// inner  \n%c=toy.call @g(%a,\n%b) -> i32\n      comment \"a  ,b // c\"\n   }";
    let tidy = "// head\ntoy.func @f args(%a: i32, %b: i32) {   // why\n\n^start:\n  // inner\n  %c = toy.call @g(%a,\n    %b) -> i32\n  comment \"a  ,b // c\"\n}\n";
    assert_eq!(format(messy), tidy);
    assert_eq!(format(&messy.replace('\n', "\r\n")), tidy.replace('\n', "\r\n"));
    let story = "ir-opt --md \"$BOOK/src/stories/sample/dengta.md\" --dump --cmdsyntax --vnparse --dump --vncodegen --dump --renpy-codegen --dump";
    let printed = [story, "ir-opt \"$BOOK/examples/sum.ir\" --mem2reg --print-op-generic --print-locations"]
        .map(|line| desk.sh(line).ok());
    for text in [PROGRAM, GENERIC, tidy, &printed[0], &printed[1]] {
        assert_eq!(format(text), text);
    }
    assert!(editor.open("comment \"not   closed").ask("formatting", "|", json!({}))["error"]["message"].is_string());
}

#[test]
fn positions_are_in_the_encoding_that_the_editor_offers() {
    let desk = Desk::new();
    for (encoding, column) in [("utf-8", 18), ("utf-16", 14), ("utf-32", 13)] {
        let mut editor = Editor::connect(&desk, "");
        editor.request("initialize", json!({"capabilities": {"general": {"positionEncodings": ["other", encoding]}}}));
        let found = editor.open("comment \"a\"\rcomment \"😀中\" stray").diagnostics();
        assert_eq!(found[0]["range"]["start"], json!({"line": 1, "character": column}), "{encoding}");
    }
}

#[test]
fn faulty_requests_get_errors_and_the_exit_status_tells_of_shutdown() {
    let desk = Desk::new();
    let mut editor = Editor::connect(&desk, "");
    assert_eq!(editor.request("shutdown", Value::Null)["error"]["code"], -32002);
    editor.request("initialize", json!({}));
    assert_eq!(editor.request("workspace/unknown", json!({}))["error"]["code"], -32601);
    assert_eq!(
        editor.request("textDocument/hover", json!({"textDocument": {"uri": "file:///closed"}}))["error"]["code"],
        -32602
    );
    editor.notify("textDocument/didChange", json!(7));
    let far = json!({"textDocument": {"uri": editor.uri}, "position": {"line": 99, "character": 99}});
    assert_eq!(editor.open("").request("textDocument/hover", far).get("result"), Some(&Value::Null));
    editor.request("shutdown", Value::Null);
    editor.notify("exit", Value::Null);
    assert_eq!(editor.server.wait().unwrap().code(), Some(0));
    assert_eq!(desk.sh("ir-lsp").status, Some(1));
    desk.sh("printf 'Content-Length: 2\\r\\n\\r\\n{]' | ir-lsp").fails(1, "the message is no JSON");
}

#[test]
fn a_malformed_message_gets_an_error_and_the_next_one_an_answer() {
    let desk = Desk::new();
    let mut editor = Editor::start(&desk, "");
    let deep = "[".repeat(100_000);
    let bodies: [(&[u8], i32); 6] = [
        (b"{]", -32700),
        (b"\xff\xfe", -32700),
        (b"", -32700),
        (deep.as_bytes(), -32700),
        (b"[1]", -32600),
        (br#"{"id": 1, "method": 2}"#, -32600),
    ];
    for (body, code) in bodies {
        editor.send_body(body);
        assert_eq!(editor.receive(|_| true)["error"]["code"], code);
    }
    for header in ["Content-Length: many", "Content-Length: 99999999999999", "Content-Type: text", "\u{1}nonsense"] {
        editor.send_bytes(format!("{header}\r\n\r\n{{}}").as_bytes());
        assert_eq!(editor.receive(|_| true)["error"]["code"], -32700);
        assert_eq!(editor.request("unknown", json!({}))["error"]["code"], -32601);
    }
}

#[test]
fn half_a_character_keeps_the_positions_after_it() {
    let desk = Desk::new();
    let mut editor = Editor::start(&desk, "");
    let text = r#""comment \"\ud83d \ude00 \ud83d\ude00 \\\\ud83d\" stray""#;
    let document = format!(r#"{{"uri": "file:///a.ir", "version": 1, "text": {text}}}"#);
    editor.send_body(
        format!(r#"{{"method": "textDocument/didOpen", "params": {{"textDocument": {document}}}}}"#).as_bytes(),
    );
    let found = editor.receive(|_| true);
    assert_eq!(found["params"]["diagnostics"][0]["range"]["start"], json!({"line": 0, "character": 25}), "{found}");
}

#[test]
fn no_damaged_text_crashes_a_request() {
    let (desk, mut random) = (Desk::new(), fastrand::Rng::with_seed(1));
    let mut editor = Editor::start(&desk, "--allow-unregistered-dialect");
    let noise: Vec<char> = "{}()[]<>\"\\%^@!#:=,/\n\r 中\0".chars().collect();
    let methods = [
        "references",
        "prepareRename",
        "rename",
        "hover",
        "completion",
        "documentSymbol",
        "foldingRange",
        "formatting",
    ];
    let deep = "\"a.b\"() ({\n".repeat(300);
    for round in 0..120 {
        let mut text: Vec<char> = if round == 0 { &deep } else { [PROGRAM, GENERIC][round % 2] }.chars().collect();
        for _ in 0..random.usize(1..6) {
            let start = random.usize(..text.len());
            text.splice(start..text.len().min(start + random.usize(..8)), [noise[random.usize(..noise.len())]]);
        }
        editor.open(&String::from_iter(&text));
        for method in methods {
            let position = json!({"line": random.usize(..16), "character": random.usize(..40)});
            let params = json!({"textDocument": {"uri": editor.uri}, "position": position, "newName": "z"});
            let response = editor.request(&format!("textDocument/{method}"), params);
            assert_ne!(response["error"]["code"], -32603, "{method} at {position} in\n{}", editor.text);
        }
    }
}

#[test]
fn the_editor_files_agree() {
    let read = |name: &str| -> Value {
        serde_json::from_slice(&std::fs::read(repository("tools/editors/vscode").join(name)).unwrap()).unwrap()
    };
    let offered = &read("package.json")["contributes"];
    let grammar = read(offered["grammars"][0]["path"].as_str().unwrap());
    assert_eq!(grammar["scopeName"], offered["grammars"][0]["scopeName"]);
    assert!(
        list(&grammar["patterns"])
            .all(|pattern| grammar["repository"][&pattern["include"].as_str().unwrap()[1..]].is_object())
    );
    assert_eq!(read(offered["languages"][0]["configuration"].as_str().unwrap())["comments"]["lineComment"], "//");
}
