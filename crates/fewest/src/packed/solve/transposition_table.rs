//! IDA* with a transposition table (Reinefeld and Marsland, 1994), for moves that all cost the same.
//!
//! It tries the moves in order, so the first plan that it meets is the one that the tie rule wants.
//! A* must expand every state within the last bound to know that. The table holds, for each canonical
//! state, the most moves that were left when it was entered, and it is never entered with fewer.

use super::{Path, ResumableSearch, Status, Wanted};
use crate::base::{Error, reserve};
use crate::packed::heuristic::{DEAD_END, Estimates, Heuristic, NO_PARENTS};
use crate::packed::{Expansion, Goal, StateRegistry, SuccessorGenerator, Symmetry, TOO_FAR, Task};

/// About how many nanoseconds a successor takes without its estimate, and how many more if it is
/// within the bound.
const SUCCESSOR_EFFORT: u64 = 20;
const LOOKUP_EFFORT: u64 = 70;

/// A state that is still to be entered, without its words.
struct Child {
    depth: usize,
    /// The move that leads to it.
    number: u32,
    may_be_goal: bool,
}

pub(super) struct TableIdaStar<'a> {
    task: Task<'a>,
    /// The moves between the real states.
    moves: &'a dyn SuccessorGenerator,
    symmetry: Option<&'a Symmetry>,
    goal: &'a dyn Goal,
    heuristic: &'a dyn Heuristic,
    /// What each move costs.
    step: u64,
    bound: u64,
    /// The least f = g + h that was over the bound.
    next_bound: u64,
    table: StateRegistry,
    /// One more than the most moves that were left in each state of the table.
    moves_left: Vec<u64>,
    /// The next child is last, here and in `stacked_words`.
    stack: Vec<Child>,
    stacked_words: Vec<u64>,
    path: Path,
    successors: Expansion,
    estimates: Estimates,
    canonical: Vec<u64>,
    effort: u64,
}

impl<'a> TableIdaStar<'a> {
    /// Every move must cost `step`, which is not 0, and no plan less than `bound`.
    pub(super) fn new(
        task: Task<'a>,
        goal: &'a dyn Goal,
        heuristic: &'a dyn Heuristic,
        step: u64,
        bound: u64,
    ) -> Self {
        let quotient = task.moves.quotient();
        let (moves_left, stack, stacked_words, path, successors, estimates, canonical) =
            Default::default();
        Self {
            task,
            moves: quotient.map_or(task.moves, |quotient| quotient.moves),
            symmetry: quotient.map(|quotient| quotient.symmetry),
            goal,
            heuristic,
            step,
            bound,
            next_bound: bound,
            table: StateRegistry::new(task.moves.words()),
            moves_left,
            stack,
            stacked_words,
            path,
            successors,
            estimates,
            canonical,
            effort: 0,
        }
    }

    /// Stacks those of `self.successors` that are within the bound, and that the table does not rule out.
    fn push_successors(&mut self, depth: usize) -> Result<(), Error> {
        let (words, budget, out) = (self.moves.words(), self.task.budget, &mut self.successors);
        self.heuristic.estimate(&out.states, NO_PARENTS, &mut self.estimates, budget)?;
        self.effort += (1 + out.len() as u64) * (SUCCESSOR_EFFORT + self.heuristic.effort());
        let cost = (depth as u64).saturating_mul(self.step);
        for (index, &estimate) in self.estimates.values.iter().enumerate().rev() {
            let total = cost.saturating_add(estimate).min(TOO_FAR);
            if estimate == DEAD_END {
                continue;
            }
            if total > self.bound {
                self.next_bound = self.next_bound.min(total);
                continue;
            }
            reserve(&mut self.stacked_words, words)?;
            self.stacked_words.extend_from_slice(&out.states[index * words..][..words]);
            self.stack.push(Child {
                depth,
                number: out.move_number(index),
                may_be_goal: estimate == 0,
            });
        }
        Ok(())
    }

    /// Records the state at the end of the path, unless it has been entered with as many moves left.
    fn is_new(&mut self, depth: usize) -> Result<bool, Error> {
        let (words, budget) = (self.moves.words(), self.task.budget);
        self.canonical.clear();
        self.canonical.extend_from_slice(&self.path.states[depth * words..]);
        if let Some(symmetry) = self.symmetry {
            symmetry.canonicalise(&mut self.canonical, words);
        }
        budget.check_states(self.table.len())?;
        let stacked =
            size_of_val(&self.stack[..]) + 8 * (self.stacked_words.len() + self.path.states.len());
        self.table.reserve(1, 8 * self.moves_left.len() + stacked, budget)?;
        reserve(&mut self.moves_left, 1)?;
        let (left, mut is_new) = (self.bound / self.step + 1 - depth as u64, false);
        self.table.insert_all(&self.canonical, |_, number, is_added| {
            self.moves_left.extend(is_added.then_some(0));
            is_new = self.moves_left[number] < left;
            self.moves_left[number] = self.moves_left[number].max(left);
        });
        self.effort += LOOKUP_EFFORT;
        Ok(is_new)
    }
}

impl ResumableSearch for TableIdaStar<'_> {
    fn name(&self) -> &'static str {
        "IDA* and a transposition table"
    }

    fn lower_bound(&self) -> u64 {
        self.bound
    }

    fn effort(&self) -> u64 {
        self.effort
    }

    fn advance(&mut self, effort: u64, _: &mut Wanted) -> Result<Status, Error> {
        let (words, budget) = (self.moves.words(), self.task.budget);
        let (until, known) = (self.effort.saturating_add(effort), self.table.len());
        if self.stack.is_empty() {
            if self.next_bound == DEAD_END {
                return Ok(Status::Ended(None));
            }
            self.bound = std::mem::replace(&mut self.next_bound, DEAD_END);
            self.bound = self.bound.div_ceil(self.step).saturating_mul(self.step).min(TOO_FAR);
            self.task.check_cost(self.bound)?;
            self.successors.clear();
            self.successors.states.extend_from_slice(self.task.starts);
            self.successors.origins.resize(self.task.starts.len() / words, 0);
            self.push_successors(0)?;
        }
        while self.effort < until
            && let Some(Child { depth, number, may_be_goal }) = self.stack.pop()
        {
            self.path.states.truncate(depth * words);
            self.path.states.extend(self.stacked_words.drain(self.stack.len() * words..));
            self.path.moves.truncate(depth.saturating_sub(1));
            self.path.moves.extend((depth > 0).then_some(number));
            if !self.is_new(depth)? {
                continue;
            }
            let state = &self.path.states[depth * words..];
            if may_be_goal && self.goal.first(state, &mut self.successors, budget)?.is_some() {
                self.path.cost = depth as u64 * self.step;
                return Ok(Status::Ended(Some(std::mem::take(&mut self.path))));
            }
            self.moves.expand(state, &mut self.successors, budget);
            self.successors.check()?;
            self.push_successors(depth + 1)?;
        }
        budget.poll((self.table.len() - known) as u64)?;
        Ok(Status::Paused)
    }
}
