//! The framework, as a dialect's author uses it. One test program, to link once.

mod analyses;
mod authors_mistakes;
mod command_line;
mod conversion;
mod file_checks;
mod files;
mod floors;
mod graph;
mod inlining;
mod loaded_dialects;
mod local_passes;
mod meanings;
mod mlir_corpus;
mod proofs;
mod repeated_lines;
mod rewriting;
mod round_trips;
mod rules;
mod spelling;
