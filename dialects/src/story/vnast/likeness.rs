//! Telling a slip of the hand from another word. A report hangs on this, so it is stricter than a "did you mean".

use pinyin::ToPinyin;

use crate::story::common::names::folded;
use crate::story::common::prose::is_han;

/// Without a bound, a script with many names and many mistakes would take quadratic time.
const MOST_CANDIDATES: usize = 500;
const LONGEST_NAME: usize = 200;

/// The known word that this one is a near miss of.
pub(crate) fn near_miss<'k>(word: &str, known: impl IntoIterator<Item = &'k str>) -> Option<&'k str> {
    if word.len() > LONGEST_NAME {
        return None;
    }
    let word = folded(word);
    // No slip adds or drops more than two characters.
    let length = word.chars().count();
    let is_near = |known: &&str| known.len().abs_diff(word.len()) <= 6 && known.chars().count().abs_diff(length) <= 2;
    let candidates = known.into_iter().take(MOST_CANDIDATES).filter(is_near);
    let slips = candidates.filter_map(|known| Some((slip(&word, &folded(known))?, known)));
    slips.min_by_key(|&(distance, _)| distance).map(|(_, known)| known)
}

/// How far apart the two are, if one is likely to be meant for the other.
fn slip(word: &str, known: &str) -> Option<usize> {
    // Nor does it bring in more than two, unless it only sounds alike. This is far quicker to see than the distance.
    let is_far = || known.chars().filter(|&c| !word.contains(c)).nth(2).is_some() && !known.contains(is_han);
    if is_far() || word == known || without_counter(word) == without_counter(known) {
        return None;
    }
    let distance = strsim::osa_distance(word, known);
    let length = word.chars().count();
    let known_length = known.chars().count();
    let is_swap = distance == 1 && strsim::levenshtein(word, known) == 2;
    let is_slip = if known.contains(is_han) {
        // Chinese is typed by its sound, and names of two or three characters often differ in just one.
        let sounds =
            |text: &str| text.chars().map(|c| c.to_pinyin().map(|sound| sound.plain()).ok_or(c)).collect::<Vec<_>>();
        let is_long = known_length >= 4 || known_length == 3 && length == 2;
        length > 1 && sounds(word) == sounds(known) || is_swap || distance == 1 && is_long
    } else {
        match length.min(known_length) {
            0..=2 => false,
            3 => is_swap || distance == 1 && length != known_length,
            4..=7 => distance == 1,
            _ => distance <= 2,
        }
    };
    is_slip.then_some(distance)
}

/// `Guard 2`, `Guard B` and `路人乙` are other people than `Guard 1`.
fn without_counter(name: &str) -> &str {
    let name = name.trim_end_matches(|c: char| c.is_numeric() || "# 甲乙丙丁".contains(c));
    let before_letter = name.strip_suffix(|c: char| c.is_ascii_alphabetic());
    before_letter.filter(|rest| rest.ends_with(|c| c == ' ' || is_han(c))).map_or(name, str::trim_end)
}
