//! Terms in SMT-LIB. A term of one bit is a `Bool` there, and each variable is a bit vector.

use std::fmt::Write;

use crate::terms::{Kind, Operator, Sort, Term};

fn float_format(sort: Sort) -> &'static str {
    if sort == Sort::F32 { "8 24" } else { "11 53" }
}

/// The value of this sort that a bit vector encodes.
fn decoded(bits: String, sort: Sort) -> String {
    match sort {
        Sort::BOOL => format!("(= {bits} #b1)"),
        Sort::Bits(_) => bits,
        _ => format!("((_ to_fp {}) {bits})", float_format(sort)),
    }
}

fn name(term: Term<'_>) -> String {
    format!("t{}", term.id)
}

fn as_bits(term: Term<'_>) -> String {
    if term.sort() == Sort::BOOL { format!("(ite {} #b1 #b0)", name(term)) } else { name(term) }
}

fn conversion(from: Term<'_>, to: Sort, is_signed: bool) -> String {
    let (input, widths) = (as_bits(from), (from.width(), to.width()));
    match (from.sort().is_float(), to.is_float()) {
        (false, true) if !is_signed => format!("((_ to_fp_unsigned {}) RNE {input})", float_format(to)),
        (_, true) => format!("((_ to_fp {}) RNE {input})", float_format(to)),
        (true, false) => {
            decoded(format!("((_ fp.to_{}bv {}) RTZ {input})", if is_signed { 's' } else { 'u' }, widths.1), to)
        }
        (false, false) if widths.1 < widths.0 => decoded(format!("((_ extract {} 0) {input})", widths.1 - 1), to),
        (false, false) => {
            format!("((_ {}_extend {}) {input})", if is_signed { "sign" } else { "zero" }, widths.1 - widths.0)
        }
    }
}

/// A count of bits, which SMT-LIB has no function for.
fn bit_count(operator: Operator, term: Term<'_>) -> String {
    let (input, width) = (as_bits(term), term.width());
    let number = |value: u32| format!("(_ bv{value} {width})");
    (0..width).rev().fold(number(if operator == Operator::CountOnes { 0 } else { width }), |rest, count| {
        let bit = if operator == Operator::LeadingZeros { width - 1 - count } else { count };
        let is_set = format!("(= ((_ extract {bit} {bit}) {input}) #b1)");
        match operator {
            Operator::CountOnes => format!("(bvadd (ite {is_set} {} {}) {rest})", number(1), number(0)),
            _ => format!("(ite {is_set} {} {rest})", number(count)),
        }
    })
}

fn application(operator: Operator, operands: &[Term<'_>], sort: Sort) -> String {
    use Operator::*;
    let first = operands[0];
    let call = |function: &str, operand: fn(Term<'_>) -> String| {
        format!("({function} {})", Vec::from_iter(operands.iter().map(|&term| operand(term))).join(" "))
    };
    let function = match (operator, first.sort()) {
        (Select, _) => return call("ite", name),
        (Same, _) => return call("=", name),
        (ConvertUnsigned | ConvertSigned, _) => return conversion(first, sort, operator == ConvertSigned),
        (LeadingZeros | TrailingZeros | CountOnes, _) => return decoded(bit_count(operator, first), sort),
        (IsPowerOfTwo, _) => {
            let (x, zero, one) =
                (as_bits(first), format!("(_ bv0 {})", first.width()), format!("(_ bv1 {})", first.width()));
            return format!("(and (distinct {x} {zero}) (= (bvand {x} (bvsub {x} {one})) {zero}))");
        }
        (LessUnsigned, _) => return call("bvult", as_bits),
        (LessSigned, _) => return call("bvslt", as_bits),
        (And, Sort::BOOL) => return call("and", name),
        (Or, Sort::BOOL) => return call("or", name),
        (Xor, Sort::BOOL) => return call("xor", name),
        (Not, Sort::BOOL) => return call("not", name),
        (LessFloat, _) => return call("fp.lt", name),
        (EqualFloat, _) => return call("fp.eq", name),
        (IsNegativeFloat, _) => return call("fp.isNegative", name),
        (DivideFloats, _) => "fp.div RNE",
        (Add, Sort::F32 | Sort::F64) => "fp.add RNE",
        (Subtract, Sort::F32 | Sort::F64) => "fp.sub RNE",
        (Multiply, Sort::F32 | Sort::F64) => "fp.mul RNE",
        (Negate, Sort::F32 | Sort::F64) => "fp.neg",
        (Add, _) => "bvadd",
        (Subtract, _) => "bvsub",
        (Multiply, _) => "bvmul",
        (Negate, _) => "bvneg",
        (DivideUnsigned, _) => "bvudiv",
        (DivideSigned, _) => "bvsdiv",
        (RemainderUnsigned, _) => "bvurem",
        (RemainderSigned, _) => "bvsrem",
        (And, _) => "bvand",
        (Or, _) => "bvor",
        (Xor, _) => "bvxor",
        (Not, _) => "bvnot",
        (ShiftLeft, _) => "bvshl",
        (ShiftRightUnsigned, _) => "bvlshr",
        (ShiftRightSigned, _) => "bvashr",
    };
    if sort.is_float() { call(function, name) } else { decoded(call(function, as_bits), sort) }
}

/// Commands that assert a goal.
pub(super) struct Script {
    pub(super) text: String,
    /// The ids of its variables. That of id 7 is called `v7`.
    pub(super) variables: Vec<u32>,
    pub(super) has_floats: bool,
}

impl Script {
    pub(super) fn asserting(goal: Term<'_>) -> Self {
        let (parts, mut body) = (goal.parts(), String::new());
        let mut script = Self {
            text: String::new(),
            variables: Vec::new(),
            has_floats: parts.iter().any(|part| part.sort().is_float()),
        };
        let has_product = parts.iter().any(|part| matches!(part.kind(), Kind::Apply(Operator::Multiply, _)));
        for &part in &parts {
            let (sort, width) = (part.sort(), part.width());
            let value = match part.kind() {
                Kind::Constant(bits) => decoded(format!("(_ bv{bits} {width})"), sort),
                Kind::Variable(_) => {
                    _ = writeln!(script.text, "(declare-const v{} (_ BitVec {width}))", part.id);
                    script.variables.push(part.id);
                    decoded(format!("v{}", part.id), sort)
                }
                // z3 regroups products, and does not see one in a shift.
                Kind::Apply(Operator::ShiftLeft, operands)
                    if has_product
                        && let Some(factor) = (part.number(1) << goal.terms.get(operands[1])).as_constant() =>
                {
                    decoded(format!("(bvmul {} (_ bv{factor} {width}))", as_bits(goal.terms.get(operands[0]))), sort)
                }
                Kind::Apply(operator, operands) => {
                    application(operator, &Vec::from_iter(operands.iter().map(|&id| goal.terms.get(id))), sort)
                }
            };
            _ = writeln!(body, "(let (({} {value}))", name(part));
        }
        _ = writeln!(script.text, "(assert {body}{}{})", name(goal), ")".repeat(parts.len()));
        script
    }
}
