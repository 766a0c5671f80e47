//! The System V calling convention: parameters, calls and returns.

use irloom::{Attribute, Block, Item, Type};
use smallvec::SmallVec;

use super::super::encoder::{Alu, Gpr, Size, Xmm};
use super::super::machine::{Addr, Base, Home, Inst, Reg, Span, Val};
use super::lowering::{Arguments, Lowered, Lowering, Parts};
use crate::calico::ir::{Call, Extension, Func, Layout, Passing, PassingMode};

const Q: Size = Size::Qword;
const INT_ARGUMENTS: [Gpr; 6] = [Gpr::Rdi, Gpr::Rsi, Gpr::Rdx, Gpr::Rcx, Gpr::R8, Gpr::R9];
/// Of the stack at a call, unless an argument asks for more.
const STACK_ALIGN: u64 = 16;
const FLOAT_ARGUMENTS: usize = 8;
const INT_RESULTS: [Gpr; 3] = [Gpr::Rax, Gpr::Rdx, Gpr::Rcx];
const FLOAT_RESULTS: [Xmm; 2] = [Xmm::Xmm0, Xmm::Xmm1];
/// Where a variadic function's record of its registers has the first SSE register.
const SAVED_FLOATS: usize = 8 * INT_ARGUMENTS.len();

enum Place {
    Register(Home),
    Stack(i64),
}

impl Arguments {
    fn on_stack(&mut self, size: u64, align: u64) -> i64 {
        let offset = self.stack.next_multiple_of(align.max(8));
        self.stack = offset + size.next_multiple_of(8);
        offset as i64
    }

    /// The words of an integer go together: all in registers, or all on the stack.
    fn place(&mut self, is_float: bool, count: usize) -> SmallVec<[Place; 2]> {
        if is_float && self.floats < FLOAT_ARGUMENTS {
            self.floats += 1;
            smallvec::smallvec![Place::Register(Home::Xmm(Xmm::ALL[self.floats - 1]))]
        } else if let Some(registers) = INT_ARGUMENTS.get(self.ints..self.ints + count).filter(|_| !is_float) {
            self.ints += count;
            registers.iter().map(|&register| Place::Register(Home::Gpr(register))).collect()
        } else {
            let start = self.on_stack(8 * count as u64, if count > 1 { 16 } else { 8 });
            (0..count as i64).map(|word| Place::Stack(start + 8 * word)).collect()
        }
    }
}

fn area(base: Base) -> Val {
    Val::Addr(Addr::new(base, 0))
}

impl Lowering<'_> {
    /// `None` if the result comes back through memory.
    fn result_homes(&self, ty: Option<Type>) -> Lowered<Option<SmallVec<[Home; 4]>>> {
        let mut ints = INT_RESULTS.into_iter().map(Home::Gpr);
        let mut floats = FLOAT_RESULTS.into_iter().map(Home::Xmm);
        let classes = ty.map(|ty| self.classes(ty)).transpose()?.unwrap_or_default();
        Ok(classes.into_iter().map(|is_float| if is_float { floats.next() } else { ints.next() }).collect())
    }

    fn copied_layout(&self, passing: Option<&Passing>) -> Option<(u64, u64)> {
        let passing = passing.filter(|passing| passing.mode == PassingMode::Byval)?;
        let layout = Layout::of(self.ir, passing.pointee?);
        Some((layout.size, passing.align.map_or(layout.align, u64::from)))
    }

    fn receive(&mut self, home: Home) -> Reg {
        let register = self.register(matches!(home, Home::Xmm(_)));
        self.out.outputs.push((register, home));
        register
    }

    pub(super) fn enter(&mut self, function: Func, entry: Block) -> Lowered {
        let ir = self.ir;
        let signature = function.function_type(ir).ok_or("its signature must be a `!calico.fn`")?;
        let passing = function.passing.get(ir);
        let mut used = Arguments::default();
        let position = self.out.insts.len();
        self.push(Inst::Nop);
        self.signature.extension = function.extension.get(ir);
        self.signature.returns_zero = signature.result.is_none() && function.name.get(ir).bytes(ir) == b"main";
        if self.result_homes(signature.result)?.is_none() {
            used.ints = 1;
            self.signature.result_address = Some(Val::Reg(self.receive(Home::Gpr(INT_ARGUMENTS[0]))));
        }
        for (index, parameter) in (0..).zip(entry.arguments(ir)) {
            let own = passing.iter().find(|passing| passing.index == index);
            let mut parts = Parts::new();
            if let Some((size, align)) = self.copied_layout(own) {
                let address = self.offset_by(area(Base::Incoming), used.on_stack(size, align));
                self.define(parameter, &[address]);
                continue;
            }
            for leaf in self.leaves(parameter.ty(ir))? {
                for place in used.place(leaf.is_float, leaf.part_count()) {
                    parts.push(match place {
                        Place::Register(home) => Val::Reg(self.receive(home)),
                        Place::Stack(offset) => self.load(leaf.is_float, Q, area(Base::Incoming), offset, false),
                    });
                }
            }
            if own.is_some_and(|own| own.mode == PassingMode::Sret) && signature.result.is_none() {
                self.signature.result_address = Some(parts[0]);
            }
            self.define(parameter, &parts);
        }
        self.signature.fixed = used;
        if signature.variadic {
            let saved = self.local((SAVED_FLOATS + 16 * FLOAT_ARGUMENTS) as u64, 16);
            let ints = (used.ints..INT_ARGUMENTS.len()).map(|at| (8 * at, Home::Gpr(INT_ARGUMENTS[at])));
            let floats = (used.floats..FLOAT_ARGUMENTS).map(|at| (SAVED_FLOATS + 16 * at, Home::Xmm(Xmm::ALL[at])));
            for (offset, home) in ints.chain(floats) {
                let argument = Val::Reg(self.receive(home));
                self.store(Q, saved, offset as i64, argument);
            }
            self.signature.saved_registers = Some(saved);
        }
        self.out.insts[position] = Inst::Enter(Span { start: 0, end: self.out.outputs.len() as u32 });
        Ok(())
    }

    pub(super) fn start_variadic(&mut self, list: Item) -> Lowered {
        let saved = self.signature.saved_registers.ok_or("its function must be variadic")?;
        let list = self.scalar(list)?;
        let fixed = self.signature.fixed;
        let overflow = self.offset_by(area(Base::Incoming), fixed.stack as i64);
        self.store(Size::Dword, list, 0, Val::Imm(8 * fixed.ints as i64));
        self.store(Size::Dword, list, 4, Val::Imm((SAVED_FLOATS + 16 * fixed.floats) as i64));
        self.store(Q, list, 8, overflow);
        self.store(Q, list, 16, saved);
        Ok(())
    }

    /// C also expects a `bool` to be 0 or 1, whatever the attributes say.
    fn widened(&mut self, item: Item, extension: Option<Extension>) -> Lowered<Parts> {
        let mut parts = self.item(item)?;
        let bits = self.width(item);
        if bits < 64 && (extension.is_some() || bits == 1) {
            let size = super::integers::working_size(bits);
            parts[0] = self.extend(extension == Some(Extension::Signext), bits, size, parts[0]);
        }
        Ok(parts)
    }

    pub(super) fn leave(&mut self, value: Option<Item>) -> Lowered {
        let mut results = SmallVec::<[(Home, Val); 2]>::new();
        let returns_zero = self.signature.returns_zero && self.signature.result_address.is_none();
        if let Some(value) = value.or_else(|| returns_zero.then(|| Attribute::int(self.ir, 0, Type::I32).into())) {
            let ty = value.ty(self.ir);
            let parts = self.widened(value, self.signature.extension)?;
            match self.signature.result_address {
                Some(address) => self.store_value(ty, address, &parts)?,
                None => results.extend(self.result_homes(Some(ty))?.into_iter().flatten().zip(parts)),
            }
        }
        results.extend(self.signature.result_address.map(|address| (Home::Gpr(Gpr::Rax), address)));
        let span = Span::append(&mut self.out.inputs, results);
        self.end(Inst::Return(span), &[]);
        Ok(())
    }

    fn call(&mut self, callee: Val, inputs: &[(Home, Val)], results: &[Home], vector_count: Option<u8>) -> Parts {
        let inputs = Span::append(&mut self.out.inputs, inputs.iter().copied());
        let start = self.out.outputs.len();
        let parts = results.iter().map(|&home| Val::Reg(self.receive(home))).collect();
        let outputs = Span { start: start as u32, end: self.out.outputs.len() as u32 };
        self.out.has_calls = true;
        self.push(Inst::Call { callee, inputs, outputs, vector_count });
        parts
    }

    fn pass(&mut self, place: Place, part: Val, inputs: &mut SmallVec<[(Home, Val); 8]>) {
        match place {
            Place::Register(home) => inputs.push((home, part)),
            Place::Stack(offset) => self.store(Q, area(Base::Outgoing), offset, part),
        }
    }

    /// Calls a function of a few scalars, each marked if it is a float.
    pub(super) fn call_library(&mut self, symbol: u32, arguments: &[(bool, Val)], gives_float: bool) -> Val {
        let mut used = Arguments::default();
        let mut inputs = SmallVec::new();
        for &(is_float, argument) in arguments {
            for place in used.place(is_float, 1) {
                self.pass(place, argument, &mut inputs);
            }
        }
        let result = if gives_float { Home::Xmm(Xmm::Xmm0) } else { Home::Gpr(Gpr::Rax) };
        self.call(self.symbol_address(symbol), &inputs, &[result], None)[0]
    }

    /// Lowers the stack pointer to a multiple of `align`, and gives its old value.
    fn align_stack(&mut self, align: u64) -> Val {
        self.out.moves_stack = true;
        let top = self.int_result(64, |dst| Inst::StackSave { dst });
        let size = self.alu(Alu::And, Q, top, Val::Imm(align as i64 - 1));
        self.int_result(64, |dst| Inst::Allocate { dst, size });
        top
    }

    pub(super) fn call_op(&mut self, call: Call) -> Lowered {
        let ir = self.ir;
        let (passing, result) = (call.passing.get(ir), call.result.value(ir));
        let mut used = Arguments::default();
        let mut inputs = SmallVec::new();
        let homes = self.result_homes(result.map(|result| result.ty(ir)))?;
        let strictest = passing.iter().filter_map(|own| self.copied_layout(Some(own))).map(|(_, align)| align).max();
        let old_top = strictest.filter(|&align| align > STACK_ALIGN).map(|align| self.align_stack(align));
        let mut buffer = None;
        if let (None, Some(result)) = (&homes, result) {
            let address = self.local(Layout::of(ir, result.ty(ir)).size, 16);
            inputs.push((Home::Gpr(INT_ARGUMENTS[0]), address));
            used.ints = 1;
            buffer = Some(address);
        }
        for (index, argument) in (0..).zip(call.arguments.iter(ir)) {
            let own = passing.iter().find(|passing| passing.index == index);
            if let Some((size, align)) = self.copied_layout(own) {
                let copy = self.offset_by(area(Base::Outgoing), used.on_stack(size, align));
                let original = self.scalar(argument)?;
                self.copy_bytes(copy, original, Val::Imm(size as i64), false);
                continue;
            }
            let extension = own.and_then(|own| match own.mode {
                PassingMode::Signext => Some(Extension::Signext),
                PassingMode::Zeroext => Some(Extension::Zeroext),
                _ => None,
            });
            let mut parts = self.widened(argument, extension)?.into_iter();
            for leaf in self.leaves(argument.ty(ir))? {
                for (place, part) in used.place(leaf.is_float, leaf.part_count()).into_iter().zip(&mut parts) {
                    self.pass(place, part, &mut inputs);
                }
            }
        }
        self.out.outgoing_size = self.out.outgoing_size.max(used.stack);
        let callee = self.scalar(call.callee.get(ir))?;
        self.out.calls_returns_twice |= call.returns_twice.get(ir)
            || matches!(callee, Val::Addr(Addr { base: Base::Symbol(symbol), .. })
                | Val::Mem(Addr { base: Base::TableEntry(symbol), .. }) if self.symbols.list[symbol as usize].returns_twice);
        let vector_count = call.fixed.get(ir).map(|_| used.floats as u8);
        let mut parts = self.call(callee, &inputs, &homes.unwrap_or_default(), vector_count);
        if let Some(src) = old_top {
            self.push(Inst::StackRestore { src });
        }
        if let Some(result) = result {
            if let Some(buffer) = buffer {
                parts = self.load_value(result.ty(ir), buffer, false)?;
            }
            self.define(result, &parts);
        }
        Ok(())
    }
}
