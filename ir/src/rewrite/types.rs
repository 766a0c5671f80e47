//! What types and constants become in a conversion.

use std::fmt;

use crate::core::{Attribute, Context, Type, TypeKind};

type Rule<T> = dyn Fn(&Context, T) -> Option<T> + Send + Sync;

/// The first rule that answers wins.
#[derive(Default)]
pub(super) struct TypeConverter {
    pub(super) types: Vec<Box<Rule<Type>>>,
    pub(super) constants: Vec<Box<Rule<Attribute>>>,
}

impl TypeConverter {
    pub(super) fn convert_constant(&self, context: &Context, constant: Attribute) -> Attribute {
        let retyped = || constant.with_type(context, self.converted_type(context, constant.ty(context)));
        self.constants.iter().find_map(|rule| rule(context, constant)).unwrap_or_else(retyped)
    }

    pub(super) fn converted_type(&self, context: &Context, ty: Type) -> Type {
        let all = |types: &[Type]| types.iter().map(|&ty| self.converted_type(context, ty)).collect::<Vec<_>>();
        self.types.iter().find_map(|rule| rule(context, ty)).unwrap_or_else(|| match ty.kind(context) {
            TypeKind::Function { inputs, results } => Type::function(context, &all(inputs), &all(results)),
            _ => ty,
        })
    }
}

impl fmt::Debug for TypeConverter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TypeConverter").finish_non_exhaustive()
    }
}
