//! Facts about a region's control flow and values, for any dialect.

mod dominators;
mod flow_graph;
mod frontiers;

pub use dominators::DominatorTree;
pub use flow_graph::reverse_post_order;
pub use frontiers::Frontiers;
