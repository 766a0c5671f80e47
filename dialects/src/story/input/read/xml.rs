//! XML as a tree of bounded depth and size. Names lose their prefixes, and no entity can be defined.

use std::cell::Cell;

use irloom::limits::NESTING;
use quick_xml::escape::{resolve_predefined_entity, unescape};
use quick_xml::events::{BytesStart, Event};
use typed_arena::Arena;

/// A novel of a thousand pages has a tenth of each.
const MOST_ELEMENTS: (usize, &str) = (4_000_000, "4,000,000 XML elements");
const MOST_ATTRIBUTES: (usize, &str) = (8_000_000, "8,000,000 XML attributes");
const MOST_TEXT: (usize, &str) = (64 << 20, "64 MiB of text");

#[derive(Clone, Copy, Default)]
pub(super) struct Element<'x> {
    pub(super) name: &'x str,
    attributes: &'x [(&'x str, &'x str)],
    pub(super) nodes: &'x [Node<'x>],
}

#[derive(Clone, Copy)]
pub(super) enum Node<'x> {
    Element(Element<'x>),
    Text(&'x str),
}

/// Holds the trees of all the parts of one document, which are freed together.
#[derive(Default)]
pub(super) struct Forest<'x> {
    nodes: Arena<Node<'x>>,
    attributes: Arena<(&'x str, &'x str)>,
    strings: Arena<u8>,
    element_count: Cell<usize>,
    attribute_count: Cell<usize>,
    text_size: Cell<usize>,
}

pub(super) enum Fault {
    TooDeep,
    TooLarge(&'static str),
    Malformed(String),
}

impl<E: std::fmt::Display> From<E> for Fault {
    fn from(fault: E) -> Self {
        Self::Malformed(fault.to_string())
    }
}

fn spend(spent: &Cell<usize>, amount: usize, (most, limit): (usize, &'static str)) -> Result<(), Fault> {
    spent.set(spent.get() + amount);
    if spent.get() > most { Err(Fault::TooLarge(limit)) } else { Ok(()) }
}

impl<'x> Forest<'x> {
    pub(super) fn parse(&'x self, bytes: &[u8]) -> Result<Element<'x>, Fault> {
        let (source, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        if is_malformed {
            return Err("it is not UTF-8".into());
        }
        // Counted first, so that too many are refused before they take memory.
        spend(&self.element_count, source.matches('<').count() - source.matches("</").count(), MOST_ELEMENTS)?;
        let mut reader = quick_xml::Reader::from_str(&source);
        reader.config_mut().expand_empty_elements = true;
        // The nodes of all open elements, and for each of those where its own begin.
        let mut nodes = Vec::new();
        let mut open = Vec::<(Element<'x>, usize)>::new();
        let mut text = String::new();
        loop {
            let event = reader.read_event()?;
            if matches!(event, Event::Start(_) | Event::End(_)) && !text.is_empty() {
                spend(&self.text_size, text.len(), MOST_TEXT)?;
                nodes.push(Node::Text(self.strings.alloc_str(&text)));
                text.clear();
            }
            match event {
                Event::Start(_) if open.len() == NESTING => return Err(Fault::TooDeep),
                Event::Start(tag) => open.push((self.start(&tag)?, nodes.len())),
                Event::End(_) => {
                    let (element, first) = open.pop().ok_or("a tag closes nothing")?;
                    let element = Element { nodes: self.nodes.alloc_extend(nodes.drain(first..)), ..element };
                    if open.is_empty() {
                        return Ok(element);
                    }
                    nodes.push(Node::Element(element));
                }
                Event::Text(part) => text.push_str(&part.xml10_content()),
                Event::CData(part) => text.push_str(&part.xml10_content()),
                Event::GeneralRef(name) => match name.resolve_char_ref()? {
                    Some(c) => text.push(c),
                    None => text.push_str(resolve_predefined_entity(&name).ok_or("it uses an XML entity")?),
                },
                Event::Eof => return Err("it ends too early".into()),
                _ => {}
            }
        }
    }

    fn start(&'x self, tag: &BytesStart<'_>) -> Result<Element<'x>, Fault> {
        let local = |name: &str| &*self.strings.alloc_str(name.rsplit(':').next().unwrap_or(name));
        let mut attributes = Vec::new();
        for attribute in tag.attributes().with_checks(false) {
            spend(&self.attribute_count, 1, MOST_ATTRIBUTES)?;
            let attribute = attribute?;
            attributes.push((local(attribute.key.0), &*self.strings.alloc_str(&unescape(&attribute.value)?)));
        }
        Ok(Element { name: local(tag.name().0), attributes: self.attributes.alloc_extend(attributes), nodes: &[] })
    }
}

impl<'x> Element<'x> {
    pub(super) fn attribute(self, name: &str) -> Option<&'x str> {
        self.attributes.iter().find(|(key, _)| *key == name).map(|&(_, value)| value)
    }

    pub(super) fn children(self) -> impl Iterator<Item = Element<'x>> {
        self.nodes.iter().filter_map(|node| match node {
            Node::Element(element) => Some(*element),
            Node::Text(_) => None,
        })
    }

    pub(super) fn child(self, name: &str) -> Option<Element<'x>> {
        self.children().find(|child| child.name == name)
    }

    /// The `val` of a child, which is how Word gives a setting.
    pub(super) fn value(self, child: &str) -> Option<&'x str> {
        self.child(child)?.attribute("val")
    }

    /// Itself or the first element in it that has this name.
    pub(super) fn find(self, name: &str) -> Option<Element<'x>> {
        if self.name == name { Some(self) } else { self.children().find_map(|child| child.find(name)) }
    }

    /// All the words in it, on one line.
    pub(super) fn text(self) -> String {
        let mut text = String::new();
        self.write_text(&mut text);
        text
    }

    fn write_text(self, out: &mut String) {
        for node in self.nodes {
            match node {
                Node::Text(text) => out.extend(text.chars().map(|c| if c == '\n' { ' ' } else { c })),
                Node::Element(child) => match child.name {
                    // The codes of fields, second copies, and who changed what when.
                    "instrText" | "delInstrText" | "Fallback" | "creator" | "creator-initials" | "date"
                    | "note-citation" | "binary-data" | "posOffset" => {}
                    "p" | "h" | "s" | "tab" | "br" | "line-break" => {
                        child.write_text(out);
                        out.push(' ');
                    }
                    _ => child.write_text(out),
                },
            }
        }
    }
}
