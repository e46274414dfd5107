//! The queues of searches in which a state has so few bits that it is its own index. Machine code
//! works on their fields directly. The methods here are its plain twins, and do whatever it leaves.
//!
//! Both ways stop at exactly the same state, so the work that a search reports does not depend on
//! when its moves were compiled.

mod bfs;
mod dijkstra;

pub(crate) use bfs::BfsQueue;
pub(crate) use dijkstra::DijkstraQueue;

use super::Task;

/// A search tests goals and reads the clock after at most this many states, or this many moves.
const MAX_RUN_STATES: usize = 1 << 14;
const MAX_RUN_MOVES: usize = 1 << 24;
/// It expands at most this fraction (1/n) more states than it needed to.
const OVERSHOOT: usize = 16;

/// How many more states to expand before the next test, when `done` have been expanded.
pub(super) fn run_len(task: Task, done: usize) -> usize {
    let most = (MAX_RUN_MOVES / task.moves.max_branching().max(1)).min(MAX_RUN_STATES);
    (done / OVERSHOOT).min(most).max(1)
}

/// The room that a list of `len` states needs, so that the next state's successors fit and those of
/// many more probably do.
fn room(task: Task, len: usize) -> usize {
    task.moves.max_branching() + 1 + len.min(MAX_RUN_STATES)
}
