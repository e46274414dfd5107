//! The result of a walk's search to the end.

use crate::rules::language::Numbers;

pub(crate) struct Survey {
    /// How many states are reached, and the cost of the last.
    pub(crate) extent: (u64, u64),
    /// The least cost of each value of some numbers of the state, or -1.
    pub(crate) least_costs: Option<Numbers>,
}
