//! Splits a stack slot whose address goes nowhere into one slot for each scalar in it, for mem2reg.

use std::collections::BTreeMap;
use std::ops::Range;

use irloom::prelude::*;

use crate::calico::ir::*;
use crate::calico::semantics::eval::{Bits, constant_of};

/// A block copy becomes a load and a store for each piece, which pays only for a few.
const MAX_PIECES_PER_COPY: usize = 8;

/// A use of the slot's bytes.
struct Access {
    op: Inst,
    /// The operand that points into the slot.
    index: usize,
    bytes: Range<u64>,
}

/// Each piece's end and type, by its start.
type Pieces = BTreeMap<u64, (u64, Type)>;

pub(super) fn run(ir: &mut Ir, body: Region) -> usize {
    let allocas: Vec<Alloca> =
        body.entry(ir).into_iter().flat_map(|entry| entry.ops(ir)).filter_map(|op| op.cast(ir)).collect();
    allocas.into_iter().filter(|&alloca| split(ir, alloca).is_some()).count()
}

fn scalar_type(ir: &Ir, op: Inst) -> Option<Type> {
    match op {
        Inst::Load(load) => Some(load.result.ty(ir)),
        Inst::Store(store) => Some(store.value.ty(ir)),
        _ => None,
    }
}

/// Every access, and the `gep`s that lead to them. `None` if the address is used in any other way.
fn accesses_of(ir: &Ir, alloca: Alloca) -> Option<(Vec<Access>, Vec<Op>)> {
    let size = alloca.size(ir)?;
    let mut accesses = Vec::new();
    let mut geps = Vec::new();
    let mut pending: smallvec::SmallVec<[_; 4]> = smallvec::smallvec![(alloca.address.value(ir), 0i64)];
    while let Some((address, offset)) = pending.pop() {
        for found in address.uses(ir) {
            let op = found.op.cast::<Inst>(ir)?;
            let length = match op {
                Inst::Gep(gep) if gep.indices.count(ir) == 0 => {
                    geps.push(*gep);
                    pending.push((gep.result.value(ir), offset.checked_add(gep.offset.get(ir))?));
                    continue;
                }
                Inst::Load(load) if load.is_plain(ir) => Layout::of(ir, load.result.ty(ir)).stored,
                Inst::Store(store) if store.is_plain(ir) && found.index == store.address.index(ir) => {
                    Layout::of(ir, store.value.ty(ir)).stored
                }
                Inst::MemCopy(copy) if !copy.volatile.get(ir) => copy.length.constant(ir)?,
                Inst::MemSet(fill) if !fill.volatile.get(ir) && fill.byte.constant::<i8>(ir).is_some() => {
                    fill.length.constant(ir)?
                }
                _ => return None,
            };
            let start = u64::try_from(offset).ok()?;
            accesses.push(Access {
                op,
                index: found.index,
                bytes: start..start.checked_add(length).filter(|&end| start < end && end <= size)?,
            });
        }
    }
    Some((accesses, geps))
}

/// Whether a value of this type can be cast to any other such type of its size.
fn is_word(ir: &Ir, ty: Type) -> bool {
    ty.int_width().map_or_else(|| ty.is_float() || ty.is::<Ptr>(ir), |width| width % 8 == 0)
}

/// The float that begins `offset` bytes into a value of type `ty`, if there is one.
fn float_at(ir: &Ir, mut ty: Type, mut offset: u64) -> Option<Type> {
    const MAX_FIELDS: usize = 64;
    while !ty.is_float() {
        let (start, member) = match ty.get::<Struct>(ir) {
            Some(record) => {
                let starts = field_layouts(ir, record).map(|field| field.0).zip(record.fields.iter().copied());
                starts.take(MAX_FIELDS).take_while(|field| field.0 <= offset).last()?
            }
            None => {
                let element = member_type(ir, ty, 0)?;
                (offset - offset.checked_rem(Layout::of(ir, element).size)?, element)
            }
        };
        (ty, offset) = (member, offset - start);
    }
    (offset == 0).then_some(ty)
}

fn plan(ir: &Ir, whole: Type, accesses: &[Access]) -> Option<Pieces> {
    let mut pieces = Pieces::new();
    let mut copies = hashbrown::HashSet::new();
    let mut scalars =
        Vec::from_iter(accesses.iter().filter_map(|access| Some((access.bytes.clone(), scalar_type(ir, access.op)?))));
    scalars.sort_by_key(|(bytes, _)| bytes.start);
    for (bytes, ty) in scalars {
        if !is_word(ir, ty) {
            return None;
        }
        match pieces.last_entry().filter(|last| last.get().0 > bytes.start) {
            Some(last) if (*last.key()..last.get().0) == bytes => {}
            // Accesses that overlap, as to a union, share one integer.
            Some(mut last) => {
                let end = last.get().0.max(bytes.end);
                let length = Some(end - last.key()).filter(|&length| length <= 8)?;
                last.insert((end, Type::int(8 * length as u32)));
            }
            None => _ = pieces.insert(bytes.start, (bytes.end, ty)),
        }
    }
    let blocks = || accesses.iter().filter(|access| scalar_type(ir, access.op).is_none());
    for Access { op, bytes, .. } in blocks() {
        // A copy within the slot would have both its ends rewritten.
        if !copies.insert(**op) || bytes.end - bytes.start > 8 * MAX_PIECES_PER_COPY as u64 {
            return None;
        }
        let (mut at, is_short) = (bytes.start, bytes.end - bytes.start <= 4 * MAX_PIECES_PER_COPY as u64);
        while at < bytes.end {
            let gap = pieces.range(at..).next().map_or(bytes.end, |(&next, _)| next.min(bytes.end)) - at;
            // Floats that are only copied stay floats, as they are where the copies come from and go to.
            let float = if is_short { float_at(ir, whole, at) } else { None };
            let ty =
                float.filter(|&ty| Layout::of(ir, ty).size <= gap).unwrap_or(Type::int(8 << gap.clamp(1, 8).ilog2()));
            at = pieces.entry(at).or_insert((at + Layout::of(ir, ty).size, ty)).0;
        }
    }
    let are_disjoint = pieces.values().zip(pieces.keys().skip(1)).all(|(&(end, _), &next)| end <= next);
    let is_tiled = |Access { bytes, .. }: &Access| {
        pieces.contains_key(&bytes.start)
            && pieces.range(bytes.clone()).count() <= MAX_PIECES_PER_COPY
            && pieces.range(bytes.clone()).next_back().is_some_and(|(_, &(end, _))| end == bytes.end)
    };
    (are_disjoint && blocks().all(is_tiled)).then_some(pieces)
}

fn split(ir: &mut Ir, alloca: Alloca) -> Option<()> {
    let (address, whole) = (alloca.address.value(ir), alloca.ty.get(ir));
    let is_plain_access = |op: Op| op.cast(ir).and_then(|op| scalar_type(ir, op)) == Some(whole);
    if address.users(ir).all(is_plain_access) {
        return None;
    }
    let (mut accesses, mut geps) = accesses_of(ir, alloca)?;
    while accesses.iter().filter(|access| split_struct_access(ir, access.op).is_some()).count() > 0 {
        (accesses, geps) = accesses_of(ir, alloca)?;
    }
    let mut slots = BTreeMap::new();
    for (start, (_, ty)) in plan(ir, whole, &accesses)? {
        let slot = Alloca::build(&mut Builder::before(ir, *alloca), ty).address.value(ir);
        slot.inherit_name(ir, address);
        slots.insert(start, (slot, ty));
    }
    for access in accesses {
        let b = &mut Builder::before(ir, *access.op);
        let first = slots.range(..=access.bytes.start).next_back().map_or(0, |piece| *piece.0);
        for (&start, &(slot, ty)) in slots.range(first..access.bytes.end) {
            rewrite(b, &access, start as i64 - access.bytes.start as i64, slot, ty);
        }
        access.op.erase(ir);
    }
    ir.erase(&[geps, vec![*alloca]].concat(), &[]);
    Some(())
}

/// Makes a load or store of a small struct, or of two floats, one for each field. That is how clang passes a struct in registers.
fn split_struct_access(ir: &mut Ir, op: Inst) -> Option<()> {
    let ty = scalar_type(ir, op)?;
    let fields = if ty.is::<Float2>(ir) {
        vec![(Type::F32, 0), (Type::F32, 4)]
    } else {
        let is_plain = |&field: &Type| is_word(ir, field) || field.is::<Float2>(ir);
        let record = ty.get::<Struct>(ir).filter(|own| own.fields.len() <= 2 && own.fields.iter().all(is_plain))?;
        record.fields.iter().copied().zip(field_layouts(ir, record).map(|field| field.0)).collect()
    };
    let b = &mut Builder::before(ir, *op);
    let (address, mut whole) = match op {
        Inst::Store(store) => (store.address.get(b), store.value.get(b)),
        _ => (op.operand(b, 0), Undef.intern(b, ty).into()),
    };
    for (index, (field, offset)) in (0..).zip(fields) {
        let place = Gep::builder(b, address).offset(offset as i64).build();
        if let Inst::Store(_) = op {
            let member = ExtractValue::build(b, whole, index);
            Store::builder(b, member.result, place.result).align(1).build();
        } else {
            let member = Load::builder(b, place.result, field).align(1).build();
            whole = InsertValue::build(b, whole, index, member.result).result.value(b).into();
        }
    }
    if let Inst::Store(_) = op {
        op.erase(ir);
    } else {
        op.replace(ir, &[whole]);
    }
    Some(())
}

fn with_number(b: &mut Builder<'_>, kind: BinaryKind, item: Item, number: u64) -> Item {
    let number = Attribute::int(b, number, item.ty(b));
    kind.build(b, item, number.into()).into()
}

/// The integer in `slot`, with the bits from `shift` on replaced by those of `part`.
fn with_part(b: &mut Builder<'_>, slot: Value, ty: Type, shift: u64, part: Item) -> Item {
    let width = scalar_width(b, part.ty(b));
    let (old, bits) = (Load::build(b, slot, ty).result.value(b), convert(b, part, Type::int(width)));
    let kept = with_number(b, BinaryKind::And, old.into(), !(u64::MAX >> (64 - width) << shift));
    let wide = CastKind::ZExt.build(b, bits, ty);
    let placed = with_number(b, BinaryKind::Shl, wide.into(), shift);
    BinaryKind::Or.build(b, kept, placed).into()
}

/// Does to one piece what the access did to it. The piece begins `offset` bytes after the access, or before it.
fn rewrite(b: &mut Builder<'_>, access: &Access, offset: i64, slot: Value, ty: Type) {
    let is_part = access.bytes.end - access.bytes.start < Layout::of(b, ty).stored;
    let shift = 8 * offset.unsigned_abs();
    let stored = match access.op {
        Inst::Store(store) if is_part => with_part(b, slot, ty, shift, store.value.get(b)),
        Inst::Store(store) => convert(b, store.value.get(b), ty),
        Inst::MemSet(fill) => {
            constant_of(b, Bits::from_le_bytes([fill.byte.constant::<i8>(b).unwrap_or(0) as u8; 32]), ty).into()
        }
        Inst::MemCopy(copy) => {
            let base = copy.operand(b, 1 - access.index);
            let other =
                if offset == 0 { base } else { Gep::builder(b, base).offset(offset).build().result.value(b).into() };
            if access.index == copy.source.index(b) {
                let piece = Load::build(b, slot, ty);
                Store::builder(b, piece.result, other).align(1).build();
                return;
            }
            Load::builder(b, other, ty).align(1).build().result.value(b).into()
        }
        load => {
            let mut piece = Load::build(b, slot, ty).result.value(b).into();
            let result = load.result(b, 0);
            if is_part {
                let (lowered, narrow) =
                    (with_number(b, BinaryKind::LShr, piece, shift), Type::int(scalar_width(b, result.ty(b))));
                piece = CastKind::Trunc.build(b, lowered, narrow).into();
            }
            let loaded = convert(b, piece, result.ty(b));
            return result.replace_all_uses(b, loaded);
        }
    };
    Store::build(b, stored, slot);
}

/// The same bits as another type of that size.
fn convert(b: &mut Builder<'_>, item: Item, to: Type) -> Item {
    let (from, pointer) = (item.ty(b), Ptr.intern(b));
    let bits = Type::int(scalar_width(b, from));
    let steps = [
        (from == pointer).then_some((CastKind::PtrToInt, bits)),
        Some((CastKind::Bitcast, if to == pointer { bits } else { to })),
        Some((CastKind::IntToPtr, to)),
    ];
    steps
        .into_iter()
        .flatten()
        .filter(|_| from != to)
        .fold(item, |item, (kind, ty)| if item.ty(b) == ty { item } else { kind.build(b, item, ty).into() })
}
