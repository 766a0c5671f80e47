use std::fmt;
use std::marker::PhantomData;

use super::{AttrValue, Link, ValueKind};
use crate::core::{Attribute, AttributeKind, Context, Ir, Name, Op, Operation, Type};

/// A reference to a symbol by name. The verifier checks that it finds an op of type `T`.
pub struct SymbolRef<T = Op>(Name, PhantomData<fn() -> T>);

impl<T> SymbolRef<T> {
    /// A reference to `name`.
    pub fn new(name: Name) -> Self {
        Self(name, PhantomData)
    }

    /// The name referred to.
    pub fn name(self) -> Name {
        self.0
    }
}

impl<T: Operation> SymbolRef<T> {
    /// The nearest `T` with this name, in the symbol tables around `from`.
    pub fn resolve(self, ir: &Ir, from: Op) -> Option<T> {
        from.find_symbol_of(ir, self.0, Some(T::definition())).map(T::from_op)
    }
}

impl<T> Clone for SymbolRef<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for SymbolRef<T> {}

impl<T> PartialEq for SymbolRef<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for SymbolRef<T> {}

impl<T> std::hash::Hash for SymbolRef<T> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T> fmt::Debug for SymbolRef<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SymbolRef").field(&self.0).finish()
    }
}

macro_rules! symbol_values {
    ($([$($generics:tt)*] $ty:ty, $target:expr;)*) => {$(
        impl<$($generics)*> AttrValue for $ty {
            const KIND: &'static ValueKind = &ValueKind::Symbol($target);

            fn to_attribute(&self, context: &Context) -> Attribute {
                Attribute::symbol(context, self.0, Type::NONE)
            }

            fn from_attribute(context: &Context, attribute: Attribute) -> Option<Self> {
                match attribute.kind(context) {
                    AttributeKind::Symbol(name, []) => Some(Self::new(name)),
                    _ => None,
                }
            }
        }
    )*};
}

symbol_values! {
    [] SymbolRef, None;
    [T: Operation] SymbolRef<T>, Some(Link::new(&T::definition));
}
