//! The two ops that MLIR's `builtin` has too. They print as MLIR does, and also read as format 1 spelled them.

use super::super::custom::CustomSyntax;
use super::super::lex::Kind;
use super::super::print::OpPrinter;
use super::super::read::{Arguments, OpParser, Parsed, UnresolvedItem};
use crate::core::builtin::{Module, UnrealizedCast};
use crate::core::diagnostic::count;
use crate::core::{AttrValue, Name, Type};
use crate::ensure;

const VISIBILITY: &str = "sym_visibility";

impl CustomSyntax for Module {
    fn parse(parser: &mut OpParser<'_, '_>) -> Parsed<Self> {
        let name: Option<Name> = match parser.reader.lexer.peek().kind {
            Kind::Symbol => Some(parser.symbol()?),
            _ if parser.eat("name") => Some(parser.constant()?),
            _ => None,
        };
        let visibility: Option<Name> = if parser.eat("visibility") { Some(parser.constant()?) } else { None };
        let module = Self::builder(&mut parser.builder()).maybe_sym_name(name).maybe_sym_visibility(visibility).build();
        if parser.eat("attributes") {
            parser.reader.add_attributes(*module, true)?;
        }
        parser.region(module.body.region(parser), Arguments::default())?;
        Ok(module)
    }

    fn print(self, printer: &mut OpPrinter<'_, '_>) {
        let ir = printer.ir();
        if let Some(name) = self.sym_name.get(ir) {
            printer.symbol(name).text(" ");
        }
        let visibility =
            self.sym_visibility.get(ir).map(|visibility| (ir.name(VISIBILITY), visibility.to_attribute(ir)));
        if printer.place_attributes("attributes ", self.extra_attributes(ir).chain(visibility)) {
            printer.text(" ");
        }
        printer.region(self.body.region(ir));
    }
}

#[derive(Default)]
struct CastParts {
    inputs: Vec<UnresolvedItem>,
    input_types: Vec<Type>,
    outputs: Vec<Type>,
}

impl CastParts {
    /// `(%a) : (i32) -> (i64)`
    fn in_format_1(parser: &mut OpParser<'_, '_>) -> Parsed<Self> {
        let inputs = parser.list("(", ")", |parser| parser.item())?;
        parser.expect(":")?;
        let input_types = parser.list("(", ")", |parser| parser.ty())?;
        parser.expect("->")?;
        Ok(Self { inputs, input_types, outputs: parser.list("(", ")", |parser| parser.ty())? })
    }

    /// `%a : i32 to i64`
    fn as_in_mlir(parser: &mut OpParser<'_, '_>) -> Parsed<Self> {
        let mut parts = Self::default();
        if !parser.eat("to") {
            parts.inputs = parser.separated(|parser| parser.item())?;
            parser.expect(":")?;
            parts.input_types = parser.separated(|parser| parser.ty())?;
            parser.expect("to")?;
        }
        if parser.reader.starts_type() {
            parts.outputs = parser.separated(|parser| parser.ty())?;
        }
        Ok(parts)
    }
}

impl CustomSyntax for UnrealizedCast {
    fn parse(parser: &mut OpParser<'_, '_>) -> Parsed<Self> {
        let (start, may_be_format_1) = (parser.reader.lexer.mark(), parser.reader.is_next("("));
        let CastParts { inputs, input_types, outputs } = match CastParts::as_in_mlir(parser) {
            Err(_) if may_be_format_1 => {
                parser.reader.lexer.reset(start);
                CastParts::in_format_1(parser)?
            }
            parts => parts?,
        };
        let (item_count, type_count) = (count(inputs.len(), "operand"), count(input_types.len(), "type"));
        ensure!(inputs.len() == input_types.len(), "`inputs` has {item_count}, but {type_count}");
        let inputs = inputs.into_iter().zip(input_types).map(|(item, ty)| parser.resolve(item, ty));
        let inputs = inputs.collect::<Parsed<Vec<_>>>()?;
        let cast = Self::builder(&mut parser.builder()).inputs(inputs).outputs(outputs).build();
        if parser.reader.is_next("{") {
            parser.reader.add_attributes(*cast, false)?;
        }
        Ok(cast)
    }

    fn print(self, printer: &mut OpPrinter<'_, '_>) {
        let ir = printer.ir();
        if self.inputs.count(ir) > 0 {
            printer.list(self.inputs.iter(ir), OpPrinter::item).text(" : ");
            printer.list(self.inputs.iter(ir).map(|item| item.ty(ir)), OpPrinter::ty).text(" ");
        }
        printer.text("to ").list(self.outputs.iter(ir).map(|output| output.ty(ir)), OpPrinter::ty);
        printer.place_attributes(" ", self.extra_attributes(ir));
    }
}
