//! `--dot`: control flow and dominator trees, for Graphviz.

use std::io::{self, Write};

use crate::analysis::DominatorTree;
use crate::core::{Block, Ir, Region, SideTable};

/// Text that stays text inside a DOT string.
fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace(|next: char| next.is_control(), " ")
}

/// One cluster for each region that has control flow.
pub(super) fn write(ir: &Ir, shows_dominators: bool, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "digraph {{\n  node [shape=box, fontname=monospace];")?;
    let regions = ir
        .root()
        .nested_regions(ir)
        .into_iter()
        .filter(|region| region.has_control_flow(ir) && region.entry(ir).is_some());
    regions.enumerate().try_for_each(|(cluster, region)| write_region(ir, region, cluster, shows_dominators, out))?;
    writeln!(out, "}}")
}

fn write_region(
    ir: &Ir,
    region: Region,
    cluster: usize,
    shows_dominators: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let title = region.parent(ir).map(|owner| {
        owner.symbol_name(ir).map_or_else(|| owner.name(ir).into_owned(), |name| format!("@{}", name.text(ir)))
    });
    writeln!(out, "  subgraph cluster_{cluster} {{\n    label=\"{}\";", escaped(&title.unwrap_or_default()))?;
    let mut numbers = SideTable::<Block, usize>::new();
    for (number, block) in region.blocks(ir).enumerate() {
        numbers[block] = number;
        let name = block.name(ir).map_or_else(|| format!("bb{number}"), |name| name.text(ir).into_owned());
        let ops: String =
            block.ops(ir).filter(|_| !shows_dominators).map(|op| format!("  {}\\l", escaped(&op.name(ir)))).collect();
        writeln!(out, "    b{cluster}_{number} [label=\"^{}\\l{ops}\"];", escaped(&name))?;
    }
    let tree = shows_dominators.then(|| DominatorTree::new(ir, region));
    for block in region.blocks(ir) {
        let targets: Vec<Block> =
            tree.as_ref().map_or_else(|| block.successors(ir).collect(), |tree| tree.children(block).collect());
        targets.into_iter().try_for_each(|target| {
            writeln!(out, "    b{cluster}_{} -> b{cluster}_{};", numbers[block], numbers[target])
        })?;
    }
    writeln!(out, "  }}")
}
