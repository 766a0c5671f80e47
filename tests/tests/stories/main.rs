//! Stories: from the documents that writers save to the game that Ren'Py plays.
#![cfg(feature = "stories")]

mod chapters;
mod direction;
mod documents;
mod export;
mod language;
mod lines;
mod no_word_lost;
mod play;
mod players;
mod random_stories;
mod readers;
mod reference;
mod structure;
#[cfg(unix)]
mod studio;
#[cfg(unix)]
mod studio_page;
mod support;
mod variables;
mod vn;
mod web;
