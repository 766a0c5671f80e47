//! Telling a line that an editor wrapped from the start of the next line of the story.

use unicode_width::UnicodeWidthStr;

use crate::story::common::prose::*;
use crate::story::common::text::trim;

/// A shorter line was not ended by an editor. Chinese has no capitals to go by, so the bar is lower.
const WRAPPED_WIDTH: usize = 40;
const WRAPPED_CHINESE_WIDTH: usize = 28;

/// No sentence ends in one of these.
const LEADING_WORDS: &str = "a an the and or but of to in on at by for from with into about after before between under than that as if when while because \
    my your his their our its is was were are had has";

/// The line breaks of one paragraph.
#[derive(Default)]
pub(super) struct Wrapping {
    /// The width of its longest line that went on in mid-sentence.
    width: usize,
    open_quotes: usize,
}

/// Whether it starts like `Mara:` or `old man (glad):`.
fn starts_with_name(line: &str) -> bool {
    let Some((head, rest)) = line.split_once(COLONS) else { return false };
    let is_time = head.ends_with(|c: char| c.is_ascii_digit()) && rest.starts_with(|c: char| c.is_ascii_digit());
    let name = head.split(OPENING_PARENTHESES).next().unwrap_or_default();
    let is_short = name.split_whitespace().count() <= 3 && name.chars().filter(|&c| is_han(c)).count() <= 7;
    is_short && !is_time && !rest.starts_with("//") && !name.contains([',', '，', '。'])
}

/// Whether it is like `JOAN` or `Aunt Vera (V.O.):`, which stand above their speech.
fn is_cue(line: &str) -> bool {
    let name = line.split(OPENING_PARENTHESES).next().unwrap_or_default();
    name.split_whitespace().count() <= 3
        && name.split_whitespace().all(|word| !word.starts_with(char::is_lowercase))
        && name.chars().filter(|&c| is_han(c)).count() <= 5
        && !name.ends_with(COMMAS)
}

impl Wrapping {
    /// Whether `next` goes on with `line`.
    pub(super) fn joins(&mut self, line: &str, next: &str) -> bool {
        let line = trim(line);
        let next = trim(next);
        self.open_quotes += line.matches(['“', '「', '[', '【']).count();
        self.open_quotes = self.open_quotes.saturating_sub(line.matches(['”', '」', ']', '】']).count());
        let width = line.width();
        let first_word = next.split_whitespace().next().unwrap_or_default();
        let is_mid_sentence = self.is_mid_sentence(line, next);
        if is_mid_sentence {
            self.width = self.width.max(width);
        } else {
            self.open_quotes = 0;
        }
        // A sentence may end just where a paragraph that is wrapped anyway runs out of room.
        let room = if first_word.starts_with(is_unspaced) { 2 } else { 1 + first_word.width() };
        let is_full = self.width >= WRAPPED_WIDTH && width + room > self.width && width <= self.width + 10;
        let starts_anew =
            starts_with_name(next) || next.starts_with(['"', '“', '「', '[', '【']) || line.ends_with(CLOSING_BRACKETS);
        is_mid_sentence || is_full && !starts_anew
    }

    fn is_mid_sentence(&self, line: &str, next: &str) -> bool {
        let is_marked_off = line.ends_with(CLOSING_BRACKETS) || next.starts_with(OPENING_BRACKETS);
        let is_item = next.starts_with("* ") || next.starts_with("- ") || next.starts_with("+ ");
        if line.is_empty() || next.is_empty() || is_marked_off || is_item {
            return false;
        }
        let is_abbreviated = line.strip_suffix('.').is_some_and(ends_in_abbreviation);
        let has_ended = ends_in_stop(line) && !is_abbreviated;
        let is_lower = next.starts_with(char::is_lowercase);
        if starts_with_name(next) {
            return is_lower && !has_ended && line.width() >= WRAPPED_WIDTH;
        }
        if self.open_quotes > 0 && next.contains(['”', '」', ']', '】'])
            || next.starts_with(['，', '。', '？', '！', '；', '、'])
        {
            return true;
        }
        if is_cue(line) {
            return false;
        }
        if is_lower {
            return !has_ended || line.ends_with(CLOSERS) || line.ends_with('…') || line.ends_with("...");
        }
        if has_ended || line.ends_with(CLOSERS) || line.ends_with([':', '：', '—', '~', '～']) {
            return false;
        }
        let last_word = line.rsplit(' ').next().unwrap_or_default();
        let is_long = line.width() >= if line.ends_with(is_han) { WRAPPED_CHINESE_WIDTH } else { WRAPPED_WIDTH };
        let is_wrapped = self.width > 0;
        is_long
            || is_wrapped
            || is_abbreviated
            || line.ends_with([',', '，', '、', ';', '；'])
            || is_among(last_word, LEADING_WORDS)
    }
}
