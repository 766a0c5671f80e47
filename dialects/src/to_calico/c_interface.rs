//! `llvm.emit_c_interface`: for C, a function is `_mlir_ciface_name`, and takes each memref as the address of a struct.

use irloom::builtin::MemRef;
use irloom::prelude::*;

use super::lowering::Lowering;
use super::types::{Descriptor, is_unranked};
use crate::calico::{FunctionType, Linkage};
use crate::standard::func::Func;

impl Lowering<'_> {
    /// The name for C of a function that asks for one.
    pub(super) fn c_name(&self, function: Func) -> Option<String> {
        function.attribute(self.ir, self.ir.name("llvm.emit_c_interface"))?;
        Some(format!("_mlir_ciface_{}", function.sym_name.get(self.ir).text(self.ir)))
    }

    /// Defines the function through which C calls this one, if it asks for that and each memref has a rank.
    pub(super) fn offer_to_c(&self, function: Func, own: &FunctionType, has_record: bool) -> Result<(), Diagnostic> {
        let (ir, emit, (inputs, results)) = (self.ir, self.emit, function.signature(self.ir));
        let Some(name) = self.c_name(function).map(|name| ir.name(name)) else { return Ok(()) };
        if inputs.iter().chain(results).any(|&ty| is_unranked(ir, ty)) {
            return Ok(());
        }
        ensure!(function.find_symbol(ir, name).is_none(), "the module has its own `@{}`", name.text(ir));
        let parts = inputs.iter().map(|&ty| self.part_types([ty])).collect::<Result<Vec<_>, _>>()?;
        let types = parts.iter().map(|parts| if let [only] = parts[..] { only } else { emit.pointer });
        let signature = FunctionType::new(has_record.then_some(emit.pointer).into_iter().chain(types), own.result);
        let mut arguments = emit.begin_function(name, &signature, Linkage::External);
        for (parameter, parts) in arguments.split_off(has_record.into()).into_iter().zip(parts) {
            arguments.extend(if parts.len() == 1 { vec![parameter] } else { self.load_parts(parameter, &parts) });
        }
        emit.leave(emit.call(emit.address_of(self.name(*function)), &arguments, None, own.result).pop());
        Ok(())
    }

    /// Gives a declared function the body that calls C's.
    pub(super) fn forward_to_c(&self, function: Func, own: &FunctionType, has_record: bool) -> Result<(), Diagnostic> {
        let (ir, emit, (inputs, results)) = (self.ir, self.emit, function.signature(self.ir));
        ensure!(!results.iter().any(|&ty| is_unranked(ir, ty)), "C cannot return a memref without a rank");
        let mut arguments = emit.begin_function(self.name(*function), own, Linkage::Internal);
        let mut parameters = arguments.split_off(has_record.into()).into_iter();
        for &ty in inputs {
            let parts = Vec::from_iter(parameters.by_ref().take(self.part_types([ty])?.len()));
            arguments.push(match ty.get::<MemRef>(ir) {
                None => parts[0],
                Some(MemRef { shape: Some(_), .. }) => self.spill(&parts),
                Some(_) => self.spill_unranked(self.descriptor_of(ty, &parts)),
            });
        }
        emit.leave(emit.call_c(&self.c_name(function).unwrap_or_default(), &arguments, None, own.result).pop());
        Ok(())
    }

    fn spill(&self, parts: &[Item]) -> Item {
        let record = self.emit.slot(self.record(&Vec::from_iter(parts.iter().map(|&part| self.emit.ty(part)))));
        self.store_parts(parts, record);
        record
    }

    /// A struct of the rank, and the address of the struct for that rank.
    fn spill_unranked(&self, Descriptor { rank, allocated, data, geometry }: Descriptor) -> Item {
        let head = [allocated, data, geometry.offset];
        let ranked = self.spill(&[&head[..], &geometry.sizes, &geometry.strides].concat());
        // The strides begin where the sizes end, in their padding.
        let strides = self.emit.step_from(ranked, self.emit.add(rank, self.emit.word(head.len() as i64)), 8);
        self.store_parts(&geometry.strides, strides);
        self.spill(&[rank, ranked])
    }
}
