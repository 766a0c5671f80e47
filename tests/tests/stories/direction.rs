//! Directing without engine code: transitions, places, sounds, endings, and the proportions of pictures.

use crate::support::{Desk, bmp, statements, wav};

const CAST: &str = "[DeclCharacter: Ann]\n* Sprite:\n    * tall: tall\n    * seated: seated\n[DeclCharacter: Kid]\n* Sprite: kid\n\
    [DeclScene: sea]\n* Background: wide\n[DeclScene: room]\n* Background: screen\n[DeclVariable: glad = true]\n\n";

/// The statements of a script that has no mistake, without its labels and jumps.
#[track_caller]
fn directed(script: &str) -> Vec<String> {
    let desk = Desk::new();
    for (name, width, height) in
        [("tall", 40, 108), ("seated", 60, 54), ("kid", 20, 54), ("wide", 40, 4), ("screen", 32, 18)]
    {
        desk.write(&format!("{name}.bmp"), bmp(width, height));
    }
    let (run, output) = desk.write("door slam.wav", wav()).build("txt", format!("{CAST}{script}"));
    assert_eq!(run.stderr, "Wrote game\n");
    let is_shown = |line: &String| !["label", "jump", "return", "if "].iter().any(|start| line.starts_with(start));
    statements(&output).into_iter().filter(is_shown).collect()
}

#[test]
fn transitions_go_by_plain_names_with_a_time() {
    let names = [
        ("none", ""),
        ("Dissolve", " with dissolve"),
        ("fade(3)", " with Fade(1.5, 0, 1.5)"),
        ("dissolve 0.2s", " with Dissolve(0.2)"),
        ("闪白", " with Fade(0.3, 0, 0.3, color=\"#ffffff\")"),
        ("wipeleft（２秒）", " with CropMove(2, \"wipeleft\")"),
        ("shake", " with irloom.shake(0.4)"),
    ];
    let scenes = directed(&names.map(|(name, _)| format!("[SwitchScene: room, transition={name}]\n")).concat());
    assert_eq!(Vec::from_iter(scenes.into_iter().step_by(2)), names.map(|(_, with)| format!("scene bg room{with}:")));
}

#[test]
fn sounds_pauses_and_endings() {
    let wanted = [
        "play sound \"audio/se/door slam.wav\"",
        "$ renpy.music.stop(fadeout=2)",
        "$ renpy.pause(1.5)",
        "irloom_closing \"Fin, at last.\"",
        "$ renpy.full_restart()",
    ];
    assert_eq!(directed("[PlaySound: door slam][StopBGM: 2][Pause: 1.5 seconds][EndGame: Fin, at last.]"), wanted);
    let called = Desk::new().write("s.txt", "[CallFunction: a]\nNever.\n[Section: a]\n[EndGame]").play("s.txt", &[]);
    assert_eq!(called.stdout, "* end\n");
    for faulty in ["[Pause: soon]", "[Pause: 9999]", "[CharacterMove: Ann, position=up]"] {
        assert_eq!(Desk::new().build("txt", format!("Hi. {faulty}")).0.codes(), ["vnparser-cmd-match-error"]);
    }
}

#[test]
fn characters_stand_where_they_are_sent_and_keep_one_scale() {
    let wanted = [
        "show Ann tall at screen2d_abs(262, 216,320,864) with dissolve",
        // Half as tall as Ann, in the middle of the room that she leaves.
        "show Kid at screen2d_abs(1171, 648,160,432) with dissolve",
        "show Ann seated at screen2d_abs(182, 648,480,432)",
        "show Kid at screen2d_abs(588, 648,160,432)",
        "show Ann seated at screen2d_abs(1257, 648,480,432) with move",
    ];
    let script = "[CharacterEnter: Ann, position=left][CharacterEnter: Kid][SwitchCharacterState: Ann(seated)][CharacterMove: Ann, 位置=右]";
    assert_eq!(directed(script), wanted);
}

#[test]
fn a_background_of_another_shape_is_cropped() {
    assert_eq!(
        directed("[SwitchScene: sea]"),
        ["scene bg sea with fade:", "xysize (1.0, 1.0)", "fit \"cover\"", "align (0.5, 0.5)"]
    );
}

#[test]
fn what_an_if_has_staged_stays() {
    let lines = directed("[CharacterEnter: Ann] [If: glad]\nOne.\n[CharacterExit: Ann] [If: glad]\nTwo.");
    assert_eq!(Vec::from_iter(lines.iter().map(|line| &line[..4])), ["show", "\"One", "hide", "\"Two"]);
}

#[test]
fn the_game_has_the_scripts_title_author_and_language() {
    let desk = Desk::new();
    desk.build("txt", "[GameTitle: Tea, \"Rain\": 2]\n[GameAuthor: 某人]\n這是我們的故事，說來話長。");
    let interface = desk.read("game/irloom_ui.rpy");
    assert!(interface.contains("title = \"Tea, \\\"Rain\\\": 2\"\n    author = \"某人\""), "{interface}");
    let page = |more: &[&str]| {
        desk.vn(&[&["build", "story.txt", "--target", "web", "-o", "site", "--language", "en"], more].concat()).ok();
        desk.read("site/index.html")
    };
    assert!(page(&[]).contains("lang=\"zh-Hant\"") && desk.read("site/story.js").contains("開始遊戲"));
    let named = page(&["--vn-language", "en", "--vn-title", "<i>&"]);
    assert!(named.contains("lang=\"en\"") && named.contains("<title>&lt;i>&amp;</title>"));
}

#[test]
fn a_newcomer_to_a_crowd_moves_nobody() {
    let shows = |count: usize| {
        let extra = |n| format!("[DeclCharacter: Extra {n}]\n* Sprite: kid\n[CharacterEnter: Extra {n}]\n");
        let lines = directed(&String::from_iter((0..count).map(extra)));
        lines.iter().filter(|line| line.starts_with("show ")).count()
    };
    assert!(shows(24) > shows(23) + 1);
    assert_eq!(shows(60), shows(24) + 36);
}

#[test]
fn a_slip_is_found_among_very_many_names() {
    let cast = String::from_iter((0..2000).map(|n| format!("[DeclCharacter: Walker{n}son]\n")));
    let (run, _) = Desk::new().build("txt", cast + "Wakler1987son: Hello.\n[CharacterExit: Walker1543sno]\n");
    for meant in ["Walker1987son", "Walker1543son"] {
        assert!(run.stderr.contains(&format!("did you mean “{meant}”?")), "{}", run.stderr);
    }
}
