//! Variables and constants that last as long as the program.

use irloom::interfaces::Discardable;
use irloom::prelude::*;

use super::function::Func;
use crate::calico::ir::constants;
use crate::calico::ir::layout::Layout;
use crate::calico::ir::linkage::{Linkage, Visibility};
use crate::calico::ir::sections::check_section;
use crate::calico::ir::types::{check_align, is_first_class};

/// Memory that lasts as long as the program. Its name, as a constant, is its address.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.global", implements(Discardable), verify = Self::check)]
#[syntax("[$linkage] [$visibility] $used $thread_local $constant $name [align $align] [section $section] = $value")]
#[non_exhaustive]
pub struct Global {
    /// Its name.
    pub name: SymbolName,
    /// What it holds at the start, and thereby its type.
    pub value: Attr<Attribute>,
    /// Who else can name it.
    #[default(Linkage::External)]
    pub linkage: Attr<Linkage>,
    /// Outside a shared library.
    pub visibility: Attr<Option<Visibility>>,
    /// It is never written.
    pub constant: Flag,
    /// In bytes; the type's own if absent.
    pub align: Attr<Option<u32>>,
    /// It is kept even if nothing refers to it.
    pub used: Flag,
    /// Each thread has its own, and its name is the address of the running thread's.
    pub thread_local: Flag,
    /// The section of an object file that holds it. `.init_array` lists constructors, and `.fini_array` destructors.
    pub section: Attr<Option<String>>,
}

impl Global {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        constants::Checker::default().check(ir, *self, self.value.get(ir))?;
        let is_zeroed =
            || self.value.get(ir) == constants::Constant::zero(ir, self.value.get(ir).ty(ir)) && !self.constant.get(ir);
        ensure!(
            self.linkage.get(ir) != Linkage::Common || is_zeroed(),
            "a `common` global must be zero, and not constant"
        );
        let is_placed = self.section.get(ir).is_some();
        ensure!(!(is_placed && self.thread_local.get(ir)), "a `thread_local` global cannot have a section");
        let is_special = is_placed || self.thread_local.get(ir);
        ensure!(
            self.linkage.get(ir) != Linkage::Common || !is_special,
            "a `common` global cannot be `thread_local` or have a section"
        );
        check_section(self.section.get(ir))?;
        check_align(self.align.get(ir))
    }

    /// Its alignment in bytes.
    pub fn alignment(self, ir: &Ir) -> u64 {
        self.align.get(ir).map_or_else(|| Layout::of(ir, self.value.get(ir).ty(ir)).align, u64::from)
    }
}

/// A global that another module defines.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.extern_global", implements(Discardable), verify = Self::check)]
#[syntax("$weak [$visibility] $thread_local $name : $ty")]
#[non_exhaustive]
pub struct ExternGlobal {
    /// Its name.
    pub name: SymbolName,
    /// What it holds, as far as this module knows.
    pub ty: Attr<Type>,
    /// It may stay undefined, as null.
    pub weak: Flag,
    /// Each thread has its own, and its name is the address of the running thread's.
    pub thread_local: Flag,
    /// Outside a shared library.
    pub visibility: Attr<Option<Visibility>>,
}

impl ExternGlobal {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        ensure!(is_first_class(ir, self.ty.get(ir)), "`{}` cannot be kept in memory", self.ty.get(ir).display(ir));
        Ok(())
    }
}

/// Another name for a function or a global of this module, or for a place inside one.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.alias", implements(Discardable), verify = Self::check)]
#[syntax("[$linkage] [$visibility] $used $name = $target [+ $offset]")]
#[non_exhaustive]
pub struct Alias {
    /// The new name.
    pub name: SymbolName,
    /// What it names: a definition, or another alias.
    pub target: Attr<SymbolRef>,
    /// In bytes.
    #[default(0)]
    pub offset: Attr<i64>,
    /// Who else can name it.
    #[default(Linkage::External)]
    pub linkage: Attr<Linkage>,
    /// Outside a shared library.
    pub visibility: Attr<Option<Visibility>>,
    /// It is kept even if nothing refers to it.
    pub used: Flag,
}

impl Alias {
    const MAX_CHAIN: usize = 64;

    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        ensure!(self.linkage.get(ir) != Linkage::Common, "only a global can be `common`");
        let is_defined =
            |op: Op| op.is::<Global>(ir) || op.cast::<Func>(ir).is_some_and(|own| own.body.entry(ir).is_some());
        ensure!(
            self.resolve(ir).is_some_and(|(op, _)| is_defined(op)),
            "it must lead to a definition in this module, through at most {} aliases",
            Self::MAX_CHAIN
        );
        Ok(())
    }

    /// The function or global that it leads to, and the offset in that.
    pub fn resolve(self, ir: &Ir) -> Option<(Op, i64)> {
        let mut alias = self;
        let mut offset = 0i64;
        for _ in 0..Self::MAX_CHAIN {
            let target = self.find_symbol(ir, alias.target.get(ir).name())?;
            offset = offset.wrapping_add(alias.offset.get(ir));
            match target.cast(ir) {
                Some(next) => alias = next,
                None => return Some((target, offset)),
            }
        }
        None
    }
}

/// The `used` of a function, a global or an alias.
pub fn used_flag(ir: &Ir, op: Op) -> Option<Flag> {
    let of_function = op.cast::<Func>(ir).map(|function| function.used);
    of_function.or(op.cast::<Global>(ir).map(|global| global.used)).or(op.cast::<Alias>(ir).map(|alias| alias.used))
}

/// Whether each thread has its own of what a symbol names.
pub(crate) fn is_thread_local(ir: &Ir, symbol: Op) -> bool {
    let symbol = symbol.cast::<Alias>(ir).and_then(|alias| alias.resolve(ir)).map_or(symbol, |(target, _)| target);
    thread_local_flag(ir, symbol).is_some_and(|flag| flag.get(ir))
}

/// The `thread_local` of a global, whether this module defines it or not.
pub fn thread_local_flag(ir: &Ir, op: Op) -> Option<Flag> {
    op.cast::<Global>(ir)
        .map(|global| global.thread_local)
        .or(op.cast::<ExternGlobal>(ir).map(|global| global.thread_local))
}
