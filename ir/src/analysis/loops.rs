use super::{Analysis, DominatorTree};
use crate::core::{Block, Ir, Region, SideTable};

/// A region's natural loops and how they nest. A loop goes by its header, the block that dominates it.
///
/// A cycle with several entries is no loop of its own; its blocks belong to the loop around it.
#[derive(Debug)]
pub struct Loops {
    innermost: SideTable<Block, Option<Block>>,
    loops: SideTable<Block, Loop>,
    headers: Vec<Block>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Loop {
    parent: Option<Block>,
    depth: usize,
    /// Its blocks, with those of inner loops.
    size: usize,
    /// It and its inner loops are numbered from `first` on.
    first: usize,
    count: usize,
}

impl Loops {
    /// The headers, each before those of the loops inside it.
    pub fn headers(&self) -> &[Block] {
        &self.headers
    }

    /// The header of the innermost loop that holds the block.
    pub fn innermost(&self, block: Block) -> Option<Block> {
        self.innermost[block]
    }

    /// The header of the loop around this header's.
    pub fn parent(&self, header: Block) -> Option<Block> {
        self.loops[header].parent
    }

    /// How many loops hold the block.
    pub fn depth(&self, block: Block) -> usize {
        self.innermost(block).map_or(0, |header| self.loops[header].depth)
    }

    /// How many blocks this header's loop has.
    pub fn size(&self, header: Block) -> usize {
        self.loops[header].size
    }

    /// Whether this header's loop holds the block, in constant time.
    pub fn contains(&self, header: Block, block: Block) -> bool {
        let Loop { first, count, .. } = self.loops[header];
        self.innermost(block).is_some_and(|inner| (first..first + count).contains(&self.loops[inner].first))
    }
}

impl Analysis for Loops {
    const CONTROL_FLOW_ONLY: bool = true;

    /// Inner loops are found first, and then stand for all their blocks (Tarjan, 1974).
    fn compute(ir: &Ir, region: Region) -> Self {
        let tree = ir.analysis::<DominatorTree>(region);
        let mut this = Self { innermost: SideTable::new(), loops: SideTable::new(), headers: Vec::new() };
        let (mut absorbed_by, mut pending) = (SideTable::<Block, Option<Block>>::new(), Vec::new());
        for &header in tree.preorder().iter().rev() {
            pending.extend(header.predecessors(ir).filter(|&latch| tree.dominates(header, latch)));
            if pending.is_empty() {
                continue;
            }
            this.headers.push(header);
            this.innermost[header] = Some(header);
            let mut own = Loop { size: 1, count: 1, ..Loop::default() };
            while let Some(mut block) = pending.pop() {
                while let Some(outer) = absorbed_by[block].filter(|_| block != header) {
                    absorbed_by[block] = Some(header);
                    block = outer;
                }
                if block == header {
                    continue;
                }
                absorbed_by[block] = Some(header);
                if *this.innermost[block].get_or_insert(header) == block {
                    this.loops[block].parent = Some(header);
                }
                (own.size, own.count) = (own.size + this.loops[block].size.max(1), own.count + this.loops[block].count);
                pending.extend(block.predecessors(ir).filter(|&predecessor| tree.contains(predecessor)));
            }
            this.loops[header] = own;
        }
        this.headers.reverse();
        let (mut next_inside, mut next_outermost) = (SideTable::<Block, usize>::new(), 0);
        for &header in &this.headers {
            let Loop { parent, count, .. } = this.loops[header];
            let next = parent.map_or(&mut next_outermost, |parent| &mut next_inside[parent]);
            let first = std::mem::replace(next, *next + count);
            next_inside[header] = first + 1;
            this.loops[header] =
                Loop { first, depth: parent.map_or(0, |parent| this.loops[parent].depth) + 1, ..this.loops[header] };
        }
        this
    }
}
