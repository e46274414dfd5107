//! A* (Hart, Nilsson and Raphael, 1968), a bucket at a time.
//!
//! A bucket holds the states with one value of f = g + h, and one number of moves. When the
//! first goal is taken, every state on a best plan has been expanded, so the plan and the count
//! are those of Dijkstra's search. A state that is reached by a better path is expanded again.

use super::best_plans::{BestPlans, Settled};
use super::open_list::OpenList;
use super::{Path, ResumableSearch, Status, Wanted};
use crate::base::{Error, prefetch, reserve};
use crate::packed::heuristic::{DEAD_END, Estimates, Heuristic, NO_PARENTS};
use crate::packed::{
    Expansion, Goal, Key, Order, Round, StateMap, StateRegistry, TOO_FAR, Task, after,
};

/// About how many nanoseconds a successor takes, without its estimate.
const SUCCESSOR_EFFORT: u64 = 70;
/// Estimates are stored in 32 bits. This stands for [`DEAD_END`], and others are capped below it.
const STORED_DEAD_END: u32 = u32::MAX;

pub(super) struct AStar<'a> {
    task: Task<'a>,
    goal: &'a dyn Goal,
    heuristic: &'a dyn Heuristic,
    states: StateRegistry,
    estimates: Vec<u32>,
    /// The open list, ordered by f = g + h.
    queue: OpenList,
    /// What is left of the bucket that is being expanded.
    bucket: (Key, Vec<u32>),
    expanded: Vec<u32>,
    round: Round<'a>,
    scratch: Expansion,
    new_estimates: Estimates,
    bound: u64,
    /// The cost of a plan that is known.
    upper_bound: u64,
    generated: u64,
}

fn stored(estimate: u64) -> u32 {
    let capped = estimate.min(u64::from(STORED_DEAD_END - 1)) as u32;
    if estimate == DEAD_END { STORED_DEAD_END } else { capped }
}

impl<'a> AStar<'a> {
    pub(super) fn new(
        task: Task<'a>,
        goal: &'a dyn Goal,
        heuristic: &'a dyn Heuristic,
    ) -> Result<Self, Error> {
        let states = StateRegistry::of(task.moves.words(), task.starts, task.budget)?;
        let mut new_estimates = Estimates::default();
        heuristic.estimate(task.starts, NO_PARENTS, &mut new_estimates, task.budget)?;
        let estimates: Vec<u32> = new_estimates.values.iter().copied().map(stored).collect();
        let mut queue = OpenList::new(Vec::new(), Vec::new());
        for (start, &estimate) in estimates.iter().enumerate() {
            offer(&mut queue, start, (0, 0), estimate, u64::MAX);
        }
        Ok(Self {
            task,
            goal,
            heuristic,
            states,
            estimates,
            queue,
            bucket: Default::default(),
            expanded: Vec::new(),
            round: Round::new(task.moves),
            scratch: Expansion::default(),
            new_estimates,
            bound: 0,
            upper_bound: u64::MAX,
            generated: 0,
        })
    }

    fn bytes(&self) -> usize {
        self.queue.bytes() + 4 * (self.estimates.len() + self.expanded.len())
    }

    /// Expands some states of the bucket. They all have the same g, since deadlines depend on that.
    fn expand_some(&mut self) -> Result<(), Error> {
        let budget = self.task.budget;
        let ((total, depth), waiting) = &mut self.bucket;
        let estimate = self.estimates[waiting[waiting.len() - 1] as usize];
        let is_alike = |&&number: &&u32| self.estimates[number as usize] == estimate;
        let alike = waiting.iter().rev().take(self.round.len).take_while(is_alike);
        let numbers = waiting.split_off(waiting.len() - alike.count());
        let key = (*total - u64::from(estimate), *depth);
        let parents = self.states.gather(&numbers);
        reserve(&mut self.expanded, numbers.len())?;
        self.expanded.extend(numbers);
        let other_bytes = self.bytes();
        let mut targets = Vec::new();
        let mut new_moves = Vec::new();
        for (_, out) in self.round.expand(&parents, Some(key.0), budget, |_| {})? {
            budget.check_states(self.states.len())?;
            self.generated += out.len() as u64;
            let known = self.states.len();
            self.states.reserve(out.len(), other_bytes, budget)?;
            reserve(&mut self.queue.keys, out.len())?;
            reserve(&mut self.estimates, out.len())?;
            targets.clear();
            new_moves.clear();
            self.states.insert_all(&out.states, |index, number, is_new| {
                self.queue.keys.get(number).into_iter().for_each(prefetch);
                self.estimates.get(number).into_iter().for_each(prefetch);
                targets.push(number);
                if is_new {
                    new_moves.push(out.move_number(index));
                }
            });
            let fresh = self.states.states(known..self.states.len());
            let is_exact = estimate < STORED_DEAD_END - 1;
            let transition = |index: usize| is_exact.then(|| (estimate.into(), new_moves[index]));
            self.heuristic.estimate(fresh, &transition, &mut self.new_estimates, budget)?;
            self.estimates.extend(self.new_estimates.values.iter().copied().map(stored));
            for (&number, &cost) in targets.iter().zip(&out.costs) {
                offer(
                    &mut self.queue,
                    number,
                    after(key, cost),
                    self.estimates[number],
                    self.upper_bound,
                );
            }
            out.check()?;
        }
        Ok(())
    }

    /// Ends the search with the best plan to `goals`, which are in the current bucket.
    fn finish(&mut self, mut goals: Vec<u32>, wanted: &mut Wanted) -> Result<Option<Path>, Error> {
        let bytes = self.states.bytes() + self.bytes();
        let keys = &self.queue.keys;
        let moves = |&number: &u32| keys[number as usize].1;
        let mut order = std::mem::take(&mut self.expanded);
        order.retain(|number| moves(number) < moves(&goals[0]));
        order.sort_unstable_by_key(|number| (moves(number), *number));
        // A state that was reached again by a better path was expanded twice.
        order.dedup();
        goals.sort_unstable();
        order.extend(&goals);
        let registry = std::mem::replace(&mut self.states, StateRegistry::new(1));
        let settled = Settled {
            states: &StateMap::Hashed(registry),
            indices: keys.len(),
            order: &order,
            goals: &goals,
            ranked_by: Order::CostThenMoves,
            bytes,
        };
        let key_of =
            |index: usize| Some((keys[index].0 - u64::from(self.estimates[index]), keys[index].1));
        BestPlans::new(self.task, settled, key_of)?.answer(self.task, wanted)
    }
}

fn offer(queue: &mut OpenList, number: usize, (cost, moves): Key, estimate: u32, upper_bound: u64) {
    let total = cost + u64::from(estimate);
    if estimate != STORED_DEAD_END && total <= upper_bound {
        queue.relax(number, (total, moves));
    } else if number == queue.keys.len() {
        queue.keys.push((DEAD_END, 0));
    }
}

impl ResumableSearch for AStar<'_> {
    fn name(&self) -> &'static str {
        "A*"
    }

    fn lower_bound(&self) -> u64 {
        self.bound
    }

    fn effort(&self) -> u64 {
        SUCCESSOR_EFFORT * self.generated + self.heuristic.effort() * self.estimates.len() as u64
    }

    fn prune_above(&mut self, cost: u64) {
        self.upper_bound = cost;
    }

    fn advance(&mut self, _: u64, wanted: &mut Wanted) -> Result<Status, Error> {
        if self.bucket.1.is_empty() {
            let Some((key, mut numbers)) = self.queue.pop() else { return Ok(Status::Ended(None)) };
            self.bound = self.bound.max(key.0.min(TOO_FAR));
            self.task.check_cost(key.0)?;
            numbers.sort_by_key(|&number| self.estimates[number as usize]);
            let states = self.states.gather(&numbers);
            let goals = self.goal.all(&states, &mut self.scratch, self.task.budget)?;
            drop(states);
            if !goals.is_empty() {
                let goals = goals.into_iter().map(|index| numbers[index]).collect();
                return self.finish(goals, wanted).map(Status::Ended);
            }
            self.bucket = (key, numbers);
        }
        self.expand_some().map(|()| Status::Paused)
    }
}
