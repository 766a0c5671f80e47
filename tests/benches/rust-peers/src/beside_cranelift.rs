//! Building functions and compiling them into memory. Neither side runs its verifier while it builds.

use cranelift_codegen::ir::{self as clif, InstBuilder, condcodes::IntCC, types::I64};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{control::ControlPlane, isa};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use irloom::pipeline::Pipeline;
use irloom::prelude::*;
use irloom_dialects::calico::x86::{Jit, Tier};
use irloom_dialects::calico::{self, BinaryKind, IntPredicate};

use crate::plan::{self, Binary, CELLS, Function, Step, recent};
use crate::{report, timed};

fn calico_steps(b: &mut Builder<'_>, cells: Value, steps: &[Step], values: &mut Vec<Value>) {
    let cell =
        |b: &mut Builder<'_>, index: usize| calico::Gep::builder(b, cells).offset(8 * index as i64).build().result;
    for &step in steps {
        match step {
            Step::Binary(op, first, second) => {
                let kind = [BinaryKind::Add, BinaryKind::Sub, BinaryKind::Mul, BinaryKind::Xor][op as usize];
                values.push(kind.build(b, recent(values, first).into(), recent(values, second).into()));
            }
            Step::AddConstant(first, constant) => {
                values.push(calico::Add::build(b, recent(values, first), constant).result.value(b))
            }
            Step::Load(index) => {
                let address = cell(b, index);
                values.push(calico::Load::build(b, address, Type::I64).result.value(b));
            }
            Step::Store(value, index) => {
                let address = cell(b, index);
                calico::Store::build(b, recent(values, value), address);
            }
        }
    }
}

fn calico_function(b: &mut Builder<'_>, name: &str, stages: &Function) {
    let parameters = [calico::Ptr.intern(b), Type::I64];
    let signature = calico::FunctionType::new(parameters, Some(Type::I64)).intern(b);
    let body = calico::Func::build(b, name, signature).body;
    let (entry, head) = (body.add_block(b, &parameters), body.add_block(b, &[]));
    let (cells, rounds) = (entry.argument(b, 0), entry.argument(b, 1));
    calico::Branch::build(&mut b.inside(entry), head);
    let [left, carried] =
        [(); 2].map(|()| calico::Phi::builder(&mut b.inside(head), Type::I64).incoming([(rounds, entry)]).build());
    let (mut values, mut block) = (vec![left.result.value(b), carried.result.value(b)], head);
    for stage in stages {
        calico_steps(&mut b.inside(block), cells, &stage.before, &mut values);
        let [then, otherwise, join] = [(); 3].map(|()| body.add_block(b, &[]));
        let is_less =
            calico::ICmp::build(&mut b.inside(block), IntPredicate::Slt, recent(&values, 0), recent(&values, 1));
        calico::CondBranch::build(&mut b.inside(block), is_less.result, then, otherwise);
        let in_scope = values.len();
        let incoming = [(then, &stage.sides[0]), (otherwise, &stage.sides[1])].map(|(side, steps)| {
            calico_steps(&mut b.inside(side), cells, steps, &mut values);
            calico::Branch::build(&mut b.inside(side), join);
            let last = recent(&values, 0);
            values.truncate(in_scope);
            (last, side)
        });
        values.push(calico::Phi::builder(&mut b.inside(join), Type::I64).incoming(incoming).build().result.value(b));
        block = join;
    }
    let exit = body.add_block(b, &[]);
    let b = &mut b.inside(block);
    let next = calico::Add::build(b, left.result, -1).result.value(b);
    let goes_on = calico::ICmp::build(b, IntPredicate::Ne, next, 0);
    calico::CondBranch::build(b, goes_on.result, head, exit);
    left.add_incoming(b, next, block);
    carried.add_incoming(b, recent(&values, 0), block);
    calico::Return::builder(&mut b.inside(exit)).value(recent(&values, 0)).build();
}

fn with_calico(context: &Context, functions: &[Function], tier: Tier) -> Jit {
    let mut ir = Ir::new(context);
    let module = calico::Module::build(&mut Builder::detached(&mut ir));
    ir.set_root(*module);
    let body = module.body.block(&ir);
    for (number, stages) in functions.iter().enumerate() {
        calico_function(&mut Builder::at_end(&mut ir, body), &format!("f{number}"), stages);
    }
    if tier == Tier::Optimized {
        ir = Pipeline::new(context)
            .add("calico-optimize")
            .expect("it exists")
            .run_on(ir)
            .result
            .expect("the IR is valid");
    }
    Jit::builder().tier(tier).compile(&ir).expect("the IR is valid")
}

fn cranelift_steps(b: &mut FunctionBuilder<'_>, cells: clif::Value, steps: &[Step], values: &mut Vec<clif::Value>) {
    let flags = clif::MemFlagsData::trusted();
    for &step in steps {
        match step {
            Step::Binary(op, first, second) => {
                let (first, second) = (recent(values, first), recent(values, second));
                values.push(match op {
                    Binary::Add => b.ins().iadd(first, second),
                    Binary::Sub => b.ins().isub(first, second),
                    Binary::Mul => b.ins().imul(first, second),
                    Binary::Xor => b.ins().bxor(first, second),
                });
            }
            Step::AddConstant(first, constant) => {
                let constant = b.ins().iconst(I64, constant);
                values.push(b.ins().iadd(recent(values, first), constant));
            }
            Step::Load(index) => values.push(b.ins().load(I64, flags, cells, 8 * index as i32)),
            Step::Store(value, index) => _ = b.ins().store(flags, recent(values, value), cells, 8 * index as i32),
        }
    }
}

fn cranelift_function(b: &mut FunctionBuilder<'_>, stages: &Function) {
    let (entry, head) = (b.create_block(), b.create_block());
    b.append_block_params_for_function_params(entry);
    let (cells, rounds) = (b.block_params(entry)[0], b.block_params(entry)[1]);
    b.switch_to_block(entry);
    b.ins().jump(head, &[rounds.into(), rounds.into()]);
    let mut values = vec![b.append_block_param(head, I64), b.append_block_param(head, I64)];
    b.switch_to_block(head);
    for stage in stages {
        cranelift_steps(b, cells, &stage.before, &mut values);
        let [then, otherwise, join] = [(); 3].map(|()| b.create_block());
        let is_less = b.ins().icmp(IntCC::SignedLessThan, recent(&values, 0), recent(&values, 1));
        b.ins().brif(is_less, then, &[], otherwise, &[]);
        let in_scope = values.len();
        for (side, steps) in [(then, &stage.sides[0]), (otherwise, &stage.sides[1])] {
            b.switch_to_block(side);
            cranelift_steps(b, cells, steps, &mut values);
            b.ins().jump(join, &[recent(&values, 0).into()]);
            values.truncate(in_scope);
        }
        values.push(b.append_block_param(join, I64));
        b.switch_to_block(join);
    }
    let (exit, minus_one) = (b.create_block(), b.ins().iconst(I64, -1));
    let next = b.ins().iadd(values[0], minus_one);
    b.ins().brif(next, head, &[next.into(), recent(&values, 0).into()], exit, &[]);
    b.switch_to_block(exit);
    b.ins().return_(&[recent(&values, 0)]);
    b.seal_all_blocks();
}

/// The code, and where each function starts in it.
fn with_cranelift(isa: &dyn isa::TargetIsa, functions: &[Function]) -> (memmap2::Mmap, Vec<usize>) {
    let (mut context, mut scratch) = (cranelift_codegen::Context::new(), FunctionBuilderContext::new());
    let (mut code, mut starts) = (Vec::new(), Vec::new());
    for stages in functions {
        context.clear();
        context.func.signature.call_conv = isa.default_call_conv();
        context.func.signature.params.extend([clif::AbiParam::new(I64); 2]);
        context.func.signature.returns.push(clif::AbiParam::new(I64));
        let mut builder = FunctionBuilder::new(&mut context.func, &mut scratch);
        cranelift_function(&mut builder, stages);
        builder.finalize(isa.frontend_config());
        code.resize(code.len().next_multiple_of(16), 0);
        starts.push(code.len());
        code.extend_from_slice(
            context.compile(isa, &mut ControlPlane::default()).expect("the function is valid").code_buffer(),
        );
    }
    let mut memory = memmap2::MmapMut::map_anon(code.len()).expect("there is memory");
    memory.copy_from_slice(&code);
    (memory.make_exec().expect("memory may hold code"), starts)
}

fn cranelift_at(level: &str) -> isa::OwnedTargetIsa {
    let mut flags = settings::builder();
    for (name, value) in [("opt_level", level), ("enable_verifier", "false")] {
        flags.set(name, value).expect("the setting exists");
    }
    let target = isa::lookup_by_name("x86_64-unknown-linux-gnu").expect("the target is built in");
    target.finish(settings::Flags::new(flags)).expect("the settings fit")
}

/// What each function gives, and the cells that it leaves.
fn results(starts: impl Iterator<Item = *const u8>) -> Vec<(i64, [i64; CELLS])> {
    let call = |start| {
        let mut cells: [i64; CELLS] = std::array::from_fn(|index| 7 * index as i64 - 40);
        // SAFETY: each function has this signature, and touches nothing but the cells.
        let function = unsafe { std::mem::transmute::<*const u8, extern "C" fn(*mut i64, i64) -> i64>(start) };
        (function(cells.as_mut_ptr(), 5), cells)
    };
    starts.map(call).collect()
}

pub fn run() {
    let (context, functions) = (Context::new(irloom_dialects::registry()), plan::functions());
    for (name, tier, level) in [("fast tier", Tier::Fast, "none"), ("optimised", Tier::Optimized, "speed")] {
        let isa = cranelift_at(level);
        let (jit, (code, starts)) = (with_calico(&context, &functions, tier), with_cranelift(&*isa, &functions));
        let ours = (0..functions.len())
            .map(|number| jit.symbol(&format!("f{number}")).expect("it was built").cast_const().cast());
        assert!(
            results(ours) == results(starts.iter().map(|&start| code[start..].as_ptr())),
            "the two compilers disagree"
        );
        report(
            &format!("Build and compile {} functions, {name}", functions.len()),
            &format!("Cranelift, `opt_level={level}`"),
            || timed(|| with_calico(&context, &functions, tier)),
            || timed(|| with_cranelift(&*isa, &functions)),
        );
    }
}
