//! Loading and applying rewrite rules. `tests/ir/passes/rules` has more of what they match.

#![cfg(all(feature = "calico", feature = "standard"))]

use irloom::LocationKind;
use irloom::prelude::*;
use irloom::rewrite::Conversion;
use irloom::rules::Rules;

use crate::command_line::opt;

const LAMP: &str = r#"
define_dialect @lamp {
  define_type @light
  define_type @grid syntax "$size" { attribute @size : u32 }
  define_attribute @colour cases "red", "green"
  define_op @on syntax "$colour" { attribute @colour : dialect "lamp.colour"  result @light any "lamp.light" }
  define_op @dim is pure syntax "$light by $steps" {
    operand @light any "lamp.light"  attribute @steps : u8  result @dimmed any "lamp.light"
  }
  define_op @mix is pure, commutative syntax "$a, $b" {
    operand @a any "lamp.light"  operand @b any "lamp.light"  result @both any "lamp.light"
  }
  define_op @flip is pure syntax "$grid : type($flipped)" { operand @grid any "lamp.grid"  result @flipped any "lamp.grid" }
  define_op @lay syntax ": type($grid)" { result @grid any "lamp.grid" }
  define_op @show syntax "$things" { operand @things variadic }
}"#;

/// What `ir-opt` prints of a program in a dialect that is loaded at run time.
fn with_lamps(rules: &str, program: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("lamp.ir"), LAMP).unwrap();
    std::fs::write(folder.path().join("lamp.rules"), rules).unwrap();
    let (status, output, messages) =
        opt("--load-dialect lamp.ir --apply-rules lamp.rules --statistics", program, &folder);
    assert_eq!(status, 0, "{messages}");
    output + &messages
}

#[test]
fn a_loaded_dialect_has_rules_that_compute_on_attributes() {
    let rules = "\u{feff}dialect lamp\r\ndim_twice: dim<A>(dim<steps = B>(%l)) => dim<A + B>(%l)\r\nmix(on<red>(), %l) => %l\r\n";
    let program = "%red = lamp.on red\n%green = lamp.on green\n%a = lamp.dim %green by 100\n%b = lamp.dim %a by 120
        %c = lamp.dim %b by 90\n%d = lamp.mix %c, %red\n%e = lamp.mix %green, %d\nlamp.show %e";
    let printed = with_lamps(rules, program);
    // 220 and 90 together do not fit the attribute.
    for line in [
        "%b = lamp.dim %green by 220",
        "%c = lamp.dim %b by 90",
        "lamp.mix %green, %c",
        "1  --apply-rules: rewrites by dim_twice",
        "by lamp.rules:3",
    ] {
        assert!(printed.contains(line), "{line}\n{printed}");
    }
}

#[test]
fn a_rule_fires_on_a_type_with_parameters_only_where_the_types_agree() {
    let program = "%g = lamp.lay : grid<2>\n%a = lamp.flip %g : grid<3>\n%same = lamp.flip %a : grid<2>
        %other = lamp.flip %a : grid<4>\nlamp.show %same, %other";
    assert!(with_lamps("lamp.flip(lamp.flip(%g)) => %g", program).contains("lamp.show %g, %other"));
}

fn context() -> Context {
    Context::new(irloom_tests::registry())
}

#[test]
fn a_faulty_rule_is_an_error_at_its_place_when_it_is_loaded() {
    let deep = format!("{}%x{} => %x", "zext(".repeat(5000), ")".repeat(5000));
    let long = format!("add(%x, C) => add(%x, C{})", " + 1".repeat(5000));
    let wide = format!("add(%x, 0) => %x{}", " for $a in 1, 2, 3, 4".repeat(40));
    let cases = [
        ("ad(%x, 0) => %x", "ad", "there is no op `ad`; did you mean `add`?"),
        ("add(%x, %y) => icmp<eq>(%x, %y)", "icmp<eq>(%x, %y)", "but it is `i8`"),
        ("zext(%x) =>  %x", " %x", "this is `i1`, but must be `i8`"),
        ("trunc(%x) => zext(%x)", "zext(%x)", "`i8` must be wider than `i16`"),
        ("add(%x, C) => fadd(%x, C)", "fadd(%x, C)", "must be"),
        ("add(%x, C) => 1.5", "1.5", "this must be a float"),
        ("add(%x, %y) => zext(trunc(%x))", "trunc(%x)", "the type of this is not known"),
        ("add(%x, C) => %z", "%z", "the pattern has no `%z`"),
        ("add(%x, C) => %x if C < 3", "<", "not `<`"),
        ("add(%x, C) => add(%x, C / 2)", "C / 2", "integers take `u/` or `s/`"),
        ("add(%x, C) => %x if smal(%x)", "smal", "there is no function or predicate `smal`"),
        ("add(%x, C) => %x if has_zeros(%x)", "has_zeros(%x)", "takes 2 arguments"),
        ("add(%x) => %x", "add(%x)", "it has 1 operand, but needs 2"),
        ("icmp<ulq>(%x, 0) => false", "ulq", "takes no `ulq`"),
        ("icmp(%x, 0) => false", "icmp(%x, 0)", "needs its attribute `predicate`"),
        ("store(%x, %y) => %x", "store", "a rule cannot hold `calico.store`"),
        ("$op(%x, 0) => %x", "$op", "no `for` names `$op`"),
        ("%x => add(%x, 0)", "%x", "a pattern must begin with an op"),
        ("add(%x, 0) => %x at 129", "129", "a width from 1 to 128"),
        (&deep, "zext", "at most 32 levels"),
        (&long, "C", "at most 400 parts"),
        (&wide, "add", "at most 1024 variants"),
    ];
    let context = context();
    for (rule, culprit, message) in cases {
        let faults = Rules::parse(&context, &format!("dialect calico\n{rule}\nfine: sub(%x, 0) => %x")).unwrap_err();
        let LocationKind::Span { line: 2, column, .. } = faults[0].location.kind(&context) else { panic!("{faults}") };
        let is_there = rule[column as usize - 1..].starts_with(culprit.trim_start());
        assert!(faults.len() == 1 && faults[0].message.contains(message) && is_there, "{}", faults.render(&context));
    }
}

#[test]
fn a_dialects_faulty_rule_names_its_line_of_rust() {
    let line = line!() + 4;
    let rules = irloom::rules!(
        "
        fine: mul(%x, %y) => mul(%y, %x) if is_constant(%x) && !is_constant(%y)
        misspelt: mull(%x, %x) => %x"
    );
    let context = Context::new(Registry::new().with_dialect(irloom_tests::toy::dialect().with_rules(rules)));
    let mut ir = Ir::parse(&context, "toy.func @f(%x: num) {\n%y = toy.add %x, lit<1>\ntoy.return %y\n}").unwrap();
    let root = ir.root();
    let shown = Patterns::canonical().apply(&mut ir, root).unwrap_err().render(&context);
    assert!(shown.contains(&format!("rules.rs:{line}:19")) && shown.contains("misspelt: mull"), "{shown}");
}

#[test]
fn rules_lower_ops_in_a_conversion() {
    let context = context();
    let rules = Rules::parse(&context, "arith.addi(%x: int, %y) => calico.add(%x, %y)").unwrap();
    let mut ir =
        Ir::parse(&context, "func.func @f(%x: i32) -> i32 {\n%y = arith.addi %x, %x : i32\nreturn %y : i32\n}")
            .unwrap();
    let root = ir.root();
    let conversion = Conversion::new(Patterns::new().with_rules(rules)).legal_dialect("calico").legal_dialect("func");
    conversion.apply_full(&mut ir, root).unwrap();
    assert!(ir.to_string().contains("%y = calico.add %x, %x : i32"), "{ir}");
}

#[test]
fn swapping_a_constant_to_the_right_keeps_the_flags() {
    let program = "func.func @f(%x: i32) -> i32 {\n%c = arith.constant 3 : i32
        %y = arith.muli %c, %x overflow<nuw> {mine} : i32\nreturn %y : i32\n}";
    let (_, output, _) = opt("--canonicalize", program, &tempfile::tempdir().unwrap());
    assert!(output.contains("arith.muli %x, %c overflow<nuw> {mine} : i32"), "{output}");
}

#[test]
fn rules_that_undo_each_other_are_stopped_and_named() {
    let folder = tempfile::tempdir().unwrap();
    let rules = "dialect calico\ndouble: add(%x, %x) => mul(%x, 2)\nspread: mul(%x, 2) => add(%x, %x)";
    std::fs::write(folder.path().join("a.rules"), rules).unwrap();
    let program = "func.func @f(%x: i32) -> i32 {\n%y = calico.add %x, %x : i32\nreturn %y : i32\n}";
    let (status, _, messages) = opt("--apply-rules a.rules", program, &folder);
    assert!(status == 1 && messages.contains("`double`") && messages.contains("`spread`"), "{messages}");
    let (status, _, messages) = opt("--apply-rules a.rules -o a.rules", program, &folder);
    assert!(status == 2 && messages.contains("would replace"), "{messages}");
}
