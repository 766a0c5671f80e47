//! What a file holds beside its ops: aliases, and MLIR's resources.

use hashbrown::HashMap;

use super::Ir;
use super::value::is_name_byte;
use crate::core::{Attribute, Type, TypeKind};

/// What an alias names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Aliased {
    Type(Type),
    Attribute(Attribute),
}

#[derive(Clone, Default)]
pub(crate) struct Preamble {
    /// In the order of definition, each name with its `!` or `#`.
    pub(crate) aliases: Vec<(String, Aliased)>,
    by_name: HashMap<String, Aliased>,
    /// Each `{-# ... #-}`, whole.
    pub(crate) resources: Vec<String>,
}

impl Preamble {
    pub(crate) fn get(&self, name: &str) -> Option<Aliased> {
        self.by_name.get(name).copied()
    }

    /// Defines an alias, unless the name is taken.
    pub(crate) fn define(&mut self, name: &str, aliased: Aliased) -> bool {
        let is_new = !self.by_name.contains_key(name);
        if is_new {
            self.by_name.insert(name.to_owned(), aliased);
            self.aliases.push((name.to_owned(), aliased));
        }
        is_new
    }
}

impl Ir {
    /// Has `ty` printed as `!name`, with the definition at the top of the file.
    ///
    /// An alias is only a spelling. The name is changed as needed to make it legal and unique.
    pub fn add_type_alias(&mut self, name: &str, ty: Type) {
        // A dot would make it the name of a dialect's type.
        let legal = name.replace(|c: char| !c.is_ascii() || !is_name_byte(c as u8) || c == '.' || c == '-', "_");
        let stem = if legal.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
            format!("!{legal}")
        } else {
            format!("!_{legal}")
        };
        let mut name = stem.clone();
        while self.preamble.get(&name).is_some_and(|known| known != Aliased::Type(ty)) {
            name = format!("{}_{}", if name == stem { &stem } else { &name }, self.preamble.aliases.len());
        }
        self.preamble.define(&name, Aliased::Type(ty));
    }

    /// The type aliases, in order, without their `!`.
    pub fn type_aliases(&self) -> impl Iterator<Item = (&str, Type)> {
        self.preamble.aliases.iter().filter_map(|(name, aliased)| match aliased {
            Aliased::Type(ty) => Some((&name[1..], *ty)),
            Aliased::Attribute(_) => None,
        })
    }

    /// Takes over the aliases and resources of an IR with the same context.
    pub(crate) fn merge_preamble(&mut self, other: &Ir) -> Result<(), String> {
        for (name, aliased) in &other.preamble.aliases {
            match (self.preamble.get(name), *aliased) {
                (None, _) => drop(self.preamble.define(name, *aliased)),
                (Some(known), _) if known == *aliased => {}
                (_, Aliased::Type(ty)) if matches!(ty.kind(self), TypeKind::Dialect(..)) => {
                    self.add_type_alias(&name[1..], ty)
                }
                // Text that is not modelled may mention the alias, so it cannot be renamed.
                _ => {
                    return Err(format!(
                        "two inputs give the alias `{name}` different meanings; rename it in one of them"
                    ));
                }
            }
        }
        for resource in &other.preamble.resources {
            if !self.preamble.resources.contains(resource) {
                self.preamble.resources.push(resource.clone());
            }
        }
        Ok(())
    }
}
