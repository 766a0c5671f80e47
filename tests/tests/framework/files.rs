//! The `.ir` files under `tests/ir`. `IRLOOM_UPDATE=1` rewrites their expected output.

#![cfg(all(feature = "calico", feature = "stories"))]

#[test]
fn each_file_prints_what_it_expects() {
    irloom_tools::opt::check_files(env!("CARGO_BIN_EXE_test-opt"), concat!(env!("CARGO_MANIFEST_DIR"), "/ir"));
}

#[test]
fn the_books_samples_print_what_they_expect() {
    irloom_tools::opt::check_files(
        env!("CARGO_BIN_EXE_test-opt"),
        concat!(env!("CARGO_MANIFEST_DIR"), "/../book/examples"),
    );
}
