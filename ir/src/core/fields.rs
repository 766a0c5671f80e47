//! The field types of an op's struct. Each is a small `Copy` handle with typed accessors.
//!
//! | Field | Holds |
//! |---|---|
//! | [`Operand`], [`Optional`], [`Variadic`], [`OneOrMore`] | values or constants |
//! | [`Incoming`] | a phi's pairs of an item and a predecessor |
//! | [`Output`], [`OptionalOutput`], [`Outputs`] | results |
//! | [`Attr`], [`Flag`], [`SymbolName`] | attributes |
//! | [`Body`], [`Sequence`], [`SymbolTable`] | regions |
//! | [`Successor`], [`Successors`] | blocks to branch to |
//!
//! ```
//! use irloom::prelude::*;
//!
//! #[derive(Operation, Clone, Copy)]
//! #[op(name = "toy.log")]
//! struct Log {
//!     label: Attr<String>,
//!     values: Variadic<I32>,
//!     urgent: Flag,
//! }
//!
//! let mut ir = Ir::new(&Context::new(Registry::new()));
//! let log = Log::builder(&mut Builder::detached(&mut ir), "sizes").values([1, 2]).build();
//! log.values.push(&mut ir, 3);
//! assert_eq!((log.label.get(&ir), log.values.count(&ir), log.urgent.get(&ir)), ("sizes".into(), 3, false));
//! ```
//!
//! An accessor panics if the untyped API has left the field with something that its type forbids.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;

use crate::core::definition::{OperandKind, Role};
use crate::core::{
    AttrValue, Attribute, Block, IntoItem, Ir, Item, Name, Op, OpSet, Region, Type, TypeConstraint, Value,
};

macro_rules! fields {
    ($($(#[$doc:meta])* $name:ident $(<$kind:ident>)?;)*) => {$(
        $(#[$doc])*
        pub struct $name $(<$kind>)? {
            op: Op,
            /// The field's index among those of its role.
            slot: u8,
            kind: PhantomData<fn($($kind)?)>,
        }

        impl $(<$kind>)? $name $(<$kind>)? {
            /// The field of `op` that has this index among those of its role. The derive calls this.
            #[inline]
            pub const fn bind(op: Op, slot: u8) -> Self {
                Self { op, slot, kind: PhantomData }
            }

            /// The op whose field it is.
            #[inline]
            pub const fn owner(&self) -> &Op {
                &self.op
            }
        }

        impl $(<$kind>)? Clone for $name $(<$kind>)? {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl $(<$kind>)? Copy for $name $(<$kind>)? {}

        impl $(<$kind>)? PartialEq for $name $(<$kind>)? {
            fn eq(&self, other: &Self) -> bool {
                (self.op, self.slot) == (other.op, other.slot)
            }
        }

        impl $(<$kind>)? Eq for $name $(<$kind>)? {}

        impl $(<$kind>)? std::hash::Hash for $name $(<$kind>)? {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                (self.op, self.slot).hash(state);
            }
        }

        impl $(<$kind>)? fmt::Debug for $name $(<$kind>)? {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{} {} of {:?}", stringify!($name), self.slot, self.op)
            }
        }
    )*};
}

fields! {
    /// Exactly one operand. `K` is a type constraint, or a kind of constant.
    Operand<K>;
    /// An operand that may be absent.
    Optional<K>;
    /// Any number of operands.
    Variadic<K>;
    /// At least one operand.
    OneOrMore<K>;
    /// A phi's operands, each paired with the predecessor that it comes from.
    Incoming<C>;
    /// Exactly one result.
    Output<C>;
    /// A result that may be absent.
    OptionalOutput<C>;
    /// Any number of results.
    Outputs<C>;
    /// An attribute. It may be left out if `T` is an `Option` or a `Vec`, or if the field has a `#[default(...)]`.
    Attr<T>;
    /// A boolean attribute, false unless set. In a format it is written as the field's name.
    Flag;
    /// The name under which the op is found in the symbol table around it.
    SymbolName;
    /// A region with control flow: blocks that end in terminators, or none.
    Body;
    /// Any number of such regions, after the op's other regions.
    Bodies;
    /// A region that is one block of ops, without a terminator. A value is defined before it is used.
    Sequence;
    /// A region that is one block, whose symbols can be looked up by name. The order of its ops means nothing.
    SymbolTable;
    /// A block to branch to. `#[args(field)]` names the operands that become its arguments.
    Successor;
    /// Any number of blocks to branch to.
    Successors;
}

#[track_caller]
#[inline]
fn read<K: OperandKind>(ir: &Ir, op: Op, index: usize) -> K::Read {
    match K::read(ir, op.operand(ir, index)) {
        Some(read) => read,
        None => panic!("operand {index} of `{}` was set to an item of the wrong kind", op.name(ir)),
    }
}

impl<K: OperandKind> Operand<K> {
    /// Its index among all of the op's operands.
    #[inline]
    #[track_caller]
    pub fn index(self, ir: &Ir) -> usize {
        self.op.group(ir, Role::Operand, self.slot.into()).start
    }

    /// The item as it is stored, whatever its kind.
    #[inline]
    #[track_caller]
    pub fn raw(self, ir: &Ir) -> Item {
        self.op.operand(ir, self.index(ir))
    }

    /// The item, or for a kind of constant its Rust value.
    #[inline]
    #[track_caller]
    pub fn get(self, ir: &Ir) -> K::Read {
        read::<K>(ir, self.op, self.index(ir))
    }

    /// Replaces the item. A Rust number takes the type of the item that it replaces.
    #[track_caller]
    pub fn set(self, ir: &mut Ir, item: impl IntoItem<K>) {
        let index = self.index(ir);
        let item = item.into_item(ir).or_typed(ir, self.op.operand(ir, index).ty(ir));
        self.op.set_operand(ir, index, item);
    }
}

impl<C: TypeConstraint> Operand<C> {
    /// The item's type.
    #[inline]
    #[track_caller]
    pub fn ty(self, ir: &Ir) -> Type {
        self.get(ir).ty(ir)
    }

    /// The item as a Rust value, if it is such a constant.
    #[inline]
    #[track_caller]
    pub fn constant<T: AttrValue>(self, ir: &Ir) -> Option<T> {
        self.get(ir).constant(ir)
    }

    /// The op that gives the item, if it is a `T`.
    #[inline]
    #[track_caller]
    pub fn defined_by<T: OpSet>(self, ir: &Ir) -> Option<T> {
        self.get(ir).defined_by(ir)
    }
}

impl<K: OperandKind> Optional<K> {
    /// The item, or for a kind of constant its Rust value.
    #[inline]
    #[track_caller]
    pub fn get(self, ir: &Ir) -> Option<K::Read> {
        self.op.group(ir, Role::Operand, self.slot.into()).next().map(|index| read::<K>(ir, self.op, index))
    }

    /// Sets the item.
    #[track_caller]
    pub fn set(self, ir: &mut Ir, item: impl IntoItem<K>) {
        let item = item.into_item(ir);
        self.op.set_operand_group(ir, self.slot.into(), &[item]);
    }

    /// Removes the item.
    #[track_caller]
    pub fn clear(self, ir: &mut Ir) {
        self.op.set_operand_group(ir, self.slot.into(), &[]);
    }
}

macro_rules! operand_lists {
    ($($name:ident),*) => {$(
        impl<K: OperandKind> $name<K> {
            /// Their indices among all of the op's operands.
            #[inline]
            #[track_caller]
            pub fn indices(self, ir: &Ir) -> Range<usize> {
                self.op.group(ir, Role::Operand, self.slot.into())
            }

            /// The items, or for a kind of constant their Rust values.
            #[inline]
            #[track_caller]
            pub fn iter(self, ir: &Ir) -> impl ExactSizeIterator<Item = K::Read> + DoubleEndedIterator + Clone + '_ {
                self.indices(ir).map(move |index| read::<K>(ir, self.op, index))
            }

            /// How many there are.
            #[track_caller]
            pub fn count(self, ir: &Ir) -> usize {
                self.indices(ir).len()
            }

            /// Replaces all the items.
            #[track_caller]
            pub fn set(self, ir: &mut Ir, items: impl IntoIterator<Item = impl IntoItem<K>>) {
                let items: Vec<_> = items.into_iter().map(|item| item.into_item(ir)).collect();
                self.op.set_operand_group(ir, self.slot.into(), &items);
            }

            /// Appends an item.
            #[track_caller]
            pub fn push(self, ir: &mut Ir, item: impl IntoItem<K>) {
                let item = item.into_item(ir);
                self.op.push_operand(ir, self.slot.into(), item);
            }
        }
    )*};
}

operand_lists!(Variadic, OneOrMore);

impl<C: TypeConstraint> Incoming<C> {
    /// Each item with its predecessor. A predecessor is listed once, however many edges come from it.
    #[track_caller]
    pub fn iter(self, ir: &Ir) -> impl ExactSizeIterator<Item = (Item, Block)> + Clone + '_ {
        self.op.incoming(ir)
    }

    /// Adds the item that comes from `predecessor`. A Rust number takes the type of the phi.
    #[track_caller]
    pub fn push(self, ir: &mut Ir, item: impl IntoItem<C>, predecessor: Block) {
        let item = item.into_item(ir).or_typed(ir, self.op.result(ir, 0).ty(ir));
        self.op.add_incoming(ir, item, predecessor);
    }
}

impl<C> Output<C> {
    /// The result.
    #[inline]
    #[track_caller]
    pub fn value(self, ir: &Ir) -> Value {
        self.op.result(ir, self.op.group(ir, Role::Result, self.slot.into()).start)
    }

    /// The result's type.
    #[inline]
    #[track_caller]
    pub fn ty(self, ir: &Ir) -> Type {
        self.value(ir).ty(ir)
    }
}

impl<C> OptionalOutput<C> {
    /// The result, if there is one.
    #[inline]
    #[track_caller]
    pub fn value(self, ir: &Ir) -> Option<Value> {
        self.op.group(ir, Role::Result, self.slot.into()).next().map(|index| self.op.result(ir, index))
    }
}

impl<C> Outputs<C> {
    /// The results.
    #[track_caller]
    pub fn iter(self, ir: &Ir) -> impl ExactSizeIterator<Item = Value> + DoubleEndedIterator + Clone + '_ {
        self.op.group(ir, Role::Result, self.slot.into()).map(move |index| self.op.result(ir, index))
    }
}

impl<T: AttrValue> Attr<T> {
    /// The value, or the default.
    #[inline]
    #[track_caller]
    pub fn get(self, ir: &Ir) -> T {
        match self.raw(ir).get(ir) {
            Some(value) => value,
            None => panic!("an attribute of `{}` was set to a constant of the wrong kind", self.op.name(ir)),
        }
    }

    /// The value as an interned constant, which costs no copy.
    #[inline]
    #[track_caller]
    pub fn raw(self, ir: &Ir) -> Attribute {
        self.op.field_attribute(ir, self.slot.into())
    }

    /// Replaces the value.
    #[track_caller]
    pub fn set(self, ir: &mut Ir, value: impl IntoItem<T>) {
        let value = crate::core::definition::derived::constant(value.into_item(ir));
        self.op.set_field_attribute(ir, self.slot.into(), value);
    }
}

impl Flag {
    /// Whether it is set.
    #[inline]
    #[track_caller]
    pub fn get(self, ir: &Ir) -> bool {
        self.op.stored_field_attribute(ir, self.slot.into()).is_some()
    }

    /// Sets or clears it.
    #[track_caller]
    pub fn set(self, ir: &mut Ir, value: bool) {
        self.op.set_field_attribute(ir, self.slot.into(), Attribute::bool(value));
    }
}

impl SymbolName {
    /// The name. [`Op::rename_symbol`] changes it, with the references to it.
    #[track_caller]
    pub fn get(self, ir: &Ir) -> Name {
        Attr::<Name>::bind(self.op, self.slot).get(ir)
    }
}

macro_rules! regions {
    ($($name:ident),*) => {$(
        impl $name {
            /// The region.
            #[inline]
            #[track_caller]
            pub fn region(self, ir: &Ir) -> Region {
                self.op.region(ir, self.slot.into())
            }

            /// The ops directly in it, block by block.
            #[track_caller]
            pub fn ops(self, ir: &Ir) -> impl Iterator<Item = Op> + Clone + '_ {
                self.region(ir).ops(ir)
            }
        }
    )*};
}

regions!(Body, Sequence, SymbolTable);

impl Body {
    /// The first block, unless the region is empty.
    #[track_caller]
    pub fn entry(self, ir: &Ir) -> Option<Block> {
        self.region(ir).entry(ir)
    }

    /// Appends a block with arguments of these types.
    #[track_caller]
    pub fn add_block(self, ir: &mut Ir, arguments: &[Type]) -> Block {
        self.region(ir).add_block(ir, arguments)
    }
}

impl Bodies {
    /// The regions.
    #[track_caller]
    pub fn iter(self, ir: &Ir) -> impl ExactSizeIterator<Item = Region> + DoubleEndedIterator + Clone + '_ {
        self.op.regions(ir).skip(self.slot.into())
    }

    /// Appends a region without blocks.
    #[track_caller]
    pub fn add_region(self, ir: &mut Ir) -> Region {
        ir.add_region(self.op)
    }
}

impl Sequence {
    /// The one block.
    #[track_caller]
    pub fn block(self, ir: &Ir) -> Block {
        self.region(ir).entry(ir).expect("the only block of this region was removed")
    }
}

impl SymbolTable {
    /// The one block.
    #[track_caller]
    pub fn block(self, ir: &Ir) -> Block {
        Sequence::bind(self.op, self.slot).block(ir)
    }

    /// The symbol with this name, in constant time.
    #[track_caller]
    pub fn lookup(self, ir: &Ir, name: Name) -> Option<Op> {
        self.region(ir).lookup(ir, name)
    }
}

impl Successor {
    /// The block.
    #[inline]
    #[track_caller]
    pub fn get(self, ir: &Ir) -> Block {
        self.op.successor(ir, self.op.group(ir, Role::Successor, self.slot.into()).start)
    }

    /// Branches to another block. Phis are the caller's to update.
    #[track_caller]
    pub fn set(self, ir: &mut Ir, block: Block) {
        self.op.set_successor(ir, self.op.group(ir, Role::Successor, self.slot.into()).start, block);
    }
}

impl Successors {
    /// The blocks.
    #[track_caller]
    pub fn iter(self, ir: &Ir) -> impl ExactSizeIterator<Item = Block> + DoubleEndedIterator + Clone + '_ {
        self.op.group(ir, Role::Successor, self.slot.into()).map(move |index| self.op.successor(ir, index))
    }
}
