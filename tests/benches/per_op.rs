//! What one op costs through the public API: `cargo bench -p irloom-tests`.

use std::hint::black_box;
use std::time::{Duration, Instant};

use irloom::Mapping;
use irloom::prelude::*;
use irloom_dialects::calico::{Add, Func, FunctionType, Return};

const OPS: u32 = 100_000;
const RUNS: usize = 20;

/// A function that adds 0 to its first parameter, again and again, and its second parameter.
struct Chain {
    ir: Ir,
    function: Func,
    spare: Value,
    adds: Vec<Add>,
}

impl Chain {
    fn new(context: &Context) -> Self {
        let mut ir = Ir::new(context);
        let signature = FunctionType::new([Type::I64; 2], Some(Type::I64)).intern(&ir);
        let function = Func::build(&mut Builder::detached(&mut ir), "f", signature);
        let entry = function.body.add_block(&mut ir, &[Type::I64; 2]);
        let (mut last, spare) = (entry.argument(&ir, 0), entry.argument(&ir, 1));
        let b = &mut Builder::at_end(&mut ir, entry);
        let adds = Vec::from_iter((0..OPS).map(|_| {
            let add = Add::build(b, last, 0);
            last = add.result.value(b);
            add
        }));
        Return::builder(b).value(last).build();
        Self { ir, function, spare, adds }
    }
}

fn add_zero(Add { lhs, rhs, .. }: Add, rw: &mut Rewriter<'_>) -> Option<()> {
    let item = (rhs.constant::<i64>(rw)? == 0).then(|| lhs.get(rw))?;
    rw.replace_root(item);
    Some(())
}

fn replace_uses(Chain { ir, spare, adds, .. }: &mut Chain) {
    adds.iter().for_each(|add| add.result.value(ir).replace_all_uses(ir, *spare));
}

fn report(context: &Context, work: &str, prepare: fn(&mut Chain), run: impl Fn(&mut Chain)) {
    let once = |_| {
        let mut chain = Chain::new(context);
        prepare(&mut chain);
        let start = Instant::now();
        run(black_box(&mut chain));
        start.elapsed()
    };
    let best: Duration = (0..RUNS).map(once).min().unwrap_or_default();
    println!("| {work} | {:.1} |", best.as_secs_f64() * 1e9 / f64::from(OPS));
}

fn main() {
    let context = &Context::new(irloom_dialects::registry());
    println!("| Work | Nanoseconds per op |\n|---|---|");
    report(context, "Create", |_| {}, |_| drop(black_box(Chain::new(context))));
    report(context, "Walk", |_| {}, |chain| _ = black_box(chain.function.walk_as::<Add>(&chain.ir).count()));
    report(context, "Erase", replace_uses, |Chain { ir, adds, .. }| adds.iter().for_each(|add| add.erase(ir)));
    report(context, "Replace all uses, of which there is one", |_| {}, replace_uses);
    report(context, "Clone", |_| {}, |chain| _ = chain.ir.clone_op(*chain.function, &mut Mapping::new()));
    report(
        context,
        "One pattern rewrite, with the driver",
        |_| {},
        |chain| {
            assert_eq!(Patterns::new().with(add_zero).apply(&mut chain.ir, *chain.function), Ok(OPS as usize));
        },
    );
}
