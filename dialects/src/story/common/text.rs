//! Text: the characters that every reader treats alike, and reading an operand without copying it.

use irloom::IntoItem;
use irloom::prelude::*;

/// The text of an operand, borrowed from the context. Another op can take it without interning it again.
#[derive(Clone, Copy)]
pub(crate) struct SharedText<'a>(Attribute, &'a Text);

impl<'a> SharedText<'a> {
    pub(crate) fn of(operand: Operand<Text>, ir: &'a Ir) -> Self {
        let constant = operand.raw(ir).as_constant();
        match constant.map(|constant| (constant, constant.kind(ir))) {
            Some((constant, AttributeKind::Text(text))) => Self(constant, text),
            _ => Self::new(&operand.get(ir), ir),
        }
    }

    pub(crate) fn new(text: &Text, context: &'a Context) -> Self {
        let constant = text.to_attribute(context);
        let AttributeKind::Text(text) = constant.kind(context) else { unreachable!("a text is interned as one") };
        Self(constant, text)
    }

    pub(crate) fn characters(self) -> impl Iterator<Item = char> + 'a {
        self.1.spans().iter().flat_map(|span| span.text.chars())
    }
}

impl std::ops::Deref for SharedText<'_> {
    type Target = Text;

    fn deref(&self) -> &Text {
        self.1
    }
}

impl IntoItem<Text> for SharedText<'_> {
    fn into_item(self, _: &Ir) -> Item {
        self.0.into()
    }
}

/// Cuts pieces from a text, from left to right. [`Text::slice`] would visit every span for each piece.
pub(crate) struct Cutter<'a> {
    spans: &'a [irloom::Span],
    /// Where the first of `spans` starts.
    start: usize,
}

impl<'a> Cutter<'a> {
    pub(crate) fn new(text: &'a Text) -> Self {
        Self { spans: text.spans(), start: 0 }
    }

    /// The part with these byte offsets, which starts no earlier than the last one ended.
    pub(crate) fn cut(&mut self, range: std::ops::Range<usize>) -> Text {
        let mut piece = Text::new();
        while let [span, rest @ ..] = self.spans {
            let clamp = |offset: usize| offset.saturating_sub(self.start).min(span.text.len());
            piece.push(&span.text[clamp(range.start)..clamp(range.end)], span.style);
            if self.start + span.text.len() > range.end {
                break;
            }
            self.spans = rest;
            self.start += span.text.len();
        }
        piece
    }
}

/// Stands in a paragraph's text where a picture or sound is.
pub(crate) const MEDIA_MARK: char = '\u{fffc}';

pub(crate) fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}')
}

pub(crate) fn trim(text: &str) -> &str {
    text.trim_matches(is_space)
}

/// A name trimmed, with one plain space for each run of any kind of space.
pub(crate) fn clean_name(text: &str) -> String {
    text.split(is_space).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Where `part`, which was cut from `whole`, lies in it.
pub(crate) fn range_in(whole: &str, part: &str) -> std::ops::Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}

/// The text with each character replaced, in the same styles.
pub(crate) fn map_characters(text: &Text, replace: impl Fn(char) -> Option<char>) -> Text {
    let mut mapped = Text::new();
    for span in text.spans() {
        mapped.push(&span.text.chars().filter_map(&replace).collect::<String>(), span.style);
    }
    mapped
}

/// The first words of a paragraph, by which a writer can find it.
pub(crate) fn excerpt(characters: impl Iterator<Item = char>) -> String {
    const WIDTH: usize = 36;
    let mut excerpt = String::new();
    let mut width = 0;
    for c in characters.filter(|&c| c != MEDIA_MARK).skip_while(|&c| is_space(c)) {
        if width >= WIDTH {
            excerpt.push('…');
            break;
        }
        width += if c.is_ascii() { 1 } else { 2 };
        excerpt.push(if c.is_control() { ' ' } else { c });
    }
    excerpt
}

/// The ASCII character that a Chinese keyboard or a word processor has given another shape.
pub(crate) fn narrowed(c: char) -> char {
    match c {
        '！'..='～' => char::from_u32(u32::from(c) - 0xfee0).unwrap_or(c),
        '−' | '–' | '—' => '-',
        '×' => '*',
        '÷' => '/',
        _ => c,
    }
}

/// The inside of the quotes that a value starts with, and what follows them.
pub(crate) fn quoted(text: &str) -> Option<(&str, &str)> {
    let opener = text.chars().next()?;
    let closers: &[char] = match opener {
        '"' | '“' | '”' | '＂' => &['"', '“', '”', '＂'],
        '\'' | '‘' | '’' => &['\'', '‘', '’'],
        '「' => &['」'],
        '『' => &['』'],
        _ => return None,
    };
    let inside = &text[opener.len_utf8()..];
    let is_apostrophe =
        |mark: &str, after: &str| "'’".contains(mark) && after.starts_with(|c: char| c.is_ascii_alphanumeric());
    let splits = inside.match_indices(closers).map(|(at, mark)| (&inside[..at], mark, &inside[at + mark.len()..]));
    let mut splits = splits.filter(|&(_, mark, after)| !is_apostrophe(mark, after));
    // Between straight quotes, curly ones are text.
    let straight = splits.clone().find(|&(_, mark, _)| opener == '"' && mark == "\"");
    straight.or_else(|| splits.next()).map(|(inside, _, rest)| (inside, rest))
}
