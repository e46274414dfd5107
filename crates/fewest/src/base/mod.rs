//! What every layer needs: errors, limits, outcomes and memory.

pub(crate) mod cell;
#[cfg(feature = "rules")]
mod cgroup;
#[cfg(feature = "rules")]
pub(crate) mod diagnostic;
pub(crate) mod error;
pub(crate) mod limits;
pub(crate) mod members;
pub(crate) mod memory;
pub(crate) mod outcome;
pub(crate) mod pool;
pub(crate) mod spare;
#[cfg(feature = "rules")]
pub(crate) mod stored;
#[cfg(feature = "rules")]
pub(crate) mod system;
pub(crate) mod watch;
