//! Which constants may have which types.

use crate::core::{Attribute, AttributeKind, Context, Type, TypeKind};

impl Attribute {
    /// Whether this constant can be a value of its type, and so stand as an operand.
    ///
    /// A number suits the builtin types of its kind, and a dialect's attribute suits that dialect's types. Any other
    /// pair needs `constants = ...` on the type, or `types = ...` on the attribute. Nothing is asked of a constant
    /// without a type, or with one that is not modelled.
    #[inline]
    pub fn suits_its_type(self, context: &Context) -> bool {
        self.ty(context) == Type::NONE || !self.is_interned() || self.typed_suits(context)
    }

    fn typed_suits(self, context: &Context) -> bool {
        let (kind, ty) = (self.kind(context), self.ty(context).kind(context));
        let attribute = match kind {
            AttributeKind::Dialect(definition, _) | AttributeKind::Case(definition, _) => Some(definition),
            _ => None,
        };
        let suits = match (kind, ty) {
            (AttributeKind::Int(_) | AttributeKind::WideInt { .. }, TypeKind::Int(..) | TypeKind::Index)
            | (AttributeKind::Float(_), TypeKind::F32 | TypeKind::F64)
            | (AttributeKind::Decimal(_), TypeKind::Decimal)
            | (AttributeKind::Symbol(..), TypeKind::Function { .. })
            | (_, TypeKind::Opaque(_)) => true,
            // An integer too wide to model is kept as its digits, and nothing is known of an unregistered attribute.
            (AttributeKind::Opaque(text), _)
                if text.starts_with(|first: char| first.is_ascii_digit() || "-#".contains(first)) =>
            {
                true
            }
            (_, TypeKind::Dialect(ty, _)) => {
                attribute.is_some_and(|attribute| attribute.dialect() == ty.dialect()) || ty.vouches_for(context, self)
            }
            _ => false,
        };
        suits || attribute.is_some_and(|attribute| attribute.vouches_for(context, self))
    }
}
