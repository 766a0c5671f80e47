use super::pool::NONE;
use super::storage::{ERASED_VALUE, OWNED_BY_BLOCK, ValueData};
use super::uses::List;
use super::{Block, Edit, Ir, Item, Op, Use, Value};
use crate::core::{AttrValue, Attribute, Context, Location, Name, OpSet, Type};

impl Ir {
    /// A value that nothing defines, to stand for one that is used before its definition is read.
    ///
    /// Replace its uses once the real value exists; the verifier reports any that remain.
    pub fn placeholder(&mut self, ty: Type) -> Value {
        let index = self.values.push(self.current_body, ValueData::new(ty, NONE));
        self.value(index)
    }
}

impl Value {
    /// Its type.
    #[inline]
    #[track_caller]
    pub fn ty(self, ir: &Ir) -> Type {
        ir.value_data(self).ty
    }

    /// Changes its type.
    #[track_caller]
    pub fn set_type(self, ir: &mut Ir, ty: Type) {
        if self.ty(ir) != ty {
            ir.values[self.index].ty = ty;
            ir.revision += 1;
            if let Some(op) = self.defining_op(ir) {
                ir.note(Edit::Changed(op));
            }
        }
    }

    /// The op whose result it is.
    #[inline]
    #[track_caller]
    pub fn defining_op(self, ir: &Ir) -> Option<Op> {
        Some(ir.value_data(self).owner).filter(|owner| owner & OWNED_BY_BLOCK == 0).and_then(|owner| ir.op(owner))
    }

    /// The block whose argument it is, or which holds its op.
    #[inline]
    #[track_caller]
    pub fn block(self, ir: &Ir) -> Option<Block> {
        match ir.value_data(self).owner {
            NONE => None,
            owner if owner & OWNED_BY_BLOCK == 0 => ir.block(ir.ops[owner].block),
            owner => ir.block(owner & !OWNED_BY_BLOCK),
        }
    }

    /// Where it was defined.
    #[track_caller]
    pub fn location(self, ir: &Ir) -> Location {
        match self.defining_op(ir) {
            Some(op) => op.location(ir),
            None => {
                self.argument_position(ir).map_or(Location::UNKNOWN, |(block, at)| ir.blocks[block].arguments[at].1)
            }
        }
    }

    /// Says where a block argument was defined. A result has its op's location.
    #[track_caller]
    pub fn set_argument_location(self, ir: &mut Ir, location: Location) {
        if let Some((block, at)) = self.argument_position(ir).filter(|_| location != Location::UNKNOWN) {
            ir.blocks[block].arguments[at].1 = location;
        }
    }

    /// The block whose argument it is, and its place among those.
    #[track_caller]
    fn argument_position(self, ir: &Ir) -> Option<(u32, usize)> {
        let block = self.block(ir).filter(|_| self.defining_op(ir).is_none())?;
        let position = ir.blocks[block.index].arguments.binary_search_by_key(&self.index, |&(index, _)| index);
        Some((block.index, position.ok()?))
    }

    /// The name that its author gave it.
    #[inline]
    #[track_caller]
    pub fn name(self, ir: &Ir) -> Option<Name> {
        Some(ir.value_data(self).name).filter(|&name| name != Name::EMPTY)
    }

    /// Names it, for printing. Characters that a name cannot hold become `_`; a number is no name.
    #[track_caller]
    pub fn set_name(self, ir: &mut Ir, name: impl AsRef<[u8]>) {
        self.set_legal_name(ir, legal_name(ir, name.as_ref()));
    }

    /// Gives it the name of `other`, unless it has one.
    #[inline]
    #[track_caller]
    pub fn inherit_name(self, ir: &mut Ir, other: Value) {
        if let (Some(name), None) = (other.name(ir), self.name(ir)) {
            self.set_legal_name(ir, name);
        }
    }

    #[inline]
    #[track_caller]
    pub(crate) fn set_legal_name(self, ir: &mut Ir, name: Name) {
        ir.value_data(self);
        ir.values[self.index].name = name;
    }

    /// The result that comes `offset` places after this one, in the same op.
    pub(crate) fn sibling(self, offset: u32) -> Value {
        Value { index: self.index + offset, ..self }
    }

    /// The operands that hold it, newest first.
    #[inline]
    #[track_caller]
    pub fn uses(self, ir: &Ir) -> impl Iterator<Item = Use> + Clone + '_ {
        ir.uses_from(List::Operand, ir.value_data(self).first_use)
    }

    /// The op of each use.
    #[inline]
    #[track_caller]
    pub fn users(self, ir: &Ir) -> impl Iterator<Item = Op> + Clone + '_ {
        self.uses(ir).map(|found| found.op)
    }

    /// Whether any operand holds it.
    #[inline]
    #[track_caller]
    pub fn is_used(self, ir: &Ir) -> bool {
        ir.value_data(self).first_use != NONE
    }

    /// Whether exactly one operand holds it.
    #[inline]
    #[track_caller]
    pub fn has_one_use(self, ir: &Ir) -> bool {
        ir.slots.get(ir.value_data(self).first_use).is_some_and(|slot| slot.next == NONE)
    }

    /// Whether at most one operand holds it.
    #[inline]
    pub(crate) fn has_few_uses(self, ir: &Ir) -> bool {
        ir.slots.get(ir.value_data(self).first_use).is_none_or(|slot| slot.next == NONE)
    }

    /// Makes every use of it a use of `replacement`.
    #[track_caller]
    pub fn replace_all_uses(self, ir: &mut Ir, replacement: impl Into<Item>) {
        let target = ir.encode(replacement.into());
        ir.relink_all(List::Operand, ir.value_data(self).first_use, target);
    }

    /// Whether it has been erased. This is the one question that an erased value answers.
    #[inline]
    #[track_caller]
    pub fn is_erased(self, ir: &Ir) -> bool {
        ir.check_owner(self.ir, "a value");
        ir.values[self.index].first_use == ERASED_VALUE
    }
}

/// Whether the byte may stand in the name of a value or block.
#[inline]
pub(crate) const fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.' | b'-' | 0x80..)
}

pub(crate) fn legal_name(context: &Context, name: &[u8]) -> Name {
    if name.iter().all(u8::is_ascii_digit) {
        return Name::EMPTY;
    }
    if !name[0].is_ascii_digit() && name.iter().all(|&byte| is_name_byte(byte)) && std::str::from_utf8(name).is_ok() {
        return context.name(name);
    }
    let prefix = if name[0].is_ascii_digit() { "_" } else { "" };
    let legal = String::from_utf8_lossy(name).replace(|c: char| c.is_ascii() && !is_name_byte(c as u8), "_");
    context.name(format!("{prefix}{legal}"))
}

impl Item {
    /// Its type.
    #[inline]
    #[track_caller]
    pub fn ty(self, ir: &Ir) -> Type {
        match self {
            Self::Value(value) => value.ty(ir),
            Self::Constant(constant) => constant.ty(ir),
        }
    }

    /// The value, if it is one.
    #[inline]
    pub fn as_value(self) -> Option<Value> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }

    /// The constant, if it is one.
    #[inline]
    pub fn as_constant(self) -> Option<Attribute> {
        if let Self::Constant(constant) = self { Some(constant) } else { None }
    }

    /// It as a Rust value, if it is such a constant.
    #[inline]
    pub fn constant<T: AttrValue>(self, context: &Context) -> Option<T> {
        self.as_constant()?.get(context)
    }

    /// The op whose result it is, if that is a `T`.
    #[inline]
    #[track_caller]
    pub fn defined_by<T: OpSet>(self, ir: &Ir) -> Option<T> {
        self.as_value()?.defining_op(ir)?.cast(ir)
    }

    /// Gives a constant that has no type the type `ty`.
    #[inline]
    pub(crate) fn or_typed(self, context: &Context, ty: Type) -> Item {
        match self {
            Self::Constant(constant) if ty != Type::NONE && constant.ty(context) == Type::NONE => {
                constant.with_type(context, ty).into()
            }
            _ => self,
        }
    }
}

impl From<Value> for Item {
    #[inline]
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl From<Attribute> for Item {
    #[inline]
    fn from(constant: Attribute) -> Self {
        Self::Constant(constant)
    }
}
