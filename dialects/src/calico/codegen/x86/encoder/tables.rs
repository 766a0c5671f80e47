//! The opcodes. Each table holds the instructions that are encoded in the same way.

/// A mandatory prefix or 0, and an opcode, whose upper byte is `0x0f` or absent.
pub(super) type Opcode = (u8, u16);

macro_rules! table {
    ($(#[$doc:meta])* $name:ident -> $row:ty { $($entry:ident = $value:expr),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[allow(missing_docs)]
        #[non_exhaustive]
        pub enum $name { $($entry),* }

        impl $name {
            /// Every row of the table.
            pub const ALL: &[Self] = &[$(Self::$entry),*];

            #[inline]
            pub(super) const fn row(self) -> $row {
                match self { $(Self::$entry => $value),* }
            }
        }
    };
}

table! {
    /// Arithmetic that takes a register, memory or an immediate on either side.
    Alu -> u8 { Add = 0, Or = 1, Adc = 2, Sbb = 3, And = 4, Sub = 5, Xor = 6, Cmp = 7 }
}

table! {
    /// Shifts and rotations.
    Shift -> u8 { Rol = 0, Ror = 1, Rcl = 2, Rcr = 3, Shl = 4, Shr = 5, Sar = 7 }
}

table! {
    /// Instructions that name one operand. Multiplication and division also use `rax` and `rdx`.
    Unary -> (u16, u8) {
        Inc = (0xfe, 0), Dec = (0xfe, 1), Not = (0xf6, 2), Neg = (0xf6, 3),
        Mul = (0xf6, 4), Imul = (0xf6, 5), Div = (0xf6, 6), Idiv = (0xf6, 7),
    }
}

table! {
    /// Instructions that write a register of 16 bits or more from a register or memory.
    Binary -> u16 { Imul = 0x0faf, Bsf = 0x0fbc, Bsr = 0x0fbd }
}

table! {
    /// Instructions without operands.
    Plain -> &'static [u8] {
        Ret = &[0xc3], Leave = &[0xc9], Nop = &[0x90], Int3 = &[0xcc], Ud2 = &[0x0f, 0x0b],
        Cwd = &[0x66, 0x99], Cdq = &[0x99], Cqo = &[0x48, 0x99], Cdqe = &[0x48, 0x98],
        Mfence = &[0x0f, 0xae, 0xf0], Pause = &[0xf3, 0x90],
    }
}

table! {
    /// A test of the flags. `Below` and `Above` are unsigned; `Less` and `Greater` are signed.
    Condition -> u8 {
        Overflow = 0, NoOverflow = 1, Below = 2, AboveOrEqual = 3, Equal = 4, NotEqual = 5, BelowOrEqual = 6,
        Above = 7, Sign = 8, NoSign = 9, Parity = 10, NoParity = 11, Less = 12, GreaterOrEqual = 13,
        LessOrEqual = 14, Greater = 15,
    }
}

impl Condition {
    /// The condition that holds when this one does not.
    #[must_use]
    pub const fn negated(self) -> Self {
        Self::ALL[self.row() as usize ^ 1]
    }

    /// The condition to test when the operands of a comparison change places.
    #[must_use]
    pub const fn swapped(self) -> Self {
        match self {
            Self::Below => Self::Above,
            Self::Above => Self::Below,
            Self::BelowOrEqual => Self::AboveOrEqual,
            Self::AboveOrEqual => Self::BelowOrEqual,
            Self::Less => Self::Greater,
            Self::Greater => Self::Less,
            Self::LessOrEqual => Self::GreaterOrEqual,
            Self::GreaterOrEqual => Self::LessOrEqual,
            other => other,
        }
    }
}

table! {
    /// The kind of float in a conversion from or to an integer.
    Precision -> u8 { Single = 0xf3, Double = 0xf2 }
}

table! {
    /// SSE and SSE2 instructions from an SSE register or memory to an SSE register.
    Sse -> Opcode {
        Movss = (0xf3, 0x0f10), Movsd = (0xf2, 0x0f10), Movups = (0, 0x0f10), Movaps = (0, 0x0f28),
        Movdqu = (0xf3, 0x0f6f), Movdqa = (0x66, 0x0f6f), Movq = (0xf3, 0x0f7e),
        Addss = (0xf3, 0x0f58), Addsd = (0xf2, 0x0f58), Addps = (0, 0x0f58), Addpd = (0x66, 0x0f58),
        Subss = (0xf3, 0x0f5c), Subsd = (0xf2, 0x0f5c), Subps = (0, 0x0f5c), Subpd = (0x66, 0x0f5c),
        Mulss = (0xf3, 0x0f59), Mulsd = (0xf2, 0x0f59), Mulps = (0, 0x0f59), Mulpd = (0x66, 0x0f59),
        Divss = (0xf3, 0x0f5e), Divsd = (0xf2, 0x0f5e), Divps = (0, 0x0f5e), Divpd = (0x66, 0x0f5e),
        Minss = (0xf3, 0x0f5d), Minsd = (0xf2, 0x0f5d), Minps = (0, 0x0f5d), Minpd = (0x66, 0x0f5d),
        Maxss = (0xf3, 0x0f5f), Maxsd = (0xf2, 0x0f5f), Maxps = (0, 0x0f5f), Maxpd = (0x66, 0x0f5f),
        Sqrtss = (0xf3, 0x0f51), Sqrtsd = (0xf2, 0x0f51), Sqrtps = (0, 0x0f51), Sqrtpd = (0x66, 0x0f51),
        Andps = (0, 0x0f54), Andpd = (0x66, 0x0f54), Andnps = (0, 0x0f55), Andnpd = (0x66, 0x0f55),
        Orps = (0, 0x0f56), Orpd = (0x66, 0x0f56), Xorps = (0, 0x0f57), Xorpd = (0x66, 0x0f57),
        Ucomiss = (0, 0x0f2e), Ucomisd = (0x66, 0x0f2e), Comiss = (0, 0x0f2f), Comisd = (0x66, 0x0f2f),
        Cvtss2sd = (0xf3, 0x0f5a), Cvtsd2ss = (0xf2, 0x0f5a), Cvtps2pd = (0, 0x0f5a), Cvtpd2ps = (0x66, 0x0f5a),
        Cvtdq2ps = (0, 0x0f5b), Cvttps2dq = (0xf3, 0x0f5b), Cvtdq2pd = (0xf3, 0x0fe6), Cvttpd2dq = (0x66, 0x0fe6),
        Unpcklps = (0, 0x0f14), Unpcklpd = (0x66, 0x0f14), Unpckhps = (0, 0x0f15), Unpckhpd = (0x66, 0x0f15),
        Paddb = (0x66, 0x0ffc), Paddw = (0x66, 0x0ffd), Paddd = (0x66, 0x0ffe), Paddq = (0x66, 0x0fd4),
        Psubb = (0x66, 0x0ff8), Psubw = (0x66, 0x0ff9), Psubd = (0x66, 0x0ffa), Psubq = (0x66, 0x0ffb),
        Pmullw = (0x66, 0x0fd5), Pmuludq = (0x66, 0x0ff4),
        Pand = (0x66, 0x0fdb), Pandn = (0x66, 0x0fdf), Por = (0x66, 0x0feb), Pxor = (0x66, 0x0fef),
        Pcmpeqb = (0x66, 0x0f74), Pcmpeqw = (0x66, 0x0f75), Pcmpeqd = (0x66, 0x0f76),
        Pcmpgtb = (0x66, 0x0f64), Pcmpgtw = (0x66, 0x0f65), Pcmpgtd = (0x66, 0x0f66),
        Punpcklbw = (0x66, 0x0f60), Punpcklwd = (0x66, 0x0f61), Punpckldq = (0x66, 0x0f62),
        Punpcklqdq = (0x66, 0x0f6c),
        Punpckhbw = (0x66, 0x0f68), Punpckhwd = (0x66, 0x0f69), Punpckhdq = (0x66, 0x0f6a), Punpckhqdq = (0x66, 0x0f6d),
        Packsswb = (0x66, 0x0f63), Packssdw = (0x66, 0x0f6b), Packuswb = (0x66, 0x0f67),
        Pminub = (0x66, 0x0fda), Pmaxub = (0x66, 0x0fde), Pminsw = (0x66, 0x0fea), Pmaxsw = (0x66, 0x0fee),
        Paddsb = (0x66, 0x0fec), Paddsw = (0x66, 0x0fed), Paddusb = (0x66, 0x0fdc), Paddusw = (0x66, 0x0fdd),
        Psubsb = (0x66, 0x0fe8), Psubsw = (0x66, 0x0fe9), Psubusb = (0x66, 0x0fd8), Psubusw = (0x66, 0x0fd9),
        Pmaddwd = (0x66, 0x0ff5),
    }
}

table! {
    /// SSE instructions that also take a byte: a predicate or a choice of lanes.
    SseImm -> Opcode {
        Cmpss = (0xf3, 0x0fc2), Cmpsd = (0xf2, 0x0fc2), Cmpps = (0, 0x0fc2), Cmppd = (0x66, 0x0fc2),
        Shufps = (0, 0x0fc6), Shufpd = (0x66, 0x0fc6), Pshufd = (0x66, 0x0f70), Pshuflw = (0xf2, 0x0f70),
    }
}

table! {
    /// Shifts of each lane of an SSE register by a constant.
    SseShift -> (u16, u8) {
        Psrlw = (0x0f71, 2), Psraw = (0x0f71, 4), Psllw = (0x0f71, 6),
        Psrld = (0x0f72, 2), Psrad = (0x0f72, 4), Pslld = (0x0f72, 6),
        Psrlq = (0x0f73, 2), Psllq = (0x0f73, 6), Psrldq = (0x0f73, 3), Pslldq = (0x0f73, 7),
    }
}

table! {
    /// Stores of an SSE register.
    SseStore -> Opcode {
        Movss = (0xf3, 0x0f11), Movsd = (0xf2, 0x0f11), Movups = (0, 0x0f11), Movaps = (0, 0x0f29),
        Movdqu = (0xf3, 0x0f7f), Movdqa = (0x66, 0x0f7f), Movq = (0x66, 0x0fd6),
    }
}

table! {
    /// x87 instructions on the top of its stack. Arithmetic takes the value below the top as its left operand, and pops.
    X87 -> [u8; 2] {
        Faddp = [0xde, 0xc1], Fsubp = [0xde, 0xe9], Fmulp = [0xde, 0xc9], Fdivp = [0xde, 0xf9], Fsqrt = [0xd9, 0xfa],
        Fucompp = [0xda, 0xe9], Fnstsw = [0xdf, 0xe0],
    }
}

table! {
    /// x87 instructions that push from memory or pop to it, by the bits that they move. `Fnstcw` stores the control word.
    X87Memory -> (u16, u8) {
        Fld32 = (0xd9, 0), Fld64 = (0xdd, 0), Fld80 = (0xdb, 5), Fild64 = (0xdf, 5),
        Fstp32 = (0xd9, 3), Fstp64 = (0xdd, 3), Fstp80 = (0xdb, 7), Fnstcw = (0xd9, 7),
    }
}
