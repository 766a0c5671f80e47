//! Writers' names as Ren'Py identifiers. A transcript calls things by these, whichever player makes it.

use std::collections::{HashMap, HashSet};

use pinyin::ToPinyin;

/// The words that Ren'Py's parser never takes for a name.
const KEYWORDS: &str = "as at behind call expression hide if in image init jump menu onlayer python return scene show transform while with zorder";

/// Python's and Ren'Py's keywords, built-in names, statements, labels and images, and our own support names.
const RESERVED: &str = include_str!("reserved_names.txt");

/// The pieces of a name: the pinyin of each Han character, and each run of other characters made safe.
fn pieces(name: &str) -> Vec<(String, bool)> {
    let mut pieces: Vec<(String, bool)> = Vec::new();
    for c in name.chars() {
        if let Some(syllable) = c.to_pinyin() {
            pieces.push((syllable.plain().replace('ü', "v").replace(|c: char| !c.is_ascii(), "e"), true));
            continue;
        }
        if pieces.last().is_none_or(|&(_, is_han)| is_han) {
            pieces.push((String::new(), false));
        }
        let Some((run, _)) = pieces.last_mut() else { continue };
        match c {
            _ if c.is_ascii_alphanumeric() => run.push(c),
            _ if !c.is_ascii() => run.push_str(&format!("{:#x}", u32::from(c))),
            _ if run.ends_with('_') => {}
            _ => run.push('_'),
        }
    }
    pieces
}

fn starting_with_letter(identifier: String) -> String {
    if identifier.starts_with(|c: char| c.is_ascii_alphabetic()) { identifier } else { format!("n_{identifier}") }
}

/// `提问_b0` gives `TiWen_B0`. An ASCII name keeps its case.
pub(crate) fn identifier(name: &str) -> String {
    let capitalized = |piece: String| {
        let mut follows_letter = false;
        let recase = |c: char| {
            if std::mem::replace(&mut follows_letter, c.is_ascii_alphabetic()) {
                c.to_ascii_lowercase()
            } else {
                c.to_ascii_uppercase()
            }
        };
        piece.chars().map(recase).collect()
    };
    let pieces = pieces(name).into_iter().map(|(piece, _)| if name.is_ascii() { piece } else { capitalized(piece) });
    starting_with_letter(pieces.collect())
}

/// `苏语涵` gives `syh`.
pub(crate) fn initials(name: &str) -> String {
    let pieces = pieces(name);
    starting_with_letter(pieces.iter().map(|(piece, is_han)| if *is_han { &piece[..1] } else { piece }).collect())
}

pub(crate) fn is_identifier(word: &str) -> bool {
    let is_word = !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    is_word && !word.starts_with(|c: char| c.is_ascii_digit()) && !KEYWORDS.split(' ').any(|keyword| keyword == word)
}

/// A set of names in which none repeats.
#[derive(Default)]
pub(crate) struct Names {
    taken: HashSet<String>,
    /// For each wanted name, the next number to try.
    numbers: HashMap<String, usize>,
    first_number: usize,
    ignores_case: bool,
}

impl Names {
    fn without(words: &str) -> Self {
        Self { taken: words.split_whitespace().map(str::to_owned).collect(), first_number: 1, ..Self::default() }
    }

    /// For functions, characters and images.
    pub(crate) fn global() -> Self {
        Self::without(RESERVED)
    }

    /// For a function's labels, or the states that follow one part of an image's name.
    pub(crate) fn local() -> Self {
        Self::without(KEYWORDS)
    }

    /// For the files of one folder, on any system.
    pub(crate) fn files(reserved: &str) -> Self {
        let devices = "con prn aux nul com1 com2 com3 com4 lpt1 lpt2 lpt3";
        Self { first_number: 0, ignores_case: true, ..Self::without(&format!("{reserved} {devices}")) }
    }

    pub(crate) fn claim(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while !self.taken.insert(if self.ignores_case { name.to_lowercase() } else { name.clone() }) {
            let number = self.numbers.entry(wanted.to_owned()).or_insert(self.first_number);
            name = format!("{wanted}_{number}");
            *number += 1;
        }
        name
    }
}
