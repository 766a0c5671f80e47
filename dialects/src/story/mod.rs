//! From a writer's documents to a game. Each folder imports only those before it in this list.
//!
//! | Folder | Knows |
//! |---|---|
//! | `common` | Messages in the writer's language, styled text, and small checks |
//! | `input` | Documents and commands in brackets, but nothing of stories |
//! | `vnast` | What the commands and lines of a script say |
//! | `vnmodel` | Who speaks, what is on stage, and where each path leads |
//! | `game` | What every kind of game needs: names, files, the words of its menus |
//! | `player` | What a performance means, step by step, and playing it in a terminal |
//! | `renpy` | One engine's language and project folder |
//! | `web` | The game for the browser |

// With only the first dialects turned on, the helpers of the later ones lie idle.
#[cfg_attr(not(feature = "renpy"), allow(dead_code))]
mod common;
#[cfg(feature = "player")]
#[cfg_attr(not(all(feature = "renpy", feature = "web")), allow(dead_code))]
mod game;
pub mod input;
#[cfg(feature = "player")]
pub mod player;
#[cfg(feature = "renpy")]
pub mod renpy;
#[cfg(feature = "vnast")]
pub mod vnast;
#[cfg(feature = "vnmodel")]
pub mod vnmodel;
#[cfg(feature = "web")]
pub mod web;
