//! Mistakes in a dialect or a pass that the compiler cannot see. Each is an error, and none does nothing.

use irloom::pipeline::Pipeline;
use irloom::prelude::*;
use irloom::rewrite::Conversion;

#[derive(Type)]
#[ty(name = "slip.cell")]
struct Cell;

#[derive(Type)]
#[ty(name = "slip.words", constants = |context, constant| constant.get::<String>(context).is_some())]
struct Words;

#[derive(Attribute)]
#[attribute(name = "slip.empty")]
struct Empty;

#[derive(Attribute)]
#[attribute(name = "slip.unknown", types = |_, ty| ty == Type::I64)]
struct Unknown;

#[derive(Operation, Clone, Copy)]
#[op(name = "slip.use")]
#[syntax("$input : type($input)")]
struct Use {
    input: Operand<Any>,
}

/// Folds to its attribute, whatever that is.
#[derive(Operation, Clone, Copy)]
#[op(name = "slip.give", is(Pure), implements(Fold))]
#[syntax("$given")]
struct Give {
    given: Attr<Attribute>,
    result: Output<I64>,
}

impl Fold for Give {
    fn fold(&self, known: &Known<'_>) -> Option<Item> {
        Some(self.given.get(known).into())
    }
}

#[derive(Operation, Clone, Copy)]
#[op(name = "slip.steps")]
#[syntax("$body")]
struct Steps {
    body: Sequence,
}

#[derive(Operation, Clone, Copy)]
#[op(name = "slip.forgotten")]
struct Forgotten {
    op: Op,
}

fn parse(text: &str) -> Result<Ir, String> {
    let dialect =
        irloom::dialect!("slip", "", ops: [Use, Give, Steps], types: [Cell, Words], attributes: [Empty, Unknown]);
    Ir::parse(&Context::new(Registry::new().with_dialect(dialect)), text).map_err(|faults| faults.to_string())
}

#[test]
fn a_constant_must_suit_its_type() {
    for sound in ["1 : i64", "1.5 : f32", "\"a\" : words", "empty : cell", "unknown : i64", "\"a\" : none"] {
        assert!(parse(&format!("slip.use {sound}")).is_ok(), "{sound}");
    }
    let fault = parse("slip.use \"a\" : i64").unwrap_err();
    assert_eq!(fault, "invalid `slip.use`: `input` is `\"a\"`, which is no `i64`");
    for wrong in ["[1] : f32", "unit : index", "i8 : i8", "\"a\" : cell", "[] : words", "empty : i64", "unknown : i32"]
    {
        assert!(parse(&format!("slip.use {wrong}")).unwrap_err().contains("which is no"), "{wrong}");
    }
}

#[test]
fn a_folder_must_give_the_type_of_the_result() {
    for pass in ["canonicalize", "sccp"] {
        let run = |given: &str| {
            let ir = parse(&format!("%x = slip.give {given}\nslip.use %x : i64")).unwrap();
            Pipeline::new(&ir).add(pass).unwrap().run_on(ir).result.map_err(|faults| faults.to_string())
        };
        assert!(run("7 : i64").unwrap().to_string().contains("slip.use 7 : i64"));
        assert!(run("7 : i32").unwrap_err().contains("the folder of `slip.give` gave `7 : i32`, which is no `i64`"));
        assert!(run("\"seven\"").unwrap_err().contains("the folder of `slip.give` gave"));
    }
}

#[test]
fn in_a_sequence_a_value_is_defined_before_its_use() {
    assert!(parse("slip.steps { %x = slip.give 1 slip.steps { slip.use %x : i64 } }").is_ok());
    for user in ["slip.use %x : i64", "slip.steps { slip.use %x : i64 }"] {
        let fault = parse(&format!("slip.steps {{ {user}\n%x = slip.give 1 }}")).unwrap_err();
        assert_eq!(fault, "invalid `slip.use`: `%x` is used before its definition");
    }
}

#[test]
fn an_op_that_its_dialect_does_not_list_fails_the_verifier() {
    let mut ir = parse("").unwrap();
    let block = ir.root().region(&ir, 0).entry(&ir).unwrap();
    Forgotten::build(&mut Builder::at_end(&mut ir, block));
    let fault = ir.verify().unwrap_err().to_string();
    assert_eq!(fault, "invalid `slip.forgotten`: the dialect `slip` does not list it; add it to `ops` in `dialect!`");
}

#[test]
fn a_conversion_refuses_a_dialect_that_does_not_exist() {
    let apply = |conversion: Conversion| {
        let mut ir = parse("slip.use 1 : i64").unwrap();
        let root = ir.root();
        conversion.apply_partial(&mut ir, root).map_err(|faults| faults.to_string())
    };
    let new = || Conversion::new(Patterns::new());
    let fault = "this conversion names the dialect `silp`, but there is none; did you mean `slip`?";
    assert_eq!(apply(new().illegal_dialect("silp")), Err(fault.into()));
    assert_eq!(apply(new().legal_dialect("silp")), Err(fault.into()));
    assert_eq!(apply(new().illegal_dialect("tosa").allow_unregistered_dialect("tosa")), Ok(()));
}

#[test]
#[should_panic(expected = "holds one `Ir`'s keys is used with another's")]
fn a_side_table_serves_one_ir() {
    let mut table = SideTable::<Op, u32>::new();
    table[parse("").unwrap().root()] = 1;
    let _ = table[parse("").unwrap().root()];
}
