//! Ops that need more than the derive gives, and a pass with an option.

use irloom::builtin::{Comment, Tuple};
use irloom::interfaces::{Effect, Effects};
use irloom::prelude::*;
use irloom::syntax::{CustomSyntax, Directive, DirectiveFields, DirectiveSlots, OpParser, OpPrinter};

// ANCHOR: infer
/// Two values as one.
#[derive(Operation, Clone, Copy)]
#[op(name = "meter.pair", is(Pure), infer = Self::tuple)]
#[syntax("$first, $second")]
pub struct Pair {
    pub first: Operand<Any>,
    pub second: Operand<Any>,
    pub pair: Output<Tuple>,
}

impl Pair {
    fn tuple(self, ir: &Ir) -> Option<Type> {
        Some(Tuple { members: vec![self.first.ty(ir), self.second.ty(ir)] }.intern(ir))
    }
}
// ANCHOR_END: infer

// ANCHOR: effects
/// The quotient. A divisor of zero stops the program.
#[derive(Operation, Clone, Copy)]
#[op(name = "meter.div", implements(Effects))]
#[syntax("$lhs, $rhs")]
pub struct Div {
    pub lhs: Operand<I64>,
    pub rhs: Operand<I64>,
    pub quotient: Output<I64>,
}

impl Effects for Div {
    fn effect(&self, ir: &Ir) -> Effect {
        let is_safe = self.rhs.constant::<i64>(ir).is_some_and(|divisor| divisor != 0);
        if is_safe { Effect::None } else { Effect::MayTrap }
    }
}
// ANCHOR_END: effects

// ANCHOR: directive
/// Turns a lamp on or off: `meter.lamp 3 on`.
#[derive(Operation, Clone, Copy)]
#[op(name = "meter.lamp")]
#[syntax("$number custom<OnOrOff>($is_on)")]
pub struct Lamp {
    pub number: Attr<u8>,
    pub is_on: Attr<bool>,
}

struct OnOrOff;

impl Directive for OnOrOff {
    fn parse(parser: &mut OpParser<'_, '_>, slots: &mut DirectiveSlots<'_>) -> Result<(), Diagnostic> {
        let word = parser.one_of(&["off", "on"])?;
        slots.attribute(0, Attribute::bool(word == 1));
        Ok(())
    }

    fn print(printer: &mut OpPrinter<'_, '_>, fields: &DirectiveFields<'_>) {
        printer.text(if fields.attribute(0) == Attribute::TRUE { "on" } else { "off" });
    }
}
// ANCHOR_END: directive

// ANCHOR: custom
/// Waits: `meter.sleep 90` or `meter.sleep 2 minutes`.
#[derive(Operation, Clone, Copy)]
#[op(name = "meter.sleep")]
#[syntax(custom)]
pub struct Sleep {
    pub seconds: Attr<u32>,
}

impl CustomSyntax for Sleep {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<Self, Diagnostic> {
        let count: u32 = parser.constant()?;
        let unit = if parser.eat("minutes") { 60 } else { 1 };
        let seconds = count.checked_mul(unit).ok_or("this is too long to wait")?;
        Ok(Self::build(&mut parser.builder(), seconds))
    }

    fn print(self, printer: &mut OpPrinter<'_, '_>) {
        let seconds = self.seconds.get(printer.ir());
        printer.constant(&seconds);
    }
}
// ANCHOR_END: custom

// ANCHOR: options
#[derive(StepOptions)]
struct StripOptions {
    /// Keep the first N comments
    #[option(value = "N", default = 0)]
    keep: usize,
}

fn strip_step() -> Step {
    let step = Step::pass("meter-strip", "Remove comments", |ir, step| {
        let StripOptions { keep } = step.options();
        let comments: Vec<Comment> = ir.root().walk_as(ir).skip(keep).collect();
        comments.into_iter().for_each(|comment| comment.erase(ir));
        Ok(())
    });
    step.with_options::<StripOptions>()
}
// ANCHOR_END: options

pub fn registry() -> Registry {
    let dialect = irloom::dialect!("meter", "A gadget.", ops: [Pair, Div, Lamp, Sleep]);
    Registry::new().with_dialect(dialect).with_step(strip_step())
}
