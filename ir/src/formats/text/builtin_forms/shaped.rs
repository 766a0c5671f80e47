//! Tensors, memrefs and vectors, with strided layouts and arrays.

use super::super::custom::CustomParameters;
use super::super::read::{OpParser, Parsed};
use crate::core::builtin::{AffineMap, DenseArray, MemRef, Strided, Tensor, Vector};
use crate::core::spelling::ParameterPrinter;
use crate::core::{Attribute, Context, Type};

impl CustomParameters for Tensor {
    fn parse(parser: &mut OpParser<'_, '_>) -> Parsed<Self> {
        let shape = parser.dimensions()?;
        let element = parser.ty()?;
        Ok(Self { shape, element, encoding: if parser.eat(",") { Some(parser.attribute()?) } else { None } })
    }

    fn print(&self, printer: &mut ParameterPrinter<'_, '_>) {
        printer.dimensions(self.shape.as_deref()).ty(self.element);
        if let Some(encoding) = self.encoding {
            printer.text(", ").attribute(encoding);
        }
    }
}

fn is_layout(context: &Context, attribute: Attribute) -> bool {
    attribute.get::<Strided>(context).is_some() || attribute.get::<AffineMap>(context).is_some()
}

impl CustomParameters for MemRef {
    fn parse(parser: &mut OpParser<'_, '_>) -> Parsed<Self> {
        let shape = parser.dimensions()?;
        let element = parser.ty()?;
        let first = if parser.eat(",") { Some(parser.attribute()?) } else { None };
        let second = if parser.eat(",") { Some(parser.attribute()?) } else { None };
        let is_space = second.is_none() && first.is_some_and(|only| !is_layout(parser, only));
        let (layout, space) = if is_space { (None, first) } else { (first, second) };
        // MLIR takes these for the same type as one without them.
        let rank = shape.as_ref().map(Vec::len);
        let is_identity = |map: AffineMap| map.is_identity() && map.symbols == 0 && Some(map.results.len()) == rank;
        let layout = layout.filter(|layout| !layout.get(parser).is_some_and(is_identity));
        Ok(Self { shape, element, layout, space: space.filter(|space| space.get::<i64>(parser) != Some(0)) })
    }

    fn print(&self, printer: &mut ParameterPrinter<'_, '_>) {
        let context = printer.context();
        printer.dimensions(self.shape.as_deref()).ty(self.element);
        if let Some(layout) = self.layout {
            printer.text(", ").attribute(layout);
        }
        match self.space {
            Some(space) if space.ty(context) == Type::I64 => printer.text(", ").literal(space),
            Some(space) => printer.text(", ").attribute(space),
            // Alone, a layout that is not ours would be read as the space.
            None if self.layout.is_some_and(|layout| !is_layout(context, layout)) => printer.text(", 0"),
            None => printer,
        };
    }
}

impl CustomParameters for Vector {
    fn parse(parser: &mut OpParser<'_, '_>) -> Parsed<Self> {
        let (mut shape, mut scalable) = (Vec::new(), Vec::new());
        loop {
            shape.extend(parser.dimensions()?.ok_or("a vector has a rank")?);
            scalable.resize(shape.len(), false);
            if !parser.eat("[") {
                return Ok(Self { shape, scalable, element: parser.ty()? });
            }
            shape.push(parser.constant()?);
            scalable.push(true);
            parser.expect("]")?;
            parser.reader.dimension_mark()?;
        }
    }

    fn print(&self, printer: &mut ParameterPrinter<'_, '_>) {
        for (&size, &is_scalable) in self.shape.iter().zip(&self.scalable) {
            if is_scalable {
                printer.text(format_args!("[{size}]x"))
            } else {
                printer.dimensions(Some(&[size]))
            };
        }
        printer.ty(self.element);
    }
}

impl CustomParameters for Strided {
    fn parse(parser: &mut OpParser<'_, '_>) -> Parsed<Self> {
        let strides = parser.list("[", "]", |parser| parser.size())?;
        if !parser.eat(",") {
            return Ok(Self { strides, offset: 0 });
        }
        parser.expect("offset")?;
        parser.expect(":")?;
        Ok(Self { strides, offset: parser.size()? })
    }

    fn print(&self, printer: &mut ParameterPrinter<'_, '_>) {
        printer.text("[").list(self.strides.iter().copied(), ParameterPrinter::size).text("]");
        if self.offset != 0 {
            printer.text(", offset: ").size(self.offset);
        }
    }
}

impl CustomParameters for DenseArray {
    fn parse(parser: &mut OpParser<'_, '_>) -> Parsed<Self> {
        let element = parser.ty()?;
        let values = if parser.eat(":") { parser.separated(|parser| parser.literal(element))? } else { Vec::new() };
        Ok(Self { element, values })
    }

    fn print(&self, printer: &mut ParameterPrinter<'_, '_>) {
        printer.ty(self.element);
        if !self.values.is_empty() {
            printer.text(": ").list(self.values.iter().copied(), ParameterPrinter::literal);
        }
    }
}
