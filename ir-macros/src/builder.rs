//! An op's typed constructors: `build`, and `builder` with a method for each optional field.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::{DeriveInput, Ident};

use crate::common::{inside, plain};
use crate::field::{Arity, Field, Role};

/// The type of the argument that gives `field`, and the statement that adds it to `state`.
fn argument(
    library: &TokenStream,
    field: &Field<'_>,
    ir: &TokenStream,
    state: &TokenStream,
) -> (TokenStream, TokenStream) {
    let (name, slot) = (field.ident, field.slot);
    let kind = match (field.kind, field.argument) {
        (_, Some(ty)) if field.kind == "Attr" => inside(ty, "Option").map_or(quote!(#ty), |present| quote!(#present)),
        (_, Some(ty)) => quote!(#ty),
        ("Flag", _) => quote!(bool),
        _ => quote!(#library::Name),
    };
    let (input, item) =
        (quote!(impl #library::IntoItem<#kind>), quote!(#library::IntoItem::<#kind>::into_item(#name, #ir)));
    let (single, add) = match field.role {
        Role::Operand if field.kind == "Incoming" => {
            return (
                quote!(impl ::core::iter::IntoIterator<Item = (#input, #library::Block)>),
                quote!(for (#name, __predecessor) in #name { #state.add_incoming(#item, __predecessor); }),
            );
        }
        Role::Operand => (input, quote!(#state.add_operand(#slot, #item);)),
        Role::Result => (quote!(#library::Type), quote!(#state.add_result(#slot, #name);)),
        Role::Successor => (quote!(#library::Block), quote!(#state.add_successor(#slot, #name);)),
        Role::Attribute | Role::Region => {
            (input, quote!(#state.set_attribute(#slot, #library::definition::derived::constant(#item));))
        }
    };
    match field.arity {
        Arity::One | Arity::Optional => (single, add),
        Arity::Variadic | Arity::OneOrMore => {
            (quote!(impl ::core::iter::IntoIterator<Item = #single>), quote!(for #name in #name { #add }))
        }
    }
}

/// The required fields, and the optional ones.
fn by_need<'f, 'a>(given: &[&'f Field<'a>]) -> (Vec<&'f Field<'a>>, Vec<&'f Field<'a>>) {
    given.iter().partition(|field| !field.describe().optional || field.kind == "Successors")
}

/// A call that gives every field, for the reference page.
pub(crate) fn example_call(op: &Ident, given: &[&Field<'_>]) -> String {
    let (required, optional) = by_need(given);
    let argument =
        |field: &&Field<'_>| format!(", {}{}", field.ident, if field.role == Role::Result { "_type" } else { "" });
    let arguments: String = required.iter().map(argument).collect();
    let setters: String = optional.iter().map(|field| format!(".{}(…)", field.ident)).collect();
    if optional.is_empty() {
        format!("{op}::build(b{arguments})")
    } else {
        format!("{op}::builder(b{arguments}){setters}.build()")
    }
}

/// `given` are the fields that a caller supplies: all but regions and inferred results.
pub(crate) fn constructors(library: &TokenStream, input: &DeriveInput, given: &[&Field<'_>]) -> TokenStream {
    let (op, visibility) = (&input.ident, &input.vis);
    let (builder, state) = (Ident::new("builder", Span::mixed_site()), Ident::new("state", Span::mixed_site()));
    let (required, optional) = by_need(given);
    let names: Vec<_> = required.iter().map(|field| field.ident).collect();
    let (types, adds): (Vec<_>, Vec<_>) =
        required.iter().map(|field| argument(library, field, &quote!(#builder), &quote!(#state))).unzip();
    let begin = quote! {
        #[allow(unused_mut)]
        let mut #state = #builder.begin(<#op as #library::Operation>::definition());
        #(#adds)*
    };
    let build = quote! {
        #[allow(dead_code, clippy::too_many_arguments)]
        impl #op {
            /// Inserts this op, given its required fields.
            #[track_caller]
            #visibility fn build(#builder: &mut #library::Builder<'_>, #(#names: #types),*) -> Self {
                #begin
                <Self as #library::Operation>::from_op(#builder.finish(#state))
            }
        }
    };
    if optional.is_empty() {
        return build;
    }

    let unfinished = format_ident!("{op}Builder");
    let setters = optional.iter().map(|field| {
        let (name, (ty, add)) = (field.ident, argument(library, field, &quote!(self.0), &quote!(self.1)));
        let (doc, maybe) = (format!("Gives `{}`. {}", plain(name), field.doc), format_ident!("maybe_{}", plain(name)));
        let takes_one = matches!(field.arity, Arity::One | Arity::Optional) && field.kind != "Flag";
        let conditional = takes_one.then(|| {
            quote! {
                /// Gives the field if there is a value for it.
                #visibility fn #maybe(mut self, #name: ::core::option::Option<#ty>) -> Self {
                    if let ::core::option::Option::Some(#name) = #name { #add }
                    self
                }
            }
        });
        quote! {
            #[doc = #doc]
            #visibility fn #name(mut self, #name: #ty) -> Self {
                #add
                self
            }
            #conditional
        }
    });
    let doc = format!("A [`{op}`] whose optional fields can still be given.");
    quote! {
        #build

        #[doc = #doc]
        #[must_use = "the op is inserted by `build`"]
        #[derive(Debug)]
        #[allow(dead_code)]
        #visibility struct #unfinished<'b, 'ir>(&'b mut #library::Builder<'ir>, ::std::boxed::Box<#library::OpState>);

        #[allow(dead_code, clippy::too_many_arguments)]
        impl #op {
            /// Begins this op with its required fields, so that others can follow.
            #visibility fn builder<'b, 'ir>(#builder: &'b mut #library::Builder<'ir>, #(#names: #types),*) -> #unfinished<'b, 'ir> {
                #begin
                #unfinished(#builder, #state)
            }
        }

        #[allow(dead_code, clippy::wrong_self_convention)]
        impl #unfinished<'_, '_> {
            #(#setters)*

            /// Inserts the op.
            #[track_caller]
            #visibility fn build(self) -> #op {
                <#op as #library::Operation>::from_op(self.0.finish(self.1))
            }
        }
    }
}
