//! Types, from tokens.

use smallvec::SmallVec;

use super::super::lex::{Kind, Token};
use super::reader::{Parsed, Reader, unknown_name};
use crate::core::definition::ParamDef;
use crate::core::graph::Aliased;
use crate::core::spelling::{SHAPED, is_reserved, scalar_type};
use crate::core::{Attribute, Diagnostic, Dialect, Type, TypeKind, did_you_mean, limits};

/// Whether the text after a `<` begins as MLIR's shaped types do: `4xf32>`, `?x`, `*x`, `[4]x` or `f32>`.
fn is_mlir_shape(inside: &str) -> bool {
    let rest = inside.trim_start_matches(|c: char| c.is_ascii_digit() || "?*[]".contains(c));
    let word = inside.split(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or_default();
    rest.len() < inside.len() && rest.starts_with('x') || scalar_type(word).is_some()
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
            .filter(|_| !is_reserved(word) || SHAPED.contains(&word))
    }

    pub(in super::super) fn starts_type(&self) -> bool {
        let token = self.lexer.peek();
        match token.kind {
            Kind::Bang => true,
            Kind::Open => self.is_next("("),
            Kind::Word => {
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

    /// MLIR allows a space after its own words, as in `dense <1>`.
    pub(super) fn skip_space_before_angle(&mut self) {
        if self.is_next("<") && !self.is_angle_next() {
            self.lexer.jump_to(self.lexer.peek().start as usize);
        }
    }

    /// Whether a `<` directly follows the last token.
    #[inline]
    pub(super) fn is_angle_next(&self) -> bool {
        self.is_next("<") && self.lexer.peek().start as usize == self.lexer.last_end()
    }

    pub(super) fn ty(&mut self) -> Parsed<Type> {
        let token = self.lexer.peek();
        let ty = match token.kind {
            Kind::Open if self.is_next("(") => self.nested(Self::function_type)?,
            Kind::Word | Kind::Bang => {
                self.lexer.advance();
                if let Some(Some(ty)) = scalar_type(self.lexer.slice(token)) {
                    return Ok(ty);
                }
                if self.is_next("<") && SHAPED.contains(&self.lexer.slice(token)) {
                    self.skip_space_before_angle();
                }
                self.cached_type(token)?
            }
            _ => return Err(self.expected("a type")),
        };
        ty.check_limits(&self.ir).map_err(|fault| self.error(token.range(), fault.message))
    }

    fn cached_type(&mut self, name: Token) -> Parsed<Type> {
        if !self.caches.types.is_worth_asking() {
            return self.named_type(name, None);
        }
        let end = if self.is_angle_next() { self.short_group_end() } else { Some(name.end as usize) };
        let Some(end) = end else { return self.named_type(name, None) };
        let key = (&self.lexer.text[name.start as usize..end], self.dialect);
        if let Some(&known) = self.caches.types.get(&key) {
            if end != name.end as usize {
                self.lexer.jump_to(end);
            }
            return Ok(known);
        }
        let ty = self.named_type(name, Some(end))?;
        if self.lexer.last_end() == end {
            self.caches.types.insert(key, ty);
        }
        Ok(ty)
    }

    /// An op's signature only holds its types, so it does not count towards their limits.
    pub(super) fn signature(&mut self) -> Parsed<Type> {
        match self.lexer.peek().kind {
            Kind::Open if self.is_next("(") => self.function_type(),
            Kind::Bang => self.ty(),
            _ => Err(self.expected("a signature such as `(i32) -> i32`")),
        }
    }

    fn function_type(&mut self) -> Parsed<Type> {
        let (mut inputs, mut results) = (SmallVec::<[Type; 8]>::new(), SmallVec::<[Type; 2]>::new());
        self.list("(", ")", |reader| reader.ty().map(|ty| inputs.push(ty)))?;
        self.expect("->")?;
        self.type_list(|ty| results.push(ty))?;
        Ok(Type::function(&self.ir, &inputs, &results))
    }

    #[cold]
    fn unknown_type(&mut self, token: Token) -> Diagnostic {
        let own = self.ir.registry().dialect(self.dialect).into_iter().flat_map(Dialect::types);
        let (word, known) = (self.lexer.slice(token), own.map(|ty| &ty.name()[self.dialect.len() + 1..]));
        let near = did_you_mean(word, known).map(|near| format!("; did you mean `{near}`?"));
        self.error(token.range(), format!("there is no type `{word}`{}", near.unwrap_or_default()))
    }

    /// The type whose name was just read. `end` is where its parameters end, if that is known already.
    fn named_type(&mut self, token: Token, end: Option<usize>) -> Parsed<Type> {
        let (text, has_angle) = (self.lexer.slice(token), self.is_angle_next());
        let Some(name) = text.strip_prefix('!') else {
            let builtin = self.builtin_member(text, Dialect::types).filter(|_| has_angle);
            return match (self.short_name(text, Dialect::types), builtin) {
                (Some(own), Some(builtin)) => self.own_or_builtin_type(own, builtin, token),
                (Some(own), None) => self.dialect_type(own, token),
                (None, Some(builtin)) => self.builtin_type(builtin, token),
                (None, None) if scalar_type(text).is_some() && !has_angle => self.opaque_type(token.start, end),
                (None, None) => Err(self.unknown_type(token)),
            };
        };
        if !name.contains('.') && !has_angle {
            return match self.ir.preamble.get(text) {
                Some(Aliased::Type(ty)) => Ok(ty),
                _ => Err(self.error(token.range(), format!("the alias `{text}` is not defined above"))),
            };
        }
        match self.registered("type", token, self.ir.registry().ty(name))? {
            Some(definition) => self.dialect_type(definition, token),
            None => self.opaque_type(token.start, end),
        }
    }

    /// The type or attribute of `builtin` that is written as this word.
    pub(super) fn builtin_member(
        &self,
        word: &str,
        members: fn(&Dialect) -> &[&'static ParamDef],
    ) -> Option<&'static ParamDef> {
        let is_called =
            |member: &&ParamDef| member.name().strip_prefix("builtin.") == Some(word) && member.cases().is_empty();
        members(self.ir.registry().dialect("builtin")?).iter().copied().find(is_called)
    }

    /// The parameters of one of `builtin`'s; or `None`, with nothing taken, if they are invalid and to be kept as text.
    pub(super) fn builtin_parameters(
        &mut self,
        definition: &'static ParamDef,
        name: Token,
    ) -> Parsed<Option<Vec<Attribute>>> {
        // Format 1 kept these as text, whichever dialects they named.
        let (start, allowed) = (self.lexer.mark(), std::mem::replace(&mut self.allow_unregistered, true));
        let parameters = self.parameters(definition, name);
        self.allow_unregistered = allowed;
        if parameters.is_err() && self.keep_invalid {
            self.lexer.reset(start);
            return Ok(None);
        }
        parameters.map(Some)
    }

    fn builtin_type(&mut self, definition: &'static ParamDef, name: Token) -> Parsed<Type> {
        match self.builtin_parameters(definition, name)? {
            Some(parameters) => Ok(Type::new(&self.ir, TypeKind::Dialect(definition, &parameters))),
            None => self.opaque_type(name.start, None),
        }
    }

    /// A dialect's own `vector` or `tensor` comes first. Format 1 also let MLIR's stand there without a prefix.
    fn own_or_builtin_type(&mut self, own: &'static ParamDef, builtin: &'static ParamDef, name: Token) -> Parsed<Type> {
        let start = self.lexer.mark();
        match self.dialect_type(own, name) {
            Err(_) if is_mlir_shape(&self.lexer.text[name.end as usize + 1..]) => {
                self.lexer.reset(start);
                self.builtin_type(builtin, name)
            }
            ty => ty,
        }
    }

    fn dialect_type(&mut self, definition: &'static ParamDef, name: Token) -> Parsed<Type> {
        let parameters = self.parameters(definition, name)?;
        Ok(Type::new(&self.ir, TypeKind::Dialect(definition, &parameters)))
    }

    /// The type that is kept as its text from `start` on.
    fn opaque_type(&mut self, start: u32, end: Option<usize>) -> Parsed<Type> {
        match end {
            _ if !self.is_angle_next() => {}
            Some(end) => self.lexer.jump_to(end),
            None => self.skip_group()?,
        }
        let text = self.ir.name(&self.lexer.text[start as usize..self.lexer.last_end()]);
        Ok(Type::new(&self.ir, TypeKind::Opaque(text)))
    }

    /// Passes `found` on, unless it is missing and the name may not be kept as unregistered.
    pub(super) fn registered(
        &mut self,
        what: &str,
        name: Token,
        found: Option<&'static ParamDef>,
    ) -> Parsed<Option<&'static ParamDef>> {
        if found.is_none()
            && let Some(refusal) = unknown_name(&self.ir, what, &self.lexer.slice(name)[1..], self.allow_unregistered)
        {
            return Err(self.error(name.range(), refusal));
        }
        Ok(found)
    }
}
