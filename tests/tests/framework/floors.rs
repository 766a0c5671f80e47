//! No folder imports from one that comes after it. The book's architecture chapter explains the floors.

use std::path::Path;

use irloom_tests::book::{read, root};

/// Each folder with its parts, from the lowest floor up. Parts on one floor do not import each other.
const FLOORS: &[(&str, &str)] = &[
    (
        "ir/src",
        "core, analysis, verify, io, formats, terms, rewrite, proof, rules, transform, pipeline, loading, testing",
    ),
    ("ir/src/formats", "version, text, json"),
    ("ir/src/formats/text", "lex, print read, outline custom, builtin_forms"),
    ("dialects/src", "standard, calico story, to_calico"),
    ("dialects/src/standard", "common, scalar, arith, index math cf memref vector, func scf, running"),
    ("dialects/src/calico", "ir, semantics host, opt, llvm, interpreter, codegen"),
    ("dialects/src/calico/codegen", "program, regalloc debug, x86, targets, object, jit"),
    ("dialects/src/story", "common, input, vnast, vnmodel, game, player, renpy web"),
    ("tools/src", "allocator common, lsp opt reduce vn, bin"),
];

/// Rust puts exported macros into the crate's root, whichever floor defines them. These are the lowest floor's.
const MACROS: [&str; 4] = ["ensure", "dialect", "op_set", "constraint"];

/// Expands the use tree at the start of `text`, and returns the rest.
fn expand<'t>(mut text: &'t str, mut path: Vec<&'t str>, paths: &mut Vec<Vec<&'t str>>) -> &'t str {
    loop {
        text = text.trim_start();
        if let Some(mut inside) = text.strip_prefix('{') {
            loop {
                inside = expand(inside, path.clone(), paths);
                let end = inside.find([',', '}']).unwrap();
                let (mark, rest) = inside[end..].split_at(1);
                inside = rest.trim_start();
                if mark == "}" {
                    return inside;
                } else if let Some(rest) = inside.strip_prefix('}') {
                    return rest;
                }
            }
        }
        let (word, rest) =
            text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_' && c != '*').unwrap_or(text.len()));
        path.push(word);
        match rest.strip_prefix("::") {
            Some(rest) => text = rest,
            None => {
                paths.push(path);
                return rest;
            }
        }
    }
}

/// In a module that is written inside the file, the first `super` is the file itself.
fn without_comments_or_inner_modules(code: &str) -> String {
    let (mut plain, mut is_inside) = (String::new(), false);
    for line in code.lines().filter(|line| !line.trim_start().starts_with("//")) {
        is_inside = is_inside && line != "}" || !line.starts_with(' ') && line.contains("mod ") && line.ends_with('{');
        plain += &line.replacen("super::", "self::", usize::from(is_inside));
        plain.push('\n');
    }
    plain
}

/// What the code of a file names in its own crate, as paths from the checkout.
fn imports(file: &str, code: &str) -> Vec<String> {
    let code = without_comments_or_inner_modules(code);
    let (mut paths, mut rest) = (Vec::new(), code.as_str());
    while let Some(at) = ["crate::", "super::"].iter().filter_map(|start| rest.find(start)).min() {
        // A macro's output is expanded elsewhere, and a visibility imports nothing.
        let is_import = !rest[..at].ends_with('$') && !rest[..at].ends_with("(in ");
        let mut found = Vec::new();
        rest = expand(&rest[at..], Vec::new(), &mut found);
        if is_import {
            paths.extend(found);
        }
    }
    let module: Vec<&str> =
        file.trim_end_matches(".rs").trim_end_matches("/mod").trim_end_matches("/lib").split('/').collect();
    let absolute = |path: Vec<&str>| {
        let ups = path.iter().take_while(|&&part| part == "super").count();
        let (kept, skipped) = if path[0] == "crate" { (2, 1) } else { (module.len() - ups, ups) };
        [&module[..kept], &path[skipped..]].concat().join("/")
    };
    paths.into_iter().map(absolute).collect()
}

fn faults(file: &str, code: &str) -> Vec<String> {
    let mut faults = Vec::new();
    for &(folder, floors) in FLOORS {
        let part_of =
            |path: &str| Some(path.strip_prefix(folder)?.strip_prefix('/')?.split(['/', '.']).next()?.to_owned());
        let floor_of = |part: &str| floors.split(", ").position(|floor| floor.split(' ').any(|known| known == part));
        // The folder's own `mod.rs` or `lib.rs` stands above all its parts.
        let Some(own) = part_of(file).filter(|part| part != "mod" && part != "lib") else { continue };
        let Some(own_floor) = floor_of(&own) else {
            faults.push(format!("{folder}/{own} is on no floor"));
            continue;
        };
        for target in imports(file, code).iter().filter_map(|import| part_of(import)) {
            match floor_of(&target) {
                Some(floor) if floor < own_floor || target == own => {}
                Some(_) => faults.push(format!("{file} imports `{target}`, which is not below `{own}`")),
                None if MACROS.contains(&target.as_str()) => {}
                None => faults.push(format!("{file} imports `{target}` from the top of {folder}; name its floor")),
            }
        }
    }
    faults
}

fn sources(folder: &Path, files: &mut Vec<std::path::PathBuf>) {
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            sources(&path, files);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            files.push(path);
        }
    }
}

#[test]
fn no_import_goes_against_the_order_of_floors() {
    let mut files = Vec::new();
    for folder in ["ir/src", "dialects/src", "tools/src"] {
        sources(&root().join(folder), &mut files);
    }
    assert!(files.len() > 100);
    let name = |file: &Path| file.strip_prefix(root()).unwrap().to_str().unwrap().replace('\\', "/");
    let found: Vec<String> = files.iter().flat_map(|file| faults(&name(file), &read(file))).collect();
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn an_import_against_the_order_is_named() {
    let file = "ir/src/core/graph/op.rs";
    assert_eq!(
        faults(file, "use crate::{\n core::{Ir, Op},\n pipeline::Step,\n};"),
        [format!("{file} imports `pipeline`, which is not below `core`")]
    );
    assert_eq!(
        faults(file, "fn f() { super::super::super::io::read() }"),
        [format!("{file} imports `io`, which is not below `core`")]
    );
    assert_eq!(faults(file, "use crate::Ir;"), [format!("{file} imports `Ir` from the top of ir/src; name its floor")]);
    assert_eq!(
        faults("tools/src/lsp/mod.rs", "use crate::opt::run;"),
        ["tools/src/lsp/mod.rs imports `opt`, which is not below `lsp`"]
    );
    assert_eq!(faults("ir/src/new/mod.rs", ""), ["ir/src/new is on no floor"]);
}
