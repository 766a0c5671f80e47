//! `vn` as a writer uses it: the export folder, messages, `check`, `graph` and the book's sample.

use crate::support::{Desk, bmp, odt, repository, sample, wav};
use irloom_dialects::input::Language;
use irloom_dialects::vnast::command_reference;

#[test]
fn a_mistake_is_printed_with_its_place_and_fails_only_when_strict() {
    let desk = Desk::new();
    desk.write("s.odt", odt("", "<text:p>Hello.</text:p><text:p/><text:p>[Selct: tea]</text:p>", &[]));
    let wanted = "warning: there is no command “Selct”; did you mean “Select”? (vnparser-unrecognized-command)
  --> s.odt, paragraph 3: [Selct: tea]
warning: mistakes in the script: 1; the game shows each one at its place
Wrote game
";
    assert_eq!(desk.vn(&["build", "s.odt", "-o", "game"]).ok().stderr, wanted);
    let strict = desk.vn(&["build", "s.odt", "-o", "strict", "--strict", "--language", "zh_hk"]);
    assert_eq!(strict.status, 1);
    assert!(strict.stderr.starts_with("錯誤：沒有名為「Selct」的命令；您是想寫「Select」嗎？"), "{}", strict.stderr);
    assert!(strict.stderr.contains("s.odt，第 3 段：[Selct: tea]"));
    assert!(desk.read("strict/s.rpy").contains("preppipe_error_sayer_zh_hk"));
    assert_eq!(desk.opt(&["--odf", "s.odt", "--cmdsyntax", "--vnparse", "--strict"]).status, 1);
    assert_eq!(desk.vn(&["build", "s.pdf", "-o", "game"]).status, 2);
    assert_eq!(desk.vn(&["build", "gone.md", "-o", "game"]).status, 1);
}

#[test]
fn exporting_again_leaves_the_writers_files_alone() {
    let desk = Desk::new();
    desk.write("a.txt", "one").write("b.txt", "two").write("game/mine.rpy", "# mine").write("game/b.rpy", "# mine too");
    desk.vn(&["build", "a.txt", "-o", "game"]).ok();
    assert!(desk.read("game/irloom_ui.rpy").contains("config.screen_width = 1920"));
    desk.write("a.txt", "changed").vn(&["build", "a.txt", "-o", "game"]).ok();
    assert!(desk.read("game/a.rpy").contains("changed"));

    let before = desk.write("game/a.rpyc", "compiled").write("game/script.rpy", "# edited").files("game");
    let refused = desk.vn(&["build", "b.txt", "-o", "game"]);
    assert_eq!(refused.status, 1);
    assert!(
        refused.stderr.contains("b.rpy, script.rpy") && refused.stderr.contains("--overwrite"),
        "{}",
        refused.stderr
    );
    assert!(desk.files("game") == before);

    desk.write("game/gui.rpy", "# mine").vn(&["build", "b.txt", "-o", "game", "--overwrite"]).ok();
    let names = Vec::from_iter(desk.files("game").into_keys()).join(" ");
    assert_eq!(names, ".irloom-export 01_ui_helper.rpy b.rpy gui.rpy mine.rpy preppipert.rpy script.rpy");
    assert_eq!(desk.read("game/mine.rpy"), "# mine");
}

#[test]
#[cfg(unix)]
fn assets_outside_the_search_paths_are_refused() {
    let desk = Desk::new();
    desk.write("private/secret.bmp", bmp(4, 4)).write("private/song.wav", wav());
    let absolute = desk.path("private/secret.bmp");
    let script = format!(
        "[DeclImage: a, path=../private/secret.bmp][DeclImage: b, path=\"{}\"][DeclImage: c, path=link][SetBGM: ../private/song]\n\n![](../private/secret.bmp)\n\nhi",
        absolute.display()
    );
    desk.write("story/s.md", script);
    std::os::unix::fs::symlink(&absolute, desk.path("story/link.bmp")).unwrap();
    assert_eq!(desk.vn(&["build", "story/s.md", "-o", "game"]).ok().codes(), ["input-file-outside"; 5]);
    assert!(
        desk.files("game")
            .keys()
            .all(|name| !name.contains("secret") && !name.contains("link") && !name.contains("song"))
    );
    desk.vn(&["build", "story/s.md", "-o", "allowed", "--searchpath", "private", "--strict"]).ok();
    assert!(desk.files("allowed").contains_key("images/secret.png"));

    // IR cannot grant itself a folder either.
    let document =
        format!("input.document \"s\" in {:?} {{\ninput.paragraph \"[SetBGM: song]\"\n}}", desk.path("private"));
    let run = desk
        .write("story/s.ir", format!("input.documents {{\n{document}\n}}"))
        .opt(&["story/s.ir", "--cmdsyntax", "--vnparse"])
        .ok();
    assert_eq!(run.codes(), ["vncodegen-audio-notfound"]);
}

const FAULTY: &str = "[DeclCharacter: Anna]
* Sprite:
    * calm: face
    * sad: gone

[Function: main]
[CharacterEnter: Anna]
Anna: Hello there, don't go.
Ana: 你好，世界
[Jump: nowhere]
[Select: door]
* <Left> & right
    * [TailCall: trap]
* Home
[Function: trap]
[Select: forever, finish_action=loop]
* Again
[Function: lost]
Nobody reads this.
";

#[test]
fn check_finds_each_kind_of_problem() {
    let desk = Desk::new();
    let run = desk.write("s.md", FAULTY).write("face.bmp", bmp(4, 4)).write("spare.wav", wav()).vn(&["check", "s.md"]);
    let wanted = [
        "vnparse-invalid-imageexpr",
        "vncheck-unused-asset",
        "vncodegen-sayer-misspelt",
        "vncodegen-label-notfound",
        "vncheck-endless-choice",
        "vncheck-unreachable",
        "vncheck-unused-asset",
    ];
    assert_eq!((run.status, run.codes()), (1, wanted.to_vec()));
    for part in [
        "did you mean “Anna”?",
        "s.md, line 16, under “trap”: [Select: forever",
        "“Anna sad”",
        "spare.wav",
        "Problems found: 5",
    ] {
        assert!(run.stderr.contains(part), "{part} is not in {}", run.stderr);
    }
    let table: Vec<String> =
        run.stdout.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(table, ["Character Lines Words", "Ana 1 4", "Anna 1 4", "(narrator) 1 3", "Total 3 11"]);
}

#[test]
fn check_counts_the_notes_and_lists_them_with_their_places() {
    let desk = Desk::new();
    desk.write("s.md", "# The Pier\n\nTom: It ~~snowed~~rained. [# check]\n\n[ASM: \"x\", backend=webgal]");
    let counted = desk.vn(&["check", "s.md"]);
    assert!(counted.stderr.contains("does not see: 3; -v lists them") && !counted.stderr.contains("[struck]"));
    assert_eq!(counted.codes(), ["vncodegen-sayer-implicit-decl", "renpy-other-backend"]);
    let listed = desk.vn(&["check", "-v", "s.md"]).stderr;
    for line in
        ["s.md, line 1: [heading] The Pier\n", "s.md, line 3, under “The Pier”: [struck] snowed\n", "[comment] check\n"]
    {
        assert!(listed.contains(line), "{line} is not in {listed}");
    }
}

#[test]
fn an_undeclared_speaker_passes_strict_but_a_near_miss_does_not() {
    let desk = Desk::new();
    desk.write("tom.md", "[DeclCharacter: Mara]\nTom: Hi.").write("mraa.md", "[DeclCharacter: Mara]\nMraa: Hi.");
    assert!(desk.vn(&["build", "tom.md", "-o", "game", "--strict"]).ok().stderr.starts_with("note: “Tom” speaks"));
    assert!(!desk.read("game/tom.rpy").contains("error_sayer"));
    assert_eq!(desk.vn(&["build", "mraa.md", "-o", "game", "--strict"]).status, 1);
}

#[test]
fn messages_follow_the_system_language() {
    let desk = Desk::new();
    let run = crate::support::run(desk.vn_command(&["check", "gone.md"]).env("LC_ALL", "zh_TW.UTF-8"));
    assert!(run.stderr.contains("找不到這個檔案"), "{}", run.stderr);
}

#[test]
fn graph_draws_every_passage_and_branch() {
    let desk = Desk::new();
    desk.write("s.md", FAULTY).vn(&["graph", "s.md", "-o", "branches.html"]).ok();
    let page = desk.read("branches.html");
    assert!(
        page.starts_with("<!DOCTYPE html>") && page.contains("&lt;Left&gt; &amp; right") && !page.contains("<Left>")
    );
    let count = |class: &str| page.matches(&format!("class=\"{class}\"")).count();
    assert_eq!(["chapter", "option", "passage", "unreached", "edge"].map(count), [2, 3, 2, 1, 7]);
    assert!(desk.vn(&["graph", "s.md"]).ok().stdout.starts_with("<svg"));
    assert_eq!(desk.vn(&["graph", "s.md", "-o", "s.md"]).status, 2);
}

#[test]
fn the_sample_stories_are_faultless_and_the_same_in_word() {
    let desk = Desk::new();
    for story in ["lighthouse", "dengta"] {
        let [markdown, word] = ["md", "docx"].map(|extension| {
            let script = sample(&format!("{story}.{extension}"));
            desk.vn(&["check", &script, "--strict"]).ok();
            [&["", "0", "0", "0"][..], &["Kit", "1"]].map(|answers| desk.play(&script, answers).ok().stdout)
        });
        assert!(markdown == word && markdown[0] != markdown[1] && markdown.iter().all(|own| own.ends_with("* end\n")));
    }
}

#[test]
fn the_command_reference_is_up_to_date() {
    for (page, language) in [("commands.md", Language::English), ("commands-zh.md", Language::SimplifiedChinese)] {
        let (path, wanted) = (repository("book/src/stories").join(page), command_reference(language));
        if std::env::var_os("IRLOOM_UPDATE").is_some() {
            std::fs::write(&path, &wanted).unwrap();
        }
        assert!(
            std::fs::read_to_string(&path).unwrap() == wanted,
            "{page} is stale; run this test with IRLOOM_UPDATE=1"
        );
    }
}
