//! Who says each line, and what.

use crate::support::tell;

const CAST: &str = "[DeclCharacter: Mara]
* Sprite:
    * calm: ColorFill(red)
    * very glad: ColorFill(blue)
[DeclCharacter: Mrs. Pike][DeclCharacter: ???][DeclAlias: M, target=Mara][DeclCharacter: Guard 1]
【声明角色：小满】
* 立绘：
    * 微笑：纯色填充（红色）
【声明角色：苏语涵】
";

/// Each case is a paragraph, and the lines that it gives with ` / ` between them.
#[track_caller]
fn check(cases: &[(&str, &str)]) {
    let faults = cases.iter().filter_map(|(written, wanted)| {
        let got = tell("txt", format!("{CAST}\n{written}")).lines.join(" / ");
        (got != *wanted).then(|| format!("{written}\n    gives {got}\n    not   {wanted}\n"))
    });
    let faults: String = faults.collect();
    assert!(faults.is_empty(), "\n{faults}");
}

#[track_caller]
fn check_narrated_whole(lines: &[&str]) {
    let wanted: Vec<String> = lines.iter().map(|line| format!("> {line}")).collect();
    assert_eq!(tell("txt", format!("{CAST}\n{}", lines.join("\n"))).lines, wanted);
}

#[test]
fn a_declared_name_speaks_wherever_a_speaker_may_stand() {
    check(&[
        ("MARA: Hi.", "Mara> Hi."),
        ("m : Hi.", "Mara> Hi."),
        ("mrs. pike: Hush!", "Mrs. Pike> Hush!"),
        ("???: Stop.", "???> Stop."),
        ("[Mara]: Yes/no?", "Mara> Yes/no?"),
        ("[Mara] hi", "Mara> hi"),
        ("Mara “Hi.”", "Mara> Hi."),
        ("小满「走吧。」", "小满> 走吧。"),
        ("小满“走吧。”她转身离开。", "小满> 走吧。 / > 她转身离开。"),
        ("MARA\nSigns lie.\nIt rained.", "Mara> Signs lie. / > It rained."),
        ("MARA (V.O.):\n\n(quietly)\nSigns lie.", "Mara> Signs lie."),
        ("[Mara]\nHi.", "Mara> Hi."),
        ("Mara\nMrs. Pike: Hi.", "> Mara / Mrs. Pike> Hi."),
        ("- Mara\n- Bread", "> Mara / > Bread"),
        ("Narrator: Hi.", "> Hi."),
    ]);
}

#[test]
fn undeclared_words_speak_only_if_they_look_like_a_name() {
    check(&[
        ("Tom: Hi.\nTOM: Ho.\n[Tom] Hm.", "Tom> Hi. / Tom> Ho. / Tom> Hm."),
        ("Old Man: Hi.", "Old Man> Hi."),
        ("Young woman: Hi.", "Young woman> Hi."),
        ("Dr. No (softly): Hi.", "Dr. No> Hi."),
        ("Guard 2: Halt.", "Guard 2> Halt."),
        ("tom: one\ntom: two", "tom> one / tom> two"),
        (
            "店主：欢迎。\n神秘的声音：回去。\n小满妈妈：吃饭。\n我：好。",
            "店主> 欢迎。 / 神秘的声音> 回去。 / 小满妈妈> 吃饭。 / 我> 好。",
        ),
        ("小雨：你好。", "小雨> 你好。"),
    ]);
    check_narrated_whole(&[
        "The sign said: NO ENTRY",
        "THE SIGN SAID: NO ENTRY",
        "She had one rule: never look back.",
        "Mara whispered: “No.”",
        "The problem: nobody knew.",
        "Warning: thin ice.",
        "Chapter 2: I fall.",
        "P.S.: bring rope.",
        "See https://example.com at 10:30.",
        "[Later] I would remember.",
        "Mara \"borrowed\" my coat.",
        "Mara (my sister) came in.",
        "\"Mara\" was written on the door.",
        "他低声说：“别告诉她。”",
        "小满笑道：“走吧。”",
        "小满低声：别出声。",
        "门上的字：禁止入内",
        "原因有二：穷和懒。",
        "第一条：不许回头。",
        "女孩回头：你好。",
        "三点整：出发。",
        "结局一：孤独",
        "Her Last Words: goodbye.",
        "3 A.M.: awake.",
        "注意：前方施工。",
        "“小满”是她的小名。",
    ]);
}

#[test]
fn a_near_miss_of_a_name_or_a_state_is_a_report() {
    check(&[
        ("Mraa: Hi.", "! vncodegen-sayer-misspelt / Mraa> Hi."),
        ("mraa: Hi.", "! vncodegen-sayer-misspelt / mraa> Hi."),
        ("小蛮：你好。", "! vncodegen-sayer-misspelt / 小蛮> 你好。"),
        ("语涵：你好。", "! vncodegen-sayer-misspelt / 语涵> 你好。"),
        ("Mara (clam): Hi.", "! vncodegen-character-state-error / Mara> Hi."),
        ("小满（微效）：你好。", "! vncodegen-character-state-error / 小满> 你好。"),
    ]);
}

#[test]
fn quotes_take_nothing_away_but_a_speech_tag() {
    check(&[
        ("Mara: “Go,” she said. Then she left.", "Mara> Go. / > Then she left."),
        ("Mara: “Go,” said Mara quietly. “Now.”", "Mara> Go. Now."),
        ("Mara: ‘It’s the boys’ boat,’ she said.", "Mara> It’s the boys’ boat."),
        ("Mara: “Well,” she put down the knife, “go.”", "Mara> Well, / > she put down the knife, / Mara> go."),
        ("Mara: “Go,” she said, turning away.", "Mara> Go, / > she said, turning away."),
        ("Mara: “Go!” He answered, “No.”", "Mara> Go! / > He answered, “No.”"),
        ("Mara: “Titanic” was my favourite.", "Mara> “Titanic” was my favourite."),
        ("Mara: “Help!” is my song.", "Mara> “Help!” is my song."),
        ("Mara: “Never.” That’s what I said.", "Mara> “Never.” That’s what I said."),
        ("Mara: “He said “no”.”", "Mara> He said “no”."),
        ("Mara: [sighs] Fine.", "Mara> [sighs] Fine."),
        ("小满：“好，”她说，“走吧。”", "小满> 好，走吧。"),
        ("小满：“走吧。”她笑道。然后吞下了钥匙。", "小满> 走吧。 / > 然后吞下了钥匙。"),
        ("小满：“红楼梦”很好看。", "小满> “红楼梦”很好看。"),
        ("Mara: Hi.\n“Again.”\n“Who?” he called.", "Mara> Hi. / Mara> Again. / > “Who?” he called."),
    ]);
}

#[test]
fn parentheses_are_states_or_direction_unless_they_hold_a_sentence() {
    check(&[
        ("Mara (Very Glad): Hi.", "Mara> Hi."),
        ("Mara: (sighs) Fine.", "Mara> Fine."),
        ("Mrs. Pike (to Mara): Hush.", "Mrs. Pike> Hush."),
        ("Mara: (I lied) Sure.", "Mara> (I lied) Sure."),
        ("Mara: (Is he lying?) Sure.", "Mara> (Is he lying?) Sure."),
        ("Mara (looking at the sea): Twice.", "Mara> (looking at the sea) Twice."),
        ("Mara: (sighs)", "Mara> (sighs)"),
        ("小满：（苦笑）算了。", "小满> 算了。"),
        ("小满：（他在撒谎）好的。", "小满> （他在撒谎）好的。"),
        ("(Later) we found the dog.", "> (Later) we found the dog."),
    ]);
}

#[test]
fn brackets_hold_a_command_a_slip_or_words_of_the_story() {
    check_narrated_whole(&[
        "[The rest of the page is torn away.]",
        "[Return to the beach, if you dare.]",
        "[Section of the page is missing]",
        "[Silence]",
        "[Sam] was carved in the door.",
        "[Witch] is what they called her.",
        "【注视】",
        "[10:30 PM]",
        "[Location: the pier]",
        "Press [Return]",
        "【三天后】",
        "【系统提示：你获得了钥匙。】",
    ]);
    const UNKNOWN: &str = "! vnparser-unrecognized-command";
    for written in [
        "[SwichScene: pier]",
        "[Switch Scene: pier]",
        "[Retrun]",
        "[RollCredits]",
        "[Note: she did it.]",
        "【切换场境：海边】",
    ] {
        check(&[(&format!("Hi.\n{written}"), &format!("> Hi. / {UNKNOWN}"))]);
    }
    check(&[
        ("Mara: Hi. [Coment: she did it] Ho.", &format!("Mara> Hi. Ho. / {UNKNOWN}")),
        ("Mara: Hi [Comment: she [really] did] there. [# why?]", "Mara> Hi there."),
        ("Mara: Hi. [Comment: she did it", "Mara> Hi. / ! vnparser-cmd-match-error"),
    ]);
}

#[test]
fn markdown_joins_only_lines_that_go_on_in_mid_sentence() {
    let cases: [(&str, &[&str]); 8] = [
        ("Mara: My editor wraps\nlong lines.", &["Mara> My editor wraps long lines."]),
        ("Mara: I met a\nFrenchman, and Mrs.\nPike.", &["Mara> I met a Frenchman, and Mrs. Pike."]),
        ("小满：我的编辑器会在很短的地方\n自动换行。", &["小满> 我的编辑器会在很短的地方自动换行。"]),
        ("Mara: one\nmrs. pike: two", &["Mara> one", "Mrs. Pike> two"]),
        ("Mara: Go\nShe left.", &["Mara> Go", "> She left."]),
        ("MARA\nsigns lie", &["Mara> signs lie"]),
        ("**小满：**我们**“走”**吧。", &["小满> 我们{b}“走”{/b}吧。"]),
        ("[Mara](calm) Hi, [you](https://example.com).", &["Mara> Hi, you."]),
    ];
    for (written, wanted) in cases {
        assert_eq!(tell("md", format!("{CAST}\n{written}")).lines, wanted);
    }
}
