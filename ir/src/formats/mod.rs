//! The two forms in which IR is stored: text and JSON.

mod json;
pub mod text;
mod version;
