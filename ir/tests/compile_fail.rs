//! The derives' errors, as an author sees them. `TRYBUILD=overwrite` accepts new wording.

#[test]
#[ignore = "builds the framework a second time, and pins some of the compiler's wording"]
fn mistakes_in_a_definition_are_caught_when_it_compiles() {
    trybuild::TestCases::new().compile_fail("tests/compile_fail/*.rs");
}
