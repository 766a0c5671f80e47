//! What the look of a page means in a game: its colours and its margins.

use irloom::Color;

/// How bright the eye finds it, from 0 to 1.
fn luminance(color: Color) -> f32 {
    let [red, green, blue, _] = color.0.map(|channel| (f32::from(channel) / 255.0).powf(2.2));
    0.2126 * red + 0.7152 * green + 0.0722 * blue
}

fn is_grey(color: Color) -> bool {
    let [red, green, blue, _] = color.0;
    red.max(green).max(blue) - red.min(green).min(blue) < 24
}

/// A text colour, unless it is the page's own ink or would be too dark for a dialogue box.
pub(super) fn ink(color: Option<Color>) -> Option<Color> {
    color.filter(|&color| luminance(color) > if is_grey(color) { 0.19 } else { 0.09 })
}

/// A background colour that the eye sees. Pasted text brings a near-white one along; the lightest grey of Word's
/// palette, `#f2f2f2`, counts.
pub(super) fn shade(color: Option<Color>) -> Option<Color> {
    color.filter(|color| color.0[3] > 0 && color.0[..3].iter().any(|&channel| channel < 0xf3))
}

/// The colour of a pattern that puts `ink` on this percentage of `paper`.
pub(super) fn blend(paper: Color, ink: Color, percent: u16) -> Color {
    Color(
        [0, 1, 2, 3]
            .map(|at| ((u16::from(paper.0[at]) * (100 - percent) + u16::from(ink.0[at]) * percent) / 100) as u8),
    )
}

/// A length such as `2cm` in eighths of an inch.
pub(super) fn eighths(length: &str) -> Option<i64> {
    let (number, unit) = length.split_at(length.find(|c: char| c.is_ascii_alphabetic())?);
    let per_inch = [("in", 1.0), ("cm", 2.54), ("mm", 25.4), ("pt", 72.0), ("pc", 6.0), ("pi", 6.0), ("px", 96.0)];
    let (_, per_inch) = per_inch.into_iter().find(|known| known.0 == unit)?;
    Some((number.parse::<f64>().ok()? / per_inch * 8.0).round() as i64)
}
