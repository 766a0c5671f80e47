//! Choices between two values.

pub(super) const RULES: irloom::rules::RuleText = irloom::rules!(
    "
select_on_negation: select(xor(%c, true), %x, %y) => select(%c, %y, %x)
select_negation: select(%c, false, true) => xor(%c, true)
select_both: select(%c, %x, false) => and(%c, %x)
select_either: select(%c, true, %x) => or(%c, %x)
select_bit: select(%c, $value, 0): T => $extend(%c) if width(T) u> 1 for $value, $extend in (1, zext), (-1, sext)
select_negated_bit: select(%c = one_use(icmp<P>(%x, %y)), 0, 1): T => zext(xor(%c, true)) if width(T) u> 1
select_again_if_true: select(%c, select(%c, %x, %y), %z) => select(%c, %x, %z)
select_again_if_false: select(%c, %x, select(%c, %y, %z)) => select(%c, %x, %z)
select_common_if_true: select(%c, %x, one_use(select(%d, %x, %y))) => select(or(%c, %d), %x, %y)
select_common_if_false: select(%c, one_use(select(%d, %x, %y)), %y) => select(and(%c, %d), %x, %y)
select_equal: select(icmp<$p>(%x: int, %y), $first, $second) => $value
    for $p, $first, $second, $value in (eq, %x, %y, %y), (eq, %y, %x, %x), (ne, %x, %y, %x), (ne, %y, %x, %y)
select_addend: select(%c, one_use($op(%x, %y)), %x) => $op(%x, select(%c, %y, 0)) if !is_constant(%x)
    for $op in add, sub, or, xor at 32, 64
select_addend_if_false: select(%c, %x, one_use($op(%x, %y))) => $op(%x, select(%c, 0, %y)) if !is_constant(%x)
    for $op in add, sub, or, xor at 32, 64
select_end: select(one_use(icmp<$p>(%x: int, %y)), %x, %y) => math<$end>(%x, %y)
    for $p, $end in (slt, smin), (sgt, smax), (ult, umin), (ugt, umax) at 32, 64
select_other_end: select(one_use(icmp<$p>(%x: int, %y)), %y, %x) => math<$end>(%x, %y)
    for $p, $end in (slt, smax), (sgt, smin), (ult, umax), (ugt, umin) at 32, 64
select_magnitude: select(one_use(icmp<slt>(%x, 0)), one_use(sub(0, %x)), %x) => math<abs>(%x) at 32, 64

compare_choice: icmp<$p>(select(%c, A, B), C) => select(%c, $first, $second) for $p, $first, $second in
    (eq, A == C, B == C), (ne, A != C, B != C), (ult, A u< C, B u< C), (ugt, A u> C, B u> C), (slt, A s< C, B s< C),
    (sgt, A s> C, B s> C)
compute_on_choice: $op(one_use(select(%c, A, B)), C) => select(%c, $op(A, C), $op(B, C))
    for $op in add, mul, and, or, xor, shl, lshr
cast_choice: $cast(one_use(select(%c, A, B))) => select(%c, $cast(A), $cast(B)) for $cast in zext, sext, trunc
"
);
