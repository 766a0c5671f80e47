//! How an op's flat lists divide into its named groups.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Arity, Content, FieldDef, OpDef, Role};
use crate::core::diagnostic::count;

/// Where each group of a flat list ends.
pub(crate) type Ends = SmallVec<[u32; 6]>;

/// The place of `group` among `total` items, when at most one group varies in size.
#[inline]
pub(crate) fn group_range(fields: &[FieldDef], group: usize, total: usize) -> Range<usize> {
    let shifted = || (total + group).saturating_sub(fields.len());
    if fields[group].arity() != Arity::One {
        group..shifted() + usize::from(total + group >= fields.len())
    } else if fields[..group].iter().any(|field| field.arity() != Arity::One) {
        shifted()..shifted() + 1
    } else {
        group..group + 1
    }
}

/// For an op that has one item in each field, and no blocks or regions: which operands have the type of which field.
#[derive(Clone, Copy)]
pub(crate) struct PlainShape {
    /// A bit for each operand.
    pub(crate) operands_sharing: [u8; u8::BITS as usize],
    pub(crate) result_sharing: u8,
}

impl PlainShape {
    /// `None` if an op with these fields is not plain.
    pub(super) const fn of(fields: &[&[FieldDef]; 5], variable_groups: [u8; 5]) -> Option<Self> {
        let fits = fields[Role::Operand as usize].len() <= u8::BITS as usize
            && fields[Role::Result as usize].len() <= 1
            && fields[Role::Region as usize].len() + fields[Role::Successor as usize].len() == 0
            && variable_groups[Role::Operand as usize] + variable_groups[Role::Result as usize] == 0;
        if fits { Some(Self { operands_sharing: [0; _], result_sharing: 0 }) } else { None }
    }

    /// Takes in one `same_type(...)`.
    pub(super) const fn share(&mut self, set: &[(Role, usize)]) {
        let (mut operands, mut member) = (0, 0);
        while member < set.len() {
            if let (Role::Operand, index) = set[member] {
                operands |= 1 << index;
            }
            member += 1;
        }
        while member > 0 {
            member -= 1;
            match set[member] {
                (Role::Operand, index) => self.operands_sharing[index] |= operands,
                _ => self.result_sharing |= operands,
            }
        }
    }
}

impl OpDef {
    /// Whether some of its operands are the arguments of a successor.
    #[inline]
    pub(crate) fn passes_arguments(&self) -> bool {
        self.fields(Role::Successor)
            .iter()
            .any(|field| matches!(field.content(), Content::Block { arguments: Some(_), .. }))
    }

    /// Whether several groups of operands vary in size, so that the generic form must say where each ends.
    #[inline]
    pub(crate) fn needs_segment_sizes(&self) -> bool {
        self.variable_groups[Role::Operand as usize] > 1
    }

    /// Divides `total` items among the groups of `role`; `sizes` are needed where several groups vary.
    #[inline]
    pub(crate) fn divide(&self, role: Role, total: usize, sizes: Option<&[u32]>) -> Result<Ends, String> {
        if sizes.is_none() && self.variable_groups[role as usize] == 0 && total == self.fields(role).len() {
            let mut ends = Ends::new();
            (1..=total as u32).for_each(|end| ends.push(end));
            return Ok(ends);
        }
        self.divide_unevenly(role, total, sizes)
    }

    fn divide_unevenly(&self, role: Role, total: usize, sizes: Option<&[u32]>) -> Result<Ends, String> {
        let fields = self.fields(role);
        let noun = format_args!("{role:?}");
        let noun = || noun.to_string().to_lowercase();
        let variable = usize::from(self.variable_groups[role as usize]);
        let fixed = fields.len() - variable;
        let sizes: Ends = match sizes {
            Some(sizes) => {
                let sum: u64 = sizes.iter().copied().map(u64::from).sum();
                crate::ensure!(
                    sizes.len() == fields.len() && sum == total as u64,
                    "`operandSegmentSizes` must list {} that add up to {total}",
                    count(fields.len(), "size")
                );
                sizes.into()
            }
            None if variable > 1 => {
                return Err("it needs `operandSegmentSizes`, since several operand groups vary in size".into());
            }
            None if total < fixed || variable == 0 && total > fixed => {
                let least = if variable == 0 { "" } else { "at least " };
                return Err(format!("it has {}, but needs {least}{fixed}", count(total, &noun())));
            }
            None => fields
                .iter()
                .map(|field| if field.arity() == Arity::One { 1 } else { (total - fixed) as u32 })
                .collect(),
        };
        let mut end = 0;
        let checked = fields.iter().zip(sizes).map(|(field, size)| {
            let (name, arity) = (field.name(), field.arity());
            crate::ensure!(
                arity.allows(size as usize),
                "`{name}` has {}, but takes {}",
                count(size as usize, &noun()),
                arity.in_words()
            );
            end += size;
            Ok(end)
        });
        checked.collect()
    }
}
