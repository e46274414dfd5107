#![doc = include_str!("../README.md")]

mod base;
pub mod grid;
#[cfg(feature = "rules")]
mod packed;
#[cfg(feature = "rules")]
pub mod rules;
mod search;
mod simd;

pub use base::error::Error;
pub use base::limits::{Limits, StopReason};
pub use base::outcome::{Outcome, Plan, Stopped};
pub use base::watch::Watch;
pub use search::{Cost, MoveTable, Reversible, Search, Space, Successors, cheapest, shortest};
pub use simd::Simd;
