//! The ops that read and write elements.

use irloom::builtin::MemRef;
use irloom::interfaces::{Effect, Effects};
use irloom::prelude::*;

use super::super::common::regions::{argument_types, ending, only_block, operand_types, same_types};
use super::super::common::{Number, RankedMemRef, is_float, shapes_agree};
use super::super::scalar::{FloatOp, IntOp, Meaning};
use super::casts::look_through_cast;
use super::shape::{Alignment, check_alignment, check_indices, check_same_element, memref};

/// The element at some indices.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "memref.load", implements(Effects), infer = |op, ir| Some(op.memref.ty(ir).element(ir)), verify = Self::check)]
#[op(patterns(look_through_cast))]
#[syntax("$memref`[`$indices`]` attr-dict : type($memref)")]
pub struct Load {
    pub memref: Operand<RankedMemRef>,
    pub indices: Variadic<Index>,
    /// It is not worth keeping in the cache.
    pub nontemporal: Attr<Option<bool>>,
    pub alignment: Attr<Option<Alignment>>,
    pub result: Output<Any>,
}

impl Load {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        check_alignment(self.alignment.get(ir))?;
        check_indices(ir, self.memref.ty(ir), self.indices.count(ir))
    }
}

impl Effects for Load {
    fn effect(&self, _: &Ir) -> Effect {
        Effect::Reads
    }
}

/// Sets the element at some indices.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "memref.store", verify = Self::check, patterns(look_through_cast))]
#[syntax("$value, $memref`[`$indices`]` attr-dict : type($memref)")]
pub struct Store {
    pub value: Operand<Any>,
    pub memref: Operand<RankedMemRef>,
    pub indices: Variadic<Index>,
    /// It is not worth keeping in the cache.
    pub nontemporal: Attr<Option<bool>>,
    pub alignment: Attr<Option<Alignment>>,
}

impl Store {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        check_alignment(self.alignment.get(ir))?;
        check_element(ir, self.value.ty(ir), self.memref.ty(ir))?;
        check_indices(ir, self.memref.ty(ir), self.indices.count(ir))
    }
}

fn check_element(context: &Context, value: Type, memref: Type) -> Result<(), Diagnostic> {
    ensure!(value == memref.element(context), "`{}` cannot hold `{}`", memref.display(context), value.display(context));
    Ok(())
}

/// Copies each element. The layouts may differ.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "memref.copy", verify = Self::check, patterns(erase_copy_to_itself))]
#[syntax("$source, $target attr-dict : type($source) to type($target)")]
pub struct CopyOp {
    pub source: Operand<MemRef>,
    pub target: Operand<MemRef>,
}

impl CopyOp {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let (source, target) = (memref(ir, self.source.ty(ir))?, memref(ir, self.target.ty(ir))?);
        ensure!(
            shapes_agree(source.shape.as_deref(), target.shape.as_deref()),
            "the source and the target must have the same shape"
        );
        check_same_element(ir, source, target)
    }
}

fn erase_copy_to_itself(op: CopyOp, rw: &mut Rewriter<'_>) -> Option<()> {
    (op.source.get(rw) == op.target.get(rw)).then(|| rw.erase_root())
}

/// How an atomic update combines the old element with its operand: as the op of `arith` with a like name does.
#[derive(Attribute, Clone, Copy, Debug, PartialEq, Eq)]
#[attribute(name = "memref.atomic_kind", integer = I64)]
pub enum AtomicKind {
    Addf,
    Addi,
    Andi,
    /// The operand replaces the element.
    Assign,
    Maximumf,
    Maxnumf,
    Maxs,
    Maxu,
    Minimumf,
    Minnumf,
    Mins,
    Minu,
    Mulf,
    Muli,
    Ori,
    Xori,
}

impl AtomicKind {
    /// The function of the old element and the operand; `None` for `assign`.
    pub fn meaning(self) -> Option<Meaning> {
        use Meaning::{Float, Int};
        Some(match self {
            Self::Assign => return None,
            Self::Addf => Float(FloatOp::Add),
            Self::Mulf => Float(FloatOp::Mul),
            Self::Maximumf => Float(FloatOp::Maximum),
            Self::Maxnumf => Float(FloatOp::MaxNum),
            Self::Minimumf => Float(FloatOp::Minimum),
            Self::Minnumf => Float(FloatOp::MinNum),
            Self::Addi => Int(IntOp::Add),
            Self::Muli => Int(IntOp::Mul),
            Self::Andi => Int(IntOp::And),
            Self::Ori => Int(IntOp::Or),
            Self::Xori => Int(IntOp::Xor),
            Self::Maxs => Int(IntOp::MaxS),
            Self::Maxu => Int(IntOp::MaxU),
            Self::Mins => Int(IntOp::MinS),
            Self::Minu => Int(IntOp::MinU),
        })
    }
}

/// Updates an element in one step that no other thread can come between, and gives what it was.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "memref.atomic_rmw", same_type(value, result), verify = Self::check)]
#[syntax("$kind $value, $memref`[`$indices`]` attr-dict : (type($value), type($memref)) -> type($result)")]
pub struct AtomicRmw {
    pub kind: Attr<AtomicKind>,
    pub value: Operand<Number>,
    pub memref: Operand<RankedMemRef>,
    pub indices: Variadic<Index>,
    pub result: Output<Number>,
}

impl AtomicRmw {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        check_element(ir, self.value.ty(ir), self.memref.ty(ir))?;
        check_indices(ir, self.memref.ty(ir), self.indices.count(ir))?;
        match (self.kind.get(ir).meaning(), is_float(ir, self.value.ty(ir))) {
            (Some(Meaning::Float(_)), false) => Err("this kind of update is for floats".into()),
            (Some(Meaning::Int(_)), true) => Err("this kind of update is for integers".into()),
            _ => Ok(()),
        }
    }
}

/// Updates an element in one step to what the region makes of it, and gives what it was.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "memref.generic_atomic_rmw", infer = |op, ir| Some(op.memref.ty(ir).element(ir)), verify = Self::check)]
#[syntax("$memref`[`$indices`]` : type($memref) $body attr-dict")]
pub struct GenericAtomicRmw {
    pub memref: Operand<RankedMemRef>,
    pub indices: Variadic<Index>,
    pub result: Output<Number>,
    pub body: Body,
}

impl GenericAtomicRmw {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        check_indices(ir, self.memref.ty(ir), self.indices.count(ir))?;
        let (block, element) =
            (only_block(ir, self.body.region(ir), "its region")?, ("the element is", [self.result.ty(ir)].into_iter()));
        same_types(ir, ("its region takes", argument_types(ir, block)), element.clone())?;
        let last = ending::<AtomicYield>(ir, block, "its region")?;
        same_types(ir, ("its region gives", operand_types(ir, *last)), element)
            .map_err(|fault| fault.with_note(last.location(ir), "the region ends here"))?;
        let has_effects = |op: &Op| {
            *op != *last && !op.has(ir, Trait::Metadata) && !matches!(op.effect(ir), Effect::None | Effect::Partial)
        };
        let Some(culprit) = block.ops(ir).find(has_effects) else { return Ok(()) };
        Err(Diagnostic::from("the ops in its region cannot have effects")
            .with_note(culprit.location(ir), "this one may"))
    }
}

/// Gives the new element of a `memref.generic_atomic_rmw`.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "memref.atomic_yield", is(Terminator), inside(GenericAtomicRmw))]
#[syntax("$value attr-dict : type($value)")]
pub struct AtomicYield {
    pub value: Operand<Any>,
}
