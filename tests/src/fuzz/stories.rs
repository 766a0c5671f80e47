//! The document readers, the command syntax, and the story passes and back ends.

use std::io::{Cursor, Write};
use std::path::{Component, Path};

use irloom::Ir;
use irloom::io::Input;
use irloom::pipeline::Pipeline;
use irloom_dialects::renpy::{CopiedFile, Placeholder, Script};
use zip::write::SimpleFileOptions;

use super::{assert_reads_back, context, from_text, run_passes, unbroken};

/// The passes that take each kind of root.
const STAGES: [(&str, &[&str]); 3] = [
    ("input.documents", &["cmdsyntax", "vnparse"]),
    ("vnast.", &["vncodegen"]),
    (
        "vnmodel.",
        &["vn-prune-unused-decls", "vn-blocksorting", "vn-entryinference", "vn-longsaysplitting", "renpy-codegen"],
    ),
];

/// Any bytes as a text script.
pub fn txt(data: &[u8]) {
    script("txt", data);
}

/// Any bytes as a Markdown script.
pub fn md(data: &[u8]) {
    script("md", data);
}

/// A Word document: a whole archive, or else its XML parts with form feeds between them.
pub fn docx(data: &[u8]) {
    let parts =
        ["word/document.xml", "word/styles.xml", "word/numbering.xml", "word/_rels/document.xml.rels", "_rels/.rels"];
    script("docx", &archive(data, &parts, "word/media/"));
}

/// A LibreOffice document: a whole archive, or else its XML parts with form feeds between them.
pub fn odf(data: &[u8]) {
    script("odf", &archive(data, &["content.xml", "styles.xml", "META-INF/manifest.xml"], "Pictures/"));
}

/// Any text as what stands between a command's brackets.
pub fn commands(data: &[u8]) {
    let script = format!("[{}]", String::from_utf8_lossy(data).replace('\n', "]\n["));
    let Some(ir) = read("txt", script.as_bytes()).and_then(|ir| run_passes(ir, &["cmdsyntax"])) else { return };
    assert_reads_back(&ir);
    if let Some(story) = run_passes(ir, &["vnparse"]) {
        assert_reads_back(&story);
    }
}

/// Any `.ir` text that is a valid story at some stage, through the rest of the stages and the back ends.
pub fn story(data: &[u8]) {
    let Some(mut ir) = from_text(&context(), data).ok().filter(|ir| ir.verify().is_ok()) else { return };
    for (root, passes) in STAGES {
        if ir.root().name(&ir).starts_with(root) {
            let Some(next) = review(ir).and_then(|ir| run_passes(ir, passes)) else { return };
            ir = next;
        }
    }
    export(ir);
}

fn archive(data: &[u8], names: &[&str], media: &str) -> Vec<u8> {
    if data.starts_with(b"PK") {
        return data.to_vec();
    }
    let assets: [(String, &[u8]); 2] = [
        (format!("{media}p.bmp"), include_bytes!("../../fuzz/assets/p.bmp")),
        (format!("{media}s.wav"), include_bytes!("../../fuzz/assets/s.wav")),
    ];
    let parts = names.iter().map(|&name| name.to_owned()).zip(data.split(|&byte| byte == b'\x0c'));
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in parts.chain(assets) {
        let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        archive.start_file(name, stored).expect("the names differ");
        archive.write_all(bytes).expect("memory can be written to");
    }
    archive.finish().expect("memory can be written to").into_inner()
}

fn read(frontend: &str, data: &[u8]) -> Option<Ir> {
    let context = context();
    let mut pipeline = Pipeline::new(&context);
    let outcome = pipeline.add_input(frontend, Input::from_bytes("input", data)).expect("the reader exists").run();
    let has_verified = outcome.timings().any(|(name, _)| name == "verify");
    let ir = unbroken(&context, outcome);
    assert!(ir.is_some() || !has_verified, "the reader gave invalid IR");
    ir
}

/// A script that can be read always gives a game: its mistakes become error ops.
fn script(frontend: &str, data: &[u8]) {
    let Some(mut ir) = read(frontend, data) else { return };
    // Reading back costs more than all else, so each input does it at one stage.
    let chosen = data.len() % (STAGES.len() + 1);
    for (stage, (_, passes)) in STAGES.into_iter().enumerate() {
        if stage == chosen {
            assert_reads_back(&ir);
        }
        ir = run_passes(ir, passes).unwrap_or_else(|| panic!("{passes:?} refused a script"));
    }
    if chosen == STAGES.len() {
        assert_reads_back(&ir);
    }
}

/// Runs a back end whose output goes to a scratch folder.
fn write(ir: Ir, backend: &str) -> Option<Ir> {
    let (context, folder) = (ir.context().clone(), tempfile::tempdir().expect("there is a temporary folder"));
    let mut pipeline = Pipeline::new(&context);
    pipeline.add_with_argument(backend, folder.path().join("output")).expect("the back end exists");
    unbroken(&context, pipeline.run_on(ir))
}

fn review(ir: Ir) -> Option<Ir> {
    match ir.root().is::<irloom_dialects::vnmodel::Story>(&ir) {
        true => write(ir, "vn-check").and_then(|ir| write(ir, "vn-graph")),
        false => Some(ir),
    }
}

fn export(mut ir: Ir) {
    let root = ir.root();
    let scripts = root.walk_as::<Script>(&ir).map(|script| script.path.get(&ir));
    let files = root.walk_as::<CopiedFile>(&ir).map(|file| file.path.get(&ir));
    let placeholders: Vec<Placeholder> = root.walk_as(&ir).collect();
    for path in scripts.chain(files).chain(placeholders.iter().map(|file| file.path.get(&ir))) {
        let stays_inside = Path::new(&path).components().all(|part| matches!(part, Component::Normal(_)));
        assert!(stays_inside, "a valid project would write to `{path}`");
    }
    // Drawing a whole screen would take most of the time.
    for file in placeholders {
        let picture = file.picture.get(&ir);
        if u64::from(picture.width) * u64::from(picture.height) > 1 << 12 {
            file.erase(&mut ir);
        }
    }
    write(ir, "renpy-export");
}
