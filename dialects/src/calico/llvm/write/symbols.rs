//! Functions and globals, as LLVM's text.

use irloom::builtin::{Comment, Error};
use irloom::prelude::*;

use super::writer::{Writer, keyword};
use crate::calico::ir::*;

/// Refuses a symbol that has no form in LLVM IR, or that holds an op which has none.
pub(super) fn check(ir: &Ir, symbol: Op) -> Result<(), Diagnostic> {
    let is_illegal = |name: &[u8]| name.is_empty() || name.contains(&0) || name.starts_with(b"llvm.");
    if symbol.symbol_name(ir).is_some_and(|name| is_illegal(name.bytes(ir))) {
        return Err(Diagnostic::error(
            symbol.location(ir),
            "in LLVM IR a name cannot be empty, hold a NUL or begin with `llvm.`",
        ));
    }
    let is_remark = |op: Op| op.is::<Comment>(ir) || op.is::<Error>(ir);
    let foreign = match symbol.cast::<Func>(ir) {
        Some(function) => {
            function.body.ops(ir).find(|&op| op.cast::<Inst>(ir).is_none() && !op.is::<Phi>(ir) && !is_remark(op))
        }
        None => Some(symbol)
            .filter(|&op| !op.is::<Global>(ir) && !op.is::<ExternGlobal>(ir) && !op.is::<Alias>(ir) && !is_remark(op)),
    };
    let Some(op) = foreign else { return Ok(()) };
    Err(Diagnostic::error(
        op.location(ir),
        format!("`{}` has no form in LLVM IR here; convert it to calico first", op.name(ir)),
    ))
}

impl Writer<'_> {
    pub(super) fn used_list(&mut self, symbols: &[Op]) {
        let ir = self.ir;
        let is_used = |op: &&Op| used_flag(ir, **op).is_some_and(|flag| flag.get(ir));
        let names: Vec<Name> = symbols.iter().filter(is_used).filter_map(|op| op.symbol_name(ir)).collect();
        if !names.is_empty() {
            self.put("@llvm.used = appending global [").number(names.len()).put(" x ptr] [");
            self.list(names, |this, name| this.put("ptr ").global_name(name));
            self.put("], section \"llvm.metadata\"\n");
        }
    }

    fn prefix(&mut self, linkage: Linkage, visibility: Option<Visibility>, is_defined: bool) -> &mut Self {
        let linkage_word = match linkage {
            Linkage::External => None,
            Linkage::Weak if !is_defined => Some("extern_weak"),
            _ => Some(keyword(self.ir, &linkage)),
        };
        let visibility_word =
            visibility.filter(|_| !linkage.is_local()).map(|visibility| keyword(self.ir, &visibility));
        for word in linkage_word.into_iter().chain(visibility_word) {
            self.put(word).put(" ");
        }
        self
    }

    /// Anything in the module but a function.
    pub(super) fn variable(&mut self, op: Op) {
        let ir = self.ir;
        let locality = if is_thread_local(ir, op) { "thread_local " } else { "" };
        if let Some(alias) = op.cast::<Alias>(ir) {
            self.global_name(alias.name.get(ir))
                .put(" = ")
                .prefix(alias.linkage.get(ir), alias.visibility.get(ir), true)
                .put(locality)
                .put("alias ");
            // A callee's type must be a function's, though any will do.
            self.put(if alias.resolve(ir).is_some_and(|(target, _)| target.is::<Func>(ir)) {
                "void (), ptr "
            } else {
                "i8, ptr "
            });
            self.address(Address::new(alias.target.get(ir).name(), alias.offset.get(ir)), Ptr.intern(ir)).put("\n");
        } else if let Some(global) = op.cast::<Global>(ir) {
            self.global_name(global.name.get(ir)).put(" = ").prefix(
                global.linkage.get(ir),
                global.visibility.get(ir),
                true,
            );
            self.put(locality)
                .put(if global.constant.get(ir) { "constant " } else { "global " })
                .typed_constant(global.value.get(ir));
            if let Some(section) = global.section.get(ir) {
                self.put(", section ").string(section.as_bytes());
            }
            self.put(", align ").number(global.alignment(ir)).put("\n");
        } else if let Some(global) = op.cast::<ExternGlobal>(ir) {
            self.global_name(global.name.get(ir)).put(if global.weak.get(ir) {
                " = extern_weak "
            } else {
                " = external "
            });
            self.prefix(Linkage::External, global.visibility.get(ir), false)
                .put(locality)
                .put("global ")
                .ty(global.ty.get(ir))
                .put("\n");
        } else {
            self.remark(op, "");
        }
    }

    pub(super) fn function(&mut self, function: Func) {
        let ir = self.ir;
        let Some(signature) = function.function_type(ir) else { return };
        let is_defined = function.body.entry(self.ir).is_some();
        let passing = function.passing.get(self.ir);
        self.put(if is_defined { "\ndefine " } else { "declare " }).prefix(
            function.linkage.get(ir),
            function.visibility.get(ir),
            is_defined,
        );
        self.result_type(function.extension.get(ir), signature.result)
            .put(" ")
            .global_name(function.name.get(ir))
            .put("(");
        self.list(signature.parameters.iter().enumerate(), |this, (index, &ty)| {
            this.parameter(ty, index, &passing);
            if is_defined { this.put(" %v").number(index) } else { this }
        });
        self.ellipsis(signature.variadic, signature.parameters.len());
        for (flag, word) in function.flags() {
            if flag.get(ir) && !matches!(word, "used" | "frame_pointer") {
                self.put(" ").put(word);
            }
        }
        if function.frame_pointer.get(ir) {
            self.put(" \"frame-pointer\"=\"all\"");
        }
        if function.nobuiltin.get(ir) {
            self.put(" \"no-builtins\"");
        }
        if let Some(protector) = function.stack_protector.get(ir) {
            self.put(" ").put(keyword(ir, &protector));
        }
        // A frame must not step over the guard page below a stack.
        if is_defined {
            self.put(" \"probe-stack\"=\"inline-asm\"");
        }
        if let Some(section) = function.section.get(ir) {
            self.put(" section ").string(section.as_bytes());
        }
        if let Some(align) = function.align.get(ir) {
            self.put(" align ").number(align);
        }
        if is_defined {
            self.put(" {\n").body(function);
        }
        self.put(if is_defined { "}\n" } else { "\n" });
    }
}
