//! Terms, each kept once. What is constant is computed as they are made.

use std::cell::RefCell;
use std::fmt;
use std::ops;

use ethnum::I256;
use hashbrown::HashMap;
use smallvec::SmallVec;

use super::{Bits, Number, Operator, Sort};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Constant(Bits),
    Variable(String),
    /// The operands' ids, which are less than this term's.
    Apply(Operator, SmallVec<[u32; 3]>),
}

/// Where terms are kept.
#[derive(Default)]
pub(crate) struct Terms {
    nodes: RefCell<Vec<(Kind, Sort)>>,
    ids: RefCell<HashMap<(Kind, Sort), u32>>,
}

impl Terms {
    fn intern(&self, kind: Kind, sort: Sort) -> Term<'_> {
        let mut nodes = self.nodes.borrow_mut();
        let id = *self.ids.borrow_mut().entry((kind, sort)).or_insert_with_key(|node| {
            nodes.push(node.clone());
            nodes.len() as u32 - 1
        });
        Term { terms: self, id, sort }
    }

    pub(crate) fn constant(&self, bits: Bits, sort: Sort) -> Term<'_> {
        self.intern(Kind::Constant(sort.wrap(bits)), sort)
    }

    pub(crate) fn bool(&self, value: bool) -> Term<'_> {
        self.constant(value.into(), Sort::BOOL)
    }

    pub(crate) fn variable(&self, name: String, sort: Sort) -> Term<'_> {
        self.intern(Kind::Variable(name), sort)
    }

    pub(crate) fn get(&self, id: u32) -> Term<'_> {
        Term { terms: self, id, sort: self.nodes.borrow()[id as usize].1 }
    }

    pub(crate) fn apply<'t>(&'t self, operator: Operator, operands: &[Term<'t>], sort: Sort) -> Term<'t> {
        let number = |term: &Term<'_>| Some(Number { bits: term.as_constant()?, sort: term.sort });
        if let Some(numbers) = operands.iter().map(number).collect::<Option<SmallVec<[_; 3]>>>() {
            return self.constant(operator.apply(&numbers, sort), sort);
        }
        let ones = Some(sort.wrap(Bits::MAX));
        let (neutral, absorbing) =
            if operator == Operator::And { (ones, Some(Bits::ZERO)) } else { (Some(Bits::ZERO), ones) };
        match (operator, operands) {
            (Operator::And | Operator::Or, &[a, b])
                if a == b || b.as_constant() == neutral || a.as_constant() == absorbing =>
            {
                a
            }
            (Operator::And | Operator::Or, &[a, b]) if a.as_constant() == neutral || b.as_constant() == absorbing => b,
            (Operator::Same, &[a, b]) if a == b => self.bool(true),
            (Operator::Select, &[condition, a, b]) if a == b || condition.as_constant() == Some(Bits::ONE) => a,
            (Operator::Select, &[condition, _, b]) if condition.is_false() => b,
            (Operator::ConvertUnsigned | Operator::ConvertSigned, &[a]) if a.sort == sort => a,
            _ => self.intern(Kind::Apply(operator, operands.iter().map(|term| term.id).collect()), sort),
        }
    }
}

/// A formula for a value: a bit vector, a float, or a boolean, which is one bit.
///
/// `+`, `-` and `*` work on bits, where they wrap, and on floats, as `/` does. `&`, `|`, `^`, `!` and `<<` work on bits.
/// A Rust number may stand as the second operand of anything. Operands of different sorts are a panic.
#[derive(Clone, Copy)]
pub struct Term<'t> {
    pub(crate) terms: &'t Terms,
    pub(crate) id: u32,
    sort: Sort,
}

/// A [`Term`], or a Rust number that takes the sort of the term beside it.
pub trait IntoTerm<'t> {
    /// The term, with the sort of `like` if it is a number.
    fn into_term(self, like: Term<'t>) -> Term<'t>;
}

impl<'t> IntoTerm<'t> for Term<'t> {
    fn into_term(self, _: Term<'t>) -> Term<'t> {
        self
    }
}

impl<'t> IntoTerm<'t> for f64 {
    #[track_caller]
    fn into_term(self, like: Term<'t>) -> Term<'t> {
        like.terms.constant(like.floats().sort.encode(self), like.sort)
    }
}

macro_rules! integers {
    ($($ty:ty),*) => {$(
        impl<'t> IntoTerm<'t> for $ty {
            #[track_caller]
            fn into_term(self, like: Term<'t>) -> Term<'t> {
                like.terms.constant(I256::from(self).as_u256(), like.bits().sort)
            }
        }
    )*};
}

integers!(bool, i32, u32, i64, u64, i128);

macro_rules! methods {
    ($($(#[$doc:meta])* $name:ident: $operator:ident of $check:ident -> $sort:expr;)*) => {$(
        $(#[$doc])*
        #[must_use]
        #[track_caller]
        pub fn $name(self, other: impl IntoTerm<'t>) -> Self {
            self.$check().binary(Operator::$operator, other, $sort)
        }
    )*};
    ($($(#[$doc:meta])* $name:ident(): $operator:ident of $check:ident -> $sort:expr;)*) => {$(
        $(#[$doc])*
        #[must_use]
        #[track_caller]
        pub fn $name(self) -> Self {
            self.$check().unary(Operator::$operator, $sort)
        }
    )*};
}

impl<'t> Term<'t> {
    /// What kind of value it has.
    pub fn sort(self) -> Sort {
        self.sort
    }

    /// Its number of bits.
    pub fn width(self) -> u32 {
        self.sort.width()
    }

    /// A number, as a term of this one's sort.
    #[must_use]
    #[track_caller]
    pub fn number(self, value: impl IntoTerm<'t>) -> Self {
        value.into_term(self)
    }

    /// The least signed integer of its sort.
    #[must_use]
    #[track_caller]
    pub fn least(self) -> Self {
        self.terms.constant(self.bits().sort.sign_bit(), self.sort)
    }

    methods! {
        /// The unsigned quotient; all ones for a zero divisor.
        udiv: DivideUnsigned of bits -> None;
        /// The signed quotient, rounded toward zero; 1 or -1 for a zero divisor.
        sdiv: DivideSigned of bits -> None;
        /// The unsigned remainder; itself for a zero divisor.
        urem: RemainderUnsigned of bits -> None;
        /// The remainder that has its sign; itself for a zero divisor.
        srem: RemainderSigned of bits -> None;
        /// Shifted right, and filled with zeros. As with `<<`, a shift by the width or more leaves only the filling.
        lshr: ShiftRightUnsigned of bits -> None;
        /// Shifted right, and filled with its sign.
        ashr: ShiftRightSigned of bits -> None;
        /// Whether both are the same value. 0.0 is not -0.0, and NaN is NaN.
        is: Same of any -> Some(Sort::BOOL);
        /// Whether it is less, as an unsigned integer.
        ult: LessUnsigned of bits -> Some(Sort::BOOL);
        /// Whether it is less, as a signed integer.
        slt: LessSigned of bits -> Some(Sort::BOOL);
        /// `<` on floats, which is false if either is NaN.
        flt: LessFloat of floats -> Some(Sort::BOOL);
        /// `==` on floats, which is false if either is NaN.
        feq: EqualFloat of floats -> Some(Sort::BOOL);
    }

    methods! {
        /// Whether a float's sign is set. That of NaN never is.
        is_negative(): IsNegativeFloat of floats -> Sort::BOOL.into();
        /// Whether exactly one bit is set.
        is_power_of_two(): IsPowerOfTwo of bits -> Sort::BOOL.into();
        /// How many zeros stand above the highest one.
        leading_zeros(): LeadingZeros of bits -> None;
        /// How many zeros stand below the lowest one.
        trailing_zeros(): TrailingZeros of bits -> None;
        /// How many bits are set.
        count_ones(): CountOnes of bits -> None;
    }

    /// Whether a float is NaN.
    #[must_use]
    #[track_caller]
    pub fn is_nan(self) -> Self {
        !self.feq(self)
    }

    /// One of two terms, as this boolean says.
    #[must_use]
    #[track_caller]
    pub fn select(self, if_true: Term<'t>, if_false: impl IntoTerm<'t>) -> Self {
        let if_false = if_true.beside(if_false);
        self.terms.apply(Operator::Select, &[self.boolean(), if_true, if_false], if_true.sort)
    }

    /// As another sort, with bits read as unsigned. Bits are cut or extended. A float is rounded to the nearest float, or
    /// toward zero to an integer; one that the integer cannot hold gives anything.
    #[must_use]
    pub fn unsigned_to(self, sort: Sort) -> Self {
        self.unary(Operator::ConvertUnsigned, Some(sort))
    }

    /// [`Term::unsigned_to`], with bits read as signed.
    #[must_use]
    pub fn signed_to(self, sort: Sort) -> Self {
        self.unary(Operator::ConvertSigned, Some(sort))
    }

    fn any(self) -> Self {
        self
    }

    #[track_caller]
    fn bits(self) -> Self {
        assert!(!self.sort.is_float(), "this needs a term of bits, not of {:?}", self.sort);
        self
    }

    #[track_caller]
    fn floats(self) -> Self {
        assert!(self.sort.is_float(), "this needs a float term, not one of {:?}", self.sort);
        self
    }

    #[track_caller]
    pub(super) fn boolean(self) -> Self {
        assert!(self.sort == Sort::BOOL, "this needs a boolean term, not one of {:?}", self.sort);
        self
    }

    #[track_caller]
    fn beside(self, other: impl IntoTerm<'t>) -> Self {
        let other = other.into_term(self);
        assert!(self.sort == other.sort, "terms of {:?} and {:?} do not go together", self.sort, other.sort);
        other
    }

    fn unary(self, operator: Operator, sort: Option<Sort>) -> Self {
        self.terms.apply(operator, &[self], sort.unwrap_or(self.sort))
    }

    #[track_caller]
    fn binary(self, operator: Operator, other: impl IntoTerm<'t>, sort: Option<Sort>) -> Self {
        self.terms.apply(operator, &[self, self.beside(other)], sort.unwrap_or(self.sort))
    }

    pub(crate) fn kind(self) -> Kind {
        self.terms.nodes.borrow()[self.id as usize].0.clone()
    }

    pub(crate) fn as_constant(self) -> Option<Bits> {
        match self.terms.nodes.borrow()[self.id as usize].0 {
            Kind::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    pub(crate) fn is_false(self) -> bool {
        self.as_constant() == Some(Bits::ZERO)
    }

    /// It and all that it is made of, each after its operands.
    pub(crate) fn parts(self) -> Vec<Term<'t>> {
        let (mut seen, mut pending) = (std::collections::BTreeSet::new(), vec![self.id]);
        while let Some(id) = pending.pop() {
            if seen.insert(id)
                && let Kind::Apply(_, operands) = self.terms.get(id).kind()
            {
                pending.extend(operands);
            }
        }
        seen.into_iter().map(|id| self.terms.get(id)).collect()
    }

    /// With each of its parts replaced by what `replacement` gives for it, if anything.
    pub(crate) fn replacing(self, replacement: impl Fn(Term<'t>) -> Option<Term<'t>>) -> Self {
        let mut new = HashMap::new();
        for part in self.parts() {
            let replaced = replacement(part).unwrap_or_else(|| match part.kind() {
                Kind::Apply(operator, operands) => {
                    let operands: SmallVec<[_; 3]> = operands.iter().map(|id| new[id]).collect();
                    self.terms.apply(operator, &operands, part.sort)
                }
                _ => part,
            });
            new.insert(part.id, replaced);
        }
        new[&self.id]
    }
}

macro_rules! operators {
    ($($interface:ident $method:ident: $operator:ident of $check:ident;)*) => {$(
        impl<'t, T: IntoTerm<'t>> ops::$interface<T> for Term<'t> {
            type Output = Self;

            #[track_caller]
            fn $method(self, other: T) -> Self {
                self.$check().binary(Operator::$operator, other, None)
            }
        }
    )*};
}

operators! {
    Add add: Add of any;
    Sub sub: Subtract of any;
    Mul mul: Multiply of any;
    Div div: DivideFloats of floats;
    BitAnd bitand: And of bits;
    BitOr bitor: Or of bits;
    BitXor bitxor: Xor of bits;
    Shl shl: ShiftLeft of bits;
}

impl ops::Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.unary(Operator::Negate, None)
    }
}

impl ops::Not for Term<'_> {
    type Output = Self;

    #[track_caller]
    fn not(self) -> Self {
        self.bits().unary(Operator::Not, None)
    }
}

/// Whether both are the same formula. [`Term::is`] asks about their values.
impl PartialEq for Term<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl fmt::Debug for Term<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind() {
            Kind::Constant(bits) => f.write_str(&self.sort.show(bits)),
            Kind::Variable(name) => f.write_str(&name),
            Kind::Apply(operator, operands) => {
                write!(f, "{operator:?}{:?}", Vec::from_iter(operands.iter().map(|&id| self.terms.get(id))))
            }
        }
    }
}
