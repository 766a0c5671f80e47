//! The rules of `--canonicalize`. `ir-opt --prove-rules` proves them.
//!
//! The folders come first, so nothing here is about `x + 0` and the like. Constants go last, a constant is added and not
//! subtracted, and a comparison with one is strict: the other rules look only for those forms.

mod arithmetic;
mod bits;
mod casts;
mod comparisons;
mod selects;

use irloom::Dialect;

use super::known_bits::{HAS_ZEROS, has_zeros};

pub(in crate::calico) fn with_rules(dialect: Dialect) -> Dialect {
    let texts = [arithmetic::RULES, bits::RULES, casts::RULES, comparisons::RULES, selects::RULES];
    texts.into_iter().fold(dialect.with_predicate(HAS_ZEROS, has_zeros), Dialect::with_rules)
}
