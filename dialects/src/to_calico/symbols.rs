//! The module, its globals, and the ops that refer to a symbol.

use irloom::builtin::Module;
use irloom::prelude::*;

use super::lowering::{Lowered, Lowering, unknown_op};
use super::types::Descriptor;
use crate::calico::{self, Array, Constant, ExternGlobal, Linkage};
use crate::standard::func::{self, Func};
use crate::standard::memref::{GetGlobal, Global, Initializer};
use crate::standard::running::{Geometry, initial_elements};

/// The back end writes out no more than this, and one repeated number can ask for far more.
const MAX_INITIAL_BYTES: i64 = 256 << 20;

/// Whether `op` is anything but the declaration of a function or global.
pub(super) fn defines(ir: &Ir, op: Op) -> bool {
    op.cast::<Func>(ir).is_none_or(|function| function.body.entry(ir).is_some())
        && op.cast::<Global>(ir).is_none_or(|global| global.initial_value.get(ir) != Initializer::External)
}

impl Lowering<'_> {
    /// Lowers each definition, and then the declarations that those need.
    pub(super) fn module(mut self, module: Module) -> Result<(), Diagnostics> {
        let (ir, mut faults) = (self.ir, Diagnostics::new());
        let symbols = module.body.ops(ir).filter(|op| !op.has(ir, Trait::Metadata));
        let (definitions, declarations): (Vec<Op>, Vec<Op>) = symbols.partition(|&op| defines(ir, op));
        for op in definitions.into_iter().chain(declarations) {
            if defines(ir, op) || self.is_needed[op] {
                faults.extend(self.at(op, |lowering| lowering.symbol(op)).err());
            }
        }
        faults.into_result()
    }

    fn symbol(&mut self, op: Op) -> Result<(), Diagnostic> {
        if let Some(function) = op.cast(self.ir) {
            self.function(function)
        } else if let Some(global) = op.cast(self.ir) {
            self.global(global)
        } else if op.symbol_name(self.ir).is_some() {
            Err(unknown_op())
        } else {
            Err("only functions and globals can stand directly in the module".into())
        }
    }

    /// The name in calico of a function or global.
    pub(super) fn name(&self, symbol: Op) -> Name {
        let name = symbol.symbol_name(self.ir).expect("it is a symbol");
        let text = name.text(self.ir);
        if self.renamed.contains(&*text) { self.ir.name(format!("{text}.own")) } else { name }
    }

    fn address(&mut self, user: Op, name: Name) -> Result<Item, Diagnostic> {
        let symbol = user.find_symbol(self.ir, name).ok_or("its symbol is not in this module")?;
        self.is_needed[symbol] = true;
        Ok(self.emit.address_of(self.name(symbol)))
    }

    pub(super) fn symbol_op(&mut self, op: Op) -> Lowered {
        let ir = self.ir;
        Ok(Some(if let Some(call) = op.cast::<func::Call>(ir) {
            let callee = self.address(op, call.callee.get(ir).name())?;
            self.call(op, callee, &self.parts(op.operands(ir)))?
        } else if op.is::<func::CallIndirect>(ir) {
            let parts = self.parts(op.operands(ir));
            self.call(op, parts[0], &parts[1..])?
        } else if let Some(constant) = op.cast::<func::Constant>(ir) {
            vec![self.address(op, constant.value.get(ir).name())?]
        } else if let Some(get) = op.cast::<GetGlobal>(ir) {
            let (data, ty) = (self.address(op, get.name.get(ir).name())?, get.result.ty(ir));
            let geometry = Geometry::of_type(ir, self, ty, [])?;
            let rank = self.emit.word(geometry.sizes.len() as i64);
            self.parts_of(ty, Descriptor { rank, allocated: data, data, geometry })
        } else {
            return Ok(None);
        }))
    }

    fn global(&self, global: Global) -> Result<(), Diagnostic> {
        let (ir, name, memref) = (self.ir, self.name(*global), global.ty.get(self.ir));
        let geometry = Geometry::of_type(ir, self, memref, [])?;
        let length = geometry.span(self).constant::<i64>(ir).filter(|&length| length >= 0).ok_or("it is too large")?;
        let element = self.record(&self.part_types([memref.element(ir)])?);
        let ty = Array::new(length.cast_unsigned(), element).try_intern(ir)?;
        let numbers = match global.initial_value.get(ir) {
            Initializer::External => {
                self.emit.build_in_module(|b| ExternGlobal::build(b, name, ty));
                return Ok(());
            }
            Initializer::Uninitialized => Vec::new(),
            Initializer::Elements(elements) => initial_elements(ir, elements)?,
        };
        let value = if numbers.iter().all(|number| number.bits() == 0) {
            Constant::zero(ir, ty)
        } else {
            ensure!(
                memref.get::<irloom::builtin::MemRef>(ir).is_some_and(|own| own.layout.is_none()),
                "it has both a layout and elements"
            );
            ensure!(length * self.element_size(memref)? <= MAX_INITIAL_BYTES, "its elements pass the limit of 256 MiB");
            let members = numbers.iter().map(|&number| self.number(number)).cycle().take(length as usize);
            Attribute::new(ir, AttributeKind::List(&Vec::from_iter(members)), ty)
        };
        let is_public = global.sym_visibility.get(ir).is_none_or(|visibility| visibility == "public");
        let (linkage, align) =
            (if is_public { Linkage::External } else { Linkage::Internal }, self.alignment(global.alignment.get(ir))?);
        let constant = global.constant.get(ir);
        self.emit.build_in_module(|b| {
            calico::Global::builder(b, name, value).linkage(linkage).constant(constant).maybe_align(align).build()
        });
        Ok(())
    }
}
