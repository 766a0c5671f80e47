//! Calls and branches.

use irloom::interfaces::{CallSite, ConditionalBranch};
use irloom::prelude::*;
use irloom::syntax::{CustomSyntax, OpParser, OpPrinter};

use super::function::Func;
use super::patterns::Combine;
use crate::calico::ir::passing::{Extension, Passing, check_passing};
use crate::calico::ir::types::{FirstClass, FunctionType, Int, Ptr};

/// Calls a function by the C convention. As in C, the types here decide how, whatever the callee declares.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.call", implements(CallSite), patterns(Combine::combine), verify = Self::check)]
#[syntax(
    "$callee($arguments) [fixed $fixed] [passing($passing)] [returns $extension] $returns_twice $nobuiltin $musttail [: type($result)]"
)]
#[non_exhaustive]
pub struct Call {
    /// `@name`, or a function's address.
    pub callee: Operand<Ptr>,
    /// The arguments.
    pub arguments: Variadic<FirstClass>,
    /// For a variadic callee, how many of the arguments are for its fixed parameters.
    pub fixed: Attr<Option<u32>>,
    /// The arguments that are passed in a special way, in order.
    pub passing: Attr<Vec<Passing>>,
    /// How the callee widens a narrow result.
    pub extension: Attr<Option<Extension>>,
    /// It may return a second time, as `setjmp` does. The callee may say so instead.
    pub returns_twice: Flag,
    /// The callee is not taken for the C library's function of that name.
    pub nobuiltin: Flag,
    /// The callee takes the place of its caller on the stack. A [`Return`] of its result comes next.
    pub musttail: Flag,
    /// Absent for `void`.
    pub result: OptionalOutput<FirstClass>,
}

impl Call {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let count = self.arguments.count(ir);
        ensure!(
            self.fixed.get(ir).is_none_or(|fixed| fixed as usize <= count),
            "it has fewer arguments than fixed parameters"
        );
        if self.musttail.get(ir) {
            self.check_tail(ir)?;
        }
        let argument = |index: usize| (index < count).then(|| self.operand(ir, index + 1).ty(ir));
        check_passing(
            ir,
            &self.passing.get(ir),
            argument,
            self.extension.get(ir),
            self.result.value(ir).map(|result| result.ty(ir)),
        )
    }

    #[cold]
    fn check_tail(self, ir: &Ir) -> Result<(), Diagnostic> {
        let Some(caller) = self.enclosing::<Func>(ir) else { return Ok(()) };
        let types = || self.arguments.iter(ir).map(|argument| argument.ty(ir));
        let is_alike = |own: &FunctionType| types().eq(own.parameters.iter().copied());
        ensure!(caller.function_type(ir).is_none_or(is_alike), "a `musttail` call must have its caller's parameters");
        // A block that is still being built has no return yet, and is faulted for that.
        let next = std::iter::successors(self.next(ir), |op| op.next(ir)).find(|op| !op.has(ir, Trait::Metadata));
        let returns_result = |exit: Return| exit.value.get(ir) == self.result.value(ir).map(Item::Value);
        ensure!(
            next.is_none_or(|next| next.cast(ir).is_some_and(returns_result)),
            "a `calico.ret` of its result must follow a `musttail` call"
        );
        Ok(())
    }

    /// The function that a direct call names, with the IR to read it through; see [`Op::resolve_symbol`].
    pub fn target(self, ir: &Ir) -> Option<(&Ir, Func)> {
        let (home, symbol) = self.resolve_symbol(ir, self.callee.constant::<SymbolRef>(ir)?.name())?;
        Some((home, symbol.cast(home)?))
    }

    /// Whether it calls one of these functions of the C library, and may be taken to do what the standard says.
    pub(crate) fn calls_library(self, ir: &Ir, names: &[&str]) -> bool {
        let name = self.callee.constant::<SymbolRef>(ir).map(|callee| callee.name().bytes(ir));
        name.is_some_and(|name| names.iter().any(|wanted| wanted.as_bytes() == name))
            && !(self.nobuiltin.get(ir) || self.musttail.get(ir))
            && self.enclosing::<Func>(ir).is_some_and(|caller| !caller.nobuiltin.get(ir))
            && self.target(ir).is_some_and(|(home, own)| !own.nobuiltin.get(home) && own.body.entry(home).is_none())
    }

    /// Whether the call or its callee has `returns_twice`.
    pub(crate) fn may_return_twice(self, ir: &Ir) -> bool {
        self.returns_twice.get(ir) || self.target(ir).is_some_and(|(home, callee)| callee.returns_twice.get(home))
    }
}

/// Goes on in another block.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.br", is(Terminator))]
#[syntax("$target")]
#[non_exhaustive]
pub struct Branch {
    /// That block.
    pub target: Successor,
}

/// Goes on in one of two blocks.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.cond_br", implements(ConditionalBranch), patterns(Combine::combine), is(Terminator))]
#[syntax("$condition, $if_true, $if_false")]
#[non_exhaustive]
pub struct CondBranch {
    /// Which.
    pub condition: Operand<I1>,
    /// The block if it is true.
    pub if_true: Successor,
    /// The block if it is false.
    pub if_false: Successor,
}

/// Goes on in the block that a number selects: `%n : i32, ^default [1: ^one, 2: ^two]`.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.switch", implements(ConditionalBranch), patterns(Combine::combine), is(Terminator), same_type(value, cases), verify = Self::check)]
#[syntax(custom)]
#[non_exhaustive]
pub struct Switch {
    /// The number.
    pub value: Operand<Int>,
    /// The block if no case matches.
    pub default: Successor,
    /// Distinct integer constants.
    pub cases: Variadic<Int>,
    /// The block for each case.
    pub targets: Successors,
}

impl Switch {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        ensure!(self.cases.count(ir) == self.targets.iter(ir).len(), "it needs one target for each case");
        let mut seen = hashbrown::HashSet::with_capacity(self.cases.count(ir));
        for case in self.cases.iter(ir) {
            let is_number =
                |case: &Attribute| matches!(case.kind(ir), AttributeKind::Int(_) | AttributeKind::WideInt { .. });
            let case = case.as_constant().filter(is_number).ok_or("each case must be an integer constant")?;
            ensure!(seen.insert(case), "the case `{}` comes twice", case.display(ir));
        }
        Ok(())
    }
}

impl CustomSyntax for Switch {
    fn parse(p: &mut OpParser<'_, '_>) -> Result<Self, Diagnostic> {
        let value = p.item()?;
        p.expect(":")?;
        let ty = p.ty()?;
        p.expect(",")?;
        let value = p.resolve(value, ty)?;
        let default = p.block()?;
        let arms = p.list("[", "]", |p| {
            let case = p.item()?;
            p.expect(":")?;
            Ok((p.resolve(case, ty)?, p.block()?))
        })?;
        Ok(Switch::builder(&mut p.builder(), value, default, arms.iter().map(|arm| arm.1))
            .cases(arms.iter().map(|arm| arm.0))
            .build())
    }

    fn print(self, p: &mut OpPrinter<'_, '_>) {
        let ir = p.ir();
        p.item(self.value.get(ir)).text(" : ").ty(self.value.ty(ir)).text(", ").block(self.default.get(ir)).text(" [");
        p.list(self.cases.iter(ir).zip(self.targets.iter(ir)), |p, (case, target)| {
            p.new_line(1).item(case).text(": ").block(target)
        });
        if self.cases.count(ir) > 0 { p.new_line(0) } else { p }.text("]");
    }
}

/// Goes on at a block's address. Its edges cannot be split.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.indirect_br", is(Terminator))]
#[syntax("$address, `[`$targets`]`")]
#[non_exhaustive]
pub struct IndirectBranch {
    /// A [`BlockAddress`](crate::calico::BlockAddress) of one of the targets.
    pub address: Operand<Ptr>,
    /// Every block that it can lead to.
    pub targets: Successors,
}

/// Leaves the function.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.ret", is(Return), verify = Self::check)]
#[syntax("[$value : type($value)]")]
#[non_exhaustive]
pub struct Return {
    /// Absent for `void`.
    pub value: Optional<FirstClass>,
}

impl Return {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let Some(function) = self.parent(ir).and_then(|parent| parent.cast::<Func>(ir)?.function_type(ir)) else {
            return Ok(());
        };
        let given = self.value.get(ir).map(|value| value.ty(ir));
        let text = |ty: Option<Type>| ty.map_or("nothing".into(), |ty| format!("`{}`", ty.display(ir)));
        ensure!(
            given == function.result,
            "it returns {}, but its function returns {}",
            text(given),
            text(function.result)
        );
        Ok(())
    }
}

/// Promises that control never comes here.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.unreachable", is(Terminator))]
pub struct Unreachable {
    op: Op,
}

/// Stops the program abnormally. Like LLVM's, it is no terminator.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.trap")]
pub struct Trap {
    op: Op,
}
