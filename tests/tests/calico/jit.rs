#![allow(unsafe_code)]
//! The JIT, from Rust and from the command line.

use crate::random_functions as functions;

use irloom::io::Input;
use irloom::prelude::*;
use irloom_dialects::calico::x86::{Jit, Tier, emit_object};
use irloom_dialects::calico::{Add, Func, FunctionType, Module, Return, from_llvm, interpret};
use irloom_tests::programs::check_all;

const TIERS: [Tier; 2] = [Tier::Fast, Tier::Optimized];

fn llvm(text: &str) -> Ir {
    let context = Context::new(irloom_dialects::registry());
    from_llvm(&context, Input::from_bytes("test.ll", text))
        .unwrap_or_else(|fault| panic!("{}", Diagnostics::from(fault).render(&context)))
}

fn tool(text: &str, flags: &str) -> (Option<i32>, String, String) {
    crate::routes::opt(&format!("--from-llvm - {flags}"), text)
}

#[test]
fn add_built_in_rust_gives_30_in_at_most_5_bytes() {
    let mut ir = Ir::new(&Context::new(irloom_dialects::registry()));
    let module = Module::build(&mut Builder::detached(&mut ir));
    ir.set_root(*module);
    let (signature, body) = (FunctionType::new([Type::I32; 2], Some(Type::I32)).intern(&ir), module.body.block(&ir));
    let mut b = Builder::at_end(&mut ir, body);
    let entry = Func::build(&mut b, "add", signature).body.add_block(&mut b, &[Type::I32; 2]);
    let (x, y, mut b) = (entry.argument(&b, 0), entry.argument(&b, 1), b.inside(entry));
    let sum = Add::build(&mut b, x, y);
    Return::builder(&mut b).value(sum.result).build();
    for tier in TIERS {
        let jit = Jit::builder().tier(tier).compile(&ir).unwrap();
        let add = jit.function::<extern "C" fn(i32, i32) -> i32>("add").unwrap();
        // SAFETY: it only adds.
        assert_eq!(unsafe { add.call(10, 20) }, 30);
        assert!(tier == Tier::Fast || jit.symbol("add").unwrap().len() <= 5);
        let wrong = jit.function::<extern "C" fn(i64, i32) -> i32>("add").unwrap_err();
        assert!(wrong.to_string().contains("`@add` is `"), "{wrong}");
        assert!(jit.symbol("sub").unwrap_err().to_string().contains("does not define `@sub`"));
    }
}

#[test]
fn host_functions_are_checked_and_called() {
    extern "C" fn scale(number: f64, factor: i8) -> f64 {
        number * f64::from(factor)
    }
    extern "C" fn other() {}
    let ir = llvm(
        "declare double @scale(double, i8 signext)
         define double @f(double %x) {
           %r = call double @scale(double %x, i8 signext -3)
           ret double %r
         }",
    );
    let jit = Jit::builder().function("scale", scale as extern "C" fn(f64, i8) -> f64).compile(&ir).unwrap();
    // SAFETY: it only multiplies.
    assert_eq!(unsafe { jit.function::<extern "C" fn(f64) -> f64>("f").unwrap().call(1.5) }, -4.5);
    let mismatch = Jit::builder().function("scale", other as extern "C" fn()).compile(&ir).unwrap_err();
    assert!(mismatch.to_string().contains("`@scale` is `"), "{mismatch}");
    assert!(Jit::builder().compile(&ir).unwrap_err().to_string().contains("`@scale` is not defined"));
}

#[test]
fn memory_is_never_writable_and_executable_and_is_given_back() {
    let access = |address: usize| {
        std::fs::read_to_string("/proc/self/maps").unwrap().lines().find_map(|line| {
            let bounds: Vec<_> =
                line.split(['-', ' ']).take(2).map(|bound| usize::from_str_radix(bound, 16).unwrap()).collect();
            (bounds[0]..bounds[1]).contains(&address).then(|| line.split(' ').nth(1).unwrap().to_owned())
        })
    };
    // The constant is so large that no other test's mapping can look like it afterwards.
    let ir = llvm("@c = constant [4000000 x i8] zeroinitializer\n@v = global i32 1\ndefine void @f() {\n ret void\n}");
    let jit = Jit::builder().compile(&ir).unwrap();
    let [code, constant, variable] = ["f", "c", "v"].map(|name| jit.symbol(name).unwrap().addr());
    assert_eq!([code, constant, variable].map(|address| access(address).unwrap()), ["r-xp", "r--p", "rw-p"]);
    drop(jit);
    assert_ne!(access(constant + 2_000_000).as_deref(), Some("r--p"));
}

#[test]
fn jit_runs_an_entry_with_arguments_and_exit_handlers() {
    let program = r#"@bye = constant [4 x i8] c"bye\00"
        declare i32 @puts(ptr)
        declare i32 @atexit(ptr)
        define internal void @leave() {
          call i32 @puts(ptr @bye)
          ret void
        }
        define i32 @start(i32 %count, ptr %arguments) {
          call i32 @atexit(ptr @leave)
          %place = getelementptr ptr, ptr %arguments, i32 2
          %second = load ptr, ptr %place
          call i32 @puts(ptr %second)
          ret i32 %count
        }
        define double @odd() {
          ret double 1.0
        }"#;
    for tier in ["fast", "optimized"] {
        let flags = format!("--codegen {tier} --jit --entry start -- one two");
        assert_eq!(tool(program, &flags), (Some(3), "two\nbye\n".into(), String::new()));
    }
    let missing = program.replace("atexit", "at_no_exit");
    for (text, flags, message) in [
        (program, "--jit", "does not define `@main`"),
        (program, "--jit --entry odd", "`@odd` must be a function that"),
        (program, "--jit --codegen best", "expected `fast` or `optimized`"),
        (&missing, "--jit --entry start -- one two", "`@at_no_exit` is not defined"),
    ] {
        let (status, printed, errors) = tool(text, flags);
        assert!(status != Some(0) && printed.is_empty() && errors.contains(message), "{flags}: {errors}");
    }
}

#[test]
fn objects_do_not_depend_on_the_thread_count() {
    let ir = llvm(&functions::random_module(1));
    for tier in TIERS {
        let on = |threads| {
            rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap()
                .install(|| emit_object(&ir, tier).unwrap())
        };
        assert!(on(1) == on(3) && on(1).starts_with(b"\x7fELF"));
    }
}

fn compare_with_interpreter(seeds: std::ops::Range<u64>) {
    check_all(&Vec::from_iter(seeds), |&seed| {
        let (ir, mut random) = (llvm(&functions::random_module(seed)), fastrand::Rng::with_seed(seed));
        let jits = TIERS.map(|tier| Jit::builder().tier(tier).compile(&ir).unwrap());
        for [a, b] in [[random.i64(..), random.i64(..)], [random.i64(-9..9), random.i64(-9..9)]] {
            // SAFETY: the function calls nothing outside its module.
            let expected = unsafe { interpret(&ir, "f", &[a, b].map(|number| Attribute::int(&ir, number, Type::I64))) };
            let expected = expected.map_err(|fault| fault.to_string())?.and_then(|result| result.get::<i64>(&ir));
            for (tier, jit) in TIERS.iter().zip(&jits) {
                // SAFETY: the function touches only its own frame, and the interpreter found no fault in it.
                let found = unsafe { jit.function::<extern "C" fn(i64, i64) -> i64>("f").unwrap().call(a, b) };
                ensure!(Some(found) == expected, "{tier:?} gives {found} for ({a}, {b}), not {expected:?}");
            }
        }
        Ok(())
    });
}

#[test]
fn random_functions_agree_with_the_interpreter() {
    compare_with_interpreter(0..150);
}

#[test]
#[ignore = "takes long in a debug build"]
fn many_random_functions_agree_with_the_interpreter() {
    compare_with_interpreter(150..3000);
}

#[test]
fn constructors_run_at_the_first_call_and_destructors_at_the_drop() {
    use std::sync::atomic::{AtomicI32, Ordering::SeqCst};
    static STEPS: AtomicI32 = AtomicI32::new(0);
    let ir = llvm(
        "@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @step, ptr null }]
        @llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @step, ptr null }]
        @steps = external global i32
        define void @step() {\natomicrmw add ptr @steps, i32 1 seq_cst\nret void\n}",
    );
    let jit = Jit::builder().symbol("steps", STEPS.as_ptr().cast()).compile(&ir).unwrap();
    let step = jit.function::<extern "C" fn()>("step").unwrap();
    for expected in [0, 2] {
        assert_eq!(STEPS.load(SeqCst), expected);
        // SAFETY: it only counts.
        unsafe { step.call() };
    }
    drop(jit);
    assert_eq!(STEPS.load(SeqCst), 4);
}
