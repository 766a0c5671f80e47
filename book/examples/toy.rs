//! A small language of whole numbers.

// ANCHOR: type
use irloom::interfaces::{CallSite, Callable, Discardable};
use irloom::prelude::*;

/// A whole number of up to 64 bits.
#[derive(Type)]
#[ty(name = "toy.num")]
pub struct Num;
// ANCHOR_END: type

// ANCHOR: add
/// Wrapping addition.
#[derive(Operation, Clone, Copy)]
#[op(name = "toy.add", is(Pure, Commutative), implements(Fold), patterns(double))]
#[syntax("$lhs, $rhs")]
pub struct Add {
    pub lhs: Operand<Num>,
    pub rhs: Operand<Num>,
    pub sum: Output<Num>,
}
// ANCHOR_END: add

/// Wrapping multiplication.
#[derive(Operation, Clone, Copy)]
#[op(name = "toy.mul", is(Pure, Commutative), patterns(times_one))]
#[syntax("$lhs, $rhs")]
pub struct Mul {
    pub lhs: Operand<Num>,
    pub rhs: Operand<Num>,
    pub product: Output<Num>,
}

// ANCHOR: fold
/// A number, as a constant of type `num`.
#[derive(Attribute)]
#[attribute(name = "toy.lit")]
pub struct Literal {
    pub value: i64,
}

impl Fold for Add {
    fn fold(&self, known: &Known<'_>) -> Option<Item> {
        let (lhs, rhs) = (known.constant::<Literal>(self.lhs)?, known.constant::<Literal>(self.rhs)?);
        Some(Literal { value: lhs.value.wrapping_add(rhs.value) }.to_attribute(known).into())
    }
}

/// `x + x` → `x * 2`
fn double(Add { lhs, rhs, .. }: Add, rw: &mut Rewriter<'_>) -> Option<()> {
    let (x, two) = (Some(lhs.get(rw)).filter(|&x| x == rhs.get(rw))?, Literal { value: 2 }.to_attribute(rw));
    let doubled = Mul::build(rw, x, two);
    rw.replace_root(doubled.product);
    Some(())
}

/// `x * 1` or `1 * x` → `x`
fn times_one(_: Mul, rw: &mut Rewriter<'_>) -> Option<()> {
    rw.either_order(|x, one| (one.constant::<Literal>(rw)?.value == 1).then_some(x)).map(|x| rw.replace_root(x))
}
// ANCHOR_END: fold

// ANCHOR: functions
/// A function from numbers to a number.
#[derive(Operation, Clone, Copy)]
#[op(name = "toy.func", is(Isolated), implements(Callable, Discardable))]
#[syntax("$private $name args($body) $body")]
pub struct Func {
    pub name: SymbolName,
    pub private: Flag,
    pub body: Body,
}

/// Calls a function.
#[derive(Operation, Clone, Copy)]
#[op(name = "toy.call", implements(CallSite), verify = Self::check)]
#[syntax("$callee($arguments)")]
pub struct Call {
    pub callee: Attr<SymbolRef<Func>>,
    pub arguments: Variadic<Num>,
    pub result: Output<Num>,
}

impl Call {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let entry = self.callee.get(ir).resolve(ir, *self).and_then(|callee| callee.body.entry(ir));
        let (wanted, given) = (entry.map(|entry| entry.arguments(ir).len()), self.arguments.count(ir));
        ensure!(wanted.is_none_or(|wanted| wanted == given), "the callee does not take {given} arguments");
        Ok(())
    }
}
// ANCHOR_END: functions

/// Leaves the function.
#[derive(Operation, Clone, Copy)]
#[op(name = "toy.return", is(Return), inside(Func))]
#[syntax("$value")]
pub struct Return {
    pub value: Operand<Num>,
}

/// Goes on in another block.
#[derive(Operation, Clone, Copy)]
#[op(name = "toy.jump", is(Terminator))]
#[syntax("$target")]
pub struct Jump {
    pub target: Successor,
}

/// Goes on in one of two blocks.
#[derive(Operation, Clone, Copy)]
#[op(name = "toy.if_zero", is(Terminator))]
#[syntax("$value then $zero else $other")]
pub struct IfZero {
    pub value: Operand<Num>,
    pub zero: Successor,
    pub other: Successor,
}

// ANCHOR: inline
impl Callable for Func {
    fn inlinable_body(&self, ir: &Ir) -> Option<Region> {
        Some(self.body.region(ir))
    }
}

impl Discardable for Func {
    fn is_discardable(&self, ir: &Ir) -> bool {
        self.private.get(ir)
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
// ANCHOR_END: inline

// ANCHOR: dialect
pub fn dialect() -> Dialect {
    irloom::dialect!("toy", "Whole numbers.", ops: [Add, Mul, Func, Call, Return, Jump, IfZero], types: [Num], attributes: [Literal])
}
// ANCHOR_END: dialect
