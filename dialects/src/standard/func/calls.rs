//! The ops that refer to a function.

use irloom::TypeKind;
use irloom::interfaces::CallSite;
use irloom::prelude::*;
use irloom::syntax::{Directive, DirectiveFields, DirectiveSlots, OpParser, OpPrinter};

use super::super::cf::Br;
use super::super::common::FunctionType;
use super::super::common::regions::{result_types, same_types};
use super::super::memref::Alloca;
use super::function::{Func, signature};

/// Calls a function by its name.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "func.call", implements(CallSite), verify = Self::check)]
#[syntax("$callee($arguments) attr-dict : (type($arguments)) -> type-list($results)")]
pub struct Call {
    pub callee: Attr<SymbolRef<Func>>,
    pub arguments: Variadic<Any>,
    pub arg_attrs: Attr<Option<Vec<Attribute>>>,
    pub res_attrs: Attr<Option<Vec<Attribute>>>,
    #[unit]
    pub no_inline: Flag,
    pub results: Outputs<Any>,
}

impl Call {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let Some(callee) = self.callee.get(ir).resolve(ir, *self) else { return Ok(()) };
        check_call(ir, *self, self.arguments, callee.function_type.get(ir))
            .map_err(|fault| fault.with_note(callee.location(ir), "the function is defined here"))
    }
}

fn check_call(ir: &Ir, call: Op, arguments: Variadic<Any>, ty: Type) -> Result<(), Diagnostic> {
    let (inputs, results) = signature(ir, ty);
    let given = arguments.iter(ir).map(|item| item.ty(ir));
    same_types(ir, ("it passes", given), ("the function takes", inputs.iter().copied()))?;
    same_types(ir, ("its results are", result_types(ir, call)), ("the function returns", results.iter().copied()))
}

impl CallSite for Call {
    fn inlinable_callee(&self, ir: &Ir) -> Option<Name> {
        (!self.no_inline.get(ir)).then(|| self.callee.get(ir).name())
    }

    fn call_arguments(&self, ir: &Ir) -> Vec<Item> {
        self.arguments.iter(ir).collect()
    }

    fn build_jump_with_arguments(&self, builder: &mut Builder<'_>, target: Block, arguments: &[Item]) -> bool {
        Br::builder(builder, target).arguments(arguments.iter().copied()).build();
        true
    }

    fn may_inline(&self, ir: &Ir, op: Op) -> bool {
        let is_in_function = |op: Op| op.parent(ir).is_some_and(|parent| parent.is::<Func>(ir));
        let is_in_entry = |op: Op| op.block(ir).is_some_and(|block| block.previous(ir).is_none());
        if op.is::<Alloca>(ir) {
            // Its memory is freed when the function returns, so in a loop it would pile up.
            return is_in_function(**self) && is_in_entry(**self);
        }
        // The regions of most other ops must stay one block.
        is_in_function(**self) || !is_in_function(op) || is_in_entry(op)
    }
}

/// Calls a function that is a value.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "func.call_indirect", patterns(call_directly))]
#[op(verify = |op, ir| check_call(ir, *op, op.arguments, op.callee.ty(ir)))]
#[syntax("$callee($arguments) attr-dict : custom<Signature>(type($callee), type($arguments), type($results))")]
pub struct CallIndirect {
    pub callee: Operand<FunctionType>,
    pub arguments: Variadic<Any>,
    pub arg_attrs: Attr<Option<Vec<Attribute>>>,
    pub res_attrs: Attr<Option<Vec<Attribute>>>,
    pub results: Outputs<Any>,
}

fn call_directly(op: CallIndirect, rw: &mut Rewriter<'_>) -> Option<()> {
    let callee = op.callee.defined_by::<Constant>(rw)?.value.get(rw);
    let (arguments, results) = (Vec::from_iter(op.arguments.iter(rw)), Vec::from_iter(result_types(rw, *op)));
    let call = Call::builder(rw, callee).arguments(arguments).results(results).build();
    rw.replace_root_with_op(*call);
    Some(())
}

/// The callee's type, which gives those of the arguments and results too.
struct Signature;

impl Directive for Signature {
    fn parse(parser: &mut OpParser<'_, '_>, slots: &mut DirectiveSlots<'_>) -> Result<(), Diagnostic> {
        let ty = parser.ty()?;
        let TypeKind::Function { inputs, results } = ty.kind(parser) else {
            return Err("expected a function type".into());
        };
        for (slot, types) in [&[ty], inputs, results].into_iter().enumerate() {
            types.iter().for_each(|&ty| slots.ty(slot, ty));
        }
        Ok(())
    }

    fn print(printer: &mut OpPrinter<'_, '_>, fields: &DirectiveFields<'_>) {
        printer.list(fields.types(0), OpPrinter::ty);
    }
}

/// A function as a value.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "func.constant", is(Pure), verify = Self::check)]
#[syntax("attr-dict $value : type($result)")]
pub struct Constant {
    pub value: Attr<SymbolRef<Func>>,
    pub result: Output<Any>,
}

impl Constant {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let Some(ty) = self.value.get(ir).resolve(ir, *self).map(|function| function.function_type.get(ir)) else {
            return Ok(());
        };
        ensure!(ty == self.result.ty(ir), "its result must have the function's type, `{}`", ty.display(ir));
        Ok(())
    }
}
