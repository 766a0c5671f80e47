//! What a rule says between `<` and `>`.

use smallvec::SmallVec;

use super::parse::{Call, Shape, Tree};
use super::resolve::{Resolved, Resolver, Stop, is_name};
use super::rule::{PartKind, Setting};
use super::text::{Fault, Span};
use super::typing::{Limit, Side};
use crate::core::definition::{FieldDef, OpDef, ParamDef, Role, Spelling, ValueKind};
use crate::core::{AttrValue, Attribute, AttributeKind, Context, Type};
use crate::formats::text::read_constant;

/// A proof tries each set of an attribute's flags.
const MOST_FLAGS: usize = 10;

fn kind_of(field: &FieldDef) -> &'static ValueKind {
    field.value_kind().map_or(&ValueKind::Any, ValueKind::without_option)
}

/// The definition of a bit set.
fn flags_of(field: &FieldDef) -> Option<&'static ParamDef> {
    let ValueKind::Dialect(link) = kind_of(field) else { return None };
    Some(link.get())
        .filter(|flags| matches!(flags.spelling, Spelling::Flags(_)) && flags.parameters().len() <= MOST_FLAGS)
}

fn cases_of(field: &FieldDef) -> &'static [&'static str] {
    match kind_of(field) {
        ValueKind::Dialect(link) | ValueKind::Numbered(link, _) => link.get().cases(),
        ValueKind::Bool | ValueKind::Flag => &["false", "true"],
        _ => &[],
    }
}

fn case(context: &Context, field: &FieldDef, index: usize) -> Attribute {
    match *kind_of(field) {
        ValueKind::Dialect(link) => Attribute::untyped(context, AttributeKind::Case(link.get(), index)),
        ValueKind::Numbered(_, ty) => Attribute::int(context, index as i64, ty),
        _ => Attribute::bool(index == 1),
    }
}

/// The flags that are set in a `Flag` or a bit set, one to a bit.
#[inline]
pub(super) fn flag_bits(context: &Context, flags: Attribute) -> u32 {
    match flags.kind(context) {
        AttributeKind::Dialect(_, each) => {
            each.iter().rev().fold(0, |bits, &flag| bits << 1 | u32::from(flag == Attribute::TRUE))
        }
        _ => (flags == Attribute::TRUE).into(),
    }
}

fn with_flags(context: &Context, field: &FieldDef, bits: u32) -> Attribute {
    let Some(flags) = flags_of(field) else { return Attribute::bool(bits != 0) };
    let each = Vec::from_iter((0..flags.parameters().len()).map(|bit| Attribute::bool(bits >> bit & 1 == 1)));
    Attribute::untyped(context, AttributeKind::Dialect(flags, &each))
}

/// Each attribute that [`Setting::AtLeast`] matches, with `least` first.
pub(crate) fn flag_sets(context: &Context, field: &FieldDef, least: Attribute) -> Vec<Attribute> {
    let (count, needed) = (flags_of(field).map_or(1, |flags| flags.parameters().len()), flag_bits(context, least));
    let more = (0..1 << count).filter(|bits| bits & needed == needed).map(|bits| with_flags(context, field, bits));
    [least].into_iter().chain(more.filter(|&flags| flags != least)).collect()
}

/// The bits of the flags that `word` sets in this field.
fn flags_called(field: &FieldDef, word: &str) -> Option<u32> {
    if matches!(kind_of(field), ValueKind::Flag) {
        return (field.name() == word).then_some(1);
    }
    let flags = flags_of(field)?;
    if matches!(flags.spelling, Spelling::Flags(all) if all == word) {
        return Some((1 << flags.parameters().len()) - 1);
    }
    flags.parameters().iter().position(|flag| flag.name() == word).map(|bit| 1 << bit)
}

/// The attribute with no flag set, if the field is a `Flag` or a bit set.
pub(crate) fn no_flags(context: &Context, field: &FieldDef) -> Option<Attribute> {
    (flags_of(field).is_some() || matches!(kind_of(field), ValueKind::Flag)).then(|| with_flags(context, field, 0))
}

impl<'a> Resolver<'a, '_> {
    /// One for each of the op's attributes.
    pub(super) fn settings(
        &mut self,
        call: &Call<'a>,
        definition: &'static OpDef,
        span: Span,
    ) -> Resolved<'a, Vec<Setting>> {
        let (context, fields) = (self.context, definition.fields(Role::Attribute));
        let is_pattern = self.types.side == Side::Pattern;
        let flags = if is_pattern { Setting::AtLeast } else { Setting::Is };
        let mut settings: Vec<Option<Setting>> = vec![None; fields.len()];
        for &(key, tree) in &call.attributes {
            let tree = self.enter(tree)?;
            let word = if let Shape::Word(word) = tree.shape { word } else { "" };
            let has_word = |field: &FieldDef| flags_called(field, word).is_some() || cases_of(field).contains(&word);
            let index = match key {
                Some(key) => fields.iter().position(|field| field.name() == key.text).ok_or_else(|| {
                    let fault = key.span.fault(format!("`{}` has no attribute `{}`", definition.name(), key.text));
                    fault.suggesting(key.text, fields.iter().map(FieldDef::name))
                })?,
                None if (word.is_empty() || is_name(word)) && !fields.is_empty() => 0,
                None => fields.iter().position(has_word).ok_or_else(|| unknown_word(definition, word, tree.span))?,
            };
            let field = &fields[index];
            settings[index] = Some(match (flags_called(field, word), &settings[index]) {
                (Some(bits), None) => flags(with_flags(context, field, bits)),
                (Some(bits), Some(Setting::AtLeast(earlier) | Setting::Is(earlier))) => {
                    flags(with_flags(context, field, bits | flag_bits(context, *earlier)))
                }
                (_, Some(_)) => return Err(tree.span.fault(format!("`{}` is given twice", field.name())).into()),
                (None, None) => self.setting(definition, field, tree)?,
            });
        }
        let complete = |(setting, field): (Option<Setting>, &FieldDef)| match (setting, field.default_value(context)) {
            (Some(setting), _) => Ok(setting),
            (None, _) if is_pattern && let Some(none) = no_flags(context, field) => Ok(Setting::AtLeast(none)),
            (None, Some(default)) => Ok(Setting::Is(default)),
            (None, None) => {
                let (op, name) = (definition.name(), field.name());
                let fault = span.fault(format!("`{op}` needs its attribute `{name}`"));
                Err(fault.with_help(format!("give it a value or a name, as in `{op}<{name} = N>(...)`")).into())
            }
        };
        settings.into_iter().zip(fields).map(complete).collect()
    }

    fn setting(&mut self, definition: &OpDef, field: &FieldDef, tree: &'a Tree<'a>) -> Resolved<'a, Setting> {
        let (context, span, is_pattern) = (self.context, tree.span, self.types.side == Side::Pattern);
        let given = match tree.shape {
            Shape::Word(word) if let Some(index) = cases_of(field).iter().position(|case| *case == word) => {
                case(context, field, index)
            }
            Shape::Word(name) if is_name(name) => match self.part_named(name) {
                Some(part) if matches!(self.parts[part].kind, PartKind::Attribute) => return Ok(Setting::Bound(part)),
                Some(_) if is_pattern => return Err(span.fault(format!("`{name}` is an operand already")).into()),
                None if is_pattern && !cases_of(field).is_empty() => return Err(Stop::Cases(name, cases_of(field))),
                None if is_pattern => return Ok(Setting::Bound(self.bind_attribute(name, field, span))),
                _ => return Ok(self.computed(field, tree)?),
            },
            Shape::Word(word) => return Err(unknown_word(definition, word, span).into()),
            Shape::Int(value) => Attribute::int(context, value, number_type(field).unwrap_or(Type::I64)),
            Shape::Float(value) => value.to_attribute(context),
            Shape::Attribute(text) => read_constant(context, text).map_err(|fault| span.fault(fault))?,
            _ if is_pattern => return Err(span.fault("in a pattern, an attribute is a plain value or a name").into()),
            _ => return Ok(self.computed(field, tree)?),
        };
        Ok(Setting::Is(field.admit(context, given).map_err(|fault| span.fault(fault))?))
    }

    fn bind_attribute(&mut self, name: &'a str, field: &FieldDef, span: Span) -> usize {
        let part = self.add_part(name, PartKind::Attribute, span);
        self.types.limit(self.parts[part].class, Limit::Is(number_type(field).unwrap_or(Type::NONE)), span);
        part
    }

    fn computed(&mut self, field: &FieldDef, tree: &'a Tree<'a>) -> Result<Setting, Fault> {
        let ty = number_type(field)
            .ok_or_else(|| tree.span.fault(format!("`{}` must be {}", field.name(), kind_of(field))))?;
        let number = self.number(tree)?;
        self.types.limit(number.class, Limit::Is(ty), tree.span);
        Ok(Setting::Computed(number))
    }

    /// Attributes with which to try the op's types.
    pub(super) fn samples(
        &self,
        definition: &OpDef,
        settings: &[Setting],
        span: Span,
    ) -> Result<SmallVec<[Attribute; 2]>, Fault> {
        let sample = |(setting, field): (&Setting, &FieldDef)| match setting {
            Setting::Is(value) | Setting::AtLeast(value) => Ok(*value),
            _ => sample(self.context, field).ok_or_else(|| {
                span.fault(format!("a rule cannot name `{}`, which is {}", field.name(), kind_of(field)))
            }),
        };
        settings.iter().zip(definition.fields(Role::Attribute)).map(sample).collect()
    }
}

/// The type with which a rule computes on the field.
fn number_type(field: &FieldDef) -> Option<Type> {
    match *kind_of(field) {
        ValueKind::Int { .. } | ValueKind::Any => Some(Type::I64),
        ValueKind::IntOf(ty) => Some(ty),
        ValueKind::Float => Some(Type::F64),
        _ => None,
    }
}

fn sample(context: &Context, field: &FieldDef) -> Option<Attribute> {
    let number = number_type(field)
        .map(|ty| if ty.is_float() { 1.0.to_attribute(context) } else { Attribute::int(context, 1, ty) });
    let others = [
        context.name("a").to_attribute(context),
        Type::I64.to_attribute(context),
        crate::core::Decimal::ONE.to_attribute(context),
        Attribute::symbol(context, context.name("a"), Type::NONE),
    ];
    number
        .into_iter()
        .chain(field.default_value(context))
        .chain(others)
        .find_map(|sample| field.admit(context, sample).ok())
}

fn unknown_word(definition: &OpDef, word: &str, span: Span) -> Fault {
    let mut words = Vec::new();
    for field in definition.fields(Role::Attribute) {
        match (kind_of(field), flags_of(field)) {
            (ValueKind::Flag, _) => words.push(field.name()),
            (_, Some(flags)) => words.extend(flags.parameters().iter().map(FieldDef::name)),
            _ => words.extend(cases_of(field)),
        }
    }
    let fault =
        span.fault(format!("`{}` takes no `{word}`", definition.name())).suggesting(word, words.iter().copied());
    if words.is_empty() { fault } else { fault.with_help(format!("it takes: {}", words.join(", "))) }
}
