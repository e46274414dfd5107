//! The fewest moves from here to there, and which they are.
//!
//! Any states and moves, in one call:
//!
//! ```
//! let plan = fewest::shortest(1u32, |&n| [("double", n * 2), ("add one", n + 1)], |&n| n == 10);
//! assert_eq!(plan.unwrap().moves(), ["double", "double", "add one", "double"]);
//! ```
//!
//! The distance to every cell of a map:
//!
//! ```
//! use fewest::grid::{Distance, Grid};
//!
//! let grid = Grid::from_rows(&["..#.", "...."])?;
//! let field = grid.field_from([(0, 0)]).compute()?;
//! assert_eq!(field.get((0, 3)), Some(Distance::Whole(5)));
//! # Ok::<(), fewest::Error>(())
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | search with closures | [`shortest`], [`cheapest`] |
//! | choose the algorithm or set limits | [`Space`], [`Search`] |
//! | ask many questions of a small space | [`MoveTable`] |
//! | work on maps | [`grid`] |
//! | solve or explore a rules file | `rules`, with the cargo feature `rules` |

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
