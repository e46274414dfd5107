//! The loop of Dijkstra's search (1959) over a hash table, which solving and exploring share.
//!
//! It settles a bucket at a time. For *m* moves and *b* buckets it takes O(*m* log *b*) time.

use super::expansion::Round;
use super::open_list::{OpenList, after};
use super::registry::StateRegistry;
use super::{Expansion, Key, Task};
use crate::base::memory::{filled, reserve};
use crate::{Error, StopReason};

pub(super) struct Dijkstra<'a> {
    task: Task<'a>,
    pub(super) states: StateRegistry,
    pub(super) queue: OpenList,
    round: Round<'a>,
    /// Moves past the cost limit are left out, and their states not stored.
    pub(super) keeps_within_limit: bool,
}

impl<'a> Dijkstra<'a> {
    pub(super) fn new(task: Task<'a>) -> Result<Self, StopReason> {
        let states = StateRegistry::of(task.moves.words(), task.starts, task.budget)?;
        let starts = (0..states.len() as u32).collect();
        let queue = OpenList::new(filled(states.len(), (0, 0))?, starts);
        Ok(Self { task, states, queue, round: Round::new(task.moves), keeps_within_limit: false })
    }

    /// Opens the successors of a bucket's states.
    pub(super) fn expand(&mut self, key: Key, numbers: &[u32]) -> Result<(), Error> {
        let Task { moves, budget, .. } = self.task;
        for numbers in numbers.chunks(self.round.len) {
            let parents = self.states.gather(numbers);
            let room = if self.keeps_within_limit { self.task.max_cost - key.0 } else { u64::MAX };
            let drop_far = |out: &mut Expansion| out.retain(moves.words(), |_, cost| cost <= room);
            for (_, out) in self.round.expand(&parents, Some(key.0), budget, drop_far)? {
                budget.check_states(self.states.len())?;
                // The caller lists the settled states too.
                let other_bytes = self.queue.bytes() + 8 * self.states.len();
                self.states.reserve(out.len(), other_bytes, budget)?;
                reserve(&mut self.queue.keys, out.len())?;
                self.states.insert_all(&out.states, |place, number, _| {
                    self.queue.relax(number, after(key, out.costs[place]));
                });
                out.check()?;
            }
        }
        Ok(())
    }
}
