//! Metadata. What LLVM attaches to an instruction may always be dropped. On a symbol or the module it may mean
//! something, so there only what is listed here is dropped.

use super::attributes::is_listed;
use super::importer::Importer;
use super::scanner::Read;

/// What may be attached to a function or a global.
const SYMBOL_HINTS: &str =
    "annotation callback dbg guid PGOFuncName PGOName prof section_prefix srcloc type vcall_visibility";

/// The lists whose names begin with `llvm.`. Other names mean nothing to LLVM.
const LIST_HINTS: &str = "llvm.commandline llvm.dbg.cu llvm.errno.tbaa llvm.ident";

/// Module flags. calico's code is position-independent, has unwind tables, probes its stack and reaches any address,
/// which satisfies each value of those that are about code.
const FLAG_HINTS: [&str; 22] = [
    "CG Profile",
    "Code Model",
    "DWARF64",
    "Debug Info Version",
    "Dwarf Version",
    "EnableSplitLTOUnit",
    "Large Data Threshold",
    "PIC Level",
    "PIE Level",
    "ProfileSummary",
    "RtLibUseGOT",
    "SkipRaxSetup",
    "ThinLTO",
    "UnifiedLTO",
    "Virtual Function Elim",
    "debug-info-assignment-tracking",
    "direct-access-external-data",
    "frame-pointer",
    "openmp",
    "probe-stack",
    "uwtable",
    "wchar_size",
];

impl Importer<'_> {
    /// `!kind !node` on a function or a global. For `!dbg`, it gives the node's number.
    pub(super) fn symbol_metadata(&mut self) -> Read<Option<u32>> {
        let start = self.at;
        let kind = self.at.name(b'!')?;
        if !is_listed(SYMBOL_HINTS, kind) {
            return Err(start.refuse());
        }
        self.at.expect(b'!')?;
        if self.at.eat(b'{') {
            return self.at.expect(b'}').map(|()| None);
        }
        let number = self.at.word().parse().ok().filter(|_| kind == "dbg");
        self.at.skip_parentheses().map(|()| number)
    }

    /// A line that defines a node or a named list.
    pub(super) fn metadata_definition(&mut self) -> Read<()> {
        let mut start = self.at;
        let name = self.at.name(b'!')?;
        self.at.expect(b'=')?;
        self.at.eat_word("distinct");
        let is_tuple = self.at.eat(b'!') && self.at.eat(b'{');
        if name == "llvm.module.flags" && is_tuple {
            self.module_flags = self.list(b'}', |this| this.at.name(b'!'))?;
            return Ok(());
        }
        if name.starts_with("llvm.") && !is_listed(LIST_HINTS, name) {
            return Err(start.refuse());
        }
        if is_tuple && self.at.eat_word("i32") {
            self.flag_nodes.insert(name, self.at);
        }
        start.skip_line();
        self.at = start;
        Ok(())
    }

    /// Each is `!{i32 BEHAVIOUR, !"NAME", VALUE}`.
    pub(super) fn check_module_flags(&self) -> Read<()> {
        for mut at in self.module_flags.iter().filter_map(|node| self.flag_nodes.get(node).copied()) {
            at.word();
            at.expect(b',')?;
            at.expect(b'!')?;
            let start = at;
            let name = at.raw_string()?;
            let is_off = at.eat(b',') && at.eat_word("i32") && at.eat_word("0");
            let is_switch = name == "SemanticInterposition" || name.starts_with("cf-protection-");
            if !(FLAG_HINTS.contains(&name) || is_switch && is_off) {
                return Err(start.refuse_as(&format!("the module flag `{name}`")));
            }
        }
        Ok(())
    }
}
