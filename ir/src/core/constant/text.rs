use std::fmt;
use std::str::FromStr;

/// A line of text whose stretches have styles.
///
/// Neighbouring spans always differ in style and none is empty, so equal lines compare equal.
///
/// ```
/// use irloom::{Style, Text};
///
/// let mut line = Text::from("Run, ");
/// line.push("now", Style::PLAIN.with_bold(true));
/// assert_eq!((line.plain().as_str(), line.spans().len()), ("Run, now", 2));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Text {
    spans: Vec<Span>,
}

/// A stretch of [`Text`] in one style.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Span {
    /// The characters.
    pub text: String,
    /// How they look.
    pub style: Style,
}

/// How a [`Span`] looks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Style {
    /// Bold.
    pub bold: bool,
    /// Italic.
    pub italic: bool,
    /// The colour of the characters.
    pub color: Option<Color>,
    /// The colour behind them.
    pub highlight: Option<Color>,
}

/// Red, green, blue and opacity. Its text is `#rrggbb`, or `#rrggbbaa` if it is not opaque.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Color(pub [u8; 4]);

impl Text {
    /// An empty line.
    pub fn new() -> Self {
        Self::default()
    }

    /// Appends `text` in `style`.
    pub fn push(&mut self, text: &str, style: Style) {
        match self.spans.last_mut() {
            _ if text.is_empty() => {}
            Some(last) if last.style == style => last.text.push_str(text),
            _ => self.spans.push(Span { text: text.to_owned(), style }),
        }
    }

    /// Appends another line.
    pub fn append(&mut self, other: &Text) {
        other.spans.iter().for_each(|span| self.push(&span.text, span.style));
    }

    /// The stretches, in order.
    pub fn spans(&self) -> &[Span] {
        &self.spans
    }

    /// Whether there are no characters.
    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    /// The characters, without styles.
    pub fn plain(&self) -> String {
        self.spans.iter().map(|span| span.text.as_str()).collect()
    }

    /// The part that has these byte offsets in [`Text::plain`], with its styles.
    ///
    /// # Panics
    /// If an offset falls inside a character.
    #[must_use]
    pub fn slice(&self, range: std::ops::Range<usize>) -> Text {
        let mut part = Text::new();
        let mut start = 0;
        for Span { text, style } in &self.spans {
            let clamp = |offset: usize| offset.saturating_sub(start).min(text.len());
            part.push(&text[clamp(range.start)..clamp(range.end.max(range.start))], *style);
            start += text.len();
        }
        part
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        let mut line = Self::new();
        line.push(text, Style::PLAIN);
        line
    }
}

impl Style {
    /// No styling.
    pub const PLAIN: Style = Style { bold: false, italic: false, color: None, highlight: None };

    /// This style, bold or not.
    #[must_use]
    pub const fn with_bold(self, bold: bool) -> Self {
        Self { bold, ..self }
    }

    /// This style, italic or not.
    #[must_use]
    pub const fn with_italic(self, italic: bool) -> Self {
        Self { italic, ..self }
    }

    /// This style in another colour.
    #[must_use]
    pub const fn with_color(self, color: Option<Color>) -> Self {
        Self { color, ..self }
    }

    /// This style with another highlight.
    #[must_use]
    pub const fn with_highlight(self, highlight: Option<Color>) -> Self {
        Self { highlight, ..self }
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let channels = if self.0[3] == u8::MAX { &self.0[..3] } else { &self.0 };
        f.write_str("#")?;
        channels.iter().try_for_each(|channel| write!(f, "{channel:02x}"))
    }
}

impl FromStr for Color {
    type Err = crate::core::Diagnostic;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let digits = text.strip_prefix('#').filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
        match digits.and_then(|digits| Some((digits.len(), u32::from_str_radix(digits, 16).ok()?))) {
            Some((6, value)) => Ok(Self((value << 8 | 0xff).to_be_bytes())),
            Some((8, value)) => Ok(Self(value.to_be_bytes())),
            _ => Err(format!("`{text}` is no colour; write #rrggbb or #rrggbbaa").into()),
        }
    }
}
