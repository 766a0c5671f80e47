//! Symbol tables: an index from region and name to op, kept right by every edit.

use hashbrown::{HashMap, HashSet};

use super::storage::{FIELD, OP_NAME};
use super::{Block, Ir, Item, Op, Region};
use crate::core::definition::{OpDef, RegionKind, Role, ValueKind};
use crate::core::{AttrValue, Attribute, AttributeKind, Diagnostic, Name};

impl Ir {
    /// The symbol table that holds `op`.
    #[inline]
    fn table_around(&self, op: Op) -> Option<u32> {
        let region = self.blocks.get(self.ops[op.index].block)?.region;
        self.is_symbol_table(region).then_some(region)
    }

    #[inline]
    pub(super) fn is_symbol_table(&self, region: u32) -> bool {
        self.regions.get(region).is_some_and(|data| data.kind == RegionKind::SymbolTable)
    }

    #[inline]
    pub(super) fn index_symbol(&mut self, op: Op) {
        if let Some(table) = self.table_around(op)
            && let Some(name) = op.symbol_name(self)
        {
            self.regions[table].symbols.get_or_insert_default().entry(name).or_default().push(op.index);
        }
    }

    #[inline]
    pub(super) fn unindex_symbol(&mut self, op: Op) {
        if self.table_around(op).is_some() {
            self.unindex_symbol_as(op, op.symbol_name(self));
        }
    }

    pub(super) fn unindex_symbol_as(&mut self, op: Op, name: Option<Name>) {
        if let Some((table, name)) = self.table_around(op).zip(name)
            && let Some(symbols) = &mut self.regions[table].symbols
            && let Some(ops) = symbols.get_mut(&name)
        {
            ops.retain(|index| *index != op.index);
            if ops.is_empty() {
                symbols.remove(&name);
            }
        }
    }

    pub(super) fn reindex_symbols(&mut self, block: Block, update: fn(&mut Ir, Op)) {
        if block.parent_region(self).is_some_and(|region| region.kind(self) == RegionKind::SymbolTable) {
            let mut cursor = block.cursor(self);
            while let Some(op) = cursor.next(self) {
                update(self, op);
            }
        }
    }
}

impl Region {
    /// The symbol with this name, in constant time. A region that is no symbol table has none.
    #[track_caller]
    pub fn lookup(self, ir: &Ir, name: Name) -> Option<Op> {
        ir.op(*ir.region_data(self).symbols.as_ref()?.get(&name)?.first()?)
    }
}

impl Op {
    /// The name that it defines. An unregistered op's is its `sym_name`, as in MLIR.
    #[track_caller]
    pub fn symbol_name(self, ir: &Ir) -> Option<Name> {
        let name = match self.definition(ir) {
            Some(definition) => match definition.symbol {
                Some(index) => self.stored_field_attribute(ir, index),
                None => self.attribute(ir, Name::SYM_NAME),
            },
            None => self.attribute(ir, Name::SYM_NAME),
        };
        name?.get(ir)
    }

    /// The nearest symbol with this name, in the symbol tables of the ops around this one.
    #[track_caller]
    pub fn find_symbol(self, ir: &Ir, name: Name) -> Option<Op> {
        self.find_symbol_of(ir, name, None)
    }

    pub(crate) fn find_symbol_of(self, ir: &Ir, name: Name, kind: Option<&'static OpDef>) -> Option<Op> {
        let mut scope = self.parent(ir).unwrap_or(self);
        loop {
            match scope.member(ir, name, kind) {
                None => scope = scope.parent(ir)?,
                found => return found,
            }
        }
    }

    /// [`Op::find_symbol`], with the IR through which to read the symbol.
    #[track_caller]
    pub fn resolve_symbol(self, ir: &Ir, name: Name) -> Option<(&Ir, Op)> {
        Some((ir, self.find_symbol(ir, name)?))
    }

    /// Whether any of its constants is of a kind that can hold a symbol reference.
    #[inline]
    #[track_caller]
    pub(crate) fn may_refer_to_symbols(self, ir: &Ir) -> bool {
        let data = ir.op_data(self);
        let mut constants = ir.slots.run(data.operands).iter().filter_map(|slot| ir.decode(slot.target).as_constant());
        constants.any(|constant| constant.has_symbols(ir))
            || ir
                .attributes
                .run(data.attributes)
                .iter()
                .any(|entry| entry.key != OP_NAME && entry.value.has_symbols(ir))
    }

    /// Calls `report` with each reference in the op's fields that finds nothing, and the kind that it wants.
    pub(crate) fn for_each_broken_reference(self, ir: &Ir, mut report: impl FnMut(Attribute, Option<&'static OpDef>)) {
        let mut check = |reference: Attribute, kind| {
            if let AttributeKind::Symbol(first, nested) = reference.kind(ir)
                && self
                    .find_symbol_of(ir, first, kind)
                    .and_then(|found| nested.iter().try_fold(found, |scope, &name| scope.member(ir, name, None)))
                    .is_none()
            {
                report(reference, kind);
            }
            reference
        };
        self.for_each_constant(ir, |place, constant, kind| {
            if !matches!(place, Place::Entry(key) if key < FIELD) {
                rewrite_references(ir, constant, kind, &mut check);
            }
        });
    }

    pub(crate) fn member(self, ir: &Ir, name: Name, kind: Option<&'static OpDef>) -> Option<Op> {
        self.regions(ir)
            .filter_map(|table| table.lookup(ir, name))
            .find(|found| kind.is_none() || found.definition(ir) == kind)
    }

    /// Calls `visit` with each symbol reference in the op's operands and attributes, at any depth: the
    /// constant, and the kind of op that its field says it must find. A large part that repeats is visited once.
    #[track_caller]
    pub fn for_each_symbol_reference(self, ir: &Ir, mut visit: impl FnMut(Attribute, Option<&'static OpDef>)) {
        self.for_each_constant(ir, |_, constant, kind| {
            rewrite_references(ir, constant, kind, &mut |reference, target| {
                visit(reference, target);
                reference
            });
        });
    }

    fn for_each_constant(self, ir: &Ir, mut visit: impl FnMut(Place, Attribute, Option<&'static ValueKind>)) {
        let definition = ir.op_data(self).definition;
        for (index, item) in self.operands(ir).enumerate() {
            if let Item::Constant(constant) = item
                && constant.has_symbols(ir)
            {
                let fields = if definition.has_constant_operands { definition.fields(Role::Operand) } else { &[] };
                let mut kinds = fields.iter().enumerate().filter_map(|(group, field)| {
                    field.value_kind().filter(|_| self.group(ir, Role::Operand, group).contains(&index))
                });
                visit(Place::Operand(index), constant, kinds.next());
            }
        }
        for entry in self.entries(ir).iter().filter(|entry| entry.key != OP_NAME && entry.value.has_symbols(ir)) {
            let field =
                entry.key.checked_sub(FIELD).and_then(|index| definition.fields(Role::Attribute).get(index as usize));
            visit(Place::Entry(entry.key), entry.value, field.and_then(|field| field.value_kind()));
        }
    }

    /// Renames a symbol, and every reference that finds it. This visits all of the outermost op around it, so use
    /// [`Ir::rename_symbols`] for many.
    ///
    /// # Errors
    /// If the op is no symbol, or its table already has that name. Nothing is changed then.
    #[track_caller]
    pub fn rename_symbol(self, ir: &mut Ir, name: Name) -> Result<(), Diagnostic> {
        ir.rename_symbols(&[(self, name)])
    }
}

impl Ir {
    /// Gives each symbol its new name, and updates every reference, in one visit of the outermost ops around them.
    ///
    /// # Errors
    /// If an op is no symbol, or a table would have a name twice. Nothing is changed then.
    #[track_caller]
    pub fn rename_symbols(&mut self, renamings: &[(Op, Name)]) -> Result<(), Diagnostic> {
        let (ir, new_names): (&Ir, HashMap<Op, Name>) = (self, renamings.iter().copied().collect());
        let (mut old_names, mut claims, mut roots) = (HashSet::new(), HashMap::new(), Vec::new());
        for &(symbol, name) in renamings {
            old_names.insert(symbol.symbol_name(ir).ok_or_else(|| format!("`{}` is no symbol", symbol.name(ir)))?);
            if let Some(table) = symbol.parent_region(ir) {
                let stays = table.lookup(ir, name).is_some_and(|rival| !new_names.contains_key(&rival));
                let is_claimed = *claims.entry((table, name)).or_insert(symbol) != symbol;
                crate::ensure!(!stays && !is_claimed, "`@{}` is already defined", name.text(ir));
            }
            roots.extend(Some(symbol.ancestors(ir).last().unwrap_or(symbol)).filter(|root| !roots.contains(root)));
        }
        let mut changes = Vec::new();
        for user in roots.into_iter().flat_map(|root| root.walk(ir)) {
            let mut rename = |reference: Attribute, kind| {
                let AttributeKind::Symbol(first, nested) = reference.kind(ir) else { return reference };
                if ![first].iter().chain(nested).any(|part| old_names.contains(part)) {
                    return reference;
                }
                let mut path = [&[first], nested].concat();
                let mut found = user.find_symbol_of(ir, first, kind);
                for (position, part) in path.iter_mut().enumerate() {
                    *part = found.and_then(|symbol| new_names.get(&symbol).copied()).unwrap_or(*part);
                    found = found.zip(nested.get(position)).and_then(|(scope, &next)| scope.member(ir, next, None));
                }
                Attribute::new(ir, AttributeKind::Symbol(path[0], &path[1..]), reference.ty(ir))
            };
            user.for_each_constant(ir, |place, constant, kind| {
                changes.extend(
                    Some(rewrite_references(ir, constant, kind, &mut rename))
                        .filter(|&new| new != constant)
                        .map(|new| (user, place, new)),
                );
            });
        }
        for (user, place, constant) in changes {
            match place {
                Place::Operand(index) => user.set_operand(self, index, constant),
                Place::Entry(key) => user.set_entry(self, key, Some(constant)),
            }
        }
        for &(symbol, name) in renamings {
            let name = name.to_attribute(self);
            symbol.set_attribute(self, Name::SYM_NAME, name);
        }
        Ok(())
    }
}

/// What large constants, each of a kind, have become.
type Rewritten = HashMap<(Attribute, Option<*const ValueKind>), Attribute>;

#[derive(Clone, Copy)]
enum Place {
    Operand(usize),
    Entry(u32),
}

/// `constant` with each symbol reference in it replaced. `kind` says what its field wants.
fn rewrite_references(
    ir: &Ir,
    constant: Attribute,
    kind: Option<&'static ValueKind>,
    replace: &mut dyn FnMut(Attribute, Option<&'static OpDef>) -> Attribute,
) -> Attribute {
    rewrite_shared(ir, constant, kind, replace, &mut None)
}

/// `done` remembers the large parts, which aliases may repeat exponentially often.
fn rewrite_shared(
    ir: &Ir,
    constant: Attribute,
    kind: Option<&'static ValueKind>,
    replace: &mut dyn FnMut(Attribute, Option<&'static OpDef>) -> Attribute,
    done: &mut Option<Rewritten>,
) -> Attribute {
    const LARGE: u32 = 64;
    let kind = kind.map(ValueKind::without_option);
    let own = constant.kind(ir);
    if let AttributeKind::Symbol(..) = own {
        return replace(
            constant,
            if let Some(ValueKind::Symbol(Some(target))) = kind { Some(target.get()) } else { None },
        );
    }
    let child_kind = |position: usize| match (own, kind) {
        (AttributeKind::Dialect(definition, _), _) => definition.parameters().get(position)?.value_kind(),
        (_, Some(ValueKind::List(element))) => Some(*element),
        _ => None,
    };
    let children = constant.children(ir).enumerate().filter(|(_, child)| child.has_symbols(ir));
    let changed = |(position, child): (usize, Attribute)| {
        let (kind, is_large) = (child_kind(position), child.extent(ir).parts > LARGE);
        let key = (child, kind.map(std::ptr::from_ref));
        let known = done.as_ref().and_then(|done| done.get(&key).copied());
        let new = known.unwrap_or_else(|| rewrite_shared(ir, child, kind, replace, done));
        if is_large {
            done.get_or_insert_default().insert(key, new);
        }
        (new != child).then_some((position, new))
    };
    let mut changes = children.filter_map(changed).collect::<Vec<_>>().into_iter().peekable();
    if changes.peek().is_none() {
        return constant;
    }
    let mut positions = 0..;
    constant.map_children(ir, |child| {
        let position = positions.next();
        changes.next_if(|change| Some(change.0) == position).map_or(child, |change| change.1)
    })
}
