//! Dijkstra's search (1959) that keeps the least cost of each state, and nothing else. A state of few
//! bits is its own index in an array. Near costs wait in Dial's ring of buckets, and far ones in a
//! heap, so the time is linear in the moves where those are cheap.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::best_plans::BestPlans;
use super::{Path, bounded};
use crate::base::memory::{reserve, zeroed};
use crate::packed::expansion::Round;
use crate::packed::open_list::TOO_FAR;
use crate::packed::registry::StateRegistry;
use crate::packed::{Expansion, Goal, Task};
use crate::{Error, Outcome, StopReason};

/// The most bits in a state that is its own index.
pub(crate) const DENSE_BITS: u32 = 24;

/// How far to search.
#[derive(Clone, Copy)]
pub(crate) enum Until<'a> {
    FirstGoal(&'a dyn Goal),
    /// Until all that costs no more than the first goal is settled. No plan goes on from a goal.
    BestGoals {
        goal: &'a dyn Goal,
        has_free_moves: bool,
    },
    End,
}

/// What a search has settled.
pub(crate) struct Costs {
    /// `None` where a state is its own number.
    registry: Option<StateRegistry>,
    /// Each state's cost plus 1, or 0.
    known: Vec<u64>,
    /// Their numbers, from the cheapest up. The starts come first, in order.
    pub(super) settled: Vec<u32>,
    /// The places of the goals among those.
    pub(super) goals: Vec<u32>,
    /// The cost of the last.
    pub(crate) last: u64,
}

/// The best plan; without `needs_plan`, only its cost. `bits` are those of a state of one word.
pub(crate) fn solve(
    task: Task,
    bits: Option<u32>,
    goal: &dyn Goal,
    needs_plan: bool,
) -> Result<Outcome<Path>, Error> {
    bounded(|lower_bound| {
        if needs_plan {
            let best = BestPlans::new(task, bits, goal, true, lower_bound)?;
            return Ok(best.first());
        }
        let costs = Costs::new(task, bits, Until::FirstGoal(goal), lower_bound)?;
        Ok(costs.goals.first().map(|_| Path { cost: costs.last, ..Path::default() }))
    })
}

impl Costs {
    /// Raises `lower_bound` as it goes.
    pub(crate) fn new(
        task: Task,
        bits: Option<u32>,
        until: Until,
        lower_bound: &mut u64,
    ) -> Result<Self, Error> {
        let Task { moves, budget, .. } = task;
        let bits =
            bits.filter(|&bits| bits <= DENSE_BITS && budget.check_bytes(16 << bits).is_ok());
        let mut costs = Self {
            registry: bits.is_none().then(|| StateRegistry::new(moves.words())),
            known: zeroed(bits.map_or(0, |bits| 1 << bits))?,
            settled: Vec::new(),
            goals: Vec::new(),
            last: 0,
        };
        let mut open = Open::new();
        costs.offer(task.starts, |_| 0, &mut open, task)?;
        let mut round = Round::new(moves);
        round.uses_threads = bits.is_none();
        let mut bucket = Vec::new();
        let mut words = Vec::new();
        let mut scratch = Expansion::default();
        while let Some(cost) = open.pop(&mut bucket) {
            bucket.retain(|&number| costs.known[number as usize] == cost + 1);
            if bucket.is_empty() {
                continue;
            }
            if !costs.goals.is_empty() && cost > costs.last {
                break;
            }
            *lower_bound = cost;
            costs.last = cost;
            if cost > task.max_cost || cost == TOO_FAR {
                return Err(if cost > task.max_cost {
                    StopReason::MaxCost
                } else {
                    StopReason::Overflow
                }
                .into());
            }
            for numbers in bucket.chunks(round.len) {
                if !costs.settle(numbers, until, &mut words, &mut scratch, task)? {
                    continue;
                }
                for (_, out) in round.expand(&words, Some(cost), budget, |_| {})? {
                    let after = |place: usize| cost.saturating_add(out.costs[place]).min(TOO_FAR);
                    costs.offer(&out.states, after, &mut open, task)?;
                    out.check()?;
                }
            }
            if matches!(until, Until::FirstGoal(_)) && !costs.goals.is_empty() {
                break;
            }
        }
        Ok(costs)
    }

    /// Leaves in `words` those of the states that are to be expanded, and says whether there are any.
    fn settle(
        &mut self,
        numbers: &[u32],
        until: Until,
        words: &mut Vec<u64>,
        scratch: &mut Expansion,
        task: Task,
    ) -> Result<bool, Error> {
        let first = self.settled.len();
        reserve(&mut self.settled, numbers.len())?;
        self.settled.extend_from_slice(numbers);
        task.budget.check_states(first)?;
        self.gather(numbers, words);
        let (goal, goes_on) = match until {
            Until::End => return Ok(true),
            Until::FirstGoal(goal) => (goal, false),
            Until::BestGoals { goal, has_free_moves } => (goal, has_free_moves),
        };
        let places = goal.all(words, scratch, task.budget)?;
        self.goals.extend(places.iter().map(|place| (first + place) as u32));
        if !places.is_empty() {
            let is_no_goal = |place: &usize| places.binary_search(place).is_err();
            let others: Vec<u32> =
                (0..numbers.len()).filter(is_no_goal).map(|place| numbers[place]).collect();
            self.gather(&others, words);
        }
        Ok(!words.is_empty() && (goes_on || self.goals.is_empty()))
    }

    /// Opens each of `states` whose cost, by its place, is the least so far.
    #[inline]
    fn offer(
        &mut self,
        states: &[u64],
        cost_of: impl Fn(usize) -> u64,
        open: &mut Open,
        task: Task,
    ) -> Result<(), StopReason> {
        let other_bytes = 8 * (self.known.len() + self.settled.len() + 2 * open.len);
        let mut relax = |known: &mut Vec<u64>, place: usize, number: usize| {
            let cost = cost_of(place);
            if cost < known[number].wrapping_sub(1) {
                known[number] = cost + 1;
                open.push(cost, number as u32);
            }
        };
        let Some(registry) = &mut self.registry else {
            for (place, &state) in states.iter().enumerate() {
                relax(&mut self.known, place, state as usize);
            }
            return task.budget.check_bytes(other_bytes);
        };
        let count = states.len() / task.moves.words();
        registry.reserve(count, other_bytes, task.budget)?;
        reserve(&mut self.known, count)?;
        registry.insert_all(states, |place, number, is_new| {
            if is_new {
                self.known.push(0);
            }
            relax(&mut self.known, place, number);
        });
        Ok(())
    }

    /// Replaces `words` with those of some states.
    pub(super) fn gather(&self, numbers: &[u32], words: &mut Vec<u64>) {
        words.clear();
        match &self.registry {
            Some(registry) => {
                words.extend(numbers.iter().flat_map(|&number| registry.state(number as usize)))
            }
            None => words.extend(numbers.iter().map(|&number| u64::from(number))),
        }
    }

    /// One more than the greatest number.
    pub(super) fn numbers(&self) -> usize {
        self.known.len()
    }

    pub(super) fn number(&self, state: &[u64]) -> Option<usize> {
        self.registry.as_ref().map_or(Some(state[0] as usize), |registry| registry.find(state))
    }

    pub(super) fn cost(&self, number: usize) -> Option<u64> {
        self.known[number].checked_sub(1)
    }

    pub(super) fn bytes(&self) -> usize {
        8 * (self.known.len() + self.settled.len())
            + self.registry.as_ref().map_or(0, StateRegistry::bytes)
    }

    /// The cost of a state, after a search to the end.
    pub(crate) fn of(&self, state: &[u64]) -> Option<u64> {
        self.cost(self.number(state)?)
    }

    pub(crate) fn count(&self) -> usize {
        self.settled.len()
    }

    /// Gives `visit` each settled state with its cost, from the cheapest up.
    pub(crate) fn each<E>(
        &self,
        mut visit: impl FnMut(u64, &[u64]) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut words = Vec::new();
        for &number in &self.settled {
            self.gather(&[number], &mut words);
            visit(self.known[number as usize] - 1, &words)?;
        }
        Ok(())
    }
}

/// The states that wait to be settled.
struct Open {
    cost: u64,
    /// The bucket of a cost `c` under `cost + 64` is `c % 64`.
    ring: [Vec<u32>; 64],
    /// Bit `d` says that the bucket of `cost + d` holds a state.
    filled: u64,
    far: BinaryHeap<Reverse<(u64, u32)>>,
    len: usize,
}

impl Open {
    fn new() -> Self {
        Self {
            cost: 0,
            ring: [const { Vec::new() }; 64],
            filled: 0,
            far: BinaryHeap::new(),
            len: 0,
        }
    }

    #[inline]
    fn push(&mut self, cost: u64, number: u32) {
        self.len += 1;
        if cost - self.cost < 64 {
            self.ring[cost as usize % 64].push(number);
            self.filled |= 1 << (cost - self.cost);
        } else {
            self.far.push(Reverse((cost, number)));
        }
    }

    /// Replaces `bucket` with the cheapest states, and gives their cost.
    fn pop(&mut self, bucket: &mut Vec<u32>) -> Option<u64> {
        let near = (self.filled != 0).then(|| self.cost + u64::from(self.filled.trailing_zeros()));
        let cost = near.into_iter().chain(self.far.peek().map(|first| first.0.0)).min()?;
        self.filled = self.filled.unbounded_shr((cost - self.cost).min(64) as u32) & !1;
        self.cost = cost;
        bucket.clear();
        std::mem::swap(bucket, &mut self.ring[cost as usize % 64]);
        while let Some(&Reverse((_, number))) = self.far.peek().filter(|first| first.0.0 == cost) {
            bucket.push(number);
            self.far.pop();
        }
        self.len -= bucket.len();
        Some(cost)
    }
}
