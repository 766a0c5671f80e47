//! The choices that code generation is given.

use irloom::{Context, Location, LocationKind, Source};

/// What code generation spends its time on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Tier {
    /// The least compile time.
    Fast,
    /// Fast code.
    #[default]
    Optimized,
}

impl std::str::FromStr for Tier {
    type Err = irloom::Diagnostic;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "fast" => Ok(Self::Fast),
            "optimized" => Ok(Self::Optimized),
            _ => Err("expected `fast` or `optimized`".into()),
        }
    }
}

impl std::fmt::Display for Tier {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Fast => "fast",
            Self::Optimized => "optimized",
        })
    }
}

/// Which functions get line tables, by which a debugger follows their source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DebugInfo {
    /// Those that come from a source file. A `.ll` file is none, so C has them if clang was given `-g`.
    #[default]
    Auto,
    /// All that have a place in some text.
    Always,
    /// None.
    Never,
}

impl DebugInfo {
    const NAMED: [(&str, Self); 3] = [("auto", Self::Auto), ("always", Self::Always), ("never", Self::Never)];

    /// The file, line and column that stand for a location in a line table.
    pub(crate) fn place(self, context: &Context, location: Location) -> Option<(Source, u32, u32)> {
        let LocationKind::Span { source, line, column, .. } = location.primary(context) else { return None };
        let name = source.name(context);
        let is_wanted = match self {
            // Text that is in no file has a name such as `<stdin>`.
            Self::Auto => !name.ends_with(".ll") && !name.starts_with('<'),
            Self::Always => true,
            Self::Never => false,
        };
        (is_wanted && !name.is_empty() && !name.contains('\0')).then_some((source, line, column))
    }
}

impl std::str::FromStr for DebugInfo {
    type Err = irloom::Diagnostic;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(Self::NAMED.iter().find(|named| named.0 == text).ok_or("expected `auto`, `always` or `never`")?.1)
    }
}

impl std::fmt::Display for DebugInfo {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(Self::NAMED[*self as usize].0)
    }
}

/// Where the code will run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Destination {
    Memory,
    Object,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Options {
    pub(crate) tier: Tier,
    pub(crate) debug_info: DebugInfo,
    /// The register allocator's work is checked. With debug assertions, as in tests, it always is.
    pub(crate) checks: bool,
}
