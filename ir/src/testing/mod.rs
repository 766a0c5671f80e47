//! Round-trip tests for a dialect, made from its definitions.
//!
//! ```
//! irloom::testing::check_round_trips(irloom::Registry::new(), "builtin");
//! ```

mod generate;
mod rules;

use self::generate::Generator;
pub use self::rules::check_rules;
use crate::core::definition::OpDef;
use crate::core::{Context, Diagnostics, Ir, Mapping, Op, Registry};
use crate::formats::text::{ParseOptions, PrintOptions};
use crate::io::Input;

/// For each op, this many valid instances are wanted, from at most so many tries.
const INSTANCES: usize = 16;
const TRIES: u64 = 3000;
const LARGEST_SIZE: usize = 3;

/// Makes seeded random instances of each op of `dialect`, and checks that they come back the same from the
/// custom text, the generic text, JSON, a clone, and an import into another context.
///
/// # Panics
/// With the smallest failing instance that it finds; or if no instance of an op passes its verifier, since
/// its custom syntax then went untested.
#[track_caller]
pub fn check_round_trips(registry: Registry, dialect: &str) {
    check_round_trips_with_samples(registry, dialect, &[]);
}

/// [`check_round_trips`], with valid texts of your own. They go through the same checks, and an op that one of them has
/// needs no random instance: that helps where chance cannot satisfy its verifier.
///
/// # Panics
/// Also if a sample is not valid.
#[track_caller]
pub fn check_round_trips_with_samples(registry: Registry, dialect: &str, samples: &[&str]) {
    let mut ops = registry.dialect(dialect).unwrap_or_else(|| panic!("there is no dialect `{dialect}`")).ops().to_vec();
    let (context, other) = (Context::new(registry.clone()), Context::new(registry));
    let mut failures = Vec::new();
    for (number, sample) in samples.iter().enumerate() {
        let ir = Ir::parse(&context, sample)
            .unwrap_or_else(|faults| panic!("sample {number}:\n{}", faults.render(&context)));
        ops.retain(|&op| ir.root().walk(&ir).all(|found| found.definition(&ir) != Some(op)));
        if let Err(failure) = round_trip(&ir, None, &other) {
            failures.push(format!("sample {number} {failure}"));
        }
    }
    failures.extend(ops.into_iter().filter_map(|op| check_op(&context, &other, op).err()));
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

fn check_op(context: &Context, other: &Context, op: &'static OpDef) -> Result<(), String> {
    let instance = |seed: u64, size: usize| Generator::new(context, op.dialect(), seed, size).instance(op);
    let mut valid = 0;
    for (seed, (ir, trusted)) in
        (0..TRIES).filter_map(|seed| Some((seed, instance(seed, seed as usize % (LARGEST_SIZE + 1))?)))
    {
        // An invalid op must round-trip too, in the generic form; a few of those are enough.
        if let Some(Err(failure)) = (trusted.is_some() || seed < 8).then(|| round_trip(&ir, trusted, other)) {
            let smaller = (0..=LARGEST_SIZE).flat_map(|size| (0..100).filter_map(move |seed| instance(seed, size)));
            let smallest = smaller
                .filter_map(|(ir, trusted)| round_trip(&ir, trusted, other).err())
                .chain([failure])
                .min_by_key(String::len);
            return Err(format!("`{}` {}", op.name(), smallest.unwrap_or_default()));
        }
        valid += usize::from(trusted.is_some());
        if valid == INSTANCES {
            break;
        }
    }
    crate::ensure!(
        valid > 0,
        "no random `{}` passed its verifier; give one to `check_round_trips_with_samples`",
        op.name()
    );
    Ok(())
}

fn round_trip(ir: &Ir, trusted: Option<Op>, other: &Context) -> Result<(), String> {
    let text = ir.root().to_text(ir, &PrintOptions { trusted, ..PrintOptions::new() });
    let (options, generic) = (ParseOptions::new().with_allow_unregistered(true), |ir: &Ir| {
        ir.root().to_text(ir, &PrintOptions::new().with_generic(true))
    });
    let source = |bytes: Vec<u8>| Input::from_bytes("instance", bytes).into_text(other).map_err(Diagnostics::from);
    let from_text = |text: String| Ir::parse_unverified(other, &source(text.into())?, &options);
    let (mut json, mut imported) = (Vec::new(), Ir::new(other));
    ir.write_json(&mut json).map_err(|fault| fault.to_string())?;
    let root = imported.import(ir, ir.root(), &mut Mapping::new());
    imported.set_root(root);
    let ways = [
        ("a clone", Ok(ir.compact())),
        ("an import", Ok(imported)),
        ("JSON", source(json).and_then(|json| Ir::from_json_unverified(other, &json, &options))),
        ("the generic text", from_text(generic(ir))),
        ("its own text", from_text(text.clone())),
    ];
    for (way, copy) in ways {
        let copy = copy.map_err(|faults| format!("cannot be read back from {way}: {faults}\n{text}"))?;
        crate::ensure!(
            ir.root().is_structurally_equal(ir, copy.root(), &copy),
            "changes by way of {way}:\n{text}It was\n{}and became\n{}",
            generic(ir),
            generic(&copy)
        );
    }
    Ok(())
}
