//! The tables by which an unwinder walks a program's stack, and a debugger follows its source.

mod lines;
mod table;
mod unwind;

pub(super) use lines::line_tables;
pub(super) use table::Table;
pub(super) use unwind::unwind_table;
