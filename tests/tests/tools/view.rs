//! `--view`: the page's data, and the page in a browser.

use serde_json::{Value, json};

use irloom_tests::browser::Browser;

use crate::desk::{Desk, PNG};

const HOSTILE: &str = "</script><!--<script>window.harmed = 1</script><img src=x onerror='window.harmed = 1'>&amp;中😀";

fn data(page: &str) -> Value {
    let (_, rest) = page.split_once("id=\"data\">").unwrap();
    serde_json::from_str(rest.split_once('<').unwrap().0).unwrap()
}

fn line(data: &Value, id: &Value) -> String {
    data["lines"][id.as_u64().unwrap() as usize]
        .as_str()
        .unwrap()
        .split('\n')
        .map(|piece| piece.get(1..).unwrap_or(""))
        .collect()
}

fn write_hostile(desk: &Desk) {
    let svg = "<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'><script>parent.harmed = 1</script></svg>";
    let text = format!(
        "\"x.func\"() <{{sym_name = \"{HOSTILE}\"}}> ({{\n  comment \"{HOSTILE}\"\n  \"x.br\"()[^next] : () -> ()\n^next:\n  \
         \"x.{HOSTILE}\"() {{a = asset<\"a.png\">, b = asset<\"b.svg\">, c = asset<\"{HOSTILE}\", \"AAEC\">}} : () -> ()\n}}) : () -> ()\n"
    );
    desk.write("<b>.ir", text).write("a.png", PNG).write("b.svg", svg);
    desk.sh("ir-opt --allow-unregistered-dialect '<b>.ir' --view hostile.html").ok();
}

#[test]
fn the_page_holds_the_printed_text_as_text() {
    let desk = Desk::new();
    write_hostile(&desk);
    let page = desk.read("hostile.html");
    assert_eq!((page.matches("</script").count(), page.matches("<!--").count()), (2, 0));
    let data = data(&page);
    let shown: String =
        data["stages"][0]["lines"].as_array().unwrap().iter().map(|id| line(&data, id) + "\n").collect();
    assert_eq!(shown, desk.sh("ir-opt --allow-unregistered-dialect '<b>.ir'").ok().replace("\"AAEC\"", "…"));
    assert_eq!(desk.sh("ir-opt --allow-unregistered-dialect '<b>.ir' --view - --threads 1").ok(), page);
}

#[test]
fn a_change_is_more_than_a_new_number() {
    let desk = Desk::new();
    let body = "%0 = calico.mul %a, 9 : i32\n%1 = calico.sub %a, 7 : i32\n%2 = calico.xor %1, 5 : i32\n%3 = calico.sub %a, 7 : i32\n\
        %4 = calico.or %2, 3 : i32\n%5 = calico.and %4, %3 : i32\ncalico.ret %5 : i32";
    desk.write("a.ir", format!("calico.module {{\ncalico.func @f(%a: i32) -> i32 {{\n{body}\n}}\n}}"));
    let data = data(&desk.sh("ir-opt a.ir --dce --cse --dce --print-ir-after-all --view -").ok());
    let changes = |stage: &Value| {
        let list = |key: &str| stage["changes"][key].as_array().unwrap().iter();
        let removed = list("removed").map(|gone| format!("-{}", line(&data, &gone[1]).trim()));
        let added = list("added")
            .map(|new| format!("+{}", line(&data, &stage["lines"][new.as_u64().unwrap() as usize]).trim()));
        removed.chain(added).collect::<Vec<_>>()
    };
    let stages = data["stages"].as_array().unwrap();
    assert_eq!(changes(&stages[1]), ["-%0 = calico.mul %a, 9 : i32"]);
    assert!(
        changes(&stages[2])
            .starts_with(&["-%2 = calico.sub %a, 7 : i32".into(), "-%4 = calico.and %3, %2 : i32".into()])
    );
    assert_eq!(changes(&stages[2])[2..], ["+%3 = calico.and %2, %0 : i32"]);
    assert_eq!((stages.len(), changes(&stages[3]).len()), (4, 0));
}

#[test]
#[ignore = "needs chromium"]
fn the_page_works_in_chromium() {
    let desk = Desk::new();
    let mut browser = Browser::start(&desk.path(""));
    small_program(&desk, &mut browser);
    hostile_text(&desk, &mut browser);
    hundred_thousand_ops(&desk, &mut browser);
    assert_eq!(browser.incidents(), [&Value::Null; 0]);
}

fn small_program(desk: &Desk, browser: &mut Browser) {
    desk.sh("ir-opt \"$BOOK/examples/sum.ir\" --mem2reg --print-ir-after-all --view sum.html").ok();
    browser.open("sum.html");
    browser.hover(".v", "%count");
    assert_eq!(browser.texts(".row:has(.lit) .number"), ["10", "12", "15", "16"]);
    assert_eq!(browser.texts(".row:has(.lit.definition) .number"), ["10"]);
    assert_eq!(browser.texts("#status"), ["3 uses; line 10: %count = calico.load %i : i32"]);
    assert_eq!(browser.evaluate("['.block', '.edge', '.edge.back'].map((s) => all(s).length)"), json!([4, 4, 1]));
    browser.click(".block", "^body");
    assert_eq!(browser.texts(".row.current .code"), ["^body:"]);
    browser.click("#fold-all", "");
    assert_eq!(browser.texts(".number"), ["1", "2", "22", "23"]);
    browser.click("#search", "");
    browser.type_text("STORE %next");
    assert_eq!(browser.texts(".row.current .code, #matches"), ["1 of 1 line", "calico.store %next, %i : i32"]);
    browser.click(".fold.able", "▾");
    assert_eq!(browser.texts(".folded"), ["21 lines"]);
    browser.click("nav button", "--mem2reg");
    assert_eq!(browser.texts(".row.removed").len(), 12);
    browser.click("#next-change", "");
    assert_eq!(browser.texts(".row.current.removed .code"), ["%i = calico.alloca i32"]);
    assert_eq!(browser.texts(".row.added .o"), ["phi", "phi", "calico.icmp", "calico.add", "calico.add", "calico.ret"]);
}

fn hostile_text(desk: &Desk, browser: &mut Browser) {
    write_hostile(desk);
    browser.open("hostile.html");
    assert_eq!(browser.texts(".code")[2], format!("comment \"{HOSTILE}\""));
    assert_eq!(browser.texts("h1, option"), ["<b>.ir".to_owned(), format!("\"{HOSTILE}\" (2 blocks)")]);
    browser.click(".chip", "file");
    assert!(browser.texts("figcaption")[2].starts_with(HOSTILE));
    let widths = "Promise.all(all('figure img').map((e) => e.decode().then(() => e.naturalWidth)))";
    assert_eq!(browser.evaluate(widths), json!([1, 9]));
    assert_eq!(browser.evaluate("[typeof harmed, all('script').length]"), json!(["undefined", 2]));
}

fn hundred_thousand_ops(desk: &Desk, browser: &mut Browser) {
    let op = |number: usize| {
        let label =
            if number.is_multiple_of(50) { format!("calico.br ^b{number}\n^b{number}:\n") } else { String::new() };
        let dead = if number == 70_000 { "%dead = calico.mul %v0, 3 : i32\n" } else { "" };
        format!("{label}{dead}%v{number} = calico.add %v{}, %v0 : i32\n", number - 1)
    };
    let body: String = (1..=100_000).map(op).collect();
    desk.write(
        "big.ir",
        format!("calico.module {{\ncalico.func @f(%v0: i32) -> i32 {{\n{body}calico.ret %v100000 : i32\n}}\n}}"),
    );
    desk.sh("ir-opt big.ir --dce --print-ir-after-all --view big.html 2> /dev/null").ok();
    browser.open("big.html");
    assert!(browser.texts(".row").len() < 100 && browser.texts(".block").len() == 2001);
    browser.evaluate("all('main')[0].scrollTop = 1e9");
    browser.hover(".row:nth-last-child(4) .v:nth-last-child(2)", "%v0");
    assert!(browser.texts("#status")[0].starts_with("100,002 uses; line 2: calico.func @f"));
    browser.click("#search", "");
    browser.type_text("%v54321 =");
    assert_eq!(browser.texts(".row.current .code"), ["%v54321 = calico.add %v54320, %v0 : i32"]);
    browser.click("nav button", "--dce");
    browser.click("#only-changes", "");
    assert_eq!(browser.texts(".row.removed .code"), ["%dead = calico.mul %v0, 3 : i32"]);
    assert_eq!(browser.texts(".row").len(), 9);
}
