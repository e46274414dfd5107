//! Asking for many plans at once.

use std::ops::ControlFlow;

use rayon::prelude::*;

use super::ends::Ends;
use super::pdb_cache::{BatchContext, PdbCache};
use super::strategy::{Query, Strategy, candidates};
use super::{Answer, Estimate, Solve};
use crate::base::{Budget, Error, Outcome, StopReason};
use crate::packed::solve::{Path, batch};
use crate::rules::instance::{Machine, Rules};
use crate::rules::language::State;

/// A batch is answered in pieces of about this many words of starts, so that it streams.
const PIECE_WORDS: usize = 1 << 14;
/// Each thread gets about this many queries at a time, so that slow ones even out.
const QUERIES_PER_THREAD: usize = 32;
/// The same for the short searches that only find which ranges cut moves off.
const CUT_SEARCHES_PER_THREAD: usize = 256;

impl Rules {
    /// Returns the name of the search, and the plan from each of `starts` to the goal at the same
    /// index, if one table of all moves pays for them.
    pub(crate) fn paths_together<'a>(
        &self,
        machine: &Machine,
        starts: &'a [u64],
        goals: &[u64],
        budget: &Budget,
    ) -> Option<(String, impl Iterator<Item = Option<Path>> + use<'a>)> {
        let query = Query::Batch { len: starts.len() / self.0.layout.words, has_options: false };
        let strategies = candidates(&self.0.properties(), query);
        let [strategy @ Strategy::BatchOnCsr { max_edges }] = strategies[..] else { return None };
        let paths = batch::solve(machine, starts, goals, max_edges, budget).ok()??;
        Some((self.0.with_tier(strategy, false), paths))
    }
}

impl Solve {
    /// Answers each pair of a start and a goal. Where one is `None`, this search's own is used.
    /// The limits on time and memory are for the whole batch, and the others for each query.
    ///
    /// # Errors
    /// As [`run`](Self::run), for the first query that has one.
    pub fn run_all(
        &self,
        queries: &[(Option<State>, Option<State>)],
    ) -> Result<Vec<Answer>, Error> {
        let mut answers = Vec::new();
        self.run_each(queries.iter().cloned(), |answer| {
            answers.push(answer);
            ControlFlow::Continue(())
        })?;
        Ok(answers)
    }

    /// As [`run_all`](Self::run_all), but calls `visit` with the answers in order as they come, until it
    /// breaks. The memory does not grow with the number of queries.
    ///
    /// # Errors
    /// As [`run_all`](Self::run_all). Earlier answers may have been given by then.
    pub fn run_each(
        &self,
        queries: impl IntoIterator<Item = (Option<State>, Option<State>)>,
        mut visit: impl FnMut(Answer) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let budget = self.budget();
        let cache = PdbCache::default();
        let mut queries =
            queries.into_iter().map(|(from, to)| self.ends(from.as_ref(), to.as_ref(), &budget));
        loop {
            let mut piece = Vec::new();
            let mut words = 0;
            while words < PIECE_WORDS
                && let Some(ends) = queries.next().transpose()?
            {
                words += ends.starts.len().max(1);
                piece.push(ends);
            }
            if piece.is_empty() {
                return Ok(());
            }
            if let Some(flow) = self.answer_together(&piece, &budget, &mut visit)? {
                if flow.is_break() {
                    return Ok(());
                }
                continue;
            }
            let mut later = piece.len();
            for few in piece.chunks(QUERIES_PER_THREAD * rayon::current_num_threads()) {
                later -= few.len();
                if self.answer_each((few, later), &cache, &budget, &mut visit)?.is_break() {
                    return Ok(());
                }
            }
        }
    }

    /// Runs queries side by side, each in a share of the memory. One that needs more, or takes long,
    /// runs again afterwards with all the memory and threads.
    fn answer_each(
        &self,
        (queries, later): (&[Ends], usize),
        cache: &PdbCache,
        budget: &Budget,
        visit: &mut impl FnMut(Answer) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>, Error> {
        let threads = rayon::current_num_threads();
        let mut answers: Vec<_> = queries.iter().map(|_| Ok(None)).collect();
        let rest = budget.share(1);
        if threads > 1 && rest.hold(cache.bytes()).is_ok() {
            let share = rest.share(threads);
            let batch = BatchContext { cache, is_concurrent: true, later_queries: 0 };
            answers =
                queries.par_iter().map(|ends| self.answer(ends, batch, &share, None)).collect();
        }
        for answer in &mut answers {
            if let Ok(Some(Answer { outcome: Outcome::Stopped(stop), .. })) = answer
                && stop.reason == StopReason::Memory
            {
                *answer = Ok(None);
            }
        }
        let mut waiting = answers.iter().filter(|answer| matches!(answer, Ok(None))).count();
        for (answer, ends) in answers.into_iter().zip(queries) {
            let answer = match answer? {
                Some(answer) => answer,
                None => {
                    waiting -= 1;
                    self.answer_alone(ends, cache, waiting + later, budget, None)?
                }
            };
            if visit(answer).is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    /// Answers a batch from one table of all its moves, or returns `None` if that does not suit it.
    fn answer_together(
        &self,
        queries: &[Ends],
        budget: &Budget,
        visit: &mut impl FnMut(Answer) -> ControlFlow<()>,
    ) -> Result<Option<ControlFlow<()>>, Error> {
        let instance = &*self.rules.0;
        let has_limits = self.limits.max_cost.is_some() || self.limits.max_states.is_some();
        let needs_estimate = matches!(self.estimate, Estimate::Written | Estimate::Derived);
        let needs_checks = instance.program.has_printed_names() || self.suboptimal.is_some();
        let has_options = has_limits
            || needs_estimate
            || needs_checks
            || self.table.is_some()
            || self.counts_plans;
        let query = Query::Batch { len: queries.len(), has_options };
        if candidates(&instance.properties(), query).is_empty() {
            return Ok(None);
        }
        let mut starts = Vec::new();
        let mut goals = Vec::new();
        for ends in queries {
            match ends.only_goal(&self.rules, budget) {
                Some(goal) if goal.len() == ends.starts.len() => goals.extend_from_slice(goal),
                _ => return Ok(None),
            }
            starts.extend_from_slice(&ends.starts);
        }
        let machine = Machine::new(instance);
        let Some((engine, paths)) = self.rules.paths_together(&machine, &starts, &goals, budget)
        else {
            return Ok(None);
        };
        let outcomes = paths.map(|it| it.map_or(Outcome::Unreachable, Outcome::Found));
        let mut answers = outcomes.map(|it| self.named(it, engine.clone()));
        if machine.cut_by().is_empty() {
            return Ok(Some(answers.try_for_each(visit)));
        }
        let share = budget.share(rayon::current_num_threads());
        for few in queries.chunks(CUT_SEARCHES_PER_THREAD * rayon::current_num_threads()) {
            let answers: Vec<_> = answers.by_ref().take(few.len()).collect();
            let explain = |(answer, ends)| self.with_cuts(answer, ends, &share);
            let answers: Vec<_> =
                answers.into_par_iter().zip(few).map(explain).collect::<Result<_, _>>()?;
            if answers.into_iter().try_for_each(&mut *visit).is_break() {
                return Ok(Some(ControlFlow::Break(())));
            }
        }
        Ok(Some(ControlFlow::Continue(())))
    }
}
