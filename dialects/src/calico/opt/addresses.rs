//! Undoes the flattening of `gep`s where no one instruction computes the address. Then `a[i].x` and `a[i].y` share
//! `a[i]`, and a loop over `j` can leave `a[i]` of `a[i][j]` outside.

use irloom::prelude::*;

use crate::calico::ir::Gep;

pub(super) fn run(ir: &mut Ir, root: Op) -> usize {
    let is_compound = |gep: &Gep| match gep.indices.count(ir) {
        0 => false,
        1 => {
            let is_costly = |(_, scale)| !matches!(scale, 1 | 2 | 4 | 8) || gep.base.get(ir).as_constant().is_some();
            gep.offset.get(ir) != 0 && gep.terms(ir).any(is_costly)
        }
        _ => true,
    };
    let compound = Vec::from_iter(root.walk(ir).filter_map(|op| op.cast(ir)).filter(is_compound));
    for &gep in &compound {
        let (mut address, offset, terms) = (gep.base.get(ir), gep.offset.get(ir), Vec::from_iter(gep.terms(ir)));
        let b = &mut Builder::before(ir, *gep);
        for (index, scale) in terms {
            address = Gep::builder(b, address).indices([index]).scales(vec![scale]).build().result.value(b).into();
        }
        if offset != 0 {
            address = Gep::builder(b, address).offset(offset).build().result.value(b).into();
        }
        gep.replace(ir, &[address]);
    }
    compound.len()
}
