//! Reads the custom form of an op, type or attribute by running its format over the tokens.

use irloom_format::Piece;
use smallvec::SmallVec;

use super::super::lex::{Kind, Token};
use super::directives::{DirectiveSlots, Found, ParseDirectives};
use super::op_parser::{OpParser, ParseParameters};
use super::reader::{Parsed, Reader};
use super::unresolved::UnresolvedItem;
use crate::core::definition::{Arity, FieldDef, Format, OpDef, ParamDef, Role, Spelling, ValueKind};
use crate::core::diagnostic::count;
use crate::core::spelling::dialect_of_parameters;
use crate::core::{AttrValue, Attribute, Block, Diagnostic, Location, Name, Op, OpState, Type};

#[derive(Clone, Copy)]
struct Run<'f> {
    format: &'f Format,
    /// `None` for a type or attribute.
    op: Option<&'static OpDef>,
    /// In an optional group that is there for one field alone, that field must follow.
    needs_field: bool,
}

impl Run<'_> {
    fn is_phi(self) -> bool {
        self.op.is_some_and(OpDef::is_phi)
    }
}

/// Whether another field than the first can be what makes an optional group present.
fn has_several_fields(group: &[Piece]) -> bool {
    group.iter().filter(|piece| piece.field().is_some() || matches!(piece, Piece::Optional(_))).nth(1).is_some()
}

fn is_required(format: &Format, piece: &Piece) -> bool {
    match *piece {
        Piece::Literal(_) => true,
        Piece::Field(number) => format.fields[number].definition.arity() == Arity::One,
        _ => false,
    }
}

impl Reader<'_> {
    pub(super) fn by_format(&mut self, definition: &'static OpDef, location: Location, block: Block) -> Parsed<Op> {
        let (format, mut found) = (definition.format(), Found::default());
        self.pieces(Run { format, op: Some(definition), needs_field: false }, &format.pieces, &mut found)?;

        self.ir.enter_block(block);
        let mut state = self.ir.take_state(definition);
        for &(field, ty) in found.types.iter().filter(|(field, _)| format.fields[*field].role == Role::Result) {
            state.add_result(format.fields[field].index, ty);
        }
        self.resolve_items(format, &found, &mut state, location)?;
        for &(field, value) in &found.attributes {
            state.set_attribute(format.fields[field].index, value);
        }
        for &(field, label) in &found.blocks {
            let block = self.use_block(label);
            if definition.is_phi() {
                state.add_predecessor(block)
            } else {
                state.add_successor(format.fields[field].index, block)
            }
        }
        if let Some((field, _)) = found.arguments.iter().find(|(_, arguments)| !arguments.is_empty()) {
            return Err(Diagnostic::error(
                location,
                format!("the region `{}` has arguments, but is missing", format.fields[*field].definition.name()),
            ));
        }
        for (field, region) in found.regions {
            let mut index = format.fields[field].index;
            if format.fields[field].definition.arity().is_list() {
                index = index.max(state.regions.len());
            }
            state.regions.resize(state.regions.len().max(index + 1), None);
            state.regions[index] = Some(region);
        }
        let op = self.ir.create_registered(&mut state, location);
        self.ir.keep_state(state);
        let op =
            op.map_err(|fault| Diagnostic::error(location, format!("invalid `{}`: {fault}", definition.name())))?;
        for (key, value) in found.extras {
            op.set_attribute(&mut self.ir, key, value);
        }
        Ok(op)
    }

    /// Reads the dictionary of `attr-dict`. It may hold fields too.
    fn placed_dictionary(&mut self, run: Run<'_>, found: &mut Found) -> Parsed<()> {
        let start = self.lexer.peek();
        for (key, value) in self.dictionary()? {
            let index = run.op.and_then(|op| op.attribute_index(&self.ir, key));
            match run.format.fields.iter().position(|field| field.role == Role::Attribute && Some(field.index) == index)
            {
                Some(number) if found.attributes.iter().all(|&(known, _)| known != number) => {
                    found.attributes.push((number, value))
                }
                Some(_) => return Err(self.error(start.range(), format!("`{}` is given twice", key.text(&self.ir)))),
                // The syntax says as much.
                None if key == Name::SEGMENT_SIZES && run.op.is_some_and(OpDef::needs_segment_sizes) => {}
                None => found.extras.push((key, value)),
            }
        }
        Ok(())
    }

    /// Values come first, so that constants can take their types from them.
    fn resolve_items(&mut self, format: &Format, found: &Found, state: &mut OpState, location: Location) -> Parsed<()> {
        let mut untyped: SmallVec<[(usize, usize, UnresolvedItem); 4]> = SmallVec::new();
        for (number, field) in format.fields.iter().enumerate().take_while(|(_, field)| field.role == Role::Operand) {
            let items = found.items.iter().filter(|item| item.0 == number);
            let mut types = found.types.iter().filter(|ty| ty.0 == number).map(|ty| ty.1);
            let (item_count, type_count) = (items.clone().count(), types.clone().count());
            let is_left_open = type_count == 0 && state.definition().directives.is_some();
            if field.has_type_piece && item_count != type_count && !is_left_open {
                let message = format!(
                    "`{}` has {}, but {}",
                    field.definition.name(),
                    count(item_count, "operand"),
                    count(type_count, "type")
                );
                return Err(Diagnostic::error(location, message));
            }
            for (position, &(_, item, own_type)) in items.enumerate() {
                let ty = types.next().or(own_type);
                if ty.is_none() && item.token.kind != Kind::Value && field.is_type_spelled {
                    untyped.push((field.index, position, item));
                    state.add_operand(field.index, Attribute::UNIT.into());
                } else {
                    state.add_operand(field.index, self.resolve(item, ty)?);
                }
            }
        }
        for (group, position, item) in untyped {
            let ty = state.implied_type(&self.ir, Role::Operand, group);
            state.operands_mut(group)[position] = self.resolve(item, ty)?;
        }
        Ok(())
    }

    /// The parameters of the type or attribute whose `name` was just read, with their `<` and `>`.
    pub(super) fn parameters(&mut self, definition: &'static ParamDef, name: Token) -> Parsed<Vec<Attribute>> {
        let (format, mut found) = (definition.format(), Found::default());
        let run = Run { format, op: None, needs_field: false };
        let mut parameters = None;
        if self.is_angle_next() {
            let outer = std::mem::replace(&mut self.dialect, dialect_of_parameters(definition));
            self.lexer.advance();
            let result = self.nested(|reader| match definition.spelling {
                Spelling::Format => reader.pieces(run, &format.pieces, &mut found).map(|()| None),
                Spelling::Flags(all) => reader.flags(definition, all).map(Some),
                Spelling::Custom(parser, _) => {
                    let ParseParameters(parse) = parser.downcast_ref().expect("the derive gives a `ParseParameters`");
                    parse(&mut OpParser { reader, location: Location::UNKNOWN, block: None }).map(Some)
                }
            });
            self.dialect = outer;
            parameters = result.map_err(|error| error.or_at(self.locate(name.range())))?;
            self.expect(">")?;
        } else if !definition.has_format() {
            return Err(self.expected("`<`"));
        } else if format.pieces.iter().any(|piece| is_required(format, piece)) {
            let text = self.lexer.slice(name);
            return Err(
                self.error(name.range(), format!("`{text}` needs its parameters: `{text}<{}>`", definition.syntax()))
            );
        }
        let value = |(number, field): (usize, &FieldDef)| {
            let given = found.attributes.iter().find(|found| found.0 == number).map(|found| found.1);
            given.or_else(|| field.default_value(&self.ir)).unwrap_or(Attribute::UNIT)
        };
        let mut parameters =
            parameters.unwrap_or_else(|| definition.parameters().iter().enumerate().map(value).collect());
        definition.admit(&self.ir, &mut parameters).map_err(|fault| self.error(name.range(), fault.message))?;
        Ok(parameters)
    }

    /// Reads the names of the bits that are set.
    fn flags(&mut self, definition: &ParamDef, all: &str) -> Parsed<Vec<Attribute>> {
        let names = || definition.parameters().iter().map(FieldDef::name);
        let mut flags = vec![Attribute::FALSE; names().count()];
        loop {
            if let Some(position) = names().position(|name| self.eat(name)) {
                flags[position] = Attribute::TRUE;
            } else if self.eat(all) {
                flags.fill(Attribute::TRUE);
            } else if !self.eat("none") {
                let mut words = Vec::from_iter(names());
                words.extend([all, "none"].into_iter().filter(|word| !word.is_empty()));
                return Err(self.expected(&format!("one of `{}`", words.join("`, `"))));
            }
            if !self.eat(",") {
                return Ok(flags);
            }
        }
    }

    /// Reads types as after the arrow of a function type.
    pub(super) fn type_list(&mut self, mut add: impl FnMut(Type)) -> Parsed<()> {
        if self.is_next("(") { self.list("(", ")", |reader| reader.ty().map(&mut add)) } else { self.ty().map(add) }
    }

    fn pieces(&mut self, run: Run<'_>, pieces: &[Piece], found: &mut Found) -> Parsed<()> {
        for piece in pieces {
            match piece {
                Piece::Literal(literal) if self.is_dimension_mark(run, literal) => {
                    self.lexer.jump_to(self.lexer.peek().start as usize + 1);
                }
                Piece::Literal(literal) => self.expect(literal)?,
                Piece::Optional(inner) if self.enters(run, inner) => {
                    let is_bracketed = matches!(inner.last(), Some(Piece::Literal(last)) if last == "]");
                    self.pieces(Run { needs_field: !has_several_fields(inner) && !is_bracketed, ..run }, inner, found)?
                }
                Piece::Space | Piece::Optional(_) => {}
                &Piece::Field(number) => self.field(run, number, found)?,
                &Piece::TypeOf(number) => {
                    let arity = run.format.fields[number].definition.arity();
                    self.repeated(
                        arity,
                        |reader| reader.starts_type(),
                        |reader| reader.ty().map(|ty| found.types.push((number, ty))),
                    )?;
                }
                &Piece::TypeList(number) => self.type_list(|ty| found.types.push((number, ty)))?,
                &Piece::Dictionary { has_keyword } => {
                    if self.starts_dictionary(has_keyword) {
                        self.placed_dictionary(run, found)?;
                    }
                }
                Piece::Directive { number, pieces, .. } => {
                    let parsers = run.op.and_then(|op| op.directives?[0].downcast_ref());
                    let ParseDirectives(parsers) = parsers.expect("the derive lists each directive of a format");
                    let location = self.locate(self.lexer.peek().range());
                    let parser = &mut OpParser { reader: self, location, block: None };
                    parsers[*number](parser, &mut DirectiveSlots { pieces, found })
                        .map_err(|error| error.or_at(location))?;
                }
                &Piece::ArgumentsOf(number) => found.arguments.push((number, self.arguments()?)),
            }
        }
        Ok(())
    }

    /// Whether an op's dictionary comes next. This takes its keyword.
    pub(super) fn starts_dictionary(&mut self, has_keyword: bool) -> bool {
        if has_keyword { self.eat("attributes") } else { self.is_next("{") && !self.lexer.opens_region() }
    }

    /// Whether `literal` is the `x` in something like `4x8`, where it is lexed as the start of a word.
    #[inline]
    fn is_dimension_mark(&self, run: Run<'_>, literal: &str) -> bool {
        let token = self.lexer.peek();
        run.format.has_dimensions
            && literal == "x"
            && token.start as usize == self.lexer.last_end()
            && self.lexer.slice(token).starts_with('x')
    }

    /// Reads a constant of a field. In `0x8`, a format with dimensions sees two of those and no hexadecimal number.
    fn field_value(&mut self, run: Run<'_>, kind: &'static ValueKind) -> Parsed<Attribute> {
        let token = self.lexer.peek();
        if run.format.has_dimensions && kind.holds_integers() && self.lexer.slice(token).starts_with("0x") {
            self.lexer.jump_to(token.start as usize + 1);
            return Ok(0_i64.to_attribute(&self.ir));
        }
        self.value_of(kind)
    }

    /// Whether an optional group is there: its first token fits, and so does a literal after a leading field.
    fn enters(&mut self, run: Run<'_>, group: &[Piece]) -> bool {
        let mut pieces = group.iter().filter(|piece| **piece != Piece::Space).peekable();
        let may_skip = has_several_fields(group);
        while let Some(piece) = pieces.next() {
            let starts = match piece {
                Piece::Literal(literal) => return self.is_next(literal) || self.is_dimension_mark(run, literal),
                Piece::ArgumentsOf(_) => return self.is_next("("),
                Piece::Optional(inner) => self.enters(run, inner),
                &Piece::Field(number) => self.starts_field(run, number),
                _ => self.starts_type(),
            };
            match (piece, pieces.peek()) {
                (&Piece::Field(number), Some(Piece::Literal(literal)))
                    if starts && run.format.fields[number].role != Role::Region =>
                {
                    let start = self.lexer.mark();
                    let fits = self.field(run, number, &mut Found::default()).is_err()
                        || self.is_next(literal)
                        || self.is_dimension_mark(run, literal);
                    self.lexer.reset(start);
                    return fits;
                }
                _ if starts || !may_skip => return starts,
                _ => {}
            }
        }
        false
    }

    fn starts_field(&mut self, run: Run<'_>, number: usize) -> bool {
        let (field, token_kind) = (run.format.fields[number], self.lexer.peek().kind);
        match (field.role, field.definition.value_kind()) {
            (Role::Operand, _) if run.is_phi() => self.is_next("["),
            (Role::Attribute, Some(ValueKind::Flag)) => self.is_next(field.definition.name()),
            (Role::Attribute, Some(ValueKind::List(element))) => self.starts_value_of(element),
            (_, Some(kind)) => self.starts_value_of(kind.without_option()),
            (Role::Operand, None) if run.format.has_dictionary && self.is_next("{") => false,
            (Role::Operand, None) => token_kind == Kind::Value || self.starts_constant(),
            (Role::Region, _) => self.is_next("{"),
            _ => token_kind == Kind::Block,
        }
    }

    /// Reads as many comma-separated items as `arity` allows. A comma before something else is left.
    #[inline]
    fn repeated(
        &mut self,
        arity: Arity,
        starts: impl Fn(&mut Self) -> bool,
        mut item: impl FnMut(&mut Self) -> Parsed<()>,
    ) -> Parsed<()> {
        if arity.allows(0) && !starts(self) {
            return Ok(());
        }
        item(self)?;
        while arity.is_list() && self.is_next(",") {
            let comma = self.lexer.mark();
            self.lexer.advance();
            if !starts(self) {
                self.lexer.reset(comma);
                break;
            }
            item(self)?;
        }
        Ok(())
    }

    fn field(&mut self, run: Run<'_>, number: usize, found: &mut Found) -> Parsed<()> {
        let field = run.format.fields[number];
        let starts = |reader: &mut Self| reader.starts_field(run, number);
        let arity = match field.definition.arity() {
            Arity::Optional if run.needs_field => Arity::One,
            Arity::Variadic if run.needs_field => Arity::OneOrMore,
            arity => arity,
        };
        match (field.role, field.definition.value_kind()) {
            (Role::Operand, kind) => self.repeated(arity, starts, |reader| {
                if run.is_phi() {
                    reader.expect("[")?;
                }
                let token = reader.lexer.peek();
                let (item, ty) = match kind {
                    Some(kind) => (UnresolvedItem { token, constant: Some(reader.value_of(kind)?) }, None),
                    None if field.is_type_spelled || token.kind == Kind::Value => (reader.item()?, None),
                    None => reader.self_typed_item()?,
                };
                found.items.push((number, item, ty));
                if run.is_phi() {
                    reader.expect(",")?;
                    found.blocks.push((number, reader.label()?));
                    reader.expect("]")?;
                }
                Ok(())
            }),
            (_, Some(ValueKind::Flag)) => {
                if self.eat(field.definition.name()) {
                    found.attributes.push((number, Attribute::TRUE));
                }
                Ok(())
            }
            (_, Some(ValueKind::List(element))) => {
                let mut items = Vec::new();
                self.repeated(Arity::Variadic, starts, |reader| {
                    reader.field_value(run, element).map(|item| items.push(item))
                })?;
                found.attributes.push((number, items.to_attribute(&self.ir)));
                Ok(())
            }
            (_, Some(kind)) => self.repeated(arity, starts, |reader| {
                reader.field_value(run, kind).map(|value| found.attributes.push((number, value)))
            }),
            (Role::Region, _) if arity.is_list() => {
                let starts = |reader: &mut Self| reader.is_next("{") && reader.lexer.opens_region();
                self.repeated(arity, starts, |reader| {
                    let region = reader.new_region(run.op, found.regions.first().map(|&(_, region)| region));
                    found.regions.push((number, region));
                    reader.custom_region(region, None, run.op, field.index)
                })
            }
            (Role::Region, _) => {
                let region = self.new_region(run.op, found.regions.first().map(|&(_, region)| region));
                let arguments = found
                    .arguments
                    .iter()
                    .position(|found| found.0 == number)
                    .map(|position| found.arguments.remove(position).1);
                found.regions.push((number, region));
                self.custom_region(region, arguments, run.op, field.index)
            }
            _ => self.repeated(arity, starts, |reader| reader.label().map(|label| found.blocks.push((number, label)))),
        }
    }

    pub(super) fn label(&mut self) -> Parsed<Token> {
        self.lexer.take(Kind::Block).ok_or_else(|| self.expected("a block such as `^next`"))
    }
}
