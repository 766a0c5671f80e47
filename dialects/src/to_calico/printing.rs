//! `vector.print` and the functions that print, all on top of `printf`, so that an object needs only the C library.

use irloom::prelude::*;

use super::lowering::Lowering;
use super::types::{Descriptor, number_type};
use crate::calico::{Array, CastKind, FunctionType, IntPredicate, Linkage};
use crate::standard::running::{LibraryFunction, Notation};
use crate::standard::scalar::Format;
use crate::standard::vector::Print;

impl Lowering<'_> {
    fn printf(&self, format: &str, arguments: &[Item]) {
        self.emit.call_c("printf", &[&[self.emit.string(format)], arguments].concat(), Some(1), Some(Type::I32));
    }

    /// `after` holds no `%`.
    fn print_number(&self, number: Item, format: Format, notation: Notation, after: &str) {
        let emit = self.emit;
        let (conversion, argument) = match notation {
            Notation::Signed => ("%ld", emit.cast(CastKind::SExt, number, Type::I64)),
            Notation::Unsigned => ("%lu", emit.cast(CastKind::ZExt, number, Type::I64)),
            Notation::Character => ("%c", emit.cast(CastKind::ZExt, number, Type::I32)),
            Notation::Float => ("%g", emit.cast(CastKind::FpExt, emit.widen(number, format), Type::F64)),
        };
        self.printf(&[conversion, after].concat(), &[argument]);
    }

    pub(super) fn print(&self, op: Print) -> Result<(), Diagnostic> {
        let (ir, punctuation) = (self.ir, op.punctuation.get(self.ir).text());
        if let Some(source) = op.source.get(ir) {
            let (notation, format) = (Notation::of(ir, source.ty(ir))?, self.format(source.ty(ir))?);
            self.print_number(self.part(source), format, notation, punctuation);
        } else {
            let text = op.string.get(ir).map_or(punctuation.as_bytes(), |string| string.bytes(ir));
            self.printf("%s", &[self.emit.string(text)]);
        }
        Ok(())
    }

    /// Writes the body of a function that has been begun.
    pub(super) fn library_function(
        &self,
        function: LibraryFunction,
        name: Name,
        inputs: &[Type],
        parameters: &[Item],
    ) -> Result<(), Diagnostic> {
        match function {
            LibraryFunction::PrintPunctuation(punctuation) => self.printf(punctuation.text(), &[]),
            LibraryFunction::PrintNumber(notation) => {
                self.print_number(parameters[0], self.format(inputs[0])?, notation, "")
            }
            LibraryFunction::PrintMemRef { title, elements } => {
                return self.print_memref(name, inputs[0], parameters, title, elements);
            }
        }
        self.emit.leave(None);
        Ok(())
    }

    fn print_memref(
        &self,
        name: Name,
        ty: Type,
        parts: &[Item],
        title: &str,
        elements: Option<Notation>,
    ) -> Result<(), Diagnostic> {
        let (emit, Descriptor { rank, data, geometry, .. }) = (self.emit, self.descriptor_of(ty, parts));
        self.printf(&format!("{title} base@ = %p rank = %ld offset = %ld"), &[data, rank, geometry.offset]);
        let [sizes, strides] = [("sizes", &geometry.sizes), ("strides", &geometry.strides)].map(|(word, numbers)| {
            let list = emit.slot(Array::new(numbers.len() as u64 + 1, Type::I64).intern(self.ir));
            self.store_parts(numbers, list);
            self.printf(&format!(" {word} = ["), &[]);
            let open = emit.open_count(rank);
            let separator = emit.select(emit.is(open.counter, IntPredicate::Eq, 0), emit.string(""), emit.string(", "));
            self.printf("%s%ld", &[separator, emit.load(emit.step_from(list, open.counter, 8), Type::I64)]);
            emit.close_loop(open, &[]);
            self.printf("]", &[]);
            list
        });
        let Some(notation) = elements else {
            self.printf("\n", &[]);
            emit.leave(None);
            return Ok(());
        };
        let (rows, size) = (self.ir.name(format!("{}.rows", name.text(self.ir))), self.element_size(ty)?);
        // The one element of rank 0 has brackets too.
        let is_scalar = emit.is(rank, IntPredicate::Eq, 0);
        let if_scalar = |text: &str| emit.select(is_scalar, emit.string(text), emit.string(""));
        self.printf(" data = \n%s", &[if_scalar("[")]);
        let arguments = [emit.step_from(data, geometry.offset, size), sizes, strides, emit.word(0), rank];
        emit.call(emit.address_of(rows), &arguments, None, None);
        self.printf("%s\n", &[if_scalar("]")]);
        emit.leave(None);
        self.define_rows(rows, self.format(ty.element(self.ir))?, size, notation);
        Ok(())
    }

    /// Defines the function that prints the elements from one dimension on, by calling itself for the next.
    fn define_rows(&self, name: Name, format: Format, size: i64, notation: Notation) {
        let (emit, pointer) = (self.emit, self.emit.pointer);
        let signature = FunctionType::new([pointer, pointer, pointer, Type::I64, Type::I64], None);
        let parameters = emit.begin_function(name, &signature, Linkage::Internal);
        let [data, sizes, strides, dimension, rank] = std::array::from_fn(|index| parameters[index]);
        let (element, row) = (emit.block(&[]), emit.block(&[]));
        emit.branch(emit.compare(IntPredicate::Eq, dimension, rank), element, row);
        emit.enter(element);
        self.print_number(emit.load(data, number_type(format)), format, notation, "");
        emit.leave(None);

        emit.enter(row);
        let [count, stride] = [sizes, strides].map(|list| emit.load(emit.step_from(list, dimension, 8), Type::I64));
        let inner = emit.add(dimension, emit.word(1));
        let line_end = emit.select(emit.compare(IntPredicate::Eq, inner, rank), emit.string(""), emit.string("\n"));
        self.printf("[", &[]);
        let open = emit.open_count(count);
        emit.when(emit.is(open.counter, IntPredicate::Ne, 0), &[], || {
            self.printf(", %s%*s", &[line_end, emit.cast(CastKind::Trunc, inner, Type::I32), emit.string("")]);
            Vec::new()
        });
        let first = emit.step_from(data, emit.multiply(open.counter, stride), size);
        emit.call(emit.address_of(name), &[first, sizes, strides, inner, rank], None, None);
        emit.close_loop(open, &[]);
        self.printf("]", &[]);
        emit.leave(None);
    }
}
