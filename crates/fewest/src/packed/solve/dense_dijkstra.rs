//! Dijkstra's algorithm for a state of few bits. With costs of 0 and 1 it is a 0–1 BFS, and with unit
//! costs a BFS that keeps its depths.
//!
//! Goals are tested after each run of states, so that a long thin space is quick too.

use super::dense_goals::GoalTester;
use super::{Path, Reached, Wanted, bounded};
use crate::base::{Error, Outcome};
use crate::packed::dense::run_len;
use crate::packed::{DijkstraQueue, Goal, Order, Task};

/// Finds the best plan, or without `wanted` only its cost. `order` says whether all moves cost 1.
pub(crate) fn solve(
    task: Task,
    (bits, order): (u32, Order),
    goal: &dyn Goal,
    wanted: Option<&mut Wanted>,
) -> Result<Outcome<Path>, Error> {
    bounded(|lower_bound| {
        let reached = search(task, (bits, order), Some(goal), wanted.is_some(), lower_bound)?;
        match wanted {
            Some(wanted) => reached.plans(task)?.with_fewest_moves().answer(task, wanted),
            None => Ok(reached.cost().map(Path::costing)),
        }
    })
}

/// Settles every state that may lie on a cheapest plan, or without a goal, all that can be reached.
pub(crate) fn reach(
    task: Task,
    space: (u32, Order),
    goal: Option<&dyn Goal>,
) -> Result<Reached, Error> {
    search(task, space, goal, true, &mut 0)
}

/// Settles states up to the first goal, or with `finishes_cost` up to the last state of that cost.
fn search(
    task: Task,
    (bits, order): (u32, Order),
    goal: Option<&dyn Goal>,
    finishes_cost: bool,
    lower_bound: &mut u64,
) -> Result<Reached, Error> {
    let mut queue = DijkstraQueue::new(task, bits)?;
    let mut tester = GoalTester::new(goal, task.budget);
    let (mut goals, mut tested) = (Vec::new(), 0);
    let mut goes_on = Ok(true);
    loop {
        // A goal that was settled before a limit or an error still counts.
        if goals.is_empty()
            && let Some(offset) = tester.first(&queue.settled[tested..])?
        {
            goals.push(queue.settled[tested + offset]);
            tested += offset + 1;
        }
        let mut end = queue.settled.len();
        if let Some(&goal) = goals.first().filter(|_| finishes_cost) {
            let best = queue.cost_of(goal);
            end = queue.settled.partition_point(|&state| queue.cost_of(state) <= best);
            let ties = &queue.settled[tested..end];
            tester.each(ties, |offset| {
                goals.push(ties[offset]);
                true
            })?;
        }
        tested = end;
        let is_done = goals.first().is_some_and(|&goal| {
            !finishes_cost || order == Order::BreadthFirst || queue.now > queue.cost_of(goal)
        });
        *lower_bound = goals.first().map_or(queue.now, |&goal| queue.cost_of(goal));
        if is_done || !goes_on? {
            return Ok(Reached { distances: queue.into_distances(end), goals, order });
        }
        task.budget.check_states(end)?;
        let first = queue.head;
        goes_on = queue.expand(task, first + run_len(task, first));
        goes_on = goes_on
            .and_then(|it| Ok(task.budget.poll((queue.head - first) as u64).map(|()| it)?));
    }
}
