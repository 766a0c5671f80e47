//! From `define_dialect` ops to definitions. This checks all that the derives check at compile time.

use std::sync::OnceLock;

use hashbrown::{HashMap, HashSet};
use irloom_format::{self as language, Place};

use super::ops::*;
use crate::core::definition::{Arity, Content, FieldDef, Format, Link, OpDef, ParamDef, Role, ValueKind};
use crate::core::fields::*;
use crate::core::*;
use crate::ensure;

/// Handles to fields count in a byte.
const MAX_FIELDS: usize = u8::MAX as usize;

pub(super) type Loaded<T> = Result<T, Diagnostic>;

pub(super) fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

/// The definitions of one sort that are being loaded, by full name. Each is filled in once it is checked.
pub(super) struct Pending<T: 'static>(HashMap<String, (Op, &'static OnceLock<T>)>);

impl<T: Send + Sync> Pending<T> {
    /// The way to a definition that is being loaded, or else to the one that the registry has.
    pub(super) fn link(&self, sort: &str, name: &str, known: Option<&'static T>) -> Loaded<Link<T>> {
        match (self.0.get(name), known) {
            (Some(&(_, cell)), _) => Ok(Link::new(leak(move || cell.get().expect("a loaded dialect is whole")))),
            (None, Some(known)) => Ok(Link::new(leak(move || known))),
            (None, None) => {
                let mut names: Vec<_> = self.0.keys().map(String::as_str).collect();
                names.sort_unstable();
                let with_prefix =
                    names.iter().copied().find(|full| full.split_once('.').is_some_and(|(_, own)| own == name));
                let near = with_prefix.or_else(|| crate::core::did_you_mean(name, names));
                let hint = near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
                Err(format!("there is no {sort} `{name}`{hint}").into())
            }
        }
    }

    /// The op that defines this name, if it is being loaded.
    pub(super) fn definer(&self, name: &str) -> Option<Op> {
        self.0.get(name).map(|&(op, _)| op)
    }

    fn declare(&mut self, ir: &Ir, name: String, op: Op) -> Loaded<()> {
        match self.0.insert(name.clone(), (op, leak(OnceLock::new()))) {
            Some((first, _)) => Err(Diagnostic::from(format!("`{name}` is defined twice"))
                .with_note(first.location(ir), "it is first defined here")),
            None => Ok(()),
        }
    }

    fn define(&self, name: &str, definition: T) -> &'static T {
        self.0[name].1.get_or_init(|| definition)
    }
}

pub(super) struct Loader<'a> {
    pub(super) ir: &'a Ir,
    pub(super) registry: &'a Registry,
    pub(super) ops: Pending<OpDef>,
    pub(super) types: Pending<ParamDef>,
    pub(super) attributes: Pending<ParamDef>,
}

impl Registry {
    /// Adds the dialects that the `define_dialect` ops in the root of `ir` define.
    ///
    /// They may name each other's members, and those of this registry. Like compiled definitions, they stay in
    /// memory until the program ends.
    ///
    /// ```
    /// use irloom::{Context, Ir, Registry};
    ///
    /// let text = r#"
    /// define_dialect @lamp {
    ///   define_op @dim syntax "to $level" {
    ///     attribute @level : u8
    ///   }
    /// }"#;
    /// let definitions = Ir::parse(&Context::new(Registry::new()), text)?;
    /// let context = Context::new(Registry::new().with_definitions(&definitions)?);
    /// assert!(Ir::parse(&context, "lamp.dim to 40").is_ok());
    /// assert!(Ir::parse(&context, "lamp.dim to 400").is_err());
    /// # Ok::<(), irloom::Diagnostics>(())
    /// ```
    ///
    /// # Errors
    /// With the place of each faulty definition, and if `ir` defines no dialect.
    pub fn with_definitions(self, ir: &Ir) -> Result<Self, Diagnostics> {
        ir.verify()?;
        let (ops, types, attributes) = (Pending(HashMap::new()), Pending(HashMap::new()), Pending(HashMap::new()));
        let mut loader = Loader { ir, registry: &self, ops, types, attributes };
        let top = ir.root().regions(ir).flat_map(|region| region.ops(ir));
        let dialects: Vec<DefineDialect> = only(ir, top, "a `define_dialect`")?;
        if dialects.is_empty() {
            return Err(Diagnostic::error(ir.root().location(ir), "this file has no `define_dialect`").into());
        }
        let members = each(ir, &dialects, |&dialect| loader.declare(dialect))?;
        let load = |(dialect, members): (&DefineDialect, &Vec<Member>)| loader.dialect(*dialect, members);
        let loaded: Vec<Dialect> = dialects.iter().zip(&members).map(load).collect::<Result<_, _>>()?;
        each(ir, &members.concat(), |&member| loader.check_whole(member))?;
        Ok(loaded.into_iter().fold(self, Registry::with_dialect))
    }
}

/// Runs `work` on every op, and gathers the faults, each placed at its op unless it has a better place.
fn each<O: std::ops::Deref<Target = Op>, T>(
    ir: &Ir,
    ops: &[O],
    mut work: impl FnMut(&O) -> Loaded<T>,
) -> Result<Vec<T>, Diagnostics> {
    let mut faults = Diagnostics::new();
    let done = ops.iter().filter_map(|op| work(op).map_err(|fault| faults.push(fault.or_at(op.location(ir)))).ok());
    let done = done.collect();
    faults.into_result().map(|()| done)
}

/// The ops, all of which but comments must be a `T`.
fn only<T: crate::core::OpSet>(ir: &Ir, ops: impl Iterator<Item = Op>, wanted: &str) -> Loaded<Vec<T>> {
    let stranger = |op: Op| Diagnostic::error(op.location(ir), format!("expected {wanted}, not `{}`", op.name(ir)));
    ops.filter(|op| !op.is::<crate::core::builtin::Comment>(ir))
        .map(|op| op.cast(ir).ok_or_else(|| stranger(op)))
        .collect()
}

pub(super) fn own_name(ir: &Ir, op: Op) -> String {
    op.symbol_name(ir).map(|name| name.text(ir).into_owned()).unwrap_or_default()
}

fn full_name(ir: &Ir, member: Op) -> String {
    format!("{}.{}", member.parent(ir).map(|dialect| own_name(ir, dialect)).unwrap_or_default(), own_name(ir, member))
}

pub(super) fn check_word(word: &str) -> Loaded<()> {
    ensure!(language::is_word(word), "`{word}` is no name: use letters, digits and `_`, with no digit first");
    Ok(())
}

impl Loader<'_> {
    fn declare(&mut self, dialect: DefineDialect) -> Loaded<Vec<Member>> {
        let (ir, name) = (self.ir, own_name(self.ir, *dialect));
        check_word(&name)?;
        ensure!(
            self.registry.dialect(&name).is_none_or(|known| known.gives_way),
            "there already is a dialect `{name}`"
        );
        ensure!(
            dialect.parent_region(ir).is_some_and(|table| table.lookup(ir, dialect.name.get(ir)) == Some(*dialect)),
            "a `define_dialect` must stand in a `module`"
        );
        let members: Vec<Member> = only(ir, dialect.members.ops(ir), "the definition of an op, type or attribute")?;
        for &member in &members {
            let name = full_name(ir, *member);
            let declared = name.split('.').try_for_each(check_word).and_then(|()| match member {
                Member::DefineOp(op) => self.ops.declare(ir, name, *op),
                Member::DefineType(op) => self.types.declare(ir, name, *op),
                Member::DefineAttribute(op) => self.attributes.declare(ir, name, *op),
            });
            declared.map_err(|fault| fault.or_at(member.location(ir)))?;
        }
        Ok(members)
    }

    fn dialect(&self, definer: DefineDialect, members: &[Member]) -> Result<Dialect, Diagnostics> {
        let ir = self.ir;
        let mut dialect = Dialect::new(own_name(ir, *definer).leak(), definer.doc.get(ir).leak());
        // An op's format and defaults look into the types and attributes that they name.
        let (ops, others): (Vec<Member>, _) = members.iter().partition(|member| matches!(member, Member::DefineOp(_)));
        each(ir, &[others, ops].concat(), |&member| {
            let name = full_name(ir, *member).leak();
            match member {
                Member::DefineOp(op) => dialect.ops.push(self.ops.define(name, self.op(name, op)?)),
                Member::DefineType(DefineType { syntax, doc, parameters, .. }) => {
                    let definition = self.parametric(name, doc.get(ir), syntax.get(ir), parameters)?;
                    dialect.types.push(self.types.define(name, definition));
                }
                Member::DefineAttribute(DefineAttribute { cases, syntax, doc, parameters, .. }) => {
                    let definition = self.parametric(name, doc.get(ir), syntax.get(ir), parameters)?;
                    dialect.attributes.push(self.attributes.define(name, with_cases(definition, cases.get(ir))?));
                }
            }
            Ok(())
        })?;
        Ok(dialect)
    }

    fn parametric(
        &self,
        name: &'static str,
        doc: String,
        syntax: Option<String>,
        table: SymbolTable,
    ) -> Loaded<ParamDef> {
        let definers: Vec<AttributeField> = only(self.ir, table.ops(self.ir), "an `attribute`")?;
        let mut parameters = Vec::new();
        for &definer in &definers {
            let (_, field) = self.field(Field::AttributeField(definer), &[])?;
            if matches!(field.value_kind(), Some(ValueKind::Flag | ValueKind::SymbolName)) {
                return Err(Diagnostic::error(definer.location(self.ir), "only an op can hold this kind"));
            }
            parameters.push(field);
        }
        ensure!(parameters.len() <= MAX_FIELDS, "it has more than {MAX_FIELDS} parameters");
        let syntax = syntax.unwrap_or_else(|| Format::default_for_parameters(&parameters));
        // No Rust code can say which constants go with it, so all do.
        Ok(ParamDef::new(name, doc.leak(), parameters.leak(), syntax.leak()).with_constants(|_, _| true))
    }

    fn op(&self, name: &'static str, definer: DefineOp) -> Loaded<OpDef> {
        let ir = self.ir;
        let (sets, others): (Vec<Op>, Vec<Op>) = definer.fields.ops(ir).partition(|op| op.is::<SameType>(ir));
        let definers: Vec<Field> = only(ir, others.into_iter(), "a field or `same_type`")?;
        let (mut fields, mut places) = (<[Vec<FieldDef>; 5]>::default(), HashMap::new());
        for &definer in &definers {
            let (role, field) = self.field(definer, &definers)?;
            let siblings = &mut fields[role as usize];
            check_beside(role, &field, siblings).map_err(|fault| fault.or_at(definer.location(ir)))?;
            places.insert(field.name(), (role, siblings.len()));
            siblings.push(field);
        }
        let fields = fields.map(|list| &*list.leak());
        let same_type = |set: &Op| {
            let member = |reference: SymbolRef| {
                let name = reference.name().text(ir);
                let typed =
                    places.get(&*name).filter(|&&(role, index)| fields[role as usize][index].type_rule().is_some());
                let fault = || Diagnostic::error(set.location(ir), format!("`{name}` is no typed operand or result"));
                typed.copied().ok_or_else(fault)
            };
            let members: Loaded<Vec<_>> = SameType::from_op(*set).fields.get(ir).into_iter().map(member).collect();
            Ok(&*members?.leak())
        };
        let same_types = &*sets.iter().map(same_type).collect::<Loaded<Vec<_>>>()?.leak();
        let parents =
            definer.parents.get(ir).into_iter().map(|name| self.ops.link("op", &name, self.registry.op(&name)));
        let parents = parents.collect::<Loaded<Vec<_>>>()?.leak();
        let is_phi = definers.iter().any(|field| matches!(field, Field::OperandField(field) if field.incoming.get(ir)));
        let syntax = definer.syntax.get(ir).unwrap_or_else(|| Format::default_for_op(fields, same_types, is_phi));

        let mut op = OpDef::new(name, definer.doc.get(ir).leak(), fields, syntax.leak());
        op = definer.traits.get(ir).into_iter().fold(op, OpDef::with_trait);
        op = op.with_same_types(same_types).with_parents(parents);
        op.symbol = op.fields(Role::Attribute).iter().position(is_symbol_name);
        ensure!(
            op.fields(Role::Successor).is_empty() || op.has(Trait::Terminator),
            "an op with successors ends its block; add `is terminator`"
        );
        ensure!(
            op.symbol.is_none_or(|own| places.get("sym_name").is_none_or(|&place| place == (Role::Attribute, own))),
            "a symbol's name is kept as `sym_name`, so no other field can be called that"
        );
        if is_phi {
            let has_one_result = matches!(op.fields(Role::Result), [only] if only.arity() == Arity::One);
            ensure!(
                has_one_result && op.fields(Role::Operand).len() == 1 && op.fields(Role::Successor).is_empty(),
                "a phi has one result, and no operands or successors beside its incoming pairs"
            );
            op = op.with_incoming();
        }
        Ok(op)
    }

    /// What can be checked only once every definition exists.
    fn check_whole(&self, member: Member) -> Loaded<()> {
        let (ir, name) = (self.ir, full_name(self.ir, *member));
        let (syntax, fields, checked): (_, Vec<&FieldDef>, _) = match member {
            Member::DefineOp(_) => {
                let op = self.ops.link("op", &name, None)?.get();
                let syntax = op.syntax().unwrap_or_default();
                let checked = Format::of_op(op, syntax).and_then(|format| format.check_results(op));
                let has_directives = checked.is_ok() && language::directives(&op.format().pieces).next().is_some();
                ensure!(!has_directives, "a directive is Rust code, which a loaded dialect cannot have");
                (syntax, op.all_fields().map(|(_, _, field)| field).collect(), checked)
            }
            _ => {
                let pending = if member.is::<DefineType>(ir) { &self.types } else { &self.attributes };
                let own = pending.link("definition", &name, None)?.get();
                (
                    own.syntax(),
                    own.parameters().iter().collect(),
                    Format::of_parameters(own.parameters(), own.syntax()).map(drop),
                )
            }
        };
        let place_of =
            |field: &FieldDef| member.region(ir, 0).lookup(ir, ir.name(field.name())).unwrap_or(*member).location(ir);
        for field in &fields {
            if let Some(default) = field.default_value(ir) {
                let help = "give a float or decimal its type, as in `0.5 : decimal`";
                field.admit(ir, default).map_err(|fault| {
                    Diagnostic::error(place_of(field), format!("the default of {fault}")).with_help(help)
                })?;
            }
        }
        checked.map_err(|fault| match fault.place {
            Place::Field(index) => Diagnostic::error(place_of(fields[index]), fault.message),
            Place::Text(_) => fault.with_excerpt(syntax).into(),
        })
    }
}

fn is_symbol_name(field: &FieldDef) -> bool {
    matches!(field.content(), Content::Constant(ValueKind::SymbolName))
}

fn check_beside(role: Role, field: &FieldDef, siblings: &[FieldDef]) -> Loaded<()> {
    let varies = |field: &FieldDef| field.arity() != Arity::One;
    ensure!(siblings.len() < MAX_FIELDS, "an op has at most {MAX_FIELDS} fields of one sort");
    ensure!(!is_symbol_name(field) || !siblings.iter().any(is_symbol_name), "an op has at most one `symbol_name`");
    ensure!(
        !(matches!(role, Role::Result | Role::Successor) && varies(field) && siblings.iter().any(varies)),
        "only one group of results, and one of successors, may vary in size; merge the two"
    );
    Ok(())
}

fn with_cases(definition: ParamDef, cases: Vec<String>) -> Loaded<ParamDef> {
    ensure!(cases.is_empty() || definition.parameters().is_empty(), "an enum has cases, and no parameters");
    let (cases, mut seen) = (&*Vec::from_iter(cases.into_iter().map(|case| &*case.leak())).leak(), HashSet::new());
    for case in cases {
        check_word(case)?;
        ensure!(seen.insert(case), "the case `{case}` is listed twice");
    }
    Ok(definition.with_cases(cases))
}
