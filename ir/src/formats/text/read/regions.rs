//! Regions, and the statements in them: ops, block labels and aliases.

use super::super::lex::Kind;
use super::reader::{Event, Parsed, Reader};
use super::scopes::BlockScope;
use super::unresolved::{ArgumentName, Arguments};
use crate::core::definition::{OpDef, Role};
use crate::core::graph::Aliased;
use crate::core::{Block, Builder, Diagnostic, OpState, Region, Trait, Type, limits};

impl Reader<'_> {
    /// Reads `{ ... }` into `region`. `arguments` are its entry block's, if they came before it.
    pub(super) fn region(&mut self, region: Region, arguments: Option<Arguments>) -> Parsed<()> {
        let start = self.lexer.peek();
        if !self.is_next("{") {
            return Err(self.expected("a region in `{ }`"));
        }
        // The verifier, which knows which regions count as a level, holds the exact limit.
        if self.blocks.len() >= limits::REGION_DEPTH {
            self.lexer.stop();
            let error = self.error(start.range(), limits::too_deep("regions"));
            return Err(self.last_error(error));
        }
        self.note(Event::RegionOpens(start.start as usize));
        self.ir.has_begun_root = true;
        let outer = self.lexer.open_region();
        let arguments = arguments.filter(|arguments| !arguments.is_empty());
        limits::with_stack(|| self.statements(region, arguments, start.start as usize));
        let Some(end) = self.lexer.close_region(outer) else {
            let error = self.error(start.range(), "this region is never closed: the file ends first");
            return Err(self.last_error(error));
        };
        self.note(Event::RegionCloses(end.start as usize));
        Ok(())
    }

    /// Reads the region with this index of an op in its custom form, which may leave out a terminator.
    pub(super) fn custom_region(
        &mut self,
        region: Region,
        arguments: Option<Arguments>,
        op: Option<&'static OpDef>,
        index: usize,
    ) -> Parsed<()> {
        self.region(region, arguments)?;
        let Some(terminator) = op.and_then(|op| op.fields(Role::Region).get(index)?.terminator) else { return Ok(()) };
        let block = region.last_block(&self.ir).unwrap_or_else(|| region.add_block(&mut self.ir, &[]));
        if !block.terminator(&self.ir).is_some_and(|last| last.has(&self.ir, Trait::Terminator)) {
            let end = self.lexer.last_end();
            let location = self.locate(end - 1..end);
            let built = Builder::at_end(&mut self.ir, block)
                .set_location(location)
                .try_create(&mut OpState::new(terminator.get()));
            built.map_err(|fault| {
                Diagnostic::error(location, format!("`{}` cannot be left out: {fault}", terminator.get().name()))
            })?;
        }
        Ok(())
    }

    /// Reports an error after which nothing more is read, and so nothing more reported.
    fn last_error(&mut self, error: Diagnostic) -> Diagnostic {
        if !self.values.is_cut_short {
            self.errors.push(error.clone());
        }
        self.give_up();
        error
    }

    /// Reads up to the region's `}`, or the end of the file.
    pub(super) fn statements(&mut self, region: Region, arguments: Option<Arguments>, start: usize) {
        let is_file = self.blocks.is_empty();
        self.blocks.push(BlockScope::default());
        let scope = self.values.open(start);
        let mut block = region.entry(&self.ir);
        if let Some(arguments) = arguments {
            let entry = *block.get_or_insert_with(|| region.add_block(&mut self.ir, &[]));
            self.define_arguments(entry, arguments);
        }
        let mut is_first = true;
        loop {
            let first = self.lexer.begin_statement();
            let is_close = first.kind == Kind::Close && self.is_next("}");
            if first.kind == Kind::EndOfFile || is_close && !is_file {
                break;
            }
            self.note(Event::Statement(first.start as usize));
            self.ir.enter_region(region);
            let result = match first.kind {
                Kind::Close if is_close => Err(self.error(first.range(), "this `}` closes no region")),
                Kind::Close => {
                    Err(self.error(first.range(), format!("this `{}` closes no bracket", self.lexer.slice(first))))
                }
                Kind::Block if is_file => Err(self.error(first.range(), "a block's label must be inside a region")),
                Kind::Block => self.block_label(region, is_first, &mut block),
                Kind::Hash | Kind::Bang | Kind::Resources if !is_file => {
                    Err(self.error(first.range(), "this must be outside every op"))
                }
                Kind::Hash | Kind::Bang => self.alias(),
                Kind::Resources => {
                    self.lexer.advance();
                    self.ir.preamble.resources.push(self.lexer.slice(first).to_owned());
                    Ok(())
                }
                _ => {
                    let block = *block.get_or_insert_with(|| region.add_block(&mut self.ir, &[]));
                    self.operation(block)
                }
            };
            is_first = false;
            if let Err(error) = result {
                self.recover(first, error);
            }
        }
        self.values.close(scope);
        self.close_block_scope();
    }

    /// Whether the statement that was read may end here: with its line, or before another one.
    #[inline]
    pub(super) fn may_end(&mut self) -> bool {
        self.lexer.at_end() || self.lexer.peek().starts_line || self.lexer.starts_statement(0)
    }

    fn alias(&mut self) -> Parsed<()> {
        let token = self.lexer.advance();
        let name = self.lexer.slice(token);
        if name.contains('.') {
            let message = "an alias cannot have a `.` in its name, as a dialect's type or attribute has";
            return Err(self.error(token.range(), message));
        }
        self.expect("=")?;
        self.lexer.go_on();
        let aliased =
            if name.starts_with('!') { Aliased::Type(self.ty()?) } else { Aliased::Attribute(self.attribute()?) };
        if !self.may_end() {
            return Err(self.expected("the end of the line"));
        }
        if self.ir.preamble.define(name, aliased) {
            Ok(())
        } else {
            Err(self.error(token.range(), format!("`{name}` is defined twice")))
        }
    }

    /// Makes the labelled block the `current` one. The first label of a region names the entry block, if that exists.
    fn block_label(&mut self, region: Region, is_first: bool, current: &mut Option<Block>) -> Parsed<()> {
        let label = self.lexer.advance();
        let block = self.define_block(label, region, current.filter(|_| is_first))?;
        *current = Some(block);
        if self.is_next("(") {
            if block.arguments(&self.ir).len() > 0 {
                return Err(
                    self.error(self.lexer.peek().range(), "this block's arguments were given before the region")
                );
            }
            let arguments = self.arguments()?;
            self.define_arguments(block, arguments);
        }
        if self.eat(":") { Ok(()) } else { Err(self.expected("`:` after a block's label")) }
    }

    /// Reads `(%a: i32, %b: i32)`.
    pub(super) fn arguments(&mut self) -> Parsed<Arguments> {
        let mut arguments = Arguments::default();
        self.list("(", ")", |reader| reader.argument(&mut arguments).map(drop))?;
        Ok(arguments)
    }

    pub(super) fn argument_name(&mut self) -> Parsed<ArgumentName> {
        let token = self.lexer.go_on();
        if token.kind != Kind::Value || self.lexer.slice(token).contains('#') {
            return Err(self.expected("an argument such as `%x`"));
        }
        self.lexer.advance();
        Ok(ArgumentName { token, location: self.locate(token.range()) })
    }

    pub(super) fn argument(&mut self, arguments: &mut Arguments) -> Parsed<Type> {
        let mut name = self.argument_name()?;
        self.expect(":")?;
        let ty = self.ty()?;
        name.location = self.trailing_location()?.unwrap_or(name.location);
        arguments.push(name, ty);
        Ok(ty)
    }
}
