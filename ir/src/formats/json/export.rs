use std::io::{self, Write};

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use hashbrown::HashMap;

use super::super::version::FORMAT_VERSION;
use super::{BlockRow, Bytes, Document, Entry, FORMAT_NAME, LocationRow, OpRow, OperandRow, SpanRow, ValueRow};
use crate::core::constant::{AssetData, write_number};
use crate::core::graph::Aliased;
use crate::core::spelling::ConstantPrinter;
use crate::core::{
    Attribute, AttributeKind, Block, Ir, Item, Location, LocationKind, Name, Op, SideTable, Source, Span, Type,
    TypeKind, Value,
};

impl Ir {
    /// Writes the root, with its locations, as JSON.
    ///
    /// ```
    /// # use irloom::prelude::*;
    /// let context = Context::new(Registry::new());
    /// let (ir, mut json) = (Ir::parse(&context, "comment \"kept\"")?, Vec::new());
    /// ir.write_json(&mut json)?;
    /// assert_eq!(Ir::from_json(&context, str::from_utf8(&json)?)?.to_string(), ir.to_string());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[track_caller]
    pub fn write_json(&self, sink: &mut dyn Write) -> io::Result<()> {
        let document = Document {
            format: FORMAT_NAME.into(),
            version: FORMAT_VERSION,
            resources: self.preamble.resources.clone(),
            ..Document::default()
        };
        let (values, blocks) = (SideTable::with_default(u32::MAX), SideTable::with_default(u32::MAX));
        let mut exporter = Exporter {
            ir: self,
            document,
            entries: HashMap::new(),
            sources: HashMap::new(),
            values,
            blocks,
            printer: ConstantPrinter::new(self, true),
        };
        crate::core::limits::with_stack(|| exporter.all());
        serde_json::to_writer(&mut *sink, &exporter.document)?;
        sink.write_all(b"\n")
    }
}

struct Exporter<'i> {
    ir: &'i Ir,
    document: Document,
    entries: HashMap<Aliased, u32>,
    sources: HashMap<Source, u32>,
    values: SideTable<Value, u32>,
    blocks: SideTable<Block, u32>,
    /// For the types and constants that this format holds as text. It knows the aliases written so far.
    printer: ConstantPrinter<'i>,
}

impl Exporter<'_> {
    fn all(&mut self) {
        let ir = self.ir;
        for (name, aliased) in &ir.preamble.aliases {
            let entry = self.entry(*aliased);
            self.document.aliases.push((name.clone(), entry));
            self.printer.aliases.entry(*aliased).or_insert(name);
        }
        let blocks_of = |op: Op| op.regions(ir).flat_map(|region| region.blocks(ir));
        let values =
            ir.root().walk(ir).flat_map(|op| op.results(ir).chain(blocks_of(op).flat_map(|block| block.arguments(ir))));
        (0..).zip(values).for_each(|(id, value)| self.values[value] = id);
        for block in ir.root().walk(ir).flat_map(blocks_of) {
            self.blocks[block] = self.document.blocks.len() as u32;
            let arguments = block
                .arguments(ir)
                .map(|argument| ValueRow { location: self.location(argument.location(ir)), ..self.value(argument) })
                .collect();
            self.document
                .blocks
                .push(BlockRow { name: block.name(ir).map(|name| name.text(ir).into_owned()), arguments });
        }
        self.document.ops = ir.root().walk(ir).map(|op| self.op(op)).collect();
    }

    fn op(&mut self, op: Op) -> OpRow {
        let ir = self.ir;
        let operand = |this: &mut Self, item| match item {
            Item::Value(value) => OperandRow::Value(this.values[value]),
            Item::Constant(constant) => OperandRow::Constant(this.constant(constant)),
        };
        OpRow {
            name: self.bytes(op.interned_name(ir)),
            block: op.block(ir).filter(|_| op != ir.root()).map(|block| self.blocks[block]),
            results: op.results(ir).map(|result| self.value(result)).collect(),
            operands: op.operands(ir).map(|item| operand(self, item)).collect(),
            successors: op.block_references(ir).map(|block| self.blocks[block]).collect(),
            properties: op.generic_properties(ir).map(|properties| self.constant(properties)),
            attributes: op.extra_attributes(ir).map(|(key, value)| (self.bytes(key), self.constant(value))).collect(),
            regions: op.regions(ir).map(|region| region.blocks(ir).map(|block| self.blocks[block]).collect()).collect(),
            location: self.location(op.location(ir)),
        }
    }

    fn value(&mut self, value: Value) -> ValueRow {
        let ir = self.ir;
        ValueRow {
            id: self.values[value],
            ty: self.ty(value.ty(ir)),
            name: value.name(ir).map(|name| name.text(ir).into_owned()),
            location: None,
        }
    }

    fn bytes(&self, name: Name) -> Bytes {
        String::from_utf8(name.bytes(self.ir).to_vec()).map_or_else(|raw| Bytes::Raw(raw.into_bytes()), Bytes::Text)
    }

    fn source(&mut self, source: Source) -> u32 {
        *self.sources.entry(source).or_insert_with(|| {
            self.document.sources.push(source.name(self.ir).to_owned());
            self.document.sources.len() as u32 - 1
        })
    }

    fn location(&mut self, location: Location) -> Option<LocationRow> {
        let ir = self.ir;
        Some(match location.kind(ir) {
            LocationKind::Unknown => return None,
            LocationKind::Span { source, line, column, length } => {
                LocationRow::Span(self.source(source), line, column, length)
            }
            LocationKind::Paragraph { source, number, excerpt } => {
                LocationRow::Paragraph(self.source(source), number, excerpt.text(ir).into_owned())
            }
            LocationKind::Fused(parts) => {
                LocationRow::Fused(parts.iter().filter_map(|&part| self.location(part)).collect())
            }
            LocationKind::Opaque(text) => LocationRow::Opaque(text.text(ir).into_owned()),
        })
    }

    fn ty(&mut self, ty: Type) -> u32 {
        self.entry(Aliased::Type(ty))
    }

    fn constant(&mut self, constant: Attribute) -> u32 {
        self.entry(Aliased::Attribute(constant))
    }

    fn constants(&mut self, constants: &[Attribute]) -> Vec<u32> {
        constants.iter().map(|&constant| self.constant(constant)).collect()
    }

    fn entry(&mut self, key: Aliased) -> u32 {
        if let Some(&known) = self.entries.get(&key) {
            return known;
        }
        let entry = match key {
            Aliased::Type(ty) => self.type_entry(ty),
            Aliased::Attribute(constant) => self.constant_entry(constant),
        };
        self.document.entries.push(entry);
        *self.entries.entry(key).or_insert(self.document.entries.len() as u32 - 1)
    }

    fn text(&mut self, write: impl FnOnce(&mut ConstantPrinter<'_>)) -> String {
        write(&mut self.printer);
        std::mem::take(&mut self.printer.out)
    }

    fn type_entry(&mut self, ty: Type) -> Entry {
        let ir = self.ir;
        let mut all = |types: &[Type]| types.iter().map(|&ty| self.ty(ty)).collect();
        match ty.kind(ir) {
            TypeKind::Function { inputs, results } => {
                Entry::FunctionType { inputs: all(inputs), results: all(results) }
            }
            // MLIR's types are text in this format.
            TypeKind::Dialect(definition, parameters) if definition.dialect() != "builtin" => {
                Entry::DialectType { name: definition.name().into(), parameters: self.constants(parameters) }
            }
            TypeKind::Opaque(text) => Entry::Type(text.text(ir).into_owned()),
            _ => Entry::Type(self.text(|printer| printer.ty(ty))),
        }
    }

    fn constant_entry(&mut self, constant: Attribute) -> Entry {
        let (ir, ty) = (self.ir, constant.ty(self.ir));
        let span = |Span { text, style }: &Span| {
            let [color, highlight] = [style.color, style.highlight].map(|color| color.map(|color| color.to_string()));
            SpanRow { text: text.clone(), bold: style.bold, italic: style.italic, color, highlight }
        };
        match constant.kind(ir) {
            number @ (AttributeKind::Int(_)
            | AttributeKind::WideInt { .. }
            | AttributeKind::Float(_)
            | AttributeKind::Decimal(_)) => {
                let mut literal = String::new();
                write_number(&mut literal, number, ty);
                Entry::Number(literal, self.ty(ty))
            }
            AttributeKind::Opaque(literal)
                if literal.starts_with(|first: char| first.is_ascii_digit() || first == '-') =>
            {
                Entry::Number(literal.into(), self.ty(ty))
            }
            _ if ty != Type::NONE => Entry::Typed(self.constant(constant.with_type(ir, Type::NONE)), self.ty(ty)),
            AttributeKind::Unit => Entry::Unit,
            AttributeKind::String(text) => Entry::String(self.bytes(text)),
            AttributeKind::Text(text) => Entry::Text(text.spans().iter().map(span).collect()),
            AttributeKind::Asset(asset) => {
                let base64 = if let AssetData::Embedded { bytes, .. } = asset.data(ir) {
                    Some(BASE64_STANDARD.encode(bytes))
                } else {
                    None
                };
                Entry::Asset { name: asset.name(ir).into(), base64 }
            }
            AttributeKind::Symbol(name, nested) => {
                Entry::Symbol([name].iter().chain(nested).map(|&name| self.bytes(name)).collect())
            }
            AttributeKind::Type(ty) => Entry::OfType(self.ty(ty)),
            AttributeKind::List(items) => Entry::List(self.constants(items)),
            AttributeKind::Dictionary(entries) => {
                Entry::Dictionary(entries.iter().map(|&(key, value)| (self.bytes(key), self.constant(value))).collect())
            }
            AttributeKind::Dialect(definition, _) if definition.dialect() == "builtin" => {
                Entry::Opaque(self.text(|printer| printer.attribute(constant)))
            }
            AttributeKind::Case(definition, index) => {
                Entry::Case { name: definition.name().into(), case: definition.cases()[index].into() }
            }
            AttributeKind::Dialect(definition, parameters) => {
                Entry::Dialect { name: definition.name().into(), parameters: self.constants(parameters) }
            }
            AttributeKind::Opaque(text) => Entry::Opaque(text.into()),
        }
    }
}
