//! What the programs share. Nothing here knows a program or a dialect.

pub(crate) mod arguments;
pub(crate) mod assets;
pub(crate) mod child;
pub(crate) mod flags;
pub(crate) mod interrupt;
pub(crate) mod plugins;
pub(crate) mod progress;
pub(crate) mod reading;
pub(crate) mod streams;
pub(crate) mod terminal;
