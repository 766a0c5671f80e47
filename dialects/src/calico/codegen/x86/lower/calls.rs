//! The System V calling convention: parameters, calls and returns.

use irloom::{Attribute, Block, Item, Type};
use smallvec::SmallVec;

use super::super::encoder::{Alu, Gpr, Size, Xmm};
use super::super::machine::{Addr, Base, Class, Home, Inst, Reg, Span, Val};
use super::forms::Form;
use super::lowering::{Arguments, Lowered, Lowering, Parts};
use crate::calico::ir::{Call, Extension, FloatPredicate, Func, Layout, MathFunction, Passing, PassingMode};

const Q: Size = Size::Qword;
pub(crate) const INT_ARGUMENTS: [Gpr; 6] = [Gpr::Rdi, Gpr::Rsi, Gpr::Rdx, Gpr::Rcx, Gpr::R8, Gpr::R9];
/// Of the stack at a call, unless an argument asks for more.
const STACK_ALIGN: u64 = 16;
const FLOAT_ARGUMENTS: usize = 8;
const INT_RESULTS: [Gpr; 3] = [Gpr::Rax, Gpr::Rdx, Gpr::Rcx];
/// Floats come back in the first two SSE registers or on the x87's stack, and vectors in the first four.
const FLOAT_RESULTS: usize = 2;
const VECTOR_RESULTS: usize = 4;
/// Where a variadic function's record of its registers has the first SSE register.
const SAVED_FLOATS: usize = 8 * INT_ARGUMENTS.len();

type Inputs = SmallVec<[(Home, Val); 8]>;

/// Where a part of a result comes back.
#[derive(Clone, Copy)]
enum Outlet {
    Register(Home, Class),
    /// Both parts of an `f80`.
    X87,
}

type Outlets = SmallVec<[Outlet; 4]>;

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

    /// The place of each part. The words of an integer go together: all in registers, or all on the stack.
    #[inline]
    fn place(&mut self, form: Form) -> SmallVec<[Place; 2]> {
        let (class, mut places) = (form.class(), SmallVec::new());
        let count = if class == Class::Int { form.lane().part_count() } else { 1 };
        while places.len() < form.part_count() {
            if class != Class::Int && self.floats < FLOAT_ARGUMENTS {
                places.push(Place::Register(Home::Xmm(Xmm::ALL[self.floats])));
                self.floats += 1;
            } else if let Some(registers) =
                INT_ARGUMENTS.get(self.ints..self.ints + count).filter(|_| class == Class::Int && !form.is_float)
            {
                self.ints += count;
                places.extend(registers.iter().map(|&register| Place::Register(Home::Gpr(register))));
            } else {
                let size = 8 * count as u64 * u64::from(class.slot_count());
                let start = self.on_stack(size, size.min(16));
                places.extend((0..count as i64).map(|word| Place::Stack(start + 8 * word)));
            }
        }
        places
    }
}

/// `None` if the result comes back through memory.
fn outlets(forms: impl IntoIterator<Item = Form>) -> Option<Outlets> {
    let mut outlets = Outlets::new();
    let mut ints = INT_RESULTS.into_iter();
    let (mut floats, mut extended) = (0, 0);
    for form in forms {
        if form.lane() == Form::float(80) {
            extended += form.count as usize;
            outlets.extend((0..form.count).map(|_| Outlet::X87));
            continue;
        }
        for _ in 0..form.part_count() {
            let home = match form.class() {
                Class::Int => Home::Gpr(ints.next()?),
                class => {
                    let limit = if class == Class::Vector { VECTOR_RESULTS } else { FLOAT_RESULTS };
                    floats += 1;
                    Home::Xmm(*Xmm::ALL[..limit].get(floats - 1)?)
                }
            };
            outlets.push(Outlet::Register(home, form.class()));
        }
    }
    (extended <= FLOAT_RESULTS).then_some(outlets)
}

/// That of what fills a part's place on the stack.
fn whole(class: Class) -> Form {
    match class {
        Class::Int => Form::WORD,
        Class::Float => Form::float(64),
        Class::Vector => Form::float(128),
    }
}

fn area(base: Base) -> Val {
    Val::Addr(Addr::new(base, 0))
}

impl Lowering<'_> {
    fn outlets(&self, ty: Option<Type>) -> Lowered<Option<Outlets>> {
        Ok(match ty {
            None => Some(Outlets::new()),
            Some(ty) if self.word_size(ty).is_some() => {
                Some(smallvec::smallvec![Outlet::Register(Home::Gpr(INT_RESULTS[0]), Class::Int)])
            }
            Some(ty) => outlets(self.leaves(ty)?.iter().map(|leaf| leaf.form)),
        })
    }

    fn copied_layout(&self, passing: Option<&Passing>) -> Option<(u64, u64)> {
        let passing = passing.filter(|passing| passing.mode == PassingMode::Byval)?;
        let layout = Layout::of(self.ir, passing.pointee?);
        Some((layout.size, passing.align.map_or(layout.align, u64::from)))
    }

    fn receive(&mut self, home: Home, class: Class) -> Reg {
        let register = self.register(class);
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
        if self.outlets(signature.result)?.is_none() {
            used.ints = 1;
            self.signature.result_address = Some(Val::Reg(self.receive(Home::Gpr(INT_ARGUMENTS[0]), Class::Int)));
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
                let class = leaf.form.class();
                for place in used.place(leaf.form) {
                    parts.push(match place {
                        Place::Register(home) => Val::Reg(self.receive(home, class)),
                        Place::Stack(offset) => self.load_form(whole(class), area(Base::Incoming), offset, false)[0],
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
                let class = if offset < SAVED_FLOATS { Class::Int } else { Class::Vector };
                let argument = Val::Reg(self.receive(home, class));
                self.store_form(whole(class), saved, offset as i64, &[argument]);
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
                None => {
                    // The first `f80` ends up on top.
                    let mut rest = &parts[..];
                    for outlet in self.outlets(Some(ty))?.into_iter().flatten().rev() {
                        let own;
                        (rest, own) = rest.split_at(rest.len() - if matches!(outlet, Outlet::X87) { 2 } else { 1 });
                        match outlet {
                            Outlet::Register(home, _) => results.insert(0, (home, own[0])),
                            Outlet::X87 => self.x87_push(80, own),
                        }
                    }
                }
            }
        }
        results.extend(self.signature.result_address.map(|address| (Home::Gpr(Gpr::Rax), address)));
        let span = Span::append(&mut self.out.inputs, results);
        self.end(Inst::Return(span), &[]);
        Ok(())
    }

    fn call(&mut self, callee: Val, inputs: &[(Home, Val)], outlets: &[Outlet], vector_count: Option<u8>) -> Parts {
        let inputs = Span::append(&mut self.out.inputs, inputs.iter().copied());
        let start = self.out.outputs.len();
        for outlet in outlets {
            if let Outlet::Register(home, class) = *outlet {
                self.receive(home, class);
            }
        }
        let outputs = Span { start: start as u32, end: self.out.outputs.len() as u32 };
        self.out.has_calls = true;
        self.push(Inst::Call { callee, inputs, outputs, vector_count });
        let (mut parts, mut received) = (Parts::new(), outputs.range());
        for outlet in outlets {
            match outlet {
                Outlet::Register(..) => parts.extend(received.next().map(|index| Val::Reg(self.out.outputs[index].0))),
                Outlet::X87 => parts.extend(self.x87_pop(80)),
            }
        }
        parts
    }

    #[inline]
    fn pass(&mut self, form: Form, parts: &[Val], used: &mut Arguments, inputs: &mut Inputs) {
        for (place, &part) in used.place(form).into_iter().zip(parts) {
            match place {
                Place::Register(home) => inputs.push((home, part)),
                Place::Stack(offset) => self.store_form(whole(form.class()), area(Base::Outgoing), offset, &[part]),
            }
        }
        self.out.outgoing_size = self.out.outgoing_size.max(used.stack);
    }

    /// Calls a function of a few scalars.
    pub(super) fn call_library(&mut self, name: &str, arguments: &[(Form, &[Val])], result: Option<Form>) -> Parts {
        let mut used = Arguments::default();
        let mut inputs = Inputs::new();
        for &(form, parts) in arguments {
            self.pass(form, parts, &mut used, &mut inputs);
        }
        let symbol = self.library(name);
        let callee = self.symbol_address(symbol);
        self.call(callee, &inputs, &outlets(result).unwrap_or_default(), None)
    }

    /// Ends the block. The arguments that lie on the stack move to where this function's own were.
    fn tail_call(&mut self, call: Call, callee: Val, inputs: &[(Home, Val)], stack: u64) -> Lowered {
        irloom::ensure!(
            call.fixed.get(self.ir).is_none(),
            "cannot generate code for a `musttail` call of a variadic function"
        );
        irloom::ensure!(
            stack <= self.signature.fixed.stack,
            "a `musttail` call cannot pass more on the stack than its caller was given"
        );
        self.copy_bytes(area(Base::Incoming), area(Base::Outgoing), Val::Imm(stack as i64), false);
        let inputs = Span::append(&mut self.out.inputs, inputs.iter().copied());
        self.end(Inst::TailCall { callee, inputs }, &[]);
        Ok(())
    }

    /// Lowers the stack pointer to a multiple of `align`, and gives its old value.
    fn align_stack(&mut self, align: u64) -> Val {
        self.out.needs_frame_pointer = true;
        let top = self.int_result(64, |dst| Inst::StackSave { dst });
        let size = self.alu(Alu::And, Q, top, Val::Imm(align as i64 - 1));
        self.int_result(64, |dst| Inst::Allocate { dst, size });
        top
    }

    /// The name and the type, if it calls the C library's `sqrt` or `sqrtf`.
    fn square_root_call(&self, call: Call) -> Option<(&'static str, Form)> {
        let ir = self.ir;
        let ty = call.result.value(ir).map(|result| result.ty(ir)).filter(|ty| ty.is_float())?;
        let name = if ty == Type::F32 { "sqrtf" } else { "sqrt" };
        (call.calls_library(ir, &[name]) && call.arguments.iter(ir).map(|argument| argument.ty(ir)).eq([ty]))
            .then(|| (name, self.form(ty)))
    }

    /// The library is needed only to set `errno`, when the root is NaN.
    fn square_root(&mut self, call: Call, name: &str, form: Form) -> Lowered {
        let input = self.item(call.operand(self.ir, 1))?;
        let root = self.float_math(MathFunction::Sqrt, form.bits, std::slice::from_ref(&input));
        let is_nan = self.compare_floats(FloatPredicate::Uno, form.bits, &root, &root);
        let [faulty, done] = [(); 2].map(|()| self.new_block());
        self.end(Inst::Branch(self.truth(is_nan)), &[faulty, done]);
        self.begin(faulty);
        self.call_library(name, &[(form, &input)], Some(form));
        self.end(Inst::Jump, &[done]);
        self.begin(done);
        self.define(call.result(self.ir, 0), &root);
        Ok(())
    }

    pub(super) fn call_op(&mut self, call: Call) -> Lowered {
        let ir = self.ir;
        if self.selects
            && let Some((name, form)) = self.square_root_call(call)
        {
            return self.square_root(call, name, form);
        }
        let (passing, result) = (call.passing.get(ir), call.result.value(ir));
        let mut used = Arguments::default();
        let mut inputs = SmallVec::new();
        let is_tail = call.musttail.get(ir);
        let homes = self.outlets(result.map(|result| result.ty(ir)))?;
        let strictest = passing.iter().filter_map(|own| self.copied_layout(Some(own))).map(|(_, align)| align).max();
        let old_top = strictest.filter(|&align| align > STACK_ALIGN).map(|align| self.align_stack(align));
        let mut buffer = None;
        if let (None, Some(result)) = (&homes, result) {
            let own = self.signature.result_address.filter(|_| is_tail);
            let address = own.unwrap_or_else(|| self.local(Layout::of(ir, result.ty(ir)).size, 16));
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
            let ty = argument.ty(ir);
            // Most arguments are this simple.
            if extension.is_none() && used.ints < INT_ARGUMENTS.len() && self.word_size(ty).is_some() {
                inputs.push((Home::Gpr(INT_ARGUMENTS[used.ints]), self.scalar(argument)?));
                used.ints += 1;
                continue;
            }
            let parts = self.widened(argument, extension)?;
            let mut rest = &parts[..];
            for leaf in self.leaves(ty)? {
                let own;
                (own, rest) = rest.split_at(leaf.form.part_count());
                self.pass(leaf.form, own, &mut used, &mut inputs);
            }
        }
        self.out.outgoing_size = self.out.outgoing_size.max(used.stack);
        let callee = self.scalar(call.callee.get(ir))?;
        if is_tail {
            return self.tail_call(call, callee, &inputs, used.stack);
        }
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
