//! What the framework's inliner and symbol pruning need to know about calico.

use irloom::interfaces::{CallSite, Callable, Discardable};
use irloom::prelude::*;

use crate::calico::ir::*;

fn has_byval(passing: &[Passing]) -> bool {
    passing.iter().any(|passing| passing.mode == PassingMode::Byval)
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
    entry.is_some()
        && !is_special
        && !has_byval(&function.passing.get(ir))
        && !function.body.ops(ir).any(needs_own_frame)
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
        let callee = self
            .callee
            .constant::<SymbolRef>(ir)
            .filter(|_| !self.returns_twice.get(ir) && !self.musttail.get(ir) && !has_byval(&self.passing.get(ir)))?;
        if let (Some((home, target)), Some(caller)) = (self.target(ir), self.enclosing::<Func>(ir)) {
            // The copy must get all the care that the callee asks for.
            let cares = |function: Func| [function.nobuiltin, function.noredzone, function.null_pointer_is_valid];
            let is_lacking =
                cares(target).into_iter().zip(cares(caller)).any(|(asked, given)| asked.get(home) && !given.get(ir));
            if is_lacking || target.stack_protector.get(home) > caller.stack_protector.get(ir) {
                return None;
            }
        }
        Some(callee.name())
    }

    fn call_arguments(&self, ir: &Ir) -> Vec<Item> {
        self.arguments.iter(ir).collect()
    }

    /// A slot that is only passed to inlined callees can be kept in registers.
    fn is_promising(&self, ir: &Ir) -> bool {
        self.arguments.iter(ir).any(|argument| argument.defined_by::<Alloca>(ir).is_some())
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
