//! Comparisons, and what is made of their results.

pub(super) const RULES: irloom::rules::RuleText = irloom::rules!(
    "
list swapped = (eq, eq), (ne, ne), (ult, ugt), (ule, uge), (ugt, ult), (uge, ule), (slt, sgt), (sle, sge), (sgt, slt), (sge, sle)
list negated = (eq, ne), (ne, eq), (ult, uge), (ule, ugt), (ugt, ule), (uge, ult), (slt, sge), (sle, sgt), (sgt, sle), (sge, slt)
list without_sign = (slt, ult), (sle, ule), (sgt, ugt), (sge, uge)
list equality = (eq, false), (ne, true)

compare_constant_last: icmp<$p>(%c, %x) => icmp<$q>(%x, %c) if is_constant(%c) && !is_constant(%x) for $p, $q in swapped
negate_comparison: xor(one_use(icmp<$p>(%x, %y)), true) => icmp<$q>(%x, %y) for $p, $q in negated
negate_float_comparison: xor(one_use(fcmp<$p>(%x: float, %y)), true) => fcmp<$q>(%x, %y)
    for $p, $q in (oeq, une), (une, oeq), (olt, uge), (ole, ugt), (ogt, ule), (oge, ult)
compare_with_end: icmp<$p>(%x, $end) => $holds for $p, $end, $holds in
    (ule, -1, true), (ugt, -1, false), (sle, MAX, true), (sgt, MAX, false), (sge, MIN, true), (slt, MIN, false)
compare_strictly: icmp<$p>(%x, C) => icmp<$q>(%x, $next) if C != $end
    for $p, $q, $next, $end in (ule, ult, C + 1, -1), (uge, ugt, C - 1, 0), (sle, slt, C + 1, MAX), (sge, sgt, C - 1, MIN)
compare_next_to_zero: icmp<$p>(%x, $bound) => icmp<$q>(%x, 0) for $p, $bound, $q in (ult, 1, eq), (ugt, 0, ne)
test_bit: icmp<$p>(%c: i1, $bit) => %c for $p, $bit in (ne, false), (eq, true)
test_bit_negated: icmp<$p>(%c: i1, $bit) => xor(%c, true) for $p, $bit in equality

compare_signed_extensions: icmp<P>(sext(%x: N), sext(%y: N)) => icmp<P>(%x, %y)
compare_extensions: icmp<$p>(zext(%x: N), zext(%y: N)) => icmp<$q>(%x, %y)
    for $p, $q in (eq, eq), (ne, ne), (ult, ult), (ule, ule), (ugt, ugt), (uge, uge), without_sign
compare_signed_extension: icmp<$p>(sext(%x: N), C) => icmp<$p>(%x, signed(C)) if signed(signed(C): N) == C
    for $p in eq, ne, ult, ugt, slt, sgt
compare_extension: icmp<$p>(zext(%x), C) => icmp<$q>(%x, unsigned(C)) if C u>> width(%x) == 0
    for $p, $q in (eq, eq), (ne, ne), (ult, ult), (ugt, ugt), (slt, ult), (sgt, ugt)
beyond_signed_extension: icmp<$p>(sext(%x: N), C) => $holds if signed(signed(C): N) != C
    for $p, $holds in equality, (slt, C s> 0), (sgt, C s< 0)
compare_addresses: icmp<P>(ptrtoint(%p): i64, ptrtoint(%q)) => icmp<P>(%p, %q)

equal_to_impossible: icmp<$p>(%x, C) => $holds if C != 0 && has_zeros(%x, C & -C)
    for $p, $holds in equality
below_bound: icmp<$p>(%x, C) => $holds if $is_positive && has_zeros(%x, -1 << log2($bound))
    for $p, $holds, $is_positive, $bound in (eq, false, C != 0, C), (ne, true, C != 0, C), (ult, true, C != 0, C),
    (slt, true, C s> 0, C), (ugt, false, C != -1, C + 1), (sgt, false, C + 1 s> 0, C + 1)
above_negative: icmp<$p>(%x, C) => $holds if $is_negative && has_zeros(%x, MIN)
    for $p, $holds, $is_negative in (slt, false, C s<= 0), (sgt, true, C s< 0)
equal_lacks_set_bit: icmp<$p>(or(%x, A), B) => $holds if A & ~B != 0 for $p, $holds in equality

equal_to_moved_constant: icmp<$p>(one_use($op(%x, A)), B) => icmp<$p>(%x, $moved)
    for $p in eq, ne for $op, $moved in (add, B - A), (xor, A ^ B)
equal_to_constant_difference: icmp<$p>(sub(A, %x), B) => icmp<$p>(%x, A - B) for $p in eq, ne
difference_is_zero: icmp<$p>(one_use($op(%x, %y)), 0) => icmp<$p>(%x, %y) for $p in eq, ne for $op in sub, xor
equal_to_own_operand: icmp<$p>($op(%x, %y), %x) => icmp<$p>(%y, 0) for $p in eq, ne for $op in add, sub, xor
equal_but_for_operand: icmp<$p>($op(%x, %z), $op(%y, %z)) => icmp<$p>(%x, %y) for $p in eq, ne for $op in add, sub, xor
remainder_is_zero: icmp<$p>(one_use(srem(%x, C)), 0) => icmp<$p>(and(%x, C - 1), 0) if C s> 0 && is_power_of_two(C) for $p in eq, ne
bit_is_set: icmp<$p>(%bit = and(%x, C), C) => icmp<$q>(%bit, 0) if is_power_of_two(C) for $p, $q in (eq, ne), (ne, eq)
sign_is_set: icmp<$p>(one_use(and(%x, MIN)), 0) => icmp<$q>(%x, $bound) for $p, $q, $bound in (eq, sgt, -1), (ne, slt, 0)
high_bits_are_zero: icmp<$p>(one_use(lshr(%x, C)), 0) => icmp<$q>(%x, $bound) if C u< width(%x)
    for $p, $q, $bound in (eq, ult, 1 << C), (ne, ugt, (1 << C) - 1)
test_before_shifting: icmp<$p>(one_use(and(one_use(lshr(%x, A)), B)), 0) => icmp<$p>(and(%x, B << A), 0)
    if A u< width(%x) for $p in eq, ne
test_before_cutting: icmp<$p>(one_use(trunc(%x): N), C) => icmp<$p>(%x, unsigned(C)) if has_zeros(%x, -1 << width(N))
    for $p in eq, ne, ult, ugt

within_range: and(one_use(icmp<$above>(%x, A)), one_use(icmp<$below>(%x, B))) => icmp<ult>(add(%x, ~A), B + ~A)
    if $is_ordered for $above, $below, $is_ordered in (sgt, slt, A s< B), (ugt, ult, A u< B)
outside_range: or(one_use(icmp<$below>(%x, A)), one_use(icmp<$above>(%x, B))) => icmp<ugt>(add(%x, -A), B - A)
    if $is_ordered for $below, $above, $is_ordered in (slt, sgt, A s<= B), (ult, ugt, A u<= B)
list any_or_none = (or, eq), (and, ne)
one_of_two_by_a_bit: $op(one_use(icmp<$p>(%x, A)), one_use(icmp<$p>(%x, B))) => icmp<$p>(or(%x, A ^ B), A | B)
    if is_power_of_two(A ^ B) for $op, $p in any_or_none
one_of_two_neighbours: $op(one_use(icmp<$p>(%x, A)), one_use(icmp<$p>(%x, A + 1))) => icmp<$q>(add(%x, -A), $bound)
    for $op, $p, $q, $bound in (or, eq, ult, 2), (and, ne, ugt, 1) at 8, 16, 32, 64
list all_or_not_all = (and, eq), (or, ne)
masks_are_zero: $op(one_use(icmp<$p>(and(%x, A), 0)), one_use(icmp<$p>(and(%x, B), 0))) => icmp<$p>(and(%x, A | B), 0)
    for $op, $p in all_or_not_all
both_are_zero: $op(one_use(icmp<$p>(%x: T, 0)), one_use(icmp<$p>(%y: T, 0))) => icmp<$p>(or(%x, %y), 0)
    for $op, $p in all_or_not_all
"
);
