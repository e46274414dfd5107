//! Macro moves (Korf, 1985) for an agent that moves for free: any free moves, and then one that costs.
//!
//! In Sokoban by fewest pushes, a macro move is a walk and a push. A search over them stores only the
//! states just after a push, and not the dozens of states in each region between.

use crate::base::{Budget, Error};
use crate::packed::heuristic::{Coordinates, Estimates, Heuristic, NO_PARENTS};
use crate::packed::{Expansion, Goal, SuccessorGenerator};

/// This many states are expanded together, so that each layer of their regions makes one batch.
const BATCH: usize = 16;

/// The number of a macro move is its length. Free moves that reach a goal are a macro move too.
/// Successors are not in the order of their parents.
#[derive(Clone, Copy)]
pub(crate) struct MacroMoves<'a> {
    pub(crate) moves: &'a dyn SuccessorGenerator,
    /// Free moves must change nothing but this.
    pub(crate) agent: &'a Coordinates,
    pub(crate) goal: &'a dyn Goal,
    /// Only a region in which this is 0 is searched for a goal.
    pub(crate) heuristic: &'a dyn Heuristic,
}

impl MacroMoves<'_> {
    /// Floods the region of each of `states` by a breadth-first search.
    fn flood(&self, states: &[u64], out: &mut Expansion, budget: &Budget) -> Result<(), Error> {
        let (words, positions) = (self.words(), self.agent.len);
        let mut estimates = Estimates::default();
        self.heuristic.estimate(states, NO_PARENTS, &mut estimates, budget)?;
        let may_hold_goal = estimates.values.contains(&0);
        let mut is_reached = vec![false; estimates.values.len() * positions];
        for (owner, state) in states.chunks_exact(words).enumerate() {
            is_reached[owner * positions + self.agent.of(state)] = true;
        }
        // A state's owner is the index of the state whose region it is in.
        let (mut layer, mut owners) = (states.to_vec(), Vec::from_iter(0..estimates.values.len()));
        let (mut next_layer, mut next_owners, mut steps) =
            (Vec::new(), Vec::new(), Expansion::default());
        let mut length = 0;
        while !owners.is_empty() {
            if may_hold_goal && length > 0 {
                for index in self.goal.all(&layer, &mut steps, budget)? {
                    out.states.extend_from_slice(&layer[index * words..][..words]);
                    out.record(owners[index], length, 0);
                }
            }
            length += 1;
            self.moves.expand(&layer, &mut steps, budget);
            steps.check()?;
            for (index, state) in steps.states.chunks_exact(words).enumerate() {
                let owner = owners[steps.parent(index)];
                if steps.costs[index] > 0 {
                    out.states.extend_from_slice(state);
                    out.record(owner, length, steps.costs[index]);
                } else if !std::mem::replace(
                    &mut is_reached[owner * positions + self.agent.of(state)],
                    true,
                ) {
                    next_layer.extend_from_slice(state);
                    next_owners.push(owner);
                }
            }
            (layer, next_layer, owners, next_owners) = (next_layer, layer, next_owners, owners);
            next_layer.clear();
            next_owners.clear();
        }
        Ok(())
    }

    /// About how many nanoseconds it takes to expand one state.
    pub(super) fn effort(&self) -> u64 {
        const MOVE_EFFORT: u64 = 10;
        MOVE_EFFORT * self.max_branching() as u64
    }
}

impl SuccessorGenerator for MacroMoves<'_> {
    fn words(&self) -> usize {
        self.moves.words()
    }

    fn max_branching(&self) -> usize {
        self.moves.max_branching() * self.agent.len
    }

    fn batch(&self) -> usize {
        BATCH
    }

    fn expand(&self, states: &[u64], out: &mut Expansion, budget: &Budget) {
        out.clear();
        out.error = self.flood(states, out, budget).err();
    }
}
