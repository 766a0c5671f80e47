//! Scripts as people save them, and files that cannot be read.

use crate::support::{Desk, bmp, docx, odt, statements, wav, zip};

#[track_caller]
fn read(extension: &str, content: impl AsRef<[u8]>) -> String {
    let (_, output) = Desk::new().build(extension, content);
    statements(&output)[1..].join("\n")
}

#[track_caller]
fn refusal(name: &str, content: impl AsRef<[u8]>) -> String {
    let desk = Desk::new();
    let run = desk.write(name, content).vn(&["build", name, "-o", "game"]);
    assert_eq!(run.status, 1, "{}", run.stderr);
    assert!(run.stderr.contains(name) && !desk.path("game").exists(), "{}", run.stderr);
    run.stderr
}

#[test]
fn a_few_characters_are_enough_to_guess_the_encoding() {
    assert_eq!(read("txt", b"\xce\xd2\xc3\xc7\xd7\xdf\xb0\xc9\xa1\xa3"), "\"我们走吧。\"\nreturn");
    assert_eq!(read("txt", b"\xa7\xda\xad\xcc\xa8\xab\xa7\x61\xa1\x43"), "\"我們走吧。\"\nreturn");
    assert_eq!(read("txt", b"\x82\xb1\x82\xf1\x82\xc9\x82\xbf\x82\xcd\x81\x42"), "\"こんにちは。\"\nreturn");
}

#[test]
fn the_encoding_can_be_named() {
    let desk = Desk::new();
    desk.write("我的 故事.txt", b"\xa4\xa4")
        .vn(&["build", "我的 故事.txt", "-o", "my game", "--encoding", "big5"])
        .ok();
    assert!(desk.read("my game/WoDe_GuShi.rpy").contains("\"中\""));
    assert!(refusal("cut.txt", ["很长的一行文字\n很长".as_bytes(), b"\xe4"].concat()).contains("line 2"));
}

#[test]
fn word_documents() {
    let body = r#"
        <w:p><w:pPr><w:jc w:val="center"/></w:pPr><w:r><w:t>A title</w:t></w:r></w:p>
        <w:p><w:r><w:t>[Decl</w:t></w:r><w:r><w:rPr><w:b/></w:rPr><w:t>Character:&#160;“Ann”]&#x3000;</w:t></w:r></w:p>
        <w:p><w:r><w:t>Ann: </w:t></w:r><w:del><w:r><w:delText>old</w:delText></w:r></w:del><w:ins><w:r><w:t>new </w:t></w:r></w:ins>
          <w:hyperlink><w:r><w:rPr><w:rStyle w:val="Hyperlink"/></w:rPr><w:t>link</w:t></w:r></w:hyperlink>
          <w:r><w:commentReference w:id="1"/></w:r><w:r><w:rPr><w:strike/></w:rPr><w:t>struck</w:t></w:r>
          <w:r><w:br/></w:r><w:r><w:rPr><w:rStyle w:val="Loud"/><w:i w:val="0"/><w:color w:val="000000"/></w:rPr><w:t>R&amp;D</w:t></w:r></w:p>
        <w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr><w:r><w:t>joi</w:t></w:r></w:p>
        <w:p><w:r><w:rPr><w:highlight w:val="yellow"/></w:rPr><w:t>ned</w:t></w:r>
          <w:r><w:drawing><w:txbxContent><w:p><w:r><w:t>boxed</w:t></w:r></w:p></w:txbxContent></w:drawing></w:r></w:p>
        <w:p><w:r><w:t>[Select: m]</w:t></w:r></w:p><w:p/>
        <w:p><w:pPr><w:pStyle w:val="List1"/></w:pPr><w:r><w:t>[Yes]</w:t></w:r></w:p>
        <w:p><w:pPr><w:pStyle w:val="List2"/></w:pPr><w:r><w:t>inside</w:t></w:r></w:p>"#;
    let styles = br#"<w:styles>
        <w:style w:styleId="Hyperlink"><w:rPr><w:color w:val="0000FF"/></w:rPr></w:style>
        <w:style w:styleId="Base"><w:basedOn w:val="Loud"/><w:rPr><w:b/><w:i/></w:rPr></w:style>
        <w:style w:styleId="Loud"><w:basedOn w:val="Base"/></w:style>
        <w:style w:styleId="List1"><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr><w:ind w:left="360"/></w:pPr></w:style>
        <w:style w:styleId="List2"><w:basedOn w:val="List1"/><w:pPr><w:ind w:left="720"/></w:pPr></w:style></w:styles>"#;
    let wanted = "\"A title\"\nAnn \"new link\"\n\"{b}R&D{/b}\"\n\"joi{outlinecolor=#ffff00}ned{/outlinecolor}\"\n\"boxed\"\nmenu:\n\"[[Yes]\":\njump .m_b0\n\
                  label .m_b0:\n\"inside\"\njump .m_exit\nlabel .m_exit:\nreturn";
    assert_eq!(read("DOCX", docx(body, &[("word/styles.xml", styles)])), wanted);
}

fn illustrated_odt() -> Vec<u8> {
    let styles = r##"
        <style:style style:name="Mid" style:family="paragraph"><style:paragraph-properties fo:text-align="center"/></style:style>
        <style:style style:name="Caption" style:family="paragraph" style:parent-style-name="Mid"/>
        <style:style style:name="Bold" style:family="paragraph"><style:text-properties fo:font-weight="bold"/></style:style>
        <style:style style:name="In" style:family="paragraph"><style:paragraph-properties fo:margin-left="2cm"/></style:style>
        <style:style style:name="Red" style:family="text"><style:text-properties fo:color="#ff0000"/></style:style>"##;
    let body = r#"<text:tracked-changes><text:changed-region text:id="c"><text:deletion><text:p>old</text:p></text:deletion></text:changed-region></text:tracked-changes>
        <text:h>Ignored</text:h>
        <text:p text:style-name="Bold">all<text:s text:c="2"/>bold<office:annotation><text:p>why?</text:p></office:annotation></text:p>
        <text:p><text:a><text:span text:style-name="Red">red</text:span></text:a><text:line-break/>next<draw:frame><draw:plugin xlink:href="Media/v.wav"/></draw:frame></text:p>
        <text:p><draw:frame><draw:image xlink:href="Pictures/p.bmp"/></draw:frame></text:p>
        <text:p text:style-name="Caption">Fig 1: the map</text:p>
        <text:p>[HideImage: map][Select: m]</text:p>
        <text:list><text:list-item><text:p>a</text:p></text:list-item></text:list>
        <text:list><text:list-item><text:p text:style-name="In">inside</text:p></text:list-item></text:list>"#;
    odt(styles, body, &[("Pictures/p.bmp", &bmp(8, 4)), ("Media/v.wav", &wav())])
}

#[test]
fn libreoffice_documents() {
    let wanted = r#""{b}all\ \ bold{/b}"
"{color=#ff0000}red{/color}"
voice "audio/voice/v.wav"
"next"
show undeclared_Fig_1_the_map at screen2d_abs(956, 376,8,4) with dissolve
hide undeclared_Fig_1_the_map with dissolve
menu:
"a":
jump .m_b0
label .m_b0:
"inside"
jump .m_exit
label .m_exit:
return"#;
    assert_eq!(read("odt", illustrated_odt()), wanted);
}

#[test]
fn every_stage_reads_back_to_the_same_game() {
    let desk = Desk::new();
    desk.write("a.odt", illustrated_odt()).write("room.bmp", bmp(4, 4)).write("tune.wav", wav());
    let script = "[DeclCharacter: \"A \\\\ n\"]\n* Sprite:\n    * 1: Placeholder(Resolution=9*9)\n* SideImage: room\n\
        * SpritePlacingConfig: SpriteDefaultConfig(0.30)\n* SayAlternativeName: B\n[DeclScene: s, kind=cg]\n* Background:\n    * a: room\n    * b: room\n[DeclScene: t, kind=cg]\n* Background: room\n\n\
        [SwitchScene: s][SetBGM: tune][CharacterEnter: B(1)][Oops][Label: 1]\nB: *hi*\n[ASM: \"pass\", backend=renpy]\n\
        [ExpandTable: CallFunction]\n\n| name |\n|---|\n| a |\n\n[Select: finish_action=loop]\n* x\n    * [ExitLoop]\n* y\n    * [Jump: 1]";
    desk.write("b.md", script).assert_round_trips(&["--odf", "a.odt", "--md", "b.md"], &[]);
    assert!(desk.files("straight").contains_key("images/p.png"));
    assert!(desk.opt(&["--md", "b.md", "--cmdsyntax", "--vnparse"]).stdout.contains("base 0.30,"));
}

#[test]
fn files_that_cannot_be_read_say_what_to_do() {
    let compound = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1".to_vec();
    assert!(refusal("old.doc", &compound).contains("save it as .docx"));
    let locked: Vec<u8> = compound.into_iter().chain("EncryptedPackage".bytes().flat_map(|byte| [byte, 0])).collect();
    assert!(refusal("locked.docx", locked).contains("password"));
    let manifest = b"<manifest><file-entry><manifest:encryption-data/></file-entry></manifest>";
    assert!(refusal("locked.odt", zip(&[("META-INF/manifest.xml", manifest)])).contains("password"));
    let whole = docx("<w:p/>", &[]);
    for damaged in [&whole[..whole.len() / 2], b"", &docx("<w:p>", &[]), &odt("", "", &[])] {
        assert!(refusal("damaged.docx", damaged).contains("save it again as .docx"));
    }
    assert_eq!(Desk::new().build("docx", &whole).0.codes(), ["vncodegen-empty-story"]);
    assert!(refusal("renamed.txt", &whole).contains("not a text file"));
    assert!(refusal("~$story.docx", "x").contains("lock file"));
    let desk = Desk::new();
    desk.write("~$a.docx", "x")
        .write("a.docx", docx("<w:p><w:r><w:t>hi</w:t></w:r></w:p>", &[]))
        .vn(&["check", "~$a.docx", "a.docx"])
        .ok();
}

/// Any jumble of the language's pieces builds, and what it gives at each stage verifies.
#[test]
fn random_scripts_build() {
    let pieces: Vec<&str> = "[Function: f]|[Function: g]|[CallFunction: g]|[TailCall: f]|[TailCall: g]|[Return]|[Label: a]|[Label: b]|[Jump: a]|\
        [Jump: b]|[ExitLoop]|[Select]\n* o|[Select: m, finish_action=loop]\n* o\n    * [Select]\n        * p|* q|    * r|[CharacterEnter: A, B]|\
        [CharacterExit: A]|[CharacterEnter: B(y)]|A (y): t|[SwitchScene: s]|[LongSpeech]|[InterleaveSayer: A, 旁白]|\"q\"|[|]|'|“|(|)|:|：|**|~~|\
        <!--|-->|```|# |> |![](p.bmp)|[HideImage: p]|\u{fffc}|。|\t|[ExpandTable: Label]|[DeclAlias: A, target=B]"
        .split('|')
        .collect();
    let (desk, mut random) = (Desk::new(), fastrand::Rng::with_seed(3));
    desk.write("p.bmp", bmp(4, 4));
    for _ in 0..60 {
        let mut script =
            "[DeclCharacter: A]\n* Sprite:\n    * x: p\n    * y: p\n[DeclCharacter: B]\n* Sprite: p\n\n".to_owned();
        for _ in 0..60 {
            script += ["\n", "\n", "\n\n", "\n    * ", "\n            * ", ""][random.usize(..6)];
            script += pieces[random.usize(..pieces.len())];
        }
        let backends = ["--vn-check", "--vn-graph", "graph.svg", "--renpy-codegen", "--verify-each"];
        let run =
            desk.write("s.md", &script).opt(&[&["--md", "s.md"], &crate::support::PASSES[..6], &backends].concat());
        assert_eq!(run.status, 0, "{script}\n{}", run.stderr);
    }
}
