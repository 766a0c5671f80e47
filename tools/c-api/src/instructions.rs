//! Every instruction. Each is checked as it is added, and left out if it is faulty.

use irloom::prelude::*;
use irloom_dialects::calico::*;

use crate::arguments::alignment;
use crate::arguments::{List, Text};
use crate::module::{Entity, Handle, Outcome, Session};

impl Session {
    fn open_block(&self) -> Outcome<Block> {
        let block = self.position.ok_or("no block is being filled; call `calico_position`")?;
        ensure!(block.terminator(&self.ir).is_none(), "the block already ends with a terminator");
        Ok(block)
    }

    fn vector(&self, item: Item) -> Outcome<Vector> {
        let ty = item.ty(&self.ir);
        Ok(lanes(&self.ir, ty).ok_or_else(|| format!("`{}` is not a vector type", ty.display(&self.ir)))?)
    }

    fn append<T: Operation>(&mut self, build: impl FnOnce(&mut Builder<'_>) -> T) -> Outcome<Op> {
        let block = self.open_block()?;
        Ok(*Builder::at_end(&mut self.ir, block).set_location(self.location).checked(build)?)
    }

    fn value<T: Operation>(&mut self, build: impl FnOnce(&mut Builder<'_>) -> T) -> Outcome<Handle> {
        let op = self.append(build)?;
        self.item_handle(op.result(&self.ir, 0))
    }

    fn effect<T: Operation>(&mut self, build: impl FnOnce(&mut Builder<'_>) -> T) -> Outcome<Handle> {
        let op = self.append(build)?;
        self.handle(Entity::Op(op))
    }

    fn items<const N: usize>(&self, handles: [Handle; N]) -> Outcome<[Item; N]> {
        let items = self.all(&handles, Self::item)?;
        Ok(std::array::from_fn(|index| items[index]))
    }
}

/// Builds the one of these ops that has the given name.
macro_rules! by_name {
    ($m:ident, $name:ident, $kind:ident, $first:ident, $second:ident: $($op:ident)*) => {
        match $name.get()? {
            $(name if name == $kind::$op.name() => $m.value(|b| $op::build(b, $first, $second)),)*
            other => Err(format!("`{other}` is not one of: {}", [$($kind::$op.name()),*].join(", ")).into()),
        }
    };
}

exports! {
    fn calico_binary(m, name: Text, lhs: Handle, rhs: Handle) -> Handle {
        let [lhs, rhs] = m.items([lhs, rhs])?;
        by_name!(m, name, BinaryKind, lhs, rhs: Add Sub Mul SDiv UDiv SRem URem And Or Xor Shl LShr AShr FAdd FSub FMul FDiv FRem)
    }
    fn calico_cast(m, name: Text, input: Handle, ty: Handle) -> Handle {
        let (input, ty) = (m.item(input)?, m.ty(ty)?);
        by_name!(m, name, CastKind, input, ty: Trunc ZExt SExt FpTrunc FpExt FpToSi FpToUi SiToFp UiToFp PtrToInt IntToPtr Bitcast)
    }
    fn calico_fneg(m, input: Handle) -> Handle {
        let input = m.item(input)?;
        m.value(|b| FNeg::build(b, input))
    }
    fn calico_freeze(m, input: Handle) -> Handle {
        let input = m.item(input)?;
        m.value(|b| Freeze::build(b, input))
    }
    fn calico_icmp(m, predicate: Text, lhs: Handle, rhs: Handle) -> Handle {
        let (predicate, [lhs, rhs]) = (predicate.keyword::<IntPredicate>(&m.ir)?, m.items([lhs, rhs])?);
        m.value(|b| ICmp::build(b, predicate, lhs, rhs))
    }
    fn calico_fcmp(m, predicate: Text, lhs: Handle, rhs: Handle) -> Handle {
        let (predicate, [lhs, rhs]) = (predicate.keyword::<FloatPredicate>(&m.ir)?, m.items([lhs, rhs])?);
        m.value(|b| FCmp::build(b, predicate, lhs, rhs))
    }
    fn calico_select(m, condition: Handle, if_true: Handle, if_false: Handle) -> Handle {
        let [condition, if_true, if_false] = m.items([condition, if_true, if_false])?;
        match lanes(&m.ir, condition.ty(&m.ir)) {
            Some(_) => m.value(|b| Blend::build(b, condition, if_true, if_false)),
            None => m.value(|b| Select::build(b, condition, if_true, if_false)),
        }
    }
    fn calico_math(m, function: Text, ty: Handle, inputs: List<Handle>, count: usize) -> Handle {
        let (function, ty) = (function.keyword::<MathFunction>(&m.ir)?, m.ty(ty)?);
        let inputs = m.all(inputs.get(count)?, Session::item)?;
        ensure!(count == function.arity(), "`{}` takes {} operands", function.name(), function.arity());
        m.value(|b| Math::build(b, function, inputs, ty))
    }
    fn calico_extract(m, aggregate: Handle, index: u64) -> Handle {
        let aggregate = m.item(aggregate)?;
        let ty = aggregate.ty(&m.ir);
        ensure!(member_type(&m.ir, ty, index).is_some(), "`{}` has no member {index}", ty.display(&m.ir));
        m.value(|b| ExtractValue::build(b, aggregate, index))
    }
    fn calico_insert(m, aggregate: Handle, index: u64, member: Handle) -> Handle {
        let [aggregate, member] = m.items([aggregate, member])?;
        m.value(|b| InsertValue::build(b, aggregate, index, member))
    }
    fn calico_shuffle(m, first: Handle, second: Handle, picks: List<i64>, count: usize) -> Handle {
        let ([first, second], picks) = (m.items([first, second])?, picks.get(count)?);
        m.vector(first)?;
        ensure!((1..=MAX_LANES as usize).contains(&count), "a vector has 1 to {MAX_LANES} lanes");
        m.value(|b| Shuffle::builder(b, first, second).picks(picks.to_vec()).build())
    }
    fn calico_reduce(m, name: Text, vector: Handle) -> Handle {
        let (name, vector) = (name.get()?, m.item(vector)?);
        let operator = Operator::reducing(&m.ir, name).ok_or_else(|| format!("a vector cannot be reduced by `{name}`"))?;
        let element = m.vector(vector)?.element;
        ensure!(operator.applies_to(&m.ir, element), "`{name}` does not apply to `{}`", element.display(&m.ir));
        let block = m.open_block()?;
        let mut b = Builder::at_end(&mut m.ir, block);
        let b = b.set_location(m.location);
        let result = if element.int_width().is_some() { operator.reduce(b, vector) } else { operator.reduce_in_order(b, None, vector) };
        m.item_handle(result)
    }
    fn calico_opaque(m, input: Handle) -> Handle {
        let input = m.item(input)?;
        m.value(|b| Opaque::build(b, input))
    }

    fn calico_atomicrmw(m, operation: Text, address: Handle, value: Handle, ordering: Text) -> Handle {
        let (operation, ordering) = (operation.keyword::<AtomicOperation>(&m.ir)?, ordering.keyword::<Ordering>(&m.ir)?);
        let [address, value] = m.items([address, value])?;
        m.value(|b| AtomicUpdate::build(b, operation, ordering, address, value))
    }
    fn calico_cmpxchg(m, address: Handle, expected: Handle, desired: Handle, ordering: Text, failure: Text) -> Handle {
        let (ordering, failure) = (ordering.keyword::<Ordering>(&m.ir)?, failure.keyword::<Ordering>(&m.ir)?);
        let [address, expected, desired] = m.items([address, expected, desired])?;
        m.value(|b| CompareExchange::build(b, ordering, failure, address, expected, desired))
    }
    fn calico_fence(m, ordering: Text, is_single_thread: bool) -> Handle {
        let ordering = ordering.keyword::<Ordering>(&m.ir)?;
        m.effect(|b| Fence::builder(b, ordering).single_thread(is_single_thread).build())
    }
    fn calico_frameaddress(m, depth: u32) -> Handle { m.value(|b| FrameAddress::build(b, depth)) }
    fn calico_returnaddress(m, depth: u32) -> Handle { m.value(|b| ReturnAddress::build(b, depth)) }
    fn calico_rounding_mode(m) -> Handle { m.value(RoundingMode::build) }
    fn calico_setjmp(m, buffer: Handle) -> Handle {
        let buffer = m.item(buffer)?;
        m.value(|b| SetJump::build(b, buffer))
    }
    fn calico_longjmp(m, buffer: Handle) -> Handle {
        let buffer = m.item(buffer)?;
        m.effect(|b| LongJump::build(b, buffer))
    }

    fn calico_alloca(m, ty: Handle, count: Handle, align: u32) -> Handle {
        let (ty, count) = (m.ty(ty)?, m.optional(count, Session::item)?);
        m.value(|b| Alloca::builder(b, ty).maybe_count(count).maybe_align(alignment(align)).build())
    }
    fn calico_load(m, ty: Handle, address: Handle, align: u32, is_volatile: bool, ordering: Text) -> Handle {
        let (ty, address, atomic) = (m.ty(ty)?, m.item(address)?, ordering.optional_keyword::<Ordering>(&m.ir)?);
        m.value(|b| Load::builder(b, address, ty).maybe_align(alignment(align)).volatile(is_volatile).maybe_atomic(atomic).build())
    }
    fn calico_store(m, value: Handle, address: Handle, align: u32, is_volatile: bool, ordering: Text) -> Handle {
        let ([value, address], atomic) = (m.items([value, address])?, ordering.optional_keyword::<Ordering>(&m.ir)?);
        m.effect(|b| Store::builder(b, value, address).maybe_align(alignment(align)).volatile(is_volatile).maybe_atomic(atomic).build())
    }
    fn calico_gep(m, base: Handle, indices: List<Handle>, scales: List<i64>, count: usize, offset: i64) -> Handle {
        let (base, indices, scales) = (m.item(base)?, m.all(indices.get(count)?, Session::item)?, scales.get(count)?);
        m.value(|b| Gep::builder(b, base).indices(indices).scales(scales.to_vec()).offset(offset).build())
    }
    fn calico_memcpy(m, destination: Handle, source: Handle, length: Handle, is_volatile: bool) -> Handle {
        let [destination, source, length] = m.items([destination, source, length])?;
        m.effect(|b| MemCopy::builder(b, destination, source, length).volatile(is_volatile).build())
    }
    fn calico_memmove(m, destination: Handle, source: Handle, length: Handle, is_volatile: bool) -> Handle {
        let [destination, source, length] = m.items([destination, source, length])?;
        m.effect(|b| MemMove::builder(b, destination, source, length).volatile(is_volatile).build())
    }
    fn calico_memset(m, destination: Handle, byte: Handle, length: Handle, is_volatile: bool) -> Handle {
        let [destination, byte, length] = m.items([destination, byte, length])?;
        m.effect(|b| MemSet::builder(b, destination, byte, length).volatile(is_volatile).build())
    }
    fn calico_stacksave(m) -> Handle { m.value(StackSave::build) }
    fn calico_stackrestore(m, top: Handle) -> Handle {
        let top = m.item(top)?;
        m.effect(|b| StackRestore::build(b, top))
    }
    fn calico_va_start(m, list: Handle) -> Handle {
        let list = m.item(list)?;
        m.effect(|b| VaStart::build(b, list))
    }
    fn calico_va_copy(m, destination: Handle, source: Handle) -> Handle {
        let [destination, source] = m.items([destination, source])?;
        m.effect(|b| VaCopy::build(b, destination, source))
    }
    fn calico_va_end(m, list: Handle) -> Handle {
        let list = m.item(list)?;
        m.effect(|b| VaEnd::build(b, list))
    }

    fn calico_call(m, signature: Handle, callee: Handle, arguments: List<Handle>, count: usize) -> Handle {
        let (ty, callee, arguments) = (m.ty(signature)?, m.item(callee)?, m.all(arguments.get(count)?, Session::item)?);
        let FunctionType { parameters, variadic, result, .. } = ty.get(&m.ir).ok_or("a call needs a function type")?;
        let types: Vec<Type> = arguments.iter().map(|argument| argument.ty(&m.ir)).collect();
        let fits = types.starts_with(parameters) && (*variadic || count == parameters.len());
        ensure!(fits, "the arguments do not suit `{}`", ty.display(&m.ir));
        let (fixed, result) = (variadic.then_some(parameters.len() as u32), *result);
        m.effect(|b| Call::builder(b, callee).arguments(arguments).maybe_fixed(fixed).maybe_result(result).build())
    }
    fn calico_phi(m, ty: Handle) -> Handle {
        let (ty, block) = (m.value_type(ty)?, m.position.ok_or("no block is being filled; call `calico_position`")?);
        let point = block.after_phis(&m.ir);
        let phi = Phi::builder(&mut Builder::new(&mut m.ir, point), ty).build();
        m.item_handle(phi.result.value(&m.ir))
    }
    fn calico_phi_add(m, phi: Handle, value: Handle, predecessor: Handle) -> bool {
        let ([phi, value], predecessor, ir) = (m.items([phi, value])?, m.block(predecessor)?, &mut m.ir);
        let phi = phi.defined_by::<Phi>(ir).ok_or("the value is not a phi")?;
        let (wanted, given) = (phi.result.ty(ir), value.ty(ir));
        ensure!(wanted == given, "the phi is `{}`, but the value is `{}`", wanted.display(ir), given.display(ir));
        phi.incoming.push(ir, value, predecessor);
        Ok(true)
    }
    fn calico_br(m, target: Handle) -> Handle {
        let target = m.block(target)?;
        m.effect(|b| Branch::build(b, target))
    }
    fn calico_cond_br(m, condition: Handle, if_true: Handle, if_false: Handle) -> Handle {
        let (condition, if_true, if_false) = (m.item(condition)?, m.block(if_true)?, m.block(if_false)?);
        m.effect(|b| CondBranch::build(b, condition, if_true, if_false))
    }
    fn calico_switch(m, value: Handle, otherwise: Handle, cases: List<Handle>, targets: List<Handle>, count: usize) -> Handle {
        let (value, otherwise) = (m.item(value)?, m.block(otherwise)?);
        let (cases, targets) = (m.all(cases.get(count)?, Session::item)?, m.all(targets.get(count)?, Session::block)?);
        m.effect(|b| Switch::builder(b, value, otherwise, targets).cases(cases).build())
    }
    fn calico_indirect_br(m, address: Handle, targets: List<Handle>, count: usize) -> Handle {
        let (address, targets) = (m.item(address)?, m.all(targets.get(count)?, Session::block)?);
        m.effect(|b| IndirectBranch::build(b, address, targets))
    }
    fn calico_ret(m, value: Handle) -> Handle {
        let value = m.optional(value, Session::item)?;
        m.effect(|b| Return::builder(b).maybe_value(value).build())
    }
    fn calico_unreachable(m) -> Handle { m.effect(Unreachable::build) }
    fn calico_trap(m) -> Handle { m.effect(Trap::build) }
}
