//! The searches for rules that walk a grid: bit-parallel `tiles` for any walk, and the library's
//! distance `field` for a walk of four steps with no other state.

mod dominance;
mod field;
mod frontier;
mod shifts;
mod survey;
#[cfg(test)]
mod tests;
mod tile_plan;
mod tiles;

pub(crate) use survey::Survey;

use std::sync::Arc;

use super::attempt::Attempt;
use super::attempt::Failure::Declined;
use super::ends::Pattern;
use super::strategy::Strategy;
use crate::base::{Budget, Outcome};
use crate::packed::Task;
use crate::packed::solve::Path;
use crate::rules::compile::walk::{Walk, recognise};
use crate::rules::instance::{Instance, Machine};

impl Instance {
    /// The rules as a walk that has the modes of `starts`.
    fn walk(&self, starts: &[u64], wants_cuts: bool, budget: &Budget) -> Attempt<Arc<Walk>> {
        let find = |starts| recognise(&self.program, &self.layout, starts, wants_cuts, budget);
        let cached = &self.cache.walks[usize::from(wants_cuts)];
        // Another thread may be quicker, with a walk from other starts.
        let is_first = cached.get().is_none() && cached.set(find(starts)?.map(Arc::new)).is_ok();
        let not_a_walk = || Declined("the moves do not walk a grid");
        let walk = cached.get().cloned().flatten().ok_or_else(not_a_walk)?;
        if is_first || starts.iter().all(|&start| walk.split(start).is_some()) {
            return Ok(walk);
        }
        find(starts)?.map(Arc::new).ok_or_else(not_a_walk)
    }

    /// Finds the best plan to `pattern` or the file's goal, or only its cost unless `needs_plan`.
    /// It tells `machine` of the ranges that cut moves off.
    pub(super) fn solve_walk(
        &self,
        strategy: Strategy,
        task: Task,
        pattern: Option<&Pattern>,
        needs_plan: bool,
        machine: Option<&Machine>,
    ) -> Attempt<Outcome<Path>> {
        let walk = self.walk(task.starts, machine.is_some(), task.budget)?;
        let given =
            pattern.map(|it| walk.goals_like(it.words[0], it.mask[0], task.budget)).transpose()?;
        let goals = given.as_ref().or(walk.goals.as_ref());
        let goals = goals.ok_or(Declined("the goal is not a condition on the map"))?;
        match strategy {
            Strategy::Field => field::solve(&walk, goals, task, needs_plan),
            _ => tiles::solve(&walk, goals, task, needs_plan, machine),
        }
    }

    /// Searches to the end. With `slots`, it keeps the least cost of each of their values.
    pub(super) fn survey_walk(
        &self,
        strategy: Strategy,
        task: Task,
        slots: Option<&[usize]>,
    ) -> Attempt<Survey> {
        let walk = self.walk(task.starts, false, task.budget)?;
        match strategy {
            Strategy::Field => field::survey(&walk, task, slots),
            _ => tiles::survey(&walk, task, slots.map(|slots| (&self.layout, slots))),
        }
    }
}
