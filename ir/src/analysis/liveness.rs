use super::Analysis;
use crate::core::{Block, Ir, Op, Region, SideTable, Value};

/// Which of a region's values are live at the edges of its blocks.
///
/// A phi uses its item at the end of the predecessor, and a use inside a nested region counts for the op
/// around it. The cost is the total size of the answer.
#[derive(Debug)]
pub struct Liveness {
    live_in: SideTable<Block, Vec<Value>>,
    live_out: SideTable<Block, Vec<Value>>,
}

impl Liveness {
    /// The values from other blocks that may be used after the block begins, in the order of their definitions.
    pub fn live_in(&self, block: Block) -> &[Value] {
        &self.live_in[block]
    }

    /// The values that may be used after the block ends, in the order of their definitions.
    pub fn live_out(&self, block: Block) -> &[Value] {
        &self.live_out[block]
    }
}

/// Adds the value unless it was the last one added, and returns whether it did.
fn add(list: &mut Vec<Value>, value: Value) -> bool {
    let is_new = list.last() != Some(&value);
    list.extend(is_new.then_some(value));
    is_new
}

impl Analysis for Liveness {
    fn compute(ir: &Ir, region: Region) -> Self {
        let (mut this, mut pending) = (Self { live_in: SideTable::new(), live_out: SideTable::new() }, Vec::new());
        let block_here = |op: Op| {
            std::iter::once(op).chain(op.ancestors(ir)).find(|op| op.parent_region(ir) == Some(region))?.block(ir)
        };
        for home in region.blocks(ir) {
            for value in home.arguments(ir).chain(home.ops(ir).flat_map(|op| op.results(ir))) {
                for found in value.uses(ir) {
                    let is_phi_here = found.op.is_phi(ir) && found.op.parent_region(ir) == Some(region);
                    let predecessor = is_phi_here.then(|| found.op.incoming_block(ir, found.index));
                    predecessor.inspect(|&block| _ = add(&mut this.live_out[block], value));
                    pending.extend(predecessor.or_else(|| block_here(found.op)));
                }
                while let Some(block) = pending.pop() {
                    if block != home && add(&mut this.live_in[block], value) {
                        pending.extend(
                            block.predecessors(ir).filter(|&predecessor| add(&mut this.live_out[predecessor], value)),
                        );
                    }
                }
            }
        }
        this
    }
}
