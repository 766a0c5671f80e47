//! GCC's `gcc.c-torture/execute`. Each program aborts if it was miscompiled.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use irloom_tests::programs::{check_all, files, is_full, output, run};
use irloom_tests::workloads;

use crate::routes::{Route, limited};

/// Unless the run is full, one program in this many is tried.
const SAMPLE: usize = 24;

fn programs() -> Vec<PathBuf> {
    let folder = workloads::folder().join("torture");
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/calico/fetch-torture.sh");
    output(Command::new("bash").arg(script).arg(&folder), b"").unwrap_or_else(|fault| panic!("{fault}"));
    let all = [files(&folder, "c"), files(&folder.join("ieee"), "c")].concat();
    all.into_iter().step_by(if is_full() { 1 } else { SAMPLE }).collect()
}

/// The program's LLVM IR, if clang's own build of that passes.
fn usable(source: &Path, level: &str, folder: &Path) -> Option<PathBuf> {
    let (llvm, native) = (folder.join("program.ll"), folder.join("program"));
    let clang = |flags: &str, input: &Path, to: &Path| {
        output(Command::new("clang-22").args(["-w", level]).arg(input).args(flags.split(' ')).arg("-o").arg(to), b"")
            .ok()
    };
    clang("-std=gnu89 -fwrapv -S -emit-llvm", source, &llvm)?;
    clang("-Xclang -disable-llvm-passes -lm", &llvm, &native)?;
    run(&mut limited(&native), b"").status.success().then_some(llvm)
}

#[test]
#[ignore = "needs clang-22, cc and Debian's packages"]
fn nearly_all_pass_and_none_is_wrong() {
    let routes: [(Route, &[&str]); 2] =
        [(Route::Jit("fast"), &[]), (Route::Object("optimized"), &["--calico-optimize"])];
    for level in ["-O0", "-O2"] {
        let (passed, refused) = (Mutex::new(0), Mutex::new(Vec::new()));
        check_all(&programs(), |source| {
            let scratch = tempfile::tempdir().unwrap();
            let Some(llvm) = usable(source, level, scratch.path()) else { return Ok(()) };
            for (route, passes) in routes {
                let done = route.run(&llvm, passes)?;
                let errors = String::from_utf8_lossy(&done.stderr);
                if errors.starts_with("error: calico cannot represent") {
                    refused.lock().unwrap().push(source.file_name().unwrap().to_owned());
                    return Ok(());
                }
                irloom::ensure!(done.status.success(), "{level}, {route:?}: {}: {errors}", done.status);
            }
            *passed.lock().unwrap() += 1;
            Ok(())
        });
        let (passed, refused) = (passed.into_inner().unwrap(), refused.into_inner().unwrap());
        println!("{level}: {passed} pass, and these are refused: {refused:?}");
        assert!(passed >= 1560 / if is_full() { 1 } else { SAMPLE + 2 } && refused.len() <= 2);
    }
}
