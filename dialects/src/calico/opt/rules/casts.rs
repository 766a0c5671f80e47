//! Casts, and arithmetic that can be done before or without one.

pub(super) const RULES: irloom::rules::RuleText = irloom::rules!(
    "
cast_twice: $cast($cast(%x)) => $cast(%x) for $cast in zext, sext, trunc
extend_sign_of_zeros: sext(zext(%x)) => zext(%x)
extend_without_sign: sext(%x) => zext(%x) if has_zeros(%x, MIN)
cut_below_extension: trunc($extend(%x)): T => trunc(%x) if width(T) u< width(%x) for $extend in zext, sext
cut_within_extension: trunc($extend(%x)): T => $extend(%x) if width(T) u> width(%x) for $extend in zext, sext
cut_and_extend: zext(trunc(%x: T): N): T => and(%x, (1 << width(N)) - 1)
cut_zeros_and_extend: zext(trunc(%x): N): T => $cast(%x) if $applies && has_zeros(%x, -1 << width(N))
    for $cast, $applies in (zext, width(%x) u< width(T)), (trunc, width(%x) u> width(T))
extend_masked_cut: zext(one_use(and(one_use(trunc(%x: T)), C))): T => and(%x, unsigned(C))
cut_drops_mask: trunc(and(%x, C)): N => trunc(%x) if (unsigned(C): N) == -1
cut_drops_constant: trunc($op(%x, C)): N => trunc(%x) if (unsigned(C): N) == 0 for $op in add, or, xor
mask_undoes_sign: and(sext(%x), (1 << width(%x)) - 1) => zext(%x)
mask_ignores_sign: and(one_use(sext(%x)), C) => zext(and(%x, unsigned(C))) if C u>> width(%x) == 0
shift_makes_sign: ashr(shl(zext(%x): T, C), C) => sext(%x) if C == width(T) - width(%x)
cut_address: trunc(one_use(ptrtoint(%p))) => ptrtoint(%p)

narrow_both: trunc(one_use($op($left(%x: N), $right(%y: N)))): N => $op(%x, %y)
    for $op in add, sub, and, or, xor for $left, $right in (zext, zext), (sext, sext)
narrow_constant: trunc(one_use($op($extend(%x: N), C))): N => $op(%x, unsigned(C))
    for $op in add, and, or, xor for $extend in zext, sext
narrow_one: trunc(one_use($op(one_use($extend(%x: N)), %y))): N => $op(%x, trunc(%y))
    for $op in add, sub, and, or, xor for $extend in zext, sext
narrow_subtrahend: trunc(one_use(sub(%y, one_use($extend(%x: N))))): N => sub(trunc(%y), %x) for $extend in zext, sext
narrow_shift: trunc(one_use($shift($extend(%x: N), C))): N => $shift(%x, unsigned(C)) if C u< width(N)
    for $shift, $extend in (shl, zext), (shl, sext), (lshr, zext), (ashr, sext)
widen_sum: $outer(one_use(add(one_use($inner(%x: N)), C))) => add($inner(%x), signed(C)) if $fits
    for $outer, $inner, $fits in (sext, sext, signed(signed(C): N) == C), (sext, zext, signed(signed(C): N) == C && width(C) u> width(N) + 1),
    (zext, zext, C u>> width(N) == 0)
extend_afterwards: $op(one_use($extend(%x: N)), one_use($extend(%y: N))) => $extend($op(%x, %y))
    for $op in and, or, xor for $extend in zext, sext
mask_before_extending: and(one_use(zext(%x)), C) => zext(and(%x, unsigned(C)))
set_before_extending: $op(one_use(zext(%x)), C) => zext($op(%x, unsigned(C))) if C u>> width(%x) == 0 for $op in or, xor
shift_before_extending: lshr(one_use(zext(%x)), C) => zext(lshr(%x, unsigned(C))) if C u< width(%x)
extend_sign_test: $extend(one_use(icmp<slt>(%x: T, 0))): T => $shift(%x, width(T) - 1)
    for $extend, $shift in (zext, lshr), (sext, ashr)
extend_bit_test: zext(one_use(icmp<ne>(%x: T, 0))): T => %x if has_zeros(%x, ~1)

convert_without_sign: uitofp(%x: i64): float => sitofp(%x) if has_zeros(%x, MIN)
widen_and_round: fptrunc(fpext(%x: f32): f64): f32 => %x
convert_before_extending: $convert($extend(%x)): float => $narrow(%x)
    for $convert, $extend, $narrow in (sitofp, sext, sitofp), (sitofp, zext, uitofp), (uitofp, zext, uitofp)
"
);
