//! Inline assembly whose template is empty. It holds back the optimiser, and passes on the operands that are tied.

use irloom::prelude::*;
use smallvec::SmallVec;

use super::importer::Importer;
use super::scanner::{Read, Scanner, unescape};
use crate::calico::ir::*;

/// An output's constraint, and where it goes if it is not part of the result.
struct Outlet<'t> {
    constraint: &'t str,
    address: Option<Item>,
    /// The input that is in the same place.
    tied: Option<Item>,
}

/// What lies in a register as one type, read as another.
fn retyped(b: &mut Builder<'_>, item: Item, to: Type) -> Option<Item> {
    let from = item.ty(b);
    let kind = match (from.int_width(), to.int_width()) {
        _ if from == to => return Some(item),
        (Some(before), Some(after)) if before > after => CastKind::Trunc,
        (Some(_), Some(_)) => CastKind::ZExt,
        (Some(_), None) if to.is::<Ptr>(b) => CastKind::IntToPtr,
        (None, Some(_)) if from.is::<Ptr>(b) => CastKind::PtrToInt,
        _ if bit_width(b, from)? == bit_width(b, to)? => CastKind::Bitcast,
        _ => return None,
    };
    Some(kind.build(b, item, to).into())
}

impl<'t> Importer<'t> {
    /// What follows `asm`, which stands at `start`.
    pub(super) fn assembly(&mut self, start: Scanner<'_>, result: Option<Type>) -> Read<Option<Item>> {
        while ["sideeffect", "alignstack", "inteldialect"].iter().any(|word| self.at.eat_word(word)) {}
        let template = unescape(self.at.raw_string()?);
        if !template.trim_ascii().is_empty() {
            let text = String::from_utf8_lossy(template.trim_ascii());
            let first: String = text.chars().take_while(|character| !character.is_control()).take(40).collect();
            return Err(start.refuse_as(&format!("inline assembly that is not empty: `{first}`")));
        }
        self.at.expect(b',')?;
        let constraints = self.at.raw_string()?;
        let mut arguments = SmallVec::new();
        self.arguments(&mut arguments, &mut Vec::new())?;
        self.pass_through(constraints, &arguments, result)
            .ok_or_else(|| start.refuse_as("inline assembly with these operands"))
    }

    pub(super) fn opaque(&mut self, item: Item) -> Item {
        Opaque::build(&mut self.b, item).result.value(&self.b).into()
    }

    fn pass_through(&mut self, constraints: &'t str, arguments: &[Item], result: Option<Type>) -> Option<Option<Item>> {
        let mut arguments = arguments.iter().copied();
        let mut outlets: Vec<Outlet<'_>> = Vec::new();
        for constraint in constraints.split(',').filter(|text| !text.is_empty() && !text.starts_with(['~', '!'])) {
            if let Some(output) = constraint.strip_prefix('=') {
                let address = if output.contains('*') { Some(self.opaque(arguments.next()?)) } else { None };
                outlets.push(Outlet { constraint: output.trim_start_matches(['*', '&']), address, tied: None });
                continue;
            }
            let input = self.opaque(arguments.next()?);
            let number = constraint.split('|').find_map(|choice| choice.trim_start_matches('%').parse().ok());
            let in_same_register =
                || outlets.iter().position(|outlet| constraint.starts_with('{') && outlet.constraint == constraint);
            if let Some(index) = number.or_else(in_same_register) {
                outlets.get_mut(index)?.tied = Some(input);
            }
        }
        Fence::builder(&mut self.b, Ordering::SeqCst).single_thread(true).build();
        for outlet in &outlets {
            if let (Some(address), Some(input)) = (outlet.address, outlet.tied) {
                Store::build(&mut self.b, input, address);
            }
        }
        let Some(ty) = result else { return Some(None) };
        outlets.retain(|outlet| outlet.address.is_none());
        let output = |this: &mut Self, outlet: &Outlet<'_>, ty| match outlet.tied {
            Some(input) => retyped(&mut this.b, input, ty),
            None => Some(this.opaque(Constant::zero(this.context, ty).into())),
        };
        if let [only] = &outlets[..] {
            return output(self, only, ty).map(Some);
        }
        let mut whole = Undef.intern(self.context, ty).into();
        for (index, outlet) in (0..).zip(&outlets) {
            let member = output(self, outlet, member_type(self.context, ty, index)?)?;
            whole = self.with_member(whole, index, member);
        }
        Some(Some(whole))
    }

    /// `callbr`, which is `asm goto`. An empty template jumps nowhere, but the optimiser must think that it may.
    pub(super) fn assembly_branch(&mut self) -> Read<Option<Item>> {
        let result = self.result_type()?;
        let start = self.at;
        self.at.expect_word("asm")?;
        let value = self.assembly(start, result)?;
        self.at.expect_word("to")?;
        let next = self.target_label()?;
        self.at.expect(b'[')?;
        let others = self.list(b']', Self::target_label)?;
        let number = |number: usize| Attribute::int(self.context, number as u64, Type::I32);
        let (zero, cases) = (number(0), Vec::from_iter((1..=others.len()).map(number)));
        let choice = self.opaque(zero.into());
        Switch::builder(&mut self.b, choice, next, others).cases(cases).build();
        Ok(value)
    }
}
