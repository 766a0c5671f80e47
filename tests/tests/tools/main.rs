//! The programs and their plugins, as a person, an editor and a browser use them. One test program, to link once.
#![cfg(all(unix, feature = "calico", feature = "stories"))]

mod desk;
mod editor;
mod lsp;
mod outputs;
mod plugins;
mod reduce;
mod terminal;
mod view;
