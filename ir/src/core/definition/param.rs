use std::fmt;
use std::sync::OnceLock;

use super::op::Erased;
use super::{FieldDef, Format};
use crate::core::spelling::ParameterPrinter;
use crate::core::{Attribute, Context, Diagnostic, Type, TypeKind};

type Check = fn(&Context, &[Attribute]) -> Result<(), Diagnostic>;

/// Describes a dialect's type or attribute: named parameters, or the cases of an enum.
pub struct ParamDef {
    name: &'static str,
    doc: &'static str,
    parameters: &'static [FieldDef],
    cases: &'static [&'static str],
    syntax: &'static str,
    pub(crate) spelling: Spelling,
    check: Option<Check>,
    accepts_constant: Option<fn(&Context, Attribute) -> bool>,
    format: OnceLock<Format>,
    serial: OnceLock<u32>,
}

/// How the text between `<` and `>` is read and printed.
#[derive(Clone, Copy)]
pub(crate) enum Spelling {
    Format,
    /// The names of the parameters that are true, or else `none`, or this word for all of them if it is not empty.
    Flags(&'static str),
    Custom(Erased, fn(&mut ParameterPrinter<'_, '_>, &[Attribute])),
}

/// Every definition that has been coded into an id, by serial number.
static NUMBERED: boxcar::Vec<&'static ParamDef> = boxcar::Vec::new();

/// The constructors, for the derives.
impl ParamDef {
    /// A type or attribute with these parameters and this format.
    pub const fn new(
        name: &'static str,
        doc: &'static str,
        parameters: &'static [FieldDef],
        syntax: &'static str,
    ) -> Self {
        Self {
            name,
            doc,
            parameters,
            cases: &[],
            syntax,
            spelling: Spelling::Format,
            check: None,
            accepts_constant: None,
            format: OnceLock::new(),
            serial: OnceLock::new(),
        }
    }

    /// It is an enum with these keywords.
    pub const fn with_cases(mut self, cases: &'static [&'static str]) -> Self {
        self.cases = cases;
        self
    }

    /// `constants = ...` of a type, or `types = ...` of an attribute.
    pub const fn with_constants(mut self, accepts: fn(&Context, Attribute) -> bool) -> Self {
        self.accepts_constant = Some(accepts);
        self
    }

    /// `flags`, with the word for all of them.
    pub const fn as_flags(mut self, all: &'static str) -> Self {
        self.spelling = Spelling::Flags(all);
        self
    }

    /// `#[syntax(custom)]`, with a [`ParseParameters`](crate::syntax::ParseParameters).
    pub const fn with_custom_syntax(
        mut self,
        parser: Erased,
        print: fn(&mut ParameterPrinter<'_, '_>, &[Attribute]),
    ) -> Self {
        self.spelling = Spelling::Custom(parser, print);
        self
    }

    /// `verify = ...`.
    pub const fn with_check(mut self, check: Check) -> Self {
        self.check = Some(check);
        self
    }
}

impl ParamDef {
    /// The full name, as in `calico.array`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The doc comment.
    pub fn doc(&self) -> &'static str {
        self.doc
    }

    /// A struct's fields.
    #[inline]
    pub fn parameters(&self) -> &'static [FieldDef] {
        self.parameters
    }

    /// An enum's keywords.
    pub fn cases(&self) -> &'static [&'static str] {
        self.cases
    }

    /// The format of the text between `<` and `>`.
    pub fn syntax(&self) -> &'static str {
        self.syntax
    }

    /// Checks `parameters` against their kinds and the author's own rule, and makes them canonical.
    pub(crate) fn admit(&self, context: &Context, parameters: &mut [Attribute]) -> Result<(), Diagnostic> {
        let (name, expected) = (self.name, self.parameters.len());
        crate::ensure!(self.cases.is_empty(), "`{name}` is one of: {}", self.cases.join(", "));
        crate::ensure!(parameters.len() == expected, "`{name}` has {expected} parameters, not {}", parameters.len());
        for (parameter, field) in parameters.iter_mut().zip(self.parameters) {
            *parameter = field.admit(context, *parameter).map_err(|fault| format!("in `{name}`, {fault}"))?;
        }
        self.check.map_or(Ok(()), |check| check(context, parameters))
    }

    /// Whether [`ParamDef::syntax`] is how it is written. A bit set has no format, nor has hand-written syntax.
    pub fn has_format(&self) -> bool {
        matches!(self.spelling, Spelling::Format)
    }

    /// The name without its dialect.
    pub(crate) fn short_name(&self) -> &'static str {
        self.name.split_once('.').map_or(self.name, |(_, short)| short)
    }

    /// The part of the name before the first dot.
    pub fn dialect(&self) -> &'static str {
        self.name.bytes().position(|byte| byte == b'.').map_or(self.name, |dot| &self.name[..dot])
    }

    /// Whether the author has said that this constant, which is of this type or is this attribute, may have its type.
    pub(crate) fn vouches_for(&self, context: &Context, constant: Attribute) -> bool {
        self.accepts_constant.is_some_and(|accepts| accepts(context, constant))
    }

    pub(crate) fn has_check(&self) -> bool {
        self.check.is_some()
    }

    pub(crate) fn format(&self) -> &Format {
        self.format.get_or_init(|| {
            Format::of_parameters(self.parameters, self.syntax).expect("the format was checked when it was defined")
        })
    }

    #[inline]
    pub(crate) fn serial(&'static self) -> u32 {
        *self.serial.get_or_init(|| NUMBERED.push(self) as u32)
    }

    #[inline]
    pub(crate) fn with_serial(serial: u32) -> &'static ParamDef {
        NUMBERED[serial as usize]
    }
}

impl PartialEq for ParamDef {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for ParamDef {}

impl std::hash::Hash for ParamDef {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

impl fmt::Debug for ParamDef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// A Rust type that is held as a list of constants. Only `#[derive(Type)]` and `#[derive(Attribute)]` implement it.
pub trait Parametric: Sized + Send + Sync + 'static {
    /// The table that describes it.
    fn definition() -> &'static ParamDef;

    /// Its fields, in order.
    fn to_parameters(&self, context: &Context) -> Vec<Attribute>;

    /// The reverse of [`Parametric::to_parameters`].
    fn from_parameters(context: &Context, parameters: &[Attribute]) -> Option<Self>;
}

/// A dialect's type, made by `#[derive(Type)]`. [`Type::get`] is the way back from the interned type.
///
/// ```
/// # use irloom::prelude::*;
/// #[derive(Type)]
/// #[ty(name = "toy.vector")]
/// #[syntax("$length x $element")]
/// struct Vector {
///     length: u32,
///     element: Type,
/// }
///
/// let context = Context::new(Registry::new().with_dialect(irloom::dialect!("toy", "", types: [Vector])));
/// let ty = Vector { length: 4, element: Type::F32 }.intern(&context);
/// assert_eq!(ty.display(&context), "!toy.vector<4 x f32>");
/// assert_eq!(ty.get::<Vector>(&context).map(|vector| vector.length), Some(4));
/// ```
pub trait DialectType: Parametric {
    /// Interns the type, unless its `verify` function refuses it.
    fn try_intern(&self, context: &Context) -> Result<Type, Diagnostic> {
        let mut parameters = self.to_parameters(context);
        Self::definition().admit(context, &mut parameters)?;
        Ok(Type::new(context, TypeKind::Dialect(Self::definition(), &parameters)))
    }

    /// Interns the type.
    ///
    /// # Panics
    /// If its `verify` function refuses it.
    #[track_caller]
    #[inline]
    fn intern(&self, context: &Context) -> Type {
        if Self::definition().parameters().is_empty() {
            return Type::singleton(Self::definition());
        }
        match self.try_intern(context) {
            Ok(ty) => ty,
            Err(fault) => panic!("invalid `{}`: {fault}", Self::definition().name),
        }
    }
}

/// A dialect's attribute, made by `#[derive(Attribute)]`. [`Attribute::get`] is the way back.
///
/// ```
/// # use irloom::prelude::*;
/// #[derive(Attribute, Clone, Copy, Debug, PartialEq)]
/// #[attribute(name = "toy.rounding")]
/// enum Rounding {
///     Down,
///     ToEven,
/// }
///
/// let context = Context::new(Registry::new());
/// assert_eq!(Rounding::ToEven.to_attribute(&context).get(&context), Some(Rounding::ToEven));
/// ```
pub trait DialectAttribute: Parametric + crate::core::AttrValue {
    /// Interns the attribute as a constant of type `ty`, which may be [`Type::NONE`].
    fn intern(&self, context: &Context, ty: Type) -> Attribute {
        self.to_attribute(context).with_type(context, ty)
    }
}
