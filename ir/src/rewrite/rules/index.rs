//! A discrimination tree: finds the rules whose ops, first attributes and plain numbers are those of a given op.
//!
//! Each order of each pattern is a path, with a step for each of its parts from left to right. Patterns that begin
//! alike share their first steps, so a lookup costs the same however many rules fail at one of them.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::firing::number_of;
use super::rule::{PartKind, Setting, Variant};
use crate::core::definition::OpDef;
use crate::core::{Attribute, Context, Ir, Item, Op};
use crate::terms::{Bits, Sort};

type NodeId = u32;

/// A variant, and which of its commutative ops are swapped.
pub(super) type Candidate = (u32, u32);
pub(super) type Candidates = SmallVec<[Candidate; 8]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Step {
    Any,
    Constant,
    /// A number that is written out, as it is at each of the variant's types.
    Literal(Vec<(Sort, Bits)>),
    /// With its number of operands.
    Op(&'static OpDef, usize),
    /// An attribute of the op that the step before took.
    Attribute(usize, Attribute),
}

#[derive(Debug, Default)]
struct Node {
    any: Option<NodeId>,
    constant: Option<NodeId>,
    has_literals: bool,
    ops: Vec<(&'static OpDef, usize, NodeId)>,
    /// Those that an attribute step from here looks at.
    attributes: SmallVec<[usize; 1]>,
    ends: Vec<Candidate>,
}

#[derive(Debug, Default)]
pub(super) struct Index {
    nodes: Vec<Node>,
    /// By an op's serial number, where the paths that begin with it start.
    roots: Vec<Option<NodeId>>,
    by_literal: HashMap<(NodeId, Sort, Bits), SmallVec<[NodeId; 1]>>,
    by_attribute: HashMap<(NodeId, usize, Attribute), NodeId>,
}

fn steps(context: &Context, variant: &Variant, order: u32) -> Vec<Step> {
    let (mut steps, mut pending, mut is_seen) = (Vec::new(), vec![0], vec![false; variant.parts.len()]);
    while let Some(part) = pending.pop() {
        let was_seen = std::mem::replace(&mut is_seen[part], true);
        match &variant.parts[part].kind {
            PartKind::Op(op) if !was_seen => {
                steps.push(Step::Op(op.definition, op.operands.len()));
                let mut settings = op.attributes.iter().enumerate();
                steps.extend(settings.find_map(|(index, setting)| match setting {
                    Setting::Is(value) => Some(Step::Attribute(index, *value)),
                    _ => None,
                }));
                pending.extend(op.operands_in(order).rev());
            }
            PartKind::Constant(stated) => {
                let at_each_type = variant.typings.iter().map(|typing| {
                    let (stated, sort_of) = (stated.as_ref()?, |class: usize| Sort::of(context, typing[class]));
                    Some((sort_of(stated.class), stated.compute(&sort_of, &|_| None)?))
                });
                steps.push(at_each_type.collect::<Option<_>>().map_or(Step::Constant, Step::Literal));
            }
            PartKind::Value if variant.needs_constant(part) => steps.push(Step::Constant),
            _ => steps.push(Step::Any),
        }
    }
    steps
}

impl Index {
    pub(super) fn new(context: &Context, variants: &[Variant]) -> Self {
        let (mut index, mut taken) = (Self::default(), HashMap::new());
        for (number, variant) in (0..).zip(variants) {
            let serial = variant.root().definition.serial();
            index.roots.resize(index.roots.len().max(serial + 1), None);
            let root = index.roots[serial].unwrap_or_else(|| index.add_node());
            index.roots[serial] = Some(root);
            for order in 0..1 << variant.commutative_ops {
                let follow = |from, step| {
                    *taken.entry((from, step)).or_insert_with_key(|(from, step)| index.add_step(*from, step))
                };
                let end = steps(context, variant, order).into_iter().fold(root, follow);
                index.nodes[end as usize].ends.push((number, order));
            }
        }
        index
    }

    fn add_node(&mut self) -> NodeId {
        self.nodes.push(Node::default());
        self.nodes.len() as NodeId - 1
    }

    fn add_step(&mut self, from: NodeId, step: &Step) -> NodeId {
        let to = self.add_node();
        let node = &mut self.nodes[from as usize];
        match *step {
            Step::Any => node.any = Some(to),
            Step::Constant => node.constant = Some(to),
            Step::Op(definition, count) => node.ops.push((definition, count, to)),
            Step::Literal(ref values) => {
                node.has_literals = true;
                for &(sort, bits) in values {
                    let targets = self.by_literal.entry((from, sort, bits)).or_default();
                    targets.extend((targets.last() != Some(&to)).then_some(to));
                }
            }
            Step::Attribute(index, value) => {
                node.attributes.extend((!node.attributes.contains(&index)).then_some(index));
                self.by_attribute.insert((from, index, value), to);
            }
        }
        to
    }

    #[inline]
    pub(super) fn root_for(&self, definition: &OpDef) -> Option<NodeId> {
        *self.roots.get(definition.serial())?
    }

    /// In the order in which the rules were written.
    pub(super) fn candidates(&self, root: NodeId, ir: &Ir, op: Op) -> Candidates {
        let mut search = Search { index: self, ir, found: Candidates::new() };
        search.visit(root, Some(&Pending { item: Seen::of(ir, op.result(ir, 0).into(), Some(op)), next: None }));
        search.found.sort_unstable();
        search.found
    }
}

/// An operand, looked at once for all the paths that reach it.
#[derive(Clone, Copy)]
enum Seen {
    Op(Op, &'static OpDef),
    Constant(Attribute),
    Other,
}

impl Seen {
    #[inline]
    fn of(ir: &Ir, item: Item, definer: Option<Op>) -> Self {
        match (item, definer.and_then(|op| Some((op, op.definition(ir)?)))) {
            (Item::Constant(constant), _) => Self::Constant(constant),
            (_, Some((op, definition))) => Self::Op(op, definition),
            _ => Self::Other,
        }
    }
}

/// The operands that are still to be stepped over, as a list on the stack.
struct Pending<'p> {
    item: Seen,
    next: Option<&'p Pending<'p>>,
}

struct Search<'s> {
    index: &'s Index,
    ir: &'s Ir,
    found: Candidates,
}

impl Search<'_> {
    fn visit(&mut self, id: NodeId, pending: Option<&Pending<'_>>) {
        let (ir, node) = (self.ir, &self.index.nodes[id as usize]);
        let Some(&Pending { item, next }) = pending else { return self.found.extend_from_slice(&node.ends) };
        if let Some(any) = node.any {
            self.visit(any, next);
        }
        let constant = match item {
            Seen::Other => return,
            Seen::Constant(constant) => constant,
            Seen::Op(op, definition) => {
                for &(wanted, count, to) in &node.ops {
                    if wanted == definition && count == op.operands(ir).len() {
                        self.enter(to, op, count, next);
                    }
                }
                if !definition.has(crate::core::Trait::Constant) {
                    return;
                }
                let Item::Constant(constant) = Item::Value(op.result(ir, 0)).folded(ir) else { return };
                constant
            }
        };
        if let Some(to) = node.constant {
            self.visit(to, next);
        }
        if node.has_literals
            && let Some(number) = number_of(ir, constant)
        {
            for &to in self.index.by_literal.get(&(id, number.sort, number.bits)).into_iter().flatten() {
                self.visit(to, next);
            }
        }
    }

    /// Puts the op's first `count` operands before `next`, and goes on from the node after the op's step.
    fn enter(&mut self, id: NodeId, op: Op, count: usize, next: Option<&Pending<'_>>) {
        let ir = self.ir;
        if let Some(last) = count.checked_sub(1) {
            let operand = op.operand(ir, last);
            let item = Seen::of(ir, operand, operand.as_value().and_then(|value| value.defining_op(ir)));
            return self.enter(id, op, last, Some(&Pending { item, next }));
        }
        self.visit(id, next);
        for &attribute in &self.index.nodes[id as usize].attributes {
            if let Some(&to) = self.index.by_attribute.get(&(id, attribute, op.field_attribute(ir, attribute))) {
                self.visit(to, next);
            }
        }
    }
}
