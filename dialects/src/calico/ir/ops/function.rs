//! Functions, and the labels that name their blocks.

use irloom::interfaces::{Callable, Discardable};
use irloom::prelude::*;
use irloom::syntax::{Arguments, CustomSyntax, OpParser, OpPrinter};

use crate::calico::ir::constants;
use crate::calico::ir::linkage::{Linkage, Visibility};
use crate::calico::ir::passing::{Extension, Passing, check_passing};
use crate::calico::ir::types::FunctionType;

/// A function, or without a body its declaration: `internal @f(%x: i32, ...) -> i32 noinline {`.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.func", implements(Callable, Discardable), is(Isolated), verify = Self::check)]
#[syntax(custom)]
#[non_exhaustive]
pub struct Func {
    /// Its name.
    pub name: SymbolName,
    /// A [`FunctionType`].
    pub signature: Attr<Type>,
    /// Who else can name it.
    #[default(Linkage::External)]
    pub linkage: Attr<Linkage>,
    /// Outside a shared library.
    pub visibility: Attr<Option<Visibility>>,
    /// The parameters that are passed in a special way, in order.
    pub passing: Attr<Vec<Passing>>,
    /// How it widens a narrow result.
    pub extension: Attr<Option<Extension>>,
    /// It is never inlined.
    pub noinline: Flag,
    /// It never returns.
    pub noreturn: Flag,
    /// It may return a second time, as `setjmp` does.
    pub returns_twice: Flag,
    /// The entry block's arguments are the parameters. No other block has any.
    pub body: Body,
}

impl Func {
    /// Its signature, which a verified function has.
    pub fn function_type(self, ir: &Ir) -> Option<&FunctionType> {
        self.signature.get(ir).get(ir)
    }

    /// Each block that has a [`Label`], with its number.
    pub fn labels(self, ir: &Ir) -> impl Iterator<Item = (u32, Block)> + '_ {
        self.body.region(ir).blocks(ir).filter_map(|block| {
            let first = block.ops(ir).find(|op| !op.is_phi(ir) && !op.has(ir, Trait::Metadata))?;
            Some((first.cast::<Label>(ir)?.number.get(ir), block))
        })
    }

    /// The block whose [`Label`] has this number.
    pub(crate) fn labelled_block(self, ir: &Ir, number: u32) -> Option<Block> {
        self.labels(ir).find(|label| label.0 == number).map(|label| label.1)
    }

    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let signature = self.function_type(ir).ok_or("its signature must be a `!calico.fn`")?;
        check_passing(
            ir,
            &self.passing.get(ir),
            |index| signature.parameters.get(index).copied(),
            self.extension.get(ir),
            signature.result,
        )?;
        let linkage = self.linkage.get(ir);
        ensure!(linkage != Linkage::Common, "only a global can be `common`");
        let Some(entry) = self.body.entry(ir) else {
            ensure!(!linkage.is_local(), "a function that only this module can name needs a body");
            return Ok(());
        };
        ensure!(
            entry.arguments(ir).map(|argument| argument.ty(ir)).eq(signature.parameters.iter().copied()),
            "its entry block's arguments must be its parameters"
        );
        ensure!(
            self.body.region(ir).blocks(ir).skip(1).all(|block| block.arguments(ir).len() == 0),
            "only its entry block can have arguments; use phis"
        );
        let labels = std::cell::LazyCell::new(|| self.labels(ir).collect::<hashbrown::HashMap<u32, Block>>());
        let mut label_count = 0;
        for op in self.body.ops(ir) {
            let at = |fault: String| Diagnostic::error(op.location(ir), fault);
            let is_ours = || op.is_phi(ir) || op.definition(ir).is_some_and(|own| own.name().starts_with("calico."));
            for constant in op.operands(ir).filter_map(Item::as_constant) {
                constants::check(ir, op, constant).or_else(|fault| if is_ours() { Err(at(fault)) } else { Ok(()) })?;
            }
            label_count += usize::from(op.is::<Label>(ir));
            if op.is::<Label>(ir) && (label_count > labels.len() || op.block(ir) == Some(entry)) {
                return Err(at("each label needs its own number, and must come first after the phis of a block other than the entry".into()));
            }
        }
        Ok(())
    }
}

impl CustomSyntax for Func {
    fn parse(p: &mut OpParser<'_, '_>) -> Result<Self, Diagnostic> {
        let (linkage, visibility, name) =
            (p.optional_constant::<Linkage>()?, p.optional_constant::<Visibility>()?, p.symbol()?);
        let (mut arguments, mut variadic) = (Arguments::default(), false);
        let parameters = p.list("(", ")", |p| {
            ensure!(!variadic, "nothing can follow `...`");
            variadic = p.eat("...");
            (!variadic).then(|| p.optional_argument(&mut arguments)?.map_or_else(|| p.ty(), Ok)).transpose()
        })?;
        let result = p.eat("->").then(|| p.ty()).transpose()?;
        let signature =
            FunctionType { parameters: parameters.into_iter().flatten().collect(), variadic, result }.try_intern(p)?;
        let passing = if p.eat("passing") { p.list("(", ")", |p| p.constant::<Passing>())? } else { Vec::new() };
        let extension = p.eat("returns").then(|| p.constant::<Extension>()).transpose()?;
        let [noinline, noreturn, returns_twice] = ["noinline", "noreturn", "returns_twice"].map(|flag| p.eat(flag));
        let mut builder = p.builder();
        let function = Func::builder(&mut builder, name, signature)
            .maybe_linkage(linkage)
            .maybe_visibility(visibility)
            .passing(passing);
        let function = function
            .maybe_extension(extension)
            .noinline(noinline)
            .noreturn(noreturn)
            .returns_twice(returns_twice)
            .build();
        if p.starts_region() {
            p.region(function.body.region(p), arguments)?;
        }
        Ok(function)
    }

    fn print(self, p: &mut OpPrinter<'_, '_>) {
        let ir = p.ir();
        let Some(signature) = self.function_type(ir) else { return };
        if self.linkage.get(ir) != Linkage::External {
            p.constant(&self.linkage.get(ir)).text(" ");
        }
        self.visibility.get(ir).inspect(|visibility| _ = p.constant(visibility).text(" "));
        p.symbol(self.name.get(ir)).text("(");
        match self.body.entry(ir) {
            Some(entry) => p.list(entry.arguments(ir), OpPrinter::argument),
            None => p.list(signature.parameters.iter().copied(), OpPrinter::ty),
        };
        p.text(match (signature.variadic, signature.parameters.is_empty()) {
            (false, _) => ")",
            (true, true) => "...)",
            (true, false) => ", ...)",
        });
        signature.result.inspect(|&result| _ = p.text(" -> ").ty(result));
        if let passing @ [_, ..] = &self.passing.get(ir)[..] {
            p.text(" passing(").list(passing, OpPrinter::constant).text(")");
        }
        self.extension.get(ir).inspect(|extension| _ = p.text(" returns ").constant(extension));
        for (flag, word) in
            [(self.noinline, " noinline"), (self.noreturn, " noreturn"), (self.returns_twice, " returns_twice")]
        {
            p.text(if flag.get(ir) { word } else { "" });
        }
        if self.body.entry(ir).is_some() {
            p.text(" ").region(self.body.region(ir));
        }
    }
}

/// Lets a [`BlockAddress`](crate::calico::BlockAddress) name its block. It comes first after the phis.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.label", inside(Func))]
#[syntax("$number")]
#[non_exhaustive]
pub struct Label {
    /// Unique in its function.
    pub number: Attr<u32>,
}
