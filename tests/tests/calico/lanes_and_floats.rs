//! Each op on vectors, and on the floats that SSE lacks, gives the same by every route: folded, interpreted, compiled by
//! either tier, or by LLVM.

use std::fmt::Write;

use fastrand::Rng;
use irloom_tests::programs::{check_all, is_full};

use crate::routes::Route;

const INTS: [&str; 8] = ["i1", "i8", "i16", "i32", "i64", "i3", "i24", "i128"];
const FLOATS: [&str; 5] = ["half", "float", "double", "x86_fp80", "fp128"];
/// 0 stands for a scalar.
const LENGTHS: [usize; 9] = [0, 1, 2, 3, 4, 8, 11, 16, 32];

#[derive(Clone, Copy, Debug)]
struct Shape {
    lane: &'static str,
    length: usize,
}

impl std::fmt::Display for Shape {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.length == 0 { f.write_str(self.lane) } else { write!(f, "<{} x {}>", self.length, self.lane) }
    }
}

impl Shape {
    fn of(self, lane: &'static str) -> Self {
        Self { lane, ..self }
    }

    fn is_float(self) -> bool {
        FLOATS.contains(&self.lane)
    }

    fn bits(self) -> u32 {
        let float = FLOATS.iter().position(|&float| float == self.lane);
        float.map_or_else(|| self.lane[1..].parse().unwrap(), |position| [16, 32, 64, 80, 128][position])
    }

    fn list(self, mut lane: impl FnMut() -> String) -> String {
        if self.length == 0 {
            return lane();
        }
        format!("<{}>", Vec::from_iter((0..self.length).map(|_| format!("{} {}", self.lane, lane()))).join(", "))
    }
}

fn random_int(random: &mut Rng, bits: u32) -> String {
    let number = match random.u8(..6) {
        0 => random.i128(-2..3),
        1 => (1i128 << (bits - 1)).wrapping_sub(random.i128(0..2)),
        2 => random.i128(..) >> random.u32(..128),
        _ => random.i128(..),
    };
    (number << (128 - bits) >> (128 - bits)).to_string()
}

fn random_float(random: &mut Rng, bits: u32) -> String {
    let (exponent_bits, fraction_bits) = match bits {
        16 => (5, 10),
        32 => (8, 23),
        64 => (11, 52),
        80 => (15, 63),
        _ => (15, 112),
    };
    let (bias, last) = ((1u128 << (exponent_bits - 1)) - 1, (1u128 << exponent_bits) - 1);
    let exponent = match random.u8(..10) {
        0 => 0,
        1 => last,
        2 | 3 => (bias + [7, 15, 31, 63, 127][random.usize(..5)] + random.u128(..2)).min(last),
        _ => bias - 3 + random.u128(..16),
    };
    let mut fraction = if random.u8(..3) == 0 { 0 } else { random.u128(..1 << fraction_bits) };
    if exponent == last && fraction != 0 {
        fraction |= 1 << (fraction_bits - 1);
    }
    let top = u128::from(random.bool()) << exponent_bits | exponent;
    let own = top << fraction_bits | fraction;
    match bits {
        16 => format!("0xH{own:04X}"),
        32 => format!("0x{:016X}", f64::from(f32::from_bits(own as u32)).to_bits()),
        64 => format!("0x{own:016X}"),
        80 => format!("0xK{top:04X}{:016X}", u128::from(exponent != 0) << 63 | fraction),
        _ => format!("0xL{:032X}", own.rotate_left(64)),
    }
}

/// A `main` that prints a line for each op: its text, and the bytes of its result.
struct Program {
    random: Rng,
    /// The optimiser can see the operands.
    has_constants: bool,
    globals: String,
    body: String,
    count: usize,
}

impl Program {
    fn define(&mut self, text: &str) -> String {
        self.count += 1;
        writeln!(self.body, "%v{} = {text}", self.count).unwrap();
        format!("%v{}", self.count)
    }

    fn hide(&mut self, shape: Shape, constant: String) -> String {
        if self.has_constants {
            return constant;
        }
        writeln!(self.globals, "@g{} = global {shape} {constant}", self.count).unwrap();
        self.define(&format!("load volatile {shape}, ptr @g{}", self.count))
    }

    fn input(&mut self, shape: Shape) -> String {
        let lane = if shape.is_float() { random_float } else { random_int };
        let constant = shape.list(|| lane(&mut self.random, shape.bits()));
        self.hide(shape, constant)
    }

    /// `$a`, `$b` and `$c` in `text` become random operands.
    fn show(&mut self, from: Shape, to: Shape, text: &str) {
        let mut spelled = text.to_owned();
        for name in ["$a", "$b", "$c"].into_iter().filter(|name| text.contains(name)) {
            spelled = spelled.replace(name, &self.input(from));
        }
        let mut result = self.define(&spelled);
        if to.is_float() {
            let is_nan = self.define(&format!("fcmp uno {to} {result}, {result}"));
            result = self.define(&format!("select {} {is_nan}, {to} zeroinitializer, {to} {result}", to.of("i1")));
        }
        let mut shown = to;
        if !to.bits().is_multiple_of(8) {
            shown = to.of("i8");
            result = self.define(&format!("sext {to} {result} to {shown}"));
        }
        let (count, size) = (self.count, shown.bits() as usize / 8 * shown.length.max(1));
        writeln!(self.globals, "@t{count} = constant [{} x i8] c\"{text}\\00\"", text.len() + 1).unwrap();
        writeln!(self.body, "store {shown} {result}, ptr @buffer\ncall void @show(ptr @t{count}, i64 {size})").unwrap();
    }

    fn call(&mut self, shape: Shape, name: &str, operands: &[&str], more: &str) {
        let operands = Vec::from_iter(operands.iter().map(|operand| format!("{shape} {operand}"))).join(", ");
        self.show(shape, shape, &format!("call {shape} @llvm.{name}({operands}{more})"));
    }

    fn integers(&mut self, shape: Shape) {
        for op in ["add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr"] {
            self.show(shape, shape, &format!("{op} {shape} $a, $b"));
        }
        for op in ["shl", "lshr", "ashr"] {
            let count = self.random.u32(..shape.bits());
            self.show(shape, shape, &format!("{op} {shape} $a, {}", shape.list(|| count.to_string())));
        }
        for op in ["sdiv", "udiv", "srem", "urem"].into_iter().filter(|_| shape.bits() > 1) {
            let divisors = shape.list(|| self.random.u32(1..4).to_string());
            let divisors = self.hide(shape, divisors);
            self.show(shape, shape, &format!("{op} {shape} $a, {divisors}"));
        }
        for predicate in ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"] {
            self.show(shape, shape.of("i1"), &format!("icmp {predicate} {shape} $a, $b"));
        }
        for name in ["smax", "smin", "umax", "umin", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat"] {
            self.call(shape, name, &["$a", "$b"], "");
        }
        self.call(shape, "abs", &["$a"], ", i1 false");
        self.call(shape, "ctpop", &["$a"], "");
        self.call(shape, "fshl", &["$a", "$b", "$c"], "");
        for name in ["add", "mul", "and", "xor", "smax", "umin"].into_iter().filter(|_| shape.length > 0) {
            self.show(
                shape,
                Shape { length: 0, ..shape },
                &format!("call {} @llvm.vector.reduce.{name}({shape} $a)", shape.lane),
            );
        }
    }

    fn floats(&mut self, shape: Shape) {
        for op in ["fadd", "fsub", "fmul", "fdiv", "frem"] {
            self.show(shape, shape, &format!("{op} {shape} $a, $b"));
        }
        self.show(shape, shape, &format!("fneg {shape} $a"));
        for predicate in "false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true".split(' ') {
            let other = if self.random.u8(..3) == 0 { "$a" } else { "$b" };
            self.show(shape, shape.of("i1"), &format!("fcmp {predicate} {shape} $a, {other}"));
        }
        for name in ["fabs", "sqrt", "floor", "round"] {
            self.call(shape, name, &["$a"], "");
        }
        for name in ["minnum", "maxnum", "maximum", "minimumnum"] {
            self.call(shape, name, &["$a", "$b"], "");
        }
        let sign = self.input(shape.of("i8"));
        let sign = self.define(&format!("sitofp {} {sign} to {shape}", shape.of("i8")));
        self.call(shape, "copysign", &["$a", &sign], "");
        self.call(shape, "fmuladd", &["$a", "$b", "$c"], "");
        let classes = self.random.u32(..1024);
        self.show(
            shape,
            shape.of("i1"),
            &format!("call {} @llvm.is.fpclass({shape} $a, i32 {classes})", shape.of("i1")),
        );
    }

    fn casts(&mut self, from: Shape) {
        for to in INTS.into_iter().chain(FLOATS).map(|lane| from.of(lane)).filter(|to| to.lane != from.lane) {
            let ops: &[&str] = match (from.is_float(), to.is_float(), from.bits() < to.bits()) {
                (false, false, true) => &["zext", "sext"],
                (false, false, false) => &["trunc"],
                (true, true, true) => &["fpext"],
                (true, true, false) => &["fptrunc"],
                (false, true, _) => &["sitofp", "uitofp"],
                (true, false, _) => &["fptosi", "fptoui"],
            };
            for op in ops {
                self.show(from, to, &format!("{op} {from} $a to {to}"));
            }
        }
        let total = from.bits() as usize * from.length.max(1);
        for lane in ["i1", "i8", "i32", "i64"].into_iter().filter(|_| total <= 256) {
            let bits = from.of(lane).bits() as usize;
            if total.is_multiple_of(bits) {
                let to = Shape { lane, length: total / bits };
                self.show(from, to, &format!("bitcast {from} $a to {to}"));
            }
        }
    }

    fn moves(&mut self, shape: Shape) {
        let (mask, scalar) = (self.input(shape.of("i1")), Shape { length: 0, ..shape });
        self.show(shape, shape, &format!("select {} {mask}, {shape} $a, {shape} $b", shape.of("i1")));
        let condition = self.input(scalar.of("i1"));
        self.show(shape, shape, &format!("select i1 {condition}, {shape} $a, {shape} $b"));
        for is_known in [true, true, false] {
            let index = self.random.usize(..shape.length).to_string();
            let index = if is_known { index } else { self.hide(scalar.of("i32"), index) };
            let lane = self.input(scalar);
            self.show(shape, scalar, &format!("extractelement {shape} $a, i32 {index}"));
            self.show(shape, shape, &format!("insertelement {shape} $a, {scalar} {lane}, i32 {index}"));
        }
        for round in 0..12 {
            let length = if round % 2 == 0 { shape.length } else { LENGTHS[self.random.usize(1..LENGTHS.len())] };
            let (start, mut place) = (self.random.usize(..2 * shape.length), 0);
            let pick = || {
                place += 1;
                let pick = match round / 2 {
                    0 => start,
                    1 => start + place - 1,
                    2 => start + length - place,
                    3 => (place - 1) / 2 + (place - 1) % 2 * shape.length + start % 2 * (shape.length / 2),
                    _ => self.random.usize(..2 * shape.length),
                };
                (pick % (2 * shape.length)).to_string()
            };
            let picks = Shape { lane: "i32", length };
            let text = format!("shufflevector {shape} $a, {shape} $b, {picks} {}", picks.list(pick));
            self.show(shape, Shape { length, ..shape }, &text);
        }
    }
}

const SHOW: &str = r#"
@buffer = global [1024 x i8] zeroinitializer, align 1024
@byte = constant [5 x i8] c"%02x\00"
declare i32 @printf(ptr, ...)
declare i32 @puts(ptr)
define void @show(ptr %text, i64 %size) noinline {
entry:
  br label %next
next:
  %index = phi i64 [0, %entry], [%after, %next]
  %place = getelementptr i8, ptr @buffer, i64 %index
  %byte = load i8, ptr %place
  %wide = zext i8 %byte to i32
  call i32 (ptr, ...) @printf(ptr @byte, i32 %wide)
  %after = add i64 %index, 1
  %is_done = icmp eq i64 %after, %size
  br i1 %is_done, label %done, label %next
done:
  call i32 @puts(ptr %text)
  ret void
}
"#;

fn program(shape: Shape, seed: u64, has_constants: bool) -> String {
    let random = Rng::with_seed(seed << 32 | u64::from(shape.bits()) << 8 | shape.length as u64);
    let mut program = Program { random, has_constants, globals: String::new(), body: String::new(), count: 0 };
    if shape.is_float() {
        program.floats(shape)
    } else {
        program.integers(shape)
    }
    program.casts(shape);
    if shape.length > 0 {
        program.moves(shape);
    }
    format!("{SHOW}{}define i32 @main() {{\n{}ret i32 0\n}}\n", program.globals, program.body)
}

/// Every `step`th shape must print by each of `routes` what the interpreter prints.
fn agree(step: usize, routes: &[(Route, &[&str])]) {
    let shapes = INTS.into_iter().chain(FLOATS).flat_map(|lane| LENGTHS.map(|length| Shape { lane, length }));
    let (step, seeds) = if is_full() { (1, 4) } else { (step, 1) };
    let is_tried = |&(number, shape): &(usize, Shape)| {
        number % step == 0 && (shape.length <= 8 || shape.bits() <= 64) || shape.is_float() && shape.length == 0
    };
    let cases = Vec::from_iter(shapes.enumerate().filter(is_tried).flat_map(|(number, shape)| {
        (0..seeds).map(move |seed| (shape, seed, (number / step + seed as usize) % 4 == 3))
    }));
    check_all(&cases, |&(shape, seed, has_constants)| {
        let scratch = tempfile::tempdir().unwrap();
        let file = scratch.path().join("lanes.ll");
        std::fs::write(&file, program(shape, seed, has_constants)).unwrap();
        let printed = |route: Route, passes: &[&str]| {
            let done = route.run(&file, passes)?;
            irloom::ensure!(done.status.success(), "{route:?}: {}", String::from_utf8_lossy(&done.stderr));
            Ok::<_, String>(String::from_utf8(done.stdout).unwrap())
        };
        let expected = printed(Route::Interpreter, &[])?;
        for &(route, passes) in routes {
            let found = printed(route, passes)?;
            let differing =
                Vec::from_iter(expected.lines().zip(found.lines()).filter(|(first, second)| first != second));
            irloom::ensure!(found == expected, "{route:?} {passes:?}: {differing:#?}");
        }
        Ok(())
    });
}

#[test]
fn both_tiers_and_the_optimiser_agree_with_the_interpreter() {
    agree(2, &[(Route::Jit("fast"), &[]), (Route::Jit("optimized"), &["--calico-optimize"])]);
}

#[test]
#[ignore = "needs clang-22"]
fn llvm_agrees_with_the_interpreter() {
    agree(7, &[(Route::Llvm("-O0"), &[])]);
}
