//! The names of sections that mean something to a linker. The JIT and the interpreter give them the same meaning.

/// When the functions that a section lists are called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    /// Before `main`, from the first to the last.
    Start,
    /// At exit, from the last to the first.
    End,
}

impl Phase {
    /// That of a constructor or destructor that states none.
    const DEFAULT_PRIORITY: u32 = 65535;

    fn stem(self) -> &'static str {
        match self {
            Self::Start => ".init_array",
            Self::End => ".fini_array",
        }
    }

    /// The section that lists this phase's functions of one priority.
    pub(crate) fn section(self, priority: u32) -> String {
        if priority == Self::DEFAULT_PRIORITY { self.stem().into() } else { format!("{}.{priority:05}", self.stem()) }
    }

    /// Where a section stands among those of this phase, if it is one of them.
    pub(crate) fn rank(self, section: &str) -> Option<i64> {
        if self == Self::Start && section == ".preinit_array" {
            return Some(-1);
        }
        match section.strip_prefix(self.stem())? {
            "" => Some(i64::MAX),
            suffix => suffix.strip_prefix('.')?.parse::<u32>().ok().map(i64::from),
        }
    }
}

/// For `__start_NAME` and `__stop_NAME`, the section's name, and whether the symbol is its end.
pub(crate) fn section_bound(symbol: &[u8]) -> Option<(&str, bool)> {
    let symbol = str::from_utf8(symbol).ok()?;
    let start = symbol.strip_prefix("__start_").map(|name| (name, false));
    start.or_else(|| symbol.strip_prefix("__stop_").map(|name| (name, true)))
}

pub(super) fn check_section(section: Option<String>) -> Result<(), irloom::Diagnostic> {
    let is_name = |name: String| !name.is_empty() && !name.contains('\0');
    irloom::ensure!(section.is_none_or(is_name), "the name of a section cannot be empty or hold a zero byte");
    Ok(())
}
