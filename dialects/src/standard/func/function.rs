//! `func.func` and `func.return`.

use irloom::TypeKind;
use irloom::interfaces::{Callable, Discardable};
use irloom::prelude::*;
use irloom::syntax::{Arguments, CustomSyntax, OpParser, OpPrinter};

use super::super::common::VISIBILITIES;
use super::super::common::check_visibility;
use super::super::common::regions::{argument_types, operand_types, same_types};

/// The parameters and results of a function type; for any other type, none.
pub fn signature(context: &Context, ty: Type) -> (&[Type], &[Type]) {
    match ty.kind(context) {
        TypeKind::Function { inputs, results } => (inputs, results),
        _ => (&[], &[]),
    }
}

/// A function, written `func.func private @name(%x: i32) -> i32 { ... }`. One without a body is defined elsewhere.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "func.func", is(Isolated), implements(Callable, Discardable), default_dialect = "func", verify = Self::check)]
#[syntax(custom)]
pub struct Func {
    pub sym_name: SymbolName,
    pub function_type: Attr<Type>,
    /// `public` if it is left out.
    pub sym_visibility: Attr<Option<String>>,
    /// A dictionary for each parameter.
    pub arg_attrs: Attr<Option<Vec<Attribute>>>,
    /// A dictionary for each result.
    pub res_attrs: Attr<Option<Vec<Attribute>>>,
    #[unit]
    pub no_inline: Flag,
    pub body: Body,
}

impl Func {
    /// The types of its parameters, and of its results.
    pub fn signature(self, ir: &Ir) -> (&[Type], &[Type]) {
        signature(ir, self.function_type.get(ir))
    }

    /// Whether code outside this module may call it.
    pub fn is_public(self, ir: &Ir) -> bool {
        self.sym_visibility.get(ir).is_none_or(|visibility| visibility == "public")
    }

    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let TypeKind::Function { inputs, results } = self.function_type.get(ir).kind(ir) else {
            return Err("`function_type` must be a function type".into());
        };
        check_visibility(self.sym_visibility.get(ir))?;
        check_dictionaries(ir, self.arg_attrs.get(ir), inputs.len(), "parameter")?;
        check_dictionaries(ir, self.res_attrs.get(ir), results.len(), "result")?;
        match self.body.entry(ir) {
            Some(entry) => {
                same_types(ir, ("its body takes", argument_types(ir, entry)), ("its type says", inputs.iter().copied()))
            }
            None if self.is_public(ir) => {
                Err(Diagnostic::from("a function without a body cannot be public")
                    .with_help("write `func.func private`"))
            }
            None => Ok(()),
        }
    }
}

fn check_dictionaries(ir: &Ir, list: Option<Vec<Attribute>>, count: usize, what: &str) -> Result<(), Diagnostic> {
    let Some(list) = list else { return Ok(()) };
    ensure!(list.len() == count, "it has {} dictionaries of {what} attributes, but needs {count}", list.len());
    for dictionary in list {
        let AttributeKind::Dictionary(entries) = dictionary.kind(ir) else {
            return Err(format!("the attributes of a {what} must be a dictionary").into());
        };
        if let Some((key, _)) = entries.iter().find(|(key, _)| !key.bytes(ir).contains(&b'.')) {
            let key = key.text(ir);
            return Err(
                format!("an attribute of a {what} must be a dialect's, like `dialect.{key}` and not `{key}`").into()
            );
        }
    }
    Ok(())
}

impl Callable for Func {
    fn inlinable_body(&self, ir: &Ir) -> Option<Region> {
        self.body.entry(ir).filter(|_| !self.no_inline.get(ir)).map(|_| self.body.region(ir))
    }
}

impl Discardable for Func {
    fn is_discardable(&self, ir: &Ir) -> bool {
        !self.is_public(ir)
    }
}

/// Types that may each have a dictionary, as they are read.
#[derive(Default)]
struct Annotated {
    types: Vec<Type>,
    dictionaries: Vec<Option<Attribute>>,
}

impl Annotated {
    fn parse_next(&mut self, parser: &mut OpParser<'_, '_>) -> Result<Type, Diagnostic> {
        let ty = parser.ty()?;
        self.types.push(ty);
        self.dictionaries.push(parser.is_next("{").then(|| parser.attribute()).transpose()?);
        Ok(ty)
    }

    /// A dictionary for each type, unless all would be empty.
    fn stored(&self, context: &Context) -> Option<Vec<Attribute>> {
        self.dictionaries.iter().flatten().find(|&&dictionary| has_entries(context, dictionary))?;
        let empty = Attribute::untyped(context, AttributeKind::Dictionary(&[]));
        Some(self.dictionaries.iter().map(|dictionary| dictionary.unwrap_or(empty)).collect())
    }
}

fn has_entries(context: &Context, dictionary: Attribute) -> bool {
    matches!(dictionary.kind(context), AttributeKind::Dictionary([_, ..]))
}

fn print_annotated(printer: &mut OpPrinter<'_, '_>, ty: Type, dictionary: Option<&Attribute>) {
    printer.ty(ty);
    if let Some(&dictionary) = dictionary.filter(|&&dictionary| has_entries(printer.ir(), dictionary)) {
        printer.text(" ").attribute(dictionary);
    }
}

impl CustomSyntax for Func {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<Self, Diagnostic> {
        let visibility = VISIBILITIES.into_iter().find(|word| parser.eat(word));
        let name = parser.symbol()?;
        let (mut inputs, mut results, mut arguments) =
            (Annotated::default(), Annotated::default(), Arguments::default());
        parser.list("(", ")", |parser| {
            // Either each parameter has a name, or none has.
            if arguments.is_empty() && !(inputs.types.is_empty() && parser.starts_value()) {
                inputs.parse_next(parser)?;
                return parser.skip_location();
            }
            let mut name = parser.argument_name()?;
            parser.expect(":")?;
            let ty = inputs.parse_next(parser)?;
            parser.argument_location(&mut name).map(|()| arguments.push(name, ty))
        })?;
        if parser.eat("->") {
            if parser.is_next("(") {
                parser.list("(", ")", |parser| results.parse_next(parser))?;
            } else {
                results.types.push(parser.ty()?);
            }
        }
        let ty = Type::function(parser, &inputs.types, &results.types);
        let (arg_attrs, res_attrs) = (inputs.stored(parser), results.stored(parser));
        let op = Self::builder(&mut parser.builder(), name, ty)
            .maybe_sym_visibility(visibility)
            .maybe_arg_attrs(arg_attrs)
            .maybe_res_attrs(res_attrs)
            .build();
        parser.keyword_attributes(*op)?;
        ensure!(
            op.sym_visibility.get(parser).as_deref() == visibility,
            "the visibility goes before the name, not among the attributes"
        );
        if parser.starts_region() {
            parser.region(op.body.region(parser), arguments)?;
            ensure!(
                op.body.entry(parser).is_some(),
                "a function's body cannot be empty; leave the braces out to declare it"
            );
        }
        Ok(op)
    }

    fn print(self, printer: &mut OpPrinter<'_, '_>) {
        let (ir, entry) = (printer.ir(), self.body.entry(printer.ir()));
        let (inputs, results) = self.signature(ir);
        let [arg_attrs, res_attrs] = [self.arg_attrs, self.res_attrs].map(|field| field.get(ir).unwrap_or_default());
        if let Some(visibility) = self.sym_visibility.get(ir) {
            printer.text(&visibility).text(" ");
        }
        printer.symbol(self.sym_name.get(ir)).text("(");
        for (index, &ty) in inputs.iter().enumerate() {
            let argument = entry.map(|entry| entry.argument(ir, index));
            printer.text(if index == 0 { "" } else { ", " });
            printer.list(argument, |printer, argument| printer.argument_name(argument).text(": "));
            print_annotated(printer, ty, arg_attrs.get(index));
            printer.list(argument, OpPrinter::argument_location);
        }
        printer.text(if results.is_empty() { ")" } else { ") -> " });
        let is_annotated = |list: &[Attribute]| list.iter().any(|&dictionary| has_entries(ir, dictionary));
        if is_annotated(&res_attrs) {
            printer.text("(").list(results.iter().enumerate(), |printer, (index, &ty)| {
                print_annotated(printer, ty, res_attrs.get(index));
                printer
            });
            printer.text(")");
        } else if !results.is_empty() {
            printer.type_list(results.iter().copied());
        }
        let mut spelled = vec!["sym_name", "function_type", "sym_visibility"];
        spelled.extend(is_annotated(&arg_attrs).then_some("arg_attrs"));
        spelled.extend(is_annotated(&res_attrs).then_some("res_attrs"));
        printer.attributes(" attributes ", *self, &spelled);
        if entry.is_some() {
            printer.text(" ").region(self.body.region(ir));
        }
    }
}

/// Leaves the function with these results.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "func.return", is(Return), inside(Func), verify = Self::check)]
#[syntax("attr-dict [$values : type($values)]")]
pub struct Return {
    pub values: Variadic<Any>,
}

impl Return {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let Some(function) = self.parent(ir).and_then(|parent| parent.cast::<Func>(ir)) else { return Ok(()) };
        same_types(
            ir,
            ("it gives", operand_types(ir, *self)),
            ("its function returns", function.signature(ir).1.iter().copied()),
        )
    }
}
