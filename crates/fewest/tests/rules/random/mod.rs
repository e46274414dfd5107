//! Random programs with an independent model of their meaning, and the trial that compares the
//! library with that model. The fuzz targets use this too.

mod author;
mod contest;
mod expressions;
mod graphs;
mod loops;
mod model;
mod plain;
mod program;
mod statements;
mod states;
mod trial;
mod walks;

pub use contest::contest_trial;
pub use loops::loop_trial;
pub use program::Style;
pub use trial::{Tally, quick_trial, trial};
pub use walks::walk_trial;
