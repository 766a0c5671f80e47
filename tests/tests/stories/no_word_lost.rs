//! Each word of a document's body is in the game, is syntax, or is a listed note. Generated documents show it, in
//! all four formats. Every word in one is different, so each can be followed.

use std::collections::HashSet;
use std::fmt::Write;

use fastrand::Rng;

use crate::support::{docx, odt, tell};

/// In these patterns `%` is a word for the player and `@` a word of a note. The rest is syntax or punctuation.
const LINES: [&str; 44] = [
    "% % %.",
    "Mara: % %.",
    "MARA (sighs): %, %!",
    "[Mara] % %",
    "Mara: (% % % %?) %.",
    "Mara (% % %): %.",
    "Mara: “%,” she said. Then % %.",
    "Mara: “%,” she said, % %, “%.”",
    "Mara: “%” % % “%” %.",
    "Mara: \"%!\" % % %. \"%?\" %",
    "Mara: [%] % %.",
    "Mara: '% %' % %'s %.",
    "Mara \"%\" % %.",
    "“% %?” % %.",
    "“% %.”",
    "“% %",
    "She had % %: % %.",
    "The % said: “%.”",
    "At 10:30 % (% %) %; % [%] %.",
    "(%) % %.",
    "[% % % %.]",
    "[%] % %.",
    "% %. [Comment: @ @]",
    "Mara: % [# @] %.",
    "[Comment: @, \"@] % %.",
    "[Label: place$] % %.",
    "% %. [Label: place$]",
    "[Label: place$]",
    "[Section: part $]",
    "小满：%，%。",
    "小满（叹气）：“%，”她说，“%。”",
    "小满：“%。”她%，%。",
    "小满「%。」",
    "小满：（%，%。）%",
    "他%说：“%。”",
    "她只有%：%。",
    "【%，%。】",
    "「%」%。",
    "%……%——%！【注：@】",
    ": % :) %",
    "% ] % [ %",
    "% ) % ( %",
    "% % % % % % % % % % % % % % % % % % % %. Mr. % % 3.5 % % % % % % % % % % % %? % % % % % % % % % %.",
    "Mara: % % % % % % % % % % % % % % % % % % %! % % % % % % % % % % % % % % % % % % %; % %.",
];

enum Block {
    Paragraph(String),
    /// Its second part is struck.
    Struck([String; 2]),
    Centred(String),
    Quote(String),
    Indented(String),
    Heading(String),
    Shaded(String),
    /// Each item with its depth.
    List {
        is_numbered: bool,
        items: Vec<(usize, String)>,
    },
    Table(Vec<[String; 2]>),
}

struct Writer {
    random: Rng,
    count: usize,
    shown: Vec<String>,
    noted: Vec<String>,
}

impl Writer {
    fn fill(&mut self, pattern: &str) -> String {
        let mut text = String::new();
        for c in pattern.chars() {
            self.count += 1;
            let word =
                format!("{}{}x", if pattern.is_ascii() || pattern.contains(' ') { "wo" } else { "字" }, self.count);
            match c {
                '%' => self.shown.push(word.clone()),
                '@' => self.noted.push(word.clone()),
                '$' => {}
                _ => {
                    text.push(c);
                    continue;
                }
            }
            text += &word;
        }
        text
    }

    /// A line that may stand anywhere.
    fn line(&mut self) -> String {
        let patterns = LINES.iter().filter(|pattern| !pattern.starts_with("[Section"));
        let pattern = self.random.choice(patterns.collect::<Vec<_>>()).unwrap();
        self.fill(pattern)
    }

    fn list(&mut self, mut item: impl FnMut(&mut Self, usize) -> String) -> Block {
        let mut items = Vec::new();
        for _ in 0..self.random.usize(1..4) {
            items.push((0, item(self, 0)));
            for _ in 0..self.random.usize(..3) {
                items.push((1, item(self, 1)));
            }
        }
        Block::List { is_numbered: self.random.bool(), items }
    }

    fn table(&mut self, pattern: &str) -> Block {
        Block::Table((0..self.random.usize(1..4)).map(|_| [self.fill(pattern), self.fill(pattern)]).collect())
    }

    fn blocks(&mut self) -> Vec<Block> {
        let mut blocks = vec![Block::Paragraph("[DeclCharacter: Mara]【声明角色：小满】".to_owned())];
        for _ in 0..40 {
            let command = |text: &str| Block::Paragraph(text.to_owned());
            match self.random.usize(..20) {
                0 => blocks.push(Block::Struck([self.fill("% %. "), self.fill("@ @")])),
                1 => blocks.push(Block::Centred(self.line())),
                2 => blocks.push(Block::Quote(self.line())),
                3 => blocks.push(Block::Indented(self.line())),
                4 => blocks.push(Block::Heading(self.fill("@: @"))),
                5 => blocks.push(Block::Shaded(self.fill("@ [@] @."))),
                6 => blocks.push(self.list(|writer, _| writer.line())),
                7 => blocks.push(self.table("%: %")),
                8 => {
                    // Under a name, one word in parentheses is direction.
                    let pattern = self.random.choice(LINES).unwrap().replace("(%)", "(sighs)");
                    blocks.extend([command("MARA"), Block::Paragraph(self.fill(&pattern))]);
                }
                9 => blocks.extend([
                    Block::Paragraph(self.fill("[Select: %, %?]")),
                    self.list(|writer, depth| if depth == 0 { writer.fill("[%] % [# @]") } else { writer.line() }),
                    // A further list would be more options.
                    Block::Paragraph(self.fill("%.")),
                ]),
                // A further list or an indented paragraph would be part of the comment.
                10 => blocks.extend([
                    command("[Comment]"),
                    self.list(|writer, _| writer.fill("@ @")),
                    Block::Paragraph(self.fill("%.")),
                ]),
                11 => blocks.push(command(
                    ["[LongSpeech: Mara]", "[DefaultSayMode]", "[InterleaveSayer: Mara, 小满]"][self.random.usize(..3)],
                )),
                _ => {
                    let pattern = self.random.choice(LINES).unwrap();
                    blocks.push(Block::Paragraph(self.fill(pattern)));
                }
            }
        }
        blocks
    }
}

fn as_text(blocks: &[Block], is_markdown: bool) -> String {
    let mut text = String::new();
    for block in blocks {
        let _ = match (block, is_markdown) {
            (Block::Struck([kept, struck]), true) => writeln!(text, "{kept}~~{struck}~~"),
            (Block::Struck([kept, struck]), false) => writeln!(text, "{kept}[# {struck}]"),
            (Block::Quote(line), true) => writeln!(text, "> {line}"),
            (Block::Centred(line), true) => writeln!(text, "<center>{line}</center>"),
            (Block::Paragraph(line) | Block::Centred(line) | Block::Quote(line), _) => writeln!(text, "{line}"),
            (Block::Indented(line), _) => writeln!(text, "    {line}"),
            (Block::Heading(line), _) => writeln!(text, "## {line}"),
            (Block::Shaded(line), true) => writeln!(text, "```\n{line}\n```"),
            (Block::Shaded(line), false) => writeln!(text, "[Comment: {line}]"),
            (Block::List { is_numbered, items }, _) => items.iter().try_for_each(|(depth, line)| {
                writeln!(text, "{}{} {line}", "    ".repeat(*depth), if *is_numbered { "1." } else { "-" })
            }),
            (Block::Table(rows), _) => rows.iter().enumerate().try_for_each(|(index, [left, right])| {
                writeln!(text, "| {left} | {right} |{}", if index == 0 && is_markdown { "\n|---|---|" } else { "" })
            }),
        };
        text.push('\n');
    }
    text
}

fn as_word(blocks: &[Block]) -> Vec<u8> {
    let paragraph = |settings: &str, line: &str| format!("<p><pPr>{settings}</pPr><r><t>{line}</t></r></p>");
    let block = |block: &Block| match block {
        Block::Paragraph(line) => paragraph("", line),
        Block::Struck([kept, struck]) => {
            format!("<p><r><t>{kept}</t></r><r><rPr><strike/></rPr><t>{struck}</t></r></p>")
        }
        Block::Centred(line) => paragraph(r#"<jc val="center"/>"#, line),
        Block::Quote(line) => paragraph(r#"<pStyle val="Quote"/>"#, line),
        Block::Indented(line) => paragraph(r#"<ind left="720"/>"#, line),
        Block::Heading(line) => paragraph(r#"<pStyle val="Heading2"/>"#, line),
        Block::Shaded(line) => paragraph(r#"<shd fill="D9D9D9"/>"#, line),
        Block::List { is_numbered, items } => {
            let list = 1 + usize::from(*is_numbered);
            items
                .iter()
                .map(|(depth, line)| {
                    paragraph(&format!(r#"<numPr><ilvl val="{depth}"/><numId val="{list}"/></numPr>"#), line)
                })
                .collect()
        }
        Block::Table(rows) => {
            let row = |cells: &[String; 2]| {
                format!("<tr><tc>{}</tc><tc>{}</tc></tr>", paragraph("", &cells[0]), paragraph("", &cells[1]))
            };
            format!("<tbl>{}</tbl>", rows.iter().map(row).collect::<String>())
        }
    };
    let numbering = br#"<n><abstractNum abstractNumId="2"><lvl ilvl="0"><numFmt val="decimal"/><lvlText val="%1."/></lvl></abstractNum>
        <num numId="2"><abstractNumId val="2"/></num></n>"#;
    docx(&blocks.iter().map(block).collect::<String>(), &[("word/numbering.xml", numbering)])
}

fn as_libreoffice(blocks: &[Block]) -> Vec<u8> {
    let paragraph = |style: &str, line: &str| format!(r#"<p style-name="{style}">{line}</p>"#);
    let block = |block: &Block| match block {
        Block::Paragraph(line) => paragraph("", line),
        Block::Struck([kept, struck]) => paragraph("", &format!(r#"{kept}<span style-name="Struck">{struck}</span>"#)),
        Block::Centred(line) => paragraph("Centred", line),
        Block::Quote(line) => paragraph("Quotations", line),
        Block::Indented(line) => paragraph("Indented", line),
        Block::Heading(line) => format!("<h>{line}</h>"),
        Block::Shaded(line) => paragraph("Shaded", line),
        Block::List { is_numbered, items } => {
            let item = |(depth, line): &(usize, String)| {
                format!(
                    "{}<list-item><p>{line}</p></list-item>{}",
                    "<list-item><list>".repeat(*depth),
                    "</list></list-item>".repeat(*depth)
                )
            };
            format!(r#"<list style-name="{is_numbered}">{}</list>"#, items.iter().map(item).collect::<String>())
        }
        Block::Table(rows) => {
            let row = |[left, right]: &[String; 2]| {
                format!(
                    "<table-row><table-cell><p>{left}</p></table-cell><table-cell><p>{right}</p></table-cell></table-row>"
                )
            };
            format!("<table>{}</table>", rows.iter().map(row).collect::<String>())
        }
    };
    let styles = r##"<style name="Struck" family="text"><text-properties text-line-through-style="solid"/></style>
        <style name="Centred" family="paragraph"><paragraph-properties text-align="center"/></style>
        <style name="Indented" family="paragraph"><paragraph-properties margin-left="1cm"/></style>
        <style name="Shaded" family="paragraph"><paragraph-properties background-color="#d9d9d9"/></style>
        <list-style name="true"><list-level-style-number num-format="1" num-suffix="."/></list-style>"##;
    odt(styles, &blocks.iter().map(block).collect::<String>(), &[])
}

fn words(texts: &[String]) -> Vec<String> {
    let pieces = texts.iter().flat_map(|text| text.split_inclusive('x'));
    pieces.filter_map(|piece| Some(piece[piece.rfind("wo").max(piece.rfind('字'))?..].to_owned())).collect()
}

#[test]
fn each_word_is_in_the_game_or_is_a_listed_note() {
    let seeds = Vec::from_iter(0..if irloom_tests::programs::is_full() { 400 } else { 25 });
    irloom_tests::programs::check_all(&seeds, |&seed| {
        let mut writer = Writer { random: Rng::with_seed(seed), count: 0, shown: Vec::new(), noted: Vec::new() };
        let blocks = writer.blocks();
        let (markdown, text) = (as_text(&blocks, true), as_text(&blocks, false));
        let documents = [
            ("md", markdown.clone().into_bytes()),
            ("txt", text.into_bytes()),
            ("docx", as_word(&blocks)),
            ("odt", as_libreoffice(&blocks)),
        ];
        for (extension, document) in documents {
            let told = tell(extension, document);
            irloom::ensure!(told.problems.is_empty(), "{extension}: {:?}", told.problems);
            for (what, wanted, found) in
                [("game", &writer.shown, words(&told.lines)), ("notes", &writer.noted, words(&told.notes))]
            {
                let (wanted_once, found_once): (HashSet<_>, HashSet<_>) =
                    (wanted.iter().collect(), found.iter().collect());
                let wrong = wanted_once.symmetric_difference(&found_once).min();
                let line = wrong.and_then(|word| markdown.lines().find(|line| line.contains(*word)));
                irloom::ensure!(
                    wrong.is_none(),
                    "{extension}: the {what} and the script differ in {wrong:?}, of {line:?}"
                );
                irloom::ensure!(found.len() == wanted.len(), "{extension}: a word is in the {what} twice");
            }
        }
        Ok(())
    });
}
