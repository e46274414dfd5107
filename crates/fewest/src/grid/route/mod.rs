//! Routes between cells.
//!
//! A query tries the straight line, then a best-first search (jump points where prices are uniform,
//! and A* elsewhere). If that search uses up its share of the work of a distance field, a field
//! answers instead. `strategy.rs` chooses the searches, and `run.rs` runs them.

mod a_star;
mod batch;
mod frontier;
mod hierarchy;
mod jump_points;
mod landmarks;
mod lattice;
mod lattice_heuristic;
mod line;
mod matrix;
mod router;
mod run;
mod smooth;
#[cfg(test)]
mod smooth_tests;
mod strategy;
#[cfg(test)]
mod tests;
mod waypoints;

pub use router::Router;
pub use waypoints::Route;
