//! The pointers that C passes in. Only C can make these types, and it promises what the header asks.

use std::ffi::{CStr, c_char};

use irloom::definition::Parametric;
use irloom::{AttrValue, Attribute, AttributeKind, Context};

use crate::module::Outcome;

/// A `const char *` that ends with a zero.
#[repr(transparent)]
pub(crate) struct Text(*const c_char);

impl Text {
    pub(crate) fn is_null(&self) -> bool {
        self.0.is_null()
    }

    pub(crate) fn get(&self) -> Outcome<&str> {
        if self.is_null() {
            return Err("a string is null".into());
        }
        // SAFETY: it is not null, and the caller keeps the string alive during the call.
        Ok(unsafe { CStr::from_ptr(self.0) }.to_str().map_err(|_| "a string is not UTF-8")?)
    }

    /// The case of one of calico's enums that has this keyword.
    pub(crate) fn keyword<T: Parametric + AttrValue>(&self, context: &Context) -> Outcome<T> {
        let (word, definition) = (self.get()?, T::definition());
        let index = definition.cases().iter().position(|&case| case == word);
        let case =
            index.and_then(|index| Attribute::untyped(context, AttributeKind::Case(definition, index)).get(context));
        Ok(case.ok_or_else(|| format!("`{word}` is not one of: {}", definition.cases().join(", ")))?)
    }

    pub(crate) fn optional_keyword<T: Parametric + AttrValue>(&self, context: &Context) -> Outcome<Option<T>> {
        (!self.is_null()).then(|| self.keyword(context)).transpose()
    }
}

/// A pointer to the first of some elements.
#[repr(transparent)]
pub(crate) struct List<T>(*const T);

impl<T> List<T> {
    /// `count` is the argument that the header pairs with this one.
    pub(crate) fn get(&self, count: usize) -> Outcome<&[T]> {
        match (count, self.0.is_null()) {
            (0, _) => Ok(&[]),
            (_, true) => Err("an array is null".into()),
            // SAFETY: it is not null, and the caller says that it has this many elements.
            (_, false) => Ok(unsafe { std::slice::from_raw_parts(self.0, count) }),
        }
    }
}

/// An alignment of 0 stands for the type's own.
pub(crate) fn alignment(align: u32) -> Option<u32> {
    (align != 0).then_some(align)
}
