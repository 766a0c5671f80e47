use hashbrown::HashMap;

use crate::core::limits::with_stack;
use crate::core::{Asset, Attribute, AttributeKind, Context, Location, LocationKind, Name, Type, TypeKind};

/// Interns one context's names, types, attributes and locations in another.
pub(crate) struct Translator {
    from: Context,
    to: Context,
    types: HashMap<Type, Type>,
    attributes: HashMap<Attribute, Attribute>,
}

impl Translator {
    /// `None` when there is nothing to translate.
    pub(crate) fn between(from: &Context, to: &Context) -> Option<Self> {
        (!from.is_same(to)).then(|| Self {
            from: from.clone(),
            to: to.clone(),
            types: HashMap::new(),
            attributes: HashMap::new(),
        })
    }

    pub(crate) fn name(&self, name: Name) -> Name {
        self.to.name(name.bytes(&self.from))
    }

    pub(crate) fn ty(&mut self, ty: Type) -> Type {
        if !ty.is_interned() {
            return ty;
        }
        if let Some(&known) = self.types.get(&ty) {
            return known;
        }
        let (from, to) = (self.from.clone(), self.to.clone());
        let mut all = |types: &[Type]| with_stack(|| types.iter().map(|&ty| self.ty(ty)).collect::<Vec<_>>());
        let translated = match ty.kind(&from) {
            TypeKind::Function { inputs, results } => Type::function(&to, &all(inputs), &all(results)),
            TypeKind::Dialect(definition, parameters) => {
                Type::new(&to, TypeKind::Dialect(definition, &self.list(parameters)))
            }
            TypeKind::Opaque(text) => Type::new(&to, TypeKind::Opaque(self.name(text))),
            plain => Type::new(&to, plain),
        };
        self.types.insert(ty, translated);
        translated
    }

    fn list(&mut self, items: &[Attribute]) -> Vec<Attribute> {
        with_stack(|| items.iter().map(|&item| self.attribute(item)).collect())
    }

    pub(crate) fn attribute(&mut self, attribute: Attribute) -> Attribute {
        if let Some(&known) = self.attributes.get(&attribute) {
            return known;
        }
        let (from, to) = (self.from.clone(), self.to.clone());
        let ty = self.ty(attribute.ty(&from));
        let make = |kind: AttributeKind<'_>| Attribute::new(&to, kind, ty);
        let translated = match attribute.kind(&from) {
            AttributeKind::String(text) => make(AttributeKind::String(self.name(text))),
            AttributeKind::Asset(asset) => make(AttributeKind::Asset(Asset::intern(&to, asset.data(&from)))),
            AttributeKind::Symbol(name, nested) => make(AttributeKind::Symbol(
                self.name(name),
                &nested.iter().map(|&name| self.name(name)).collect::<Vec<_>>(),
            )),
            AttributeKind::Type(ty) => make(AttributeKind::Type(self.ty(ty))),
            AttributeKind::List(items) => make(AttributeKind::List(&self.list(items))),
            AttributeKind::Dialect(definition, items) => make(AttributeKind::Dialect(definition, &self.list(items))),
            AttributeKind::Dictionary(entries) => {
                let entries: Vec<_> = with_stack(|| {
                    entries.iter().map(|&(key, value)| (self.name(key), self.attribute(value))).collect()
                });
                make(AttributeKind::Dictionary(&entries))
            }
            plain => make(plain),
        };
        self.attributes.insert(attribute, translated);
        translated
    }

    pub(crate) fn location(&self, location: Location) -> Location {
        let Self { from, to, .. } = self;
        match location.kind(from) {
            LocationKind::Unknown => location,
            LocationKind::Span { source, line, column, length } => {
                Location::span(to, to.source(source.name(from)), line, column, length)
            }
            LocationKind::Paragraph { source, number, excerpt } => {
                Location::paragraph(to, to.source(source.name(from)), number, &excerpt.text(from))
            }
            LocationKind::Fused(parts) => Location::fused(to, parts.iter().map(|&part| self.location(part))),
            LocationKind::Opaque(text) => Location::plain(to, LocationKind::Opaque(self.name(text))),
        }
    }
}
