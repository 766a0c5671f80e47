//! Writes random programs whose every result is defined, and which print most of what they compute.

use std::fmt::Write;

const INTS: [&str; 9] = ["i1", "i7", "i8", "i16", "i32", "i32", "i64", "index", "i128"];
const FLOATS: [&str; 6] = ["f32", "f32", "f64", "f64", "f16", "bf16"];

fn width(ty: &str) -> u32 {
    ty.trim_start_matches(char::is_alphabetic).parse().unwrap_or(64)
}

fn is_float(ty: &str) -> bool {
    FLOATS.contains(&ty)
}

/// A memref of two dimensions.
#[derive(Clone)]
struct View {
    name: String,
    element: &'static str,
    sizes: [usize; 2],
    strides: [usize; 2],
    offset: usize,
    /// Its type does not state those numbers.
    is_dynamic: bool,
}

impl View {
    fn ty(&self) -> String {
        let Self { element, sizes: [rows, columns], strides, offset, .. } = self;
        if self.is_dynamic {
            format!("memref<?x?x{element}, strided<[?, ?], offset: ?>>")
        } else {
            format!("memref<{rows}x{columns}x{element}, strided<{strides:?}, offset: {offset}>>")
        }
    }
}

struct Generator {
    random: fastrand::Rng,
    text: String,
    name_count: usize,
    /// The types that this program uses. There are few, so that its ops often meet.
    types: Vec<&'static str>,
    values: Vec<(String, &'static str)>,
    views: Vec<View>,
    functions: Vec<(String, [&'static str; 2])>,
}

pub(super) fn program(seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let types = [&INTS[..], &INTS, &FLOATS, &["i1", "index", "f32"]].map(|all| all[random.usize(..all.len())]).into();
    let (values, views, functions) = Default::default();
    let mut generator = Generator { random, text: String::new(), name_count: 0, types, values, views, functions };
    generator.module();
    generator.text
}

impl Generator {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    fn any_type(&mut self) -> &'static str {
        self.pick(&self.types.clone())
    }

    fn line(&mut self, line: impl AsRef<str>) {
        writeln!(self.text, "{}", line.as_ref()).unwrap();
    }

    fn name(&mut self) -> String {
        self.name_count += 1;
        format!("%v{}", self.name_count)
    }

    fn op(&mut self, op: impl AsRef<str>) -> String {
        let name = self.name();
        self.line(format!("{name} = {}", op.as_ref()));
        name
    }

    fn number(&mut self, number: impl std::fmt::Display, ty: &str) -> String {
        self.op(format!("arith.constant {number} : {ty}"))
    }

    fn constant(&mut self, ty: &str) -> String {
        let (bits, any) = (width(ty), self.random.u128(..));
        if is_float(ty) {
            let raw = format!("{:#x}", any >> (128 - bits));
            let infinity =
                [("f16", "0x7C00"), ("bf16", "0x7F80"), ("f32", "0x7F800000"), ("f64", "0x7FF0000000000000")];
            let infinity = infinity.iter().find(|known| known.0 == ty).unwrap().1;
            let literal =
                self.pick(&["0.0", "-0.0", "1.0", "-1.0", "0.5", "2.5", "-3.5", "0.1", "1000.25", infinity, &raw]);
            let float = self.number(literal, ty);
            return if literal == raw { self.without_nan(&float, ty) } else { float };
        }
        let least = i128::MIN >> (128 - bits);
        let number = self.pick(&[0, 0, 1, 1, -1, 2, 3, -7, 8, least, !least, any.cast_signed()]);
        self.number(number << (128 - bits) >> (128 - bits), ty)
    }

    /// Mostly one of the latest values.
    fn value(&mut self, ty: &'static str) -> String {
        let reach = self.pick(&[1, 2, 3, 20]);
        let known = Vec::from_iter(self.values.iter().rev().filter(|value| value.1 == ty).take(reach).cloned());
        if !known.is_empty() && self.random.u8(..4) > 0 {
            return self.pick(&known).0;
        }
        let constant = self.constant(ty);
        if self.random.u8(..4) > 0 {
            return constant;
        }
        // No pass sees through memory.
        let cell = self.op(format!("memref.alloca() : memref<{ty}>"));
        self.line(format!("memref.store {constant}, {cell}[] : memref<{ty}>"));
        self.op(format!("memref.load {cell}[] : memref<{ty}>"))
    }

    /// The sign and payload of a NaN are not defined, so they must not show.
    fn without_nan(&mut self, float: &str, ty: &str) -> String {
        let (is_nan, other) = (self.op(format!("arith.cmpf uno, {float}, {float} : {ty}")), self.number("1.75", ty));
        self.op(format!("arith.select {is_nan}, {other}, {float} : {ty}"))
    }

    fn below(&mut self, limit: usize, ty: &'static str) -> String {
        if self.random.bool() {
            let number = self.random.usize(..limit);
            return self.number(number, ty);
        }
        let (value, limit) = (self.value(ty), self.number(limit, ty));
        self.op(format!("arith.remui {value}, {limit} : {ty}"))
    }

    fn print(&mut self, value: &str, ty: &'static str) {
        let mut printed = (value.to_owned(), ty.to_owned());
        if is_float(ty) {
            let (float, bits) = (self.without_nan(value, ty), format!("i{}", width(ty)));
            self.line(format!("vector.print {float} : {ty}"));
            printed = (self.op(format!("arith.bitcast {float} : {ty} to {bits}")), bits);
        } else if ty == "i128" {
            let count = self.number(61, ty);
            let high = self.op(format!("arith.shrui {value}, {count} : i128"));
            let mixed = self.op(format!("arith.xori {value}, {high} : i128"));
            printed = (self.op(format!("arith.trunci {mixed} : i128 to i64")), "i64".to_owned());
        }
        self.line(format!("vector.print {} : {}", printed.0, printed.1));
    }

    fn int_op(&mut self, ty: &'static str) -> String {
        let (a, mut b) = (self.value(ty), self.value(ty));
        let of_index = ty == "index" && self.random.bool();
        let (arith, index) = match self.random.u8(..12) {
            0 | 1 if ty != "i1" => {
                let [one, three] = [1, 3].map(|number| self.number(number, ty));
                let next = self.op(format!("arith.addi {b}, {one} : {ty}"));
                let is_risky = self.op(format!("arith.cmpi ule, {next}, {one} : {ty}"));
                b = self.op(format!("arith.select {is_risky}, {three}, {b} : {ty}"));
                self.pick(&[
                    ("divsi", "divs"),
                    ("divui", "divu"),
                    ("remsi", "rems"),
                    ("remui", "remu"),
                    ("ceildivsi", ""),
                    ("ceildivui", "ceildivu"),
                    ("floordivsi", ""),
                ])
            }
            2 => {
                b = if ty == "i1" { self.number(0, ty) } else { self.below(width(ty) as usize, ty) };
                self.pick(&[("shli", "shl"), ("shrsi", "shrs"), ("shrui", "shru")])
            }
            3 if ty != "index" => {
                let op = self.pick(&["absi", "ctlz", "cttz", "ctpop"]);
                return self.op(format!("math.{op} {a} : {ty}"));
            }
            4 if ty != "index" => {
                let (name, op) = (self.name(), self.pick(&["addui", "mulsi", "mului"]));
                let (types, second) = if op == "addui" { (format!("{ty}, i1"), "i1") } else { (ty.to_owned(), ty) };
                self.line(format!("{name}:2 = arith.{op}_extended {a}, {b} : {types}"));
                self.values.push((format!("{name}#1"), second));
                return format!("{name}#0");
            }
            5 => self.pick(&[("minsi", "mins"), ("minui", "minu"), ("maxsi", "maxs"), ("maxui", "maxu")]),
            6 | 7 => self.pick(&[("andi", "and"), ("ori", "or"), ("xori", "xor")]),
            _ => self.pick(&[("addi", "add"), ("subi", "sub"), ("muli", "mul")]),
        };
        self.op(if of_index && !index.is_empty() {
            format!("index.{index} {a}, {b}")
        } else {
            format!("arith.{arith} {a}, {b} : {ty}")
        })
    }

    fn float_op(&mut self, ty: &'static str) -> String {
        let (a, b) = (self.value(ty), self.value(ty));
        match self.random.u8(..8) {
            0 | 1 => {
                let op = self.pick(&[
                    "arith.negf",
                    "math.absf",
                    "math.sqrt",
                    "math.floor",
                    "math.ceil",
                    "math.round",
                    "math.roundeven",
                    "math.trunc",
                ]);
                self.op(format!("{op} {a} : {ty}"))
            }
            2 => {
                let sign = self.without_nan(&b, ty);
                self.op(format!("math.copysign {a}, {sign} : {ty}"))
            }
            3 => {
                // Of two zeros, either may be chosen.
                let op = self.pick(&["minnumf", "maxnumf"]);
                let (chosen, zero) = (self.op(format!("arith.{op} {a}, {b} : {ty}")), self.number("0.0", ty));
                self.op(format!("arith.addf {chosen}, {zero} : {ty}"))
            }
            _ => {
                let op = self.pick(&["addf", "subf", "mulf", "divf", "remf", "minimumf", "maximumf"]);
                self.op(format!("arith.{op} {a}, {b} : {ty}"))
            }
        }
    }

    fn comparison(&mut self) -> String {
        let ty = self.any_type();
        let (a, b) = (self.value(ty), self.value(ty));
        let (op, predicates) = match is_float(ty) {
            true => ("cmpf", "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true"),
            false => ("cmpi", "eq ne slt sle sgt sge ult ule ugt uge"),
        };
        let predicate = self.pick(&Vec::from_iter(predicates.split(' ')));
        self.op(format!("arith.{op} {predicate}, {a}, {b} : {ty}"))
    }

    fn cast(&mut self, to: &'static str) -> String {
        let from = self.any_type();
        let (mut value, is_signed) = (self.value(from), self.random.bool());
        let either = |signed, unsigned| if is_signed { signed } else { unsigned };
        let op = match (is_float(from), is_float(to)) {
            _ if from == to => return value,
            (false, false) if from == "index" || to == "index" => either("index_cast", "index_castui"),
            (false, false) if width(from) < width(to) => either("extsi", "extui"),
            (false, false) => "trunci",
            _ if from == "index" || to == "index" => return self.value(to),
            // MLIR rounds these twice.
            _ if to == "bf16" && from != "f32" && width(from) > 16 => return self.value(to),
            (true, true) if width(from) < width(to) => "extf",
            (true, true) if width(from) > width(to) => "truncf",
            (true, true) => return self.value(to),
            (false, true) if width(from) == width(to) && self.random.bool() => {
                let float = self.op(format!("arith.bitcast {value} : {from} to {to}"));
                return self.without_nan(&float, to);
            }
            (false, true) => either("sitofp", "uitofp"),
            (true, false) if to == "i1" => return self.comparison(),
            (true, false) => {
                value = self.without_nan(&value, from);
                for (op, bound) in [("minimumf", "60.5"), ("maximumf", either("-60.5", "0.0"))] {
                    let bound = self.number(bound, from);
                    value = self.op(format!("arith.{op} {value}, {bound} : {from}"));
                }
                either("fptosi", "fptoui")
            }
        };
        self.op(format!("arith.{op} {value} : {from} to {to}"))
    }

    fn new_view(&mut self) {
        let view = if self.views.is_empty() || self.random.u8(..4) == 0 {
            let (element, sizes @ [rows, columns]) = (self.any_type(), [(); 2].map(|()| self.random.usize(1..5)));
            let (op, plain) = (self.pick(&["alloc", "alloca"]), format!("memref<{rows}x{columns}x{element}>"));
            let (buffer, value) = (self.op(format!("memref.{op}() : {plain}")), self.value(element));
            let [row, column] = [(); 2].map(|()| self.name());
            self.line(format!("scf.forall ({row}, {column}) in ({rows}, {columns}) {{"));
            self.line(format!("memref.store {value}, {buffer}[{row}, {column}] : {plain}\n}}"));
            let view = View { name: buffer, element, sizes, strides: [columns, 1], offset: 0, is_dynamic: false };
            View { name: self.op(format!("memref.cast {} : {plain} to {}", view.name, view.ty())), ..view }
        } else {
            let old = self.pick(&self.views.clone());
            let mut new = old.clone();
            let op = match self.random.u8(..4) {
                0 => {
                    new.is_dynamic = !old.is_dynamic;
                    format!("memref.cast {}", old.name)
                }
                1 => {
                    new.sizes.reverse();
                    new.strides.reverse();
                    format!("memref.transpose {} (i, j) -> (j, i)", old.name)
                }
                _ => {
                    let offsets = old.sizes.map(|size| self.random.usize(..size));
                    let steps = [(); 2].map(|()| self.random.usize(1..3));
                    new.sizes = [0, 1].map(|at| (old.sizes[at] - offsets[at]).div_ceil(steps[at]));
                    new.strides = [0, 1].map(|at| old.strides[at] * steps[at]);
                    new.offset += offsets[0] * old.strides[0] + offsets[1] * old.strides[1];
                    let sizes = new
                        .sizes
                        .map(|size| if old.is_dynamic { self.number(size, "index") } else { size.to_string() });
                    format!("memref.subview {}{offsets:?} [{}] {steps:?}", old.name, sizes.join(", "))
                }
            };
            View { name: self.op(format!("{op} : {} to {}", old.ty(), new.ty())), ..new }
        };
        self.views.push(view);
    }

    fn access(&mut self) {
        if self.views.is_empty() || self.random.u8(..3) == 0 {
            self.new_view();
        }
        let view = self.pick(&self.views.clone());
        let indices = view.sizes.map(|size| self.below(size, "index")).join(", ");
        let (element, ty) = (format!("{}[{indices}]", view.name), view.ty());
        if self.random.bool() {
            let value = self.value(view.element);
            self.line(format!("memref.store {value}, {element} : {ty}"));
        } else if self.random.u8(..5) == 0 {
            let dimension = self.below(2, "index");
            let size = self.op(format!("memref.dim {}, {dimension} : {ty}", view.name));
            self.values.push((size, "index"));
        } else {
            let loaded = self.op(format!("memref.load {element} : {ty}"));
            self.values.push((loaded, view.element));
        }
    }

    /// Writes statements that see `arguments`, and gives values of the types `yielded`.
    fn block(
        &mut self,
        depth: u32,
        count: usize,
        arguments: &[(String, &'static str)],
        yielded: &[&'static str],
    ) -> Vec<String> {
        let (value_count, view_count) = (self.values.len(), self.views.len());
        self.values.extend_from_slice(arguments);
        (0..count).for_each(|_| self.statement(depth));
        let results = yielded.iter().map(|ty| self.value(ty)).collect();
        // Some regions have no effects, and some values no uses.
        let share = if depth == 0 { 90 } else { self.pick(&[0, 0, 60]) };
        for (value, ty) in self.values.split_off(value_count) {
            if self.random.u8(..100) < share {
                self.print(&value, ty);
            }
        }
        self.views.truncate(view_count);
        results
    }

    fn inner(&mut self, depth: u32, arguments: &[(String, &'static str)], yielded: &[&'static str]) -> String {
        let count = self.random.usize(..5);
        self.block(depth + 1, count, arguments, yielded).join(", ")
    }

    fn yielding(&mut self, depth: u32, arguments: &[(String, &'static str)], types: [&'static str; 2]) {
        let yielded = self.inner(depth, arguments, &types);
        self.line(format!("scf.yield {yielded} : {}\n}}", types.join(", ")));
    }

    /// An op with regions and two results, or a call.
    fn structure(&mut self, depth: u32) {
        let (name, mut types) = (self.name(), [self.any_type(), self.any_type()]);
        let (list, [first, second]) = (types.join(", "), types.map(|ty| self.value(ty)));
        let [x, y, counter] = [(); 3].map(|()| self.name());
        let carried = [(x.clone(), types[0]), (y.clone(), types[1])];
        match self.random.u8(..9) {
            0 | 1 => {
                let condition = self.value("i1");
                self.line(format!("{name}:2 = scf.if {condition} -> ({list}) {{"));
                self.yielding(depth, &[], types);
                self.line("else {");
                self.yielding(depth, &[], types);
            }
            2 | 3 => {
                let (ty, step) = (self.pick(&["index", "i32"]), self.random.u8(1..3));
                let (lower, upper, step) = (self.below(2, ty), self.below(5, ty), self.number(step, ty));
                self.line(format!("{name}:2 = scf.for {counter} = {lower} to {upper} step {step}"));
                self.line(format!("iter_args({x} = {first}, {y} = {second}) -> ({list}) : {ty} {{"));
                self.yielding(depth, &[&carried[..], &[(counter, ty)]].concat(), types);
            }
            4 => {
                let (rounds, [zero, one]) = (self.below(4, "i32"), [0, 1].map(|number| self.number(number, "i32")));
                self.line(format!("{name}:3 = scf.while ({x} = {first}, {y} = {second}, {counter} = {rounds})"));
                self.line(format!(": ({list}, i32) -> ({list}, i32) {{"));
                let (passed, goes_on) =
                    (self.inner(depth, &carried, &types), self.op(format!("arith.cmpi sgt, {counter}, {zero} : i32")));
                self.line(format!("scf.condition({goes_on}) {passed}, {counter} : {list}, i32\n}} do {{"));
                self.line(format!("^round({x}: {}, {y}: {}, {counter}: i32):", types[0], types[1]));
                let (yielded, left) =
                    (self.inner(depth, &carried, &types), self.op(format!("arith.subi {counter}, {one} : i32")));
                self.line(format!("scf.yield {yielded}, {left} : {list}, i32\n}}"));
            }
            5 => {
                let index = self.below(4, "index");
                self.line(format!("{name}:2 = scf.index_switch {index} -> {list}"));
                for label in ["case 2 {", "case 0 {", "default {"] {
                    self.line(label);
                    self.yielding(depth, &[], types);
                }
            }
            6 => {
                let (condition, flag, other) = (self.value("i1"), self.below(3, "i32"), self.value(types[0]));
                let [given, swapped] = [&first, &other].map(|own| format!("^join({own}, {second} : {list})"));
                self.line(format!(
                    "{name}:2 = scf.execute_region -> ({list}) {{\ncf.cond_br {condition}, ^side, {given}"
                ));
                self.line(format!(
                    "^side:\ncf.switch {flag} : i32, [default: ^other, 0: {swapped}, 1: {given}]\n^other:"
                ));
                let passed = self.inner(depth, &[], &types);
                self.line(format!("cf.br ^join({passed} : {list})\n^join({x}: {}, {y}: {}):", types[0], types[1]));
                self.yielding(depth, &carried, types);
            }
            7 if !self.functions.is_empty() => {
                let function;
                (function, types) = self.pick(&self.functions.clone());
                let (list, arguments) = (types.join(", "), types.map(|ty| self.value(ty)).join(", "));
                self.line(format!("{name}:2 = func.call {function}({arguments}) : ({list}) -> ({list})"));
            }
            _ => {
                let ([zero, one], [rows, columns]) =
                    ([0, 1].map(|number| self.number(number, "index")), [3, 4].map(|limit| self.below(limit, "index")));
                let column = self.name();
                self.line(format!(
                    "{name}:2 = scf.parallel ({counter}, {column}) = ({zero}, {one}) to ({rows}, {columns})"
                ));
                self.line(format!("step ({one}, {one}) init ({first}, {second}) -> ({list}) {{"));
                let given = self.inner(depth, &[(counter, "index"), (column, "index")], &types);
                self.line(format!("scf.reduce({given} : {list})"));
                for (ty, separator) in types.into_iter().zip([",", "}"]) {
                    self.line(format!("{{\n^both({x}: {ty}, {y}: {ty}):"));
                    let total =
                        self.op(format!("arith.{} {x}, {y} : {ty}", if is_float(ty) { "maximumf" } else { "addi" }));
                    self.line(format!("scf.reduce.return {total} : {ty}\n}}{separator}"));
                }
            }
        }
        self.values.extend([0, 1].map(|index| (format!("{name}#{index}"), types[index])));
    }

    fn statement(&mut self, depth: u32) {
        let mut ty = self.any_type();
        let value = match self.random.u8(..20) {
            0..3 if depth < 3 => return self.structure(depth),
            3..6 => return self.access(),
            6 | 7 => self.cast(ty),
            8 | 9 => {
                ty = "i1";
                self.comparison()
            }
            10 | 11 => {
                let (condition, a, b) = (self.value("i1"), self.value(ty), self.value(ty));
                self.op(format!("arith.select {condition}, {a}, {b} : {ty}"))
            }
            _ if is_float(ty) => self.float_op(ty),
            _ => self.int_op(ty),
        };
        self.values.push((value, ty));
    }

    fn module(&mut self) {
        for number in 0..2 {
            let (name, types @ [first, second]) = (format!("@helper{number}"), [self.any_type(), self.any_type()]);
            self.line(format!("func.func private {name}(%x: {first}, %y: {second}) -> ({first}, {second}) {{"));
            let results = self.block(1, 6, &[("%x".into(), first), ("%y".into(), second)], &types);
            self.line(format!("return {} : {first}, {second}\n}}", results.join(", ")));
            self.functions.push((name, types));
        }
        self.line("func.func @main() {");
        self.block(0, 50, &[], &[]);
        self.line("return\n}");
    }
}
