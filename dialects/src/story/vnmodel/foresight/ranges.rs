//! What a variable may hold, and what a condition leaves of that.

use std::collections::BTreeSet;
use std::ops::Bound::{self, Excluded, Included, Unbounded};
use std::rc::Rc;

use crate::story::vnmodel::formula::{Datum, Formula};
use crate::story::vnmodel::number::Number;
use crate::story::vnmodel::variable_ops::{Kind, Operator};

/// Past this many, only the lowest and the highest number are kept.
const MOST_LISTED: usize = 24;

/// Never empty.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Range {
    Among(BTreeSet<Datum>),
    Between(Bound<Number>, Bound<Number>),
    /// Any text but these.
    Except(BTreeSet<Datum>),
}

/// A range for each variable.
pub(super) type State = Vec<Rc<Range>>;

/// The looser of two lower bounds, or if `is_upper` of two upper ones.
fn looser<'b>(first: &'b Bound<Number>, second: &'b Bound<Number>, is_upper: bool) -> &'b Bound<Number> {
    let is_first = match (first, second) {
        (Unbounded, _) => true,
        (_, Unbounded) => false,
        (Included(own) | Excluded(own), Included(other) | Excluded(other)) if own != other => (own > other) == is_upper,
        _ => matches!(first, Included(_)),
    };
    if is_first { first } else { second }
}

fn tighter(first: &Bound<Number>, second: &Bound<Number>, is_upper: bool) -> Bound<Number> {
    if looser(first, second, is_upper) == first { second.clone() } else { first.clone() }
}

fn sum(first: &Bound<Number>, second: &Bound<Number>) -> Bound<Number> {
    match (first, second) {
        (Included(own), Included(other)) => Included(own.plus(other)),
        (Included(own) | Excluded(own), Included(other) | Excluded(other)) => Excluded(own.plus(other)),
        _ => Unbounded,
    }
}

fn without_end(bound: Bound<Number>) -> Bound<Number> {
    if let Included(number) = bound { Excluded(number) } else { bound }
}

impl Operator {
    /// The comparison that holds when this one does not.
    pub(super) fn opposite(self) -> Option<Self> {
        let pairs = [(Self::Equal, Self::Unequal), (Self::Less, Self::AtLeast), (Self::Greater, Self::AtMost)];
        pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]).find(|pair| pair.0 == self).map(|pair| pair.1)
    }

    /// The same comparison, with its sides swapped.
    pub(super) fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::Greater => Self::Less,
            Self::AtMost => Self::AtLeast,
            Self::AtLeast => Self::AtMost,
            other => other,
        }
    }
}

impl Range {
    pub(super) fn only(datum: Datum) -> Self {
        Self::Among(BTreeSet::from([datum]))
    }

    pub(super) fn any(kind: Kind) -> Self {
        match kind {
            Kind::Number => Self::Between(Unbounded, Unbounded),
            Kind::Text => Self::Except(BTreeSet::new()),
            Kind::Truth => Self::Among([true, false].map(Datum::Truth).into()),
        }
    }

    fn kind(&self) -> Kind {
        match self {
            Self::Among(values) => values.first().expect("a range is never empty").kind(),
            Self::Between(..) => Kind::Number,
            Self::Except(_) => Kind::Text,
        }
    }

    fn listing(values: BTreeSet<Datum>) -> Option<Self> {
        let count = values.len();
        let range = Self::Among(values);
        match count {
            0 => None,
            1..=MOST_LISTED => Some(range),
            _ => Some(range.bounds().map_or(Self::any(Kind::Text), |(low, high)| Self::Between(low, high))),
        }
    }

    fn between(low: Bound<Number>, high: Bound<Number>) -> Option<Self> {
        match (&low, &high) {
            (Included(low), Included(high)) if low == high => Some(Self::only(Datum::Number(low.clone()))),
            (Included(low) | Excluded(low), Included(high) | Excluded(high)) if low >= high => None,
            _ => Some(Self::Between(low, high)),
        }
    }

    /// Absent unless it is of numbers.
    fn bounds(&self) -> Option<(Bound<Number>, Bound<Number>)> {
        match self {
            Self::Between(low, high) => Some((low.clone(), high.clone())),
            Self::Among(values) => match (values.first()?, values.last()?) {
                (Datum::Number(low), Datum::Number(high)) => Some((Included(low.clone()), Included(high.clone()))),
                _ => None,
            },
            Self::Except(_) => None,
        }
    }

    fn single(&self) -> Option<&Datum> {
        if let Self::Among(values) = self { values.first().filter(|_| values.len() == 1) } else { None }
    }

    fn contains(&self, datum: &Datum) -> bool {
        match (self, datum) {
            (Self::Among(values), _) => values.contains(datum),
            (Self::Except(values), _) => !values.contains(datum),
            (Self::Between(low, high), Datum::Number(number)) => {
                std::ops::RangeBounds::<Number>::contains(&(low.as_ref(), high.as_ref()), number)
            }
            _ => false,
        }
    }

    pub(super) fn covers(&self, other: &Self) -> bool {
        match (self, other) {
            (_, Self::Among(values)) => values.iter().all(|value| self.contains(value)),
            (Self::Between(low, high), Self::Between(other_low, other_high)) => {
                looser(low, other_low, false) == low && looser(high, other_high, true) == high
            }
            (Self::Except(own), Self::Except(theirs)) => own.is_subset(theirs),
            _ => false,
        }
    }

    /// A range that covers both.
    pub(super) fn hull(&self, other: &Self) -> Self {
        match (self, other, self.bounds().zip(other.bounds())) {
            (Self::Among(own), Self::Among(theirs), _) => Self::listing(own | theirs).expect("neither is empty"),
            (.., Some((own, theirs))) => {
                Self::Between(looser(&own.0, &theirs.0, false).clone(), looser(&own.1, &theirs.1, true).clone())
            }
            (Self::Except(excepted), rest, _) | (rest, Self::Except(excepted), _) => {
                Self::Except(excepted.iter().filter(|value| !rest.contains(value)).cloned().collect())
            }
            _ => Self::any(self.kind()),
        }
    }

    /// The same, but without any bound that `other` passes, so that it can grow only a few times.
    pub(super) fn widened(&self, other: &Self) -> Self {
        let Some(((low, high), theirs)) = self.bounds().zip(other.bounds()) else { return self.hull(other) };
        let kept =
            |own: Bound<Number>, theirs, is_upper| if *looser(&own, theirs, is_upper) == own { own } else { Unbounded };
        Self::Between(kept(low, &theirs.0, false), kept(high, &theirs.1, true))
    }

    /// Its values for which the comparison with some value of `other` holds.
    fn narrowed(&self, comparison: Operator, other: &Self) -> Option<Self> {
        let allowed = match (comparison, other.bounds()) {
            (Operator::Equal, _) => other.clone(),
            (Operator::Less, Some((_, high))) => Self::Between(Unbounded, without_end(high)),
            (Operator::AtMost, Some((_, high))) => Self::Between(Unbounded, high),
            (Operator::Greater, Some((low, _))) => Self::Between(without_end(low), Unbounded),
            (Operator::AtLeast, Some((low, _))) => Self::Between(low, Unbounded),
            _ => return other.single().map_or(Some(self.clone()), |single| self.without(single)),
        };
        match (self, &allowed) {
            (Self::Among(values), rest) | (rest, Self::Among(values)) => {
                Self::listing(values.iter().filter(|value| rest.contains(value)).cloned().collect())
            }
            (Self::Between(low, high), Self::Between(other_low, other_high)) => {
                Self::between(tighter(low, other_low, false), tighter(high, other_high, true))
            }
            _ => Some(self.clone()),
        }
    }

    fn without(&self, datum: &Datum) -> Option<Self> {
        match self {
            Self::Among(values) => Self::listing(values.iter().filter(|&value| value != datum).cloned().collect()),
            Self::Except(values) => Some(Self::Except(values | &BTreeSet::from([datum.clone()]))),
            Self::Between(low, high) => {
                let opened = |bound: &Bound<Number>| match (bound, datum) {
                    (Included(end), Datum::Number(number)) if end == number => Excluded(end.clone()),
                    _ => bound.clone(),
                };
                Self::between(opened(low), opened(high))
            }
        }
    }

    /// What a formula may give.
    pub(super) fn of(formula: &Formula, state: &State) -> Self {
        match formula {
            Formula::Constant(datum) => Self::only(datum.clone()),
            Formula::Variable(index) => Self::clone(&state[*index]),
            Formula::Not(operand) => {
                Self::of(operand, state).combined(Operator::Equal, &Self::only(Datum::Truth(false)))
            }
            Formula::Binary(operator, lhs, rhs) => Self::of(lhs, state).combined(*operator, &Self::of(rhs, state)),
        }
    }

    fn combined(&self, operator: Operator, other: &Self) -> Self {
        let found = match (self, other, operator.opposite()) {
            (Self::Among(own), Self::Among(theirs), _) if own.len() * theirs.len() <= 2 * MOST_LISTED => {
                let results = own.iter().flat_map(|lhs| {
                    theirs.iter().filter_map(move |rhs| operator.apply(lhs, rhs).and_then(Datum::limited).ok())
                });
                Self::listing(results.collect())
            }
            (.., Some(opposite)) => {
                let outcomes = [(true, operator), (false, opposite)];
                let possible =
                    outcomes.into_iter().filter(|&(_, comparison)| self.narrowed(comparison, other).is_some());
                Self::listing(possible.map(|(truth, _)| Datum::Truth(truth)).collect())
            }
            _ => self.bounds().zip(other.bounds()).and_then(|(own, theirs)| {
                let negated = |bound: Bound<Number>| bound.map(|number| number.negated());
                match operator {
                    Operator::Add => Self::between(sum(&own.0, &theirs.0), sum(&own.1, &theirs.1)),
                    Operator::Subtract => {
                        Self::between(sum(&own.0, &negated(theirs.1)), sum(&own.1, &negated(theirs.0)))
                    }
                    _ => None,
                }
            }),
        };
        found.unwrap_or_else(|| Self::any(if operator.is_arithmetic() { self.kind() } else { Kind::Truth }))
    }
}

/// What is left of the states once the condition has come out as `truth`. `tidy` keeps their number down.
pub(super) fn assuming(
    states: Vec<State>,
    condition: &Formula,
    truth: bool,
    tidy: &dyn Fn(Vec<State>) -> Vec<State>,
) -> Vec<State> {
    let wanted = Formula::Constant(Datum::Truth(true));
    let (operator, lhs, rhs) = match condition {
        Formula::Not(operand) => return assuming(states, operand, !truth, tidy),
        Formula::Binary(operator, lhs, rhs) => (*operator, &**lhs, &**rhs),
        _ => (Operator::Equal, condition, &wanted),
    };
    let Some(opposite) = operator.opposite() else {
        return if (operator == Operator::And) == truth {
            assuming(assuming(states, lhs, truth, tidy), rhs, truth, tidy)
        } else {
            tidy([assuming(states.clone(), lhs, truth, tidy), assuming(states, rhs, truth, tidy)].concat())
        };
    };
    let comparison = if truth { operator } else { opposite };
    let narrow = |mut state: State| {
        let ranges = [lhs, rhs].map(|side| Range::of(side, &state));
        let left = ranges[0].narrowed(comparison, &ranges[1])?;
        let right = ranges[1].narrowed(comparison.mirrored(), &ranges[0])?;
        for (side, range) in [(lhs, left), (rhs, right)] {
            if let Formula::Variable(index) = side
                && *state[*index] != range
            {
                state[*index] = Rc::new(range);
            }
        }
        Some(state)
    };
    states.into_iter().filter_map(narrow).collect()
}
