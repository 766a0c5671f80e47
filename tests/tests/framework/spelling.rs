//! Text that means the same however it is laid out, and formats whose pieces touch.

use irloom::io::Input;
use irloom::prelude::*;
use irloom::syntax::ParseOptions;
use irloom::syntax::outline::{LexemeKind, Outline};
use irloom::testing::check_round_trips;
use irloom_tests::book::{read, root};

#[derive(Type)]
#[ty(name = "tight.vector")]
#[syntax("$length`x`$element")]
struct Vector {
    length: u32,
    element: Type,
}

#[derive(Type)]
#[ty(name = "tight.tensor")]
#[syntax("rank $rank")]
struct Tensor {
    rank: u8,
}

#[derive(Operation, Clone, Copy)]
#[op(name = "tight.grid")]
#[syntax("$rows`x`$columns[`x`$layers] : type($result)")]
struct Grid {
    rows: Attr<u32>,
    columns: Attr<u32>,
    layers: Attr<Option<u32>>,
    result: Output<Any>,
}

/// Every way in which two pieces could run into one token.
#[derive(Operation, Clone, Copy)]
#[op(name = "tight.glued")]
#[syntax("to$a-$b`e`$c`px`$d$e-$f`x`$g$name`of`type($result)`x`::$h/`/`$i")]
struct Glued {
    a: Attr<i64>,
    b: Attr<i64>,
    c: Attr<i64>,
    d: Attr<f64>,
    e: Operand<I64>,
    f: Operand<I64>,
    g: Operand<I64>,
    name: Attr<SymbolRef>,
    h: Attr<u8>,
    i: Attr<u8>,
    result: Output<I64>,
}

fn registry() -> Registry {
    irloom_tests::registry().with_dialect(irloom::dialect!("tight", "", ops: [Grid, Glued], types: [Vector, Tensor]))
}

fn parse(context: &Context, text: &str) -> Result<Ir, String> {
    let input = Input::from_bytes("test.ir", text).into_text(context).unwrap();
    let options = ParseOptions::new().with_allow_unregistered(true);
    Ir::parse_unverified(context, &input, &options).map_err(|faults| faults.render(context))
}

fn reprint(text: &str) -> String {
    parse(&Context::new(registry()), text).unwrap_or_else(|faults| panic!("{faults}")).to_string()
}

fn only_op(text: &str) -> String {
    reprint(text).lines().nth(1).unwrap().trim().to_owned()
}

#[test]
fn pieces_that_touch_are_read_back() {
    check_round_trips(registry(), "tight");
    for size in ["4x8", "0x8", "4x0x2", "0x0x0"] {
        let text = format!("%0 = tight.grid {size} : i1");
        assert_eq!(only_op(&text), text);
    }
    assert_eq!(only_op("tight.grid 4 x 8 : i1"), "%0 = tight.grid 4x8 : i1");
}

#[test]
fn a_dialects_own_vector_and_tensor_come_before_mlirs() {
    let ty = |text: &str| only_op(&format!("tight.grid 1x1 : {text}")).split(" : ").nth(1).unwrap().to_owned();
    assert_eq!(ty("vector<4xf32>"), "!tight.vector<4xf32>");
    assert_eq!(ty("tensor<rank 2>"), "!tight.tensor<rank 2>");
    assert_eq!(ty("!builtin.vector<4xf32>"), "!builtin.vector<4xf32>");
    // As format 1 printed MLIR's.
    assert_eq!(ty("tensor<?x2xf32>"), "!builtin.tensor<?x2xf32>");
    assert_eq!(ty("memref<2xf32>"), "memref<2xf32>");
    assert!(
        parse(&Context::new(registry()), "tight.grid 1x1 : tensor<rnak 2>").unwrap_err().contains("expected `rank`")
    );
}

#[test]
fn both_spellings_of_builtins_ops_are_read_and_mlirs_is_printed() {
    let module = "module @m attributes {a = 1 : i8, sym_visibility = \"private\"} {\n}\n";
    assert_eq!(reprint("module name \"m\" visibility \"private\" {\n} attributes {a = 1 : i8}"), module);
    assert_eq!(reprint(module), module);
    let cast = "%x = builtin.unrealized_conversion_cast 1, 2 : i8, i8 to i16 {a}";
    assert_eq!(only_op("%x = unrealized_conversion_cast (1, 2) : (i8, i8) -> (i16) attributes {a}"), cast);
    assert_eq!(only_op(cast), cast);
}

#[test]
fn text_that_is_kept_may_hold_anything() {
    let op = "\"a.b\"() {c = #a.c<http://x/'y' -> (d0 >= 0)>} : () -> ()";
    assert_eq!(only_op(op), op);
}

/// The stored files hold every op. Each gap between two tokens becomes a line break, or each line break a space.
#[test]
#[cfg(all(feature = "calico", feature = "stories"))]
fn an_op_may_span_lines_or_share_one() {
    let folder = root().join("tests/compat/format-1");
    let context = Context::with_search_paths(registry(), [folder.join("../0.1/inputs")]);
    for name in ["builtin", "builtin.generic", "calico", "input", "vnast", "vnmodel", "renpy"] {
        let text = parse(&context, &read(&folder.join(format!("{name}.ir")))).unwrap().to_string();
        let input = Input::from_bytes("test.ir", text.as_str()).into_text(&context).unwrap();
        let outline = Outline::new(&context, input, &ParseOptions::new().with_allow_unregistered(true));
        for gap in ["\n", " "] {
            let (mut laid_out, mut end) = (String::new(), 0);
            for lexeme in
                outline.lexemes.iter().filter(|lexeme| !lexeme.is_nested && lexeme.kind != LexemeKind::Comment)
            {
                laid_out += if lexeme.range.start > end { gap } else { "" };
                laid_out += &text[lexeme.range.clone()];
                end = lexeme.range.end;
            }
            assert_eq!(parse(&context, &laid_out).unwrap().to_string(), text, "{name} with {gap:?}");
        }
    }
}

#[test]
fn a_long_list_with_a_line_for_each_value_is_read_in_one_pass() {
    let text = format!(
        "%a = odd.twice 1 : i8\n%r = builtin.unrealized_conversion_cast\n{}%a : {}i8 to i8",
        "%a,\n".repeat(50_000),
        "i8, ".repeat(50_000)
    );
    assert_eq!(reprint(&text).matches("%a").count(), 50_002);
}

#[test]
fn a_list_of_regions_may_be_longer_than_a_chunk_of_output() {
    let comments = "comment \"a line that fills the output\"\n".repeat(10_000);
    let text = format!(
        "func.func @f(%x: index) {{ %r = scf.parallel (%i) = (%x) to (%x) step (%x) init (%x) -> index {{
           scf.reduce(%i : index) {{ ^bb0(%a: index, %b: index): {comments} scf.reduce.return %a : index }}
         }} return }}"
    );
    let (ir, mut written) = (Ir::parse(&Context::new(irloom_tests::registry()), &text).unwrap(), Vec::new());
    ir.root().write_text(&ir, &irloom::syntax::PrintOptions::new(), &mut written).unwrap();
    assert_eq!(String::from_utf8(written).unwrap(), ir.to_string());
}

#[test]
fn json_keeps_a_long_type_whole_and_its_aliases_unexpanded() {
    let mut text = format!("!t0 = tuple<{}>\n", ["i32"; 500].join(", "));
    (1..12).for_each(|level| text += &format!("!t{level} = tuple<!t{0}, !t{0}>\n", level - 1));
    let context = Context::new(Registry::new());
    let (ir, mut json) = (Ir::parse(&context, &text).unwrap(), Vec::new());
    ir.write_json(&mut json).unwrap();
    assert!(json.len() < 2 * text.len(), "{} bytes", json.len());
    assert_eq!(Ir::from_json(&context, str::from_utf8(&json).unwrap()).unwrap().to_string(), ir.to_string());
}
