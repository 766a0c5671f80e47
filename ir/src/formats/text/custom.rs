//! The way out of formats: syntax written by hand.

use super::print::{DirectiveFields, OpPrinter};
use super::read::{DirectiveSlots, OpParser, ParseParameters};
use crate::core::definition::Parametric;
use crate::core::spelling::ParameterPrinter;
use crate::core::{Attribute, Diagnostic, Ir, Operation};

/// Hand-written syntax, for an op that has `#[syntax(custom)]`.
///
/// It covers the text after the op's name. Results, `attributes {...}` and locations are handled around it.
///
/// ```
/// # use irloom::prelude::*;
/// use irloom::syntax::{CustomSyntax, OpParser, OpPrinter};
///
/// #[derive(Operation, Clone, Copy)]
/// #[op(name = "toy.sleep")]
/// #[syntax(custom)]
/// struct Sleep {
///     seconds: Attr<u64>,
/// }
///
/// impl CustomSyntax for Sleep {
///     fn parse(parser: &mut OpParser<'_, '_>) -> Result<Self, Diagnostic> {
///         let (count, unit) = (parser.constant::<u64>()?, if parser.eat("minutes") { 60 } else { 1 });
///         Ok(Self::build(&mut parser.builder(), count.saturating_mul(unit)))
///     }
///
///     fn print(self, printer: &mut OpPrinter<'_, '_>) {
///         let seconds = self.seconds.get(printer.ir());
///         printer.constant(&seconds);
///     }
/// }
///
/// let context = Context::new(Registry::new().with_dialect(irloom::dialect!("toy", "", ops: [Sleep])));
/// assert!(Ir::parse(&context, "toy.sleep 2 minutes")?.to_string().contains("toy.sleep 120"));
/// # Ok::<(), Diagnostics>(())
/// ```
pub trait CustomSyntax: Operation {
    /// Reads the op, and builds it with [`OpParser::builder`].
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<Self, Diagnostic>;

    /// Prints the op, which is valid. Its name and a space have been printed.
    fn print(self, printer: &mut OpPrinter<'_, '_>);

    /// Whether this syntax can say all of the op, which is valid. If not, it is printed in the generic form.
    fn can_print(self, _ir: &Ir) -> bool {
        true
    }
}

/// Hand-written syntax for a few fields, which a format names as `custom<Name>($a, type($b))`.
///
/// Both functions number the fields as the directive lists them.
///
/// ```
/// # use irloom::prelude::*;
/// use irloom::syntax::{Directive, DirectiveFields, DirectiveSlots, OpParser, OpPrinter};
///
/// /// `yes` or `no`.
/// struct YesOrNo;
///
/// impl Directive for YesOrNo {
///     fn parse(parser: &mut OpParser<'_, '_>, slots: &mut DirectiveSlots<'_>) -> Result<(), Diagnostic> {
///         let answer = parser.one_of(&["no", "yes"])?;
///         slots.attribute(0, Attribute::bool(answer == 1));
///         Ok(())
///     }
///
///     fn print(printer: &mut OpPrinter<'_, '_>, fields: &DirectiveFields<'_>) {
///         printer.text(if fields.attribute(0) == Attribute::TRUE { "yes" } else { "no" });
///     }
/// }
///
/// #[derive(Operation, Clone, Copy)]
/// #[op(name = "toy.vote")]
/// #[syntax("custom<YesOrNo>($answer) on $topic")]
/// struct Vote {
///     answer: Attr<bool>,
///     topic: Attr<String>,
/// }
///
/// let context = Context::new(Registry::new().with_dialect(irloom::dialect!("toy", "", ops: [Vote])));
/// assert!(Ir::parse(&context, "toy.vote yes on \"tea\"")?.to_string().contains("toy.vote yes on"));
/// # Ok::<(), Diagnostics>(())
/// ```
pub trait Directive {
    /// Reads the text, and puts what it finds into `slots`.
    fn parse(parser: &mut OpParser<'_, '_>, slots: &mut DirectiveSlots<'_>) -> Result<(), Diagnostic>;

    /// Prints those fields of a valid op.
    fn print(printer: &mut OpPrinter<'_, '_>, fields: &DirectiveFields<'_>);
}

/// Hand-written syntax for a type or attribute that has `#[syntax(custom)]`. It covers the text between `<` and `>`.
///
/// ```
/// # use irloom::prelude::*;
/// use irloom::syntax::{CustomParameters, OpParser, ParameterPrinter};
///
/// #[derive(Type)]
/// #[ty(name = "toy.grid")]
/// #[syntax(custom)]
/// struct Grid {
///     shape: Option<Vec<i64>>,
///     element: Type,
/// }
///
/// impl CustomParameters for Grid {
///     fn parse(parser: &mut OpParser<'_, '_>) -> Result<Self, Diagnostic> {
///         Ok(Self { shape: parser.dimensions()?, element: parser.ty()? })
///     }
///
///     fn print(&self, printer: &mut ParameterPrinter<'_, '_>) {
///         printer.dimensions(self.shape.as_deref()).ty(self.element);
///     }
/// }
///
/// let context = Context::new(Registry::new().with_dialect(irloom::dialect!("toy", "", types: [Grid])));
/// assert!(Ir::parse(&context, "!a = !toy.grid<4 x ?xf32>")?.to_string().contains("!toy.grid<4x?xf32>"));
/// # Ok::<(), Diagnostics>(())
/// ```
pub trait CustomParameters: Parametric {
    /// Reads it. Its `verify` function is run afterwards.
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<Self, Diagnostic>;

    /// Prints it.
    fn print(&self, printer: &mut ParameterPrinter<'_, '_>);
}

impl ParseParameters {
    /// [`CustomParameters::parse`] of `T`, for the derives.
    pub const fn of<T: CustomParameters>() -> Self {
        Self(|parser| Ok(T::parse(parser)?.to_parameters(parser)))
    }
}

/// [`CustomParameters::print`] of `T`, for the derives.
pub fn print_parameters<T: CustomParameters>(printer: &mut ParameterPrinter<'_, '_>, parameters: &[Attribute]) {
    if let Some(value) = T::from_parameters(printer.context(), parameters) {
        value.print(printer);
    }
}
