//! Exports, linted and played in the real Ren'Py.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{Desk, bmp, odt, run, shared, wav};

fn play(desk: &Desk, choices: &[&str]) -> String {
    let played = run(Command::new(shared("play.sh")).arg(desk.path("game")).args(choices)).ok().stdout;
    assert!(played.ends_with("* end\n"), "{played}");
    played
}

/// A small screen keeps drawing without a graphics card quick.
fn build(script: &Path, options: &[&str]) -> Desk {
    let desk = Desk::new();
    desk.vn(&[&["build", script.to_str().unwrap(), "-o", "game", "--vn-resolution", "320x180"], options].concat()).ok();
    desk
}

/// Without text tags and stage directions.
fn as_read(transcript: &str) -> String {
    let lines = transcript.lines().filter(|line| !line.starts_with("* ") || *line == "* end");
    let text = lines.collect::<Vec<_>>().join("\n");
    ["<b>", "</b>", "<i>", "</i>"].iter().fold(text, |text, tag| text.replace(tag, ""))
}

#[test]
#[ignore = "needs Ren'Py and the shared cases"]
fn each_case_gives_its_transcript() {
    let files = shared("cases").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let transcripts: Vec<PathBuf> =
        files.filter(|file| file.extension().is_some_and(|own| own == "transcript")).collect();
    assert!(transcripts.len() >= 6);
    for transcript in transcripts {
        let script =
            ["md", "txt"].map(|extension| transcript.with_extension(extension)).into_iter().find(|file| file.exists());
        let wanted = std::fs::read_to_string(&transcript).unwrap();
        let choices: Vec<&str> = wanted.lines().filter_map(|line| line.strip_prefix("> ")).collect();
        assert_eq!(
            as_read(&play(&build(&script.unwrap(), &["--strict"]), &choices)),
            as_read(&wanted),
            "{transcript:?}"
        );
    }
}

/// The other formats of each story give the same script, as `reference.rs` shows.
#[test]
#[ignore = "needs Ren'Py and the shared reference scripts"]
fn the_reference_stories_play_down_every_branch() {
    let stories: [(&str, &[&str]); 5] = [
        ("zh1.docx", &[]),
        ("zh2.odt", &["0", "1"]),
        ("zh3.md", &[]),
        ("zh4.odt", &["0", "1", "2", "0", "1", "1"]),
        ("demo.docx", &["0", "1", "2"]),
    ];
    let assets = shared("preppipe-tests/assets");
    for (story, choices) in stories {
        let desk = build(&shared("preppipe-tests/zh").join(story), &["--searchpath", assets.to_str().unwrap()]);
        let played = play(&desk, choices);
        // Every line of narration or speech in the script has been on screen.
        let scripts = desk
            .files("game")
            .into_iter()
            .filter(|(path, _)| ["zh", "demo", "script"].iter().any(|own| path.starts_with(own)));
        for (_, script) in scripts {
            let script = String::from_utf8(script).unwrap();
            let lines = script
                .lines()
                .filter(|line| line.starts_with("    ") && line.ends_with('"') && !line.contains(['{', '[', '\\']));
            for text in lines.map(|line| line.split_once('"').unwrap().1.trim_end_matches('"')) {
                assert!(played.contains(text), "{story} never says {text}");
            }
        }
    }
}

#[test]
#[ignore = "needs Ren'Py"]
fn typed_marks_awkward_names_and_every_kind_of_asset_play() {
    let desk = Desk::new();
    let script = r#"[DeclCharacter: return]
* Sprite:
    * at: wide [1] 100%
    * 笑: ColorFill(red, Resolution=40*80)
    * 小: Decl(door)
* SideImage: Placeholder(face, Resolution=32*32)
* SayAlternativeName:
    * ???
[DeclCharacter: "B[o]b {x} 100% \\ 'q'"]
[DeclCharacter: "[__d]"]
[DeclCharacter: narrator]
* Say:
    * ContentColor: green
[DeclImage: door, source=ColorFill(blue)]
[DeclScene: hall, kind=cg]
* Background: wide [1] 100%

[SwitchScene: hall, transition=BackendTransition(wipeleft, backend=renpy)]
[SetBGM: tune]
[CharacterEnter: return]
return (小): a 100% {b} [x] "q" \\ it's   wide
"???": %(who)s [__a] __b.__c
[Label: return]
"B[o]b {x} 100% \\ 'q'": hi
"[__d]": ho
[Label: config][Label: 1]
[Select: 5% {a} שלום?]
* 50% [a] {b} "c" \\ d
    * [SwitchScene: "no {where} [5%]"]

[ASM: backend=renpy]
```
  if True:
   show door
```
![](photo.bmp)
"#;
    desk.write("story.md", script)
        .write("wide [1] 100%.bmp", bmp(8, 8))
        .write("photo.bmp", bmp(4, 4))
        .write("tune.wav", wav());
    let voiced = r#"<text:p>[Function: other]</text:p><text:p>Voiced.<draw:frame><draw:plugin xlink:href="Media/v.wav"/></draw:frame></text:p>"#;
    desk.write("other.odt", odt("", voiced, &[("Media/v.wav", &wav())]));
    desk.write("story.md", desk.read("story.md") + "\n[TailCall: other]\n");
    let built = desk
        .vn(&["build", "story.md", "other.odt", "-o", "game", "--vn-resolution", "640x360", "--language", "en"])
        .ok();
    assert_eq!(built.codes(), ["vncodegen-scene-notfound"]);
    let wanted = r#"* scene bg hall
* play music audio/bgm/tune.wav
* show return_1 at_1
* show return_1 Xiao_1
* show return_1_side
return	a 100% {b} [x] "q" \ it's   wide
* hide return_1_side
* show return_1_side
???	%(who)s [__a] __b.__c
* hide return_1_side
B[o]b {x} 100% \ 'q'	hi
[__d]	ho
	5% {a} שלום?
? 0 50% [a] {b} "c" \ d
> 0
	the scene “no {where} [5%]” is not declared, and has no background (vncodegen-scene-notfound)
* scene
* show door
* show photo
* voice audio/voice/v.wav
	Voiced.
* end
"#;
    assert_eq!(play(&desk, &["0"]), wanted);
}

/// Ren'Py's own code runs where a player would click, and each check that fails there stops the game.
#[test]
#[ignore = "needs Ren'Py"]
fn each_screen_opens_and_variables_are_saved_loaded_and_rolled_back() {
    let script = r#"[GameTitle: 灯{塔} "[1]"] [GameAuthor: {b}]
[DeclScene: 海, kind=cg]
* Background: wide
[DeclVariable: 信任=0]
[SwitchScene: 海][SetBGM: tune]
[Set: 信任 += 0.1]
小满：现在信任是{信任}，这是存档的地方。
[ASM: backend=renpy]
```
python:
    if not renpy.session.get("saved"):
        renpy.session["saved"] = True
        renpy.take_screenshot()
        renpy.save("1-1")
        for page in ["history", "save", "load", "preferences", "irloom_gallery"]:
            ShowMenu(page)()
        renpy.call_screen("irloom_picture", names=["bg Hai"])
        renpy.call_screen("confirm", layout.QUIT, None, None)
        renpy.call_screen("input", "?")
        assert irloom_ui.word("start") == "开始游戏" and renpy.slot_screenshot("1-1") is not None
```
[Set: 信任 += 1]
小满：现在信任是{信任}，这是回退的地方。
[Set: 信任 += 10]
[ASM: backend=renpy]
```
python:
    renpy.session["visits"] = renpy.session.get("visits", 0) + 1
    if renpy.session["visits"] == 1:
        renpy.rollback(force=True, checkpoints=2)
    elif renpy.session["visits"] == 2:
        renpy.load("1-1")
```
"#;
    let desk = Desk::new();
    desk.write("story.md", script).write("wide.bmp", bmp(40, 4)).write("tune.wav", wav());
    desk.vn(&["build", "story.md", "-o", "game", "--vn-resolution", "320x180", "--strict"]).ok();
    let played = play(&desk, &[]);
    let values: Vec<&str> = played.lines().filter_map(|line| line.split_once("信任是")?.1.split('，').next()).collect();
    assert_eq!(values, ["0.1", "1.1", "1.1", "1.1"], "{played}");
}

#[test]
#[ignore = "needs Ren'Py"]
fn a_screen_of_the_writers_wins() {
    let desk = Desk::new();
    let screen = "screen say(who, what):\n    text what id \"what\"\n    $ renpy.session[\"own\"] = True\n";
    desk.write("game/screens.rpy", screen)
        .write("s.txt", "Hi.\n[ASM: \"$ assert renpy.session['own']\", backend=renpy]");
    desk.vn(&["build", "s.txt", "-o", "game", "--vn-resolution", "320x180"]).ok();
    assert_eq!(play(&desk, &[]), "\tHi.\n* end\n");
}
