//! Proofs of rules: wrong ones fail with a counterexample, and nothing passes that was not proved.

#![cfg(all(feature = "calico", feature = "standard"))]

use std::process::Command;

use irloom::prelude::*;
use irloom::rules::{Proofs, Prover, Rules};
use irloom_tests::programs::{check_all, is_full, run};

use crate::command_line::opt;

/// Each wrong rule, with what its message must show.
const WRONG: [(&str, [&str; 2]); 9] = [
    ("sdiv(mul(%x, 2), 2) => %x", ["with %x = ", "the pattern gives"]),
    ("icmp<sgt>(add(%x, 1), %x) => true", ["with %x = 127 : i8", "the pattern gives false"]),
    ("sdiv(%x, -1) => sub(0, %x)", ["with %x = -128 : i8", "the pattern traps"]),
    ("fadd(%x, 0.0) => %x", ["with %x = -0.0 : f32", "the pattern gives 0.0"]),
    ("sdiv(%x, 1) => %x", ["with %x = true : i1", "the pattern traps"]),
    ("arith.addi<nsw>(arith.addi(%x, A), 1) => arith.addi<nsw>(%x, A + 1)", [" : i8", "the result gives poison"]),
    ("arith.select(%c, %x, false) => arith.andi(%c, %x)", ["%x = poison", "the pattern gives false"]),
    ("arith.subi(%x, %x) => arith.remui(%x, %x)", ["with %x = ", "the result is undefined"]),
    // The predicate promises nothing of the other bits.
    ("and(%x, C) => 0 if has_zeros(%x, C & 15)", ["C = ", "the result gives 0"]),
];

/// The same rules, with what makes them right.
const RIGHT: &str = "
    arith.divsi(arith.muli<nsw>(%x, 2), 2) => %x at 8, 16
    arith.cmpi<sgt>(arith.addi<nsw>(%x, 1), %x) => true at 8, 16, 32, 64
    arith.divsi(%x, -1) => arith.subi(0, %x) at 8
    fadd(%x: f32, -0.0) => %x
    sdiv(%x, 1) => %x at 32
    and(%x, C) => 0 if has_zeros(%x, C) at 32";

fn prove(prover: Prover, rules: &str) -> (Proofs, String) {
    let context = Context::new(irloom_tests::registry());
    let rules = Rules::parse(&context, &format!("dialect calico\n{rules}")).unwrap();
    let proofs = prover.prove(&context, &rules);
    let shown = proofs.messages.render(&context);
    (proofs, shown)
}

fn check_counterexamples(prover: Prover) {
    check_all(&WRONG, |(rule, expected)| {
        let (proofs, shown) = prove(prover, rule);
        let has_all = expected.iter().chain(&["is wrong"]).all(|part| shown.contains(part));
        ensure!((proofs.passed, proofs.failed) == (0, 1) && has_all, "{shown}");
        Ok(())
    });
    let (proofs, shown) = prove(prover, RIGHT);
    assert_eq!((proofs.passed, shown.as_str()), (6, ""));
}

#[test]
fn sampling_finds_the_counterexamples() {
    check_counterexamples(Prover::Sampling);
}

#[test]
#[ignore = "needs z3"]
fn z3_finds_the_counterexamples() {
    check_counterexamples(Prover::z3().unwrap());
    let (_, shown) = prove(Prover::z3().unwrap(), "icmp<eq>(mul(%x, 3), 123456789) => false at 32");
    assert!(shown.contains("with %x = 41152263 : i32"), "{shown}");
}

#[test]
fn what_has_no_exact_meaning_is_not_proved() {
    let cases = [
        ("frem(%x, 1.0) => %x", "`calico.frem` has no meaning"),
        (
            "toy.add(%x, %y) => toy.add(%y, %x) if is_constant(%x)",
            "`toy.add` has no meaning; it needs `implements(Meaning)`",
        ),
        ("arith.addf(%x, %x) => arith.addf<nsz>(%x, %x)", "whose result is not exact"),
    ];
    for (rule, reason) in cases {
        let (proofs, shown) = prove(Prover::Sampling, rule);
        assert!(proofs.passed == 0 && shown.contains("is not proved") && shown.contains(reason), "{shown}");
    }
}

/// The status, and what is printed to either stream.
fn prove_file(rules: &str, flags: &str) -> (i32, String, String) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.rules"), format!("dialect calico\n{rules}")).unwrap();
    opt(&format!("--prove-rules a.rules {flags}"), "", &folder)
}

#[test]
#[ignore = "needs z3"]
fn a_time_out_is_a_failure() {
    let rules = "hard: sub(%x, mul(udiv(%x, %y), %y)) => urem(%x, %y) at 64\neasy: sub(%x, 0) => %x";
    let (status, output, messages) = prove_file(rules, "--proof-timeout 2");
    assert!(messages.contains("the rule `hard` is not proved: z3 did not finish in 2s"), "{messages}");
    assert_eq!((status, output.as_str()), (1, "1 rules not proved\n1 rules proved\n"));
}

#[test]
#[ignore = "needs z3"]
fn rules_that_undo_or_hide_each_other_are_reported() {
    let rules = "up: mul(%x, C) => shl(%x, log2(C)) if is_power_of_two(C) at 8
        hidden: mul(8, %x) => shl(%x, 3) at 8
        not_hidden: mul(%x, C) => 0 if C == 0 at 8
        almost_all: sub(%x, C) => add(%x, -C) if C != 123456789 at 32
        the_last: sub(%x, C) => add(%x, -C) at 32
        never: and(%x, C) => %x if C u< 0";
    let (status, output, messages) = prove_file(rules, "");
    assert_eq!(
        (status, output.as_str(), messages.matches("warning").count()),
        (0, "6 rules proved\n", 2),
        "{messages}"
    );
    assert!(
        messages.contains("`hidden` never fires: an earlier rule always hides it")
            && messages.contains("`up` is tried first")
    );
    assert!(messages.contains("`never` never fires: its condition never holds"), "{messages}");

    let (status, _, messages) = prove_file(&format!("{rules}\ndown: shl(%x, C) => mul(%x, 1 << C) if C u< 8 at 8"), "");
    assert!(status == 1 && messages.contains("`down` and `up` undo each other"), "{messages}");
}

#[test]
#[ignore = "needs z3"]
fn the_bundled_rules_are_proved() {
    let (status, output, messages) = opt("--prove-rules --proof-timeout 120", "", &tempfile::tempdir().unwrap());
    let count: usize = output.strip_suffix(" rules proved\n").and_then(|count| count.parse().ok()).expect(&messages);
    assert!(status == 0 && messages.is_empty() && count >= 150, "{output}{messages}");
}

#[test]
#[ignore = "needs z3"]
fn the_books_file_of_rules_is_right() {
    let file = irloom_tests::book::root().join("book/src/framework/samples/shifts.rules");
    assert_eq!(prove(Prover::z3().unwrap(), &irloom_tests::book::read(&file)).0.passed, 2);
}

#[test]
fn without_z3_the_program_says_how_to_get_it() {
    let done = run(Command::new(env!("CARGO_BIN_EXE_test-opt")).arg("--prove-rules").env("PATH", ""), b"");
    let messages = String::from_utf8_lossy(&done.stderr);
    assert!(
        done.status.code() == Some(1) && done.stdout.is_empty() && messages.contains("apt install z3"),
        "{messages}"
    );
}

#[test]
fn the_books_rules_are_right() {
    let registry = Registry::new().with_dialect(irloom_tests::bytes::dialect());
    irloom::testing::check_rules(registry.clone(), "bytes");
    let context = Context::new(registry);
    let mut ir =
        Ir::parse(&context, "%d = bytes.digit\n%small = bytes.div %d, 10\n%kept = bytes.div %small, 11").unwrap();
    let root = ir.root();
    assert_eq!(Patterns::canonical().apply(&mut ir, root), Ok(1));
}

#[test]
fn an_authors_test_function_rejects_a_wrong_rule() {
    let rules = irloom::rules!("wrong: or(%x, %y) => xor(%x, %y) at 8");
    let dialect = irloom::dialect!("calico", "", ops: [irloom_dialects::calico::Or, irloom_dialects::calico::Xor], rules: [rules]);
    let check =
        std::panic::AssertUnwindSafe(|| irloom::testing::check_rules(Registry::new().with_dialect(dialect), "calico"));
    let panic = std::panic::catch_unwind(check).unwrap_err();
    assert!(panic.downcast_ref::<String>().unwrap().contains("the rule `calico.wrong` is wrong"));
}

#[test]
fn without_z3_the_test_function_tries_inputs_and_says_so() {
    let mut this = Command::new(std::env::current_exe().unwrap());
    let done = run(this.arg("an_authors_test_function_rejects_a_wrong_rule").env("PATH", ""), b"");
    let messages = String::from_utf8_lossy(&done.stderr);
    assert!(done.status.success() && messages.contains("not proved, because z3 is missing"), "{messages}");
}

/// The rule with one operator or constant changed.
fn mutant(rule: &str, random: &mut fastrand::Rng) -> Option<String> {
    const CHANGES: [(&str, &str); 16] = [
        ("add(", "sub("),
        ("and(", "or("),
        ("xor(", "and("),
        ("shl(", "lshr("),
        ("zext(", "sext("),
        ("addi(", "muli("),
        (" + ", " - "),
        (" - ", " + "),
        (" & ", " | "),
        (" u< ", " u> "),
        (" == ", " != "),
        ("~", "-"),
        (" 0)", " 1)"),
        (" 1)", " 2)"),
        ("-1", "-2"),
        ("true", "false"),
    ];
    let places = Vec::from_iter(
        CHANGES.iter().flat_map(|&(old, new)| rule.match_indices(old).map(move |(at, _)| (at, old, new))),
    );
    let (at, old, new) = random.choice(places)?;
    Some(format!("{}{new}{}", &rule[..at], &rule[at + old.len()..]))
}

#[test]
#[ignore = "needs z3"]
fn changing_a_bundled_rule_makes_its_proof_fail() {
    let (context, mut random) = (Context::new(irloom_tests::registry()), fastrand::Rng::with_seed(15));
    let mut texts = Vec::new();
    for dialect in context.registry().dialects() {
        let rules = Rules::of_dialect(&context, dialect).unwrap();
        texts.extend(rules.iter().map(|(_, text)| (dialect.name(), text.to_owned())));
    }
    // Those that do not load have a list that is left behind here, or have become ill typed.
    let load = |_| {
        let (dialect, text) = random.choice(&texts)?;
        let text = mutant(text, &mut random)?;
        Some((Rules::parse(&context, &format!("dialect {dialect}\n{text}")).ok()?, text))
    };
    let mutants = Vec::from_iter((0..).filter_map(load).take(if is_full() { 400 } else { 60 }));
    let still_true = std::sync::atomic::AtomicUsize::new(0);
    check_all(&mutants, |(rules, text)| {
        let proofs = Prover::z3().unwrap().prove(&context, rules);
        if proofs.passed == 1 {
            still_true.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
            ensure!(Prover::Sampling.prove(&context, rules).passed == 1, "z3 proved `{text}`, but an input breaks it");
        } else {
            ensure!(proofs.messages[0].message.ends_with("is wrong"), "{}", proofs.messages.render(&context));
        }
        Ok(())
    });
    let still_true = still_true.into_inner();
    println!("{still_true} of {} changed rules are still true", mutants.len());
    assert!(still_true < mutants.len() / 5);
}
