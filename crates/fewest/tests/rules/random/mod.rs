//! Random programs that carry their own meaning, and the trial that holds the library to it. The
//! fuzz targets use this too.

mod author;
mod contest;
mod expressions;
mod model;
mod plain;
mod program;
mod statements;
mod states;
mod trial;

pub use contest::contest_trial;
pub use program::Style;
pub use trial::{Tally, trial};
