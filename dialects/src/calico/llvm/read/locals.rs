//! The names inside one function. Values and blocks share them.

use hashbrown::HashMap;
use irloom::prelude::*;

use super::scanner::{LocalName, Scanner};

#[derive(Clone, Copy, Default)]
pub(super) enum Local {
    #[default]
    Unseen,
    Item(Item, Type),
    Block(Block),
    /// Used, but not yet defined.
    AwaitedValue(Value, Type),
    AwaitedBlock(Block),
}

#[derive(Default)]
pub(super) struct Locals<'t> {
    numbered: Vec<Local>,
    others: HashMap<LocalName<'t>, Local>,
    /// The number that the next unnamed value or block has.
    next_number: u32,
    /// Each name that was used before its definition, and where.
    pub(super) awaited: Vec<(LocalName<'t>, Scanner<'t>)>,
}

/// Numbers from this one on are hashed, so that a stray one cannot fill the memory.
const MAX_TABLE: u32 = 1 << 16;

impl<'t> Locals<'t> {
    pub(super) fn clear(&mut self) {
        self.numbered.clear();
        self.others = HashMap::new();
        self.next_number = 0;
    }

    /// The name that was written, or else the next number.
    #[inline]
    pub(super) fn or_next(&self, name: Option<LocalName<'t>>) -> LocalName<'t> {
        name.unwrap_or(LocalName::Number(self.next_number))
    }

    #[inline(always)]
    pub(super) fn slot(&mut self, name: LocalName<'t>) -> &mut Local {
        match name {
            LocalName::Number(number @ ..MAX_TABLE) => {
                if number as usize >= self.numbered.len() {
                    self.make_room(number as usize);
                }
                &mut self.numbered[number as usize]
            }
            _ => self.hashed(name),
        }
    }

    #[cold]
    fn make_room(&mut self, number: usize) {
        self.numbered.resize(number + 64, Local::Unseen);
    }

    #[inline(never)]
    fn hashed(&mut self, name: LocalName<'t>) -> &mut Local {
        self.others.entry(name).or_default()
    }

    /// Returns what the name stood for before.
    #[inline]
    pub(super) fn define(&mut self, name: LocalName<'t>, local: Local) -> Local {
        if let LocalName::Number(number) = name {
            self.next_number = number.saturating_add(1);
        }
        std::mem::replace(self.slot(name), local)
    }
}
