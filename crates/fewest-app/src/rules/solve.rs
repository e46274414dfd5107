//! Solving a rules file, for one query or a batch.

use std::ops::ControlFlow;
use std::path::PathBuf;

use fewest::Outcome;
use fewest::rules::{Answer, Estimate, Solution, Solve, Table};
use fewest_io::{Result, Setting, printable, rules};

use super::limits::RequestLimits;
use super::load::{LoadedRules, UserValue};
use super::notes::PendingNotes;
use crate::context::{Context, InputFile, on_lazy_threads};

/// Checking a batch keeps its first queries, up to about this many numbers in their starts. The
/// rest are parsed again, so that a large batch takes little memory.
const MAX_KEPT_NUMBERS: usize = 1 << 16;
/// Reading the clock costs more than parsing a query does.
const QUERIES_PER_POLL: usize = 1024;

/// The estimates that a search can use, by name.
pub const ESTIMATES: [(&str, Estimate); 4] = [
    ("auto", Estimate::Auto),
    ("written", Estimate::Written),
    ("derived", Estimate::Derived),
    ("none", Estimate::None),
];

/// A batch of starts and goals. A query that leaves one out uses that of the request.
pub enum StateQueries {
    Pairs(Vec<(Option<UserValue>, Option<UserValue>)>),
    /// A file with a query on each line.
    File(InputFile),
}

#[derive(Default)]
pub struct SolveRequest {
    pub from: Option<UserValue>,
    pub to: Option<UserValue>,
    /// Moves to play from the start first, as a plan prints them.
    pub after: Option<String>,
    pub queries: Option<StateQueries>,
    pub count: bool,
    /// Any plan will do that is proved to cost at most this many times the least.
    pub suboptimal: Option<f64>,
    pub table: Option<PathBuf>,
    pub estimate: Estimate,
    pub work_dir: Option<PathBuf>,
    /// Whether to report the ranges that cut moves off even if there is a plan.
    pub reports_all_cuts: bool,
    pub limits: RequestLimits,
}

impl SolveRequest {
    /// Whether the search for the request's only query uses the file's estimate.
    pub fn assumes_estimate(&self, loaded: &LoadedRules) -> bool {
        self.to.is_none() && self.estimate.takes_written() && loaded.rules.has_estimate()
    }

    /// The variables whose ranges to report for `answer`. A range that is too tight can hide a
    /// plan.
    pub fn cuts<'a>(&self, answer: &'a Answer) -> &'a [String] {
        let is_unreachable = matches!(answer.outcome, Outcome::Unreachable);
        if self.reports_all_cuts || is_unreachable { &answer.cut_by } else { &[] }
    }
}

impl LoadedRules {
    pub(super) fn solver(&self, request: &SolveRequest, context: &impl Context) -> Result<Solve> {
        let mut solve =
            self.rules.solve().from(self.start(&request.from)?).estimate(request.estimate);
        if let Some(to) = self.state(&request.to, Setting::To)? {
            solve = solve.to(to);
        }
        if let Some(moves) = &request.after {
            solve = solve.after(moves);
        }
        if let Some(path) = &request.table {
            solve = solve.table(&Table::open_within(path, &request.limits.for_search(context))?)?;
        }
        if let Some(folder) = &request.work_dir {
            solve = solve.work_dir(folder);
        }
        if let Some(ratio) = request.suboptimal {
            solve = solve.suboptimal(ratio);
        }
        if request.count {
            solve = solve.count();
        }
        Ok(if request.reports_all_cuts { solve.explain_cuts() } else { solve })
    }

    /// Gives `visit` each best plan in order, and returns how the search ended.
    pub fn plans(
        &self,
        request: &SolveRequest,
        context: &impl Context,
        mut visit: impl FnMut(Solution) -> ControlFlow<()> + Send,
    ) -> Result<Answer> {
        self.require_goal(request.to.is_some())?;
        let solve = self.solver(request, context)?.limits(request.limits.for_search(context));
        let answer = on_lazy_threads(context, || solve.each_plan(&mut visit))??;
        context.declined(&answer.declined);
        let mut pending = PendingNotes::default();
        pending.add(&answer, request.cuts(&answer), &self.rules);
        pending.emit(request.estimate, request.to.is_some(), context);
        Ok(answer)
    }

    /// Gives `visit` the answer to each query of a batch, or to the request's only query.
    pub fn solve(
        &self,
        request: &SolveRequest,
        context: &impl Context,
        mut visit: impl FnMut(Answer) -> Result<()> + Send,
    ) -> Result<()> {
        let solve = self.solver(request, context)?;
        let mut pending = PendingNotes::default();
        let mut visit = |answer: Answer| {
            pending.add(&answer, request.cuts(&answer), &self.rules);
            context.declined(&answer.declined);
            visit(answer)
        };
        let mut has_other_goal = request.to.is_some();
        match &request.queries {
            None => {
                self.require_goal(request.to.is_some())?;
                let solve = solve.limits(request.limits.for_search(context));
                visit(on_lazy_threads(context, || solve.run())??)?;
            }
            Some(StateQueries::Pairs(pairs)) => {
                let query = |(from, to): &(_, _)| {
                    Ok((self.state(from, Setting::From)?, self.state(to, Setting::To)?))
                };
                let solve = solve.limits(request.limits.for_search(context));
                let batch = self.check_batch(request, pairs.iter().map(query), context)?;
                has_other_goal |= batch.has_goals;
                batch.solve(&solve, pairs.iter().map(query), context, &mut visit)?;
            }
            Some(StateQueries::File(file)) => {
                let input = file.open(context)?;
                let name = printable(input.name());
                request.limits.minus_memory(input.size().unwrap_or(0))?;
                // The search's result is nested, so that its errors do not get the file's name.
                input.parse(|text| {
                    let mut notes = Vec::new();
                    let queries = rules::Queries::new(&self.rules, text, &mut notes);
                    context.note_all(&name, notes);
                    let batch = self.check_batch(request, queries.iter(), context)?;
                    has_other_goal |= batch.has_goals;
                    let limits = request.limits.minus_memory(text.len() as u64)?;
                    let solve = solve.limits(limits.for_search(context));
                    Ok(batch.solve(&solve, queries.iter(), context, &mut visit))
                })??;
            }
        }
        pending.emit(request.estimate, has_other_goal, context);
        Ok(())
    }

    /// Parses a whole batch, so that an error in it is reported before any answer.
    fn check_batch(
        &self,
        request: &SolveRequest,
        queries: impl Iterator<Item = Result<rules::Query>>,
        context: &impl Context,
    ) -> Result<CheckedBatch> {
        let capacity = MAX_KEPT_NUMBERS / self.rules.state_len().max(4);
        let mut batch = CheckedBatch::default();
        for (index, query) in queries.enumerate() {
            let query = query?;
            batch.has_goals |= query.1.is_some();
            self.require_goal(request.to.is_some() || query.1.is_some())?;
            if index % QUERIES_PER_POLL == 0 {
                request.limits.poll(context)?;
            }
            if batch.first.len() < capacity {
                batch.first.push(query);
            } else {
                batch.has_more = true;
            }
        }
        Ok(batch)
    }
}

/// What is kept from checking a batch.
#[derive(Default)]
struct CheckedBatch {
    first: Vec<rules::Query>,
    has_more: bool,
    /// Whether any query has its own goal.
    has_goals: bool,
}

impl CheckedBatch {
    /// Answers the queries that were kept, and then parses and answers the rest of `all`.
    fn solve(
        self,
        solve: &Solve,
        all: impl Iterator<Item = Result<rules::Query>> + Send,
        context: &impl Context,
        visit: &mut (impl FnMut(Answer) -> Result<()> + Send),
    ) -> Result<()> {
        let rest = self.has_more.then(|| all.skip(self.first.len()).flatten());
        let queries = self.first.into_iter().chain(rest.into_iter().flatten());
        let mut visited = Ok(());
        let visit = |answer| {
            visited = visit(answer);
            if visited.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        on_lazy_threads(context, || solve.run_each(queries, visit))??;
        visited
    }
}
