//! Macro moves (Korf, 1985) for an agent that moves for free: any free moves, and then one that costs.
//!
//! In Sokoban by fewest pushes, a macro move is a walk and a push. A search over them stores only the
//! states just after a push, and not the dozens of states in each region between.

use crate::base::{Budget, Error};
use crate::packed::heuristic::{AgentMove, Coordinates, Estimates, Heuristic, Masked, NO_PARENTS};
use crate::packed::{Expansion, Goal, SuccessorGenerator};

/// This many states are expanded together, so that each layer of their regions makes one batch.
const BATCH: usize = 16;
/// About how many nanoseconds a flood takes for each move at each position, by either method.
const MOVE_EFFORT: u64 = 10;
const AGENT_MOVE_EFFORT: u64 = 3;

/// The number of a macro move is its length. Free moves that reach a goal are a macro move too.
/// Successors are not in the order of their parents.
#[derive(Clone, Copy)]
pub(crate) struct MacroMoves<'a> {
    pub(crate) moves: &'a dyn SuccessorGenerator,
    /// Free moves must change nothing but this.
    pub(crate) agent: &'a Coordinates,
    /// The same moves by the agent's position, which are quicker to run. It may be empty.
    pub(crate) agent_moves: &'a [Vec<AgentMove>],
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
        if !may_hold_goal && !self.agent_moves.is_empty() {
            self.flood_positions(states, out);
            return Ok(());
        }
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

    /// As [`flood`](Self::flood), on the agent's positions alone, and without looking for a goal.
    fn flood_positions(&self, states: &[u64], out: &mut Expansion) {
        let (mut is_reached, mut queue) = (vec![false; self.agent.len], Vec::new());
        for (owner, state) in states.chunks_exact(self.words()).enumerate() {
            queue.push((self.agent.of(state), 0));
            is_reached[queue[0].0] = true;
            let mut done = 0;
            while let Some(&(position, length)) = queue.get(done) {
                done += 1;
                for AgentMove { to, cost, needs, sets } in &self.agent_moves[position] {
                    let to = usize::from(*to);
                    if *cost == 0 && is_reached[to]
                        || needs.iter().any(|it| state[it.word] & it.mask != it.bits)
                    {
                        continue;
                    }
                    if *cost == 0 {
                        is_reached[to] = true;
                        queue.push((to, length + 1));
                        continue;
                    }
                    let first = out.states.len();
                    out.states.extend_from_slice(state);
                    for Masked { word, mask, bits } in sets {
                        out.states[first + word] = out.states[first + word] & !mask | bits;
                    }
                    out.record(owner, length + 1, *cost);
                }
            }
            queue.drain(..).for_each(|(position, _)| is_reached[position] = false);
        }
    }

    /// About how many nanoseconds it takes to expand one state.
    pub(super) fn effort(&self) -> u64 {
        let move_effort = if self.agent_moves.is_empty() { MOVE_EFFORT } else { AGENT_MOVE_EFFORT };
        move_effort * self.max_branching() as u64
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
