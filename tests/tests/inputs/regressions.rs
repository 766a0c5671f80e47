//! The seeds of the fuzzers, and the inputs that once showed a fault.

use std::path::Path;

use irloom_tests::fuzz;

#[test]
fn seeds_and_past_findings_pass_their_checks() {
    let mut failures = Vec::new();
    for kind in ["seeds", "regressions"] {
        for target in Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz").join(kind).read_dir().unwrap().flatten() {
            let check = match target.file_name().to_str().unwrap() {
                "ir" => fuzz::ir,
                "dialect" => fuzz::dialect,
                "json" => fuzz::json,
                "rules" => fuzz::rules,
                "llvm" => fuzz::llvm,
                "calico" => fuzz::calico,
                "commands" => fuzz::commands,
                "docx" => fuzz::docx,
                "odf" => fuzz::odf,
                "md" => fuzz::md,
                "txt" => fuzz::txt,
                "story" => fuzz::story,
                other => panic!("there is no target `{other}`"),
            };
            for file in target.path().read_dir().unwrap().flatten() {
                let data = std::fs::read(file.path()).unwrap();
                failures.extend(std::panic::catch_unwind(|| check(&data)).err().map(|_| file.path()));
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}
