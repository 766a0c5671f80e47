//! MLIR's standard dialects: read, checked, transformed and run.

#![cfg(feature = "standard")]

mod corpus;
#[cfg(all(feature = "calico", target_arch = "x86_64", target_os = "linux"))]
mod running;
