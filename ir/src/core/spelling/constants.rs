//! The text of types, constants and locations.

use std::fmt::Write as _;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use hashbrown::HashMap;

use super::strings::write_quoted;
use super::words::is_reserved;
use crate::core::constant::{AssetData, write_number};
use crate::core::definition::{ParamDef, Spelling, ValueKind};
use crate::core::graph::Aliased;
use crate::core::{
    Attribute, AttributeKind, Context, Location, LocationKind, Name, Signedness, Style, Text, Type, TypeKind,
};

/// Messages cut a type or constant after this many bytes.
const MESSAGE_LENGTH: usize = 240;

/// What a format printed last.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LastPiece {
    Integer,
    /// The `x` after an integer.
    DimensionMark,
    Other,
}

pub(crate) struct ConstantPrinter<'i> {
    pub(crate) context: &'i Context,
    pub(crate) out: String,
    /// The dialect whose types and attributes go without their prefix.
    pub(crate) dialect: &'static str,
    /// Keep to what MLIR reads.
    is_generic: bool,
    pub(crate) aliases: HashMap<Aliased, &'i str>,
    /// Nothing compound is written once the output is this long.
    budget: usize,
    pub(crate) last_piece: LastPiece,
}

fn for_message(context: &Context, write: impl FnOnce(&mut ConstantPrinter<'_>)) -> String {
    let mut printer = ConstantPrinter { budget: MESSAGE_LENGTH, ..ConstantPrinter::new(context, false) };
    write(&mut printer);
    let text = printer.out;
    if text.len() > MESSAGE_LENGTH { format!("{}…", &text[..text.floor_char_boundary(MESSAGE_LENGTH)]) } else { text }
}

pub(crate) fn type_text(context: &Context, ty: Type) -> String {
    for_message(context, |printer| printer.ty(ty))
}

pub(crate) fn attribute_text(context: &Context, attribute: Attribute) -> String {
    for_message(context, |printer| printer.attribute(attribute))
}

impl<'i> ConstantPrinter<'i> {
    pub(crate) fn new(context: &'i Context, is_generic: bool) -> Self {
        Self {
            context,
            out: String::new(),
            dialect: "",
            is_generic,
            aliases: HashMap::new(),
            budget: usize::MAX,
            last_piece: LastPiece::Other,
        }
    }

    #[inline]
    pub(crate) fn number(&mut self, number: u32) {
        self.out.push_str(itoa::Buffer::new().format(number));
    }

    #[inline]
    pub(crate) fn list<T>(&mut self, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut Self, T)) {
        for (position, item) in items.into_iter().enumerate() {
            if position > 0 {
                self.out.push_str(", ");
            }
            write(self, item);
        }
    }

    /// Writes the alias instead, if there is one; or nothing, if the budget is spent.
    #[inline]
    fn is_abbreviated(&mut self, aliased: Aliased) -> bool {
        self.out.len() > self.budget
            || !self.aliases.is_empty()
                && self.aliases.get(&aliased).inspect(|alias| self.out.push_str(alias)).is_some()
    }

    #[inline]
    pub(crate) fn ty(&mut self, ty: Type) {
        match ty {
            Type::I32 => self.out.push_str("i32"),
            Type::I64 => self.out.push_str("i64"),
            _ if ty.is_interned() && self.is_abbreviated(Aliased::Type(ty)) => {}
            _ => self.spelled_type(ty),
        }
    }

    fn spelled_type(&mut self, ty: Type) {
        match ty.kind(self.context) {
            TypeKind::None => self.out.push_str("none"),
            TypeKind::Index => self.out.push_str("index"),
            TypeKind::F32 => self.out.push_str("f32"),
            TypeKind::F64 => self.out.push_str("f64"),
            TypeKind::Decimal => self.out.push_str("decimal"),
            TypeKind::Int(width, signedness) => {
                self.out.push_str(match signedness {
                    Signedness::Signless => "i",
                    Signedness::Signed => "si",
                    Signedness::Unsigned => "ui",
                });
                self.number(width);
            }
            TypeKind::Function { inputs, results } => self.signature(inputs.iter().copied(), results.iter().copied()),
            TypeKind::Dialect(definition, parameters) => {
                self.member_name('!', definition);
                self.parameters(definition, parameters);
            }
            TypeKind::Opaque(text) => self.out.push_str(&text.text(self.context)),
        }
    }

    #[inline]
    pub(crate) fn signature(
        &mut self,
        inputs: impl Iterator<Item = Type>,
        results: impl ExactSizeIterator<Item = Type> + Clone,
    ) {
        self.out.push('(');
        self.list(inputs, Self::ty);
        self.out.push_str(") -> ");
        self.type_list(results);
    }

    /// Types as after the arrow of a function type.
    #[inline]
    pub(crate) fn type_list(&mut self, results: impl ExactSizeIterator<Item = Type> + Clone) {
        let is_function = |ty: Type| ty.is_interned() && matches!(ty.kind(self.context), TypeKind::Function { .. });
        let is_bare = results.len() == 1 && !results.clone().any(is_function);
        if !is_bare {
            self.out.push('(');
        }
        self.list(results, Self::ty);
        if !is_bare {
            self.out.push(')');
        }
    }

    fn member_name(&mut self, sigil: char, definition: &ParamDef) {
        if definition.dialect() == "builtin"
            && definition.cases().is_empty()
            && !self.is_shadowed(definition.short_name())
        {
            return self.out.push_str(definition.short_name());
        }
        let short = definition.name().strip_prefix(self.dialect).and_then(|rest| rest.strip_prefix('.'));
        let is_free = |short: &&str| {
            !is_reserved(short) && (sigil == '!' || self.context.registry().ty(definition.name()).is_none())
        };
        match short.filter(is_free) {
            Some(short) => self.out.push_str(short),
            None => {
                self.out.push(sigil);
                self.out.push_str(definition.name());
            }
        }
    }

    /// Whether the current dialect has a type or attribute of this name, which hides that of `builtin`.
    fn is_shadowed(&self, word: &str) -> bool {
        let dialect = self.context.registry().dialect(self.dialect).filter(|_| self.dialect != "builtin");
        dialect.is_some_and(|dialect| {
            dialect.types().iter().chain(dialect.attributes()).any(|own| own.short_name() == word)
        })
    }

    fn word_or_string(&mut self, name: Name, may_start_with: fn(&u8) -> bool) {
        let bytes = name.bytes(self.context);
        let is_plain = bytes.iter().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.'));
        let is_foreign = || {
            !self.is_generic
                && std::str::from_utf8(bytes).is_ok_and(|text| text.chars().all(|c| c.is_alphanumeric() || c == '_'))
        };
        if bytes.first().is_some_and(|first| may_start_with(first) || !first.is_ascii()) && (is_plain || is_foreign()) {
            self.out.push_str(&name.text(self.context));
        } else {
            write_quoted(&mut self.out, bytes);
        }
    }

    pub(crate) fn symbol(&mut self, name: Name) {
        self.out.push('@');
        self.word_or_string(name, if self.is_generic { starts_identifier } else { |_| true });
    }

    /// A constant with its `: type`, unless it has none or its spelling tells it.
    pub(crate) fn attribute(&mut self, attribute: Attribute) {
        if attribute.is_interned() && self.is_abbreviated(Aliased::Attribute(attribute)) {
            return;
        }
        let is_number = || {
            matches!(
                attribute.kind(self.context),
                AttributeKind::Int(_) | AttributeKind::WideInt { .. } | AttributeKind::Float(_)
            )
        };
        if attribute.ty(self.context) != Type::NONE || is_number() {
            self.typed_constant(attribute)
        } else {
            self.untyped_constant(attribute)
        }
    }

    /// A constant with its `: type`, even if that is `none`.
    pub(crate) fn typed_constant(&mut self, constant: Attribute) {
        self.untyped_constant(constant);
        if constant != Attribute::TRUE && constant != Attribute::FALSE {
            self.out.push_str(" : ");
            self.ty(constant.ty(self.context));
        }
    }

    /// A constant whose type is written elsewhere.
    pub(crate) fn untyped_constant(&mut self, constant: Attribute) {
        let context = self.context;
        match constant.kind(context) {
            _ if constant == Attribute::TRUE => self.out.push_str("true"),
            _ if constant == Attribute::FALSE => self.out.push_str("false"),
            _ if self.out.len() > self.budget => {}
            AttributeKind::Unit => self.out.push_str("unit"),
            number @ (AttributeKind::Int(_)
            | AttributeKind::WideInt { .. }
            | AttributeKind::Float(_)
            | AttributeKind::Decimal(_)) => {
                write_number(&mut self.out, number, constant.ty(context));
            }
            AttributeKind::String(text) => write_quoted(&mut self.out, text.bytes(context)),
            AttributeKind::Text(text) => self.styled_text(text),
            AttributeKind::Asset(asset) => {
                self.out.push_str("asset<");
                write_quoted(&mut self.out, asset.name(context).as_bytes());
                if let AssetData::Embedded { bytes, .. } = asset.data(context) {
                    self.out.push_str(", \"");
                    BASE64_STANDARD.encode_string(bytes, &mut self.out);
                    self.out.push('"');
                }
                self.out.push('>');
            }
            AttributeKind::Symbol(name, nested) => {
                self.symbol(name);
                for &name in nested {
                    self.out.push_str("::");
                    self.symbol(name);
                }
            }
            AttributeKind::Type(ty) => self.ty(ty),
            AttributeKind::List(items) => {
                self.out.push('[');
                self.list(items.iter().copied(), Self::attribute);
                self.out.push(']');
            }
            AttributeKind::Dictionary(entries) => self.dictionary(entries.iter().copied()),
            AttributeKind::Case(definition, index) => {
                self.member_name('#', definition);
                self.out.extend(["<", definition.cases()[index], ">"]);
            }
            AttributeKind::Dialect(definition, parameters) => {
                self.member_name('#', definition);
                self.parameters(definition, parameters);
            }
            AttributeKind::Opaque(text) => self.out.push_str(text),
        }
    }

    pub(crate) fn dictionary(&mut self, entries: impl Iterator<Item = (Name, Attribute)>) {
        let outer = std::mem::take(&mut self.dialect);
        self.out.push('{');
        self.list(entries, |printer, (key, value)| {
            printer.word_or_string(key, starts_identifier);
            if value != Attribute::UNIT {
                printer.out.push_str(" = ");
                printer.attribute(value);
            }
        });
        self.out.push('}');
        self.dialect = outer;
    }

    fn styled_text(&mut self, text: &Text) {
        self.out.push_str("text<");
        self.list(text.spans(), |printer, span| {
            let Style { bold, italic, color, highlight } = span.style;
            printer.out.extend(
                [(bold, "bold "), (italic, "italic ")].into_iter().filter_map(|(is_set, word)| is_set.then_some(word)),
            );
            for (keyword, color) in [("color", color), ("highlight", highlight)] {
                color.inspect(|color| _ = write!(printer.out, "{keyword} \"{color}\" "));
            }
            write_quoted(&mut printer.out, span.text.as_bytes());
        });
        self.out.push('>');
    }

    /// A constant whose kind is known, so that it needs no type.
    pub(crate) fn value_of(&mut self, kind: &ValueKind, value: Attribute) {
        match (kind, value.kind(self.context)) {
            (ValueKind::Any | ValueKind::Custom(_), _) => self.attribute(value),
            (ValueKind::Numbered(cases, _), AttributeKind::Int(number)) => {
                self.out.push_str(cases.get().cases()[number as usize])
            }
            (ValueKind::Dialect(_), AttributeKind::Dialect(definition, flags))
                if matches!(definition.spelling, Spelling::Flags(_)) =>
            {
                self.out.push_str(definition.short_name());
                self.parameters(definition, flags);
            }
            (ValueKind::Optional(inner), _) => self.value_of(inner, value),
            (ValueKind::SymbolName, AttributeKind::String(name)) => self.symbol(name),
            (_, AttributeKind::Text(text)) if text.spans().iter().all(|span| span.style == Style::PLAIN) => {
                write_quoted(&mut self.out, text.spans().first().map_or("", |span| &span.text).as_bytes());
            }
            (_, AttributeKind::Case(definition, index)) => self.out.push_str(definition.cases()[index]),
            (ValueKind::List(element), AttributeKind::List(items)) => {
                self.out.push('[');
                self.list(items, |printer, &item| printer.value_of(element, item));
                self.out.push(']');
            }
            _ => self.untyped_constant(value),
        }
    }

    /// What stands inside `loc(...)`.
    pub(crate) fn location(&mut self, location: Location) {
        let context = self.context;
        match location.kind(context) {
            LocationKind::Unknown => self.out.push_str("unknown"),
            LocationKind::Span { source, line, column, length } => {
                write_quoted(&mut self.out, source.name(context).as_bytes());
                let _ = write!(self.out, ":{line}:{column}");
                if length > 0 {
                    let _ = write!(self.out, " to :{}", column.saturating_add(length));
                }
            }
            LocationKind::Paragraph { source, number, excerpt } => {
                self.out.push_str("paragraph(");
                write_quoted(&mut self.out, source.name(context).as_bytes());
                let _ = write!(self.out, ", {number}, ");
                write_quoted(&mut self.out, excerpt.bytes(context));
                self.out.push(')');
            }
            LocationKind::Fused(parts) => {
                self.out.push_str("fused[");
                self.list(parts.iter().copied(), Self::location);
                self.out.push(']');
            }
            LocationKind::Opaque(text) => self.out.push_str(&text.text(context)),
        }
    }
}

fn starts_identifier(byte: &u8) -> bool {
    byte.is_ascii_alphabetic() || *byte == b'_'
}
