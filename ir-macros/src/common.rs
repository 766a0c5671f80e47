//! What the derives share: paths, doc comments, names and formats.

use irloom_format::{self as format, Piece, Place, Start};
use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::meta::ParseNestedMeta;
use syn::{
    Attribute, DeriveInput, Error, Expr, GenericArgument, Ident, Lit, LitStr, Meta, PathArguments, Result, Type,
};

/// The path of the library, under whatever name the author's manifest gives it.
pub(crate) fn library() -> TokenStream {
    match crate_name("irloom") {
        Ok(FoundCrate::Name(name)) => {
            let name = format_ident!("{name}");
            quote!(::#name)
        }
        _ => quote!(::irloom),
    }
}

pub(crate) fn doc(attributes: &[Attribute]) -> String {
    let line = |attribute: &Attribute| match &attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => match &pair.value {
            Expr::Lit(literal) => {
                if let Lit::Str(text) = &literal.lit {
                    Some(text.value())
                } else {
                    None
                }
            }
            _ => None,
        },
        _ => None,
    };
    let lines: Vec<_> = attributes.iter().filter_map(line).collect();
    lines.iter().map(|line| line.strip_prefix(' ').unwrap_or(line)).collect::<Vec<_>>().join("\n")
}

pub(crate) fn find<'a>(attributes: &'a [Attribute], name: &str) -> Option<&'a Attribute> {
    attributes.iter().find(|attribute| attribute.path().is_ident(name))
}

/// The attributes that the derives read, other than the one with the name.
const HELPERS: [(&str, &str); 7] = [
    ("syntax", "the struct"),
    ("default", "a field of type `Attr`, or a parameter of a type or attribute"),
    ("args", "a field of type `Successor` or `Successors`"),
    ("key", "a field of type `Attr` or `Flag`"),
    ("unit", "a field of type `Flag`"),
    ("terminator", "a field of type `Body`"),
    ("inferred", "a field of type `Output`"),
];

/// Refuses the attributes that would have no effect here: those not `allowed`, and repeats.
pub(crate) fn check_placement(attributes: &[Attribute], allowed: &[&str]) -> Result<()> {
    let on_items = ["op", "ty", "attribute"].map(|name| (name, "the definition itself"));
    for (name, home) in HELPERS.into_iter().chain(on_items) {
        let mut found = attributes.iter().filter(|attribute| attribute.path().is_ident(name));
        if !allowed.contains(&name) {
            found.try_for_each(|found| Err(Error::new_spanned(found, format!("`#[{name}]` belongs on {home}"))))?;
        } else if let Some(second) = found.nth(1).filter(|_| !on_items.contains(&(name, home))) {
            return Err(Error::new_spanned(second, format!("`#[{name}]` is given twice; keep one")));
        }
    }
    Ok(())
}

/// Reads `option = value`, which may be given once.
pub(crate) fn set_once<T: syn::parse::Parse>(slot: &mut Option<T>, meta: &ParseNestedMeta<'_>) -> Result<()> {
    if slot.is_some() {
        return Err(Error::new_spanned(&meta.path, "this option is given twice; keep one"));
    }
    *slot = Some(meta.value()?.parse()?);
    Ok(())
}

/// An identifier's text, without `r#`.
pub(crate) fn plain(ident: &Ident) -> String {
    ident.to_string().trim_start_matches("r#").to_owned()
}

pub(crate) fn snake_case(ident: &Ident) -> String {
    let mut snake = String::new();
    for letter in plain(ident).chars() {
        if letter.is_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.extend(letter.to_lowercase());
    }
    snake
}

/// `Name<Argument>` as its name and its argument.
pub(crate) fn split_type(ty: &Type) -> Option<(String, Option<&Type>)> {
    let last = match ty {
        Type::Group(group) => return split_type(&group.elem),
        Type::Path(path) => path.path.segments.last()?,
        _ => return None,
    };
    let argument = match &last.arguments {
        PathArguments::AngleBracketed(list) => {
            list.args.iter().find_map(|argument| if let GenericArgument::Type(ty) = argument { Some(ty) } else { None })
        }
        _ => None,
    };
    Some((last.ident.to_string(), argument))
}

/// The `T` of `wrapper<T>`.
pub(crate) fn inside<'a>(ty: &'a Type, wrapper: &str) -> Option<&'a Type> {
    split_type(ty).filter(|(name, _)| name == wrapper)?.1
}

/// How a constant of this Rust type begins. `None` for a type that is not one of the library's.
///
/// A name added here would change the meaning of an author's type of that name.
pub(crate) fn start_of(ty: &Type) -> Option<Start> {
    Some(match split_type(ty)?.0.as_str() {
        "i8" | "i16" | "i32" | "i64" | "u8" | "u16" | "u32" | "u64" | "f64" | "Decimal" => Start::Number,
        "String" | "Name" | "Text" => Start::String,
        "SymbolRef" => Start::Symbol,
        "Type" => Start::Type,
        "Attribute" => Start::Item,
        "Vec" => Start::Literal("[".into()),
        name @ ("Asset" | "bool") => Start::Other(name.into()),
        _ => return None,
    })
}

/// An attribute or parameter of the Rust type `ty`, as the format sees it.
pub(crate) fn describe_constant(name: String, ty: &Type, has_default: bool) -> format::Field {
    let (element, present) = (inside(ty, "Vec"), inside(ty, "Option"));
    let spelled = element.or(present).unwrap_or(ty);
    let start = start_of(spelled)
        .unwrap_or_else(|| Start::Other(split_type(spelled).map(|(name, _)| name).unwrap_or_default()));
    format::Field {
        name,
        role: format::Role::Attribute,
        optional: has_default || element.or(present).is_some(),
        list: element.is_some(),
        start,
    }
}

/// The table entry of an attribute or parameter of the Rust type `ty`.
pub(crate) fn constant_definition(
    library: &TokenStream,
    field: &format::Field,
    doc: &str,
    ty: &Type,
    default: Option<&Expr>,
) -> TokenStream {
    let (name, arity) = (&field.name, if field.optional { quote!(Optional) } else { quote!(One) });
    let kind = quote::quote_spanned!(syn::spanned::Spanned::span(ty)=> <#ty as #library::AttrValue>::KIND);
    let default = default.map(|default| {
        quote!(.with_default(&|context| {
            static CACHE: #library::definition::derived::DefaultCache = #library::definition::derived::DefaultCache::new();
            #library::definition::derived::default::<#ty, _>(&CACHE, context, || #default)
        }))
    });
    quote!(#library::definition::FieldDef::new(#name, #doc, #library::definition::Arity::#arity, #library::definition::Content::Constant(#kind)) #default)
}

/// Compiles a format. A fault is shown under the piece of the string, or at the field, that causes it.
pub(crate) fn compile_format(
    text: &LitStr,
    fields: &[format::Field],
    field_span: impl Fn(usize) -> Span,
) -> Result<Vec<Piece>> {
    let value = text.value();
    format::compile(&value, fields).map_err(|error| match error.place {
        Place::Field(index) => Error::new(field_span(index), error.message),
        // Stable Rust cannot point inside a literal, so the message carries its own caret.
        Place::Text(_) => Error::new(text.span(), error.with_excerpt(&value)),
    })
}

/// Whether the attribute is `#[syntax(custom)]`.
pub(crate) fn is_custom(syntax: &Attribute) -> bool {
    syntax.parse_args::<Ident>().is_ok_and(|word| word == "custom")
}

/// Checks that `name` was given, and has the form `dialect.member`.
pub(crate) fn full_name(name: Option<LitStr>, input: &DeriveInput, attribute: &str) -> Result<LitStr> {
    if !input.generics.params.is_empty() {
        return Err(Error::new_spanned(&input.generics, "a definition cannot be generic"));
    }
    let example = format!("dialect.{}", snake_case(&input.ident));
    let name =
        name.ok_or_else(|| Error::new(input.ident.span(), format!("add `#[{attribute}(name = \"{example}\")]`")))?;
    let text = name.value();
    if text.contains('.') && text.split('.').all(format::is_word) {
        return Ok(name);
    }
    Err(Error::new(
        name.span(),
        format!("a name is words joined by dots, the first being the dialect, as in \"{example}\""),
    ))
}

/// An error for `word`, which is none of the `known` ones of its sort.
pub(crate) fn unknown<'a>(
    span: Span,
    sort: &str,
    word: &str,
    known: impl IntoIterator<Item = &'a str> + Clone,
) -> Error {
    let hint = match format::nearest(word, known.clone()) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("choose from: {}", known.into_iter().collect::<Vec<_>>().join(", ")),
    };
    Error::new(span, format!("there is no {sort} `{word}`; {hint}"))
}

pub(crate) fn unknown_option(meta: &ParseNestedMeta<'_>, known: &[&'static str]) -> Error {
    let word = meta.path.get_ident().map(Ident::to_string).unwrap_or_default();
    unknown(syn::spanned::Spanned::span(&meta.path), "option", &word, known.iter().copied())
}
