use std::sync::OnceLock;

use super::{OpDef, Operation};
use crate::core::Op;

/// What an [`Op`] can be cast to: one op's struct, or an enum of several made by [`op_set!`](crate::op_set).
///
/// Only the derive and that macro implement it.
pub trait OpSet: Sized {
    /// Appends the definitions of the members.
    fn definitions(list: &mut Vec<&'static OpDef>);

    /// Views `op`, whose definition is given, if it is a member.
    fn select(definition: &'static OpDef, op: Op) -> Option<Self>;
}

impl<T: Operation> OpSet for T {
    fn definitions(list: &mut Vec<&'static OpDef>) {
        list.push(T::definition());
    }

    #[inline]
    fn select(definition: &'static OpDef, op: Op) -> Option<Self> {
        (definition == T::definition()).then(|| T::from_op(op))
    }
}

/// Finds an op's place in an [`OpSet`] in constant time.
#[derive(Debug, Default)]
pub struct Dispatch(OnceLock<Vec<Option<u16>>>);

impl Dispatch {
    /// A table that is filled when it is first used.
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }

    /// The place of `definition` among those that `definitions` lists.
    #[inline]
    pub fn position(&self, definitions: fn(&mut Vec<&'static OpDef>), definition: &'static OpDef) -> Option<usize> {
        let table = self.0.get_or_init(|| positions_by_serial(definitions));
        table.get(definition.serial()).copied().flatten().map(usize::from)
    }
}

fn positions_by_serial(definitions: fn(&mut Vec<&'static OpDef>)) -> Vec<Option<u16>> {
    let mut members = Vec::new();
    definitions(&mut members);
    let mut table = vec![None; members.iter().map(|member| member.serial() + 1).max().unwrap_or(0)];
    for (position, member) in members.iter().enumerate() {
        table[member.serial()] = Some(position as u16);
    }
    table
}

/// Declares an enum with one variant for each listed op: a typed visitor that is just a `match`.
///
/// ```
/// use irloom::builtin::{Comment, Module};
/// use irloom::{Context, Ir, Registry};
///
/// irloom::op_set! {
///     /// The ops that the outline shows.
///     enum Shown { Module, Comment }
/// }
///
/// let ir = Ir::parse(&Context::new(Registry::new()), "comment \"hi\"")?;
/// let outline: Vec<String> = (ir.root().walk_as::<Shown>(&ir))
///     .map(|op| match op {
///         Shown::Module(_) => "module".to_owned(),
///         Shown::Comment(comment) => comment.text.get(&ir),
///     })
///     .collect();
/// assert_eq!(outline, ["module", "hi"]);
/// # Ok::<(), irloom::Diagnostics>(())
/// ```
#[macro_export]
macro_rules! op_set {
    ($(#[$meta:meta])* $visibility:vis enum $name:ident { $($op:ident),+ $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy)]
        #[allow(clippy::enum_variant_names)]
        $visibility enum $name {
            $(#[doc = concat!("A `", stringify!($op), "`.")] $op($op),)+
        }

        impl $crate::OpSet for $name {
            fn definitions(list: &mut ::std::vec::Vec<&'static $crate::definition::OpDef>) {
                list.extend([$(<$op as $crate::Operation>::definition()),+]);
            }

            #[inline]
            fn select(definition: &'static $crate::definition::OpDef, op: $crate::Op) -> ::core::option::Option<Self> {
                static DISPATCH: $crate::definition::Dispatch = $crate::definition::Dispatch::new();
                const VIEWS: &[fn($crate::Op) -> $name] = &[$(|op| $name::$op(<$op as $crate::Operation>::from_op(op))),+];
                DISPATCH.position(<Self as $crate::OpSet>::definitions, definition).map(|position| VIEWS[position](op))
            }
        }

        impl ::core::fmt::Debug for $name {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                f.debug_tuple(match self { $(Self::$op(_) => stringify!($op),)+ }).field(&**self).finish()
            }
        }

        impl ::core::ops::Deref for $name {
            type Target = $crate::Op;

            fn deref(&self) -> &$crate::Op {
                match self {
                    $(Self::$op(op) => op,)+
                }
            }
        }
    };
}
