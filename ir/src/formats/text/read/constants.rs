//! Constants, from tokens.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use smallvec::SmallVec;

use super::super::lex::{Kind, Token};
use super::caches::Entries;
use super::reader::{Parsed, Reader};
use super::unresolved::UnresolvedItem;
use crate::core::constant::from_literal;
use crate::core::definition::{ParamDef, Spelling, ValueKind};
use crate::core::graph::Aliased;
use crate::core::spelling::{is_reserved, unquote};
use crate::core::{Asset, AttrValue, Attribute, AttributeKind, Color, Diagnostic, Dialect, Name, Style, Text, Type};

/// MLIR's attributes of the form `word<...>`. Those that `builtin` does not define are kept as text.
const OPAQUE_WORDS: [&str; 7] = ["dense", "dense_resource", "sparse", "array", "affine_map", "affine_set", "strided"];

impl Reader<'_> {
    pub(super) fn unquote(&mut self, token: Token) -> Parsed<Name> {
        unquote(self.lexer.slice(token)).map(|bytes| self.ir.name(bytes)).map_err(|offset| {
            let at = token.start as usize + offset;
            self.error(at..at + 1, "unknown escape; write \\\\, \\\", \\n, \\t or two hex digits")
        })
    }

    pub(super) fn string(&mut self) -> Parsed<String> {
        self.value_of(String::KIND).map(|text| text.get(&self.ir).unwrap_or_default())
    }

    pub(super) fn symbol(&mut self) -> Parsed<Name> {
        let token = self.lexer.take(Kind::Symbol).ok_or_else(|| self.expected("a symbol such as `@name`"))?;
        let name = Token { start: token.start + 1, ..token };
        if self.lexer.slice(name).starts_with('"') {
            self.unquote(name)
        } else {
            Ok(self.ir.name(self.lexer.slice(name)))
        }
    }

    /// Whether the next token is this word, with a `<` directly after it.
    fn is_next_with_angle(&self, word: &str) -> bool {
        self.is_next(word) && self.lexer.text.as_bytes().get(self.lexer.peek().end as usize) == Some(&b'<')
    }

    /// The current dialect's attribute with this short name.
    fn short_attribute(&self, word: &str) -> Option<&'static ParamDef> {
        self.short_name(word, Dialect::attributes).filter(|_| !is_reserved(word))
    }

    pub(super) fn starts_constant(&mut self) -> bool {
        let token = self.lexer.peek();
        match (token.kind, self.lexer.slice(token)) {
            (Kind::Number | Kind::String | Kind::Symbol | Kind::Hash | Kind::Bang, _) | (Kind::Open, "[") => true,
            (Kind::Open, "{") => !self.lexer.opens_region(),
            (Kind::Word, "true" | "false" | "unit" | "distinct") => true,
            (Kind::Word, word) => {
                let takes_angle = matches!(word, "text" | "asset") || OPAQUE_WORDS.contains(&word);
                takes_angle && self.is_next_with_angle(word)
                    || self.short_attribute(word).is_some()
                    || self.starts_type()
            }
            _ => false,
        }
    }

    /// A value or a constant, without its type.
    #[inline]
    pub(super) fn item(&mut self) -> Parsed<UnresolvedItem> {
        let token = self.lexer.peek();
        match token.kind {
            Kind::Value | Kind::Number => Ok(UnresolvedItem { token: self.lexer.advance(), constant: None }),
            _ => Ok(UnresolvedItem { token, constant: Some(self.nested(Self::untyped_constant)?) }),
        }
    }

    /// A value, or a constant with its `: type`.
    pub(super) fn self_typed_item(&mut self) -> Parsed<(UnresolvedItem, Option<Type>)> {
        let item = self.item()?;
        if item.token.kind == Kind::Value || item.constant.is_some_and(|constant| constant.ty(&self.ir) != Type::NONE) {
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
        if self.lexer.peek().kind == Kind::Value {
            return Err(self.expected("a constant"));
        }
        let item = self.item()?;
        let ty = if self.eat(":") { Some(self.ty()?) } else { None };
        self.resolve_constant(item, ty)
    }

    /// An op's own dictionary only holds its attributes, so it does not count towards their limits.
    pub(super) fn op_attributes(&mut self) -> Parsed<Attribute> {
        let start = self.lexer.mark();
        if self.is_next("{") {
            let dictionary = self.untyped_constant()?;
            if !self.is_next(":") {
                return Ok(dictionary);
            }
            self.lexer.reset(start);
        }
        self.attribute()
    }

    fn untyped_constant(&mut self) -> Parsed<Attribute> {
        let token = self.lexer.peek();
        match token.kind {
            Kind::String => {
                self.lexer.advance();
                Ok(self.unquote(token)?.to_attribute(&self.ir))
            }
            Kind::Symbol => {
                let (first, mut nested) = (self.symbol()?, Vec::new());
                while self.eat("::") {
                    nested.push(self.symbol()?);
                }
                Ok(Attribute::untyped(&self.ir, AttributeKind::Symbol(first, &nested)))
            }
            Kind::Open if self.is_next("[") => self.constant_list(Self::attribute),
            Kind::Open if self.is_next("{") => {
                self.dictionary().map(|entries| Attribute::untyped(&self.ir, AttributeKind::Dictionary(&entries)))
            }
            Kind::Hash => self.hash_constant(),
            _ if self.starts_type() => self.ty().map(|ty| ty.to_attribute(&self.ir)),
            Kind::Word => self.word_constant(),
            _ => Err(self.expected("a value or a constant")),
        }
    }

    fn constant_list(&mut self, item: impl Fn(&mut Self) -> Parsed<Attribute>) -> Parsed<Attribute> {
        let mut items = SmallVec::<[_; 8]>::new();
        self.list("[", "]", |reader| item(reader).map(|item| items.push(item)))?;
        Ok(Attribute::untyped(&self.ir, AttributeKind::List(&items)))
    }

    pub(super) fn dictionary(&mut self) -> Parsed<Entries> {
        const FEW: usize = 16;
        let (mut entries, mut later_keys) = (Entries::new(), hashbrown::HashSet::new());
        // These constants are arbitrary, so a dialect's short names could collide with MLIR's own words.
        let outer = std::mem::take(&mut self.dialect);
        let result = self.list("{", "}", |reader| {
            let token = reader.lexer.peek();
            let key = match token.kind {
                Kind::Word => reader.key(token),
                Kind::String => reader.unquote(token)?,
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

    fn key(&mut self, word: Token) -> Name {
        let text = self.lexer.slice(word);
        if let Some(&known) = self.caches.keys.get(&text) {
            return known;
        }
        let key = self.ir.name(text);
        self.caches.keys.insert(text, key);
        key
    }

    fn opaque_since(&self, first: Token) -> Attribute {
        Attribute::untyped(
            &self.ir,
            AttributeKind::Opaque(&self.lexer.text[first.start as usize..self.lexer.last_end()]),
        )
    }

    fn hash_constant(&mut self) -> Parsed<Attribute> {
        let token = self.lexer.advance();
        let (text, has_angle) = (self.lexer.slice(token), self.is_angle_next());
        if !text.contains('.') && !has_angle {
            return match self.ir.preamble.get(text) {
                Some(Aliased::Attribute(attribute)) => Ok(attribute),
                _ => Err(self.error(token.range(), format!("the alias `{text}` is not defined above"))),
            };
        }
        if let Some(definition) = self.registered("attribute", token, self.ir.registry().attribute(&text[1..]))? {
            return self.dialect_constant(definition, token);
        }
        if has_angle {
            self.skip_group()?;
        }
        Ok(self.opaque_since(token))
    }

    fn word_constant(&mut self) -> Parsed<Attribute> {
        let token = self.lexer.advance();
        let word = self.lexer.slice(token);
        if let Some(definition) = self.short_attribute(word) {
            return self.dialect_constant(definition, token);
        }
        if OPAQUE_WORDS.contains(&word) {
            self.skip_space_before_angle();
        }
        match (word, self.is_angle_next()) {
            ("true", false) => Ok(Attribute::TRUE),
            ("false", false) => Ok(Attribute::FALSE),
            ("unit", false) => Ok(Attribute::UNIT),
            ("text", true) => self.in_angles(Self::styled_text),
            ("asset", true) => self.in_angles(Self::asset),
            ("loc" | "distinct", false) if self.is_next("(") || self.is_next("[") => {
                self.skip_group()?;
                if self.is_next("<") {
                    self.skip_group()?;
                }
                Ok(self.opaque_since(token))
            }
            (_, true) if OPAQUE_WORDS.contains(&word) => {
                if let Some(definition) = self.builtin_member(word, Dialect::attributes)
                    && let Some(parameters) = self.builtin_parameters(definition, token)?
                {
                    return Ok(Attribute::untyped(&self.ir, AttributeKind::Dialect(definition, &parameters)));
                }
                let angle = self.lexer.peek();
                self.skip_group()?;
                if angle.start == token.end {
                    return Ok(self.opaque_since(token));
                }
                let text = [word, &self.lexer.text[angle.start as usize..self.lexer.last_end()]].concat();
                Ok(Attribute::untyped(&self.ir, AttributeKind::Opaque(&text)))
            }
            _ => Err(self.error(token.range(), format!("expected a value or a constant, but found `{word}`"))),
        }
    }

    fn in_angles(&mut self, read: impl FnOnce(&mut Self) -> Parsed<Attribute>) -> Parsed<Attribute> {
        self.expect("<")?;
        let constant = read(self)?;
        self.expect(">")?;
        Ok(constant)
    }

    fn dialect_constant(&mut self, definition: &'static ParamDef, name: Token) -> Parsed<Attribute> {
        if !definition.cases().is_empty() {
            return self.in_angles(|reader| reader.case(definition));
        }
        let parameters = self.parameters(definition, name)?;
        Ok(Attribute::untyped(&self.ir, AttributeKind::Dialect(definition, &parameters)))
    }

    /// Reads `name<a, b>`. MLIR allows a space between the two.
    fn flags_after_name(&mut self, definition: &'static ParamDef) -> Parsed<Attribute> {
        let name = self.lexer.advance();
        self.skip_space_before_angle();
        self.dialect_constant(definition, name)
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
        while !self.is_next(">") {
            let style = Style::PLAIN.with_bold(self.eat("bold")).with_italic(self.eat("italic"));
            let style = style.with_color(self.color_after("color")?).with_highlight(self.color_after("highlight")?);
            text.push(&self.string()?, style);
            if !self.eat(",") {
                break;
            }
        }
        Ok(text.to_attribute(&self.ir))
    }

    fn color_after(&mut self, keyword: &str) -> Parsed<Option<Color>> {
        if !self.eat(keyword) {
            return Ok(None);
        }
        let token = self.lexer.peek();
        self.string()?.parse().map(Some).map_err(|fault: Diagnostic| self.error(token.range(), fault.message))
    }

    /// `"path"`, or `"name", "base64"`
    fn asset(&mut self) -> Parsed<Attribute> {
        let (token, name) = (self.lexer.peek(), self.string()?);
        let asset = if self.eat(",") {
            let content =
                self.lexer.take(Kind::String).ok_or_else(|| self.expected("the asset's content in base64"))?;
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

    pub(super) fn starts_value_of(&mut self, kind: &ValueKind) -> bool {
        let next = self.lexer.peek().kind;
        match kind {
            ValueKind::Numbered(cases, _) => {
                let text = self.lexer.slice(self.lexer.peek());
                cases.get().cases().contains(&text.trim_matches('"'))
            }
            ValueKind::Any | ValueKind::Custom(_) => self.starts_constant() || self.is_next("("),
            ValueKind::Bool | ValueKind::Flag => self.is_next("true") || self.is_next("false"),
            ValueKind::Int { .. } | ValueKind::IntOf(_) | ValueKind::Float | ValueKind::Decimal => next == Kind::Number,
            ValueKind::String | ValueKind::Bytes => next == Kind::String,
            ValueKind::Text => next == Kind::String || self.is_next_with_angle("text"),
            ValueKind::Asset => self.is_next_with_angle("asset"),
            ValueKind::Type => self.starts_type(),
            ValueKind::Symbol(_) | ValueKind::SymbolName => next == Kind::Symbol,
            ValueKind::List(_) => self.is_next("["),
            ValueKind::Optional(inner) => self.is_next("unit") || self.starts_value_of(inner),
            ValueKind::Dialect(definition) => {
                let (definition, text) = (definition.get(), self.lexer.slice(self.lexer.peek()));
                match next {
                    Kind::Hash => text[1..] == *definition.name(),
                    Kind::Word if matches!(definition.spelling, Spelling::Flags(_)) => text == definition.short_name(),
                    Kind::Word if definition.cases().is_empty() => self.short_attribute(text) == Some(definition),
                    _ => definition.cases().contains(&text),
                }
            }
        }
    }

    /// A constant whose kind is known, so that it needs no type.
    pub(super) fn value_of(&mut self, kind: &'static ValueKind) -> Parsed<Attribute> {
        let token = self.lexer.peek();
        if !(self.starts_value_of(kind) || matches!(kind, ValueKind::Any) && self.is_next("{")) {
            return Err(self.expected(&kind.to_string()));
        }
        let number = |reader: &mut Self, ty| reader.item().and_then(|item| reader.resolve_constant(item, Some(ty)));
        let value = match kind {
            ValueKind::Any => return self.attribute(),
            ValueKind::Optional(_) if self.eat("unit") => Attribute::UNIT,
            ValueKind::Optional(inner) => return self.value_of(inner),
            ValueKind::Int { .. } => number(self, Type::NONE)?,
            ValueKind::Custom(_) => {
                // A colon after a constant that is whole without a type belongs to the op.
                let item = self.item()?;
                let is_whole = item.constant.is_some_and(|constant| kind.admit(&self.ir, constant).is_some());
                let ty = if !is_whole && self.eat(":") { Some(self.ty()?) } else { None };
                self.resolve_constant(item, ty)?
            }
            ValueKind::IntOf(ty) => number(self, *ty)?,
            ValueKind::Numbered(cases, ty) => {
                self.lexer.advance();
                let word = self.lexer.slice(token).trim_matches('"');
                Attribute::int(
                    &self.ir,
                    cases.get().cases().iter().take_while(|&&case| case != word).count() as u32,
                    *ty,
                )
            }
            ValueKind::Dialect(definition)
                if token.kind == Kind::Word && matches!(definition.get().spelling, Spelling::Flags(_)) =>
            {
                self.flags_after_name(definition.get())?
            }
            ValueKind::Float => number(self, Type::F64)?,
            ValueKind::Decimal => number(self, Type::DECIMAL)?,
            ValueKind::SymbolName => self.symbol()?.to_attribute(&self.ir),
            ValueKind::Dialect(definition) if token.kind == Kind::Word && !definition.get().cases().is_empty() => {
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
}
