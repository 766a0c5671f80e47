//! The types at which a rule holds.
//!
//! Only the pattern and the condition narrow them. The result must then be well typed for all that are left, so that a
//! mistake in it is an error and not a rule that quietly matches less.

use smallvec::SmallVec;

use super::rule::{Class, Expr, OTHER_TYPE, Typing};
use super::text::{Fault, Span};
use super::trial::{Signature, Trials};
use crate::core::definition::{OpDef, TypeRule, TypeSet};
use crate::core::{Attribute, Context, Type, TypeKind};
use crate::terms::{Bits, Sort};

/// In the order of proof: a counterexample is easiest to follow at 8 bits.
const WIDTHS: [u32; 5] = [8, 16, 32, 64, 1];
/// How many combinations of types one rule may have.
const MOST_TYPINGS: usize = 20_000;

/// What is asked of a type.
#[derive(Clone, Copy, Debug)]
pub(super) enum Limit {
    Field(&'static TypeRule),
    Is(Type),
    Integer,
    /// An integer that is not `index`.
    Sized,
    Float,
    /// A float, because `/` is used on it.
    Divisible,
    Number,
}

impl Limit {
    fn allows(self, context: &Context, ty: Type) -> bool {
        if ty == OTHER_TYPE {
            let Self::Field(rule) = self else { return false };
            let is_open = |set: &TypeSet| matches!(set, TypeSet::All | TypeSet::Family(_));
            return !rule.is_fixed() && (rule.sets().is_empty() || rule.sets().iter().any(is_open));
        }
        match self {
            Self::Field(rule) => rule.accepts(context, ty),
            Self::Is(wanted) => ty == wanted,
            Self::Integer => matches!(Sort::of_number(context, ty), Some(Sort::Bits(_))),
            Self::Sized => ty.int_width().is_some(),
            Self::Float | Self::Divisible => ty.is_float(),
            Self::Number => Sort::of_number(context, ty).is_some(),
        }
    }

    fn in_words(self, context: &Context) -> String {
        match self {
            Self::Field(rule) => rule.description().to_owned(),
            Self::Is(ty) => format!("`{}`", ty.display(context)),
            Self::Integer | Self::Sized => "an integer".to_owned(),
            Self::Float => "a float".to_owned(),
            Self::Divisible => "a float (integers take `u/` or `s/`)".to_owned(),
            Self::Number => "a number".to_owned(),
        }
    }
}

/// Which part of a rule is being read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd)]
pub(super) enum Side {
    #[default]
    Pattern,
    Condition,
    Result,
}

/// An op of the rule, for the verifier to try.
pub(super) struct OpUse {
    pub(super) definition: &'static OpDef,
    pub(super) attributes: SmallVec<[Attribute; 2]>,
    pub(super) operands: SmallVec<[Class; 3]>,
    pub(super) result: Class,
    pub(super) span: Span,
    pub(super) side: Side,
}

impl OpUse {
    fn classes(&self) -> impl Iterator<Item = Class> + '_ {
        self.operands.iter().copied().chain([self.result])
    }
}

/// All that a rule says of its types.
#[derive(Default)]
pub(super) struct Constraints {
    pub(super) side: Side,
    /// For each class, one that has the same type. The classes of the pattern come first, and lead.
    leaders: Vec<Class>,
    spans: Vec<Span>,
    pattern_classes: usize,
    limits: Vec<(Class, Limit, Span, Side)>,
    /// Two of the pattern's classes, which the rest of the rule needs to be equal.
    equalities: Vec<([Class; 2], Span)>,
    pub(super) ops: Vec<OpUse>,
}

impl Constraints {
    pub(super) fn fresh(&mut self, span: Span) -> Class {
        self.leaders.push(self.leaders.len());
        self.spans.push(span);
        self.pattern_classes += usize::from(self.side == Side::Pattern);
        self.leaders.len() - 1
    }

    fn leader(&self, mut class: Class) -> Class {
        while self.leaders[class] != class {
            class = self.leaders[class];
        }
        class
    }

    pub(super) fn limit(&mut self, class: Class, limit: Limit, span: Span) {
        self.limits.push((class, limit, span, self.side));
    }

    /// A limit that narrows no match, even in a condition: `if C` is a mistake, and not a rule for `i1` alone.
    pub(super) fn demand(&mut self, class: Class, limit: Limit, span: Span) {
        self.limits.push((class, limit, span, Side::Result));
    }

    pub(super) fn unify(&mut self, first: Class, second: Class, span: Span) {
        let (first, second) = (self.leader(first), self.leader(second));
        if self.side != Side::Pattern && first != second && first.max(second) < self.pattern_classes {
            self.equalities.push(([first, second], span));
        } else {
            self.leaders[first.max(second)] = first.min(second);
        }
    }

    /// The pairs of classes that must have one type in a match.
    pub(super) fn equal_classes(&self) -> Vec<[Class; 2]> {
        let led = (0..self.pattern_classes).map(|class| [self.leader(class), class]).filter(|pair| pair[0] != pair[1]);
        led.chain(self.equalities.iter().map(|equality| equality.0)).collect()
    }

    pub(super) fn leaders(&self) -> Vec<Class> {
        (0..self.leaders.len()).map(|class| self.leader(class)).collect()
    }

    /// The types that any class may have.
    fn candidates(&self, context: &Context, widths: &[u32], is_provable: bool) -> Vec<Type> {
        let mut types = Vec::from_iter(widths.iter().chain(&WIDTHS).map(|&width| Type::int(width)));
        types.extend([Type::INDEX, Type::F32, Type::F64]);
        types.extend(self.limits.iter().filter_map(|&(_, limit, ..)| match limit {
            Limit::Is(ty) => Some(ty),
            Limit::Field(rule) => rule.only(context),
            _ => None,
        }));
        let dialects = self.ops.iter().filter_map(|op| context.registry().dialect(op.definition.dialect()));
        let plain = dialects.flat_map(|dialect| dialect.types()).filter(|ty| ty.parameters().is_empty());
        types.extend(plain.map(|&ty| Type::new(context, TypeKind::Dialect(ty, &[]))));
        types.extend((!is_provable).then_some(OTHER_TYPE));
        let mut distinct = Vec::new();
        for ty in types {
            if !distinct.contains(&ty) {
                distinct.push(ty);
            }
        }
        distinct
    }
}

/// Works out the typings of one variant.
pub(super) struct Solver<'s> {
    pub(super) context: &'s Context,
    pub(super) constraints: &'s Constraints,
    pub(super) conditions: &'s [Expr],
    pub(super) trials: &'s mut Trials,
    /// The name of each part that has one, with its class.
    pub(super) names: Vec<(&'s str, Class)>,
    pub(super) span: Span,
}

impl Solver<'_> {
    /// No typing at all is `Ok(Err(why))`: another variant of the rule may have one.
    pub(super) fn solve(mut self, widths: &[u32], is_provable: bool) -> Result<Result<Vec<Typing>, Fault>, Fault> {
        let (constraints, leaders) = (self.constraints, self.constraints.leaders());
        let candidates = constraints.candidates(self.context, widths, is_provable);
        let mut choices = Vec::new();
        for class in (0..leaders.len()).filter(|&class| leaders[class] == class) {
            match self.choices(class, &leaders, &candidates, widths) {
                Ok(types) => choices.push((class, types)),
                Err(fault) if class < constraints.pattern_classes => return Ok(Err(fault)),
                Err(fault) => return Err(fault),
            }
        }
        let count = choices.iter().fold(1, |count: usize, (_, types)| count.saturating_mul(types.len()));
        if count > MOST_TYPINGS {
            let fault = self.span.fault(format!("this rule has over {MOST_TYPINGS} combinations of types"));
            return Err(fault.with_help("name a type with `: i32`, or make two the same with `: T`"));
        }
        let (mut typings, mut why_none) = (Vec::new(), None);
        let mut typing = Typing::from_elem(Type::NONE, leaders.len());
        for mut number in 0..count {
            for (class, types) in choices.iter().rev() {
                typing[*class] = types[number % types.len()];
                number /= types.len();
            }
            (0..leaders.len()).for_each(|class| typing[class] = typing[leaders[class]]);
            if let Some(op) = self.first_invalid_op(&typing, Side::Pattern) {
                why_none = why_none.or_else(|| Some(self.invalid(op, &typing)));
            } else if self.can_hold(&typing) {
                match self.check_result(&typing) {
                    Ok(()) => typings.push(typing.clone()),
                    // What a constraint in Rust makes of such a type shows only in a match.
                    Err(_) if typing.contains(&OTHER_TYPE) => {}
                    Err(fault) => return Err(fault),
                }
            }
        }
        if typings.is_empty() {
            return Ok(Err(why_none.unwrap_or_else(|| self.span.fault("this rule's condition holds at no type"))));
        }
        Ok(Ok(typings))
    }

    fn choices(
        &self,
        class: Class,
        leaders: &[Class],
        candidates: &[Type],
        widths: &[u32],
    ) -> Result<Vec<Type>, Fault> {
        let (context, is_matched) = (self.context, class < self.constraints.pattern_classes);
        let mut types = Vec::from_iter(candidates.iter().copied().filter(|&ty| is_matched || ty != OTHER_TYPE));
        for &(limited, limit, span, side) in &self.constraints.limits {
            if leaders[limited] != class || is_matched && side == Side::Result {
                continue;
            }
            let before = types[0];
            types.retain(|&ty| limit.allows(context, ty));
            if types.is_empty() {
                return Err(span.fault(format!(
                    "this must be {}, but it is {}",
                    limit.in_words(context),
                    self.show(before)
                )));
            }
        }
        if types.len() == 1 {
            return Ok(types);
        }
        let span = self.constraints.spans[class];
        if is_matched {
            types
                .retain(|&ty| widths.is_empty() || ty != OTHER_TYPE && widths.contains(&Sort::of(context, ty).width()));
            return if types.is_empty() {
                Err(span.fault("this can have none of the widths that the rule names"))
            } else {
                Ok(types)
            };
        }
        let is_of_op = self.constraints.ops.iter().any(|op| op.classes().any(|used| leaders[used] == class));
        match [Type::I64, Type::F64].into_iter().find(|ty| !is_of_op && types.contains(ty)) {
            Some(plain) => Ok(vec![plain]),
            None => Err(span
                .fault("the type of this is not known")
                .with_help("add one, as in `: i32`, or `: T` where the pattern has `: T`")),
        }
    }

    fn signature(op: &OpUse, typing: &Typing) -> Signature {
        let operands = op.operands.iter().map(|&class| typing[class]).collect();
        Signature { definition: op.definition, attributes: op.attributes.clone(), operands, result: typing[op.result] }
    }

    fn first_invalid_op(&mut self, typing: &Typing, side: Side) -> Option<usize> {
        self.constraints.ops.iter().position(|op| {
            op.side == side
                && op.classes().all(|class| typing[class] != OTHER_TYPE)
                && self.trials.op(Self::signature(op, typing)).is_err()
        })
    }

    fn invalid(&mut self, op: usize, typing: &Typing) -> Fault {
        let op = &self.constraints.ops[op];
        op.span.fault(self.trials.op(Self::signature(op, typing)).err().unwrap_or_default())
    }

    /// False if the widths alone make a condition false.
    fn can_hold(&self, typing: &Typing) -> bool {
        let Constraints { equalities, limits, .. } = self.constraints;
        let sort_of = |class: Class| Sort::of(self.context, typing[class]);
        let cannot_be_computed = equalities
            .iter()
            .any(|&([first, second], _)| sort_of(first).is_float() != sort_of(second).is_float())
            || limits.iter().any(|&(class, limit, ..)| matches!(limit, Limit::Divisible) && !sort_of(class).is_float())
            || self.conditions.iter().any(|condition| sort_of(condition.class) != Sort::BOOL);
        cannot_be_computed
            || self.conditions.iter().all(|condition| condition.compute(&sort_of, &|_| None) != Some(Bits::ZERO))
    }

    fn check_result(&mut self, typing: &Typing) -> Result<(), Fault> {
        let constraints = self.constraints;
        let is_broken = |&&(class, limit, ..): &&(Class, Limit, Span, Side)| !limit.allows(self.context, typing[class]);
        let fault = if let Some(&([first, second], span)) =
            constraints.equalities.iter().find(|(pair, _)| typing[pair[0]] != typing[pair[1]])
        {
            span.fault(format!("this is {}, but must be {}", self.show(typing[second]), self.show(typing[first])))
        } else if let Some(&(class, limit, span, _)) =
            constraints.limits.iter().filter(|limit| limit.3 == Side::Result).find(is_broken)
        {
            span.fault(format!("this must be {}, but it is {}", limit.in_words(self.context), self.show(typing[class])))
        } else if let Some(op) = self.first_invalid_op(typing, Side::Result) {
            self.invalid(op, typing)
        } else {
            return Ok(());
        };
        let named = self.names.iter().map(|&(name, class)| format!("`{name}` is {}", self.show(typing[class])));
        let types = Vec::from_iter(named.chain([format!("the result is {}", self.show(typing[0]))]));
        Err(fault.with_help(format!(
            "the pattern also matches where {}; narrow it with `: i32`, `: int` or `: T`",
            types.join(" and ")
        )))
    }

    fn show(&self, ty: Type) -> String {
        if ty == OTHER_TYPE { "of another type".to_owned() } else { format!("`{}`", ty.display(self.context)) }
    }
}
