//! The words that mean something in every dialect.

use crate::core::definition::{OpDef, ParamDef};
use crate::core::{Signedness, Type};

/// MLIR's types with parameters.
pub(crate) const SHAPED: [&str; 5] = ["tensor", "memref", "vector", "complex", "tuple"];

/// The builtin type that is this one word. The inner `None` is for MLIR's other floats, kept as text.
pub(crate) fn scalar_type(word: &str) -> Option<Option<Type>> {
    match word {
        "i32" => return Some(Some(Type::I32)),
        "i64" => return Some(Some(Type::I64)),
        _ => {}
    }
    let int = |prefix: &str, signedness| {
        let digits = word.strip_prefix(prefix)?;
        digits.parse().ok().filter(|&width| width <= Type::MAX_INT_WIDTH).map(|width| Type::int_with(width, signedness))
    };
    let modelled = int("i", Signedness::Signless).or_else(|| match word {
        "f32" => Some(Type::F32),
        "f64" => Some(Type::F64),
        "index" => Some(Type::INDEX),
        "none" => Some(Type::NONE),
        "decimal" => Some(Type::DECIMAL),
        _ => int("si", Signedness::Signed).or_else(|| int("ui", Signedness::Unsigned)),
    });
    let is_other_float = || {
        matches!(word, "f16" | "bf16" | "tf32" | "f80" | "f128")
            || ["f4E", "f6E", "f8E"].iter().any(|prefix| word.starts_with(prefix))
    };
    modelled.map(Some).or_else(|| is_other_float().then_some(None))
}

/// Whether a dialect's type or attribute must keep its prefix, since the bare word means something else.
pub(crate) fn is_reserved(word: &str) -> bool {
    scalar_type(word).is_some()
        || SHAPED.contains(&word)
        || matches!(word, "true" | "false" | "unit" | "text" | "asset" | "loc" | "distinct" | "attributes")
}

/// The dialect whose short names hold in an op: its own, or for `builtin` and unknown ops the one around it.
pub(crate) fn dialect_inside(definition: Option<&'static OpDef>, outer: &'static str) -> &'static str {
    definition.map(OpDef::dialect).filter(|&dialect| dialect != "builtin").unwrap_or(outer)
}

/// Whether this is how a block without a name is printed: `bb7`.
pub(crate) fn is_block_number(label: &[u8]) -> bool {
    label.strip_prefix(b"bb").is_some_and(|number| !number.is_empty() && number.iter().all(u8::is_ascii_digit))
}

/// The dialect whose short names hold between the `<` and `>` of a type or attribute. For MLIR's own there is none.
pub(crate) fn dialect_of_parameters(definition: &ParamDef) -> &'static str {
    Some(definition.dialect()).filter(|&dialect| dialect != "builtin").unwrap_or_default()
}
