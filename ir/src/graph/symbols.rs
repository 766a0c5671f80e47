//! Symbol tables: an index from region and name to op, kept right by every edit.

use super::attributes::{FIELD, OP_NAME};
use super::{Block, Ir, Item, Op, Region};
use crate::definition::{OpDef, RegionKind, Role, ValueKind};
use crate::{AttrValue, Attribute, AttributeKind, Name};

impl Ir {
    #[inline]
    fn symbol_key(&self, op: Op) -> Option<(u32, Name)> {
        let region = self.blocks.get(self.ops[op.index as usize].block as usize)?.region;
        (self.regions.get(region as usize)?.kind == RegionKind::SymbolTable)
            .then(|| Some((region, op.symbol_name(self)?)))?
    }

    #[inline]
    pub(super) fn index_symbol(&mut self, op: Op) {
        if let Some(key) = self.symbol_key(op) {
            self.symbols.entry(key).or_default().push(op.index);
        }
    }

    #[inline]
    pub(super) fn unindex_symbol(&mut self, op: Op) {
        if let Some(hashbrown::hash_map::Entry::Occupied(mut entry)) =
            self.symbol_key(op).map(|key| self.symbols.entry(key))
        {
            entry.get_mut().retain(|index| *index != op.index);
            if entry.get().is_empty() {
                entry.remove();
            }
        }
    }

    pub(super) fn reindex_symbols(&mut self, block: Block, update: fn(&mut Ir, Op)) {
        if block.region(self).is_some_and(|region| region.kind(self) == RegionKind::SymbolTable) {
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
        ir.region_data(self);
        ir.op(*ir.symbols.get(&(self.index, name))?.first()?)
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
        let outermost = self.parent(ir).is_none().then_some(self);
        self.ancestors(ir).chain(outermost).find_map(|scope| scope.member(ir, name, kind))
    }

    /// [`Op::find_symbol`], which also works in a local pass.
    ///
    /// Such a pass edits a copy of one function. The other symbols are then found in the whole IR, as it
    /// was before the pass: read the op through the IR that is returned with it.
    #[track_caller]
    pub fn resolve_symbol(self, ir: &Ir, name: Name) -> Option<(&Ir, Op)> {
        let outside =
            || ir.outer.as_ref().and_then(|(outer, original)| Some((&**outer, original.find_symbol(outer, name)?)));
        self.find_symbol(ir, name).map(|found| (ir, found)).or_else(outside)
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
    /// constant, and the kind of op that its field says it must find.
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
                && constant.is_interned()
            {
                let fields = definition.fields(Role::Operand).iter().enumerate();
                let mut kinds = fields.filter_map(|(group, field)| {
                    field.value_kind().filter(|_| self.group(ir, Role::Operand, group).contains(&index))
                });
                visit(Place::Operand(index), constant, kinds.next());
            }
        }
        for entry in self.entries(ir).iter().filter(|entry| entry.key != OP_NAME && entry.value.is_interned()) {
            let field =
                entry.key.checked_sub(FIELD).and_then(|index| definition.fields(Role::Attribute).get(index as usize));
            visit(Place::Entry(entry.key), entry.value, field.and_then(|field| field.value_kind()));
        }
    }

    /// Renames a symbol, and every reference that finds it. This visits all of the outermost op around it.
    ///
    /// # Errors
    /// If the op is no symbol, or its table already has that name. Nothing is changed then.
    #[track_caller]
    pub fn rename_symbol(self, ir: &mut Ir, name: Name) -> Result<(), String> {
        let old = self.symbol_name(ir).ok_or_else(|| format!("`{}` is no symbol", self.name(ir)))?;
        let rival = self.parent_region(ir).and_then(|table| table.lookup(ir, name));
        crate::ensure!(rival.is_none_or(|rival| rival == self), "`@{}` is already defined", name.text(ir));
        let mut changes = Vec::new();
        for user in self.ancestors(ir).last().unwrap_or(self).walk(ir) {
            let mut rename = |reference: Attribute, kind| {
                let AttributeKind::Symbol(first, nested) = reference.kind(ir) else { return reference };
                if first != old && !nested.contains(&old) {
                    return reference;
                }
                let mut path = [&[first], nested].concat();
                let mut found = user.find_symbol_of(ir, first, kind);
                for (position, part) in path.iter_mut().enumerate() {
                    *part = if found == Some(self) { name } else { *part };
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
                Place::Operand(index) => user.set_operand(ir, index, constant),
                Place::Entry(key) => user.set_entry(ir, key, Some(constant)),
            }
        }
        let name = name.to_attribute(ir);
        self.set_attribute(ir, Name::SYM_NAME, name);
        Ok(())
    }
}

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
    let children = constant.children(ir).enumerate().filter(|(_, child)| child.is_interned());
    let changed = |(position, child)| {
        Some((position, rewrite_references(ir, child, child_kind(position), replace))).filter(|new| new.1 != child)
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
