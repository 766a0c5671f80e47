//! The C library, installed and used as its manual says.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use irloom_tests::book::{Reader, root};
use irloom_tests::programs::{is_full, output};
use tempfile::TempDir;

fn source(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn text(command: &mut Command) -> String {
    String::from_utf8(output(command, b"").unwrap_or_else(|fault| panic!("{fault}"))).unwrap()
}

/// Unless the run is full, the library is not optimised: that takes minutes.
fn install() -> TempDir {
    let prefix = tempfile::tempdir().unwrap();
    let mut variables = vec![("PREFIX", prefix.path().into()), ("CARGO_TARGET_DIR", root().join("target").into())];
    if !is_full() {
        let settings = [
            ("CARGO_PROFILE_C_LIBRARY_OPT_LEVEL", "0"),
            ("CARGO_PROFILE_C_LIBRARY_LTO", "off"),
            ("CARGO_PROFILE_C_LIBRARY_CODEGEN_UNITS", "16"),
        ];
        variables.extend(settings.map(|(name, value)| (name, value.into())));
    }
    let page = root().join("book/src/calico/c-library.md");
    Reader { folder: root(), variables }.follow(&page).unwrap_or_else(|fault| panic!("{fault}"));
    prefix
}

#[test]
#[ignore = "needs cc, binutils, pkg-config and valgrind"]
fn the_installed_library_serves_c_programs() {
    let prefix = install();
    programs_run_with_either_library_and_are_clean_under_valgrind(&prefix);
    the_shared_library_is_small_needs_only_the_c_runtime_and_matches_the_header(&prefix);
}

fn programs_run_with_either_library_and_are_clean_under_valgrind(prefix: &TempDir) {
    let (lib, program, object) = (prefix.path().join("lib"), prefix.path().join("program"), prefix.path().join("f.o"));
    let mut query = Command::new("pkg-config");
    let flags =
        text(query.env("PKG_CONFIG_PATH", lib.join("pkgconfig")).args(["--cflags", "--libs", "--static", "calico"]));
    for (file, expected) in [
        ("../tools/c-api/examples/add.c", "add(10, 20) = 30, in 4 bytes\n"),
        ("../tools/c-api/examples/loop.c", "sum(100) = 5050\n"),
        ("tests/calico/building.c", "129.5\n"),
        ("compat/0.1/tour.c", "done\n"),
    ] {
        for library in ["-l:libcalico.a", "-lcalico"] {
            let mut cc = Command::new("cc");
            cc.args(["-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-o"]).arg(&program).arg(source(file));
            text(cc.args(flags.replace("-lcalico", library).split_whitespace()));
            assert_eq!(
                text(Command::new(&program).arg(&object).arg("2").env("LD_LIBRARY_PATH", &lib)),
                expected,
                "{file}"
            );
        }
        let mut valgrind = Command::new("valgrind");
        valgrind.args(["-q", "--error-exitcode=9", "--leak-check=full"]);
        assert_eq!(text(valgrind.arg(&program).arg(&object).arg("1").env("LD_LIBRARY_PATH", &lib)), expected, "{file}");
    }
    assert!(text(Command::new("nm").arg(object)).contains(" T f\n"));
}

fn the_shared_library_is_small_needs_only_the_c_runtime_and_matches_the_header(prefix: &TempDir) {
    let library = prefix.path().join("lib/libcalico.so");
    if is_full() {
        text(Command::new("strip").arg(&library));
        let size = fs::metadata(&library).unwrap().len();
        assert!(size < 4_000_000, "it has {size} bytes");
    }

    let dynamic = text(Command::new("readelf").arg("-d").arg(&library));
    let needed: Vec<_> = dynamic.lines().filter(|line| line.contains("NEEDED")).collect();
    let is_runtime = |line: &&str| ["[libc.so", "[libm.so", "[ld-linux"].iter().any(|name| line.contains(name));
    assert!(!needed.is_empty() && needed.iter().all(is_runtime), "{needed:#?}");

    let exported = text(Command::new("nm").args(["-D", "--defined-only", "-j"]).arg(&library));
    let header = fs::read_to_string(prefix.path().join("include/calico.h")).unwrap();
    let declared = header
        .split('(')
        .filter_map(|before| before.rsplit([' ', '*']).next())
        // `(*calico_visitor)(` declares a type, not a function.
        .filter(|name| name.starts_with("calico_") && !name.ends_with(')'));
    assert_eq!(exported.lines().collect::<BTreeSet<_>>(), declared.collect());
}
