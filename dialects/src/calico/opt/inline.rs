//! What the framework's inliner and symbol pruning need to know about calico.

use irloom::interfaces::{CallSite, Callable, Discardable};
use irloom::prelude::*;

use crate::calico::ir::*;

/// The arguments that a call copies, with their types.
pub(super) fn copied(passing: Vec<Passing>) -> impl Iterator<Item = (u32, Option<Type>)> {
    passing.into_iter().filter(|own| own.mode == PassingMode::Byval).map(|own| (own.index, own.pointee))
}

/// Whether the function's body can run in the frame of another call.
pub(super) fn can_share_frame(ir: &Ir, function: Func) -> bool {
    let entry = function.body.entry(ir);
    let needs_own_frame = |op: Op| match op.cast::<Inst>(ir) {
        Some(Inst::Label(_) | Inst::IndirectBranch(_) | Inst::StackSave(_) | Inst::StackRestore(_)) => true,
        Some(Inst::Alloca(alloca)) => {
            op.block(ir) != entry || alloca.size(ir).is_none_or(|size| size > MAX_INLINED_SLOT)
        }
        Some(Inst::FrameAddress(_) | Inst::ReturnAddress(_) | Inst::SetJump(_) | Inst::LongJump(_)) => true,
        Some(Inst::Call(call)) => call.musttail.get(ir) || call.may_return_twice(ir),
        _ => false,
    };
    let is_special = function.frame_pointer.get(ir)
        || function.returns_twice.get(ir)
        || function.linkage.get(ir).is_replaceable()
        || function.function_type(ir).is_none_or(|signature| signature.variadic);
    entry.is_some() && !is_special && !function.body.ops(ir).any(needs_own_frame)
}

impl Callable for Func {
    fn inlinable_body(&self, ir: &Ir) -> Option<Region> {
        (!self.noinline.get(ir) && can_share_frame(ir, *self)).then(|| self.body.region(ir))
    }
}

/// A larger buffer would stay on the stack for as long as the caller runs, and recursion multiplies that.
const MAX_INLINED_SLOT: u64 = 256;

impl CallSite for Call {
    fn inlinable_callee(&self, ir: &Ir) -> Option<Name> {
        let callee =
            self.callee.constant::<SymbolRef>(ir).filter(|_| !self.returns_twice.get(ir) && !self.musttail.get(ir))?;
        let is_large = |(_, ty): (u32, Option<Type>)| ty.is_none_or(|ty| Layout::of(ir, ty).size > MAX_INLINED_SLOT);
        if copied(self.passing.get(ir)).any(is_large) {
            return None;
        }
        if let (Some((home, target)), Some(caller)) = (self.target(ir), self.enclosing::<Func>(ir)) {
            // The copy must get all the care that the callee asks for.
            let cares = |function: Func| [function.nobuiltin, function.noredzone, function.null_pointer_is_valid];
            let is_lacking =
                cares(target).into_iter().zip(cares(caller)).any(|(asked, given)| asked.get(home) && !given.get(ir));
            let copies_alike = copied(target.passing.get(home)).eq(copied(self.passing.get(ir)));
            if is_lacking || !copies_alike || target.stack_protector.get(home) > caller.stack_protector.get(ir) {
                return None;
            }
        }
        Some(callee.name())
    }

    fn call_arguments(&self, ir: &Ir) -> Vec<Item> {
        self.arguments.iter(ir).collect()
    }

    /// The callee may change what it gets `byval`, so it gets a copy.
    fn pass_arguments(&self, b: &mut Builder<'_>, arguments: &mut [Item]) {
        let Some(entry) = self.parent_region(b).and_then(|region| region.entry(b)) else { return };
        for passing in self.passing.get(b).into_iter().filter(|own| own.mode == PassingMode::Byval) {
            let (Some(ty), Some(argument)) = (passing.pointee, arguments.get_mut(passing.index as usize)) else {
                continue;
            };
            let Layout { size, align, .. } = Layout::of(b, ty);
            let slot = Alloca::builder(b, ty).maybe_align(passing.align.filter(|&own| u64::from(own) > align)).build();
            let (start, size) = (InsertPoint::start_of(b, entry), Attribute::int(b, size, Type::I64));
            slot.move_to(b, start);
            MemCopy::build(b, slot.address, *argument, size);
            *argument = slot.address.value(b).into();
        }
    }

    /// A slot that is only passed to inlined callees can be kept in registers.
    fn is_promising(&self, ir: &Ir) -> bool {
        self.arguments.iter(ir).any(|argument| argument.defined_by::<Alloca>(ir).is_some())
            || copied(self.passing.get(ir)).next().is_some()
    }

    fn build_jump(&self, builder: &mut Builder<'_>, target: Block) -> bool {
        Branch::build(builder, target);
        true
    }

    /// The callee's slots go to the caller's entry, or a loop around the call would pile them up.
    fn finish_inlining(&self, ir: &mut Ir, copies: &[Op]) {
        let Some(entry) = self.parent_region(ir).and_then(|region| region.entry(ir)) else { return };
        for &copy in copies.iter().rev() {
            if copy.is::<Alloca>(ir) {
                copy.move_to(ir, InsertPoint::start_of(ir, entry));
            }
        }
    }
}

impl Discardable for Func {
    fn is_discardable(&self, ir: &Ir) -> bool {
        self.body.entry(ir).is_none() || self.linkage.get(ir).is_local() && !self.used.get(ir)
    }
}

impl Discardable for Global {
    fn is_discardable(&self, ir: &Ir) -> bool {
        self.linkage.get(ir).is_local() && !self.used.get(ir)
    }
}

impl Discardable for Alias {
    fn is_discardable(&self, ir: &Ir) -> bool {
        self.linkage.get(ir).is_local() && !self.used.get(ir)
    }
}

impl Discardable for ExternGlobal {
    fn is_discardable(&self, _: &Ir) -> bool {
        true
    }
}
