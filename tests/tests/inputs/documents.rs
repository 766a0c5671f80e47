//! One story, marked up in the manner of each word processor, gives what the plain text gives.

use crate::stories_support::{Desk, docx, odt, statements, zip};

const CLEAN: &str =
    "[DeclCharacter: \"Ann Lee\"]\n[Select: drink]\n* Tea\n    * Ann Lee: See the **map** now.\n    * Night falls.";

/// The statements of the game, which must come without a report.
#[track_caller]
fn game(extension: &str, content: impl AsRef<[u8]>) -> Vec<String> {
    let (run, script) = Desk::new().build(extension, content);
    assert_eq!(run.codes(), [""; 0]);
    statements(&script)
}

#[track_caller]
fn assert_is_the_clean_story(extension: &str, document: Vec<u8>) {
    let clean = game("md", CLEAN);
    assert!(clean.contains(&"Ann_Lee \"See the {b}map{/b} now.\"".to_owned()), "{clean:?}");
    assert_eq!(game(extension, document), clean);
}

fn run(text: &str) -> String {
    styled("", text)
}

fn styled(properties: &str, text: &str) -> String {
    format!(r#"<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>"#)
}

fn paragraph(properties: &str, content: &[&str]) -> String {
    format!("<w:p><w:pPr>{properties}</w:pPr>{}</w:p>", content.concat())
}

fn level(depth: usize) -> String {
    format!(r#"<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="1"/></w:numPr>"#)
}

#[test]
fn word_with_tracked_changes_and_comments() {
    let deleted = |text: &str| format!("<w:del><w:r><w:delText>{text}</w:delText><w:br/></w:r></w:del>");
    let body = [
        paragraph(
            "",
            &[
                &run("[De"),
                r#"<w:proofErr w:type="spellStart"/>"#,
                &styled("<w:noProof/><w:i/>", "clChar"),
                r#"<w:bookmarkStart w:name="_GoBack"/>"#,
                &run("acter:\u{a0}“Ann\u{a0}Lee”]\u{a0}"),
            ],
        ),
        paragraph("<w:rPr><w:del/></w:rPr>", &[&deleted("A whole paragraph.")]),
        paragraph("<w:rPr><w:moveFrom/></w:rPr>", &["<w:moveFrom>", &run("Night falls."), "</w:moveFrom>"]),
        paragraph(
            r#"<w:pPrChange><w:pPr><w:jc w:val="center"/></w:pPr></w:pPrChange>"#,
            &[&run("[Select: "), &deleted("food"), "<w:ins>", &run("‘drink’"), "</w:ins>", &run("]")],
        ),
        paragraph(
            r#"<w:pStyle w:val="ListBullet"/>"#,
            &[
                r#"<w:commentRangeStart w:id="0"/>"#,
                &run("Tea"),
                r#"<w:commentRangeEnd w:id="0"/>"#,
                r#"<w:r><w:commentReference w:id="0"/></w:r><w:r><w:footnoteReference w:id="1"/></w:r>"#,
            ],
        ),
        paragraph(
            r#"<w:pStyle w:val="ListBullet2"/>"#,
            &[
                &styled("<w:rPrChange><w:rPr><w:b/></w:rPr></w:rPrChange>", "Ann Lee: See "),
                "<w:hyperlink>",
                &styled(r#"<w:rStyle w:val="Hyperlink"/>"#, "the"),
                "</w:hyperlink>",
                &run(" "),
                &styled(r#"<w:rStyle w:val="Mine"/>"#, "map"),
                "<w:ins>",
                &deleted("typed and cut"),
                "</w:ins>",
                &run(" now."),
                "<w:r><w:lastRenderedPageBreak/><w:br/></w:r><w:moveTo>",
                &run("Night falls."),
                "</w:moveTo>",
            ],
        ),
    ];
    let styles = format!(
        r#"<w:styles><w:style w:styleId="Hyperlink"><w:rPr><w:color w:val="0563C1"/></w:rPr></w:style>
        <w:style w:styleId="Strong"><w:rPr><w:b/></w:rPr></w:style>
        <w:style w:styleId="Mine"><w:basedOn w:val="Strong"/></w:style>
        <w:style w:styleId="ListBullet"><w:pPr>{}</w:pPr></w:style>
        <w:style w:styleId="ListBullet2"><w:basedOn w:val="ListBullet"/>
          <w:pPr><w:numPr><w:ilvl w:val="1"/></w:numPr></w:pPr></w:style></w:styles>"#,
        level(0)
    );
    // Word on the web numbers its parts.
    let link = |kind: &str, target: &str| {
        format!(
            r#"<Relationships><Relationship Id="a" Type="relationships/{kind}" Target="{target}"/></Relationships>"#
        )
    };
    let document =
        format!("\u{feff}<?xml version=\"1.0\"?>\r\n<w:document><w:body>{}</w:body></w:document>", body.concat());
    let parts: [(_, &[u8]); 5] = [
        ("_rels/.rels", &link("officeDocument", "/word/document2.xml").into_bytes()),
        ("word/document2.xml", document.as_bytes()),
        ("word/_rels/document2.xml.rels", &link("styles", "/word/styles2.xml").into_bytes()),
        ("word/styles2.xml", styles.as_bytes()),
        ("word/comments.xml", b"<w:comments><w:comment><w:p><w:r><w:t>Why?</w:t></w:r></w:p></w:comment></w:comments>"),
    ];
    assert_is_the_clean_story("DOCX", zip(&parts));
}

#[test]
fn wps_with_numbered_styles_and_links_as_fields() {
    let mark = |kind: &str| format!(r#"<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>"#);
    let body = [
        paragraph("", &[&run("\u{3000}\u{3000}【"), &styled("<w:rFonts/>", "声明角色"), &run("：\u{3000}“Ann Lee“】")]),
        paragraph("", &[&run("【选项：drink】")]),
        paragraph(&level(0), &[&run("Tea")]),
        paragraph(
            &level(1),
            &[
                &run("Ann Lee："),
                &mark("begin"),
                "<w:r><w:instrText> HYPERLINK \"map.html\" </w:instrText></w:r>",
                &mark("separate"),
                &styled(r#"<w:rStyle w:val="4"/>"#, "See"),
                &styled(r#"<w:color w:val="0000FF"/><w:u w:val="single"/>"#, " the "),
                &mark("end"),
                &styled("<w:b/><w:bCs/>", "map"),
                &styled(r#"<w:b w:val="0"/><w:color w:val="auto"/>"#, " now."),
                r#"<w:r><w:br w:type="textWrapping"/></w:r>"#,
                &run("\u{3000}Night falls."),
            ],
        ),
        paragraph(r#"<w:numPr><w:ilvl w:val="0"/><w:numId w:val="0"/></w:numPr>"#, &[]),
    ];
    let styles = br#"<w:styles><w:style w:styleId="4"><w:name w:val="Hyperlink"/>
        <w:rPr><w:color w:val="0000FF"/></w:rPr></w:style></w:styles>"#;
    assert_is_the_clean_story("docx", docx(&body.concat(), &[("Word\\Styles.xml", styles)]));
}

#[test]
fn google_docs_as_docx() {
    let plain = r#"<w:shd w:fill="auto" w:val="clear"/><w:jc w:val="left"/>"#;
    let text = |text| {
        styled(r#"<w:b w:val="0"/><w:strike w:val="0"/><w:color w:val="000000"/><w:highlight w:val="white"/>"#, text)
    };
    let control = |content: &str| {
        format!(
            r#"<w:sdt><w:sdtPr><w:tag w:val="goog_rdk_0"/></w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"#
        )
    };
    let body = [
        control(&paragraph(plain, &[&text("[DeclCharacter: "), &control(&text("“Ann Lee”")), &text("]")])),
        paragraph(plain, &[&text("[Select: drink]"), &text("")]),
        paragraph(&level(0), &[&control(&format!("<w:ins>{}</w:ins>", text("Tea")))]),
        paragraph(
            &level(1),
            &[
                &text("Ann Lee: See the "),
                "<w:hyperlink>",
                &styled(r#"<w:b w:val="1"/><w:color w:val="1155cc"/><w:u w:val="single"/>"#, "map"),
                "</w:hyperlink>",
                "<w:r><w:t> now.</w:t><w:br/><w:t>Night falls.</w:t></w:r>",
            ],
        ),
    ];
    assert_is_the_clean_story("docx", docx(&body.concat(), &[]));
}

#[test]
fn libreoffice_and_google_docs_as_odt() {
    let automatic = r##"
        <style:style style:name="T1" style:family="text" style:parent-style-name="Strong"/>
        <style:style style:name="T2" style:family="text"><style:text-properties officeooo:rsid="001"/></style:style>
        <style:style style:name="Blue" style:family="text">
          <style:text-properties fo:color="#1155cc" style:text-underline-style="solid"/></style:style>"##;
    let common = br##"<office:document-styles><office:styles>
        <style:style style:name="Strong" style:family="text"><style:text-properties fo:font-weight="bold"/></style:style>
        <style:style style:name="Internet_20_link" style:family="text"><style:text-properties fo:color="#000080"/></style:style>
        </office:styles></office:document-styles>"##;
    let body = [
        r#"<text:tracked-changes><text:changed-region text:id="d"><text:deletion><text:p>food</text:p></text:deletion>"#,
        r#"</text:changed-region><text:changed-region text:id="i"><text:insertion/></text:changed-region></text:tracked-changes>"#,
        "<text:p>[De<text:span text:style-name=\"T2\">clChar</text:span>acter:\u{202f}“Ann\u{a0}Lee”]<text:s/></text:p>",
        r#"<text:section text:display="none"><text:p>Hidden.</text:p></text:section>"#,
        r#"<text:p>[Select: <text:change text:change-id="d"/><text:change-start text:change-id="i"/>drink"#,
        r#"<text:change-end text:change-id="i"/>]</text:p><text:list><text:list-item><text:p><text:soft-page-break/>"#,
        "<office:annotation><dc:creator>Ed</dc:creator><text:p>Why?</text:p></office:annotation>Tea<office:annotation-end/>",
        "<text:note><text:note-citation>1</text:note-citation></text:note></text:p><text:list><text:list-item><text:p>",
        r#"Ann Lee: <text:a><text:span text:style-name="Internet_20_link">See</text:span></text:a> "#,
        r#"<text:a><text:span text:style-name="Blue">the</text:span></text:a> <text:span text:style-name="T1">map</text:span>"#,
        " now.<text:line-break/><text:tab/>Night falls.</text:p></text:list-item></text:list></text:list-item></text:list>",
    ];
    assert_is_the_clean_story("ODT", odt(automatic, &body.concat(), &[("styles.xml", common)]));
}

#[test]
fn words_emoji_and_symbols_are_kept_or_reported() {
    let emoji = "<w:r><mc:AlternateContent><mc:Choice><w16se:symEx w16se:char=\"1F60A\"/></mc:Choice>\
                 <mc:Fallback><w:t>😊</w:t></mc:Fallback></mc:AlternateContent></w:r>";
    let symbol = |code| format!(r#"<w:r><w:sym w:font="Wingdings" w:char="{code}"/></w:r>"#);
    let body = paragraph("", &[&run("a"), emoji, &symbol("F0E0"), &symbol("F021")]);
    let (_, script) = Desk::new().build("docx", docx(&body, &[]));
    assert_eq!(statements(&script)[1..3], ["! input-symbol", "\"a😊→\""]);
    let run = Desk::new().write("s.docx", docx("<w:altChunk/>", &[])).vn(&["check", "s.docx"]);
    assert_eq!((run.status, run.codes()), (1, vec!["input-unmerged"]));
}

#[test]
fn a_deleted_paragraph_end_does_not_carry_text_into_a_table() {
    let cell = |text| format!("<w:tr><w:tc>{}</w:tc></w:tr>", paragraph("", &[&run(text)]));
    let command = paragraph("<w:rPr><w:del/></w:rPr>", &[&run("[ExpandTable: Label]")]);
    let body = format!("{command}<w:tbl>{}{}</w:tbl>", cell("name"), cell("here"));
    assert!(game("docx", docx(&body, &[])).contains(&"label .here:".to_owned()));
}

#[test]
fn repeated_rows_and_spaces_are_all_there() {
    let row = |count, text| {
        format!(
            r#"<table:table-row table:number-rows-repeated="{count}"><table:table-cell>
        <text:p>{text}</text:p></table:table-cell><table:table-cell table:number-columns-repeated="16383"/></table:table-row>"#
        )
    };
    let rows = [row(1, ""), row(3, "x<text:s text:c=\"300\"/>y"), row(1 << 20, "")].concat();
    let read = Desk::new()
        .write("s.odt", odt("", &format!("<table:table>{rows}</table:table>"), &[]))
        .opt(&["--odf", "s.odt"]);
    assert_eq!(read.ok().stdout.matches(&format!("\"x{}y\"", " ".repeat(300))).count(), 3);
}
