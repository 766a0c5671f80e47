//! Writing LLVM IR text. Where LLVM's op is poison or undefined and calico's is not, the text spells calico's out.

mod arithmetic;
mod instruction;
mod symbols;
mod writer;

use std::collections::BTreeSet;
use std::io;

use hashbrown::HashMap;
use irloom::limits::with_stack;
use irloom::prelude::*;
use rayon::prelude::*;

use self::writer::{Shared, Writer};
use crate::calico::ir::{Array, Func, Module, Struct};

const DATA_LAYOUT: &str = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128";

/// The LLVM IR text of a verified `calico.module`.
///
/// # Errors
/// If the root is something else, or holds an op of another dialect.
pub fn to_llvm(ir: &Ir) -> Result<String, Diagnostic> {
    let mut bytes = Vec::new();
    Text::new(ir)?.write(&mut bytes).map_err(|fault| fault.to_string())?;
    Ok(String::from_utf8(bytes).expect("it is made of strings"))
}

/// How many symbols one thread takes at a time.
const PIECE_SIZE: usize = 32;

/// A stretch of the module. Functions are the bulk of the text, so they are spelled only when their turn comes.
enum Piece {
    Text(String),
    Functions(Vec<Func>),
}

/// A module that has been found to have a form in LLVM IR.
pub(super) struct Text<'i> {
    ir: &'i Ir,
    shared: Shared<'i>,
    pieces: Vec<Piece>,
}

impl<'i> Text<'i> {
    pub(super) fn new(ir: &'i Ir) -> Result<Self, Diagnostic> {
        let module: Module = ir.root().cast(ir).ok_or("only a `calico.module` can be written as LLVM IR")?;
        let symbols: Vec<Op> = module.body.ops(ir).collect();
        let shared = Shared::new(ir, module, type_names(ir));
        let mut head = Writer::new(ir, &shared);
        head.put("target datalayout = \"").put(DATA_LAYOUT).put("\"\n");
        head.put("target triple = ").string(module.triple.get(ir).as_bytes()).put("\n\n");
        for (name, ty) in ir.type_aliases().filter(|(name, ty)| shared.type_names.get(ty) == Some(name)) {
            with_stack(|| head.put("%").string(name.as_bytes()).put(" = type ").spelled_type(ty).put("\n"));
        }
        head.used_list(&symbols);

        let runs = symbols.chunk_by(|first, second| first.is::<Func>(ir) == second.is::<Func>(ir));
        let runs: Vec<&[Op]> = runs.flat_map(|run| run.chunks(PIECE_SIZE)).collect();
        let prepare = |run: &&[Op]| -> Result<Piece, Diagnostic> {
            run.iter().try_for_each(|&symbol| symbols::check(ir, symbol))?;
            if run[0].is::<Func>(ir) {
                return Ok(Piece::Functions(run.iter().filter_map(|symbol| symbol.cast(ir)).collect()));
            }
            let mut writer = Writer::new(ir, &shared);
            with_stack(|| run.iter().for_each(|&symbol| writer.variable(symbol)));
            Ok(Piece::Text(writer.out))
        };
        let prepared: Vec<_> = runs.par_iter().map(prepare).collect();
        shared.check_size().map_err(|fault| Diagnostic::error(module.location(ir), fault))?;
        let pieces = [Ok(Piece::Text(head.out))].into_iter().chain(prepared).collect::<Result<_, _>>()?;
        Ok(Self { ir, shared, pieces })
    }

    pub(super) fn write(&self, out: &mut dyn io::Write) -> io::Result<()> {
        let spell = |piece: &Piece| {
            let mut writer = Writer::new(self.ir, &self.shared);
            if let Piece::Functions(functions) = piece {
                with_stack(|| functions.iter().for_each(|&function| writer.function(function)));
            }
            (writer.out, writer.intrinsics)
        };
        let mut intrinsics = BTreeSet::new();
        for batch in self.pieces.chunks(4 * rayon::current_num_threads()) {
            let spelled: Vec<_> = batch.par_iter().map(spell).collect();
            self.shared.check_size().map_err(io::Error::other)?;
            for (piece, (functions, called)) in batch.iter().zip(spelled) {
                out.write_all(if let Piece::Text(text) = piece { text } else { &functions }.as_bytes())?;
                intrinsics.extend(called);
            }
        }
        intrinsics.iter().try_for_each(|text| out.write_all(text.as_bytes()))
    }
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
