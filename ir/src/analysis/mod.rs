//! Facts about a region's control flow and values, for any dialect.

mod cache;
mod dataflow;
mod dominators;
mod flow_graph;
mod frontiers;
mod liveness;
mod loops;

pub use cache::Analysis;
pub use dataflow::{Dataflow, Solution};
pub use dominators::DominatorTree;
pub use flow_graph::reverse_post_order;
pub use frontiers::Frontiers;
pub use liveness::Liveness;
pub use loops::Loops;
