//! Requests on rules files: `solve`, `explore` and `table`.

mod each;
mod explore;
mod limits;
mod load;
mod notes;
pub mod report;
mod solve;

pub use each::{EachRequest, solve_each};
pub use explore::{ExploreRequest, TableRequest};
pub use limits::RequestLimits;
pub use load::{ENGINES, LoadedRules, RulesRequest, UserValue, by_name, load_problem};
pub use notes::{assumes_estimate, note_cuts};
pub use solve::{ESTIMATES, SolveRequest, StateQueries};
