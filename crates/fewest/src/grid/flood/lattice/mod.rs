//! The kernels for volumes and for arbitrary graphs.

pub(super) mod bfs;
mod brick;
pub(super) mod bricks;
pub(super) mod dijkstra;
pub(super) mod sparse;
mod unvisited;
