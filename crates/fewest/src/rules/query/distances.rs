//! The searches that a contest problem's `output` may ask for, other than the best plan.

use super::attempt::Failure::{self, Declined};
use super::attempt::{Attempt, MAY_FAIL, NO_MEMORY, first_of};
use super::strategy::{Properties, Query, Strategy, candidates};
use super::walk::Survey;
use crate::base::{Budget, Error, StopReason};
use crate::packed::solve::{BestPlans, Reached, dense_bfs, dense_dijkstra, dijkstra};
use crate::packed::{Distances, Goal, Order, Task};
use crate::rules::instance::{Instance, Machine};

impl Instance {
    /// The cost of every state that the file's starts reach.
    pub(crate) fn distances(&self, budget: &Budget) -> Result<Distances, Error> {
        Ok(self.with_task(budget, |task, _| self.reach(&self.properties(), task, None))?.distances)
    }

    /// The states up to the cheapest goals.
    pub(crate) fn reach_goals(&self, budget: &Budget) -> Result<Reached, Error> {
        self.with_task(budget, |task, goal| self.reach(&self.properties(), task, Some(goal)))
    }

    /// Every cheapest plan, whatever its number of moves.
    pub(crate) fn cheapest_plans(&self, budget: &Budget) -> Result<BestPlans, Error> {
        let reached = self.reach_goals(budget)?;
        self.with_task(budget, |task, _| reached.plans(task))
    }

    /// The same for a task whose states extend those of the rules, and whose moves cost the same.
    pub(crate) fn cheapest_plans_of(
        &self,
        task: Task,
        goal: &dyn Goal,
    ) -> Result<BestPlans, Error> {
        self.reach(&Properties { word_bits: None, ..self.properties() }, task, Some(goal))?
            .plans(task)
    }

    /// Searches to the end, if the rules walk a grid. With `slots`, it keeps the least cost of each
    /// of their values.
    pub(crate) fn survey(
        &self,
        slots: Option<&[usize]>,
        budget: &Budget,
    ) -> Result<Option<Survey>, Error> {
        self.with_task(budget, |task, _| {
            for strategy in candidates(&self.properties(), Query::Survey) {
                match self.survey_walk(strategy, task, slots) {
                    Ok(survey) => {
                        self.note_search(strategy.to_string());
                        return Ok(Some(survey));
                    }
                    Err(Failure::Error(error)) => return Err(error),
                    Err(Declined(_)) => {}
                }
            }
            Ok(None)
        })
    }

    /// The number of states that the file's starts reach and the cost of the farthest. The
    /// distances come with them if the search had to find those.
    pub(crate) fn extent(&self, budget: &Budget) -> Result<((u64, u64), Option<Distances>), Error> {
        if let Some(survey) = self.survey(None, budget)? {
            return Ok((survey.extent, None));
        }
        self.with_task(budget, |task, _| {
            let attempt = |strategy| match strategy {
                Strategy::DenseBfs { bits } => Ok((dense_bfs::count(task, bits)?, None)),
                _ => {
                    let found = attempt(strategy, task, None)?.distances;
                    Ok((found.extent(), Some(found)))
                }
            };
            self.first_of(&candidates(&self.properties(), Query::Extent), attempt)
        })
    }

    /// Calls `work` with the task of the file's own starts, and with its goal.
    pub(crate) fn with_task<T>(
        &self,
        budget: &Budget,
        work: impl FnOnce(Task, &dyn Goal) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let machine = Machine::new(self);
        let starts = &self.starts(None)?;
        let task = Task { moves: &machine, starts, max_cost: u64::MAX, budget: &budget.share(1) };
        work(task, &machine)
    }

    fn reach(
        &self,
        rules: &Properties,
        task: Task,
        goal: Option<&dyn Goal>,
    ) -> Result<Reached, Error> {
        self.first_of(&candidates(rules, Query::Distances), |strategy| {
            attempt(strategy, task, goal)
        })
    }

    fn first_of<T>(
        &self,
        strategies: &[Strategy],
        attempt: impl FnMut(Strategy) -> Attempt<T>,
    ) -> Result<T, Error> {
        let (strategy, result) = first_of(strategies, &mut Vec::new(), attempt);
        self.note_search(strategy.name(strategy, self));
        result
    }
}

fn attempt(strategy: Strategy, task: Task, goal: Option<&dyn Goal>) -> Attempt<Reached> {
    match strategy {
        Strategy::Dijkstra { order, .. } => Ok(dijkstra::reach(task, order, goal)?),
        Strategy::DenseDijkstra { bits, order } => {
            match dense_dijkstra::reach(task, (bits, order), goal) {
                Err(Error::Stopped(StopReason::Memory)) => Err(NO_MEMORY),
                Err(Error::Rules(_)) if order == Order::Cost && goal.is_some() => Err(MAY_FAIL),
                result => Ok(result?),
            }
        }
        _ => Err(Declined("it keeps no distances")),
    }
}
