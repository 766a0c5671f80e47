//! The rules of `--canonicalize`. `ir-opt --prove-rules` proves them. The folders come first, and see to `x + 0` and the like.

pub(super) const RULES: irloom::rules::RuleText = irloom::rules!(
    "
list swapped = (eq, eq), (ne, ne), (ult, ugt), (ule, uge), (ugt, ult), (uge, ule), (slt, sgt), (sle, sge), (sgt, slt), (sge, sle)
list negated = (eq, ne), (ne, eq), (ult, uge), (ule, ugt), (ugt, ule), (uge, ult), (slt, sge), (sle, sgt), (sgt, sle), (sge, slt)

constant_last_with_flags: $op<F>(%c, %x) => $op<F>(%x, %c) if is_constant(%c) && !is_constant(%x) for $op in addi, muli
constant_last: $op(%c, %x) => $op(%x, %c) if is_constant(%c) && !is_constant(%x)
    for $op in andi, ori, xori, minsi, minui, maxsi, maxui
merge_constants: $op($op(%x, A), B) => $op(%x, $both)
    for $op, $both in (addi, A + B), (muli, A * B), (andi, A & B), (ori, A | B), (xori, A ^ B)

add_to_difference: addi(subi(%x, A), B) => addi(%x, B - A)
add_to_constant_difference: addi(subi(A, %x), B) => subi(A + B, %x)
subtract_from_sum: subi(addi(%x, A), B) => subi(%x, B - A)
subtract_twice: subi(subi(%x, A), B) => subi(%x, A + B)
subtract_from_constant_difference: subi(subi(A, %x), B) => subi(A - B, %x)
subtract_sum_from_constant: subi(A, addi(%x, B)) => subi(A - B, %x)
subtract_difference_from_constant: subi(A, subi(%x, B)) => subi(A + B, %x)
subtract_constant_difference: subi(A, subi(B, %x)) => addi(%x, A - B)
subtract_minuend: subi(subi(%x, %y), %x) => subi(0, %y)
add_negation: addi(%x, muli(%y, -1)) => subi(%x, %y)

negate_comparison: xori(cmpi<$p>(%x, %y), true) => cmpi<$q>(%x, %y) for $p, $q in negated
compare_constant_last: cmpi<$p>(%c, %x) => cmpi<$q>(%x, %c) if is_constant(%c) && !is_constant(%x) for $p, $q in swapped
compare_extensions: cmpi<$p>($extend(%x: N), $extend(%y: N)) => cmpi<$p>(%x, %y) for $p in eq, ne for $extend in extsi, extui
test_extended_bit: cmpi<ne>($extend(%c: i1), 0) => %c for $extend in extsi, extui

select_on_negation: select(xori(%c, true), %x, %y) => select(%c, %y, %x)
select_again_if_true: select(%c, select(%c, %x, %y), %z) => select(%c, %x, %z)
select_again_if_false: select(%c, %x, select(%c, %y, %z)) => select(%c, %x, %z)
select_negation: select(%c, false, true) => xori(%c, true)
select_bit: select(%c, 1, 0): int: T => extui(%c) if width(T) u> 1

cast_twice: $cast($cast(%x)) => $cast(%x) for $cast in extsi, extui, trunci
extend_sign_of_zeros: extsi(extui(%x)) => extui(%x)
cut_below_extension: trunci($extend(%x)): T => trunci(%x) if width(T) u< width(%x) for $extend in extsi, extui
cut_within_extension: trunci($extend(%x)): T => $extend(%x) if width(T) u> width(%x) for $extend in extsi, extui
extend_afterwards: $op($extend(%x: N), $extend(%y: N)) => $extend($op(%x, %y))
    for $op in andi, ori, xori for $extend in extsi, extui
index_of_extension: $cast($extend(%x)): index => $cast(%x) for $cast, $extend in (index_cast, extsi), (index_castui, extui)
"
);
