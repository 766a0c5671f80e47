//! Formulas on one line: those of Word, those of LibreOffice (MathML), and Word's older EQ fields.

use super::symbols::Height;
use super::xml::Element;

/// In parentheses, unless it is one number or name.
fn grouped(text: String) -> String {
    if text.chars().all(|c| c.is_alphanumeric() || c == '.') { text } else { format!("({text})") }
}

fn script(text: String, height: Height) -> String {
    let sign = if height == Height::Raised { '^' } else { '_' };
    let forms: Option<String> = text.chars().map(|c| height.form_of(c)).collect();
    forms.unwrap_or_else(|| format!("{sign}{}", grouped(text)))
}

fn fraction(above: String, below: String) -> String {
    format!("{}/{}", grouped(above), grouped(below))
}

fn root(degree: String, base: String) -> String {
    format!("{}√{}", script(degree, Height::Raised), grouped(base))
}

pub(super) fn of_word(element: Element<'_>) -> String {
    let part = |name| element.child(name).map(of_word).unwrap_or_default();
    let sign = |name, usual| {
        let settings = element.children().find(|child| child.name.ends_with("Pr"));
        settings.and_then(|settings| settings.value(name)).unwrap_or(usual)
    };
    let each = |name| element.children().filter(move |child| child.name == name).map(of_word).collect::<Vec<_>>();
    let scripts = || script(part("sub"), Height::Lowered) + &script(part("sup"), Height::Raised);
    match element.name {
        "t" => element.text(),
        "f" => fraction(part("num"), part("den")),
        "sSub" | "sSup" | "sSubSup" => part("e") + &scripts(),
        "sPre" => scripts() + &part("e"),
        "rad" => root(part("deg"), part("e")),
        "nary" => format!("{}{} {}", sign("chr", "∫"), scripts(), part("e")),
        "d" => format!("{}{}{}", sign("begChr", "("), each("e").join(sign("sepChr", "|")), sign("endChr", ")")),
        "func" => format!("{} {}", part("fName"), part("e")),
        "limLow" => part("e") + &script(part("lim"), Height::Lowered),
        "limUpp" => part("e") + &script(part("lim"), Height::Raised),
        "m" => each("mr").join("; "),
        "mr" | "eqArr" => each("e").join(", "),
        "del" => String::new(),
        _ => element.children().map(of_word).collect(),
    }
}

pub(super) fn of_math_ml(element: Element<'_>) -> String {
    if matches!(element.name, "mi" | "mn" | "mo" | "mtext" | "ms") {
        return element.text().trim().to_owned();
    }
    let mut parts = element.children().filter(|child| !child.name.starts_with("annotation")).map(of_math_ml);
    let mut next = || parts.next().unwrap_or_default();
    match element.name {
        "mfrac" => fraction(next(), next()),
        "msup" | "mover" => next() + &script(next(), Height::Raised),
        "msub" | "munder" => next() + &script(next(), Height::Lowered),
        "msubsup" | "munderover" => next() + &script(next(), Height::Lowered) + &script(next(), Height::Raised),
        "mroot" => {
            let base = next();
            root(next(), base)
        }
        "msqrt" => root(String::new(), parts.collect()),
        "mfenced" => format!("({})", parts.collect::<Vec<_>>().join(", ")),
        "mtable" => parts.collect::<Vec<_>>().join("; "),
        "mtr" => parts.collect::<Vec<_>>().join(", "),
        _ => parts.collect(),
    }
}

/// What `EQ \f(1,2)` shows, or the base of a phonetic guide such as `EQ \o\ad(\s\up 11(dēng),灯)`.
pub(super) fn of_field(instruction: &str) -> String {
    let Some((switches, rest)) = instruction.split_once('(') else { return String::new() };
    let mut arguments = vec![String::new()];
    let mut depth = 0_usize;
    let mut is_in_switch = false;
    for c in rest.rsplit_once(')').map_or(rest, |(inside, _)| inside).chars() {
        is_in_switch = c == '\\' || is_in_switch && c != '(';
        match c {
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            ',' | ';' if depth == 0 => arguments.push(String::new()),
            _ if is_in_switch => {}
            _ => arguments.last_mut().expect("it starts with one").push(c),
        }
    }
    // Only a guide names its font or its place; other overlays, such as two lines in one, show every part.
    let is_guide = switches.contains("jc") || switches.contains("\\ac");
    match arguments.as_slice() {
        [above, below] if switches.trim_end().ends_with("\\f") => fraction(above.clone(), below.clone()),
        [.., base] if is_guide || rest.contains("\\up") && !rest.contains("\\do") => base.clone(),
        _ => arguments.concat(),
    }
}
