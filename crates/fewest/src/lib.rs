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

/// What the `fewest` command's allocator builds on. It is not for other use, and may change.
#[cfg(feature = "rules")]
#[doc(hidden)]
pub mod process {
    pub use crate::base::memory::allocation_may_fail;
    pub use crate::base::system::free_memory;
}
