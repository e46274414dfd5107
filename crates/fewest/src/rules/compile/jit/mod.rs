//! Machine code for lowered rules. Without the feature `rules` there is no compiler, and all code
//! stays on the interpreter.
//!
//! The back end wraps the code for one state in a loop, which `frames` describes. `cache` keeps the
//! functions for other cases, and `native` calls them safely.

#[cfg_attr(feature = "rules", path = "cranelift/mod.rs")]
#[cfg_attr(not(feature = "rules"), path = "absent.rs")]
mod backend;
mod cache;
mod frames;
mod native;
#[cfg(all(test, feature = "rules"))]
mod tests;

pub(crate) use cache::Reusable;
pub(crate) use frames::Driver;
pub(crate) use native::Native;
