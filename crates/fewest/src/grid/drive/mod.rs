//! Commands for a robot that has a heading. A [`Robot`] is a [`Vehicle`] with the default options.
//!
//! Every search runs backwards from the goals, so that one kernel serves both a plan and a table of
//! costs. `Model::kernel` chooses among bit-parallel BFS, Dial's algorithm and A*.

mod a_star;
mod bfs;
mod depths;
mod dial;
mod footprint;
mod model;
mod polygon;
mod pose;
mod robot;
#[cfg(test)]
mod robot_tests;
mod vehicle;
#[cfg(test)]
mod vehicle_tests;

pub use pose::{Command, Drive, Heading, Pose, Stance, Trip};
pub use robot::Robot;
pub use vehicle::Vehicle;
