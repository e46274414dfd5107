//! The command, run as a user runs it. `FEWEST_BINARY` names another build to test.

mod bodies;
mod drives;
mod examples;
mod fields;
mod judge;
mod lattices;
mod lengths;
mod misreads;
mod points;
mod puzzles;
mod rasters;
mod released;
mod routes;
mod shared;
mod support;
mod tables;
mod terrain;
mod water;

#[cfg(unix)]
mod disk;
#[cfg(unix)]
mod docs;
#[cfg(unix)]
mod hosts;
#[cfg(target_os = "linux")]
mod limits;
#[cfg(target_os = "linux")]
mod stress;
#[cfg(target_os = "linux")]
mod verdicts;
