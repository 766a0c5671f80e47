//! Bitwise ops and shifts.

pub(super) const RULES: irloom::rules::RuleText = irloom::rules!(
    "
with_own_complement: $op(%x, xor(%x, -1)) => $value for $op, $value in (and, 0), (or, -1), (xor, -1)
absorb: $outer(%x, $inner(%x, %y)) => %x for $outer, $inner in (and, or), (or, and)
repeat_operand: $op(%both = $op(%x, %y), %y) => %both for $op in and, or
xor_twice: xor(xor(%x, %y), %y) => %x
xor_complements: xor(xor(%x, -1), xor(%y, -1)) => xor(%x, %y)
xor_and_with_or: xor(and(%x, %y), or(%x, %y)) => xor(%x, %y)
or_and_with_xor: or(and(%x, %y), xor(%x, %y)) => or(%x, %y)
de_morgan: $op(one_use(xor(%x, -1)), one_use(xor(%y, -1))) => xor($dual(%x, %y), -1) for $op, $dual in (and, or), (or, and)
join_masks: $op(and(%x, A), and(%x, B)) => and(%x, $both) for $op, $both in (or, A | B), (xor, A ^ B)
factor: $outer(one_use($inner(%x, %y)), one_use($inner(%x, %z))) => $inner($outer(%y, %z), %x)
    for $outer, $inner in (or, and), (xor, and), (and, or)
constant_outermost: $op(one_use($op(one_use($op(%x, A)), %y)), B) => $op($op(%x, %y), $both)
    for $op, $both in (and, A & B), (or, A | B), (xor, A ^ B)
complement_sum: xor(add(%x, C), -1) => sub(~C, %x)
complement_difference: xor(sub(C, %x), -1) => add(%x, ~C)
toggle_set_bits: xor(one_use(or(%x, C)), C) => and(%x, ~C)

mask_keeps_nothing: and(%x, C) => 0 if has_zeros(%x, C)
mask_keeps_all: and(%x, C) => %x if has_zeros(%x, ~C)
mask_keeps_only_set_bits: and(or(%x, A), B) => B if A & B == B
mask_drops_operand: and($op(%x, %y), C) => and(%x, C) if has_zeros(%y, C) for $op in or, xor
mask_drops_addend: and(add(%x, %y), C) => and(%x, C) if has_zeros(%y, -1 u>> leading_zeros(C))
mask_drops_inner_mask: and(one_use($op(and(%x, A), %y)), B) => and($op(%x, %y), B) if A & B == B for $op in or, xor
set_covers_all: or(%x, C) => C if has_zeros(%x, ~C)
set_covers_mask: or(and(%x, A), B) => or(%x, B) if A | B == -1

wrap_count: $shift(%x, C) => $shift(%x, C u% width(%x)) if C u>= width(%x) for $shift in shl, lshr, ashr
count_needs_no_mask: $shift(%x, and(%y, C)) => $shift(%x, %y) if ~C & width(%x) - 1 == 0 for $shift in shl, lshr, ashr
shift_twice: $shift($shift(%x, A), B) => $shift(%x, A + B) if A | B | A + B u< width(%x) for $shift in shl, lshr, ashr
shift_all_out: lshr(%x, C) => 0 if C u< width(%x) && has_zeros(%x, -1 << C)
shift_all_out_left: shl(%x, C) => 0 if C u< width(%x) && has_zeros(%x, -1 u>> C)
shift_up_and_back: lshr(shl(%x, C), C) => and(%x, -1 u>> C) if C u< width(%x)
shift_down_and_back: shl($down(%x, C), C) => and(%x, -1 << C) if C u< width(%x) for $down in lshr, ashr
shift_without_sign: ashr(%x, %y) => lshr(%x, %y) if has_zeros(%x, MIN)
shift_all_ones: ashr(-1, %y) => -1
sign_of_shifted: lshr(ashr(%x, %y), width(%x) - 1) => lshr(%x, width(%x) - 1)
mask_drops_sign_fill: and(one_use(ashr(%x, A)), B) => and(lshr(%x, A), B) if A u< width(%x) && B & ~(-1 u>> A) == 0
shift_drops_mask: $shift(and(%x, A), B) => $shift(%x, B) if B u< width(%x) && ~A & $kept == 0
    for $shift, $kept in (shl, -1 u>> B), (lshr, -1 << B)
mask_after_shift: and(one_use(lshr(one_use(and(%x, A)), B)), C) => and(lshr(%x, B), A u>> B & C) if B u< width(%x)
offset_shifted: add(one_use(shl(one_use(add(%x, A)), B)), C) => add(shl(%x, B), (A << B) + C) if B u< width(%x)
shift_together: $op(one_use($shift(%x, %n)), one_use($shift(%y, %n))) => $shift($op(%x, %y), %n)
    for $op in and, or, xor for $shift in shl, lshr
rotate: or(one_use(shl(%x: T, A)), one_use(lshr(%x, B))) => math<fshl>(%x, %x, A: T)
    if A u< width(%x) && A != 0 && B == width(%x) - A at 32, 64
"
);
