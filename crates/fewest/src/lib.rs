#![doc = include_str!("../README.md")]

#[cfg(feature = "rules")]
mod engine;
mod error;
pub mod grid;
mod limits;
mod memory;
mod numbered;
mod outcome;
#[cfg(feature = "rules")]
pub mod rules;
mod search;
mod simd;
mod space;
#[cfg(feature = "rules")]
mod stored;
#[cfg(feature = "rules")]
mod system;

pub use error::Error;
pub use limits::{Limits, StopReason, Watch};
pub use outcome::{Outcome, Plan, Stopped};
pub use search::{MoveTable, Search, cheapest, shortest};
pub use simd::Simd;
pub use space::{Cost, Reversible, Space, Successors};
