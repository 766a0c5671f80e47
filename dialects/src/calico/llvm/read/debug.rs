//! Places in the C source, from LLVM's debug information. What cannot be made out has no place.

use hashbrown::HashMap;
use irloom::Source;
use irloom::prelude::*;

use super::scanner::{Scanner, unescape};

pub(super) struct DebugInfo<'t> {
    context: &'t Context,
    /// The text after `!N = `, for the nodes that places are made of.
    nodes: HashMap<u32, &'t str>,
    /// By the number of a scope.
    sources: HashMap<u32, Option<Source>>,
}

/// The number that `text` begins with.
fn leading_number(text: &str) -> Option<u32> {
    text[..text.bytes().take_while(u8::is_ascii_digit).count()].parse().ok()
}

/// The text of `node` from the value of one of its fields on.
fn field<'t>(node: &'t str, name: &str) -> Option<&'t str> {
    let mut is_quoted = false;
    let mut separators = node.bytes().enumerate().filter(|&(_, byte)| {
        is_quoted ^= byte == b'"';
        !is_quoted && matches!(byte, b'(' | b',')
    });
    separators.find_map(|(at, _)| node[at + 1..].trim_start().strip_prefix(name)?.strip_prefix(": "))
}

fn reference(node: &str, name: &str) -> Option<u32> {
    leading_number(field(node, name)?.strip_prefix('!')?)
}

fn string(node: &str, name: &str) -> Option<String> {
    let (text, _) = field(node, name)?.strip_prefix('"')?.split_once('"')?;
    Some(String::from_utf8_lossy(&unescape(text)).into_owned())
}

impl<'t> DebugInfo<'t> {
    pub(super) fn new(at: Scanner<'t>) -> Self {
        let definition = |line: &'t str| {
            let (name, node) = line.strip_prefix('!')?.split_once(" = ")?;
            let node = node.strip_prefix("distinct ").unwrap_or(node);
            let is_wanted = ["!DILocation(", "!DILexicalBlock", "!DISubprogram(", "!DIFile("]
                .iter()
                .any(|kind| node.starts_with(kind));
            Some((name.parse().ok().filter(|_| is_wanted)?, node))
        };
        Self {
            context: at.context,
            nodes: at.whole_text().lines().filter_map(definition).collect(),
            sources: HashMap::new(),
        }
    }

    fn source(&mut self, scope: u32) -> Option<Source> {
        *self.sources.entry(scope).or_insert_with(|| {
            let file = self.nodes.get(&reference(self.nodes.get(&scope)?, "file")?)?;
            let name = string(file, "filename")?;
            let folder = string(file, "directory").filter(|folder| !folder.is_empty() && !name.starts_with('/'));
            Some(self.context.source(&folder.map_or(name.clone(), |folder| format!("{folder}/{name}"))))
        })
    }

    /// The place of a `DILocation` or a `DISubprogram`. Line 0 is LLVM's word for none.
    pub(super) fn location(&mut self, number: u32) -> Option<Location> {
        let node = *self.nodes.get(&number)?;
        let line = leading_number(field(node, "line")?).filter(|&line| line > 0)?;
        let column = field(node, "column").and_then(leading_number).unwrap_or(1).max(1);
        let scope = if node.starts_with("!DILocation") { reference(node, "scope")? } else { number };
        Some(Location::span(self.context, self.source(scope)?, line, column, 0))
    }

    /// The place that the instruction at `at` names after its operands.
    pub(super) fn instruction_location(&mut self, mut at: Scanner<'_>) -> Option<Location> {
        // The cases of a `switch` have a line each.
        if at.peek_word() == "switch" && at.rest_of_line().trim_end().ends_with('[') {
            at.skip_line();
            while at.peek() == b'i' {
                at.skip_line();
            }
        }
        self.location(leading_number(at.rest_of_line().rsplit_once("!dbg !")?.1)?)
    }
}
