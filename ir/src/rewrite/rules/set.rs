//! Sets of rules: loading them, and finding the one that applies.

use std::fmt;
use std::sync::{Arc, OnceLock};

use hashbrown::HashMap;
use typed_arena::Arena;

use super::super::Rewriter;
use super::super::budget::Budget;
use super::firing::Match;
use super::index::Index;
use super::parse::{ParsedRule, Parser, Shape, Tree};
use super::resolve::{Choices, Resolver, Stop};
use super::rule::{MOST_VARIANTS, Rule, Variant, too_many_variants};
use super::text::{Fault, Places};
use super::trial::Trials;
use crate::core::definition::OpDef;
use crate::core::{Context, Diagnostic, Diagnostics, Dialect, LocationKind};
use crate::io::{Input, SourceText};

/// Rewrite rules that are read, checked and indexed. They are for the context that read them, and cheap to clone.
///
/// ```
/// # use irloom::prelude::*;
/// use irloom::rules::Rules;
///
/// #[derive(Operation, Clone, Copy)]
/// #[op(name = "toy.neg")]
/// #[syntax("$input")]
/// struct Neg {
///     input: Operand<I64>,
///     result: Output<I64>,
/// }
///
/// let context = Context::new(Registry::new().with_dialect(irloom::dialect!("toy", "", ops: [Neg])));
/// let rules = Rules::parse(&context, "negate_constant: toy.neg(C) => -C")?;
/// let mut ir = Ir::parse(&context, "%x = toy.neg 7")?;
/// let root = ir.root();
/// assert_eq!(Patterns::new().with_rules(rules).apply(&mut ir, root)?, 1);
/// # Ok::<(), Diagnostics>(())
/// ```
#[derive(Clone)]
pub struct Rules(Arc<Set>);

struct Set {
    context_serial: u64,
    /// The dialect whose own rules these are.
    owner: Option<&'static str>,
    rules: Vec<Rule>,
    variants: Vec<Variant>,
    index: Index,
}

impl Rules {
    /// Reads rules from a string.
    ///
    /// # Errors
    /// With the place of each faulty rule.
    pub fn parse(context: &Context, text: &str) -> Result<Self, Diagnostics> {
        Self::read(context, &Input::from_bytes("<rules>", text).into_text(context)?)
    }

    /// Reads rules from a file's text.
    ///
    /// # Errors
    /// With the place of each faulty rule.
    pub fn read(context: &Context, file: &SourceText) -> Result<Self, Diagnostics> {
        let mut loader = Loader::new(context, None);
        loader.add(&file.text, &Places::new(context, file.source, 1, &file.text));
        loader.finish()
    }

    /// The rules that a dialect of this context has for `--canonicalize`.
    ///
    /// # Errors
    /// With the place of each faulty rule.
    pub fn of_dialect(context: &Context, dialect: &Dialect) -> Result<Self, Diagnostics> {
        let mut loader = Loader::new(context, Some(dialect.name()));
        dialect.rule_texts().iter().for_each(|text| loader.add(text.text, &text.places(context)));
        loader.finish()
    }

    /// The name and the text of each rule.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        self.0.rules.iter().map(|rule| (rule.name.as_str(), rule.text.as_str()))
    }

    pub(crate) fn rules(&self) -> &[Rule] {
        &self.0.rules
    }

    pub(crate) fn variants(&self) -> &[Variant] {
        &self.0.variants
    }

    pub(crate) fn are_canonical(&self) -> bool {
        self.0.owner.is_some()
    }

    /// Those whose outermost op is this one.
    pub(crate) fn for_op(&self, op: &OpDef) -> Vec<&Rule> {
        let mut numbers = Vec::from_iter(
            self.variants().iter().filter(|variant| variant.root().definition == op).map(|variant| variant.rule),
        );
        numbers.dedup();
        numbers.into_iter().map(|number| &self.0.rules[number]).collect()
    }

    #[track_caller]
    pub(crate) fn check_context(&self, context: &Context) {
        assert!(self.0.context_serial == context.0.serial, "these rules were read in another `Context`");
    }

    /// Applies the first rule that changes the rewriter's root, and returns its name.
    #[inline]
    pub(in super::super) fn apply_first(
        &self,
        definition: &OpDef,
        rewriter: &mut Rewriter<'_>,
        budget: &mut Budget,
    ) -> Result<Option<&str>, Diagnostic> {
        let (Set { index, variants, rules, .. }, op) = (&*self.0, rewriter.root());
        let Some(start) = index.root_for(definition) else { return Ok(None) };
        for (variant, order) in index.candidates(start, rewriter, op) {
            let variant = &variants[variant as usize];
            let name = &rules[variant.rule].name;
            if let Some(found) = Match::find(variant, order, rewriter, op)
                && budget.run(name, rewriter, |_, rewriter| found.rewrite(rewriter))?
            {
                return Ok(Some(name));
            }
        }
        Ok(None)
    }
}

impl fmt::Debug for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter().map(|(name, _)| name)).finish()
    }
}

/// The dialects' own rules. A dialect's are loaded when one of its ops first needs them.
pub(in super::super) struct OwnRules {
    /// By an op's serial number, the position of its dialect, if that has rules.
    dialects: Vec<Option<usize>>,
    loaded: Vec<OnceLock<Result<Rules, Diagnostics>>>,
}

impl OwnRules {
    pub(in super::super) fn of(context: &Context) -> Arc<Self> {
        let make = || {
            let (all, mut dialects) = (context.registry().dialects(), Vec::new());
            for (position, dialect) in all.iter().enumerate().filter(|(_, dialect)| !dialect.rule_texts().is_empty()) {
                for op in dialect.ops() {
                    dialects.resize(dialects.len().max(op.serial() + 1), None);
                    dialects[op.serial()] = Some(position);
                }
            }
            Arc::new(Self { dialects, loaded: all.iter().map(|_| OnceLock::new()).collect() }) as _
        };
        context.0.own_rules.get_or_init(make).clone().downcast().expect("only this function fills that place")
    }

    #[inline]
    pub(in super::super) fn for_op(&self, context: &Context, op: &OpDef) -> Result<Option<&Rules>, Diagnostic> {
        let Some(&Some(position)) = self.dialects.get(op.serial()) else { return Ok(None) };
        match self.loaded[position].get_or_init(|| Rules::of_dialect(context, &context.registry().dialects()[position]))
        {
            Ok(rules) => Ok(Some(rules)),
            Err(faults) => Err(faults[0].clone()),
        }
    }
}

struct Loader<'c> {
    context: &'c Context,
    owner: Option<&'static str>,
    rules: Vec<Rule>,
    by_name: HashMap<String, usize>,
    variants: Vec<Variant>,
    trials: Trials,
    faults: Diagnostics,
}

impl<'c> Loader<'c> {
    fn new(context: &'c Context, owner: Option<&'static str>) -> Self {
        let (rules, by_name, variants) = Default::default();
        Self { context, owner, rules, by_name, variants, trials: Trials::new(context), faults: Diagnostics::new() }
    }

    fn add(&mut self, text: &str, places: &Places<'_>) {
        let arena = Arena::new();
        let mut parser = Parser::new(&arena, text);
        while let Some(parsed) = parser.next_rule() {
            let added = crate::core::limits::with_stack(|| {
                let rule = parsed?;
                let variants = self.variants_of(&arena, &rule, text)?;
                self.add_rule(&rule, variants, text, places)
            });
            let fault = added.err().map(|fault| places.diagnostic(fault));
            // A faulty `dialect` line or list is the same fault for each rule that uses it.
            self.faults.extend(fault.filter(|fault| self.faults.last() != Some(fault)));
        }
    }

    fn add_rule(
        &mut self,
        rule: &ParsedRule<'_>,
        variants: Vec<Variant>,
        text: &str,
        places: &Places<'_>,
    ) -> Result<(), Fault> {
        if let Some(owner) =
            self.owner.filter(|&owner| variants.iter().any(|variant| variant.root().definition.dialect() != owner))
        {
            return Err(rule
                .pattern
                .span
                .fault(format!("a rule of the dialect `{owner}` must begin with one of its ops")));
        }
        let (location, number) = (places.location(rule.span), self.rules.len());
        let name = match (rule.name, location.kind(self.context)) {
            (None, LocationKind::Span { source, line, .. }) => format!("{}:{line}", source.name(self.context)),
            (name, _) => name.unwrap_or_default().to_owned(),
        };
        if self.by_name.insert(name.clone(), number).is_some() {
            return Err(rule.span.fault(format!("there is a rule `{name}` already")));
        }
        let name = self.owner.map_or_else(|| name.clone(), |owner| format!("{owner}.{name}"));
        let indent = &text[..rule.span.start as usize];
        let indent = format!("\n{}", &indent[indent.trim_end_matches([' ', '\t']).len()..]);
        self.rules.push(Rule { name, text: rule.span.of(text).replace(&indent, "\n"), location });
        self.variants.extend(variants.into_iter().map(|variant| Variant { rule: number, ..variant }));
        Ok(())
    }

    fn variants_of<'a>(
        &mut self,
        arena: &'a Arena<Tree<'a>>,
        rule: &ParsedRule<'a>,
        text: &str,
    ) -> Result<Vec<Variant>, Fault> {
        let registry = self.context.registry();
        if let Some(named) = rule.dialect.filter(|named| registry.dialect(named.text).is_none()) {
            let fault = named.span.fault(format!("there is no dialect `{}`", named.text));
            return Err(fault.suggesting(named.text, registry.dialects().iter().map(Dialect::name)));
        }
        let dialect = rule.dialect.map(|named| named.text).or(self.owner).unwrap_or_default();
        let too_many = || rule.span.fault(too_many_variants());
        // Each set of choices, and whether the author listed it. The last is taken first.
        let mut pending: Vec<(Choices<'a>, bool)> = vec![(Vec::new(), true)];
        for family in &rule.families {
            if pending.len() * family.rows.len() > MOST_VARIANTS {
                return Err(too_many());
            }
            let extend = |choices: &Choices<'a>, row: &Vec<&'a Tree<'a>>| {
                choices.iter().copied().chain(family.names.iter().copied().zip(row.iter().copied())).collect()
            };
            pending = pending
                .iter()
                .flat_map(|(choices, _)| family.rows.iter().rev().map(move |row| (extend(choices, row), true)))
                .collect();
        }
        let (mut variants, mut why_none, mut count) = (Vec::new(), None, pending.len());
        while let Some((choices, is_listed)) = pending.pop() {
            match Resolver::new(self.context, arena, dialect, &choices).variant(rule, &mut self.trials) {
                Ok(variant) => variants.push(Variant { choices: in_words(&choices, text), ..variant }),
                Err(Stop::NeverMatches(fault)) if !is_listed => why_none = why_none.or(Some(fault)),
                Err(Stop::Fault(fault) | Stop::NeverMatches(fault)) => return Err(fault),
                Err(Stop::Cases(name, cases)) => {
                    count += cases.len() - 1;
                    if count > MOST_VARIANTS {
                        return Err(too_many());
                    }
                    for case in cases.iter().rev() {
                        let case: &Tree<'a> = arena.alloc(Tree { shape: Shape::Word(case), span: rule.span });
                        pending.push(([&choices[..], &[(name, case)]].concat(), false));
                    }
                }
            }
        }
        why_none.filter(|_| variants.is_empty()).map_or(Ok(variants), Err)
    }

    fn finish(self) -> Result<Rules, Diagnostics> {
        let Self { context, owner, rules, variants, faults, .. } = self;
        faults.into_result()?;
        let index = Index::new(context, &variants);
        Ok(Rules(Arc::new(Set { context_serial: context.0.serial, owner, rules, variants, index })))
    }
}

fn in_words(choices: &Choices<'_>, text: &str) -> String {
    let each = choices.iter().map(|(name, tree)| match tree.shape {
        Shape::Word(word) => format!("{name} = {word}"),
        _ => format!("{name} = {}", tree.span.of(text)),
    });
    Vec::from_iter(each).join(", ")
}
