//! One op, in the generic or the custom form.

use std::ops::Range;

use smallvec::SmallVec;

use super::custom::{OpParser, UnresolvedItem};
use super::lexer::{Rule, Token};
use super::reader::{Parsed, Reader, unknown_name};
use crate::definition::OpDef;
use crate::diagnostic::count;
use crate::{Attribute, AttributeKind, Block, InsertPoint, Item, Name, Op, OpParts, Type, TypeKind, did_you_mean};

/// The caches by text are emptied at this size, so that a file of distinct texts does not fill memory.
const CACHE_SIZE: usize = 1 << 12;

/// The dialect whose short names hold in an op: its own, or for `builtin` and unknown ops the one around it.
pub(super) fn dialect_inside(definition: Option<&'static OpDef>, outer: &'static str) -> &'static str {
    definition.map(OpDef::dialect).filter(|&dialect| dialect != "builtin").unwrap_or(outer)
}

impl Reader<'_> {
    pub(super) fn operation(&mut self, block: Block) -> Parsed<()> {
        let mut results: SmallVec<[Token; 2]> = SmallVec::new();
        while let Some(result) = self.lexer.take(Rule::result) {
            results.push(result);
        }
        let (name, outer_dialect) = (self.lexer.peek(), self.dialect);
        let op = match name.rule {
            Rule::quoted_name => self.generic_form(),
            Rule::bare_name => self.custom_form(),
            _ => Err(self.expected("an op")),
        };
        self.dialect = outer_dialect;
        let defined = op.and_then(|op| {
            op.move_to(&mut self.ir, InsertPoint::End(block));
            self.define_results(op, &results, name)
        });
        defined.inspect_err(|_| self.define_poison(&results))
    }

    fn op_name(&mut self, token: Token) -> Parsed<(Name, Option<&'static OpDef>)> {
        let text = self.lexer.slice(token);
        if let Some(&known) = self.op_names.get(text) {
            return Ok(known);
        }
        let name = match token.rule {
            Rule::quoted_name => self.unquote(token)?,
            _ if text.contains('.') => self.ir.name(text),
            _ => self.ir.name(format!("builtin.{text}")),
        };
        let (full, registry) = (name.text(&self.ir).into_owned(), self.ir.registry());
        let definition = registry.op(&full);
        if definition.is_none() {
            if token.rule == Rule::bare_name
                && text.split_once('.').is_none_or(|(prefix, _)| registry.dialect(prefix).is_none())
            {
                let known = registry
                    .dialects()
                    .iter()
                    .flat_map(|dialect| dialect.ops())
                    .map(|op| op.name().trim_start_matches("builtin."));
                let near =
                    did_you_mean(text, known).map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
                let help = match text {
                    "else" => "an op ends with its line, so write `} else {` on one",
                    _ => {
                        "MLIR's custom syntax is not read: convert such a file with `mlir-opt --mlir-print-op-generic`"
                    }
                };
                return Err(self.error(token.range(), format!("there is no op `{text}`{near}")).with_help(help));
            }
            let refusal = unknown_name(&self.ir, "op", &full, self.allow_unregistered);
            if let Some(refusal) = refusal.or(full.is_empty().then(|| "an op's name cannot be empty".into())) {
                return Err(self.error(token.range(), refusal));
            }
        }
        self.op_names.insert(text, (name, definition));
        Ok((name, definition))
    }

    fn custom_form(&mut self) -> Parsed<Op> {
        let name = self.lexer.advance();
        let location = self.locate(name.range());
        let definition = self.op_name(name)?.1.expect("a custom form's name is registered");
        self.dialect = dialect_inside(Some(definition), self.dialect);
        let op = match definition.custom_syntax {
            Some((parse, _)) => {
                parse(&mut OpParser { reader: self, location }).map_err(|error| error.or_at(location))?
            }
            None => self.by_format(definition, location)?,
        };
        if self.eat("attributes") {
            let start = self.lexer.peek();
            for (key, value) in self.dictionary()? {
                if definition.attribute_index(&self.ir, key).is_some() || key == Name::SEGMENT_SIZES {
                    return Err(self.error(
                        start.range(),
                        format!("`{}` has its own place in this op's syntax", key.text(&self.ir)),
                    ));
                }
                op.set_attribute(&mut self.ir, key, value);
            }
        }
        if let Some(location) = self.trailing_location()? {
            op.set_location(&mut self.ir, location);
        }
        if self.lexer.at_end() { Ok(op) } else { Err(self.expected(&format!("the end of `{}`", definition.name()))) }
    }

    fn generic_form(&mut self) -> Parsed<Op> {
        let token = self.lexer.advance();
        let mut location = self.locate(token.range());
        let (name, definition) = self.op_name(token)?;
        let outer_dialect = std::mem::take(&mut self.dialect);
        let mut operands: SmallVec<[UnresolvedItem; 4]> = SmallVec::new();
        if let Some(list) = self.lexer.take(Rule::mixed_operands) {
            self.within(list.range(), |reader| {
                reader.list("(", ")", |reader| reader.item().map(|item| operands.push(item)))
            })?;
        }
        while let Some(value) = self.lexer.take(Rule::value) {
            operands.push(UnresolvedItem { token: value, constant: None });
        }
        let mut blocks: SmallVec<[Block; 2]> = SmallVec::new();
        while let Some(block) = self.lexer.take(Rule::block) {
            blocks.push(self.use_block(block));
        }
        let properties = self
            .lexer
            .take(Rule::properties)
            .map(|token| self.cached_attribute(token.start as usize + 1..token.end as usize - 1));
        let properties = properties.transpose()?;
        let mut regions = Vec::new();
        while self.lexer.peek().rule == Rule::region_start {
            let region = self.ir.detached_region();
            self.dialect = dialect_inside(definition, outer_dialect);
            self.region(region, None)?;
            self.dialect = "";
            self.lexer.take(Rule::comma);
            regions.push(region);
        }
        let attributes =
            self.lexer.take(Rule::dictionary).map(|token| self.cached_attribute(token.range())).transpose()?;
        let token = self.lexer.take(Rule::signature).ok_or_else(|| self.expected("`)` and the op's signature"))?;
        let signature = self.cached_type(token.range(), |reader| reader.within(token.range(), Self::signature))?;
        if let Some(token) = self.lexer.take(Rule::location) {
            location = self.within(token.range(), Self::trailing_location)?.unwrap_or(location);
        }

        let mut parts = std::mem::replace(&mut self.parts, OpParts::new(name));
        (parts.name, parts.location, parts.properties, parts.regions) = (name, location, properties, regions);
        parts.blocks.clear();
        parts.blocks.extend(blocks);
        parts.attributes.clear();
        if let Some(AttributeKind::Dictionary(entries)) = attributes.map(|attributes| attributes.kind(&self.ir)) {
            parts.attributes.extend_from_slice(entries);
        }
        let TypeKind::Function { inputs, results } = signature.kind(&self.ir) else {
            return Err(self.error(token.range(), "a signature must be a function type, such as `(i32) -> i32`"));
        };
        if inputs.len() != operands.len() {
            let message =
                format!("the op has {}, but its signature lists {}", count(operands.len(), "operand"), inputs.len());
            return Err(self.error(token.range(), message));
        }
        parts.results.clear();
        parts.results.extend_from_slice(results);
        let inputs: SmallVec<[Type; 8]> = SmallVec::from_slice(inputs);
        parts.operands.clear();
        for (&operand, &ty) in operands.iter().zip(&inputs) {
            parts.operands.push(self.resolve(operand, Some(ty))?);
        }
        let op = self.ir.create_defined_as(definition, &parts);
        self.parts = parts;
        Ok(op)
    }

    /// The item, which the text says has the type `ty`.
    #[inline]
    pub(super) fn resolve(&mut self, item: UnresolvedItem, ty: Option<Type>) -> Parsed<Item> {
        match item.token.rule {
            Rule::value => self.use_value(item.token, ty).map(Item::Value),
            _ => self.resolve_constant(item, ty).map(Item::Constant),
        }
    }

    fn cached_attribute(&mut self, range: Range<usize>) -> Parsed<Attribute> {
        let text = &self.lexer.text[range.clone()];
        if let Some(&known) = self.attributes.get(text) {
            return Ok(known);
        }
        let attribute = self.within(range, Self::op_attributes)?;
        if self.attributes.len() >= CACHE_SIZE {
            self.attributes.clear();
        }
        self.attributes.insert(text, attribute);
        Ok(attribute)
    }

    /// The type whose text is `range`, which `read` reads if that text is new.
    #[inline]
    pub(super) fn cached_type(
        &mut self,
        range: Range<usize>,
        read: impl FnOnce(&mut Self) -> Parsed<Type>,
    ) -> Parsed<Type> {
        let key = (&self.lexer.text[range], self.dialect);
        if let Some(&known) = self.types.get(&key) {
            return Ok(known);
        }
        let ty = read(self)?;
        if self.types.len() >= CACHE_SIZE {
            self.types.clear();
        }
        self.types.insert(key, ty);
        Ok(ty)
    }
}
