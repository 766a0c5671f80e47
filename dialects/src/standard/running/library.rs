//! What a program finds when it starts: the functions that print, and the content of its globals.

use irloom::builtin::{DenseElements, MemRef};
use irloom::prelude::*;
use irloom::{Signedness, TypeKind};

use super::super::func::Func;
use super::super::scalar::{Format, Scalar};
use super::super::vector::Punctuation;

/// How a number is printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    /// In decimal, with a sign.
    Signed,
    /// In decimal.
    Unsigned,
    /// As the byte that it is.
    Character,
    /// As C's `%g` does.
    Float,
}

impl Notation {
    /// That of `vector.print` for this type.
    ///
    /// # Errors
    /// If it is no float or integer of up to 64 bits.
    pub fn of(context: &Context, ty: Type) -> Result<Self, Diagnostic> {
        let format = Format::of(context, ty).filter(|format| format.width() <= 64);
        ensure!(format.is_some(), "only numbers of up to 64 bits can be printed, not `{}`", ty.display(context));
        Ok(match ty.kind(context) {
            TypeKind::Index | TypeKind::Int(1, _) | TypeKind::Int(_, Signedness::Unsigned) => Self::Unsigned,
            TypeKind::Int(..) => Self::Signed,
            _ => Self::Float,
        })
    }
}

/// A function that a program for `mlir-runner` declares, and expects to be there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LibraryFunction {
    /// `printNewline`, `printComma`, `printOpen` or `printClose`.
    PrintPunctuation(Punctuation),
    /// `printI64`, `printF32` and their like.
    PrintNumber(Notation),
    /// `printMemrefF32`, `printMemref1dI32`, `printMemrefShapeF64` and their like.
    PrintMemRef {
        /// The word or two that it begins with.
        title: &'static str,
        /// `None` if it prints only the shape.
        elements: Option<Notation>,
    },
}

impl LibraryFunction {
    /// The one that `function` declares, by its name and its signature.
    pub fn of(ir: &Ir, function: Func) -> Option<Self> {
        let (name, (inputs, results)) = (function.sym_name.get(ir).text(ir), function.signature(ir));
        let name = name.strip_prefix("print").filter(|_| function.body.entry(ir).is_none() && results.is_empty())?;
        let is_named_after = |suffix: &str, ty: Type| match suffix {
            "Ind" => ty == Type::INDEX,
            "I64" | "U64" => Format::of(ir, ty) == Some(Format::Int(64)),
            _ => suffix.to_lowercase() == ty.display(ir),
        };
        let notation = |suffix: &str, ty: Type| match suffix {
            _ if !is_named_after(suffix, ty) => None,
            "I64" => Some(Notation::Signed),
            "U64" => Some(Notation::Unsigned),
            "I8" => Some(Notation::Character),
            _ => Notation::of(ir, ty).ok(),
        };
        Some(match (name, inputs) {
            ("Newline", []) => Self::PrintPunctuation(Punctuation::Newline),
            ("Comma", []) => Self::PrintPunctuation(Punctuation::Comma),
            ("Open", []) => Self::PrintPunctuation(Punctuation::Open),
            ("Close", []) => Self::PrintPunctuation(Punctuation::Close),
            ("I64" | "U64" | "F16" | "BF16" | "F32" | "F64", &[ty]) => Self::PrintNumber(notation(name, ty)?),
            (_, &[ty]) => {
                let (name, memref) = (name.strip_prefix("Memref")?, ty.get::<MemRef>(ir)?);
                let (title, suffix) = match &memref.shape {
                    Some(shape) => ("Memref", name.strip_prefix(&format!("{}d", shape.len()))?),
                    None => ("Unranked Memref", name.strip_prefix("Shape").unwrap_or(name)),
                };
                let elements = notation(suffix, memref.element)?;
                Self::PrintMemRef { title, elements: (!name.starts_with("Shape")).then_some(elements) }
            }
            _ => return None,
        })
    }
}

/// The numbers of a global's initial value: one for each element, or one for all.
///
/// # Errors
/// If it is no `dense<...>` of numbers that have a [`Format`].
pub fn initial_elements(context: &Context, constant: Attribute) -> Result<Vec<Scalar>, Diagnostic> {
    let numbers = |elements: DenseElements| {
        elements.values.into_iter().map(|value| Scalar::from_constant(context, value)).collect::<Option<Vec<_>>>()
    };
    let numbers = DenseElements::of(context, constant)?.and_then(numbers);
    numbers.ok_or_else(|| "a global must start with `dense<...>` of integers, `f16`, `bf16`, `f32` or `f64`".into())
}
