//! `#[derive(StepOptions)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Error, Expr, Field, Fields, Ident, LitStr, Result};

use crate::common::{doc, inside, library, plain, set_once, split_type, unknown_option};

/// What `#[option(...)]` says.
#[derive(Default)]
struct Options {
    name: Option<LitStr>,
    value: Option<LitStr>,
    default: Option<Expr>,
}

impl Options {
    fn parse(field: &Field) -> Result<Self> {
        let mut options = Self::default();
        for attribute in field.attrs.iter().filter(|attribute| attribute.path().is_ident("option")) {
            attribute.parse_nested_meta(|meta| match meta.path.get_ident().map(Ident::to_string).as_deref() {
                Some("name") => set_once(&mut options.name, &meta),
                Some("value") => set_once(&mut options.value, &meta),
                Some("default") => set_once(&mut options.default, &meta),
                _ => Err(unknown_option(&meta, &["name", "value", "default"])),
            })?;
        }
        Ok(options)
    }
}

/// The expressions that declare a field's flag and read its value.
fn flag_and_value(library: &TokenStream, field: &Field, ident: &Ident) -> Result<[TokenStream; 2]> {
    let Options { name, value, default } = Options::parse(field)?;
    let name = name.map_or_else(|| plain(ident).replace('_', "-"), |name| name.value());
    let help = doc(&field.attrs).replace('\n', " ");
    let help = help.trim().trim_end_matches('.');
    if help.is_empty() {
        return Err(Error::new(ident.span(), "add a doc comment; it is what `--help` says of this option"));
    }
    let (option, ty) = (quote!(#library::pipeline::StepOption), &field.ty);
    if split_type(ty).is_some_and(|(name, _)| name == "bool") {
        if value.is_some() || default.is_some() {
            return Err(Error::new(ident.span(), "a `bool` is a flag: it takes no value, and is false unless given"));
        }
        return Ok([quote!(#option::flag(#name, #help)), quote!(step.flag(#name))]);
    }
    let value = value.map_or_else(|| "VALUE".to_owned(), |value| value.value());
    match (inside(ty, "Option"), default) {
        (Some(present), None) => {
            Ok([quote!(#option::value::<#present>(#name, #value, #help)), quote!(step.option(#name))])
        }
        (None, Some(default)) => {
            let default = quote!({ let default: #ty = #default; default });
            let help = quote!(&::std::format!("{} [default: {}]", #help, #default));
            Ok([
                quote!(#option::value::<#ty>(#name, #value, #help)),
                quote!(step.option(#name).unwrap_or_else(|| #default)),
            ])
        }
        (Some(_), Some(default)) => {
            Err(Error::new_spanned(default, "an `Option` is `None` unless given; drop one of the two"))
        }
        (None, None) => Err(Error::new(
            ident.span(),
            "an option may be left out; add `#[option(default = ...)]`, or make it an `Option`",
        )),
    }
}

pub(crate) fn derive(input: &DeriveInput) -> Result<TokenStream> {
    let (library, options) = (library(), &input.ident);
    let fields = match &input.data {
        Data::Struct(data) if matches!(data.fields, Fields::Named(_)) && input.generics.params.is_empty() => {
            &data.fields
        }
        _ => return Err(Error::new(options.span(), "options are a struct with named fields, and without generics")),
    };
    let (mut flags, mut values) = (Vec::new(), Vec::new());
    for (field, ident) in fields.iter().filter_map(|field| Some((field, field.ident.as_ref()?))) {
        let [flag, value] = flag_and_value(&library, field, ident)?;
        flags.push(flag);
        values.push(quote!(#ident: #value));
    }
    Ok(quote! {
        impl #library::pipeline::StepOptions for #options {
            fn flags() -> ::std::vec::Vec<#library::pipeline::StepOption> {
                ::std::vec![#(#flags),*]
            }

            fn read(step: &#library::pipeline::StepContext<'_>) -> Self {
                Self { #(#values),* }
            }
        }
    })
}
