//! The three players, Ren'Py, `vn play` and the web game, on the same stories.

use std::path::Path;
use std::process::Command;
use std::sync::Mutex;

use irloom_tests::browser::Browser;
use irloom_tests::programs::{check_all, files, is_full, output};
use serde_json::json;

use crate::random_stories;
use crate::support::{Desk, sample, shared};
use crate::web::still_browser;

/// Builds each story for all three, and plays it there.
struct Players {
    browser: Mutex<Browser>,
    _profile: Desk,
}

/// The browser's transcript is read off the page, and so has no tags.
fn untagged(transcript: &str) -> String {
    let mut pieces = transcript.split('<');
    let first = pieces.next().unwrap_or_default();
    [first].into_iter().chain(pieces.map(|piece| piece.split_once('>').map_or(piece, |(_, rest)| rest))).collect()
}

impl Players {
    fn new() -> Self {
        let profile = Desk::new();
        Self { browser: Mutex::new(still_browser(&profile)), _profile: profile }
    }

    fn in_browser(&self, script: &str, answers: &[&str]) -> Result<String, String> {
        let desk = Desk::new();
        desk.vn(&["build", script, "--target", "web", "-o", "site"]).ok();
        let mut browser = self.browser.lock().unwrap();
        browser.go(&format!("file://{}", desk.path("site/index.html").display()));
        let transcript =
            browser.evaluate(&format!("(eval({}), drive({}))", json!(include_str!("drive.js")), json!(answers)));
        let incidents = browser.incidents_beside(|address| address.starts_with("file:"));
        irloom::ensure!(incidents.is_empty(), "{incidents:?}");
        // Nothing may still be loading when the folder goes.
        browser.go("about:blank");
        Ok(transcript.as_str().unwrap().to_owned())
    }

    /// The transcript, if they agree on it. Ren'Py takes some seconds to start, so a sample may leave it out.
    fn play(&self, script: &Path, answers: &[&str], with_renpy: bool) -> Result<String, String> {
        let (desk, script) = (Desk::new(), script.to_str().unwrap());
        let own = desk.play(script, answers).stdout;
        let web = self.in_browser(script, answers)?;
        irloom::ensure!(untagged(&web) == untagged(&own), "the browser gives\n{web}but vn play gives\n{own}");
        if with_renpy {
            // A small screen keeps drawing without a graphics card quick.
            desk.vn(&["build", script, "-o", "game", "--vn-resolution", "320x180"]).ok();
            let renpy = output(Command::new(shared("play.sh")).arg(desk.path("game")).args(answers), b"")?;
            let renpy = String::from_utf8(renpy).unwrap();
            irloom::ensure!(renpy == own, "Ren'Py gives\n{renpy}but vn play gives\n{own}");
        }
        Ok(own)
    }
}

/// Whether a play shows what a `.wants` file asks for. The folder's README explains its lines.
fn meets(wants: &str, transcript: &str) -> Result<(), String> {
    let untagged = untagged(transcript);
    irloom::ensure!(!untagged.contains(" (vn") && !untagged.contains(" (input-"), "it shows a report:\n{transcript}");
    let mut lines = untagged.lines();
    for want in wants.lines() {
        let is_met = match want.split_at_checked(2).unwrap_or_default() {
            ("! ", text) => !untagged.contains(text),
            ("? ", text) => lines.any(|line| line.starts_with("? ") && line.contains(text)),
            ("> ", _) => lines.any(|line| line == want),
            ("* ", _) => lines.any(|line| line.starts_with(want)),
            _ => {
                let (speaker, text) = want.split_once('\t').ok_or(format!("`{want}` is no want"))?;
                lines.any(|line| line.split_once('\t').is_some_and(|(own, said)| own == speaker && said.contains(text)))
            }
        };
        irloom::ensure!(is_met, "`{want}` is not met by\n{transcript}");
    }
    Ok(())
}

#[test]
#[ignore = "needs Ren'Py, Chromium and the shared cases"]
fn each_shared_script_plays_as_it_wants_in_all_three() {
    let players = Players::new();
    let all = files(&shared("variables"), "wants").into_iter().chain(files(&shared("writing"), "wants"));
    check_all(&Vec::from_iter(all.enumerate()), |(index, wants)| {
        let mut scripts = ["md", "txt", "docx", "odt"].map(|extension| wants.with_extension(extension)).into_iter();
        let script = scripts.find(|file| file.exists()).ok_or("it has no script")?;
        Desk::new().vn(&["build", script.to_str().unwrap(), "--target", "web", "-o", "site", "--strict"]).ok();
        let wants = std::fs::read_to_string(wants).unwrap();
        let answers: Vec<&str> = wants.lines().filter_map(|line| line.strip_prefix("> ")).collect();
        meets(&wants, &players.play(&script, &answers, *index < 2 || index % 3 == 0 || is_full())?)
    });
}

#[test]
#[ignore = "needs Ren'Py and Chromium"]
fn random_stories_give_the_same_transcript_in_all_three() {
    let players = Players::new();
    let (stories, in_renpy) = if is_full() { (200, 60) } else { (16, 2) };
    check_all(&Vec::from_iter(0..stories), |&seed| {
        let desk = Desk::new();
        desk.write("story.md", random_stories::story(seed, 12));
        let answers = random_stories::answers(&desk.path("story.md"), seed).0;
        let answers: Vec<&str> = answers.iter().map(String::as_str).collect();
        players.play(&desk.path("story.md"), &answers, seed < in_renpy).map(drop)
    });
}

#[test]
#[ignore = "needs Ren'Py and Chromium"]
fn a_story_that_cannot_go_on_says_why_and_where_in_all_three() {
    let players = Players::new();
    let cases = [
        ("[Select: a]\n* Go [If: 1 / x > 0]\n* Stay", "a number is divided by zero: story.txt, line 4, under “story”"),
        ("[Label: a]\n[Set: x += 1]\n[Pause: 5]\n[Jump: a]", "round without showing a line: story.txt, line 6"),
        ("[Label: a]\n[Set: x = x * x + 2]\n[Jump: a]", "has grown too long: story.txt, line 4"),
        ("[Label: a]\n[Set: t += t]\n[Jump: a]", "has grown too long: story.txt, line 4"),
        ("[Label: a]\n[Jump: a]", "round without showing a line: story.txt, line 4"),
        ("[CallFunction: a]\n[Section: a]\n[CallFunction: a]", "without showing a line: story.txt, line 5"),
        ("[Set: x = 1 +]\nStill here.", "“x = 1 +” stops short"),
    ];
    check_all(&Vec::from_iter(cases.into_iter().enumerate()), |&(index, (script, wanted))| {
        let desk = Desk::new();
        desk.write("story.txt", format!("[DeclVariable: x = 0, t = \"ab\"]\nHi.\n{script}"));
        let played = players.play(&desk.path("story.txt"), &[], index < 2 || is_full())?;
        irloom::ensure!(played.contains(wanted) && played.ends_with("* end\n"), "{played}");
        Ok(())
    });
}

#[test]
#[ignore = "needs Ren'Py and Chromium"]
fn the_sample_story_plays_in_all_three() {
    let played = Players::new().play(Path::new(&sample("dengta.docx")), &["{b}[阿]%s", "0", "0", "0"], true).unwrap();
    assert!(played.contains("{b}[阿]%s\t出什么事了？\n") && played.ends_with("\t大家都回来了。\n* end\n"), "{played}");
}
