use std::any::Any;
use std::fmt;
use std::sync::OnceLock;

use super::Extent;
use crate::core::definition::ParamDef;
use crate::core::{Attribute, Context, Diagnostic, DialectType, Name};

/// An interned type. Two types of one [`Context`] are equal exactly when their ids are.
///
/// Integers, floats and dialect types without parameters are coded in the id itself, so they can be
/// made and tested without a context.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type(pub(crate) u32);

/// How an integer type reads its top bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signedness {
    /// `i32`: each op decides.
    Signless,
    /// `si32`.
    Signed,
    /// `ui32`.
    Unsigned,
}

/// What a [`Type`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TypeKind<'a> {
    /// `none`: the type of constants that have no other.
    None,
    /// An integer of this many bits.
    Int(u32, Signedness),
    /// `index`.
    Index,
    /// `f32`.
    F32,
    /// `f64`.
    F64,
    /// `decimal`: an exact number as a person wrote it.
    Decimal,
    /// `(inputs) -> results`.
    Function {
        /// What it takes.
        inputs: &'a [Type],
        /// What it gives.
        results: &'a [Type],
    },
    /// A dialect's type and its parameters; see [`Type::get`].
    Dialect(&'static ParamDef, &'a [Attribute]),
    /// A type that is not modelled, such as `bf16` or an unregistered dialect's, kept as its text.
    Opaque(Name),
}

pub(crate) struct TypeData {
    stored: Stored,
    extent: Extent,
}

enum Stored {
    Function {
        types: Box<[Type]>,
        input_count: usize,
    },
    Dialect {
        definition: &'static ParamDef,
        parameters: Box<[Attribute]>,
        decoded: OnceLock<Box<dyn Any + Send + Sync>>,
    },
    Opaque(Name),
}

impl TypeData {
    #[inline]
    fn kind(&self) -> TypeKind<'_> {
        match &self.stored {
            Stored::Function { types, input_count } => {
                let (inputs, results) = types.split_at(*input_count);
                TypeKind::Function { inputs, results }
            }
            Stored::Dialect { definition, parameters, .. } => TypeKind::Dialect(definition, parameters),
            Stored::Opaque(text) => TypeKind::Opaque(*text),
        }
    }
}

const TAG: u32 = 3 << 27;
const INTERNED: u32 = 0;
const INT: u32 = 1 << 27;
const PRIMITIVE: u32 = 2 << 27;
const SINGLETON: u32 = 3 << 27;
const WIDTH_BITS: u32 = 24;

impl Type {
    /// `none`.
    pub const NONE: Type = Type(PRIMITIVE);
    /// `index`.
    pub const INDEX: Type = Type(PRIMITIVE | 1);
    /// `f32`.
    pub const F32: Type = Type(PRIMITIVE | 2);
    /// `f64`.
    pub const F64: Type = Type(PRIMITIVE | 3);
    /// `decimal`.
    pub const DECIMAL: Type = Type(PRIMITIVE | 4);
    /// A type that is still to be inferred or read.
    pub(crate) const PENDING: Type = Type(PRIMITIVE | 5);
    /// `i1`.
    pub const I1: Type = Type::int(1);
    /// `i8`.
    pub const I8: Type = Type::int(8);
    /// `i16`.
    pub const I16: Type = Type::int(16);
    /// `i32`.
    pub const I32: Type = Type::int(32);
    /// `i64`.
    pub const I64: Type = Type::int(64);
    /// The widest integer type, in bits.
    pub const MAX_INT_WIDTH: u32 = (1 << WIDTH_BITS) - 1;

    /// The signless integer type of this many bits.
    ///
    /// # Panics
    /// Above [`Type::MAX_INT_WIDTH`].
    #[inline]
    pub const fn int(width: u32) -> Type {
        Self::int_with(width, Signedness::Signless)
    }

    pub(crate) const fn int_with(width: u32, signedness: Signedness) -> Type {
        assert!(width <= Self::MAX_INT_WIDTH, "an integer type is wider than `Type::MAX_INT_WIDTH`");
        Type(INT | (signedness as u32) << WIDTH_BITS | width)
    }

    /// Interns a type. A dialect's own types are made by [`DialectType::intern`], which checks them.
    pub fn new(context: &Context, kind: TypeKind<'_>) -> Type {
        let intern = |make: &dyn Fn() -> (Stored, Extent)| {
            Type(context.0.types.intern(
                kind,
                |known| known.kind() == kind,
                || {
                    let (stored, extent) = make();
                    TypeData { stored, extent }
                },
            ))
        };
        match kind {
            TypeKind::None => Self::NONE,
            TypeKind::Int(width, signedness) => Self::int_with(width, signedness),
            TypeKind::Index => Self::INDEX,
            TypeKind::F32 => Self::F32,
            TypeKind::F64 => Self::F64,
            TypeKind::Decimal => Self::DECIMAL,
            TypeKind::Dialect(definition, []) => Self::singleton(definition),
            TypeKind::Dialect(definition, parameters) => intern(&|| {
                let extent = Extent::around_parameters(context, parameters);
                (Stored::Dialect { definition, parameters: parameters.into(), decoded: OnceLock::new() }, extent)
            }),
            TypeKind::Function { inputs, results } => intern(&|| {
                let types: Box<[Type]> = [inputs, results].concat().into();
                let extent = Extent::around(types.iter().map(|ty| ty.extent(context)));
                (Stored::Function { types, input_count: inputs.len() }, extent)
            }),
            TypeKind::Opaque(text) => intern(&|| (Stored::Opaque(text), Extent::of_opaque(text.bytes(context)))),
        }
    }

    /// `(inputs) -> results`.
    pub fn function(context: &Context, inputs: &[Type], results: &[Type]) -> Type {
        Self::new(context, TypeKind::Function { inputs, results })
    }

    #[inline]
    pub(crate) fn singleton(definition: &'static ParamDef) -> Type {
        Type(SINGLETON | definition.serial())
    }

    /// What this type is.
    #[inline]
    pub fn kind(self, context: &Context) -> TypeKind<'_> {
        self.inline_kind().unwrap_or_else(|| context.0.types.get(self.0).kind())
    }

    #[inline]
    fn inline_kind(self) -> Option<TypeKind<'static>> {
        Some(match self.0 & TAG {
            INTERNED => return None,
            INT => {
                let signs = [Signedness::Signless, Signedness::Signed, Signedness::Unsigned];
                TypeKind::Int(self.0 & Self::MAX_INT_WIDTH, signs[(self.0 & !TAG) as usize >> WIDTH_BITS])
            }
            SINGLETON => TypeKind::Dialect(ParamDef::with_serial(self.0 & !TAG), &[]),
            _ => match self {
                Self::INDEX => TypeKind::Index,
                Self::F32 => TypeKind::F32,
                Self::F64 => TypeKind::F64,
                Self::DECIMAL => TypeKind::Decimal,
                _ => TypeKind::None,
            },
        })
    }

    /// The number of bits, for a signless integer type.
    #[inline]
    pub const fn int_width(self) -> Option<u32> {
        if self.0 & !Self::MAX_INT_WIDTH == INT { Some(self.0 & Self::MAX_INT_WIDTH) } else { None }
    }

    /// Whether this is `f32` or `f64`.
    #[inline]
    pub fn is_float(self) -> bool {
        self == Self::F32 || self == Self::F64
    }

    /// Whether this is the dialect type `T`.
    #[inline]
    pub fn is<T: DialectType>(self, context: &Context) -> bool {
        let wanted = T::definition();
        if wanted.parameters().is_empty() {
            return self == Self::singleton(wanted);
        }
        self.is_interned() && matches!(self.kind(context), TypeKind::Dialect(definition, _) if definition == wanted)
    }

    /// This type as the dialect's struct. The struct is decoded once, and then borrowed.
    pub fn get<T: DialectType>(self, context: &Context) -> Option<&T> {
        if !self.is::<T>(context) {
            return None;
        }
        if !self.is_interned() {
            // A struct without fields has no size, so nothing is leaked.
            return T::from_parameters(context, &[]).map(|unit| &*Box::leak(Box::new(unit)));
        }
        let Stored::Dialect { parameters, decoded, .. } = &context.0.types.get(self.0).stored else { return None };
        if decoded.get().is_none() {
            let value = T::from_parameters(context, parameters)?;
            decoded.get_or_init(|| Box::new(value));
        }
        decoded.get()?.downcast_ref()
    }

    /// The type's text, for messages.
    pub fn display(self, context: &Context) -> String {
        crate::core::spelling::type_text(context, self)
    }

    /// The text of several types in parentheses, for messages.
    pub fn display_list(context: &Context, types: impl IntoIterator<Item = Type>) -> String {
        format!("({})", Vec::from_iter(types.into_iter().map(|ty| ty.display(context))).join(", "))
    }

    /// The number of bits, for a float type: `f32`, `f64`, or one of MLIR's others such as `bf16`.
    pub fn float_width(self, context: &Context) -> Option<u32> {
        match self.kind(context) {
            TypeKind::F32 => Some(32),
            TypeKind::F64 => Some(64),
            TypeKind::Opaque(name) => match name.bytes(context) {
                b"f16" | b"bf16" => Some(16),
                b"tf32" => Some(19),
                b"f80" => Some(80),
                b"f128" => Some(128),
                [b'f', width @ (b'4' | b'6' | b'8'), b'E', ..] => Some(u32::from(width - b'0')),
                _ => None,
            },
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn is_interned(self) -> bool {
        self.0 & TAG == INTERNED
    }

    pub(crate) fn extent(self, context: &Context) -> Extent {
        if self.is_interned() { context.0.types.get(self.0).extent } else { Extent::default() }
    }

    /// Refuses a type that nests or expands beyond the [limits](crate::limits). Readers of outside
    /// formats call this on each type that they make.
    pub fn check_limits(self, context: &Context) -> Result<Type, Diagnostic> {
        Ok(self.extent(context).check().map(|()| self)?)
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.inline_kind() {
            Some(TypeKind::Int(width, Signedness::Signless)) => write!(f, "i{width}"),
            Some(kind) => kind.fmt(f),
            None => write!(f, "Type({})", self.0),
        }
    }
}
