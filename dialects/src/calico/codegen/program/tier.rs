//! The choice between compiling quickly and running quickly.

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
