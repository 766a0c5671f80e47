//! LLVM's flags and attributes: those that matter are kept, hints are dropped, and the rest are refused.

use super::module::Importer;
use super::scanner::{Read, Scanner};
use crate::calico::ir::{Extension, Linkage, Passing, PassingMode, Visibility};

/// What is kept of a function's or a call's attributes.
#[derive(Clone, Copy, Default)]
pub(super) struct FunctionAttributes {
    pub(super) noinline: bool,
    pub(super) noreturn: bool,
    pub(super) returns_twice: bool,
}

/// What stands before a symbol's type.
pub(super) struct Prefix {
    pub(super) linkage: Linkage,
    pub(super) visibility: Option<Visibility>,
    /// A global has no initialiser.
    pub(super) is_declared: bool,
    /// The definition is a copy of one elsewhere, and is not to be emitted.
    pub(super) is_available_elsewhere: bool,
}

impl Importer<'_> {
    /// Passes over flags that only permit optimisations.
    #[inline]
    pub(super) fn skip_flags(&mut self) -> Read<()> {
        while matches!(
            self.at.peek_word(),
            "nsw"
                | "nuw"
                | "inbounds"
                | "nusw"
                | "nneg"
                | "exact"
                | "disjoint"
                | "samesign"
                | "inrange"
                | "fast"
                | "nnan"
                | "ninf"
                | "nsz"
                | "arcp"
                | "contract"
                | "afn"
                | "reassoc"
        ) {
            if self.at.word() == "inrange" {
                self.at.skip_parentheses()?;
            }
        }
        Ok(())
    }

    pub(super) fn prefix(&mut self) -> Read<Prefix> {
        let mut prefix =
            Prefix { linkage: Linkage::External, visibility: None, is_declared: false, is_available_elsewhere: false };
        loop {
            match self.at.peek_word() {
                "private" => prefix.linkage = Linkage::Private,
                "internal" => prefix.linkage = Linkage::Internal,
                "weak" | "weak_odr" | "linkonce" | "linkonce_odr" => prefix.linkage = Linkage::Weak,
                "common" => prefix.linkage = Linkage::Common,
                "external" => prefix.is_declared = true,
                "extern_weak" => (prefix.linkage, prefix.is_declared) = (Linkage::Weak, true),
                "available_externally" => prefix.is_available_elsewhere = true,
                "hidden" => prefix.visibility = Some(Visibility::Hidden),
                "protected" => prefix.visibility = Some(Visibility::Protected),
                "default" | "dso_local" | "dso_preemptable" | "unnamed_addr" | "local_unnamed_addr" | "ccc"
                | "fastcc" => {}
                "appending"
                | "thread_local"
                | "addrspace"
                | "externally_initialized"
                | "alias"
                | "ifunc"
                | "dllimport"
                | "dllexport"
                | "cc" => {
                    return Err(self.at.refuse());
                }
                convention if convention.ends_with("cc") => return Err(self.at.refuse()),
                _ => return Ok(prefix),
            }
            self.at.word();
        }
    }

    /// The attributes of the argument with this index.
    #[inline]
    pub(super) fn parameter_attributes(&mut self, index: usize) -> Read<Option<Passing>> {
        let (mut special, mut align) = (None, None);
        loop {
            let start = self.at;
            match self.at.word() {
                "signext" => special = Some((PassingMode::Signext, None)),
                "zeroext" => special = Some((PassingMode::Zeroext, None)),
                mode @ ("byval" | "sret") => {
                    self.at.expect(b'(')?;
                    special =
                        Some((if mode == "sret" { PassingMode::Sret } else { PassingMode::Byval }, Some(self.ty()?)));
                    self.at.expect(b')')?;
                }
                "align" => align = Some(self.at.number()?),
                "noundef" | "nonnull" | "noalias" | "nocapture" | "readonly" | "readnone" | "writeonly"
                | "returned" | "nofree" | "immarg" | "writable" | "dead_on_unwind" | "allocptr" | "allocalign"
                | "noext" => {}
                "captures"
                | "dereferenceable"
                | "dereferenceable_or_null"
                | "range"
                | "initializes"
                | "nofpclass"
                | "dead_on_return" => self.at.skip_parentheses()?,
                "inreg" | "nest" | "inalloca" | "preallocated" | "byref" | "swiftself" | "swifterror"
                | "swiftasync" | "alignstack" | "elementtype" => {
                    return Err(start.refuse());
                }
                _ => {
                    self.at = start;
                    let passing = |(mode, pointee)| Passing {
                        index: index as u32,
                        mode,
                        pointee,
                        align: align.filter(|_| mode == PassingMode::Byval),
                    };
                    return Ok(special.map(passing));
                }
            }
        }
    }

    pub(super) fn result_attributes(&mut self) -> Read<Option<Extension>> {
        Ok(self.parameter_attributes(0)?.and_then(|passing| match passing.mode {
            PassingMode::Signext => Some(Extension::Signext),
            PassingMode::Zeroext => Some(Extension::Zeroext),
            _ => None,
        }))
    }

    /// The attributes up to the end of `line`, or a `{`, `}` or `,` on it.
    pub(super) fn function_attributes(&mut self, line: u32) -> Read<FunctionAttributes> {
        let mut found = FunctionAttributes::default();
        while self.at.line == line && !matches!(self.at.peek(), b'{' | b'}' | b',') && !self.at.at_end() {
            let start = self.at;
            match self.at.peek() {
                b'#' => {
                    let group = self.attribute_group(start)?;
                    found = FunctionAttributes {
                        noinline: found.noinline || group.noinline,
                        noreturn: found.noreturn || group.noreturn,
                        returns_twice: found.returns_twice || group.returns_twice,
                    };
                }
                b'"' => _ = self.at.raw_string()?,
                b'=' | b'!' => _ = self.at.eat(self.at.peek()),
                b'[' => return Err(start.refuse_as("operand bundles")),
                _ => match self.at.word() {
                    "noinline" => found.noinline = true,
                    "noreturn" => found.noreturn = true,
                    "returns_twice" => found.returns_twice = true,
                    "align" if self.at.number::<u32>()? <= 16 => {}
                    "align" | "naked" | "section" | "prefix" | "prologue" | "personality" | "gc" | "addrspace"
                    | "alignstack" => return Err(start.refuse()),
                    "" => return Err(start.expected("an attribute")),
                    _ => self.at.skip_parentheses()?,
                },
            }
        }
        Ok(found)
    }

    fn attribute_group(&mut self, mention: Scanner<'_>) -> Read<FunctionAttributes> {
        let number = self.at.name(b'#')?;
        let group = match self
            .attribute_groups
            .remove(number)
            .ok_or_else(|| mention.error(format!("there is no `attributes #{number}`")))?
        {
            Ok(known) => known,
            Err(definition) => {
                let after = std::mem::replace(&mut self.at, definition);
                let group = self.nested(|this| this.function_attributes(definition.line))?;
                self.at = after;
                group
            }
        };
        self.attribute_groups.insert(number, Ok(group));
        Ok(group)
    }
}
