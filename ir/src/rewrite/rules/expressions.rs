//! Resolves what a rule computes: its condition, its result, and the numbers in them.

use super::parse::{Call, Parser, Shape, Tree};
use super::resolve::{Resolved, Resolver};
use super::rule::{Class, Expr, ExprKind, Fact};
use super::text::{Fault, Predicate, Span, Test};
use super::typing::Limit;
use crate::core::diagnostic::count;
use crate::core::{Ir, Item, Type};
use crate::terms::Operator;

const FUNCTIONS: [&str; 10] = [
    "width",
    "unsigned",
    "signed",
    "is_power_of_two",
    "log2",
    "leading_zeros",
    "trailing_zeros",
    "count_ones",
    "one_use",
    "is_constant",
];

fn has_one_use(ir: &Ir, items: &[Item]) -> bool {
    items[0].as_value().is_some_and(|value| value.has_one_use(ir))
}

fn is_constant(ir: &Ir, items: &[Item]) -> bool {
    items[0].folded(ir).as_constant().is_some()
}

fn apply(operator: Operator, class: Class, operands: impl Into<Vec<Expr>>) -> Expr {
    Expr { class, kind: ExprKind::Apply(operator, operands.into()) }
}

impl<'a> Resolver<'a, '_> {
    /// An operand of the result: something that the pattern names, a new op, or a number.
    pub(super) fn result(&mut self, tree: &'a Tree<'a>) -> Resolved<'a, Expr> {
        let tree = self.enter(tree)?;
        match tree.shape {
            Shape::Value(name) if self.part_named(name) == Some(0) => {
                Err(tree.span.fault(format!("`{name}` is the op that the rule replaces")).into())
            }
            Shape::Value(name) => Ok(self.named(name, tree.span)?),
            Shape::Typed(inner, ty) => {
                let inner = self.result(inner)?;
                self.annotate(inner.class, ty)?;
                Ok(inner)
            }
            Shape::Call(ref call) if let Some(definition) = self.op_called(call)? => {
                let class = self.types.fresh(tree.span);
                let attributes = self.settings(call, definition, tree.span)?;
                let operands: Vec<Expr> =
                    call.operands.iter().map(|operand| self.result(operand)).collect::<Result<_, _>>()?;
                let classes = Vec::from_iter(operands.iter().map(|operand| operand.class));
                self.constrain(call, definition, &attributes, &classes, class, tree.span)?;
                Ok(Expr { class, kind: ExprKind::Op(definition, attributes, operands) })
            }
            _ => Ok(self.number(tree)?),
        }
    }

    fn named(&self, name: &str, span: Span) -> Result<Expr, Fault> {
        self.names.get(name).cloned().ok_or_else(|| {
            let known = self.parts.iter().map(|part| part.name.as_str());
            span.fault(format!("the pattern has no `{name}`")).suggesting(name, known.filter(|known| known.len() > 2))
        })
    }

    fn leaf(&mut self, kind: ExprKind, limit: Limit, span: Span) -> Expr {
        let class = self.types.fresh(span);
        self.types.limit(class, limit, span);
        Expr { class, kind }
    }

    fn truth(&mut self, kind: ExprKind, span: Span) -> Expr {
        self.leaf(kind, Limit::Is(Type::I1), span)
    }

    fn limited(&mut self, tree: &'a Tree<'a>, limit: Limit) -> Result<Expr, Fault> {
        let number = self.number(tree)?;
        self.types.limit(number.class, limit, self.promising.unwrap_or(tree.span));
        Ok(number)
    }

    pub(super) fn boolean(&mut self, tree: &'a Tree<'a>) -> Result<Expr, Fault> {
        let span = self.promising.unwrap_or(tree.span);
        let truth = self.number(tree)?;
        self.types.demand(truth.class, Limit::Is(Type::I1), span);
        Ok(truth)
    }

    /// Something that can be computed once the pattern has matched.
    pub(super) fn number(&mut self, tree: &'a Tree<'a>) -> Result<Expr, Fault> {
        let tree = self.enter(tree)?;
        let span = self.promising.unwrap_or(tree.span);
        Ok(match tree.shape {
            Shape::Int(value) => self.leaf(ExprKind::Int(value), Limit::Integer, span),
            Shape::Float(value) => self.leaf(ExprKind::Float(value), Limit::Float, span),
            Shape::Word(word @ ("true" | "false")) => self.truth(ExprKind::Int((word == "true").into()), span),
            Shape::Word("MIN") => self.leaf(ExprKind::Least, Limit::Integer, span),
            Shape::Word("MAX") => {
                let least = self.leaf(ExprKind::Least, Limit::Integer, span);
                apply(Operator::Not, least.class, [least])
            }
            Shape::Value(name) if self.promising.is_none() => {
                let fault = span.fault(format!("`{name}` is not known until the program runs"));
                return Err(
                    fault.with_help("only constants, such as `C`, can be computed on; for a value, write an op")
                );
            }
            Shape::Word(word) if !super::resolve::is_name(word) => {
                let fault = span.fault(format!("`{word}` means nothing here"));
                return Err(fault.with_help("a value is written `%x`, a constant `C`, and an op `name(operands)`"));
            }
            Shape::Value(name) | Shape::Word(name) => {
                let named = self.named(name, span)?;
                self.types.limit(named.class, Limit::Number, span);
                named
            }
            Shape::Typed(inner, ty) => {
                let inner = self.number(inner)?;
                self.annotate(inner.class, ty)?;
                inner
            }
            Shape::Unary(mark, operand) => {
                let (operator, operand) = match mark {
                    "-" => (Operator::Negate, self.number(operand)?),
                    "~" => (Operator::Not, self.limited(operand, Limit::Integer)?),
                    _ => (Operator::Not, self.boolean(operand)?),
                };
                apply(operator, operand.class, [operand])
            }
            Shape::Binary(left, mark, right) => self.binary(left, mark.text, right, span)?,
            Shape::Call(ref call) => self.function(call, span)?,
            Shape::Attribute(_) | Shape::Named(..) => return Err(span.fault("this cannot be computed on")),
        })
    }

    fn binary(&mut self, left: &'a Tree<'a>, mark: &str, right: &'a Tree<'a>, span: Span) -> Result<Expr, Fault> {
        use Operator::*;
        let (operator, limit) = match mark {
            "&&" | "||" => {
                let operands = [self.boolean(left)?, self.boolean(right)?];
                return Ok(apply(if mark == "&&" { And } else { Or }, operands[0].class, operands));
            }
            "+" => (Add, Limit::Number),
            "-" => (Subtract, Limit::Number),
            "*" => (Multiply, Limit::Number),
            "/" => (DivideFloats, Limit::Number),
            "==" | "!=" => (Same, Limit::Number),
            "u/" => (DivideUnsigned, Limit::Integer),
            "s/" => (DivideSigned, Limit::Integer),
            "u%" => (RemainderUnsigned, Limit::Integer),
            "s%" => (RemainderSigned, Limit::Integer),
            "&" => (And, Limit::Integer),
            "|" => (Or, Limit::Integer),
            "^" => (Xor, Limit::Integer),
            "<<" => (ShiftLeft, Limit::Integer),
            "u>>" => (ShiftRightUnsigned, Limit::Integer),
            "s>>" => (ShiftRightSigned, Limit::Integer),
            _ if mark.starts_with('u') => (LessUnsigned, Limit::Integer),
            _ => (LessSigned, Limit::Integer),
        };
        let mut operands = [self.limited(left, limit)?, self.limited(right, limit)?];
        let class = operands[0].class;
        self.types.unify(class, operands[1].class, self.promising.unwrap_or(right.span));
        if operator == DivideFloats {
            self.types.demand(class, Limit::Divisible, span);
        }
        if !matches!(operator, Same | LessUnsigned | LessSigned) {
            return Ok(apply(operator, class, operands));
        }
        if matches!(&mark[1..], ">" | "<=") {
            operands.reverse();
        }
        let comparison = self.truth(ExprKind::Apply(operator, operands.into()), span);
        let is_negated = mark == "!=" || matches!(&mark[1..], "<=" | ">=");
        Ok(if is_negated { apply(Not, comparison.class, [comparison]) } else { comparison })
    }

    fn predicate(&self, name: &str) -> Option<Predicate> {
        let (dialect, name) = name.split_once('.').unwrap_or((self.dialect, name));
        self.context.registry().dialect(dialect)?.predicates().iter().copied().find(|known| known.name() == name)
    }

    pub(super) fn is_function(&self, name: &str) -> bool {
        FUNCTIONS.contains(&name) || self.predicate(name).is_some()
    }

    fn function(&mut self, call: &Call<'a>, span: Span) -> Result<Expr, Fault> {
        let (name, name_span) = self.word(call.name)?;
        if let Some(predicate) = self.predicate(name) {
            return self.call_predicate(predicate, call, span);
        }
        if !FUNCTIONS.contains(&name) {
            let fault =
                self.promising.unwrap_or(name_span).fault(format!("there is no function or predicate `{name}`"));
            let own =
                self.context.registry().dialect(self.dialect).into_iter().flat_map(|dialect| dialect.predicates());
            return Err(fault.suggesting(name, own.map(Predicate::name).chain(FUNCTIONS)));
        }
        let (&[argument], []) = (&call.operands[..], &call.attributes[..]) else {
            return Err(span.fault(format!("`{name}` takes one argument")));
        };
        let operator = match name {
            "width" => {
                let class = match self.enter(argument)?.shape {
                    Shape::Word(word) if let Some(&class) = self.type_names.get(word) => class,
                    _ => self.argument(argument)?.class,
                };
                return Ok(self.leaf(ExprKind::Width(class), Limit::Integer, span));
            }
            "one_use" => return self.argument(argument).map(|value| self.one_use(value, span)),
            "is_constant" => {
                return self
                    .argument(argument)
                    .map(|value| self.fact("is_constant", is_constant, vec![value], None, span));
            }
            "unsigned" => Operator::ConvertUnsigned,
            "signed" => Operator::ConvertSigned,
            "is_power_of_two" => Operator::IsPowerOfTwo,
            "count_ones" => Operator::CountOnes,
            "trailing_zeros" => Operator::TrailingZeros,
            _ => Operator::LeadingZeros,
        };
        let operand = self.limited(argument, Limit::Integer)?;
        let class = operand.class;
        Ok(match name {
            "unsigned" | "signed" => self.leaf(ExprKind::Apply(operator, vec![operand]), Limit::Integer, span),
            "is_power_of_two" => self.truth(ExprKind::Apply(operator, vec![operand]), span),
            "log2" => {
                let zeros = apply(operator, class, [operand]);
                // `width - 1 - zeros`
                let width = Expr { class, kind: ExprKind::Width(class) };
                apply(Operator::Add, class, [width, apply(Operator::Not, class, [zeros])])
            }
            _ => apply(operator, class, [operand]),
        })
    }

    /// What a predicate is given: a value of the pattern, or a number.
    fn argument(&mut self, tree: &'a Tree<'a>) -> Result<Expr, Fault> {
        match self.enter(tree)? {
            Tree { shape: Shape::Value(name), span } => self.named(name, self.promising.unwrap_or(*span)),
            _ => self.number(tree),
        }
    }

    pub(super) fn one_use(&mut self, value: Expr, span: Span) -> Expr {
        self.fact("one_use", has_one_use, vec![value], None, span)
    }

    fn fact(
        &mut self,
        name: &'static str,
        test: Test,
        arguments: Vec<Expr>,
        promise: Option<Expr>,
        span: Span,
    ) -> Expr {
        self.truth(ExprKind::Fact(Box::new(Fact { name, test, arguments, promise })), span)
    }

    fn call_predicate(&mut self, predicate: Predicate, call: &Call<'a>, span: Span) -> Result<Expr, Fault> {
        let in_declaration = |fault: Fault| span.fault(format!("in `{}`: {}", predicate.declaration, fault.message));
        let (head, promise) = Parser::new(self.arena, predicate.declaration).declaration().map_err(in_declaration)?;
        let parameter = |tree: &&Tree<'a>| match tree.shape {
            Shape::Value(name) | Shape::Word(name) => Some(name),
            _ => None,
        };
        let parameters: Option<Vec<&str>> = match &head.shape {
            Shape::Call(head) if self.promising.is_none() => head.operands.iter().map(parameter).collect(),
            _ => None,
        };
        let parameters =
            parameters.ok_or_else(|| in_declaration(span.fault("it must be `name(%x, C)`, and call no predicate")))?;
        if parameters.len() != call.operands.len() {
            return Err(span.fault(format!("`{}` takes {}", predicate.name(), count(parameters.len(), "argument"))));
        }
        let arguments: Vec<Expr> = call.operands.iter().map(|tree| self.argument(tree)).collect::<Result<_, _>>()?;
        let outer = std::mem::replace(&mut self.names, parameters.into_iter().zip(arguments.clone()).collect());
        self.promising = Some(span);
        let promise = promise.map(|promise| self.boolean(promise)).transpose().map_err(in_declaration);
        (self.names, self.promising) = (outer, None);
        Ok(self.fact(predicate.name(), predicate.test, arguments, promise?, span))
    }
}
