//! A compiler writer's program, on calico.

use irloom::pipeline::Pipeline;
use irloom::prelude::*;
use irloom_dialects::calico::x86::{Jit, Tier, emit_object};
use irloom_dialects::calico::{
    self, Alloca, Array, Func, FunctionType, Gep, Layout, Load, Module, Return, SDiv, Store,
};

#[allow(unsafe_code)]
pub(crate) fn main() -> Result<(), Diagnostics> {
    let mut ir = Ir::new(&Context::new(irloom_dialects::registry()));
    let (pair, signature) = (Array::new(2, Type::I64).intern(&ir), FunctionType::new([Type::I64], Some(Type::I64)));
    assert_eq!(Layout::of(&ir, pair).size, 16);
    let (module, signature) = (Module::build(&mut Builder::detached(&mut ir)), signature.intern(&ir));
    ir.set_root(*module);
    let symbols = module.body.block(&ir);
    let entry =
        Func::build(&mut Builder::at_end(&mut ir, symbols), "third", signature).body.add_block(&mut ir, &[Type::I64]);

    let (whole, b) = (entry.argument(&ir, 0), &mut Builder::at_end(&mut ir, entry));
    let slots = Alloca::build(b, pair);
    let second = Gep::builder(b, slots.address).offset(8).build().result(b, 0);
    Store::builder(b, whole, second).align(8).build();
    let loaded = Load::build(b, second, Type::I64);
    let third = SDiv::build(b, loaded.result, 3);
    Return::builder(b).value(third.result).build();
    ir.verify()?;

    let ir = Pipeline::new(&ir).add("calico-optimize")?.run_on(ir).result?;
    assert!(!calico::to_llvm(&ir)?.contains("alloca"));
    assert!(emit_object(&ir, Tier::Fast)?.starts_with(b"\x7fELF"));
    let jit = Jit::builder().tier(Tier::Optimized).compile(&ir)?;
    // SAFETY: the function only divides by three.
    assert_eq!(unsafe { jit.function::<extern "C" fn(i64) -> i64>("third")?.call(-126) }, -42);
    // SAFETY: as above.
    let interpreted = unsafe { calico::interpret(&ir, "third", &[Attribute::int(&ir, 126, Type::I64)]) }?;
    assert_eq!(interpreted.and_then(|result| result.get::<i64>(&ir)), Some(42));
    Ok(())
}
