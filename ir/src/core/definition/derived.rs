//! Small functions that the derives' output calls. They may change with the derives.

use std::marker::PhantomData;
use std::sync::OnceLock;

use super::{AttrValue, IntoItem, Parametric};
use crate::core::interfaces;
use crate::core::{Attribute, Context, Diagnostic, Ir, Item};

/// What [`IntoItem`] gave for an attribute, which is always a constant.
#[inline]
pub fn constant(item: Item) -> Attribute {
    item.as_constant().expect("an attribute's input converts to a constant")
}

/// Keeps a field's default, with the number of the first context that asked for it. Most programs have only one.
pub type DefaultCache = OnceLock<(Attribute, u64)>;

/// The constant for `#[default(value)]`.
#[inline]
pub fn default<T: AttrValue, V: IntoItem<T>>(cache: &DefaultCache, context: &Context, value: fn() -> V) -> Attribute {
    cached_default(cache, context, &|ir| value().into_item(ir))
}

fn cached_default(cache: &DefaultCache, context: &Context, value: &dyn Fn(&Ir) -> Item) -> Attribute {
    let make = || constant(value(&Ir::new(context)));
    let &(default, serial) = cache.get_or_init(|| (make(), context.0.serial));
    if serial == context.0.serial || default.is_in_every_context() { default } else { make() }
}

/// Runs a type's or attribute's `verify` function on its parameters.
pub fn check<T: Parametric>(
    verify: fn(&T, &Context) -> Result<(), Diagnostic>,
    context: &Context,
    parameters: &[Attribute],
) -> Result<(), Diagnostic> {
    verify(&T::from_parameters(context, parameters).ok_or("one of its parameters is malformed")?, context)
}

/// Tells at compile time which of the library's interfaces `T` implements.
///
/// `Implements::<T>::Fold` is the inherent constant if `T: Fold`, and otherwise that of [`ImplementsNone`].
#[derive(Debug)]
pub struct Implements<T>(PhantomData<T>);

macro_rules! probes {
    ($($interface:ident),*) => {
        /// What [`Implements`] falls back on.
        #[allow(non_upper_case_globals, reason = "each is named after its interface")]
        pub trait ImplementsNone {
            $(
                /// It is not implemented.
                const $interface: bool = false;
            )*
        }

        $(
            #[allow(non_upper_case_globals, reason = "each is named after its interface")]
            impl<T: interfaces::$interface> Implements<T> {
                /// It is implemented.
                pub const $interface: bool = true;
            }
        )*
    };
}

probes!(CallSite, Callable, ConditionalBranch, Discardable, Effects, Fold, Interpret, Loop, Merge, RegionBranch);

impl<T> ImplementsNone for Implements<T> {}
