//! The questions that can be asked of rules. Each fills a `Query`, asks `strategy` which searches to
//! try, and runs them from `packed`. `schedule` shares effort between blind and informed search.

mod after;
mod anytime;
mod attempt;
mod batch;
mod derived;
mod distances;
mod effort_limit;
mod ends;
mod estimate;
mod explore;
mod fingerprint;
mod guided;
mod informed;
mod pdb_cache;
mod run;
mod schedule;
mod solution;
mod solve;
mod strategy;
mod structure;
mod table;
mod walk;
mod written;

pub use estimate::{Estimate, Guide, Tuning};
pub use explore::{Exploration, Explore};
pub use fingerprint::difference;
pub use solution::{Answer, Solution};
pub use solve::Solve;
pub use table::{Table, Tabulate};
