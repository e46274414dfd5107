//! The file's own `estimate`, and the checks that show it to be too high.

use crate::base::{Budget, Error};
use crate::packed::heuristic::{Estimates, Heuristic, NO_PARENTS, Transitions};
use crate::packed::solve::Path;
use crate::packed::solve::goal_distances::{self, NO_PATH};
use crate::packed::{Expansion, Goal, SuccessorGenerator, Task};
use crate::rules::instance::{Instance, Machine, Rules};

pub(super) struct Written<'a> {
    instance: &'a Instance,
    machine: &'a Machine<'a>,
    /// A search would never pop a goal whose estimate is far too high, so each state is tested for
    /// the goal when it is estimated. If there is only one goal, that is tested once instead.
    tests_goals: bool,
    /// Moves that prune their own successors do not test those for the goal, or notice a free move.
    may_prune_early: bool,
}

impl<'a> Written<'a> {
    pub(super) fn new(
        instance: &'a Instance,
        machine: &'a Machine<'a>,
        budget: &Budget,
    ) -> Result<Self, Error> {
        let only_goal = instance.only_goal(budget);
        let written = Self {
            instance,
            machine,
            tests_goals: true,
            may_prune_early: only_goal.is_some() && instance.equal_cost().is_some(),
        };
        let goals = only_goal.unwrap_or_default();
        written.estimate(goals, NO_PARENTS, &mut Estimates::default(), budget)?;
        Ok(Self { tests_goals: only_goal.is_none(), ..written })
    }

    /// Fails if a state on the plan has an estimate above the cost of the rest of the plan.
    pub(super) fn check(&self, path: &Path, budget: &Budget) -> Result<(), Error> {
        let (mut estimates, mut out) = (Estimates::default(), Expansion::default());
        self.machine.estimate(&path.states, NO_PARENTS, &mut estimates, budget)?;
        let mut left = path.cost;
        for (step, state) in path.states.chunks_exact(self.machine.words()).enumerate() {
            if estimates.values[step] > left {
                return Err(self.instance.overestimate(state, estimates.values[step], left));
            }
            let Some(&number) = path.moves.get(step) else { break };
            self.machine.expand(state, &mut out, budget);
            let taken = (0..out.len()).find(|&it| out.move_number(it) == number);
            left -= taken.map_or(0, |it| out.costs[it]);
        }
        Ok(())
    }
}

impl Heuristic for Written<'_> {
    fn expand_within(&self, parents: &[u64], out: &mut Expansion, budget: &Budget) -> Option<i64> {
        self.may_prune_early.then(|| self.machine.expand_within(parents, out, budget))?
    }

    fn estimate(
        &self,
        states: &[u64],
        transitions: Transitions,
        out: &mut Estimates,
        budget: &Budget,
    ) -> Result<(), Error> {
        let mut goals = Vec::new();
        if self.tests_goals {
            goals = self.machine.all(states, &mut out.formula, budget)?;
        }
        self.machine.estimate(states, transitions, out, budget)?;
        let Some(goal) = goals.into_iter().find(|&goal| out.values[goal] > 0) else {
            return Ok(());
        };
        let words = self.machine.words();
        Err(self.instance.overestimate(&states[goal * words..][..words], out.values[goal], 0))
    }
}

impl Rules {
    /// Whether the file has an `estimate`.
    pub fn has_estimate(&self) -> bool {
        self.0.program.defined.estimate.is_some()
    }
}

impl Instance {
    pub(super) fn no_estimate(&self) -> Error {
        let help = "add a line such as `estimate abs(n - 10)`";
        Error::Invalid(format!("{}: there is no estimate\nhelp: {help}", self.source.name))
    }

    fn overestimate(&self, state: &[u64], estimate: u64, cost: u64) -> Error {
        let cost = if cost == 0 { "no cost".into() } else { format!("a cost of {cost}") };
        let cause = format!("the estimate is {estimate}, and the goal is reached at {cost}");
        let span = self.program.defined.estimate.as_ref().map(|it| it.span).unwrap_or_default();
        let fault =
            span.fault(cause).help("an estimate must never be more than the cost to the goal");
        self.source.error(*fault, Some(format!("in the state {}", self.state(state))))
    }

    /// Compares each of `heuristics` with the true cost of every state that the starts reach. It
    /// fails with the nearest state whose estimate is too high.
    pub(super) fn verify(
        &self,
        task: Task,
        goal: &dyn Goal,
        heuristics: &[&dyn Heuristic],
    ) -> Result<(), Error> {
        const BATCH: usize = 256;
        let (states, keys) = goal_distances::exactly(task, goal)?;
        let mut estimates = Estimates::default();
        let mut nearest = None;
        for heuristic in heuristics {
            for first in (0..states.len()).step_by(BATCH) {
                let numbers = first..states.len().min(first + BATCH);
                task.budget.poll(0)?;
                let batch = states.states(numbers.clone());
                heuristic.estimate(batch, NO_PARENTS, &mut estimates, task.budget)?;
                let all =
                    numbers.zip(&estimates.values).map(|(it, &estimate)| (keys[it], it, estimate));
                nearest = all.filter(|it| it.0 != NO_PATH && it.2 > it.0.0).chain(nearest).min();
            }
        }
        nearest.map_or(Ok(()), |(key, number, estimate)| {
            Err(self.overestimate(states.state(number), estimate, key.0))
        })
    }
}
