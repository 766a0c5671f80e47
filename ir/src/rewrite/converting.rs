//! What a [`Rewriter`] offers to the patterns of a conversion: converted types, items and blocks.

use std::ops::Range;

use super::Rewriter;
use super::casts::cast;
use super::types::Types;
use crate::core::builtin::{I32Array, Phi};
use crate::core::definition::{Content, Role};
use crate::core::{AttrValue, Block, Builder, InsertPoint, Item, Op, Region, Type, Value};

impl Rewriter<'_> {
    /// What `ty` becomes in the running [`Conversion`](super::Conversion); outside one, itself.
    ///
    /// A type that is split is given back as it is: ask [`Rewriter::converted_types`].
    pub fn converted_type(&self, ty: Type) -> Type {
        self.conversion.map_or(ty, |conversion| conversion.converted_type(self, ty))
    }

    /// What these types become, in one list. A type that is [split](super::Conversion::with_split_types) gives its parts.
    pub fn converted_types(&self, types: impl IntoIterator<Item = Type>) -> Vec<Type> {
        types.into_iter().flat_map(|ty| self.parts_of(ty)).collect()
    }

    pub(super) fn parts_of(&self, ty: Type) -> Types {
        self.conversion.map_or_else(|| Types::from_slice(&[ty]), |conversion| conversion.converted_types(self, ty))
    }

    /// `item` with its converted type. The cast that this may insert goes once the item's own op is converted.
    ///
    /// An item whose type is split is given back as it is: ask [`Rewriter::converted_parts`].
    pub fn converted(&mut self, item: Item) -> Item {
        if self.parts_of(item.ty(self)).len() == 1 { self.converted_parts(item)[0] } else { item }
    }

    /// One item for each type that the type of `item` becomes.
    #[track_caller]
    pub fn converted_parts(&mut self, item: Item) -> Vec<Item> {
        self.parts_at(item, self.point())
    }

    /// The [parts](Rewriter::converted_parts) of each of the root's operands, in one list.
    #[track_caller]
    pub fn converted_operands(&mut self) -> Vec<Item> {
        Vec::from_iter(self.root().operands(self)).into_iter().flat_map(|item| self.converted_parts(item)).collect()
    }

    #[track_caller]
    fn parts_at(&mut self, item: Item, point: InsertPoint) -> Vec<Item> {
        let Some(conversion) = self.conversion else { return vec![item] };
        let (types, location) = (self.parts_of(item.ty(self)), self.location());
        let mut builder = Builder::new(self, point);
        builder.set_location(location);
        let Item::Constant(constant) = item else { return cast(&mut builder, &[item], &types) };
        match conversion.constant_ops.iter().find_map(|rule| rule(&mut builder, constant)) {
            Some(parts) if parts.len() == types.len() => {
                parts.into_iter().zip(types).map(|(part, ty)| part.or_typed(&builder, ty)).collect()
            }
            Some(parts) => panic!(
                "a rule of `with_constant_ops` gave {} items for `{}`, whose type becomes {}",
                parts.len(),
                constant.display(&builder),
                types.len()
            ),
            None if types.len() == 1 => vec![conversion.convert_constant(&builder, constant).into()],
            None => cast(&mut builder, &[item], &types),
        }
    }

    /// Moves the blocks of `from` to the end of `into`, converting their arguments and phis, and what is passed to those.
    #[track_caller]
    pub fn move_converted_blocks(&mut self, from: Region, into: Region) {
        for block in Vec::from_iter(from.blocks(self)) {
            block.move_to_end(self, into);
            self.convert_block(block);
        }
    }

    #[track_caller]
    pub(super) fn convert_block(&mut self, block: Block) {
        self.convert_arguments(block);
        for phi in Vec::from_iter(block.phis(self)) {
            self.convert_phi(phi, block);
        }
        for branch in Vec::from_iter(block.branches(self)) {
            if let Some(passed) = branch.op.successor_arguments(self, branch.index) {
                self.convert_operands(branch.op, passed);
            }
        }
    }

    fn convert_arguments(&mut self, block: Block) {
        let arguments = Vec::from_iter(block.arguments(self));
        if arguments.iter().all(|argument| self.parts_of(argument.ty(self)).len() == 1) {
            return arguments.into_iter().for_each(|argument| self.retype(argument, block.after_phis(self)));
        }
        for &old in &arguments {
            let (mut parts, location) = (Vec::new(), old.location(self));
            for ty in self.parts_of(old.ty(self)) {
                let part = block.add_argument(self, ty);
                part.set_argument_location(self, location);
                parts.push(part);
            }
            self.replace_by_parts(old, &parts, block.after_phis(self));
        }
        for index in (0..arguments.len()).rev() {
            block.erase_argument(self, index);
        }
    }

    fn convert_phi(&mut self, phi: Op, block: Block) {
        let old = phi.result(self, 0);
        let mut incoming = Vec::new();
        for (item, from) in Vec::from_iter(phi.incoming(self)) {
            let end = from.terminator(self).map_or(InsertPoint::End(from), InsertPoint::Before);
            incoming.push((self.parts_at(item, end), from));
        }
        let types = self.parts_of(old.ty(self));
        if types.len() == 1 {
            for (index, (parts, _)) in incoming.iter().enumerate() {
                phi.set_operand(self, index, parts[0]);
            }
            return self.retype(old, block.after_phis(self));
        }
        let mut parts = Vec::new();
        for (index, ty) in types.into_iter().enumerate() {
            let pairs = incoming.iter().map(|(parts, from)| (parts[index], *from));
            let part = Phi::builder(&mut Builder::before(self, phi), ty).incoming(pairs).build();
            parts.push(part.result.value(self));
        }
        self.replace_by_parts(old, &parts, block.after_phis(self));
        phi.erase(self);
    }

    /// Converts these operands of `op` where they stand. Their groups must be able to hold what they become.
    #[track_caller]
    pub(super) fn convert_operands(&mut self, op: Op, indices: Range<usize>) {
        let mut parts = Vec::from_iter(op.operands(self).map(|item| vec![item]));
        for index in indices.clone() {
            parts[index] = self.parts_at(parts[index][0], InsertPoint::Before(op));
        }
        let is_split = parts.iter().any(|parts| parts.len() != 1);
        let Some(definition) = op.definition(self).filter(|_| is_split) else {
            return indices.for_each(|index| op.set_operand(self, index, parts[index][0]));
        };
        let groups = (0..definition.fields(Role::Operand).len()).map(|group| op.group(self, Role::Operand, group));
        let groups = Vec::from_iter(groups);
        // A switch keeps count of the operands that go to each of its targets.
        for (group, field) in definition.fields(Role::Successor).iter().enumerate() {
            if let Content::Block { sizes: Some(sizes), .. } = field.content() {
                let passed = op.group(self, Role::Successor, group).filter_map(|to| op.successor_arguments(self, to));
                let counts = I32Array(passed.map(|passed| parts[passed].concat().len() as i32).collect());
                let counts = counts.to_attribute(self);
                op.set_field_attribute(self, sizes, counts);
            }
        }
        for (group, old) in groups.into_iter().enumerate() {
            op.set_operand_group(self, group, &parts[old].concat());
        }
    }

    /// Gives `value` its converted type, and its users a cast back at `point`.
    pub(super) fn retype(&mut self, value: Value, point: InsertPoint) {
        let (old, new) = (value.ty(self), self.converted_type(value.ty(self)));
        if old != new {
            let uses: Vec<_> = value.uses(self).collect();
            value.set_type(self, new);
            let back = cast(&mut Builder::new(self, point), &[value.into()], &[old])[0];
            uses.into_iter().for_each(|found| found.op.set_operand(self, found.index, back));
        }
    }

    /// Gives the users of `old` a cast of `parts` at `point`.
    fn replace_by_parts(&mut self, old: Value, parts: &[Value], point: InsertPoint) {
        parts.iter().for_each(|part| part.inherit_name(self, old));
        let (items, ty) = (Vec::from_iter(parts.iter().copied().map(Item::Value)), old.ty(self));
        let whole = cast(&mut Builder::new(self, point), &items, &[ty])[0];
        old.replace_all_uses(self, whole);
    }
}
