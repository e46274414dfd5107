//! Parameters, states and queries for rules files, as users write them.

mod collection;
mod queries;
mod source;
mod states;
mod values;

pub use collection::{Collection, Level};
pub use queries::{Queries, Query};
pub use source::text;
pub use states::{state, state_from_json, to_json};
pub use values::{Reading, from_json, parameter, value_file};
