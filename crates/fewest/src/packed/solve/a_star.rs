//! A* (Hart, Nilsson and Raphael, 1968), a bucket at a time.
//!
//! A bucket holds the states with one sum of cost and estimate, and one number of moves. When the
//! first goal is taken, every state on a best plan has been expanded, so the plan and the count
//! are those of Dijkstra's search. A state that is reached in a better way is expanded again.

use super::Wanted;
use super::race::{Racer, Turn};
use super::settled::Settled;
use crate::Error;
use crate::base::memory::{prefetch, reserve};
use crate::packed::expansion::Round;
use crate::packed::heuristic::{DEAD_END, Heuristic};
use crate::packed::open_list::{OpenList, TOO_FAR, after};
use crate::packed::registry::StateRegistry;
use crate::packed::{Expansion, Goal, Key, Task};

/// About how many nanoseconds a successor takes, without its estimate.
const EFFORT: u64 = 70;
/// Stands for [`DEAD_END`] among the stored estimates, of which larger ones are cut down.
const NEVER: u32 = u32::MAX;

pub(super) struct AStar<'a> {
    task: Task<'a>,
    goal: &'a dyn Goal,
    heuristic: &'a dyn Heuristic,
    states: StateRegistry,
    estimates: Vec<u32>,
    /// Its keys have the estimate added.
    queue: OpenList,
    /// What is left of the bucket that is being expanded.
    bucket: (Key, Vec<u32>),
    expanded: Vec<u32>,
    round: Round<'a>,
    scratch: Expansion,
    bound: u64,
    generated: u64,
}

fn stored(estimate: u64) -> u32 {
    if estimate == DEAD_END { NEVER } else { estimate.min(u64::from(NEVER - 1)) as u32 }
}

impl<'a> AStar<'a> {
    pub(super) fn new(
        task: Task<'a>,
        goal: &'a dyn Goal,
        heuristic: &'a dyn Heuristic,
    ) -> Result<Self, Error> {
        let states = StateRegistry::of(task.moves.words(), task.starts, task.budget)?;
        let mut scratch = Expansion::default();
        heuristic.estimate(task.starts, &mut scratch, task.budget)?;
        let estimates: Vec<u32> = scratch.costs.iter().copied().map(stored).collect();
        let mut queue = OpenList::new(Vec::new(), Vec::new());
        for (start, &estimate) in estimates.iter().enumerate() {
            offer(&mut queue, start, (0, 0), estimate);
        }
        let round = Round::new(task.moves);
        Ok(Self {
            task,
            goal,
            heuristic,
            states,
            estimates,
            queue,
            bucket: Default::default(),
            expanded: Vec::new(),
            round,
            scratch,
            bound: 0,
            generated: 0,
        })
    }

    fn bytes(&self) -> usize {
        self.queue.bytes() + 4 * (self.estimates.len() + self.expanded.len())
    }

    /// Expands some of the bucket: states with one cost, so that deadlines can be kept.
    fn expand_some(&mut self) -> Result<(), Error> {
        let budget = self.task.budget;
        let ((total, depth), waiting) = &mut self.bucket;
        let estimate = self.estimates[waiting[waiting.len() - 1] as usize];
        let alike = waiting
            .iter()
            .rev()
            .take(self.round.len)
            .take_while(|&&it| self.estimates[it as usize] == estimate);
        let numbers = waiting.split_off(waiting.len() - alike.count());
        let key = (*total - u64::from(estimate), *depth);
        let parents = self.states.gather(&numbers);
        reserve(&mut self.expanded, numbers.len())?;
        self.expanded.extend(numbers);
        let other_bytes = self.bytes();
        let mut targets = Vec::new();
        for (_, out) in self.round.expand(&parents, Some(key.0), budget, |_| {})? {
            budget.check_states(self.states.len())?;
            self.generated += out.len() as u64;
            let known = self.states.len();
            self.states.reserve(out.len(), other_bytes, budget)?;
            reserve(&mut self.queue.keys, out.len())?;
            reserve(&mut self.estimates, out.len())?;
            targets.clear();
            self.states.insert_all(&out.states, |_, number, _| {
                self.queue.keys.get(number).into_iter().for_each(prefetch);
                self.estimates.get(number).into_iter().for_each(prefetch);
                targets.push(number);
            });
            self.heuristic.estimate(
                self.states.states(known..self.states.len()),
                &mut self.scratch,
                budget,
            )?;
            self.estimates.extend(self.scratch.costs.iter().copied().map(stored));
            for (&number, &cost) in targets.iter().zip(&out.costs) {
                offer(&mut self.queue, number, after(key, cost), self.estimates[number]);
            }
            out.check()?;
        }
        Ok(())
    }
}

fn offer(queue: &mut OpenList, number: usize, (cost, moves): Key, estimate: u32) {
    match estimate {
        NEVER if number == queue.keys.len() => queue.keys.push((DEAD_END, 0)),
        NEVER => {}
        _ => queue.relax(number, (cost + u64::from(estimate), moves)),
    }
}

impl Racer for AStar<'_> {
    fn name(&self) -> &'static str {
        "A*"
    }

    fn bound(&self) -> u64 {
        self.bound
    }

    fn effort(&self) -> u64 {
        EFFORT * self.generated + self.heuristic.effort() * self.states.len() as u64
    }

    fn advance(&mut self, _: u64, wanted: &mut Wanted) -> Result<Turn, Error> {
        if self.bucket.1.is_empty() {
            let Some((key, mut numbers)) = self.queue.pop() else { return Ok(Turn::Ended(None)) };
            self.bound = self.bound.max(key.0.min(TOO_FAR));
            self.task.check_cost(key.0)?;
            numbers.sort_by_key(|&number| self.estimates[number as usize]);
            let goals = self.goal.all(
                &self.states.gather(&numbers),
                &mut self.scratch,
                self.task.budget,
            )?;
            if !goals.is_empty() {
                let goals: Vec<u32> = goals.into_iter().map(|place| numbers[place]).collect();
                let bytes = self.states.bytes() + self.bytes();
                for (key, &estimate) in self.queue.keys.iter_mut().zip(&self.estimates) {
                    key.0 -= u64::from(estimate);
                }
                let found = Settled {
                    task: self.task,
                    states: &self.states,
                    keys: &self.queue.keys,
                    bytes,
                };
                return found
                    .plans(std::mem::take(&mut self.expanded), &goals, wanted)
                    .map(Some)
                    .map(Turn::Ended);
            }
            self.bucket = (key, numbers);
        }
        self.expand_some().map(|()| Turn::Paused)
    }
}
