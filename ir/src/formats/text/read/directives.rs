//! What a format has read so far, and how an author's directive adds to that.

use irloom_format::Piece;
use smallvec::SmallVec;

use super::super::lex::Token;
use super::op_parser::OpParser;
use super::unresolved::{Arguments, UnresolvedItem};
use crate::core::{Attribute, Diagnostic, Name, Region, Type};

/// What has been read, each with the number of its field in the format. Names stay unresolved, so that
/// a try at an optional group can be undone.
#[derive(Default)]
pub(super) struct Found {
    pub(super) items: SmallVec<[(usize, UnresolvedItem, Option<Type>); 4]>,
    pub(super) types: SmallVec<[(usize, Type); 2]>,
    pub(super) attributes: SmallVec<[(usize, Attribute); 4]>,
    pub(super) blocks: SmallVec<[(usize, Token); 2]>,
    pub(super) regions: SmallVec<[(usize, Region); 1]>,
    pub(super) arguments: Vec<(usize, Arguments)>,
    /// The entries of the dictionary that are no fields.
    pub(super) extras: Vec<(Name, Attribute)>,
}

type Parse = fn(&mut OpParser<'_, '_>, &mut DirectiveSlots<'_>) -> Result<(), Diagnostic>;

/// The [`Directive::parse`](crate::syntax::Directive::parse) of each directive in an op's format, as the derive puts
/// them into its definition.
#[derive(Debug)]
pub struct ParseDirectives(pub &'static [Parse]);

/// Takes what a directive reads. `slot` is a place in the directive's list of fields, and a list is filled item by item.
///
/// Each method panics if the directive lists no such slot.
pub struct DirectiveSlots<'a> {
    pub(super) pieces: &'a [Piece],
    pub(super) found: &'a mut Found,
}

impl DirectiveSlots<'_> {
    #[track_caller]
    fn field(&self, slot: usize) -> usize {
        self.pieces.get(slot).and_then(Piece::field).expect("the directive lists a field at this place")
    }

    /// Adds an item to a `$field` of operands.
    #[track_caller]
    pub fn item(&mut self, slot: usize, item: UnresolvedItem) {
        self.found.items.push((self.field(slot), item, None));
    }

    /// Sets a `$field` that is an attribute.
    #[track_caller]
    pub fn attribute(&mut self, slot: usize, value: Attribute) {
        self.found.attributes.push((self.field(slot), value));
    }

    /// Adds a type to a `type($field)`. A directive that gives none leaves the types of operands to their definitions.
    #[track_caller]
    pub fn ty(&mut self, slot: usize, ty: Type) {
        self.found.types.push((self.field(slot), ty));
    }
}

impl std::fmt::Debug for DirectiveSlots<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("DirectiveSlots").finish_non_exhaustive()
    }
}
