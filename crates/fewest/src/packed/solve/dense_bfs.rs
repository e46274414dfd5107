//! BFS for a state of few bits. Every move must cost 1, and time is linear in the moves.
//!
//! Goals are tested after each run of states, so that a long thin space is quick too.

use super::dense_goals::GoalTester;
use super::{Path, bounded};
use crate::base::{Error, Outcome};
use crate::packed::dense::run_len;
use crate::packed::{BfsQueue, Goal, Task};

/// The memory below which a hash table is the safer choice: the bitmap, and room for the queue.
pub(crate) fn least_bytes(bits: u32) -> usize {
    4 * BfsQueue::bitmap_bytes(bits)
}

/// Finds the best plan, or only its cost unless `needs_plan`.
pub(crate) fn solve(
    task: Task,
    bits: u32,
    goal: &dyn Goal,
    needs_plan: bool,
) -> Result<Outcome<Path>, Error> {
    bounded(|lower_bound| {
        let mut queue = BfsQueue::new(task, bits, needs_plan)?;
        let ended = search(task, &mut queue, Some(goal));
        *lower_bound = queue.depth + 1 + u64::from(queue.head == queue.layer_end());
        match ended? {
            (Some(index), _) if needs_plan => path(task, &queue, index).map(Some),
            (found, _) => Ok(found.map(|index| Path::costing(queue.depth_of(index)))),
        }
    })
}

/// How many states can be reached, and the depth of the last.
pub(crate) fn count(task: Task, bits: u32) -> Result<(u64, u64), Error> {
    let mut queue = BfsQueue::new(task, bits, false)?;
    let (_, count) = search(task, &mut queue, None)?;
    Ok((count as u64, queue.depth))
}

/// Runs until a goal is found, or no state is left. Returns the goal's index in the queue, and the
/// number of states that were reached.
fn search(
    task: Task,
    queue: &mut BfsQueue,
    goal: Option<&dyn Goal>,
) -> Result<(Option<usize>, usize), Error> {
    let mut tester = GoalTester::new(goal, task.budget);
    let (mut tested, mut dropped) = (0, 0);
    let mut expanded = Ok(());
    loop {
        // A goal that was reached before a limit or an error still counts.
        let found = tester.first(&queue.states[tested..])?.map(|offset| tested + offset);
        let count = dropped + queue.states.len();
        if found.is_some() || expanded.map(|()| queue.is_empty())? {
            return Ok((found, count));
        }
        task.budget.check_states(count)?;
        dropped += queue.forget();
        tested = queue.states.len();
        let first = queue.head;
        expanded = queue.expand(task, first + run_len(task, dropped + first));
        expanded = expanded.and_then(|()| Ok(task.budget.poll((queue.head - first) as u64)?));
    }
}

fn path(task: Task, queue: &BfsQueue, goal: usize) -> Result<Path, Error> {
    let parents = queue.parents.as_deref().unwrap_or_default();
    task.budget.check_bytes(queue.bytes(0) + 20 * queue.depth as usize)?;
    let parent = |&index: &usize| Some(parents[index] as usize).filter(|&parent| parent != index);
    let mut states: Vec<u64> =
        std::iter::successors(Some(goal), parent).map(|at| queue.states[at].into()).collect();
    states.reverse();
    Path::through(states, task)
}
