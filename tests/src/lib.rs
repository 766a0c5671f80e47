//! What the test suites and benchmarks share.

pub mod programs;
pub mod workloads;
