//! `#[derive(Operation)]`.

use irloom_format::{self as format, Piece};
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::meta::ParseNestedMeta;
use syn::parse::Parse;
use syn::{Data, DeriveInput, Error, Expr, Fields, Ident, LitStr, Path, Result, Token};

use crate::builder::{constructors, example_call};
use crate::common::{
    check_placement, compile_format, doc, find, full_name, is_custom, library, plain, set_once, split_type, start_of,
    unknown, unknown_option,
};
use crate::field::{Arity, Field, Role};

const TRAITS: [&str; 11] = [
    "Constant",
    "EffectsOfRegions",
    "Elementwise",
    "Pure",
    "Removable",
    "Commutative",
    "Terminator",
    "Return",
    "Isolated",
    "TopLevel",
    "Metadata",
];
const INTERFACES: [&str; 10] = [
    "CallSite",
    "Callable",
    "ConditionalBranch",
    "Discardable",
    "Effects",
    "Fold",
    "Interpret",
    "Loop",
    "Merge",
    "RegionBranch",
];
/// The library's constraints that accept one type.
const EXACT: [&str; 7] = ["I1", "I8", "I16", "I32", "I64", "F32", "F64"];

/// What `#[op(...)]` says.
#[derive(Default)]
struct Options {
    name: Option<LitStr>,
    traits: Vec<Ident>,
    interfaces: Vec<Path>,
    same_types: Vec<Vec<Ident>>,
    paired_types: Vec<Vec<Ident>>,
    default_dialect: Option<LitStr>,
    parents: Vec<Path>,
    patterns: Vec<Path>,
    verify: Option<Expr>,
    infer: Option<Expr>,
}

fn list<T: Parse>(meta: &ParseNestedMeta<'_>) -> Result<Vec<T>> {
    let content;
    syn::parenthesized!(content in meta.input);
    Ok(content.parse_terminated(T::parse, Token![,])?.into_iter().collect())
}

impl Options {
    fn parse(input: &DeriveInput) -> Result<Self> {
        check_placement(&input.attrs, &["op", "syntax"])?;
        let mut options = Self::default();
        for attribute in input.attrs.iter().filter(|attribute| attribute.path().is_ident("op")) {
            attribute.parse_nested_meta(|meta| {
                match meta.path.get_ident().map(Ident::to_string).as_deref() {
                    Some("name") => set_once(&mut options.name, &meta)?,
                    Some("is") => options.traits.extend(list(&meta)?),
                    Some("implements") => options.interfaces.extend(list(&meta)?),
                    Some("same_type") => options.same_types.push(list(&meta)?),
                    Some("same_types") => options.paired_types.push(list(&meta)?),
                    Some("default_dialect") => set_once(&mut options.default_dialect, &meta)?,
                    Some("patterns") => options.patterns.extend(list(&meta)?),
                    Some("inside") => options.parents.extend(list(&meta)?),
                    Some("verify") => set_once(&mut options.verify, &meta)?,
                    Some("infer") => set_once(&mut options.infer, &meta)?,
                    _ => {
                        return Err(unknown_option(
                            &meta,
                            &[
                                "name",
                                "is",
                                "implements",
                                "patterns",
                                "same_type",
                                "same_types",
                                "default_dialect",
                                "inside",
                                "verify",
                                "infer",
                            ],
                        ));
                    }
                }
                Ok(())
            })?;
        }
        match options.traits.iter().find(|name| !TRAITS.iter().any(|known| name == known)) {
            Some(name) => Err(unknown(name.span(), "trait", &name.to_string(), TRAITS)),
            None => Ok(options),
        }
    }
}

struct Op<'a> {
    input: &'a DeriveInput,
    library: TokenStream,
    options: Options,
    fields: Vec<Field<'a>>,
    /// Fields of type `Op`.
    handles: Vec<&'a Ident>,
    /// Each `same_type`, as indices into `fields`.
    same_types: Vec<Vec<usize>>,
    /// Each `same_types`, likewise.
    paired_types: Vec<[usize; 2]>,
}

/// Stands in for a definition that was refused, so that its users do not each add an error.
pub(crate) fn placeholder(input: &DeriveInput) -> Option<TokenStream> {
    let (library, op) = (library(), &input.ident);
    input.generics.params.is_empty().then(|| {
        quote! {
            impl #library::Operation for #op {
                fn definition() -> &'static #library::definition::OpDef { ::core::unreachable!() }
                fn from_op(_: #library::Op) -> Self { ::core::unreachable!() }
            }

            impl ::core::ops::Deref for #op {
                type Target = #library::Op;
                fn deref(&self) -> &#library::Op { ::core::unreachable!() }
            }
        }
    })
}

pub(crate) fn derive(input: &DeriveInput) -> Result<TokenStream> {
    let mut op = Op {
        input,
        library: library(),
        options: Options::parse(input)?,
        fields: Vec::new(),
        handles: Vec::new(),
        same_types: Vec::new(),
        paired_types: Vec::new(),
    };
    let name = full_name(op.options.name.take(), input, "op")?;
    op.read_fields()?;
    op.emit(&name)
}

impl<'a> Op<'a> {
    fn read_fields(&mut self) -> Result<()> {
        let input: &'a DeriveInput = self.input;
        let named = match &input.data {
            Data::Struct(data) if matches!(&data.fields, Fields::Named(_)) && !data.fields.is_empty() => &data.fields,
            _ => {
                return Err(Error::new(
                    input.ident.span(),
                    "an op is a struct with named fields; if it holds nothing, write `{ op: Op }`",
                ));
            }
        };
        for (field, ident) in named.iter().filter_map(|field| Some((field, field.ident.as_ref()?))) {
            if split_type(&field.ty).is_some_and(|(name, _)| name == "Op") {
                check_placement(&field.attrs, &[])?;
                self.handles.push(ident);
            } else {
                self.fields.push(Field::parse(field, ident, &self.fields)?);
            }
        }
        let is_typed = |field: &Field<'_>| {
            matches!(field.role, Role::Operand | Role::Result) && field.argument.and_then(start_of).is_none()
        };
        for set in &self.options.same_types {
            self.same_types.push(
                set.iter()
                    .map(|name| self.position(name, "typed operand or result", is_typed))
                    .collect::<Result<_>>()?,
            );
        }
        for pair in &self.options.paired_types {
            let [first, second] = &pair[..] else {
                return Err(Error::new(input.ident.span(), "`same_types` names two fields"));
            };
            let position = |name| self.position(name, "typed operand or result", is_typed);
            self.paired_types.push([position(first)?, position(second)?]);
        }
        let first_attribute = self.fields.iter().find(|field| field.role == Role::Attribute);
        if let Some(constant) = self.options.traits.iter().find(|name| *name == "Constant")
            && (first_attribute.is_none() || self.fields.iter().filter(|field| field.role == Role::Result).count() != 1)
        {
            return Err(Error::new(constant.span(), "a `Constant` gives its first attribute as its one result"));
        }
        let results: Vec<_> =
            self.fields.iter().filter(|field| field.role == Role::Result).map(|field| field.arity).collect();
        if let Some(infer) = self.options.infer.as_ref().filter(|_| results != [Arity::One]) {
            return Err(Error::new_spanned(infer, "`infer` needs the op to have exactly one result, an `Output`"));
        }
        let has = |wanted: &str| self.options.traits.iter().any(|name| name == wanted);
        match self.fields.iter().find(|field| field.role == Role::Successor) {
            Some(field) if !has("Terminator") => {
                Err(Error::new(field.ident.span(), "an op with successors ends its block; add `is(Terminator)`"))
            }
            _ => Ok(()),
        }
    }

    fn position(&self, name: &Ident, sort: &str, is_candidate: impl Fn(&Field<'_>) -> bool) -> Result<usize> {
        self.fields.iter().position(|field| field.ident == name && is_candidate(field)).ok_or_else(|| {
            let candidates: Vec<_> =
                self.fields.iter().filter(|field| is_candidate(field)).map(|field| plain(field.ident)).collect();
            unknown(name.span(), sort, &plain(name), candidates.iter().map(String::as_str))
        })
    }

    /// The fields that share a type with this one, and always have an item.
    fn partners(&self, index: usize) -> impl Iterator<Item = usize> {
        let members = self.same_types.iter().filter(move |set| set.contains(&index)).flatten().copied();
        members
            .filter(move |&other| other != index && matches!(self.fields[other].arity, Arity::One | Arity::OneOrMore))
    }

    /// Whether a builder can work out this result's type from the other fields.
    fn follows_from_others(&self, index: usize) -> bool {
        let field = &self.fields[index];
        let is_exact = field.argument.and_then(split_type).is_some_and(|(name, _)| EXACT.contains(&name.as_str()));
        let is_settled = |other: usize| self.fields[other].role == Role::Operand || other < index;
        let is_operand = |&other: &usize| self.fields[other].role == Role::Operand;
        if self.paired_types.iter().any(|pair| pair.contains(&index) && pair.iter().any(is_operand)) {
            return true;
        }
        field.arity == Arity::One && (self.options.infer.is_some() || is_exact || self.partners(index).any(is_settled))
    }

    /// The format's text and pieces; `None` if the syntax is written by hand.
    fn format(&self) -> Result<Option<(String, Vec<Piece>)>> {
        let described: Vec<_> = self.fields.iter().map(Field::describe).collect();
        let text = match find(&self.input.attrs, "syntax") {
            Some(syntax) if is_custom(syntax) => return Ok(None),
            Some(syntax) => syntax.parse_args()?,
            None => LitStr::new(
                &format::keyword_form(&described, |index| self.follows_from_others(index)),
                self.input.ident.span(),
            ),
        };
        Ok(Some((text.value(), compile_format(&text, &described, |index| self.fields[index].ident.span())?)))
    }

    /// The results that no caller supplies, and assertions for those whose constraint must give their type.
    fn inferred_results(&self, pieces: Option<&[Piece]>) -> Result<(Vec<usize>, TokenStream)> {
        let (mut inferred, mut assertions, library) = (Vec::new(), TokenStream::new(), &self.library);
        let is_spelled = |index: usize| pieces.is_none_or(|pieces| format::contains(pieces, &Piece::TypeOf(index)));
        for (index, field) in self.fields.iter().enumerate().filter(|(_, field)| field.role == Role::Result) {
            if self.follows_from_others(index) {
                inferred.push(index);
            } else if field.is_inferred
                || !is_spelled(index) && (field.arity != Arity::One || !self.partners(index).any(is_spelled))
            {
                let (message, constraint) = (format::uninferable(&plain(field.ident)), field.argument);
                if field.arity != Arity::One {
                    return Err(Error::new(field.ident.span(), message));
                }
                assertions.extend(quote_spanned!(field.ident.span()=> const _: () = assert!(<#constraint as #library::TypeConstraint>::ONLY.is_some(), #message);));
                inferred.push(index);
            }
        }
        Ok((inferred, assertions))
    }

    fn table(&self, name: &LitStr, syntax: Option<&str>, pieces: &[Piece]) -> Result<TokenStream> {
        let Self { library, options, .. } = self;
        let (op, module) = (&self.input.ident, quote!(#library::definition));
        let view = quote!(<#op as #library::Operation>::from_op(op));
        let mut lists: [Vec<TokenStream>; 5] = Default::default();
        for field in &self.fields {
            let wanted = [("operand", Role::Operand), ("attribute", Role::Attribute)];
            let slot =
                |(name, (sort, role))| Ok(self.fields[self.position(name, sort, |field| field.role == role)?].slot);
            let slots = field.block_arguments.iter().zip(wanted).map(slot).collect::<Result<Vec<_>>>()?;
            lists[field.role as usize].push(field.definition(library, &slots));
        }
        let lists = lists.iter().map(|list| quote!(const { &[#(#list),*] }));
        let (doc, text, traits) = (doc(&self.input.attrs), syntax.unwrap_or_default(), &options.traits);
        let mut table =
            quote!(#module::OpDef::new(#name, #doc, [#(#lists),*], #text) #(.with_trait(#library::Trait::#traits))*);
        for Field { kind, slot, .. } in &self.fields {
            match *kind {
                "Incoming" => table.extend(quote!(.with_incoming())),
                "SymbolName" => table.extend(quote!(.with_symbol(#slot))),
                _ => {}
            }
        }
        let place = |&index: &usize| {
            let (role, slot) = (format_ident!("{}", format!("{:?}", self.fields[index].role)), self.fields[index].slot);
            quote!((#module::Role::#role, #slot))
        };
        let sets = self.same_types.iter().map(|set| {
            let places = set.iter().map(place);
            quote!(&[#(#places),*])
        });
        if !self.paired_types.is_empty() {
            let pairs = self.paired_types.iter().map(|pair| pair.each_ref().map(place)).map(|[a, b]| quote!([#a, #b]));
            table.extend(quote!(.with_paired_types(&[#(#pairs),*])));
        }
        if let Some(dialect) = &options.default_dialect {
            table.extend(quote!(.with_default_dialect(#dialect)));
        }
        let directives: Vec<_> =
            format::directives(pieces).map(|name| format_ident!("{name}", span = op.span())).collect();
        if !directives.is_empty() {
            let directive = quote!(#library::syntax::Directive);
            let parse = quote!(#library::syntax::ParseDirectives(&[#(<#directives as #directive>::parse),*]));
            let print = quote!(#library::syntax::PrintDirectives(&[#(<#directives as #directive>::print),*]));
            table.extend(quote!(.with_directives(const { &#parse }, const { &#print })));
        }
        let (parents, patterns) = (&options.parents, &options.patterns);
        let pattern_names = patterns.iter().filter_map(|path| path.segments.last()).map(|last| plain(&last.ident));
        let casters = options
            .interfaces
            .iter()
            .map(|interface| quote!(&#module::Caster::<dyn #interface> { boxed: |op| ::std::boxed::Box::new(#view), lend: |op, ask| ask(&#view) }));
        if !self.same_types.is_empty() {
            table.extend(quote!(.with_same_types(&[#(#sets),*])));
        }
        if !parents.is_empty() {
            let links = quote!(#(#module::Link::new(&<#parents as #library::Operation>::definition)),*);
            table.extend(quote!(.with_parents(const { &[#links] })));
        }
        if !patterns.is_empty() {
            let named = quote!(#((#pattern_names, |op, rewriter| #patterns(#view, rewriter))),*);
            table.extend(quote!(.with_patterns(const { &#library::rewrite::CanonicalPatterns(&[#named]) })));
        }
        if !options.interfaces.is_empty() {
            table.extend(quote!(.with_interfaces(const { &[#(#casters),*] })));
        }
        if options.verify.is_some() {
            table.extend(quote!(.with_check(|ir, op| #op::__VERIFY(#view, ir))));
        }
        if options.infer.is_some() {
            table.extend(quote!(.with_infer(|ir, op| #op::__INFER(#view, ir))));
        }
        if syntax.is_none() {
            let custom = quote!(<#op as #library::syntax::CustomSyntax>);
            let parse = quote!(#library::syntax::ParseOp(|parser| #custom::parse(parser).map(|op| *op)));
            let print = quote!(#library::syntax::PrintOp(|op, printer| #custom::print(#view, printer), |op, ir| #custom::can_print(#view, ir)));
            table.extend(quote!(.with_custom_syntax(const { &#parse }, const { &#print })));
        }
        Ok(table)
    }

    /// Refuses an op that implements one of the library's interfaces without listing it, which no pass would see.
    fn check_interfaces_are_listed(&self) -> TokenStream {
        let (op, library) = (&self.input.ident, &self.library);
        let is_listed = |name: &str| {
            self.options.interfaces.iter().any(|path| path.segments.last().is_some_and(|last| last.ident == name))
        };
        let assertions = INTERFACES.into_iter().filter(|name| !is_listed(name)).map(|name| {
            let message = format!("`{op}` implements `{name}`, but no pass can find that; add `implements({name})` to its `#[op(...)]`");
            let name = format_ident!("{name}");
            quote_spanned!(op.span()=> ::core::assert!(!#library::definition::derived::Implements::<#op>::#name, #message);)
        });
        quote! {
            const _: () = {
                #[allow(unused_imports)]
                use #library::definition::derived::ImplementsNone as _;
                #(#assertions)*
            };
        }
    }

    fn emit(&self, name: &LitStr) -> Result<TokenStream> {
        let Self { library, handles, .. } = self;
        let format = self.format()?;
        let (inferred, assertions) = self.inferred_results(format.as_ref().map(|(_, pieces)| pieces.as_slice()))?;
        let table = self.table(
            name,
            format.as_ref().map(|(text, _)| text.as_str()),
            format.as_ref().map_or(&[], |(_, pieces)| pieces),
        )?;
        let given = self
            .fields
            .iter()
            .enumerate()
            .filter(|(index, field)| field.role != Role::Region && !inferred.contains(index));
        let given: Vec<_> = given.map(|(_, field)| field).collect();
        let (constructors, call) = (constructors(library, self.input, &given), example_call(&self.input.ident, &given));
        let bindings =
            self.fields.iter().map(|Field { ident, ty, slot, .. }| quote!(#ident: <#ty>::bind(op, #slot as u8)));
        // Reading every field keeps `dead_code` quiet about those that only the tables use.
        let (op, idents) = (&self.input.ident, self.fields.iter().map(|field| field.ident));
        let owner = match (handles.first(), self.fields.first()) {
            (Some(handle), _) => quote!(&self.#handle),
            (None, first) => first.map(|Field { ident, .. }| quote!(self.#ident.owner())).unwrap_or_default(),
        };
        let (verify, infer) = (self.options.verify.iter(), self.options.infer.iter());
        let listed = self.check_interfaces_are_listed();
        Ok(quote! {
            // Constants of the op itself, so that the author's expressions can say `Self`.
            impl #op {
                #(const __VERIFY: fn(Self, &#library::Ir) -> ::core::result::Result<(), #library::Diagnostic> = #verify;)*
                #(const __INFER: fn(Self, &#library::Ir) -> ::core::option::Option<#library::Type> = #infer;)*
            }

            #assertions
            #listed
            #constructors

            impl #library::Operation for #op {
                #[inline]
                fn definition() -> &'static #library::definition::OpDef {
                    static DEFINITION: #library::definition::OpDef = #table.with_constructor(#call);
                    &DEFINITION
                }

                #[inline]
                fn from_op(op: #library::Op) -> Self {
                    Self { #(#handles: op,)* #(#bindings),* }
                }
            }

            impl ::core::ops::Deref for #op {
                type Target = #library::Op;

                #[inline]
                fn deref(&self) -> &#library::Op {
                    #(let _ = &self.#idents;)*
                    #owner
                }
            }
        })
    }
}
