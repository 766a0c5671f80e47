//! Seeded functions that belong to neither compiler.
//!
//! Each is `fn(cells: *mut [i64; CELLS], rounds: i64) -> i64`: a loop over several stages, which each compute, branch on a
//! comparison, compute on either side, and join.

pub const CELLS: usize = 16;
const FUNCTIONS: usize = 500;
const STAGES: usize = 6;

/// Each number is an index into the values that are in scope, counted from the newest.
#[derive(Clone, Copy)]
pub enum Step {
    Binary(Binary, usize, usize),
    AddConstant(usize, i64),
    Load(usize),
    Store(usize, usize),
}

#[derive(Clone, Copy)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    Xor,
}

pub struct Stage {
    pub before: Vec<Step>,
    pub sides: [Vec<Step>; 2],
}

pub type Function = Vec<Stage>;

/// The value that is `distance` places before the newest, or the oldest.
pub fn recent<T: Copy>(values: &[T], distance: usize) -> T {
    values[values.len().saturating_sub(1 + distance)]
}

fn steps(random: &mut fastrand::Rng, count: usize) -> Vec<Step> {
    let step = |_| match random.u8(..8) {
        0 => Step::Load(random.usize(..CELLS)),
        1 => Step::Store(random.usize(..3), random.usize(..CELLS)),
        2 => Step::AddConstant(0, random.i64(1..1000)),
        other => Step::Binary(
            [Binary::Add, Binary::Sub, Binary::Mul, Binary::Xor, Binary::Add][usize::from(other - 3)],
            0,
            random.usize(1..8),
        ),
    };
    (0..count).map(step).collect()
}

pub fn functions() -> Vec<Function> {
    let random = &mut fastrand::Rng::with_seed(19);
    let mut stage = || Stage { before: steps(random, 16), sides: [steps(random, 6), steps(random, 6)] };
    (0..FUNCTIONS).map(|_| (0..STAGES).map(|_| stage()).collect()).collect()
}
