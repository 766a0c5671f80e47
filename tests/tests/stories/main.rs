//! Stories: from the documents that writers save to the game that Ren'Py plays.
#![cfg(feature = "stories")]

mod chapters;
mod documents;
mod export;
mod language;
mod lines;
mod no_word_lost;
mod play;
mod readers;
mod reference;
mod structure;
mod support;
mod vn;
