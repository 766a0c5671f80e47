//! A rule at one typing, as terms.

use smallvec::SmallVec;

use super::{Model, value_in};
use crate::core::definition::{OpDef, Role};
use crate::core::{Attribute, Context, Type};
use crate::rewrite::rules::rule::{Class, Expr, ExprKind, OTHER_TYPE, OpPart, PartKind, Setting, Typing, Variant};
use crate::rewrite::rules::trial::{Signature, Trials};
use crate::rewrite::rules::{flag_sets, no_flags};
use crate::terms::{Computed, Meaning, Sort, Term, Terms};

/// How many combinations of its ops' flags a rule is proved for.
const MOST_CASES: usize = 4096;

/// A value, and whether it is poison.
pub(super) type Operand<'t> = (Term<'t>, Term<'t>);
type Attributes = SmallVec<[Attribute; 2]>;

/// Turns a variant's expressions into terms, given its parts.
pub(super) struct Reading<'t, 'v> {
    pub(super) terms: &'t Terms,
    pub(super) context: Context,
    pub(super) typing: &'v Typing,
    pub(super) parts: Vec<Option<Operand<'t>>>,
    /// Which item of the IR each part is. Two with equal terms may still be told apart by a predicate.
    pub(super) identities: Vec<usize>,
    /// What the predicates that were met have promised.
    pub(super) promised: Term<'t>,
}

impl<'t, 'v> Reading<'t, 'v> {
    pub(super) fn new(terms: &'t Terms, context: &Context, variant: &Variant, typing: &'v Typing) -> Self {
        let count = variant.parts.len();
        Self {
            terms,
            context: context.clone(),
            typing,
            parts: vec![None; count],
            identities: (0..count).collect(),
            promised: terms.bool(true),
        }
    }

    pub(super) fn sort(&self, class: Class) -> Sort {
        if self.typing[class] == OTHER_TYPE { Sort::Bits(64) } else { Sort::of(&self.context, self.typing[class]) }
    }

    /// Gives each part that is no op its term. A value may be poison only if `with_poison`.
    pub(super) fn name_inputs(&mut self, variant: &Variant, with_poison: bool) {
        let never = self.terms.bool(false);
        for (index, part) in variant.parts.iter().enumerate() {
            let name = if part.name.is_empty() { format!("#{index}") } else { part.name.clone() };
            let may_be_poison = with_poison && matches!(part.kind, PartKind::Value);
            let poison =
                if may_be_poison { self.terms.variable(format!("{name} is poison"), Sort::BOOL) } else { never };
            self.parts[index] = Some((self.terms.variable(name, self.sort(part.class)), poison));
        }
    }

    /// Puts its expression in the place of each constant that has one.
    pub(super) fn state_constants(&mut self, variant: &Variant) -> Term<'t> {
        let mut holds = self.terms.bool(true);
        for (index, part) in variant.parts.iter().enumerate() {
            let PartKind::Constant(Some(stated)) = &part.kind else { continue };
            let (value, known) = (self.term(stated), self.operand(index));
            if part.name.is_empty() {
                self.parts[index] = Some((value, known.1));
            } else {
                holds = holds & known.0.is(value);
            }
        }
        holds
    }

    pub(super) fn operand(&self, part: usize) -> Operand<'t> {
        self.parts[part].expect("each part is given a term first")
    }

    pub(super) fn conditions(&mut self, variant: &Variant) -> Term<'t> {
        variant.conditions.iter().fold(self.terms.bool(true), |all, condition| all & self.term(condition))
    }

    /// An expression that makes no op.
    pub(super) fn term(&mut self, expr: &Expr) -> Term<'t> {
        let sort = self.sort(expr.class);
        match &expr.kind {
            ExprKind::Part(part) => self.operand(*part).0,
            ExprKind::Apply(operator, operands) => {
                let operands = Vec::from_iter(operands.iter().map(|operand| self.term(operand)));
                self.terms.apply(*operator, &operands, sort)
            }
            ExprKind::Fact(fact) => {
                let (mut names, mut is_poison) = (Vec::new(), self.terms.bool(false));
                for argument in &fact.arguments {
                    if let ExprKind::Part(part) = argument.kind {
                        names.push(format!("part {}", self.identities[part]));
                        is_poison = is_poison | self.operand(part).1;
                    } else {
                        names.push(format!("term {}", self.term(argument).id));
                    }
                }
                let holds =
                    self.terms.variable(format!("{} at {:p} ({})", fact.name, fact.test, names.join(", ")), Sort::BOOL);
                if let Some(promise) = &fact.promise {
                    let kept = !holds | is_poison | self.term(promise);
                    self.promised = self.promised & kept;
                }
                holds
            }
            _ => self.terms.constant(expr.literal(|class| self.sort(class)).unwrap_or_default(), sort),
        }
    }
}

/// What one side of a rule does.
#[derive(Clone, Copy)]
struct Run<'t> {
    result: Operand<'t>,
    traps: Term<'t>,
    undefined: Term<'t>,
}

impl Run<'_> {
    fn show(self, model: &Model) -> String {
        let faults = [(self.undefined, "is undefined"), (self.traps, "traps"), (self.result.1, "gives poison")];
        match faults.into_iter().find(|(condition, _)| value_in(*condition, model) == 1) {
            Some((_, words)) => words.to_owned(),
            None => format!("gives {}", self.result.0.sort().show(value_in(self.result.0, model))),
        }
    }
}

/// That a variant is right at one typing, and for one choice of the flags that it leaves open.
pub(super) struct Claim<'t, 'v> {
    /// True for the inputs that disprove it.
    pub(super) is_broken: Term<'t>,
    variant: &'v Variant,
    reading: Reading<'t, 'v>,
    /// For each part that is an op, its attributes.
    attributes: Vec<Attributes>,
    before: Run<'t>,
    after: Run<'t>,
}

impl<'t, 'v> Claim<'t, 'v> {
    /// The claims that together cover all that the variant matches at this typing; or why there are none.
    pub(super) fn all(
        terms: &'t Terms,
        trials: &mut Trials,
        variant: &'v Variant,
        typing: &'v Typing,
    ) -> Result<Vec<Self>, String> {
        let mut cases = vec![Vec::new()];
        for part in &variant.parts {
            let choices = match &part.kind {
                PartKind::Op(op) => distinct_attributes(trials, variant, typing, op, part.class)?,
                _ => vec![Attributes::new()],
            };
            crate::ensure!(
                cases.len() * choices.len() <= MOST_CASES,
                "its ops' flags have over {MOST_CASES} combinations"
            );
            cases = cases
                .iter()
                .flat_map(|case: &Vec<Attributes>| {
                    choices.iter().map(|choice| [&case[..], std::slice::from_ref(choice)].concat())
                })
                .collect();
        }
        let claim = |attributes: Vec<Attributes>| {
            let mut make = |with_poison| {
                let mut reading = Reading::new(terms, &trials.ir, variant, typing);
                reading.name_inputs(variant, with_poison);
                Maker {
                    reading,
                    trials: &mut *trials,
                    variant,
                    is_computed: vec![false; variant.parts.len()],
                    minds_poison: false,
                }
                .claim(attributes.clone())
            };
            // Where each op passes poison on, a result that uses only the pattern's values cannot add any.
            match make(false)? {
                (claim, false) => Ok(claim),
                (_, true) => Ok(make(true)?.0),
            }
        };
        let names_agree = |case: &Vec<Attributes>| {
            named_attributes(variant, case).all(|(part, value)| named_attribute(variant, case, part) == Some(value))
        };
        cases.into_iter().filter(names_agree).map(claim).collect()
    }

    /// Its types, flags and choices, in words.
    pub(super) fn setting(&self, context: &Context) -> String {
        self.describe(context, |_| String::new())
    }

    fn describe(&self, context: &Context, value_of: impl Fn(usize) -> String) -> String {
        let mut words = Vec::from_iter(Some(self.variant.choices.clone()).filter(|choices| !choices.is_empty()));
        for (index, part) in self.variant.parts.iter().enumerate() {
            if let PartKind::Op(op) = &part.kind {
                let is_added = |(setting, value): &(&Setting, &Attribute)| !matches!(setting, Setting::Is(stated) | Setting::AtLeast(stated) if stated == *value);
                let added = op.attributes.iter().zip(&self.attributes[index]).filter(is_added);
                words.extend(
                    added.map(|(_, flags)| format!("{} on `{}`", flags.display(context), op.definition.name())),
                );
            } else if !part.name.is_empty() && !matches!(part.kind, PartKind::Attribute) {
                words.push(format!(
                    "{}{} : {}",
                    part.name,
                    value_of(index),
                    self.reading.typing[part.class].display(context)
                ));
            }
        }
        if words.is_empty() {
            format!("the type {}", self.reading.typing[0].display(context))
        } else {
            words.join(", ")
        }
    }

    /// The inputs, and what each side does with them.
    pub(super) fn counterexample(&self, context: &Context, model: &Model) -> [String; 3] {
        let value_of = |part| match self.reading.operand(part) {
            (_, poison) if value_in(poison, model) == 1 => " = poison".to_owned(),
            (value, _) => format!(" = {}", value.sort().show(value_in(value, model))),
        };
        [
            format!("with {}", self.describe(context, value_of)),
            format!("the pattern {}", self.before.show(model)),
            format!("the result {}", self.after.show(model)),
        ]
    }
}

struct Maker<'t, 'v, 'm> {
    reading: Reading<'t, 'v>,
    trials: &'m mut Trials,
    variant: &'v Variant,
    is_computed: Vec<bool>,
    minds_poison: bool,
}

impl<'t, 'v> Maker<'t, 'v, '_> {
    /// Also says whether an op treats poison in a way of its own.
    fn claim(mut self, attributes: Vec<Attributes>) -> Result<(Claim<'t, 'v>, bool), String> {
        let variant = self.variant;
        let mut assumed = self.reading.state_constants(variant);
        let before = self.pattern(0, variant.root(), &attributes, &mut assumed)?;
        let after = self.result(&variant.result, &attributes)?;
        let assumed = assumed & self.reading.conditions(variant) & self.reading.promised & !before.undefined;
        let differs = !before.result.1 & (after.result.1 | !before.result.0.is(after.result.0));
        let is_broken = assumed & (after.undefined | !before.traps.is(after.traps) | !before.traps & differs);
        Ok((Claim { is_broken, variant, reading: self.reading, attributes, before, after }, self.minds_poison))
    }

    /// The inner ops of a pattern stay in the program and have run, so `assumed` learns that they ended well.
    fn pattern(
        &mut self,
        part: usize,
        op: &OpPart,
        attributes: &[Attributes],
        assumed: &mut Term<'t>,
    ) -> Result<Run<'t>, String> {
        for &operand in &op.operands {
            if let PartKind::Op(inner) = &self.variant.parts[operand].kind
                && !std::mem::replace(&mut self.is_computed[operand], true)
            {
                let run = self.pattern(operand, inner, attributes, assumed)?;
                *assumed = *assumed & !run.traps & !run.undefined;
            }
        }
        let operands = Vec::from_iter(op.operands.iter().map(|&operand| self.reading.operand(operand)));
        let signature =
            signature(self.variant, self.reading.typing, op, self.variant.parts[part].class, attributes[part].clone());
        let (run, _) = self.run(signature, &operands)?;
        self.reading.parts[part] = Some(run.result);
        Ok(run)
    }

    fn result(&mut self, expr: &Expr, case: &[Attributes]) -> Result<Run<'t>, String> {
        let never = self.reading.terms.bool(false);
        let ExprKind::Op(definition, settings, operands) = &expr.kind else {
            let result = if let ExprKind::Part(part) = expr.kind {
                self.reading.operand(part)
            } else {
                (self.reading.term(expr), never)
            };
            return Ok(Run { result, traps: never, undefined: never });
        };
        let attribute = |setting: &Setting| match setting {
            Setting::Is(value) => Ok(*value),
            Setting::Bound(part) if let Some(value) = named_attribute(self.variant, case, *part) => Ok(value),
            _ => Err(format!("it computes an attribute of `{}`; list the values with `for`", definition.name())),
        };
        let attributes = settings.iter().map(attribute).collect::<Result<_, _>>()?;
        let inner: Vec<Run<'t>> =
            operands.iter().map(|operand| self.result(operand, case)).collect::<Result<_, _>>()?;
        let typing = self.reading.typing;
        let signature = Signature {
            definition,
            attributes,
            operands: operands.iter().map(|operand| typing[operand.class]).collect(),
            result: typing[expr.class],
        };
        let (run, is_approximate) = self.run(signature, &Vec::from_iter(inner.iter().map(|run| run.result)))?;
        crate::ensure!(!is_approximate, "it makes a `{}` whose result is not exact", definition.name());
        Ok(inner.iter().fold(run, |run, inner| Run {
            traps: run.traps | inner.traps,
            undefined: run.undefined | inner.undefined,
            ..run
        }))
    }

    /// Also says whether the op's result is approximate.
    fn run(&mut self, signature: Signature, operands: &[Operand<'t>]) -> Result<(Run<'t>, bool), String> {
        let computed = meaning(self.trials, signature, operands)?;
        self.minds_poison |= computed.minds_poison;
        let result = (computed.value, computed.is_poison(operands));
        Ok((Run { result, traps: computed.traps, undefined: computed.undefined }, computed.is_approximate))
    }
}

/// Each attribute that the pattern names, with the part that is its name.
fn named_attributes<'c>(variant: &'c Variant, case: &'c [Attributes]) -> impl Iterator<Item = (usize, Attribute)> + 'c {
    let settings =
        variant.parts.iter().map(|part| if let PartKind::Op(op) = &part.kind { &op.attributes[..] } else { &[] });
    settings.zip(case).flat_map(|(settings, values)| settings.iter().zip(values)).filter_map(|(setting, &value)| {
        match *setting {
            Setting::Bound(part) => Some((part, value)),
            _ => None,
        }
    })
}

fn named_attribute(variant: &Variant, case: &[Attributes], part: usize) -> Option<Attribute> {
    named_attributes(variant, case).find(|named| named.0 == part).map(|named| named.1)
}

pub(super) fn signature(
    variant: &Variant,
    typing: &Typing,
    op: &OpPart,
    class: Class,
    attributes: Attributes,
) -> Signature {
    let operands = op.operands.iter().map(|&operand| typing[variant.parts[operand].class]).collect();
    Signature { definition: op.definition, attributes, operands, result: typing[class] }
}

fn check_has_meaning(context: &Context, definition: &'static OpDef) -> Result<(), String> {
    let has_one = context.registry().implements::<dyn Meaning>(definition);
    crate::ensure!(has_one, "`{}` has no meaning; it needs `implements(Meaning)`", definition.name());
    Ok(())
}

fn meaning<'t>(trials: &mut Trials, signature: Signature, operands: &[Operand<'t>]) -> Result<Computed<'t>, String> {
    check_has_meaning(&trials.ir, signature.definition)?;
    let (name, types) = (signature.definition.name(), signature.operands.clone());
    let op = trials.op(signature)?;
    Computed::of(&trials.ir, op, operands).ok_or_else(|| {
        format!("`{name}` has no meaning for these attributes and {}", Type::display_list(&trials.ir, types))
    })
}

/// The attributes that an op of the pattern may have, less those with which it only promises more than with the first.
fn distinct_attributes(
    trials: &mut Trials,
    variant: &Variant,
    typing: &Typing,
    op: &OpPart,
    class: Class,
) -> Result<Vec<Attributes>, String> {
    let context = trials.ir.context().clone();
    check_has_meaning(&context, op.definition)?;
    let mut all = vec![Attributes::new()];
    for (setting, field) in op.attributes.iter().zip(op.definition.fields(Role::Attribute)) {
        let values = match *setting {
            Setting::AtLeast(least) => flag_sets(&context, field, least),
            Setting::Is(value) => vec![value],
            Setting::Bound(_) if let Some(none) = no_flags(&context, field) => flag_sets(&context, field, none),
            _ => {
                return Err(format!("the attribute `{}` may have any value; list its values with `for`", field.name()));
            }
        };
        crate::ensure!(all.len() * values.len() <= MOST_CASES, "its ops' flags have over {MOST_CASES} combinations");
        all = all
            .iter()
            .flat_map(|before| values.iter().map(|&value| before.iter().copied().chain([value]).collect()))
            .collect();
    }
    // Flags that have a name may be given to the result, so each set counts.
    if all.len() == 1 || op.attributes.iter().any(|setting| matches!(setting, Setting::Bound(_))) {
        return Ok(all);
    }
    let terms = Terms::default();
    let operand = |(index, &part): (usize, &usize)| {
        let sort = Sort::of(&context, typing[variant.parts[part].class]);
        (terms.variable(format!("{index}"), sort), terms.variable(format!("{index} is poison"), Sort::BOOL))
    };
    let operands = Vec::from_iter(op.operands.iter().enumerate().map(operand));
    let mut kept: Vec<(Attributes, Computed<'_>)> = Vec::new();
    for attributes in all {
        let signature = signature(variant, typing, op, class, attributes.clone());
        if trials.op(signature.clone()).is_err() {
            continue;
        }
        let new = meaning(trials, signature, &operands)?;
        let is_covered = |(_, old): &(Attributes, Computed<'_>)| {
            let passes_on_alike =
                old.minds_poison == new.minds_poison && (!old.minds_poison || old.poison == new.poison);
            (old.value, old.traps, old.undefined) == (new.value, new.traps, new.undefined)
                && passes_on_alike
                && (old.poison.is_false() || old.poison == new.poison)
        };
        if !kept.iter().any(is_covered) {
            kept.push((attributes, new));
        }
    }
    Ok(kept.into_iter().map(|(attributes, _)| attributes).collect())
}
