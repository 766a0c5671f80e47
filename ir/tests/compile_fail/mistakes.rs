use irloom::prelude::*;

#[derive(Operation, Clone, Copy)]
#[op(name = "toy.misspelt")]
#[syntax("$lhs, $rsh")]
struct Misspelt {
    lhs: Operand<I32>,
    rhs: Operand<I32>,
}

#[derive(Operation, Clone, Copy)]
#[op(name = "toy.left_out")]
#[syntax("$lhs")]
struct LeftOut {
    lhs: Operand<I32>,
    delay: Attr<Option<u8>>,
}

#[derive(Operation, Clone, Copy)]
#[op(name = "toy.untyped")]
#[syntax("$input")]
struct Untyped {
    input: Operand<AnyInt>,
    result: Output<AnyInt>,
}

#[derive(Operation, Clone, Copy)]
#[op(name = "toy.ambiguous")]
#[syntax("[to $first] [to $second]")]
struct Ambiguous {
    first: Optional<I32>,
    second: Optional<I32>,
}

#[derive(Operation, Clone, Copy)]
#[op(name = "toy.endless")]
#[syntax("$items, $last")]
struct Endless {
    items: Variadic<I32>,
    last: Operand<I32>,
}

#[derive(Operation, Clone, Copy)]
#[op(name = "toy.unknown_trait", is(Puer))]
struct UnknownTrait {
    op: Op,
}

#[derive(Operation, Clone, Copy)]
#[op(name = "toy.unknown_partner", same_type(input, reslt))]
struct UnknownPartner {
    input: Operand<AnyInt>,
    result: Output<AnyInt>,
}

#[derive(Operation, Clone, Copy)]
#[op(name = "toy.verified_twice", verify = |_, _| Ok(()), verify = |_, _| Ok(()))]
struct VerifiedTwice {
    op: Op,
}

#[derive(Operation, Clone, Copy)]
#[op(name = "toy.two_syntaxes")]
#[syntax("$input")]
#[syntax("of $input")]
struct TwoSyntaxes {
    input: Operand<I32>,
}

#[derive(Operation, Clone, Copy)]
#[op(name = "toy.misplaced")]
struct Misplaced {
    #[syntax("$input")]
    input: Operand<I32>,
}

#[derive(Attribute, Clone, Copy)]
#[attribute(name = "toy.verified_enum", verify = |_, _| Ok(()))]
enum VerifiedEnum {
    Only,
}

#[derive(Operation, Clone, Copy)]
#[op(name = "toy.unlisted")]
struct Unlisted {
    result: Output<I32>,
}

impl Fold for Unlisted {
    fn fold(&self, _: &Known<'_>) -> Option<Item> {
        None
    }
}

#[derive(StepOptions)]
struct WithoutDefault {
    /// How many
    limit: usize,
}

#[derive(StepOptions)]
struct WithoutHelp {
    quietly: bool,
}

fn main() {
    // An op that was refused adds no second error here.
    let _ = irloom::dialect!("toy", "", ops: [UnknownTrait]);
    let _ = irloom::dialect!("toy", "", passes: []);
}
