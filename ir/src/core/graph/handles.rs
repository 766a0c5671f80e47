//! The small `Copy` names of nodes. Each is an id in one `Ir`, with the stamp of that `Ir`.

use std::fmt;

use crate::core::Attribute;

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub struct $name {
            pub(super) index: u32,
            pub(super) ir: u32,
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({})", stringify!($name), self.index)
            }
        }
    )*};
}

handles! {
    /// An operation of any kind. [`Op::cast`] gives a typed view.
    ///
    /// Every method panics, saying what happened, if the op was erased or belongs to another [`Ir`](crate::Ir).
    Op;
    /// A list of ops, with arguments.
    Block;
    /// A list of blocks inside an op.
    Region;
    /// An op's result, or a block's argument.
    Value;
}

/// What an operand is: a value, or a constant, which needs no op to define it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Item {
    /// A value.
    Value(Value),
    /// A constant.
    Constant(Attribute),
}

/// A place where an op names a value or a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Use {
    /// The op.
    pub op: Op,
    /// The index among its operands, its successors, or its incoming pairs.
    pub index: usize,
}
