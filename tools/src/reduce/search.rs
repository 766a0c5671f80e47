//! The search: each kind of edit is tried on all its targets at once, then on halves, and so on down to single ones.
//! That repeats until a whole round finds nothing. Each step makes [`Size`] smaller, so it ends.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use irloom::builtin::UnrealizedCast;
use irloom::io::{SourceText, write_output};
use irloom::syntax::PrintOptions;
use irloom::{Diagnostic, Ir};

use super::command_line::Request;
use super::edits::{self, Constants, Edit};
use super::oracle::Oracle;
use super::preamble::Preamble;
use crate::common::terminal::say;
use crate::common::{interrupt, progress};

/// Compared field by field.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Size {
    /// Ops, blocks and branches. Casts are left out, since they stand in for erased ops.
    structure: usize,
    ops: usize,
    /// Uses of values and of symbols.
    references: usize,
    lines: usize,
    bytes: usize,
}

struct Candidate {
    ir: Ir,
    text: String,
    size: Size,
}

impl Candidate {
    fn new(ir: Ir, print: &PrintOptions) -> Candidate {
        let text = ir.root().to_text(&ir, print);
        let mut size = Size { lines: text.lines().count(), bytes: text.len(), ..Size::default() };
        for op in ir.root().walk(&ir) {
            let blocks = op.regions(&ir).flat_map(|region| region.blocks(&ir)).count();
            size.structure += usize::from(!op.is::<UnrealizedCast>(&ir)) + blocks + op.successors(&ir).len();
            size.ops += 1;
            size.references += op.operands(&ir).filter_map(|item| item.as_value()).count();
            op.for_each_symbol_reference(&ir, |_, _| size.references += 1);
        }
        Candidate { ir, text, size }
    }
}

pub(super) struct Search<'r> {
    best: Candidate,
    /// Its text is empty: the rest says where candidates are read from.
    origin: SourceText,
    print: PrintOptions,
    constants: Constants,
    oracle: Oracle,
    request: &'r Request,
}

impl<'r> Search<'r> {
    pub(super) fn new(
        ir: Ir,
        mut origin: SourceText,
        print: PrintOptions,
        oracle: Oracle,
        request: &'r Request,
    ) -> Self {
        origin.text = String::new();
        Self { constants: Constants::of(&ir), best: Candidate::new(ir, &print), origin, print, oracle, request }
    }

    pub(super) fn text(&self) -> &str {
        &self.best.text
    }

    pub(super) fn tests(&self) -> usize {
        self.oracle.runs
    }

    pub(super) fn is_empty(&self) -> bool {
        self.best.size.ops == 1
    }

    pub(super) fn summary(&self) -> String {
        format!("{} ops in {} lines", self.best.size.ops, self.best.size.lines)
    }

    /// Writes the best so far, if it goes to a file that can be written again and again.
    pub(super) fn save(&self) -> Result<(), Diagnostic> {
        match self.saves_as_it_goes() {
            true => write_output(&self.request.output, |out| out.write_all(self.best.text.as_bytes())),
            false => Ok(()),
        }
    }

    pub(super) fn saves_as_it_goes(&self) -> bool {
        let path = &self.request.output;
        path != Path::new("-") && (path.is_file() || path.is_dir() || !path.exists())
    }

    pub(super) fn run(&mut self) -> Result<(), Diagnostic> {
        loop {
            let before = self.best.size;
            for edit in edits::all(&self.best.ir) {
                self.narrow(edit.name(), &|search| edit.count(&search.best.ir), &|search, targets| {
                    search.edited(&*edit, targets)
                })?;
            }
            self.narrow("remove aliases and resources", &|search| search.preamble().count(), &|search, targets| {
                let text = search.source(search.preamble().without(targets));
                Ir::parse_unverified(&search.best.ir, &text, &search.request.reading.options).ok()
            })?;
            if self.best.size == before {
                return Ok(());
            }
        }
    }

    fn source(&self, text: String) -> SourceText {
        let mut source = self.origin.clone();
        source.text = text;
        source
    }

    fn preamble(&self) -> Preamble {
        Preamble::new(&self.best.ir, self.source(self.best.text.clone()), &self.request.reading.options)
    }

    fn edited(&self, edit: &dyn Edit, targets: Range<usize>) -> Option<Ir> {
        edit.make(self.best.ir.compact(), &self.constants, targets)
    }

    /// `count` says how many targets the best IR has, and `make` edits some of them.
    fn narrow(
        &mut self,
        name: &str,
        count: &dyn Fn(&Self) -> usize,
        make: &dyn Fn(&Self, Range<usize>) -> Option<Ir>,
    ) -> Result<(), Diagnostic> {
        let mut total = if interrupt::is_caught() { 0 } else { count(self) };
        let mut step = total;
        while step > 0 {
            let mut start = 0;
            while start < total && !interrupt::is_caught() {
                progress::set(|| format!("{}, {} tests: {name}, {step} at a time", self.summary(), self.tests()));
                // A dialect's verifier or printer may well be what is broken.
                let candidate = catch_unwind(AssertUnwindSafe(|| {
                    let ir = make(self, start..total.min(start + step)).filter(|ir| ir.verify().is_ok())?;
                    Some(Candidate::new(ir, &self.print)).filter(|candidate| candidate.size < self.best.size)
                }));
                match candidate {
                    Ok(Some(candidate)) if self.oracle.accepts(&candidate.text)? => {
                        self.adopt(candidate, name)?;
                        total = count(self);
                    }
                    _ => start += step,
                }
            }
            step = if step == 1 { 0 } else { step.min(total).div_ceil(2) };
        }
        Ok(())
    }

    fn adopt(&mut self, candidate: Candidate, edit: &str) -> Result<(), Diagnostic> {
        self.best = candidate;
        if self.request.is_verbose {
            say(&format!("{}: {edit}\n", self.summary()));
        }
        self.save()
    }
}
