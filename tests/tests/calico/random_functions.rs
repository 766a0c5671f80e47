//! Random functions `i64 @f(i64, i64)` in LLVM IR, whose every value is defined and reaches the result.

use fastrand::Rng;

const WIDTHS: [u32; 18] = [1, 5, 8, 8, 16, 24, 32, 32, 32, 33, 64, 64, 64, 72, 128, 136, 192, 256];

struct Writer {
    random: Rng,
    body: String,
    declarations: std::collections::BTreeSet<String>,
    /// The integers that dominate the current place, and their widths.
    pool: Vec<(String, u32)>,
    hash: String,
    block: String,
    names: u32,
}

pub(crate) fn random_module(seed: u64) -> String {
    let mut writer = Writer {
        random: Rng::with_seed(seed),
        body: String::new(),
        declarations: Default::default(),
        pool: vec![("%a".into(), 64), ("%b".into(), 64)],
        hash: "%a".into(),
        block: "entry".into(),
        names: 0,
    };
    writer.statements(0);
    format!(
        "{}\ndefine internal i64 @mix(i64 %x, double %y, i64 %z) noinline {} {{\n  %i = bitcast double %y to i64\n  %s = sub i64 %x, %z\n  \
         %r = xor i64 %s, %i\n  ret i64 %r\n}}\ndefine i64 @f(i64 %a, i64 %b) {{\nentry:\n  %memory = alloca [128 x i8]\n  \
         store [16 x i64] zeroinitializer, ptr %memory\n{}  ret i64 {}\n}}\n",
        Vec::from_iter(writer.declarations).join("\n"),
        // A caller of such a function gets its registers in another way.
        if seed.is_multiple_of(5) { "returns_twice" } else { "" },
        writer.body,
        writer.hash
    )
}

impl Writer {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn word(&mut self, choices: &'static str) -> &'static str {
        self.pick(&choices.split(' ').collect::<Vec<_>>())
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("n{}", self.names)
    }

    fn line(&mut self, text: String) {
        self.body += &format!("  {text}\n");
    }

    fn op(&mut self, text: String) -> String {
        let name = format!("%{}", self.name());
        self.line(format!("{name} = {text}"));
        name
    }

    fn begin(&mut self, block: &str) {
        self.body += &format!("{block}:\n");
        self.block = block.into();
    }

    fn resize(&mut self, value: String, from: u32, to: u32) -> String {
        let cast = if from > to { "trunc" } else { self.word("zext sext") };
        if from == to { value } else { self.op(format!("{cast} i{from} {value} to i{to}")) }
    }

    fn int(&mut self, bits: u32) -> String {
        if self.random.u8(..4) == 0 {
            let (any, small) = (self.random.i64(..), self.random.i64(-20..300));
            let spare = 64 - bits.min(64);
            let number = self.pick(&[0, 1, -1, i64::MIN >> spare, i64::MAX >> spare, any, small, small]);
            return if bits == 1 { (number & 1 == 1).to_string() } else { (number << spare >> spare).to_string() };
        }
        let (value, width) = self.pool[self.random.usize(..self.pool.len())].clone();
        self.resize(value, width, bits)
    }

    fn keep(&mut self, value: String, bits: u32) {
        for start in (0..bits).step_by(64) {
            let word = if start == 0 { value.clone() } else { self.op(format!("lshr i{bits} {value}, {start}")) };
            let (word, spread) =
                (self.resize(word, bits, 64), self.op(format!("mul i64 {}, 1099511628211", self.hash)));
            self.hash = self.op(format!("xor i64 {spread}, {word}"));
        }
        self.pool.extend([(value, bits), (self.hash.clone(), 64)]);
    }

    fn intrinsic(&mut self, name: &str, result: &str, ty: &str, arguments: &[String]) -> String {
        let flag = if matches!(name, "abs" | "ctlz" | "cttz") { [", i1", ", i1 false"] } else { [""; 2] };
        let suffix = ty.replace("float", "f32").replace("double", "f64");
        let callee = format!("{result} @llvm.{name}.{}{suffix}", if name.ends_with("cmp") { "i8." } else { "" });
        self.declarations.insert(format!("declare {callee}({}{})", vec![ty; arguments.len()].join(", "), flag[0]));
        let arguments: Vec<_> = arguments.iter().map(|argument| format!("{ty} {argument}")).collect();
        self.op(format!("call {callee}({}{})", arguments.join(", "), flag[1]))
    }

    fn float(&mut self, ty: &str) -> String {
        if self.random.u8(..5) == 0 {
            return self.word("0.0 -0.0 1.5 -1024.0 0x7FF8000000000000 0x7FF0000000000000").into();
        }
        let (bits, cast) = (self.pick(&WIDTHS), self.word("sitofp uitofp"));
        let number = self.int(bits);
        self.op(format!("{cast} i{bits} {number} to {ty}"))
    }

    fn condition(&mut self) -> String {
        if self.random.u8(..4) == 0 {
            let ty = self.word("float double");
            let (x, y) = (self.float(ty), self.float(ty));
            let predicate = self.word("false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true");
            return self.op(format!("fcmp {predicate} {ty} {x}, {y}"));
        }
        let (bits, predicate) = (self.pick(&WIDTHS), self.word("eq ne ult ule ugt uge slt sle sgt sge"));
        let (x, y) = (self.int(bits), self.int(bits));
        self.op(format!("icmp {predicate} i{bits} {x}, {y}"))
    }

    fn float_statement(&mut self, bits: u32) {
        let (ty, size) = self.pick(&[("float", 32), ("double", 64)]);
        let (x, y, op) = (self.float(ty), self.float(ty), self.word("fadd fsub fmul fdiv fneg fabs sqrt floor"));
        let result = match op {
            "fneg" => self.op(format!("fneg {ty} {x}")),
            "fabs" | "sqrt" | "floor" => self.intrinsic(op, ty, ty, &[x]),
            _ => self.op(format!("{op} {ty} {x}, {y}")),
        };
        let is_number = self.op(format!("fcmp ord {ty} {result}, 0.0"));
        let result = self.op(format!("select i1 {is_number}, {ty} {result}, {ty} 2.0"));
        let pattern = self.op(format!("bitcast {ty} {result} to i{size}"));
        self.keep(pattern, size);
        let (is_signed, magnitude) =
            (self.random.bool(), self.intrinsic("fabs", ty, ty, std::slice::from_ref(&result)));
        let limit = 2f64.powi((bits as i32 - i32::from(is_signed)).min(127)).to_bits();
        let fits = self.op(format!("fcmp olt {ty} {magnitude}, 0x{limit:016X}"));
        let (cast, input) = if is_signed { ("fptosi", result) } else { ("fptoui", magnitude) };
        let input = self.op(format!("select i1 {fits}, {ty} {input}, {ty} 0.0"));
        let number = self.op(format!("{cast} {ty} {input} to i{bits}"));
        self.keep(number, bits);
    }

    fn address(&mut self) -> String {
        let (index, element) = (self.int(32), self.word("i8 i16 i32 i64 [3xi8] [3xi32]").replace('x', " x "));
        let index = self.op(format!("and i32 {index}, 7"));
        self.op(format!("getelementptr {element}, ptr %memory, i32 {index}"))
    }

    fn simple_statement(&mut self) {
        let bits = self.pick(&WIDTHS);
        let (ty, x, y) = (format!("i{bits}"), self.int(bits), self.int(bits));
        let result = match self.random.u8(..13) {
            0 if bits > 1 => {
                let (op, constant) = (self.word("shl lshr ashr"), self.random.u32(..bits));
                let count =
                    if self.random.bool() { constant.to_string() } else { self.op(format!("urem {ty} {y}, {bits}")) };
                self.op(format!("{op} {ty} {x}, {count}"))
            }
            1 if bits > 1 => {
                let op = self.word("sdiv udiv srem urem");
                let divisor = if y.parse::<i64>().is_ok_and(|number| number != 0 && number != -1) {
                    y
                } else {
                    let next = self.op(format!("add {ty} {y}, 1"));
                    let traps = self.op(format!("icmp ult {ty} {next}, 2"));
                    self.op(format!("select i1 {traps}, {ty} 7, {ty} {y}"))
                };
                self.op(format!("{op} {ty} {x}, {divisor}"))
            }
            2 => {
                let condition = self.condition();
                self.op(format!("select i1 {condition}, {ty} {x}, {ty} {y}"))
            }
            3 => {
                let name = self.word(if bits.is_multiple_of(16) {
                    "bswap abs ctlz cttz ctpop"
                } else {
                    "abs ctlz cttz ctpop bitreverse"
                });
                self.intrinsic(name, &ty, &ty, &[x])
            }
            4 => {
                let name = self.word("smax smin umax umin sadd.sat uadd.sat ssub.sat usub.sat");
                self.intrinsic(name, &ty, &ty, &[x, y])
            }
            5 => {
                let (name, count) = (self.word("fshl fshr"), self.int(bits));
                let low = if self.random.bool() { x.clone() } else { y.clone() };
                let order = self.word("scmp ucmp");
                let order = self.intrinsic(order, "i8", &ty, &[x.clone(), y]);
                self.keep(order, 8);
                self.intrinsic(name, &ty, &ty, &[x, low, count])
            }
            6 => {
                let (name, pair) = (self.word("sadd uadd ssub usub smul umul"), format!("{{{ty}, i1}}"));
                let both = self.intrinsic(&format!("{name}.with.overflow"), &pair, &ty, &[x, y]);
                let overflows = self.op(format!("extractvalue {pair} {both}, 1"));
                self.keep(overflows, 1);
                self.op(format!("extractvalue {pair} {both}, 0"))
            }
            7 => return self.float_statement(bits),
            8 if bits.is_multiple_of(8) => {
                let (address, op) = (self.address(), self.word("add sub and or xor"));
                let old = self.op(format!("load {ty}, ptr {address}, align 1"));
                let new = self.op(format!("{op} {ty} {old}, {x}"));
                self.line(format!("store {ty} {new}, ptr {address}, align 1"));
                let address = self.address();
                self.op(format!("load {ty}, ptr {address}, align 1"))
            }
            9 => {
                let (x, y, z) = (self.int(64), self.float("double"), self.int(64));
                let mixed = self.op(format!("call i64 @mix(i64 {x}, double {y}, i64 {z})"));
                self.resize(mixed, 64, bits)
            }
            _ => {
                let op = self.word("add sub mul and or xor");
                self.op(format!("{op} {ty} {x}, {y}"))
            }
        };
        self.keep(result, bits);
    }

    fn arms(&mut self, depth: u32) {
        let (bits, join, visible, hash) = (self.pick(&WIDTHS), self.name(), self.pool.len(), self.hash.clone());
        let arms: Vec<_> = (0..self.random.usize(2..5)).map(|_| self.name()).collect();
        if let [first, second] = &arms[..] {
            let condition = self.condition();
            self.line(format!("br i1 {condition}, label %{first}, label %{second}"));
        } else {
            let (width, step, start) = (self.pick(&[8, 32, 64, 72]), self.pick(&[1, 1, 15]), self.pick(&[0, 5, -3]));
            let key = self.int(width);
            let key = self.op(format!("srem i{width} {key}, {}", 7 * step));
            let case = |at: usize| format!("i{width} {}, label %{}", start + step * at as i32, arms[at % arms.len()]);
            self.line(format!(
                "switch i{width} {key}, label %{} [ {} ]",
                arms[0],
                Vec::from_iter((0..7).map(case)).join(" ")
            ));
        }
        let (mut values, mut hashes) = (Vec::new(), Vec::new());
        for arm in &arms {
            self.begin(arm);
            self.hash = hash.clone();
            self.statements(depth + 1);
            values.push(format!("[ {}, %{} ]", self.int(bits), self.block));
            hashes.push(format!("[ {}, %{} ]", self.hash, self.block));
            self.line(format!("br label %{join}"));
            self.pool.truncate(visible);
        }
        self.begin(&join);
        self.hash = self.op(format!("phi i64 {}", hashes.join(", ")));
        let value = self.op(format!("phi i{bits} {}", values.join(", ")));
        self.keep(value, bits);
    }

    /// Its phis rotate, so that their moves form a cycle.
    fn repeat(&mut self, depth: u32) {
        let (bits, head, latch, exit) = (self.pick(&WIDTHS), self.name(), self.name(), self.name());
        let starts: Vec<_> = (0..self.random.usize(1..9)).map(|_| self.int(bits)).collect();
        let before = self.block.clone();
        self.line(format!("br label %{head}"));
        self.begin(&head);
        for (at, start) in starts.iter().enumerate() {
            let next = (at + 1) % starts.len();
            self.line(format!("%{head}.{at} = phi i{bits} [ {start}, %{before} ], [ %{head}.{next}, %{latch} ]"));
            self.pool.push((format!("%{head}.{at}"), bits));
        }
        let count = self.op(format!("phi i32 [ 0, %{before} ], [ %{head}.count, %{latch} ]"));
        self.hash = self.op(format!("phi i64 [ {}, %{before} ], [ %{head}.hash, %{latch} ]", self.hash));
        self.statements(depth + 1);
        self.line(format!("br label %{latch}"));
        self.begin(&latch);
        self.line(format!("%{head}.hash = add i64 {}, 1\n  %{head}.count = add i32 {count}, 1", self.hash));
        let again = self.op(format!("icmp ult i32 {count}, 2"));
        self.line(format!("br i1 {again}, label %{head}, label %{exit}"));
        self.begin(&exit);
    }

    fn statements(&mut self, depth: u32) {
        for _ in 0..self.random.u32(if depth == 0 { 8..16 } else { 0..5 }) {
            match self.random.u32(..8 + 4 * depth) {
                0 if depth < 3 => self.arms(depth),
                1 if depth < 3 => self.repeat(depth),
                _ => self.simple_statement(),
            }
        }
    }
}
