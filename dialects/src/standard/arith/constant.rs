//! `arith.constant`.

use irloom::TypeKind;
use irloom::builtin::DenseElements;
use irloom::prelude::*;
use irloom::syntax::{Directive, DirectiveFields, DirectiveSlots, OpParser, OpPrinter};

use super::super::common::{is_float, is_integer};
use super::super::scalar::{Format, Scalar};

/// An integer, a float, or the elements of a vector or tensor.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "arith.constant", is(Constant), infer = |op, ir| Some(op.value.get(ir).ty(ir)), verify = Self::check)]
#[syntax("attr-dict custom<TypedConstant>($value)")]
pub struct Constant {
    pub value: Attr<Attribute>,
    pub result: Output<Any>,
}

impl Constant {
    /// Inserts one, unless it cannot hold this constant.
    pub fn of(builder: &mut Builder<'_>, constant: Attribute) -> Option<Value> {
        holds(builder, constant).then(|| Self::build(builder, constant).result.value(builder))
    }

    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let (value, ty) = (self.value.get(ir), self.result.ty(ir));
        let is_int = matches!(ty.kind(ir), TypeKind::Int(..));
        ensure!(!is_int || is_integer(ir, ty), "an integer constant must be signless, not `{}`", ty.display(ir));
        ensure!(holds(ir, value), "`{}` is not an integer, a float or elements", value.display(ir));
        let Some(shaped) = ty.shaped(ir) else { return Ok(()) };
        if let Some(elements) = DenseElements::of(ir, value)? {
            let is_uniform = elements.values.iter().all(|element| *element == elements.values[0]);
            ensure!(is_uniform || !shaped.scalable.contains(&true), "the elements of a scalable vector must be equal");
        }
        Ok(())
    }
}

fn holds(context: &Context, constant: Attribute) -> bool {
    let ty = constant.ty(context);
    match constant.kind(context) {
        AttributeKind::Int(_) | AttributeKind::WideInt { .. } => is_integer(context, ty),
        AttributeKind::Float(_) => ty.is_float(),
        AttributeKind::Opaque(_) => is_integer(context, ty) || is_float(context, ty) || ty.shaped(context).is_some(),
        _ => false,
    }
}

/// A constant with its type, even where a reader would assume that one.
struct TypedConstant;

impl Directive for TypedConstant {
    fn parse(parser: &mut OpParser<'_, '_>, slots: &mut DirectiveSlots<'_>) -> Result<(), Diagnostic> {
        slots.attribute(0, parser.attribute()?);
        Ok(())
    }

    fn print(printer: &mut OpPrinter<'_, '_>, fields: &DirectiveFields<'_>) {
        let value = fields.attribute(0);
        let ty = value.ty(printer.ir());
        match in_six_places(printer.ir(), value) {
            Some(text) => printer.text(&text),
            None => printer.item(value),
        };
        if ty != Type::I1 {
            printer.text(" : ").ty(ty);
        }
    }
}

/// A float as MLIR prints it, `1.500000e+00`, if that says it exactly. Tests written for MLIR look for this.
fn in_six_places(context: &Context, constant: Attribute) -> Option<String> {
    let number =
        Scalar::from_constant(context, constant).filter(|number| !matches!(number.format(), Format::Int(_)))?;
    let rounded = format!("{:.6e}", number.to_f64());
    let (digits, exponent) = rounded.split_once('e')?;
    let is_exact =
        constant.ty(context).is_float() && Scalar::from_f64(rounded.parse().ok()?, number.format()) == number;
    is_exact.then_some(format!("{digits}e{:+03}", exponent.parse::<i32>().ok()?))
}
