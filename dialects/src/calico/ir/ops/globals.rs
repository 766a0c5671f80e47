//! Variables and constants that last as long as the program.

use irloom::interfaces::Discardable;
use irloom::prelude::*;

use crate::calico::ir::constants;
use crate::calico::ir::linkage::{Linkage, Visibility};
use crate::calico::ir::types::{Layout, check_align, is_first_class};

/// Memory that lasts as long as the program. Its name, as a constant, is its address.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.global", implements(Discardable), verify = Self::check)]
#[syntax("[$linkage] [$visibility] $used $constant $name [align $align] = $value")]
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
#[syntax("$weak [$visibility] $name : $ty")]
#[non_exhaustive]
pub struct ExternGlobal {
    /// Its name.
    pub name: SymbolName,
    /// What it holds, as far as this module knows.
    pub ty: Attr<Type>,
    /// It may stay undefined, as null.
    pub weak: Flag,
    /// Outside a shared library.
    pub visibility: Attr<Option<Visibility>>,
}

impl ExternGlobal {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        ensure!(is_first_class(ir, self.ty.get(ir)), "`{}` cannot be kept in memory", self.ty.get(ir).display(ir));
        Ok(())
    }
}
