//! The bundled rules as they really fire, against the interpreter. A proof says nothing of the matcher or of `has_zeros`.

#![allow(unsafe_code)]

use std::collections::BTreeSet;
use std::fmt::Write;
use std::sync::Mutex;

use irloom::definition::Parametric;
use irloom::prelude::*;
use irloom_dialects::calico::{IntPredicate, interpret};
use irloom_tests::programs::{check_all, is_full};

const WIDTHS: [u32; 5] = [1, 8, 16, 32, 64];

/// Writes trees in which operands and constants repeat, as rules need them to.
struct Trees {
    random: fastrand::Rng,
    text: String,
    made: Vec<(String, u32)>,
    /// The few ops that this program uses.
    ops: Vec<&'static str>,
}

impl Trees {
    fn constant(&mut self, width: u32) -> String {
        let (bits, least) = (i64::from(width), -1_i64 << (width - 1));
        let value = self
            .random
            .choice([0, 0, 1, 1, -1, -1, 2, 3, 4, 8, 24, 255, -8, bits - 1, bits + 1, least, !least])
            .unwrap();
        (value << (64 - width) >> (64 - width)).to_string()
    }

    fn operand(&mut self, width: u32, depth: u32) -> String {
        let earlier = Vec::from_iter(self.made.iter().filter(|made| made.1 == width).map(|made| made.0.clone()));
        match self.random.u8(..8) {
            0..3 => self.constant(width),
            3 if !earlier.is_empty() => self.random.choice(earlier).unwrap(),
            _ => self.tree(width, depth),
        }
    }

    fn tree(&mut self, width: u32, depth: u32) -> String {
        if depth == 0 || self.random.u8(..8) == 0 {
            return format!("%{}{width}", self.random.choice(['x', 'y']).unwrap());
        }
        let (other, op, depth) =
            (self.random.choice(WIDTHS).unwrap(), *self.random.choice(&self.ops).unwrap(), depth - 1);
        let line = match op {
            _ if width == 1 && self.random.bool() => {
                let predicate = self.random.choice([&["eq", "ne"], IntPredicate::definition().cases()]).unwrap();
                let (predicate, other) =
                    (*self.random.choice(predicate).unwrap(), self.random.choice([other, 32]).unwrap());
                format!("icmp {predicate} {}, {} : i{other}", self.tree(other, depth), self.operand(other, depth))
            }
            "zext" | "sext" if other == width => return self.tree(width, depth + 1),
            "zext" | "sext" => format!(
                "{} {} : i{other} to i{width}",
                if other > width { "trunc" } else { op },
                self.tree(other, depth)
            ),
            "select" => format!(
                "select {}, {}, {} : i{width}",
                self.tree(1, depth),
                self.operand(width, depth),
                self.operand(width, depth)
            ),
            _ => {
                let mut operands = [self.tree(width, depth), self.operand(width, depth)];
                operands.rotate_left(usize::from(self.random.u8(..4) == 0));
                format!("{op} {} : i{width}", operands.join(", "))
            }
        };
        let name = format!("%v{}", self.made.len());
        writeln!(self.text, "{name} = calico.{line}").unwrap();
        self.made.push((name.clone(), width));
        name
    }
}

fn program(seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let all = [
        "add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr", "udiv", "urem", "sdiv", "zext", "sext",
        "select",
    ];
    let (width, ops) = (random.choice(WIDTHS).unwrap(), random.choose_multiple(all, 3));
    let mut trees = Trees { random, text: String::new(), made: Vec::new(), ops };
    let result = trees.tree(width, 4);
    let parameters = WIDTHS.map(|width| format!("%x{width}: i{width}, %y{width}: i{width}")).join(", ");
    format!(
        "calico.module {{\ncalico.func @f({parameters}) -> i{width} {{\n{}calico.ret {result} : i{width}\n}}\n}}",
        trees.text
    )
}

#[test]
fn random_expressions_keep_their_values() {
    let (context, fired) = (Context::new(irloom_dialects::registry()), Mutex::new(BTreeSet::new()));
    check_all(&Vec::from_iter(0..if is_full() { 200_000 } else { 2500 }), |&seed| {
        let (text, mut random) = (program(seed), fastrand::Rng::with_seed(seed));
        let (before, mut after) = (Ir::parse(&context, &text).unwrap(), Ir::parse(&context, &text).unwrap());
        let root = after.root();
        let tell = &mut |name: &str| _ = fired.lock().unwrap().insert(name.to_owned());
        Patterns::canonical().apply_and_tell(&mut after, root, tell).map_err(|fault| format!("{fault}\n{text}"))?;
        after.verify().map_err(|faults| format!("{faults}\n{text}"))?;
        for _ in 0..4 {
            let arguments = WIDTHS.map(|width| {
                [(); 2].map(|()| Attribute::int(&context, random.i64(..) >> random.u32(..64), Type::int(width)))
            });
            // SAFETY: the function calls nothing.
            let [old, new] = [&before, &after].map(|ir| unsafe { interpret(ir, "f", arguments.as_flattened()) }.ok());
            ensure!(old == new, "{text}\nbecame\n{after}");
        }
        Ok(())
    });
    let fired = fired.into_inner().unwrap();
    println!("{} rules fired", fired.len());
    assert!(fired.len() >= 80, "only {} rules fired", fired.len());
}
