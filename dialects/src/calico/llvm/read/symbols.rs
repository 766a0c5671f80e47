//! Globals, aliases, and the lists of symbols that LLVM keeps in globals.

use irloom::prelude::*;

use super::attributes::Prefix;
use super::importer::Importer;
use super::scanner::{Read, unescape};
use crate::calico::ir::*;

impl Importer<'_> {
    /// The rest of `@llvm.NAME = appending global [...] [...]`.
    fn symbol_list(&mut self) -> Read<Vec<Attribute>> {
        self.at.expect(b'=')?;
        self.at.expect_word("appending")?;
        self.at.expect_word("global")?;
        let members = self.typed_constant()?.children(self.context).collect();
        if self.at.peek() == b',' {
            self.at.skip_line();
        }
        Ok(members)
    }

    fn used_list(&mut self) -> Read<()> {
        for member in self.symbol_list()? {
            if let Some(Constant::Address(Address { base: Some(symbol), .. })) = Constant::of(self.context, member) {
                self.used.push(symbol.name());
            }
        }
        Ok(())
    }

    /// Each member is a priority, a function, and a symbol without which it is not needed.
    fn handler_list(&mut self, phase: Phase) -> Read<()> {
        let start = self.at;
        for member in self.symbol_list()? {
            let mut fields = member.children(self.context);
            let priority = fields.next().and_then(|priority| priority.get(self.context));
            let (priority, function) =
                priority.zip(fields.next()).ok_or_else(|| start.expected("a list of priorities and functions"))?;
            self.handlers.push((phase.section(priority), function));
        }
        Ok(())
    }

    /// Does to the symbols what was said of them elsewhere in the file.
    pub(super) fn finish_symbols(&mut self) {
        let body = self.module.body;
        for &name in &self.used {
            // A declaration needs no mark: LLVM writes nothing for one.
            if let Some(flag) = body.lookup(&self.b, name).and_then(|symbol| used_flag(&self.b, symbol)) {
                flag.set(&mut self.b, true);
            }
        }
        let mut names = (0u64..).map(|number| self.context.name(format!("calico.handler.{number}")));
        for (section, function) in std::mem::take(&mut self.handlers) {
            if let Some(name) = names.find(|&name| body.lookup(&self.b, name).is_none()) {
                Global::builder(&mut self.b, name, function)
                    .linkage(Linkage::Private)
                    .used(true)
                    .section(section)
                    .build();
            }
        }
        if self.walks_frames {
            for function in Vec::from_iter(body.ops(&self.b).filter_map(|op| op.cast::<Func>(&self.b))) {
                let is_defined = function.body.entry(&self.b).is_some();
                function.frame_pointer.set(&mut self.b, is_defined);
            }
        }
    }

    fn alias(&mut self, name: Name, prefix: &Prefix) -> Read<()> {
        self.result_type()?;
        self.at.skip_parentheses()?;
        self.at.expect(b',')?;
        let start = self.at;
        let target = if self.at.peek_word() == "ptr" { self.typed_constant()? } else { self.constant(self.pointer)? };
        let Some(Constant::Address(Address { base: Some(target), offset, relative_to: None })) =
            Constant::of(self.context, target)
        else {
            return Err(start.expected("a function or a global"));
        };
        Alias::builder(&mut self.b, name, target)
            .offset(offset)
            .linkage(prefix.linkage)
            .maybe_visibility(prefix.visibility)
            .build();
        Ok(())
    }

    pub(super) fn global(&mut self) -> Read<()> {
        let start = self.at;
        let name = self.global_name()?;
        match name.bytes(self.context) {
            b"llvm.used" | b"llvm.compiler.used" => return self.used_list(),
            b"llvm.global_ctors" => return self.handler_list(Phase::Start),
            b"llvm.global_dtors" => return self.handler_list(Phase::End),
            reserved if reserved.starts_with(b"llvm.") => return Err(start.refuse()),
            _ => self.at.expect(b'=')?,
        }
        let prefix = self.prefix()?;
        if self.at.eat_word("alias") {
            return self.alias(name, &prefix);
        }
        let constant = self.at.eat_word("constant");
        if !constant {
            self.at.expect_word("global")?;
        }
        let ty = self.ty()?;
        let value = if prefix.is_declared { None } else { Some(self.constant(ty)?) };
        let (align, section) = self.global_trailer(&prefix, ty)?;
        match value.filter(|_| !prefix.is_available_elsewhere) {
            Some(value) => {
                let global = Global::builder(&mut self.b, name, value)
                    .linkage(prefix.linkage)
                    .maybe_visibility(prefix.visibility);
                global
                    .constant(constant)
                    .maybe_align(align)
                    .thread_local(prefix.is_thread_local)
                    .maybe_section(section)
                    .build();
            }
            None => {
                ExternGlobal::builder(&mut self.b, name, ty)
                    .weak(prefix.linkage == Linkage::Weak)
                    .thread_local(prefix.is_thread_local)
                    .maybe_visibility(prefix.visibility)
                    .build();
            }
        }
        Ok(())
    }

    /// What follows a global's value. Returns its alignment, unless that is the type's own, and its section.
    fn global_trailer(&mut self, prefix: &Prefix, ty: Type) -> Read<(Option<u32>, Option<String>)> {
        let mut align = None;
        let mut section = None;
        while self.at.eat(b',') {
            let start = self.at;
            match self.at.word() {
                "align" => align = Some(self.at.number()?),
                "section" => section = Some(String::from_utf8_lossy(&unescape(self.at.raw_string()?)).into_owned()),
                "comdat" if prefix.may_leave_comdat() => self.at.skip_parentheses()?,
                "" if start.peek() == b'!' => _ = self.symbol_metadata()?,
                "" => return Err(start.expected("an alignment or metadata")),
                _ => return Err(start.refuse()),
            }
        }
        if self.at.peek() == b'#' {
            return Err(self.at.refuse_as("attributes of a global"));
        }
        Ok((align.filter(|&align| u64::from(align) != self.natural_alignment(ty)), section))
    }
}
