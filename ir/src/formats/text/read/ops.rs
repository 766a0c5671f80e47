//! One op, in the generic or the custom form.

use smallvec::SmallVec;

use super::super::lex::{Kind, Token};
use super::caches::{Entries, LONGEST_KEY};
use super::op_parser::{OpParser, ParseOp};
use super::reader::{Parsed, Reader, unknown_name};
use super::unresolved::{Dictionary, UnresolvedItem};
use crate::core::definition::{OpDef, Role};
use crate::core::diagnostic::count;
use crate::core::spelling::dialect_inside;
use crate::core::{
    Attribute, Block, Diagnostic, Dialect, InsertPoint, Item, Name, Op, OpParts, Region, Type, TypeKind, did_you_mean,
};

impl<'t> Reader<'t> {
    pub(super) fn operation(&mut self, block: Block) -> Parsed<()> {
        let (outer_dialect, outer_default) = (self.dialect, self.lexer.default_dialect);
        let mut results = SmallVec::new();
        let done = self.named_op(block, &mut results);
        self.dialect = outer_dialect;
        self.lexer.default_dialect = outer_default;
        if done.is_err() {
            self.define_poison(&results);
        }
        done
    }

    fn named_op(&mut self, block: Block, results: &mut SmallVec<[Token; 2]>) -> Parsed<()> {
        if self.lexer.peek().kind == Kind::Value {
            self.result_names(results)?;
        }
        let name = self.lexer.peek();
        let op = match name.kind {
            _ if let Some(op) = self.repeated_op(name) => op,
            Kind::String => self.generic_form(block)?,
            Kind::Word => self.custom_form(block)?,
            _ if results.is_empty() => return Err(self.expected("an op, a block label or `}`")),
            _ => return Err(self.expected("an op's name")),
        };
        if !self.may_end() {
            return Err(self.expected(&format!("the end of `{}`", op.name(&self.ir))));
        }
        self.remember_op(op, name);
        op.move_to(&mut self.ir, InsertPoint::End(block));
        self.define_results(op, results, name)
    }

    /// Reads `%a, %b:2 =`. Each token that it adds includes the count.
    fn result_names(&mut self, results: &mut SmallVec<[Token; 2]>) -> Parsed<()> {
        loop {
            let name = self.lexer.go_on();
            if name.kind != Kind::Value || self.lexer.slice(name).as_bytes().contains(&b'#') {
                return Err(self.expected("a name for a result, such as `%x`"));
            }
            self.lexer.advance();
            if self.lexer.peek().start == name.end && self.eat(":") {
                self.lexer.take(Kind::Number).ok_or_else(|| self.expected("the number of results"))?;
            }
            results.push(Token { end: self.lexer.last_end() as u32, ..name });
            if !self.eat(",") {
                break;
            }
        }
        self.expect("=")?;
        if self.lexer.go_on().kind == Kind::Value && self.lexer.peek().starts_line {
            let end = self.lexer.last_end();
            return Err(self.error(end..end, "expected an op's name, but found nothing more"));
        }
        Ok(())
    }

    #[inline]
    fn op_name(&mut self, token: Token) -> Parsed<(Name, Option<&'static OpDef>)> {
        let key = self.op_key(token);
        let (name, definition) = match self.caches.op_names.get(&key) {
            Some(&known) => known,
            None => self.new_op_name(token)?,
        };
        if let Some(definition) = definition.filter(|definition| !definition.default_dialect.is_empty()) {
            self.lexer.default_dialect = definition.default_dialect;
        }
        Ok((name, definition))
    }

    #[inline]
    fn op_key(&self, token: Token) -> (&'t str, usize) {
        (self.lexer.slice(token), self.lexer.default_dialect.as_ptr().addr())
    }

    fn new_op_name(&mut self, token: Token) -> Parsed<(Name, Option<&'static OpDef>)> {
        let text = self.lexer.slice(token);
        let name = match token.kind {
            Kind::String => self.unquote(token)?,
            _ => self.ir.name(
                self.ir.registry().op_written_as(text, self.lexer.default_dialect).map_or(text, |known| known.name()),
            ),
        };
        let full = name.text(&self.ir).into_owned();
        let definition = self.ir.registry().op(&full);
        if definition.is_none() {
            let has_dialect =
                text.split_once('.').is_some_and(|(prefix, _)| self.ir.registry().dialect(prefix).is_some());
            if token.kind == Kind::Word && !has_dialect {
                return Err(self.unknown_custom_form(token));
            }
            if let Some(refusal) =
                unknown_name(&self.ir, "op", &full, self.allow_unregistered && token.kind == Kind::String)
            {
                return Err(self.error(token.range(), refusal));
            }
            if full.is_empty() {
                return Err(self.error(token.range(), "an op's name cannot be empty"));
            }
        }
        self.caches.op_names.insert(self.op_key(token), (name, definition));
        Ok((name, definition))
    }

    #[cold]
    fn unknown_custom_form(&mut self, token: Token) -> Diagnostic {
        let text = self.lexer.slice(token);
        // The same name in a quite different dialect is no misspelling.
        let prefix = text.split_once('.').map(|(prefix, _)| prefix);
        let is_near = |dialect: &&Dialect| prefix.is_none_or(|prefix| did_you_mean(prefix, [dialect.name()]).is_some());
        let known = self.ir.registry().dialects().iter().filter(is_near).flat_map(|dialect| dialect.ops());
        let near = did_you_mean(text, known.map(|op| op.name().trim_start_matches("builtin.")));
        let advice = near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
        let error = self.error(token.range(), format!("there is no op `{text}`{advice}"));
        if prefix.is_some() && near.is_none() {
            error.with_help(
                "only registered dialects have a custom form; `mlir-opt --mlir-print-op-generic` gives the generic one",
            )
        } else {
            error
        }
    }

    fn custom_form(&mut self, block: Block) -> Parsed<Op> {
        let name = self.lexer.peek();
        let location = self.locate(name.range());
        let definition = self.op_name(name)?.1.expect("a custom form's name is registered");
        self.lexer.advance();
        self.dialect = dialect_inside(Some(definition), self.dialect);
        let op = match definition.parser.and_then(|parser| parser.downcast_ref()) {
            Some(ParseOp(parse)) => parse(&mut OpParser { reader: self, location, block: Some(block) })
                .map_err(|error| error.or_at(location))?,
            None => self.by_format(definition, location, block)?,
        };
        if self.eat("attributes") {
            self.add_attributes(op, false)?;
        }
        if let Some(location) = self.trailing_location()? {
            op.set_location(&mut self.ir, location);
        }
        Ok(op)
    }

    /// Reads a dictionary into the attributes of `op`.
    pub(in super::super) fn add_attributes(&mut self, op: Op, may_name_fields: bool) -> Parsed<()> {
        let start = self.lexer.peek();
        let entries = self.dictionary()?.into_iter().collect();
        self.give_attributes(op, Dictionary { start, entries }, may_name_fields)
    }

    pub(super) fn give_attributes(&mut self, op: Op, dictionary: Dictionary, may_name_fields: bool) -> Parsed<()> {
        let Dictionary { start, entries } = dictionary;
        for (key, value) in entries {
            let definition = op.definition(&self.ir);
            let field = definition.and_then(|op| Some(&op.fields(Role::Attribute)[op.attribute_index(&self.ir, key)?]));
            let name = key.text(&self.ir);
            let fault = if field.is_some() && !may_name_fields
                || key == Name::SEGMENT_SIZES && definition.is_some_and(OpDef::needs_segment_sizes)
            {
                Some(format!("`{name}` has its own place in this op's syntax"))
            } else if op.attribute(&self.ir, key).is_some() {
                Some(format!("`{name}` is given twice"))
            } else {
                field.and_then(|field| field.admit(&self.ir, value).err())
            };
            if let Some(fault) = fault {
                return Err(self.error(start.range(), fault));
            }
            op.set_attribute(&mut self.ir, key, value);
        }
        Ok(())
    }

    /// `"dialect.op"(%a, 1)[^next] <{property = 1}> ({ ... }) {attribute} : (i32, i32) -> i32`
    fn generic_form(&mut self, block: Block) -> Parsed<Op> {
        let token = self.lexer.advance();
        let location = self.locate(token.range());
        let (name, definition) = self.op_name(token)?;
        let region_dialect = dialect_inside(definition, std::mem::take(&mut self.dialect));
        if !self.is_next("(") {
            return Err(self.expected("operands in parentheses"));
        }
        let mut operands: SmallVec<[UnresolvedItem; 4]> = SmallVec::new();
        self.list("(", ")", |reader| reader.item().map(|item| operands.push(item)))?;
        let mut blocks: SmallVec<[Block; 2]> = SmallVec::new();
        if self.is_next("[") {
            self.list("[", "]", |reader| reader.label().map(|label| blocks.push(reader.use_block(label))))?;
        }
        let properties = if self.is_next("<") { Some(self.properties()?) } else { None };
        let regions =
            if self.is_next("(") { self.generic_regions(definition, region_dialect, block)? } else { Vec::new() };

        // A region's ops have used the parts meanwhile.
        let mut parts = std::mem::replace(&mut self.parts, OpParts::new(name));
        parts.name = name;
        parts.properties = properties;
        parts.regions = regions;
        parts.blocks.clear();
        parts.blocks.extend_from_slice(&blocks);
        parts.attributes.clear();
        if self.is_next("{") {
            self.op_dictionary(&mut parts.attributes)?;
        }
        self.typed_operands(&operands, &mut parts)?;
        parts.location = self.trailing_location()?.unwrap_or(location);
        let op = self.ir.create_defined_as(definition, &parts);
        self.parts = parts;
        Ok(op)
    }

    fn generic_regions(
        &mut self,
        definition: Option<&'static OpDef>,
        dialect: &'static str,
        block: Block,
    ) -> Parsed<Vec<Region>> {
        let mut regions = Vec::new();
        self.dialect = dialect;
        self.list("(", ")", |reader| {
            let region = reader.new_region(definition, regions.first().copied());
            regions.push(region);
            reader.region(region, None)
        })?;
        self.dialect = "";
        self.ir.enter_block(block);
        Ok(regions)
    }

    /// A region for an op that is not made yet. `sibling` is an earlier one of the same op.
    pub(super) fn new_region(&mut self, definition: Option<&'static OpDef>, sibling: Option<Region>) -> Region {
        match sibling {
            Some(sibling) => self.ir.enter_region(sibling),
            None => self.ir.enter_new(definition),
        }
        self.ir.detached_region()
    }

    /// Reads the signature, and with it gives `parts` its operands and results.
    fn typed_operands(&mut self, operands: &[UnresolvedItem], parts: &mut OpParts) -> Parsed<()> {
        if !self.eat(":") {
            return Err(self.expected("`:` and a signature such as `(i32) -> i32`"));
        }
        let start = self.lexer.peek().start as usize;
        let signature = self.cached_signature()?;
        let range = start..self.lexer.last_end();
        let TypeKind::Function { inputs, results } = signature.kind(&self.ir) else {
            return Err(self.error(range, "a signature must be a function type, such as `(i32) -> i32`"));
        };
        if inputs.len() != operands.len() {
            let message =
                format!("the op has {}, but its signature lists {}", count(operands.len(), "operand"), inputs.len());
            return Err(self.error(range, message));
        }
        parts.results.clear();
        parts.results.extend_from_slice(results);
        let inputs: SmallVec<[Type; 8]> = SmallVec::from_slice(inputs);
        parts.operands.clear();
        for (&operand, &ty) in operands.iter().zip(&inputs) {
            parts.operands.push(self.resolve(operand, Some(ty))?);
        }
        Ok(())
    }

    fn cached_signature(&mut self) -> Parsed<Type> {
        let start = self.lexer.peek().start as usize;
        let rest = &self.lexer.text.as_bytes()[start..self.lexer.text.len().min(start + LONGEST_KEY)];
        let is_asked = self.caches.signatures.is_worth_asking() && !self.lexer.at_end();
        let line = if is_asked { memchr::memchr(b'\n', rest).map(|length| &rest[..length]) } else { None };
        if let Some(line) = line
            && let Some(&known) = self.caches.signatures.get(&line)
        {
            self.lexer.jump_to(start + line.len());
            return Ok(known);
        }
        let signature = self.signature()?;
        if let Some(line) = line.filter(|line| start + line.len() == self.lexer.last_end()) {
            self.caches.signatures.insert(line, signature);
        }
        Ok(signature)
    }

    /// Reads `<{...}>`.
    fn properties(&mut self) -> Parsed<Attribute> {
        let start = self.lexer.peek().start as usize;
        let end = if self.caches.properties.is_worth_asking() { self.short_group_end() } else { None };
        let text = end.map(|end| &self.lexer.text[start..end]);
        if let Some(text) = text
            && let Some(&known) = self.caches.properties.get(&text)
        {
            self.lexer.jump_to(start + text.len());
            return Ok(known);
        }
        self.lexer.advance();
        let properties = self.op_attributes()?;
        self.expect(">")?;
        if let Some(text) = text.filter(|text| start + text.len() == self.lexer.last_end()) {
            self.caches.properties.insert(text, properties);
        }
        Ok(properties)
    }

    fn op_dictionary(&mut self, attributes: &mut Vec<(Name, Attribute)>) -> Parsed<()> {
        let start = self.lexer.peek().start as usize;
        let end = if self.caches.dictionaries.is_worth_asking() { self.short_group_end() } else { None };
        let text = end.map(|end| &self.lexer.text[start..end]);
        if let Some(text) = text
            && let Some(known) = self.caches.dictionaries.get(&text)
        {
            attributes.extend_from_slice(known);
            self.lexer.jump_to(start + text.len());
            return Ok(());
        }
        let entries: Entries = self.dictionary()?;
        attributes.extend_from_slice(&entries);
        if let Some(text) = text.filter(|text| start + text.len() == self.lexer.last_end()) {
            self.caches.dictionaries.insert(text, entries);
        }
        Ok(())
    }

    /// The item, which the text says has the type `ty`.
    #[inline]
    pub(super) fn resolve(&mut self, item: UnresolvedItem, ty: Option<Type>) -> Parsed<Item> {
        match item.token.kind {
            Kind::Value => self.use_value(item.token, ty).map(Item::Value),
            _ => self.resolve_constant(item, ty).map(Item::Constant),
        }
    }
}
