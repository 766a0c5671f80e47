//! Names, types and constants, as LLVM's text.

use std::collections::BTreeSet;
use std::fmt::Write as _;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use ethnum::I256;
use hashbrown::HashMap;
use irloom::builtin::{Comment, Error};

use irloom::prelude::*;

use crate::calico::ir::*;

/// An alias stands for its whole type or constant at each use, so a small module can ask for a huge text.
const MAX_PARTS: usize = 1 << 26;

/// What the writers of all a module's symbols share.
pub(super) struct Shared<'i> {
    pub(super) type_names: HashMap<Type, &'i str>,
    /// The names of the function that makes a faulty division trap, and of the variable that it divides by.
    pub(super) trap_function: String,
    pub(super) trap_zero: String,
    pointer: Type,
    /// The members of constants and the fields of types written so far. Eight bytes of a string count as one.
    parts: AtomicUsize,
}

impl<'i> Shared<'i> {
    pub(super) fn new(ir: &Ir, module: Module, type_names: HashMap<Type, &'i str>) -> Self {
        let [trap_function, trap_zero] = ["calico.trap_if", "calico.zero"].map(|stem| unused_name(ir, module, stem));
        Self { type_names, trap_function, trap_zero, pointer: Ptr.intern(ir), parts: AtomicUsize::new(0) }
    }

    fn has_room_for(&self, parts: usize) -> bool {
        self.parts.fetch_add(parts, Relaxed) + parts <= MAX_PARTS
    }

    pub(super) fn check_size(&self) -> Result<(), String> {
        ensure!(
            self.has_room_for(0),
            "written out, the module's constants and types pass the limit of {MAX_PARTS} parts"
        );
        Ok(())
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct BlockName {
    /// The number is that of a `calico.label`.
    pub(super) is_labelled: bool,
    pub(super) number: u32,
}

pub(super) struct Writer<'i> {
    pub(super) ir: &'i Ir,
    pub(super) shared: &'i Shared<'i>,
    pub(super) out: String,
    /// The declarations and definitions of the functions that the text calls of its own accord.
    pub(super) intrinsics: BTreeSet<String>,
    /// One more than the number of each value that the current function has mentioned, and how many those are.
    pub(super) values: SideTable<Value, u32>,
    pub(super) value_count: u32,
    pub(super) blocks: SideTable<Block, BlockName>,
}

impl<'i> Writer<'i> {
    pub(super) fn new(ir: &'i Ir, shared: &'i Shared<'i>) -> Self {
        Self {
            ir,
            shared,
            out: String::new(),
            intrinsics: BTreeSet::new(),
            values: SideTable::new(),
            value_count: 0,
            blocks: SideTable::new(),
        }
    }

    #[inline(always)]
    pub(super) fn put(&mut self, text: &str) -> &mut Self {
        self.out.push_str(text);
        self
    }

    /// Most numbers are short, and a copy of unknown length costs more than their digits do.
    #[inline]
    pub(super) fn small_number(&mut self, number: u32) -> &mut Self {
        let digit = |place: u32| char::from(b'0' + (number / place % 10) as u8);
        if number >= 1000 {
            return self.number(number);
        }
        if number >= 100 {
            self.out.push(digit(100));
        }
        if number >= 10 {
            self.out.push(digit(10));
        }
        self.out.push(digit(1));
        self
    }

    pub(super) fn number(&mut self, number: impl itoa::Integer) -> &mut Self {
        self.put(itoa::Buffer::new().format(number))
    }

    pub(super) fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (position, item) in items.into_iter().enumerate() {
            if position > 0 {
                self.put(", ");
            }
            write(self, item);
        }
        self
    }

    pub(super) fn string(&mut self, bytes: &[u8]) -> &mut Self {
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

    pub(super) fn global_name(&mut self, name: Name) -> &mut Self {
        let (ir, bytes) = (self.ir, name.bytes(self.ir));
        let is_bare = bytes.first().is_some_and(|first| !first.is_ascii_digit())
            && bytes.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_.$".contains(byte));
        if is_bare { self.put("@").put(&name.text(ir)) } else { self.put("@").string(bytes) }
    }

    pub(super) fn ty(&mut self, ty: Type) -> &mut Self {
        match ty {
            _ if ty == self.shared.pointer => self.put("ptr"),
            Type::I32 => self.put("i32"),
            Type::I64 => self.put("i64"),
            Type::I8 => self.put("i8"),
            Type::I1 => self.put("i1"),
            _ => match self.shared.type_names.get(&ty) {
                Some(name) => self.put("%").string(name.as_bytes()),
                None => self.spelled_type(ty),
            },
        }
    }

    pub(super) fn spelled_type(&mut self, ty: Type) -> &mut Self {
        let ir = self.ir;
        if let Some(width) = ty.int_width() {
            self.put("i").number(width)
        } else if ty.is::<Ptr>(ir) {
            self.put("ptr")
        } else if let Some(array) = ty.get::<Array>(ir) {
            if !self.shared.has_room_for(1) {
                return self;
            }
            self.put("[").number(array.length).put(" x ").ty(array.element).put("]")
        } else if let Some(record) = ty.get::<Struct>(ir) {
            if !self.shared.has_room_for(record.fields.len()) {
                return self;
            }
            let (open, close) = brackets(ir, ty);
            self.put(open).list(record.fields.iter().copied(), Self::ty).put(close)
        } else if let Some(vector) = lanes(ir, ty) {
            self.put("<").number(vector.length).put(" x ").ty(vector.element).put(">")
        } else {
            self.put(match scalar_width(ir, ty) {
                16 => "half",
                32 => "float",
                64 => "double",
                80 => "x86_fp80",
                _ => "fp128",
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
            if let Some(pointee) = pointee {
                self.put("(").ty(pointee).put(")");
            }
            if let Some(align) = align {
                self.put(" align ").number(align);
            }
        }
        self
    }

    pub(super) fn typed_constant(&mut self, constant: Attribute) -> &mut Self {
        self.ty(constant.ty(self.ir)).put(" ").constant(constant)
    }

    pub(super) fn constant(&mut self, constant: Attribute) -> &mut Self {
        let (ir, ty) = (self.ir, constant.ty(self.ir));
        match constant.kind(ir) {
            AttributeKind::Int(value) if ty == Type::I1 => self.put(if value == 0 { "false" } else { "true" }),
            AttributeKind::Int(value @ 0..1000) => self.small_number(value as u32),
            AttributeKind::Int(value) => self.number(value),
            AttributeKind::WideInt { high, low } => self.put(&I256::from_words(high, low as i128).to_string()),
            AttributeKind::Float(value) => self.put(&format!("0x{:016X}", value.to_f64().to_bits())),
            AttributeKind::Symbol(name, []) if ty == self.shared.pointer => self.global_name(name),
            _ => self.other_constant(constant, ty),
        }
    }

    fn other_constant(&mut self, constant: Attribute, ty: Type) -> &mut Self {
        let ir = self.ir;
        match Constant::of(ir, constant) {
            Some(Constant::Bytes(bytes)) if !self.shared.has_room_for(bytes.len() / 8) => self,
            Some(Constant::Aggregate(members)) if !self.shared.has_room_for(members.len()) => self,
            Some(Constant::Bytes(bytes)) => self.put("c").string(bytes),
            Some(Constant::Aggregate(members)) => {
                let (open, close) = brackets(ir, ty);
                self.put(open).list(members.iter().copied(), Self::typed_constant).put(close)
            }
            Some(Constant::Address(address)) => self.address(address, ty),
            Some(Constant::OtherFloat(bits)) => self.put(&match scalar_width(ir, ty) {
                16 => format!("0xH{bits:04X}"),
                80 => format!("0xK{bits:020X}"),
                _ => format!("0xL{:032X}", bits.rotate_left(64)),
            }),
            Some(Constant::BlockAddress(BlockAddress { function, label })) => self.block_address(function, label),
            Some(Constant::BlockDistance(distance)) => self.block_distance(distance, ty),
            Some(Constant::Zero) => self.put(if ty.is::<Ptr>(ir) { "null" } else { "zeroinitializer" }),
            _ => self.put("undef"),
        }
    }

    fn block_address(&mut self, function: SymbolRef<Func>, label: u32) -> &mut Self {
        self.put("blockaddress(").global_name(function.name()).put(", %l").number(label).put(")")
    }

    fn block_distance(&mut self, distance: BlockDistance, ty: Type) -> &mut Self {
        if ty != Type::I64 {
            return self.put("trunc (i64 ").block_distance(distance, Type::I64).put(" to ").ty(ty).put(")");
        }
        self.put("sub (")
            .list([distance.label, distance.origin], |this, label| {
                this.put("i64 ptrtoint (ptr ").block_address(distance.function, label).put(" to i64)")
            })
            .put(")")
    }

    pub(super) fn address(&mut self, address: Address, ty: Type) -> &mut Self {
        let pointer = self.shared.pointer;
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

    /// Writes a comment or error op.
    pub(super) fn remark(&mut self, op: Op, indent: &str) {
        let ir = self.ir;
        let error =
            || op.cast::<Error>(ir).map(|error| format!("error: {} ({})", error.message.get(ir), error.code.get(ir)));
        let text = op.cast::<Comment>(ir).map(|comment| comment.text.get(ir)).or_else(error).unwrap_or_default();
        for line in text.split(char::is_control) {
            self.put(indent).put("; ").put(line).put("\n");
        }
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

fn unused_name(ir: &Ir, module: Module, stem: &str) -> String {
    let mut candidates = std::iter::once(stem.to_owned()).chain((1..).map(|number: u64| format!("{stem}.{number}")));
    candidates.find(|name| module.body.lookup(ir, ir.name(name)).is_none()).unwrap_or_default()
}

/// A type as the name of an intrinsic spells it.
pub(super) fn mangled(context: &Context, ty: Type) -> String {
    match lanes(context, ty) {
        Some(vector) => format!("v{}{}", vector.length, mangled(context, vector.element)),
        None => format!("{}{}", if ty.int_width().is_some() { 'i' } else { 'f' }, scalar_width(context, ty)),
    }
}
