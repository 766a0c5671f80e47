//! Types and constants.

use irloom::TypeConstraint;
use irloom::prelude::*;
use irloom_dialects::calico::{
    Address, Array, Constant, F16, F80, F128, FirstClass, Float2, FunctionType, MAX_INT_WIDTH, Ptr, Struct, Undef,
    Vector, float_width, member_count, member_type,
};

use crate::arguments::{List, Text};
use crate::module::{Entity, Handle, Outcome, Session};

impl Session {
    fn intern(&mut self, ty: impl DialectType) -> Outcome<Handle> {
        self.handle(Entity::Type(ty.try_intern(&self.ir)?))
    }

    pub(crate) fn value_type(&self, handle: Handle) -> Outcome<Type> {
        let ty = self.ty(handle)?;
        ensure!(FirstClass::accepts(&self.ir, ty), "no value has the type `{}`", ty.display(&self.ir));
        Ok(ty)
    }
}

exports! {
    fn calico_type_int(m, bits: u32) -> Handle {
        ensure!((1..=MAX_INT_WIDTH).contains(&bits), "an integer has 1 to {MAX_INT_WIDTH} bits, not {bits}");
        m.handle(Entity::Type(Type::int(bits)))
    }
    fn calico_type_f32(m) -> Handle { m.handle(Entity::Type(Type::F32)) }
    fn calico_type_f64(m) -> Handle { m.handle(Entity::Type(Type::F64)) }
    fn calico_type_f16(m) -> Handle { m.intern(F16) }
    fn calico_type_f80(m) -> Handle { m.intern(F80) }
    fn calico_type_f128(m) -> Handle { m.intern(F128) }
    fn calico_type_vector(m, element: Handle, length: u32) -> Handle { m.intern(Vector::new(length, m.ty(element)?)) }
    fn calico_type_float2(m) -> Handle { m.intern(Float2) }
    fn calico_type_ptr(m) -> Handle { m.intern(Ptr) }
    fn calico_type_array(m, element: Handle, length: u64) -> Handle { m.intern(Array::new(length, m.ty(element)?)) }
    fn calico_type_struct(m, fields: List<Handle>, count: usize, packed: bool) -> Handle {
        m.intern(Struct::new(m.all(fields.get(count)?, Session::ty)?).with_packed(packed))
    }
    fn calico_type_function(m, result: Handle, parameters: List<Handle>, count: usize, variadic: bool) -> Handle {
        let (parameters, result) = (m.all(parameters.get(count)?, Session::ty)?, m.optional(result, Session::ty)?);
        m.intern(FunctionType::new(parameters, result).with_variadic(variadic))
    }

    fn calico_const_int(m, ty: Handle, value: i64) -> Handle {
        let ty = m.ty(ty)?;
        ensure!(ty.int_width().is_some(), "`{}` is not an integer type", ty.display(&m.ir));
        m.item_handle(Attribute::int(&m.ir, value, ty))
    }
    fn calico_const_float(m, ty: Handle, value: f64) -> Handle {
        let ty = m.ty(ty)?;
        ensure!(float_width(&m.ir, ty).is_some(), "`{}` is not a float type", ty.display(&m.ir));
        m.item_handle(Constant::float(&m.ir, value, ty))
    }
    fn calico_const_zero(m, ty: Handle) -> Handle { m.item_handle(Constant::zero(&m.ir, m.value_type(ty)?)) }
    fn calico_const_undef(m, ty: Handle) -> Handle { m.item_handle(Undef.intern(&m.ir, m.value_type(ty)?)) }
    fn calico_const_bytes(m, bytes: List<u8>, count: usize) -> Handle {
        let ty = Array::new(count as u64, Type::I8).try_intern(&m.ir)?;
        m.item_handle(Attribute::new(&m.ir, AttributeKind::String(m.ir.name(bytes.get(count)?)), ty))
    }
    fn calico_const_aggregate(m, ty: Handle, members: List<Handle>, count: usize) -> Handle {
        let (ir, ty, members) = (&m.ir, m.ty(ty)?, m.all(members.get(count)?, Session::constant)?);
        let fits = (0..).zip(&members).all(|(index, member)| member_type(ir, ty, index) == Some(member.ty(ir)));
        ensure!(fits && member_count(ir, ty) == Some(count as u64), "these are not the members of `{}`", ty.display(ir));
        m.item_handle(Attribute::new(ir, AttributeKind::List(&members), ty).check_limits(ir)?)
    }
    fn calico_const_address(m, symbol: Text, offset: i64) -> Handle {
        m.item_handle(Address::new(m.ir.name(symbol.get()?), offset).to_constant(&m.ir, Ptr.intern(&m.ir)))
    }
}
