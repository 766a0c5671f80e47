//! Functions, and the labels that name their blocks.

use irloom::interfaces::{Callable, Discardable};
use irloom::prelude::*;
use irloom::syntax::{Arguments, CustomSyntax, OpParser, OpPrinter};

use crate::calico::ir::constants;
use crate::calico::ir::linkage::{Linkage, Visibility};
use crate::calico::ir::passing::{Extension, Passing, check_passing};
use crate::calico::ir::sections::check_section;
use crate::calico::ir::types::{FunctionType, check_align};

/// Which functions check, before they return, that no buffer has overflowed into their return address.
#[derive(Attribute, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[attribute(name = "calico.stack_protector")]
#[non_exhaustive]
pub enum StackProtector {
    /// Those with an array or a struct on the stack.
    Ssp,
    /// Those with any stack slot.
    Sspstrong,
    /// All.
    Sspreq,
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
    /// Neither it nor what it calls is taken for the C library's function of that name.
    pub nobuiltin: Flag,
    /// It keeps nothing below the stack pointer.
    pub noredzone: Flag,
    /// An access through a pointer does not show that the pointer is not null.
    pub null_pointer_is_valid: Flag,
    /// It is kept even if nothing refers to it.
    pub used: Flag,
    /// It links its frame to its caller's, for a [`FrameAddress`](super::FrameAddress) in what it calls.
    pub frame_pointer: Flag,
    /// Whether it guards its return address.
    pub stack_protector: Attr<Option<StackProtector>>,
    /// Of its code, in bytes.
    pub align: Attr<Option<u32>>,
    /// The section of an object file that holds its code.
    pub section: Attr<Option<String>>,
    /// The entry block's arguments are the parameters. No other block has any.
    pub body: Body,
}

impl Func {
    /// Its signature, which a verified function has.
    pub fn function_type(self, ir: &Ir) -> Option<&FunctionType> {
        self.signature.get(ir).get(ir)
    }

    /// Its flags with their keywords, which but for the last two are also LLVM's.
    pub(crate) fn flags(self) -> [(Flag, &'static str); 8] {
        [
            (self.noinline, "noinline"),
            (self.noreturn, "noreturn"),
            (self.returns_twice, "returns_twice"),
            (self.nobuiltin, "nobuiltin"),
            (self.noredzone, "noredzone"),
            (self.null_pointer_is_valid, "null_pointer_is_valid"),
            (self.used, "used"),
            (self.frame_pointer, "frame_pointer"),
        ]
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
        check_align(self.align.get(ir))?;
        check_section(self.section.get(ir))?;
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
        let mut numbers = hashbrown::HashSet::new();
        let mut checker = constants::Checker::default();
        for block in self.body.region(ir).blocks(ir) {
            let mut may_be_label = block != entry;
            for op in block.ops(ir) {
                let at = |fault: String| Diagnostic::error(op.location(ir), fault);
                let is_ours =
                    || op.is_phi(ir) || op.definition(ir).is_some_and(|own| own.name().starts_with("calico."));
                for operand in op.operands(ir) {
                    if let Item::Constant(constant) = operand
                        && let Err(fault) = checker.check(ir, op, constant)
                        && is_ours()
                    {
                        return Err(at(fault));
                    }
                }
                if let Some(label) = op.cast::<Label>(ir)
                    && !(may_be_label && numbers.insert(label.number.get(ir)))
                {
                    return Err(at("each label needs its own number, and must come first after the phis of a block other than the entry".into()));
                }
                may_be_label = may_be_label && (op.is_phi(ir) || op.has(ir, Trait::Metadata));
            }
        }
        Ok(())
    }
}

impl CustomSyntax for Func {
    fn parse(p: &mut OpParser<'_, '_>) -> Result<Self, Diagnostic> {
        let linkage = p.optional_constant::<Linkage>()?;
        let visibility = p.optional_constant::<Visibility>()?;
        let name = p.symbol()?;
        let mut arguments = Arguments::default();
        let mut variadic = false;
        let parameters = p.list("(", ")", |p| {
            ensure!(!variadic, "nothing can follow `...`");
            variadic = p.eat("...");
            if variadic {
                return Ok(None);
            }
            p.optional_argument(&mut arguments)?.map_or_else(|| p.ty(), Ok).map(Some)
        })?;
        let result = if p.eat("->") { Some(p.ty()?) } else { None };
        let signature =
            FunctionType { parameters: parameters.into_iter().flatten().collect(), variadic, result }.try_intern(p)?;
        let passing = if p.eat("passing") { p.list("(", ")", |p| p.constant::<Passing>())? } else { Vec::new() };
        let extension = if p.eat("returns") { Some(p.constant::<Extension>()?) } else { None };
        let function = Func::builder(&mut p.builder(), name, signature)
            .maybe_linkage(linkage)
            .maybe_visibility(visibility)
            .passing(passing)
            .maybe_extension(extension)
            .build();
        for (flag, word) in function.flags() {
            if p.eat(word) {
                flag.set(&mut p.builder(), true);
            }
        }
        if p.eat("protector") {
            let protector = p.constant::<StackProtector>()?;
            function.stack_protector.set(&mut p.builder(), Some(protector));
        }
        if p.eat("align") {
            let align = p.constant::<u32>()?;
            function.align.set(&mut p.builder(), Some(align));
        }
        if p.eat("section") {
            let section = p.constant::<String>()?;
            function.section.set(&mut p.builder(), Some(section));
        }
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
        if let Some(visibility) = self.visibility.get(ir) {
            p.constant(&visibility).text(" ");
        }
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
        if let Some(result) = signature.result {
            p.text(" -> ").ty(result);
        }
        if let passing @ [_, ..] = &self.passing.get(ir)[..] {
            p.text(" passing(").list(passing, OpPrinter::constant).text(")");
        }
        if let Some(extension) = self.extension.get(ir) {
            p.text(" returns ").constant(&extension);
        }
        for (flag, word) in self.flags() {
            if flag.get(ir) {
                p.text(" ").text(word);
            }
        }
        if let Some(protector) = self.stack_protector.get(ir) {
            p.text(" protector ").constant(&protector);
        }
        if let Some(align) = self.align.get(ir) {
            p.text(" align ").constant(&align);
        }
        if let Some(section) = self.section.get(ir) {
            p.text(" section ").constant(&section);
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
