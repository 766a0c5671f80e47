//! From definitions to the ops that define them.

use super::ops::*;
use crate::core::TypeKind;
use crate::core::builtin::{Comment, Module};
use crate::core::definition::{Arity, Content, FieldDef, OpDef, ParamDef, Role, TypeRule, TypeSet, ValueKind};
use crate::core::fields::*;
use crate::core::*;

impl Dialect {
    /// The dialect as a module with one `define_dialect`, which [`Registry::with_definitions`] reads.
    ///
    /// What is written in Rust cannot go along: verifiers, constraints, inference, hand-written syntax,
    /// interfaces, patterns and steps. A `comment` stands in the place of each. An op whose syntax needs such
    /// code gets the keyword form; the generic form and JSON are the same either way.
    pub fn to_ir(&self, context: &Context) -> Ir {
        let mut ir = Ir::new(context);
        let module = Module::build(&mut Builder::detached(&mut ir));
        ir.set_root(*module);
        let body = module.body.block(&ir);
        let b = &mut Builder::at_end(&mut ir, body);
        let members = DefineDialect::builder(b, self.name()).doc(self.doc()).build().members.block(b);
        let b = &mut b.inside(members);
        self.steps().iter().for_each(|step| left_out(b, format_args!("the step --{}", step.name())));
        for ty in self.types() {
            let table = DefineType::builder(b, short(ty.name())).doc(ty.doc()).build();
            parametric(b, ty, table.syntax, table.parameters);
        }
        for attribute in self.attributes() {
            let cases: Vec<String> = attribute.cases().iter().map(|&case| case.to_owned()).collect();
            let table = DefineAttribute::builder(b, short(attribute.name())).cases(cases).doc(attribute.doc()).build();
            parametric(b, attribute, table.syntax, table.parameters);
        }
        self.ops().iter().for_each(|definition| op(b, definition));
        ir
    }
}

fn short(name: &str) -> &str {
    name.split_once('.').map_or(name, |(_, short)| short)
}

fn left_out(b: &mut Builder<'_>, what: impl std::fmt::Display) {
    Comment::build(b, format!("Only in Rust: {what}"));
}

/// Whether a field was written well enough for the original format to fit it.
type FitsFormat = bool;

fn parametric(b: &mut Builder<'_>, definition: &ParamDef, syntax: Attr<Option<String>>, table: SymbolTable) {
    let block = table.block(b);
    let b = &mut b.inside(block);
    let misfits = definition.parameters().iter().filter(|field| !attribute(b, field)).count();
    if misfits == 0 && !definition.parameters().is_empty() && definition.has_format() {
        syntax.set(b, Some(definition.syntax().to_owned()));
    }
    if definition.has_check() {
        left_out(b, "its verifier");
    }
}

fn op(b: &mut Builder<'_>, definition: &'static OpDef) {
    let is_implied =
        |own: Trait| Trait::ALL.iter().any(|&other| other != own && definition.has(other) && other.implied() == own);
    let traits: Vec<Trait> =
        Trait::ALL.iter().copied().filter(|&own| definition.has(own) && !is_implied(own)).collect();
    let parents: Vec<String> = definition.parents.iter().map(|parent| parent.get().name().to_owned()).collect();
    let definer =
        DefineOp::builder(b, short(definition.name())).traits(traits).parents(parents).doc(definition.doc()).build();
    let block = definer.fields.block(b);
    let b = &mut b.inside(block);
    let misfits = definition.all_fields().filter(|&(role, _, own)| !field(b, definition, role, own)).count();
    for set in definition.same_types {
        let names = set.iter().map(|&(role, index)| SymbolRef::new(b.name(definition.fields(role)[index].name())));
        let names: Vec<SymbolRef> = names.collect();
        SameType::builder(b).fields(names).build();
    }
    let parts = [
        (definition.check.is_some(), "its verifier"),
        (definition.infer.is_some(), "the rule for its result's type"),
        (definition.syntax().is_none(), "its syntax"),
        (!definition.interfaces.is_empty(), "its interfaces"),
        (definition.patterns.is_some(), "its patterns"),
    ];
    parts.into_iter().filter(|&(has, _)| has).for_each(|(_, part)| left_out(b, part));
    let syntax = definition.syntax().filter(|_| {
        misfits == 0
            && definition.directives.is_none()
            && definition.paired_types.is_empty()
            && definition.format().check_results(definition).is_ok()
    });
    definer.syntax.set(b, syntax.map(str::to_owned));
}

fn field(b: &mut Builder<'_>, op: &OpDef, role: Role, field: &FieldDef) -> FitsFormat {
    let (name, doc, arity) = (field.name(), field.doc(), field.arity());
    match field.content() {
        Content::Typed(rule) => {
            let (types, families, fits) = type_sets(b, name, &rule);
            if role == Role::Result {
                ResultField::builder(b, name).arity(arity).types(types).families(families).doc(doc).build();
            } else {
                let operand = OperandField::builder(b, name).incoming(op.is_phi()).types(types).families(families);
                operand.arity(if op.is_phi() { Arity::One } else { arity }).doc(doc).build();
            }
            return fits;
        }
        Content::Constant(_) if role == Role::Attribute => return attribute(b, field),
        Content::Constant(kind) => {
            let (wrappers, kind, target) = unwrap(b, name, kind);
            let is_bare = wrappers.is_empty();
            let constant = ConstantField::builder(b, name, if is_bare { kind } else { Kind::Any }).arity(arity);
            constant.maybe_target(target.filter(|_| is_bare)).doc(doc).build();
            return is_bare;
        }
        Content::Region(kind) => {
            _ = RegionField::builder(b, name).kind(kind).variadic(arity.is_list()).doc(doc).build()
        }
        Content::Block { arguments, sizes } => {
            let group = arguments.filter(|_| sizes.is_none());
            let group = group.map(|group| SymbolRef::new(b.name(op.fields(Role::Operand)[group].name())));
            SuccessorField::builder(b, name).variadic(arity.is_list()).maybe_arguments(group).doc(doc).build();
        }
    }
    true
}

fn type_sets(b: &mut Builder<'_>, field: &str, rule: &TypeRule) -> (Vec<Type>, Vec<String>, FitsFormat) {
    let (mut types, mut families) = (Vec::new(), Vec::new());
    let mut is_whole = !rule.sets().is_empty() || rule.is_fixed();
    let mut add = |ty: Type| match ty.kind(b) {
        TypeKind::Dialect(definition, parameters) => {
            is_whole &= parameters.is_empty();
            Some(definition.name().to_owned())
        }
        _ => {
            types.push(ty);
            None
        }
    };
    for set in rule.sets() {
        families.extend(match set {
            TypeSet::All => None,
            TypeSet::Integers => Some(INTEGERS.to_owned()),
            TypeSet::Floats => Some(FLOATS.to_owned()),
            TypeSet::Family(definition) => Some(definition.get().name().to_owned()),
            TypeSet::One(ty) => add(ty(b)),
        });
    }
    families.extend(rule.only(b).filter(|_| rule.sets().is_empty()).and_then(add));
    if !is_whole {
        left_out(b, format_args!("that `{field}` must be {}", rule.description()));
    }
    (types, families, is_whole || !rule.is_fixed())
}

/// A kind's wrappers, what they hold, and the definition that it names.
fn unwrap(b: &mut Builder<'_>, field: &str, mut kind: &ValueKind) -> (Vec<Wrapper>, Kind, Option<String>) {
    let mut wrappers = Vec::new();
    while let ValueKind::Optional(inner) | ValueKind::List(inner) = kind {
        wrappers.push(if matches!(kind, ValueKind::List(_)) { Wrapper::List } else { Wrapper::Optional });
        kind = inner;
    }
    let covers = |plain: &ValueKind| match (plain, kind) {
        (ValueKind::Int { min, max }, ValueKind::Int { min: low, max: high }) => min <= low && high <= max,
        _ => std::mem::discriminant(plain) == std::mem::discriminant(kind),
    };
    match kind {
        ValueKind::Symbol(Some(target)) => (wrappers, Kind::Symbol, Some(target.get().name().to_owned())),
        ValueKind::Dialect(target) => (wrappers, Kind::Dialect, Some(target.get().name().to_owned())),
        _ => {
            let (word, plain) = PLAIN_KINDS.into_iter().find(|(_, plain)| covers(plain)).unwrap_or(PLAIN_KINDS[0]);
            if plain.to_string() != kind.to_string() {
                left_out(b, format_args!("that `{field}` must be {kind}"));
            }
            (wrappers, word, None)
        }
    }
}

fn attribute(b: &mut Builder<'_>, field: &FieldDef) -> FitsFormat {
    let (wrappers, kind, target) = unwrap(b, field.name(), field.value_kind().unwrap_or(&ValueKind::Any));
    let stated = field.stated_default(b);
    let default = stated.and_then(|default| match default.kind(b) {
        AttributeKind::Case(definition, index) => Some(b.name(definition.cases()[index]).to_attribute(b)),
        _ => Some(default).filter(|&default| is_builtin(b, default)),
    });
    let definer = AttributeField::builder(b, field.key(), kind).wrappers(wrappers).maybe_target(target);
    definer.maybe_default(default).doc(field.doc()).build();
    if stated.is_some() != default.is_some() {
        left_out(b, format_args!("the default of `{}`", field.name()));
    }
    stated.is_some() == default.is_some()
        && field.key() == field.name()
        && (kind != Kind::Any
            || matches!(field.value_kind().map(ValueKind::without_option), Some(ValueKind::Any | ValueKind::List(_))))
}

/// Whether the constant can be read before any dialect is loaded.
fn is_builtin(context: &Context, constant: Attribute) -> bool {
    let is_plain = |ty: Type| !matches!(ty.kind(context), TypeKind::Dialect(..) | TypeKind::Function { .. });
    is_plain(constant.ty(context))
        && match constant.kind(context) {
            AttributeKind::Case(..) | AttributeKind::Dialect(..) | AttributeKind::Symbol(..) => false,
            AttributeKind::Type(ty) => is_plain(ty),
            _ => constant.children(context).all(|child| is_builtin(context, child)),
        }
}
