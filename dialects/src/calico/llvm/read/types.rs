//! LLVM's types, as calico's.

use irloom::prelude::*;

use super::importer::{Importer, NamedType};
use super::scanner::{CommonType, Read, Scanner};
use crate::calico::ir::*;
use crate::calico::semantics::lanewise;

impl<'t> Importer<'t> {
    /// Runs `read` one level deeper in types and constants.
    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        if self.depth >= irloom::limits::NESTING {
            return Err(self.at.error(format!(
                "types and constants nest deeper than the limit of {} levels",
                irloom::limits::NESTING
            )));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// A type, or `None` for `void`.
    pub(super) fn result_type(&mut self) -> Read<Option<Type>> {
        if self.at.eat_word("void") { Ok(None) } else { self.ty().map(Some) }
    }

    #[inline(always)]
    pub(super) fn ty(&mut self) -> Read<Type> {
        match self.at.eat_common_type() {
            Some(CommonType::Pointer) => Ok(self.pointer),
            Some(CommonType::Other(ty)) => Ok(ty),
            None => self.any_type(),
        }
    }

    fn any_type(&mut self) -> Read<Type> {
        let start = self.at;
        let ty = match self.at.word() {
            "ptr" if self.at.peek() == b'a' && self.at.peek_word() == "addrspace" => return Err(self.at.refuse()),
            "ptr" => self.pointer,
            "i32" => Type::I32,
            "i64" => Type::I64,
            "i8" => Type::I8,
            "double" => Type::F64,
            "float" => Type::F32,
            "" => self.compound_type()?,
            "half" => F16.intern(self.context),
            "x86_fp80" => F80.intern(self.context),
            "fp128" => F128.intern(self.context),
            "bfloat" | "ppc_fp128" | "x86_amx" | "x86_mmx" | "token" | "metadata" | "target" => {
                return Err(start.refuse());
            }
            word => match word.strip_prefix('i').and_then(|width| width.parse().ok()) {
                Some(width @ 1..=MAX_INT_WIDTH) => Type::int(width),
                Some(_) => return Err(start.refuse()),
                None => return Err(start.expected("a type")),
            },
        };
        if self.at.peek() == b'*' {
            return Err(self.at.error("typed pointers are from before LLVM 15; `opt -S` rewrites the file with `ptr`"));
        }
        Ok(ty)
    }

    fn compound_type(&mut self) -> Read<Type> {
        let start = self.at;
        if self.at.peek() == b'%' {
            let name = self.at.name(b'%')?;
            return self.named_type(name, start);
        }
        let made = self.nested(|this| {
            if this.at.eat(b'[') {
                let (length, element) = this.sequence_type(b']')?;
                return Ok(Array { length, element }.try_intern(this.context));
            }
            let packed = this.at.eat(b'<');
            if packed && this.at.peek() != b'{' {
                if this.at.peek_word() == "vscale" {
                    return Err(this.at.refuse());
                }
                let (length, element) = this.sequence_type(b'>')?;
                return Ok(Vector { length: length.try_into().unwrap_or(u32::MAX), element }.canonical(this.context));
            }
            if !this.at.eat(b'{') {
                return Err(start.expected("a type"));
            }
            let fields = this.list(b'}', Self::ty)?;
            if packed {
                this.at.expect(b'>')?;
            }
            Ok(Struct { fields, packed }.try_intern(this.context))
        })?;
        made.and_then(|ty| ty.check_limits(self.context)).map_err(|fault| start.error(fault.message))
    }

    fn sequence_type(&mut self, close: u8) -> Read<(u64, Type)> {
        let length = self.at.number()?;
        self.at.expect_word("x")?;
        let element = self.ty()?;
        self.at.expect(close).map(|()| (length, element))
    }

    /// Comma-separated items up to `close`, which is taken too.
    pub(super) fn list<T>(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Read<T>) -> Read<Vec<T>> {
        let mut items = Vec::new();
        while !self.at.eat(close) {
            if !items.is_empty() {
                self.at.expect(b',')?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn named_type(&mut self, name: &'t str, mention: Scanner<'t>) -> Read<Type> {
        let definition = match self.named_types.get(name) {
            Some(&NamedType::Read(ty)) => return Ok(ty),
            Some(&NamedType::Unread(definition)) => definition,
            Some(NamedType::Reading) => return Err(mention.error(format!("`%{name}` contains itself"))),
            None => return Err(mention.error(format!("there is no type `%{name}`"))),
        };
        self.named_types.insert(name, NamedType::Reading);
        let after = std::mem::replace(&mut self.at, definition);
        // Only an external global can have an opaque type, and then its size does not matter.
        let ty = match self.at.peek() {
            _ if self.at.eat_word("opaque") => Struct { fields: Vec::new(), packed: false }.intern(self.context),
            b'%' => self.nested(Self::ty)?,
            _ => self.ty()?,
        };
        self.at = after;
        self.named_types.insert(name, NamedType::Read(ty));
        self.aliases.push((name, ty));
        Ok(ty)
    }

    #[inline]
    pub(super) fn natural_alignment(&mut self, ty: Type) -> u64 {
        match ty {
            Type::I8 => 1,
            Type::I32 => 4,
            _ if ty == self.pointer || ty == Type::I64 => 8,
            _ => self.layout(ty).align,
        }
    }

    fn layout(&mut self, ty: Type) -> Layout {
        if ty.int_width().is_some() {
            Layout::of(self.context, ty)
        } else {
            *self.layouts.entry(ty).or_insert_with(|| Layout::of(self.context, ty))
        }
    }

    /// Follows the indices of a `getelementptr`. `index` reads one; `each` gets those that are not numbers,
    /// with their scales. Returns the sum of the others, in bytes.
    pub(super) fn gep_offset(
        &mut self,
        mut ty: Type,
        mut index: impl FnMut(&mut Self) -> Read<(Item, Type)>,
        mut each: impl FnMut(Item, i64),
    ) -> Read<i64> {
        let mut offset = 0i64;
        let mut is_first = true;
        while self.at.eat_list_comma() {
            let start = self.at;
            let (item, index_type) = index(self)?;
            if lane_type(self.context, index_type).int_width().is_none() {
                return Err(start.expected("an integer index"));
            }
            let number = item.as_constant().and_then(|constant| {
                if let AttributeKind::Int(number) = constant.kind(self.context) {
                    Some(number as i64)
                } else {
                    lanewise::same_in_each_lane(self.context, constant.into())
                }
            });
            if let Some(record) = ty.get::<Struct>(self.context).filter(|_| !is_first) {
                let field =
                    number.and_then(|number| usize::try_from(number).ok()).filter(|&field| field < record.fields.len());
                let field = field.ok_or_else(|| start.error("this is not the number of one of the struct's fields"))?;
                let offsets = self
                    .field_offsets
                    .entry(ty)
                    .or_insert_with(|| field_layouts(self.context, record).map(|(offset, _)| offset).collect());
                offset = offset.wrapping_add(offsets[field] as i64);
                ty = record.fields[field];
                continue;
            }
            if !std::mem::take(&mut is_first) {
                let element = ty
                    .get::<Array>(self.context)
                    .map(|array| array.element)
                    .or_else(|| member_type(self.context, ty, 0));
                ty = element
                    .ok_or_else(|| start.error(format!("`{}` has no members to index", ty.display(self.context))))?;
            }
            let scale = self.layout(ty).size as i64;
            match number {
                Some(number) => offset = offset.wrapping_add(number.wrapping_mul(scale)),
                None => each(item, scale),
            }
        }
        Ok(offset)
    }
}
