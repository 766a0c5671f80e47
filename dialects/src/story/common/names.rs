//! Looking up the names that a writer gives, in any letter case.

use std::collections::{BTreeSet, HashMap};

/// The readers know this command, since what follows it is code and not prose.
pub(crate) const CODE_COMMAND: &str = "ASM/内嵌汇编/內嵌匯編";

/// The commands that hold a formula. The readers know these too, since `*` and `<` in them are no markup.
pub(crate) const DECLARE_COMMAND: &str = "DeclVariable/声明变量/聲明變量";
pub(crate) const SET_COMMAND: &str = "Set/设置/設置,設定";
pub(crate) const IF_COMMAND: &str = "If/如果";
pub(crate) const ELSE_IF_COMMAND: &str = "ElseIf,Elif/否则如果/否則如果";

/// A name without what a writer does not tell apart: letter case, and the shape of an apostrophe.
pub(crate) fn folded(name: &str) -> String {
    name.to_lowercase().replace('’', "'")
}

/// Things by name. Letter case counts only between names that differ in nothing else.
#[derive(Clone)]
pub(crate) struct NameTable<T> {
    entries: Vec<(String, T)>,
    exact: HashMap<String, usize>,
    /// Absent where several names fold alike.
    folded: HashMap<String, Option<usize>>,
    /// Each entry under its two [`sort_keys`].
    sorted: [BTreeSet<(String, usize)>; 2],
}

/// A name folded, forwards and backwards. A slip leaves the start or the end as it was, so one order keeps it near.
fn sort_keys(name: &str) -> [String; 2] {
    let forwards = folded(name);
    [forwards.chars().rev().collect(), forwards]
}

impl<T> Default for NameTable<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), exact: HashMap::new(), folded: HashMap::new(), sorted: Default::default() }
    }
}

impl<T> NameTable<T> {
    /// Adds a name, or gives a new meaning to one that is spelled exactly so.
    pub(crate) fn insert(&mut self, name: &str, value: T) {
        if let Some(&index) = self.exact.get(name) {
            self.entries[index].1 = value;
            return;
        }
        let index = self.entries.len();
        self.exact.insert(name.to_owned(), index);
        self.folded.entry(folded(name)).and_modify(|only| *only = None).or_insert(Some(index));
        for (sorted, key) in self.sorted.iter_mut().zip(sort_keys(name)) {
            sorted.insert((key, index));
        }
        self.entries.push((name.to_owned(), value));
    }

    pub(crate) fn has_exactly(&self, name: &str) -> bool {
        self.exact.contains_key(name)
    }

    /// The name as it was first given, and its meaning.
    pub(crate) fn entry(&self, name: &str) -> Option<(&str, &T)> {
        let index = self.exact.get(name).copied().or_else(|| *self.folded.get(&folded(name))?)?;
        let (name, value) = &self.entries[index];
        Some((name, value))
    }

    pub(crate) fn get(&self, name: &str) -> Option<&T> {
        self.entry(name).map(|(_, value)| value)
    }

    /// In the order in which they were added.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|(name, _)| name.as_str())
    }

    /// The names that `word` may be a slip for, in that order. Of very many it takes those that sort beside the word, since
    /// a script with many names and many mistakes would otherwise take quadratic time.
    pub(crate) fn names_near(&self, word: &str) -> impl Iterator<Item = &str> + use<'_, T> {
        const FEW: usize = 128;
        let mut indices = BTreeSet::new();
        if self.entries.len() <= FEW {
            indices.extend(0..self.entries.len());
        } else {
            for (sorted, key) in self.sorted.iter().zip(sort_keys(word)) {
                let place = (key, 0);
                let beside = sorted.range(..&place).rev().take(FEW / 4).chain(sorted.range(&place..).take(FEW / 4));
                indices.extend(beside.map(|&(_, index)| index));
            }
        }
        indices.into_iter().map(|index| self.entries[index].0.as_str())
    }
}

/// `wanted`, or else that with the lowest number from `first` on that makes it a new name.
pub(crate) fn numbered(wanted: &str, first: usize, mut is_taken: impl FnMut(&str) -> bool) -> String {
    let mut names = std::iter::once(wanted.to_owned()).chain((first..).map(|number| format!("{wanted}_{number}")));
    names.find(|name| !is_taken(name)).expect("there is no end to the numbers")
}
