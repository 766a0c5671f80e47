//! A rule as data. The matcher, the proof and the reference page all work from this.

use smallvec::SmallVec;

use super::text::Test;
use crate::core::definition::OpDef;
use crate::core::{Attribute, Location, Type};
use crate::terms::{Bits, Number, Operator, Sort};

/// How many variants the `for`s of one rule may make.
pub(super) const MOST_VARIANTS: usize = 1024;

pub(super) fn too_many_variants() -> String {
    format!("a rule may have at most {MOST_VARIANTS} variants")
}

/// Stands for each type that is no number and that the rule does not name.
pub(crate) const OTHER_TYPE: Type = Type::PENDING;

#[derive(Debug)]
pub(crate) struct Rule {
    pub(crate) name: String,
    pub(crate) text: String,
    pub(crate) location: Location,
}

/// A rule with one choice for each of its `for`s.
#[derive(Debug)]
pub(crate) struct Variant {
    pub(crate) rule: usize,
    /// Those choices, in words.
    pub(crate) choices: String,
    /// The pattern. The root is first.
    pub(crate) parts: Vec<Part>,
    /// Each must hold.
    pub(crate) conditions: Vec<Expr>,
    pub(crate) result: Expr,
    /// The types at which it is well typed. It is proved for these, and fires for no others.
    pub(crate) typings: Vec<Typing>,
    /// Pairs of classes that the result needs to have one type.
    pub(super) equal_classes: Vec<[Class; 2]>,
    /// For each class, the first that has the same type.
    pub(super) leaders: Vec<Class>,
    /// How many of its ops may have their operands swapped.
    pub(crate) commutative_ops: u32,
    pub(super) is_elementwise: bool,
}

/// Parts and expressions that have one type. It is an index into a [`Typing`].
pub(crate) type Class = usize;
pub(crate) type Typing = SmallVec<[Type; 6]>;

#[derive(Debug)]
pub(crate) struct Part {
    /// Empty if it has none.
    pub(crate) name: String,
    pub(crate) class: Class,
    pub(crate) kind: PartKind,
}

#[derive(Debug)]
pub(crate) enum PartKind {
    Value,
    /// A number, which must equal the expression if there is one.
    Constant(Option<Expr>),
    /// The attribute that a [`Setting::Bound`] names.
    Attribute,
    Op(OpPart),
}

#[derive(Debug)]
pub(crate) struct OpPart {
    pub(crate) definition: &'static OpDef,
    /// One for each of the definition's attributes.
    pub(crate) attributes: Vec<Setting>,
    pub(crate) operands: Vec<usize>,
    /// The bit of an order that swaps its first two operands; zero if they stay.
    pub(crate) swap_bit: u32,
}

impl OpPart {
    /// The part for each of the op's operands, in one of the variant's orders.
    pub(crate) fn operands_in(&self, order: u32) -> impl DoubleEndedIterator<Item = usize> + '_ {
        let is_swapped = order & self.swap_bit != 0;
        (0..self.operands.len())
            .map(move |index| self.operands[if is_swapped && index < 2 { 1 - index } else { index }])
    }
}

/// What a rule says of one attribute.
#[derive(Clone, Debug)]
pub(crate) enum Setting {
    Is(Attribute),
    /// In a pattern: these flags, and any others.
    AtLeast(Attribute),
    /// The attribute that this part names.
    Bound(usize),
    /// In a result: a number.
    Computed(Expr),
}

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub(crate) class: Class,
    pub(crate) kind: ExprKind,
}

#[derive(Clone, Debug)]
pub(crate) enum ExprKind {
    Part(usize),
    Int(i128),
    Float(f64),
    /// The least signed integer.
    Least,
    Width(Class),
    Apply(Operator, Vec<Expr>),
    Fact(Box<Fact>),
    /// An op that the result makes.
    Op(&'static OpDef, Vec<Setting>, Vec<Expr>),
}

/// Something that only the IR can answer.
#[derive(Clone, Debug)]
pub(crate) struct Fact {
    pub(crate) name: &'static str,
    pub(crate) test: Test,
    pub(crate) arguments: Vec<Expr>,
    /// What a proof may assume if it holds.
    pub(crate) promise: Option<Expr>,
}

impl Expr {
    /// Its value, if that depends on nothing but the sorts of the classes.
    pub(crate) fn literal(&self, sort_of: impl Fn(Class) -> Sort) -> Option<Bits> {
        let sort = sort_of(self.class);
        match self.kind {
            ExprKind::Int(value) => Some(sort.wrap(ethnum::I256::new(value).as_u256())),
            ExprKind::Float(value) => Some(sort.encode(value)),
            ExprKind::Least => Some(sort.sign_bit()),
            ExprKind::Width(class) => Some(sort.wrap(sort_of(class).width().into())),
            _ => None,
        }
    }

    /// Its value, given those of its parts and facts; `None` if one that it needs is not known.
    pub(super) fn compute(
        &self,
        sort_of: &impl Fn(Class) -> Sort,
        leaf: &impl Fn(&Expr) -> Option<Bits>,
    ) -> Option<Bits> {
        let ExprKind::Apply(operator, operands) = &self.kind else {
            return self.literal(sort_of).or_else(|| leaf(self));
        };
        let sort = sort_of(self.class);
        let deciding = match operator {
            Operator::And if sort == Sort::BOOL => Some(Bits::ZERO),
            Operator::Or if sort == Sort::BOOL => Some(Bits::ONE),
            _ => None,
        };
        let (mut numbers, mut is_known) = ([Number { bits: Bits::ZERO, sort }; 2], true);
        for (number, operand) in numbers.iter_mut().zip(operands) {
            match operand.compute(sort_of, leaf) {
                bits @ Some(_) if bits == deciding => return bits,
                Some(bits) => *number = Number { bits, sort: sort_of(operand.class) },
                None => is_known = false,
            }
        }
        is_known.then(|| operator.apply(&numbers[..operands.len()], sort))
    }
}

impl Variant {
    /// Whether a condition says outright that this part is a constant.
    pub(super) fn needs_constant(&self, part: usize) -> bool {
        self.conditions.iter().any(|condition| match &condition.kind {
            ExprKind::Fact(fact) => {
                fact.name == "is_constant"
                    && matches!(fact.arguments[..], [Expr { kind: ExprKind::Part(named), .. }] if named == part)
            }
            _ => false,
        })
    }

    pub(crate) fn root(&self) -> &OpPart {
        match &self.parts[0].kind {
            PartKind::Op(root) => root,
            _ => unreachable!("a pattern is checked to begin with an op"),
        }
    }
}
