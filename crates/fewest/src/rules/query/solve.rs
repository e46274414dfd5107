//! Asking for a plan.

use std::ops::ControlFlow;
use std::path::PathBuf;

use super::ends::Ends;
use super::pdb_cache::{BatchContext, PdbCache};
use super::{Answer, Estimate, Solution, Table, Tuning};
use crate::base::{Budget, Error, Limits, Outcome};
use crate::packed::solve::{Path, Visit};
use crate::rules::instance::Rules;
use crate::rules::language::State;

/// The options of a search for a plan, from [`Rules::solve`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Solve {
    pub(super) rules: Rules,
    from: Option<State>,
    to: Option<State>,
    pub(super) limits: Limits,
    pub(super) counts_plans: bool,
    pub(super) needs_only_cost: bool,
    explains_cuts: bool,
    /// A judge's answer must not rest on an `estimate` that nobody has verified, and names no cuts.
    pub(super) is_for_judge: bool,
    pub(super) table: Option<Table>,
    pub(super) estimate: Estimate,
    after: Option<String>,
    pub(super) suboptimal: Option<f64>,
    pub(super) work_dir: Option<PathBuf>,
    pub(super) tuning: Tuning,
}

impl Rules {
    /// Asks for the best plan from the file's start to its goal.
    pub fn solve(&self) -> Solve {
        Solve {
            rules: self.clone(),
            from: None,
            to: None,
            limits: Limits::new(),
            counts_plans: false,
            needs_only_cost: false,
            explains_cuts: false,
            is_for_judge: false,
            table: None,
            estimate: Estimate::Auto,
            after: None,
            suboptimal: None,
            work_dir: None,
            tuning: Tuning::default(),
        }
    }

    /// The best plan from the file's start. With `needs_only_cost`, the path may have no moves.
    /// Reaching a limit is an error.
    pub(crate) fn best_path(
        &self,
        needs_only_cost: bool,
        budget: &Budget,
    ) -> Result<Option<Path>, Error> {
        let solve = Solve { needs_only_cost, is_for_judge: true, ..self.solve() };
        let ends = solve.ends(None, None, budget)?;
        let answer = solve.answer_alone(&ends, &PdbCache::default(), 0, budget, None)?;
        self.0.note_search(answer.engine);
        match answer.outcome {
            Outcome::Stopped(stop) => Err(stop.reason.into()),
            outcome => Ok(outcome.plan().map(|solution| solution.path)),
        }
    }
}

impl Solve {
    /// Replaces the values that `state` names, in each of the file's starts.
    pub fn from(self, state: State) -> Self {
        Self { from: Some(state), ..self }
    }

    /// Replaces the goal with the states that have the values that `state` names.
    pub fn to(self, state: State) -> Self {
        Self { to: Some(state), ..self }
    }

    /// Sets the limits. Without a memory limit, a search may use most of the free memory.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Also counts the best plans; see [`Solution::ways`].
    pub fn count(self) -> Self {
        Self { counts_plans: true, ..self }
    }

    /// Plays `moves` from the start first. They are written as a plan prints them, with or without commas.
    pub fn after(self, moves: impl Into<String>) -> Self {
        Self { after: Some(moves.into()), ..self }
    }

    /// Ends with the first plan that is proved to cost at most `ratio` times the least; see
    /// [`Solution::lower_bound`]. The ratio must be 1 or more, and the plans cannot then be counted or listed.
    pub fn suboptimal(self, ratio: f64) -> Self {
        Self { suboptimal: Some(ratio), ..self }
    }

    /// Says which heuristic may be used.
    pub fn estimate(self, estimate: Estimate) -> Self {
        Self { estimate, ..self }
    }

    /// Keeps the pattern databases of a derived heuristic in `folder`, and reuses those that are there.
    pub fn work_dir(self, folder: impl Into<PathBuf>) -> Self {
        Self { work_dir: Some(folder.into()), ..self }
    }

    #[doc(hidden)]
    pub fn tuning(self, tuning: Tuning) -> Self {
        Self { tuning, ..self }
    }

    /// Fills [`Answer::cut_by`] for a plan from a table or a batch too, which takes a search.
    pub fn explain_cuts(self) -> Self {
        Self { explains_cuts: true, ..self }
    }

    /// Answers from `table` if it holds the start and was made for the goal. The plan is the one that
    /// a search finds, and takes time linear in its length. Any other query runs a search.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the table was made from other rules or parameters.
    pub fn table(self, table: &Table) -> Result<Self, Error> {
        table.check(&self.rules.0)?;
        Ok(Self { table: Some(table.clone()), ..self })
    }

    /// Searches, in time linear in the moves that it tries and memory linear in the states.
    ///
    /// # Errors
    /// [`Error::Invalid`] if there is no goal or a given state is not one, and [`Error::Rules`] if
    /// a move fails in a state that the search meets, or the file's `estimate` is too high.
    /// A limit is an outcome, not an error.
    pub fn run(&self) -> Result<Answer, Error> {
        let budget = self.budget();
        self.answer_alone(&self.ends(None, None, &budget)?, &PdbCache::default(), 0, &budget, None)
    }

    /// As [`run`](Self::run), and calls `visit` with every plan that [`count`](Self::count) counts, in
    /// order, until it breaks.
    ///
    /// # Errors
    /// As [`run`](Self::run). Some plans may have been given by then.
    pub fn each_plan(
        &self,
        mut visit: impl FnMut(Solution) -> ControlFlow<()>,
    ) -> Result<Answer, Error> {
        let budget = self.budget();
        let ends = self.ends(None, None, &budget)?;
        let cache = PdbCache::default();
        let mut ways = None;
        if self.counts_plans {
            let counted = self.answer_alone(&ends, &cache, 0, &budget, None)?;
            let Outcome::Found(solution) = counted.outcome else { return Ok(counted) };
            ways = solution.path.ways;
        }
        let mut visit = |path: &Path| {
            self.rules.0.check_names(path, &budget)?;
            let path = Path { ways: ways.clone(), ..path.clone() };
            Ok(visit(Solution { rules: self.rules.clone(), path }))
        };
        self.answer_alone(&ends, &cache, 0, &budget, Some(&mut visit))
    }

    pub(super) fn budget(&self) -> Budget {
        let budget = self.rules.0.budget(&self.limits);
        // A table that was opened under a higher limit still answers.
        let _ = budget.hold(self.table.as_ref().map_or(0, Table::bytes));
        budget
    }

    /// Fills [`Answer::cut_by`] for an answer from a table or a batch, by running a search for it.
    pub(super) fn with_cuts(
        &self,
        mut answer: Answer,
        ends: &Ends,
        budget: &Budget,
    ) -> Result<Answer, Error> {
        if self.explains_cuts || matches!(answer.outcome, Outcome::Unreachable) {
            let plain = Self { table: None, estimate: Estimate::None, ..self.clone() };
            answer.cut_by = plain.answer_alone(ends, &PdbCache::default(), 0, budget, None)?.cut_by;
        }
        Ok(answer)
    }

    pub(super) fn ends(
        &self,
        from: Option<&State>,
        to: Option<&State>,
        budget: &Budget,
    ) -> Result<Ends, Error> {
        let instance = &*self.rules.0;
        let mut ends = instance.ends(from.or(self.from.as_ref()), to.or(self.to.as_ref()))?;
        instance.check_first_names(&ends.starts, budget)?;
        if let Some(moves) = &self.after {
            ends.starts = instance.after(ends.starts, moves, budget)?;
        }
        if self.estimate == Estimate::Written && !self.rules.has_estimate() {
            return Err(instance.no_estimate());
        }
        Ok(ends)
    }

    /// Answers a query that has all the threads, with `later` queries to follow it.
    pub(super) fn answer_alone(
        &self,
        ends: &Ends,
        cache: &PdbCache,
        later: usize,
        budget: &Budget,
        each: Option<Visit>,
    ) -> Result<Answer, Error> {
        let batch = BatchContext { cache, is_concurrent: false, later_queries: later };
        Ok(self.answer(ends, batch, budget, each)?.expect("a query that runs alone does not wait"))
    }

    pub(super) fn named(&self, outcome: Outcome<Path>, engine: String) -> Answer {
        let cut_by = Vec::new();
        let outcome = outcome.map(|path| Solution { rules: self.rules.clone(), path });
        Answer {
            outcome,
            engine,
            cut_by,
            has_start: true,
            guide: None,
            declined: Vec::new(),
            obstacle: None,
            best: None,
        }
    }
}
