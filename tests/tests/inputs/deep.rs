//! Input that nests as deep as it may, for a caller of the library who has done nothing about stacks.

use irloom::io::Input;
use irloom::limits::NESTING;
use irloom::pipeline::Pipeline;
use irloom::{Context, Ir, Mapping};
use irloom_dialects::calico::x86::{Tier, emit_object};
use irloom_dialects::calico::{from_llvm, to_llvm};
use irloom_tests::fuzz::assert_reads_back;

use crate::stories_support::{PASSES, docx, odt};

pub(crate) fn nest(open: &str, middle: &str, close: &str, depth: usize) -> String {
    format!("{}{middle}{}", open.repeat(depth), close.repeat(depth))
}

/// `.ir` texts, each with one thing that has this many levels.
pub(crate) fn texts(depth: usize) -> Vec<String> {
    let op = |attribute: String| format!("\"a.b\"() {{x = {attribute}}} : () -> ()");
    let aliases: String = (1..depth).map(|level| format!("#a{level} = [#a{}]\n", level - 1)).collect();
    vec![
        nest("\"a.b\"() ({\n", "", "}) : () -> ()\n", depth),
        nest("module {\n", "", "}\n", depth) + "comment \"beside\"",
        op(nest("[", "1", "]", depth)),
        op(nest("{a = ", "1", "}", depth)),
        op(nest("(", "i1", ") -> i1", depth)),
        op(nest("tuple<", "i1", ">", depth)),
        op(format!("dense<{}>", nest("[", "1", "]", depth - 1))),
        format!("%x = \"a.b\"() : () -> {}", nest("!calico.struct<", "i1", ">", depth)),
        format!("#a0 = [1]\n{aliases}"),
    ]
}

/// LLVM IR in which a type, a constant or an expression has this many levels.
pub(crate) fn llvm_texts(depth: usize) -> Vec<String> {
    let named: String = (1..depth).map(|level| format!("%t{level} = type {{ %t{} }}\n", level - 1)).collect();
    let constant: String = (0..depth).rev().map(|level| format!("%t{level} {{ ")).collect();
    let copy = |ty: &str| {
        format!(
            "define void @f(ptr %p) {{\n%s = alloca {ty}\n%v = load {ty}, ptr %p\nstore {ty} %v, ptr %s\n\
             %w = load {ty}, ptr %s\nstore {ty} %w, ptr %p\nret void\n}}\n"
        )
    };
    vec![
        copy(&nest("[1 x ", "i8", "]", depth)),
        format!("%t0 = type {{ ptr }}\n{named}@g = global {constant}ptr @g{}\n", " }".repeat(depth))
            + &copy(&format!("%t{}", depth - 1)),
        format!("@g = global {}\n", nest("ptr getelementptr (i8, ", "ptr @g", ", i64 1)", depth)),
    ]
}

/// Scripts, each with its reader, in which lists, calls or XML have this many levels.
pub(crate) fn scripts(depth: usize) -> Vec<(&'static str, Vec<u8>)> {
    let list = |item: &str| (0..depth).map(|level| format!("{}* {item}\n", "  ".repeat(level))).collect::<String>();
    let item = |level| {
        format!(
            r#"<w:p><w:pPr><w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="1"/></w:numPr></w:pPr><w:r><w:t>x</w:t></w:r></w:p>"#
        )
    };
    vec![
        ("md", format!("[Select]\n{}", list("[Select]")).into()),
        ("md", format!("[DeclCharacter: A]\n{}", list("Sprite")).into()),
        ("md", format!("{} deep\n\nhi", ">".repeat(depth)).into()),
        ("docx", docx(&(0..depth).map(item).collect::<String>(), &[])),
        (
            "docx",
            docx(&format!("<w:p>{}</w:p>", nest("<w:ins>", "<w:r><w:t>x</w:t></w:r>", "</w:ins>", depth - 5)), &[]),
        ),
        ("odf", odt("", &format!("<text:p>{}</text:p>", nest("<text:span>", "x", "</text:span>", depth - 4)), &[])),
        // The command's own brackets are the first level.
        ("txt", format!("[Comment: {}]", nest("f(", "x", ")", depth - 1)).into()),
    ]
}

/// Runs `check` on a thread of the usual 2 MiB, which hands parallel work to rayon's own pool.
fn on_a_plain_thread(check: impl FnOnce(&Context) + Send) {
    let context = Context::new(irloom_tests::registry());
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(2 << 20).spawn_scoped(scope, || check(&context)).unwrap();
    });
}

fn run(context: &Context, frontend: &str, bytes: &[u8]) -> Ir {
    let mut pipeline = Pipeline::new(context);
    pipeline.settings.parse.allow_unregistered = true;
    pipeline.add_input(frontend, Input::from_bytes("deep", bytes)).unwrap().run().result.unwrap()
}

fn after(ir: Ir, passes: &[&str]) -> Ir {
    let mut pipeline = Pipeline::new(&ir.context().clone());
    passes.iter().for_each(|pass| _ = pipeline.add(pass.trim_start_matches('-')).unwrap());
    pipeline.run_on(ir).result.unwrap()
}

fn assert_can_be_stored_and_copied(ir: &Ir) {
    assert_reads_back(ir);
    let mut copy = Ir::new(&Context::new(irloom_tests::registry()));
    let root = copy.import(ir, ir.root(), &mut Mapping::new());
    assert!(ir.root().is_structurally_equal(ir, root, &copy) && root.verify(&copy).is_ok());
}

#[test]
fn text_and_json() {
    on_a_plain_thread(|context| {
        for text in texts(NESTING) {
            let ir = run(context, "ir", text.as_bytes());
            assert_can_be_stored_and_copied(&ir);
            after(ir, &["canonicalize", "cse", "sccp", "dce", "inline", "symbol-dce", "clone"]);
        }
    });
}

#[test]
fn calico() {
    on_a_plain_thread(|context| {
        for text in llvm_texts(NESTING) {
            // With this many functions, the verifier and the back ends use the pool too.
            let others: String = (0..70).map(|number| format!("define void @o{number}() {{\nret void\n}}\n")).collect();
            let ir = from_llvm(context, Input::from_bytes("deep", others + &text)).unwrap();
            rayon::scope(|_| ir.verify()).unwrap();
            assert_can_be_stored_and_copied(&ir);
            from_llvm(context, Input::from_bytes("again", to_llvm(&ir).unwrap())).unwrap();
            emit_object(&ir, Tier::Fast).unwrap();
            emit_object(&after(ir, &["calico-optimize"]), Tier::Optimized).unwrap();
        }
    });
}

#[test]
fn stories() {
    on_a_plain_thread(|context| {
        for (reader, script) in scripts(NESTING) {
            let mut ir = run(context, reader, &script);
            for pass in &PASSES[..2] {
                ir = after(ir, &[pass]);
                assert_can_be_stored_and_copied(&ir);
            }
            let game = after(ir, &PASSES[2..]).to_string();
            assert!(!game.contains("input-limit"));
            // A menu takes two levels of the list: its options, and their paragraphs.
            let menus = if script.starts_with(b"[Select]") { NESTING / 2 } else { 0 };
            assert_eq!(game.matches("renpy.menu").count(), menus);
        }
    });
}
