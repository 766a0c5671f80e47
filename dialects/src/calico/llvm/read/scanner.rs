//! The words, names, numbers and punctuation of LLVM's text.

use std::borrow::Cow;

use irloom::{Context, Diagnostic, Location, Source, Type};

pub(super) type Read<T> = Result<T, Box<Diagnostic>>;

/// A place in the text, always at the start of a token.
#[derive(Clone, Copy)]
pub(super) struct Scanner<'t> {
    pub(super) context: &'t Context,
    source: Source,
    text: &'t str,
    position: usize,
    pub(super) line: u32,
    line_start: usize,
}

/// The name of a value or a block, still escaped.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum LocalName<'t> {
    Number(u32),
    Text(&'t str),
}

impl std::fmt::Display for LocalName<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Number(number) => write!(f, "%{number}"),
            Self::Text(text) => write!(f, "%{text}"),
        }
    }
}

pub(super) enum CommonType {
    Pointer,
    Other(Type),
}

#[inline]
fn is_name_byte(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0u8;
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | b'-');
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

impl<'t> Scanner<'t> {
    pub(super) fn new(context: &'t Context, source: Source, text: &'t str) -> Self {
        let mut scanner = Self { context, source, text, position: 0, line: 1, line_start: 0 };
        scanner.advance(0);
        scanner
    }

    /// The first token of each line that holds `word`.
    pub(super) fn lines_with(self, word: &'static str) -> impl Iterator<Item = Self> {
        let text = self.text.as_bytes();
        let mut line = 1;
        let mut line_start = 0;
        let mut line_end = 0;
        memchr::memmem::find_iter(text, word).filter_map(move |found| {
            if found < line_end {
                return None;
            }
            line += memchr::memchr_iter(b'\n', &text[line_start..found]).count() as u32;
            line_start = memchr::memrchr(b'\n', &text[..found]).map_or(0, |newline| newline + 1);
            line_end = memchr::memchr(b'\n', &text[found..]).map_or(text.len(), |rest| found + rest);
            let indent = text[line_start..].iter().position(|byte| !matches!(byte, b' ' | b'\t'))?;
            Some(Self { position: line_start + indent, line, line_start, ..self })
        })
    }

    #[inline(always)]
    fn rest(&self) -> &'t [u8] {
        &self.text.as_bytes()[self.position..]
    }

    /// Passes `count` bytes, and then white space and comments.
    #[inline(always)]
    fn advance(&mut self, count: usize) {
        self.position += count;
        match self.text.as_bytes().get(self.position..) {
            Some([b'!'..=b':' | b'<'.., ..]) => {}
            Some([b' ', b'!'..=b':' | b'<'.., ..]) => self.position += 1,
            _ => self.skip_space(),
        }
    }

    fn skip_space(&mut self) {
        if let [b'\n', b' ', b' ', b'!'..=b':' | b'<'.., ..] = self.rest() {
            self.line += 1;
            self.line_start = self.position + 1;
            self.position += 3;
            return;
        }
        loop {
            match self.peek() {
                // The comment after a label stands far to the right.
                b' ' if self.rest().starts_with(b"        ") => self.position += 8,
                b' ' | b'\t' | b'\r' => self.position += 1,
                b'\n' => {
                    self.position += 1;
                    self.line += 1;
                    self.line_start = self.position;
                }
                b';' => self.position += self.rest_of_line().len(),
                _ => return,
            }
        }
    }

    pub(super) fn whole_text(&self) -> &'t str {
        self.text
    }

    pub(super) fn rest_of_line(&self) -> &'t str {
        let rest = &self.text[self.position..];
        &rest[..memchr::memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len())]
    }

    pub(super) fn skip_line(&mut self) {
        self.advance(self.rest_of_line().len());
    }

    /// The next byte; 0 at the end.
    #[inline(always)]
    pub(super) fn peek(&self) -> u8 {
        self.text.as_bytes().get(self.position).copied().unwrap_or(0)
    }

    pub(super) fn at_end(&self) -> bool {
        self.position == self.text.len()
    }

    #[inline(always)]
    pub(super) fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        if found {
            self.advance(1);
        }
        found
    }

    /// Takes `text`, if the next bytes are exactly those. It is a short cut for the way that LLVM itself prints.
    #[inline(always)]
    pub(super) fn eat_exactly(&mut self, text: &str) -> bool {
        let found = self.rest().starts_with(text.as_bytes());
        if found {
            self.advance(text.len());
        }
        found
    }

    /// Takes one of the few types that most of a file consists of, if a comma or a value follows it.
    #[inline(always)]
    pub(super) fn eat_common_type(&mut self) -> Option<CommonType> {
        let (ty, length) = match self.rest() {
            [b'p', b't', b'r', ..] => (CommonType::Pointer, 3),
            [b'i', b'3', b'2', ..] => (CommonType::Other(Type::I32), 3),
            [b'i', b'6', b'4', ..] => (CommonType::Other(Type::I64), 3),
            [b'i', b'8', ..] => (CommonType::Other(Type::I8), 2),
            _ => return None,
        };
        match self.rest()[length..] {
            [b',', ..] => self.position += length,
            [b' ', b'%' | b'@' | b'0'..=b'9' | b'-' | b'n', ..] => self.position += length + 1,
            _ => return None,
        }
        Some(ty)
    }

    /// Takes a word of up to nine digits.
    #[inline(always)]
    pub(super) fn eat_small_number(&mut self) -> Option<u32> {
        let mut number = 0;
        for (length, &byte) in self.rest().iter().take(10).enumerate() {
            if byte.is_ascii_digit() {
                number = u32::wrapping_mul(number, 10).wrapping_add(u32::from(byte - b'0'));
            } else if length > 0 && !is_name_byte(byte) {
                self.advance(length);
                return Some(number);
            } else {
                break;
            }
        }
        None
    }

    /// `%name`.
    #[inline(always)]
    pub(super) fn local_name(&mut self) -> Read<LocalName<'t>> {
        self.sigil(b'%')?;
        self.bare_local_name()
    }

    #[inline(always)]
    fn bare_local_name(&mut self) -> Read<LocalName<'t>> {
        match self.eat_small_number() {
            Some(number) => Ok(LocalName::Number(number)),
            None => self.bare_name().map(LocalName::Text),
        }
    }

    /// Takes `name:`, if that comes next.
    pub(super) fn label(&mut self) -> Option<LocalName<'t>> {
        if self.peek() != b'"' && !is_name_byte(self.peek()) {
            return None;
        }
        let mut after = *self;
        let name = after.bare_local_name().ok()?;
        if !after.eat(b':') {
            return None;
        }
        *self = after;
        Some(name)
    }

    #[inline(always)]
    pub(super) fn expect(&mut self, byte: u8) -> Read<()> {
        if self.eat(byte) { Ok(()) } else { Err(self.expected(&format!("`{}`", char::from(byte)))) }
    }

    /// Takes a comma, unless it only leads to an alignment or metadata.
    #[inline]
    pub(super) fn eat_list_comma(&mut self) -> bool {
        if self.peek() != b',' {
            return false;
        }
        let mut after = *self;
        let continues = after.eat(b',')
            && after.peek() != b'!'
            && !(after.peek() == b'a' && matches!(after.peek_word(), "align" | "addrspace"));
        if continues {
            *self = after;
        }
        continues
    }

    #[inline]
    fn word_at(&self, start: usize) -> &'t str {
        let rest = &self.text.as_bytes()[start..];
        &self.text[start..start + rest.iter().position(|&byte| !is_name_byte(byte)).unwrap_or(rest.len())]
    }

    /// A keyword or a number; empty if something else comes next.
    #[inline]
    pub(super) fn peek_word(&self) -> &'t str {
        self.word_at(self.position)
    }

    #[inline]
    pub(super) fn word(&mut self) -> &'t str {
        let word = self.peek_word();
        self.advance(word.len());
        word
    }

    #[inline(always)]
    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        let found = self
            .rest()
            .strip_prefix(word.as_bytes())
            .is_some_and(|after| !after.first().is_some_and(|&byte| is_name_byte(byte)));
        if found {
            self.advance(word.len());
        }
        found
    }

    #[inline(always)]
    pub(super) fn expect_word(&mut self, word: &str) -> Read<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    pub(super) fn number<T: std::str::FromStr>(&mut self) -> Read<T> {
        let word = self.peek_word();
        let number = word.parse().map_err(|_| self.expected("a number that is in range"))?;
        self.advance(word.len());
        Ok(number)
    }

    /// A float's literal, whose exponent may hold a `+`.
    pub(super) fn float_literal(&mut self) -> &'t str {
        let rest = &self.text[self.position..];
        let literal = &rest[..rest.bytes().position(|byte| !is_name_byte(byte) && byte != b'+').unwrap_or(rest.len())];
        self.advance(literal.len());
        literal
    }

    /// `"..."`, still escaped and without its quotes.
    pub(super) fn raw_string(&mut self) -> Read<&'t str> {
        let rest = self.text[self.position..].strip_prefix('"').ok_or_else(|| self.expected("a string"))?;
        let length = memchr::memchr2(b'"', b'\n', rest.as_bytes()).filter(|&end| rest.as_bytes()[end] == b'"');
        let length = length.ok_or_else(|| self.error("this string is never closed"))?;
        self.advance(length + 2);
        Ok(&rest[..length])
    }

    /// A name after its `%`, `@` or `#`, still escaped.
    #[inline]
    pub(super) fn name(&mut self, sigil: u8) -> Read<&'t str> {
        self.sigil(sigil)?;
        self.bare_name()
    }

    #[inline(always)]
    fn sigil(&mut self, sigil: u8) -> Read<()> {
        if self.peek() != sigil {
            return Err(self.expected(&format!("a name that starts with `{}`", char::from(sigil))));
        }
        self.position += 1;
        Ok(())
    }

    #[inline]
    fn bare_name(&mut self) -> Read<&'t str> {
        match self.peek() {
            b'"' => self.raw_string(),
            byte if is_name_byte(byte) => Ok(self.word()),
            _ => Err(self.expected("a name")),
        }
    }

    /// Passes over `(...)`, if that comes next.
    pub(super) fn skip_parentheses(&mut self) -> Read<()> {
        let start = *self;
        let mut depth = usize::from(self.eat(b'('));
        while depth > 0 {
            match self.text[self.position..].chars().next() {
                None => return Err(start.error("this `(` is never closed")),
                Some('"') => _ = self.raw_string()?,
                Some(next) => {
                    depth = depth + usize::from(next == '(') - usize::from(next == ')');
                    self.advance(next.len_utf8());
                }
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn location(&self) -> Location {
        Location::span(self.context, self.source, self.line, (self.position - self.line_start + 1) as u32, 0)
    }

    fn token(&self) -> &'t str {
        let first = self.text[self.position..].chars().next().map_or(0, char::len_utf8);
        let rest = if matches!(self.peek(), b'%' | b'@' | b'#' | b'!') || is_name_byte(self.peek()) {
            self.word_at(self.position + 1).len()
        } else {
            0
        };
        &self.text[self.position..self.position + first + rest.min(80)]
    }

    #[cold]
    pub(super) fn error(&self, message: impl Into<String>) -> Box<Diagnostic> {
        let column = (self.position - self.line_start + 1) as u32;
        Box::new(Diagnostic::error(
            Location::span(self.context, self.source, self.line, column, self.token().len() as u32),
            message,
        ))
    }

    #[cold]
    pub(super) fn expected(&self, wanted: &str) -> Box<Diagnostic> {
        let found =
            if self.at_end() { "the end of the file".to_owned() } else { format!("`{}`", self.token().escape_debug()) };
        self.error(format!("expected {wanted}, but found {found}"))
    }

    /// An error for what is here, which is LLVM's but has no counterpart.
    #[cold]
    pub(super) fn refuse(&self) -> Box<Diagnostic> {
        self.refuse_as(&format!("`{}`", self.token()))
    }

    #[cold]
    pub(super) fn refuse_as(&self, what: &str) -> Box<Diagnostic> {
        self.error(format!("calico cannot represent {what}"))
    }
}

/// The bytes of a string or a quoted name.
pub(super) fn unescape(raw: &str) -> Cow<'_, [u8]> {
    if !raw.contains('\\') {
        return raw.as_bytes().into();
    }
    let mut bytes = Vec::with_capacity(raw.len());
    let mut rest = raw.as_bytes();
    let digit = |byte: u8| char::from(byte).to_digit(16).unwrap_or(0) as u8;
    while let [first, ..] = *rest {
        let (byte, length) = match *rest {
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                (digit(high) << 4 | digit(low), 3)
            }
            _ => (first, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    bytes.into()
}
