//! LLVM's flags and attributes: those that matter are kept, hints are dropped, and the rest are refused.
//!
//! Only what is listed here as a hint is dropped. A hint is a promise by the program or a wish about speed, size or
//! tools: a correct program does the same without it.

use super::importer::{FunctionAttributes, Importer};
use super::scanner::{Read, Scanner, unescape};
use crate::calico::ir::{Extension, Linkage, Passing, PassingMode, StackProtector, Visibility};

/// What stands before a symbol's type.
pub(super) struct Prefix {
    pub(super) linkage: Linkage,
    pub(super) visibility: Option<Visibility>,
    /// A global has no initialiser.
    pub(super) is_declared: bool,
    /// The definition is a copy of one elsewhere, and is not to be emitted.
    pub(super) is_available_elsewhere: bool,
    pub(super) is_thread_local: bool,
}

/// Function attributes that are hints.
const HINTS: &str = "allockind allocsize alwaysinline argmemonly builtin cold convergent disable_sanitizer_instrumentation \
    hot inaccessiblemem_or_argmemonly inaccessiblememonly inlinehint local_unnamed_addr memory minsize mustprogress \
    nocallback nocf_check nocreateundeforpoison nodivergencesource nofree nomerge nonlazybind nooutline noprofile \
    norecurse nosanitize_bounds nosanitize_coverage nosync nounwind optdebug optforfuzzing optnone optsize readnone \
    readonly skipprofile speculatable unnamed_addr uwtable vscale_range willreturn writeonly";

/// Function attributes in quotes that are hints, whatever their value.
const QUOTED_HINTS: &str = "alloc-family alloc-variant-zeroed approx-func-fp-math call-inline-cost \
    correctly-rounded-divide-sqrt-fp-math denormal-fp-math denormal-fp-math-f32 disable-tail-calls dontcall-warn \
    frame-pointer function-inline-additional-cost function-inline-cost-multiplier less-precise-fpmad llvm.assume \
    min-legal-vector-width modular-format no-infs-fp-math no-inline-line-tables no-jump-tables no-nans-fp-math \
    no-signed-zeros-fp-math no-trapping-math prefer-vector-width profile-sample-accurate reciprocal-estimates \
    sample-profile-suffix-elision-policy target-cpu tune-cpu unsafe-fp-math use-sample-profile \
    vector-function-abi-variant warn-stack-size";

/// Whether a list of words, with spaces between them, has this one.
pub(super) fn is_listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// Whether an entry of `"target-features"` demands something. The others allow or forbid instructions that the back
/// end does not use.
fn is_demand(feature: &str) -> bool {
    matches!(feature, "-sse" | "-sse2" | "-cmov" | "-64bit" | "+soft-float" | "+seses" | "+tagged-globals")
        || ["+retpoline", "+lvi-", "+harden-sls", "+reserve-"].iter().any(|start| feature.starts_with(start))
}

impl FunctionAttributes {
    fn add(&mut self, other: Self) {
        self.noinline |= other.noinline;
        self.noreturn |= other.noreturn;
        self.returns_twice |= other.returns_twice;
        self.nobuiltin |= other.nobuiltin;
        self.strictfp |= other.strictfp;
        self.noredzone |= other.noredzone;
        self.null_pointer_is_valid |= other.null_pointer_is_valid;
        self.stack_protector = self.stack_protector.max(other.stack_protector);
        self.align = self.align.max(other.align);
    }
}

impl Prefix {
    /// A linker keeps one copy of a comdat group. For weak and local symbols it makes no difference if it keeps all.
    pub(super) fn may_leave_comdat(&self) -> bool {
        self.linkage != Linkage::External
    }
}

impl Importer<'_> {
    /// Passes over flags that only permit optimisations.
    #[inline]
    pub(super) fn skip_flags(&mut self) -> Read<()> {
        if self.at.eat_exactly("inbounds nuw ") && self.at.peek() == b'%' {
            return Ok(());
        }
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
        let mut prefix = Prefix {
            linkage: Linkage::External,
            visibility: None,
            is_declared: false,
            is_available_elsewhere: false,
            is_thread_local: false,
        };
        loop {
            match self.at.peek_word() {
                "private" => prefix.linkage = Linkage::Private,
                "internal" => prefix.linkage = Linkage::Internal,
                "weak" | "weak_odr" | "linkonce" | "linkonce_odr" => prefix.linkage = Linkage::Weak,
                "common" => prefix.linkage = Linkage::Common,
                "external" => prefix.is_declared = true,
                "extern_weak" => {
                    prefix.linkage = Linkage::Weak;
                    prefix.is_declared = true;
                }
                "available_externally" => prefix.is_available_elsewhere = true,
                "hidden" => prefix.visibility = Some(Visibility::Hidden),
                "protected" => prefix.visibility = Some(Visibility::Protected),
                "default" | "dso_local" | "dso_preemptable" | "unnamed_addr" | "local_unnamed_addr" | "ccc"
                | "fastcc" => {}
                "thread_local" => {
                    // The model in parentheses only permits a faster way to the variable.
                    prefix.is_thread_local = true;
                    self.at.word();
                    self.at.skip_parentheses()?;
                    continue;
                }
                "appending" | "addrspace" | "externally_initialized" | "ifunc" | "dllimport" | "dllexport" | "cc" => {
                    return Err(self.at.refuse());
                }
                convention if convention.ends_with("cc") || convention.starts_with("cc") => {
                    return Err(self.at.refuse());
                }
                _ => return Ok(prefix),
            }
            self.at.word();
        }
    }

    /// The attributes of the argument with this index.
    #[inline]
    pub(super) fn parameter_attributes(&mut self, index: usize) -> Read<Option<Passing>> {
        // Nearly all have only this one.
        self.at.eat_exactly("noundef ");
        if matches!(self.at.peek(), b'%' | b'@' | b'0'..=b'9') {
            return Ok(None);
        }
        let mut special = None;
        let mut align = None;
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
                "align" => align = Some(self.alignment()?),
                "noundef" | "nonnull" | "noalias" | "nocapture" | "readonly" | "readnone" | "writeonly"
                | "returned" | "nofree" | "immarg" | "writable" | "dead_on_unwind" | "allocptr" | "allocalign"
                | "noext" => {}
                "captures"
                | "dereferenceable"
                | "dereferenceable_or_null"
                | "range"
                | "initializes"
                | "nofpclass"
                | "dead_on_return"
                | "elementtype" => self.at.skip_parentheses()?,
                "inreg" | "nest" | "inalloca" | "preallocated" | "byref" | "swiftself" | "swifterror"
                | "swiftasync" | "alignstack" => {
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

    /// The number after `align`, which may follow a `=` or stand in parentheses.
    fn alignment(&mut self) -> Read<u32> {
        let is_enclosed = !self.at.eat(b'=') && self.at.eat(b'(');
        let align = self.at.number()?;
        if is_enclosed {
            self.at.expect(b')')?;
        }
        Ok(align)
    }

    /// The attributes up to the end of `line`, or a `{`, `}` or `,` on it.
    pub(super) fn function_attributes(&mut self, line: u32) -> Read<FunctionAttributes> {
        let mut found = FunctionAttributes::default();
        while self.at.line == line && !matches!(self.at.peek(), b'{' | b'}' | b',') && !self.at.at_end() {
            let start = self.at;
            match self.at.peek() {
                b'#' => found.add(self.attribute_group(start)?),
                b'"' => self.quoted_attribute(&mut found)?,
                b'!' => found.subprogram = self.symbol_metadata()?.or(found.subprogram),
                b'[' => return Err(start.refuse_as("operand bundles")),
                _ => match self.at.word() {
                    "noinline" => found.noinline = true,
                    "noreturn" => found.noreturn = true,
                    "returns_twice" => found.returns_twice = true,
                    "nobuiltin" => found.nobuiltin = true,
                    "strictfp" => found.strictfp = true,
                    "noredzone" => found.noredzone = true,
                    "null_pointer_is_valid" => found.null_pointer_is_valid = true,
                    "ssp" => found.stack_protector = found.stack_protector.max(Some(StackProtector::Ssp)),
                    "sspstrong" => found.stack_protector = found.stack_protector.max(Some(StackProtector::Sspstrong)),
                    "sspreq" => found.stack_protector = Some(StackProtector::Sspreq),
                    "align" => found.align = Some(self.alignment()?),
                    "section" => found.section = Some(self.context.name(unescape(self.at.raw_string()?))),
                    "comdat" => {
                        found.is_in_comdat = true;
                        self.at.skip_parentheses()?;
                    }
                    "" => return Err(start.expected("an attribute")),
                    word if is_listed(HINTS, word) => self.at.skip_parentheses()?,
                    _ => return Err(start.refuse()),
                },
            }
        }
        Ok(found)
    }

    /// `"key"` or `"key"="value"`.
    fn quoted_attribute(&mut self, found: &mut FunctionAttributes) -> Read<()> {
        let start = self.at;
        let key = self.at.raw_string()?;
        let value = if self.at.eat(b'=') { self.at.raw_string()? } else { "" };
        match (key, value) {
            // Treating no function as the library's is always right.
            _ if key.starts_with("no-builtin") => found.nobuiltin = true,
            // Every frame is probed so.
            ("probe-stack", "inline-asm") | ("use-soft-float", "false") => {}
            // LLVM's `ssp` guards buffers from 8 bytes on.
            ("stack-protector-buffer-size", _) => {
                if found.stack_protector == Some(StackProtector::Ssp) && value.parse().is_ok_and(|size: u32| size < 8) {
                    found.stack_protector = Some(StackProtector::Sspstrong);
                }
            }
            ("target-features", _) => {
                if let Some(feature) = value.split(',').find(|feature| is_demand(feature)) {
                    return Err(start.refuse_as(&format!("the target feature `{feature}`")));
                }
            }
            _ if is_listed(QUOTED_HINTS, key) => {}
            _ => return Err(start.refuse_as(&format!("`\"{key}\"`"))),
        }
        Ok(())
    }

    fn attribute_group(&mut self, mention: Scanner<'_>) -> Read<FunctionAttributes> {
        let number = self.at.name(b'#')?;
        let missing = || mention.error(format!("there is no `attributes #{number}`"));
        if let Ok(known) = self.attribute_groups.get(number).ok_or_else(missing)? {
            return Ok(*known);
        }
        // It leaves the table while it is read, in case it names itself.
        let Some(Err(definition)) = self.attribute_groups.remove(number) else { return Err(missing()) };
        let after = std::mem::replace(&mut self.at, definition);
        let mut group = FunctionAttributes::default();
        while self.at.peek() != b'}' {
            if matches!(self.at.peek(), b'{' | b',') || self.at.at_end() {
                return Err(self.at.expected("an attribute or `}`"));
            }
            group.add(self.nested(|this| this.function_attributes(this.at.line))?);
        }
        self.at = after;
        self.attribute_groups.insert(number, Ok(group));
        Ok(group)
    }
}
