//! Rules that are ready to search. A `Prepared` holds what all cases of an input share, an
//! `Instance` adds the values of one case, and a `Machine` offers its moves to the searches.

#[expect(clippy::module_inception, reason = "each file is named for its type")]
mod instance;
mod machine;
mod prepared;
mod rules;
mod starts;

pub(super) use instance::Instance;
pub(super) use machine::Machine;
pub(super) use prepared::{Case, Prepared, Text};
pub use rules::{MAX_BYTES, Rules, RulesBuilder};
pub(super) use starts::{distinct, starts};
