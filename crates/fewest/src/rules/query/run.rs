//! Running the strategies for a plan.

use super::anytime::Need;
use super::attempt::Failure::Declined;
use super::attempt::{Attempt, MAY_FAIL, NO_MEMORY, first_of};
use super::derived::Deriver;
use super::ends::Ends;
use super::guided::Guided;
use super::informed::Opening;
use super::pdb_cache::BatchContext;
use super::solution::{Answer, Solution, Solved};
use super::strategy::{Heuristic, Predecessors, Query, SolveQuery, Strategy, candidates};
use super::table::Lookup;
use super::written::Written;
use super::{Solve, Table};
use crate::base::{Budget, Error, Outcome, StopReason};
use crate::packed::solve::{
    Path, Visit, Wanted, bfs, bidirectional, dense_bfs, dense_dijkstra, dijkstra,
};
use crate::packed::{Order, Task};
use crate::rules::instance::Machine;

/// The most states that are searched again, only to name a reachable state in an error.
const MAX_STATES_FOR_ERROR: u64 = 1 << 20;

/// One query, with what its searches need.
struct Runner<'a> {
    options: &'a Solve,
    ends: &'a Ends,
    machine: &'a Machine<'a>,
    batch: BatchContext<'a>,
    /// The goal state, if it is known that there is exactly one.
    only_goal: Option<&'a [u64]>,
    query: SolveQuery,
}

impl Solve {
    /// Returns `None` if the query runs beside others and must wait to run alone. `each` is called
    /// with every best plan.
    pub(super) fn answer(
        &self,
        ends: &Ends,
        batch: BatchContext,
        budget: &Budget,
        each: Option<Visit>,
    ) -> Result<Option<Answer>, Error> {
        let instance = &*self.rules.0;
        if self.counts_plans || each.is_some() {
            instance.refuse_waits()?;
        }
        self.check_ratio(self.counts_plans || each.is_some())?;
        let machine = Machine::new(instance);
        if ends.starts.is_empty() {
            let answer = self.named(Outcome::Unreachable, "none".into());
            return Ok(Some(Answer { has_start: false, cut_by: machine.cut_by(), ..answer }));
        }
        let pattern = ends.goal.as_ref();
        let only_goal = ends.only_goal(&self.rules, budget);
        let leads_to_goal = |table: &Table| table.leads_to(pattern, instance.only_goal(budget));
        let query = SolveQuery {
            needs_all_plans: self.counts_plans || each.is_some(),
            needs_only_cost: self.needs_only_cost,
            is_for_judge: self.is_for_judge,
            has_table: self.table.as_ref().is_some_and(leads_to_goal),
            has_one_goal: only_goal.is_some(),
            knows_move_tables: instance.knows_move_tables(&ends.starts),
            estimate: self.estimate,
            has_written_estimate: self.rules.has_estimate()
                && pattern.is_none()
                && !self.is_for_judge,
            has_symmetry: false,
        };
        let strategies = candidates(&instance.properties(), Query::Solve(query));
        let max_cost = self.limits.max_cost.unwrap_or(u64::MAX);
        let task = Task { moves: &machine, starts: &ends.starts, max_cost, budget };
        let runner = Runner { options: self, ends, machine: &machine, batch, only_goal, query };
        let mut wanted = Wanted { count: self.counts_plans && each.is_none(), each };
        let mut declined = Vec::new();
        let (strategy, solved) = runner.run(&strategies, task, &mut wanted, &mut declined)?;
        let Some(solved) = solved else { return Ok(None) };
        let found = if let Outcome::Found(path) = &solved.outcome { Some(path) } else { None };
        if let Some(path) = found.or(solved.best.as_ref()) {
            instance.check_names(path, &Budget::unlimited())?;
        }
        let best = match (solved.best, &solved.outcome) {
            (Some(path), Outcome::Stopped(stop)) => {
                let path = Path { lower_bound: Some(stop.lower_bound), ..path };
                Some(Solution { rules: self.rules.clone(), path }.into())
            }
            _ => None,
        };
        declined
            .extend(solved.obstacle.iter().map(|why| format!("search with a heuristic: {why}")));
        let answer = self.named(solved.outcome, strategy.name(solved.search, instance));
        let answer = Answer {
            guide: solved.guide.map(Box::new),
            declined,
            obstacle: solved.obstacle,
            best,
            ..answer
        };
        if strategy != Strategy::TableLookup {
            return Ok(Some(Answer { cut_by: machine.cut_by(), ..answer }));
        }
        Ok(Some(if instance.may_cut() { self.with_cuts(answer, ends, budget)? } else { answer }))
    }

    fn check_ratio(&self, needs_all_plans: bool) -> Result<(), Error> {
        let cause = match self.suboptimal {
            Some(ratio) if !(1.0..f64::INFINITY).contains(&ratio) => {
                format!("the ratio to the least cost is {ratio}, and must be 1 or more\nhelp: 1.2 allows a plan that costs 20% more")
            }
            Some(_) if needs_all_plans => "the best plans cannot be counted or listed by a search that may end with a worse one".into(),
            _ => return Ok(()),
        };
        Err(Error::Invalid(cause))
    }

    fn need(&self) -> Need {
        match self.suboptimal {
            _ if self.is_for_judge => Need::Never,
            Some(ratio) => Need::Within(ratio),
            None if self.limits.time.is_some() || self.limits.max_states.is_some() => Need::Likely,
            None => Need::Unlikely,
        }
    }
}

impl Runner<'_> {
    /// Runs the first strategy that does not decline. It gives `None` if the query must wait.
    fn run(
        &self,
        strategies: &[Strategy],
        task: Task,
        wanted: &mut Wanted,
        declined: &mut Vec<String>,
    ) -> Result<(Strategy, Option<Solved>), Error> {
        let mut declined_blind = Vec::new();
        let (strategy, result) = first_of(strategies, declined, |strategy| match strategy {
            Strategy::Informed(heuristic) => {
                // The strategies after this one are its blind search.
                let blind = strategies.rsplit(|&it| it == strategy).next().unwrap_or_default();
                Ok(self.informed(heuristic, blind, task, wanted, &mut declined_blind)?)
            }
            _ => Ok(Some(Solved::new(self.solve(strategy, task, wanted)?, strategy))),
        });
        declined.append(&mut declined_blind);
        match result {
            Err(Error::Stopped(reason)) => {
                Ok((strategy, Some(Solved::new(Outcome::stopped(reason, 0), strategy))))
            }
            result => Ok((strategy, result?)),
        }
    }

    fn informed(
        &self,
        heuristic: Heuristic,
        blind: &[Strategy],
        task: Task,
        wanted: &mut Wanted,
        declined: &mut Vec<String>,
    ) -> Result<Option<Solved>, Error> {
        let (instance, Solve { tuning, work_dir, .. }) = (&*self.options.rules.0, self.options);
        let written = (heuristic == Heuristic::Written)
            .then(|| Written::new(instance, self.machine, task.budget))
            .transpose()?;
        let guided = Guided {
            query: Deriver {
                instance,
                ends: self.ends,
                cache: self.batch.cache,
                tuning: *tuning,
                budget: task.budget,
            },
            task,
            goal: self.ends.goal_test(self.machine),
            batch: self.batch,
            work_dir: work_dir.as_deref(),
            written: written.as_ref(),
        };
        let opening = Opening {
            starts_informed: heuristic != Heuristic::DerivedIfSlow,
            is_bidirectional: blind.iter().any(|it| matches!(it, Strategy::BidirectionalBfs(_))),
            may_use_symmetry: true,
            need: self.options.need(),
        };
        let reduced = candidates(
            &instance.properties(),
            Query::Solve(SolveQuery { has_symmetry: true, ..self.query }),
        );
        let mut blind = |task: Task, wanted: &mut Wanted| {
            let strategies = if task.moves.quotient().is_some() { &reduced } else { blind };
            let (_, solved) = self.run(strategies, task, wanted, declined)?;
            Ok(solved.expect("a blind search does not wait"))
        };
        let solved = match (&written, &mut wanted.each) {
            (Some(written), Some(visit)) => {
                let mut checked =
                    |path: &Path| written.check(path, task.budget).and_then(|()| visit(path));
                guided.solve(
                    opening,
                    &mut blind,
                    &mut Wanted { count: false, each: Some(&mut checked) },
                )
            }
            _ => guided.solve(opening, &mut blind, wanted),
        };
        // An error may name a canonical state that the starts do not reach. A short search without
        // the symmetry most often meets the same error in a real one.
        if matches!(solved, Err(Error::Rules(_)))
            && self.batch.cache.symmetry(self.ends).flatten().is_some()
        {
            let mut budget = task.budget.clone();
            budget.max_states = budget.max_states.min(MAX_STATES_FOR_ERROR);
            let guided = Guided { task: Task { budget: &budget, ..task }, ..guided };
            guided.solve(
                Opening { may_use_symmetry: false, ..opening },
                &mut blind,
                &mut Wanted::default(),
            )?;
        }
        solved
    }

    fn solve(&self, strategy: Strategy, task: Task, wanted: &mut Wanted) -> Attempt<Outcome<Path>> {
        let instance = &*self.options.rules.0;
        let goal = self.ends.goal_test(self.machine);
        let only_goal = self.only_goal.unwrap_or_default();
        match strategy {
            Strategy::TableLookup => {
                let table = self.options.table.as_ref().ok_or(Declined("there is no table"))?;
                Lookup { table, task, goal, has_unit_costs: instance.has_unit_costs }.solve()
            }
            Strategy::Bfs { max_states } => within(max_states, task, |task| bfs::solve(task, goal)),
            Strategy::Dijkstra { order, max_states } => {
                within(max_states, task, |task| dijkstra::solve(task, order, goal, wanted))
            }
            Strategy::DenseDijkstra { bits, order } => {
                let wanted = Some(wanted).filter(|_| !self.options.needs_only_cost);
                match dense_dijkstra::solve(task, (bits, order), goal, wanted) {
                    Ok(Outcome::Stopped(stop)) if stop.reason == StopReason::Memory => {
                        Err(NO_MEMORY)
                    }
                    Err(Error::Rules(_)) if order == Order::Cost => Err(MAY_FAIL),
                    result => Ok(result?),
                }
            }
            Strategy::Field | Strategy::Tiles => {
                let (pattern, needs_plan) =
                    (self.ends.goal.as_ref(), !self.options.needs_only_cost);
                let machine = (!self.options.is_for_judge).then_some(self.machine);
                instance.solve_walk(strategy, task, pattern, needs_plan, machine)
            }
            Strategy::DenseBfs { bits } => {
                task.budget.check_bytes(dense_bfs::least_bytes(bits)).or(Err(NO_MEMORY))?;
                Ok(dense_bfs::solve(task, bits, goal, !self.options.needs_only_cost)?)
            }
            Strategy::BidirectionalBfs(Predecessors::InverseMoves) => {
                let inverses = instance.inverse_moves().ok_or(Declined("a move has no inverse"))?;
                Ok(bidirectional::solve(task, inverses, only_goal)?)
            }
            Strategy::BidirectionalBfs(Predecessors::MoveTables) => {
                let tables = instance.move_tables(task.starts, task.budget)?;
                let tables = tables.ok_or(Declined("the move tables would be too large"))?;
                let backward = tables.backward().ok_or(Declined("a move cannot be undone"))?;
                let budget = task.budget.share(1);
                budget.hold(tables.bytes())?;
                Ok(bidirectional::solve(Task { budget: &budget, ..task }, &backward, only_goal)?)
            }
            _ => Err(Declined("it does not look for a plan")),
        }
    }
}

/// Runs `search`. If `max_states` is given, it is only a trial, and declines if it is stopped.
fn within(
    max_states: Option<u64>,
    task: Task,
    search: impl FnOnce(Task) -> Result<Outcome<Path>, Error>,
) -> Attempt<Outcome<Path>> {
    let Some(max_states) = max_states else { return Ok(search(task)?) };
    let mut budget = task.budget.clone();
    budget.max_states = budget.max_states.min(max_states);
    match search(Task { budget: &budget, ..task })? {
        Outcome::Stopped(_) => Err(Declined("a short trial did not find the goal")),
        outcome => Ok(outcome),
    }
}
