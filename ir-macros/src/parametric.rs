//! `#[derive(Type)]` and `#[derive(Attribute)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DataEnum, DeriveInput, Error, Expr, Fields, Ident, LitStr, Result};

use crate::common::{
    check_placement, compile_format, constant_definition, describe_constant, doc, find, full_name, is_custom, library,
    plain, set_once, snake_case, split_type, unknown_option,
};

/// What `#[ty(...)]` or `#[attribute(...)]` says.
struct Options {
    name: LitStr,
    verify: Option<Expr>,
    /// Which constants a type has, or which types an attribute has.
    suits: Option<Expr>,
    /// The type of the integer that an enum is stored as.
    integer: Option<Ident>,
    /// For a bit set, the word for all of its bits, which may be empty.
    flags: Option<LitStr>,
}

impl Options {
    fn parse(input: &DeriveInput, attribute: &str, suits_key: &'static str) -> Result<Self> {
        check_placement(&input.attrs, &["op", "ty", "attribute", "syntax"])?;
        let (mut name, mut verify, mut suits, mut integer, mut flags) = (None, None, None, None, None);
        for found in input.attrs.iter().filter(|found| found.path().is_ident(attribute)) {
            found.parse_nested_meta(|meta| match meta.path.get_ident().map(Ident::to_string).as_deref() {
                Some("name") => set_once(&mut name, &meta),
                Some("verify") => set_once(&mut verify, &meta),
                Some(key) if key == suits_key => set_once(&mut suits, &meta),
                Some("integer") if attribute == "attribute" => set_once(&mut integer, &meta),
                Some("flags") if attribute == "attribute" && meta.input.peek(syn::Token![=]) => {
                    set_once(&mut flags, &meta)
                }
                Some("flags") if attribute == "attribute" => {
                    flags = Some(LitStr::new("", input.ident.span()));
                    Ok(())
                }
                _ if attribute == "ty" => Err(unknown_option(&meta, &["name", "verify", suits_key])),
                _ => Err(unknown_option(&meta, &["name", "verify", suits_key, "integer", "flags"])),
            })?;
        }
        Ok(Self { name: full_name(name, input, attribute)?, verify, suits, integer, flags })
    }

    /// The call that puts `suits` into the table, and the constant that it needs. `subject` is what the author's
    /// function is given of `constant`, with its type.
    fn suitability(&self, library: &TokenStream, ty: &Ident, subject: [TokenStream; 2]) -> [TokenStream; 2] {
        let (Some(suits), [subject, subject_type]) = (&self.suits, subject) else { return Default::default() };
        [
            quote!(.with_constants(|context, constant| #ty::__SUITS(context, #subject))),
            quote!(impl #ty { const __SUITS: fn(&#library::Context, #subject_type) -> bool = #suits; }),
        ]
    }
}

fn parametric_impl(
    library: &TokenStream,
    ty: &Ident,
    table: &TokenStream,
    to: &TokenStream,
    from: &TokenStream,
) -> TokenStream {
    quote! {
        #[allow(unused_variables)]
        impl #library::definition::Parametric for #ty {
            #[inline]
            fn definition() -> &'static #library::definition::ParamDef {
                static DEFINITION: #library::definition::ParamDef = #table;
                &DEFINITION
            }

            fn to_parameters(&self, context: &#library::Context) -> ::std::vec::Vec<#library::Attribute> {
                ::std::vec![#to]
            }

            fn from_parameters(context: &#library::Context, parameters: &[#library::Attribute]) -> ::core::option::Option<Self> {
                #from
            }
        }
    }
}

fn structure(
    library: &TokenStream,
    input: &DeriveInput,
    options: &Options,
    suits: &TokenStream,
) -> Result<TokenStream> {
    let (name, verify) = (&options.name, options.verify.as_ref());
    let fields = match &input.data {
        Data::Struct(data) if !matches!(data.fields, Fields::Unnamed(_)) => &data.fields,
        _ => {
            return Err(Error::new(
                input.ident.span(),
                "this must be a struct whose fields have names, since the syntax refers to them",
            ));
        }
    };
    let idents: Vec<&Ident> = fields.iter().filter_map(|field| field.ident.as_ref()).collect();
    let (mut described, mut definitions) = (Vec::new(), Vec::new());
    for (field, ident) in fields.iter().zip(&idents) {
        check_placement(&field.attrs, &["default"])?;
        let default: Option<Expr> = find(&field.attrs, "default").map(syn::Attribute::parse_args).transpose()?;
        let description = describe_constant(plain(ident), &field.ty, default.is_some());
        definitions.push(constant_definition(library, &description, &doc(&field.attrs), &field.ty, default.as_ref()));
        described.push(description);
    }
    let stated = find(&input.attrs, "syntax");
    let syntax: LitStr = match stated.filter(|syntax| !is_custom(syntax)) {
        Some(syntax) => syntax.parse_args()?,
        None => LitStr::new(&irloom_format::parameter_form(&described), input.ident.span()),
    };
    let pieces = compile_format(&syntax, &described, |index| idents[index].span())?;
    if irloom_format::has_dictionary(&pieces) || irloom_format::directives(&pieces).next().is_some() {
        return Err(Error::new(syntax.span(), "only an op has a dictionary or directives; use `#[syntax(custom)]`"));
    }
    let mut spelling = TokenStream::new();
    if stated.is_some_and(is_custom) {
        let (ty, syntax) = (&input.ident, quote!(#library::syntax));
        spelling = quote!(.with_custom_syntax(const { &#syntax::ParseParameters::of::<#ty>() }, #syntax::print_parameters::<#ty>));
    }
    if let Some(all) = &options.flags {
        if let Some(other) = fields.iter().find(|field| split_type(&field.ty).is_none_or(|(name, _)| name != "bool")) {
            return Err(Error::new_spanned(&other.ty, "each field of a bit set is a `bool`"));
        }
        spelling = quote!(.as_flags(#all));
    }
    if let Some(integer) = &options.integer {
        return Err(Error::new(integer.span(), "only an enum can be stored as an integer"));
    }
    let (ty, doc, positions) = (&input.ident, doc(&input.attrs), 0..idents.len());
    let check = verify.map(
        |_| quote!(.with_check(|context, parameters| #library::definition::derived::check(#ty::__VERIFY, context, parameters))),
    );
    let parametric = parametric_impl(
        library,
        ty,
        &quote!(#library::definition::ParamDef::new(#name, #doc, const { &[#(#definitions),*] }, #syntax) #check #suits #spelling),
        &quote!(#(#library::AttrValue::to_attribute(&self.#idents, context)),*),
        &quote!(::core::option::Option::Some(Self { #(#idents: parameters.get(#positions)?.get(context)?),* })),
    );
    let verify = verify.iter();
    Ok(quote! {
        #parametric

        impl #ty {
            #(const __VERIFY: fn(&Self, &#library::Context) -> ::core::result::Result<(), #library::Diagnostic> = #verify;)*
        }
    })
}

pub(crate) fn derive_type(input: &DeriveInput) -> Result<TokenStream> {
    let (library, ty) = (library(), &input.ident);
    let options = Options::parse(input, "ty", "constants")?;
    let [suits, suits_constant] = options.suitability(&library, ty, [quote!(constant), quote!(#library::Attribute)]);
    let parametric = structure(&library, input, &options, &suits)?;
    let is_unit = matches!(&input.data, Data::Struct(data) if data.fields.is_empty());
    let only = is_unit.then(|| {
        quote! {
            const ONLY: ::core::option::Option<fn(&#library::Context) -> #library::Type> =
                ::core::option::Option::Some(|context| #library::DialectType::intern(&#ty {}, context));
        }
    });
    let name = options.name.value();
    let description =
        name.strip_prefix("builtin.").map_or_else(|| format!("a `!{name}`"), |short| format!("a {short}"));
    Ok(quote! {
        #parametric

        #suits_constant

        impl #library::DialectType for #ty {}

        impl #library::TypeConstraint for #ty {
            const DESCRIPTION: &'static str = #description;
            const SETS: &'static [#library::definition::TypeSet] = &[#library::definition::TypeSet::Family(
                #library::definition::Link::new(&<Self as #library::definition::Parametric>::definition),
            )];
            #only

            #[inline]
            fn accepts(context: &#library::Context, ty: #library::Type) -> bool {
                ty.is::<Self>(context)
            }
        }
    })
}

/// An enum's table, its way to an attribute, and its way back.
fn enumeration(
    library: &TokenStream,
    input: &DeriveInput,
    data: &DataEnum,
    name: &LitStr,
    suits: &TokenStream,
) -> Result<[TokenStream; 3]> {
    if let Some(variant) = data.variants.iter().find(|variant| !variant.fields.is_empty()) {
        return Err(Error::new_spanned(
            &variant.fields,
            "a case cannot hold data; make it a struct with `#[derive(Attribute)]`",
        ));
    }
    if let Some(syntax) = find(&input.attrs, "syntax") {
        return Err(Error::new_spanned(syntax, "an enum is written as its case in snake case; remove `#[syntax]`"));
    }
    // `#[default]` on a case is `derive(Default)`'s.
    data.variants.iter().try_for_each(|variant| check_placement(&variant.attrs, &["default"]))?;
    let variants: Vec<_> = data.variants.iter().map(|variant| &variant.ident).collect();
    let (doc, keywords, indices) =
        (doc(&input.attrs), variants.iter().map(|variant| snake_case(variant)), Vec::from_iter(0..variants.len()));
    let table = quote!(#library::definition::ParamDef::new(#name, #doc, &[], "").with_cases(&[#(#keywords),*]) #suits);
    Ok([
        parametric_impl(library, &input.ident, &table, &quote!(), &quote!(::core::option::Option::None)),
        quote!(#library::AttributeKind::Case(own, match self { #(Self::#variants => #indices),* })),
        quote!(#(#library::AttributeKind::Case(found, #indices) if found == own => ::core::option::Option::Some(Self::#variants),)*),
    ])
}

pub(crate) fn derive_attribute(input: &DeriveInput) -> Result<TokenStream> {
    let (library, ty) = (library(), &input.ident);
    let options = Options::parse(input, "attribute", "types")?;
    let [suits, suits_constant] =
        options.suitability(&library, ty, [quote!(constant.ty(context)), quote!(#library::Type)]);
    let parametric = quote!(<Self as #library::definition::Parametric>);
    let [definition, to, from] = match &input.data {
        Data::Enum(_) if options.verify.is_some() => {
            return Err(Error::new_spanned(
                &options.verify,
                "every case of an enum is valid; verify in the op that holds it",
            ));
        }
        Data::Enum(data) => enumeration(&library, input, data, &options.name, &suits)?,
        _ => [
            structure(&library, input, &options, &suits)?,
            quote!(#library::AttributeKind::Dialect(own, &#parametric::to_parameters(self, context))),
            quote!(#library::AttributeKind::Dialect(found, parameters) if found == own => #parametric::from_parameters(context, parameters),),
        ],
    };
    let link = quote!(#library::definition::Link::new(&#parametric::definition));
    if let (Some(integer), Data::Enum(data)) = (&options.integer, &input.data) {
        let variants: Vec<_> = data.variants.iter().map(|variant| &variant.ident).collect();
        let numbers = Vec::from_iter(0..variants.len() as i128);
        return Ok(quote! {
            #definition

            impl #library::AttrValue for #ty {
                const KIND: &'static #library::definition::ValueKind = &#library::definition::ValueKind::Numbered(#link, #library::Type::#integer);

                fn to_attribute(&self, context: &#library::Context) -> #library::Attribute {
                    #library::Attribute::int(context, match self { #(Self::#variants => #numbers),* }, #library::Type::#integer)
                }

                fn from_attribute(context: &#library::Context, attribute: #library::Attribute) -> ::core::option::Option<Self> {
                    match attribute.kind(context) {
                        #(#library::AttributeKind::Int(#numbers) => ::core::option::Option::Some(Self::#variants),)*
                        _ => ::core::option::Option::None,
                    }
                }
            }
        });
    }
    Ok(quote! {
        #definition

        impl #library::DialectAttribute for #ty {}

        impl #library::AttrValue for #ty {
            const KIND: &'static #library::definition::ValueKind = &#library::definition::ValueKind::Dialect(#link);

            fn to_attribute(&self, context: &#library::Context) -> #library::Attribute {
                let own = #parametric::definition();
                #library::Attribute::untyped(context, #to)
            }

            #[inline]
            fn from_attribute(context: &#library::Context, attribute: #library::Attribute) -> ::core::option::Option<Self> {
                let own = #parametric::definition();
                match attribute.kind(context) {
                    #from
                    _ => ::core::option::Option::None,
                }
            }
        }

        impl #library::definition::OperandKind for #ty {
            type Read = Self;
            const CONTENT: #library::definition::Content = #library::definition::Content::Constant(<Self as #library::AttrValue>::KIND);

            fn read(context: &#library::Context, item: #library::Item) -> ::core::option::Option<Self> {
                item.constant(context)
            }
        }

        #suits_constant
    })
}
