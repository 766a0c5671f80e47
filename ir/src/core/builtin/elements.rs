//! `dense<...>`: the elements of a tensor or vector.

use crate::core::constant::from_literal;
use crate::core::spelling::ConstantPrinter;
use crate::core::{Attribute, AttributeKind, Context, Diagnostic, Type, TypeKind};
use crate::ensure;

/// The numbers of a `dense<...>` constant.
///
/// The constant itself is kept as its text, so that megabytes of weights cost nothing until a pass asks for them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DenseElements {
    /// A tensor, vector or memref whose sizes are all known.
    pub ty: Type,
    /// Each element, the last index changing fastest; or just one, which stands for all.
    pub values: Vec<Attribute>,
}

impl DenseElements {
    /// Decodes a constant. `None` if it is no `dense<...>`, or its elements are neither integers nor floats.
    ///
    /// # Errors
    /// If the elements do not fit the type.
    pub fn of(context: &Context, constant: Attribute) -> Result<Option<Self>, Diagnostic> {
        let AttributeKind::Opaque(text) = constant.kind(context) else { return Ok(None) };
        let Some(text) = text.strip_prefix("dense<").and_then(|rest| rest.strip_suffix('>')) else { return Ok(None) };
        let ty = constant.ty(context);
        let sizes =
            ty.shaped(context).and_then(|shaped| Some((shaped.shape?, shaped.element_count()?, shaped.element)));
        let (shape, count, element) = sizes.ok_or("the type of `dense<...>` must be shaped, with every size known")?;
        let width = match element.kind(context) {
            TypeKind::Int(width, _) => width,
            TypeKind::Index => 64,
            _ => match element.float_width(context) {
                Some(width) => width,
                None => return Ok(None),
            },
        };
        let values = match text.trim() {
            "" => Vec::new(),
            hex if hex.starts_with('"') => from_bytes(context, hex, element, width, count)?,
            list if list.starts_with('[') => from_lists(context, list, element, shape)?,
            only => return Ok(Some(Self { ty, values: vec![number(context, only, element)?] })),
        };
        ensure!(
            values.len() as i64 == count || values.len() == 1,
            "this has {} elements, but its type has {count}",
            values.len()
        );
        Ok(Some(Self { ty, values }))
    }

    /// The element at this position, the last index changing fastest.
    pub fn get(&self, position: usize) -> Option<Attribute> {
        self.values.get(if self.values.len() == 1 { 0 } else { position }).copied()
    }

    /// The constant.
    pub fn to_attribute(&self, context: &Context) -> Attribute {
        let shape =
            self.ty.shaped(context).and_then(|shaped| shaped.shape).filter(|_| self.values.len() > 1).unwrap_or(&[]);
        // How many of the innermost lists begin or end at this position.
        let lists_at = |position: usize| {
            let lengths = shape
                .iter()
                .rev()
                .scan(1, |length, &size| Some(std::mem::replace(length, *length * size as usize) * size as usize));
            lengths.take_while(|&length| position.is_multiple_of(length)).count()
        };
        let mut printer = ConstantPrinter::new(context, true);
        printer.out.push_str("dense<");
        printer.list(self.values.iter().enumerate(), |printer, (position, &value)| {
            printer.out.push_str(&"[".repeat(lists_at(position)));
            printer.untyped_constant(value);
            printer.out.push_str(&"]".repeat(lists_at(position + 1)));
        });
        printer.out.push('>');
        Attribute::new(context, AttributeKind::Opaque(&printer.out), self.ty)
    }
}

fn number(context: &Context, text: &str, element: Type) -> Result<Attribute, Diagnostic> {
    match text {
        "true" | "false" if matches!(element.kind(context), TypeKind::Int(1, _)) => {
            Ok(Attribute::int(context, text == "true", element))
        }
        _ if text.starts_with(|first: char| first.is_ascii_digit() || first == '-') => {
            Ok(from_literal(context, text, Some(element))?)
        }
        _ => Err(format!("`{text}` is no `{}`", element.display(context)).into()),
    }
}

fn from_lists(context: &Context, text: &str, element: Type, shape: &[i64]) -> Result<Vec<Attribute>, Diagnostic> {
    let misshapen = || Diagnostic::from("these lists do not have the shape of their type");
    // How many items each open list has so far.
    let (mut lengths, mut values) = (Vec::<i64>::new(), Vec::new());
    for piece in text.split_inclusive(['[', ']', ',']) {
        let literal = piece.trim_end_matches(['[', ']', ',']).trim();
        if !literal.is_empty() {
            let is_innermost = lengths.len() == shape.len();
            *lengths.last_mut().filter(|_| is_innermost).ok_or_else(misshapen)? += 1;
            values.push(number(context, literal, element)?);
        }
        if piece.ends_with('[') {
            lengths.push(0);
        } else if piece.ends_with(']') {
            let length = lengths.pop();
            if length.is_none() || length != shape.get(lengths.len()).copied() {
                return Err(misshapen());
            }
            if let Some(outer) = lengths.last_mut() {
                *outer += 1;
            }
        }
    }
    Ok(values)
}

/// `"0x..."` holds each element's bytes, the least significant first. Booleans are packed eight to a byte.
fn from_bytes(
    context: &Context,
    text: &str,
    element: Type,
    width: u32,
    count: i64,
) -> Result<Vec<Attribute>, Diagnostic> {
    let digits = text
        .trim_matches('"')
        .strip_prefix("0x")
        .filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
    let digits = digits.ok_or("a string of elements is hexadecimal, and begins with `0x`")?;
    let size = 2 * width.div_ceil(8).max(1) as usize;
    ensure!(digits.len().is_multiple_of(size), "this string does not hold a whole number of elements");
    if width == 1 {
        let bytes = (0..digits.len()).step_by(2).filter_map(|at| u8::from_str_radix(&digits[at..at + 2], 16).ok());
        let bits = bytes.flat_map(|byte| (0..8).map(move |bit| Attribute::int(context, byte >> bit & 1, element)));
        let is_splat = count > 8 && digits.len() == 2;
        return Ok(bits.take(if is_splat { 1 } else { count as usize }).collect());
    }
    // The bits of a signed integer may be those of a negative one.
    let bits = if let TypeKind::Int(width, _) = element.kind(context) { Type::int(width) } else { element };
    let value = |start: usize| {
        let reversed: String = (start..start + size).step_by(2).rev().map(|at| &digits[at..at + 2]).collect();
        Ok(from_literal(context, &format!("0x{reversed}"), Some(bits))?.with_type(context, element))
    };
    (0..digits.len()).step_by(size).map(value).collect()
}
