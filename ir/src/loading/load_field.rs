//! From the op that defines one field to its entry in a table.

use super::load::{Loaded, Loader, check_word, leak, own_name};
use super::ops::*;
use crate::core::constant::Translator;
use crate::core::definition::{Any, AnyFloat, AnyInt};
use crate::core::definition::{
    Arity, Content, FieldDef, Link, ParamDef, RegionKind, Role, TypeRule, TypeSet, ValueKind,
};
use crate::core::fields::*;
use crate::core::*;
use crate::ensure;

/// More would not be read by anyone, and each costs the readers and printers stack.
const MAX_WRAPPERS: usize = 8;

impl Loader<'_> {
    /// `all` is every field of the same op.
    pub(super) fn field(&self, definer: Field, all: &[Field]) -> Loaded<(Role, FieldDef)> {
        self.unplaced_field(definer, all).map_err(|fault| fault.or_at(definer.location(self.ir)))
    }

    fn unplaced_field(&self, definer: Field, all: &[Field]) -> Loaded<(Role, FieldDef)> {
        let (ir, name) = (self.ir, &*own_name(self.ir, *definer).leak());
        check_word(name)?;
        ensure!(ir.name(name) != Name::SEGMENT_SIZES, "the generic form keeps the name `{name}` for itself");
        let field = |doc: Attr<String>, arity, content| FieldDef::new(name, doc.get(ir).leak(), arity, content);
        Ok(match definer {
            Field::OperandField(OperandField { incoming, arity, types, families, doc, .. }) => {
                let arity = if incoming.get(ir) { Arity::Variadic } else { arity.get(ir) };
                (Role::Operand, field(doc, arity, self.typed(types.get(ir), &families.get(ir))?))
            }
            Field::ResultField(ResultField { arity, types, families, doc, .. }) => {
                (Role::Result, field(doc, arity.get(ir), self.typed(types.get(ir), &families.get(ir))?))
            }
            Field::ConstantField(ConstantField { arity, kind, target, doc, .. }) => {
                let kind = self.kind(kind.get(ir), target.get(ir))?;
                ensure!(
                    !matches!(kind, ValueKind::Flag | ValueKind::SymbolName),
                    "only an `attribute` can be of this kind"
                );
                (Role::Operand, field(doc, arity.get(ir), Content::Constant(kind)))
            }
            Field::AttributeField(definer @ AttributeField { wrappers, kind, target, default, doc, .. }) => {
                let (inner, wrappers, default) =
                    (self.kind(kind.get(ir), target.get(ir))?, wrappers.get(ir), default.get(ir));
                let is_special = matches!(inner, ValueKind::Flag | ValueKind::SymbolName);
                ensure!(
                    !is_special || wrappers.is_empty() && default.is_none(),
                    "this kind takes no wrapper and no default"
                );
                ensure!(wrappers.len() <= MAX_WRAPPERS, "an attribute has at most {MAX_WRAPPERS} wrappers");
                let may_be_absent = !wrappers.is_empty() || default.is_some() || matches!(inner, ValueKind::Flag);
                let kind = wrappers.iter().rev().fold(inner, |inner, wrapper| match wrapper {
                    Wrapper::Optional => leak(ValueKind::Optional(inner)),
                    Wrapper::List => leak(ValueKind::List(inner)),
                });
                let plain =
                    field(doc, if may_be_absent { Arity::Optional } else { Arity::One }, Content::Constant(kind));
                (
                    Role::Attribute,
                    default.map_or(Ok(plain), |default| self.with_default(plain, kind, definer, default))?,
                )
            }
            Field::RegionField(RegionField { kind, variadic, doc, .. }) => {
                ensure!(kind.get(ir) != RegionKind::Unknown, "only an unregistered op has a region of unknown kind");
                let last = all.iter().rev().find_map(|field| field.cast::<RegionField>(ir));
                let may_vary = kind.get(ir) == RegionKind::ControlFlow && last.is_some_and(|last| last.kind == kind);
                ensure!(may_vary || !variadic.get(ir), "only the last region can be variadic, and it has control flow");
                let arity = if variadic.get(ir) { Arity::Variadic } else { Arity::One };
                (Role::Region, field(doc, arity, Content::Region(kind.get(ir))))
            }
            Field::SuccessorField(SuccessorField { variadic, arguments, doc, .. }) => {
                let mut operands =
                    all.iter().filter(|field| matches!(field, Field::OperandField(_) | Field::ConstantField(_)));
                let group = arguments
                    .get(ir)
                    .and_then(|group| operands.position(|field| field.symbol_name(ir) == Some(group.name())));
                ensure!(group.is_none() || !variadic.get(ir), "only a single successor takes arguments");
                let arity = if variadic.get(ir) { Arity::Variadic } else { Arity::One };
                (Role::Successor, field(doc, arity, Content::Block { arguments: group, sizes: None }))
            }
        })
    }

    fn kind(&self, kind: Kind, target: Option<String>) -> Loaded<&'static ValueKind> {
        match (kind, target, PLAIN_KINDS.iter().find(|plain| plain.0 == kind)) {
            (Kind::Symbol, Some(name), _) => {
                Ok(leak(ValueKind::Symbol(Some(self.ops.link("op", &name, self.registry.op(&name))?))))
            }
            (Kind::Dialect, Some(name), _) => Ok(leak(ValueKind::Dialect(self.attributes.link(
                "attribute",
                &name,
                self.registry.attribute(&name),
            )?))),
            (_, None, Some(&(_, plain))) => Ok(plain),
            (_, None, None) => Err("say which attribute it holds, as in `dialect \"toy.color\"`".into()),
            (_, Some(_), _) => Err("only `symbol` and `dialect` are followed by a name".into()),
        }
    }

    fn with_default(
        &self,
        field: FieldDef,
        kind: &'static ValueKind,
        definer: AttributeField,
        default: Attribute,
    ) -> Loaded<FieldDef> {
        let (ir, home) = (self.ir, self.ir.context().clone());
        if let (&ValueKind::Dialect(link), Some(case)) = (kind.without_option(), default.get::<String>(ir)) {
            let name = definer.target.get(ir).unwrap_or_default();
            let cases = match self.attributes.definer(&name) {
                Some(pending) => DefineAttribute::from_op(pending).cases.get(ir),
                None => link.get().cases().iter().map(|&case| case.to_owned()).collect(),
            };
            let index = cases
                .iter()
                .position(|known| *known == case)
                .ok_or_else(|| format!("`{name}` has no case `{case}`"))?;
            return Ok(field.with_default(leak(move |context: &Context| {
                Attribute::untyped(context, AttributeKind::Case(link.get(), index))
            })));
        }
        Ok(field.with_default(leak(move |context: &Context| {
            let given =
                Translator::between(&home, context).map_or(default, |mut translator| translator.attribute(default));
            kind.admit(context, given).unwrap_or(given)
        })))
    }

    fn typed(&self, types: Vec<Type>, families: &[String]) -> Loaded<Content> {
        let ir = self.ir;
        let (mut sets, mut words) = (Vec::new(), Vec::new());
        for ty in types {
            let home = ir.context().clone();
            words.push(format!("`{}`", ty.display(ir)));
            sets.push(TypeSet::One(leak(move |context: &Context| {
                Translator::between(&home, context).map_or(ty, |mut translator| translator.ty(ty))
            })));
        }
        for name in families {
            let (set, described) = match name.as_str() {
                INTEGERS => (TypeSet::Integers, TypeRule::of::<AnyInt>().description().to_owned()),
                FLOATS => (TypeSet::Floats, TypeRule::of::<AnyFloat>().description().to_owned()),
                _ => {
                    (self.family(name, self.types.link("type", name, self.registry.ty(name))?), format!("a `!{name}`"))
                }
            };
            sets.push(set);
            words.push(described);
        }
        Ok(Content::Typed(match sets.is_empty() {
            true => TypeRule::of::<Any>(),
            false => TypeRule::union(words.join(" or ").leak(), sets.leak()),
        }))
    }

    fn family(&self, name: &str, link: Link<ParamDef>) -> TypeSet {
        let has_parameters = match self.types.definer(name) {
            Some(pending) => {
                DefineType::from_op(pending).parameters.ops(self.ir).any(|op| op.is::<AttributeField>(self.ir))
            }
            None => !link.get().parameters().is_empty(),
        };
        if has_parameters {
            TypeSet::Family(link)
        } else {
            TypeSet::One(leak(move |_: &Context| Type::singleton(link.get())))
        }
    }
}
