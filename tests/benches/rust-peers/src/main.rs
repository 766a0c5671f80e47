//! Does the same work through irloom's API and through a peer's, and prints rows for the table of `peers.py`.
//!
//! Both sides run in this process, on one thread and with the system's allocator. They take turns, and the best run counts.

mod beside_cranelift;
mod beside_pliron;
mod plan;

use std::time::{Duration, Instant};

const RUNS: usize = 7;

/// How long `work` takes. What it gives is dropped afterwards.
fn timed<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    let result = std::hint::black_box(work());
    let time = start.elapsed();
    drop(result);
    time
}

fn report(work: &str, peer: &str, ours: impl Fn() -> Duration, theirs: impl Fn() -> Duration) {
    let rounds = Vec::from_iter((0..RUNS).map(|_| [ours(), theirs()]));
    let [ours, theirs] =
        [0, 1].map(|side| rounds.iter().map(|round| round[side]).min().unwrap_or_default().as_secs_f64());
    println!("| {work} | {peer} | {ours:.4} / {theirs:.4} | {:.2} | |", theirs / ours);
}

fn main() {
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).stack_size(64 << 20).build();
    one_thread.expect("a thread can be started").install(|| {
        beside_cranelift::run();
        beside_pliron::run();
    });
}
