//! Constants and locations, from tokens.

use std::ops::Range;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use smallvec::SmallVec;

use super::custom::UnresolvedItem;
use super::lexer::{Rule, Token};
use super::reader::{Parsed, Reader};
use super::strings::unquote;
use crate::constant::from_literal;
use crate::definition::{ParamDef, ValueKind};
use crate::graph::Aliased;
use crate::{Asset, AttrValue, Attribute, AttributeKind, Dialect, Location, LocationKind, Name, Style, Text, Type};

/// MLIR's attributes of the form `word<...>`. They are kept as text.
const OPAQUE_WORDS: [&str; 7] = ["dense", "dense_resource", "sparse", "array", "affine_map", "affine_set", "strided"];

impl Reader<'_> {
    pub(super) fn unquote(&mut self, token: Token) -> Parsed<Name> {
        unquote(self.lexer.slice(token)).map(|bytes| self.ir.name(bytes)).map_err(|offset| {
            let at = token.start as usize + offset;
            self.error(at..at + 1, "unknown escape; write \\\\, \\\", \\n, \\t or two hex digits")
        })
    }

    fn string(&mut self) -> Parsed<String> {
        self.value_of(String::KIND).map(|text| text.get(&self.ir).unwrap_or_default())
    }

    pub(super) fn symbol(&mut self) -> Parsed<Name> {
        let token = self.lexer.take(Rule::symbol).ok_or_else(|| self.expected("a symbol such as `@name`"))?;
        let name = Token { start: token.start + 1, ..token };
        if self.lexer.slice(name).starts_with('"') {
            self.unquote(name)
        } else {
            Ok(self.ir.name(self.lexer.slice(name)))
        }
    }

    pub(super) fn starts_constant(&self) -> bool {
        let token = self.lexer.peek();
        match token.rule {
            Rule::number
            | Rule::string
            | Rule::symbol
            | Rule::hash
            | Rule::open_square
            | Rule::open_curly
            | Rule::bang => true,
            Rule::word => match self.lexer.slice(token) {
                "true" | "false" | "unit" | "distinct" => true,
                word if matches!(word, "text" | "asset") || OPAQUE_WORDS.contains(&word) => {
                    self.lexer.peek_second().rule == Rule::angle
                }
                word => self.short_name(word, Dialect::attributes).is_some() || self.starts_type(),
            },
            _ => false,
        }
    }

    /// A value or a constant, without its type.
    #[inline]
    pub(super) fn item(&mut self) -> Parsed<UnresolvedItem> {
        let token = self.lexer.peek();
        match token.rule {
            Rule::value | Rule::number => Ok(UnresolvedItem { token: self.lexer.advance(), constant: None }),
            _ => Ok(UnresolvedItem { token, constant: Some(self.nested(Self::untyped_constant)?) }),
        }
    }

    /// A value, or a constant with its `: type`.
    pub(super) fn self_typed_item(&mut self) -> Parsed<(UnresolvedItem, Option<Type>)> {
        let item = self.item()?;
        if item.token.rule == Rule::value || item.constant.is_some_and(|constant| constant.ty(&self.ir) != Type::NONE) {
            return Ok((item, None));
        }
        if !self.eat(":") {
            return Err(self.expected("`:` and this constant's type"));
        }
        Ok((item, Some(self.ty()?)))
    }

    pub(super) fn resolve_constant(&mut self, item: UnresolvedItem, ty: Option<Type>) -> Parsed<Attribute> {
        let constant = match (item.constant, ty) {
            (None, _) => from_literal(&self.ir, self.lexer.slice(item.token), ty).map_err(Into::into),
            (Some(constant), Some(ty)) if constant.ty(&self.ir) == Type::NONE => {
                constant.with_type(&self.ir, ty).check_limits(&self.ir)
            }
            (Some(constant), Some(ty)) if constant.ty(&self.ir) != ty => {
                Err(format!("`{}` is used as `{}`", constant.display(&self.ir), ty.display(&self.ir)).into())
            }
            (Some(constant), _) => constant.check_limits(&self.ir),
        };
        constant.map_err(|fault| self.error(item.token.range(), fault.message))
    }

    /// Any constant, with its `: type` if it has one.
    pub(super) fn attribute(&mut self) -> Parsed<Attribute> {
        if self.lexer.peek().rule == Rule::value {
            return Err(self.expected("a constant"));
        }
        let item = self.item()?;
        let ty = if self.eat(":") { Some(self.ty()?) } else { None };
        self.resolve_constant(item, ty)
    }

    /// An op's own dictionary only holds its attributes, so it does not count towards their limits.
    pub(super) fn op_attributes(&mut self) -> Parsed<Attribute> {
        let start = self.lexer.position;
        if self.lexer.peek().rule == Rule::open_curly {
            let dictionary = self.untyped_constant()?;
            if self.lexer.at_end() {
                return Ok(dictionary);
            }
        }
        self.lexer.position = start;
        self.attribute()
    }

    fn untyped_constant(&mut self) -> Parsed<Attribute> {
        let token = self.lexer.peek();
        match token.rule {
            Rule::string => {
                self.lexer.advance();
                Ok(self.unquote(token)?.to_attribute(&self.ir))
            }
            Rule::symbol => {
                let (first, mut nested) = (self.symbol()?, Vec::new());
                while self.eat("::") {
                    nested.push(self.symbol()?);
                }
                Ok(Attribute::untyped(&self.ir, AttributeKind::Symbol(first, &nested)))
            }
            Rule::open_square => self.constant_list(Self::attribute),
            Rule::open_curly => {
                self.dictionary().map(|entries| Attribute::untyped(&self.ir, AttributeKind::Dictionary(&entries)))
            }
            Rule::hash => self.hash_constant(),
            _ if self.starts_type() => self.ty().map(|ty| ty.to_attribute(&self.ir)),
            Rule::word => self.word_constant(),
            _ => Err(self.expected("a value or a constant")),
        }
    }

    fn constant_list(&mut self, item: impl Fn(&mut Self) -> Parsed<Attribute>) -> Parsed<Attribute> {
        let mut items = SmallVec::<[_; 8]>::new();
        self.list("[", "]", |reader| item(reader).map(|item| items.push(item)))?;
        Ok(Attribute::untyped(&self.ir, AttributeKind::List(&items)))
    }

    pub(super) fn dictionary(&mut self) -> Parsed<SmallVec<[(Name, Attribute); 6]>> {
        const FEW: usize = 16;
        let (mut entries, mut later_keys) = (SmallVec::<[(Name, Attribute); 6]>::new(), hashbrown::HashSet::new());
        // These constants are arbitrary, so a dialect's short names could collide with MLIR's own words.
        let outer = std::mem::take(&mut self.dialect);
        let result = self.list("{", "}", |reader| {
            let token = reader.lexer.peek();
            let key = match token.rule {
                Rule::word => reader.ir.name(reader.lexer.slice(token)),
                Rule::string => reader.unquote(token)?,
                _ => return Err(reader.expected("an attribute's name")),
            };
            reader.lexer.advance();
            if entries.iter().take(FEW).any(|entry| entry.0 == key) || entries.len() >= FEW && !later_keys.insert(key) {
                return Err(reader.error(token.range(), format!("`{}` is given twice", key.text(&reader.ir))));
            }
            entries.push((key, if reader.eat("=") { reader.attribute()? } else { Attribute::UNIT }));
            Ok(())
        });
        self.dialect = outer;
        result.map(|()| entries)
    }

    fn opaque_since(&self, first: Token) -> Attribute {
        Attribute::untyped(
            &self.ir,
            AttributeKind::Opaque(&self.lexer.text[first.start as usize..self.lexer.last_end()]),
        )
    }

    fn hash_constant(&mut self) -> Parsed<Attribute> {
        let token = self.lexer.advance();
        let (text, inside) = (self.lexer.slice(token), self.angle_after(token));
        if !text.contains('.') && inside.is_none() {
            return match self.ir.preamble.get(text) {
                Some(Aliased::Attribute(attribute)) => Ok(attribute),
                _ => Err(self.error(token.range(), format!("the alias `{text}` is not defined above"))),
            };
        }
        match self.registered("attribute", token, self.ir.registry().attribute(&text[1..]))? {
            Some(definition) => self.dialect_constant(definition, token, inside),
            None => Ok(self.opaque_since(token)),
        }
    }

    fn word_constant(&mut self) -> Parsed<Attribute> {
        let token = self.lexer.advance();
        let (word, inside) = (self.lexer.slice(token), self.angle_after(token));
        if let Some(definition) = self.short_name(word, Dialect::attributes) {
            return self.dialect_constant(definition, token, inside);
        }
        match (word, inside) {
            ("true", None) => Ok(Attribute::TRUE),
            ("false", None) => Ok(Attribute::FALSE),
            ("unit", None) => Ok(Attribute::UNIT),
            ("text", Some(inside)) => self.within(inside, Self::styled_text),
            ("asset", Some(inside)) => self.within(inside, Self::asset),
            ("loc" | "distinct", None) if self.skip_group() => {
                self.lexer.take(Rule::angle);
                Ok(self.opaque_since(token))
            }
            (_, Some(_)) if OPAQUE_WORDS.contains(&word) => Ok(self.opaque_since(token)),
            _ => Err(self.error(token.range(), format!("expected a value or a constant, but found `{word}`"))),
        }
    }

    /// Passes over `(...)` or `[...]`, if one comes next.
    fn skip_group(&mut self) -> bool {
        if !matches!(self.lexer.peek().rule, Rule::open_paren | Rule::open_square) {
            return false;
        }
        let mut depth = 0;
        loop {
            match self.lexer.advance().rule {
                Rule::open_paren | Rule::open_square => depth += 1,
                Rule::close_paren | Rule::close_square if depth > 1 => depth -= 1,
                Rule::close_paren | Rule::close_square => return true,
                Rule::statement => return false,
                _ => {}
            }
        }
    }

    fn dialect_constant(
        &mut self,
        definition: &'static ParamDef,
        name: Token,
        inside: Option<Range<usize>>,
    ) -> Parsed<Attribute> {
        if !definition.cases().is_empty() {
            return self
                .within(inside.unwrap_or(name.end as usize..name.end as usize), |reader| reader.case(definition));
        }
        let parameters = self.parameters(definition, name, inside)?;
        Ok(Attribute::untyped(&self.ir, AttributeKind::Dialect(definition, &parameters)))
    }

    fn case(&mut self, definition: &'static ParamDef) -> Parsed<Attribute> {
        match definition.cases().iter().position(|case| self.eat(case)) {
            Some(index) => Ok(Attribute::untyped(&self.ir, AttributeKind::Case(definition, index))),
            None => Err(self.expected(&format!("one of `{}`", definition.cases().join("`, `")))),
        }
    }

    /// `"plain", bold color "#ff0000" "loud"`
    fn styled_text(&mut self) -> Parsed<Attribute> {
        let mut text = Text::new();
        while !self.lexer.at_end() {
            let style = Style::PLAIN.with_bold(self.eat("bold")).with_italic(self.eat("italic"));
            let mut color = |keyword| {
                let token = self.lexer.peek_second();
                self.eat(keyword)
                    .then(|| {
                        self.string()?
                            .parse()
                            .map_err(|fault: crate::Diagnostic| self.error(token.range(), fault.message))
                    })
                    .transpose()
            };
            let style = style.with_color(color("color")?).with_highlight(color("highlight")?);
            text.push(&self.string()?, style);
            if !self.eat(",") {
                break;
            }
        }
        Ok(text.to_attribute(&self.ir))
    }

    /// `"path"`, or `"name", "base64"`
    fn asset(&mut self) -> Parsed<Attribute> {
        let (token, name) = (self.lexer.peek(), self.string()?);
        let asset = if self.eat(",") {
            let content =
                self.lexer.take(Rule::string).ok_or_else(|| self.expected("the asset's content in base64"))?;
            let bytes = BASE64_STANDARD.decode(self.lexer.slice(content).trim_matches('"'));
            let bytes = bytes.map_err(|_| self.error(content.range(), "this is not base64"))?;
            Asset::embedded(&self.ir, &name, bytes)
        } else {
            let file = self
                .ir
                .auditor()
                .find(self.folder, &name)
                .map_err(|refusal| self.error(token.range(), refusal.to_string()))?;
            Asset::file(&self.ir, file)
        };
        Ok(asset.to_attribute(&self.ir))
    }

    pub(super) fn starts_value_of(&self, kind: &ValueKind) -> bool {
        let rule = self.lexer.peek().rule;
        let is_call = |word| self.is_next(word) && self.lexer.peek_second().rule == Rule::angle;
        match kind {
            ValueKind::Any => self.starts_constant() || rule == Rule::open_paren,
            ValueKind::Bool | ValueKind::Flag => self.is_next("true") || self.is_next("false"),
            ValueKind::Int { .. } | ValueKind::Float | ValueKind::Decimal => rule == Rule::number,
            ValueKind::String | ValueKind::Bytes => rule == Rule::string,
            ValueKind::Text => rule == Rule::string || is_call("text"),
            ValueKind::Asset => is_call("asset"),
            ValueKind::Type => self.starts_type(),
            ValueKind::Symbol(_) | ValueKind::SymbolName => rule == Rule::symbol,
            ValueKind::List(_) => rule == Rule::open_square,
            ValueKind::Optional(inner) => self.is_next("unit") || self.starts_value_of(inner),
            ValueKind::Dialect(definition) => {
                let (definition, text) = (definition.get(), self.lexer.slice(self.lexer.peek()));
                match rule {
                    Rule::hash => text[1..] == *definition.name(),
                    Rule::word if definition.cases().is_empty() => {
                        self.short_name(text, Dialect::attributes) == Some(definition)
                    }
                    _ => definition.cases().contains(&text),
                }
            }
        }
    }

    /// A constant whose kind is known, so that it needs no type.
    pub(super) fn value_of(&mut self, kind: &'static ValueKind) -> Parsed<Attribute> {
        let token = self.lexer.peek();
        if !self.starts_value_of(kind) {
            return Err(self.expected(&kind.to_string()));
        }
        let number = |reader: &mut Self, ty| reader.item().and_then(|item| reader.resolve_constant(item, Some(ty)));
        let value = match kind {
            ValueKind::Any => return self.attribute(),
            ValueKind::Optional(_) if self.eat("unit") => Attribute::UNIT,
            ValueKind::Optional(inner) => return self.value_of(inner),
            ValueKind::Int { .. } => number(self, Type::NONE)?,
            ValueKind::Float => number(self, Type::F64)?,
            ValueKind::Decimal => number(self, Type::DECIMAL)?,
            ValueKind::SymbolName => self.symbol()?.to_attribute(&self.ir),
            ValueKind::Dialect(definition) if token.rule == Rule::word && !definition.get().cases().is_empty() => {
                self.case(definition.get())?
            }
            ValueKind::List(element) => self.constant_list(|reader| reader.value_of(element))?,
            _ => self.nested(Self::untyped_constant)?,
        };
        let admitted = kind
            .admit(&self.ir, value)
            .ok_or_else(|| format!("expected {kind}, but found `{}`", self.lexer.slice(token)).into());
        admitted
            .and_then(|value| value.check_limits(&self.ir))
            .map_err(|fault| self.error(token.range(), fault.message))
    }

    /// Reads `loc(...)`, if that comes next.
    #[inline]
    pub(super) fn trailing_location(&mut self) -> Parsed<Option<Location>> {
        if self.lexer.peek_second().rule != Rule::open_paren || !self.eat("loc") {
            return Ok(None);
        }
        let (position, open) = (self.lexer.position, self.lexer.advance());
        if let Some(location) = self.modelled_location().filter(|_| self.eat(")")) {
            return Ok(Some(location).filter(|_| !self.ignores_locations));
        }
        self.lexer.position = position;
        if !self.skip_group() {
            return Err(self.expected("`)`"));
        }
        let text = self.ir.name(&self.lexer.text[open.end as usize..self.lexer.last_end() - 1]);
        Ok(Some(Location::plain(&self.ir, LocationKind::Opaque(text))).filter(|_| !self.ignores_locations))
    }

    fn modelled_location(&mut self) -> Option<Location> {
        let number = |reader: &mut Self, before| {
            reader.eat(before).then_some(())?;
            reader.lexer.take(Rule::number).and_then(|token| reader.lexer.slice(token).parse::<u32>().ok())
        };
        let string = |reader: &mut Self| (reader.lexer.peek().rule == Rule::string).then(|| reader.string().ok())?;
        if self.eat("unknown") {
            return Some(Location::UNKNOWN);
        }
        if self.eat("fused") && self.eat("[") {
            let part = |reader: &mut Self| reader.nested(|reader| Ok(reader.modelled_location())).ok()?;
            let mut parts = vec![part(self)?];
            while self.eat(",") {
                parts.push(part(self)?);
            }
            return self.eat("]").then(|| Location::fused(&self.ir, parts));
        }
        let is_paragraph = self.eat("paragraph") && self.eat("(");
        let source = string(self).map(|name| self.ir.source(&name))?;
        if is_paragraph {
            let number = number(self, ",")?;
            let excerpt = self.eat(",").then(|| string(self))??;
            return self.eat(")").then(|| Location::paragraph(&self.ir, source, number, &excerpt));
        }
        let (line, column) = (number(self, ":")?, number(self, ":")?);
        let length = if self.eat("to") { number(self, ":")?.checked_sub(column)? } else { 0 };
        Some(Location::span(&self.ir, source, line, column, length))
    }
}
