//! The kernels that flood a map: they fill an array of keys outwards from the seeds.
//!
//! `tiles/`, `bfs.rs` and `dial.rs` are for flat maps of squares, and `lattice/` is for any graph.
//! `choice.rs` decides which of them run.

mod bfs;
mod choice;
mod dial;
mod exits;
mod lattice;
mod problem;
mod tiles;

pub(super) use choice::FloodKey;
pub(super) use exits::exits;
pub(super) use lattice::sparse::SparseVolume;
pub(super) use problem::{Flood, Flooded, LatticeFlood, Tuning};
