//! Ops whose line was read before, but for the names of its values. Most lines of most files are such.
//!
//! What a format or the generic form makes of a line depends only on its text and on the types of its values. So the op
//! is made from the earlier one's blueprint. Ops whose syntax runs an author's code are always read in full.

use smallvec::SmallVec;

use super::super::lex::{Kind, Token, value_length};
use super::caches::{Cache, LONGEST_KEY};
use super::reader::Reader;
use crate::core::graph::Blueprint;
use crate::core::{Attribute, Item, Op, Type, Value};

#[derive(Clone, Copy)]
enum Operand {
    /// The line's next value, which has this type.
    Value(Type),
    Constant(Attribute),
}

struct Repeat {
    blueprint: Blueprint,
    operands: SmallVec<[Operand; 3]>,
}

#[derive(Default)]
pub(super) struct Repeats {
    known: Cache<Box<[u8]>, Repeat>,
    /// The line that was looked up last: the dialects whose names are short there, and its text without values' names.
    key: Vec<u8>,
    values: Vec<Value>,
    operands: Vec<Item>,
    /// Where the op's name stands on that line, and where the line ends, if it was not known.
    missed: Option<(u32, usize)>,
}

impl Reader<'_> {
    /// Fills in the key and the values, and returns where the line ends. Each value must be defined already.
    #[inline]
    fn scan_line(&mut self, start: usize) -> Option<usize> {
        let text = self.lexer.text;
        let mut rest = &text.as_bytes()[start..text.len().min(start + LONGEST_KEY)];
        let (mut end, repeats) = (start, &mut self.repeats);
        repeats.values.clear();
        repeats.key.clear();
        for dialect in [self.dialect, self.lexer.default_dialect] {
            repeats.key.extend_from_slice(&dialect.as_ptr().addr().to_le_bytes());
        }
        loop {
            let at = memchr::memchr2(b'%', b'\n', rest)?;
            repeats.key.extend_from_slice(&rest[..=at]);
            end += at;
            if rest[at] == b'\n' {
                // Such a line opens a region, or goes on in the next.
                return Some(end).filter(|_| !matches!(rest[..at].last(), Some(b'{' | b'(' | b',')));
            }
            let length = value_length(&rest[at..]).filter(|&length| at + length < rest.len())?;
            repeats.values.push(self.values.defined(&text[end..end + length])?);
            (rest, end) = (&rest[at + length..], end + length);
        }
    }

    /// The op whose name is next, if its line was read before.
    #[inline]
    pub(super) fn repeated_op(&mut self, name: Token) -> Option<Op> {
        self.repeats.missed = None;
        if self.events.is_some()
            || !matches!(name.kind, Kind::Word | Kind::String)
            || !self.repeats.known.is_worth_asking()
        {
            return None;
        }
        let end = self.scan_line(name.start as usize)?;
        let location = self.locate(name.range());
        let Repeats { known, key, values, operands, missed } = &mut self.repeats;
        let Some(repeat) = known.get(&key[..]) else {
            *missed = Some((name.start, end));
            return None;
        };
        let mut values = values.iter().copied();
        operands.clear();
        for &operand in &repeat.operands {
            operands.push(match operand {
                Operand::Value(ty) => values.next().filter(|value| value.ty(&self.ir) == ty)?.into(),
                Operand::Constant(constant) => constant.into(),
            });
        }
        let op = self.ir.create_like(&repeat.blueprint, operands, location);
        let start = self.lexer.mark();
        self.lexer.jump_to(end);
        // An inferred type may depend on more than the operands' types.
        let infer = op.definition(&self.ir).and_then(|definition| definition.infer);
        if self.lexer.at_end()
            && infer.is_none_or(|infer| infer(&self.ir, op) == Some(op.result(&self.ir, 0).ty(&self.ir)))
        {
            return Some(op);
        }
        op.erase(&mut self.ir);
        self.lexer.reset(start);
        self.lexer.go_on();
        None
    }

    /// Keeps the op that was just read in full, if its line alone says what it is.
    #[inline]
    pub(super) fn remember_op(&mut self, op: Op, name: Token) {
        if self.repeats.missed.take() == Some((name.start, self.lexer.last_end())) && self.lexer.at_end() {
            self.add_repeat(op, name);
        }
    }

    fn add_repeat(&mut self, op: Op, name: Token) {
        let location = self.locate(name.range());
        let (ir, Repeats { known, key, values, .. }) = (&self.ir, &mut self.repeats);
        let is_plain = match op.definition(ir) {
            Some(definition) => {
                name.kind == Kind::String || definition.parser.is_none() && definition.directives.is_none()
            }
            None => !op.is_malformed(ir),
        };
        // With a value named twice, nothing shows that the line gives the operands in their order.
        let is_in_order = op.operands(ir).filter_map(Item::as_value).eq(values.iter().copied())
            && values.iter().enumerate().all(|(index, value)| !values[..index].contains(value));
        if is_plain
            && is_in_order
            && op.location(ir) == location
            && let Some(blueprint) = op.blueprint(ir)
        {
            let operand =
                |item: Item| item.as_constant().map_or_else(|| Operand::Value(item.ty(ir)), Operand::Constant);
            known.insert(key[..].into(), Repeat { blueprint, operands: op.operands(ir).map(operand).collect() });
        }
    }
}
