//! What scripts mean, from their text to their Ren'Py statements.

use crate::support::{Desk, bmp, odt, statements, tell};

const CAST: &str = "[DeclCharacter: Ann]
* Sprite:
    * coat:
        * calm: ColorFill(red, Resolution=100*216)
        * glad: calm
    * suit:
        * sad: ColorFill(blue)
        * glad: ColorFill(blue)
[DeclCharacter: Bob]
* Sprite: ColorFill(green, Resolution=100*216)

";

/// Compares the statements after the first label. A report is written `! code`.
#[track_caller]
fn check(script: &str, wanted: &str) {
    let (_, output) = Desk::new().build("md", format!("{CAST}{script}"));
    assert_eq!(statements(&output)[1..].join("\n"), wanted.lines().map(str::trim).collect::<Vec<_>>().join("\n"));
}

#[test]
fn the_minimal_document() {
    let desk = Desk::new();
    desk.write(
        "minimal.odt",
        odt("", "<text:p>语涵：这是最小样例。</text:p><text:p>【注释：这确实是最小样例】</text:p>", &[]),
    );
    desk.vn(&["build", "minimal.odt", "-o", "game"]).ok();
    assert_eq!(desk.read("game/script.rpy"), "\nlabel start:\n    jump minimal\n");
    let wanted = "define yh = Character(\"语涵\")

label minimal:
    yh \"这是最小样例。\"
    # 这确实是最小样例
    return
";
    assert_eq!(desk.read("game/minimal.rpy"), wanted);
}

#[test]
fn say_forms() {
    let cases = [
        ("Ann: hi", r#"Ann "hi""#),
        ("Ann: (glad) hi", r#"Ann "hi""#),
        (r#"Ann (glad): "hi""#, r#"Ann "hi""#),
        (r#"Ann "hi""#, r#"Ann "hi""#),
        ("[Ann] (glad) hi", r#"Ann "hi""#),
        ("[Bob]: hi", r#"Bob "hi""#),
        ("“Ann”你好", r#"Ann "你好""#),
        (r#""again""#, r#"Ann "again""#),
        (r#"Ann: "Yes," she said, "go.""#, r#"Ann "Yes, go.""#),
        ("Ann: (sighs)", r#"Ann "(sighs)""#),
        (r#"Ann: "open"#, r#"Ann "\"open""#),
        (r#""Hello," she said"#, r#""\"Hello,\" she said""#),
        ("“快跑”她喊道。", r#""“快跑”她喊道。""#),
        ("At 10:30 it rang.", r#""At 10:30 it rang.""#),
        ("Ann: I don't know, it's 'odd'.", r#"Ann "I don\'t know, it\'s \'odd\'.""#),
        ("**All bold.**", r#""{b}All bold.{/b}""#),
        (r"Ann: 5% {b} [x] \\ a  b", r#"Ann "5\% {{b} [[x] \\ a\ \ b""#),
        ("Ann: so~ long~", r#"Ann "so~ long~""#),
    ];
    check(&cases.map(|case| case.0).join("\n"), &(cases.map(|case| case.1).join("\n") + "\nreturn"));
}

#[test]
fn a_mode_ends_with_its_option_but_an_alias_still_serves() {
    check(
        "[InterleaveSayer: Bob, Ann]\n\"1\"\nBob: 2\n\"3\"\n[Select: m]\n* o\n    * [LongSpeech: Bob][DeclAlias: Z, target=Ann]\n    * Ann: 4\n\n\"5\"\n[CharacterEnter: Z]",
        r#"Bob "1"
        Bob "2"
        Ann "3"
        menu:
        "o":
        jump .m_b0
        label .m_b0:
        Bob "Ann: 4"
        jump .m_exit
        label .m_exit:
        Bob "5"
        show Ann coat calm at screen2d_abs(760, 216,400,864) with dissolve
        return"#,
    );
}

#[test]
fn states_keep_what_fits_and_fill_up_the_rest() {
    check(
        "[CharacterEnter: Ann(glad), transition=None]\nAnn (suit): 1\n[SwitchCharacterState: coat, calm]\nAnn (suit): 2\nAnn (calm): 3\n[CharacterExit: Ann][CharacterExit: Ann]",
        r#"show Ann coat glad at screen2d_abs(760, 216,400,864)
        show Ann suit glad
        Ann "1"
        show Ann coat calm
        show Ann suit sad
        Ann "2"
        ! vncodegen-character-state-error
        Ann "3"
        hide Ann suit sad with dissolve
        ! vncodegen-character-stateerror
        return"#,
    );
}

#[test]
fn sprites_spread_out_but_anchored_ones_stay_put() {
    check(
        "[DeclCharacter: Cy]\n* Sprite: ColorFill(red, Resolution=100*200)\n* SpritePlacingConfig: AbsolutePosition(Coordinate(0, 7), 0.3)\n\n\
         [CharacterEnter: Ann][CharacterEnter: Cy][CharacterEnter: Bob][CharacterExit: Ann]",
        "show Ann coat calm at screen2d_abs(760, 216,400,864) with dissolve
        show Cy at screen2d_abs(0, 7,30,60) with dissolve
        show Ann coat calm at screen2d_abs(1085, 216,400,864)
        show Bob at screen2d_abs(434, 216,400,864) with dissolve
        hide Ann coat calm with dissolve
        show Bob at screen2d_abs(760, 216,400,864)
        return",
    );
}

#[test]
fn what_all_paths_agree_on_stays_on_stage_across_functions() {
    check(
        "[Function: one]\n[Select: m]\n* a\n    * [CharacterEnter: Ann]\n* b\n    * [CharacterEnter: Ann]\n\n[TailCall: two]\n\
         [Function: two]\nAnn (glad): hi\n[CharacterExit: Ann]",
        r#"menu:
        "a":
        jump .m_b0
        "b":
        jump .m_b1
        label .m_b0:
        show Ann coat calm at screen2d_abs(760, 216,400,864) with dissolve
        jump .m_exit
        label .m_exit:
        jump two
        label .m_b1:
        show Ann coat calm at screen2d_abs(760, 216,400,864) with dissolve
        jump .m_exit
        label two:
        show Ann coat glad at screen2d_abs(760, 216,400,864)
        Ann "hi"
        hide Ann coat glad with dissolve
        return"#,
    );
}

#[test]
fn a_path_hides_its_surplus_and_reports_what_it_lacks() {
    check(
        "[CharacterEnter: Ann]\n[Select: m]\n* a\n    * [CharacterExit: Ann][CharacterEnter: Bob]\n* b",
        r#"show Ann coat calm at screen2d_abs(760, 216,400,864) with dissolve
        menu:
        "a":
        jump .m_b0
        "b":
        jump .m_b1
        label .m_b0:
        hide Ann coat calm with dissolve
        show Bob at screen2d_abs(760, 216,400,864) with dissolve
        hide Bob with dissolve
        ! vncodegen-joinpath-character-missing
        jump .m_exit
        label .m_exit:
        return
        label .m_b1:
        jump .m_exit"#,
    );
}

#[test]
fn entering_again_in_the_next_chapter_is_no_mistake() {
    check(
        "[Function: one][CharacterEnter: Ann(glad)][TailCall: two][Function: two][CharacterEnter: Ann]",
        "show Ann coat glad at screen2d_abs(760, 216,400,864) with dissolve
        jump two
        label two:
        show Ann coat calm at screen2d_abs(760, 216,400,864) with dissolve
        return",
    );
}

#[test]
fn a_function_inside_an_option_takes_the_rest_of_it() {
    check(
        "[Select]\n* a\n    * [Function: inner]\n    * in\n\nout",
        r#"menu:
        "a":
        jump .anon_menu_0_b0
        label .anon_menu_0_b0:
        call inner
        jump .anon_menu_0_exit
        label .anon_menu_0_exit:
        "out"
        return
        label inner:
        "in"
        return"#,
    );
}

#[test]
fn each_mistake_is_reported_at_its_place_and_the_story_goes_on() {
    let cases = [
        ("[Selct]", "vnparser-unrecognized-command"),
        ("[DeclCharacter: two, names]", "vnparser-cmd-match-error"),
        ("[Label]", "vnparser-cmd-match-error"),
        ("[Label: nam=x]", "vnparser-cmd-match-error"),
        ("[Label: (x]", "vnparser-cmd-match-error"),
        ("[ASM: \"pass\", backend=webgal]", "renpy-other-backend"),
        ("[Select: x]", "vnparser-cmd-match-error"),
        ("[SpecialEffect: rain]", "vnparser-unsupported-command"),
        ("[DeclCharacter: Ann]", "vnparse-nameclash-characterdecl"),
        ("[DeclCharacter: C]\n* Sprit: x", "vnparse-unknown-setting"),
        ("[DeclCharacter: C]\n* Sprite: gone", "vnparse-invalid-imageexpr"),
        ("[DeclCharacter: C]\n* Sprite: Preset(girl)", "vnparse-unsupported-preset"),
        ("[DeclCharacter: C]\n* Say:\n    * NameColor: pink", "vnparse-invalid-color"),
        ("[DeclCharacter: C]\n* SpritePlacingConfig: SpriteDefaultConfig(1)", "vnparser-cmd-match-error"),
        ("[ExportToFile: ../x]", "vnparse-invalid-exportpath"),
        ("[SetBGM: gone]", "vncodegen-audio-notfound"),
        ("[Jump: nowhere]", "vncodegen-label-notfound"),
        ("[CallFunction: Ann]", "vncodegen-callee-notfound"),
        ("[ExitLoop]", "vncodegen-break-without-loop"),
        ("[HideImage: map]", "vncodegen-active-asset-not-found"),
        ("[SwitchScene: x][SwitchScene: x]", "vncodegen-scene-notfound"),
        ("[LongSpeech: Anne][DefaultSayMode]", "vncodegen-sayer-misspelt"),
        ("[SwitchCharacterState: narrator(glad)]", "vncodegen-sayexpr-narrator-expression"),
    ];
    let script: String = cases
        .iter()
        .enumerate()
        .map(|(number, case)| format!("{}\n\n", case.0.replace(": C]", &format!(": C{number}]"))))
        .collect();
    check(&(script + "on"), &(cases.map(|case| format!("! {}\n", case.1)).concat() + "\"on\"\nreturn"));
}

#[test]
fn text_that_cannot_be_played_is_quoted_in_its_report() {
    let (run, output) =
        Desk::new().build("txt", "[Function: f]\n[Return][Return]\nlate words\n[Label: lost]\n[Function: f]");
    let codes = [
        "vncodegen-unhandled-node-in-terminated-block",
        "vncodegen-dangling-block",
        "vncodegen-nameclash-function",
        "vncheck-unreachable",
    ];
    assert_eq!(run.codes(), codes);
    assert!(output.contains("left out: late words"), "{output}");
    let (_, output) = Desk::new().build("md", "[Selct]\n* Tea\n    * Ann: hot");
    assert!(output.contains("left out: Tea / Ann: hot"), "{output}");
}

#[test]
fn awkward_names_get_identifiers_of_their_own() {
    let script = "【声明角色：阿三】【声明角色：苏语涵】【声明角色：孙雨荷】[DeclCharacter: config][DeclCharacter: 1][DeclCharacter: return]
        [Function: main_menu][CallFunction: start][Function: start]【标签：他】【标签：她】[Label: return][Label: 1]【标签：绿】";
    let (run, output) = Desk::new().build("txt", script);
    assert_eq!(run.codes(), [""; 0]);
    let names: Vec<&str> = output
        .lines()
        .filter(|line| line.starts_with(['d', 'l']))
        .map(|line| line.split(' ').nth(1).unwrap())
        .collect();
    assert_eq!(
        names.join(" "),
        "as_1 syh syh_1 config_1 n_1 return_1 main_menu_1: start_1: .Ta: .Ta_1: .return_1: .n_1: .Lv:"
    );
}

#[test]
fn tables_code_and_comments() {
    check(
        "[ExpandTable: DeclAlias]\n\n| | target |\n|---|---|\n| the boss | Ann |\n\nthe boss: hi\n# A title\n[Comment: it's \"so\": yes]\n\
         [ASM: backend=RenPy]\n```\n  if x:\n   pass\n  pass\n```",
        "Ann \"hi\"\n# it's \"so\": yes\nif x:\npass\npass\nreturn",
    );
    let (_, output) = Desk::new().build("md", "hi\n[ASM: backend=renpy]\n```\n  if x:\n   pass\n  pass\n```");
    assert!(output.contains("\n    if x:\n        pass\n    pass\n"), "{output}");
}

#[test]
fn long_lines_are_cut_at_sentences_but_not_at_abbreviations_or_numbers() {
    let desk = Desk::new();
    desk.write("s.txt", "Well, Mr. Smith paid 3.50 for it. Then (a. b. c.) he left! Fine.\n1984. On Feb. 3 the U.S. Navy sailed down Ocean Blvd. West.");
    desk.vn(&[
        "build",
        "s.txt",
        "-o",
        "game",
        "--longsaysplitting-length-split",
        "20",
        "--longsaysplitting-length-target",
        "8",
    ])
    .ok();
    let wanted = [r#""Well, Mr. Smith paid 3.50 for it.""#, r#""Then (a. b. c.) he left!""#, r#""Fine.""#];
    let lines = statements(&desk.read("game/s.rpy"));
    assert_eq!(lines[1..4], wanted);
    assert_eq!(lines[4], r#""1984. On Feb. 3 the U.S. Navy sailed down Ocean Blvd. West.""#);
}

#[test]
fn a_line_too_long_for_any_dialogue_box_is_cut_even_inside_quotes() {
    let speech = format!("He read: “{}”", "It goes on and on. ".repeat(300));
    let lines = tell("txt", &speech).lines;
    assert!(lines.iter().all(|line| line.len() < 1100) && lines.len() > 5);
    assert_eq!(lines.concat().matches("It goes on and on.").count(), 300);
}

#[test]
fn several_documents_share_their_declarations() {
    let desk = Desk::new();
    desk.write("a.txt", "[SwitchScene: x][SwitchScene: y]\nAnn: hi\n[TailCall: 尾声]").write("art/room.bmp", bmp(8, 4));
    desk.write("尾声.md", "[DeclCharacter: Ann]\n[DeclScene: x, kind=CG]\n* Background: room\n[DeclScene: y]\n* Background: room.bmp\n\nbye");
    desk.vn(&["build", "a.txt", "尾声.md", "-o", "game", "--searchpath", "art", "--strict"]).ok();
    assert!(desk.read("game/a.rpy").ends_with("    Ann \"hi\"\n    jump WeiSheng\n"));
    assert!(
        desk.read("game/WeiSheng.rpy").contains("image bg x = \"images/room.png\"\nimage bg y = \"images/room.png\"\n")
    );
    assert!(desk.read("game/01_ui_helper.rpy").starts_with("define gallery_image_list = [\"bg x\"]\n"));
    assert!(desk.files("game")["images/room.png"].starts_with(b"\x89PNG"));
}

#[test]
fn menus_of_one_name_are_numbered() {
    let (_, output) = Desk::new().build("md", "[Select: m]\n* a\n\n".repeat(3));
    let labels: Vec<&str> = output.lines().filter_map(|line| line.strip_prefix("label .")).collect();
    assert_eq!(labels, ["m_b0:", "m_exit:", "m_b0_0:", "m_exit_0:", "m_b0_1:", "m_exit_1:"]);
}

#[test]
fn a_damaged_picture_is_a_mistake_like_any_other() {
    let desk = Desk::new();
    let (run, output) = desk.write("cut.bmp", &bmp(8, 8)[..60]).build("md", "[DeclScene: s]\n* Background: cut\n\nhi");
    assert_eq!(run.codes(), ["vnparse-unreadable-media"]);
    assert!(output.starts_with("image bg s = \"images/anon.png\""), "{output}");
}
