//! Result types after an arrow.

use irloom::prelude::*;
use irloom::syntax::{Directive, DirectiveFields, DirectiveSlots, OpParser, OpPrinter};

/// Reads `-> types`, if an arrow comes next.
pub fn arrow_types(parser: &mut OpParser<'_, '_>) -> Result<Vec<Type>, Diagnostic> {
    if parser.eat("->") { parser.type_list() } else { Ok(Vec::new()) }
}

/// Prints `-> (types) `, unless there are none.
pub fn print_arrow_types(printer: &mut OpPrinter<'_, '_>, types: impl ExactSizeIterator<Item = Type>) {
    if types.len() > 0 {
        printer.text("-> (").list(types, OpPrinter::ty).text(") ");
    }
}

/// `custom<ArrowTypes>(type($results))`: `-> (i32, f32)`, or nothing for no results.
#[derive(Debug)]
pub struct ArrowTypes;

impl Directive for ArrowTypes {
    fn parse(parser: &mut OpParser<'_, '_>, slots: &mut DirectiveSlots<'_>) -> Result<(), Diagnostic> {
        arrow_types(parser)?.into_iter().for_each(|ty| slots.ty(0, ty));
        Ok(())
    }

    fn print(printer: &mut OpPrinter<'_, '_>, fields: &DirectiveFields<'_>) {
        print_arrow_types(printer, fields.types(0));
    }
}
