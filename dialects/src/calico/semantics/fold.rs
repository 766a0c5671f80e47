//! What calico's ops fold to. An op that would trap is left as it is.

use irloom::interfaces::{ConditionalBranch, Effect, Effects};
use irloom::prelude::*;
use smallvec::SmallVec;

use super::eval::{self, Bits, bits_of, constant_of};
use super::lanewise;
use crate::calico::ir::*;

fn is_undef(context: &Context, item: Item) -> bool {
    item.constant::<Undef>(context).is_some()
}

/// Which NaN an operation gives is the processor's choice.
fn unless_nan(context: &Context, bits: Bits, ty: Type) -> Option<Item> {
    float_width(context, ty)
        .is_none_or(|width| !eval::is_nan(bits, width))
        .then(|| constant_of(context, bits, ty).into())
}

fn binary(kind: BinaryKind, known: &Known<'_>) -> Option<Item> {
    use BinaryKind::*;
    let (lhs, rhs) = (known.at(0), known.at(1));
    if lhs != rhs && lhs.as_value().is_some() && rhs.as_value().is_some() {
        return None;
    }
    let ty = lhs.ty(known);
    let left = bits_of(known, lhs);
    let right = bits_of(known, rhs);
    let width = scalar_width(known, ty);

    if let Some((left, right)) = left.zip(right) {
        return unless_nan(known, eval::binary(kind, left, right, width).ok()?, ty);
    }
    let zero = Some(Bits::ZERO);
    let ones = Some(eval::truncate(Bits::MAX, width));
    let commutes = matches!(kind, Add | Mul | And | Or | Xor) && left.is_some();
    let (lhs, rhs, right) = if commutes { (rhs, lhs, left) } else { (lhs, rhs, right) };
    // An `i1` that is 1 is also -1, and the least `i1` divided by it traps.
    let is_one = right == Some(Bits::ONE) && (width > 1 || !matches!(kind, SDiv | SRem));
    match kind {
        Add | Sub | Or | Xor | Shl | LShr | AShr if right == zero => Some(lhs),
        Mul | SDiv | UDiv if is_one => Some(lhs),
        Mul | And if right == zero => Some(rhs),
        And if right == ones => Some(lhs),
        Or if right == ones => Some(rhs),
        And | Or if lhs == rhs => Some(lhs),
        Shl | LShr | AShr if left == zero => Some(lhs),
        Sub | Xor if lhs == rhs => Some(Constant::zero(known, ty).into()),
        SRem | URem if is_one => Some(Constant::zero(known, ty).into()),
        _ => None,
    }
}

fn cast(kind: CastKind, known: &Known<'_>, to: Type) -> Option<Item> {
    let (input, from) = (known.at(0), known.at(0).ty(known));
    let Item::Value(value) = input else {
        let bits = eval::cast(
            kind,
            bits_of(known, input).filter(|_| lanes(known, to).is_none())?,
            scalar_width(known, from),
            scalar_width(known, to),
        );
        return if kind == CastKind::Bitcast {
            Some(constant_of(known, bits, to).into())
        } else {
            unless_nan(known, bits, to)
        };
    };
    let inner = value.defining_op(known)?.cast::<Inst>(known)?;
    let undoes = match (inner.cast_kind()?, kind) {
        (CastKind::ZExt | CastKind::SExt, CastKind::Trunc) | (CastKind::Bitcast, CastKind::Bitcast) => true,
        (CastKind::PtrToInt, CastKind::IntToPtr) => from == Type::I64,
        (CastKind::IntToPtr, CastKind::PtrToInt) => to.int_width().is_some_and(|width| width <= 64),
        _ => false,
    };
    Some(inner.operand(known, 0)).filter(|original| undoes && original.ty(known) == to)
}

/// Folds an op on constant vectors.
#[inline]
fn by_lanes(known: &Known<'_>, op: Op) -> Option<Item> {
    lanes(known, known.at(0).as_constant()?.ty(known))?;
    lanewise::fold(known, op)
}

macro_rules! binary_folders {
    ($($op:ident)*) => {$(
        impl Fold for $op {
            fn fold(&self, known: &Known<'_>) -> Option<Item> {
                by_lanes(known, **self).or_else(|| binary(BinaryKind::$op, known))
            }
        }
    )*};
}

binary_folders!(Add Sub Mul SDiv UDiv SRem URem And Or Xor Shl LShr AShr FAdd FSub FMul FDiv FRem);

macro_rules! cast_folders {
    ($($op:ident)*) => {$(
        impl Fold for $op {
            fn fold(&self, known: &Known<'_>) -> Option<Item> {
                by_lanes(known, **self).or_else(|| cast(CastKind::$op, known, self.result.ty(known)))
            }
        }
    )*};
}

cast_folders!(Trunc ZExt SExt FpTrunc FpExt FpToSi FpToUi SiToFp UiToFp PtrToInt IntToPtr Bitcast);

macro_rules! folders {
    ($($op:ident: |$this:pat_param, $known:ident| $body:expr;)*) => {$(
        impl Fold for $op {
            fn fold(&self, $known: &Known<'_>) -> Option<Item> {
                let $this = *self;
                if let folded @ Some(_) = by_lanes($known, **self) {
                    return folded;
                }
                $body
            }
        }
    )*};
}

folders! {
    FNeg: |FNeg { input, result }, known| {
        let ty = result.ty(known);
        Some(constant_of(known, bits_of(known, known.get(input))? ^ Bits::ONE << (scalar_width(known, ty) - 1), ty).into())
    };
    ICmp: |ICmp { predicate, lhs, rhs, .. }, known| compare(known, predicate.get(known), known.get(lhs), known.get(rhs)).map(|holds| Attribute::bool(holds).into());
    FCmp: |FCmp { predicate, lhs, rhs, .. }, known| {
    let left = bits_of(known, known.get(lhs))?;
    let right = bits_of(known, known.get(rhs))?;
        Some(Attribute::bool(eval::compare_floats(predicate.get(known), left, right, scalar_width(known, lhs.ty(known)))).into())
    };
    Select: |Select { condition, if_true, if_false, .. }, known| match (known.constant::<bool>(condition), known.get(if_true), known.get(if_false)) {
        (Some(holds), if_true, if_false) => Some(if holds { if_true } else { if_false }),
        (_, Item::Constant(Attribute::TRUE), Item::Constant(Attribute::FALSE)) => Some(known.get(condition)),
        (_, if_true, if_false) => (if_true == if_false).then_some(if_true),
    };
    Freeze: |Freeze { input, result }, known| match known.get(input) {
        undefined if is_undef(known, undefined) => Some(Constant::zero(known, result.ty(known)).into()),
        input => bits_of(known, input).map(|_| input),
    };
    ExtractValue: |ExtractValue { aggregate, index, result }, known| member(known, known.get(aggregate), index.get(known), result.ty(known));
    Gep: |gep, known| match known.get(gep.base) {
        _ if gep.indices.count(known) > 0 => None,
        base if gep.offset.get(known) == 0 => Some(base),
        base => address(known, base).map(|start| {
            Address { offset: start.offset.wrapping_add(gep.offset.get(known)), ..start }.to_constant(known, base.ty(known)).into()
        }),
    };
    Math: |math, known| {
        let inputs = math.inputs.indices(known).map(|index| bits_of(known, known.at(index))).collect::<Option<SmallVec<[_; 3]>>>()?;
    let function = math.function.get(known);
    let input = known.at(0).ty(known);
    let ty = math.result.ty(known);
        let (bits, overflows) = eval::math(function, &inputs, scalar_width(known, input))?;
        if !function.reports_overflow() {
            return unless_nan(known, bits, ty);
        }
        Some(Attribute::new(known, AttributeKind::List(&[constant_of(known, bits, input), Attribute::bool(overflows)]), ty).into())
    };
    Load: |load, known| {
        let address = address(known, known.get(load.address)).filter(|address| address.relative_to.is_none() && load.is_plain(known))?;
        let (home, global) = load.resolve_symbol(known, address.base?.name())?;
        let global = global.cast::<Global>(home).filter(|global| global.constant.get(home) && !global.linkage.get(home).is_replaceable())?;
        part_at(known, global.value.get(home), address.offset.try_into().ok()?, load.result.ty(known)).map(Item::Constant)
    };
}

pub(crate) fn address(context: &Context, item: Item) -> Option<Address> {
    match Constant::of(context, item.as_constant()?)? {
        Constant::Address(address) => Some(address),
        Constant::Zero => Some(Address { base: None, offset: 0, relative_to: None }),
        _ => None,
    }
}

pub(crate) fn compare(context: &Ir, predicate: IntPredicate, lhs: Item, rhs: Item) -> Option<bool> {
    if lhs == rhs && !is_undef(context, lhs) && lanes(context, lhs.ty(context)).is_none() {
        return Some(eval::compare(predicate, Bits::ZERO, Bits::ZERO, 1));
    }
    match (bits_of(context, rhs)?, bits_of(context, lhs), predicate) {
        (right, Some(left), _) => Some(eval::compare(predicate, left, right, scalar_width(context, lhs.ty(context)))),
        (Bits::ZERO, _, IntPredicate::Ult | IntPredicate::Uge) => Some(predicate == IntPredicate::Uge),
        (Bits::ZERO, _, IntPredicate::Eq | IntPredicate::Ne) => {
            lhs.defined_by::<Alloca>(context).map(|_| predicate == IntPredicate::Ne)
        }
        _ => None,
    }
}

fn member(ir: &Ir, mut aggregate: Item, index: u64, ty: Type) -> Option<Item> {
    const MAX_STEPS: usize = 16;
    for _ in 0..MAX_STEPS {
        match aggregate.defined_by::<InsertValue>(ir) {
            Some(insert) if insert.index.get(ir) == index => return Some(insert.member.get(ir)),
            Some(insert) => aggregate = insert.aggregate.get(ir),
            None => break,
        }
    }
    let whole = aggregate.as_constant()?;
    Some(Item::Constant(match Constant::of(ir, whole)? {
        Constant::Aggregate(members) => *members.get(index as usize)?,
        Constant::Bytes(bytes) => Attribute::int(ir, *bytes.get(index as usize)?, ty),
        Constant::Zero => Constant::zero(ir, ty),
        _ => Undef.intern(ir, ty),
    }))
}

/// The part of a constant that begins at `offset` and has the type `wanted`, if there is one.
fn part_at(ir: &Ir, mut whole: Attribute, mut offset: u64, wanted: Type) -> Option<Attribute> {
    while offset != 0 || whole.ty(ir) != wanted {
        let ty = Some(whole.ty(ir)).filter(|&ty| lanes(ir, ty).is_none())?;
        let index = match ty.get::<Struct>(ir) {
            Some(record) => field_layouts(ir, record)
                .position(|(start, field)| (start..start + field.size).contains(&offset))?
                as u64,
            None => offset.checked_div(Layout::of(ir, member_type(ir, ty, 0)?).size)?,
        };
        offset -= member_offset(ir, ty, index)?;
        whole = member(ir, whole.into(), index, member_type(ir, ty, index)?)?.as_constant()?;
    }
    Some(whole)
}

impl ConditionalBranch for CondBranch {
    fn taken(&self, known: &Known<'_>) -> Option<usize> {
        known.constant::<bool>(self.condition).map(|holds| usize::from(!holds))
    }
}

impl ConditionalBranch for Switch {
    fn taken(&self, known: &Known<'_>) -> Option<usize> {
        let value = Item::Constant(constant_of(known, bits_of(known, known.get(self.value))?, self.value.ty(known)));
        Some(self.cases.iter(known).position(|case| case == value).map_or(0, |case| case + 1))
    }
}

impl Effects for Load {
    fn effect(&self, ir: &Ir) -> Effect {
        if self.is_plain(ir) { Effect::Removable } else { Effect::Unknown }
    }
}

macro_rules! divisions {
    ($($op:ident $is_signed:literal),*) => {$(
        impl Effects for $op {
            fn effect(&self, ir: &Ir) -> Effect {
                let width = scalar_width(ir, lane_type(ir, self.rhs.ty(ir)));
                let is_safe = |divisor| divisor != 0 && !($is_signed && eval::signed(divisor, width) == -1);
                let are_safe = || lanewise::numbers(ir, self.rhs.get(ir)).is_some_and(|all| all.into_iter().all(is_safe));
                if bits_of(ir, self.rhs.get(ir)).map_or_else(are_safe, is_safe) { Effect::None } else { Effect::MayTrap }
            }
        }
    )*};
}

divisions!(SDiv true, SRem true, UDiv false, URem false);
