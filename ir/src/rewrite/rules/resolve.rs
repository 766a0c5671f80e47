//! From a rule's trees to one of its variants: the pattern, and the names that the rest may use.

use hashbrown::HashMap;
use typed_arena::Arena;

use super::parse::{Call, ParsedRule, Shape, Tree};
use super::rule::{Class, Expr, ExprKind, OpPart, Part, PartKind, Setting, Variant};
use super::text::{Fault, Span};
use super::trial::Trials;
use super::typing::{Constraints, Limit, OpUse, Side, Solver};
use crate::core::definition::{Arity, OpDef, Role};
use crate::core::{Context, Trait, Type, TypeKind};
use crate::terms::{Meaning, Operator, Sort};

/// How many ops, operators and operands one rule may have.
const MOST_NODES: usize = 400;
/// Each doubles the orders in which a pattern is filed.
const MOST_COMMUTATIVE_OPS: u32 = 8;

/// Why a variant was not made.
pub(super) enum Stop<'a> {
    Fault(Fault),
    /// Its pattern is valid at no type.
    NeverMatches(Fault),
    /// This name is for an enum, and needs a variant for each of these cases.
    Cases(&'a str, &'static [&'static str]),
}

impl From<Fault> for Stop<'_> {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

pub(super) type Resolved<'a, T> = Result<T, Stop<'a>>;

/// What each name of a `for` stands for.
pub(super) type Choices<'a> = Vec<(&'a str, &'a Tree<'a>)>;

pub(super) struct Resolver<'a, 'r> {
    pub(super) context: &'r Context,
    pub(super) arena: &'a Arena<Tree<'a>>,
    pub(super) dialect: &'r str,
    choices: &'r Choices<'a>,
    pub(super) parts: Vec<Part>,
    pub(super) names: HashMap<&'a str, Expr>,
    pub(super) type_names: HashMap<&'a str, Class>,
    pub(super) types: Constraints,
    pub(super) conditions: Vec<Expr>,
    /// The constants of the pattern that are given by an expression, which may use names that come later.
    stated: Vec<(usize, &'a Tree<'a>)>,
    /// Inside a predicate's promise, the call of it.
    pub(super) promising: Option<Span>,
    nodes: usize,
}

/// Constants and types that a rule binds begin with a capital.
pub(super) fn is_name(word: &str) -> bool {
    word.starts_with(char::is_uppercase) && !matches!(word, "MIN" | "MAX")
}

impl<'a, 'r> Resolver<'a, 'r> {
    pub(super) fn new(
        context: &'r Context,
        arena: &'a Arena<Tree<'a>>,
        dialect: &'r str,
        choices: &'r Choices<'a>,
    ) -> Self {
        Self {
            context,
            arena,
            dialect,
            choices,
            parts: Vec::new(),
            names: HashMap::new(),
            type_names: HashMap::new(),
            types: Constraints::default(),
            conditions: Vec::new(),
            stated: Vec::new(),
            promising: None,
            nodes: 0,
        }
    }

    pub(super) fn variant(mut self, rule: &ParsedRule<'a>, trials: &mut Trials) -> Resolved<'a, Variant> {
        self.pattern(rule.pattern)?;
        if !matches!(self.parts[0].kind, PartKind::Op(_)) {
            return Err(rule.pattern.span.fault("a pattern must begin with an op, as in `add(%x, 0)`").into());
        }
        self.types.side = Side::Condition;
        for (part, tree) in std::mem::take(&mut self.stated) {
            let value = self.number(tree)?;
            self.types.unify(self.parts[part].class, value.class, tree.span);
            self.parts[part].kind = PartKind::Constant(Some(value));
        }
        if let Some(tree) = rule.condition {
            let mut pending = vec![self.boolean(tree)?];
            while let Some(condition) = pending.pop() {
                match condition.kind {
                    ExprKind::Apply(Operator::And, both) => pending.extend(both.into_iter().rev()),
                    _ => self.conditions.push(condition),
                }
            }
        }
        self.types.side = Side::Result;
        let result = self.result(rule.result)?;
        self.types.unify(self.parts[0].class, result.class, rule.result.span);

        let definitions = || self.types.ops.iter().map(|op| op.definition);
        let is_provable = definitions().all(|definition| self.context.registry().implements::<dyn Meaning>(definition));
        let is_elementwise = definitions().all(|definition| definition.has(Trait::Elementwise));
        let named = self.parts.iter().filter(|part| !part.name.is_empty());
        let solver = Solver {
            context: self.context,
            constraints: &self.types,
            conditions: &self.conditions,
            trials,
            names: named.map(|part| (part.name.as_str(), part.class)).collect(),
            span: rule.span,
        };
        let typings = solver.solve(&rule.widths, is_provable)?.map_err(Stop::NeverMatches)?;
        let commutative_ops = number_commutative_ops(&mut self.parts, &result);
        if commutative_ops > MOST_COMMUTATIVE_OPS {
            return Err(rule
                .pattern
                .span
                .fault(format!("a pattern may have at most {MOST_COMMUTATIVE_OPS} commutative ops"))
                .into());
        }
        Ok(Variant {
            rule: 0,
            choices: String::new(),
            parts: self.parts,
            conditions: self.conditions,
            result,
            typings,
            equal_classes: self.types.equal_classes(),
            leaders: self.types.leaders(),
            commutative_ops,
            is_elementwise,
        })
    }

    /// The tree, or what a `for` puts in its place.
    pub(super) fn enter(&mut self, tree: &'a Tree<'a>) -> Result<&'a Tree<'a>, Fault> {
        self.nodes += 1;
        if self.nodes > MOST_NODES {
            return Err(tree.span.fault(format!("a rule may have at most {MOST_NODES} parts")));
        }
        let (Shape::Word(word), None) = (&tree.shape, self.promising) else { return Ok(tree) };
        match self.choices.iter().find(|choice| choice.0 == *word) {
            Some(&(_, chosen)) => Ok(chosen),
            None if word.starts_with('$') => Err(tree.span.fault(format!("no `for` names `{word}`"))),
            None => Ok(tree),
        }
    }

    pub(super) fn word(&mut self, tree: &'a Tree<'a>) -> Result<(&'a str, Span), Fault> {
        match self.enter(tree)? {
            Tree { shape: Shape::Word(word), span } => Ok((word, *span)),
            other => Err(other.span.fault("expected a name here")),
        }
    }

    pub(super) fn add_part(&mut self, name: &'a str, kind: PartKind, span: Span) -> usize {
        let (part, class) = (self.parts.len(), self.types.fresh(span));
        self.parts.push(Part { name: name.to_owned(), class, kind });
        if !name.is_empty() {
            self.names.insert(name, self.part(part));
        }
        part
    }

    fn part(&self, part: usize) -> Expr {
        Expr { class: self.parts[part].class, kind: ExprKind::Part(part) }
    }

    pub(super) fn part_named(&self, name: &str) -> Option<usize> {
        self.parts.iter().position(|part| part.name == name)
    }

    fn pattern(&mut self, tree: &'a Tree<'a>) -> Resolved<'a, usize> {
        let tree = self.enter(tree)?;
        match tree.shape {
            Shape::Value(name) | Shape::Word(name) if let Some(part) = self.part_named(name) => {
                match self.parts[part].kind {
                    PartKind::Attribute => Err(tree.span.fault(format!("`{name}` is an attribute already")).into()),
                    _ => Ok(part),
                }
            }
            Shape::Value(name) => Ok(self.add_part(name, PartKind::Value, tree.span)),
            Shape::Word(name) if is_name(name) => Ok(self.constant(name, tree.span)),
            Shape::Typed(inner, ty) => {
                let part = self.pattern(inner)?;
                self.annotate(self.parts[part].class, ty)?;
                Ok(part)
            }
            Shape::Named(name, inner) => {
                let part = self.pattern(inner)?;
                if self.names.contains_key(name) || !self.parts[part].name.is_empty() {
                    return Err(tree
                        .span
                        .fault(format!("`{name} =` must give a new name to something that has none"))
                        .into());
                }
                self.parts[part].name = name.to_owned();
                self.names.insert(name, self.part(part));
                Ok(part)
            }
            Shape::Call(ref call) if self.word(call.name)?.0 == "one_use" && call.operands.len() == 1 => {
                let part = self.pattern(call.operands[0])?;
                let fact = self.one_use(self.part(part), tree.span);
                self.conditions.push(fact);
                Ok(part)
            }
            Shape::Call(ref call) if let Some(definition) = self.op_called(call)? => {
                self.op_part(call, definition, tree.span)
            }
            _ => {
                let part = self.constant("", tree.span);
                self.stated.push((part, tree));
                Ok(part)
            }
        }
    }

    fn constant(&mut self, name: &'a str, span: Span) -> usize {
        let part = self.add_part(name, PartKind::Constant(None), span);
        self.types.limit(self.parts[part].class, Limit::Number, span);
        part
    }

    fn op_part(&mut self, call: &Call<'a>, definition: &'static OpDef, span: Span) -> Resolved<'a, usize> {
        let part = self.add_part("", PartKind::Value, span);
        let attributes = self.settings(call, definition, span)?;
        let operands: Vec<usize> =
            call.operands.iter().map(|operand| self.pattern(operand)).collect::<Result<_, _>>()?;
        let classes = Vec::from_iter(operands.iter().map(|&operand| self.parts[operand].class));
        self.constrain(call, definition, &attributes, &classes, self.parts[part].class, span)?;
        self.parts[part].kind = PartKind::Op(OpPart { definition, attributes, operands, swap_bit: 0 });
        Ok(part)
    }

    /// The op that a call names; `None` if it names a function.
    pub(super) fn op_called(&mut self, call: &Call<'a>) -> Result<Option<&'static OpDef>, Fault> {
        let ((name, span), registry) = (self.word(call.name)?, self.context.registry());
        let Some(definition) = registry.op_written_as(name, self.dialect) else {
            if self.is_function(name) {
                return Ok(None);
            }
            let all = || registry.dialects().iter().flat_map(|dialect| dialect.ops()).map(|op| op.name());
            let short = all().filter_map(|op| op.strip_prefix(self.dialect)?.strip_prefix('.'));
            let fault = span.fault(format!("there is no op `{name}`"));
            return Err(match all().find(|op| op.split_once('.').is_some_and(|(_, own)| own == name)) {
                Some(full) => fault.with_help(format!(
                    "write `{full}`, or begin the file with `dialect {}`",
                    &full[..full.len() - name.len() - 1]
                )),
                None => fault.suggesting(name, short.chain(all())),
            });
        };
        let fields = |role| definition.fields(role);
        let is_plain = matches!(fields(Role::Result), [result] if result.arity() == Arity::One)
            && fields(Role::Region).is_empty()
            && fields(Role::Successor).is_empty()
            && fields(Role::Operand).iter().all(|field| field.type_rule().is_some())
            && !definition.is_phi()
            && !definition.needs_segment_sizes();
        if !is_plain {
            let fault = span.fault(format!("a rule cannot hold `{}`", definition.name()));
            return Err(fault.with_help("its ops have one result, and no regions or blocks; write a pattern in Rust"));
        }
        Ok(Some(definition))
    }

    /// Records what an op's definition asks of the types of its operands and result.
    pub(super) fn constrain(
        &mut self,
        call: &Call<'a>,
        definition: &'static OpDef,
        attributes: &[Setting],
        operands: &[Class],
        result: Class,
        span: Span,
    ) -> Result<(), Fault> {
        let invalid = |fault| span.fault(format!("invalid `{}`: {fault}", definition.name()));
        let ends = definition.divide(Role::Operand, operands.len(), None).map_err(invalid)?;
        let mut members = vec![(Role::Result, 0, result, span)];
        for ((index, &class), tree) in (0..).zip(operands).zip(&call.operands) {
            members.push((Role::Operand, ends.partition_point(|&end| end <= index), class, tree.span));
        }
        for &(role, group, class, span) in &members {
            let rule = definition.fields(role)[group].type_rule();
            rule.into_iter().for_each(|rule| self.types.limit(class, Limit::Field(rule), span));
        }
        for set in definition.same_types.iter().copied().chain(definition.paired_types.iter().map(|pair| &pair[..])) {
            let mut same = members.iter().filter(|member| set.contains(&(member.0, member.1)));
            let Some(&(_, _, first, _)) = same.next() else { continue };
            same.for_each(|&(_, _, class, span)| self.types.unify(first, class, span));
        }
        let attributes = self.samples(definition, attributes, span)?;
        self.types.ops.push(OpUse {
            definition,
            attributes,
            operands: operands.into(),
            result,
            span,
            side: self.types.side,
        });
        Ok(())
    }

    /// `: type`
    pub(super) fn annotate(&mut self, class: Class, ty: &'a Tree<'a>) -> Result<(), Fault> {
        let (word, span) = self.word(ty)?;
        if is_name(word) {
            let named = match self.types.side {
                Side::Pattern => *self.type_names.entry(word).or_insert(class),
                _ => {
                    *self.type_names.get(word).ok_or_else(|| span.fault(format!("the pattern has no type `{word}`")))?
                }
            };
            self.types.unify(named, class, span);
            return Ok(());
        }
        let width = word.strip_prefix('i').and_then(|digits| digits.parse().ok());
        let plain = self.context.registry().ty(word).filter(|ty| ty.parameters().is_empty());
        let limit = match (word, width, plain) {
            ("int", ..) => Limit::Sized,
            ("float", ..) => Limit::Float,
            ("index", ..) => Limit::Is(Type::INDEX),
            ("f32", ..) => Limit::Is(Type::F32),
            ("f64", ..) => Limit::Is(Type::F64),
            (_, Some(width @ 1..=Sort::WIDEST_TYPE), _) => Limit::Is(Type::int(width)),
            (_, _, Some(plain)) => Limit::Is(Type::new(self.context, TypeKind::Dialect(plain, &[]))),
            _ => {
                let help = "a rule names `i1` to `i128`, `index`, `f32`, `f64`, `int`, `float`, a dialect's type without parameters, or a variable such as `T`";
                return Err(span.fault(format!("`{word}` is no type")).with_help(help));
            }
        };
        self.types.limit(class, limit, span);
        Ok(())
    }
}

/// Gives each op that matches either way its bit, and returns how many there are.
fn number_commutative_ops(parts: &mut [Part], result: &Expr) -> u32 {
    let mut count = 0;
    for (position, part) in parts.iter_mut().enumerate() {
        let PartKind::Op(op) = &mut part.kind else { continue };
        let [first, second, ..] = op.operands[..] else { continue };
        // A rule that only swaps operands would match its own result the other way round.
        let only_swaps = matches!(&result.kind, ExprKind::Op(definition, _, operands)
            if position == 0 && *definition == op.definition && matches!(operands[..],
                [Expr { kind: ExprKind::Part(new_first), .. }, Expr { kind: ExprKind::Part(new_second), .. }, ..]
                    if [new_first, new_second] == [second, first]));
        if op.definition.has(Trait::Commutative) && first != second && !only_swaps {
            op.swap_bit = 1 << count.min(MOST_COMMUTATIVE_OPS);
            count += 1;
        }
    }
    count
}
