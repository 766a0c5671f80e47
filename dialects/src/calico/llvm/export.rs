//! A module's symbols, types and constants, as LLVM's text.

use std::collections::BTreeSet;
use std::fmt::Write as _;

use ethnum::I256;
use hashbrown::HashMap;
use irloom::builtin::{Comment, Error};
use irloom::limits::with_stack;
use irloom::prelude::*;
use rayon::prelude::*;

use crate::calico::ir::*;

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
    let names = type_names(ir);
    let write = |symbols: &[Op]| {
        let mut writer = Writer::new(ir, &names);
        with_stack(|| symbols.iter().try_for_each(|&symbol| writer.symbol(symbol)))
            .map(|()| (writer.out, writer.intrinsics))
    };
    let written: Vec<_> = symbols.par_chunks(32).map(write).collect();
    let mut head = Writer::new(ir, &names);
    head.put("target datalayout = \"")
        .put(DATA_LAYOUT)
        .put("\"\ntarget triple = ")
        .string(module.triple.get(ir).as_bytes())
        .put("\n\n");
    for (name, ty) in ir.type_aliases().filter(|(name, ty)| names.get(ty) == Some(name)) {
        with_stack(|| head.put("%").string(name.as_bytes()).put(" = type ").spelled_type(ty).put("\n"));
    }
    let mut pieces = vec![head.out];
    for piece in written {
        let (text, intrinsics) = piece?;
        pieces.push(text);
        head.intrinsics.extend(intrinsics);
    }
    pieces.extend(head.intrinsics);
    Ok(pieces)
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

pub(super) struct Writer<'i> {
    pub(super) ir: &'i Ir,
    pub(super) type_names: &'i HashMap<Type, &'i str>,
    pub(super) out: String,
    /// The declarations of the intrinsics that were called.
    pub(super) intrinsics: BTreeSet<String>,
    pub(super) values: SideTable<Value, u32>,
    pub(super) blocks: SideTable<Block, u32>,
}

impl<'i> Writer<'i> {
    pub(super) fn new(ir: &'i Ir, type_names: &'i HashMap<Type, &'i str>) -> Self {
        Self {
            ir,
            type_names,
            out: String::new(),
            intrinsics: BTreeSet::new(),
            values: SideTable::new(),
            blocks: SideTable::new(),
        }
    }

    #[inline]
    pub(super) fn put(&mut self, text: &str) -> &mut Self {
        self.out.push_str(text);
        self
    }

    #[inline]
    pub(super) fn number(&mut self, number: impl itoa::Integer) -> &mut Self {
        self.put(itoa::Buffer::new().format(number))
    }

    pub(super) fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (position, item) in items.into_iter().enumerate() {
            write(self.put(if position == 0 { "" } else { ", " }), item);
        }
        self
    }

    fn string(&mut self, bytes: &[u8]) -> &mut Self {
        self.out.push('"');
        for &byte in bytes {
            if matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\' {
                self.out.push(byte.into())
            } else {
                _ = write!(self.out, "\\{byte:02X}")
            }
        }
        self.put("\"")
    }

    fn global_name(&mut self, name: Name) -> &mut Self {
        let (ir, bytes) = (self.ir, name.bytes(self.ir));
        let is_bare = bytes.first().is_some_and(|first| !first.is_ascii_digit())
            && bytes.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_.$".contains(byte));
        if is_bare { self.put("@").put(&name.text(ir)) } else { self.put("@").string(bytes) }
    }

    #[inline]
    pub(super) fn ty(&mut self, ty: Type) -> &mut Self {
        match ty.is::<Struct>(self.ir).then(|| self.type_names.get(&ty)).flatten() {
            Some(name) => self.put("%").string(name.as_bytes()),
            None => self.spelled_type(ty),
        }
    }

    #[inline]
    fn spelled_type(&mut self, ty: Type) -> &mut Self {
        let ir = self.ir;
        if let Some(width) = ty.int_width() {
            self.put("i").number(width)
        } else if ty.is::<Ptr>(ir) {
            self.put("ptr")
        } else if let Some(array) = ty.get::<Array>(ir) {
            self.put("[").number(array.length).put(" x ").ty(array.element).put("]")
        } else if let Some(record) = ty.get::<Struct>(ir) {
            let (open, close) = brackets(ir, ty);
            self.put(open).list(record.fields.iter().copied(), Self::ty).put(close)
        } else {
            self.put(match ty {
                Type::F32 => "float",
                Type::F64 => "double",
                _ => "<2 x float>",
            })
        }
    }

    pub(super) fn result_type(&mut self, extension: Option<Extension>, ty: Option<Type>) -> &mut Self {
        self.put(
            extension.map_or("", |extension| if extension == Extension::Signext { "signext " } else { "zeroext " }),
        );
        match ty {
            Some(ty) => self.ty(ty),
            None => self.put("void"),
        }
    }

    /// An argument's type and attributes.
    pub(super) fn parameter(&mut self, ty: Type, index: usize, passing: &[Passing]) -> &mut Self {
        self.ty(ty);
        if let Ok(found) = passing.binary_search_by_key(&index, |passing| passing.index as usize) {
            let Passing { mode, pointee, align, .. } = passing[found];
            let mode = keyword(self.ir, &mode);
            self.put(" ").put(mode);
            pointee.inspect(|&pointee| _ = self.put("(").ty(pointee).put(")"));
            align.inspect(|&align| _ = self.put(" align ").number(align));
        }
        self
    }

    fn typed_constant(&mut self, constant: Attribute) -> &mut Self {
        self.ty(constant.ty(self.ir)).put(" ").constant(constant)
    }

    pub(super) fn constant(&mut self, constant: Attribute) -> &mut Self {
        let (ir, ty) = (self.ir, constant.ty(self.ir));
        match (constant.kind(ir), Constant::of(ir, constant)) {
            (AttributeKind::Int(value), _) if ty == Type::I1 => self.put(if value == 0 { "false" } else { "true" }),
            (AttributeKind::Int(value), _) => self.number(value),
            (AttributeKind::WideInt { high, low }, _) => self.put(&I256::from_words(high, low as i128).to_string()),
            (AttributeKind::Float(value), _) => self.put(&format!("0x{:016X}", value.to_f64().to_bits())),
            (_, Some(Constant::Bytes(bytes))) => self.put("c").string(bytes),
            (_, Some(Constant::Aggregate(members))) => {
                let (open, close) = brackets(ir, ty);
                self.put(open).list(members.iter().copied(), Self::typed_constant).put(close)
            }
            (_, Some(Constant::Address(address))) => self.address(address, ty),
            (_, Some(Constant::BlockAddress(BlockAddress { function, label }))) => {
                self.put("blockaddress(").global_name(function.name()).put(", %l").number(label).put(")")
            }
            (_, Some(Constant::Zero)) => self.put(if ty.is::<Ptr>(ir) { "null" } else { "zeroinitializer" }),
            _ => self.put("undef"),
        }
    }

    fn address(&mut self, address: Address, ty: Type) -> &mut Self {
        let pointer = Ptr.intern(self.ir);
        match (address, ty) {
            (Address { base: Some(base), offset: 0, relative_to: None }, _) if ty == pointer => {
                self.global_name(base.name())
            }
            (Address { base: Some(base), offset, relative_to: None }, _) if ty == pointer => {
                self.put("getelementptr (i8, ptr ").global_name(base.name()).put(", i64 ").number(offset).put(")")
            }
            _ if ty == pointer => self.put("inttoptr (i64 ").address(address, Type::I64).put(" to ptr)"),
            (_, Type::I32) => self.put("trunc (i64 ").address(address, Type::I64).put(" to i32)"),
            (Address { base: None, offset, .. }, _) => self.number(offset),
            (Address { relative_to: None, .. }, _) => {
                self.put("ptrtoint (ptr ").address(address, pointer).put(" to i64)")
            }
            (Address { relative_to, .. }, _) => {
                self.put("sub (i64 ").address(Address { relative_to: None, ..address }, ty);
                self.put(", i64 ").address(Address { base: relative_to, offset: 0, relative_to: None }, ty).put(")")
            }
        }
    }

    fn prefix(&mut self, linkage: Linkage, visibility: Option<Visibility>, is_defined: bool) -> &mut Self {
        let linkage_word = match linkage {
            Linkage::External => None,
            Linkage::Weak if !is_defined => Some("extern_weak"),
            _ => Some(keyword(self.ir, &linkage)),
        };
        let visibility_word =
            visibility.filter(|_| !linkage.is_local()).map(|visibility| keyword(self.ir, &visibility));
        linkage_word.into_iter().chain(visibility_word).fold(self, |this, word| this.put(word).put(" "))
    }

    /// Writes a comment or error op, or refuses an op that is not calico's.
    pub(super) fn foreign(&mut self, op: Op, indent: &str) -> Result<(), Diagnostic> {
        let ir = self.ir;
        let error =
            || op.cast::<Error>(ir).map(|error| format!("error: {} ({})", error.message.get(ir), error.code.get(ir)));
        let text = op.cast::<Comment>(ir).map(|comment| comment.text.get(ir)).or_else(error);
        let text = text.ok_or_else(|| {
            Diagnostic::error(
                op.location(ir),
                format!("`{}` has no form in LLVM IR here; convert it to calico first", op.name(ir)),
            )
        })?;
        text.split(|next: char| next.is_control()).for_each(|line| _ = self.put(indent).put("; ").put(line).put("\n"));
        Ok(())
    }

    fn symbol(&mut self, op: Op) -> Result<(), Diagnostic> {
        let ir = self.ir;
        let is_illegal = |name: &[u8]| name.is_empty() || name.contains(&0) || name.starts_with(b"llvm.");
        if op.symbol_name(ir).is_some_and(|name| is_illegal(name.bytes(ir))) {
            return Err(Diagnostic::error(
                op.location(ir),
                "in LLVM IR a name cannot be empty, hold a NUL or begin with `llvm.`",
            ));
        }
        if let Some(global) = op.cast::<Global>(ir) {
            self.global_name(global.name.get(ir)).put(" = ").prefix(
                global.linkage.get(ir),
                global.visibility.get(ir),
                true,
            );
            self.put(if global.constant.get(ir) { "constant " } else { "global " })
                .typed_constant(global.value.get(ir));
            self.put(", align ").number(global.alignment(ir)).put("\n");
        } else if let Some(global) = op.cast::<ExternGlobal>(ir) {
            self.global_name(global.name.get(ir)).put(if global.weak.get(ir) {
                " = extern_weak "
            } else {
                " = external "
            });
            self.prefix(Linkage::External, global.visibility.get(ir), false)
                .put("global ")
                .ty(global.ty.get(ir))
                .put("\n");
        } else if let Some((function, signature)) =
            op.cast::<Func>(ir).and_then(|function| Some((function, function.function_type(ir)?)))
        {
            return self.function(function, signature);
        } else {
            return self.foreign(op, "");
        }
        Ok(())
    }

    fn function(&mut self, function: Func, signature: &FunctionType) -> Result<(), Diagnostic> {
        let (ir, is_defined, passing) =
            (self.ir, function.body.entry(self.ir).is_some(), function.passing.get(self.ir));
        self.put(if is_defined { "\ndefine " } else { "declare " }).prefix(
            function.linkage.get(ir),
            function.visibility.get(ir),
            is_defined,
        );
        self.result_type(function.extension.get(ir), signature.result)
            .put(" ")
            .global_name(function.name.get(ir))
            .put("(");
        self.list(signature.parameters.iter().enumerate(), |this, (index, &ty)| {
            this.parameter(ty, index, &passing);
            if is_defined { this.put(" %v").number(index) } else { this }
        });
        self.ellipsis(signature.variadic, signature.parameters.len());
        for (flag, word) in [
            (function.noinline, " noinline"),
            (function.noreturn, " noreturn"),
            (function.returns_twice, " returns_twice"),
        ] {
            self.put(if flag.get(ir) { word } else { "" });
        }
        if is_defined {
            self.put(" {\n").body(function)?;
        }
        self.put(if is_defined { "}\n" } else { "\n" });
        Ok(())
    }

    /// Closes a list of `count` parameters.
    pub(super) fn ellipsis(&mut self, is_variadic: bool, count: usize) -> &mut Self {
        self.put(if is_variadic && count > 0 { ", " } else { "" }).put(if is_variadic { "...)" } else { ")" })
    }
}

fn brackets(context: &Context, ty: Type) -> (&'static str, &'static str) {
    match ty.get::<Struct>(context) {
        Some(record) if record.packed => ("<{ ", " }>"),
        Some(_) => ("{ ", " }"),
        None if ty.is::<Array>(context) => ("[", "]"),
        None => ("<", ">"),
    }
}

/// The keyword of an enum's case. calico's enums use LLVM's.
pub(super) fn keyword(context: &Context, case: &impl AttrValue) -> &'static str {
    if let AttributeKind::Case(definition, index) = case.to_attribute(context).kind(context) {
        definition.cases()[index]
    } else {
        ""
    }
}
