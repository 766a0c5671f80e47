//! Functions and calls. Each part of a parameter is an argument. Results of more than one part are stored in a record,
//! whose address is an argument before the others.

use irloom::prelude::*;

use super::lowering::Lowering;
use super::types::is_unranked;
use crate::calico::{self, FunctionType, Linkage};
use crate::standard::func::Func;
use crate::standard::running::LibraryFunction;

impl Lowering<'_> {
    /// The signature, and whether it begins with the address for the results.
    fn signature(&self, function: Func) -> Result<(FunctionType, bool), Diagnostic> {
        let (inputs, results) = function.signature(self.ir);
        let (inputs, results) = (self.part_types(inputs.iter().copied())?, self.part_types(results.iter().copied())?);
        Ok(match results[..] {
            [] | [_] => (FunctionType::new(inputs, results.first().copied()), false),
            _ => (FunctionType::new([self.emit.pointer].into_iter().chain(inputs), None), true),
        })
    }

    pub(super) fn function(&mut self, function: Func) -> Result<(), Diagnostic> {
        let (ir, name, (signature, has_record)) = (self.ir, self.name(*function), self.signature(function)?);
        let (inputs, results) = function.signature(ir);
        if function.body.entry(ir).is_some() {
            let linkage = if function.is_public(ir) { Linkage::External } else { Linkage::Internal };
            let mut parameters = self.emit.begin_function(name, &signature, linkage);
            if function.no_inline.get(ir) {
                self.emit.build(|b| {
                    let own = b.point().block(b).and_then(|entry| entry.parent(b)?.cast::<calico::Func>(b));
                    own.into_iter().for_each(|own| own.noinline.set(b, true));
                });
            }
            self.result_record = if has_record { Some(parameters.remove(0)) } else { None };
            self.graph(function.body.region(ir), &parameters, None)?;
            self.offer_to_c(function, &signature, has_record)
        } else if let Some(known) = LibraryFunction::of(ir, function) {
            let parameters = self.emit.begin_function(name, &signature, Linkage::Internal);
            self.library_function(known, name, inputs, &parameters)
        } else if self.c_name(function).is_some() {
            self.forward_to_c(function, &signature, has_record)
        } else {
            let is_unranked = |ty: &Type| is_unranked(ir, *ty);
            ensure!(
                !inputs.iter().chain(results).any(is_unranked),
                "a function that is defined elsewhere can take a memref without a rank only with `llvm.emit_c_interface`, and cannot return one"
            );
            let signature = signature.intern(ir);
            self.emit.build_in_module(|b| calico::Func::build(b, name, signature));
            Ok(())
        }
    }

    pub(super) fn give_results(&self, parts: &[Item]) {
        if let Some(record) = self.result_record {
            self.store_parts(parts, record);
            self.emit.leave(None);
        } else {
            self.emit.leave(parts.first().copied());
        }
    }

    /// Gives the parts of the results of `call`.
    pub(super) fn call(&self, call: Op, callee: Item, arguments: &[Item]) -> Result<Vec<Item>, Diagnostic> {
        let results = self.result_types(call)?;
        if results.len() <= 1 {
            return Ok(self.emit.call(callee, arguments, None, results.first().copied()));
        }
        let record = self.emit.slot(self.record(&results));
        self.emit.call(callee, &[&[record], arguments].concat(), None, None);
        Ok(self.load_parts(record, &results))
    }
}
