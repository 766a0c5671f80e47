//! The Rust traits through which the generic passes understand any dialect.
//!
//! An op lists them in `#[op(implements(...))]`, and [`Ir::ask`] finds them. To implement one of these and not list
//! it is an error at compile time.

use std::ops::{Deref, Range};

use crate::core::fields::Operand;
use crate::core::{
    AttrValue, Block, Builder, Diagnostic, Diagnostics, Ir, Item, Name, Op, Region, Trait, TypeConstraint,
};

/// What running an op does, from the least to the most. See [`Op::effect`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Effect {
    /// Nothing: it may be removed, merged or moved.
    None,
    /// Nothing, where it is defined at all, as for a division in MLIR. It may be removed or merged, but not moved.
    Partial,
    /// It reads memory. It may be removed, or merged with an equal op if nothing can have written in between.
    Reads,
    /// It may stop the program. It may be merged with an equal op before it, but not removed or moved.
    MayTrap,
    /// It may be removed if unused, but not merged or moved: it reads memory, or makes something new.
    Removable,
    /// Anything.
    Unknown,
}

impl Effect {
    /// What may be done with an op that has both.
    #[must_use]
    pub fn and(self, other: Effect) -> Effect {
        match (self, other) {
            _ if self == other => self,
            (Self::None, either) | (either, Self::None) | (Self::Partial, either) | (either, Self::Partial) => either,
            (Self::Reads, Self::Removable) | (Self::Removable, Self::Reads) => Self::Removable,
            _ => Self::Unknown,
        }
    }
}

/// An op whose effect depends on its operands or attributes. Otherwise [`Trait::Pure`] or [`Trait::Removable`] will do.
pub trait Effects {
    /// What running it does.
    fn effect(&self, ir: &Ir) -> Effect;
}

impl Op {
    /// What running it does, with all that it holds. An unregistered op's effect is unknown.
    #[inline]
    #[track_caller]
    pub fn effect(self, ir: &Ir) -> Effect {
        match self.definition(ir) {
            Some(definition) if definition.has(Trait::Terminator) => Effect::Unknown,
            Some(definition) if definition.has(Trait::Pure) => Effect::None,
            Some(definition) if definition.has(Trait::Removable) => Effect::Removable,
            Some(definition) if definition.has(Trait::EffectsOfRegions) => self.effect_of_regions(ir),
            _ => ir.ask::<dyn Effects, _>(self, |op| op.effect(ir)).unwrap_or(Effect::Unknown),
        }
    }

    /// The effects of all that it holds, together. A terminator that only passes control on has none.
    #[track_caller]
    pub fn effect_of_regions(self, ir: &Ir) -> Effect {
        let (mut effect, mut cursor) = (Effect::None, self.cursor());
        cursor.next(ir);
        while effect != Effect::Unknown
            && let Some(op) = cursor.next(ir)
        {
            let passes_control = op.has(ir, Trait::Terminator) && !op.has(ir, Trait::Return);
            if op.successors(ir).len() > 0 {
                // Branches can make a loop that never ends.
                effect = effect.and(Effect::MayTrap);
            } else if !passes_control && !op.has(ir, Trait::EffectsOfRegions) && !op.has(ir, Trait::Metadata) {
                effect = effect.and(op.effect(ir));
                cursor.skip_regions();
            }
        }
        effect
    }

    /// Whether erasing it, were its results unused, would change nothing.
    #[inline]
    #[track_caller]
    pub fn is_removable(self, ir: &Ir) -> bool {
        matches!(self.effect(ir), Effect::None | Effect::Partial | Effect::Reads | Effect::Removable)
            && self.definition(ir).is_some_and(|definition| !definition.is_symbol())
    }
}

/// An op's operands as a folder should see them: constant propagation may know more than the IR says.
///
/// It dereferences to the IR.
#[derive(Clone, Copy, Debug)]
pub struct Known<'a> {
    ir: &'a Ir,
    op: Op,
    assumed: Option<&'a [Item]>,
}

impl<'a> Known<'a> {
    /// The operands as they are.
    pub fn actual(ir: &'a Ir, op: Op) -> Self {
        Self { ir, op, assumed: None }
    }

    /// As if the op had these operands.
    pub fn assuming(ir: &'a Ir, op: Op, operands: &'a [Item]) -> Self {
        Self { ir, op, assumed: Some(operands) }
    }

    /// The op whose operands these are.
    pub fn op(&self) -> Op {
        self.op
    }

    /// The operand with this index. The result of an op with [`Trait::Constant`] is given as that constant.
    #[inline]
    #[track_caller]
    pub fn at(&self, index: usize) -> Item {
        self.assumed.map_or_else(|| self.op.operand(self.ir, index).folded(self.ir), |operands| operands[index])
    }

    /// The item of one of the op's fields.
    #[inline]
    #[track_caller]
    pub fn get<C: TypeConstraint>(&self, field: Operand<C>) -> Item {
        self.at(field.index(self.ir))
    }

    /// That item as a Rust value, if it is such a constant.
    #[inline]
    #[track_caller]
    pub fn constant<T: AttrValue>(&self, field: Operand<impl TypeConstraint>) -> Option<T> {
        self.get(field).constant(self.ir)
    }
}

impl Deref for Known<'_> {
    type Target = Ir;

    #[inline]
    fn deref(&self) -> &Ir {
        self.ir
    }
}

/// An op of one result that may equal a constant, or a value that exists already.
///
/// ```
/// # use irloom::prelude::*;
/// #[derive(Operation, Clone, Copy)]
/// #[op(name = "toy.neg", is(Pure), implements(Fold))]
/// struct Neg {
///     input: Operand<I64>,
///     result: Output<I64>,
/// }
///
/// impl Fold for Neg {
///     fn fold(&self, known: &Known<'_>) -> Option<Item> {
///         Some(Attribute::int(known, known.constant::<i64>(self.input)?.wrapping_neg(), Type::I64).into())
///     }
/// }
///
/// let mut ir = Ir::new(&Context::new(Registry::new()));
/// let op = *Neg::build(&mut Builder::detached(&mut ir), 7);
/// let folded = ir.interface::<dyn Fold>(op).and_then(|fold| fold.fold(&Known::actual(&ir, op)));
/// assert_eq!(folded.and_then(|item| item.constant::<i64>(&ir)), Some(-7));
/// ```
pub trait Fold {
    /// That item, which must have the result's type. A constant without a type gets it.
    fn fold(&self, known: &Known<'_>) -> Option<Item>;
}

impl Known<'_> {
    /// What the op's folder gives, with the result's type; or the fault, if the folder gives something that cannot be that.
    pub(crate) fn fold(&self) -> Result<Option<Item>, Diagnostic> {
        let Self { ir, op, .. } = *self;
        let Some(item) = ir.ask::<dyn Fold, _>(op, |folder| folder.fold(self)).flatten() else { return Ok(None) };
        let wanted = op.result(ir, 0).ty(ir);
        let item = item.or_typed(ir, wanted);
        let given = match item {
            Item::Constant(constant) if constant.ty(ir) != wanted || !constant.suits_its_type(ir) => {
                format!("`{}`", constant.display(ir))
            }
            Item::Value(value) if value.ty(ir) != wanted => format!("a value of type `{}`", value.ty(ir).display(ir)),
            _ => return Ok(Some(item)),
        };
        let message = format!("the folder of `{}` gave {given}, which is no `{}`", op.name(ir), wanted.display(ir));
        Err(Diagnostic::error(op.location(ir), message))
    }
}

/// A terminator whose operands may settle which way it goes.
pub trait ConditionalBranch {
    /// The index of the one successor that it can take.
    fn taken(&self, known: &Known<'_>) -> Option<usize>;
}

/// One way that control can take into, between or out of the regions of a [`RegionBranch`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RegionEdge {
    /// The region that is entered; `None` when the op is left.
    pub target: Option<Region>,
    /// The operands that go along, of the op or terminator that control comes from.
    pub operands: Range<usize>,
    /// They become the target's arguments, or the op's results, from this one on. Those before it may be anything.
    pub first_input: usize,
}

impl RegionEdge {
    /// Into `region`, whose arguments from `first_input` on are given by `operands`.
    pub fn enter(region: Region, operands: Range<usize>, first_input: usize) -> Self {
        Self { target: Some(region), operands, first_input }
    }

    /// Out of the op, whose results are `operands`.
    pub fn leave(operands: Range<usize>) -> Self {
        Self { target: None, operands, first_input: 0 }
    }
}

/// An op whose regions run one after another and hand values on, as those of an `if` or a `for` do.
pub trait RegionBranch {
    /// Where control may go from [`Known::op`]: this op itself as it is entered, or a terminator that leaves one of its
    /// regions. If `known` settles the way, give that one alone.
    fn edges(&self, known: &Known<'_>) -> Vec<RegionEdge>;
}

/// An op that runs regions again and again. What does not change from round to round may be moved before it.
pub trait Loop {
    /// Those regions.
    fn repeated_regions(&self, ir: &Ir) -> Vec<Region>;
}

/// A symbol that may be erased when nothing refers to it.
pub trait Discardable {
    /// Whether nothing outside the IR can name it.
    fn is_discardable(&self, ir: &Ir) -> bool;
}

/// A symbol that can be inlined. Its entry block's arguments are its parameters, and it leaves by ops
/// that have [`Trait::Return`].
pub trait Callable {
    /// Its body, unless it has none or must not be inlined.
    fn inlinable_body(&self, ir: &Ir) -> Option<Region>;
}

/// An op that calls a [`Callable`]. Its results are what that returns.
pub trait CallSite {
    /// The callee's name, unless it is not known or this call must stay.
    fn inlinable_callee(&self, ir: &Ir) -> Option<Name>;

    /// What the callee's parameters become.
    fn call_arguments(&self, ir: &Ir) -> Vec<Item>;

    /// Inserts what the call itself would do to its arguments, such as copying one, and puts the outcomes in their places.
    fn pass_arguments(&self, _builder: &mut Builder<'_>, _arguments: &mut [Item]) {}

    /// Whether much of the callee is likely to fold away here. It may then be three times as large.
    fn is_promising(&self, _ir: &Ir) -> bool {
        false
    }

    /// Inserts the dialect's plain branch, and returns whether it has one. Without it, only bodies of one block are inlined.
    fn build_jump(&self, _builder: &mut Builder<'_>, _target: Block) -> bool {
        false
    }

    /// Inserts the dialect's branch that passes arguments, and returns whether it has one. With it, what a callee returns
    /// becomes a block's arguments and not phis.
    fn build_jump_with_arguments(&self, _builder: &mut Builder<'_>, _target: Block, _arguments: &[Item]) -> bool {
        false
    }

    /// Whether this op of the callee may be copied to where the call stands. If one may not, the call stays.
    fn may_inline(&self, _ir: &Ir, _op: Op) -> bool {
        true
    }

    /// Adjusts the copies of the callee's ops, which now stand in the call's region.
    fn finish_inlining(&self, _ir: &mut Ir, _copies: &[Op]) {}
}

/// How a top-level op takes in another input, if appending its ops will not do.
pub trait Merge {
    /// Moves what `other` holds into this op. `other` is a detached op of the same kind, and is erased afterwards.
    fn merge(&self, ir: &mut Ir, other: Op) -> Result<(), Diagnostics>;
}

/// An op that an interpreter of another dialect can run, such as calico's.
pub trait Interpret {
    /// One constant for each result, given each operand as a constant; or why the op faults.
    fn interpret(
        &self,
        ir: &Ir,
        operands: &[crate::core::Attribute],
    ) -> Result<Vec<crate::core::Attribute>, Diagnostic>;
}
