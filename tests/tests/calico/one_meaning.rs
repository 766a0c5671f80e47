//! Each op means the same in the folder, the interpreter, both tiers and LLVM, also where LLVM's own op is poison.

use std::fmt::Write;
use std::os::unix::process::ExitStatusExt;

use irloom_tests::programs::check_all;

use crate::routes::Route;

const WIDTHS: [u32; 11] = [1, 5, 8, 16, 24, 32, 40, 64, 72, 128, 200];
const SIGFPE: i32 = 8;

/// An op with `A` and `B` for its operands, and the lowest 128 bits of its result, extended with the sign.
struct Case {
    op: String,
    input: String,
    operands: [String; 2],
    width: u32,
    expected: i128,
}

fn wrapped(value: i128, width: u32) -> i128 {
    let spare = 128_u32.saturating_sub(width);
    value << spare >> spare
}

fn shifts(cases: &mut Vec<Case>, width: u32) {
    for count in [width - 1, width, width + 3, 2 * width + 1].map(|count| wrapped(count.into(), width)) {
        let unsigned = if count < 0 { count + (1 << width) } else { count };
        let steps = (unsigned % i128::from(width)) as u32;
        let (one, top) = (wrapped(1, width), 1_i128.checked_shl(steps).unwrap_or(0));
        let low_ones = 1_i128.checked_shl(width - steps).map_or(-1, |power| power.wrapping_sub(1));
        let value = wrapped(-1000, width);
        let mut add = |op: String, first: i128, expected| {
            let operands = [first.to_string(), count.to_string()];
            cases.push(Case { op, input: format!("i{width}"), operands, width, expected: wrapped(expected, width) });
        };
        add(format!("shl A, B : i{width}"), one, top);
        add(format!("lshr A, B : i{width}"), -1, low_ones);
        add(format!("ashr A, B : i{width}"), value, value >> steps.min(127));
        add(format!("math ushl_sat(TA, TB) : i{width}"), one, top);
    }
}

fn conversions(cases: &mut Vec<Case>, width: u32) {
    for (float, nan, infinity) in
        [("f32", "0x7FC00000", "0x7F800000"), ("f64", "0x7FF8000000000000", "0x7FF0000000000000")]
    {
        let greatest = !(-1_i128).checked_shl(width - 1).unwrap_or(0);
        let mut add = |op: &str, literal: &str, expected| {
            let (op, operands) = (format!("{op} A : {float} to i{width}"), [literal.to_owned(), literal.to_owned()]);
            cases.push(Case { op, input: float.into(), operands, width, expected: wrapped(expected, width) });
        };
        add("fptosi", nan, 0);
        add("fptoui", nan, 0);
        add("fptosi", infinity, greatest);
        add("fptoui", infinity, -1);
        add("fptoui", "-1.5", 0);
        for power in [7, 31, 63, 64, 100] {
            let (exact, literal) = (1_i128 << power, format!("{:.1}", 2_f64.powi(power)));
            let limit = if width < 128 { greatest } else { i128::MAX };
            add("fptosi", &literal, exact.min(limit));
            add("fptosi", &format!("-{literal}"), (-exact).max(!limit));
            add("fptoui", &literal, if power as u32 >= width { -1 } else { exact });
        }
    }
}

fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for width in WIDTHS {
        shifts(&mut cases, width);
        conversions(&mut cases, width);
    }
    let nan = "0x7FF8000000000000";
    let floats = [
        ("minnum(TA, TB)", ["0.0", "-0.0"], -0.0),
        ("minnum(TA, TB)", ["-0.0", "0.0"], 0.0),
        ("maxnum(TA, TB)", ["0.0", "-0.0"], -0.0),
        ("maxnum(TA, TB)", ["2.0", nan], 2.0),
        ("minnum(TA, TB)", [nan, "2.0"], 2.0),
        ("minnum(TA, TB)", ["1.0", "2.0"], 1.0),
        // Rounded once, it would not be zero.
        ("fmuladd(TA, TB, -1.0 : f64)", ["0.1", "10.0"], 0.0_f64),
    ];
    for (op, operands, expected) in floats {
        let (op, expected) = (format!("math {op} : f64"), (expected.to_bits() as i64).into());
        cases.push(Case { op, input: "f64".into(), operands: operands.map(str::to_owned), width: 0, expected });
    }
    cases
}

/// A program that prints each result: of constants, or of operands that no compiler can know.
fn program(cases: &[Case], is_hidden: bool) -> String {
    let mut text = String::from(
        "calico.module {\ncalico.global private constant @format = \"%016lx%016lx\\n\\00\" : array<14 x i8>
        calico.func @printf(ptr, ...) -> i32\ncalico.func @main() -> i32 {\n%cell = calico.alloca i256\n",
    );
    for (n, Case { op, input, operands, width, .. }) in cases.iter().enumerate() {
        let mut op = op.clone();
        for (name, literal) in ["A", "B"].into_iter().zip(operands) {
            let (mut plain, mut typed) = (literal.clone(), format!("{literal} : {input}"));
            if is_hidden {
                plain = format!("%{}{n}", name.to_lowercase());
                typed = plain.clone();
                writeln!(
                    text,
                    "calico.store volatile {literal}, %cell : {input}\n{plain} = calico.load volatile %cell : {input}"
                )
                .unwrap();
            }
            op = op.replace(&format!("T{name}"), &typed).replace(&format!(" {name}"), &format!(" {plain}"));
        }
        writeln!(text, "%r{n} = calico.{op}").unwrap();
        let whole = match width {
            0 => format!("%bits{n} = calico.bitcast %r{n} : f64 to i64\n%w{n} = calico.sext %bits{n} : i64 to i256"),
            _ => format!("%w{n} = calico.sext %r{n} : i{width} to i256"),
        };
        writeln!(text, "{whole}\n%up{n} = calico.lshr %w{n}, 64 : i256").unwrap();
        writeln!(text, "%high{n} = calico.trunc %up{n} : i256 to i64\n%low{n} = calico.trunc %w{n} : i256 to i64")
            .unwrap();
        writeln!(text, "%p{n} = calico.call @printf(@format : ptr, %high{n}, %low{n}) fixed 1 : i32").unwrap();
    }
    text + "calico.ret 0 : i32\n}\n}\n"
}

fn check_results(routes: &[Route]) {
    let (cases, scratch) = (cases(), tempfile::tempdir().unwrap());
    let mut runs = Vec::new();
    for is_hidden in [false, true] {
        let path = scratch.path().join(format!("hidden-{is_hidden}.ir"));
        std::fs::write(&path, program(&cases, is_hidden)).unwrap();
        runs.extend(routes.iter().map(|&route| (route, path.clone(), &[][..])));
        runs.push((routes[0], path, &["--canonicalize"][..]));
    }
    check_all(&runs, |(route, path, passes)| {
        let done = route.run(path, passes)?;
        let printed = String::from_utf8_lossy(&done.stdout);
        irloom::ensure!(printed.lines().count() == cases.len(), "{}", String::from_utf8_lossy(&done.stderr));
        for (line, Case { op, operands, expected, .. }) in printed.lines().zip(&cases) {
            irloom::ensure!(
                line == format!("{expected:032x}"),
                "{op} of {operands:?} gives {line}, not {expected:032x}"
            );
        }
        Ok(())
    });
}

fn check_traps(routes: &[Route], widths: &[u32]) {
    let (scratch, mut runs) = (tempfile::tempdir().unwrap(), Vec::new());
    for &width in widths {
        for (op, divisor) in [("sdiv", -1), ("srem", -1), ("udiv", 0)] {
            // The result is not used, and the trap must still happen.
            let text = format!(
                "define i32 @main() {{\n%least = shl i{width} 1, {}\n%result = {op} i{width} %least, {divisor}\nret i32 0\n}}",
                width - 1
            );
            let path = scratch.path().join(format!("{op}-{width}.ll"));
            std::fs::write(&path, text).unwrap();
            runs.extend(routes.iter().map(|&route| (route, path.clone())));
        }
    }
    check_all(&runs, |(route, path)| {
        let done = route.run(path, &[])?;
        let has_trapped = match route {
            Route::Interpreter => String::from_utf8_lossy(&done.stderr).contains("error: division"),
            _ => done.status.signal() == Some(SIGFPE),
        };
        irloom::ensure!(has_trapped, "it ended with {}", done.status);
        Ok(())
    });
}

#[test]
fn shifts_conversions_and_divisions_at_their_edges() {
    check_results(&Route::OWN);
    check_traps(&Route::OWN, &WIDTHS);
}

#[test]
#[ignore = "needs clang-22 and cc"]
fn objects_and_llvm_agree() {
    check_results(&Route::OTHERS);
    check_traps(&Route::OTHERS[1..], &[8, 32, 200]);
}
