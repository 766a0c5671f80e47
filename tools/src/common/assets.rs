//! The assets that IR names, and how they survive being printed and read again.

use std::collections::HashMap;
use std::path::PathBuf;

use irloom::definition::Role;
use irloom::io::{Input, SourceText};
use irloom::{Asset, Attribute, AttributeKind, Context, Diagnostic, Ir, Name, Op};

use crate::common::terminal::reason;

#[derive(Clone, Copy)]
enum Place {
    Operand(usize),
    Field(usize),
    Named(Name),
}

fn constants(ir: &Ir, op: Op) -> impl Iterator<Item = (Place, Attribute)> {
    let operands = op.operands(ir).enumerate();
    let operands = operands.filter_map(|(index, item)| Some((Place::Operand(index), item.as_constant()?)));
    let fields = 0..op.definition(ir).map_or(0, |definition| definition.fields(Role::Attribute).len());
    let properties = match op.properties(ir).map(|properties| properties.kind(ir)) {
        Some(AttributeKind::Dictionary(entries)) => entries,
        _ => &[],
    };
    let named = properties.iter().copied().chain(op.extra_attributes(ir));
    operands
        .chain(fields.map(move |index| (Place::Field(index), op.field_attribute(ir, index))))
        .chain(named.map(|(name, value)| (Place::Named(name), value)))
}

/// The assets in an op's own operands and attributes, each once.
pub(crate) fn of_op(ir: &Ir, op: Op) -> Vec<Asset> {
    let mut pending = Vec::from_iter(constants(ir, op).map(|(_, constant)| constant));
    let mut assets = Vec::new();
    while let Some(constant) = pending.pop() {
        match constant.kind(ir) {
            AttributeKind::Asset(asset) if !assets.contains(&asset) => assets.push(asset),
            _ => pending.extend(constant.children(ir)),
        }
    }
    assets.reverse();
    assets
}

/// Every asset, once for each op that names it.
pub(crate) fn all(ir: &Ir) -> impl Iterator<Item = Asset> {
    ir.root().walk(ir).flat_map(|op| of_op(ir, op))
}

fn replace(ir: &mut Ir, replacements: &HashMap<Asset, Asset>) {
    fn replaced(context: &Context, constant: Attribute, replacements: &HashMap<Asset, Asset>) -> Attribute {
        match constant.kind(context) {
            AttributeKind::Asset(asset) => replacements
                .get(&asset)
                .map_or(constant, |&new| Attribute::new(context, AttributeKind::Asset(new), constant.ty(context))),
            _ => constant.map_children(context, |child| replaced(context, child, replacements)),
        }
    }
    let mut cursor = ir.root().cursor();
    while let Some(op) = cursor.next(ir) {
        for (place, old) in constants(ir, op).collect::<Vec<_>>() {
            match (place, replaced(ir, old, replacements)) {
                (_, new) if new == old => {}
                (Place::Operand(index), new) => op.set_operand(ir, index, new),
                (Place::Field(index), new) => op.set_field_attribute(ir, index, new),
                (Place::Named(name), new) => op.set_attribute(ir, name, new),
            }
        }
    }
}

/// IR on a trip through text or JSON.
///
/// There a file is only a name, which is looked up in the first input's folder and the search paths. A file that
/// would not be found again, or be taken for another of its name, travels embedded.
pub(crate) struct Trip {
    /// The IR to print, if it differs from the original.
    pub(crate) copy: Option<Ir>,
    originals: HashMap<Asset, Asset>,
}

fn folder(context: &Context) -> Option<PathBuf> {
    context.auditor().input_folders().into_iter().next()
}

/// The text that comes back from a [`Trip`].
pub(crate) fn returned_text(context: &Context, name: &str, bytes: Vec<u8>) -> Result<SourceText, Diagnostic> {
    let mut text = Input::from_bytes(name, bytes).into_text(context)?;
    text.folder = folder(context);
    Ok(text)
}

impl Trip {
    pub(crate) fn new(ir: &Ir) -> Result<Trip, Diagnostic> {
        let folder = folder(ir);
        let mut seen = std::collections::HashSet::new();
        let mut travelling = HashMap::new();
        for asset in all(ir).filter(|&asset| seen.insert(asset)) {
            let (name, Some(path)) = (asset.name(ir), asset.path(ir)) else { continue };
            if !ir.auditor().find(folder.as_deref(), name).is_ok_and(|found| found.path() == path) {
                let bytes = asset.read(ir).map_err(|fault| format!("cannot read `{name}`: {}", reason(&fault)))?;
                travelling.insert(asset, Asset::embedded(ir, name, bytes.into_owned()));
            }
        }
        let mut copy = (!travelling.is_empty()).then(|| ir.compact());
        copy.iter_mut().for_each(|copy| replace(copy, &travelling));
        // Of two files with one name and content, either will do; but the choice must not depend on hash order.
        let originals = all(ir).filter_map(|original| Some((*travelling.get(&original)?, original))).collect();
        Ok(Trip { copy, originals })
    }

    /// Makes files again of those that travelled embedded.
    pub(crate) fn unpack(&self, returned: &mut Ir) {
        if !self.originals.is_empty() {
            replace(returned, &self.originals);
        }
    }
}
