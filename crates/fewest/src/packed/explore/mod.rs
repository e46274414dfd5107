//! Searches that count the states at each distance, one a file or folder.

pub(crate) mod bfs;
pub(crate) mod bitmaps;
pub(crate) mod dijkstra;
pub(crate) mod distributed;
pub(crate) mod external;
mod layer_counts;
pub(crate) mod shard;
pub(crate) mod to_goal;

pub(crate) use layer_counts::{LayerCounts, Listener};
