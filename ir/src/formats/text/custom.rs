//! The way out of formats: syntax written by hand.

use super::print::OpPrinter;
use super::read::OpParser;
use crate::core::{Diagnostic, Operation};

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
}
