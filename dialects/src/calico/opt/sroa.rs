//! Splits a stack slot whose address goes nowhere into one slot for each scalar in it, for mem2reg.

use std::collections::BTreeMap;
use std::ops::Range;

use irloom::prelude::*;

use crate::calico::ir::*;
use crate::calico::semantics::eval::{Bits, constant_of, width_of};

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

fn plan(ir: &Ir, accesses: &[Access]) -> Option<Pieces> {
    let mut pieces = Pieces::new();
    let mut copies = hashbrown::HashSet::new();
    for (Access { bytes, .. }, ty) in accesses.iter().filter_map(|access| Some((access, scalar_type(ir, access.op)?))) {
        let &mut (end, known) = pieces.entry(bytes.start).or_insert((bytes.end, ty));
        if end != bytes.end || !is_word(ir, ty) || !is_word(ir, known) {
            return None;
        }
    }
    let blocks = || accesses.iter().filter(|access| scalar_type(ir, access.op).is_none());
    for Access { op, bytes, .. } in blocks() {
        // A copy within the slot would have both its ends rewritten.
        if !copies.insert(**op) || bytes.end - bytes.start > 8 * MAX_PIECES_PER_COPY as u64 {
            return None;
        }
        let mut at = bytes.start;
        while at < bytes.end {
            let gap = pieces.range(at..).next().map_or(bytes.end, |(&next, _)| next.min(bytes.end)) - at;
            let length = 1 << gap.clamp(1, 8).ilog2();
            at = pieces.entry(at).or_insert((at + length, Type::int(length as u32 * 8))).0;
        }
    }
    let are_disjoint = pieces.values().zip(pieces.keys().skip(1)).all(|(&(end, _), &next)| end <= next);
    let is_tiled = |Access { bytes, .. }: &Access| {
        pieces.range(bytes.clone()).count() <= MAX_PIECES_PER_COPY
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
    let (accesses, geps) = accesses_of(ir, alloca)?;
    let mut slots = BTreeMap::new();
    for (start, (_, ty)) in plan(ir, &accesses)? {
        let slot = Alloca::build(&mut Builder::before(ir, *alloca), ty).address.value(ir);
        slot.inherit_name(ir, address);
        slots.insert(start, (slot, ty));
    }
    for access in accesses {
        let b = &mut Builder::before(ir, *access.op);
        for (start, &(slot, ty)) in slots.range(access.bytes.clone()) {
            rewrite(b, &access, (start - access.bytes.start) as i64, slot, ty);
        }
        access.op.erase(ir);
    }
    ir.erase(&[geps, vec![*alloca]].concat(), &[]);
    Some(())
}

/// Does to one piece what the access did to the bytes at `offset` in its range.
fn rewrite(b: &mut Builder<'_>, access: &Access, offset: i64, slot: Value, ty: Type) {
    let stored = match access.op {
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
            let piece = Load::build(b, slot, ty).result.value(b);
            let result = load.result(b, 0);
            let loaded = convert(b, piece.into(), result.ty(b));
            return result.replace_all_uses(b, loaded);
        }
    };
    Store::build(b, stored, slot);
}

/// The same bits as another type of that size.
fn convert(b: &mut Builder<'_>, item: Item, to: Type) -> Item {
    let (from, pointer) = (item.ty(b), Ptr.intern(b));
    let bits = Type::int(width_of(from));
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
