//! Characters that a document stores as other ones: those of symbol fonts, and raised or lowered digits.

/// The Symbol font from 0x20 and from 0xa0.
const SYMBOL: [&str; 2] = [
    " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
    "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪ ⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭",
];

/// Mostly what Word makes of `:)` and `-->`.
const WINGDINGS: [(u8, char); 12] = [
    (0x20, ' '),
    (0x4a, '☺'),
    (0x4b, '😐'),
    (0x4c, '☹'),
    (0xdf, '←'),
    (0xe0, '→'),
    (0xe7, '⇐'),
    (0xe8, '⇒'),
    (0xf3, '⇔'),
    (0xab, '★'),
    (0xfb, '✗'),
    (0xfc, '✓'),
];

/// Whether the font draws other things than the characters that it is given.
pub(super) fn is_symbol_font(font: &str) -> bool {
    font == "Symbol" || font.starts_with("Wingdings") || font == "Webdings"
}

/// What a symbol font draws for this character, unless only that font can draw it.
pub(super) fn drawn(font: &str, c: char) -> Option<char> {
    let code = match u32::from(c) {
        code @ (0x20..=0xff | 0xf020..=0xf0ff) => code as u8,
        0xe000..=0xf8ff => return None,
        _ => return Some(c),
    };
    match (font, code) {
        ("Symbol", ..0x80) => SYMBOL[0].chars().nth(usize::from(code - 0x20)),
        ("Symbol", 0xa0..) => SYMBOL[1].chars().nth(usize::from(code - 0xa0)),
        ("Wingdings", _) => WINGDINGS.into_iter().find(|known| known.0 == code).map(|known| known.1),
        _ => None,
    }
}

/// Where text stands against the line.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Height {
    #[default]
    Level,
    Raised,
    Lowered,
}

impl Height {
    /// The digit or sign at this height, so that 10² is not read as 102. Letters have no such forms.
    pub(super) fn form_of(self, c: char) -> Option<char> {
        let forms = match self {
            Self::Level => return None,
            Self::Raised => "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻",
            Self::Lowered => "₀₁₂₃₄₅₆₇₈₉₊₋",
        };
        forms.chars().nth("0123456789+-".find(c)?)
    }
}

/// The text as the editor shows it, and whether a symbol had to be left out.
pub(super) fn as_shown(text: &str, font: Option<&str>, height: Height) -> (String, bool) {
    let font = font.filter(|font| is_symbol_font(font));
    let mut shown = String::with_capacity(text.len());
    let mut lacks_symbol = false;
    for c in text.chars() {
        match font.map_or(Some(c), |font| drawn(font, c)) {
            Some(c) => shown.push(height.form_of(c).unwrap_or(c)),
            None => lacks_symbol = true,
        }
    }
    (shown, lacks_symbol)
}
