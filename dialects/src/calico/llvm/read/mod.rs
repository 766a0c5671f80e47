//! Reading LLVM IR text.

mod assembly;
mod atomics;
mod attributes;
mod constant;
mod debug;
mod function;
mod importer;
mod instruction;
mod intrinsic;
mod locals;
mod metadata;
mod module;
mod scanner;
mod sse;
mod strict;
mod symbols;
mod types;
mod vectors;

use hashbrown::HashMap;
use irloom::io::Input;
use irloom::prelude::*;

use self::importer::Importer;
use self::locals::Locals;
use self::scanner::Scanner;
use crate::calico::ir::{Module, Ptr};

/// Reads LLVM IR text into a `calico.module`, which is not yet verified.
///
/// With debug information, ops get their places in the C source. Other metadata and hints to the optimiser are
/// dropped. Anything else that calico lacks is refused by name and line.
///
/// ```
/// use irloom::{Context, Type, io::Input};
/// use irloom_dialects::calico::{from_llvm, interpret, to_llvm};
///
/// let text = "define i32 @answer() {\n  %x = mul i32 6, 7\n  ret i32 %x\n}";
/// let ir = from_llvm(&Context::new(irloom_dialects::registry()), Input::from_bytes("answer.ll", text))?;
/// ir.verify()?;
/// assert!(to_llvm(&ir)?.contains("mul i32 6, 7"));
/// // SAFETY: the function only multiplies.
/// let answer = unsafe { interpret(&ir, "answer", &[]) }?;
/// assert_eq!(answer, Some(irloom::Attribute::int(&ir, 42, Type::I32)));
/// # Ok::<(), irloom::Diagnostics>(())
/// ```
pub fn from_llvm(context: &Context, input: Input) -> Result<Ir, Diagnostic> {
    let is_bitcode = input.bytes().starts_with(b"BC\xC0\xDE") || input.bytes().starts_with(b"\xDE\xC0\x17\x0B");
    ensure!(!is_bitcode, "`{}` is LLVM bitcode; `llvm-dis` converts it to text", input.name());
    let text = input.into_text(context)?;
    let at = Scanner::new(context, text.source, &text.text);
    let mut ir = Ir::new(context);
    let module = Module::build(Builder::detached(&mut ir).set_location(at.location()));
    ir.set_root(*module);
    let body = module.body.block(&ir);
    let mut importer = Importer {
        context,
        at,
        b: Builder::at_end(&mut ir, body),
        module,
        pointer: Ptr.intern(context),
        depth: 0,
        named_types: HashMap::new(),
        aliases: Vec::new(),
        slot_types: Vec::new(),
        layouts: HashMap::new(),
        field_offsets: HashMap::new(),
        attribute_groups: HashMap::new(),
        labels: HashMap::new(),
        blocks: memchr::memmem::find(text.text.as_bytes(), b"blockaddress").map(|_| HashMap::new()),
        used: Vec::new(),
        handlers: Vec::new(),
        walks_frames: false,
        spelled_lanes: 0,
        debug: None,
        is_located: false,
        entry: None,
        module_flags: Vec::new(),
        flag_nodes: HashMap::new(),
        locals: Locals::default(),
    };
    irloom::limits::with_stack(|| importer.file()).map_err(|fault| *fault)?;
    drop(importer);
    Ok(ir)
}
