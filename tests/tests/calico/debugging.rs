//! gdb follows our code through its source, in an object and under `--jit`.

use std::path::Path;
use std::process::Command;

use irloom_tests::programs::{check_all, output, run};

use crate::routes::{clang, limited, opt};

const C: &str = "static int square(int x) {
    int y = x * x;
    return y;
}
int sum(int n) {
    int total = 0;
    for (int i = 0; i < n; i++) {
        total += square(i);
    }
    return total;
}
int main(void) {
    int all = sum(3);
    return all - 5;
}
";

const OPTIMISED_C: &str = "#include <stdio.h>
__attribute__((noinline)) int report(int n) {
    printf(\"%d\\n\", n);
    printf(\"%x\\n\", n);
    return n * n;
}
int main(int count, char **arguments) {
    int first = report(count);
    printf(\"%o\\n\", first);
    return 0;
}
";

const MLIR: &str = "func.func @square(%x: i32) -> i32 {
  %y = arith.muli %x, %x : i32
  %z = arith.addi %y, %x : i32
  return %z : i32
}
func.func @main() -> i32 {
  %three = arith.constant 3 : i32
  %a = func.call @square(%three) : (i32) -> i32
  %b = arith.subi %a, %a : i32
  return %b : i32
}
";

/// What gdb is to see: at a breakpoint on the first frame's line, these frames, and then these lines by `next`.
#[derive(Debug)]
struct Session {
    file: &'static str,
    text: &'static str,
    /// For clang.
    flags: &'static str,
    passes: &'static [&'static str],
    frames: &'static [(&'static str, u32)],
    lines: &'static [u32],
}

const SESSIONS: [Session; 4] = [
    Session {
        file: "a.c",
        text: C,
        flags: "-g",
        passes: &[],
        frames: &[("square", 2), ("sum", 8), ("main", 13)],
        lines: &[3, 7, 8, 7],
    },
    Session {
        file: "a.c",
        text: OPTIMISED_C,
        flags: "-O2 -g",
        passes: &[],
        frames: &[("report", 3), ("main", 8)],
        lines: &[4, 5, 9],
    },
    Session {
        file: "a.c",
        text: OPTIMISED_C,
        flags: "-g",
        passes: &["--calico-optimize"],
        frames: &[("report", 3), ("main", 8)],
        lines: &[4, 5, 9],
    },
    Session {
        file: "a.mlir",
        text: MLIR,
        flags: "",
        passes: &["--convert-to-calico"],
        frames: &[("square", 2), ("main", 8)],
        lines: &[3, 4, 9],
    },
];

impl Session {
    fn follow(&self, program: &Command) -> Result<(), String> {
        let mut gdb = limited(Path::new("gdb"));
        let stop = format!("tbreak {}:{}", self.file, self.frames[0].1);
        let commands =
            ["set breakpoint pending on", &stop, "run", "bt"].into_iter().chain(self.lines.iter().map(|_| "next"));
        gdb.args(["-nx", "-batch"]).args(commands.flat_map(|command| ["-ex", command]));
        let done = run(gdb.arg("--args").arg(program.get_program()).args(program.get_args()), b"");
        let printed = String::from_utf8_lossy(&done.stdout);
        let trace = Vec::from_iter(printed.lines().filter(|line| line.starts_with('#')));
        let is_shown = |(&(name, line), shown): (&(&str, u32), &&str)| {
            shown.contains(&format!(" {name} (")) && shown.ends_with(&format!("{}:{line}", self.file))
        };
        irloom::ensure!(trace.len() >= self.frames.len() && self.frames.iter().zip(&trace).all(is_shown), "{printed}");
        let lines = Vec::from_iter(printed.lines().filter_map(|line| line.split_once('\t')?.0.parse::<u32>().ok()));
        irloom::ensure!(lines.split_first() == Some((&self.frames[0].1, self.lines)), "{printed}");
        Ok(())
    }
}

#[test]
#[ignore = "needs clang-22, LLVM, cc and gdb"]
fn gdb_stops_steps_and_shows_frames() {
    check_all(
        &Vec::from_iter(SESSIONS.iter().flat_map(|session| ["fast", "optimized"].map(|tier| (session, tier)))),
        |&(session, tier)| {
            let scratch = tempfile::tempdir().unwrap();
            let [source, object, program] = [session.file, "a.o", "a"].map(|name| scratch.path().join(name));
            std::fs::write(&source, session.text).unwrap();
            let compile = || {
                let mut command = Command::new(env!("CARGO_BIN_EXE_test-opt"));
                if session.flags.is_empty() {
                    command.arg(&source);
                } else {
                    command.arg("--from-llvm").arg(clang(&source, session.flags, scratch.path()));
                }
                command.args(session.passes).args(["--codegen", tier]);
                command
            };
            output(compile().arg("--emit-obj").arg(&object), b"")?;
            output(Command::new("cc").arg(&object).arg("-o").arg(&program), b"")?;
            output(Command::new("llvm-dwarfdump-22").arg("--verify").args([&object, &program]), b"")?;
            session.follow(&Command::new(&program))?;
            session.follow(compile().arg("--jit"))
        },
    );
}

#[test]
fn line_tables_are_for_sources_unless_asked_otherwise() {
    let scratch = tempfile::tempdir().unwrap();
    let [llvm, own] = ["a.ll", "a.ir"].map(|name| scratch.path().join(name).display().to_string());
    std::fs::write(&llvm, "define void @f() {\nret void\n}").unwrap();
    opt(&format!("--from-llvm {llvm} -o {own}"), "");
    let has_lines = |flags: String| {
        let (status, object, errors) = opt(&format!("{flags} --emit-obj -"), "");
        assert_eq!(status, Some(0), "{errors}");
        object.contains(".debug_line")
    };
    assert!(has_lines(own.clone()) && !has_lines(format!("{own} --debug-info never")));
    assert!(!has_lines(format!("--from-llvm {llvm}")) && has_lines(format!("--from-llvm {llvm} --debug-info always")));
}

#[test]
fn the_c_library_unwinds_our_frames_and_perf_has_their_names() {
    let text = "@frames = global [64 x ptr] zeroinitializer
        @format = constant [6 x i8] c\"%d %p\\00\"
        declare i32 @backtrace(ptr, i32)
        declare i32 @getppid()
        declare i32 @printf(ptr, ...)
        define i32 @inner() {\n%depth = call i32 @backtrace(ptr @frames, i32 3)\nret i32 %depth\n}
        define i32 @main() {
            %depth = call i32 @inner()
            %compiler = call i32 @getppid()
            call i32 (ptr, ...) @printf(ptr @format, i32 %compiler, ptr @inner)
            ret i32 %depth
        }";
    let (status, printed, errors) = opt("--from-llvm - --jit --perf-map", text);
    assert_eq!(status, Some(3), "{errors}");
    let (process, address) = printed.split_once(" 0x").unwrap();
    let path = format!("/tmp/perf-{process}.map");
    let names = std::fs::read_to_string(&path).unwrap();
    std::fs::remove_file(path).unwrap();
    assert!(names.lines().any(|line| line.starts_with(address) && line.ends_with(" inner")), "{names}");
}
