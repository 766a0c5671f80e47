//! Random ops, types and constants that fit their definitions.

use crate::core::builtin::Module;
use crate::core::definition::{Arity, Content, FieldDef, OpDef, ParamDef, RegionKind, Role, ValueKind};
use crate::core::{
    Asset, AttrValue, Attribute, AttributeKind, Block, Builder, Color, Context, Decimal, InsertPoint, Ir, Item, Name,
    Op, OpParts, OpState, Style, Text, Type, TypeKind,
};

const WORDS: [&str; 8] = ["a", "", "two words", "名字", "\"quoted\" \\", "line\nbreak\0", "😀", "// {"];
const TYPES: [Type; 8] = [Type::I1, Type::I8, Type::I32, Type::I64, Type::int(136), Type::F32, Type::F64, Type::INDEX];
const FLOATS: [f64; 6] = [0.0, -0.0, 0.1, 1e300, f64::NEG_INFINITY, f64::NAN];

pub(super) struct Generator<'a> {
    ir: Ir,
    dialect: &'a str,
    random: fastrand::Rng,
    /// The longest list, and the deepest nesting.
    size: usize,
    depth: usize,
    /// The types chosen so far. Reusing them satisfies many verifiers.
    used_types: Vec<Type>,
}

impl<'a> Generator<'a> {
    pub(super) fn new(context: &Context, dialect: &'a str, seed: u64, size: usize) -> Self {
        Self {
            ir: Ir::new(context),
            dialect,
            random: fastrand::Rng::with_seed(seed),
            size,
            depth: 0,
            used_types: Vec::new(),
        }
    }

    /// A module that holds one such op, and that op if its custom form can spell it.
    pub(super) fn instance(mut self, definition: &'static OpDef) -> Option<(Ir, Option<Op>)> {
        let module = Module::build(&mut Builder::detached(&mut self.ir));
        self.ir.set_root(*module);
        let op = self.op(definition, module.body.block(&self.ir), 0)?;
        // A hand-written printer may rely on the author's `verify`; a format does not.
        let is_spellable = match definition.syntax() {
            Some(_) => crate::verify::fits_table(&self.ir, op, definition, &mut drop),
            None => crate::verify::first_own_fault(&self.ir, op, definition).is_none(),
        };
        Some((self.ir, is_spellable.then_some(op)))
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> Option<T> {
        self.random.choice(choices).copied()
    }

    fn count(&mut self, arity: Arity) -> usize {
        self.random.usize(
            usize::from(!arity.allows(0))..=if arity.is_list() {
                self.size.max(usize::from(!arity.allows(0)))
            } else {
                1
            },
        )
    }

    fn unregistered(&mut self, name: &str, results: Vec<Type>, has_region: bool, block: Block) -> Op {
        let regions = Vec::from_iter(has_region.then(|| self.ir.detached_region()));
        let op = self.ir.create_from_parts(&OpParts { results, regions, ..OpParts::new(self.ir.name(name)) });
        op.move_to(&mut self.ir, InsertPoint::End(block));
        op
    }

    /// A block inside `outer` in which such an op may stand.
    fn home(&mut self, definition: &'static OpDef, outer: Block, depth: usize) -> Option<Block> {
        let parent = match self.pick(definition.parents).map(|parent| parent.get()) {
            Some(parent) if depth < 8 => self.op(parent, outer, depth + 1)?,
            _ => self.unregistered("test.host", Vec::new(), true, outer),
        };
        let fields = parent.definition(&self.ir).map_or(&[][..], |definition| definition.fields(Role::Region));
        if fields.last().is_some_and(|field| field.arity().is_list()) {
            self.ir.add_region(parent);
        }
        let region = self.pick(&parent.regions(&self.ir).collect::<Vec<_>>())?;
        Some(region.entry(&self.ir).unwrap_or_else(|| region.add_block(&mut self.ir, &[])))
    }

    fn new_block(&mut self, beside: Block) -> Option<Block> {
        let region = beside
            .parent_region(&self.ir)
            .filter(|region| matches!(region.kind(&self.ir), RegionKind::ControlFlow | RegionKind::Unknown))?;
        Some(region.add_block(&mut self.ir, &[]))
    }

    fn op(&mut self, definition: &'static OpDef, outer: Block, depth: usize) -> Option<Op> {
        let (block, mut state, mut types) =
            (self.home(definition, outer, depth)?, OpState::new(definition), Vec::new());
        for (role, index, field) in definition.all_fields() {
            for _ in 0..self.count(field.arity()) {
                match (role, field.content()) {
                    (Role::Operand, Content::Constant(kind)) => state.add_operand(index, self.constant(kind)?.into()),
                    (Role::Result, _) if definition.infer.is_some() => {}
                    (Role::Operand | Role::Result, _) => {
                        let is_partner = |other: &(Role, usize)| {
                            definition.same_types.iter().any(|set| set.contains(other) && set.contains(&(role, index)))
                        };
                        let ty = types
                            .iter()
                            .find(|(other, _)| is_partner(other))
                            .map(|&(_, ty)| ty)
                            .or_else(|| self.type_for(field))?;
                        types.push(((role, index), ty));
                        match role {
                            Role::Result => state.add_result(index, ty),
                            _ if definition.is_phi() => {
                                state.add_incoming(self.item(ty, block), self.new_block(block)?)
                            }
                            _ => state.add_operand(index, self.item(ty, block)),
                        }
                    }
                    (Role::Attribute, Content::Constant(kind)) => state.set_attribute(index, self.constant(kind)?),
                    (Role::Successor, _) => state.add_successor(index, self.new_block(block)?),
                    _ => {}
                }
            }
        }
        let op = Builder::at_end(&mut self.ir, block).try_create(&mut state).ok()?;
        for region in op.regions(&self.ir).collect::<Vec<_>>() {
            if self.size > 0 && self.random.bool() {
                let entry = region.entry(&self.ir).unwrap_or_else(|| region.add_block(&mut self.ir, &[]));
                self.unregistered("test.filler", Vec::new(), false, entry);
            }
        }
        if self.size > 1 && self.random.bool() {
            let (key, value) = (self.ir.name("test.extra"), self.constant(&ValueKind::Any)?);
            op.set_attribute(&mut self.ir, key, value);
        }
        Some(op)
    }

    fn item(&mut self, ty: Type, block: Block) -> Item {
        match ty.int_width() {
            Some(_) if self.random.bool() => {
                Attribute::int(&self.ir, self.random.i128(..) >> self.random.u32(..128), ty).into()
            }
            None if ty.is_float() && self.random.bool() => {
                Attribute::float(&self.ir, FLOATS[self.random.usize(..FLOATS.len())], ty).into()
            }
            _ => self.unregistered("test.source", vec![ty], false, block).result(&self.ir, 0).into(),
        }
    }

    fn type_for(&mut self, field: &FieldDef) -> Option<Type> {
        let rule = field.type_rule()?;
        rule.only(&self.ir).or_else(|| (0..64).find_map(|_| self.ty().filter(|&ty| rule.accepts(&self.ir, ty))))
    }

    fn ty(&mut self) -> Option<Type> {
        let context = self.ir.context().clone();
        let ty = match (self.random.u8(..3), self.pick(context.registry().dialect(self.dialect)?.types())) {
            (0, _) if !self.used_types.is_empty() => self.used_types[self.random.usize(..self.used_types.len())],
            (1, Some(definition)) => Type::new(&context, TypeKind::Dialect(definition, &self.parameters(definition)?)),
            _ => self.pick(&TYPES)?,
        };
        self.used_types.push(ty);
        Some(ty)
    }

    fn nested<T>(&mut self, make: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.depth += 1;
        let made = (self.depth <= self.size + 2).then(|| make(self)).flatten();
        self.depth -= 1;
        made
    }

    fn parameters(&mut self, definition: &'static ParamDef) -> Option<Vec<Attribute>> {
        let mut parameters: Vec<_> = self
            .nested(|this| definition.parameters().iter().map(|field| this.constant(field.value_kind()?)).collect())?;
        definition.admit(&self.ir, &mut parameters).ok().map(|()| parameters)
    }

    fn name(&mut self, may_be_binary: bool) -> Option<Name> {
        let word = self.pick(&WORDS)?;
        Some(if may_be_binary && self.random.u8(..8) == 0 { self.ir.name(b"\xFF\xFE") } else { self.ir.name(word) })
    }

    fn constant(&mut self, kind: &ValueKind) -> Option<Attribute> {
        let context = &self.ir.context().clone();
        Some(match *kind {
            ValueKind::Any => match self.random.u8(..4) {
                0 => self.nested(|this| this.constant(&ValueKind::List(&ValueKind::Any)))?,
                1 => self
                    .pick(&[
                        ValueKind::Bytes,
                        ValueKind::Text,
                        ValueKind::Decimal,
                        ValueKind::Type,
                        ValueKind::Symbol(None),
                    ])
                    .and_then(|kind| self.constant(&kind))?,
                _ => Attribute::int(context, self.random.i32(..), self.pick(&TYPES)?),
            },
            ValueKind::Bool | ValueKind::Flag => Attribute::bool(self.random.bool()),
            ValueKind::Int { min, max } => {
                let value = self.pick(&[min, max, 0, 1, 1, 2, 4, -1])?.clamp(min, max);
                kind.admit(context, Attribute::int(context, value, Type::int(128)))?
            }
            ValueKind::IntOf(ty) => Attribute::int(context, self.pick(&[0, 1, 2, 4, -1])?, ty),
            ValueKind::Numbered(cases, ty) => {
                Attribute::int(context, self.random.u32(..cases.get().cases().len() as u32), ty)
            }
            ValueKind::Custom(_) => {
                self.constant(&ValueKind::Any).and_then(|constant| kind.admit(context, constant))?
            }
            ValueKind::Float => self.pick(&FLOATS)?.to_attribute(context),
            ValueKind::Decimal => {
                Decimal::new(self.random.i64(-20..2000) * 10, self.random.u32(..4)).to_attribute(context)
            }
            ValueKind::String => self.name(false)?.to_attribute(context),
            ValueKind::Bytes | ValueKind::SymbolName => self.name(true)?.to_attribute(context),
            ValueKind::Symbol(_) => Attribute::symbol(context, self.name(true)?, Type::NONE),
            ValueKind::Text => {
                let mut text = Text::new();
                for _ in 0..self.count(Arity::Variadic) {
                    let color = self.random.bool().then(|| Color(self.random.u32(..).to_be_bytes()));
                    text.push(self.pick(&WORDS)?, Style::PLAIN.with_bold(self.random.bool()).with_color(color));
                }
                text.to_attribute(context)
            }
            ValueKind::Asset => Asset::embedded(context, self.pick(&WORDS)?, self.random.u32(..).to_be_bytes().into())
                .to_attribute(context),
            ValueKind::Type => self.ty()?.to_attribute(context),
            ValueKind::List(element) => (0..self.count(Arity::Variadic))
                .map(|_| self.constant(element))
                .collect::<Option<Vec<_>>>()?
                .to_attribute(context),
            ValueKind::Optional(_) if self.random.bool() => Attribute::UNIT,
            ValueKind::Optional(inner) => self.constant(inner)?,
            ValueKind::Dialect(definition) => match definition.get().cases().len() {
                0 => Attribute::untyped(
                    context,
                    AttributeKind::Dialect(definition.get(), &self.parameters(definition.get())?),
                ),
                count => Attribute::untyped(context, AttributeKind::Case(definition.get(), self.random.usize(..count))),
            },
        })
    }
}
