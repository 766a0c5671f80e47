//! Characters that every reader treats alike.

/// Stands in a paragraph's text where a picture or sound is.
pub(crate) const MEDIA_MARK: char = '\u{fffc}';

pub(crate) fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}')
}

pub(crate) fn trim(text: &str) -> &str {
    text.trim_matches(is_space)
}

/// A name as it is compared: trimmed, with every kind of space made a plain one.
#[cfg(feature = "vnast")]
pub(crate) fn clean_name(text: &str) -> String {
    trim(text).replace(is_space, " ")
}

/// The first words of a paragraph, by which a writer can find it.
pub(crate) fn excerpt(characters: impl Iterator<Item = char>) -> String {
    const WIDTH: usize = 36;
    let (mut excerpt, mut width) = (String::new(), 0);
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
