//! XML as a tree of bounded depth. Names lose their prefixes, and no entity can be defined.

use irloom::limits::NESTING;
use quick_xml::escape::{resolve_predefined_entity, unescape};
use quick_xml::events::{BytesStart, Event};

#[derive(Default)]
pub(super) struct Element {
    pub(super) name: Box<str>,
    attributes: Box<[(Box<str>, Box<str>)]>,
    pub(super) nodes: Vec<Node>,
}

pub(super) enum Node {
    Element(Element),
    Text(String),
}

pub(super) enum Fault {
    TooDeep,
    Malformed(String),
}

impl<E: std::fmt::Display> From<E> for Fault {
    fn from(fault: E) -> Self {
        Self::Malformed(fault.to_string())
    }
}

pub(super) fn parse(bytes: &[u8]) -> Result<Element, Fault> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed {
        return Err("it is not UTF-8".into());
    }
    let mut reader = quick_xml::Reader::from_str(&text);
    reader.config_mut().expand_empty_elements = true;
    let mut open: Vec<Element> = Vec::new();
    loop {
        match reader.read_event()? {
            Event::Start(_) if open.len() == NESTING => return Err(Fault::TooDeep),
            Event::Start(tag) => open.push(Element::new(&tag)?),
            Event::End(_) => {
                let mut element = open.pop().ok_or("a tag closes nothing")?;
                element.nodes.shrink_to_fit();
                match open.last_mut() {
                    Some(parent) => parent.nodes.push(Node::Element(element)),
                    None => return Ok(element),
                }
            }
            Event::Text(text) => push_text(&mut open, &text.xml10_content()),
            Event::CData(text) => push_text(&mut open, &text.xml10_content()),
            Event::GeneralRef(name) => match name.resolve_char_ref()? {
                Some(c) => push_text(&mut open, c.encode_utf8(&mut [0; 4])),
                None => push_text(&mut open, resolve_predefined_entity(&name).ok_or("it uses an XML entity")?),
            },
            Event::Eof => return Err("it ends too early".into()),
            _ => {}
        }
    }
}

fn push_text(open: &mut [Element], text: &str) {
    let Some(element) = open.last_mut() else { return };
    match element.nodes.last_mut() {
        Some(Node::Text(earlier)) => earlier.push_str(text),
        _ => element.nodes.push(Node::Text(text.to_owned())),
    }
}

impl Element {
    fn new(tag: &BytesStart<'_>) -> Result<Self, Fault> {
        let local = |name: &str| Box::from(name.rsplit(':').next().unwrap_or(name));
        let mut attributes = Vec::new();
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute?;
            attributes.push((local(attribute.key.0), unescape(&attribute.value)?.into()));
        }
        Ok(Self { name: local(tag.name().0), attributes: attributes.into(), nodes: Vec::new() })
    }

    pub(super) fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| &**key == name).map(|(_, value)| &**value)
    }

    pub(super) fn children(&self) -> impl Iterator<Item = &Element> {
        self.nodes.iter().filter_map(|node| match node {
            Node::Element(element) => Some(element),
            Node::Text(_) => None,
        })
    }

    pub(super) fn child(&self, name: &str) -> Option<&Element> {
        self.children().find(|child| &*child.name == name)
    }

    /// Whether it or anything in it has this name.
    pub(super) fn contains(&self, name: &str) -> bool {
        &*self.name == name || self.children().any(|child| child.contains(name))
    }
}
