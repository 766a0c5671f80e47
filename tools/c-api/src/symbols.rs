//! Functions, globals and blocks.

use irloom::prelude::*;
use irloom_dialects::calico::{
    Alias, BlockAddress, Call, Extension, ExternGlobal, Func, Global, Label, Linkage, Module, Passing, Ptr, Visibility,
    thread_local_flag, used_flag,
};

use crate::arguments::Text;
use crate::arguments::alignment;
use crate::module::{Entity, Handle, Outcome, Session};

type Convention = (Attr<Vec<Passing>>, Attr<Option<Extension>>, Flag);

impl Session {
    fn module(&self) -> Outcome<Module> {
        Ok(self.ir.root().cast(&self.ir).ok_or("the root is not a `calico.module`")?)
    }

    fn add_symbol<T: Operation>(
        &mut self,
        name: &Text,
        build: impl FnOnce(&mut Builder<'_>, Name) -> T,
    ) -> Outcome<Handle> {
        let (body, text) = (self.module()?.body, name.get()?);
        let (block, name) = (body.block(&self.ir), self.ir.name(text));
        ensure!(body.lookup(&self.ir, name).is_none(), "the module already has a `@{text}`");
        let op = Builder::at_end(&mut self.ir, block).set_location(self.location).checked(|b| build(b, name))?;
        self.handle(Entity::Op(*op))
    }

    fn function(&self, handle: Handle) -> Outcome<Func> {
        Ok(self.op(handle)?.cast(&self.ir).ok_or_else(|| format!("handle {handle} is not a function"))?)
    }

    /// The fields that functions and calls share.
    fn convention(&self, handle: Handle) -> Outcome<Convention> {
        let of_call = |call: Call| (call.passing, call.extension, call.returns_twice);
        let of_function = |function: Func| (function.passing, function.extension, function.returns_twice);
        let (op, ir) = (self.op(handle)?, &self.ir);
        Ok(op
            .cast(ir)
            .map(of_call)
            .or(op.cast(ir).map(of_function))
            .ok_or("the op is neither a function nor a call")?)
    }
}

exports! {
    fn calico_function(m, name: Text, signature: Handle) -> Handle {
        let signature = m.ty(signature)?;
        m.add_symbol(&name, |b, name| Func::build(b, name, signature))
    }
    fn calico_global(m, name: Text, value: Handle, is_constant: bool, align: u32) -> Handle {
        let (value, align) = (m.constant(value)?, alignment(align));
        m.add_symbol(&name, |b, name| Global::builder(b, name, value).constant(is_constant).maybe_align(align).build())
    }
    fn calico_extern_global(m, name: Text, ty: Handle) -> Handle {
        let ty = m.ty(ty)?;
        m.add_symbol(&name, |b, name| ExternGlobal::build(b, name, ty))
    }
    fn calico_alias(m, name: Text, target: Text, offset: i64) -> Handle {
        let target = SymbolRef::new(m.ir.name(target.get()?));
        m.add_symbol(&name, |b, name| Alias::builder(b, name, target).offset(offset).build())
    }
    fn calico_set_section(m, symbol: Handle, name: Text) -> bool {
        let (op, ir) = (m.op(symbol)?, &mut m.ir);
        let field = op.cast::<Func>(ir).map(|function| function.section).or(op.cast::<Global>(ir).map(|global| global.section));
        field.ok_or("the op is neither a function nor a global")?.set(ir, Some(name.get()?.to_owned()));
        Ok(true)
    }
    fn calico_locate(m, file: Text, line: u32, column: u32) -> bool {
        m.location = if line == 0 { Location::UNKNOWN } else { Location::span(&m.ir, m.ir.source(file.get()?), line, column.max(1), 0) };
        Ok(true)
    }
    fn calico_lookup(m, name: Text) -> Handle {
        let name = name.get()?;
        let found = m.module()?.body.lookup(&m.ir, m.ir.name(name));
        m.handle(Entity::Op(found.ok_or_else(|| format!("the module has no `@{name}`"))?))
    }
    fn calico_set_linkage(m, symbol: Handle, linkage: Text, visibility: Text) -> bool {
        let (op, ir) = (m.op(symbol)?, &mut m.ir);
        let (linkage, visibility) = (linkage.keyword::<Linkage>(ir)?, visibility.optional_keyword::<Visibility>(ir)?);
        let field = if let Some(function) = op.cast::<Func>(ir) {
            function.linkage.set(ir, linkage);
            function.visibility
        } else if let Some(global) = op.cast::<Global>(ir) {
            global.linkage.set(ir, linkage);
            global.visibility
        } else if let Some(alias) = op.cast::<Alias>(ir) {
            alias.linkage.set(ir, linkage);
            alias.visibility
        } else {
            let global = op.cast::<ExternGlobal>(ir).ok_or("the op is neither a function nor a global")?;
            ensure!(matches!(linkage, Linkage::External | Linkage::Weak), "a declaration is `external` or `weak`");
            global.weak.set(ir, linkage == Linkage::Weak);
            global.visibility
        };
        field.set(ir, visibility);
        Ok(true)
    }
    fn calico_set_flag(m, op: Handle, flag: Text) -> bool {
        let field = match flag.get()? {
            "noinline" => m.function(op)?.noinline,
            "noreturn" => m.function(op)?.noreturn,
            "nobuiltin" => m.function(op)?.nobuiltin,
            "returns_twice" => m.convention(op)?.2,
            "frame_pointer" => m.function(op)?.frame_pointer,
            "musttail" => m.op(op)?.cast::<Call>(&m.ir).ok_or("the op is not a call")?.musttail,
            "used" => used_flag(&m.ir, m.op(op)?).ok_or("the op is not a function, a global or an alias")?,
            "thread_local" => thread_local_flag(&m.ir, m.op(op)?).ok_or("the op is not a global")?,
            other => {
                let known = "noinline, noreturn, nobuiltin, returns_twice, frame_pointer, musttail, used, thread_local";
                return Err(format!("`{other}` is not one of: {known}").into());
            }
        };
        field.set(&mut m.ir, true);
        Ok(true)
    }
    fn calico_set_passing(m, op: Handle, index: usize, mode: Text, pointee: Handle, align: u32) -> bool {
        let (field, mode, pointee) = (m.convention(op)?.0, mode.keyword(&m.ir)?, m.optional(pointee, Session::ty)?);
        let index = u32::try_from(index).map_err(|_| format!("there is no argument {index}"))?;
        let (mut list, mut passing) = (field.get(&m.ir), Passing::new(index, mode));
        passing.pointee = pointee;
        passing.align = alignment(align);
        list.retain(|passing| passing.index != index);
        list.push(passing);
        list.sort_by_key(|passing| passing.index);
        field.set(&mut m.ir, list);
        Ok(true)
    }
    fn calico_set_result_extension(m, op: Handle, extension: Text) -> bool {
        let (field, extension) = (m.convention(op)?.1, extension.optional_keyword::<Extension>(&m.ir)?);
        field.set(&mut m.ir, extension);
        Ok(true)
    }

    fn calico_add_block(m, function: Handle) -> Handle {
        let function = m.function(function)?;
        let signature = function.function_type(&m.ir).filter(|_| function.body.entry(&m.ir).is_none());
        let parameters = signature.map(|signature| signature.parameters.clone()).unwrap_or_default();
        let block = function.body.add_block(&mut m.ir, &parameters);
        m.handle(Entity::Block(block))
    }
    fn calico_parameter(m, function: Handle, index: usize) -> Handle {
        let entry = m.function(function)?.body.entry(&m.ir).ok_or("a function has parameters once it has a block")?;
        let parameter = entry.arguments(&m.ir).nth(index).ok_or_else(|| format!("there is no parameter {index}"))?;
        m.item_handle(parameter)
    }
    fn calico_position(m, block: Handle) -> bool {
        m.position = Some(m.block(block)?);
        Ok(true)
    }
    fn calico_const_block_address(m, block: Handle) -> Handle {
        let (block, ir) = (m.block(block)?, &mut m.ir);
        let function = block.parent(ir).and_then(|parent| parent.cast::<Func>(ir)).ok_or("the block is in no function")?;
        let labels: Vec<_> = function.labels(ir).collect();
        let label = labels.iter().find(|label| label.1 == block).map(|label| label.0).unwrap_or_else(|| {
            let (number, point) = (labels.iter().map(|label| label.0 + 1).max().unwrap_or(0), block.after_phis(ir));
            Label::build(&mut Builder::new(ir, point), number);
            number
        });
        let address = BlockAddress::new(function.name.get(ir), label).intern(ir, Ptr.intern(ir));
        m.item_handle(address)
    }
}
