//! Searching with a heuristic: the file's own, one on pieces, or pattern databases that grow.

use std::path::Path as Folder;

use super::anytime::Anytime;
use super::derived::{Derived, Deriver, PieceHeuristic};
use super::estimate::Guide;
use super::pdb_cache::{BatchContext, PdbCollection};
use super::schedule::{Progress, UNLIMITED};
use super::solution::Solved;
use super::strategy::{InformedQuery, InformedSearch, informed_searches};
use super::written::Written;
use crate::base::{Error, Outcome, StopReason};
use crate::packed::heuristic::{
    AbstractTree, AdditiveTree, DEAD_END, Estimates, Heuristic, NO_PARENTS, PdbHeuristic,
    PieceModel, SearchTree,
};
use crate::packed::solve::{
    BeamTask, Interleaved, MacroMoves, Path, Search, Standing, StateTree, Status, Wanted,
};
use crate::packed::{Goal, Quotient, Symmetry, Task};
use crate::rules::compile::symbolic::Cases;

/// The beam gets its share after each slice of the other searches' effort. A slice is this much, and
/// an eighth of their effort so far.
const LEAST_SLICE: u64 = 1 << 21;
const SLICE_DIVISOR: u64 = 8;
/// Abstractions are derived again once the search has had this many times their effort, and then
/// with the square of it.
const DERIVE_GROWTH: u64 = 8;
/// Larger tables are taken to save one part in this many of each later query.
const SAVING_DIVISOR: u64 = 4;
/// A search that stops for lack of room leaves the beam this much more effort.
const LAST_BEAM_EFFORT: u64 = 1 << 26;

/// One query.
pub(super) struct Guided<'a> {
    pub(super) query: Deriver<'a>,
    pub(super) task: Task<'a>,
    pub(super) goal: &'a dyn Goal,
    pub(super) batch: BatchContext<'a>,
    pub(super) work_dir: Option<&'a Folder>,
    /// The file's `estimate`, if that is the heuristic. Otherwise one is derived.
    pub(super) written: Option<&'a Written<'a>>,
}

/// What changes while a query runs.
pub(super) struct Run {
    pub(super) progress: Progress,
    pub(super) derived: Derived,
    pub(super) anytime: Anytime,
    pub(super) standing: Standing,
    /// The effort of the blind search, and of the informed ones with their tables.
    pub(super) blind_effort: u64,
    pub(super) informed_effort: u64,
    /// The pattern databases have not counted this query yet.
    pub(super) is_new_to_tables: bool,
    /// The name of the last informed search.
    pub(super) informed_name: &'static str,
    /// A lower bound that a blind search has proved.
    pub(super) proved_blind: u64,
}

impl Run {
    pub(super) fn lower_bound(&self) -> u64 {
        self.standing.lower_bound.max(self.proved_blind)
    }

    /// The beam's plan, if the lower bound shows it to be good enough.
    pub(super) fn good_plan(&self) -> Option<Path> {
        let best = self
            .anytime
            .beam
            .best
            .clone()
            .filter(|_| self.lower_bound() >= self.anytime.enough())?;
        Some(Path { lower_bound: Some(self.lower_bound().min(best.cost)), ..best })
    }
}

/// A heuristic, with what its searches need to know of it.
#[derive(Clone, Copy)]
struct Guidance<'a> {
    heuristic: &'a dyn Heuristic,
    pdbs: Option<&'a PdbHeuristic>,
    model: Option<&'a PieceModel>,
    has_pieces: bool,
    symmetry: Option<&'a Symmetry>,
    /// The memory of its tables.
    bytes: usize,
}

impl<'a> Guidance<'a> {
    fn new(heuristic: &'a dyn Heuristic) -> Self {
        Self { heuristic, pdbs: None, model: None, has_pieces: false, symmetry: None, bytes: 0 }
    }

    /// The tables hold only the states that the starts reach, so they cannot use a symmetry.
    fn of_pdbs(pdbs: &'a PdbHeuristic, bytes: usize) -> Self {
        Self { pdbs: Some(pdbs), bytes, ..Self::new(pdbs) }
    }
}

/// How long a search goes on.
#[derive(Clone, Copy)]
struct Allowance {
    effort: u64,
    /// The effort after that, for finishing the present bound.
    overrun: u64,
}

impl Guided<'_> {
    fn starts(&self) -> Vec<&[u64]> {
        self.task.starts.chunks(self.task.moves.words()).collect()
    }

    /// Searches with the heuristic for about `effort`. Returns `None` if that was not enough.
    pub(super) fn informed(
        &self,
        effort: u64,
        run: &mut Run,
        wanted: &mut Wanted,
    ) -> Result<Option<Solved>, Error> {
        let (symmetry, allowance) =
            (run.derived.symmetry.clone(), Allowance { effort, overrun: 0 });
        let symmetry = symmetry.as_deref();
        if let Some(written) = self.written {
            let guidance = Guidance { symmetry, ..Guidance::new(written) };
            let outcome = self.search(guidance, allowance, run, wanted)?;
            if let Some(Outcome::Found(path)) = &outcome {
                written.check(path, self.task.budget)?;
            }
            return Ok(
                outcome.map(|it| self.solved(it, guidance, "the file's estimate", Vec::new(), run))
            );
        }
        let Some(pieces) = run.derived.pieces.clone() else {
            return self.with_pdbs(effort, run, wanted);
        };
        let distances = pieces.distances();
        let guidance = Guidance {
            model: distances.map(|it| &it.model),
            has_pieces: true,
            symmetry: symmetry
                .filter(|&symmetry| distances.is_some_and(|it| it.model.allows(symmetry))),
            bytes: distances.map_or(0, |it| it.bytes()),
            ..Guidance::new(pieces.get())
        };
        let (name, tables) = match &*pieces {
            PieceHeuristic::Distances(distances) => {
                ("the pieces' distances", vec![distances.summary()])
            }
            PieceHeuristic::Count(_) => ("a count of the pieces", Vec::new()),
        };
        let outcome = self.search(guidance, allowance, run, wanted)?;
        Ok(outcome.map(|outcome| self.solved(outcome, guidance, name, tables, run)))
    }

    fn with_pdbs(
        &self,
        effort: u64,
        run: &mut Run,
        wanted: &mut Wanted,
    ) -> Result<Option<Solved>, Error> {
        let Deriver { instance, ends, cache, .. } = self.query;
        if self.batch.is_concurrent {
            // The tables are shared, so this query must not build more.
            let Some(pdbs) = cache.proven(instance, ends) else { return Ok(None) };
            let outcome = self.search(
                Guidance::of_pdbs(&pdbs, 0),
                Allowance { effort, overrun: 0 },
                run,
                wanted,
            )?;
            return Ok(outcome.map(|outcome| self.solved_by_pdbs(outcome, &pdbs, run)));
        }
        let pdbs = run.derived.pdbs.take().or_else(|| cache.take(instance, ends));
        let mut pdbs = pdbs.ok_or(StopReason::Memory)?;
        pdbs.beats_blind |= effort == UNLIMITED && run.progress.informed_is_ahead();
        let abstractions = pdbs.heuristic.task();
        if self.starts().iter().all(|start| abstractions.rule_out(start, self.task.budget)) {
            if pdbs.heuristic.tables().next().is_some() {
                cache.keep(pdbs);
            }
            let guide = Some(Guide { is_written: false, tables: Vec::new(), at_start: None });
            return Ok(Some(Solved {
                guide,
                ..Solved::new(Outcome::Unreachable, "a proof from the rules")
            }));
        }
        cache.clear();
        let until = run.informed_effort.saturating_add(effort);
        let outcome = match self.search_and_build(&mut pdbs, until, run, wanted) {
            Err(Error::Stopped(reason)) => Some(Outcome::stopped(reason, 0)),
            outcome => outcome?,
        };
        let solved = outcome.map(|outcome| self.solved_by_pdbs(outcome, &pdbs.heuristic, run));
        cache.keep(pdbs);
        Ok(solved)
    }

    /// Alternates searching with building larger pattern databases, until the effort of both
    /// is `until`. The next tables are built once searching has cost as much as they will, so that
    /// neither costs much more than the other saves.
    fn search_and_build(
        &self,
        pdbs: &mut PdbCollection,
        until: u64,
        run: &mut Run,
        wanted: &mut Wanted,
    ) -> Result<Option<Outcome<Path>>, Error> {
        let budget = self.task.budget;
        let mut own_effort = 0;
        pdbs.queries += u64::from(std::mem::take(&mut run.is_new_to_tables));
        while run.informed_effort < until {
            budget.poll(0)?;
            if !self.refresh(pdbs, run.informed_effort)? {
                continue;
            }
            let build_cost = pdbs.next_build_cost(budget);
            budget.poll(0)?;
            // Later queries are likely to take the mean effort, of which larger tables would save a part.
            let weight = SAVING_DIVISOR + self.batch.later_queries as u64;
            let allowed = build_cost.map_or(UNLIMITED, |cost| {
                let for_all = (cost * SAVING_DIVISOR / weight).saturating_mul(pdbs.queries.max(1));
                cost.saturating_sub(own_effort).min(for_all.saturating_sub(pdbs.search_effort))
            });
            if allowed > 0 {
                let before = run.informed_effort;
                let effort = allowed.min(until - before);
                let allowance =
                    Allowance { effort, overrun: (effort / 2).min(until - before - effort) };
                let guidance = Guidance::of_pdbs(&pdbs.heuristic, pdbs.bytes());
                let outcome = self.search(guidance, allowance, run, wanted)?;
                own_effort += run.informed_effort - before;
                pdbs.search_effort += run.informed_effort - before;
                match outcome {
                    None => continue,
                    // With better tables, the search may fit in memory.
                    Some(Outcome::Stopped(stop))
                        if stop.reason == StopReason::Memory && build_cost.is_some() => {}
                    Some(outcome) => return Ok(Some(outcome)),
                }
            }
            pdbs.build_next(self.work_dir, budget)?;
            run.informed_effort += build_cost.unwrap_or(0);
            own_effort = 0;
        }
        Ok(None)
    }

    /// Derives the abstractions again if they miss a start, or if the search has earned more effort
    /// for them. Then loads stored tables, and returns false if those miss a start.
    fn refresh(&self, pdbs: &mut PdbCollection, search_effort: u64) -> Result<bool, Error> {
        let budget = self.task.budget;
        let covers_starts =
            |pdbs: &PdbCollection| self.starts().iter().all(|start| pdbs.heuristic.covers(start));
        let was_covered = covers_starts(pdbs);
        let could_improve = !pdbs.heuristic.task().keep_everything()
            && pdbs.derive_effort < self.query.tuning.max_work;
        if !was_covered || could_improve && search_effort > DERIVE_GROWTH * pdbs.derive_effort {
            let fresh = self.query.pdbs(pdbs.derive_effort.saturating_mul(DERIVE_GROWTH.pow(2)));
            budget.poll(0)?;
            *pdbs =
                PdbCollection { beats_blind: pdbs.beats_blind, ..fresh.ok_or(StopReason::Memory)? };
        }
        match self.work_dir {
            Some(folder) if was_covered => {
                pdbs.load_once(folder, budget)?;
                Ok(covers_starts(pdbs))
            }
            _ => Ok(true),
        }
    }

    /// Runs the searches that suit a heuristic. Returns `None` if they have not ended within the allowance.
    fn search(
        &self,
        guidance: Guidance,
        allowance: Allowance,
        run: &mut Run,
        wanted: &mut Wanted,
    ) -> Result<Option<Outcome<Path>>, Error> {
        let Guidance { heuristic, pdbs, model, has_pieces, symmetry, bytes } = guidance;
        let (budget, goal) = (self.task.budget.share(1), self.goal);
        let quotient = symmetry.map(|symmetry| Quotient { moves: self.task.moves, symmetry });
        let moves = quotient.as_ref().map_or(self.task.moves, |quotient| quotient);
        let task = Task { moves, budget: &budget, ..self.task };
        let step = self.query.instance.equal_cost();
        let query = InformedQuery {
            is_timed: moves.is_timed(),
            has_equal_costs: step.is_some(),
            needs_all_plans: wanted.count || wanted.each.is_some(),
            has_symmetry: symmetry.is_some(),
            has_pieces,
            has_free_agent: model.is_some_and(|model| model.has_free_agent),
        };
        let chosen = informed_searches(query);
        let macros = model.filter(|_| chosen == [InformedSearch::MacroAStar]);
        let macros = macros.map(|model| {
            let agent_moves = if symmetry.is_none() { &model.agent_moves[..] } else { &[] };
            MacroMoves { moves, agent: &model.agent, agent_moves, goal, heuristic }
        });
        let (starts, keeps_ties) = (self.starts(), query.needs_all_plans);
        let additive_tree = pdbs
            .filter(|_| self.query.tuning.has_additive_tree)
            .and_then(|it| AdditiveTree::new(it, &starts, keeps_ties));
        let abstract_tree = pdbs
            .filter(|_| additive_tree.is_none())
            .and_then(|it| AbstractTree::new(it, &starts, keeps_ties));
        let tree: &dyn SearchTree = match (&additive_tree, &abstract_tree) {
            (Some(tree), _) => tree,
            (_, Some(tree)) => tree,
            _ => &StateTree { task, goal, heuristic },
        };
        let tuning = self.query.tuning;
        let search = |search: &InformedSearch| match search {
            InformedSearch::AStar => {
                (tuning.has_a_star || chosen.len() == 1).then_some(Search::AStar(heuristic))
            }
            InformedSearch::MacroAStar => macros.as_ref().map(Search::MacroAStar),
            _ if !tuning.has_ida_star => None,
            InformedSearch::IdaStar => {
                Some(Search::IdaStar { tree, ends_at_first: step.is_some() && !wanted.count })
            }
            InformedSearch::TableIdaStar => {
                step.map(|step| Search::TableIdaStar { heuristic, step })
            }
        };
        let searches: Vec<Search> = chosen.iter().filter_map(search).collect();
        let problem = BeamTask { task, goal, heuristic: Some(heuristic), macros: macros.as_ref() };
        let ended = budget
            .hold(bytes)
            .map_err(Error::from)
            .and_then(|()| self.interleave(problem, &searches, allowance, run, wanted));
        match ended {
            Err(Error::Stopped(reason)) => Ok(Some(self.stopped(reason, problem, run))),
            ended => ended,
        }
    }

    /// Runs `searches` in slices, with the beam between them.
    fn interleave(
        &self,
        problem: BeamTask,
        searches: &[Search],
        allowance: Allowance,
        run: &mut Run,
        wanted: &mut Wanted,
    ) -> Result<Option<Outcome<Path>>, Error> {
        let at_start = problem.heuristic.map(|it| self.at_start(it)).transpose()?.flatten();
        run.standing.lower_bound = run.standing.lower_bound.max(at_start.unwrap_or(0));
        let mut searches = Interleaved::new(problem.task, self.goal, searches, run.standing)?;
        let (mut until, mut last_bound) = (allowance.effort, UNLIMITED);
        while searches.effort < until && run.standing.lower_bound < last_bound {
            self.advance_beam(problem, run)?;
            searches.prune_above(run.anytime.beam.upper_bound());
            let before = searches.effort;
            let slice = LEAST_SLICE + run.informed_effort / SLICE_DIVISOR;
            let enough =
                if run.good_plan().is_some() { 0 } else { run.anytime.enough().min(last_bound) };
            let status = searches.run(until.min(before.saturating_add(slice)), enough, wanted);
            run.informed_effort += searches.effort - before;
            (run.informed_name, run.standing) = (searches.name, searches.standing);
            if let Status::Ended(path) = status? {
                return Ok(Some(path.map_or(Outcome::Unreachable, Outcome::Found)));
            }
            if let Some(path) = run.good_plan() {
                run.informed_name = "beam search";
                return Ok(Some(Outcome::Found(path)));
            }
            if searches.effort >= until && last_bound == UNLIMITED {
                (until, last_bound) = (until + allowance.overrun, run.standing.lower_bound + 1);
            }
        }
        Ok(None)
    }

    pub(super) fn advance_beam(&self, problem: BeamTask, run: &mut Run) -> Result<(), Error> {
        let (known, lower_bound) = (run.anytime.beam.upper_bound(), run.lower_bound());
        let advanced =
            run.anytime.advance(problem, run.blind_effort + run.informed_effort, lower_bound);
        if let (Some(written), Some(best)) = (self.written, &run.anytime.beam.best)
            && best.cost < known
        {
            written.check(best, self.task.budget)?;
        }
        Ok(advanced?)
    }

    /// The outcome of a search that has reached a limit. If time is left, the beam has a last try.
    pub(super) fn stopped(
        &self,
        reason: StopReason,
        problem: BeamTask,
        run: &mut Run,
    ) -> Outcome<Path> {
        if matches!(reason, StopReason::Memory | StopReason::MaxStates)
            && run.anytime.beam.best.is_none()
        {
            run.anytime.extra_effort = LAST_BEAM_EFFORT;
            let _ = self.advance_beam(problem, run);
        }
        run.good_plan().map_or(Outcome::stopped(reason, 0), Outcome::Found)
    }

    fn at_start(&self, heuristic: &dyn Heuristic) -> Result<Option<u64>, Error> {
        let mut estimates = Estimates::default();
        heuristic.estimate(self.task.starts, NO_PARENTS, &mut estimates, self.task.budget)?;
        Ok(estimates.values.into_iter().min().filter(|&least| least != DEAD_END))
    }

    fn solved(
        &self,
        outcome: Outcome<Path>,
        guidance: Guidance,
        heuristic: &str,
        tables: Vec<String>,
        run: &Run,
    ) -> Solved {
        let at_start = self.at_start(guidance.heuristic).unwrap_or_default();
        let guide = Some(Guide { is_written: self.written.is_some(), tables, at_start });
        Solved { guide, ..Solved::new(outcome, format!("{} with {heuristic}", run.informed_name)) }
            .reduced_by(guidance.symmetry)
    }

    fn solved_by_pdbs(&self, outcome: Outcome<Path>, pdbs: &PdbHeuristic, run: &Run) -> Solved {
        let cases = Cases::new(self.query.instance, 0, self.task.budget);
        let describe = |(entries, pattern): (usize, Vec<_>)| {
            format!("{}: {entries} entries", cases.name(&pattern))
        };
        let name =
            if pdbs.are_added() { "additive pattern databases" } else { "pattern databases" };
        self.solved(outcome, Guidance::new(pdbs), name, pdbs.tables().map(describe).collect(), run)
    }
}
