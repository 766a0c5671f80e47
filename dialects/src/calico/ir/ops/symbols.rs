//! The module and its symbols.

use irloom::interfaces::Merge;
use irloom::interfaces::{Callable, Discardable};
use irloom::prelude::*;
use irloom::syntax::{Arguments, CustomSyntax, OpParser, OpPrinter};

use super::Label;
use super::memory::check_align;
use crate::calico::types::is_first_class;
use crate::calico::{FunctionType, Layout, Ptr, constants};

/// A translation unit.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.module", implements(Merge), is(TopLevel), verify = Self::check)]
#[syntax("[target $triple] $body")]
#[non_exhaustive]
pub struct Module {
    /// The target, which must be x86-64 Linux.
    #[default("x86_64-pc-linux-gnu")]
    pub triple: Attr<String>,
    /// Its functions and globals.
    pub body: SymbolTable,
}

impl Module {
    /// Makes a new module the root of `ir`, and moves the old root's ops into it, as a lowering to calico does last.
    #[track_caller]
    pub fn replace_root(ir: &mut Ir) -> Self {
        let (old, location) = (ir.root(), ir.root().location(ir));
        let new = Self::build(Builder::detached(ir).set_location(location));
        let (blocks, end) =
            (old.regions(ir).flat_map(|region| region.blocks(ir)), InsertPoint::End(new.body.block(ir)));
        Vec::from_iter(blocks).into_iter().for_each(|block| block.move_ops_to(ir, end));
        ir.set_root(*new);
        new
    }

    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let triple = self.triple.get(ir);
        ensure!(
            triple.starts_with("x86_64-") && triple.contains("linux") && !triple.ends_with("x32"),
            "the target `{triple}` is not x86-64 Linux"
        );
        Ok(())
    }
}

/// Who else can name a symbol.
#[derive(Attribute, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "calico.linkage")]
#[non_exhaustive]
pub enum Linkage {
    /// Any module.
    External,
    /// Only this one: C's `static`.
    Internal,
    /// Only this one, and an object file leaves the name out.
    Private,
    /// Any module, whose own definition then wins. A weak declaration may stay undefined, as null.
    Weak,
    /// Like `weak`, for a zeroed global; the linker keeps the largest.
    Common,
}

impl Linkage {
    /// Whether only this module can name the symbol.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Internal | Self::Private)
    }

    /// Whether another module's definition may take the place of this one's.
    pub fn is_replaceable(self) -> bool {
        matches!(self, Self::Weak | Self::Common)
    }
}

/// ELF's visibility outside a shared library, where it is not the default.
#[derive(Attribute, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "calico.visibility")]
#[non_exhaustive]
pub enum Visibility {
    /// Not visible.
    Hidden,
    /// Visible, but not replaceable.
    Protected,
}

/// How a narrow integer result is widened to 32 bits.
#[derive(Attribute, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "calico.extension")]
#[non_exhaustive]
pub enum Extension {
    /// With its sign.
    Signext,
    /// With zeros.
    Zeroext,
}

/// The ways to pass an argument other than as it is.
#[derive(Attribute, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "calico.passing_mode")]
#[non_exhaustive]
pub enum PassingMode {
    /// A narrow integer, widened to 32 bits with its sign.
    Signext,
    /// A narrow integer, widened to 32 bits with zeros.
    Zeroext,
    /// A pointer to memory that is copied onto the stack. The callee gets the copy's address.
    Byval,
    /// A pointer to memory for the result, which also comes back in `rax`.
    Sret,
}

/// An argument that is passed in a special way.
#[derive(Attribute, Clone, Copy, Debug, PartialEq, Eq)]
#[attribute(name = "calico.arg")]
#[syntax("$index $mode [$pointee] [align $align]")]
#[non_exhaustive]
pub struct Passing {
    /// Its position, from 0.
    pub index: u32,
    /// How.
    pub mode: PassingMode,
    /// For `byval` and `sret`, what the pointer points to.
    pub pointee: Option<Type>,
    /// For `byval`, the copy's alignment; the type's own if absent.
    pub align: Option<u32>,
}

impl Passing {
    /// The argument at `index`, without a pointee or an alignment yet.
    pub fn new(index: u32, mode: PassingMode) -> Self {
        Self { index, mode, pointee: None, align: None }
    }
}

pub(super) fn check_passing(
    ir: &Ir,
    passing: &[Passing],
    argument: impl Fn(usize) -> Option<Type>,
    extension: Option<Extension>,
    result: Option<Type>,
) -> Result<(), Diagnostic> {
    ensure!(passing.is_sorted_by(|a, b| a.index < b.index), "`passing` must name its arguments in order, each once");
    for &Passing { index, mode, pointee, align } in passing {
        let ty = argument(index as usize).ok_or_else(|| format!("there is no argument {index}"))?;
        let fits = match mode {
            PassingMode::Signext | PassingMode::Zeroext => ty.int_width().is_some() && pointee.is_none(),
            PassingMode::Byval | PassingMode::Sret => {
                ty.is::<Ptr>(ir) && pointee.is_some_and(|pointee| is_first_class(ir, pointee))
            }
        };
        ensure!(
            fits,
            "argument {index}: `signext` and `zeroext` need an integer; `byval` and `sret`, a pointer and its pointee"
        );
        check_align(align)?;
    }
    ensure!(
        extension.is_none() || result.is_some_and(|result| result.int_width().is_some()),
        "only an integer result can be extended"
    );
    Ok(())
}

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

/// Memory that lasts as long as the program. Its name, as a constant, is its address.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.global", implements(Discardable), verify = Self::check)]
#[syntax("[$linkage] [$visibility] $constant $name [align $align] = $value")]
#[non_exhaustive]
pub struct Global {
    /// Its name.
    pub name: SymbolName,
    /// What it holds at the start, and thereby its type.
    pub value: Attr<Attribute>,
    /// Who else can name it.
    #[default(Linkage::External)]
    pub linkage: Attr<Linkage>,
    /// Outside a shared library.
    pub visibility: Attr<Option<Visibility>>,
    /// It is never written.
    pub constant: Flag,
    /// In bytes; the type's own if absent.
    pub align: Attr<Option<u32>>,
}

impl Global {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        constants::check(ir, *self, self.value.get(ir))?;
        let is_zeroed =
            || self.value.get(ir) == constants::Constant::zero(ir, self.value.get(ir).ty(ir)) && !self.constant.get(ir);
        ensure!(
            self.linkage.get(ir) != Linkage::Common || is_zeroed(),
            "a `common` global must be zero, and not constant"
        );
        check_align(self.align.get(ir))
    }

    /// Its alignment in bytes.
    pub fn alignment(self, ir: &Ir) -> u64 {
        self.align.get(ir).map_or_else(|| Layout::of(ir, self.value.get(ir).ty(ir)).align, u64::from)
    }
}

/// A global that another module defines.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.extern_global", implements(Discardable), verify = Self::check)]
#[syntax("$weak [$visibility] $name : $ty")]
#[non_exhaustive]
pub struct ExternGlobal {
    /// Its name.
    pub name: SymbolName,
    /// What it holds, as far as this module knows.
    pub ty: Attr<Type>,
    /// It may stay undefined, as null.
    pub weak: Flag,
    /// Outside a shared library.
    pub visibility: Attr<Option<Visibility>>,
}

impl ExternGlobal {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        ensure!(is_first_class(ir, self.ty.get(ir)), "`{}` cannot be kept in memory", self.ty.get(ir).display(ir));
        Ok(())
    }
}
