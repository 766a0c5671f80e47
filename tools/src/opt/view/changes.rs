//! What a pass changed, line by line. A line is not changed by the mere renumbering of its values and blocks.

use imara_diff::{Algorithm, Diff, InternedInput};

use super::stage::{Changes, Lines, Stage};

/// A stage's lines, as they are compared.
struct Side<'s> {
    stage: &'s Stage,
    /// The number of links before each line, and then of all.
    first_links: Vec<usize>,
}

fn is_link(piece: &&str) -> bool {
    piece.starts_with(|class: char| class.is_ascii_uppercase())
}

impl<'s> Side<'s> {
    fn new(stage: &'s Stage, lines: &Lines) -> Self {
        let mut first_links = vec![0];
        for &line in &stage.lines {
            let count = lines.texts[line as usize].split('\n').filter(is_link).count();
            first_links.push(first_links[first_links.len() - 1] + count);
        }
        Self { stage, first_links }
    }

    fn without_numbers(&self, lines: &Lines) -> impl Iterator<Item = String> {
        fn unnumbered(piece: &str) -> &str {
            let stem = piece.trim_end_matches(|digit: char| digit.is_ascii_digit());
            if matches!(stem, "V%" | "B^bb") { stem } else { piece }
        }
        self.stage.lines.iter().map(|&line| lines.texts[line as usize].split('\n').map(unnumbered).collect())
    }

    /// Where each name on a line is defined: the line, and the position among its links.
    fn definitions(&self, line: usize) -> impl Iterator<Item = (usize, usize)> {
        (self.first_links[line]..self.first_links[line + 1]).map(|link| {
            let definition = (link as i64 - i64::from(self.stage.links[link])) as usize;
            let line = self.first_links.partition_point(|&first| first <= definition) - 1;
            (line, definition - self.first_links[line])
        })
    }
}

pub(super) fn between(before: &Stage, after: &Stage, lines: &Lines) -> Changes {
    let old = Side::new(before, lines);
    let new = Side::new(after, lines);
    let mut input = InternedInput::default();
    input.update_before(old.without_numbers(lines));
    input.update_after(new.without_numbers(lines));
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_no_heuristic(&input);
    let kept = (0..before.lines.len()).filter(|&line| !diff.is_removed(line as u32));
    let pairs: Vec<(usize, usize)> =
        kept.zip((0..after.lines.len()).filter(|&line| !diff.is_added(line as u32))).collect();
    // With other numbers, a line is the same only if its names are defined on lines that correspond.
    let is_same = |&(from, to): &(usize, usize)| {
        let corresponds = |(old, new): ((usize, usize), (usize, usize))| {
            old.1 == new.1 && pairs.binary_search(&(old.0, new.0)).is_ok()
        };
        before.lines[from] == after.lines[to] || old.definitions(from).zip(new.definitions(to)).all(corresponds)
    };
    let mut changes = Changes::default();
    let mut next = (0, 0);
    for (from, to) in pairs.iter().copied().filter(is_same).chain([(before.lines.len(), after.lines.len())]) {
        changes.removed.extend(before.lines[next.0..from].iter().map(|&line| [next.1, line as usize]));
        changes.added.extend(next.1..to);
        next = (from + 1, to + 1);
    }
    changes
}
