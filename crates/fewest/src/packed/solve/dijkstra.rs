//! Dijkstra's algorithm over a hash table, up to the cheapest goals or to the end.

use super::{Path, Reached, Wanted, bounded};
use crate::base::{Error, Outcome};
use crate::packed::dijkstra::{Dijkstra, Order};
use crate::packed::{Expansion, Goal, Task};

/// States are tested for the goal this many at a time, so that their words stay in the cache.
const GOAL_BATCH: usize = 1 << 12;

/// Finds the best plan. [`Order::Cost`] finds only its cost.
pub(crate) fn solve(
    task: Task,
    order: Order,
    goal: &dyn Goal,
    wanted: &mut Wanted,
) -> Result<Outcome<Path>, Error> {
    bounded(|lower_bound| {
        let reached = search(task, order, Some(goal), false, lower_bound)?;
        if order == Order::Cost {
            return Ok(reached.cost().map(Path::costing));
        }
        reached.plans(task)?.answer(task, wanted)
    })
}

/// Settles every state that may lie on a cheapest plan, or without a goal, all that can be reached.
pub(crate) fn reach(task: Task, order: Order, goal: Option<&dyn Goal>) -> Result<Reached, Error> {
    // A free move can lead from the bucket of the first goal to another goal that is as cheap.
    search(task, order, goal, order == Order::Cost, &mut 0)
}

/// Settles states up to the first bucket that holds a goal, or with `finishes_cost` up to the last
/// bucket of that cost. No plan goes on from a goal.
fn search(
    task: Task,
    order: Order,
    goal: Option<&dyn Goal>,
    finishes_cost: bool,
    lower_bound: &mut u64,
) -> Result<Reached, Error> {
    let mut search = Dijkstra::new(task, order)?;
    let mut bucket = Vec::new();
    let mut goals = Vec::new();
    let mut words = Vec::new();
    let mut scratch = Expansion::default();
    while let Some((cost, _)) = search.pop(&mut bucket) {
        if !goals.is_empty() && cost > *lower_bound {
            break;
        }
        *lower_bound = cost;
        task.check_cost(cost)?;
        search.settle(&bucket)?;
        let known_goals = goals.len();
        if let Some(goal) = goal {
            for indices in bucket.chunks(GOAL_BATCH) {
                search.distances.states.gather(indices, &mut words);
                let found = goal.all(&words, &mut scratch, task.budget)?;
                goals.extend(found.into_iter().map(|at| indices[at]));
            }
        }
        if goals.len() > known_goals {
            if !finishes_cost {
                break;
            }
            // The new goals are in the order of the bucket.
            let mut new_goals = goals[known_goals..].iter().peekable();
            bucket.retain(|index| new_goals.next_if_eq(&index).is_none());
        }
        search.expand(&bucket)?;
    }
    Ok(Reached { distances: search.distances, goals, order })
}
