//! From statements to a file's regions and blocks, going on after an error.

use std::ops::Range;
use std::path::Path;

use hashbrown::HashMap;

use super::custom::Arguments;
use super::lexer::{Lexer, Rule};
use super::scopes::{BlockScope, ValueScopes};
use crate::builtin::Module;
use crate::definition::OpDef;
use crate::graph::Aliased;
use crate::io::SourceText;
use crate::{
    Attribute, Block, Builder, Context, Diagnostic, Diagnostics, InsertPoint, Ir, Location, LocationKind, Name,
    OpParts, Region, Source, Trait, Type, did_you_mean, limits,
};

/// After this many syntax errors the rest of a file is not read.
pub(super) const MAX_ERRORS: usize = 200;

/// How to read text or JSON.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ParseOptions {
    /// Accept ops, types and attributes of dialects that are not registered, and keep them as they are.
    pub allow_unregistered: bool,
    /// How many lines of the file come before the text, when it is a piece of one. Not part of the API.
    #[doc(hidden)]
    pub lines_before: u32,
}

impl ParseOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets [`ParseOptions::allow_unregistered`].
    #[must_use]
    pub fn with_allow_unregistered(self, allow_unregistered: bool) -> Self {
        Self { allow_unregistered, ..self }
    }
}

impl Ir {
    /// Reads and verifies `.ir` text. Unless it is one top-level op, it is wrapped in a `builtin.module`.
    pub fn parse(context: &Context, text: &str) -> Result<Ir, Diagnostics> {
        let input = crate::io::Input::from_bytes("<text>", text).into_text(context)?;
        let ir = Self::parse_unverified(context, &input, &ParseOptions::new())?;
        ir.verify().map(|()| ir)
    }

    /// Reads `.ir` text, reporting every syntax error. [`Ir::verify`] is left to the caller.
    pub fn parse_unverified(context: &Context, input: &SourceText, options: &ParseOptions) -> Result<Ir, Diagnostics> {
        crate::ensure!(input.text.len() as u64 <= limits::FILE_SIZE, "the text is larger than the limit of 2 GiB");
        let mut reader = Reader::new(context, &input.text, input.source, input.folder.as_deref(), options);
        reader.file().map(|()| reader.ir)
    }
}

pub(super) type Parsed<T> = Result<T, Diagnostic>;

pub(super) struct Reader<'t> {
    pub(super) ir: Ir,
    pub(super) lexer: Lexer<'t>,
    source: Source,
    pub(super) folder: Option<&'t Path>,
    pub(super) allow_unregistered: bool,
    /// Everything is located in this text, whatever its `loc(...)` says.
    pub(super) ignores_locations: bool,
    pub(super) errors: Vec<Diagnostic>,
    line: Line,
    pub(super) values: ValueScopes<'t>,
    /// One for each open region.
    pub(super) blocks: Vec<BlockScope<'t>>,
    /// The dialect whose types and attributes may be written without their prefix.
    pub(super) dialect: &'static str,
    pub(super) constant_depth: usize,
    // What each text that has been read means.
    pub(super) op_names: HashMap<&'t str, (Name, Option<&'static OpDef>)>,
    pub(super) types: HashMap<(&'t str, &'static str), Type>,
    pub(super) attributes: HashMap<&'t str, Attribute>,
    /// Reused for each generic op.
    pub(super) parts: OpParts,
}

/// The line that holds the offset `counted`.
#[derive(Clone, Copy)]
struct Line {
    number: u32,
    start: usize,
    counted: usize,
}

impl Line {
    #[inline]
    fn move_to(&mut self, text: &[u8], offset: usize) {
        if offset >= self.counted {
            for at in memchr::memchr_iter(b'\n', &text[self.counted..offset]) {
                (self.number, self.start) = (self.number + 1, self.counted + at + 1);
            }
        } else if offset < self.start {
            self.number -= memchr::memchr_iter(b'\n', &text[offset..self.start]).count() as u32;
            self.start = memchr::memrchr(b'\n', &text[..offset]).map_or(0, |at| at + 1);
        }
        self.counted = offset;
    }
}

/// Why `name` is refused, when the registry lacks it. `None` if it may be kept as unregistered.
pub(crate) fn unknown_name(context: &Context, what: &str, name: &str, allow_unregistered: bool) -> Option<String> {
    let prefix = name.split('.').next().unwrap_or(name);
    let Some(dialect) = context.registry().dialect(prefix) else {
        let refusal = || {
            format!(
                "the {what} `{name}` is of no registered dialect; pass --allow-unregistered-dialect to keep it as it is"
            )
        };
        return (!allow_unregistered).then(refusal);
    };
    let known: Vec<_> = match what {
        "op" => dialect.ops().iter().map(|op| op.name()).collect(),
        "type" => dialect.types().iter().map(|ty| ty.name()).collect(),
        _ => dialect.attributes().iter().map(|attribute| attribute.name()).collect(),
    };
    let near = did_you_mean(&name[prefix.len()..], known.iter().map(|known| &known[prefix.len()..]));
    Some(format!(
        "the dialect `{prefix}` has no {what} `{name}`{}",
        near.map(|near| format!("; did you mean `{prefix}{near}`?")).unwrap_or_default()
    ))
}

/// A no-break or full-width space in the first line, outside its strings and its comment. Names can hold those.
fn odd_space(text: &str) -> Option<u32> {
    let code = text.lines().next()?.split("//").next()?.split('"').step_by(2).flat_map(str::chars);
    code.filter(|&c| !c.is_ascii()).find(|&c| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}')).map(u32::from)
}

impl<'t> Reader<'t> {
    pub(super) fn new(
        context: &Context,
        text: &'t str,
        source: Source,
        folder: Option<&'t Path>,
        options: &ParseOptions,
    ) -> Self {
        Reader {
            ir: Ir::new(context),
            lexer: Lexer::new(text),
            source,
            folder,
            allow_unregistered: options.allow_unregistered,
            ignores_locations: false,
            errors: Vec::new(),
            line: Line { number: options.lines_before + 1, start: 0, counted: 0 },
            values: ValueScopes::default(),
            blocks: Vec::new(),
            dialect: "",
            constant_depth: 0,
            op_names: HashMap::new(),
            types: HashMap::new(),
            attributes: HashMap::new(),
            parts: OpParts::new(Name::EMPTY),
        }
    }

    pub(super) fn file(&mut self) -> Result<(), Diagnostics> {
        self.check_version()?;
        let body = self.ir.detached_region();
        limits::with_stack(|| self.statements(body, None, 0));
        self.report_undefined_values();
        if !self.errors.is_empty() {
            let place = |error: &Diagnostic| match error.location.kind(&self.ir) {
                LocationKind::Span { line, column, .. } => (line, column),
                _ => (0, 0),
            };
            self.errors.sort_by_key(place);
            return Err(self.errors.drain(..).collect());
        }
        let ops = body.entry(&self.ir);
        let only = ops
            .and_then(|ops| ops.first_op(&self.ir))
            .filter(|op| op.next(&self.ir).is_none() && op.has(&self.ir, Trait::TopLevel));
        let root = match only {
            Some(only) => Builder::detached(&mut self.ir).insert(only),
            None => {
                let location = self.locate(0..0);
                let module = Module::build(Builder::detached(&mut self.ir).set_location(location));
                let end = InsertPoint::End(module.body.block(&self.ir));
                ops.inspect(|ops| ops.move_ops_to(&mut self.ir, end));
                *module
            }
        };
        self.ir.set_root(root);
        Ok(())
    }

    fn check_version(&mut self) -> Parsed<()> {
        let Some(rest) = self.lexer.text.strip_prefix("// irloom format ") else { return Ok(()) };
        // Any other word there makes it an ordinary comment.
        let stated = rest.split_whitespace().next().filter(|_| rest.starts_with(|c: char| c.is_ascii_digit()));
        stated.map_or(Ok(()), super::check_version).map_err(|refusal| self.error(0..0, refusal))
    }

    #[inline]
    pub(super) fn locate(&mut self, range: Range<usize>) -> Location {
        self.line.move_to(self.lexer.text.as_bytes(), range.start);
        Location::span(
            &self.ir,
            self.source,
            self.line.number,
            (range.start - self.line.start + 1) as u32,
            range.len().min(1000) as u32,
        )
    }

    #[cold]
    pub(super) fn error(&mut self, range: Range<usize>, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.locate(range), message)
    }

    /// An error at the next token, which is not what is `wanted`.
    #[cold]
    pub(super) fn expected(&mut self, wanted: &str) -> Diagnostic {
        let token = self.lexer.peek();
        let text = self.lexer.slice(token);
        let found = match (token.rule, self.lexer.fault.take()) {
            (Rule::broken_line, Some((offset, message))) => return self.error(offset..offset, message),
            (Rule::statement | Rule::batch, _) => "nothing more".to_owned(),
            _ => format!("`{}`", &text[..text.floor_char_boundary(40)]),
        };
        self.error(token.range(), format!("expected {wanted}, but found {found}"))
    }

    /// Takes the next token if it is this word or punctuation.
    #[inline]
    pub(super) fn eat(&mut self, literal: &str) -> bool {
        let found = self.is_next(literal);
        self.lexer.position += usize::from(found);
        found
    }

    #[inline]
    pub(super) fn is_next(&self, literal: &str) -> bool {
        let token = self.lexer.peek();
        token.rule != Rule::region_start
            && self.lexer.text.as_bytes()[token.range()] == *literal.as_bytes()
            && !literal.is_empty()
    }

    #[inline]
    pub(super) fn expect(&mut self, literal: &str) -> Parsed<()> {
        if self.eat(literal) { Ok(()) } else { Err(self.expected(&format!("`{literal}`"))) }
    }

    /// Reads `open item, item close`.
    pub(super) fn list(
        &mut self,
        open: &str,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<()>,
    ) -> Parsed<()> {
        self.expect(open)?;
        if self.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if !self.eat(",") {
                return if self.eat(close) { Ok(()) } else { Err(self.expected(&format!("`,` or `{close}`"))) };
            }
        }
    }

    /// Reads all the tokens of `range`, which was passed over whole.
    pub(super) fn within<T>(&mut self, range: Range<usize>, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = self.lexer.enter(range).map_err(|(offset, message)| self.error(offset..offset, message))?;
        let result =
            read(self).and_then(|read| if self.lexer.at_end() { Ok(read) } else { Err(self.expected("nothing more")) });
        self.lexer.leave(outer);
        result
    }

    /// Reads `{ ... }` into `region`. `arguments` are its entry block's, if they came before it.
    pub(super) fn region(&mut self, region: Region, arguments: Option<Arguments>) -> Parsed<()> {
        let (start, arguments) = (self.lexer.peek(), arguments.filter(|arguments| !arguments.is_empty()));
        if self.lexer.peek_second().rule == Rule::close_curly && self.eat("{") {
            self.lexer.advance();
            arguments.inspect(|arguments| _ = region.add_block(&mut self.ir, &arguments.types()));
            return Ok(());
        }
        if self.lexer.take(Rule::region_start).is_none() {
            return Err(match self.is_next("{") {
                true => self.error(start.range(), "the `{` that opens a region must end its line"),
                false => self.expected("a region: `{` and then a line break"),
            });
        }
        // The verifier, which knows which regions count as a level, holds the exact limit.
        if self.blocks.len() >= limits::REGION_DEPTH {
            self.lexer.stop();
            return Err(self.error(start.range(), limits::too_deep("regions")));
        }
        self.lexer.end_statement();
        limits::with_stack(|| self.statements(region, arguments, start.start as usize));
        match self.lexer.take(Rule::close_brace) {
            Some(_) => Ok(()),
            None => Err(self.error(start.range(), "this region is never closed: the file ends first")),
        }
    }

    /// Reads up to the region's `}`, or the end of the file.
    fn statements(&mut self, region: Region, arguments: Option<Arguments>, start: usize) {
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
            let result = match first.rule {
                Rule::batch => break,
                Rule::close_brace if !is_file => break,
                Rule::close_brace => Err(self.error(first.range(), "this `}` closes no region")),
                Rule::block if is_file => Err(self.error(first.range(), "a block's label must be inside a region")),
                Rule::block => {
                    self.block_label(region, block.filter(|_| is_first)).map(|labelled| block = Some(labelled))
                }
                Rule::alias_name | Rule::resources if !is_file => {
                    Err(self.error(first.range(), "this must be outside every op"))
                }
                Rule::alias_name => self.alias(),
                Rule::resources => {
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
                self.recover(error);
            }
            self.lexer.end_statement();
        }
        self.values.close(scope);
        self.close_block_scope();
    }

    /// Skips the rest of a faulty statement. Regions that it opens are still read, for their own faults.
    fn recover(&mut self, error: Diagnostic) {
        // When the file ends early every open region fails, and the innermost says it all.
        if !self.values.is_cut_short {
            self.errors.push(match odd_space(&self.lexer.text[self.line.start..]) {
                Some(code) => error.with_help(format!("this line has U+{code:04X}, which only looks like a space")),
                None => error,
            });
        }
        self.values.is_cut_short |= self.lexer.peek().rule == Rule::batch;
        if self.errors.len() >= MAX_ERRORS && !self.values.is_cut_short {
            let error = self.error(self.lexer.peek().range(), format!("stopping here, after {MAX_ERRORS} errors"));
            self.errors.push(error);
            self.values.is_cut_short = true;
            self.lexer.stop();
        }
        while !self.lexer.at_end() {
            let token = self.lexer.peek();
            if token.rule != Rule::region_start {
                self.lexer.advance();
                continue;
            }
            let region = self.ir.detached_region();
            let result = self.region(region, None);
            // The faulty line may have declared the region's arguments.
            self.values.excused.push(token.start..self.lexer.peek().start);
            if let Err(error) = result {
                return self.recover(error);
            }
        }
    }

    fn alias(&mut self) -> Parsed<()> {
        let token = self.lexer.advance();
        let name = self.lexer.slice(token);
        if name.contains('.') {
            return Err(self
                .error(token.range(), "an alias cannot have a `.` in its name, as a dialect's type or attribute has"));
        }
        let aliased =
            if name.starts_with('!') { Aliased::Type(self.ty()?) } else { Aliased::Attribute(self.attribute()?) };
        if !self.lexer.at_end() {
            return Err(self.expected("the end of the line"));
        }
        if self.ir.preamble.define(name, aliased) {
            Ok(())
        } else {
            Err(self.error(token.range(), format!("`{name}` is defined twice")))
        }
    }

    /// `entry` is the block that a label at the start of a region names, if that exists already.
    fn block_label(&mut self, region: Region, entry: Option<Block>) -> Parsed<Block> {
        let label = self.lexer.advance();
        let block = self.define_block(label, region, entry)?;
        if let Some(list) = self.lexer.take(Rule::arguments) {
            if block.arguments(&self.ir).len() > 0 {
                return Err(self.error(list.range(), "this block's arguments were given before the region"));
            }
            match self.within(list.range(), Self::arguments) {
                Ok(arguments) => self.define_arguments(block, arguments),
                Err(error) => self.errors.push(error),
            }
        }
        Ok(block)
    }

    /// Reads `(%a: i32, %b: i32)`.
    pub(super) fn arguments(&mut self) -> Parsed<Arguments> {
        let mut arguments = Arguments::default();
        self.list("(", ")", |reader| reader.argument(&mut arguments).map(drop))?;
        Ok(arguments)
    }

    pub(super) fn argument(&mut self, arguments: &mut Arguments) -> Parsed<Type> {
        let name = self.lexer.take(Rule::value).filter(|&name| !self.lexer.slice(name).contains('#'));
        let name = name.ok_or_else(|| self.expected("an argument such as `%x: i32`"))?;
        self.expect(":")?;
        let ty = self.ty()?;
        let location = self.trailing_location()?.unwrap_or_else(|| self.locate(name.range()));
        arguments.0.push((name, ty, location));
        Ok(ty)
    }
}
