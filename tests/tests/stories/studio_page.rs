//! The studio's page in Chromium.

use irloom_tests::browser::Browser;
use serde_json::json;

use crate::studio::{Studio, in_word};
use crate::support::Desk;
use crate::web::{read_on_to, still_browser};

/// Waits for the game to show these words. If `reads_on`, it is clicked until then.
#[track_caller]
fn see(browser: &mut Browser, words: &str, reads_on: bool) {
    browser.until(words, |browser| {
        let shown = browser.evaluate_in_frame("all('#game:not([data-state=busy]) #line')[0]?.textContent ?? ''");
        let is_there = shown.as_str().unwrap().contains(words);
        if reads_on && !is_there {
            browser.evaluate_in_frame("all('#game[data-state=say]')[0]?.click()");
        }
        is_there
    });
}

fn opened(desk: &Desk, studio: &Studio) -> Browser {
    let mut browser = still_browser(desk);
    browser.go(&studio.address);
    browser
}

#[track_caller]
fn assert_no_incident(browser: &Browser, studio: &Studio) {
    let origin = studio.address.rsplitn(3, '/').last().unwrap();
    let incidents = browser.incidents_beside(|address| address.starts_with(origin) || address.starts_with("file:"));
    assert!(incidents.is_empty(), "{incidents:#?}");
}

#[test]
#[ignore = "needs Chromium"]
fn an_empty_folder_becomes_an_exported_game_that_plays() {
    let desk = Desk::new();
    std::fs::create_dir_all(desk.path("home/story")).unwrap();
    let studio = Studio::start(&desk, &[]);
    let browser = &mut opened(&desk, &studio);
    browser.wait_for("button", "Choose a folder");
    browser.click("button", "Choose a folder");
    browser.wait_for(".folder", "story");
    browser.click(".folder", "story");
    browser.until("the folder", |own| own.texts(".folder").is_empty());
    browser.click("dialog button", "Use this folder");
    browser.wait_for("h2", "no script here yet");
    browser.click("button", "Begin in Word");
    browser.wait_for(".waypoint", "The Long Night");
    see(browser, "The sun is going down", false);

    // The arrow keys go through the tabs.
    browser.click("[role=tab]", "How it was read");
    for (selector, text) in [
        (".good", "No problems"),
        (".hint", "Click a box"),
        ("tbody th", "Keeper"),
        (".used li", "shore.webp"),
        ("pre", "EndGame"),
        (".paths", "lighthouse.docx"),
        ("button", "Export a web game"),
    ] {
        browser.press("ArrowRight");
        browser.wait_for(&format!("#panel {selector}"), text);
    }
    browser.click("button", "Export a web game");
    browser.wait_for(".outcome", "The game is ready");
    for (language, tab) in [("zh_cn", "导出"), ("zh_hk", "導出")] {
        browser
            .evaluate(&format!("all('#page-language').map((own) => {{ own.value = '{language}'; own.onchange(); }})"));
        browser.wait_for("[aria-selected=true]", tab);
    }
    browser.click("#close", "");
    browser.wait_for(".recent", "story");

    let archive = std::fs::File::open(desk.path("home/story/export/game.zip")).unwrap();
    zip::ZipArchive::new(archive).unwrap().extract(desk.path("site")).unwrap();
    browser.open("site/index.html");
    browser.click("#title button", "Start");
    read_on_to(browser, "Who is walking");
    browser.press("Enter");
    read_on_to(browser, "What will you do?");
    browser.press("2");
    read_on_to(browser, "Perhaps tomorrow.");
    assert_no_incident(browser, &studio);
}

#[test]
#[ignore = "needs Chromium"]
fn a_saved_word_file_shows_at_the_line_being_read_with_the_choices_replayed() {
    let desk = Desk::new();
    let script = "[DeclVariable: gold = 0]\nFirst.\n[Select: Which?]\n* Work [Set: gold += 2]\n* Rest\nThen.\nYou have {gold}.\n\
        [Section: Later]\nLater, {gold}.\n[If: gold = 1]\nNever.\n[EndIf]";
    let save = |script: &str| _ = desk.write("story/s.docx", in_word(&script.lines().collect::<Vec<_>>()));
    save(script);
    let studio = Studio::start(&desk, &["story"]);
    let browser = &mut opened(&desk, &studio);
    see(browser, "Which?", true);
    browser.evaluate_in_frame("all('.choice')[0].click()");
    see(browser, "You have 2.", true);

    // The line, its option and what that does all change, and no click follows.
    let edited = script
        .replace("You have", "You own")
        .replace("Work [Set: gold += 2]", "Toil [Set: gold += 5]")
        .replace("First.", "New.\nFirst.");
    save(&edited);
    see(browser, "You own 5.", false);
    browser.wait_for(".row[aria-current]", "You own {gold}.");
    browser.click("#variables span", "gold");
    browser.evaluate("all('#variables input')[0].select()");
    browser.type_text("7.50");
    browser.press("Enter");
    see(browser, "You own 7.5.", false);
    save(&edited.replace("You own", "You keep"));
    see(browser, "You keep 7.5.", false);

    browser.click(".waypoint", "Later");
    see(browser, "Later, ", false);
    browser.click(".row", "First.");
    see(browser, "First.", false);
    browser.click("[role=tab]", "Map");
    browser.wait_for(".hint", "Click a box");
    browser.evaluate("all('#map')[0].shadowRoot.querySelector('.unreached').dispatchEvent(new MouseEvent('click'))");
    see(browser, "Never.", false);
    assert_no_incident(browser, &studio);

    // Even with the secret, which it has no way to learn, the game is not heard.
    let attempt = format!("fetch('{}api/state').then(() => 'heard', () => 'refused')", studio.address);
    assert_eq!(browser.evaluate_in_frame(&attempt), "refused");
    let reach = "(() => { try { return parent.location.href; } catch { return document.referrer + origin; } })()";
    assert_eq!(browser.evaluate_in_frame(reach), "null");
}

#[test]
#[ignore = "needs Chromium"]
fn a_problem_leads_to_its_fix_and_a_lost_folder_or_studio_is_told() {
    let desk = Desk::new();
    let script = "Before.\n[TailCall: Teh End]\nAfter.\n[Section: The End]\nDone.";
    let studio = Studio::start(desk.write("story/s.txt", script), &["story"]);
    let browser = &mut opened(&desk, &studio);
    browser.wait_for("#tab-problems b", "1");
    browser.click("[role=tab]", "Problems");
    assert_eq!(browser.texts(".problem blockquote p"), ["Before.", "[TailCall: Teh End]", "After."]);
    let card = browser.texts(".problem").concat();
    assert!(
        card.contains("did you mean “The End”?")
            && card.contains("s.txt, line 2")
            && card.contains("What to do: Spell"),
        "{card}"
    );
    browser.click(".problem button", "Show in the script");
    browser.wait_for(".row.faulty:focus", "Teh End");
    browser.click("[role=tab]", "Problems");
    desk.write("story/s.txt", script.replace("Teh End]\nAfter.", "The End]"));
    browser.wait_for(".good", "No problems");
    see(browser, "Done.", true);
    browser.wait_for(".controls", "Click the game to go on.");
    see(browser, "The End", true);
    browser.wait_for(".controls", "This is an ending.");
    browser.click("#to-help", "");
    browser.wait_for("#panel pre", "EndGame");
    assert_no_incident(browser, &studio);

    std::fs::remove_dir_all(desk.path("story")).unwrap();
    browser.wait_for("#alerts", "has been moved or deleted");
    drop(studio);
    browser.wait_for("#alerts", "The studio has stopped");
    assert_eq!(browser.evaluate("all('#game').length"), json!(1));
}
