//! What must hold for any input. `tests/fuzz` feeds these checks, and `cargo test` replays what it found.
//!
//! A check panics if its input shows a fault. None runs the code that it compiles.

#[cfg(feature = "calico")]
mod calico;
#[cfg(feature = "stories")]
mod stories;

use std::path::Path;
use std::sync::LazyLock;

#[cfg(feature = "calico")]
pub use calico::{calico, llvm};
use irloom::io::Input;
use irloom::pipeline::{Outcome, Pipeline};
use irloom::rewrite::{Patterns, Rules};
use irloom::syntax::outline::Outline;
use irloom::syntax::{ParseOptions, PrintOptions};
use irloom::{Context, Diagnostics, Ir, Registry};
#[cfg(feature = "stories")]
pub use stories::{commands, docx, md, odf, story, txt};

/// Any bytes as `.ir` text, for the reader and for an editor's outline.
pub fn ir(data: &[u8]) {
    check_reader(&context(), data, from_text);
    let context = context();
    let Ok(text) = Input::from_bytes("input.ir", data).into_text(&context) else { return };
    let outline = Outline::new(&context, text, &ParseOptions::new().with_allow_unregistered(true));
    for lexeme in 0..outline.lexemes.len() {
        assert!(!outline.slice(lexeme).is_empty(), "a lexeme has no text");
        outline.value(lexeme);
    }
    for entry in &outline.entries {
        assert!(outline.text.get(outline.range_of(entry)).is_some(), "an entry lies outside the text");
    }
}

/// Any bytes as the definition of a dialect, with its syntax; and after a line `// -----`, as text in that dialect.
pub fn dialect(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    let (definitions, program) = text.split_once("// -----").unwrap_or((&text, ""));
    let context = Context::new(Registry::new());
    let load = |ir: Ir| Registry::new().with_definitions(&ir);
    if let Some(registry) = accepted(&context, from_text(&context, definitions.as_bytes()).and_then(load)) {
        check_reader(&Context::new(registry), program.as_bytes(), from_text);
    }
}

/// Any bytes as the JSON form.
pub fn json(data: &[u8]) {
    check_reader(&context(), data, from_json);
}

/// Any bytes as rewrite rules. Those that load must leave a program valid.
pub fn rules(data: &[u8]) {
    let context = context();
    let read = || Rules::read(&context, &Input::from_bytes("input.rules", data).into_text(&context)?);
    let Some(rules) = accepted(&context, read()) else { return };
    let program = include_str!("../../ir/passes/rules/arithmetic.ir");
    let mut ir = Ir::parse(&context, program).expect("the program is valid");
    let root = ir.root();
    if accepted(&context, Patterns::new().with_rules(rules).apply(&mut ir, root)).is_some() {
        ir.verify().unwrap_or_else(|faults| panic!("a rule made invalid IR: {faults}\n{ir}"));
    }
}

fn check_reader(context: &Context, data: &[u8], read: fn(&Context, &[u8]) -> Result<Ir, Diagnostics>) {
    let Some(ir) = accepted(context, read(context, data)) else { return };
    let is_valid = accepted(context, ir.verify()).is_some();
    assert_reads_back(&ir);
    if is_valid {
        let passes = ["canonicalize", "cse", "sccp", "inline", "dce", "symbol-dce", "clone"];
        run_passes(ir, &passes);
    }
}

/// A new context, so that one input leaves nothing behind for the next. Input may name the files in `fuzz/assets`.
fn context() -> Context {
    static REGISTRY: LazyLock<Registry> = LazyLock::new(crate::registry);
    Context::with_search_paths(REGISTRY.clone(), [Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/assets")])
}

fn from_text(context: &Context, data: &[u8]) -> Result<Ir, Diagnostics> {
    let text = Input::from_bytes("input.ir", data).into_text(context)?;
    Ir::parse_unverified(context, &text, &ParseOptions::new().with_allow_unregistered(true))
}

fn from_json(context: &Context, data: &[u8]) -> Result<Ir, Diagnostics> {
    let text = Input::from_bytes("input.json", data).into_text(context)?;
    Ir::from_json_unverified(context, &text, &ParseOptions::new().with_allow_unregistered(true))
}

/// The value; or else nothing, once the refusal has been shown to say something.
fn accepted<T>(context: &Context, result: Result<T, impl Into<Diagnostics>>) -> Option<T> {
    result.map_err(|faults| assert!(!faults.into().render(context).is_empty(), "a refusal gives no reason")).ok()
}

/// The IR comes back the same from its text, its generic text with locations, and its JSON.
pub fn assert_reads_back(ir: &Ir) {
    let print = |ir: &Ir, options: PrintOptions| ir.root().to_text(ir, &options);
    let (custom, generic) = (PrintOptions::new, || PrintOptions::new().with_generic(true).with_locations(true));
    let mut json = Vec::new();
    ir.write_json(&mut json).expect("memory can be written to");
    let (own_text, generic_text) = (print(ir, custom()).into_bytes(), print(ir, generic()).into_bytes());
    let ways = [
        ("its text", from_text(ir, &own_text), &own_text),
        ("its generic text", from_text(ir, &generic_text), &generic_text),
        ("its JSON", from_json(ir, &json), &json),
    ];
    for (way, copy, stored) in ways {
        let stored = String::from_utf8_lossy(stored);
        let copy = copy.unwrap_or_else(|faults| panic!("{way} is refused: {faults}\n{stored}"));
        let again = print(&copy, custom());
        assert!(ir.root().is_structurally_equal(ir, copy.root(), &copy), "{way} reads as other IR\n{stored}\n{again}");
        assert!(again.as_bytes() == own_text, "{way} prints differently\n{stored}\n{again}");
    }
}

/// The IR after these passes, unless one refuses it.
fn run_passes(ir: Ir, passes: &[&str]) -> Option<Ir> {
    let context = ir.context().clone();
    let mut pipeline = Pipeline::new(&context);
    pipeline.settings.verify_each = true;
    for pass in passes {
        pipeline.add(pass).expect("the pass exists");
    }
    unbroken(&context, pipeline.run_on(ir))
}

/// The pipeline reports a pass that panics or leaves invalid IR, and here that is a finding.
fn unbroken(context: &Context, outcome: Outcome) -> Option<Ir> {
    outcome.reported.render(context);
    if let (Some(_), Err(faults)) = (&outcome.broken_passes, &outcome.result) {
        panic!("a pass is broken: {}", faults.render(context));
    }
    accepted(context, outcome.result)
}
