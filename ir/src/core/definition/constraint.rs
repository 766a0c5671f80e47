//! The types that an operand or result may have.

use std::fmt;

use super::{Link, ParamDef};
use crate::core::{Context, Type, TypeKind};

/// A set of types, named in a field such as `Operand<AnyInt>`.
///
/// `#[derive(Type)]` makes each dialect type a constraint; [`constraint!`](crate::constraint) declares others.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a type constraint",
    note = "an operand or result is declared with `Any`, `AnyInt`, `I64` and the like, or with a derived type"
)]
pub trait TypeConstraint: 'static {
    /// Completes "must be …" in messages.
    const DESCRIPTION: &'static str;

    /// The one type in the set, if there is just one. Such a type need not be written or passed.
    const ONLY: Option<fn(&Context) -> Type> = None;

    /// The same set as data, where it can be put so.
    const SETS: &'static [TypeSet] = &[];

    /// Whether `ty` is in the set.
    fn accepts(context: &Context, ty: Type) -> bool;
}

/// A set of types that a definition in `.ir` can name.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum TypeSet {
    /// Every type.
    All,
    /// The integer types and `index`.
    Integers,
    /// `f32` and `f64`.
    Floats,
    /// A dialect's type, with any parameters.
    Family(Link<ParamDef>),
    /// One type.
    One(&'static (dyn Fn(&Context) -> Type + Sync)),
}

impl fmt::Debug for TypeSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("TypeSet")
    }
}

impl TypeSet {
    #[inline]
    fn contains(self, context: &Context, ty: Type) -> bool {
        match self {
            Self::All => true,
            Self::Integers => matches!(ty.kind(context), TypeKind::Int(..) | TypeKind::Index),
            Self::Floats => ty.is_float(),
            Self::Family(wanted) => matches!(ty.kind(context), TypeKind::Dialect(found, _) if found == wanted.get()),
            Self::One(wanted) => ty == wanted(context),
        }
    }
}

/// A [`TypeConstraint`] as data.
#[derive(Clone, Copy)]
pub struct TypeRule {
    description: &'static str,
    accepts: &'static (dyn Fn(&Context, Type) -> bool + Sync),
    only: Option<&'static OnlyType>,
    sets: &'static [TypeSet],
}

type OnlyType = dyn Fn(&Context) -> Option<Type> + Sync;

fn only_type<C: TypeConstraint>(context: &Context) -> Option<Type> {
    C::ONLY.map(|only| only(context))
}

impl TypeRule {
    /// The rule of a constraint.
    pub const fn of<C: TypeConstraint>() -> Self {
        Self {
            description: C::DESCRIPTION,
            accepts: &C::accepts,
            only: if C::ONLY.is_some() { Some(&only_type::<C>) } else { None },
            sets: C::SETS,
        }
    }

    /// The rule that a type is in one of `sets`. It is never freed.
    pub(crate) fn union(description: &'static str, sets: &'static [TypeSet]) -> Self {
        let accepts = move |context: &Context, ty: Type| sets.iter().any(|set| set.contains(context, ty));
        let only = match *sets {
            [TypeSet::One(only)] => {
                Some(&*Box::leak(Box::new(move |context: &Context| Some(only(context)))) as &OnlyType)
            }
            _ => None,
        };
        Self { description, accepts: Box::leak(Box::new(accepts)), only, sets }
    }

    /// Empty if only Rust code knows the set.
    pub(crate) fn sets(&self) -> &'static [TypeSet] {
        self.sets
    }

    /// Completes "must be …".
    pub fn description(&self) -> &'static str {
        self.description
    }

    /// Whether `ty` obeys the rule.
    #[inline]
    pub fn accepts(&self, context: &Context, ty: Type) -> bool {
        (self.accepts)(context, ty)
    }

    /// Whether just one type obeys it.
    pub const fn is_fixed(&self) -> bool {
        self.only.is_some()
    }

    /// That one type.
    pub fn only(&self, context: &Context) -> Option<Type> {
        self.only?(context)
    }
}

impl fmt::Debug for TypeRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.description)
    }
}

/// Declares a [`TypeConstraint`] from a description and a test.
///
/// ```
/// irloom::constraint!(pub Narrow, "an integer of at most 16 bits", |_, ty| ty.int_width().is_some_and(|width| width <= 16));
/// ```
#[macro_export]
macro_rules! constraint {
    ($visibility:vis $name:ident, $description:literal, $accepts:expr) => {
        #[doc = concat!("The constraint that a type is ", $description, ".")]
        #[derive(Clone, Copy, Debug)]
        $visibility enum $name {}

        impl $crate::TypeConstraint for $name {
            const DESCRIPTION: &'static str = $description;

            #[inline]
            fn accepts(context: &$crate::Context, ty: $crate::Type) -> bool {
                let accepts: fn(&$crate::Context, $crate::Type) -> bool = $accepts;
                accepts(context, ty)
            }
        }
    };
}

macro_rules! known_constraints {
    ($($name:ident $description:literal: $set:expr, $only:expr;)*) => {$(
        #[doc = concat!("The constraint that a type is ", $description, ".")]
        #[derive(Clone, Copy, Debug)]
        pub enum $name {}

        impl TypeConstraint for $name {
            const DESCRIPTION: &'static str = $description;
            const ONLY: Option<fn(&Context) -> Type> = $only;
            const SETS: &'static [TypeSet] = &[$set];

            #[inline]
            fn accepts(context: &Context, ty: Type) -> bool {
                $set.contains(context, ty)
            }
        }
    )*};
    ($($name:ident $description:literal),*) => {
        known_constraints!($($name $description: TypeSet::One(&|_| Type::$name), Some(|_| Type::$name);)*);
    };
}

known_constraints! {
    Any "any type": TypeSet::All, None;
    AnyInt "an integer": TypeSet::Integers, None;
    Index "`index`": TypeSet::One(&|_| Type::INDEX), Some(|_| Type::INDEX);
    AnyFloat "`f32` or `f64`": TypeSet::Floats, None;
}
known_constraints!(I1 "`i1`", I8 "`i8`", I16 "`i16`", I32 "`i32`", I64 "`i64`", F32 "`f32`", F64 "`f64`");
