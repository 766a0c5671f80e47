//! The derives of `irloom`. Depend on that crate, which re-exports them.
//!
//! They emit tables and thin typed entry points. The logic lives in the library.

#![forbid(unsafe_code)]

mod builder;
mod common;
mod field;
mod operation;
mod parametric;
mod step_options;

use proc_macro::TokenStream;
use syn::{DeriveInput, parse_macro_input};

/// Makes a struct the typed view of an op: construction, verifier, syntax, clone and import.
///
/// The fields have the types of the module `irloom::fields`. A struct with no other field needs one
/// of type `Op`. A derive sees only names, so write the library's field types, constraints and constant types
/// (`Operand`, `I32`, `Text`) without an alias, and give none of those names to a type of your own.
///
/// | In `#[op(...)]` | Means |
/// |---|---|
/// | `name = "dialect.op"` | The full name. Required. |
/// | `is(Pure, ...)` | Its `Trait`s. |
/// | `implements(Fold, ...)` | Rust traits that `Ir::interface` finds. |
/// | `patterns(path, ...)` | Its canonical patterns, each a `fn(Self, &mut Rewriter) -> Option<()>`. |
/// | `same_type(a, b, ...)` | These operands and results have one type. May be repeated. |
/// | `same_types(a, b)` | These two groups have as many items, and pair by pair the same types. May be repeated. |
/// | `default_dialect = "name"` | In its regions, that dialect's ops go without their prefix. |
/// | `inside(Parent, ...)` | It must be directly inside one of these ops. |
/// | `verify = path` | A `fn(Self, &Ir) -> Result<(), Diagnostic>`, run once the rest holds. |
/// | `infer = path` | A `fn(Self, &Ir) -> Option<Type>` that gives the only result's type. |
///
/// `#[syntax("...")]` is its format, and `#[syntax(custom)]` defers to `CustomSyntax`. On a field,
/// `#[default(value)]` lets an attribute be left out, and `#[args(field)]` names a successor's arguments.
/// `#[args(field, sizes)]` on `Successors` shares out those operands by the `I32Array` in `sizes`.
/// `#[key("name")]` is an attribute's name in the generic form, and `#[unit]` stores a `Flag` as MLIR's `unit`.
/// `#[terminator(Op)]` lets a `Body` leave out that op, where it has no operands.
/// With hand-written syntax, `#[inferred]` says that a result's constraint accepts one type only.
///
/// `Op::build(&mut builder, ...)` takes the required fields in order, with the types of results that are
/// not inferred. `Op::builder` takes the same, and has a method for each other field.
#[proc_macro_derive(Operation, attributes(op, syntax, default, args, inferred, key, unit, terminator))]
pub fn derive_operation(input: TokenStream) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    let refuse =
        |error: syn::Error| [error.into_compile_error()].into_iter().chain(operation::placeholder(&input)).collect();
    operation::derive(&input).unwrap_or_else(refuse).into()
}

/// Makes a struct a dialect's type, and the constraint that accepts it.
///
/// `#[ty(name = "dialect.type")]` is required, and may add `verify = path`, a
/// `fn(&Self, &Context) -> Result<(), Diagnostic>`. `#[syntax("...")]` is the format between `<` and `>`,
/// and `#[syntax(custom)]` defers to `CustomParameters`.
/// The fields are `AttrValue`s, and may have a `#[default(value)]`.
///
/// Its constants are the attributes of its dialect. `constants = path`, a `fn(&Context, Attribute) -> bool`, admits
/// others, such as strings or symbols.
#[proc_macro_derive(Type, attributes(ty, syntax, default))]
pub fn derive_type(input: TokenStream) -> TokenStream {
    parametric::derive_type(&parse_macro_input!(input as DeriveInput))
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

/// Makes a struct, or an enum without data, a dialect's attribute.
///
/// It is declared like a type, with `#[attribute(name = "...")]`. An enum's cases are written in snake case.
///
/// `integer = I64` stores an enum as the number of its case, with that type. `flags` makes a struct of `bool`s a bit set,
/// written `<a, b>` or `<none>`; `flags = "fast"` also gives a word for all of them.
///
/// As an operand it may have the types of its dialect. `types = path`, a `fn(&Context, Type) -> bool`, admits others.
#[proc_macro_derive(Attribute, attributes(attribute, syntax, default))]
pub fn derive_attribute(input: TokenStream) -> TokenStream {
    parametric::derive_attribute(&parse_macro_input!(input as DeriveInput))
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

/// Makes a struct the options of a step: each field is a flag, and its doc comment is the flag's help.
///
/// | Field | Flag |
/// |---|---|
/// | `keep_going: bool` | `--keep-going` |
/// | `font: Option<T>` | `--font VALUE`, where `T: FromStr` |
/// | `#[option(default = 40)] limit: T` | `--limit VALUE`, where `T: FromStr + Display`; the help shows the default |
///
/// `#[option(value = "N")]` names the value in the help, and `#[option(name = "...")]` gives the flag another name.
#[proc_macro_derive(StepOptions, attributes(option))]
pub fn derive_step_options(input: TokenStream) -> TokenStream {
    step_options::derive(&parse_macro_input!(input as DeriveInput))
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

/// Makes a string of rewrite rules a `RuleText`, for the `rules` of a `dialect!`.
///
/// Messages about the rules then name their lines in this Rust file.
#[proc_macro]
pub fn rules(input: TokenStream) -> TokenStream {
    let text = parse_macro_input!(input as syn::LitStr);
    let line = text.span().unwrap().line() as u32;
    let library = common::library();
    quote::quote!(#library::rules::RuleText::new(::core::file!(), #line, #text)).into()
}
