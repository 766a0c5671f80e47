//! Buffers that last as long as the program.

use irloom::builtin::{DenseElements, Tensor};
use irloom::definition::{CustomKind, ValueKind};
use irloom::interfaces::Discardable;
use irloom::prelude::*;
use irloom::syntax::{Directive, DirectiveFields, DirectiveSlots, OpParser, OpPrinter};

use super::super::common::{RankedMemRef, check_visibility};
use super::shape::{Alignment, check_alignment, memref, sizes};

/// What a global holds when the program starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Initializer {
    /// It is defined elsewhere.
    External,
    /// Anything.
    Uninitialized,
    /// A constant such as `dense<...>`, whose type is a tensor.
    Elements(Attribute),
}

impl AttrValue for Initializer {
    const KIND: &'static ValueKind = &ValueKind::Custom(&CustomKind {
        description: "`unit`, or elements like `dense<1> : tensor<2xi32>`",
        accepts: |context, attribute| Self::from_attribute(context, attribute).is_some(),
    });

    fn to_attribute(&self, _: &Context) -> Attribute {
        match *self {
            // As the default, this is never written.
            Self::External => Attribute::FALSE,
            Self::Uninitialized => Attribute::UNIT,
            Self::Elements(elements) => elements,
        }
    }

    fn from_attribute(context: &Context, attribute: Attribute) -> Option<Self> {
        match attribute {
            Attribute::FALSE => Some(Self::External),
            Attribute::UNIT => Some(Self::Uninitialized),
            _ => attribute.ty(context).shaped(context).map(|_| Self::Elements(attribute)),
        }
    }
}

/// A buffer with a name.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "memref.global", implements(Discardable), verify = Self::check)]
#[syntax("[$sym_visibility] $constant $sym_name : custom<TypeAndInitializer>($ty, $initial_value) attr-dict")]
pub struct Global {
    pub sym_name: SymbolName,
    /// `public` if it is left out.
    pub sym_visibility: Attr<Option<String>>,
    #[key("type")]
    pub ty: Attr<Type>,
    #[default(Initializer::External)]
    pub initial_value: Attr<Initializer>,
    /// Nothing may write to it.
    #[unit]
    pub constant: Flag,
    pub alignment: Attr<Option<Alignment>>,
}

/// The type of the elements that a global of type `ty` starts with.
fn tensor_for(context: &Context, ty: Type) -> Result<Type, Diagnostic> {
    let is_known = ty.shaped(context).is_some_and(|shaped| shaped.element_count().is_some());
    let memref = memref(context, ty)
        .ok()
        .filter(|_| is_known)
        .ok_or("the type of a global must be a memref whose sizes are all known")?;
    Tensor::new(sizes(memref), memref.element).try_intern(context)
}

impl Global {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        check_visibility(self.sym_visibility.get(ir))?;
        check_alignment(self.alignment.get(ir))?;
        let wanted = tensor_for(ir, self.ty.get(ir))?;
        if let Initializer::Elements(elements) = self.initial_value.get(ir) {
            ensure!(elements.ty(ir) == wanted, "its elements must have the type `{}`", wanted.display(ir));
            DenseElements::of(ir, elements)?;
        }
        Ok(())
    }
}

impl Discardable for Global {
    fn is_discardable(&self, ir: &Ir) -> bool {
        self.sym_visibility.get(ir).is_some_and(|visibility| visibility != "public")
    }
}

/// A type; then `= uninitialized`, or `=` and elements without their type, or nothing.
struct TypeAndInitializer;

impl Directive for TypeAndInitializer {
    fn parse(parser: &mut OpParser<'_, '_>, slots: &mut DirectiveSlots<'_>) -> Result<(), Diagnostic> {
        let ty = parser.ty()?;
        let tensor = tensor_for(parser, ty)?;
        slots.attribute(0, ty.to_attribute(parser));
        if parser.eat("=") {
            slots.attribute(1, if parser.eat("uninitialized") { Attribute::UNIT } else { parser.literal(tensor)? });
        }
        Ok(())
    }

    fn print(printer: &mut OpPrinter<'_, '_>, fields: &DirectiveFields<'_>) {
        printer.attribute(fields.attribute(0));
        match fields.attribute(1).get(printer.ir()) {
            Some(Initializer::Uninitialized) => printer.text(" = uninitialized"),
            Some(Initializer::Elements(elements)) => printer.text(" = ").item(elements),
            Some(Initializer::External) | None => printer,
        };
    }
}

/// The buffer of a global.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "memref.get_global", is(Pure), verify = Self::check)]
#[syntax("$name : type($result) attr-dict")]
pub struct GetGlobal {
    pub name: Attr<SymbolRef<Global>>,
    pub result: Output<RankedMemRef>,
}

impl GetGlobal {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let Some(ty) = self.name.get(ir).resolve(ir, *self).map(|global| global.ty.get(ir)) else { return Ok(()) };
        ensure!(ty == self.result.ty(ir), "its result must have the global's type, `{}`", ty.display(ir));
        Ok(())
    }
}
