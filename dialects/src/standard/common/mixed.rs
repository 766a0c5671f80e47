//! Lists like `[4, %n]`. An op stores the numbers in an array, with [`DYNAMIC`] where the next operand stands.

use irloom::builtin::{DYNAMIC, I64Array};
use irloom::prelude::*;
use irloom::syntax::{Directive, DirectiveFields, DirectiveSlots, OpParser, OpPrinter, UnresolvedItem};

/// The two fields that hold such a list.
#[derive(Clone, Copy, Debug)]
pub struct Mixed(pub Attr<I64Array>, pub Variadic<Index>);

impl Mixed {
    /// Each entry: an operand, or a constant of type `index`.
    pub fn items(self, ir: &Ir) -> Vec<Item> {
        merge(ir, &self.0.get(ir).0, self.1.iter(ir))
    }

    /// The numbers, once they are known to be `count`, and to leave as many gaps as there are operands.
    pub(in super::super) fn checked(self, ir: &Ir, what: &str, count: usize) -> Result<Vec<i64>, Diagnostic> {
        let I64Array(numbers) = self.0.get(ir);
        ensure!(numbers.len() == count, "the number of {what} must be {count}, not {}", numbers.len());
        let (gaps, operands) = (numbers.iter().filter(|&&number| number == DYNAMIC).count(), self.1.count(ir));
        ensure!(gaps == operands, "of its {what}, the array leaves {gaps} to operands, but the op has {operands}");
        Ok(numbers)
    }
}

fn merge(context: &Context, numbers: &[i64], mut operands: impl Iterator<Item = Item>) -> Vec<Item> {
    let item = |&number: &i64| match number {
        DYNAMIC => operands.next(),
        _ => Some(Attribute::int(context, number, Type::INDEX).into()),
    };
    numbers.iter().filter_map(item).collect()
}

fn parse_between(
    parser: &mut OpParser<'_, '_>,
    open: &str,
    close: &str,
) -> Result<(I64Array, Vec<UnresolvedItem>), Diagnostic> {
    let mut operands = Vec::new();
    let numbers = parser.list(open, close, |parser| {
        if parser.starts_value() {
            operands.push(parser.item()?);
            Ok(DYNAMIC)
        } else {
            parser.constant()
        }
    })?;
    Ok((I64Array(numbers), operands))
}

/// `custom<MixedList>($operands, $numbers)`: `[4, %n]`.
#[derive(Debug)]
pub struct MixedList;

impl Directive for MixedList {
    fn parse(parser: &mut OpParser<'_, '_>, slots: &mut DirectiveSlots<'_>) -> Result<(), Diagnostic> {
        let (numbers, operands) = parse_between(parser, "[", "]")?;
        operands.into_iter().for_each(|operand| slots.item(0, operand));
        slots.attribute(1, numbers.to_attribute(parser));
        Ok(())
    }

    fn print(printer: &mut OpPrinter<'_, '_>, fields: &DirectiveFields<'_>) {
        let I64Array(numbers) = fields.attribute(1).get(printer.ir()).unwrap_or_default();
        let items = merge(printer.ir(), &numbers, fields.items(0));
        printer.text("[").list(items, OpPrinter::item).text("]");
    }
}

/// `(4, %n)`, as hand-written syntax has read it.
#[derive(Clone, Debug)]
pub struct MixedTuple {
    /// The numbers.
    pub numbers: I64Array,
    /// What stands in their gaps.
    pub operands: Vec<Item>,
}

impl MixedTuple {
    /// Reads it.
    pub fn parse(parser: &mut OpParser<'_, '_>) -> Result<Self, Diagnostic> {
        let (numbers, operands) = parse_between(parser, "(", ")")?;
        let operands = operands.into_iter().map(|item| parser.resolve(item, Type::INDEX)).collect::<Result<_, _>>()?;
        Ok(Self { numbers, operands })
    }

    /// `count` times the same number.
    pub fn repeated(number: i64, count: usize) -> Self {
        Self { numbers: I64Array(vec![number; count]), operands: Vec::new() }
    }
}
