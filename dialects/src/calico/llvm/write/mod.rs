//! Writing LLVM IR text. Where LLVM's op is poison or undefined and calico's is not, the text spells calico's out.

mod arithmetic;
mod instruction;
mod symbols;
mod writer;

use hashbrown::HashMap;
use irloom::limits::with_stack;
use irloom::prelude::*;
use rayon::prelude::*;

use self::writer::{Shared, Writer};
use crate::calico::ir::{Array, Module, Struct};

const DATA_LAYOUT: &str = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128";

/// The LLVM IR text of a verified `calico.module`.
///
/// # Errors
/// If the root is something else, or holds an op of another dialect.
pub fn to_llvm(ir: &Ir) -> Result<String, Diagnostic> {
    pieces(ir).map(|pieces| pieces.concat())
}

pub(super) fn pieces(ir: &Ir) -> Result<Vec<String>, Diagnostic> {
    let module: Module = ir.root().cast(ir).ok_or("only a `calico.module` can be written as LLVM IR")?;
    let symbols: Vec<Op> = module.body.ops(ir).collect();
    let shared = Shared::new(ir, type_names(ir), unused_name(ir, module, "calico.trap_if"));
    let write = |symbols: &[Op]| -> Result<_, Diagnostic> {
        let mut writer = Writer::new(ir, &shared);
        with_stack(|| symbols.iter().try_for_each(|&symbol| writer.symbol(symbol)))?;
        writer.out.shrink_to_fit();
        Ok((writer.out, writer.intrinsics))
    };
    let written: Vec<_> = symbols.par_chunks(32).map(write).collect();

    let mut head = Writer::new(ir, &shared);
    head.put("target datalayout = \"").put(DATA_LAYOUT).put("\"\n");
    head.put("target triple = ").string(module.triple.get(ir).as_bytes()).put("\n\n");
    for (name, ty) in ir.type_aliases().filter(|(name, ty)| shared.type_names.get(ty) == Some(name)) {
        with_stack(|| head.put("%").string(name.as_bytes()).put(" = type ").spelled_type(ty).put("\n"));
    }
    head.used_list(&symbols);
    shared.check_size().map_err(|fault| Diagnostic::error(module.location(ir), fault))?;
    let mut pieces = vec![head.out];
    for piece in written {
        let (text, intrinsics) = piece?;
        pieces.push(text);
        head.intrinsics.extend(intrinsics);
    }
    pieces.extend(head.intrinsics);
    Ok(pieces)
}

fn unused_name(ir: &Ir, module: Module, stem: &str) -> String {
    let mut candidates = std::iter::once(stem.to_owned()).chain((1..).map(|number: u64| format!("{stem}.{number}")));
    candidates.find(|name| module.body.lookup(ir, ir.name(name)).is_none()).unwrap_or_default()
}

/// The aliases of structs that hold structs. Written out, those could grow exponentially. A flat one stays unnamed,
/// as an intrinsic's result must.
fn type_names(ir: &Ir) -> HashMap<Type, &str> {
    let is_struct = |&field: &Type| {
        let elements = std::iter::successors(Some(field), |ty| ty.get::<Array>(ir).map(|array| array.element));
        elements.last().is_some_and(|element| element.is::<Struct>(ir))
    };
    let is_nested = |ty: Type| ty.get::<Struct>(ir).is_some_and(|record| record.fields.iter().any(is_struct));
    ir.type_aliases().filter(|&(_, ty)| is_nested(ty)).map(|(name, ty)| (ty, name)).collect()
}
