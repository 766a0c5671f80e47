//! Numbers everything that code can refer to, before functions are compiled in parallel.

use hashbrown::HashMap;
use irloom::{Diagnostic, DialectType, Ir, Name, Op, Trait, Type};
use rayon::prelude::*;

use super::limits::MemberBudget;
use super::options::Destination;
use crate::calico::ir::{Alias, ExternGlobal, Func, Global, Linkage, Module, Ptr, Visibility, is_thread_local};

#[derive(Debug)]
pub(crate) struct Symbol {
    pub(crate) name: Vec<u8>,
    /// Absent for a block's label, and for a library function that the module does not declare.
    pub(crate) op: Option<Op>,
    pub(crate) linkage: Linkage,
    pub(crate) visibility: Option<Visibility>,
    pub(crate) is_function: bool,
    /// It is within 2 GiB, and nothing can take its place, so code needs no table to reach it.
    pub(crate) is_near: bool,
    pub(crate) returns_twice: bool,
    pub(crate) is_thread_local: bool,
}

pub(crate) struct Symbols {
    pub(crate) list: Vec<Symbol>,
    pub(crate) functions: Vec<(u32, Func)>,
    pub(crate) globals: Vec<(u32, Global)>,
    pub(crate) aliases: Vec<(u32, Alias)>,
    pub(crate) destination: Destination,
    /// `!calico.ptr`, looked up once.
    pub(crate) pointer: Type,
    pub(crate) members: MemberBudget,
    by_name: HashMap<Name, u32>,
    labels: HashMap<(Name, u32), u32>,
    label_ranges: HashMap<u32, std::ops::Range<u32>>,
    imports: HashMap<String, u32>,
}

impl Symbols {
    pub(crate) fn collect(ir: &Ir, destination: Destination) -> Result<Self, Diagnostic> {
        let module = ir.root().cast::<Module>(ir).ok_or("code generation needs a `calico.module`")?;
        let mut symbols = Self {
            list: Vec::new(),
            functions: Vec::new(),
            globals: Vec::new(),
            pointer: Ptr.intern(ir),
            members: MemberBudget::default(),
            by_name: HashMap::new(),
            labels: HashMap::new(),
            label_ranges: HashMap::new(),
            imports: HashMap::new(),
            aliases: Vec::new(),
            destination,
        };
        for op in module.body.ops(ir).filter(|op| !op.has(ir, Trait::Metadata)) {
            symbols.declare(ir, op)?;
        }
        let labels: Vec<Vec<(Name, u32)>> = (symbols.functions.par_iter())
            .map(|&(_, function)| function.labels(ir).map(|(number, _)| (function.name.get(ir), number)).collect())
            .collect();
        for (index, labels) in labels.into_iter().enumerate().filter(|(_, labels)| !labels.is_empty()) {
            let start = symbols.list.len() as u32;
            for label in labels {
                let symbol = symbols.add_implied(Vec::new(), Linkage::Private);
                symbols.labels.insert(label, symbol);
            }
            symbols.label_ranges.insert(symbols.functions[index].0, start..symbols.list.len() as u32);
        }
        Ok(symbols)
    }

    fn declare(&mut self, ir: &Ir, op: Op) -> Result<(), Diagnostic> {
        let (number, function) = (self.list.len() as u32, op.cast::<Func>(ir));
        let (name, linkage, visibility, is_defined) = if let Some(function) = function {
            let is_defined = function.body.entry(ir).is_some();
            if is_defined {
                self.functions.push((number, function));
            }
            (function.name.get(ir), function.linkage.get(ir), function.visibility.get(ir), is_defined)
        } else if let Some(global) = op.cast::<Global>(ir) {
            self.globals.push((number, global));
            (global.name.get(ir), global.linkage.get(ir), global.visibility.get(ir), true)
        } else if let Some(global) = op.cast::<ExternGlobal>(ir) {
            let linkage = if global.weak.get(ir) { Linkage::Weak } else { Linkage::External };
            (global.name.get(ir), linkage, global.visibility.get(ir), false)
        } else if let Some(alias) = op.cast::<Alias>(ir) {
            self.aliases.push((number, alias));
            (alias.name.get(ir), alias.linkage.get(ir), alias.visibility.get(ir), true)
        } else {
            return Err(Diagnostic::error(op.location(ir), format!("cannot generate code for `{}`", op.name(ir))));
        };
        // LLVM marks a name that must not be mangled with a leading 1.
        let text = name.bytes(ir).strip_prefix(b"\x01").unwrap_or(name.bytes(ir));
        if text.contains(&0) {
            return Err(Diagnostic::error(op.location(ir), "the name of a symbol cannot hold a zero byte"));
        }
        let is_bound =
            self.destination == Destination::Memory || linkage.is_local() || visibility == Some(Visibility::Hidden);
        self.by_name.insert(name, number);
        self.list.push(Symbol {
            name: text.to_vec(),
            op: Some(op),
            linkage,
            visibility,
            is_function: function.is_some(),
            is_thread_local: is_thread_local(ir, op),
            is_near: is_defined && is_bound,
            returns_twice: function.is_some_and(|function| function.returns_twice.get(ir)),
        });
        Ok(())
    }

    pub(super) fn add_implied(&mut self, name: Vec<u8>, linkage: Linkage) -> u32 {
        let is_near = linkage.is_local();
        let symbol = Symbol {
            name,
            op: None,
            linkage,
            visibility: None,
            is_function: !is_near,
            is_near,
            returns_twice: false,
            is_thread_local: false,
        };
        self.list.push(symbol);
        self.list.len() as u32 - 1
    }

    /// The module's own symbol for a library's function. A local one that happens to have the name is not that.
    pub(crate) fn declared(&self, name: Name) -> Option<u32> {
        self.by_name.get(&name).copied().filter(|&own| !self.list[own as usize].linkage.is_local())
    }

    /// The symbol for a library's function that the module does not declare.
    pub(super) fn import(&mut self, name: String) -> u32 {
        if let Some(&known) = self.imports.get(&name) {
            return known;
        }
        let symbol = self.add_implied(name.clone().into(), Linkage::External);
        self.imports.insert(name, symbol);
        symbol
    }

    pub(crate) fn named(&self, name: Name) -> Result<u32, String> {
        self.by_name.get(&name).copied().ok_or_else(|| "it names a symbol that the module lacks".into())
    }

    pub(crate) fn label(&self, function: Name, number: u32) -> Result<u32, String> {
        self.labels.get(&(function, number)).copied().ok_or_else(|| format!("there is no `calico.label {number}`"))
    }

    /// The symbols of a function's labels.
    pub(crate) fn labels_of(&self, function: u32) -> std::ops::Range<u32> {
        self.label_ranges.get(&function).cloned().unwrap_or_default()
    }
}
