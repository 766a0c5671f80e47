//! The ops that every dialect may use. In text they go without their `builtin.` prefix.

use crate::core::definition::Any;
use crate::core::fields::{Attr, Incoming, Output, Outputs, SymbolTable, Variadic};
use crate::core::interfaces::{Fold, Known};
use crate::core::{Item, Name, Operation};

/// A container for ops of any dialect, written `module @name attributes {...} { ... }`. The name and the attributes
/// are optional.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "builtin.module", is(TopLevel))]
#[syntax(custom)]
#[non_exhaustive]
pub struct Module {
    /// The name by which a module around it can refer to it.
    pub sym_name: Attr<Option<Name>>,
    /// MLIR's `public`, `private` or `nested`.
    pub sym_visibility: Attr<Option<Name>>,
    /// Its ops.
    pub body: SymbolTable,
}

/// The item that came from the predecessor through which its block was entered.
///
/// A block's phis come first and take their items all at once. Each predecessor is listed once.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "builtin.phi", is(Removable), implements(Fold), same_type(incoming, result))]
#[syntax("$incoming : type($result)")]
#[non_exhaustive]
pub struct Phi {
    /// Each item counts as used at the end of its predecessor.
    pub incoming: Incoming<Any>,
    /// The chosen item.
    pub result: Output<Any>,
}

impl Fold for Phi {
    /// In reachable code, an item that comes from every side but the phi itself dominates the phi.
    fn fold(&self, known: &Known<'_>) -> Option<Item> {
        let own = Item::Value(self.result.value(known));
        let mut others = self.operands(known).filter(|&item| item != own);
        others.next().filter(|&first| others.all(|item| item == first))
    }
}

/// A remark that may stand anywhere, and travels through every transform.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "builtin.comment", is(Metadata))]
#[syntax("$text")]
#[non_exhaustive]
pub struct Comment {
    /// The remark.
    pub text: Attr<String>,
}

/// A fault in the input that did not stop the work. It may stand anywhere, and travels through every transform.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "builtin.error", is(Metadata))]
#[syntax("$code[: $message]")]
#[non_exhaustive]
pub struct Error {
    /// What kind of fault it is, for programs.
    pub code: Attr<String>,
    /// What happened, for people.
    #[default("")]
    pub message: Attr<String>,
}

/// Joins converted and unconverted code during a dialect conversion. It has no meaning of its own.
///
/// It is written `builtin.unrealized_conversion_cast %a, %b : i32, i32 to i64`.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "builtin.unrealized_conversion_cast", is(Pure))]
#[syntax(custom)]
#[non_exhaustive]
pub struct UnrealizedCast {
    /// The items, with the types that they have.
    pub inputs: Variadic<Any>,
    /// The same, with the types that their users want.
    pub outputs: Outputs<Any>,
}
