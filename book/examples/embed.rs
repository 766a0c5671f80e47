//! Builds a calico function, optimises it and calls it.

// ANCHOR: build
use irloom::pipeline::Pipeline;
use irloom::prelude::*;
use irloom_dialects::calico::x86::{Jit, Tier};
use irloom_dialects::calico::{Call, Func, FunctionType, Module, Mul, Return};

/// `twice(x)` is `square(x) * 2`, and `square` is the host's.
fn build(context: &Context) -> Ir {
    let mut ir = Ir::new(context);
    let module = Module::build(&mut Builder::detached(&mut ir));
    ir.set_root(*module);
    let (body, signature) = (module.body.block(&ir), FunctionType::new([Type::I32], Some(Type::I32)).intern(&ir));
    let b = &mut Builder::at_end(&mut ir, body);
    let square = Func::build(b, "square", signature).name.get(b);
    let entry = Func::build(b, "twice", signature).body.add_block(b, &[Type::I32]);

    let (x, b) = (entry.argument(b, 0), &mut b.inside(entry));
    let call = Call::builder(b, SymbolRef::<Func>::new(square)).arguments([x]).result(Type::I32).build();
    let squared = call.result(b, 0);
    let doubled = Mul::build(b, squared, 2);
    Return::builder(b).value(doubled.result).build();
    ir
}
// ANCHOR_END: build

// ANCHOR: optimize
fn optimize(ir: Ir) -> Result<Ir, Diagnostics> {
    ir.verify()?;
    Pipeline::new(&ir).add("calico-optimize")?.run_on(ir).result
}
// ANCHOR_END: optimize

#[allow(unsafe_code, reason = "it calls compiled code")]
// ANCHOR: jit
fn call(ir: &Ir, x: i32) -> Result<i32, Diagnostics> {
    extern "C" fn square(x: i32) -> i32 {
        x.wrapping_mul(x)
    }
    let jit = Jit::builder().tier(Tier::Fast).function("square", square as extern "C" fn(i32) -> i32).compile(ir)?;
    let twice = jit.function::<extern "C" fn(i32) -> i32>("twice")?;
    // SAFETY: the module only multiplies, and calls `square`.
    Ok(unsafe { twice.call(x) })
}
// ANCHOR_END: jit

// ANCHOR: main
pub(crate) fn run() -> Result<i32, String> {
    let context = Context::new(irloom_dialects::registry());
    optimize(build(&context)).and_then(|ir| call(&ir, 5)).map_err(|faults| faults.render(&context))
}
// ANCHOR_END: main
