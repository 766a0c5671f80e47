//! What an operand holds, and what a builder accepts for a field.

use rust_decimal::Decimal;

use super::{AttrValue, Content, SymbolRef, TypeConstraint, TypeRule};
use crate::core::fields::Output;
use crate::core::{Asset, Attribute, AttributeKind, Context, Ir, Item, Name, Operation, Text, Type, Value};

/// What may stand in `Operand<...>`: a [`TypeConstraint`], or a kind of constant such as [`Text`].
///
/// Only the library and `#[derive(Attribute)]` implement it.
pub trait OperandKind: 'static {
    /// What reading the operand gives: an [`Item`], or the constant as a Rust value.
    type Read;

    /// The kind, as data.
    const CONTENT: Content;

    /// Reads an item, unless it is of another kind.
    fn read(context: &Context, item: Item) -> Option<Self::Read>;
}

impl<C: TypeConstraint> OperandKind for C {
    type Read = Item;
    const CONTENT: Content = Content::Typed(TypeRule::of::<C>());

    #[inline]
    fn read(_: &Context, item: Item) -> Option<Item> {
        Some(item)
    }
}

macro_rules! constant_operands {
    ($([$($generics:tt)*] $ty:ty;)*) => {$(
        impl<$($generics)*> OperandKind for $ty {
            type Read = Self;
            const CONTENT: Content = Content::Constant(Self::KIND);

            fn read(context: &Context, item: Item) -> Option<Self> {
                item.constant(context)
            }
        }
    )*};
}

constant_operands! {
    [] Text;
    [] String;
    [] Name;
    [] Decimal;
    [] Asset;
    [] i64;
    [] SymbolRef;
    [T: Operation] SymbolRef<T>;
}

/// What a builder or setter accepts for a field of kind `K`.
///
/// For a typed operand: a value, an item, a constant, another op's result field, or a Rust number, which
/// takes its type from the op. For a constant: its Rust value, or `&str` where that makes sense.
#[diagnostic::on_unimplemented(message = "`{Self}` cannot be given for a field of `{K}`")]
pub trait IntoItem<K> {
    /// Converts it.
    fn into_item(self, ir: &Ir) -> Item;
}

impl<T: AttrValue> IntoItem<T> for T {
    #[inline]
    fn into_item(self, ir: &Ir) -> Item {
        self.to_attribute(ir).into()
    }
}

macro_rules! into_item {
    ($([$($generics:tt)*] $from:ty => $kind:ty, |$value:ident, $ir:pat_param| $item:expr;)*) => {$(
        impl<$($generics)*> IntoItem<$kind> for $from {
            #[inline]
            fn into_item(self, $ir: &Ir) -> Item {
                let $value = self;
                $item.into()
            }
        }
    )*};
}

into_item! {
    [C: TypeConstraint] Item => C, |item, _| item;
    [C: TypeConstraint] Value => C, |value, _| value;
    [C: TypeConstraint] Attribute => C, |constant, _| constant;
    [C: TypeConstraint, D] Output<D> => C, |output, ir| output.value(ir);
    [C: TypeConstraint] bool => C, |truth, _| Attribute::bool(truth);
    [C: TypeConstraint] i64 => C, |number, ir| Attribute::int(ir, number, Type::NONE);
    [C: TypeConstraint] f64 => C, |number, ir| Attribute::untyped(ir, AttributeKind::Float(number.into()));
    [C: TypeConstraint, T] SymbolRef<T> => C, |symbol, ir| Attribute::symbol(ir, symbol.name(), Type::NONE);
    [] &str => String, |text, ir| ir.name(text).to_attribute(ir);
    [] &str => Name, |text, ir| ir.name(text).to_attribute(ir);
    [] &str => Text, |text, ir| Text::from(text).to_attribute(ir);
    [] &Text => Text, |text, ir| text.to_attribute(ir);
    [] i64 => Decimal, |number, ir| Decimal::from(number).to_attribute(ir);
    [T] &str => SymbolRef<T>, |name, ir| Attribute::symbol(ir, ir.name(name), Type::NONE);
    [T] Name => SymbolRef<T>, |name, ir| Attribute::symbol(ir, name, Type::NONE);
    [T: Operation] T => SymbolRef<T>, |op, ir| Attribute::symbol(ir, op.symbol_name(ir).expect("this op is no symbol"), Type::NONE);
}
