//! Definitions as IR: dialects that are read at run time, and compiled ones written out in that form.

mod load;
mod load_field;
mod ops;
mod write;

pub(crate) use ops::with_defining_ops;
