//! Atomic accesses. Those of two words call `libatomic`, because not every x86-64 processor has an instruction for them.

use smallvec::smallvec;

use super::super::encoder::{Alu, Size};
use super::super::machine::{Class, Inst, Val};
use super::forms::Form;
use super::integers::exact_size;
use super::lowering::{Lowered, Lowering, Parts};
use super::wide::number;
use crate::calico::ir::{
    AtomicOperation, AtomicUpdate, BinaryKind, CompareExchange, IntPredicate, Operator, Ordering, Store,
};

/// C's `memory_order_seq_cst`, as an argument.
const STRICTEST: (Form, &[Val]) = (Form::int(32), &[Val::Imm(5)]);
const DOUBLE_WORD: Form = Form::int(128);

impl Lowering<'_> {
    fn load_words_at_once(&mut self, bits: u32, pointer: Val) -> Parts {
        match exact_size(bits) {
            Some(size) => smallvec![self.load(Class::Int, size, pointer, 0, true)],
            None => self.call_library("__atomic_load_16", &[(Form::WORD, &[pointer]), STRICTEST], Some(DOUBLE_WORD)),
        }
    }

    pub(super) fn atomic_load(&mut self, form: Form, pointer: Val) -> Parts {
        let words = self.load_words_at_once(form.bits, pointer);
        self.parts_of(form, &words)
    }

    pub(super) fn atomic_store(&mut self, store: Store, ordering: Ordering) -> Lowered {
        let (form, pointer) = (self.form(store.value.ty(self.ir)), self.scalar(store.address.get(self.ir))?);
        let parts = self.item(store.value.get(self.ir))?;
        let words = self.words_of(form, &parts);
        match exact_size(form.bits) {
            Some(size) if ordering == Ordering::SeqCst => _ = self.exchange(false, size, pointer, words[0]),
            Some(size) => self.store(size, pointer, 0, words[0]),
            None => {
                _ = self.call_library(
                    "__atomic_store_16",
                    &[(Form::WORD, &[pointer]), (DOUBLE_WORD, &words), STRICTEST],
                    None,
                )
            }
        }
        Ok(())
    }

    fn exchange(&mut self, adds: bool, size: Size, pointer: Val, src: Val) -> Val {
        let address = self.address(pointer, 0);
        self.int_result(64, |dst| Inst::Exchange { adds, size, dst, address, src })
    }

    /// Gives what was there, and whether that was expected.
    fn exchange_if_equal(&mut self, bits: u32, pointer: Val, expected: &[Val], new: &[Val]) -> (Parts, Val) {
        let old = match exact_size(bits) {
            Some(size) => {
                let address = self.address(pointer, 0);
                smallvec![self.int_result(64, |dst| Inst::CompareExchange {
                    size,
                    dst,
                    address,
                    expected: expected[0],
                    new: new[0]
                })]
            }
            None => {
                let found = self.scratch();
                self.store_form(DOUBLE_WORD, found, 0, expected);
                let arguments =
                    [(Form::WORD, &[pointer][..]), (Form::WORD, &[found]), (DOUBLE_WORD, new), STRICTEST, STRICTEST];
                self.call_library("__atomic_compare_exchange_16", &arguments, None);
                self.load_form(DOUBLE_WORD, found, 0, false)
            }
        };
        let is_done = self.compare(IntPredicate::Eq, bits, &old, expected);
        (old, is_done)
    }

    pub(super) fn compare_exchange(&mut self, exchange: CompareExchange) -> Lowered<Parts> {
        let ir = self.ir;
        let pointer = self.scalar(exchange.address.get(ir))?;
        let (expected, new) = (self.item(exchange.expected.get(ir))?, self.item(exchange.new.get(ir))?);
        let (mut result, is_done) = self.exchange_if_equal(self.width(exchange.new.get(ir)), pointer, &expected, &new);
        result.push(is_done);
        Ok(result)
    }

    pub(super) fn atomic_update(&mut self, update: AtomicUpdate) -> Lowered<Parts> {
        let (ir, operation) = (self.ir, update.operation.get(self.ir));
        let (form, pointer) = (self.form(update.old.ty(ir)), self.scalar(update.address.get(ir))?);
        let value = self.item(update.value.get(ir))?;
        let old = match (operation, exact_size(form.bits)) {
            (AtomicOperation::Xchg | AtomicOperation::Add, Some(size)) => {
                let word = self.words_of(form, &value)[0];
                smallvec![self.exchange(operation == AtomicOperation::Add, size, pointer, word)]
            }
            (AtomicOperation::Sub, Some(size)) => {
                let negated = self.alu(Alu::Sub, Size::Qword, Val::Imm(0), value[0]);
                smallvec![self.exchange(true, size, pointer, negated)]
            }
            _ => self.update_until_undisturbed(operation, form, pointer, value),
        };
        Ok(self.parts_of(form, &old))
    }

    fn update_until_undisturbed(
        &mut self,
        operation: AtomicOperation,
        form: Form,
        pointer: Val,
        value: Parts,
    ) -> Parts {
        let [attempt, done] = [(); 2].map(|()| self.new_block());
        self.end(Inst::Jump, &[attempt]);
        self.begin(attempt);
        let expected = self.load_words_at_once(form.bits, pointer);
        let old = self.parts_of(form, &expected);
        let mut new = match operation.operator() {
            Some(Operator::Binary(kind)) => self.binary(kind, form, &old, &value),
            Some(Operator::Math(function)) if form.is_float => self.float_math(function, form.bits, &[old, value]),
            Some(Operator::Math(function)) => self.int_math(function, form.bits, form.bits, &[old, value]),
            None => value,
        };
        if operation == AtomicOperation::Nand {
            new = self.arithmetic(BinaryKind::Xor, form.bits, &new, &number(form.bits, -1));
        }
        let new = self.words_of(form, &new);
        let (old, is_done) = self.exchange_if_equal(form.bits, pointer, &expected, &new);
        self.end(Inst::Branch(self.truth(is_done)), &[done, attempt]);
        self.begin(done);
        old
    }
}
