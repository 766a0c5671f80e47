//! `cf.switch`.

use irloom::builtin::{DenseElements, I32Array, Vector};
use irloom::interfaces::ConditionalBranch;
use irloom::prelude::*;
use irloom::syntax::{CustomSyntax, OpParser, OpPrinter};
use irloom::{TypeKind, constraint};

use super::branches::{Target, take_known_branch, target};

constraint!(pub FixedInt, "an integer of a fixed width", |context, ty| matches!(ty.kind(context), TypeKind::Int(..)));

/// Goes to the block of the case that equals `flag`, or else to the default.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "cf.switch", is(Terminator), implements(ConditionalBranch), verify = Self::check, patterns(take_known_branch))]
#[syntax(custom)]
pub struct Switch {
    pub flag: Operand<FixedInt>,
    #[args(default_arguments)]
    pub default: Successor,
    pub default_arguments: Variadic<Any>,
    #[args(case_arguments, case_operand_segments)]
    pub cases: Successors,
    pub case_arguments: Variadic<Any>,
    /// A `dense<...>` vector; see [`Switch::values`].
    pub case_values: Attr<Option<Attribute>>,
    /// How many of `case_arguments` each case takes.
    pub case_operand_segments: Attr<I32Array>,
}

impl Switch {
    /// Inserts one. The constant of each case has the type of `flag`.
    pub fn with_cases(builder: &mut Builder<'_>, flag: Item, default: Target, cases: &[(Attribute, Target)]) -> Self {
        let values = (!cases.is_empty()).then(|| {
            let ty = Vector::new([cases.len() as i64], cases[0].0.ty(builder)).intern(builder);
            DenseElements { ty, values: cases.iter().map(|case| case.0).collect() }.to_attribute(builder)
        });
        let targets = || cases.iter().map(|case| &case.1);
        Self::builder(
            builder,
            flag,
            default.0,
            targets().map(|target| target.0),
            I32Array(targets().map(|target| target.1.len() as i32).collect()),
        )
        .default_arguments(default.1)
        .case_arguments(targets().flat_map(|target| target.1.iter().copied()))
        .maybe_case_values(values)
        .build()
    }

    /// The constant of each case.
    pub fn values(self, ir: &Ir) -> Vec<Attribute> {
        let elements = self.case_values.get(ir).and_then(|values| DenseElements::of(ir, values).ok()?);
        elements.map_or_else(Vec::new, |elements| {
            (0..self.cases.iter(ir).len()).filter_map(|case| elements.get(case)).collect()
        })
    }

    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let cases = self.cases.iter(ir).len();
        let Some(values) = self.case_values.get(ir) else {
            ensure!(cases == 0, "its cases have no values");
            return Ok(());
        };
        let shaped = DenseElements::of(ir, values)?.and_then(|elements| elements.ty.shaped(ir));
        let (element, count) = shaped
            .and_then(|shaped| Some((shaped.element, shaped.element_count()?)))
            .ok_or("`case_values` must be `dense<...>`")?;
        ensure!(element == self.flag.ty(ir), "the cases are `{}`, but `flag` is not", element.display(ir));
        ensure!(count == cases as i64, "it has {count} case values, but {cases} blocks for them");
        Ok(())
    }
}

impl ConditionalBranch for Switch {
    fn taken(&self, known: &Known<'_>) -> Option<usize> {
        if self.cases.iter(known).len() == 0 {
            return Some(0);
        }
        let flag =
            known.get(self.flag).as_constant().filter(|flag| matches!(flag.kind(known), AttributeKind::Int(_)))?;
        Some(self.values(known).into_iter().position(|value| value == flag).map_or(0, |case| case + 1))
    }
}

fn parse_target(parser: &mut OpParser<'_, '_>) -> Result<Target, Diagnostic> {
    parser.expect(":")?;
    let (block, mut arguments) = (parser.block()?, Vec::new());
    if parser.eat("(") && !parser.eat(")") {
        let items = parser.separated(OpParser::item)?;
        parser.expect(":")?;
        for item in items {
            if !arguments.is_empty() {
                parser.expect(",")?;
            }
            let ty = parser.ty()?;
            arguments.push(parser.resolve(item, ty)?);
        }
        parser.expect(")")?;
    }
    Ok((block, arguments))
}

impl CustomSyntax for Switch {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<Self, Diagnostic> {
        let flag = parser.item()?;
        parser.expect(":")?;
        let ty = parser.ty()?;
        ensure!(matches!(ty.kind(parser), TypeKind::Int(..)), "a switch is on an integer of a fixed width");
        let flag = parser.resolve(flag, ty)?;
        [",", "[", "default"].into_iter().try_for_each(|literal| parser.expect(literal))?;
        let (default, mut cases) = (parse_target(parser)?, Vec::new());
        while parser.eat(",") {
            let value: i64 = parser.constant()?;
            cases.push((Attribute::int(parser, value, ty), parse_target(parser)?));
        }
        parser.expect("]")?;
        let op = Self::with_cases(&mut parser.builder(), flag, default, &cases);
        parser.attributes(*op).map(|()| op)
    }

    fn print(self, printer: &mut OpPrinter<'_, '_>) {
        let (ir, values) = (printer.ir(), self.values(printer.ir()));
        printer.item(self.flag.get(ir)).text(" : ").ty(self.flag.ty(ir)).text(", [").new_line(1).text("default");
        for index in 0..=values.len() {
            if let Some(case) = index.checked_sub(1) {
                // As a number, since `true` would not be read here.
                let value = values[case].with_type(ir, Type::I64);
                printer.text(",").new_line(1).item(value);
            }
            let (block, arguments) = target(ir, *self, index);
            printer.text(": ").block(block);
            if !arguments.is_empty() {
                printer.text("(").list(arguments.iter().copied(), OpPrinter::item).text(" : ");
                printer.list(arguments.iter().map(|item| item.ty(ir)), OpPrinter::ty).text(")");
            }
        }
        printer.new_line(0).text("]").attributes(" ", *self, &["case_values", "case_operand_segments"]);
    }
}
