//! A plan, and its reconstruction a move at a time.

use crate::base::Error;
use crate::packed::bfs::Bfs;
use crate::packed::{Expansion, Task};

/// A plan: its states end to end, and the numbers of the moves between them.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Path {
    pub(crate) states: Vec<u64>,
    pub(crate) moves: Vec<u32>,
    pub(crate) cost: u64,
    /// How many plans are as good, if they were counted.
    pub(crate) ways: Option<num_bigint::BigUint>,
    /// If it is not known to be the best plan, the cost that no plan is below.
    pub(crate) lower_bound: Option<u64>,
}

impl Path {
    pub(crate) fn at(start: &[u64]) -> Self {
        Self { states: start.to_vec(), ..Self::default() }
    }

    /// Appends a move to a state of one word.
    pub(crate) fn push(&mut self, number: u32, state: u64, cost: u64) {
        self.moves.push(number);
        self.states.push(state);
        self.cost += cost;
    }

    /// The result of a search that was asked only for the cost.
    pub(crate) fn costing(cost: u64) -> Self {
        Self { cost, ..Self::default() }
    }

    /// The path to a state of `bfs`, with one more move to `next` if that is given.
    pub(super) fn by_parents(bfs: &Bfs, last: usize, next: Option<&[u64]>) -> Result<Self, Error> {
        let task = bfs.task;
        task.budget.check_bytes(bfs.bytes() + bfs.depth() * (12 + 8 * task.moves.words()))?;
        let numbers: Vec<usize> = std::iter::successors(Some(last), |&at| bfs.parent(at)).collect();
        let states = numbers.iter().rev().map(|&at| bfs.states.state(at)).chain(next);
        Self::through(states.flatten().copied().collect(), task)
    }

    /// Finds the first move from each of `states` to the next. Every move must cost 1.
    pub(super) fn through(states: Vec<u64>, task: Task) -> Result<Self, Error> {
        let Task { moves, budget, .. } = task;
        let words = moves.words();
        let mut numbers = Vec::new();
        let mut out = Expansion::default();
        for batch in states[..states.len() - words].chunks(moves.batch() * words) {
            let first = numbers.len();
            moves.expand(batch, &mut out, budget);
            for (index, state) in out.states.chunks_exact(words).enumerate() {
                let step = first + out.parent(index);
                if step == numbers.len() && state.iter().eq(&states[(step + 1) * words..][..words])
                {
                    numbers.push(out.move_number(index));
                }
            }
            if numbers.len() < first + batch.len() / words {
                out.check()?;
                return Err(broken_plan());
            }
        }
        Ok(Self { cost: numbers.len() as u64, moves: numbers, states, ..Self::default() })
    }

    /// Appends the first move out of the last state whose successor, cost and number pass
    /// `accept`. There must be one.
    pub(crate) fn step(
        &mut self,
        Task { moves, budget, .. }: Task,
        out: &mut Expansion,
        mut accept: impl FnMut(&[u64], u64, u32) -> bool,
    ) -> Result<(), Error> {
        moves.expand(&self.states[self.states.len() - moves.words()..], out, budget);
        for (index, state) in out.states.chunks_exact(moves.words()).enumerate() {
            if accept(state, out.costs[index], out.move_number(index)) {
                self.states.extend_from_slice(state);
                self.moves.push(out.move_number(index));
                self.cost += out.costs[index];
                return Ok(());
            }
        }
        out.check()?;
        Err(broken_plan())
    }
}

fn broken_plan() -> Error {
    Error::Unverified("a state on the plan has no move to the next".into())
}
