//! MLIR's standard dialects: read, checked, transformed and run.

#[cfg(all(feature = "calico", feature = "standard", target_arch = "x86_64", target_os = "linux"))]
#[cfg(all(feature = "calico", target_arch = "x86_64", target_os = "linux"))]
mod corpus;
mod running;
