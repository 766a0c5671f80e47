//! Rules that are right, but never fire or never stop.

use super::claim::{Reading, signature};
use super::sampling::Program;
use super::{Answer, Model, Prover, Search, value_in};
use crate::core::builtin::{Module, UnrealizedCast};
use crate::core::{Builder, Context, Diagnostic, Ir, Item, Type};
use crate::rewrite::rules::flag_sets;
use crate::rewrite::rules::rule::{PartKind, Setting, Typing, Variant};
use crate::rewrite::{Patterns, Rules};
use crate::terms::{Term, Terms};

/// How many examples of a variant are run, at each of its types.
const EXAMPLES: usize = 3;
const TRIES_FOR_EXAMPLES: usize = 200;

/// What is amiss with the rule that has these variants.
pub(super) fn find(
    context: &Context,
    rules: &Rules,
    variants: &[Variant],
    search: &mut dyn Search,
    prover: Prover,
) -> Option<Diagnostic> {
    let (number, terms) = (variants[0].rule, Terms::default());
    let (rule, earlier) = (&rules.rules()[number], rules.variants().partition_point(|variant| variant.rule < number));
    let patterns =
        if rules.are_canonical() { Patterns::canonical() } else { Patterns::new().with_rules(rules.clone()) };
    let (mut can_fire, mut hiders) = (false, Vec::new());
    for variant in variants {
        for typing in &variant.typings {
            let mut reading = Reading::new(&terms, context, variant, typing);
            reading.name_inputs(variant, false);
            let matches = reading.state_constants(variant) & reading.conditions(variant);
            let mut examples = Vec::from_iter(Program::of(matches).random_models(TRIES_FOR_EXAMPLES).take(EXAMPLES));
            let mut fires = matches;
            for other in &rules.variants()[..earlier] {
                let hides = hiding(other, variant, &reading);
                fires = fires & !hides;
                hiders.extend((!hides.is_false()).then_some(other.rule));
            }
            can_fire |= examples.iter().any(|model| value_in(fires, model) == 1);
            if !can_fire && !fires.is_false() {
                match search.find(fires) {
                    Answer::Possible(model) => examples.push(model),
                    // Samples cannot show that there is no input at all.
                    Answer::Impossible if prover != Prover::Sampling => continue,
                    _ => {}
                }
                can_fire = true;
            }
            let mut loops = examples.iter().filter_map(|model| endless(&patterns, variant, &reading, model));
            if let Some(names) = loops.find(|names| names.contains(&rule.name)) {
                let what = if names.len() > 1 { "undo each other" } else { "matches its own result" };
                return Some(Diagnostic::error(
                    rule.location,
                    format!("rewriting never ends: `{}` {what}", names.join("` and `")),
                ));
            }
        }
    }
    if can_fire {
        return None;
    }
    hiders.sort_unstable();
    hiders.dedup();
    let why = if hiders.is_empty() { "its condition never holds" } else { "an earlier rule always hides it" };
    let warning = Diagnostic::warning(rule.location, format!("the rule `{}` never fires: {why}", rule.name));
    Some(
        hiders.into_iter().map(|hider| &rules.rules()[hider]).fold(warning, |warning, hider| {
            warning.with_note(hider.location, format!("`{}` is tried first", hider.name))
        }),
    )
}

/// When `earlier` is sure to match what `later` does, as a term over the inputs of `later`.
fn hiding<'t>(earlier: &Variant, later: &Variant, reading: &Reading<'t, '_>) -> Term<'t> {
    let mut hides = reading.terms.bool(false);
    for order in 0..1 << earlier.commutative_ops {
        let mut cover =
            Cover { context: &reading.context, earlier, later, order, places: vec![None; earlier.parts.len()] };
        let Some(places) = cover.part(0, 0).and_then(|()| cover.places.into_iter().collect::<Option<Vec<_>>>()) else {
            continue;
        };
        let has_the_types = |typing: &&Typing| {
            earlier
                .parts
                .iter()
                .zip(&places)
                .all(|(part, &place)| typing[part.class] == reading.typing[later.parts[place].class])
        };
        let Some(typing) = earlier.typings.iter().find(has_the_types) else { continue };
        let mut own = Reading::new(reading.terms, &reading.context, earlier, typing);
        own.parts = places.iter().map(|&place| reading.parts[place]).collect();
        own.identities = places;
        let mut holds = own.conditions(earlier);
        for (index, part) in earlier.parts.iter().enumerate() {
            if let PartKind::Constant(Some(stated)) = &part.kind {
                holds = holds & own.operand(index).0.is(own.term(stated));
            }
        }
        hides = hides | holds;
    }
    hides
}

/// Lays one pattern over another.
struct Cover<'c> {
    context: &'c Context,
    earlier: &'c Variant,
    later: &'c Variant,
    order: u32,
    /// For each of the earlier one's parts, the part of the later one that it lies on.
    places: Vec<Option<usize>>,
}

impl Cover<'_> {
    fn part(&mut self, part: usize, place: usize) -> Option<()> {
        if let Some(known) = self.places[part].replace(place) {
            return (known == place).then_some(());
        }
        match (&self.earlier.parts[part].kind, &self.later.parts[place].kind) {
            (PartKind::Value, _) | (PartKind::Constant(_), PartKind::Constant(_)) => Some(()),
            (PartKind::Op(upper), PartKind::Op(lower))
                if upper.definition == lower.definition && upper.operands.len() == lower.operands.len() =>
            {
                let fields = upper.definition.fields(crate::core::definition::Role::Attribute);
                let covers =
                    upper.attributes.iter().zip(&lower.attributes).zip(fields).all(
                        |(settings, field)| match settings {
                            (Setting::Is(upper), Setting::Is(lower)) => upper == lower,
                            (Setting::AtLeast(upper), Setting::Is(lower) | Setting::AtLeast(lower)) => {
                                flag_sets(self.context, field, *upper).contains(lower)
                            }
                            _ => false,
                        },
                    );
                covers.then_some(())?;
                upper.operands_in(self.order).zip(&lower.operands).try_for_each(|(part, &place)| self.part(part, place))
            }
            _ => None,
        }
    }
}

/// Runs the rules on an example of the pattern. If that does not end, names those that go round.
fn endless(patterns: &Patterns, variant: &Variant, reading: &Reading<'_, '_>, model: &Model) -> Option<Vec<String>> {
    let mut ir = Ir::new(&reading.context);
    let module = Module::build(&mut Builder::detached(&mut ir));
    ir.set_root(*module);
    let body = module.body.block(&ir);
    let mut example = Example {
        builder: Builder::at_end(&mut ir, body),
        variant,
        reading,
        model,
        items: vec![None; variant.parts.len()],
    };
    let result = example.item(0)?;
    // A use from outside the module keeps the result from being erased.
    UnrealizedCast::builder(&mut Builder::detached(&mut ir)).inputs([result]).outputs([Type::NONE]).build();
    let mut fired = Vec::new();
    patterns.apply_and_tell(&mut ir, *module, &mut |name| fired.push(name.to_owned())).err()?;
    let mut late = fired.split_off(fired.len() / 2);
    late.sort_unstable();
    late.dedup();
    Some(late)
}

struct Example<'e, 't> {
    builder: Builder<'e>,
    variant: &'e Variant,
    reading: &'e Reading<'t, 'e>,
    model: &'e Model,
    items: Vec<Option<Item>>,
}

impl Example<'_, '_> {
    fn item(&mut self, index: usize) -> Option<Item> {
        if let Some(item) = self.items[index] {
            return Some(item);
        }
        let (part, typing) = (&self.variant.parts[index], self.reading.typing);
        let (ty, term) = (typing[part.class], self.reading.operand(index).0);
        let item = match &part.kind {
            PartKind::Value | PartKind::Attribute => self.builder.placeholder(ty).into(),
            PartKind::Constant(_) => term.sort().constant(&self.builder, value_in(term, self.model), ty).into(),
            PartKind::Op(op) => {
                let attribute = |setting: &Setting| match setting {
                    Setting::Is(value) | Setting::AtLeast(value) => Some(*value),
                    _ => None,
                };
                let attributes = op.attributes.iter().map(attribute).collect::<Option<_>>()?;
                let operands: Vec<Item> =
                    op.operands.iter().map(|&operand| self.item(operand)).collect::<Option<_>>()?;
                let made = signature(self.variant, typing, op, part.class, attributes)
                    .build(&mut self.builder, &operands)
                    .ok()?;
                made.result(&self.builder, 0).into()
            }
        };
        self.items[index] = Some(item);
        Some(item)
    }
}
