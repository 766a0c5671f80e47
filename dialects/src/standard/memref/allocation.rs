//! The ops that make and free buffers.

use irloom::builtin::{AffineMap, DYNAMIC, MemRef, Module, Strided};
use irloom::prelude::*;

use super::super::common::regions::gives_results;
use super::super::common::{ArrowTypes, RankedMemRef};
use super::access::Store;
use super::shape::{
    Alignment, check_alignment, check_dynamic_sizes, check_plain_layout, check_same_element_and_space, memref, sizes,
    source_and_result,
};

macro_rules! allocations {
    ($(#[doc = $doc:literal] $name:ident $text:literal $check_place:expr;)*) => {$(
        #[doc = $doc]
        #[derive(Operation, Clone, Copy, Debug)]
        #[op(name = $text, is(Removable), verify = Self::check, patterns(erase_if_never_read))]
        #[syntax("``($sizes)[`[`$symbols`]`] attr-dict : type($result)")]
        pub struct $name {
            /// One for each `?` in the shape.
            pub sizes: Variadic<Index>,
            /// One for each symbol or `?` in the layout.
            pub symbols: Variadic<Index>,
            /// In bytes.
            pub alignment: Attr<Option<Alignment>>,
            pub result: Output<RankedMemRef>,
        }

        impl $name {
            fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
                let result = memref(ir, self.result.ty(ir))?;
                check_alignment(self.alignment.get(ir))?;
                check_dynamic_sizes(result, self.sizes.count(ir))?;
                check_symbols(ir, result, self.symbols.count(ir))?;
                $check_place(ir, *self)
            }
        }
    )*};
}

allocations! {
    /// A new buffer, which lasts until `memref.dealloc`.
    Alloc "memref.alloc" |_, _| Ok(());
    /// A new buffer on the stack, which lasts until its function or `memref.alloca_scope` is left.
    Alloca "memref.alloca" check_has_stack;
}

fn check_symbols(context: &Context, memref: &MemRef, given: usize) -> Result<(), Diagnostic> {
    let in_strides =
        |layout: Strided| layout.strides.iter().chain([&layout.offset]).filter(|&&number| number == DYNAMIC).count();
    let in_map = |map: AffineMap| if map.is_identity() { 0 } else { map.symbols.into() };
    let count = |layout: Attribute| layout.get(context).map(in_strides).or_else(|| layout.get(context).map(in_map));
    let wanted = memref.layout.map_or(0, |layout| count(layout).unwrap_or(given));
    ensure!(given == wanted, "it needs an operand in brackets for each symbol of the layout: {wanted}, not {given}");
    Ok(())
}

fn check_has_stack(ir: &Ir, op: Op) -> Result<(), Diagnostic> {
    ensure!(
        op.parent(ir).is_none_or(|parent| !parent.is::<Module>(ir)),
        "it must be in a function, whose stack it takes"
    );
    Ok(())
}

fn erase_if_never_read<T>(_: T, rw: &mut Rewriter<'_>) -> Option<()> {
    let buffer = rw.root().result(rw, 0);
    let only_writes = |user: Op| {
        user.is::<Dealloc>(rw) || user.cast::<Store>(rw).is_some_and(|store| store.value.get(rw) != buffer.into())
    };
    let mut users: Vec<Op> = buffer.users(rw).map(|user| only_writes(user).then_some(user)).collect::<Option<_>>()?;
    users.push(rw.root());
    rw.erase(&users, &[]);
    Some(())
}

/// Frees a buffer of `memref.alloc`.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "memref.dealloc")]
#[syntax("$memref attr-dict : type($memref)")]
pub struct Dealloc {
    pub memref: Operand<MemRef>,
}

/// A buffer of another length that begins with the elements of `source`, which is freed.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "memref.realloc", verify = Self::check)]
#[syntax("$source[($size)] attr-dict : type($source) to type($result)")]
pub struct Realloc {
    pub source: Operand<RankedMemRef>,
    pub size: Optional<Index>,
    pub alignment: Attr<Option<Alignment>>,
    pub result: Output<RankedMemRef>,
}

impl Realloc {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let (source, result) = source_and_result(ir, *self)?;
        ensure!(
            sizes(source).len() == 1 && sizes(result).len() == 1,
            "the source and the result must have one dimension"
        );
        check_alignment(self.alignment.get(ir))?;
        check_plain_layout(ir, source, "the source")?;
        check_plain_layout(ir, result, "the result")?;
        check_same_element_and_space(ir, source, result)?;
        check_dynamic_sizes(result, self.size.get(ir).iter().len())
    }
}

/// Runs a region, and then frees what `memref.alloca` took in it.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "memref.alloca_scope", is(EffectsOfRegions))]
#[op(verify = |op, ir| gives_results::<AllocaScopeReturn>(ir, *op, op.body.region(ir), "its region"))]
#[syntax("custom<ArrowTypes>(type($results)) $body attr-dict")]
pub struct AllocaScope {
    pub results: Outputs<Any>,
    #[terminator(AllocaScopeReturn)]
    pub body: Body,
}

/// Gives the results of a `memref.alloca_scope`.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "memref.alloca_scope.return", is(Terminator), inside(AllocaScope))]
#[syntax("attr-dict [$values : type($values)]")]
pub struct AllocaScopeReturn {
    pub values: Variadic<Any>,
}
