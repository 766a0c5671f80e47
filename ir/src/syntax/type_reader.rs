//! Types, from tokens.

use std::ops::Range;

use smallvec::SmallVec;

use super::lexer::{Rule, Token};
use super::reader::{Parsed, Reader, unknown_name};
use crate::definition::ParamDef;
use crate::graph::Aliased;
use crate::{Dialect, Signedness, Type, TypeKind, limits};

/// MLIR's types with parameters. They are kept as text.
const SHAPED: [&str; 5] = ["tensor", "memref", "vector", "complex", "tuple"];

/// The builtin type that is this one word. The inner `None` is for MLIR's other floats, kept as text.
fn scalar_type(word: &str) -> Option<Option<Type>> {
    let int = |prefix: &str, signedness| {
        let digits = word.strip_prefix(prefix)?;
        digits.parse().ok().filter(|&width| width <= Type::MAX_INT_WIDTH).map(|width| Type::int_with(width, signedness))
    };
    let modelled = int("i", Signedness::Signless).or_else(|| match word {
        "f32" => Some(Type::F32),
        "f64" => Some(Type::F64),
        "index" => Some(Type::INDEX),
        "none" => Some(Type::NONE),
        "decimal" => Some(Type::DECIMAL),
        _ => int("si", Signedness::Signed).or_else(|| int("ui", Signedness::Unsigned)),
    });
    let is_other_float = || {
        matches!(word, "f16" | "bf16" | "tf32" | "f80" | "f128")
            || ["f4E", "f6E", "f8E"].iter().any(|prefix| word.starts_with(prefix))
    };
    modelled.map(Some).or_else(|| is_other_float().then_some(None))
}

/// Whether a dialect's type or attribute must keep its prefix, since the bare word means something else.
pub(super) fn is_reserved(word: &str) -> bool {
    scalar_type(word).is_some()
        || SHAPED.contains(&word)
        || matches!(word, "true" | "false" | "unit" | "text" | "asset" | "loc" | "distinct" | "attributes")
}

impl Reader<'_> {
    /// The current dialect's member with this short name.
    pub(super) fn short_name(
        &self,
        word: &str,
        members: fn(&Dialect) -> &[&'static ParamDef],
    ) -> Option<&'static ParamDef> {
        let dialect = self.ir.registry().dialect(self.dialect)?;
        members(dialect)
            .iter()
            .copied()
            .find(|member| member.name()[self.dialect.len() + 1..] == *word)
            .filter(|_| !is_reserved(word))
    }

    pub(super) fn starts_type(&self) -> bool {
        let token = self.lexer.peek();
        match token.rule {
            Rule::bang | Rule::open_paren => true,
            Rule::word => {
                let word = self.lexer.slice(token);
                scalar_type(word).is_some() || SHAPED.contains(&word) || self.short_name(word, Dialect::types).is_some()
            }
            _ => false,
        }
    }

    /// Runs `read` one level deeper in types and attributes.
    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        // A level may be entered twice, as a constant and as a type. The exact limit is checked on the result.
        if self.constant_depth > 2 * limits::NESTING + 4 {
            return Err(self.error(self.lexer.peek().range(), limits::too_deep("types and attributes")));
        }
        self.constant_depth += 1;
        let result = read(self);
        self.constant_depth -= 1;
        result
    }

    /// Takes the `<...>` that directly follows `name`, and returns its inside.
    #[inline]
    pub(super) fn angle_after(&mut self, name: Token) -> Option<Range<usize>> {
        let is_adjacent = self.lexer.peek().start == name.end;
        if is_adjacent {
            self.lexer.take(Rule::angle).map(|angle| angle.start as usize + 1..angle.end as usize - 1)
        } else {
            None
        }
    }

    pub(super) fn ty(&mut self) -> Parsed<Type> {
        let token = self.lexer.peek();
        let ty = match token.rule {
            Rule::open_paren => self.nested(Self::function_type)?,
            Rule::word | Rule::bang => {
                self.lexer.advance();
                if let Some(Some(ty)) = scalar_type(self.lexer.slice(token)) {
                    return Ok(ty);
                }
                let inside = self.angle_after(token);
                let whole = token.start as usize..self.lexer.last_end();
                self.cached_type(whole.clone(), |reader| reader.named_type(token, inside, whole))?
            }
            _ => return Err(self.expected("a type")),
        };
        ty.check_limits(&self.ir).map_err(|fault| self.error(token.range(), fault.message))
    }

    /// An op's signature only holds its types, so it does not count towards their limits.
    pub(super) fn signature(&mut self) -> Parsed<Type> {
        if self.lexer.peek().rule == Rule::open_paren { self.function_type() } else { self.ty() }
    }

    fn function_type(&mut self) -> Parsed<Type> {
        let (mut inputs, mut results) = (SmallVec::<[Type; 8]>::new(), SmallVec::<[Type; 2]>::new());
        self.list("(", ")", |reader| reader.ty().map(|ty| inputs.push(ty)))?;
        self.expect("->")?;
        if self.is_next("(") {
            self.list("(", ")", |reader| reader.ty().map(|ty| results.push(ty)))?;
        } else {
            results.push(self.ty()?);
        }
        Ok(Type::function(&self.ir, &inputs, &results))
    }

    #[cold]
    fn unknown_type(&mut self, token: Token) -> crate::Diagnostic {
        let own = self.ir.registry().dialect(self.dialect).into_iter().flat_map(Dialect::types);
        let (word, known) = (self.lexer.slice(token), own.map(|ty| &ty.name()[self.dialect.len() + 1..]));
        let near = crate::did_you_mean(word, known).map(|near| format!("; did you mean `{near}`?"));
        self.error(token.range(), format!("there is no type `{word}`{}", near.unwrap_or_default()))
    }

    fn named_type(&mut self, token: Token, inside: Option<Range<usize>>, whole: Range<usize>) -> Parsed<Type> {
        let text = self.lexer.slice(token);
        let definition = match text.strip_prefix('!') {
            None if scalar_type(text).is_some() && inside.is_none() || SHAPED.contains(&text) && inside.is_some() => {
                None
            }
            None => Some(self.short_name(text, Dialect::types).ok_or_else(|| self.unknown_type(token))?),
            Some(name) if !name.contains('.') && inside.is_none() => {
                return match self.ir.preamble.get(text) {
                    Some(Aliased::Type(ty)) => Ok(ty),
                    _ => Err(self.error(token.range(), format!("the alias `{text}` is not defined above"))),
                };
            }
            Some(name) => self.registered("type", token, self.ir.registry().ty(name))?,
        };
        Ok(match definition {
            Some(definition) => {
                let parameters = self.parameters(definition, token, inside)?;
                Type::new(&self.ir, TypeKind::Dialect(definition, &parameters))
            }
            None => Type::new(&self.ir, TypeKind::Opaque(self.ir.name(&self.lexer.text[whole]))),
        })
    }

    /// Passes `found` on, unless it is missing and the name may not be kept as unregistered.
    pub(super) fn registered(
        &mut self,
        what: &str,
        name: Token,
        found: Option<&'static ParamDef>,
    ) -> Parsed<Option<&'static ParamDef>> {
        match found
            .is_none()
            .then(|| unknown_name(&self.ir, what, &self.lexer.slice(name)[1..], self.allow_unregistered))
        {
            Some(Some(refusal)) => Err(self.error(name.range(), refusal)),
            _ => Ok(found),
        }
    }
}
