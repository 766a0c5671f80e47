//! Past a limit the real program refuses by name, and below it, it copes, with little memory and time to do so.

use std::io::{Cursor, Write};
use std::process::Command;

use irloom::limits::{FILE_SIZE, NESTING};

use crate::deep::{llvm_texts, nest, scripts, texts};
use crate::stories_support::{Desk, PASSES, Run, docx, odt, run, zip};

/// Runs `ir-opt` in 1 GiB of address space and 20 seconds of processor time.
fn capped(desk: &Desk, arguments: &[&str]) -> Run {
    let script = "ulimit -v 1048576 && ulimit -t 20 && exec \"$@\" --threads 2 --allow-unregistered-dialect";
    let program = ["-c", script, "sh", env!("CARGO_BIN_EXE_test-opt")];
    run(Command::new("sh").args(program).args(arguments).current_dir(desk.path("")))
}

fn read(reader: &str, content: impl AsRef<[u8]>, steps: &[&str]) -> Run {
    let (desk, flag) = (Desk::new(), format!("--{reader}"));
    let input = [flag.as_str(), "input"];
    capped(desk.write("input", content), &[&input[usize::from(reader == "ir")..], steps].concat())
}

#[track_caller]
fn assert_refused(run: Run, limit: &str) {
    assert!(run.status == 1 && run.stderr.contains(limit), "status {}: {:.600}", run.status, run.stderr);
}

/// JSON whose root has this attribute: the last entry.
fn json(entries: &[String]) -> String {
    format!(
        r#"{{"format": "irloom", "version": 1, "entries": [{}], "blocks": [{{}}],
        "ops": [{{"name": "builtin.module", "regions": [[0]], "attributes": [["x", {}]]}}]}}"#,
        entries.join(","),
        entries.len() - 1
    )
}

fn chain(first: &str, count: usize, link: impl Fn(usize) -> String) -> Vec<String> {
    std::iter::once(first.to_owned()).chain((0..count).map(link)).collect()
}

#[test]
fn nesting() {
    const LIMIT: &str = "limit of 256 levels";
    for depth in [NESTING + 1, 20_000] {
        texts(depth).iter().for_each(|text| assert_refused(read("ir", text, &[]), LIMIT));
        llvm_texts(depth).iter().for_each(|text| assert_refused(read("from-llvm", text, &[]), LIMIT));
        let lists = chain("\"unit\"", depth, |earlier| format!("{{\"list\": [{earlier}]}}"));
        assert_refused(read("json-import", json(&lists), &[]), LIMIT);
        let module = |block| format!(r#"{{"name": "builtin.module", "block": {block}, "regions": [[{}]]}}"#, block + 1);
        let ops = chain(r#"{"name": "builtin.module", "regions": [[0]]}"#, depth, module).join(",");
        let blocks = vec!["{}"; depth + 1].join(",");
        let regions =
            format!(r#"{{"format": "irloom", "version": 1, "entries": [], "ops": [{ops}], "blocks": [{blocks}]}}"#);
        assert_refused(read("json-import", regions, &[]), LIMIT);
    }
    for (reader, script) in [scripts(NESTING + 1), scripts(1000)].concat() {
        assert_refused(read(reader, script, &["--cmdsyntax", "--strict"]), LIMIT);
    }
    assert_refused(read("md", "* ".repeat(100_000) + "x", &[]), LIMIT);
    let lists = nest("input.list {\ninput.item {\n", "", "}\n}\n", 300);
    assert_refused(read("ir", format!("input.documents {{\ninput.document \"d\" {{\n{lists}}}\n}}"), &[]), LIMIT);
}

#[test]
fn the_size_of_a_file() {
    let desk = Desk::new();
    // The file is sparse.
    std::fs::File::create(desk.path("large.png")).unwrap().set_len(FILE_SIZE + 1).unwrap();
    assert_refused(capped(&desk, &["large.png"]), "limit of 2 GiB");
    for reader in ["--json-import", "--from-llvm", "--docx", "--odf", "--md", "--txt"] {
        assert_refused(capped(&desk, &[reader, "large.png"]), "limit of 2 GiB");
    }
    desk.write("s.md", "![](large.png)\n\n[DeclImage: a, path=large]");
    let run = capped(&desk, &["--md", "s.md", "--cmdsyntax", "--vnparse"]).ok();
    assert_eq!(run.stderr.matches("limit of 2 GiB").count(), 2, "{}", run.stderr);
}

/// An archive of these parts, whose directory states these sizes.
fn stating(parts: &[(&str, &[u8], u32)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes, _) in parts {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    let mut archive = archive.finish().unwrap().into_inner();
    let entries: Vec<usize> = (0..archive.len()).filter(|&at| archive[at..].starts_with(b"PK\x01\x02")).collect();
    for (entry, (_, _, size)) in entries.into_iter().zip(parts) {
        archive[entry + 24..entry + 28].copy_from_slice(&size.to_le_bytes());
        // As from a program that streams its output, and states each size after the part.
        archive[entry + 8] |= 8;
    }
    archive
}

#[test]
fn the_unpacked_size_of_a_document() {
    for (reader, main) in [("docx", "word/document.xml"), ("odf", "content.xml")] {
        assert_refused(read(reader, stating(&[(main, b"<a/>", (256 << 20) + 1)]), &[]), "limit of 256 MiB");
        let pictures = [(main, &b"<a/>"[..], 4), ("a.png", b"", 512 << 20), ("b.png", b"", 512 << 20)];
        assert_refused(read(reader, stating(&pictures), &[]), "limit of 1 GiB");
        assert_refused(read(reader, stating(&[(main, &[b' '; 1 << 20], 4)]), &[]), "is damaged");
    }
}

#[test]
fn xml_that_expands() {
    let entities: String = (0..30).map(|level| format!("<!ENTITY e{} \"&e{level};&e{level};\">", level + 1)).collect();
    for used in ["<d>&e30;</d>", "<d a=\"&e30;\"/>"] {
        let bomb = format!("<!DOCTYPE d [<!ENTITY e0 \"ha\">{entities}]>{used}");
        assert_refused(read("odf", zip(&[("content.xml", bomb.as_bytes())]), &[]), "entity");
        assert_refused(read("docx", zip(&[("word/document.xml", bomb.as_bytes())]), &[]), "entity");
    }
    let cells = nest(
        "<table><table-row><table-cell number-columns-repeated=\"200\">",
        "<p>ha</p>",
        "</table-cell></table-row></table>",
        8,
    );
    let rows =
        "<table><table-row number-rows-repeated=\"4000000000\"><table-cell><p>ha</p></table-cell></table-row></table>";
    for body in [&cells, rows, "<p><s c=\"4000000000\"/></p>", "<p><s c=\"2000000\"/></p>"] {
        assert_refused(read("odf", odt("", body, &[]), &[]), "limit of 16 MiB");
    }
    assert_refused(read("odf", odt("", &"<p/>".repeat(4_000_001), &[]), &[]), "limit of 4,000,000 XML elements");
    assert_refused(read("docx", docx(&"<p/>".repeat(1_000_001), &[]), &[]), "limit of 1,000,000 paragraphs");
}

/// `.ir`, JSON and LLVM IR in which each definition holds the one before it twice.
fn doubling(count: usize, leaf: &str) -> [(&'static str, String); 4] {
    let lines = |first: &str, link: fn(usize) -> String| chain(first, count, link).join("\n");
    let attributes = lines(&format!("#a0 = [@f, \"{leaf}\"]"), |n| format!("#a{} = [#a{n}, #a{n}]", n + 1));
    let types = lines("!t0 = !calico.struct<i8>", |n| format!("!t{} = !calico.struct<!t{n}, !t{n}>", n + 1));
    let named = lines("%t0 = type { i8 }", |n| format!("%t{} = type {{ %t{n}, %t{n} }}", n + 1));
    let lists = chain(&format!("{{\"string\": \"{leaf}\"}}"), count, |n| format!("{{\"list\": [{n}, {n}]}}"));
    let uses = |line: String| (0..50).map(|number| line.replace('N', &number.to_string())).collect::<String>();
    [
        ("ir", format!("{attributes}\n{}", uses(format!("\"a.b\"() {{x = #a{count}}} : () -> ()\n")))),
        ("ir", format!("{types}\ncalico.module {{\n{}}}", uses(format!("calico.global @gN = zero : !t{count}\n")))),
        ("from-llvm", format!("{named}\n{}", uses(format!("@gN = global %t{count} zeroinitializer\n")))),
        ("json-import", json(&lists)),
    ]
}

#[test]
fn aliases_that_expand() {
    for (reader, text) in doubling(60, "ha") {
        assert_refused(read(reader, text, &[]), "expands to more than the limit");
    }
    let [attributes, _, _, json] = doubling(20, &"ha".repeat(5000));
    for (reader, text) in [attributes, json] {
        assert_refused(read(reader, text, &[]), "expands to more than the limit");
    }
}

#[test]
fn aliases_under_the_limit_are_never_expanded() {
    let [attributes, types, named, _] = doubling(23, "ha");
    let passes = ["--symbol-dce", "--inline", "--canonicalize", "--clone", "--json-export", "-", "--dump"];
    assert!(read(attributes.0, attributes.1, &passes).ok().stdout.len() < 100_000);
    for (reader, text) in [types, named] {
        let steps = ["--calico-optimize", "--dump", "--to-llvm", "-", "--emit-obj", "a.o"];
        assert!(read(reader, text, &steps).ok().stdout.len() < 100_000);
    }
}

#[test]
fn rewrites_that_never_end() {
    let run = read("ir", "%x = odd.twice 1 : i8\n\"a.use\"(%x) : (i8) -> ()", &["--odd-spin"]);
    assert!(run.stderr.contains("the busiest patterns are"), "{}", run.stderr);
    assert_refused(run, "did not end within the limit of");
}

#[test]
fn a_newer_format() {
    const REFUSAL: &str = "and this irloom reads up to 1; upgrade irloom";
    for version in ["2", "99999999999999999999999"] {
        assert_refused(read("ir", format!("\u{feff}// irloom format {version}\r\nnew syntax"), &[]), REFUSAL);
        let text = format!(r#"{{"new": [], "format": "irloom", "version": {version}}}"#);
        assert_refused(read("json-import", text, &[]), REFUSAL);
    }
    assert_refused(read("ir", "// irloom format 0\n", &[]), "no format");
}

/// At these sizes, time that grows with the square is far past the cap.
#[test]
fn one_paragraph_of_very_many_runs() {
    const COUNT: usize = 20_000;
    let runs = |text: &str| {
        format!("<w:r><w:rPr><w:b/></w:rPr><w:t>{text}</w:t></w:r><w:r><w:t>{text}</w:t></w:r>").repeat(COUNT)
    };
    let document = docx(
        &format!("<w:p><w:r><w:t>Ann: </w:t></w:r>{}</w:p><w:p>{}</w:p>", runs("\"a,\""), runs("很长很长很长很长。")),
        &[],
    );
    let game = read("docx", document, &PASSES).ok().stdout;
    assert_eq!((game.matches("bold \"a,\"").count(), game.matches("很长。").count()), (COUNT, 2 * COUNT));
    for piece in ["[a\"", "[# a] b ", "(a) ", "“a,” he said, ", "a: ", "[ExspandTable: a] "] {
        read("txt", format!("Ann: {}", piece.repeat(COUNT)), &PASSES).ok();
    }
    read("txt", format!("[Label: {}]", "\"x\"'a".repeat(COUNT)), &["--cmdsyntax"]).ok();
}

#[test]
fn joining_modules_whose_local_names_all_clash() {
    const COUNT: usize = 10_000;
    let global = |number| format!("@g{number} = internal global ptr @g{}\n", (number + 1) % COUNT);
    let (desk, text) = (Desk::new(), (0..COUNT).map(global).collect::<String>());
    desk.write("local.ll", &text).write("public.ll", text.replace("internal ", ""));
    let inputs = ["local.ll", "local.ll", "public.ll"].map(|name| ["--from-llvm", name]).concat();
    let joined = capped(&desk, &inputs).ok().stdout;
    for line in ["internal @g7.1 = @g8.1 :", "internal @g7.2 = @g8.2 :", "global @g7 = @g8 :"] {
        assert!(joined.contains(line), "{line}");
    }
}

#[test]
fn many_faults_on_one_long_line_are_each_quoted_briefly() {
    let script = format!("{}\n", "[切换场境：海] ".repeat(2000));
    let run = read("txt", script, &["--cmdsyntax", "--vnparse", "--strict"]);
    assert!(run.status == 1 && run.stderr.len() < 2000 * 1500, "status {}: {:.600}", run.status, run.stderr);

    let run = read("ir", format!("comment \"{}\" stray", "中".repeat(5000)), &[]);
    assert!(run.stderr.contains("input:1:5012") && run.stderr.contains("中\" stray"), "{}", run.stderr);
}
