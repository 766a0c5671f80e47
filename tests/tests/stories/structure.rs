//! Commands as writers type them, menus, and what belongs to no command.

use crate::support::{Desk, bmp, statements, tell, tell_all};

#[test]
fn names_ignore_case_and_may_hold_spaces_and_punctuation() {
    let script = "[declcharacter: Aunt Vera]\n* SPRITE:\n    * Very Glad: colorfill(RED)\n[DeclCharacter: Bo]\n* Sprite: ColorFill(red)\n\
        [DeclScene: The Pier]\n* background: ColorFill(blue)\n\n[Section: Part 1: Rain, again (II)]\n\
        [switchscene: the pier, TRANSITION=none][CharacterEnter: aunt vera(very glad) BO][CharacterExit: Aunt Vera Bo]\n\
        [Jump: THE END]\n[Label: The End]\n[TailCall: last night]\n[Section: Last Night]\nIt was long.";
    let (run, output) = Desk::new().build("txt", script);
    assert_eq!(run.codes(), [""; 0]);
    for part in ["scene bg The_Pier:", "show Aunt_Vera Very_Glad", "hide Bo", "jump .The_End", "jump Last_Night"] {
        assert!(output.contains(part), "{part} is not in {output}");
    }
}

#[test]
fn case_counts_between_names_that_differ_in_nothing_else() {
    assert_eq!(tell("txt", "[DeclCharacter: Ed][DeclCharacter: ED]\nED: one\nEd: two").lines, ["ED> one", "Ed> two"]);
}

#[test]
fn a_command_at_either_end_of_a_line_runs_before_or_after_it() {
    let (_, output) = Desk::new().build("txt", "[Label: a] One [Label: b] two. [Label: c][Return]");
    let wanted = ["jump .a", "label .a:", "\"One [[Label: b] two.\"", "jump .c", "label .c:", "return"];
    assert_eq!(statements(&output)[1..], wanted);
    assert_eq!(tell("md", "# [Section: One] Rain\n\nWet.").notes, ["[Heading] Rain"]);
}

#[test]
fn a_menu_reads_alike_however_it_is_typed() {
    let wanted = ["> Well, what now?", "? Run", "? Hide", "> I ran.", "> After.", "> I hid."];
    let forms = [
        ("txt", "* Run\n    * I ran.\n* Hide\n    * I hid."),
        ("txt", "- Run\n\t- I ran.\n\n- Hide\n\t- I hid."),
        ("txt", "\n1. Run\n   I ran.\n\n2. Hide\n   I hid."),
        ("txt", "•Run\n  I ran.\n•Hide [# weak]\n  I hid."),
        ("md", "    * Run\n        * I ran.\n    * Hide\n        * I hid.\n"),
        ("md", "\n    * Run\n        * I ran.\n    * Hide\n        * I hid.\n"),
        ("md", "* Run\n\n  I ran.\n\n<!-- a note -->\n\n* Hide\n\n        I hid.\n"),
        ("md", "[Comment: a note]\n1. Run\n        * I ran.\n1. Hide\n\n  I hid.\n"),
    ];
    for (extension, options) in forms {
        assert_eq!(tell(extension, format!("[Select: Well, what now?]\n{options}\nAfter.")).lines, wanted, "{options}");
    }
}

#[test]
fn numbers_after_the_bullets_of_a_menu_are_no_options() {
    for extension in ["md", "txt"] {
        assert_eq!(tell(extension, "[Select]\n* Run\n\n1. No whistling.").lines, ["? Run", "> 1. No whistling."]);
    }
}

#[test]
fn indented_code_may_hold_empty_lines() {
    for extension in ["md", "txt"] {
        let (_, output) = Desk::new().build(extension, "Hi. [ASM: backend=renpy]\n\n    pause 1\n\n    pause 2\n\nHo.");
        assert_eq!(statements(&output)[2..5], ["pause 1", "pause 2", "\"Ho.\""]);
    }
}

#[test]
fn the_indent_of_a_manuscript_does_not_draw_the_story_into_the_last_option() {
    for indent in ["\t", "\u{3000}\u{3000}"] {
        let script = format!("{indent}Before.\n[Select]\n* Run [Return]\n{indent}After.");
        assert!(tell("txt", script).problems.is_empty());
    }
}

#[test]
fn what_belongs_to_no_command_is_narrated() {
    let script = "[DeclCharacter: Mara]\n\n- Who is there?\n\nMara: Hi.\n\n[Label: a]\n1. One\n1. Apples: 3\n\n> “Burn this.”\n\n\
        | Day | Tide |\n|---|---|\n| Monday | 06:12 | late |\n\n    An *indented* one.\n\n1984.\n\nThe <b>end</b> <sighs>.\n---\nMore.";
    let wanted = [
        "> Who is there?",
        "Mara> Hi.",
        "> 1. One",
        "> 1. Apples: 3",
        "> “Burn this.”",
        "> Day | Tide",
        "> Monday | 06:12 | late",
        "> An {i}indented{/i} one.",
        "> 1984.",
        "> The {b}end{/b} <sighs>.",
        "> More.",
    ];
    assert_eq!(tell("md", script).lines, wanted);
}

#[test]
fn notes_in_markdown_are_listed_and_stay_out_of_the_game() {
    let script = "---\ntitle: Salt\n---\n# One\n\nIt rained.[^1] <!-- why? --> ~~No.~~\n\n[^1]: Check.\n\n[Comment]\n\n- first\n\n[#]\n\n> second\n\n\
        ```\nthird\n```\n\n[//]: # (fourth)";
    let desk = Desk::new();
    let told = tell_all(&desk, &[("s.md", script.as_bytes())]);
    assert_eq!(told.lines, ["> It rained."]);
    let wanted = "[Title] title: Salt|[Heading] One|[Comment] why?|[Struck] No.|[Footnote] Check.|[Comment] first|[Comment] second|\
        [Block] third|[Comment] fourth";
    assert_eq!(told.notes.join("|"), wanted);
    assert!(!desk.read("game/s.rpy").contains('#'));
}

#[test]
fn files_are_found_below_the_search_paths_and_two_matches_are_a_report() {
    let desk = Desk::new();
    desk.write("art/bg/Room.bmp", bmp(4, 4))
        .write("art/day/pier.bmp", bmp(4, 4))
        .write("art/night/pier.bmp", bmp(8, 4));
    desk.write(
        "story/s.md",
        "[DeclImage: a, path=room][DeclImage: b, path=night/pier][DeclImage: c, path=pier]\n\n![](Room.bmp)",
    );
    let run = desk.vn(&["build", "story/s.md", "-o", "game", "--searchpath", "art"]).ok();
    assert_eq!(run.codes(), ["input-file-ambiguous"]);
    assert!(run.stderr.contains("day/pier.bmp or night/pier.bmp"), "{}", run.stderr);
    assert!(["images/Room.png", "images/pier.png"].iter().all(|name| desk.files("game").contains_key(*name)));

    // The copies in an earlier export are no second match.
    desk.write("art/s.md", "[DeclImage: a, path=room]\n\nHi.");
    for _ in 0..2 {
        desk.vn(&["build", "art/s.md", "-o", "art/out/game", "--strict"]).ok();
    }
}
