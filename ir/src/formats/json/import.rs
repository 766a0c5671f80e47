//! JSON is not trusted: whatever it gives can be printed and read again.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use hashbrown::{HashMap, HashSet};
use serde::Deserialize;

use super::{Bytes, Document, Entry, FORMAT_NAME, LocationRow, OpRow, OperandRow, SpanRow, ValueRow};
use crate::core::constant::from_literal;
use crate::core::definition::ParamDef;
use crate::core::graph::Aliased;
use crate::core::{
    Asset, AttrValue, Attribute, AttributeKind, Block, Context, Diagnostic, Diagnostics, InsertPoint, Ir, Item,
    Location, Name, Op, OpParts, Source, Style, Text, Trait, Type, TypeKind, Value, limits,
};
use crate::ensure;
use crate::formats::text::{Fragment, ParseOptions, unknown_name};
use crate::formats::version::check_version;
use crate::io::SourceText;

type Done<T = ()> = Result<T, Diagnostic>;

#[derive(Deserialize)]
struct Header {
    format: String,
    version: serde_json::Number,
}

impl Ir {
    /// Reads and verifies what [`Ir::write_json`] writes.
    pub fn from_json(context: &Context, json: &str) -> Result<Ir, Diagnostics> {
        let input = crate::io::Input::from_bytes("<json>", json).into_text(context)?;
        let ir = Self::from_json_unverified(context, &input, &ParseOptions::new())?;
        ir.verify().map(|()| ir)
    }

    /// Reads what [`Ir::write_json`] writes. [`Ir::verify`] is left to the caller.
    pub fn from_json_unverified(
        context: &Context,
        input: &SourceText,
        options: &ParseOptions,
    ) -> Result<Ir, Diagnostics> {
        let at = |line: usize, column: usize| {
            Location::span(context, input.source, line.max(1) as u32, column.max(1) as u32, 1)
        };
        let refusal = |fault: serde_json::Error| {
            let text = fault.to_string();
            Diagnostic::error(
                at(fault.line(), fault.column()),
                format!("invalid JSON for irloom: {}", text.rsplit_once(" at line").map_or(&*text, |split| split.0)),
            )
        };
        let check = |format: &str, version: String| {
            let checked = match format {
                FORMAT_NAME => check_version(&version),
                _ => Err(format!("this JSON has the format `{format}`, not `{FORMAT_NAME}`")),
            };
            checked.map_err(|refusal| Diagnostic::error(at(1, 1), refusal))
        };
        // A newer file is refused for its version, not for the first field that is new.
        let document: Document = serde_json::from_str(&input.text).map_err(|fault| {
            let header = serde_json::from_str::<Header>(&input.text).ok();
            header
                .and_then(|header| check(&header.format, header.version.to_string()).err())
                .unwrap_or_else(|| refusal(fault))
        })?;
        check(&document.format, document.version.to_string())?;
        let sources = document.sources.iter().map(|name| context.source(name)).collect();
        let mut importer = Importer {
            ir: Ir::new(context),
            input,
            options,
            sources,
            entries: Vec::new(),
            values: HashMap::new(),
            blocks: Vec::new(),
        };
        limits::with_stack(|| importer.all(&document)).map_err(|fault| fault.or_at(at(1, 1)))?;
        Ok(importer.ir)
    }
}

struct Importer<'a> {
    ir: Ir,
    input: &'a SourceText,
    options: &'a ParseOptions,
    sources: Vec<Source>,
    entries: Vec<Aliased>,
    /// Each value, and whether it is defined yet.
    values: HashMap<u32, (Value, bool)>,
    /// Each block, and its depth once an op has claimed it.
    blocks: Vec<(Block, Option<usize>)>,
}

fn in_row(table: &'static str, row: usize) -> impl Fn(Diagnostic) -> Diagnostic {
    move |fault| format!("in `{table}[{row}]`: {fault}").into()
}

impl Importer<'_> {
    fn all(&mut self, document: &Document) -> Done {
        // An entry's text may name an alias, so each is defined as soon as its own entry is.
        let mut aliases = document.aliases.iter().enumerate().peekable();
        for (row, entry) in document.entries.iter().enumerate() {
            let entry = self.entry(entry).map_err(in_row("entries", row))?;
            self.entries.push(entry);
            while let Some((row, (name, entry))) = aliases.next_if(|(_, (_, entry))| *entry as usize <= row) {
                self.alias(name, *entry).map_err(in_row("aliases", row))?;
            }
        }
        for (row, (name, entry)) in aliases {
            self.alias(name, *entry).map_err(in_row("aliases", row))?;
        }
        for (row, resources) in document.resources.iter().enumerate() {
            let is_one_block =
                resources.starts_with("{-#") && resources[3..].find("#-}").map(|end| end + 6) == Some(resources.len());
            ensure!(is_one_block, "`resources[{row}]` must be one `{{-# ... #-}}`");
        }
        self.ir.preamble.resources.clone_from(&document.resources);
        for (row, block_row) in document.blocks.iter().enumerate() {
            let block = self.ir.detached_block();
            block.set_name(&mut self.ir, block_row.name.as_deref().unwrap_or_default());
            let mut add = |argument: &ValueRow| {
                self.ty(argument.ty)
                    .map(|ty| block.add_argument(&mut self.ir, ty))
                    .and_then(|value| self.define(argument, value))
            };
            block_row.arguments.iter().try_for_each(&mut add).map_err(in_row("blocks", row))?;
            self.blocks.push((block, None));
        }
        ensure!(!document.ops.is_empty(), "`ops` must hold at least the root");
        let rows = document.ops.iter().enumerate();
        let ops = rows.map(|(row, op)| self.op(op, row == 0).map_err(in_row("ops", row))).collect::<Done<Vec<Op>>>()?;
        if let Some(row) = self.blocks.iter().position(|(_, depth)| depth.is_none()) {
            return Err(format!("`blocks[{row}]` is in no op's regions").into());
        }
        if let Some(id) = self.values.iter().filter(|(_, (_, is_defined))| !is_defined).map(|(id, _)| id).min() {
            return Err(format!("the value {id} is used, but never defined").into());
        }
        ops.into_iter().enumerate().try_for_each(|(row, op)| self.check_scopes(op).map_err(in_row("ops", row)))
    }

    /// Rows can name any value or block, but text can name only those in scope.
    fn check_scopes(&self, op: Op) -> Done {
        let ir = &self.ir;
        let regions = || std::iter::once(op).chain(op.ancestors(ir)).filter_map(|user| user.parent_region(ir));
        for (index, item) in op.operands(ir).enumerate() {
            let Some(value) = item.as_value() else { continue };
            let home = value.block(ir).and_then(|block| block.parent_region(ir));
            ensure!(
                regions().any(|region| Some(region) == home),
                "operand {index} is not defined in this region or one around it"
            );
        }
        ensure!(
            op.block_references(ir).all(|block| block.parent_region(ir) == op.parent_region(ir)),
            "a successor is no block of this region"
        );
        Ok(())
    }

    fn alias(&mut self, name: &str, entry: u32) -> Done {
        let aliased = if name.starts_with('!') {
            Aliased::Type(self.ty(entry)?)
        } else {
            Aliased::Attribute(self.constant(entry)?)
        };
        let is_word = |word: &str| {
            word.starts_with(|c: char| c.is_alphabetic() || c == '_')
                && word.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '$')
        };
        ensure!(
            name.strip_prefix(['!', '#']).is_some_and(is_word) && self.ir.preamble.define(name, aliased),
            "`{name}` is no new name for an alias"
        );
        Ok(())
    }

    fn define(&mut self, row: &ValueRow, value: Value) -> Done {
        value.set_name(&mut self.ir, row.name.as_deref().unwrap_or_default());
        let location = self.location(row.location.as_ref())?;
        value.set_argument_location(&mut self.ir, location);
        match self.values.insert(row.id, (value, true)) {
            Some((_, true)) => return Err(format!("the value {} is defined twice", row.id).into()),
            Some((placeholder, false)) => placeholder.replace_all_uses(&mut self.ir, value),
            None => {}
        }
        Ok(())
    }

    fn block(&self, row: u32) -> Done<(Block, Option<usize>)> {
        self.blocks.get(row as usize).copied().ok_or_else(|| Diagnostic::from(format!("there is no block {row}")))
    }

    fn op(&mut self, row: &OpRow, is_root: bool) -> Done<Op> {
        let mut parts = OpParts::new(self.name(&row.name));
        let name = parts.name.text(&self.ir);
        let definition = self.ir.registry().op(&name);
        ensure!(!name.is_empty(), "an op's name cannot be empty");
        if definition.is_none()
            && let Some(refusal) = unknown_name(&self.ir, "op", &name, self.options.allow_unregistered)
        {
            return Err(refusal.into());
        }
        let (point, depth) = match row.block.map(|block| self.block(block)).transpose()? {
            None if is_root && definition.is_some_and(|definition| definition.has(Trait::TopLevel)) => {
                (InsertPoint::Detached, 0)
            }
            Some((block, Some(depth))) => (InsertPoint::End(block), depth),
            _ => {
                return Err(
                    "the first op must be a top-level op, and each other must be in a block of an earlier op".into()
                );
            }
        };
        ensure!(depth + 1 < limits::REGION_DEPTH || row.regions.is_empty(), "{}", limits::too_deep("regions"));
        for blocks in &row.regions {
            parts.regions.push(self.ir.detached_region());
            for &number in blocks {
                let (block, claimed) = self.block(number)?;
                ensure!(claimed.is_none(), "the block {number} is in two regions");
                self.blocks[number as usize].1 = Some(depth + 1);
                block.move_to_end(&mut self.ir, parts.regions[parts.regions.len() - 1]);
            }
        }
        for operand in &row.operands {
            parts.operands.push(match *operand {
                OperandRow::Constant(entry) => Item::Constant(self.constant(entry)?),
                OperandRow::Value(id) => {
                    self.values.entry(id).or_insert_with(|| (self.ir.placeholder(Type::PENDING), false)).0.into()
                }
            });
        }
        parts.results = row.results.iter().map(|result| self.ty(result.ty)).collect::<Done<_>>()?;
        parts.blocks = row.successors.iter().map(|&block| Ok(self.block(block)?.0)).collect::<Done<_>>()?;
        parts.properties = row.properties.map(|entry| self.unmeasured(entry)).transpose()?;
        (parts.attributes, parts.location) = (self.dictionary(&row.attributes)?, self.location(row.location.as_ref())?);
        let op = self.ir.create_defined_as(definition, &parts);
        op.move_to(&mut self.ir, point);
        if is_root {
            // With the wrong shape it would be no top-level op, and its text would be read as a module's content.
            definition.map(|definition| parts.to_state(&self.ir, definition)).transpose()?;
            self.ir.set_root(op);
        }
        row.results.iter().zip(op.results(&self.ir)).try_for_each(|(row, result)| self.define(row, result))?;
        Ok(op)
    }

    fn location(&self, row: Option<&LocationRow>) -> Done<Location> {
        let source = |&number: &u32| {
            self.sources
                .get(number as usize)
                .copied()
                .ok_or_else(|| Diagnostic::from(format!("there is no source {number}")))
        };
        Ok(match row {
            None => Location::UNKNOWN,
            Some(LocationRow::Span(file, line, column, length)) => {
                Location::span(&self.ir, source(file)?, *line, *column, *length)
            }
            Some(LocationRow::Paragraph(file, number, excerpt)) => {
                Location::paragraph(&self.ir, source(file)?, *number, excerpt)
            }
            Some(LocationRow::Fused(parts)) => {
                Location::fused(&self.ir, parts.iter().map(|part| self.location(Some(part))).collect::<Done<Vec<_>>>()?)
            }
            Some(LocationRow::Opaque(text)) => self.fragment(&format!("loc({text})")).location()?,
        })
    }

    fn fragment<'t>(&'t self, text: &'t str) -> Fragment<'t> {
        Fragment {
            context: &self.ir,
            text,
            source: self.input.source,
            options: self.options,
            aliases: &self.ir.preamble,
        }
    }

    fn name(&self, bytes: &Bytes) -> Name {
        match bytes {
            Bytes::Text(text) => self.ir.name(text),
            Bytes::Raw(bytes) => self.ir.name(bytes),
        }
    }

    fn ty(&self, entry: u32) -> Done<Type> {
        if let Some(&Aliased::Type(ty)) = self.entries.get(entry as usize) {
            Ok(ty)
        } else {
            Err(format!("entry {entry} is no earlier type").into())
        }
    }

    fn constant(&self, entry: u32) -> Done<Attribute> {
        self.unmeasured(entry)?.check_limits(&self.ir)
    }

    /// A constant, or a dictionary that is past the limits only as a whole, which an op's own may be.
    fn unmeasured(&self, entry: u32) -> Done<Attribute> {
        if let Some(&Aliased::Attribute(constant)) = self.entries.get(entry as usize) {
            Ok(constant)
        } else {
            Err(format!("entry {entry} is no earlier constant").into())
        }
    }

    fn constants(&self, entries: &[u32]) -> Done<Vec<Attribute>> {
        entries.iter().map(|&entry| self.constant(entry)).collect()
    }

    fn dictionary(&self, entries: &[(Bytes, u32)]) -> Done<Vec<(Name, Attribute)>> {
        let entries = entries
            .iter()
            .map(|(key, value)| Ok((self.name(key), self.constant(*value)?)))
            .collect::<Done<Vec<_>>>()?;
        ensure!(
            entries.len() < 2 || entries.iter().map(|entry| entry.0).collect::<HashSet<_>>().len() == entries.len(),
            "a key is given twice"
        );
        Ok(entries)
    }

    fn definition(&self, what: &str, name: &str) -> Done<&'static ParamDef> {
        let found = if what == "type" { self.ir.registry().ty(name) } else { self.ir.registry().attribute(name) };
        found.ok_or_else(|| Diagnostic::from(format!("there is no {what} `{name}`")))
    }

    fn parameters(&self, what: &str, name: &str, entries: &[u32]) -> Done<(&'static ParamDef, Vec<Attribute>)> {
        let (definition, mut parameters) = (self.definition(what, name)?, self.constants(entries)?);
        // The file may be from before the last ones were added.
        let added = definition.parameters().iter().skip(parameters.len());
        parameters.extend(added.map_while(|field| field.default_value(&self.ir)));
        definition.admit(&self.ir, &mut parameters)?;
        Ok((definition, parameters))
    }

    fn entry(&self, entry: &Entry) -> Done<Aliased> {
        let types = |entries: &[u32]| entries.iter().map(|&entry| self.ty(entry)).collect::<Done<Vec<_>>>();
        let ty = match entry {
            Entry::Type(text) => self.fragment(text).ty()?,
            Entry::FunctionType { inputs, results } => Type::function(&self.ir, &types(inputs)?, &types(results)?),
            Entry::DialectType { name, parameters } => {
                let (definition, parameters) = self.parameters("type", name, parameters)?;
                Type::new(&self.ir, TypeKind::Dialect(definition, &parameters))
            }
            Entry::Dictionary(_) => return self.constant_entry(entry).map(Aliased::Attribute),
            _ => return Ok(Aliased::Attribute(self.constant_entry(entry)?.check_limits(&self.ir)?)),
        };
        Ok(Aliased::Type(ty.check_limits(&self.ir)?))
    }

    fn constant_entry(&self, entry: &Entry) -> Done<Attribute> {
        let (ir, untyped) = (&self.ir, |kind: AttributeKind<'_>| Attribute::untyped(&self.ir, kind));
        Ok(match entry {
            Entry::Number(literal, ty) => {
                self.fragment(literal).number()?;
                from_literal(ir, literal, Some(self.ty(*ty)?))?
            }
            Entry::String(bytes) => self.name(bytes).to_attribute(ir),
            Entry::Text(spans) => styled_text(spans)?.to_attribute(ir),
            Entry::Asset { name, base64: Some(content) } => {
                Asset::embedded(ir, name, BASE64_STANDARD.decode(content).map_err(|_| "this is not base64")?)
                    .to_attribute(ir)
            }
            Entry::Asset { name, base64: None } => Asset::file(
                ir,
                ir.auditor().find(self.input.folder.as_deref(), name).map_err(|refusal| refusal.to_string())?,
            )
            .to_attribute(ir),
            Entry::Symbol(path) => {
                let path: Vec<_> = path.iter().map(|name| self.name(name)).collect();
                path.split_first()
                    .map(|(&first, nested)| untyped(AttributeKind::Symbol(first, nested)))
                    .ok_or("a symbol needs a name")?
            }
            Entry::OfType(ty) => self.ty(*ty)?.to_attribute(ir),
            Entry::List(items) => self.constants(items)?.to_attribute(ir),
            Entry::Dictionary(entries) => untyped(AttributeKind::Dictionary(&self.dictionary(entries)?)),
            Entry::Case { name, case } => {
                let definition = self.definition("attribute", name)?;
                untyped(AttributeKind::Case(
                    definition,
                    definition
                        .cases()
                        .iter()
                        .position(|known| known == case)
                        .ok_or_else(|| format!("`{name}` has no case `{case}`"))?,
                ))
            }
            Entry::Dialect { name, parameters } => self
                .parameters("attribute", name, parameters)
                .map(|(definition, parameters)| untyped(AttributeKind::Dialect(definition, &parameters)))?,
            Entry::Opaque(text) => self.fragment(text).constant()?,
            Entry::Typed(constant, ty) => {
                let constant = self.constant(*constant)?;
                let is_number = matches!(
                    constant.kind(ir),
                    AttributeKind::Int(_) | AttributeKind::WideInt { .. } | AttributeKind::Float(_)
                );
                ensure!(constant.ty(ir) == Type::NONE && !is_number, "this constant has its type already");
                constant.with_type(ir, self.ty(*ty)?)
            }
            Entry::Unit | Entry::Type(_) | Entry::FunctionType { .. } | Entry::DialectType { .. } => Attribute::UNIT,
        })
    }
}

fn styled_text(spans: &[SpanRow]) -> Done<Text> {
    let (mut text, color) = (Text::new(), |color: &Option<String>| color.as_deref().map(str::parse).transpose());
    for span in spans {
        text.push(
            &span.text,
            Style::PLAIN
                .with_bold(span.bold)
                .with_italic(span.italic)
                .with_color(color(&span.color)?)
                .with_highlight(color(&span.highlight)?),
        );
    }
    Ok(text)
}
