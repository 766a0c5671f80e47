//! Memory: the stack, loads, stores and addresses.

use irloom::interfaces::Effects;
use irloom::prelude::*;
use irloom::syntax::{CustomSyntax, OpParser, OpPrinter};

use super::atomics::{Ordering, check_access};
use super::function::Func;
use super::patterns::Combine;
use crate::calico::ir::layout::Layout;
use crate::calico::ir::types::{FirstClass, Int, Ptr, check_align, is_first_class};

/// Memory on the stack, until the function returns or a [`StackRestore`] frees it.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.alloca", is(Removable), verify = Self::check)]
#[syntax("$ty[ times $count][ align $align]")]
#[non_exhaustive]
pub struct Alloca {
    /// What it holds.
    pub ty: Attr<Type>,
    /// How many of those, unsigned; one if absent.
    pub count: Optional<Int>,
    /// In bytes; the type's own if absent.
    pub align: Attr<Option<u32>>,
    /// Where it is.
    pub address: Output<Ptr>,
}

impl Alloca {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        ensure!(is_first_class(ir, self.ty.get(ir)), "`{}` cannot be kept in memory", self.ty.get(ir).display(ir));
        check_align(self.align.get(ir))
    }

    /// Its size in bytes, unless that is known only at run time.
    pub fn size(self, ir: &Ir) -> Option<u64> {
        let count = self.count.get(ir).map_or(Some(1), |count| count.constant::<u64>(ir))?;
        Layout::of(ir, self.ty.get(ir)).size.checked_mul(count)
    }

    /// Its alignment in bytes.
    pub fn alignment(self, ir: &Ir) -> u64 {
        self.align.get(ir).map_or_else(|| Layout::of(ir, self.ty.get(ir)).align, u64::from)
    }
}

/// Reads memory.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.load", implements(Fold, Effects), verify = |op, ir| check_access(ir, || op.result.ty(ir), op.align.get(ir), op.atomic.get(ir), Ordering::Release))]
#[syntax("$volatile [atomic $atomic] $address[ align $align] : type($result)")]
#[non_exhaustive]
pub struct Load {
    /// Where.
    pub address: Operand<Ptr>,
    /// What is there.
    pub result: Output<FirstClass>,
    /// In bytes; the type's own if absent.
    pub align: Attr<Option<u32>>,
    /// It must happen, exactly once and in order.
    pub volatile: Flag,
    /// Present if it is atomic.
    pub atomic: Attr<Option<Ordering>>,
}

impl Load {
    /// Whether it is neither volatile nor atomic.
    pub fn is_plain(self, ir: &Ir) -> bool {
        !self.volatile.get(ir) && self.atomic.get(ir).is_none()
    }
}

/// Writes memory.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.store", verify = |op, ir| check_access(ir, || op.value.ty(ir), op.align.get(ir), op.atomic.get(ir), Ordering::Acquire))]
#[syntax("$volatile [atomic $atomic] $value, $address[ align $align] : type($value)")]
#[non_exhaustive]
pub struct Store {
    /// What.
    pub value: Operand<FirstClass>,
    /// Where.
    pub address: Operand<Ptr>,
    /// In bytes; the type's own if absent.
    pub align: Attr<Option<u32>>,
    /// It must happen, exactly once and in order.
    pub volatile: Flag,
    /// Present if it is atomic.
    pub atomic: Attr<Option<Ordering>>,
}

impl Store {
    /// Whether it is neither volatile nor atomic.
    pub fn is_plain(self, ir: &Ir) -> bool {
        !self.volatile.get(ir) && self.atomic.get(ir).is_none()
    }
}

/// LLVM's `getelementptr`, in bytes: `%base + %index * scale + offset`, which wraps.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.gep", implements(Fold), patterns(Combine::combine), is(Pure), verify = Self::check)]
#[syntax(custom)]
#[non_exhaustive]
pub struct Gep {
    /// The address to start from.
    pub base: Operand<Ptr>,
    /// Each is sign-extended or cut to 64 bits.
    pub indices: Variadic<Int>,
    /// The bytes that one step of each index moves.
    pub scales: Attr<Vec<i64>>,
    /// Bytes added at the end.
    #[default(0)]
    pub offset: Attr<i64>,
    /// The new address.
    #[inferred]
    pub result: Output<Ptr>,
}

impl Gep {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        ensure!(
            self.scales.raw(ir).children(ir).count() == self.indices.count(ir),
            "it needs one scale for each index"
        );
        Ok(())
    }

    /// Each index with its scale.
    pub fn terms(self, ir: &Ir) -> impl Iterator<Item = (Item, i64)> + '_ {
        let scales = (self.indices.count(ir) > 0).then(|| self.scales.raw(ir).children(ir));
        self.indices.iter(ir).zip(scales.into_iter().flatten().filter_map(|scale| scale.get(ir)))
    }
}

impl CustomSyntax for Gep {
    fn parse(p: &mut OpParser<'_, '_>) -> Result<Self, Diagnostic> {
        let base = p.item()?;
        let base = p.resolve(base, Ptr.intern(p))?;
        let mut indices = Vec::new();
        let mut scales = Vec::new();
        let mut offset = None;
        while offset.is_none() && p.eat("+") {
            let is_constant = p.eat("(");
            offset = if is_constant { None } else { p.optional_constant::<i64>()? };
            if offset.is_none() {
                indices.push(p.self_typed_item()?);
                if is_constant {
                    p.expect(")")?;
                }
                p.expect("*")?;
                scales.push(p.constant::<i64>()?);
            }
        }
        Ok(Gep::builder(&mut p.builder(), base).indices(indices).scales(scales).maybe_offset(offset).build())
    }

    fn print(self, p: &mut OpPrinter<'_, '_>) {
        let ir = p.ir();
        p.item(self.base.get(ir));
        for (index, scale) in self.terms(ir) {
            let (open, close) = if index.as_constant().is_some() { (" + (", ") * ") } else { (" + ", " * ") };
            p.text(open).self_typed_item(index).text(close).constant(&scale);
        }
        if self.offset.get(ir) != 0 {
            p.text(" + ").constant(&self.offset.get(ir));
        }
    }
}

macro_rules! block_ops {
    ($($(#[$doc:meta])* $op:ident $name:literal $syntax:literal $source:ident: $constraint:ident $($pattern:path)?;)*) => {$(
        $(#[$doc])*
        #[derive(Operation, Clone, Copy, Debug)]
        #[op(name = $name, patterns($($pattern)?))]
        #[syntax($syntax)]
        #[non_exhaustive]
        pub struct $op {
            /// The first byte written.
            pub destination: Operand<Ptr>,
            /// What is written there.
            pub $source: Operand<$constraint>,
            /// How many bytes.
            pub length: Operand<I64>,
            /// It must happen, exactly once and in order.
            pub volatile: Flag,
        }
    )*};
}

block_ops! {
    /// Copies bytes between places that are the same or do not overlap.
    MemCopy "calico.memcpy" "$volatile $destination, $source, $length" source: Ptr Combine::combine;
    /// Copies bytes between places that may overlap.
    MemMove "calico.memmove" "$volatile $destination, $source, $length" source: Ptr;
    /// Fills memory with one byte.
    MemSet "calico.memset" "$volatile $destination, $byte, $length" byte: I8;
}

/// The top of the stack, for [`StackRestore`].
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.stacksave", is(Removable))]
#[syntax("")]
#[non_exhaustive]
pub struct StackSave {
    /// Good for nothing else.
    pub top: Output<Ptr>,
}

/// Frees what was allocated on the stack since a [`StackSave`].
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.stackrestore")]
#[syntax("$top")]
#[non_exhaustive]
pub struct StackRestore {
    /// What that gave.
    pub top: Operand<Ptr>,
}

/// Fills in a `va_list` for this function's variable arguments.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.va_start", verify = Self::check)]
#[syntax("$list")]
#[non_exhaustive]
pub struct VaStart {
    /// The ABI's 24-byte record.
    pub list: Operand<Ptr>,
}

impl VaStart {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let function = self.enclosing::<Func>(ir).and_then(|function| function.function_type(ir));
        ensure!(function.is_none_or(|function| function.variadic), "its function must be variadic");
        Ok(())
    }
}

/// Copies a `va_list`.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.va_copy")]
#[syntax("$destination, $source")]
#[non_exhaustive]
pub struct VaCopy {
    /// The copy.
    pub destination: Operand<Ptr>,
    /// The original.
    pub source: Operand<Ptr>,
}

/// Ends the use of a `va_list`. On x86-64 it does nothing.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.va_end")]
#[syntax("$list")]
#[non_exhaustive]
pub struct VaEnd {
    /// The list.
    pub list: Operand<Ptr>,
}
