//! The book and the README: every link leads somewhere, and every code block is compiled or run.

#![cfg(all(feature = "calico", feature = "stories"))]

use std::path::{Path, PathBuf};
use std::process::Command;

use irloom::{Context, Ir};
use irloom_tests::book::{CodeBlock, Reader, links, pages, read, root};
use irloom_tests::programs::{check_all, output};

#[path = "../../book/examples/embed.rs"]
mod embed;
#[path = "../../book/examples/meter.rs"]
#[allow(unreachable_pub, reason = "a dialect is a library")]
mod meter;

fn is_tutorial(page: &Path) -> bool {
    page.parent().unwrap().ends_with("tutorial")
}

#[test]
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
fn the_embedding_example_runs() {
    assert_eq!(embed::run(), Ok(50));
}

#[test]
fn the_ops_with_their_own_code_do_what_their_pages_say() {
    let context = Context::new(meter::registry());
    let text = "comment \"a\" comment \"b\" %a = meter.div 6, 0  %b = meter.div 6, 2  %pair = meter.pair %a, 1 : i8
        meter.lamp 3 on  meter.sleep 2 minutes";
    let ir = Ir::parse(&context, text).unwrap();
    let pair: meter::Pair = ir.root().walk_as(&ir).next().unwrap();
    assert_eq!(pair.pair.ty(&ir).display(&ir), "tuple<i64, i8>");
    let mut pipeline = irloom::pipeline::Pipeline::new(&context);
    pipeline.add("dce").unwrap().add("meter-strip").unwrap().set_option("keep", "1").unwrap();
    let left = "module {\n  comment \"a\"\n  %a = meter.div 6, 0\n  meter.lamp 3 on\n  meter.sleep 120\n}\n";
    assert_eq!(pipeline.run_on(ir).result.unwrap().to_string(), left);
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| -> String {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.chars().filter(|&c| c.is_alphanumeric() || c == '-' || c == '_').collect()
    };
    let all = [pages(), vec![root().join("README.md"), root().join("CONTRIBUTING.md")]].concat();
    check_all(&all, |page| {
        for link in links(&read(page)).into_iter().filter(|link| !link.starts_with("https://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let target = target.canonicalize().map_err(|fault| format!("{link}: {fault}"))?;
            let book = root().join("book/src").canonicalize().unwrap();
            irloom::ensure!(
                !page.starts_with(root().join("book")) || target.starts_with(book),
                "{link} is outside the built book"
            );
            let is_there = || read(&target).lines().any(|line| line.starts_with('#') && anchor(line) == heading);
            irloom::ensure!(heading.is_empty() || is_there(), "{link}: there is no such heading");
        }
        Ok(())
    });
}

#[test]
fn code_is_included_from_files_that_are_tested_and_ir_is_valid() {
    let context = Context::new(irloom_tests::registry());
    check_all(&pages(), |page| {
        for block in CodeBlock::all(page).iter().filter(|block| !is_tutorial(page) || block.file().is_none()) {
            let text = &block.text;
            irloom::ensure!(!text.contains("{{#include"), "a visitor to the repository would see no code in:\n{text}");
            let language = block.info.split(',').next().unwrap();
            irloom::ensure!(
                text.is_empty() || block.original(page).is_some() || !["rust", "c", "python", ""].contains(&language),
                "nothing tests this:\n{text}"
            );
            if language == "mlir" {
                Ir::parse(&context, text).map_err(|faults| faults.render(&context))?;
            }
        }
        Ok(())
    });
}

#[test]
fn a_block_that_is_copied_from_a_file_is_current() {
    check_all(&[pages(), vec![root().join("README.md")]].concat(), |page| {
        for block in CodeBlock::all(page) {
            let Some(original) = block.original(page).filter(|original| *original != block.text) else { continue };
            let info = &block.info;
            irloom::ensure!(
                std::env::var_os("IRLOOM_UPDATE").is_some(),
                "`{info}` is stale; IRLOOM_UPDATE=1 copies it again"
            );
            let fenced = |text: &str| format!("```{info}\n{text}```");
            std::fs::write(page, read(page).replace(&fenced(&block.text), &fenced(&original))).unwrap();
        }
        Ok(())
    });
}

#[test]
fn the_tutorials_dialect_has_ten_ops_in_under_130_lines() {
    let blocks = CodeBlock::all(&root().join("book/src/tutorial/dialect.md"));
    let ops = &blocks.iter().find(|block| block.file() == Some("src/ops.rs")).unwrap().text;
    assert!(ops.matches("derive(Operation").count() >= 10 && ops.lines().count() < 130);
}

#[test]
fn the_tutorial_proves_three_rules_in_under_30_lines() {
    let blocks = CodeBlock::all(&root().join("book/src/tutorial/rules.md"));
    let code = blocks.iter().filter(|block| block.file().is_some_and(|file| file.ends_with(".rs")));
    let is_written = |block: &CodeBlock, line: &str| !block.info.starts_with("diff") || line.starts_with('+');
    let lines = Vec::from_iter(code.flat_map(|block| block.text.lines().filter(|line| is_written(block, line))));
    assert!(lines.iter().filter(|line| line.contains(" => ")).count() == 3 && lines.len() < 30, "{}", lines.len());
}

fn target_folder() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap().to_owned()
}

#[test]
#[ignore = "builds a crate outside the checkout"]
fn the_tutorial_works_from_an_empty_folder() {
    let scratch = tempfile::tempdir().unwrap();
    // The checkout's own folder, so that the dependencies are not built again.
    let variables = vec![
        ("IRLOOM", root().into()),
        ("CARGO_TARGET_DIR", target_folder().into()),
        ("CARGO_NET_OFFLINE", "true".into()),
    ];
    let mut reader = Reader { folder: scratch.path().into(), variables };
    for page in pages().iter().filter(|page| is_tutorial(page)) {
        reader.follow(page).unwrap_or_else(|fault| panic!("{fault}"));
    }
}

#[test]
#[cfg(unix)]
#[ignore = "needs clang, mlir-opt and Python"]
fn every_command_in_the_guides_works() {
    let programs = tempfile::tempdir().unwrap();
    let path = irloom_tests::path_with_programs!(programs.path());
    // The C library's own suite installs it by following its page.
    let guides: Vec<_> =
        pages().into_iter().filter(|page| !is_tutorial(page) && !page.ends_with("c-library.md")).collect();
    check_all(&guides, |page| {
        let scratch = tempfile::tempdir().unwrap();
        output(Command::new("cp").arg("-r").arg(root().join("book")).arg(scratch.path()), b"")?;
        Reader { folder: scratch.path().into(), variables: vec![("PATH", path.clone())] }.follow(page)
    });
}
