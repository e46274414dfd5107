//! Counting the reachable states by their distance to the nearest goal.

use super::LayerCounts;
use crate::base::{Error, reserved};
use crate::packed::solve::goal_distances::{self, NO_PATH};
use crate::packed::{Goal, Task};

/// Sets `unsolvable` to the number of states that reach no goal.
pub(crate) fn explore(
    task: Task,
    goal: &dyn Goal,
    counts: &mut LayerCounts,
    unsolvable: &mut Option<u64>,
) -> Result<(), Error> {
    let (states, keys) = goal_distances::exactly(task, goal)?;
    let mut order: Vec<u32> = reserved(keys.len())?;
    order.extend((0..keys.len() as u32).filter(|&number| keys[number as usize] != NO_PATH));
    *unsolvable = Some((keys.len() - order.len()) as u64);
    let cost = |&number: &u32| keys[number as usize].0;
    order.sort_unstable_by_key(cost);
    for layer in order.chunk_by(|one, other| cost(one) == cost(other)) {
        counts
            .record(cost(&layer[0]), layer.iter().map(|&number| states.state(number as usize)))?;
    }
    Ok(())
}
