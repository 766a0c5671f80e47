//! Arithmetic, with the results that calico defines and LLVM leaves open.

use irloom::interfaces::Effect;
use irloom::prelude::*;

use super::writer::{Shared, Writer, mangled};
use crate::calico::ir::*;
use crate::calico::semantics::eval::{self, Bits, bits_of, constant_of};
use crate::calico::semantics::lanewise;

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
        _ => bits_of(ir, count).or_else(|| lanewise::numbers(ir, count)?.into_iter().max()),
    };
    greatest.is_some_and(|greatest| greatest < Bits::from(width))
}

impl Writer<'_> {
    /// The width of a scalar, or of each lane.
    fn lane_width(&self, ty: Type) -> u32 {
        scalar_width(self.ir, lane_type(self.ir, ty))
    }

    /// The scalar that has these bits, or a vector of it.
    fn in_lanes(&self, bits: Bits, ty: Type) -> Attribute {
        Constant::splat(self.ir, constant_of(self.ir, bits, lane_type(self.ir, ty)), ty)
    }

    /// Writes the type that comparing two items of this type gives, and a space.
    fn truth_type(&mut self, ty: Type) -> &mut Self {
        self.ty(with_lane_type(self.ir, ty, Type::I1)).put(" ")
    }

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
        let width = self.lane_width(count.ty(self.ir));
        if is_in_range(self.ir, count, width) {
            return None;
        }
        let name = self.helper(op, "count");
        let (opcode, bound) = if width.is_power_of_two() { ("and ", width - 1) } else { ("urem ", width) };
        let bound = self.in_lanes(bound.into(), count.ty(self.ir));
        self.define(&name).put(opcode).typed(count).put(", ").constant(bound).next_line();
        Some(name)
    }

    fn check_division(&mut self, op: Op, is_signed: bool) {
        let (ir, shared) = (self.ir, self.shared);
        let dividend = op.operand(ir, 0);
        let divisor = op.operand(ir, 1);
        let ty = op.result(ir, 0).ty(ir);
        let width = self.lane_width(ty);
        let mut test = |role: &str, item: Item, bits: Bits| {
            let name = self.helper(op, role);
            let number = self.in_lanes(bits, ty);
            self.define(&name).put("icmp eq ").typed(item).put(", ").constant(number).next_line();
            name
        };
        let mut is_faulty = test("by_zero", divisor, Bits::ZERO);
        if is_signed {
            let is_least = test("least", dividend, Bits::ONE << (width - 1));
            let is_minus_one = test("by_minus_one", divisor, Bits::MAX);
            let overflows = self.helper(op, "overflows");
            let either = self.helper(op, "faulty");
            self.define(&overflows).put("and ").truth_type(ty).put(&is_least).put(", ").put(&is_minus_one).next_line();
            self.define(&either).put("or ").truth_type(ty).put(&is_faulty).put(", ").put(&overflows).next_line();
            is_faulty = either;
        }
        if let Some(vector) = lanes(ir, ty) {
            let [bits, any] = ["faulty_lanes", "any_faulty"].map(|role| self.helper(op, role));
            self.define(&bits)
                .put("bitcast ")
                .truth_type(ty)
                .put(&is_faulty)
                .put(" to i")
                .number(vector.length)
                .next_line();
            self.define(&any).put("icmp ne i").number(vector.length).put(" ").put(&bits).put(", 0").next_line();
            is_faulty = any;
        }
        self.put("call void @").put(&shared.trap_function).put("(i1 ").put(&is_faulty).put(")").next_line();
        self.intrinsics.insert(trap_definition(shared));
    }

    pub(super) fn float_to_int(&mut self, op: Op, kind: CastKind) -> &mut Self {
        let ir = self.ir;
        let (input, ty) = (op.operand(ir, 0), op.result(ir, 0).ty(ir));
        let (float, width) = (input.ty(ir), self.lane_width(ty));
        if width <= 128 && lane_type(ir, float).is_float() {
            let name = format!("{}.sat.{}.{}", kind.name(), mangled(ir, ty), mangled(ir, float));
            return self.assign(op).intrinsic(op, &name, None);
        }
        // LLVM cannot compile that intrinsic for all other types. A `select` hides the poison of the plain conversion.
        let end = 2f64.powi(width as i32 - i32::from(kind == CastKind::FpToSi));
        let start = if kind == CastKind::FpToSi { -end } else { 0.0 };
        let mut partial = self.helper(op, "plain");
        self.define(&partial).put(kind.name()).put(" ").typed(input).put(" to ").ty(ty).next_line();
        for (predicate, bound, extreme) in [("ole", start, f64::MIN), ("oge", end, f64::MAX), ("uno", 0.0, f64::NAN)] {
            let test = self.helper(op, predicate);
            let next = self.helper(op, format_args!("after_{predicate}"));
            let limit = self.in_lanes(eval::cast(kind, extreme.to_bits().into(), 64, width), ty);
            self.define(&test).put("fcmp ").put(predicate).put(" ").typed(input).put(", ");
            self.constant(Constant::splat(ir, Constant::float(ir, bound, lane_type(ir, float)), float)).next_line();
            self.define(&next)
                .put("select ")
                .truth_type(ty)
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
            name += &format!(".{}", mangled(ir, math.result.ty(ir)));
        }
        name += &format!(
            ".{}{}",
            mangled(ir, first.ty(ir)),
            if function.takes_exponent() || function == Frexp { ".i32" } else { "" }
        );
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
                self.define(&is_first)
                    .put("or ")
                    .truth_type(second.ty(ir))
                    .put(&is_beyond)
                    .put(", ")
                    .put(&is_alone)
                    .next_line();
                self.assign(op)
                    .put("select ")
                    .truth_type(second.ty(ir))
                    .put(&is_first)
                    .put(", ")
                    .typed(first)
                    .put(", ")
                    .typed(second)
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
