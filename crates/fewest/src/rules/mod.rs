//! Any states and moves, from a few lines of rules that are compiled to machine code.
//!
//! ```
//! use fewest::rules::{Rules, State};
//!
//! let text = "
//!     param n = 4
//!     state stack: permutation(n)
//!     move flip(k in 2..=n) { reverse(stack[0..k]) }
//!     goal stack == [i for i in 0..n]
//! ";
//! let pancakes = Rules::builder(text).set("n", 5).build()?;
//! assert_eq!(pancakes.explore().run()?.counts, [1, 4, 12, 35, 48, 20]);
//!
//! let answer = pancakes.solve().from(State::new().with("stack", [2, 3, 1, 0, 4])).run()?;
//! assert_eq!(answer.outcome.plan().unwrap().moves(), ["flip 2", "flip 4"]);
//! # Ok::<(), fewest::Error>(())
//! ```
//!
//! Searches use the threads of the current rayon pool.

mod compile;
mod contest;
mod instance;
mod language;
mod query;

pub use crate::base::Diagnostic;
pub use compile::Engine;
pub use contest::{InputSize, Problem};
pub use instance::{MAX_BYTES, Rules, RulesBuilder};
pub use language::{State, Value};
#[doc(hidden)]
pub use query::Tuning;
pub use query::{Answer, Estimate, Exploration, Explore, Guide, Solution, Solve, Table, Tabulate};

/// What the `fewest-cluster` crate builds on. It is not for other use, and may change.
#[doc(hidden)]
pub mod cluster {
    pub use super::query::difference;

    /// The bytes that a search keeps to when it is given no limit.
    pub fn default_memory() -> u64 {
        crate::base::Budget::unlimited().max_bytes()
    }

    pub use crate::packed::explore::shard::Peers;
}

/// What the `fewest` command's `judge`, `check`, `stress` and `test` build on. It is not for other use, and may change.
#[doc(hidden)]
pub mod judging {
    pub use super::contest::{
        Board, Cause, Detail, Generator, Judged, Observation, Suite, Test, Trial, Verdict,
        same_tokens,
    };
    pub use super::language::StatementLimits;
}
