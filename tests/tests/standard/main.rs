//! MLIR's standard dialects: read, checked, transformed and run.

#[cfg(all(feature = "calico", feature = "standard", target_arch = "x86_64", target_os = "linux"))]
mod running;
