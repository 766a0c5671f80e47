//! What types and constants become in a conversion.

use std::fmt;

use smallvec::{SmallVec, smallvec};

use crate::core::{Attribute, Builder, Context, Item, Type, TypeKind};

/// What one type becomes: mostly one, but any number will do.
pub(super) type Types = SmallVec<[Type; 2]>;

type Rule<From, To> = dyn Fn(&Context, From) -> Option<To> + Send + Sync;
type ConstantOps = dyn Fn(&mut Builder<'_>, Attribute) -> Option<Vec<Item>> + Send + Sync;

/// The first rule that answers wins.
#[derive(Default)]
pub(super) struct TypeConverter {
    pub(super) types: Vec<Box<Rule<Type, Types>>>,
    pub(super) constants: Vec<Box<Rule<Attribute, Attribute>>>,
    pub(super) constant_ops: Vec<Box<ConstantOps>>,
}

impl TypeConverter {
    pub(super) fn convert_constant(&self, context: &Context, constant: Attribute) -> Attribute {
        let retyped = || constant.with_type(context, self.converted_type(context, constant.ty(context)));
        self.constants.iter().find_map(|rule| rule(context, constant)).unwrap_or_else(retyped)
    }

    /// A type that becomes several, or none, stays.
    pub(super) fn converted_type(&self, context: &Context, ty: Type) -> Type {
        match self.converted_types(context, ty)[..] {
            [only] => only,
            _ => ty,
        }
    }

    pub(super) fn converted_types(&self, context: &Context, ty: Type) -> Types {
        let all = |types: &[Type]| Vec::from_iter(types.iter().flat_map(|&ty| self.converted_types(context, ty)));
        self.types.iter().find_map(|rule| rule(context, ty)).unwrap_or_else(|| match ty.kind(context) {
            TypeKind::Function { inputs, results } => smallvec![Type::function(context, &all(inputs), &all(results))],
            _ => smallvec![ty],
        })
    }

    pub(super) fn keeps(&self, context: &Context, ty: Type) -> bool {
        self.converted_types(context, ty)[..] == [ty]
    }
}

impl fmt::Debug for TypeConverter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TypeConverter").finish_non_exhaustive()
    }
}
