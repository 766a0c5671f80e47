//! Erasing anything, and then mending what referred to it.

use std::collections::{HashMap, HashSet};

use irloom::builtin::UnrealizedCast;
use irloom::{Attribute, AttributeKind, Block, Builder, InsertPoint, Ir, Item, Name, Op, OpParts, Trait, Type};
use irloom::{TypeKind, Value};

use super::control_flow::{self, Rerouted};

/// How many ops back to look for a value of the same type.
const LOOK_BACK: usize = 64;

/// The plainest constant of each type that the input uses as an operand.
pub(in crate::reduce) struct Constants {
    by_type: HashMap<Type, Attribute>,
    /// IR without constant operands may be for MLIR, which cannot read them.
    are_allowed: bool,
}

impl Constants {
    pub(in crate::reduce) fn of(ir: &Ir) -> Constants {
        let mut by_type = HashMap::new();
        let mut seen = HashSet::new();
        let operands = ir.root().walk(ir).flat_map(|op| op.operands(ir)).filter_map(Item::as_constant);
        for constant in operands.filter(|&constant| seen.insert(constant) && !mentions_symbol(ir, constant)) {
            let known: &mut Attribute = by_type.entry(constant.ty(ir)).or_insert(constant);
            if constant.display(ir).len() < known.display(ir).len() {
                *known = constant;
            }
        }
        Constants { by_type, are_allowed: !seen.is_empty() }
    }
}

pub(super) fn mentions_symbol(ir: &Ir, constant: Attribute) -> bool {
    matches!(constant.kind(ir), AttributeKind::Symbol(..)) || constant.children(ir).any(|own| mentions_symbol(ir, own))
}

/// What is preferred in the place of a value that goes.
#[derive(Clone, Copy)]
pub(super) enum StandIn {
    Number(u8),
    Value,
}

/// A place in a block: before an op, or at the end.
#[derive(Clone, Copy)]
pub(super) struct Place(pub(super) Block, pub(super) Option<Op>);

impl Place {
    pub(super) fn before(ir: &Ir, op: Op) -> Place {
        Place(op.block(ir).expect("the root is never edited"), Some(op))
    }
}

pub(super) struct Editor<'c> {
    pub(super) ir: Ir,
    pub(super) rerouted: Rerouted,
    constants: &'c Constants,
    stand_in: StandIn,
    /// The symbols that were erased, and whose users are still there.
    lost_symbols: HashSet<Name>,
    casts: Vec<Op>,
}

impl<'c> Editor<'c> {
    pub(super) fn new(ir: Ir, constants: &'c Constants, stand_in: StandIn) -> Self {
        Self { ir, rerouted: Rerouted::default(), constants, stand_in, lost_symbols: HashSet::new(), casts: Vec::new() }
    }

    pub(super) fn constant(&self, ty: Type) -> Option<Item> {
        let number = if let StandIn::Number(number) = self.stand_in { number } else { 0 };
        let constant = match ty.kind(&self.ir) {
            _ if !self.constants.are_allowed => None,
            TypeKind::Int(1..=128, _) | TypeKind::Index => Some(Attribute::int(&self.ir, number, ty)),
            TypeKind::F32 | TypeKind::F64 => Some(Attribute::float(&self.ir, number.into(), ty)),
            _ => self.constants.by_type.get(&ty).copied(),
        };
        constant.map(Item::Constant)
    }

    /// A value of this type that can be used at `place`: an operand there, or one defined shortly before.
    fn earlier_value(&self, ty: Type, Place(block, op): Place, besides: Option<Value>) -> Option<Item> {
        let ir = &self.ir;
        let operands = op.filter(|op| !op.is_phi(ir)).into_iter().flat_map(|op| op.operands(ir));
        let last = op.map_or_else(|| block.last_op(ir), |op| op.previous(ir));
        let results = std::iter::successors(last, |op| op.previous(ir)).take(LOOK_BACK).flat_map(|op| op.results(ir));
        let entry = block.parent_region(ir).and_then(|region| region.entry(ir));
        let arguments = [block].into_iter().chain(entry).flat_map(|block| block.arguments(ir));
        let mut values = operands.filter_map(Item::as_value).chain(results).chain(arguments);
        let is_own = |value: Value| op.is_some() && value.defining_op(ir) == op;
        values.find(|&value| value.ty(ir) == ty && Some(value) != besides && !is_own(value)).map(Item::Value)
    }

    /// A stand-in that needs no new op.
    pub(super) fn existing_stand_in(&self, ty: Type, place: Place, besides: Option<Value>) -> Option<Item> {
        match self.stand_in {
            StandIn::Number(_) => self.constant(ty).or_else(|| self.earlier_value(ty, place, besides)),
            StandIn::Value => self.earlier_value(ty, place, besides).or_else(|| self.constant(ty)),
        }
    }

    /// An item of this type that can be used from `place` on. The last resort is a cast from nothing.
    pub(super) fn stand_in(&mut self, ty: Type, place: Place, besides: Option<Value>) -> Item {
        self.existing_stand_in(ty, place, besides).unwrap_or_else(|| {
            let point = match place.1 {
                Some(op) if op.is_phi(&self.ir) => place.0.after_phis(&self.ir),
                Some(op) => InsertPoint::Before(op),
                None => InsertPoint::End(place.0),
            };
            let mut parts = OpParts::new(self.ir.name("builtin.unrealized_conversion_cast"));
            parts.results.push(ty);
            let cast = self.ir.create_from_parts(&parts);
            self.casts.push(Builder::new(&mut self.ir, point).insert(cast));
            Item::Value(cast.result(&self.ir, 0))
        })
    }

    /// Gives the users of `value` a stand-in from `place`.
    pub(super) fn release(&mut self, value: Value, place: Place) {
        if value.is_used(&self.ir) {
            let item = self.stand_in(value.ty(&self.ir), place, Some(value));
            value.replace_all_uses(&mut self.ir, item);
        }
    }

    pub(super) fn erase(&mut self, op: Op) {
        let place = Place::before(&self.ir, op);
        for result in op.results(&self.ir) {
            self.release(result, place);
        }
        self.note_symbols(op);
        op.erase(&mut self.ir);
    }

    /// Erases blocks that nothing else branches to, and whose values nothing else uses.
    pub(super) fn erase_blocks(&mut self, blocks: &[Block]) {
        let ops: Vec<Op> = blocks.iter().flat_map(|block| block.ops(&self.ir)).collect();
        for op in ops {
            self.note_symbols(op);
        }
        self.ir.erase(&[], blocks);
    }

    fn note_symbols(&mut self, op: Op) {
        self.lost_symbols.extend(op.walk(&self.ir).filter_map(|inner| inner.symbol_name(&self.ir)));
    }

    pub(super) fn finish(mut self) -> Ir {
        loop {
            control_flow::mend(&mut self);
            let lost = std::mem::take(&mut self.lost_symbols);
            if lost.is_empty() {
                break;
            }
            self.erase_users_of(&lost);
        }
        for cast in self.casts.into_iter().rev() {
            if !cast.is_erased(&self.ir) && cast.is::<UnrealizedCast>(&self.ir) && !cast.is_used(&self.ir) {
                cast.erase(&mut self.ir);
            }
        }
        self.ir
    }

    fn erase_users_of(&mut self, lost: &HashSet<Name>) {
        let ir = &self.ir;
        let dangles = |&op: &Op| {
            let mut dangles = false;
            op.for_each_symbol_reference(ir, |reference, kind| {
                let AttributeKind::Symbol(first, nested) = reference.kind(ir) else { return };
                let is_wanted = |found: Op| kind.is_none() || found.definition(ir) == kind;
                dangles |= lost.contains(&first) && !op.find_symbol(ir, first).is_some_and(is_wanted)
                    || nested.iter().any(|name| lost.contains(name));
            });
            dangles
        };
        let users: Vec<Op> = ir.root().walk(ir).skip(1).filter(dangles).collect();
        for op in users.into_iter().rev() {
            match is_terminator(&self.ir, op) {
                true => control_flow::leave_instead(self, op),
                false => self.erase(op),
            }
        }
    }
}

/// Whether it is known to end its block.
pub(super) fn is_terminator(ir: &Ir, op: Op) -> bool {
    op.has(ir, Trait::Terminator) || op.successors(ir).len() > 0
}
