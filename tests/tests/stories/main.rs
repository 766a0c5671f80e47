//! Stories: from the documents that writers save to the game that Ren'Py plays.
#![cfg(feature = "stories")]

mod language;
mod play;
mod readers;
mod reference;
mod support;
mod vn;
