//! The derives' errors, as an author sees them. `TRYBUILD=overwrite` accepts new wording.

#[test]
#[ignore = "builds the framework a second time"]
fn mistakes_in_a_definition_are_caught_when_it_compiles() {
    trybuild::TestCases::new().compile_fail("compile_fail/*.rs");
}
