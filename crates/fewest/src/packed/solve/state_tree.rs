//! The search tree on the states themselves, which works with any heuristic.

use crate::base::Error;
use crate::packed::heuristic::{
    DEAD_END, Expanded, Heuristic, Level, Parents, Pruned, SearchTree, TreeScratch,
};
use crate::packed::{Expansion, Goal, Task};

/// So many children that a heuristic prunes before they are made count as one.
const UNMADE_CHILDREN: usize = 4;

pub(crate) struct StateTree<'a> {
    pub(crate) task: Task<'a>,
    pub(crate) goal: &'a dyn Goal,
    pub(crate) heuristic: &'a dyn Heuristic,
}

impl SearchTree for StateTree<'_> {
    fn words(&self) -> usize {
        self.task.moves.words()
    }

    fn max_branching(&self) -> usize {
        self.task.moves.max_branching()
    }

    fn roots(&self) -> &[u64] {
        self.task.starts
    }

    fn children(&self, parents: Parents, out: &mut Level, scratch: &mut TreeScratch) -> Expanded {
        let Parents { level, indices, above, bound } = parents;
        let budget = self.task.budget;
        let TreeScratch { successors, estimates, .. } = scratch;
        let words = self.words();
        let mut pruned = Pruned { generated: 0, least: DEAD_END };
        out.nodes.clear();
        out.estimates.clear();
        // No best plan returns to the parent or to the grandparent.
        let returns = |state: &[u64], parent: usize| {
            let equals = |level: &Level, node: usize| {
                level.nodes.states[node * words..].iter().zip(state).all(|(a, b)| a == b)
            };
            equals(level, parent)
                || above.is_some_and(|above| equals(above, level.nodes.parent(parent)))
        };
        let allowances = &mut estimates.values;
        allowances.clear();
        for parent in indices.clone() {
            allowances.extend(level.nodes.states[parent * words..][..words].iter().copied());
            allowances.push(bound.saturating_sub(level.nodes.costs[parent]).min(i64::MAX as u64));
        }
        if let Some(excess) = self.heuristic.expand_within(allowances, successors, budget) {
            for (index, state) in successors.states.chunks_exact(words).enumerate() {
                let parent = indices.start + successors.parent(index);
                if !returns(state, parent) {
                    let cost = level.nodes.costs[parent] + successors.costs[index];
                    out.nodes.states.extend(state.iter().copied());
                    out.nodes.record(parent, successors.move_number(index) as usize, cost);
                }
            }
            let least = if excess == i64::MAX { DEAD_END } else { bound + excess as u64 };
            // A child that is never made takes a small part of the time of one that is.
            let generated =
                successors.len() + (indices.len() * self.max_branching()).div_ceil(UNMADE_CHILDREN);
            return Ok(Some(Pruned { generated: generated as u64, least }));
        }
        let batch = self.task.moves.batch();
        for first in indices.clone().step_by(batch) {
            let states = &level.nodes.states[first * words..indices.end.min(first + batch) * words];
            self.task.moves.expand(states, successors, budget);
            successors.check()?;
            if successors.costs.contains(&0) {
                return Ok(None);
            }
            pruned.generated += successors.len() as u64;
            let transition = |index| {
                let estimate = level.estimates.get(first + successors.parent(index))?;
                Some((*estimate, successors.move_number(index)))
            };
            self.heuristic.estimate(&successors.states, &transition, estimates, budget)?;
            for (index, &estimate) in estimates.values.iter().enumerate() {
                let parent = first + successors.parent(index);
                let cost = level.nodes.costs[parent].saturating_add(successors.costs[index]);
                let total = match estimate {
                    DEAD_END => DEAD_END,
                    _ => cost.saturating_add(estimate).min(DEAD_END - 1),
                };
                if total > bound {
                    pruned.least = pruned.least.min(total);
                    continue;
                }
                let state = &successors.states[index * words..][..words];
                if !returns(state, parent) {
                    out.nodes.states.extend_from_slice(state);
                    out.nodes.record(parent, successors.move_number(index) as usize, cost);
                    out.estimates.push(estimate);
                }
            }
        }
        Ok(Some(pruned))
    }

    fn goals(&self, states: &[u64], scratch: &mut Expansion) -> Result<Vec<usize>, Error> {
        self.goal.all(states, scratch, self.task.budget)
    }

    fn move_number(&self, edge: u32) -> u32 {
        edge
    }

    fn effort(&self) -> u64 {
        /// About how many nanoseconds a child takes without its estimate.
        const CHILD_EFFORT: u64 = 10;
        CHILD_EFFORT + self.heuristic.effort()
    }
}
