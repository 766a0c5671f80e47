//! What the hand-written syntax of a type or attribute prints with.

use std::fmt::{self, Write as _};

use super::constants::ConstantPrinter;
use crate::core::{Attribute, Context, Type};

/// The text between the `<` and `>` of one type or attribute, for [`CustomParameters::print`](crate::syntax::CustomParameters::print).
pub struct ParameterPrinter<'p, 'i>(pub(super) &'p mut ConstantPrinter<'i>);

impl<'i> ParameterPrinter<'_, 'i> {
    /// The context of what is printed.
    pub fn context(&self) -> &'i Context {
        self.0.context
    }

    /// Writes words, numbers, punctuation and spaces.
    pub fn text(&mut self, text: impl fmt::Display) -> &mut Self {
        // Writing to a `String` cannot fail.
        let _ = write!(self.0.out, "{text}");
        self
    }

    /// Writes a type.
    pub fn ty(&mut self, ty: Type) -> &mut Self {
        self.0.ty(ty);
        self
    }

    /// Writes any constant, with its `: type` if it needs one.
    pub fn attribute(&mut self, attribute: Attribute) -> &mut Self {
        self.0.attribute(attribute);
        self
    }

    /// Writes a constant without its type.
    pub fn literal(&mut self, constant: Attribute) -> &mut Self {
        self.0.untyped_constant(constant);
        self
    }

    /// Writes a size, a stride or an offset: a number, or `?` for [`DYNAMIC`](crate::builtin::DYNAMIC).
    pub fn size(&mut self, size: i64) -> &mut Self {
        match size {
            i64::MIN => self.0.out.push('?'),
            _ => self.0.out.push_str(itoa::Buffer::new().format(size)),
        }
        self
    }

    /// Writes `4x?x`, or `*x` for `None`.
    pub fn dimensions(&mut self, shape: Option<&[i64]>) -> &mut Self {
        let Some(shape) = shape else { return self.text("*x") };
        for &size in shape {
            self.size(size).0.out.push('x');
        }
        self
    }

    /// Writes each item with `write`, with `, ` between them.
    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (position, item) in items.into_iter().enumerate() {
            if position > 0 {
                self.0.out.push_str(", ");
            }
            write(self, item);
        }
        self
    }
}

impl fmt::Debug for ParameterPrinter<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ParameterPrinter").finish_non_exhaustive()
    }
}
