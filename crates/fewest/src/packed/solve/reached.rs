//! The states that a search has settled, and what follows from them.

use super::best_plans::{BestPlans, Settled};
use crate::base::{Error, zeroed};
use crate::packed::{Distances, Order, Round, Task};

pub(crate) struct Reached {
    pub(crate) distances: Distances,
    /// The indices of the cheapest goals.
    pub(super) goals: Vec<u32>,
    pub(super) order: Order,
}

impl Reached {
    /// The cost of the cheapest goal.
    pub(crate) fn cost(&self) -> Option<u64> {
        Some(self.distances.key(*self.goals.first()? as usize)?.0)
    }

    /// The graph of the plans that are best in the order of the search.
    pub(crate) fn plans(&self, task: Task) -> Result<BestPlans, Error> {
        let found = &self.distances;
        let settled = Settled {
            states: &found.states,
            indices: found.indices(),
            order: &found.settled,
            goals: &self.goals,
            ranked_by: self.order,
            bytes: found.bytes(),
        };
        BestPlans::new(task, settled, |index| found.key(index))
    }

    /// The number of shortest plans, where `add` sums two counts. It needs no graph, but only a BFS
    /// has it; its plain twin is [`BestPlans::count`].
    pub(crate) fn count_by_layers(
        &self,
        task: Task,
        add: impl Fn(u64, u64) -> u64,
    ) -> Result<Option<u64>, Error> {
        if self.order != Order::BreadthFirst {
            return Ok(None);
        }
        let Distances { states, costs, settled, .. } = &self.distances;
        task.budget.check_bytes(self.distances.bytes() + 8 * costs.len())?;
        let mut counts = zeroed::<u64>(costs.len())?;
        for &start in &settled[..task.starts.len() / task.moves.words()] {
            counts[start as usize] = 1;
        }
        let goal_cost = self.cost().unwrap_or(0);
        let before_goal = settled.partition_point(|&index| costs[index as usize] <= goal_cost);
        let (mut round, mut words) = (Round::new(task.moves), Vec::new());
        round.uses_threads = false;
        for indices in settled[..before_goal].chunks(task.moves.batch()) {
            states.gather(indices, &mut words);
            for (first, out) in round.expand(&words, None, task.budget, |_| {})? {
                out.check()?;
                states.find_all(&out.states, |at, to| {
                    let from = indices[first + out.parent(at)] as usize;
                    if costs[to] == costs[from] + 1 {
                        counts[to] = add(counts[to], counts[from]);
                    }
                });
            }
        }
        Ok(Some(self.goals.iter().fold(0, |total, &goal| add(total, counts[goal as usize]))))
    }
}
