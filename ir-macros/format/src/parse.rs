//! From a format's text to its pieces.

use std::ops::Range;

use crate::{Error, Field, Piece, Place, Role, nearest};

const MAX_NESTING: usize = 16;
const TYPED: [Role; 3] = [Role::Operand, Role::Incoming, Role::Result];

pub(crate) fn parse(text: &str, fields: &[Field]) -> Result<Vec<Piece>, Error> {
    let mut reader =
        Reader { text, position: 0, fields, spelled: Vec::new(), brackets: Vec::new(), directive_count: 0 };
    let pieces = reader.sequence(0)?;
    if !reader.rest().is_empty() {
        return Err(fault(
            reader.position..reader.position + 1,
            "this `]` closes no group; write a bracket as `]` in backticks",
        ));
    }
    match reader.brackets.pop() {
        Some((_, at)) => Err(fault(at..at + 1, "this bracket is never closed")),
        None => Ok(pieces),
    }
}

fn fault(range: Range<usize>, message: impl Into<String>) -> Error {
    Error { message: message.into(), place: Place::Text(range) }
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

struct Reader<'a> {
    text: &'a str,
    position: usize,
    fields: &'a [Field],
    spelled: Vec<Piece>,
    /// The closers that are due, each with the place of its opener.
    brackets: Vec<(&'static str, usize)>,
    directive_count: usize,
}

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.position..]
    }

    fn take_while(&mut self, keep: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let taken = &rest[..rest.find(|c| !keep(c)).unwrap_or(rest.len())];
        self.position += taken.len();
        taken
    }

    fn eat(&mut self, prefix: &str) -> bool {
        let found = self.rest().starts_with(prefix);
        self.position += if found { prefix.len() } else { 0 };
        found
    }

    fn sequence(&mut self, depth: usize) -> Result<Vec<Piece>, Error> {
        let mut pieces = Vec::new();
        while let Some(next) = self.rest().chars().next().filter(|&c| c != ']') {
            let start = self.position;
            if self.eat(crate::GLUE) {
                continue;
            }
            let piece = if next.is_whitespace() {
                self.take_while(char::is_whitespace);
                Piece::Space
            } else if self.eat("[") {
                self.group(start, depth)?
            } else if self.eat("type($") {
                self.directive(start, Piece::TypeOf, &TYPED, "operands and results")?
            } else if self.eat("type-list($") {
                self.directive(start, Piece::TypeList, &TYPED, "operands and results")?
            } else if self.eat("attr-dict") {
                self.outside_groups(start, depth, Piece::Dictionary { has_keyword: false })?
            } else if self.eat_word("attributes") {
                self.outside_groups(start, depth, Piece::Dictionary { has_keyword: true })?
            } else if self.eat("custom<") {
                let directive = self.custom(start)?;
                self.outside_groups(start, depth, directive)?
            } else if self.eat("args($") {
                self.directive(start, Piece::ArgumentsOf, &[Role::Region], "regions")?
            } else if self.eat("$") {
                self.plain_field(start)?
            } else {
                self.literal(next)?
            };
            self.note_spelled(&piece, start)?;
            pieces.push(piece);
        }
        Ok(pieces)
    }

    fn eat_word(&mut self, word: &str) -> bool {
        self.rest().strip_prefix(word).is_some_and(|after| !after.starts_with(is_word)) && self.eat(word)
    }

    fn outside_groups(&mut self, start: usize, depth: usize, piece: Piece) -> Result<Piece, Error> {
        if depth > 0 {
            return Err(fault(
                start..self.position,
                "this decides for itself whether it is there; take it out of the group",
            ));
        }
        if matches!(piece, Piece::Dictionary { .. }) {
            if crate::has_dictionary(&self.spelled) {
                return Err(fault(start..self.position, "the attributes have a place already; remove one"));
            }
            self.spelled.push(piece.clone());
        }
        Ok(piece)
    }

    /// The rest of `custom<Name>($a, type($b))`.
    fn custom(&mut self, start: usize) -> Result<Piece, Error> {
        let name = self.take_while(is_word).to_owned();
        let malformed = |end| fault(start..end, "write a directive as `custom<Name>($field, type($other))`");
        if !crate::is_word(&name) || !self.eat(">(") {
            return Err(malformed(self.position));
        }
        let mut pieces = Vec::new();
        while pieces.is_empty() || self.eat(",") {
            self.take_while(char::is_whitespace);
            let at = self.position;
            let piece = if self.eat("type($") {
                self.directive(at, Piece::TypeOf, &TYPED, "operands and results")?
            } else if self.eat("$") {
                self.plain_field(at)?
            } else {
                return Err(malformed(self.position));
            };
            if piece
                .field()
                .is_some_and(|field| matches!(self.fields[field].role, Role::Region | Role::Successor | Role::Incoming))
            {
                return Err(fault(at..self.position, "a directive takes operands, attributes and types"));
            }
            self.note_spelled(&piece, at)?;
            pieces.push(piece);
        }
        if !self.eat(")") {
            return Err(malformed(self.position));
        }
        self.directive_count += 1;
        Ok(Piece::Directive { name, number: self.directive_count - 1, pieces })
    }

    fn note_spelled(&mut self, piece: &Piece, start: usize) -> Result<(), Error> {
        let Some(field) = piece.field() else { return Ok(()) };
        let plain = if let Piece::TypeList(_) = piece { &Piece::TypeOf(field) } else { piece };
        if crate::contains(&self.spelled, plain) {
            return Err(fault(start..self.position, "this is spelled twice; remove one"));
        }
        if matches!(piece, Piece::ArgumentsOf(_)) && self.spelled.contains(&Piece::Field(field)) {
            return Err(fault(start..self.position, "a region's arguments must come before the region"));
        }
        self.spelled.push(piece.clone());
        Ok(())
    }

    fn group(&mut self, start: usize, depth: usize) -> Result<Piece, Error> {
        if depth == MAX_NESTING {
            return Err(fault(start..self.position, format!("groups nest at most {MAX_NESTING} deep")));
        }
        let outer_brackets = std::mem::take(&mut self.brackets);
        let inner = self.sequence(depth + 1)?;
        if !self.eat("]") {
            return Err(fault(start..start + 1, "this group is never closed; write a bracket as `[` in backticks"));
        }
        let whole = start..self.position;
        if !std::mem::replace(&mut self.brackets, outer_brackets).is_empty() {
            return Err(fault(whole, "a bracket opened in this group must be closed in it"));
        }
        let mut spelled = inner.iter().filter_map(Piece::field).map(|field| &self.fields[field]).peekable();
        if spelled.peek().is_none() {
            return Err(fault(
                whole,
                "this group has no field to decide whether it is printed; write a bracket as `[` in backticks",
            ));
        }
        match spelled.find(|field| !field.optional) {
            Some(Field { name, .. }) => Err(fault(
                whole,
                format!(
                    "`{name}` is required, so it cannot stand in an optional group; move it out, make it optional or give it a default"
                ),
            )),
            None => Ok(Piece::Optional(inner)),
        }
    }

    fn field(&mut self, start: usize) -> Result<usize, Error> {
        let name = self.take_while(is_word);
        self.fields.iter().position(|field| field.name == name).ok_or_else(|| {
            let names = self.fields.iter().map(|field| field.name.as_str());
            let hint = match nearest(name, names.clone()) {
                Some(near) => format!("did you mean `${near}`?"),
                None => format!("the fields are: {}", names.collect::<Vec<_>>().join(", ")),
            };
            fault(start..self.position, format!("there is no field `{name}`; {hint}"))
        })
    }

    fn plain_field(&mut self, start: usize) -> Result<Piece, Error> {
        let index = self.field(start)?;
        match &self.fields[index] {
            Field { role: Role::Result, name, .. } => Err(fault(
                start..self.position,
                format!("results are named before the `=`; for the type, write `type(${name})`"),
            )),
            _ => Ok(Piece::Field(index)),
        }
    }

    fn directive(
        &mut self,
        start: usize,
        piece: fn(usize) -> Piece,
        roles: &[Role],
        takes: &str,
    ) -> Result<Piece, Error> {
        let index = self.field(self.position - 1)?;
        if !self.eat(")") {
            return Err(fault(start..self.position, "expected `)` after the field"));
        }
        if !roles.contains(&self.fields[index].role) {
            return Err(fault(start..self.position, format!("this applies only to {takes}")));
        }
        if self.fields[index].role == Role::Region && self.fields[index].list {
            return Err(fault(start..self.position, "in a list, each region spells its own arguments"));
        }
        Ok(piece(index))
    }

    fn literal(&mut self, next: char) -> Result<Piece, Error> {
        let start = self.position;
        let text = if self.eat("`") {
            let text = self.take_while(|c| c != '`');
            if !self.eat("`") {
                return Err(fault(start..self.position, "this backtick is never closed"));
            }
            text
        } else if is_word(next) {
            self.take_while(is_word)
        } else {
            if !(self.eat("->") || self.eat("...")) {
                self.position += next.len_utf8();
            }
            &self.text[start..self.position]
        };
        let whole = start..self.position;
        let is_keyword = text.starts_with(|c: char| !c.is_numeric()) && text.chars().all(is_word);
        match text {
            "attributes" | "loc" => return Err(fault(whole, format!("`{text}` is reserved for the end of every op"))),
            "(" => self.brackets.push((")", start)),
            "[" => self.brackets.push(("]", start)),
            "{" => self.brackets.push(("}", start)),
            "<" => self.brackets.push((">", start)),
            ")" | "]" | "}" | ">" if self.brackets.pop().is_some_and(|(due, _)| due == text) => {}
            ")" | "]" | "}" | ">" => return Err(fault(whole, "this closes no bracket")),
            "," | ":" | "=" | "->" | "..." | "*" | "+" | "-" | "?" | "|" | ";" | "/" | "&" | "~" => {}
            _ if is_keyword => {}
            _ => {
                return Err(fault(
                    whole,
                    format!(
                        "`{text}` cannot be a literal; use a word, brackets, or one of , : = -> ... * + - ? | ; / & ~"
                    ),
                ));
            }
        }
        Ok(Piece::Literal(text.to_owned()))
    }
}
