//! The top level of an LLVM module.

use hashbrown::HashMap;

use irloom::prelude::*;

use super::importer::{Importer, NamedType};
use super::scanner::{Read, Scanner};
use crate::calico::ir::{Array, Global, Label, Struct};

/// A type of more parts keeps its name wherever it is used, since written out it could grow exponentially.
const LARGE_TYPE: usize = 4096;

fn part_count(ir: &Ir, ty: Type, known: &mut HashMap<Type, usize>) -> usize {
    let members = match (ty.get::<Struct>(ir), ty.get::<Array>(ir)) {
        (Some(record), _) => &record.fields[..],
        (_, Some(array)) => std::slice::from_ref(&array.element),
        _ => return 1,
    };
    known.get(&ty).copied().unwrap_or_else(|| {
        let count = 1 + members.iter().map(|&member| part_count(ir, member, known)).sum::<usize>();
        *known.entry(ty).or_insert(count)
    })
}

impl Importer<'_> {
    pub(super) fn file(&mut self) -> Read<()> {
        self.find_definitions();
        while !self.at.at_end() {
            let start = self.at;
            self.b.set_location(start.location());
            match (self.at.peek(), self.at.word()) {
                (b'@', _) => self.global()?,
                (_, keyword @ ("define" | "declare")) => self.function(keyword == "define")?,
                (_, "attributes") => self.skip_definition(start)?,
                (_, "target") => self.target()?,
                (b'%', _) if definition_after(&mut self.at, b'%').is_some_and(|_| self.at.eat_word("type")) => {
                    self.skip_definition(start)?
                }
                (b'!', _) => self.metadata_definition()?,
                (b'$', _) => {
                    self.at = start;
                    self.comdat()?;
                }
                (b'^', _) | (_, "source_filename" | "uselistorder" | "uselistorder_bb") => {
                    self.at = start;
                    self.at.skip_line();
                }
                (_, "module") => return Err(start.refuse_as("inline assembly")),
                _ => return Err(start.expected("a function, a global or a type")),
            }
        }
        self.check_module_flags()?;
        self.finish_symbols();
        self.place_labels()?;
        self.name_types();
        Ok(())
    }

    /// Types and attribute groups may be used above their definitions.
    fn find_definitions(&mut self) {
        for mut line in self.at.lines_with("attributes").chain(self.at.lines_with("type")) {
            if line.eat_word("attributes") {
                let number = definition_after(&mut line, b'#').filter(|_| line.eat(b'{'));
                self.attribute_groups.extend(number.map(|number| (number, Err(line))));
            } else if let Some(name) = definition_after(&mut line, b'%').filter(|_| line.eat_word("type")) {
                self.named_types.insert(name, NamedType::Unread(line));
            }
        }
    }

    /// A type or an attribute group is read where it is first used. One that nothing uses may hold what calico lacks.
    fn skip_definition(&mut self, start: Scanner<'_>) -> Read<()> {
        let mut depth = 0;
        loop {
            let line = self.at.rest_of_line().split(';').next().unwrap_or_default();
            depth += line.matches('{').count() as isize - line.matches('}').count() as isize;
            self.at.skip_line();
            match (depth > 0, self.at.at_end()) {
                (false, _) => return Ok(()),
                (true, true) => return Err(start.error("this definition is never closed")),
                (true, false) => {}
            }
        }
    }

    /// Gives the structs that the ops mention their names. Most occur only in `getelementptr`, and are gone.
    fn name_types(&mut self) {
        let mut pending = std::mem::take(&mut self.slot_types);
        let ir = &*self.b;
        let mut seen = hashbrown::HashSet::new();
        pending.extend(
            self.module.body.ops(ir).filter_map(|op| op.cast::<Global>(ir)).map(|global| global.value.get(ir).ty(ir)),
        );
        let mut counts = HashMap::new();
        pending
            .extend(self.aliases.iter().map(|&(_, ty)| ty).filter(|&ty| part_count(ir, ty, &mut counts) > LARGE_TYPE));
        while let Some(ty) = pending.pop() {
            if seen.insert(ty) {
                pending.extend(ty.get::<Struct>(ir).into_iter().flat_map(|record| &record.fields));
                pending.extend(ty.get::<Array>(ir).map(|array| array.element));
            }
        }
        for &(name, ty) in self.aliases.iter().filter(|(_, ty)| seen.remove(ty)) {
            self.b.add_type_alias(name.strip_prefix("struct.").unwrap_or(name), ty);
        }
    }

    fn target(&mut self) -> Read<()> {
        let (start, key) = (self.at, self.at.word());
        self.at.expect(b'=')?;
        let value = self.at.raw_string()?;
        match key {
            "triple" if value.is_empty() => {}
            "triple" if value.starts_with("x86_64-") && value.contains("linux") => {
                self.module.triple.set(&mut self.b, value)
            }
            "triple" => return Err(start.refuse_as(&format!("the target `{value}`; it has only x86-64 Linux"))),
            "datalayout" if value.split('-').all(agrees_with_layout) => {}
            _ => return Err(start.refuse_as("a layout other than x86-64's")),
        }
        Ok(())
    }

    /// `$name = comdat KIND`.
    fn comdat(&mut self) -> Read<()> {
        self.at.name(b'$')?;
        self.at.expect(b'=')?;
        self.at.expect_word("comdat")?;
        if self.at.eat_word("any") || self.at.eat_word("nodeduplicate") { Ok(()) } else { Err(self.at.refuse()) }
    }

    fn place_labels(&mut self) -> Read<()> {
        let mut labels: Vec<_> = self.labels.iter().collect();
        labels.sort_by_key(|(_, (number, _))| *number);
        for (&(function, name), &(number, mention)) in labels {
            let block = self.blocks.as_ref().and_then(|blocks| blocks.get(&(function, name)));
            let point =
                block.ok_or_else(|| mention.error(format!("that function has no block `{name}`")))?.after_phis(&self.b);
            Label::build(self.b.set_point(point).set_location(mention.location()), number);
        }
        Ok(())
    }
}

/// Takes `name =`, and returns the name.
fn definition_after<'t>(at: &mut Scanner<'t>, sigil: u8) -> Option<&'t str> {
    if at.peek() != sigil {
        return None;
    }
    at.name(sigil).ok().filter(|_| at.eat(b'='))
}

/// Whether a part of a `target datalayout` says what the System V ABI for x86-64 does.
fn agrees_with_layout(part: &str) -> bool {
    let mut fields = part.split(':');
    let kind = fields.next().unwrap_or_default();
    let first = fields.next();
    let second = fields.next();
    match kind {
        "" | "e" | "S128" | "S0" => true,
        "m" => first == Some("e"),
        "p" | "p0" => first == Some("64") && second == Some("64"),
        "i1" => first == Some("8"),
        "i8" | "i16" | "i32" | "i64" | "i128" | "f32" | "f64" | "v64" => first == Some(&kind[1..]),
        "a" | "a0" => matches!(first, Some("0" | "8")),
        // Native widths, and types and address spaces that are refused where they are used.
        _ => kind.starts_with(['n', 'p', 'f', 'v', 's']),
    }
}
