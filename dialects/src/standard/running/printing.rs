//! What the interpreter prints, in the form that `mlir-runner` has.

use std::io::{self, Write};

use irloom::prelude::*;

use super::super::func::Func;
use super::super::scalar::{Format, Scalar};
use super::super::vector::Print;
use super::buffer::View;
use super::datum::Datum;
use super::library::{LibraryFunction, Notation};
use super::machine::Machine;

/// The digits that C's `%g` shows.
const DIGITS: i32 = 6;

pub(super) fn unwritable(fault: io::Error) -> Diagnostic {
    format!("cannot write what the program prints: {fault}").into()
}

/// The digits and the exponent of C's `%.Ne`. A float that is not finite has no exponent.
fn scientific(value: f64, decimals: usize) -> (String, Option<i32>) {
    let text = format!("{value:.decimals$e}");
    match text.split_once('e') {
        Some((digits, exponent)) => (digits.to_owned(), exponent.parse().ok()),
        None if value.is_nan() => (if value.is_sign_negative() { "-nan" } else { "nan" }.to_owned(), None),
        None => (text, None),
    }
}

/// C's `%g`.
fn general(value: f64) -> String {
    let trimmed = |digits: String| {
        if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.').to_owned() } else { digits }
    };
    match scientific(value, DIGITS as usize - 1) {
        (_, Some(exponent @ -4..DIGITS)) => trimmed(format!("{value:.0$}", (DIGITS - 1 - exponent) as usize)),
        (digits, Some(exponent)) => format!("{}e{exponent:+03}", trimmed(digits)),
        (word, None) => word,
    }
}

fn spelled(number: Scalar, notation: Notation) -> Vec<u8> {
    match notation {
        Notation::Signed => number.signed().to_string().into(),
        Notation::Unsigned => number.bits().to_string().into(),
        Notation::Character => vec![number.bits() as u8],
        Notation::Float => general(number.to_f64()).into(),
    }
}

pub(super) fn print_result(output: &mut dyn Write, result: Scalar) -> Result<(), Diagnostic> {
    let text = match result.format() {
        Format::Int(1) => result.bits().to_string(),
        Format::Int(_) => result.signed().to_string(),
        _ => match scientific(result.to_f64(), DIGITS as usize) {
            (digits, Some(exponent)) => format!("{digits}e{exponent:+03}"),
            (word, None) => word,
        },
    };
    writeln!(output, "{text}").map_err(unwritable)
}

impl Machine<'_> {
    fn write(&mut self, text: impl AsRef<[u8]>) -> Result<(), Diagnostic> {
        self.output.write_all(text.as_ref()).map_err(unwritable)
    }

    pub(super) fn print(&mut self, op: Print) -> Result<(), Diagnostic> {
        let ir = self.ir;
        if let Some(source) = op.source.get(ir) {
            let notation = Notation::of(ir, source.ty(ir))?;
            self.write(spelled(self.number(source)?, notation))?;
        } else if let Some(string) = op.string.get(ir) {
            // As in C, a zero ends it.
            return self.write(string.bytes(ir).split(|&byte| byte == 0).next().unwrap_or_default());
        }
        self.write(op.punctuation.get(ir).text())
    }

    pub(super) fn call_library(&mut self, function: Func, arguments: &[Datum]) -> Result<(), Diagnostic> {
        match LibraryFunction::of(self.ir, function) {
            Some(LibraryFunction::PrintPunctuation(punctuation)) => self.write(punctuation.text()),
            Some(LibraryFunction::PrintNumber(notation)) => self.write(spelled(arguments[0].number()?, notation)),
            Some(LibraryFunction::PrintMemRef { title, elements }) => {
                self.print_memref(arguments[0].view()?, title, elements)
            }
            None => {
                let fault = format!("`@{}` has no body", function.sym_name.get(self.ir).text(self.ir));
                Err(Diagnostic::from(fault).with_help("after --convert-to-calico, a program can call the C library"))
            }
        }
    }

    fn print_memref(&mut self, view: &View, title: &str, elements: Option<Notation>) -> Result<(), Diagnostic> {
        let (address, rank, offset) = (view.address(), view.geometry.sizes.len(), view.geometry.offset);
        let (sizes, strides) = (&view.geometry.sizes, &view.geometry.strides);
        self.write(format!(
            "{title} base@ = {address:#x} rank = {rank} offset = {offset} sizes = {sizes:?} strides = {strides:?}"
        ))?;
        let Some(notation) = elements else { return self.write("\n") };
        self.write(" data = \n")?;
        // Lists nest down to the elements, or to the first dimension that has none.
        let depth = sizes.iter().take_while(|&&size| size > 0).count();
        let (mut outline, brackets) = (view.clone(), if rank == 0 { 1 } else { depth });
        outline.geometry.sizes.truncate(depth);
        self.write("[".repeat(brackets))?;
        outline.each_index(|indices| {
            self.op_count += 1;
            if let Some(changed) = indices.iter().rposition(|&index| index > 0) {
                let (ended, line_end) = (depth - 1 - changed, if changed + 1 == rank { "" } else { "\n" });
                self.write(format!(
                    "{}, {line_end}{}{}",
                    "]".repeat(ended),
                    " ".repeat(changed + 1),
                    "[".repeat(ended)
                ))?;
            }
            if depth < rank {
                self.write("[]")
            } else {
                self.write(spelled(self.read(view, indices)?.number()?, notation))
            }
        })?;
        self.write("]".repeat(brackets) + "\n")
    }
}
