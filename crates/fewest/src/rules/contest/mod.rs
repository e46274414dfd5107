//! Contest problems, which are rules with an `input` and an `output`.
//!
//! `judge` computes the output for an input, and `check` accepts any correct output. `generate`
//! makes random valid inputs, and `shrink` minimises one on which a program fails. `mutants` are the
//! rules with one mistake each. `suite` chooses tests that expose them, and `cause` finds the one
//! that a wrong program behaves like.

mod board;
mod cause;
mod check;
mod effort;
mod generate;
mod judge;
mod layout;
mod mutants;
mod problem;
mod rng;
mod searches;
mod shrink;
mod suite;

pub use board::Board;
pub use cause::{Cause, Observation};
pub use check::{Verdict, same_tokens};
pub use generate::{Generator, InputSize, Trial};
pub use judge::{Detail, Judged};
pub use problem::Problem;
pub use suite::{Suite, Test};
