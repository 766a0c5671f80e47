//! Dialect conversion.

use std::collections::VecDeque;
use std::fmt;

use super::budget::Budget;
use super::types::TypeConverter;
use super::{Patterns, Rewriter};
use crate::core::builtin::UnrealizedCast;
use crate::core::definition::OpDef;
use crate::core::{Attribute, Context, Diagnostic, Diagnostics, Edit, Ir, Op, OpSet, Trait, Type, did_you_mean};

/// Replaces the ops of one dialect by those of another, and their types with them.
///
/// Each op that is not legal is given to its patterns, outer ops first. A pattern reads operands through
/// [`Rewriter::converted`], and hands regions on with [`Rewriter::move_converted_blocks`]. Where converted
/// and unconverted code meet, an [`UnrealizedCast`] joins them; pairs that undo each other are removed.
/// A pattern that declines should do so before it edits, since nothing is rolled back.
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
    dialects: Vec<(String, bool)>,
    ops: Vec<(&'static OpDef, bool)>,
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
        self.dialects.push((name.to_owned(), true));
        self
    }

    /// This dialect's ops must go, even in a partial conversion.
    #[must_use]
    pub fn illegal_dialect(mut self, name: &str) -> Self {
        self.dialects.push((name.to_owned(), false));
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
        for (name, _) in self.dialects.iter().filter(|&&(_, is_legal)| is_legal == are_legal) {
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
        self.with_ops::<T>(true)
    }

    /// These ops must go, even in a partial conversion.
    #[must_use]
    pub fn illegal<T: OpSet>(self) -> Self {
        self.with_ops::<T>(false)
    }

    fn with_ops<T: OpSet>(mut self, is_legal: bool) -> Self {
        let mut definitions = Vec::new();
        T::definitions(&mut definitions);
        self.ops.extend(definitions.into_iter().map(|definition| (definition, is_legal)));
        self
    }

    /// Adds a rule for types. A type for which every rule returns `None` stays, except that the parts of a
    /// function type are converted.
    #[must_use]
    pub fn with_types(mut self, rule: impl Fn(&Context, Type) -> Option<Type> + Send + Sync + 'static) -> Self {
        self.converter.types.push(Box::new(rule));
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

    /// `None` if no rule speaks of the op.
    fn is_legal(&self, ir: &Ir, op: Op) -> Option<bool> {
        let name = op.name(ir);
        let by_op = self.ops.iter().rfind(|(definition, _)| op.definition(ir) == Some(definition)).map(|rule| rule.1);
        let by_dialect =
            || self.dialects.iter().rfind(|(dialect, _)| name.split('.').next() == Some(dialect)).map(|rule| rule.1);
        by_op
            .or_else(by_dialect)
            .or((op.is_phi(ir) || op.has(ir, Trait::Metadata) || op.is::<crate::core::builtin::Module>(ir))
                .then_some(true))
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
        let was_recording = ir.record_edits(true);
        let result = self.rewrite(ir, root);
        ir.record_edits(was_recording);
        result?;
        self.check_dialects(ir, root, true)?;
        remove_casts(ir, root);
        let (casts, others): (Vec<Op>, Vec<Op>) = root.walk(ir).skip(1).partition(|op| op.is::<UnrealizedCast>(ir));
        let left: Vec<_> = others
            .into_iter()
            .filter(|&op| !self.is_legal(ir, op).unwrap_or(!is_full))
            .map(|op| self.why_left(ir, op))
            .collect();
        let stranded = casts.into_iter().filter(|_| is_full && left.is_empty()).map(|cast| {
            let user = cast.results(ir).flat_map(|result| result.users(ir).map(move |user| (user, result))).next();
            let (user, wanted) = user.map_or((cast, Type::NONE), |(user, result)| (user, result.ty(ir)));
            let given = cast.operands(ir).next().map_or(Type::NONE, |item| item.ty(ir));
            Diagnostic::error(
                user.location(ir),
                format!(
                    "`{}` still takes a `{}`, but is given a `{}`",
                    user.name(ir),
                    wanted.display(ir),
                    given.display(ir)
                ),
            )
        });
        stranded.collect::<Vec<_>>().into_iter().chain(left).collect::<Diagnostics>().into_result()
    }

    fn rewrite(&self, ir: &mut Ir, root: Op) -> Result<(), Diagnostic> {
        let (mut queue, mut edits) = (root.walk(ir).skip(1).collect::<VecDeque<_>>(), Vec::new());
        let mut budget = Budget::for_ops(queue.len());
        while let Some(op) = queue.pop_front() {
            if op.is_erased(ir) || op.block(ir).is_none() || self.is_legal(ir, op) == Some(true) {
                continue;
            }
            for (name, pattern) in self.patterns.of(ir, op) {
                if budget.run(name, &mut Rewriter::new(ir, op, Some(&self.converter)), pattern)? {
                    break;
                }
            }
            ir.take_edits(&mut edits);
            queue.extend(
                edits.drain(..).filter_map(|edit| if let Edit::Inserted(new) = edit { Some(new) } else { None }),
            );
        }
        Ok(())
    }

    fn why_left(&self, ir: &Ir, op: Op) -> Diagnostic {
        let tried: Vec<_> = self.patterns.of(ir, op).map(|(name, _)| format!("`{name}`")).collect();
        let reason = if tried.is_empty() {
            "no pattern is for this op".to_owned()
        } else {
            format!("it was not taken by {}", tried.join(" or "))
        };
        Diagnostic::error(op.location(ir), format!("`{}` was not converted: {reason}", op.name(ir)))
    }
}

/// Takes out casts that lead back to a type that the item had, and then those that are unused.
fn remove_casts(ir: &mut Ir, root: Op) {
    let is_single = |ir: &Ir, cast: &UnrealizedCast| cast.operands(ir).len() == 1 && cast.results(ir).len() == 1;
    let casts: Vec<UnrealizedCast> = root.walk_as(ir).filter(|cast| is_single(ir, cast)).collect();
    for cast in &casts {
        let (result, source) = (cast.result(ir, 0), |cast: UnrealizedCast| cast.operand(ir, 0));
        let chain = std::iter::successors(Some(source(*cast)), |item| {
            item.defined_by(ir).filter(|cast| is_single(ir, cast)).map(source)
        });
        if let Some(original) = chain.take(casts.len()).find(|item| item.ty(ir) == result.ty(ir)) {
            result.replace_all_uses(ir, original);
        }
    }
    let mut pending = casts;
    while let Some(cast) = pending.pop() {
        if !cast.is_erased(ir) && !cast.is_used(ir) {
            pending.extend(cast.operands(ir).filter_map(|item| item.defined_by::<UnrealizedCast>(ir)));
            cast.erase(ir);
        }
    }
}

impl fmt::Debug for Conversion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Conversion").field("patterns", &self.patterns).finish_non_exhaustive()
    }
}
