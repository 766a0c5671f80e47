//! Dialect conversion.

use std::collections::VecDeque;
use std::fmt;

use hashbrown::HashMap;

use super::backup::Backup;
use super::budget::Budget;
use super::casts::{remove_casts, stranded};
use super::patterns::Rewrite;
use super::retype::{has_converted_types, retype};
use super::types::{TypeConverter, Types};
use super::{Patterns, Rewriter};
use crate::core::builtin::{Module, UnrealizedCast};
use crate::core::definition::OpDef;
use crate::core::{
    Attribute, Builder, Context, Diagnostic, Diagnostics, Edit, Ir, Item, Op, OpSet, Trait, Type, did_you_mean,
};

type Predicate = dyn Fn(Op, &Ir) -> bool + Send + Sync;

/// Whether the ops that a rule speaks of may stay.
enum Legality {
    Legal,
    Illegal,
    If(Box<Predicate>),
    OnceRetyped,
}

/// For each op that no pattern took, those that were tried, each with its reason if it gave one.
type Refusals = HashMap<Op, Vec<(&'static str, Option<String>)>>;

/// Replaces the ops of one dialect by those of another, and their types with them.
///
/// Each op that is not legal is given to its patterns, outer ops first. A pattern reads operands through
/// [`Rewriter::converted`], and hands regions on with [`Rewriter::move_converted_blocks`]. Where converted
/// and unconverted code meet, an [`UnrealizedCast`] joins them; pairs that undo each other are removed.
///
/// A conversion that fails puts back the root's attributes and all that it held. What is put back is a copy: handles to
/// the root and to what is around it stay good, and those to what it held count as erased. Edits that a pattern made
/// outside the root are not undone. A pattern should [decline](Rewriter::decline) before it edits, since the next one
/// sees what it left.
///
/// ```
/// # use irloom::prelude::*;
/// use irloom::builtin::Comment;
/// use irloom::rewrite::Conversion;
///
/// #[derive(Operation, Clone, Copy)]
/// #[op(name = "toy.todo")]
/// #[syntax("$what")]
/// struct Todo {
///     what: Attr<String>,
/// }
///
/// fn lower(todo: Todo, rw: &mut Rewriter<'_>) -> Option<()> {
///     let text = format!("to do: {}", todo.what.get(rw));
///     Comment::build(rw, text);
///     rw.erase_root();
///     Some(())
/// }
///
/// let context = Context::new(Registry::new().with_dialect(irloom::dialect!("toy", "", ops: [Todo])));
/// let mut ir = Ir::parse(&context, "toy.todo \"test\"")?;
/// let root = ir.root();
/// assert!(Conversion::new(Patterns::new()).illegal_dialect("toy").apply_partial(&mut ir, root).is_err());
/// Conversion::new(Patterns::new().with(lower)).apply_full(&mut ir, root)?;
/// assert!(ir.to_string().contains("comment \"to do: test\""));
/// # Ok::<(), Diagnostics>(())
/// ```
#[derive(Default)]
pub struct Conversion {
    patterns: Patterns,
    /// Later rules win, and rules for ops win over those for dialects.
    dialects: Vec<(String, Legality)>,
    ops: Vec<(Vec<&'static OpDef>, Legality)>,
    unregistered: Vec<String>,
    converter: TypeConverter,
}

impl Conversion {
    /// A conversion by these patterns, in which only phis, metadata and `builtin.module` are legal so far.
    pub fn new(patterns: Patterns) -> Self {
        Self { patterns, ..Self::default() }
    }

    /// This dialect's ops may stay.
    #[must_use]
    pub fn legal_dialect(mut self, name: &str) -> Self {
        self.dialects.push((name.to_owned(), Legality::Legal));
        self
    }

    /// This dialect's ops must go, even in a partial conversion.
    #[must_use]
    pub fn illegal_dialect(mut self, name: &str) -> Self {
        self.dialects.push((name.to_owned(), Legality::Illegal));
        self
    }

    /// Those of this dialect's ops for which `is_legal` holds may stay, and the others must go.
    #[must_use]
    pub fn legal_dialect_if(mut self, name: &str, is_legal: impl Fn(Op, &Ir) -> bool + Send + Sync + 'static) -> Self {
        self.dialects.push((name.to_owned(), Legality::If(Box::new(is_legal))));
        self
    }

    /// [`Conversion::retype`] for each op of this dialect.
    #[must_use]
    pub fn retype_dialect(mut self, name: &str) -> Self {
        self.dialects.push((name.to_owned(), Legality::OnceRetyped));
        self
    }

    /// Says that a dialect which is named here need not be registered.
    ///
    /// Otherwise a name that neither the registry nor any op has is an error, since it is most likely misspelt.
    #[must_use]
    pub fn allow_unregistered_dialect(mut self, name: &str) -> Self {
        self.unregistered.push(name.to_owned());
        self
    }

    /// Refuses a legal, or else an illegal, dialect whose name means nothing.
    fn check_dialects(&self, ir: &Ir, root: Op, are_legal: bool) -> Result<(), Diagnostic> {
        for (name, _) in self.dialects.iter().filter(|(_, rule)| matches!(rule, Legality::Illegal) != are_legal) {
            let is_used = || root.walk(ir).any(|op| op.name(ir).split('.').next() == Some(name));
            if ir.registry().dialect(name).is_none() && !self.unregistered.contains(name) && !is_used() {
                let advice = match did_you_mean(name, ir.registry().dialects().iter().map(|known| known.name())) {
                    Some(near) => format!("did you mean `{near}`?"),
                    None => "register it, or name it in `Conversion::allow_unregistered_dialect`".to_owned(),
                };
                let message = format!("this conversion names the dialect `{name}`, but there is none; {advice}");
                return Err(Diagnostic::error(root.location(ir), message));
            }
        }
        Ok(())
    }

    /// These ops may stay.
    #[must_use]
    pub fn legal<T: OpSet>(self) -> Self {
        self.with_ops::<T>(Legality::Legal)
    }

    /// These ops must go, even in a partial conversion.
    #[must_use]
    pub fn illegal<T: OpSet>(self) -> Self {
        self.with_ops::<T>(Legality::Illegal)
    }

    /// Those of these ops for which `is_legal` holds may stay, and the others must go.
    #[must_use]
    pub fn legal_if<T: OpSet>(self, is_legal: impl Fn(T, &Ir) -> bool + Send + Sync + 'static) -> Self {
        self.with_ops::<T>(Legality::If(Box::new(move |op, ir| op.cast(ir).is_some_and(|op| is_legal(op, ir)))))
    }

    /// These ops stay, but with converted types: those of their operands, results, block arguments and phis, and of
    /// attributes that are types. That is all that a function, a call, a branch or a loop needs.
    ///
    /// Where one has a type to convert, your own patterns for it are tried first.
    #[must_use]
    pub fn retype<T: OpSet>(self) -> Self {
        self.with_ops::<T>(Legality::OnceRetyped)
    }

    fn with_ops<T: OpSet>(mut self, legality: Legality) -> Self {
        let mut definitions = Vec::new();
        T::definitions(&mut definitions);
        self.ops.push((definitions, legality));
        self
    }

    /// Adds a rule for types. A type for which every rule returns `None` stays, except that the parts of a
    /// function type are converted.
    #[must_use]
    pub fn with_types(mut self, rule: impl Fn(&Context, Type) -> Option<Type> + Send + Sync + 'static) -> Self {
        self.converter.types.push(Box::new(move |context, ty| Some(Types::from_slice(&[rule(context, ty)?]))));
        self
    }

    /// Adds a rule by which one type becomes several, or none. Each value of that type becomes as many *parts*.
    ///
    /// A pattern reads them with [`Rewriter::converted_parts`], and gives them to [`Rewriter::replace_root_results`].
    #[must_use]
    pub fn with_split_types(
        mut self,
        rule: impl Fn(&Context, Type) -> Option<Vec<Type>> + Send + Sync + 'static,
    ) -> Self {
        self.converter.types.push(Box::new(move |context, ty| rule(context, ty).map(Types::from_vec)));
        self
    }

    /// Adds a rule for constant operands. A constant for which every rule returns `None` only gets its converted type.
    #[must_use]
    pub fn with_constants(
        mut self,
        rule: impl Fn(&Context, Attribute) -> Option<Attribute> + Send + Sync + 'static,
    ) -> Self {
        self.converter.constants.push(Box::new(rule));
        self
    }

    /// Adds a rule that builds ops for a constant operand, where it is used. It is given the constant as it was, and
    /// returns an item for each type that the constant's type becomes. It comes before [`Conversion::with_constants`].
    ///
    /// A dialect that has [an op for constants](crate::Dialect::with_constant_op) needs no rule for those that it holds.
    #[must_use]
    pub fn with_constant_ops(
        mut self,
        rule: impl Fn(&mut Builder<'_>, Attribute) -> Option<Vec<Item>> + Send + Sync + 'static,
    ) -> Self {
        self.converter.constant_ops.push(Box::new(rule));
        self
    }

    fn rule_for(&self, ir: &Ir, op: Op) -> Option<&Legality> {
        let (name, definition) = (op.name(ir), op.definition(ir));
        let by_op = self.ops.iter().rfind(|(set, _)| definition.is_some_and(|own| set.contains(&own)));
        let by_dialect = || self.dialects.iter().rfind(|(dialect, _)| name.split('.').next() == Some(dialect));
        by_op.map(|(_, rule)| rule).or_else(|| by_dialect().map(|(_, rule)| rule))
    }

    /// `None` if no rule speaks of the op.
    fn is_legal(&self, ir: &Ir, op: Op) -> Option<bool> {
        match self.rule_for(ir, op) {
            Some(Legality::Legal) => Some(true),
            Some(Legality::Illegal) => Some(false),
            Some(Legality::If(is_legal)) => Some(is_legal(op, ir)),
            Some(Legality::OnceRetyped) => Some(has_converted_types(ir, op, &self.converter)),
            None => (op.is_phi(ir) || op.has(ir, Trait::Metadata) || op.is::<Module>(ir)).then_some(true),
        }
    }

    /// Converts what `root` holds as far as the patterns go. Casts may remain.
    ///
    /// # Errors
    /// One for each illegal op that is left, with the reason.
    pub fn apply_partial(&self, ir: &mut Ir, root: Op) -> Result<(), Diagnostics> {
        self.apply(ir, root, false)
    }

    /// Converts all that `root` holds.
    ///
    /// # Errors
    /// One for each op that is left and not legal, with the reason; or else for each cast that is left.
    pub fn apply_full(&self, ir: &mut Ir, root: Op) -> Result<(), Diagnostics> {
        self.apply(ir, root, true)
    }

    fn apply(&self, ir: &mut Ir, root: Op, is_full: bool) -> Result<(), Diagnostics> {
        self.check_dialects(ir, root, false)?;
        let backup = Backup::of(ir, root);
        let Err(mut faults) = self.convert(ir, root, is_full) else { return Ok(()) };
        if !backup.restore(ir) {
            faults.push("the IR is left half converted, since a pattern erased something outside the root".into());
        }
        Err(faults)
    }

    fn convert(&self, ir: &mut Ir, root: Op, is_full: bool) -> Result<(), Diagnostics> {
        let was_recording = ir.record_edits(true);
        let refusals = self.rewrite(ir, root);
        ir.record_edits(was_recording);
        let refusals = refusals?;
        self.check_dialects(ir, root, true)?;
        remove_casts(ir, root);
        let (casts, others): (Vec<Op>, Vec<Op>) = root.walk(ir).skip(1).partition(|op| op.is::<UnrealizedCast>(ir));
        let left = others.into_iter().filter(|&op| !self.is_legal(ir, op).unwrap_or(!is_full));
        Diagnostics::from_iter(left.map(|op| self.why_left(ir, op, &refusals))).into_result()?;
        Diagnostics::from_iter(casts.into_iter().filter(|_| is_full).map(|cast| stranded(ir, cast))).into_result()
    }

    fn rewrite(&self, ir: &mut Ir, root: Op) -> Result<Refusals, Diagnostic> {
        let (mut queue, mut edits) = (root.walk(ir).skip(1).collect::<VecDeque<_>>(), Vec::new());
        let (mut budget, mut refusals) = (Budget::for_ops(queue.len()), Refusals::new());
        while let Some(op) = queue.pop_front() {
            if op.is_erased(ir) || op.block(ir).is_none() || self.is_legal(ir, op) == Some(true) {
                continue;
            }
            let is_retyped = matches!(self.rule_for(ir, op), Some(Legality::OnceRetyped));
            let last_resort = is_retyped.then_some(("retype", &retype as &Rewrite));
            let (mut declined, mut is_taken) = (Vec::new(), false);
            for rules in &self.patterns.rules {
                rules.check_context(ir);
                if let Some(definition) = op.definition(ir) {
                    let rewriter = &mut Rewriter::new(ir, op, Some(&self.converter));
                    is_taken = rules.apply_first(definition, rewriter, &mut budget)?.is_some();
                }
                if is_taken {
                    break;
                }
            }
            let patterns = (!is_taken).then(|| self.patterns.of(ir, op).chain(last_resort));
            for (name, pattern) in patterns.into_iter().flatten() {
                let mut rewriter = Rewriter::new(ir, op, Some(&self.converter));
                if budget.run(name, &mut rewriter, pattern)? {
                    declined.clear();
                    break;
                }
                declined.push((name, rewriter.reason));
            }
            if !declined.is_empty() {
                refusals.insert(op, declined);
            }
            ir.take_edits(&mut edits);
            queue.extend(
                edits.drain(..).filter_map(|edit| if let Edit::Inserted(new) = edit { Some(new) } else { None }),
            );
        }
        Ok(refusals)
    }

    fn why_left(&self, ir: &Ir, op: Op, refusals: &Refusals) -> Diagnostic {
        let (location, declined) = (op.location(ir), refusals.get(&op).map_or(&[][..], Vec::as_slice));
        let names = Vec::from_iter(declined.iter().map(|(name, _)| format!("`{name}`")));
        let summary = if !names.is_empty() {
            format!("it was not taken by {}", names.join(" or "))
        } else if self.patterns.of(ir, op).next().is_some() {
            "it is not legal as the patterns left it".to_owned()
        } else {
            "no pattern is for this op".to_owned()
        };
        let mut fault = Diagnostic::error(location, format!("`{}` was not converted: {summary}", op.name(ir)));
        for (name, reason) in declined {
            if let Some(reason) = reason {
                fault = fault.with_note(location, format!("`{name}` declined: {reason}"));
            }
        }
        fault
    }
}

impl fmt::Debug for Conversion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Conversion").field("patterns", &self.patterns).finish_non_exhaustive()
    }
}
