//! Dialects that are defined in `.ir`.

use irloom::syntax::PrintOptions;
use irloom::testing::check_round_trips;
use irloom::{Context, Ir, Registry};

const PLANE: &str = include_str!("../../../book/src/framework/samples/plane.ir");

fn load_into(registry: Registry, text: &str) -> Result<Registry, String> {
    let context = Context::new(registry.clone());
    Ir::parse(&context, text).and_then(|ir| registry.with_definitions(&ir)).map_err(|faults| faults.render(&context))
}

fn load(text: &str) -> Result<Registry, String> {
    load_into(Registry::new(), text)
}

fn written(registry: &Registry, dialect: &str) -> String {
    registry.dialect(dialect).unwrap().to_ir(&Context::new(registry.clone())).to_string()
}

#[test]
fn a_loaded_dialect_reads_prints_and_verifies() {
    let context = Context::new(load(PLANE).unwrap());
    let text = include_str!("../../../book/src/framework/samples/triangle.ir");
    let indented: String = text.lines().map(|line| format!("  {line}\n")).collect();
    assert_eq!(Ir::parse(&context, text).unwrap().to_string(), format!("module {{\n{indented}}}\n"));
    let defaults = Ir::parse(&context, "%a = plane.at 0, 0 : i8\nplane.line %a in black width 1.0").unwrap();
    assert!(defaults.to_string().contains("plane.line %a\n"));
    for (faulty, message) in [
        ("%a = plane.at 0, 0 : i8\n%b = plane.at %a, %a : point", "`x` must be an integer or `f32` or `f64`"),
        (r#"%a = "plane.at"(0, 0) : (i8, i16) -> !plane.point"#, "they must have one type"),
        ("plane.line", "expected a value"),
        ("%a = plane.at 0, 0 : i8\nplane.line %a in blue", "one of `black`, `red`"),
    ] {
        let fault = Ir::parse(&context, faulty).unwrap_err().to_string();
        assert!(fault.contains(message), "{fault}");
    }
    check_round_trips(context.registry().clone(), "plane");
}

#[test]
fn every_compiled_dialect_survives_being_written_and_loaded() {
    let (compiled, mut loaded) = (irloom_tests::registry(), Registry::new());
    let without_comments = |text: String| -> Vec<String> {
        // An op that lost its Rust parts has its keyword form spelled out the second time.
        let lines = text.lines().filter(|line| !line.trim_start().starts_with("comment "));
        lines
            .map(|line| {
                line.split(" syntax \"")
                    .next()
                    .unwrap()
                    .split(" doc \"")
                    .next()
                    .unwrap()
                    .trim_end_matches(" {")
                    .to_owned()
            })
            .collect()
    };
    for name in compiled.dialects().iter().map(|dialect| dialect.name()).filter(|&name| name != "builtin") {
        let text = written(&compiled, name);
        loaded = load_into(loaded, &text).unwrap_or_else(|fault| panic!("{fault}"));
        assert_eq!(without_comments(written(&loaded, name)), without_comments(text));
        // Chance seldom makes a valid memref type, and a sample would need `memref`'s Rust code to be read.
        if name != "memref" {
            check_round_trips(loaded.clone(), name);
        }
    }
}

#[cfg(feature = "calico")]
#[test]
fn a_program_reads_alike_with_the_compiled_dialect_and_the_loaded_one() {
    let (compiled, generic) = (Context::new(irloom_tests::registry()), PrintOptions::new().with_generic(true));
    let loaded = Context::new(load(&written(compiled.registry(), "calico")).unwrap());
    let original = Ir::parse(&compiled, include_str!("../../../book/examples/sum.ir")).unwrap();
    let copy = Ir::parse(&loaded, &original.root().to_text(&original, &generic)).unwrap();
    assert_eq!(copy.root().to_text(&copy, &generic), original.root().to_text(&original, &generic));
    // A function's syntax and the rule for a comparison's type are written in Rust; the rest have formats.
    let has_format = |line: &&str| line.starts_with("    %") && !line.contains("icmp");
    let instructions = |ir: &Ir| Vec::from_iter(ir.to_string().lines().filter(has_format).map(str::to_owned));
    assert!(instructions(&original).len() > 5);
    assert_eq!(instructions(&copy), instructions(&original));
}

#[test]
fn json_opens_after_a_type_has_gained_an_optional_parameter() {
    let lamp = |added: &str| {
        let ty = format!("define_type @bulb {{\nattribute @watts : u16\n{added}\n}}");
        Context::new(load(&format!("define_dialect @lamp {{\n{ty}\ndefine_op @make {{\nresult @made\n}}\n}}")).unwrap())
    };
    let mut json = Vec::new();
    let text = r#"%b = "lamp.make"() : () -> !lamp.bulb<60>"#;
    Ir::parse(&lamp(""), text).unwrap().write_json(&mut json).unwrap();
    let opened = |context: Context| {
        let json = irloom::io::Input::from_bytes("old.json", json.clone()).into_text(&context).unwrap();
        Ir::from_json_unverified(&context, &json, &irloom::syntax::ParseOptions::new()).map(|ir| ir.to_string())
    };
    let later = lamp("attribute @hue optional : u8\nattribute @volts : u16 default 230");
    let expected = Ir::parse(&later, &text.replace("60", "watts(60)")).unwrap();
    assert_eq!(opened(later).unwrap(), expected.to_string());
    assert!(opened(lamp("attribute @volts : u16")).unwrap_err().to_string().contains("has 2 parameters, not 1"));
}

#[test]
fn what_only_rust_can_say_is_named() {
    let text = written(&irloom_tests::registry(), "toy");
    assert!(text.contains("comment \"Only in Rust: its verifier\""), "{text}");
}

#[test]
fn faulty_definitions_are_refused_at_their_place() {
    let cases = [
        ("define_op @a syntax \"$lhs\" {\noperand @lsh\n}", "did you mean `$lsh`", 2),
        ("define_op @a syntax \"x\" {\noperand @lhs\n}", "the syntax leaves out `lhs`", 3),
        ("define_op @a syntax \"\" {\nresult @r\n}", "the type of `r` cannot be inferred", 3),
        ("define_op @a syntax \"[x $p] [x $q]\" {\noperand @p optional\noperand @q optional\n}", "is ambiguous", 3),
        ("define_type @num\ndefine_op @a {\noperand @p any \"num\"\n}", "did you mean `d.num`", 4),
        ("define_op @a {\nsuccessor @to\n}", "add `is terminator`", 2),
        ("define_op @a {\nresult @p optional\nresult @q variadic\n}", "only one group of results", 4),
        ("define_op @a {\noperand @p incoming\n}", "a phi has one result", 2),
        ("define_op @a {\nattribute @n : u8 default 300\n}", "the default of `n` must be an integer from 0 to 255", 3),
        ("define_op @a {\nattribute @n : dialect\n}", "say which attribute", 3),
        ("define_op @a {\nattribute @n list : flag\n}", "takes no wrapper", 3),
        ("define_op @a {\nattribute @n : u8\nsame_type @n\n}", "`n` is no typed operand or result", 4),
        ("define_op @a inside \"d.b\" {\n}", "there is no op `d.b`", 2),
        ("define_op @\"a b\" {\n}", "`a b` is no name", 2),
        ("define_type @t\ndefine_type @t", "`d.t` is defined twice", 3),
        ("define_attribute @e cases \"x\", \"x\"", "listed twice", 2),
        (
            "define_attribute @e cases \"x\"\ndefine_op @a {\nattribute @n : dialect \"d.e\" default \"y\"\n}",
            "has no case `y`",
            4,
        ),
    ];
    for (members, message, line) in cases {
        let fault = load(&format!("define_dialect @d {{\n{members}\n}}")).err().unwrap_or_else(|| panic!("{members}"));
        assert!(fault.contains(message) && fault.contains(&format!(":{line}:")), "{members}\n{fault}");
    }
    assert!(load("comment \"nothing\"").unwrap_err().contains("no `define_dialect`"));
    assert!(load_into(load(PLANE).unwrap(), PLANE).unwrap_err().contains("there already is a dialect `plane`"));
}
