//! Sums, products and quotients.

pub(super) const RULES: irloom::rules::RuleText = irloom::rules!(
    "
constant_last: $op(C, %x) => $op(%x, C) if !is_constant(%x) for $op in add, mul, and, or, xor
merge_constants: $op($op(%x, A), B) => $op(%x, $both)
    for $op, $both in (add, A + B), (mul, A * B), (and, A & B), (or, A | B), (xor, A ^ B)

subtract_constant: sub(%x, C) => add(%x, -C)
add_to_constant_difference: add(sub(A, %x), B) => sub(A + B, %x)
subtract_sum_from_constant: sub(A, add(%x, B)) => sub(A - B, %x)
subtract_difference_from_constant: sub(A, sub(B, %x)) => add(%x, A - B)
add_negation: add(%x, sub(0, %y)) => sub(%x, %y)
subtract_negation: sub(%x, sub(0, %y)) => add(%x, %y)
negate_difference: sub(0, sub(%x, %y)) => sub(%y, %x)
add_back: add(sub(%x, %y), %y) => %x
subtract_addend: sub(add(%x, %y), %y) => %x
subtract_own_sum: sub(%x, add(%x, %y)) => sub(0, %y)
subtract_own_difference: sub(%x, sub(%x, %y)) => %y
subtract_minuend: sub(sub(%x, %y), %x) => sub(0, %y)
subtract_common_addend: sub(add(%x, %y), add(%x, %z)) => sub(%y, %z)
subtract_common_minuend: sub(sub(%x, %y), sub(%x, %z)) => sub(%z, %y)
chain_differences: add(sub(%x, %y), sub(%y, %z)) => sub(%x, %z)
gather_offsets: $op(one_use(add(%x, A)), one_use(add(%y, B))) => add($op(%x, %y), $both)
    for $op, $both in (add, A + B), (sub, A - B)
offset_inner_sum: add(one_use($op(one_use(add(%x, A)), %y)), B) => add($op(%x, %y), A + B) for $op in add, sub
add_to_complement: add(xor(%x, -1), C) => sub(C - 1, %x)
subtract_complement: sub(C, xor(%x, -1)) => add(%x, C + 1)
add_own_complement: add(%x, xor(%x, -1)) => -1
add_and_to_or: add(and(%x, %y), or(%x, %y)) => add(%x, %y)
add_and_to_xor: add(and(%x, %y), xor(%x, %y)) => or(%x, %y)
subtract_and_from_or: sub(or(%x, %y), and(%x, %y)) => xor(%x, %y)
subtract_own_bits: sub(%x, and(%x, C)) => and(%x, ~C)
negate_bit: sub(0, $from(%c: i1)) => $to(%c) for $from, $to in (zext, sext), (sext, zext)

multiply_by_minus_one: mul(%x, -1) => sub(0, %x)
multiply_negation: mul(sub(0, %x), C) => mul(%x, -C)
multiply_negations: mul(sub(0, %x), sub(0, %y)) => mul(%x, %y)
multiply_by_power: mul(%x, C) => shl(%x, log2(C)) if is_power_of_two(C)
multiply_shifted: mul(shl(%x, A), B) => mul(%x, B << A) if A u< width(%x)
shift_product: shl(one_use(mul(%x, A)), B) => mul(%x, A << B) if B u< width(%x)
multiply_by_shifted_one: mul(%x, shl(1, %y)) => shl(%x, %y)
add_own_multiple: add(one_use(mul(%x, C)), %x) => mul(%x, C + 1)
add_multiples: add(one_use(mul(%x, A)), one_use(mul(%x, B))) => mul(%x, A + B)
offset_product: add(one_use(mul(one_use(add(%x, A)), B)), C) => add(mul(%x, B), A * B + C)

divide_by_power: udiv(%x, C) => lshr(%x, log2(C)) if is_power_of_two(C)
remainder_by_power: urem(%x, C) => and(%x, C - 1) if is_power_of_two(C)
divide_by_shifted_one: udiv(%x, shl(1, %y)) => lshr(%x, %y)
remainder_by_shifted_one: urem(%x, %power = shl(1, %y)) => and(%x, add(%power, -1))
divide_without_sign: $signed(%x, C) => $unsigned(%x, C) if C s> 0 && has_zeros(%x, MIN)
    for $signed, $unsigned in (sdiv, udiv), (srem, urem)

negate_twice: fneg(fneg(%x: float)) => %x
"
);
