//! Searches over states that are packed in words. They know nothing of the rules language, and
//! meet it at the two traits here.
//!
//! The files of this folder are what the searches share. `rank/` numbers states, `heuristic/`
//! bounds their costs, `solve/` finds plans, and `explore/` counts the states at each distance.
//! The plain twin of every search is `tests/rules/random/plain.rs`.

mod bfs;
mod dense;
mod dijkstra;
mod distances;
mod enumerate;
mod expansion;
pub(crate) mod explore;
pub(crate) mod heuristic;
pub(crate) mod rank;
mod registry;
mod round;
pub(crate) mod solve;
mod symmetry;

pub(crate) use dense::{BfsQueue, DijkstraQueue};
pub(crate) use dijkstra::Order;
pub(crate) use distances::Distances;
pub(crate) use enumerate::{Allowance, Reachable, enumerate};
pub(crate) use expansion::{Expansion, batch_len};
pub(crate) use registry::{StateMap, StateRegistry, hash};
pub(crate) use round::Round;
pub(crate) use symmetry::{Bits, Quotient, Symmetry};

use crate::base::{Budget, Error, StopReason};

/// A cost, and then a number of moves.
pub(crate) type Key = (u64, u32);

/// Stands for every cost that is too large to count.
pub(crate) const TOO_FAR: u64 = 1 << 63;

/// Returns the key after one more move, which costs `step`.
#[inline]
fn after((cost, moves): Key, step: u64) -> Key {
    (cost.saturating_add(step).min(TOO_FAR), moves + 1)
}

/// The moves between states.
pub(crate) trait SuccessorGenerator: Sync {
    /// The number of words in a state.
    fn words(&self) -> usize;
    /// The most successors of one state.
    fn max_branching(&self) -> usize;
    /// Replaces `out` with the successors of `states`, in order, up to the first error.
    fn expand(&self, states: &[u64], out: &mut Expansion, budget: &Budget);

    /// Whether moves depend on the cost so far, because they wait or have deadlines.
    fn is_timed(&self) -> bool {
        false
    }

    /// As [`expand`](Self::expand), for states that were reached at `cost`. The costs include
    /// the waits, and the successors that miss their deadline are left out.
    fn expand_at(&self, _cost: u64, states: &[u64], out: &mut Expansion, budget: &Budget) {
        self.expand(states, out, budget);
    }

    /// The real moves, if these lead to canonical states.
    fn quotient(&self) -> Option<Quotient<'_>> {
        None
    }

    /// Does as much of [`BfsQueue::expand`] as machine code can, which may be nothing.
    fn run_bfs(&self, _queue: &mut BfsQueue, _until: usize, _budget: &Budget) {}

    /// Does as much of [`DijkstraQueue::expand`] as machine code can, which may be nothing.
    fn run_dijkstra(&self, _queue: &mut DijkstraQueue, _until: usize, _budget: &Budget) {}

    /// How many states to expand at once.
    fn batch(&self) -> usize {
        batch_len(self.max_branching() * self.words())
    }
}

/// The goal test.
pub(crate) trait Goal: Sync {
    /// Replaces `out` with an entry for each goal among `states`, in order, up to the first error.
    /// An entry has a parent and no words.
    fn test(&self, states: &[u64], out: &mut Expansion, budget: &Budget);

    /// The index of the first goal among `states`. An error in a later state is ignored.
    fn first(
        &self,
        states: &[u64],
        scratch: &mut Expansion,
        budget: &Budget,
    ) -> Result<Option<usize>, Error> {
        self.test(states, scratch, budget);
        if !scratch.origins.is_empty() {
            return Ok(Some(scratch.parent(0)));
        }
        scratch.check()?;
        Ok(None)
    }

    /// The indices of all the goals among `states`.
    fn all(
        &self,
        states: &[u64],
        scratch: &mut Expansion,
        budget: &Budget,
    ) -> Result<Vec<usize>, Error> {
        self.test(states, scratch, budget);
        scratch.check()?;
        Ok((0..scratch.len()).map(|found| scratch.parent(found)).collect())
    }
}

/// What every search is given.
#[derive(Clone, Copy)]
pub(crate) struct Task<'a> {
    pub(crate) moves: &'a dyn SuccessorGenerator,
    /// The start states, end to end. They are distinct, and their order breaks ties.
    pub(crate) starts: &'a [u64],
    pub(crate) max_cost: u64,
    pub(crate) budget: &'a Budget,
}

impl Task<'_> {
    /// Fails if plans of this cost lie past a limit.
    fn check_cost(&self, cost: u64) -> Result<(), StopReason> {
        if cost > self.max_cost {
            return Err(StopReason::MaxCost);
        }
        if cost >= TOO_FAR {
            return Err(StopReason::Overflow);
        }
        Ok(())
    }
}
