//! The constants that calico's operands and globals may be.

use ethnum::U256;
use irloom::prelude::*;

use super::layout::{Layout, field_layouts};
use super::ops::Func;
use super::soft_floats;
use super::types::{
    Array, Ptr, Struct, float_width, is_first_class, is_int, lanes, member_count, member_type, scalar_width,
};

/// Any value of its type, which may differ at each use. LLVM's `undef` and `poison`.
#[derive(Attribute, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "calico.undef", types = is_first_class)]
pub struct Undef;

/// The null pointer, or an aggregate of zeros.
#[derive(Attribute, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "calico.zero", types = is_first_class)]
pub struct Zero;

/// A float of a type that has no literals: `f16`, `f80` or `f128`.
#[derive(Attribute, Clone, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "calico.bits", types = is_other_float)]
#[syntax("$digits")]
#[non_exhaustive]
pub struct FloatBits {
    /// Its encoding, in hexadecimal.
    pub digits: String,
}

fn is_other_float(context: &Context, ty: Type) -> bool {
    !ty.is_float() && float_width(context, ty).is_some()
}

/// `base + offset - relative_to`, as a pointer or cut to an integer type. `@name` alone is written so.
#[derive(Attribute, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "calico.address", types = |_, ty| ty == Type::I32 || ty == Type::I64)]
#[syntax("[$base +] $offset [from $relative_to]")]
#[non_exhaustive]
pub struct Address {
    /// A function or global; absent for a plain number.
    pub base: Option<SymbolRef>,
    /// In bytes.
    pub offset: i64,
    /// Makes it the distance from this symbol.
    pub relative_to: Option<SymbolRef>,
}

/// The address of the block that holds a [`Label`](super::Label), for [`IndirectBranch`](super::IndirectBranch).
#[derive(Attribute, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "calico.block_address")]
#[syntax("$function, $label")]
#[non_exhaustive]
pub struct BlockAddress {
    /// The function that holds the block.
    pub function: SymbolRef<Func>,
    /// The label's number.
    pub label: u32,
}

/// The bytes from one [`BlockAddress`] to another of the same function, cut to an integer type.
#[derive(Attribute, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "calico.block_distance", types = |_, ty| matches!(ty.int_width(), Some(8 | 16 | 32 | 64)))]
#[syntax("$function, $label from $origin")]
#[non_exhaustive]
pub struct BlockDistance {
    /// The function that holds the blocks.
    pub function: SymbolRef<Func>,
    /// The number of the label that it leads to.
    pub label: u32,
    /// The number of the label that it starts from.
    pub origin: u32,
}

/// A constant of calico, decoded.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Constant<'a> {
    /// See [`Undef`].
    Undef,
    /// See [`Zero`].
    Zero,
    /// An integer, sign-extended to 256 bits, least significant word first.
    Int([u64; 4]),
    /// The bits of an `f32` or `f64`.
    Float(u64),
    /// The bits of an `f16`, `f80` or `f128`.
    OtherFloat(u128),
    /// An array of `i8`.
    Bytes(&'a [u8]),
    /// The members of an array, struct or vector.
    Aggregate(&'a [Attribute]),
    /// A symbol, or see [`Address`].
    Address(Address),
    /// See [`BlockAddress`].
    BlockAddress(BlockAddress),
    /// See [`BlockDistance`].
    BlockDistance(BlockDistance),
}

/// A part of a constant that is known only once symbols have addresses.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Relocation {
    /// Where it begins, in bytes.
    pub(crate) offset: usize,
    /// How many bytes it has.
    pub(crate) size: usize,
    /// A [`Constant::Address`] with a symbol, a [`Constant::BlockAddress`] or a [`Constant::BlockDistance`].
    pub(crate) target: Constant<'static>,
}

impl BlockAddress {
    /// The block of `function` that holds the label with this number.
    pub fn new(function: Name, label: u32) -> Self {
        Self { function: SymbolRef::new(function), label }
    }
}

impl Address {
    /// `offset` bytes after the start of a function or global.
    pub fn new(symbol: Name, offset: i64) -> Self {
        Self { base: Some(SymbolRef::new(symbol)), offset, relative_to: None }
    }

    /// This address as a constant of type `ty`, in its simplest form.
    pub fn to_constant(self, context: &Context, ty: Type) -> Attribute {
        match self {
            Self { base: None, relative_to: None, offset } if ty.int_width().is_some() => {
                Attribute::int(context, offset as u64, ty)
            }
            Self { base: None, relative_to: None, offset: 0 } => Zero.intern(context, ty),
            Self { base: Some(base), relative_to: None, offset: 0 } if ty.is::<Ptr>(context) => {
                Attribute::symbol(context, base.name(), ty)
            }
            _ => self.intern(context, ty),
        }
    }
}

impl<'a> Constant<'a> {
    /// Decodes a constant. In verified IR, every constant in a function or global decodes.
    #[inline]
    pub fn of(context: &'a Context, constant: Attribute) -> Option<Self> {
        let words =
            |high: i128, low: u128| Self::Int([low as u64, (low >> 64) as u64, high as u64, (high >> 64) as u64]);
        Some(match constant.kind(context) {
            AttributeKind::Int(value) => words(value >> 127, value as u128),
            AttributeKind::WideInt { high, low } => words(high, low),
            AttributeKind::Float(value) if constant.ty(context) == Type::F32 => {
                Self::Float(value.to_f32().to_bits().into())
            }
            AttributeKind::Float(value) => Self::Float(value.to_f64().to_bits()),
            AttributeKind::String(bytes) => Self::Bytes(bytes.bytes(context)),
            AttributeKind::List(members) => Self::Aggregate(members),
            AttributeKind::Symbol(name, []) => {
                Self::Address(Address { base: Some(SymbolRef::new(name)), offset: 0, relative_to: None })
            }
            _ if constant.get::<Undef>(context).is_some() => Self::Undef,
            _ if constant.get::<Zero>(context).is_some() => Self::Zero,
            _ if let Some(address) = constant.get(context) => Self::Address(address),
            _ if let Some(block) = constant.get(context) => Self::BlockAddress(block),
            _ if let Some(distance) = constant.get(context) => Self::BlockDistance(distance),
            _ => Self::OtherFloat(u128::from_str_radix(&constant.get::<FloatBits>(context)?.digits, 16).ok()?),
        })
    }

    /// The zero of a first-class type.
    pub fn zero(context: &Context, ty: Type) -> Attribute {
        if ty.int_width().is_some() || ty.is_float() {
            Attribute::int(context, 0, ty)
        } else {
            Zero.intern(context, ty)
        }
    }

    /// The float nearest to `value`, in a float type.
    pub fn float(context: &Context, value: f64, ty: Type) -> Attribute {
        match float_width(context, ty).filter(|_| !ty.is_float()) {
            Some(width) => Self::other_float(context, soft_floats::convert(value.to_bits().into(), 64, width), ty),
            None => Attribute::float(context, value, ty),
        }
    }

    /// The `f16`, `f80` or `f128` that has these bits.
    pub(crate) fn other_float(context: &Context, bits: u128, ty: Type) -> Attribute {
        let length = scalar_width(context, ty) as usize / 4;
        if bits == 0 {
            Zero.intern(context, ty)
        } else {
            FloatBits { digits: format!("{bits:0length$X}") }.intern(context, ty)
        }
    }

    /// A vector with `lane` in each place. If `ty` is no vector, `lane` itself.
    pub fn splat(context: &Context, lane: Attribute, ty: Type) -> Attribute {
        match lanes(context, ty) {
            Some(vector) => Attribute::new(context, AttributeKind::List(&vec![lane; vector.length as usize]), ty),
            None => lane,
        }
    }

    /// Whether a constant holds an address that is known only once the program is loaded.
    pub(crate) fn needs_relocation(context: &Context, constant: Attribute) -> bool {
        match Constant::of(context, constant) {
            Some(Constant::Address(address)) => address.base.is_some(),
            Some(Constant::BlockAddress(_)) => true,
            Some(Constant::Aggregate(members)) => members.iter().any(|&member| Self::needs_relocation(context, member)),
            _ => false,
        }
    }

    /// Writes a verified constant into `memory`, which is zeroed and at least its stored size, and lists
    /// the parts that depend on addresses. Those stay zero.
    pub(crate) fn encode(context: &Context, constant: Attribute, memory: &mut [u8], relocations: &mut Vec<Relocation>) {
        encode_at(context, constant, memory, 0, relocations);
    }
}

fn encode_at(
    context: &Context,
    constant: Attribute,
    memory: &mut [u8],
    offset: usize,
    relocations: &mut Vec<Relocation>,
) {
    let ty = constant.ty(context);
    let size = || Layout::of(context, ty).stored as usize;
    let mut write = |words: &[u64]| {
        let bytes = &mut memory[offset..offset + size()];
        bytes.iter_mut().zip(words.iter().flat_map(|word| word.to_le_bytes())).for_each(|(place, byte)| *place = byte);
        if let Some((last, width)) = bytes.last_mut().zip(ty.int_width().filter(|width| width % 8 != 0)) {
            *last &= (1 << (width % 8)) - 1;
        }
    };
    match Constant::of(context, constant) {
        Some(Constant::Int(words)) => write(&words),
        Some(Constant::Float(bits)) => write(&[bits]),
        Some(Constant::OtherFloat(bits)) => write(&[bits as u64, (bits >> 64) as u64]),
        Some(Constant::Address(Address { base: None, relative_to: None, offset })) => write(&[offset as u64]),
        Some(Constant::Address(address)) => {
            relocations.push(Relocation { offset, size: size(), target: Constant::Address(address) })
        }
        Some(Constant::BlockAddress(block)) => {
            relocations.push(Relocation { offset, size: size(), target: Constant::BlockAddress(block) })
        }
        Some(Constant::BlockDistance(distance)) => {
            relocations.push(Relocation { offset, size: size(), target: Constant::BlockDistance(distance) })
        }
        Some(Constant::Aggregate(members)) if let Some(vector) = lanes(context, ty) => {
            let width = scalar_width(context, vector.element) as usize;
            for (start, &lane) in (8 * offset..).step_by(width).zip(members) {
                if width.is_multiple_of(8) {
                    encode_at(context, lane, memory, start / 8, relocations);
                } else {
                    let mut own = [0; 32];
                    encode_at(context, lane, &mut own, 0, relocations);
                    write_bits(memory, start, width, U256::from_le_bytes(own));
                }
            }
        }
        Some(Constant::Bytes(bytes)) => memory[offset..offset + bytes.len()].copy_from_slice(bytes),
        Some(Constant::Aggregate(members)) => {
            let mut fields = ty.get::<Struct>(context).map(|record| field_layouts(context, record));
            let stride = members.first().map_or(0, |first| Layout::of(context, first.ty(context)).size);
            for (index, &member) in (0..).zip(members) {
                let (start, size) = match fields.as_mut().and_then(Iterator::next) {
                    Some((start, field)) => (start, field.size),
                    None => (index * stride, stride),
                };
                if size > 0 {
                    encode_at(context, member, memory, offset + start as usize, relocations);
                }
            }
        }
        Some(Constant::Undef | Constant::Zero) | None => {}
    }
}

/// The `width` bits from bit `start` on.
pub(crate) fn read_bits(memory: &[u8], start: usize, width: usize) -> U256 {
    if (start | width).is_multiple_of(8) {
        let mut bytes = [0; 32];
        bytes[..width / 8].copy_from_slice(&memory[start / 8..][..width / 8]);
        return U256::from_le_bytes(bytes);
    }
    (start..start + width).rev().fold(U256::ZERO, |bits, at| bits << 1 | U256::from(memory[at / 8] >> (at % 8) & 1))
}

/// Sets the `width` bits from bit `start` on.
pub(crate) fn write_bits(memory: &mut [u8], start: usize, width: usize, bits: U256) {
    if (start | width).is_multiple_of(8) {
        return memory[start / 8..][..width / 8].copy_from_slice(&bits.to_le_bytes()[..width / 8]);
    }
    for at in start..start + width {
        let bit = (bits >> (at - start)).as_u8() & 1;
        memory[at / 8] = memory[at / 8] & !(1 << (at % 8)) | bit << (at % 8);
    }
}

/// Checks constants. It remembers the aggregates that it has seen, since aliases can repeat one exponentially often.
#[derive(Default)]
pub(super) struct Checker {
    seen: hashbrown::HashSet<Attribute>,
    /// The numbers of each function's labels.
    labels: hashbrown::HashMap<Op, hashbrown::HashSet<u32>>,
}

impl Checker {
    /// Whether a constant is one of calico's and suits its type. `from` is the op that holds it.
    pub(super) fn check(&mut self, ir: &Ir, from: Op, constant: Attribute) -> Result<(), String> {
        let ty = constant.ty(ir);
        match constant.kind(ir) {
            AttributeKind::Int(_) if is_int(ty) => return Ok(()),
            AttributeKind::Symbol(_, []) if ty.is::<Ptr>(ir) => return Ok(()),
            _ => {}
        }
        let fits = is_first_class(ir, ty)
            && match Constant::of(ir, constant) {
                Some(Constant::Undef | Constant::Zero) => true,
                Some(Constant::Int(_)) => ty.int_width().is_some(),
                Some(Constant::Float(_)) => ty.is_float(),
                Some(Constant::OtherFloat(bits)) => {
                    is_other_float(ir, ty) && 128 - bits.leading_zeros() <= scalar_width(ir, ty)
                }
                Some(Constant::Bytes(bytes)) => ty
                    .get::<Array>(ir)
                    .is_some_and(|array| array.element == Type::I8 && array.length == bytes.len() as u64),
                Some(Constant::Aggregate(_)) if self.seen.contains(&constant) => return Ok(()),
                Some(Constant::Aggregate(members)) => {
                    members.iter().try_for_each(|&member| self.check(ir, from, member))?;
                    let fits = member_count(ir, ty) == Some(members.len() as u64)
                        && (0..).zip(members).all(|(index, member)| member_type(ir, ty, index) == Some(member.ty(ir)));
                    if fits {
                        self.seen.insert(constant);
                    }
                    fits
                }
                Some(Constant::Address(address)) => {
                    (ty.is::<Ptr>(ir) || ty == Type::I64 || ty == Type::I32)
                        && (address.base.is_some() || address.relative_to.is_none())
                }
                Some(Constant::BlockAddress(BlockAddress { function, label })) => {
                    self.check_label(ir, from, function, label)?;
                    ty.is::<Ptr>(ir)
                }
                Some(Constant::BlockDistance(BlockDistance { function, label, origin })) => {
                    self.check_label(ir, from, function, label)?;
                    self.check_label(ir, from, function, origin)?;
                    matches!(ty.int_width(), Some(8 | 16 | 32 | 64))
                }
                None => false,
            };
        ensure!(fits, "`{}` is no constant of calico", constant.display(ir));

        Ok(())
    }

    fn check_label(&mut self, ir: &Ir, from: Op, symbol: SymbolRef<Func>, label: u32) -> Result<(), String> {
        let Some(function) = symbol.resolve(ir, from) else { return Ok(()) };
        let labels = self.labels.entry(*function).or_insert_with(|| function.labels(ir).map(|own| own.0).collect());
        ensure!(labels.contains(&label), "`@{}` has no `calico.label {label}`", symbol.name().text(ir));
        Ok(())
    }
}
