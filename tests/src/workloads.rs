//! Real C programs as LLVM IR, with the output expected of them.
//!
//! They are built on first use, into `IRLOOM_WORKLOADS` or else `target/workloads`.

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use crate::programs::{files, is_full, output, shared};

/// Keeps tests that run side by side from building the same programs twice.
static BUILDING: Mutex<()> = Mutex::new(());

/// A whole program.
#[derive(Clone)]
pub struct Workload {
    /// Its LLVM IR.
    pub path: PathBuf,
    /// Its command line, after its name.
    pub arguments: Vec<PathBuf>,
    /// Its standard output.
    pub expected: Vec<u8>,
}

/// Which of clang's outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// Not optimised.
    Raw,
    /// After `-O2`, without vectorising.
    Optimized,
    /// After `-O2 -g`.
    Plain,
}

impl Level {
    fn suffix(self) -> &'static str {
        if self == Self::Raw { "" } else { "-O2" }
    }
}

/// Where workloads are kept.
pub fn folder() -> PathBuf {
    std::env::var_os("IRLOOM_WORKLOADS")
        .map_or_else(|| Path::new(env!("CARGO_MANIFEST_DIR")).join("../target/workloads"), PathBuf::from)
}

/// Builds what `workloads.sh` calls `name`, and returns the folder that holds it.
pub fn build(name: &str) -> PathBuf {
    build_at(name, Level::Raw)
}

fn build_at(name: &str, level: Level) -> PathBuf {
    let (mut folder, mut command) = (folder(), Command::new("bash"));
    if level == Level::Plain {
        folder.push("plain");
        command.env("CLANG", Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/calico/plain-clang.sh"));
    }
    output(command.arg(shared().join("calico/workloads.sh")).arg(&folder).arg(name), b"")
        .unwrap_or_else(|fault| panic!("{fault}"));
    folder
}

fn read(path: &Path) -> Vec<u8> {
    std::fs::read(path).unwrap_or_else(|fault| panic!("cannot read {}: {fault}", path.display()))
}

/// Lua and SQLite, each with its benchmark script. At [`Level::Plain`] SQLite is slow to build, so only a full run has it.
pub fn interpreters(level: Level) -> Vec<Workload> {
    let _building = BUILDING.lock().unwrap_or_else(PoisonError::into_inner);
    let workload = |(program, script): (&str, &str)| {
        let (name, script) = (format!("{program}{}", level.suffix()), shared().join("calico").join(script));
        Workload {
            path: build_at(&name, level).join(format!("{name}.ll")),
            expected: read(&script.with_added_extension("expected")),
            arguments: vec![script],
        }
    };
    let count = if level == Level::Plain && !is_full() { 1 } else { 2 };
    [("lua", "bench.lua"), ("sqlite", "bench.sql")].into_iter().take(count).map(workload).collect()
}

/// The first `count` csmith programs that end promptly. Unless the run [is full](is_full), an eighth of them.
pub fn csmith(count: usize, level: Level) -> Vec<Workload> {
    let count = if is_full() { count } else { count.div_ceil(8) };
    let _building = BUILDING.lock().unwrap_or_else(PoisonError::into_inner);
    let workload = |seed: usize| {
        let name = format!("csmith-{seed}{}", level.suffix());
        let folder = build_at(&name, level);
        let expected = folder.join(format!("csmith-{seed}.expected"));
        expected.exists().then(|| Workload {
            path: folder.join(format!("{name}.ll")),
            arguments: Vec::new(),
            expected: read(&expected),
        })
    };
    let (mut found, mut next_seed) = (Vec::new(), 1);
    while found.len() < count {
        let seeds = next_seed..next_seed + count - found.len();
        next_seed = seeds.end;
        found.par_extend(seeds.into_par_iter().filter_map(workload));
    }
    found
}

/// The small programs that each aim at one way to miscompile. Those in C come at both levels, built into `scratch`.
pub fn cases(scratch: &Path) -> Vec<Workload> {
    let folder = shared().join("calico/cases");
    let workload = |source: &Path, path| Workload {
        path,
        arguments: Vec::new(),
        expected: read(&source.with_extension("expected")),
    };
    let mut cases: Vec<_> = files(&folder, "ll").iter().map(|path| workload(path, path.clone())).collect();
    for source in files(&folder, "c") {
        for (suffix, flags) in
            [("ll", "-O0 -Xclang -disable-O0-optnone"), ("O2.ll", "-O2 -fno-vectorize -fno-slp-vectorize")]
        {
            let path = scratch.join(source.file_name().unwrap_or_default()).with_extension(suffix);
            let built = output(
                Command::new("clang-22")
                    .args(["-w", "-S", "-emit-llvm", "-o"])
                    .args([&path, &source])
                    .args(flags.split(' ')),
                b"",
            );
            cases.push(workload(&source, built.map_or_else(|fault| panic!("{fault}"), |_| path)));
        }
    }
    cases
}

impl Workload {
    /// Checks that `command`, given the program's arguments, prints what is expected.
    pub fn check(&self, command: &mut Command) -> Result<(), String> {
        let printed = output(command.args(&self.arguments), b"")?;
        if printed == self.expected {
            Ok(())
        } else {
            Err(format!("it printed:\n{}", String::from_utf8_lossy(&printed)))
        }
    }

    /// Builds LLVM IR with clang, and checks that it is this program.
    pub fn check_llvm(&self, llvm: &[u8]) -> Result<(), String> {
        let scratch = tempfile::tempdir().map_err(|fault| fault.to_string())?;
        let program = scratch.path().join("program");
        output(
            Command::new("clang-22")
                .args(["-w", "-fverify-intermediate-code", "-x", "ir", "-", "-lm", "-o"])
                .arg(&program),
            llvm,
        )?;
        self.check(Command::new("timeout").arg("120").arg(program))
    }
}

impl fmt::Debug for Workload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.file_name().unwrap_or_default().fmt(f)
    }
}
