//! `--optimize-loops`.

use irloom::Mapping;
use irloom::interfaces::Effect;
use irloom::prelude::*;

use super::accumulators;
use super::counted_loop::CountedLoop;
use super::counters::widen_counters;
use super::phis::item_for;
use super::vectorize::vectorize;
use crate::calico::ir::*;

pub(super) fn run(ir: &mut Ir, region: Region) -> usize {
    let bodies = Vec::from_iter(region.blocks(ir).filter(|&block| CountedLoop::with_body(ir, block).is_some()));
    // Changing one loop may change the edge into the next, so each is looked at again.
    let improve = |&body: &Block| {
        CountedLoop::with_body(ir, body).and_then(|own| vectorize(ir, &own).or_else(|| carry(ir, &own))).is_some()
    };
    let improved = bodies.iter().map(improve).filter(|&is_changed| is_changed).count();
    improved + accumulators::run(ir, region) + widen_counters(ir, region)
}

/// If the loop's only store is to one place, as in `c[i][j] += …`, each round takes the last one's value from a
/// register and not from there. The store stays, so it does not matter what else may read that place.
fn carry(ir: &mut Ir, counted: &CountedLoop) -> Option<()> {
    let mut effects = counted
        .body
        .ops(ir)
        .filter(|op| !matches!(op.effect(ir), Effect::None | Effect::Removable) && !op.is::<Branch>(ir));
    let store = effects.next()?.cast::<Store>(ir).filter(|store| store.is_plain(ir) && effects.next().is_none())?;
    drop(effects);
    let (address, ty) = (store.address.get(ir), store.value.ty(ir));
    let is_of_place = |load: &Load| load.address.get(ir) == address && load.result.ty(ir) == ty && load.is_plain(ir);
    let earlier = counted.body.ops(ir).take_while(|&op| op != *store);
    let load =
        earlier.filter_map(|op| op.cast::<Load>(ir)).find(is_of_place).filter(|_| counted.is_invariant(ir, address))?;

    let ((guard, firsts), first_load) = (counted.detach(ir), counted.new_block(ir));
    let location = load.location(ir);
    let mut b = Builder::at_end(ir, guard);
    let runs = counted.first_test(b.set_location(location), item_for(&firsts, counted.counter)?);
    CondBranch::build(&mut b, runs, first_load, counted.header);
    let first = b.set_point(InsertPoint::End(first_load)).clone_op(*load, &mut Mapping::new());
    first.move_to(&mut b, InsertPoint::End(first_load));
    Branch::build(&mut b, counted.header);
    for (phi, item) in firsts {
        phi.add_incoming(&mut b, item, guard);
        phi.add_incoming(&mut b, item, first_load);
    }
    let point = counted.header.after_phis(&b);
    let pairs = [
        (Undef.intern(&b, ty).into(), guard),
        (first.result(&b, 0).into(), first_load),
        (store.value.get(&b), counted.body),
    ];
    let carried = Phi::builder(b.set_point(point), ty).incoming(pairs).build().result.value(&b);
    load.replace(ir, &[carried.into()]);
    Some(())
}
