//! Word documents. Tracked changes are read as accepted.

use std::collections::HashMap;

use irloom::limits::NESTING;
use irloom::{Color, Style};

use super::Reading;
use super::archive::Archive;
use super::outline::{ItemPlace, Line, Piece, Shape, ink, shade};
use super::xml::{Element, Node};
use crate::story::common::language::{Language, Mistake};
use crate::story::input::messages::{FONT_SYMBOL, UNMERGED};

struct Reader<'a> {
    reading: &'a Reading<'a>,
    archive: Archive<'a>,
    /// The folder of the main part, with its slash.
    base: &'a str,
    relationships: HashMap<&'a str, &'a Element>,
    styles: HashMap<&'a str, &'a Element>,
    /// The definitions of the levels of each kind of list.
    numberings: HashMap<&'a str, &'a Element>,
    number: u32,
    /// The text of paragraphs whose end was deleted.
    carried: Vec<Line>,
    /// How many `hyperlink` elements are open.
    open_links: usize,
    /// For each open field, whether it is a link.
    open_fields: Vec<bool>,
}

fn by_attribute<'a>(parent: &'a Element, name: &str, key: &str) -> HashMap<&'a str, &'a Element> {
    let children = parent.children().filter(|child| &*child.name == name);
    children.filter_map(|child| Some((child.attribute(key)?, child))).collect()
}

/// Where the relationship of this kind leads.
fn target<'a>(relationships: &'a Element, kind: &str) -> Option<&'a str> {
    let is_wanted = |link: &&Element| link.attribute("Type").is_some_and(|ty| ty.rsplit('/').next() == Some(kind));
    relationships.children().find(is_wanted)?.attribute("Target")
}

/// The name of the part that a part in the folder `base` calls `target`.
fn resolve(base: &str, target: &str) -> String {
    let from_root = target.strip_prefix('/').or(target.strip_prefix("../"));
    from_root.map_or_else(|| format!("{base}{}", target.trim_start_matches("./")), str::to_owned)
}

fn value<'a>(element: &'a Element, child: &str) -> Option<&'a str> {
    element.child(child)?.attribute("val")
}

pub(super) fn read(reading: &Reading<'_>) -> Result<Vec<Piece>, Mistake> {
    let mut archive = Archive::open(reading, ".docx")?;
    let package = archive.xml("_rels/.rels")?.unwrap_or_default();
    let main = &resolve("", target(&package, "officeDocument").unwrap_or("word/document.xml"));
    let (base, file) = main.split_at(main.rfind('/').map_or(0, |slash| slash + 1));
    let document = archive.required_xml(main)?;
    let body = document.child("body").ok_or_else(|| archive.damaged(&"it has no text body"))?;
    let links = archive.xml(&format!("{base}_rels/{file}.rels"))?.unwrap_or_default();
    let mut related = |kind: &str| archive.xml(&resolve(base, target(&links, kind).unwrap_or(&format!("{kind}.xml"))));
    let (styles, numbering) = (related("styles")?.unwrap_or_default(), related("numbering")?.unwrap_or_default());
    let definitions = by_attribute(&numbering, "abstractNum", "abstractNumId");
    let numberings = (by_attribute(&numbering, "num", "numId").into_iter())
        .filter_map(|(id, list)| Some((id, *definitions.get(value(list, "abstractNumId")?)?)))
        .collect();
    let (relationships, styles) =
        (by_attribute(&links, "Relationship", "Id"), by_attribute(&styles, "style", "styleId"));
    let mut reader = Reader {
        reading,
        archive,
        base,
        relationships,
        styles,
        numberings,
        number: 0,
        carried: Vec::new(),
        open_links: 0,
        open_fields: Vec::new(),
    };
    let mut pieces = Vec::new();
    reader.blocks(body, &mut pieces)?;
    reader.end_carried(&mut pieces);
    Ok(pieces)
}

fn is_on(switch: &Element) -> bool {
    !matches!(switch.attribute("val"), Some("0" | "false" | "off"))
}

fn hex(digits: Option<&str>) -> Option<Color> {
    format!("#{}", digits?).parse().ok()
}

fn highlighter(name: &str) -> Option<Color> {
    hex(Some(match name {
        "yellow" => "ffff00",
        "green" => "00ff00",
        "cyan" => "00ffff",
        "magenta" => "ff00ff",
        "blue" => "0000ff",
        "red" => "ff0000",
        "darkBlue" => "000080",
        "darkCyan" => "008080",
        "darkGreen" => "008000",
        "darkMagenta" => "800080",
        "darkRed" => "800000",
        "darkYellow" => "808000",
        "darkGray" => "808080",
        "lightGray" => "c0c0c0",
        "black" => "000000",
        _ => return None,
    }))
}

/// The first setting with this name, in properties that are listed from the nearest to the farthest.
fn setting<'e>(properties: &[&'e Element], name: &str) -> Option<&'e Element> {
    properties.iter().find_map(|properties| properties.child(name))
}

/// The children with this name, also those inside content controls and tracked insertions.
fn members<'e>(parent: &'e Element, name: &str) -> Vec<&'e Element> {
    let of = |child: &'e Element| match &*child.name {
        "sdt" | "sdtContent" | "customXml" | "ins" => members(child, name),
        own => Vec::from_iter((own == name).then_some(child)),
    };
    parent.children().flat_map(of).collect()
}

impl<'a> Reader<'a> {
    /// The properties of this kind of a style and of those that it is based on.
    fn inherited(&self, style: Option<&str>, kind: &'static str) -> impl Iterator<Item = &'a Element> {
        let find = |id: Option<&str>| self.styles.get(id?).copied();
        let chain = std::iter::successors(find(style), move |style| find(value(style, "basedOn")));
        chain.take(NESTING).filter_map(move |style| style.child(kind))
    }

    fn blocks(&mut self, parent: &'a Element, pieces: &mut Vec<Piece>) -> Result<(), Mistake> {
        for child in parent.children() {
            match &*child.name {
                "p" => self.paragraph(child, pieces)?,
                "altChunk" => return Err(self.reading.fault(&UNMERGED, &[])),
                "tbl" => {
                    self.end_carried(pieces);
                    let number = self.number + 1;
                    pieces.push(Piece { number, item: None, shape: Shape::Table(self.table(child)?) });
                }
                // A table of contents repeats the headings.
                "sdt" if child.child("sdtPr").is_some_and(|control| control.contains("docPartGallery")) => {}
                "sdt" | "sdtContent" | "customXml" | "ins" | "moveTo" | "AlternateContent" | "Fallback" => {
                    self.blocks(child, pieces)?
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// A paragraph cannot run on into a table or out of a cell.
    fn end_carried(&mut self, pieces: &mut Vec<Piece>) {
        let lines = std::mem::take(&mut self.carried).into_iter().filter(|line| !line.is_blank()).collect();
        pieces.extend(Piece::split(self.number + 1, None, lines, Shape::Paragraph));
    }

    fn table(&mut self, table: &'a Element) -> Result<Vec<Vec<Line>>, Mistake> {
        let mut rows = Vec::new();
        for row in members(table, "tr") {
            if row.child("trPr").is_some_and(|properties| properties.child("del").is_some()) {
                continue;
            }
            let mut cells = Vec::new();
            for cell in members(row, "tc") {
                let mut pieces = Vec::new();
                self.blocks(cell, &mut pieces)?;
                self.end_carried(&mut pieces);
                cells.push(Line::cell(pieces));
                let span = cell.child("tcPr").and_then(|properties| value(properties, "gridSpan")?.parse::<u8>().ok());
                let covered = usize::from(span.unwrap_or(1).saturating_sub(1));
                self.archive.allow_repeats(covered, Line::default().size())?;
                cells.extend(std::iter::repeat_n(Line::default(), covered));
            }
            rows.push(cells);
        }
        Ok(rows)
    }

    fn paragraph(&mut self, paragraph: &'a Element, pieces: &mut Vec<Piece>) -> Result<(), Mistake> {
        let own = paragraph.child("pPr");
        let style = own.and_then(|own| value(own, "pStyle"));
        let properties: Vec<&Element> = own.into_iter().chain(self.inherited(style, "pPr")).collect();
        let mut lines = std::mem::take(&mut self.carried);
        if lines.is_empty() {
            lines.push(Line::default());
        }
        self.runs(paragraph, &self.inherited(style, "rPr").collect::<Vec<_>>(), &mut lines)?;
        let mark = own.and_then(|own| own.child("rPr"));
        if mark.is_some_and(|mark| mark.child("del").or(mark.child("moveFrom")).is_some()) {
            self.carried = lines;
            return Ok(());
        }
        self.number += 1;
        // Numbered headings have list properties too.
        let item = self.item_place(&properties).filter(|_| !self.is_heading(&properties));
        let is_centred = setting(&properties, "jc").and_then(|align| align.attribute("val")) == Some("center");
        let is_shaded = setting(&properties, "shd").is_some_and(|fill| shade(hex(fill.attribute("fill"))).is_some());
        let shape = if item.is_none() && (is_centred || is_shaded) { Shape::Special } else { Shape::Paragraph };
        pieces.extend(Piece::split(self.number, item, lines, shape));
        Ok(())
    }

    fn is_heading(&self, properties: &[&Element]) -> bool {
        setting(properties, "outlineLvl").is_some_and(|level| level.attribute("val") != Some("9"))
    }

    fn item_place(&self, properties: &[&Element]) -> Option<ItemPlace> {
        let numbering = |name| properties.iter().find_map(|properties| value(properties.child("numPr")?, name));
        let (list, level) = (numbering("numId").filter(|&id| id != "0")?, numbering("ilvl").unwrap_or("0"));
        let of_level = || self.numberings.get(list)?.children().find(|known| known.attribute("ilvl") == Some(level));
        let margin_in = |properties: &Element| {
            let indent = properties.child("ind")?;
            indent.attribute("left").or(indent.attribute("start"))?.parse::<i64>().ok()
        };
        let margin = (properties.first().and_then(|own| margin_in(own)))
            .or_else(|| margin_in(of_level()?.child("pPr")?))
            .or_else(|| properties.iter().find_map(|properties| margin_in(properties)));
        // To the nearest eighth of an inch, so that a nudged item stays on its level.
        let margin = margin.unwrap_or(0).saturating_add(90) / 180;
        Some(ItemPlace { depth: level.parse::<u16>().unwrap_or(0).into(), margin, is_first: true })
    }

    fn runs(&mut self, parent: &'a Element, outer: &[&Element], lines: &mut Vec<Line>) -> Result<(), Mistake> {
        for child in parent.children() {
            match &*child.name {
                "r" => self.run(child, outer, lines)?,
                "hyperlink" => {
                    self.open_links += 1;
                    self.runs(child, outer, lines)?;
                    self.open_links -= 1;
                }
                "pPr" | "sdtPr" | "del" | "moveFrom" | "rt" | "Fallback" => {}
                _ => self.runs(child, outer, lines)?,
            }
        }
        Ok(())
    }

    /// `outer` are the paragraph style's properties, which can hide text but do not style it.
    fn run(&mut self, run: &'a Element, outer: &[&Element], lines: &mut Vec<Line>) -> Result<(), Mistake> {
        let own = run.child("rPr");
        let is_link = |id: &&str| {
            let name = self.styles.get(id).and_then(|style| value(style, "name")).unwrap_or(id);
            name.ends_with("Hyperlink") || name.ends_with("Internet Link")
        };
        let named = own.and_then(|own| value(own, "rStyle")).filter(|id| !is_link(id));
        let properties: Vec<&Element> = own.into_iter().chain(self.inherited(named, "rPr")).collect();
        self.follow_fields(run);
        let hides = |name: &&str| setting(&properties, name).or(setting(outer, name)).is_some_and(is_on);
        if ["strike", "dstrike", "vanish"].iter().any(hides) {
            return Ok(());
        }
        let get = |name, attribute| setting(&properties, name)?.attribute(attribute);
        // Google Docs and WPS give a link its blue and its underline directly.
        let is_in_link = self.open_links > 0 || self.open_fields.last() == Some(&true);
        let has_link_look = is_in_link && get("u", "val").is_some_and(|line| line != "none");
        let style = Style::PLAIN
            .with_bold(setting(&properties, "b").is_some_and(is_on))
            .with_italic(setting(&properties, "i").is_some_and(is_on))
            .with_color(ink(hex(get("color", "val"))).filter(|_| !has_link_look))
            .with_highlight(shade(get("highlight", "val").and_then(highlighter).or(hex(get("shd", "fill")))));
        for child in run.children() {
            let Some(line) = lines.last_mut() else { break };
            match &*child.name {
                "t" | "tab" | "ptab" | "noBreakHyphen" => line.push(&text_of(child), style),
                // Word keeps an emoji as a symbol of its font, and as text for older readers.
                "AlternateContent" if child.contains("symEx") => {
                    let fallback = child.child("Fallback").and_then(|fallback| fallback.child("t"));
                    line.push(&fallback.map(text_of).unwrap_or_default(), style);
                }
                "sym" => match symbol(child) {
                    Some(c) => line.push(c.encode_utf8(&mut [0; 4]), style),
                    None => {
                        let font = child.attribute("font").unwrap_or_default();
                        line.report(FONT_SYMBOL.with(Language::of(self.reading.step), &[&font]));
                    }
                },
                "br" | "cr" => lines.push(Line::default()),
                "ruby" => self.runs(child, outer, lines)?,
                "rPr" => {}
                _ => self.pictures(child, line)?,
            }
        }
        Ok(())
    }

    fn follow_fields(&mut self, run: &Element) {
        for child in run.children() {
            match (&*child.name, child.attribute("fldCharType"), self.open_fields.last_mut()) {
                ("fldChar", Some("begin"), _) => self.open_fields.push(false),
                ("fldChar", Some("end"), _) => _ = self.open_fields.pop(),
                ("instrText", _, Some(is_link)) => *is_link |= text_of(child).trim_start().starts_with("HYPERLINK"),
                _ => {}
            }
        }
    }

    fn pictures(&mut self, element: &'a Element, line: &mut Line) -> Result<(), Mistake> {
        match &*element.name {
            "txbxContent" | "Fallback" => {}
            "blip" | "imagedata" => {
                let mut ids = ["embed", "link", "id"].into_iter().filter_map(|key| element.attribute(key));
                let Some(link) = ids.find_map(|id| self.relationships.get(id)) else { return Ok(()) };
                let target = link.attribute("Target").unwrap_or_default();
                if link.attribute("TargetMode") == Some("External") {
                    line.push_media(self.reading.linked(target));
                    return Ok(());
                }
                let part = resolve(self.base, target);
                let asset = self.archive.asset(&part)?;
                line.push_media(asset.ok_or_else(|| self.archive.damaged(&format!("{part} is missing"))));
            }
            _ => element.children().try_for_each(|child| self.pictures(child, line))?,
        }
        Ok(())
    }
}

/// The character of a `sym`. Of those that only one font has, these are what Word makes of `:)` and `-->`.
fn symbol(element: &Element) -> Option<char> {
    match (element.attribute("font"), u32::from_str_radix(element.attribute("char")?, 16).ok()?) {
        (Some("Wingdings"), code) => {
            let known = [
                (0x4a, '☺'),
                (0x4b, '😐'),
                (0x4c, '☹'),
                (0xdf, '←'),
                (0xe0, '→'),
                (0xe7, '⇐'),
                (0xe8, '⇒'),
                (0xf3, '⇔'),
            ];
            known.into_iter().find(|known| known.0 == code & 0xff).map(|known| known.1)
        }
        (_, 0..=0xff | 0xe000..=0xf8ff) => None,
        (_, code) => char::from_u32(code),
    }
}

fn text_of(element: &Element) -> String {
    match (&*element.name, element.nodes.first()) {
        ("tab" | "ptab", _) => "\t".to_owned(),
        ("noBreakHyphen", _) => "-".to_owned(),
        (_, Some(Node::Text(text))) => text.replace('\n', " "),
        _ => String::new(),
    }
}
