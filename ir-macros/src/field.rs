//! One field of an op's struct.

use irloom_format::{self as format, Start};
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Error, Expr, Ident, LitStr, Path, Result, Token, Type};

use crate::common::{
    check_placement, constant_definition, describe_constant, doc, find, plain, split_type, start_of, unknown,
};

/// In the order of the library's tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Operand,
    Result,
    Attribute,
    Region,
    Successor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arity {
    One,
    Optional,
    Variadic,
    OneOrMore,
}

/// Each field type, with what it is and an example of its argument.
const KINDS: [(&str, Role, Arity, &str); 17] = [
    ("Operand", Role::Operand, Arity::One, "Any"),
    ("Optional", Role::Operand, Arity::Optional, "Any"),
    ("Variadic", Role::Operand, Arity::Variadic, "Any"),
    ("OneOrMore", Role::Operand, Arity::OneOrMore, "Any"),
    ("Incoming", Role::Operand, Arity::Variadic, "Any"),
    ("Output", Role::Result, Arity::One, "Any"),
    ("OptionalOutput", Role::Result, Arity::Optional, "Any"),
    ("Outputs", Role::Result, Arity::Variadic, "Any"),
    ("Attr", Role::Attribute, Arity::One, "i64"),
    ("Flag", Role::Attribute, Arity::Optional, ""),
    ("SymbolName", Role::Attribute, Arity::One, ""),
    ("Body", Role::Region, Arity::One, ""),
    ("Bodies", Role::Region, Arity::Variadic, ""),
    ("Sequence", Role::Region, Arity::One, ""),
    ("SymbolTable", Role::Region, Arity::One, ""),
    ("Successor", Role::Successor, Arity::One, ""),
    ("Successors", Role::Successor, Arity::Variadic, ""),
];

pub(crate) struct Field<'a> {
    pub(crate) ident: &'a Ident,
    pub(crate) ty: &'a Type,
    /// The name of the field's type.
    pub(crate) kind: &'static str,
    pub(crate) argument: Option<&'a Type>,
    pub(crate) role: Role,
    pub(crate) arity: Arity,
    /// The index among the fields of its role.
    pub(crate) slot: usize,
    pub(crate) doc: String,
    default: Option<Expr>,
    /// What `#[args]` names.
    pub(crate) block_arguments: Vec<Ident>,
    key: Option<LitStr>,
    is_unit: bool,
    terminator: Option<Path>,
    pub(crate) is_inferred: bool,
}

impl<'a> Field<'a> {
    pub(crate) fn parse(field: &'a syn::Field, ident: &'a Ident, earlier: &[Field<'_>]) -> Result<Self> {
        let (name, argument) = split_type(&field.ty).unwrap_or_default();
        let &(kind, role, arity, example) = KINDS
            .iter()
            .find(|kind| kind.0 == name)
            .ok_or_else(|| unknown(field.ty.span(), "field type", &name, KINDS.map(|kind| kind.0)))?;
        if argument.is_none() && !example.is_empty() {
            return Err(Error::new_spanned(&field.ty, format!("say what it holds, as in `{kind}<{example}>`")));
        }
        let allowed: &[&str] = match kind {
            "Attr" => &["default", "key"],
            "Flag" => &["key", "unit"],
            "Body" => &["terminator"],
            "Successor" | "Successors" => &["args"],
            "Output" => &["inferred"],
            _ => &[],
        };
        check_placement(&field.attrs, allowed)?;
        let default = find(&field.attrs, "default").map(syn::Attribute::parse_args).transpose()?;
        let mut block_arguments = Vec::new();
        if let Some(args) = find(&field.attrs, "args") {
            block_arguments.extend(args.parse_args_with(Punctuated::<Ident, Token![,]>::parse_terminated)?);
            if block_arguments.len() != if kind == "Successor" { 1 } else { 2 } {
                let message =
                    "write `#[args(operands)]` on a `Successor`, and `#[args(operands, sizes)]` on `Successors`";
                return Err(Error::new_spanned(args, message));
            }
        }
        let key = find(&field.attrs, "key").map(syn::Attribute::parse_args).transpose()?;
        let terminator = find(&field.attrs, "terminator").map(syn::Attribute::parse_args).transpose()?;
        let is_inferred = find(&field.attrs, "inferred").is_some();
        let siblings = || earlier.iter().filter(|other| other.role == role);
        let clash = match kind {
            _ if siblings().count() > usize::from(u8::MAX) - 1 => Some("an op has at most 255 fields of one sort"),
            "SymbolName" if siblings().any(|other| other.kind == kind) => Some("an op has at most one `SymbolName`"),
            _ if role == Role::Operand && siblings().any(|other| other.kind == "Incoming" || kind == "Incoming") => {
                Some("a phi has no operands beside its `Incoming`")
            }
            _ if siblings().any(|other| other.kind == "Bodies") => Some("`Bodies` must be the last of the regions"),
            _ if matches!(role, Role::Result | Role::Successor)
                && arity != Arity::One
                && siblings().any(|other| other.arity != Arity::One) =>
            {
                Some("only one group of results, and one of successors, may vary in size; merge the two")
            }
            _ => None,
        };
        match clash {
            Some(message) => Err(Error::new(ident.span(), message)),
            None => Ok(Self {
                ident,
                ty: &field.ty,
                kind,
                argument,
                role,
                arity,
                slot: siblings().count(),
                doc: doc(&field.attrs),
                default,
                block_arguments,
                key,
                is_unit: find(&field.attrs, "unit").is_some(),
                terminator,
                is_inferred,
            }),
        }
    }

    pub(crate) fn describe(&self) -> format::Field {
        let name = plain(self.ident);
        let literal = |text: &str| Start::Literal(text.to_owned());
        let (role, start) = match (self.kind, self.role, self.argument) {
            ("Attr", _, Some(ty)) => return describe_constant(name, ty, self.default.is_some()),
            ("Incoming", ..) => (format::Role::Incoming, literal("[")),
            ("Flag", ..) => (format::Role::Flag, literal(&name)),
            (_, Role::Attribute, _) => (format::Role::Attribute, Start::Symbol),
            (_, Role::Operand, ty) => (format::Role::Operand, ty.and_then(start_of).unwrap_or(Start::Item)),
            (_, Role::Result, _) => (format::Role::Result, Start::Type),
            (_, Role::Region, _) => (format::Role::Region, literal("{")),
            (_, Role::Successor, _) => (format::Role::Successor, Start::Block),
        };
        let optional = matches!(self.arity, Arity::Optional | Arity::Variadic) || self.role == Role::Region;
        format::Field { name, role, optional, list: matches!(self.arity, Arity::Variadic | Arity::OneOrMore), start }
    }

    /// The entry in the op's table. `block_arguments` are the slots of the fields that `#[args]` names.
    pub(crate) fn definition(&self, library: &TokenStream, block_arguments: &[usize]) -> TokenStream {
        let mut definition = self.plain_definition(library, block_arguments);
        if let Some(key) = &self.key {
            definition.extend(quote!(.with_key(#key)));
        }
        if self.is_unit {
            definition.extend(quote!(.stored_as_unit()));
        }
        if let Some(terminator) = &self.terminator {
            let link = quote!(#library::definition::Link::new(&<#terminator as #library::Operation>::definition));
            definition.extend(quote!(.with_terminator(#link)));
        }
        definition
    }

    fn plain_definition(&self, library: &TokenStream, block_arguments: &[usize]) -> TokenStream {
        let module = quote!(#library::definition);
        let content = match (self.kind, self.argument) {
            ("Attr", Some(ty)) => {
                return constant_definition(library, &self.describe(), &self.doc, ty, self.default.as_ref());
            }
            (_, Some(ty)) if self.role == Role::Operand => {
                quote_spanned!(ty.span()=> <#ty as #module::OperandKind>::CONTENT)
            }
            (_, Some(ty)) => quote_spanned!(ty.span()=> #module::Content::Typed(#module::TypeRule::of::<#ty>())),
            ("Flag" | "SymbolName", _) => {
                let kind = format_ident!("{}", self.kind);
                quote!(#module::Content::Constant(&#module::ValueKind::#kind))
            }
            _ if self.role == Role::Region => {
                let kind =
                    format_ident!("{}", if matches!(self.kind, "Body" | "Bodies") { "ControlFlow" } else { self.kind });
                quote!(#module::Content::Region(#module::RegionKind::#kind))
            }
            _ => quote!(#module::Content::block(&[#(#block_arguments),*])),
        };
        let (name, doc, arity) = (plain(self.ident), &self.doc, format_ident!("{}", format!("{:?}", self.arity)));
        quote!(#module::FieldDef::new(#name, #doc, #module::Arity::#arity, #content))
    }
}
