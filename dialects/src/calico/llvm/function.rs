//! LLVM's functions, their blocks, and the names inside them.

use hashbrown::HashMap;
use irloom::prelude::*;

use super::module::Importer;
use super::scanner::{Read, Scanner, unescape};
use crate::calico::ir::{Func, FunctionType, Linkage};

#[derive(Clone, Copy, Default)]
enum Local {
    #[default]
    Unseen,
    Item(Item),
    Block(Block),
    /// Used, but not yet defined.
    AwaitedValue(Value),
    AwaitedBlock(Block),
}

/// The names of one function. Values and blocks share them.
#[derive(Default)]
pub(super) struct Locals<'t> {
    numbered: Vec<Local>,
    named: HashMap<&'t str, Local>,
    /// The number that the next unnamed value or block has.
    next_number: usize,
    /// Each name that was used before its definition, and where.
    awaited: Vec<(&'t str, Scanner<'t>)>,
}

/// Numbers beyond this are looked up by their text, so that a stray one cannot fill the memory.
const MAX_TABLE: usize = 1 << 22;

#[inline]
fn number_of(name: &str) -> Option<usize> {
    let digit = |number: usize, byte: u8| number.checked_mul(10)?.checked_add(char::from(byte).to_digit(10)? as usize);
    name.bytes().try_fold(0, digit).filter(|_| !name.is_empty())
}

impl<'t> Locals<'t> {
    /// `None` is the next unnamed one.
    #[inline]
    fn slot(&mut self, name: Option<&'t str>) -> &mut Local {
        self.slot_at(name, name.map_or(Some(self.next_number), number_of))
    }

    #[inline]
    fn slot_at(&mut self, name: Option<&'t str>, number: Option<usize>) -> &mut Local {
        match (name, number) {
            (Some(name), None | Some(MAX_TABLE..)) => self.named.entry(name).or_default(),
            (_, number) => {
                let number = number.unwrap_or_default().min(MAX_TABLE);
                if number >= self.numbered.len() {
                    self.numbered.resize(number + 1, Local::Unseen);
                }
                &mut self.numbered[number]
            }
        }
    }

    #[inline]
    fn define(&mut self, name: Option<&'t str>, local: Local) -> Local {
        let number = name.map_or(Some(self.next_number), number_of);
        self.next_number = number.map_or(self.next_number, |number| number.saturating_add(1));
        std::mem::replace(self.slot_at(name, number), local)
    }
}

impl<'t> Importer<'t> {
    #[inline]
    pub(super) fn item(&mut self, ty: Type) -> Read<Item> {
        if self.at.peek() != b'%' {
            return self.constant(ty).map(Item::Constant);
        }
        let (start, name) = (self.at, self.at.name(b'%')?);
        let item = match *self.locals.slot(Some(name)) {
            Local::Item(item) => item,
            Local::AwaitedValue(value) => value.into(),
            Local::Block(_) | Local::AwaitedBlock(_) => return Err(start.error("this is a block, not a value")),
            Local::Unseen => {
                let value = self.b.placeholder(ty);
                *self.locals.slot(Some(name)) = Local::AwaitedValue(value);
                self.locals.awaited.push((name, start));
                value.into()
            }
        };
        if item.ty(&self.b) == ty { Ok(item) } else { Err(self.mismatch(start, item.ty(&self.b), ty)) }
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
        let (start, name) = (self.at, self.at.name(b'%')?);
        match *self.locals.slot(Some(name)) {
            Local::Block(block) | Local::AwaitedBlock(block) => Ok(block),
            Local::Item(_) | Local::AwaitedValue(_) => Err(start.error("this is a value, not a block")),
            Local::Unseen => {
                let block = self.b.detached_block();
                *self.locals.slot(Some(name)) = Local::AwaitedBlock(block);
                self.locals.awaited.push((name, start));
                Ok(block)
            }
        }
    }

    fn define_item(&mut self, name: Option<&'t str>, item: Item, start: Scanner<'_>) -> Read<()> {
        if let Some((value, name)) =
            item.as_value().zip(name).filter(|(value, name)| number_of(name).is_none() && value.name(&self.b).is_none())
        {
            value.set_name(&mut self.b, unescape(name));
        }
        match self.locals.define(name, Local::Item(item)) {
            Local::Unseen => Ok(()),
            Local::AwaitedValue(awaited) if awaited.ty(&self.b) != item.ty(&self.b) => {
                Err(self.mismatch(start, item.ty(&self.b), awaited.ty(&self.b)))
            }
            Local::AwaitedValue(awaited) => {
                awaited.replace_all_uses(&mut self.b, item);
                Ok(())
            }
            _ => Err(start.error("this name is taken")),
        }
    }

    fn begin_block(&mut self, name: Option<&'t str>, function: Func, start: Scanner<'_>) -> Read<()> {
        let block = match *self.locals.slot(name) {
            Local::Unseen => self.b.detached_block(),
            Local::AwaitedBlock(block) => block,
            _ => return Err(start.error("this name is taken")),
        };
        if let Some(blocks) = &mut self.blocks {
            blocks.insert(
                (function.name.get(&self.b), name.map_or_else(|| self.locals.next_number.to_string(), str::to_owned)),
                block,
            );
        }
        self.locals.define(name, Local::Block(block));
        name.filter(|name| number_of(name).is_none()).inspect(|name| block.set_name(&mut self.b, unescape(name)));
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
        while self.at.eat(b'!') {
            self.at.word();
        }
        let (start, prefix, extension, result, name) =
            (self.at, self.prefix()?, self.result_attributes()?, self.result_type()?, self.global_name()?);
        let (mut parameters, mut passing, mut variadic, mut line) = (Vec::new(), Vec::new(), false, self.at.line);
        self.at.expect(b'(')?;
        while self.at.peek() != b')' && !variadic {
            if !parameters.is_empty() {
                self.at.expect(b',')?;
            }
            variadic = self.at.eat_word("...");
            if !variadic {
                let ty = self.ty()?;
                passing.extend(self.parameter_attributes(parameters.len())?);
                parameters.push((ty, self.at, (self.at.peek() == b'%').then(|| self.at.name(b'%')).transpose()?));
            }
            line = self.at.line;
        }
        self.at.expect(b')')?;
        let attributes = self.function_attributes(line)?;
        let signature =
            FunctionType { parameters: parameters.iter().map(|parameter| parameter.0).collect(), variadic, result };
        let signature = signature
            .try_intern(self.context)
            .and_then(|ty| ty.check_limits(self.context))
            .map_err(|fault| start.error(fault.message))?;
        let linkage = if prefix.is_available_elsewhere { Linkage::External } else { prefix.linkage };
        let function = Func::builder(&mut self.b, name, signature)
            .linkage(linkage)
            .maybe_visibility(prefix.visibility)
            .passing(passing)
            .maybe_extension(extension);
        let function = function
            .noinline(attributes.noinline)
            .noreturn(attributes.noreturn)
            .returns_twice(attributes.returns_twice)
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

    fn body(&mut self, function: Func, parameters: &[(Type, Scanner<'t>, Option<&'t str>)]) -> Read<()> {
        self.at.expect(b'{')?;
        self.locals.numbered.clear();
        self.locals.named = HashMap::new();
        self.locals.next_number = 0;
        // The parameters are numbered before the entry block, to which they belong.
        let entry = self.b.detached_block();
        for &(ty, start, name) in parameters {
            let argument = entry.add_argument(&mut self.b, ty);
            self.define_item(name, argument.into(), start)?;
        }
        let (start, label) = (self.at, self.label());
        if let unseen @ Local::Unseen = self.locals.slot(label) {
            *unseen = Local::AwaitedBlock(entry);
        }
        self.begin_block(label, function, start)?;
        let mut is_open = true;
        while !self.at.eat(b'}') {
            let (start, label) = (self.at, self.label());
            if label.is_some() || !is_open {
                self.begin_block(label, function, start)?;
                is_open = true;
            } else if self.at.peek() == b'#' {
                self.at.skip_line();
            } else {
                let name = (self.at.peek() == b'%')
                    .then(|| self.at.name(b'%').and_then(|name| self.at.expect(b'=').map(|()| name)))
                    .transpose()?;
                self.b.set_location(self.at.location());
                match self.instruction(&mut is_open)? {
                    Some(item) => self.define_item(name, item, start)?,
                    None if name.is_some() => return Err(start.error("this instruction gives no value to name")),
                    None => {}
                }
            }
        }
        for (name, mention) in std::mem::take(&mut self.locals.awaited) {
            if matches!(self.locals.slot(Some(name)), Local::AwaitedValue(_) | Local::AwaitedBlock(_)) {
                return Err(mention.error(format!("`%{name}` is not defined in this function")));
            }
        }
        Ok(())
    }

    /// Takes `name:`, if that comes next.
    #[inline]
    fn label(&mut self) -> Option<&'t str> {
        let mut after = self.at;
        let name = (!matches!(after.peek(), b'%' | b'#' | b'}'))
            .then(|| after.bare_name().ok())?
            .filter(|_| after.eat(b':'))?;
        self.at = after;
        Some(name)
    }
}
