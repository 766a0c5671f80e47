//! Registers, sizes and addresses.

use super::labels::Label;

macro_rules! registers {
    ($(#[$doc:meta])* $name:ident: $($register:ident)*) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[allow(missing_docs)]
        #[non_exhaustive]
        pub enum $name { $($register),* }

        impl $name {
            /// The sixteen registers of baseline x86-64, in the order of their numbers.
            pub const ALL: [Self; 16] = [$(Self::$register),*];
        }
    };
}

registers! {
    /// A general register. An instruction's [`Size`] says how much of it is meant, from the lowest byte up.
    Gpr: Rax Rcx Rdx Rbx Rsp Rbp Rsi Rdi R8 R9 R10 R11 R12 R13 R14 R15
}

registers! {
    /// An SSE register.
    Xmm: Xmm0 Xmm1 Xmm2 Xmm3 Xmm4 Xmm5 Xmm6 Xmm7 Xmm8 Xmm9 Xmm10 Xmm11 Xmm12 Xmm13 Xmm14 Xmm15
}

/// The width of an integer operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Size {
    /// 8 bits.
    Byte,
    /// 16 bits.
    Word,
    /// 32 bits. Writing them to a register clears its upper half.
    Dword,
    /// 64 bits.
    Qword,
}

impl Size {
    /// The width in bytes.
    pub const fn bytes(self) -> u32 {
        1 << self as u32
    }

    /// The width in bits.
    pub const fn bits(self) -> u32 {
        8 * self.bytes()
    }
}

/// What an index is multiplied by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Scale {
    One,
    Two,
    Four,
    Eight,
}

impl Scale {
    /// The scale that multiplies by `factor`, if there is one.
    pub const fn from_factor(factor: i64) -> Option<Self> {
        match factor {
            1 => Some(Self::One),
            2 => Some(Self::Two),
            4 => Some(Self::Four),
            8 => Some(Self::Eight),
            _ => None,
        }
    }

    /// 1, 2, 4 or 8.
    pub const fn factor(self) -> i64 {
        1 << self as u32
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Base {
    None,
    Register(Gpr),
    Label(Label),
    Symbol(u32),
    TableEntry(u32),
}

/// An address in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mem {
    pub(super) base: Base,
    pub(super) index: Option<(Gpr, Scale)>,
    pub(super) displacement: i32,
}

impl Mem {
    /// `[base + displacement]`.
    pub const fn at(base: Gpr, displacement: i32) -> Self {
        Self { base: Base::Register(base), index: None, displacement }
    }

    /// `[address]`, sign-extended to 64 bits.
    pub const fn absolute(address: i32) -> Self {
        Self { base: Base::None, index: None, displacement: address }
    }

    /// `[base + index * scale + displacement]`, with or without a base.
    ///
    /// # Panics
    /// If `index` is `rsp`, which has no encoding there.
    pub const fn indexed(base: Option<Gpr>, index: Gpr, scale: Scale, displacement: i32) -> Self {
        assert!(!matches!(index, Gpr::Rsp), "rsp cannot be an index");
        let base = if let Some(base) = base { Base::Register(base) } else { Base::None };
        Self { base, index: Some((index, scale)), displacement }
    }

    /// A label of the same code, relative to `rip`.
    pub const fn label(label: Label, displacement: i32) -> Self {
        Self { base: Base::Label(label), index: None, displacement }
    }

    /// A symbol, numbered as the caller likes, relative to `rip`. It gives a [`Relocation`](super::Relocation).
    pub const fn symbol(symbol: u32, displacement: i32) -> Self {
        Self { base: Base::Symbol(symbol), index: None, displacement }
    }

    /// The entry of the global offset table that holds a symbol's address.
    pub const fn table_entry(symbol: u32) -> Self {
        Self { base: Base::TableEntry(symbol), index: None, displacement: 0 }
    }

    /// Whether computing the address reads `register`.
    pub fn reads(self, register: Gpr) -> bool {
        self.base == Base::Register(register) || self.index.is_some_and(|(index, _)| index == register)
    }
}

/// A general register or memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Rm {
    Register(Gpr),
    Memory(Mem),
}

/// An SSE register or memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum XmmRm {
    Register(Xmm),
    Memory(Mem),
}

impl Rm {
    /// Whether reading the operand reads `register`.
    pub fn reads(self, register: Gpr) -> bool {
        match self {
            Self::Register(own) => own == register,
            Self::Memory(memory) => memory.reads(register),
        }
    }
}

impl From<Gpr> for Rm {
    fn from(register: Gpr) -> Self {
        Self::Register(register)
    }
}

impl From<Mem> for Rm {
    fn from(memory: Mem) -> Self {
        Self::Memory(memory)
    }
}

impl From<Xmm> for XmmRm {
    fn from(register: Xmm) -> Self {
        Self::Register(register)
    }
}

impl From<Mem> for XmmRm {
    fn from(memory: Mem) -> Self {
        Self::Memory(memory)
    }
}
