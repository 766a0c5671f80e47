//! Prints ops, blocks and regions.

use std::fmt;
use std::io::{self, Write};

use super::names::{Label, Names};
use super::op_printer::{OpPrinter, PrintOp};
use crate::core::builtin::{Module, UnrealizedCast};
use crate::core::definition::{OpDef, RegionKind, Role};
use crate::core::graph::Aliased;
use crate::core::spelling::{ConstantPrinter, dialect_inside, write_quoted};
use crate::core::{Attribute, Block, Ir, Item, Location, Name, Op, Region, Trait, Value, limits};

/// The output is handed on in pieces of about this many bytes.
const CHUNK: usize = 1 << 16;

/// How to print.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PrintOptions {
    /// Print every op in the generic form, which MLIR reads.
    pub generic: bool,
    /// Print each op's and argument's location.
    pub locations: bool,
    /// The IR has been verified, so ops need no check before their custom forms are used.
    pub verified: bool,
    /// One op that gets its custom form without a check.
    pub(crate) trusted: Option<Op>,
}

impl PrintOptions {
    /// Custom forms, without locations.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets [`PrintOptions::generic`].
    #[must_use]
    pub fn with_generic(self, generic: bool) -> Self {
        Self { generic, ..self }
    }

    /// Sets [`PrintOptions::locations`].
    #[must_use]
    pub fn with_locations(self, locations: bool) -> Self {
        Self { locations, ..self }
    }

    /// Sets [`PrintOptions::verified`].
    #[must_use]
    pub fn with_verified(self, verified: bool) -> Self {
        Self { verified, ..self }
    }
}

impl Op {
    /// Its text, with that of all it holds. The outermost op's has the aliases and resources too.
    ///
    /// An op that is invalid is printed in the generic form.
    #[track_caller]
    pub fn to_text(self, ir: &Ir, options: &PrintOptions) -> String {
        let mut printer = Printer::new(ir, self, options, None);
        limits::with_stack(|| printer.file(self));
        printer.constants.out
    }

    /// Writes [`Op::to_text`] without holding it all in memory.
    #[track_caller]
    pub fn write_text(self, ir: &Ir, options: &PrintOptions, sink: &mut dyn Write) -> io::Result<()> {
        let mut printer = Printer::new(ir, self, options, Some(sink));
        limits::with_stack(|| printer.file(self));
        printer.flush();
        printer.written
    }

    /// Prints it to standard error, for use in a debugger.
    pub fn dump(self, ir: &Ir) {
        eprint!("{}", self.to_text(ir, &PrintOptions::new()));
    }
}

impl Ir {
    /// Prints the root to standard error, for use in a debugger.
    pub fn dump(&self) {
        eprint!("{self}");
    }
}

impl fmt::Display for Ir {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.has_root() { f.write_str(&self.root().to_text(self, &PrintOptions::new())) } else { Ok(()) }
    }
}

impl fmt::Debug for Ir {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

pub(super) struct Printer<'i> {
    pub(super) ir: &'i Ir,
    pub(super) constants: ConstantPrinter<'i>,
    pub(super) names: Names,
    options: &'i PrintOptions,
    /// An entry block whose arguments were named in MLIR's way, before its region. MLIR then takes no label for it.
    pub(super) unlabelled: Option<Block>,
    depth: usize,
    /// That of the op whose region is being printed.
    default_dialect: &'static str,
    sink: Option<&'i mut dyn Write>,
    written: io::Result<()>,
}

impl<'i> Printer<'i> {
    #[track_caller]
    fn new(ir: &'i Ir, op: Op, options: &'i PrintOptions, sink: Option<&'i mut dyn Write>) -> Self {
        let constants = ConstantPrinter::new(ir, options.generic);
        Self {
            unlabelled: None,
            ir,
            constants,
            names: Names::around(ir, op),
            options,
            depth: 0,
            default_dialect: "",
            sink,
            written: Ok(()),
        }
    }

    fn file(&mut self, op: Op) {
        let (preamble, is_outermost) = (&self.ir.preamble, op.parent(self.ir).is_none());
        for (name, aliased) in &preamble.aliases {
            if is_outermost {
                self.constants.out.extend([name, " = "]);
                match *aliased {
                    Aliased::Type(ty) => self.constants.ty(ty),
                    Aliased::Attribute(attribute) => self.constants.attribute(attribute),
                }
                self.text("\n");
            }
            self.constants.aliases.entry(*aliased).or_insert(name);
        }
        self.op(op);
        for resources in preamble.resources.iter().filter(|_| is_outermost) {
            self.constants.out.extend(["\n", resources, "\n"]);
        }
    }

    fn flush(&mut self) {
        let Some(sink) = &mut self.sink else { return };
        if self.written.is_ok() {
            self.written = sink.write_all(self.constants.out.as_bytes());
        }
        self.constants.out.clear();
    }

    #[inline]
    fn text(&mut self, text: &str) {
        self.constants.out.push_str(text);
    }

    #[inline]
    pub(super) fn indent(&mut self, extra: usize) {
        (0..self.depth + extra).for_each(|_| self.text("  "));
    }

    #[inline]
    pub(super) fn list<T>(&mut self, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut Self, T)) {
        for (position, item) in items.into_iter().enumerate() {
            if position > 0 {
                self.text(", ");
            }
            write(self, item);
        }
    }

    #[inline]
    fn name(&mut self, label: Label, number_prefix: &str) {
        match label {
            Label::Name(name) => self.constants.out.push_str(&name.text(self.ir)),
            Label::Number(number) => {
                self.text(number_prefix);
                self.constants.number(number);
            }
            Label::OutOfScope => self.text("out.of.scope"),
        }
    }

    #[inline]
    fn value(&mut self, value: Value) {
        self.text("%");
        self.name(self.names.value(value), "");
    }

    pub(super) fn label(&mut self, block: Block) {
        self.text("^");
        self.name(self.names.block(block), "bb");
    }

    #[inline]
    pub(super) fn item(&mut self, item: Item) {
        match item {
            Item::Value(value) => self.value(value),
            Item::Constant(constant) => self.constants.untyped_constant(constant),
        }
    }

    pub(super) fn self_typed_item(&mut self, item: Item) {
        match item {
            Item::Value(value) => self.value(value),
            Item::Constant(constant) => self.constants.typed_constant(constant),
        }
    }

    pub(super) fn argument_name(&mut self, argument: Value) {
        // An entry block's arguments may be printed before their region.
        if let Some(region) = argument.block(self.ir).and_then(|block| block.parent_region(self.ir)) {
            self.names.enter(self.ir, region);
        }
        self.value(argument);
        self.names.mark_printed(argument);
    }

    pub(super) fn argument(&mut self, argument: Value) {
        self.argument_name(argument);
        self.text(": ");
        self.constants.ty(argument.ty(self.ir));
        self.location(|ir| argument.location(ir));
    }

    #[inline]
    pub(super) fn location(&mut self, location: impl FnOnce(&Ir) -> Location) {
        if self.options.locations {
            self.text(" loc(");
            self.constants.location(location(self.ir));
            self.text(")");
        }
    }

    fn op(&mut self, op: Op) {
        let ir = self.ir;
        self.indent(0);
        if op.results(ir).len() > 0 {
            self.list(op.results(ir), Self::value);
            self.text(" = ");
        }
        let outer = self.constants.dialect;
        let definition = op.definition(ir).filter(|_| !self.options.generic);
        self.constants.dialect = dialect_inside(definition, outer);
        match definition.filter(|definition| self.has_custom_form(op, definition)) {
            Some(definition) => self.custom_form(op, definition),
            None => self.generic_form(op),
        }
        self.constants.dialect = outer;
        self.location(|ir| op.location(ir));
        self.text("\n");
        op.results(ir).for_each(|result| self.names.mark_printed(result));
        if self.constants.out.len() >= CHUNK {
            self.flush();
        }
    }

    fn has_custom_form(&self, op: Op, definition: &'static OpDef) -> bool {
        (self.options.verified
            || self.options.trusted == Some(op)
            || crate::verify::first_own_fault(self.ir, op, definition).is_none())
            && match definition.printer.and_then(|printer| printer.downcast_ref()) {
                Some(PrintOp(_, can_print)) => can_print(op, self.ir),
                None => self.can_infer_types(op, definition.format()),
            }
    }

    /// An op goes without its prefix where MLIR would read it so. The ops that MLIR lacks always can.
    fn written_name(&self, op: Op, definition: &'static OpDef) -> &'static str {
        let (ir, name) = (self.ir, definition.name());
        if let Some(short) = name.strip_prefix("builtin.") {
            let is_deep_module = op.is::<Module>(ir) && op.parent(ir).is_some_and(|parent| !parent.is::<Module>(ir));
            return if is_deep_module || op.is::<UnrealizedCast>(ir) { name } else { short };
        }
        let short = name.strip_prefix(self.default_dialect).and_then(|rest| rest.strip_prefix('.'));
        short.filter(|short| !short.contains('.')).unwrap_or(name)
    }

    /// Writes `before` and a dictionary if there are entries, and returns whether there were.
    pub(super) fn optional_dictionary(
        &mut self,
        before: &str,
        entries: impl Iterator<Item = (Name, Attribute)>,
    ) -> bool {
        let mut entries = entries.peekable();
        let has_entries = entries.peek().is_some();
        if has_entries {
            self.text(before);
            self.constants.dictionary(entries);
        }
        has_entries
    }

    fn custom_form(&mut self, op: Op, definition: &'static OpDef) {
        self.text(self.written_name(op, definition));
        if !definition.syntax().is_some_and(|syntax| syntax.starts_with(irloom_format::GLUE)) {
            self.text(" ");
        }
        let mut has_attributes_placed = false;
        match definition.printer.and_then(|printer| printer.downcast_ref()) {
            Some(PrintOp(print, _)) => {
                let mut printer = OpPrinter { printer: self, introduced: None, has_attributes_placed };
                print(op, &mut printer);
                has_attributes_placed = printer.has_attributes_placed;
            }
            None => {
                self.pieces(op, definition.format(), &definition.format().pieces);
                has_attributes_placed = definition.format().has_dictionary;
            }
        }
        self.constants.trim_space();
        if !has_attributes_placed {
            self.optional_dictionary(" attributes ", op.extra_attributes(self.ir));
        }
    }

    fn generic_form(&mut self, op: Op) {
        let (ir, region_dialect) = (self.ir, std::mem::take(&mut self.constants.dialect));
        match op.definition(ir) {
            // A registered name needs no escapes.
            Some(definition) => self.constants.out.extend(["\"", definition.name(), "\""]),
            None => write_quoted(&mut self.constants.out, op.name_bytes(ir)),
        }
        self.text("(");
        self.list(op.operands(ir), Self::item);
        self.text(")");
        if op.block_references(ir).len() > 0 {
            self.text("[");
            self.list(op.block_references(ir), Self::label);
            self.text("]");
        }
        if let Some(properties) = op.generic_properties(ir) {
            self.text(" <");
            self.constants.attribute(properties);
            self.text(">");
        }
        if op.regions(ir).len() > 0 {
            self.text(" (");
            self.constants.dialect = region_dialect;
            self.list(op.regions(ir), |printer, region| printer.region(region, false, None));
            self.constants.dialect = "";
            self.text(")");
        }
        self.optional_dictionary(" ", op.extra_attributes(ir));
        self.text(" : ");
        self.constants.signature(op.operands(ir).map(|item| item.ty(ir)), op.results(ir).map(|result| result.ty(ir)));
    }

    /// The terminator that the reader would put back if the region left it out.
    fn implicit_terminator(&self, region: Region) -> Option<Op> {
        let (ir, owner) = (self.ir, region.parent(self.ir)?);
        let fields = owner.definition(ir)?.fields(Role::Region);
        let (field, _) = fields.iter().zip(owner.regions(ir)).find(|&(_, own)| own == region)?;
        let last = region.last_block(ir)?.last_op(ir)?;
        let is_bare = last.definition(ir) == Some(field.terminator?.get())
            && last.operands(ir).len() + last.results(ir).len() == 0
            && last.generic_properties(ir).is_none()
            && last.extra_attributes(ir).next().is_none()
            && last.regions(ir).all(|region| {
                region.ops(ir).next().is_none() && region.blocks(ir).all(|block| block.arguments(ir).len() == 0)
            });
        let is_only_end = last.previous(ir).is_none_or(|previous| !previous.has(ir, Trait::Terminator));
        (is_bare && is_only_end && !self.options.locations).then_some(last)
    }

    /// `is_introduced` says that the entry block's arguments were printed before the region.
    pub(super) fn custom_region(&mut self, region: Region, is_introduced: bool) {
        self.region(region, is_introduced, self.implicit_terminator(region));
    }

    fn region(&mut self, region: Region, is_introduced: bool, left_out: Option<Op>) {
        let ir = self.ir;
        self.text("{\n");
        if self.depth >= limits::REGION_DEPTH {
            return self.constants.out.extend(["// ", &limits::too_deep("regions"), "\n...}"]);
        }
        self.names.enter(ir, region);
        let default_dialect =
            region.parent(ir).and_then(|owner| owner.definition(ir)).map_or("", |owner| owner.default_dialect);
        let outer_default = std::mem::replace(&mut self.default_dialect, default_dialect);
        let is_one_block =
            !self.options.generic && matches!(region.kind(ir), RegionKind::Sequence | RegionKind::SymbolTable);
        for block in region.blocks(ir) {
            let is_entry = block.previous(ir).is_none();
            let has_arguments = block.arguments(ir).len() > 0 && !(is_entry && is_introduced);
            let is_named = matches!(self.names.block(block), Label::Name(_)) && self.unlabelled != Some(block)
                || block.branches(ir).chain(block.outgoing(ir)).next().is_some();
            if !is_entry || has_arguments || is_named || block.first_op(ir).is_none() && !is_one_block {
                self.indent(0);
                self.label(block);
                if has_arguments {
                    self.text("(");
                    self.list(block.arguments(ir), Self::argument);
                    self.text(")");
                }
                self.text(":\n");
            }
            self.depth += 1;
            limits::with_stack(|| block.ops(ir).filter(|&op| Some(op) != left_out).for_each(|op| self.op(op)));
            self.depth -= 1;
        }
        self.names.leave();
        self.default_dialect = outer_default;
        self.indent(0);
        self.text("}");
    }
}
