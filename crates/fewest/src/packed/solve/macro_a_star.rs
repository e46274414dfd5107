//! A* over macro moves, ranked by cost and then by the number of single moves.
//!
//! It keeps every parent that gives a state its best key. Following those back from the goals gives
//! the few states on best plans, and a second search through them finds the plan and the count.

use super::macro_moves::MacroMoves;
use super::open_list::OpenList;
use super::{Path, ResumableSearch, Status, Wanted, waypoints};
use crate::base::{Error, filled, reserve};
use crate::packed::heuristic::{DEAD_END, Estimates, NO_PARENTS};
use crate::packed::{Expansion, Key, Round, StateRegistry, SuccessorGenerator, TOO_FAR, Task};

/// The end of a list of parents.
const NO_LINK: u32 = u32::MAX;

pub(super) struct MacroAStar<'a> {
    task: Task<'a>,
    macros: &'a MacroMoves<'a>,
    states: StateRegistry,
    estimates: Vec<u64>,
    /// The open list, ordered by f = g + h.
    queue: OpenList,
    /// For each state, the first link of its list of parents. A link has a parent and the next link.
    first_links: Vec<u32>,
    links: Vec<(u32, u32)>,
    /// What is left of the bucket that is being expanded.
    bucket: (Key, Vec<u32>),
    bound: u64,
    /// The cost of a plan that is known.
    upper_bound: u64,
    effort: u64,
}

impl<'a> MacroAStar<'a> {
    pub(super) fn new(task: Task<'a>, macros: &'a MacroMoves<'a>) -> Result<Self, Error> {
        let (estimates, first_links, links, bucket) = Default::default();
        let (states, queue) =
            (StateRegistry::new(macros.words()), OpenList::new(Vec::new(), Vec::new()));
        let mut search = Self {
            task,
            macros,
            states,
            estimates,
            queue,
            first_links,
            links,
            bucket,
            bound: 0,
            upper_bound: u64::MAX,
            effort: 0,
        };
        let mut starts = Expansion { states: task.starts.to_vec(), ..Expansion::default() };
        (0..task.starts.len() / macros.words()).for_each(|_| starts.record(0, 0, 0));
        let mut estimates = Estimates::default();
        macros.heuristic.estimate(task.starts, NO_PARENTS, &mut estimates, task.budget)?;
        search.relax(&starts, &estimates.values, |_| (NO_LINK, (0, 0)))?;
        Ok(search)
    }

    /// Offers a key to each successor. `parent` gives the number and the key g of a parent, by its index.
    fn relax(
        &mut self,
        out: &Expansion,
        estimates: &[u64],
        parent: impl Fn(usize) -> (u32, Key),
    ) -> Result<(), Error> {
        let bytes = self.queue.bytes() + 12 * self.estimates.len() + 8 * self.links.len();
        self.task.budget.check_states(self.states.len())?;
        self.states.reserve(out.len(), bytes, self.task.budget)?;
        reserve(&mut self.queue.keys, out.len())?;
        reserve(&mut self.estimates, out.len())?;
        reserve(&mut self.first_links, out.len())?;
        reserve(&mut self.links, out.len())?;
        if self.links.len() + out.len() >= NO_LINK as usize {
            return Err(crate::StopReason::Memory.into());
        }
        for (index, state) in out.states.chunks_exact(self.macros.words()).enumerate() {
            let (parent, (cost, moves)) = parent(out.parent(index));
            let total = cost.saturating_add(out.costs[index]).saturating_add(estimates[index]);
            if estimates[index] == DEAD_END || total > self.upper_bound {
                continue;
            }
            let key = (total.min(TOO_FAR), moves + out.move_number(index));
            self.states.insert_all(state, |_, number, is_new| {
                self.estimates.extend(is_new.then_some(estimates[index]));
                self.first_links.extend(is_new.then_some(NO_LINK));
                if !is_new && key > self.queue.keys[number] {
                    return;
                }
                let is_tie = !is_new && key == self.queue.keys[number];
                self.queue.relax(number, key);
                self.links.push((parent, if is_tie { self.first_links[number] } else { NO_LINK }));
                self.first_links[number] = self.links.len() as u32 - 1;
            });
        }
        Ok(())
    }

    fn expand_some(&mut self) -> Result<(), Error> {
        let (budget, macros) = (self.task.budget, self.macros);
        let mut round = Round::new(macros).unreported();
        let ((total, moves), waiting) = &mut self.bucket;
        let numbers = waiting.split_off(waiting.len().saturating_sub(round.len));
        let key = |&number: &u32| (number, (*total - self.estimates[number as usize], *moves));
        let parents: Vec<(u32, Key)> = numbers.iter().map(key).collect();
        let mut estimates = Estimates::default();
        self.effort += macros.effort() * numbers.len() as u64;
        budget.poll(numbers.len() as u64)?;
        for (first, out) in round.expand(&self.states.gather(&numbers), None, budget, |_| {})? {
            out.check()?;
            macros.heuristic.estimate(&out.states, NO_PARENTS, &mut estimates, budget)?;
            self.effort += macros.heuristic.effort() * out.len() as u64;
            self.relax(out, &estimates.values, |index| parents[first + index])?;
        }
        Ok(())
    }

    fn finish(&self, mut open: Vec<u32>, wanted: &mut Wanted) -> Result<Option<Path>, Error> {
        let (mut is_on_plan, mut on_plans) = (filled(self.states.len(), false)?, Vec::new());
        while let Some(number) = open.pop() {
            if number == NO_LINK || std::mem::replace(&mut is_on_plan[number as usize], true) {
                continue;
            }
            on_plans.push(number);
            let mut link = self.first_links[number as usize];
            while let Some(&(parent, next)) = self.links.get(link as usize) {
                open.push(parent);
                link = next;
            }
        }
        waypoints::best_plan(
            self.task,
            self.macros.goal,
            &self.states.gather(&on_plans),
            true,
            wanted,
        )
    }
}

impl ResumableSearch for MacroAStar<'_> {
    fn name(&self) -> &'static str {
        "A* on macro moves"
    }

    fn lower_bound(&self) -> u64 {
        self.bound
    }

    fn effort(&self) -> u64 {
        self.effort
    }

    fn prune_above(&mut self, cost: u64) {
        self.upper_bound = cost;
    }

    fn advance(&mut self, _: u64, wanted: &mut Wanted) -> Result<Status, Error> {
        if self.bucket.1.is_empty() {
            let Some((key, numbers)) = self.queue.pop() else { return Ok(Status::Ended(None)) };
            self.bound = self.bound.max(key.0);
            self.task.check_cost(key.0)?;
            let near: Vec<u32> =
                numbers.iter().copied().filter(|&it| self.estimates[it as usize] == 0).collect();
            let goals = self.macros.goal.all(
                &self.states.gather(&near),
                &mut Expansion::default(),
                self.task.budget,
            )?;
            if !goals.is_empty() {
                return self
                    .finish(goals.into_iter().map(|it| near[it]).collect(), wanted)
                    .map(Status::Ended);
            }
            self.bucket = (key, numbers);
        }
        self.expand_some().map(|()| Status::Paused)
    }
}
