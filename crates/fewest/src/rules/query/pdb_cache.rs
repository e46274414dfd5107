//! The pattern databases (PDBs) that the queries of a batch share, and that grow as their searches
//! earn them.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::ends::Ends;
use super::estimate::Tuning;
use crate::base::{Budget, Error, StopReason};
use crate::packed::Symmetry;
use crate::packed::heuristic::{AbstractTask, Model, PatternSelection, PdbHeuristic};
use crate::rules::compile::symbolic::Cases;
use crate::rules::instance::Instance;

/// No heuristic is derived for more starts than this, since the work grows with their number.
const MAX_STARTS: usize = 1 << 12;

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The pattern databases for one goal.
pub(super) struct PdbCollection {
    /// The goal as [`Pattern::stored`](super::ends::Pattern::stored) gives it, or `None` for the file's.
    pub(super) goal: Option<Vec<u64>>,
    pub(super) selection: PatternSelection,
    pub(super) heuristic: Arc<PdbHeuristic>,
    /// The effort that was allowed for deriving its abstractions.
    pub(super) derive_effort: u64,
    /// The effort of searching since the last tables were built, and the queries that it went to.
    pub(super) search_effort: u64,
    pub(super) queries: u64,
    /// A search with these tables has done better than the blind search.
    pub(super) beats_blind: bool,
    pub(super) has_loaded: bool,
}

impl PdbCollection {
    pub(super) fn bytes(&self) -> usize {
        self.selection.bytes()
    }

    /// Selects the next tables, and returns the effort of building them, or `None` if no more fit
    /// in memory. The first tables count as free, since no search is worth running without them.
    pub(super) fn next_build_cost(&mut self, budget: &Budget) -> Option<u64> {
        let effort = self.selection.next_effort(table_memory(budget))?;
        Some(if self.selection.is_empty() { 0 } else { effort as u64 })
    }

    /// Builds the tables that [`next_build_cost`](Self::next_build_cost) selected, and saves them in
    /// `dir`.
    pub(super) fn build_next(&mut self, dir: Option<&Path>, budget: &Budget) -> Result<(), Error> {
        match self.selection.step(budget) {
            Err(StopReason::Memory) => self.selection.stop(),
            built => built?,
        }
        (self.search_effort, self.queries) = (0, 1);
        self.heuristic = self.selection.heuristic().into();
        dir.map_or(Ok(()), |dir| self.selection.save(dir, budget))
    }

    /// Loads the tables that an earlier run left in `folder`, unless that has been tried already.
    pub(super) fn load_once(&mut self, folder: &Path, budget: &Budget) -> Result<(), Error> {
        if !self.has_loaded {
            self.has_loaded = true;
            self.selection.load(folder, table_memory(budget), budget)?;
            self.heuristic = self.selection.heuristic().into();
        }
        Ok(())
    }

    fn serves(&self, instance: &Instance, ends: &Ends) -> bool {
        self.goal == ends.goal.as_ref().map(|goal| goal.stored())
            && ends.starts.chunks(instance.layout.words).all(|start| self.heuristic.covers(start))
    }
}

/// The tables may take three quarters of the free memory. The rest is for the search.
fn table_memory(budget: &Budget) -> u64 {
    budget.max_bytes().saturating_sub(budget.held()) / 4 * 3
}

/// What a query knows of the other queries in its batch.
#[derive(Clone, Copy)]
pub(super) struct BatchContext<'a> {
    pub(super) cache: &'a PdbCache,
    /// It runs beside others, on one thread and in a share of the memory.
    pub(super) is_concurrent: bool,
    /// How many queries are known to come after it.
    pub(super) later_queries: usize,
}

type KnownSymmetry = Option<Arc<Symmetry>>;

#[derive(Default)]
pub(super) struct PdbCache {
    /// The model of the moves if one was found, and the most effort that has been allowed for it.
    model: Mutex<(Option<Arc<Model>>, u64)>,
    collection: Mutex<Option<PdbCollection>>,
    has_derived: AtomicBool,
    /// No effort would give a model.
    has_no_model: AtomicBool,
    /// The last goal whose symmetry is known, in the form of [`PdbCollection::goal`], and that symmetry.
    symmetry: Mutex<Option<(Option<Vec<u64>>, KnownSymmetry)>>,
}

impl PdbCache {
    /// The heuristic for these ends, if there is one that has beaten the blind search.
    pub(super) fn proven(&self, instance: &Instance, ends: &Ends) -> Option<Arc<PdbHeuristic>> {
        let collection = lock(&self.collection);
        let pdbs = collection.as_ref()?;
        (pdbs.beats_blind && pdbs.serves(instance, ends)).then(|| pdbs.heuristic.clone())
    }

    /// Whether it holds a heuristic for these ends.
    pub(super) fn serves(&self, instance: &Instance, ends: &Ends) -> bool {
        lock(&self.collection).as_ref().is_some_and(|pdbs| pdbs.serves(instance, ends))
    }

    /// Whether a heuristic has been derived for any query.
    pub(super) fn has_derived(&self) -> bool {
        self.has_derived.load(Relaxed)
    }

    pub(super) fn has_no_model(&self) -> bool {
        self.has_no_model.load(Relaxed)
    }

    /// The symmetry for this goal, if an earlier query has looked for it.
    pub(super) fn symmetry(&self, ends: &Ends) -> Option<KnownSymmetry> {
        let (goal, symmetry) = lock(&self.symmetry).clone()?;
        (goal == ends.goal.as_ref().map(|goal| goal.stored())).then_some(symmetry)
    }

    pub(super) fn keep_symmetry(&self, ends: &Ends, symmetry: KnownSymmetry) {
        *lock(&self.symmetry) = Some((ends.goal.as_ref().map(|goal| goal.stored()), symmetry));
    }

    pub(super) fn bytes(&self) -> usize {
        lock(&self.collection).as_ref().map_or(0, PdbCollection::bytes)
    }

    /// Takes the tables out of the cache, if they are for these ends.
    pub(super) fn take(&self, instance: &Instance, ends: &Ends) -> Option<PdbCollection> {
        lock(&self.collection).take_if(|pdbs| pdbs.serves(instance, ends))
    }

    /// Keeps tables for the next query, in place of any others.
    pub(super) fn keep(&self, pdbs: PdbCollection) {
        *lock(&self.collection) = Some(pdbs);
    }

    pub(super) fn clear(&self) {
        *lock(&self.collection) = None;
    }

    /// Derives abstractions on one thread, and returns a collection with no tables yet. Returns
    /// `None` if no abstraction is found within `tuning.max_work`.
    pub(super) fn derive(
        &self,
        instance: &Instance,
        ends: &Ends,
        tuning: Tuning,
        budget: &Budget,
    ) -> Option<PdbCollection> {
        let effort = tuning.max_work;
        let starts: Vec<&[u64]> = ends.starts.chunks(instance.layout.words).collect();
        if starts.len() > MAX_STARTS {
            return None;
        }
        let mut cases = Cases::new(instance, effort as usize, budget);
        let model = {
            let (model, effort_tried) = &mut *lock(&self.model);
            if model.is_none() && *effort_tried < effort && !self.has_no_model() {
                *effort_tried = effort;
                *model = cases.model().map(Arc::new);
                let is_hopeless =
                    model.is_none() && !cases.is_out_of_work() && budget.poll(0).is_ok();
                self.has_no_model.store(is_hopeless, Relaxed);
            }
            model.clone()?
        };
        let goals = match &ends.goal {
            Some(pattern) => vec![cases.matching(&pattern.mask, &pattern.words)],
            None => cases.goals()?,
        };
        let abstractions = AbstractTask::new(model, goals, &starts, effort as usize, budget);
        if budget.poll(0).is_err() || !abstractions.keep_something() {
            return None;
        }
        self.has_derived.store(true, Relaxed);
        let mut selection =
            PatternSelection::new(abstractions.into(), tuning.first_entries, budget);
        Some(PdbCollection {
            goal: ends.goal.as_ref().map(|goal| goal.stored()),
            heuristic: selection.heuristic().into(),
            selection,
            derive_effort: effort,
            search_effort: 0,
            queries: 0,
            beats_blind: false,
            has_loaded: false,
        })
    }
}
