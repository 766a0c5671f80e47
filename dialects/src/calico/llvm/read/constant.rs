//! LLVM's constants and constant expressions, as calico's.

use ethnum::I256;
use irloom::prelude::*;

use super::importer::Importer;
use super::scanner::{Read, unescape};
use crate::calico::ir::*;

impl Importer<'_> {
    pub(super) fn global_name(&mut self) -> Read<Name> {
        let name = unescape(self.at.name(b'@')?);
        // A leading 1 only turns off the mangling of other platforms.
        Ok(self.context.name(name.strip_prefix(&[1]).unwrap_or(&name)))
    }

    pub(super) fn typed_constant(&mut self) -> Read<Attribute> {
        let ty = self.ty()?;
        self.constant(ty)
    }

    #[inline]
    pub(super) fn constant(&mut self, ty: Type) -> Read<Attribute> {
        if ty.int_width().is_some()
            && let Some(number) = self.at.eat_small_number()
        {
            return Ok(Attribute::int(self.context, number, ty));
        }
        self.any_constant(ty)
    }

    fn any_constant(&mut self, ty: Type) -> Read<Attribute> {
        let (start, context) = (self.at, self.context);
        let members = |this: &mut Self, close| {
            let members = this.nested(|this| this.list(close, Self::typed_constant))?;
            Attribute::new(context, AttributeKind::List(&members), ty)
                .check_limits(context)
                .map_err(|fault| start.error(fault.message))
        };
        let constant = match self.at.peek() {
            b'@' => Attribute::symbol(context, self.global_name()?, ty),
            b'0'..=b'9' | b'-' | b'+' => return self.number(ty),
            _ if self.at.eat(b'[') => members(self, b']')?,
            _ if self.at.eat(b'{') => members(self, b'}')?,
            _ if self.at.eat(b'<') && self.at.eat(b'{') => {
                members(self, b'}').and_then(|packed| self.at.expect(b'>').map(|()| packed))?
            }
            b'<' => members(self, b'>')?,
            _ => match self.at.word() {
                "null" | "zeroinitializer" => Constant::zero(context, ty),
                "true" => Attribute::TRUE,
                "false" => Attribute::FALSE,
                "undef" | "poison" => Undef.intern(context, ty),
                "c" => {
                    Attribute::new(context, AttributeKind::String(context.name(unescape(self.at.raw_string()?))), ty)
                }
                "dso_local_equivalent" | "no_cfi" => Attribute::symbol(context, self.global_name()?, ty),
                "" => return Err(start.expected("a value")),
                operator @ ("splat" | "blockaddress" | "getelementptr" | "ptrtoint" | "inttoptr" | "trunc"
                | "bitcast" | "add" | "sub") => {
                    self.skip_flags()?;
                    self.at.expect(b'(')?;
                    let value = self.nested(|this| this.expression(operator, ty))?;
                    self.at.expect(b')')?;
                    value.ok_or_else(|| {
                        start.refuse_as(
                            "this constant, which is not a symbol plus a number, or the distance between two",
                        )
                    })?
                }
                _ => return Err(start.refuse()),
            },
        };
        if constant.ty(context) == ty {
            Ok(constant)
        } else {
            Err(start.expected(&format!("a constant of type `{}`", ty.display(context))))
        }
    }

    fn number(&mut self, ty: Type) -> Read<Attribute> {
        let (start, context) = (self.at, self.context);
        let literal = self.at.float_literal();
        let width = float_width(context, ty);
        let other_float = |digits, turn: u32| {
            let bits = u128::from_str_radix(digits, 16).ok()?.rotate_left(turn);
            (128 - bits.leading_zeros() <= width?).then(|| Constant::other_float(context, bits, ty))
        };
        let number = match literal.strip_prefix("0x") {
            Some(digits)
                if let (Some(("H", digits)), Some(16)) | (Some(("K", digits)), Some(80)) =
                    (digits.split_at_checked(1), width) =>
            {
                other_float(digits, 0)
            }
            // The low half comes first.
            Some(digits) if let (Some(digits), Some(128)) = (digits.strip_prefix('L'), width) => {
                other_float(digits, 64)
            }
            Some(bits) if width.is_some() => {
                u64::from_str_radix(bits, 16).ok().map(|bits| Constant::float(context, f64::from_bits(bits), ty))
            }
            None if width.is_some() => literal.parse().ok().map(|value| Constant::float(context, value, ty)),
            None if ty.int_width().is_some() => {
                literal.parse::<i64>().ok().map(|value| Attribute::int(context, value, ty)).or_else(|| {
                    let (high, low) = literal.parse::<I256>().ok()?.into_words();
                    Some(Attribute::new(context, AttributeKind::WideInt { high, low: low as u128 }, ty))
                })
            }
            _ => None,
        };
        number.ok_or_else(|| start.expected(&format!("a constant of type `{}`", ty.display(context))))
    }

    /// The constant as an address, which for a number has no base.
    fn address_of(&self, constant: Attribute) -> Option<Address> {
        let number = |offset| Address { base: None, offset, relative_to: None };
        match Constant::of(self.context, constant)? {
            Constant::Address(address) => Some(address),
            Constant::Zero => Some(number(0)),
            Constant::Int([low, ..]) => constant
                .ty(self.context)
                .int_width()
                .filter(|&width| width <= 64)
                .map(|width| number((low << (64 - width) >> (64 - width)) as i64)),
            _ => None,
        }
    }

    /// The inside of `operator (...)`; `None` if its value has no form in calico.
    fn expression(&mut self, operator: &str, ty: Type) -> Read<Option<Attribute>> {
        let context = self.context;
        let address = match operator {
            "splat" => {
                return self
                    .typed_constant()
                    .map(|lane| Some(Constant::splat(context, lane, ty)).filter(|splat| splat.ty(context) == ty));
            }
            "blockaddress" => return Ok(Some(self.block_address()?.intern(context, self.pointer))),
            "sub" if let Some(distance) = self.block_distance() => return Ok(distance_in(context, distance, ty)),
            "getelementptr" => {
                let pointee = self.ty()?;
                self.at.expect(b',')?;
                let base = self.typed_constant()?;
                let mut is_numeric = true;
                let index = |this: &mut Self| this.typed_constant().map(|index| (index.into(), index.ty(context)));
                let offset = self.gep_offset(pointee, index, |_, _| is_numeric = false)?;
                self.address_of(base)
                    .filter(|_| is_numeric && ty == self.pointer)
                    .map(|base| Address { offset: base.offset.wrapping_add(offset), ..base })
            }
            "add" | "sub" => {
                let left = self.typed_constant()?;
                self.at.expect(b',')?;
                let right = self.typed_constant()?;
                self.address_of(left)
                    .zip(self.address_of(right))
                    .and_then(|(left, right)| sum(left, right, operator == "sub"))
            }
            _ => {
                let input = self.typed_constant()?;
                self.at.expect_word("to")?;
                let from = input.ty(context);
                let to = self.ty()?;
                if let Some(distance) = input.get(context).filter(|_| operator == "trunc") {
                    return Ok(distance_in(context, distance, ty));
                }
                // An address that was cut to 32 bits cannot be widened again.
                let is_faithful = |address: &Address| {
                    address.base.is_none() || from.int_width().unwrap_or(64) >= to.int_width().unwrap_or(64)
                };
                self.address_of(input).filter(|address| to == ty && is_faithful(address))
            }
        };
        let fits = |address: &Address| match ty.int_width() {
            Some(width) => address.base.is_none() || width == 32 || width == 64,
            None => ty == self.pointer,
        };
        Ok(address.filter(fits).map(|address| address.to_constant(context, ty)))
    }

    /// `@function, %block`.
    fn block_address(&mut self) -> Read<BlockAddress> {
        let function = self.global_name()?;
        self.at.expect(b',')?;
        let (mention, next) = (self.at, self.labels.len() as u32);
        let block = self.at.local_name()?;
        let label = self.labels.entry((function, block)).or_insert((next, mention)).0;
        Ok(BlockAddress::new(function, label))
    }

    /// Takes the operands of a `sub`, if they are the addresses of two blocks of one function.
    fn block_distance(&mut self) -> Option<BlockDistance> {
        let start = self.at;
        let side = |this: &mut Self| {
            this.ty().ok()?;
            if !(this.at.eat_word("ptrtoint")
                && this.at.eat(b'(')
                && this.at.eat_word("ptr")
                && this.at.eat_word("blockaddress")
                && this.at.eat(b'('))
            {
                return None;
            }
            let block = this.block_address().ok()?;
            (this.at.eat(b')') && this.at.eat_word("to") && this.ty().is_ok() && this.at.eat(b')')).then_some(block)
        };
        if let Some(to) = side(self)
            && self.at.eat(b',')
            && let Some(from) = side(self)
            && to.function == from.function
        {
            return Some(BlockDistance { function: to.function, label: to.label, origin: from.label });
        }
        self.at = start;
        None
    }

    /// An operand that is or holds a constant expression with no form in calico. It is computed in the entry block, which serves a phi too.
    #[cold]
    pub(super) fn computed_constant(&mut self, ty: Type) -> Option<Item> {
        let point = self.b.point();
        if let Some(end) = self.entry?.terminator(&self.b) {
            self.b.set_point(InsertPoint::Before(end));
        }
        let item = self.nested(|this| this.compute_expression(ty));
        self.b.set_point(point);
        item.ok().filter(|item| item.ty(&self.b) == ty)
    }

    fn compute_members(&mut self, ty: Type, close: u8) -> Read<Item> {
        let members = self.list(close, Self::typed_item)?;
        let fits = (0..).zip(&members).all(|(index, member)| member_type(self.context, ty, index) == Some(member.1));
        if !fits || member_count(self.context, ty) != Some(members.len() as u64) {
            return Err(self.at.expected("other members"));
        }
        let undefined = Undef.intern(self.context, ty).into();
        Ok((0..).zip(members).fold(undefined, |whole, (index, (member, _))| self.with_member(whole, index, member)))
    }

    fn compute_expression(&mut self, ty: Type) -> Read<Item> {
        if let Some([_, close]) = [b"<>", b"[]", b"{}"].into_iter().find(|brackets| self.at.eat(brackets[0])) {
            return self.compute_members(ty, *close);
        }
        let (start, operator) = (self.at, self.at.word());
        self.skip_flags()?;
        self.at.expect(b'(')?;
        let item = match BinaryKind::named(operator) {
            Some(kind) => {
                let (lhs, _) = self.typed_item()?;
                let (rhs, _) = self.after_comma(Self::typed_item)?;
                kind.build(&mut self.b, lhs, rhs).into()
            }
            None if operator == "splat" && lanes(self.context, ty).is_some() => {
                let (lane, _) = self.typed_item()?;
                Shuffle::splat(&mut self.b, lane, ty)
            }
            None => self.computation(operator, start)?,
        };
        self.at.expect(b')').map(|()| item)
    }
}

fn distance_in(context: &Context, distance: BlockDistance, ty: Type) -> Option<Attribute> {
    matches!(ty.int_width(), Some(8 | 16 | 32 | 64)).then(|| distance.intern(context, ty))
}

fn sum(left: Address, right: Address, subtracts: bool) -> Option<Address> {
    let right = if subtracts {
        Address { base: right.relative_to, offset: right.offset.wrapping_neg(), relative_to: right.base }
    } else {
        right
    };
    let either = |a: Option<SymbolRef>, b: Option<SymbolRef>| (a.is_none() || b.is_none()).then(|| a.or(b));
    let base = either(left.base, right.base)?;
    let relative_to = either(left.relative_to, right.relative_to)?;
    let offset = left.offset.wrapping_add(right.offset);
    if base == relative_to {
        Some(Address { base: None, offset, relative_to: None })
    } else {
        base.map(|_| Address { base, offset, relative_to })
    }
}
