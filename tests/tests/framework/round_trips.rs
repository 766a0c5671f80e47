//! Seeded random instances of every op, through text, JSON, clone and import; and the generated reference pages.

use irloom::prelude::*;
use irloom::syntax::{CustomSyntax, OpParser, OpPrinter};
use irloom::testing::check_round_trips;
use irloom_tests::programs::check_all;

#[test]
fn every_op_of_every_dialect_round_trips() {
    let names: Vec<_> = irloom_tests::registry().dialects().iter().map(Dialect::name).collect();
    check_all(&names, |name| {
        // Chance seldom satisfies the type rules of MLIR's ops.
        let is_standard = irloom_dialects::standard::dialects().iter().any(|dialect| dialect.name() == *name);
        let mut samples = Vec::from_iter(is_standard.then_some(include_str!("../../compat/format-1/standard.ir")));
        // Nor does it make a whole formula of a story.
        samples.extend((*name == "vnmodel").then_some(include_str!("../../compat/format-1/vnmodel-variables.ir")));
        samples.extend((*name == "vnast").then_some(include_str!("../../compat/format-1/vnast-variables.ir")));
        std::panic::catch_unwind(|| {
            irloom::testing::check_round_trips_with_samples(irloom_tests::registry(), name, &samples)
        })
        .map_err(|_| "see above".to_owned())
    });
}

#[derive(Operation, Clone, Copy)]
#[op(name = "broken.range")]
#[syntax(custom)]
struct Range {
    low: Attr<i64>,
    high: Attr<i64>,
}

impl CustomSyntax for Range {
    fn parse(p: &mut OpParser<'_, '_>) -> Result<Self, Diagnostic> {
        let (low, (), high) = (p.constant::<i64>()?, p.expect("to")?, p.constant::<i64>()?);
        Ok(Range::build(&mut p.builder(), low, high))
    }

    fn print(self, p: &mut OpPrinter<'_, '_>) {
        let ir = p.ir();
        p.constant(&self.high.get(ir)).text(" to ").constant(&self.low.get(ir));
    }
}

#[test]
#[should_panic(expected = "`broken.range` changes by way of its own text")]
fn a_printer_that_swaps_two_fields_is_caught() {
    check_round_trips(Registry::new().with_dialect(irloom::dialect!("broken", "", ops: [Range])), "broken");
}

#[test]
fn the_books_reference_pages_are_current() {
    for dialect in irloom_dialects::registry().dialects() {
        let path = format!("{}/../book/src/reference/{}.md", env!("CARGO_MANIFEST_DIR"), dialect.name());
        if std::env::var_os("IRLOOM_UPDATE").is_some() {
            std::fs::write(&path, dialect.reference()).unwrap();
        }
        assert!(
            std::fs::read_to_string(&path).is_ok_and(|page| page == dialect.reference()),
            "{path} is stale; IRLOOM_UPDATE=1 rewrites it"
        );
    }
}

#[test]
fn types_and_attributes_that_fields_name_need_not_be_listed() {
    use irloom::prelude::*;

    #[derive(Attribute)]
    #[attribute(name = "terse.unit")]
    enum Unit {
        Metre,
    }

    #[derive(Type)]
    #[ty(name = "terse.length")]
    struct Length {
        units: Vec<Unit>,
    }

    #[derive(Operation, Clone, Copy)]
    #[op(name = "terse.measure")]
    struct Measure {
        length: Output<Length>,
    }

    let registry = Registry::new().with_dialect(irloom::dialect!("terse", "", steps: [], ops: [Measure]));
    assert!(registry.ty("terse.length").is_some() && registry.attribute("terse.unit").is_some());
    irloom::testing::check_round_trips(registry, "terse");
}

/// Chance does not find the one word that it takes.
#[derive(Operation, Clone, Copy)]
#[op(name = "picky.door", verify = Self::check)]
#[syntax(custom)]
struct Door {
    word: Attr<String>,
}

impl CustomSyntax for Door {
    fn parse(p: &mut OpParser<'_, '_>) -> Result<Self, Diagnostic> {
        let word = p.constant::<String>()?;
        Ok(Door::build(&mut p.builder(), word))
    }

    fn print(self, p: &mut OpPrinter<'_, '_>) {
        p.constant(&self.word.get(p.ir()));
    }
}

impl Door {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        ensure!(self.word.get(ir) == "open sesame", "that is not the word");
        Ok(())
    }
}

#[test]
fn samples_stand_in_for_random_instances_and_are_checked() {
    let fault = |samples: &'static [&'static str]| {
        let check = || {
            let registry = Registry::new()
                .with_dialect(irloom::dialect!("picky", "", ops: [Door]))
                .with_dialect(irloom::dialect!("broken", "", ops: [Range]));
            irloom::testing::check_round_trips_with_samples(registry, "picky", samples);
        };
        std::panic::catch_unwind(check).err().map(|fault| *fault.downcast::<String>().unwrap())
    };
    assert_eq!(fault(&["picky.door \"open sesame\""]), None);
    assert!(fault(&[]).unwrap().contains("no random `picky.door` passed its verifier"));
    assert!(fault(&["picky.door \"please\""]).unwrap().contains("that is not the word"));
    assert!(fault(&["picky.door \"open sesame\"", "broken.range 1 to 2"]).unwrap().starts_with("sample 1 "));
}
