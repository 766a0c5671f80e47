//! Walking and printing allocate nothing for each op. This program has an allocator that counts.

#![cfg(feature = "calico")]

use irloom::syntax::{ParseOptions, PrintOptions};
use irloom::{Context, Ir};

/// One function of `rounds` blocks, with named and numbered values, constants, branches and an unregistered op.
fn function(rounds: usize) -> Ir {
    let round = |n: usize| {
        format!(
            "calico.br ^b{n}\n^b{n}:\n%sum{n} = calico.add %x, {n} : i64\n%{n} = calico.icmp slt %sum{n}, 7 : i64\n\
             calico.store %sum{n}, %p : i64\n\"other.use\"(%{n}) {{k = [1, \"s\"]}} : (i1) -> ()\n"
        )
    };
    let text =
        format!("calico.func @f(%x: i64, %p: ptr) {{\n{}calico.ret\n}}", String::from_iter((0..rounds).map(round)));
    let context = Context::new(irloom_tests::registry());
    let source = irloom::io::Input::from_bytes("f.ir", text).into_text(&context).unwrap();
    let ir = Ir::parse_unverified(&context, &source, &ParseOptions::new().with_allow_unregistered(true)).unwrap();
    ir.verify().unwrap();
    ir
}

fn allocations(work: impl FnOnce()) -> u64 {
    allocation_counter::measure(work).count_total
}

#[test]
fn a_walk_allocates_nothing() {
    let ir = function(1000);
    let visit =
        |op: irloom::Op| op.operands(&ir).len() + op.results(&ir).map(|result| result.uses(&ir).count()).sum::<usize>();
    assert_eq!(allocations(|| assert!(ir.root().walk(&ir).map(visit).sum::<usize>() > 5000)), 0);
    assert_eq!(allocations(|| drop(std::hint::black_box(Box::new(1)))), 1);
}

#[test]
fn printing_allocates_only_as_its_tables_double() {
    for options in [
        PrintOptions::new(),
        PrintOptions::new().with_verified(true),
        PrintOptions::new().with_generic(true).with_locations(true),
    ] {
        let [few, many] = [500, 4000]
            .map(function)
            .map(|ir| allocations(|| ir.root().write_text(&ir, &options, &mut std::io::sink()).unwrap()));
        assert!(many < few + 50, "{few} allocations for 2,500 ops, and {many} for 20,000, with {options:?}");
    }
}
