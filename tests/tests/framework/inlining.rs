//! Calls that `--inline` must leave alone, and what it says of them.

use irloom::interfaces::{CallSite, Callable};
use irloom::pipeline::Pipeline;
use irloom::prelude::*;

#[derive(Operation, Clone, Copy)]
#[op(name = "nest.func", is(Isolated), implements(Callable))]
#[syntax("$name args($body) $body")]
struct Func {
    name: SymbolName,
    body: Body,
}

#[derive(Operation, Clone, Copy)]
#[op(name = "nest.call", implements(CallSite))]
#[syntax("$callee($arguments)")]
struct Call {
    callee: Attr<SymbolRef<Func>>,
    arguments: Variadic<Any>,
    result: Output<I64>,
}

#[derive(Operation, Clone, Copy)]
#[op(name = "nest.return", is(Return))]
#[syntax("$value")]
struct Return {
    value: Operand<Any>,
}

/// Its one block runs if the condition holds.
#[derive(Operation, Clone, Copy)]
#[op(name = "nest.when", verify = Self::check)]
#[syntax("$condition $body")]
struct When {
    condition: Operand<I1>,
    body: Body,
}

#[derive(Operation, Clone, Copy)]
#[op(name = "nest.done", is(Terminator))]
struct Done {
    op: Op,
}

#[derive(Operation, Clone, Copy)]
#[op(name = "nest.jump", is(Terminator))]
#[syntax("$target")]
struct Jump {
    target: Successor,
}

#[derive(Operation, Clone, Copy)]
#[op(name = "nest.frame", inside(Func))]
struct Frame {
    op: Op,
}

impl When {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        ensure!(self.body.region(ir).blocks(ir).count() == 1, "its body is one block");
        Ok(())
    }
}

impl Callable for Func {
    fn inlinable_body(&self, ir: &Ir) -> Option<Region> {
        Some(self.body.region(ir))
    }
}

impl CallSite for Call {
    fn inlinable_callee(&self, ir: &Ir) -> Option<Name> {
        Some(self.callee.get(ir).name())
    }

    fn call_arguments(&self, ir: &Ir) -> Vec<Item> {
        self.arguments.iter(ir).collect()
    }

    fn build_jump(&self, builder: &mut Builder<'_>, target: Block) -> bool {
        Jump::build(builder, target);
        true
    }
}

/// How many calls are left, and the remarks.
fn inline(callee: &str, caller: &str, verbose: bool) -> (usize, String) {
    let dialect = irloom::dialect!("nest", "", ops: [Func, Call, Return, When, Done, Jump, Frame]);
    let context = Context::new(Registry::new().with_dialect(dialect));
    let text = format!("nest.func @f(%c: i1) {{ {callee} }}\nnest.func @main() {{ {caller} }}");
    let mut pipeline = Pipeline::new(&context);
    pipeline.settings.verbose = verbose;
    let outcome = pipeline.add("inline").unwrap().run_on(Ir::parse(&context, &text).unwrap());
    let ir = outcome.result.unwrap();
    (ir.root().walk_as::<Call>(&ir).count(), outcome.reported.to_string())
}

const DIRECTLY: &str = "%x = nest.call @f(true) nest.return %x";
const IN_A_REGION: &str = "nest.when true { %x = nest.call @f(true) nest.done } nest.return 0 : i64";
const TWO_BLOCKS: &str = "nest.jump ^next ^next: nest.return 1 : i64";

#[test]
fn a_return_in_a_nested_region_would_leave_the_caller() {
    let (calls, remarks) = inline("nest.when %c { nest.return 7 : i64 } nest.return 1 : i64", DIRECTLY, true);
    assert_eq!(
        (calls, &*remarks),
        (1, "this call of `@f` is not inlined: the callee returns from inside a nested region")
    );
    assert_eq!(inline("nest.when %c { nest.done } nest.return 1 : i64", DIRECTLY, true), (0, String::new()));
}

#[test]
fn several_blocks_go_only_into_the_body_of_a_function() {
    assert_eq!(inline(TWO_BLOCKS, DIRECTLY, true).0, 0);
    let (calls, remarks) = inline(TWO_BLOCKS, IN_A_REGION, true);
    assert!(calls == 1 && remarks.contains("the callee has several blocks"), "{remarks}");
    assert_eq!(inline("nest.return 1 : i64", IN_A_REGION, true).0, 0);
}

#[test]
fn an_op_is_not_moved_out_of_the_parent_that_it_needs() {
    assert_eq!(inline("nest.frame nest.return 1 : i64", DIRECTLY, true).0, 0);
    let (calls, remarks) = inline("nest.frame nest.return 1 : i64", IN_A_REGION, true);
    assert!(calls == 1 && remarks.contains("`nest.frame` may not stand where the call does"), "{remarks}");
}

#[test]
fn a_call_that_is_left_for_its_types_is_remarked_on_only_in_a_verbose_run() {
    let wrong_argument = DIRECTLY.replace("true", "1 : i8");
    assert!(inline("nest.return 1 : i64", &wrong_argument, true).1.contains("the types of its arguments"));
    assert!(inline("nest.return 1 : i32", DIRECTLY, true).1.contains("the types of its results"));
    assert_eq!(inline("nest.return 1 : i32", DIRECTLY, false), (1, String::new()));
}
