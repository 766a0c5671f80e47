//! C programs that lean on the process around them, on every route.

use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use irloom_tests::programs::{check_all, files, output, run, shared};

use crate::routes::{Route, clang, limited};

/// Each program, at both levels and on each route, prints what `expected` says and ends as that does. The interpreter
/// may instead refuse those in `refused`, by naming what it cannot run.
fn check(
    sources: &[PathBuf],
    refused: &[(&str, &str)],
    expected: impl Fn(&Path) -> (Vec<u8>, Option<i32>, Option<i32>) + Sync,
) {
    let cases: Vec<_> = sources.iter().flat_map(|source| ["-O0", "-O2"].map(|level| (source, level))).collect();
    check_all(&cases, |&(source, level)| {
        let scratch = tempfile::tempdir().unwrap();
        let text = std::fs::read_to_string(source).unwrap();
        let flags = text.lines().find_map(|line| line.strip_prefix("// clang:")).unwrap_or_default();
        let llvm = clang(source, &format!("{level}{flags}"), scratch.path());
        let expected = expected(if source.with_extension("expected").exists() { source } else { &llvm });
        let refusal = refused.iter().find(|(name, _)| source.ends_with(name)).map(|(_, message)| message);
        for route in Route::OWN.into_iter().chain(Route::OTHERS) {
            let passes: &[&str] = if matches!(route, Route::Object("optimized") | Route::Llvm("-O2")) {
                &["--calico-optimize"]
            } else {
                &[]
            };
            let done = route.run(&llvm, passes)?;
            let (printed, errors) = (String::from_utf8_lossy(&done.stdout), String::from_utf8_lossy(&done.stderr));
            let is_right = match refusal {
                Some(message) if route == Route::Interpreter => {
                    done.status.code() == Some(1) && errors.contains(message)
                }
                _ => (&done.stdout, done.status.code(), done.status.signal()) == (&expected.0, expected.1, expected.2),
            };
            irloom::ensure!(is_right, "{route:?} ended with {} and printed:\n{printed}{errors}", done.status);
        }
        Ok(())
    });
}

#[test]
#[ignore = "needs the shared folder, clang-22 and cc"]
fn programs_that_once_went_wrong() {
    let sources = files(&shared().join("calico/more-c/wrong"), "c");
    let expected = |source: &Path| (std::fs::read(source.with_extension("expected")).unwrap(), Some(0), None);
    check(&sources, &[("thread-callback.c", "cannot run `pthread_create`")], expected);
}

#[test]
#[ignore = "needs clang-22 and cc"]
fn programs_do_what_clangs_builds_do() {
    let sources = files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/calico/c"), "c");
    let refused = [
        ("contexts.c", "cannot run `getcontext`"),
        ("jump_from_handler.c", "cannot run `longjmp`"),
        ("smashed_stack.c", "out of bounds"),
        ("timer_thread.c", "cannot run `@ring`"),
        ("threads.c", "cannot run `pthread_create`"),
    ];
    check(&sources, &refused, |llvm| {
        let native = llvm.with_extension("native");
        output(Command::new("clang-22").arg(llvm).args(["-w", "-lm", "-o"]).arg(&native), b"").unwrap();
        let done = run(&mut limited(&native), b"");
        assert!(!done.stdout.is_empty(), "{llvm:?} prints nothing");
        (done.stdout, done.status.code(), done.status.signal())
    });
}

#[test]
fn a_program_that_calls_exit_does_not_end_the_steps_after_it() {
    let program = "declare void @exit(i32)\ndefine i32 @main() {\ncall void @exit(i32 7)\nunreachable\n}";
    for step in ["--jit", "--interpret"] {
        let (status, printed, errors) = crate::routes::opt(&format!("--from-llvm - {step} -o -"), program);
        assert!(status == Some(7) && printed.contains("calico.func @main"), "{step}: {errors}");
    }
}

#[test]
fn a_program_that_would_mix_two_allocators_is_refused() {
    let program =
        "declare ptr @strdup(ptr)\ndefine void @free(ptr %p) {\nret void\n}\ndefine void @main() {\nret void\n}";
    for step in ["--jit", "--interpret"] {
        let (status, _, errors) = crate::routes::opt(&format!("--from-llvm - {step}"), program);
        assert!(
            status == Some(1) && errors.contains("`strdup` cannot be made to use this `@free`"),
            "{step}: {errors}"
        );
    }
}
