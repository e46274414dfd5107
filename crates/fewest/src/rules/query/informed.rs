//! Running the phases that `schedule` chooses for a query that may use a heuristic or a symmetry.

use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};

use super::anytime::{Anytime, Need};
use super::derived::{Derived, Deriver};
use super::effort_limit::EffortLimit;
use super::guided::{Guided, Run};
use super::schedule::{Event, Phase, Progress, UNLIMITED, next_phase};
use super::solution::Solved;
use crate::base::{Error, Outcome, StopReason};
use crate::packed::solve::{BeamTask, Standing, Wanted};
use crate::packed::{Quotient, Task};

/// Runs the query's blind search on a task.
pub(super) type BlindSearch<'a> = &'a mut dyn FnMut(Task, &mut Wanted) -> Result<Solved, Error>;

/// How a query begins.
#[derive(Clone, Copy)]
pub(super) struct Opening {
    /// Otherwise the blind search goes first.
    pub(super) starts_informed: bool,
    pub(super) is_bidirectional: bool,
    pub(super) may_use_symmetry: bool,
    pub(super) need: Need,
}

impl Guided<'_> {
    /// Returns `None` if the query runs beside others and must wait to run alone.
    pub(super) fn solve(
        &self,
        opening: Opening,
        blind: BlindSearch,
        wanted: &mut Wanted,
    ) -> Result<Option<Solved>, Error> {
        let Deriver { instance, ends, cache, tuning, .. } = self.query;
        let mut derived = Derived::default();
        // A search from both ends gains more than a symmetry would give.
        let is_unwanted = !opening.may_use_symmetry || opening.is_bidirectional;
        if let Some(known) = if is_unwanted { Some(None) } else { cache.symmetry(ends) } {
            (derived.symmetry, derived.knows_symmetry) = (known, true);
        }
        let mut run = Run {
            progress: Progress {
                is_concurrent: self.batch.is_concurrent,
                max_derive_effort: tuning.max_work,
                prefers_informed: opening.starts_informed || cache.proven(instance, ends).is_some(),
                blind_is_bidirectional: opening.is_bidirectional,
                is_timed: self.task.moves.is_timed(),
                ..Progress::default()
            },
            derived,
            anytime: Anytime::new(opening.need, tuning.beam_effort),
            standing: Standing::default(),
            blind_effort: 0,
            informed_effort: 0,
            informed_name: "A*",
            is_new_to_tables: true,
            proved_blind: 0,
        };
        let mut result = None;
        loop {
            match self.next_phase(&mut run) {
                Phase::Blind { effort } | Phase::Reduced { effort } => {
                    result = Some(self.blind(effort, blind, &mut run, wanted)?);
                }
                Phase::BlindOnly => {
                    cache.clear();
                    result = Some(self.blind(UNLIMITED, blind, &mut run, wanted)?);
                    run.progress.last = Event::Ended;
                }
                Phase::Derive { effort } => self.derive(effort, &mut run),
                Phase::Informed { effort } => {
                    result = self.informed_phase(effort, &mut run, wanted)?
                }
                Phase::Defer => return Ok(None),
                Phase::Finish => break,
            }
        }
        if let Some(solved) = &mut result {
            if let Outcome::Stopped(stop) = &mut solved.outcome {
                stop.lower_bound = stop.lower_bound.max(run.lower_bound());
                solved.best = run.anytime.beam.best;
            }
            solved.obstacle =
                run.derived.obstacle(instance).filter(|_| !run.progress.has_heuristic);
        }
        Ok(result)
    }

    fn next_phase(&self, run: &mut Run) -> Phase {
        let Deriver { instance, ends, cache, .. } = self.query;
        let Run { progress, derived, standing, .. } = run;
        let is_cached = match (progress.is_concurrent, progress.last) {
            (true, Event::Started) => cache.proven(instance, ends).is_some(),
            // What was derived for one query of a batch can most likely be derived for the others.
            (true, _) => cache.has_derived(),
            (false, _) => cache.serves(instance, ends),
        };
        progress.has_heuristic = self.written.is_some()
            || derived.pdbs.is_some()
            || derived.pieces.is_some()
            || is_cached;
        progress.may_improve =
            derived.may_get_pdbs || self.written.is_some() && !derived.knows_symmetry;
        progress.informed_bound = standing.lower_bound;
        next_phase(progress)
    }

    /// Moves that wait get no heuristic, since A* may expand a state before its least cost is known.
    fn derive(&self, effort: u64, run: &mut Run) {
        let is_reduced = run.derived.seek_symmetry(self.query, self.written.is_some(), effort);
        run.progress.last = Event::Derived;
        if is_reduced && !run.progress.prefers_informed {
            run.progress.last = Event::FoundSymmetry;
        } else if self.written.is_none() && self.query.instance.program.defined.opens.is_none() {
            run.derived.seek_heuristic(self.query, effort);
            // Macro moves store few of the states that the blind search does, whatever the heuristic.
            run.progress.prefers_informed |=
                run.derived.has_free_agent() && !self.task.moves.is_timed();
        }
    }

    fn informed_phase(
        &self,
        effort: u64,
        run: &mut Run,
        wanted: &mut Wanted,
    ) -> Result<Option<Solved>, Error> {
        let result = self.informed(effort, run, wanted)?;
        run.progress.last = match result.as_ref().map(Solved::stop_reason) {
            None => Event::InformedPaused,
            Some(Some(StopReason::Memory | StopReason::MaxStates)) => Event::InformedOutOfRoom,
            Some(_) => Event::Ended,
        };
        Ok(result)
    }

    /// Runs the blind search. The schedule goes on while it is paused, so no work is lost if it resumes.
    fn blind(
        &self,
        effort: u64,
        search: BlindSearch,
        run: &mut Run,
        wanted: &mut Wanted,
    ) -> Result<Solved, Error> {
        let budget = self.task.budget.share(1);
        // A concurrent query's share of the memory already leaves room for the pattern databases.
        if !self.batch.is_concurrent && budget.hold(self.batch.cache.bytes()).is_err() {
            self.batch.cache.clear();
        }
        let symmetry = run.derived.symmetry.clone();
        let quotient =
            symmetry.as_deref().map(|symmetry| Quotient { moves: self.task.moves, symmetry });
        let task = Task {
            moves: quotient.as_ref().map_or(self.task.moves, |it| it),
            budget: &budget,
            ..self.task
        };
        let problem = BeamTask { task, goal: self.goal, heuristic: None, macros: None };
        let (counts, lists) = (wanted.count, wanted.each.is_some());
        let shared = Mutex::new((&mut *run, Ok(None)));
        let on_pause = |effort, cost| {
            let (run, result) = &mut *shared.lock().unwrap_or_else(PoisonError::into_inner);
            run.proved_blind = run.proved_blind.max(cost);
            let bound =
                (cost + 1).saturating_mul(if run.progress.blind_is_bidirectional { 2 } else { 1 });
            run.progress.blind_gain =
                bound.saturating_sub(std::mem::replace(&mut run.progress.blind_bound, bound));
            (run.progress.last, run.progress.blind_effort, run.blind_effort) =
                (Event::BlindPaused, effort, effort);
            match self.pause(problem, (counts, lists), run) {
                Ok(ControlFlow::Continue(effort)) => {
                    return ControlFlow::Continue((effort, run.anytime.enough()));
                }
                Ok(ControlFlow::Break(solved)) => *result = Ok(solved),
                Err(error) => *result = Err(error),
            }
            ControlFlow::Break(())
        };
        let moves = EffortLimit::new(task.moves, self.query.instance.ops(), effort, &on_pause);
        let mut solved =
            search(Task { moves: &moves, ..task }, wanted)?.reduced_by(symmetry.as_deref());
        let spent = moves.effort();
        let (_, result) = shared.into_inner().unwrap_or_else(PoisonError::into_inner);
        let Outcome::Stopped(stop) = solved.outcome else {
            run.progress.last = Event::Ended;
            return Ok(solved);
        };
        (run.proved_blind, run.blind_effort) = (run.proved_blind.max(stop.lower_bound), spent);
        let reason = match result {
            Ok(Some(solved)) => return Ok(solved),
            Ok(None) => stop.reason,
            Err(Error::Stopped(reason)) => reason,
            Err(error) => return Err(error),
        };
        match reason {
            StopReason::Effort => return Ok(solved),
            StopReason::Memory => {
                (run.progress.last, run.progress.blind_effort) =
                    (Event::BlindOutOfMemory, UNLIMITED);
                run.progress.blind_bound = stop.lower_bound;
            }
            _ => run.progress.last = Event::Ended,
        }
        solved.outcome = self.stopped(reason, problem, run);
        if solved.stop_reason().is_none() {
            run.progress.last = Event::Ended;
        }
        Ok(solved)
    }

    /// Runs the phases that fit in a pause. Returns the effort up to the next pause, or breaks with
    /// the query's result if it has one. `counts` and `lists` say what is wanted of the best plans.
    fn pause(
        &self,
        blind: BeamTask,
        (counts, lists): (bool, bool),
        run: &mut Run,
    ) -> Result<ControlFlow<Option<Solved>, u64>, Error> {
        let mut result = None;
        loop {
            if let Some(path) = run.good_plan().filter(|_| result.is_none()) {
                run.progress.last = Event::Ended;
                result = Some(Solved::new(Outcome::Found(path), "beam search"));
            }
            match self.next_phase(run) {
                Phase::Derive { effort } => self.derive(effort, run),
                Phase::Informed { effort } if effort < UNLIMITED => {
                    result = self.informed_phase(
                        effort,
                        run,
                        &mut Wanted { count: counts, each: None },
                    )?;
                    if lists && matches!(result, Some(Solved { outcome: Outcome::Found(_), .. })) {
                        // The blind search holds the visitor, so the plans are listed after it has ended.
                        (run.progress.last, run.progress.prefers_informed) = (Event::Derived, true);
                    }
                }
                Phase::Blind { effort } => {
                    if !run.progress.has_heuristic {
                        self.advance_beam(blind, run)?;
                    }
                    return Ok(ControlFlow::Continue(effort));
                }
                _ => return Ok(ControlFlow::Break(result)),
            }
        }
    }
}
