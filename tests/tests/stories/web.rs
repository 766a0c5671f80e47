//! The game for the browser: its files, and playing, saving and loading in Chromium.

use irloom_tests::browser::Browser;
use serde_json::json;

use crate::support::{Desk, bmp, repository, sample};

/// A browser whose user wants no motion, so that no line or transition has to be waited for.
pub(crate) fn still_browser(desk: &Desk) -> Browser {
    let mut browser = Browser::start(&desk.path(""));
    browser.call(
        "Emulation.setEmulatedMedia",
        json!({"features": [{"name": "prefers-reduced-motion", "value": "reduce"}]}),
    );
    browser
}

/// Presses Space until the game shows these words.
#[track_caller]
pub(crate) fn read_on_to(browser: &mut Browser, words: &str) {
    browser.until(words, |browser| {
        // Both at one moment, or a key could pass over a line that has just appeared.
        let seen = browser.evaluate(
            "[all('#game')[0].dataset.state, all('#game :is(#text, label, h1)').map((own) => own.textContent).join()]",
        );
        let is_there = seen[0] != "busy" && seen[1].as_str().unwrap().contains(words);
        if !is_there && seen[0] != "busy" && seen[0] != "ask" {
            browser.press(" ");
        }
        is_there
    });
}

fn publish(desk: &Desk, folder: &str, script: &str) {
    desk.write("story.txt", script).vn(&["build", "story.txt", "--target", "web", "-o", folder]).ok();
}

#[track_caller]
fn assert_no_incident(browser: &Browser, desk: &Desk) {
    let own = format!("file://{}", desk.path("").display());
    let incidents = browser.incidents_beside(|address| address.starts_with(&own));
    assert!(incidents.is_empty(), "{incidents:#?}");
}

#[test]
fn the_game_is_a_folder_or_an_archive_and_replaces_only_its_own() {
    let desk = Desk::new();
    let build = |target: &str| desk.vn(&["build", "s.md", "--target", "web", "-o", target]);
    desk.write("s.md", "![](a.bmp)\n\nHi. [# a secret]\n\n[ASM: \"show x\", backend=renpy]").write("a.bmp", bmp(4, 4));
    assert_eq!(build("site").ok().codes(), ["player-other-backend"]);
    let files = desk.files("site");
    assert_eq!(
        Vec::from_iter(files.keys()),
        [".irloom-export", "game.css", "game.js", "images/a.png", "index.html", "story.js"]
    );
    assert!(files.values().all(|bytes| !String::from_utf8_lossy(bytes).contains("secret")));

    build("up/game.zip").ok();
    build("up/game.zip").ok();
    let archive = zip::ZipArchive::new(std::fs::File::open(desk.path("up/game.zip")).unwrap()).unwrap();
    assert!(archive.index_for_name("index.html").is_some() && archive.len() == files.len() - 1);

    desk.write("mine.zip", crate::support::zip(&[("index.html", b"mine")])).write("mine/index.html", "mine");
    for target in ["mine.zip", "mine"] {
        assert!(build(target).codes().contains(&"renpy-overwrite"));
    }
    assert_eq!(desk.read("mine/index.html"), "mine");
}

#[test]
#[ignore = "needs Chromium"]
fn the_sample_plays_to_each_ending_with_saves_and_going_back() {
    let desk = Desk::new();
    desk.vn(&["build", &sample("lighthouse.md"), "--target", "web", "-o", "site", "--strict"]).ok();
    let browser = &mut Browser::start(&desk.path(""));
    browser.open("site/index.html");
    browser.click("#title button", "Start");
    read_on_to(browser, "Who is walking");
    browser.type_text("<img src=x>");
    browser.press("Enter");
    read_on_to(browser, "Hurry, <img src=x>.");
    assert_eq!(browser.texts("[aria-live] > *"), ["Mara", "Hurry, <img src=x>. The boats are due within the hour."]);
    read_on_to(browser, "What will you do?");
    browser.click(".choice", "Ask what happened");
    read_on_to(browser, "My knees");
    browser.click("#bar button", "Save");
    browser.click("[data-slot='2']", "Empty");
    browser.click("dialog button", "History");
    assert!(browser.texts(".history p").contains(&"<img src=x> What happened?".to_owned()));
    browser.click("dialog button", "Return");
    read_on_to(browser, "What will you do?");
    browser.press("2");
    read_on_to(browser, "The great lens");
    browser.click("#bar button", "Skip");
    browser.wait_for("#text", "Perhaps tomorrow.");
    read_on_to(browser, "The Lighthouse");

    browser.open("site/index.html");
    browser.click("#title button", "Load");
    assert_eq!(
        browser.evaluate("all('[data-slot=\"2\"] img').map((own) => own.alt)"),
        json!(["shore", "Mara", "Keeper"])
    );
    browser.click("[data-slot='2']", "My knees");
    read_on_to(browser, "What will you do?");
    assert_eq!(browser.texts(".choice"), ["Offer to light it for him", "Climb the tower"]);
    // Going back passes the place of the save, and takes the trust back too.
    ["ArrowLeft"; 3].iter().for_each(|key| browser.press(key));
    assert_eq!(browser.texts(".choice"), ["Ask what happened", "Climb the tower"]);
    for _ in 0..3 {
        read_on_to(browser, "What will you do?");
        browser.press("1");
    }
    read_on_to(browser, "They all came home.");
    read_on_to(browser, "The Lighthouse");
    browser.click("#title button", "Gallery");
    assert_eq!(browser.texts(".gallery button:enabled"), ["the light", "♪ tide"]);
    browser.until("pictures", |own| own.evaluate("all('img').every((own) => own.naturalWidth > 0)") == true);
    assert_no_incident(browser, &desk);
}

const SAVED: &str = "[DeclVariable: gold = 1]\nFirst.\n[CallFunction: Shop]\nLast with {gold}.\n\
    [Section: Shop]\nWelcome.\n[Set: gold += 1]\nOne.\nTwo with {gold}.\nThree.\n";

#[test]
#[ignore = "needs Chromium"]
fn a_save_outlives_edits_and_belongs_to_one_game() {
    let desk = Desk::new();
    let browser = &mut still_browser(&desk);
    publish(&desk, "site", SAVED);
    browser.open("site/index.html");
    browser.click("#title button", "Start");
    read_on_to(browser, "Two with 2.");
    browser.click("#bar button", "Save");
    browser.click("[data-slot='1']", "");

    let gone = "One.\nTwo with {gold}.\nThree.";
    let edits = [
        ("site", SAVED.to_owned(), "Two with 2.", ""),
        ("site", SAVED.replace("Two with", "Too, with"), "Too, with 2.", "You are at the same line"),
        (
            "site",
            SAVED.replace("First.", "[DeclVariable: new = 0]\nA.\nB.").replace("One.", "C.\nD."),
            "Two with 2.",
            "same line",
        ),
        ("site", SAVED.replace("Shop", "Market"), "Two with 2.", "same line"),
        ("site", SAVED.replace(gone, "All new."), "Welcome.", "You are at the start of “Shop”"),
        ("next upload", SAVED.replace("Three", "3"), "Two with 2.", "same line"),
    ];
    for (folder, script, line, notice) in edits {
        publish(&desk, "site", SAVED);
        browser.open("site/index.html");
        publish(&desk, folder, &script);
        browser.open(&format!("{folder}/index.html"));
        browser.click("#title button", "Load");
        browser.click("[data-slot='1']", "Two with 2.");
        let told = browser.texts("#notice").concat();
        assert!(
            browser.texts("#text") == [line] && told.contains(notice) && told.is_empty() == notice.is_empty(),
            "{script}"
        );
        read_on_to(browser, "Last with 2.");
    }

    // Another game has the same name, and one the same lines.
    for (folder, script) in [("other", "Another story."), ("copy", &format!("[GameTitle: Copy]\n{SAVED}"))] {
        publish(&desk, folder, script);
        browser.open(&format!("{folder}/index.html"));
        browser.click("#title button", "Load");
        assert_eq!(browser.texts(".card:enabled"), [""; 0]);
    }
    assert_no_incident(browser, &desk);
}

#[test]
#[ignore = "needs Chromium"]
fn stored_saves_open_and_others_are_refused() {
    let desk = Desk::new();
    let browser = &mut still_browser(&desk);
    publish(&desk, "site", SAVED);
    let stored = std::fs::read_to_string(repository("tests/compat/0.3/web-save.json")).unwrap();
    let newer = stored.replace("\"format\":1", "\"format\":2");
    for (save, selector, wanted) in
        [(&*stored, "#text", "Two with 2."), (&newer, "#notice", "newer version"), ("{\"fo", "#notice", "damaged")]
    {
        browser.open("site/index.html");
        browser.evaluate(&format!("localStorage.setItem('irloom/1/save/3', {})", json!(save)));
        browser.click("#title button", "Load");
        browser.click("[data-slot='3']", "");
        browser.wait_for(selector, wanted);
    }
    assert_no_incident(browser, &desk);
}

#[test]
#[ignore = "needs Chromium"]
fn a_phone_plays_by_touch_and_no_text_becomes_markup() {
    let desk = Desk::new();
    let name = "</script><img src=x onerror=alert(1)>";
    desk.write("a #1 %20'&.bmp", bmp(4, 4));
    let script = format!(
        "[GameTitle: \"{name}\"]\n[DeclScene: s]\n* Background: a #1 %20'&\n[SwitchScene: s]\n{name} One.\n[Select: x]\n* {name}\n    * Two."
    );
    publish(&desk, "site", &script);
    let browser = &mut still_browser(&desk);
    browser.call(
        "Emulation.setDeviceMetricsOverride",
        json!({"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": true}),
    );
    browser.call("Emulation.setTouchEmulationEnabled", json!({"enabled": true}));
    browser.open("site/index.html");
    assert_eq!(browser.texts("title, h1"), [name, name]);
    for (selector, wanted) in [(".start", "One."), ("#stage", name), (".choice", "Two.")] {
        let place = browser.hover(selector, "");
        browser.call(
            "Input.dispatchTouchEvent",
            json!({"type": "touchStart", "touchPoints": [{"x": place["x"], "y": place["y"]}]}),
        );
        browser.call("Input.dispatchTouchEvent", json!({"type": "touchEnd", "touchPoints": []}));
        browser.wait_for(if selector == "#stage" { ".choice" } else { "#text" }, wanted);
        let fits = "all('#text, button').every((own) => own.getBoundingClientRect().right <= 360)";
        assert_eq!(browser.evaluate(fits), true);
    }
    browser.until("picture", |own| own.evaluate("all('img').map((own) => own.naturalWidth)") == json!([4]));
    assert_no_incident(browser, &desk);
}
