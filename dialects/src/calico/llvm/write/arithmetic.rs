//! Arithmetic, with the results that calico defines and LLVM leaves open.

use irloom::interfaces::Effect;
use irloom::prelude::*;

use super::writer::{Shared, Writer};
use crate::calico::ir::*;
use crate::calico::semantics::eval::{self, Bits, bits_of, constant_of, width_of};

/// A function that takes an `i1`, and if it is true divides by zero as the back end's code would. LLVM cannot see
/// through the volatile accesses, so it must leave that to the processor.
fn trap_definition(Shared { trap_function, trap_zero, .. }: &Shared<'_>) -> String {
    format!(
        "
@{trap_zero} = private global i32 0

define private void @{trap_function}(i1 %is_faulty) {{
entry:
  br i1 %is_faulty, label %fault, label %done
fault:
  %dividend = load volatile i32, ptr @{trap_zero}
  %divisor = load volatile i32, ptr @{trap_zero}
  %quotient = udiv i32 %dividend, %divisor
  store volatile i32 %quotient, ptr @{trap_zero}
  unreachable
done:
  ret void
}}
"
    )
}

/// Whether a shift's count is plainly less than the width.
fn is_in_range(ir: &Ir, count: Item, width: u32) -> bool {
    let bound = |op: Inst| bits_of(ir, op.operand(ir, 1));
    let greatest = match count.defined_by::<Inst>(ir) {
        Some(op @ Inst::And(_)) => bound(op),
        Some(op @ Inst::URem(_)) => bound(op).map(|divisor| divisor.saturating_sub(Bits::ONE)),
        _ => bits_of(ir, count),
    };
    greatest.is_some_and(|greatest| greatest < Bits::from(width))
}

impl Writer<'_> {
    pub(super) fn binary(&mut self, op: Op, kind: BinaryKind) -> &mut Self {
        use BinaryKind::*;
        match kind {
            Shl | LShr | AShr if let Some(count) = self.reduced_count(op) => {
                let value = op.operand(self.ir, 0);
                return self.assign(op).put(kind.name()).put(" ").typed(value).put(", ").put(&count);
            }
            SDiv | SRem | UDiv | URem if op.effect(self.ir) == Effect::MayTrap => {
                self.check_division(op, matches!(kind, SDiv | SRem))
            }
            _ => {}
        }
        self.assign(op).put(kind.name()).operand_pair(op)
    }

    /// Computes the second operand modulo the width, and gives its name; `None` if there is no need.
    fn reduced_count(&mut self, op: Op) -> Option<String> {
        let count = op.operand(self.ir, 1);
        let width = width_of(count.ty(self.ir));
        if is_in_range(self.ir, count, width) {
            return None;
        }
        let name = self.helper(op, "count");
        let (opcode, bound) = if width.is_power_of_two() { ("and ", width - 1) } else { ("urem ", width) };
        self.define(&name).put(opcode).typed(count).put(", ").number(bound).next_line();
        Some(name)
    }

    fn check_division(&mut self, op: Op, is_signed: bool) {
        let (ir, shared) = (self.ir, self.shared);
        let dividend = op.operand(ir, 0);
        let divisor = op.operand(ir, 1);
        let ty = op.result(ir, 0).ty(ir);
        let mut test = |role: &str, item: Item, bits: Bits| {
            let name = self.helper(op, role);
            self.define(&name).put("icmp eq ").typed(item).put(", ").constant(constant_of(ir, bits, ty)).next_line();
            name
        };
        let mut is_faulty = test("by_zero", divisor, Bits::ZERO);
        if is_signed {
            let is_least = test("least", dividend, Bits::ONE << (width_of(ty) - 1));
            let is_minus_one = test("by_minus_one", divisor, Bits::MAX);
            let overflows = self.helper(op, "overflows");
            let either = self.helper(op, "faulty");
            self.define(&overflows).put("and i1 ").put(&is_least).put(", ").put(&is_minus_one).next_line();
            self.define(&either).put("or i1 ").put(&is_faulty).put(", ").put(&overflows).next_line();
            is_faulty = either;
        }
        self.put("call void @").put(&shared.trap_function).put("(i1 ").put(&is_faulty).put(")").next_line();
        self.intrinsics.insert(trap_definition(shared));
    }

    pub(super) fn float_to_int(&mut self, op: Op, kind: CastKind) -> &mut Self {
        let ir = self.ir;
        let (input, ty) = (op.operand(ir, 0), op.result(ir, 0).ty(ir));
        let (float, width) = (input.ty(ir), width_of(ty));
        if width <= 128 {
            let name = format!("{}.sat.{}.{}", kind.name(), ty.display(ir), float.display(ir));
            return self.assign(op).intrinsic(op, &name, None);
        }
        // LLVM cannot compile that intrinsic at this width. A `select` hides the poison of the plain conversion.
        let end = 2f64.powi(width as i32 - i32::from(kind == CastKind::FpToSi));
        let start = if kind == CastKind::FpToSi { -end } else { 0.0 };
        let mut partial = self.helper(op, "plain");
        self.define(&partial).put(kind.name()).put(" ").typed(input).put(" to ").ty(ty).next_line();
        for (predicate, bound, extreme) in [("ole", start, f64::MIN), ("oge", end, f64::MAX), ("uno", 0.0, f64::NAN)] {
            let test = self.helper(op, predicate);
            let next = self.helper(op, format_args!("after_{predicate}"));
            let limit = constant_of(ir, eval::cast(kind, extreme.to_bits().into(), 64, width), ty);
            self.define(&test).put("fcmp ").put(predicate).put(" ").typed(input).put(", ");
            self.constant(Attribute::float(ir, bound, float)).next_line();
            self.define(&next)
                .put("select i1 ")
                .put(&test)
                .put(", ")
                .typed_constant(limit)
                .put(", ")
                .ty(ty)
                .put(" ")
                .put(&partial)
                .next_line();
            partial = next;
        }
        self.assign(op).put("freeze ").ty(ty).put(" ").put(&partial)
    }

    pub(super) fn math(&mut self, math: Math) -> &mut Self {
        use MathFunction::*;
        let (ir, op) = (self.ir, *math);
        let (function, first) = (math.function.get(ir), op.operand(ir, 0));
        let mut name = function.name().replace('_', ".");
        if matches!(function, Scmp | Ucmp | Lround | Lrint) {
            name += &format!(".{}", math.result.ty(ir).display(ir));
        }
        name += &format!(".{}{}", first.ty(ir).display(ir), if function == Ldexp { ".i32" } else { "" });
        match function {
            // LLVM may round once or twice.
            Fmuladd => {
                let product = self.helper(op, "product");
                self.define(&product).put("fmul").operand_pair(op).next_line();
                self.assign(op).put("fadd ").ty(first.ty(ir)).put(" ").put(&product).put(", ").item(op.operand(ir, 2))
            }
            // LLVM may choose either of two zeros.
            Minnum | Maxnum => {
                let [is_beyond, is_alone, is_first] = ["beyond", "alone", "first"].map(|role| self.helper(op, role));
                let second = op.operand(ir, 1);
                self.define(&is_beyond)
                    .put(if function == Minnum { "fcmp olt" } else { "fcmp ogt" })
                    .operand_pair(op)
                    .next_line();
                self.define(&is_alone).put("fcmp uno ").typed(second).put(", ").item(second).next_line();
                self.define(&is_first).put("or i1 ").put(&is_beyond).put(", ").put(&is_alone).next_line();
                self.assign(op).put("select i1 ").put(&is_first).put(", ").typed(first).put(", ").typed(second)
            }
            SshlSat | UshlSat if let Some(count) = self.reduced_count(op) => self
                .assign(op)
                .begin_intrinsic(op, &name, None)
                .typed(first)
                .put(", ")
                .ty(first.ty(ir))
                .put(" ")
                .put(&count)
                .put(")"),
            // `false` says that no input gives poison.
            Abs | Ctlz | Cttz => self.assign(op).intrinsic(op, &name, Some(Attribute::FALSE.into())),
            _ => self.assign(op).intrinsic(op, &name, None),
        }
    }
}
