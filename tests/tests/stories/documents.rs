//! Word and LibreOffice documents give the text that their editors show, and list the rest as notes.

use crate::support::{Desk, bmp, docx, odt, tell, tell_all};

fn run(properties: &str, text: &str) -> String {
    format!("<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>")
}

fn paragraph(properties: &str, text: &str) -> String {
    format!("<w:p><w:pPr>{properties}</w:pPr>{}</w:p>", run("", text))
}

fn field(instruction: &str, result: Option<&str>) -> String {
    let mark = |kind| format!("<w:r><w:fldChar w:fldCharType=\"{kind}\"/></w:r>");
    let result = result.map(|result| mark("separate") + result).unwrap_or_default();
    format!("{}{instruction}{result}{}", mark("begin"), mark("end"))
}

fn code(text: &str) -> String {
    format!("<w:r><w:instrText>{text}</w:instrText></w:r>")
}

#[test]
fn word_shows_fields_formulas_symbols_and_drop_caps() {
    let page = field(&code("PAGE"), Some(&run("", "7")));
    let math = |inside: &str| format!("<m:r><m:t>{inside}</m:t></m:r>");
    let body = [
        paragraph("<w:framePr w:dropCap=\"drop\"/>", "N") + &paragraph("", "ight fell."),
        format!("<w:p>{}</w:p>", field(&format!("{}{page}{}", code("IF"), code("= 7 a b")), Some(&run("", "Seven.")))),
        format!(
            "<w:p>{}{}</w:p>",
            field(&code(r"EQ \* jc2 \o\ad(\s\up 9(hǎi),海)"), None),
            field(&code(r"EQ \f(3,4)"), None)
        ),
        format!(
            "<w:p><m:oMath><m:f><m:num>{}</m:num><m:den><m:sSup><m:e>{}</m:e><m:sup>{}</m:sup></m:sSup></m:den></m:f></m:oMath></w:p>",
            math("a+b"),
            math("c"),
            math("2")
        ),
        format!(
            "<w:p><w:r><w:sym w:font=\"Symbol\" w:char=\"F0B3\"/></w:r>{}{}{}</w:p>",
            run("<w:rFonts w:ascii=\"Symbol\"/>", "a"),
            run("<w:color w:val=\"202124\"/><w:shd w:fill=\"FAFAFA\"/>", "10"),
            run("<w:vertAlign w:val=\"superscript\"/>", "3")
        ),
    ];
    let wanted = ["> Night fell.", "> Seven.", "> 海3/4", "> (a+b)/c²", "> ≥α10³"];
    assert_eq!(tell("docx", docx(&body.concat(), &[])).lines, wanted);
}

#[test]
fn word_lists_each_kind_of_note() {
    let control = |settings: &str, text| {
        format!("<w:sdt><w:sdtPr>{settings}</w:sdtPr><w:sdtContent>{}</w:sdtContent></w:sdt>", paragraph("", text))
    };
    let body = [
        paragraph("<w:pStyle w:val=\"a3\"/>", "Salt"),
        control("<w:docPartObj><w:docPartGallery w:val=\"Table of Contents\"/></w:docPartObj>", "One 1"),
        format!("<w:p>{}</w:p>", field(&code("TOC \\o"), Some(&run("", "Two 2")))),
        paragraph("<w:pStyle w:val=\"1\"/>", "Tom: One"),
        control("<w:showingPlcHdr/>", "Click here"),
        paragraph("<w:shd w:val=\"pct10\" w:color=\"auto\" w:fill=\"auto\"/>", "Shaded"),
        paragraph("<w:shd w:val=\"clear\" w:fill=\"F9F9F9\"/>", "Pasted."),
        format!(
            "<w:p>{}{}<w:del><w:r><w:delText>Cut</w:delText></w:r></w:del><w:r><w:footnoteReference w:id=\"2\"/><w:commentReference w:id=\"2\"/></w:r></w:p>",
            run("<w:strike/>", "Struck"),
            run("<w:vanish/>", "Secret")
        ),
    ];
    let parts = [
        (
            "word/styles.xml",
            r#"<s><style styleId="a3"><name val="Title"/></style><style styleId="1"><name val="heading 1"/></style></s>"#,
        ),
        ("word/_rels/document.xml.rels", r#"<r><Relationship Id="h" Type="x/header" Target="header1.xml"/></r>"#),
        ("word/header1.xml", "<hdr><p><r><t>Draft</t></r></p></hdr>"),
        ("word/footnotes.xml", r#"<f><footnote id="2"><p><r><t>Foot</t></r></p></footnote></f>"#),
        ("word/comments.xml", r#"<c><comment id="2"><p><r><t>Why?</t></r></p></comment></c>"#),
    ];
    let told = tell("docx", docx(&body.concat(), &parts.map(|(name, xml)| (name, xml.as_bytes()))));
    assert_eq!(told.lines, ["> Pasted."]);
    let wanted = "[Header] Draft|[Title] Salt|[Contents] One 1 Two 2|[Heading] Tom: One|[Placeholder] Click here|\
        [Block] Shaded|[Struck] Struck|[Hidden] Secret|[Deleted] Cut|[Footnote] Foot|[Margin] Why?";
    let sorted = |mut notes: Vec<String>| {
        notes.sort();
        notes
    };
    assert_eq!(sorted(told.notes), sorted(wanted.split('|').map(str::to_owned).collect()));
}

#[test]
fn the_numbers_of_a_narrated_list_stay() {
    let numbering = r#"<n><abstractNum abstractNumId="1">
        <lvl ilvl="0"><start val="1984"/><numFmt val="decimal"/><lvlText val="%1."/></lvl>
        <lvl ilvl="1"><numFmt val="lowerRoman"/><lvlText val="(%2)"/></lvl></abstractNum><num numId="1"><abstractNumId val="1"/></num></n>"#;
    let item =
        |level, text| paragraph(&format!("<w:numPr><w:ilvl w:val=\"{level}\"/><w:numId w:val=\"1\"/></w:numPr>"), text);
    let word = docx(
        &[item(0, "Rain"), item(1, "Wet"), item(1, "Cold"), item(0, "Sun")].concat(),
        &[("word/numbering.xml", numbering.as_bytes())],
    );
    let styles = r#"<list-style name="L"><list-level-style-number num-format="1" num-suffix="." start-value="1984"/>
        <list-level-style-number num-format="i" num-prefix="(" num-suffix=")"/></list-style>"#;
    let body = r#"<list style-name="L"><list-item><p>Rain</p><list><list-item><p>Wet</p></list-item><list-item><p>Cold</p></list-item></list>
        </list-item><list-item><p>Sun</p></list-item></list>"#;
    for (extension, document) in [("docx", word), ("odt", odt(styles, body, &[]))] {
        assert_eq!(tell(extension, document).lines, ["> 1984. Rain", "> (i) Wet", "> (ii) Cold", "> 1985. Sun"]);
    }
}

#[test]
fn an_indented_or_empty_paragraph_does_not_end_a_menu() {
    let item =
        |text| paragraph("<w:numPr><w:ilvl w:val=\"0\"/><w:numId w:val=\"1\"/></w:numPr><w:ind w:left=\"720\"/>", text);
    let under = |text| paragraph("<w:ind w:left=\"720\"/>", text);
    let body = [
        paragraph("", "[Select]"),
        item("Row"),
        under("I row."),
        "<w:p/>".into(),
        item("Swim"),
        under("I swim."),
        paragraph("", "Land."),
    ];
    assert_eq!(tell("docx", docx(&body.concat(), &[])).lines, ["? Row", "? Swim", "> I row.", "> Land.", "> I swim."]);
}

#[test]
fn a_paragraph_with_an_invisible_bullet_goes_on_with_its_option() {
    let numbering = br#"<n><abstractNum abstractNumId="9"><lvl ilvl="0"><numFmt val="bullet"/><lvlText val=" "/></lvl></abstractNum>
        <num numId="2"><abstractNumId val="9"/></num></n>"#;
    let item = |list, text| paragraph(&format!("<w:numPr><w:numId w:val=\"{list}\"/></w:numPr>"), text);
    let body = [paragraph("", "[Select]"), item(1, "Row"), item(2, "I\u{a0}row.")].concat();
    assert_eq!(tell("docx", docx(&body, &[("word/numbering.xml", numbering)])).lines, ["? Row", "> I row."]);
}

#[test]
fn libreoffice_shows_frames_and_formulas_and_lists_its_notes() {
    let styles = r#"<style name="P" family="paragraph" parent-style-name="Title"/>
        <style name="Cut" family="text"><text-properties text-line-through-style="solid"/></style>"#;
    let body = r#"<tracked-changes><changed-region id="c"><deletion><change-info><creator>Ed</creator></change-info><p>Old</p></deletion></changed-region></tracked-changes>
        <p style-name="P">Salt</p><table-of-content><index-body><p>One 1</p></index-body></table-of-content><h>One</h>
        <p>Half is <frame><object href="./Object 1"/><image href="gone"/></frame><change change-id="c"/><span style-name="Cut">no</span>.<hidden-text is-hidden="true">Secret</hidden-text><placeholder>Name</placeholder></p>
        <p><frame><text-box><p>Boxed.</p></text-box></frame>Anchor.<note><note-citation>1</note-citation><note-body><p>Foot</p></note-body></note></p>
        <p><frame><text-box><p><frame><image href="p.svg"/><image href="p.bmp"/></frame>Figure 1: the chart</p></text-box></frame></p>"#;
    let math =
        b"<math><semantics><mfrac><mn>1</mn><mn>2</mn></mfrac><annotation>1 over 2</annotation></semantics></math>";
    let document = odt(styles, body, &[("Object 1/content.xml", math), ("p.svg", b"<svg/>"), ("p.bmp", &bmp(4, 4))]);
    let desk = Desk::new();
    let told = tell_all(&desk, &[("s.odt", &document)]);
    assert_eq!(told.lines, ["> Half is 1/2.", "> Anchor.", "> Boxed."]);
    let wanted = "[Title] Salt|[Heading] One|[Contents] One 1|[Deleted] Old|[Struck] no|[Hidden] Secret|[Placeholder] Name|[Footnote] Foot|\
        [Caption] Figure 1: the chart";
    assert_eq!(told.notes.join("|"), wanted);
    assert!(desk.read("game/s.rpy").contains("show undeclared_Figure_1_the_chart"));
}

#[test]
fn centred_text_under_a_picture_is_narrated_unless_it_only_names_it() {
    let styles = r#"<style name="C" family="paragraph"><paragraph-properties text-align="center"/></style>"#;
    let captioned =
        |caption: &str| format!(r#"<p><frame><image href="p.bmp"/></frame></p><p style-name="C">{caption}</p>"#);
    let body = captioned("Salt on the sill") + &captioned("The chart") + "<p>[HideImage: CHART]</p>";
    let told = tell("odt", odt(styles, &body, &[("p.bmp", &bmp(4, 4))]));
    assert_eq!(told.lines, ["> Salt on the sill"]);
    assert_eq!(told.notes, ["[Caption] The chart"]);
}
