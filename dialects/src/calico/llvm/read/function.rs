//! LLVM's functions, their blocks, and the names inside them.

use irloom::prelude::*;

use super::debug::DebugInfo;
use super::importer::Importer;
use super::locals::Local;
use super::scanner::{LocalName, Read, Scanner, unescape};
use crate::calico::ir::{Func, FunctionType, Linkage};

impl<'t> Importer<'t> {
    #[inline(always)]
    pub(super) fn item(&mut self, ty: Type) -> Read<Item> {
        match self.at.peek() {
            b'%' => self.value(ty),
            b'0'..=b'9' | b'@' => self.constant(ty).map(Item::Constant),
            _ => self.constant_operand(ty),
        }
    }

    fn constant_operand(&mut self, ty: Type) -> Read<Item> {
        let start = self.at;
        self.constant(ty).map(Item::Constant).or_else(|fault| {
            self.at = start;
            self.computed_constant(ty).ok_or(fault)
        })
    }

    fn value(&mut self, ty: Type) -> Read<Item> {
        let start = self.at;
        let name = self.at.local_name()?;
        let (item, own) = match *self.locals.slot(name) {
            Local::Item(item, own) => (item, own),
            Local::AwaitedValue(value, own) => (value.into(), own),
            Local::Block(_) | Local::AwaitedBlock(_) => return Err(start.error("this is a block, not a value")),
            Local::Unseen => {
                let value = self.b.placeholder(ty);
                *self.locals.slot(name) = Local::AwaitedValue(value, ty);
                self.locals.awaited.push((name, start));
                (value.into(), ty)
            }
        };
        if own == ty { Ok(item) } else { Err(self.mismatch(start, own, ty)) }
    }

    fn mismatch(&self, at: Scanner<'_>, own: Type, used: Type) -> Box<Diagnostic> {
        at.error(format!(
            "this value is `{}`, but is used as `{}`",
            own.display(self.context),
            used.display(self.context)
        ))
    }

    #[inline]
    pub(super) fn typed_item(&mut self) -> Read<(Item, Type)> {
        let ty = self.ty()?;
        Ok((self.item(ty)?, ty))
    }

    /// `%name`, as a block.
    pub(super) fn block(&mut self) -> Read<Block> {
        let start = self.at;
        let name = self.at.local_name()?;
        match *self.locals.slot(name) {
            Local::Block(block) | Local::AwaitedBlock(block) => Ok(block),
            Local::Item(..) | Local::AwaitedValue(..) => Err(start.error("this is a value, not a block")),
            Local::Unseen => {
                let block = self.b.detached_block();
                *self.locals.slot(name) = Local::AwaitedBlock(block);
                self.locals.awaited.push((name, start));
                Ok(block)
            }
        }
    }

    #[inline]
    fn define_item(&mut self, name: Option<LocalName<'t>>, item: Item, start: &Scanner<'_>) -> Read<()> {
        if let (Some(LocalName::Text(text)), Item::Value(value)) = (name, item)
            && value.name(&self.b).is_none()
        {
            value.set_name(&mut self.b, unescape(text));
        }
        let ty = item.ty(&self.b);
        match self.locals.define(self.locals.or_next(name), Local::Item(item, ty)) {
            Local::Unseen => Ok(()),
            Local::AwaitedValue(_, used) if used != ty => Err(self.mismatch(*start, ty, used)),
            Local::AwaitedValue(awaited, _) => {
                awaited.replace_all_uses(&mut self.b, item);
                Ok(())
            }
            _ => Err(start.error("this name is taken")),
        }
    }

    /// Begins a block, with the label that comes next or else with the next number. `fresh` is made for it already.
    fn begin_block(&mut self, function: Func, fresh: Option<Block>) -> Read<()> {
        let start = self.at;
        let name = self.at.label();
        let name = self.locals.or_next(name);
        let block = match *self.locals.slot(name) {
            Local::Unseen => fresh.unwrap_or_else(|| self.b.detached_block()),
            Local::AwaitedBlock(block) => block,
            _ => return Err(start.error("this name is taken")),
        };
        if let Some(blocks) = &mut self.blocks {
            blocks.insert((function.name.get(&self.b), name), block);
        }
        self.locals.define(name, Local::Block(block));
        if let LocalName::Text(text) = name {
            block.set_name(&mut self.b, unescape(text));
        }
        let region = function.body.region(&self.b);
        block.move_to_end(&mut self.b, region);
        self.b.set_point(InsertPoint::End(block));
        Ok(())
    }

    pub(super) fn function(&mut self, has_body: bool) -> Read<()> {
        // An intrinsic is judged where it is called.
        if !has_body && self.at.rest_of_line().split_once('@').is_some_and(|(_, name)| name.starts_with("llvm.")) {
            self.at.skip_line();
            return Ok(());
        }
        while self.at.peek() == b'!' {
            self.symbol_metadata()?;
        }
        let start = self.at;
        let prefix = self.prefix()?;
        let extension = self.result_attributes()?;
        let result = self.result_type()?;
        let name = self.global_name()?;
        let mut parameters = Vec::new();
        let mut passing = Vec::new();
        let mut variadic = false;
        let mut line = self.at.line;
        self.at.expect(b'(')?;
        while self.at.peek() != b')' && !variadic {
            if !parameters.is_empty() {
                self.at.expect(b',')?;
            }
            variadic = self.at.eat_word("...");
            if !variadic {
                let ty = self.ty()?;
                passing.extend(self.parameter_attributes(parameters.len())?);
                let place = self.at;
                if place.peek().is_ascii_alphabetic() {
                    return Err(place.refuse());
                }
                let name = if place.peek() == b'%' { Some(self.at.local_name()?) } else { None };
                parameters.push((ty, place, name));
            }
            line = self.at.line;
        }
        self.at.expect(b')')?;
        let attributes = self.function_attributes(line)?;
        if attributes.is_in_comdat && !prefix.may_leave_comdat() {
            return Err(start.refuse_as("`comdat` on a symbol that is neither weak nor local"));
        }
        let signature =
            FunctionType { parameters: parameters.iter().map(|parameter| parameter.0).collect(), variadic, result };
        let signature = signature
            .try_intern(self.context)
            .and_then(|ty| ty.check_limits(self.context))
            .map_err(|fault| start.error(fault.message))?;
        let linkage = if prefix.is_available_elsewhere { Linkage::External } else { prefix.linkage };
        let place = attributes
            .subprogram
            .filter(|_| has_body)
            .and_then(|node| self.debug.get_or_insert_with(|| DebugInfo::new(start)).location(node));
        self.is_located = place.is_some();
        if let Some(place) = place {
            self.b.set_location(place);
        }
        let section = attributes.section.map(|name| name.text(self.context).into_owned());
        let function = Func::builder(&mut self.b, name, signature)
            .linkage(linkage)
            .maybe_visibility(prefix.visibility)
            .passing(passing)
            .maybe_extension(extension);
        let function = function
            .noinline(attributes.noinline)
            .noreturn(attributes.noreturn)
            .returns_twice(attributes.returns_twice)
            .nobuiltin(attributes.nobuiltin)
            .noredzone(attributes.noredzone)
            .null_pointer_is_valid(attributes.null_pointer_is_valid)
            .maybe_stack_protector(attributes.stack_protector)
            .maybe_align(attributes.align)
            .maybe_section(section)
            .build();
        if has_body {
            self.body(function, &parameters)?;
            if prefix.is_available_elsewhere {
                let blocks: Vec<_> = function.body.region(&self.b).blocks(&self.b).collect();
                self.b.erase(&[], &blocks);
            }
            let end = InsertPoint::End(self.module.body.block(&self.b));
            self.b.set_point(end);
        }
        Ok(())
    }

    fn body(&mut self, function: Func, parameters: &[(Type, Scanner<'t>, Option<LocalName<'t>>)]) -> Read<()> {
        self.at.expect(b'{')?;
        self.locals.clear();
        // The parameters are numbered before the entry block, to which they belong.
        let entry = self.b.detached_block();
        self.entry = Some(entry);
        for &(ty, start, name) in parameters {
            let argument = entry.add_argument(&mut self.b, ty);
            self.define_item(name, argument.into(), &start)?;
        }
        self.begin_block(function, Some(entry))?;
        let mut is_open = true;
        while !self.at.eat(b'}') {
            if self.at.peek() == b'#' {
                // A debug record.
                self.at.skip_line();
            } else if is_open {
                self.statement(&mut is_open)?;
            } else {
                self.begin_block(function, None)?;
                is_open = true;
            }
        }
        for index in 0..self.locals.awaited.len() {
            let (name, mention) = self.locals.awaited[index];
            if matches!(self.locals.slot(name), Local::AwaitedValue(..) | Local::AwaitedBlock(_)) {
                return Err(mention.error(format!("`{name}` is not defined in this function")));
            }
        }
        self.locals.awaited.clear();
        Ok(())
    }

    /// An instruction, with the name of its value. A terminator clears `is_open`.
    #[inline]
    fn statement(&mut self, is_open: &mut bool) -> Read<()> {
        let start = self.at;
        let mut name = None;
        if start.peek() == b'%' {
            name = Some(self.at.local_name()?);
            self.at.expect(b'=')?;
        }
        let place = if self.is_located {
            self.debug.as_mut().and_then(|debug| debug.instruction_location(self.at))
        } else {
            None
        };
        self.b.set_location(place.unwrap_or_else(|| self.at.location()));
        match self.instruction(is_open) {
            Ok(Some(item)) => self.define_item(name, item, &start),
            Ok(None) if name.is_some() => Err(start.error("this instruction gives no value to name")),
            Ok(None) => Ok(()),
            Err(_) if { start }.label().is_some() => Err(start.error("the block before this label has no terminator")),
            Err(fault) => Err(fault),
        }
    }
}
