//! calico: its optimiser, interpreter, back end and C library.

#![cfg(all(feature = "calico", target_arch = "x86_64", target_os = "linux"))]

mod all_of_c;
mod c_api;
mod debugging;
mod encoder;
mod folding;
mod growth;
mod jit;
mod lanes_and_floats;
mod linkage;
mod native_programs;
mod one_meaning;
mod processes;
mod programs;
mod random_functions;
mod random_signatures;
mod refusals;
mod routes;
mod rules;
mod shortcuts;
mod torture;
