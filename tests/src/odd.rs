//! A dialect of awkward ops, and of passes that go wrong on purpose.

use irloom::interfaces::Interpret;
use irloom::prelude::*;

/// Three groups that vary in size.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "odd.groups")]
#[syntax("($first) ($second) [also $third]")]
pub struct Groups {
    /// The first.
    pub first: Variadic<Any>,
    /// The second.
    pub second: Variadic<Any>,
    /// The third.
    pub third: Variadic<Any>,
}

/// One spoken line.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "odd.say")]
#[syntax("[$who:] $what [wait $delay] $loud")]
pub struct Say {
    /// Absent for narration.
    pub who: Optional<SymbolRef<Character>>,
    /// The line.
    pub what: OneOrMore<Text>,
    /// In seconds.
    #[default(0)]
    pub delay: Attr<Decimal>,
    /// It is shouted.
    pub loud: Flag,
}

/// Two symbol tables, and ops that refer to both.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "odd.namespace", is(Isolated))]
pub struct Namespace {
    /// Its name.
    pub name: SymbolName,
    /// Who can speak.
    pub characters: SymbolTable,
    /// Where.
    pub scenes: SymbolTable,
    /// What is said.
    pub lines: Sequence,
}

/// Someone who can speak.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "odd.character", inside(Namespace))]
#[syntax("$name [$portrait]")]
pub struct Character {
    /// Their name.
    pub name: SymbolName,
    /// Their picture.
    pub portrait: Attr<Option<Asset>>,
}

/// A place. Its `delay` has the name of [`Say`]'s, and another kind.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "odd.scene")]
pub struct Scene {
    /// Its name.
    pub name: SymbolName,
    /// In frames.
    pub delay: Attr<Option<u8>>,
    /// Other scenes.
    pub exits: Attr<Vec<SymbolRef<Scene>>>,
}

/// A dictionary that stands right before a region.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "odd.scope")]
#[syntax("$settings args($body) $body [else $otherwise] [-> type($results)]")]
pub struct Scope {
    /// Any constant.
    pub settings: Attr<Attribute>,
    /// With control flow.
    pub body: Body,
    /// A second region.
    pub otherwise: Body,
    /// Any results.
    pub results: Outputs<Any>,
}

/// A branch that passes arguments.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "odd.goto", is(Terminator))]
#[syntax("$target[($arguments)]")]
pub struct Goto {
    /// The block.
    #[args(arguments)]
    pub target: Successor,
    /// Its arguments.
    pub arguments: Variadic<Any>,
}

/// A branch to any of several blocks; with none, the end.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "odd.fork", is(Terminator))]
#[syntax("$targets")]
pub struct Fork {
    /// The blocks.
    pub targets: Successors,
}

/// Its result's type is not written, but taken from the operand.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "odd.twice", is(Pure), implements(Interpret), same_type(input, result))]
#[syntax("$input")]
pub struct Twice {
    /// A number.
    pub input: Operand<AnyInt>,
    /// Its double.
    pub result: Output<AnyInt>,
}

impl Interpret for Twice {
    fn interpret(&self, ir: &Ir, operands: &[Attribute]) -> Result<Vec<Attribute>, Diagnostic> {
        let number = operands[0].get::<i64>(ir).ok_or("the number is too wide")?;
        Ok(vec![Attribute::int(ir, i128::from(number) * 2, self.result.ty(ir))])
    }
}

/// Adds one to each constant 20: valid IR that means something else.
fn miscompile(ir: &mut Ir, root: Op) -> usize {
    let uses = root.walk(ir).flat_map(|op| op.operands(ir).enumerate().map(move |(index, item)| (op, index, item)));
    let found: Vec<_> = uses
        .filter(|(.., item)| item.constant::<i64>(ir) == Some(20))
        .map(|(op, index, item)| (op, index, Attribute::int(ir, 21, item.ty(ir))))
        .collect();
    found.iter().for_each(|&(op, index, wrong)| op.set_operand(ir, index, wrong));
    found.len()
}

/// Replaces the op by its like.
fn spin(twice: Twice, rewriter: &mut Rewriter<'_>) -> Option<()> {
    let input = twice.input.get(rewriter);
    let copy = Twice::build(rewriter, input);
    rewriter.replace_root(copy.result);
    Some(())
}

fn drop_terminators(ir: &mut Ir, root: Op) -> usize {
    let terminators: Vec<_> = root.walk(ir).filter(|op| op.has(ir, Trait::Terminator)).collect();
    ir.erase(&terminators, &[]);
    terminators.len()
}

/// The dialect.
pub fn dialect() -> Dialect {
    irloom::dialect!(
        "odd",
        "Awkward ops, for tests.",
        ops: [Groups, Say, Namespace, Character, Scene, Scope, Goto, Fork, Twice],
        steps: [
            Step::counting_pass("odd-miscompile", "Change what the program does", "constants changed", miscompile),
            Step::counting_pass("odd-invalidate", "Leave invalid IR", "terminators erased", drop_terminators),
            Step::local_pass("odd-spin", "Rewrite for ever", |ir, op, _| Ok(Patterns::new().with(spin).apply(ir, op).map(drop)?)),
            Step::counting_pass("odd-crash", "Panic", "nothing", |_, _| panic!("on purpose")),
        ],
    )
}
