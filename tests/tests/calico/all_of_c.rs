//! C's rarer features, as clang emits them with no special flag.

use std::path::{Path, PathBuf};
use std::process::Command;

use irloom_tests::programs::{check_all, files, is_full, output, shared};

use crate::routes::{Route, clang, opt};

fn own_programs() -> Vec<PathBuf> {
    files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/calico/features"), "c")
}

/// The program must print `expected`, or else what clang's own build does.
fn check(
    source: &Path,
    flags: &str,
    expected: Option<Vec<u8>>,
    routes: &[Route],
    passes: &[&str],
) -> Result<(), String> {
    let scratch = tempfile::tempdir().unwrap();
    let (llvm, native) = (clang(source, flags, scratch.path()), scratch.path().join("native"));
    let expected = match expected {
        Some(expected) => expected,
        None => {
            output(Command::new("clang-22").arg(&llvm).args(["-lm", "-latomic", "-o"]).arg(&native), b"")?;
            output(&mut Command::new(native), b"")?
        }
    };
    for route in routes {
        let done = route.run(&llvm, passes)?;
        let [printed, errors] = [&done.stdout, &done.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        irloom::ensure!(done.status.success() && done.stdout == expected, "{route:?} {passes:?}: {printed}{errors}");
    }
    Ok(())
}

const COMPILED: [Route; 4] =
    [Route::Jit("fast"), Route::Jit("optimized"), Route::Object("fast"), Route::Object("optimized")];

#[test]
#[ignore = "needs the shared folder, clang-22 and cc"]
fn the_shared_programs_print_what_is_expected() {
    let sources = files(&shared().join("calico/more-c"), "c");
    check_all(
        &Vec::from_iter(sources.iter().flat_map(|source| ["-O0", "-O2"].map(|level| (source, level)))),
        |&(source, level)| {
            let expected = std::fs::read(source.with_extension("expected")).unwrap();
            check(source, level, Some(expected), &COMPILED, &[])
        },
    );
}

#[test]
#[ignore = "needs clang-22 and cc"]
fn our_programs_print_what_clangs_builds_do() {
    let levels = ["-O0", "-O2 -Xclang -disable-llvm-passes", "-O3 -g", "-Og -g", "-Os", "-O2 -fno-math-errno"];
    let levels = &levels[..if is_full() { levels.len() } else { 3 }];
    let sources = own_programs();
    check_all(
        &Vec::from_iter(sources.iter().flat_map(|source| levels.iter().map(move |level| (source, level)))),
        |&(source, level)| {
            let has_threads = std::fs::read_to_string(source).unwrap().contains("pthread_create");
            check(
                source,
                level,
                None,
                if has_threads { &COMPILED[..3] } else { &[Route::Interpreter, COMPILED[1], COMPILED[2]] },
                &[],
            )?;
            check(
                source,
                level,
                None,
                &[COMPILED[0], COMPILED[3], Route::Llvm("-O1")],
                &["--calico-optimize", "--verify-each"],
            )
        },
    );
}

#[test]
#[ignore = "needs clang-22 and cc"]
fn a_shared_library_has_its_thread_variables_and_needs_no_mathematics_for_fmax() {
    let scratch = tempfile::tempdir().unwrap();
    let [source, object, library, program] = ["a.c", "a.o", "liba.so", "a"].map(|name| scratch.path().join(name));
    let text = "#include <math.h>
        _Thread_local long double own = 2; extern _Thread_local int theirs;
        int larger(void) { return fmaxl(own++, fminf(fmax(theirs, 1), 100)); }";
    let main = "_Thread_local int theirs = 7; int larger(void); int main(void) { int first = larger(); theirs = 0; return first * 10 + larger() != 73; }";
    std::fs::write(&source, text).unwrap();
    let mut compile = Command::new(env!("CARGO_BIN_EXE_test-opt"));
    output(compile.arg("--from-llvm").arg(clang(&source, "-O2", scratch.path())).arg("--emit-obj").arg(&object), b"")
        .unwrap();
    output(Command::new("cc").arg(&object).args(["-shared", "-o"]).arg(&library), b"").unwrap();
    for ours in [&object, &library] {
        output(
            Command::new("cc").args(["-x", "c", "-", "-x", "none"]).arg(ours).arg("-o").arg(&program),
            main.as_bytes(),
        )
        .unwrap();
        output(&mut Command::new(&program), b"").unwrap();
    }
}

#[test]
fn a_vectorised_loop_notices_an_index_that_wraps_around() {
    let text = |start: i32| {
        format!(
            "@bytes = global [256 x i8] zeroinitializer
        @start = global i8 {start}
        define i32 @main() {{
        entry:
          %start = load i8, ptr @start
          br label %test
        test:
          %i = phi i8 [0, %entry], [%next, %body]
          %goes_on = icmp ult i8 %i, 100
          br i1 %goes_on, label %body, label %done
        body:
          %narrow = add i8 %i, %start
          %index = zext i8 %narrow to i64
          %place = getelementptr i8, ptr @bytes, i64 %index
          store i8 %i, ptr %place
          %next = add i8 %i, 1
          br label %test
        done:
          %byte = load i8, ptr getelementptr (i8, ptr @bytes, i64 20)
          %status = zext i8 %byte to i32
          ret i32 %status
        }}"
        )
    };
    assert!(opt("--from-llvm - --optimize-loops", &text(0)).1.contains("vector<32 x i8>"));
    for (start, expected) in [(5, 15), (-40, 60)] {
        assert_eq!(
            opt("--from-llvm - --optimize-loops --interpret", &text(start)),
            (Some(expected), String::new(), String::new())
        );
    }
}

#[test]
fn what_is_left_is_refused_with_its_name_and_line() {
    let in_main = |line: &str| format!("define i32 @main() {{\n{line}\nret i32 0\n}}");
    let cases = [
        (in_main("call void asm sideeffect \"cpuid\\0A\\09nop\", \"\"()"), "not empty: `cpuid`"),
        (in_main("invoke void @f() to label %a unwind label %b"), "`invoke`"),
        (in_main("%x = fadd bfloat 0xR0000, 0xR0000"), "`bfloat`"),
        (in_main("%x = atomicrmw uinc_wrap ptr null, i32 1 seq_cst"), "`uinc_wrap`"),
        (in_main("%x = call i64 @llvm.x86.rdtsc()"), "`@llvm.x86.rdtsc`"),
        (in_main("%x = uitofp i200 1 to x86_fp80"), "over 128 bits"),
        ("\n@f = ifunc void (), ptr @g".to_owned(), "`ifunc`"),
        ("\ntarget triple = \"aarch64-unknown-linux-gnu\"".to_owned(), "aarch64"),
        ("\n@a = alias i8, ptr @a".to_owned(), "must lead to a definition"),
        ("@t = thread_local global i8 0\n@p = global ptr @t".to_owned(), "address of a `thread_local`"),
        (
            "\n@t = external thread_local global i8\ndefine ptr @main() {\nret ptr @t\n}".to_owned(),
            "needs the module to define it",
        ),
    ];
    check_all(&cases, |(text, name)| {
        let (status, _, errors) = opt("--from-llvm - --jit", text);
        irloom::ensure!(status == Some(1) && errors.contains(name) && errors.contains("<stdin>:2:"), "{errors}");
        Ok(())
    });
}
