//! The heuristic that combines pattern databases, by their sum or their maximum.

use std::sync::{Arc, OnceLock};

use super::abstract_task::AbstractTask;
use super::abstraction::Abstraction;
use super::pattern_database::{NO_PATH, PatternDatabase};
use super::projection::{FactSet, key};
use super::sides::Sides;
use super::{DEAD_END, Estimates, Heuristic, Transitions};
use crate::base::{Budget, Error, members, prefetch};

/// About how many nanoseconds it takes to find a state in one abstraction.
const LOOKUP_EFFORT: u64 = 20;

/// A table, with the indices of its two abstractions in [`PdbHeuristic::abstractions`].
pub(super) struct Lookup {
    pub(super) table: Arc<PatternDatabase>,
    pub(super) row: usize,
    pub(super) column: usize,
}

pub(crate) struct PdbHeuristic {
    pub(super) task: Arc<AbstractTask>,
    /// The abstractions of the tables, and then enough more to cover every projection.
    pub(super) abstractions: Vec<Arc<Abstraction>>,
    /// The tables, with the strongest first.
    pub(super) lookups: Vec<Lookup>,
    /// How many of the abstractions the tables use.
    used: usize,
    /// For each field and value, what it adds to the key in each of those.
    keys: Vec<Vec<u64>>,
    sides: OnceLock<Option<Sides>>,
}

impl PdbHeuristic {
    pub(super) fn new(
        task: Arc<AbstractTask>,
        tables: &[Arc<PatternDatabase>],
        rest: Vec<Arc<Abstraction>>,
    ) -> Self {
        let mut abstractions: Vec<Arc<Abstraction>> = Vec::new();
        let mut index = |wanted: &Arc<Abstraction>| {
            let known = abstractions.iter().position(|it| it.projections == wanted.projections);
            known.unwrap_or_else(|| {
                abstractions.push(wanted.clone());
                abstractions.len() - 1
            })
        };
        let lookup = |table: &Arc<PatternDatabase>| Lookup {
            row: index(&table.rows),
            column: index(&table.columns),
            table: table.clone(),
        };
        let lookups = tables.iter().map(lookup).collect();
        let used = abstractions.len();
        let projections = &task.projections;
        let mut keys: Vec<_> =
            projections.model.fields.iter().map(|it| vec![0; used << it.bits]).collect();
        for (index, abstraction) in abstractions.iter().enumerate() {
            let facts = abstraction.projections.iter().flat_map(|&it| &projections.all[it].facts);
            for &(field, values) in facts {
                members(values).for_each(|it| keys[field][it * used + index] = key(field, it));
            }
        }
        abstractions.extend(rest);
        Self { task, abstractions, lookups, used, keys, sides: OnceLock::new() }
    }

    pub(crate) fn task(&self) -> &Arc<AbstractTask> {
        &self.task
    }

    /// Whether its abstractions together determine the whole state, the moves and the goal.
    pub(super) fn is_exact(&self) -> bool {
        let projections = &self.task.projections;
        let is_kept =
            |projection| self.abstractions.iter().any(|it| it.projections.contains(&projection));
        (0..projections.all.len()).all(is_kept)
            && projections.are_complete
            && self.task.is_goal_exact
            && projections.model.failures.is_empty()
    }

    pub(super) fn sides(&self) -> Option<&Sides> {
        let tables = || self.lookups.iter().map(|lookup| &*lookup.table).collect::<Vec<_>>();
        self.sides.get_or_init(|| Sides::new(&self.task.projections, &tables())).as_ref()
    }

    pub(crate) fn are_added(&self) -> bool {
        self.task.projections.are_additive
    }

    /// Each table's number of entries, and the facts of each projection in its pattern.
    pub(crate) fn tables(&self) -> impl Iterator<Item = (usize, Vec<&FactSet>)> {
        let facts = |projection: usize| &self.task.projections.all[projection];
        self.lookups.iter().map(move |Lookup { table, .. }| {
            let projections =
                table.projections().map(facts).filter(|projection| projection.states.len() > 1);
            (table.distances.len(), projections.map(|projection| &projection.facts).collect())
        })
    }

    /// The state of `start` in each abstraction, if the tables cover all the states that it reaches.
    pub(super) fn locate(&self, start: &[u64]) -> Option<Vec<u16>> {
        let projected = self.task.locate(start)?;
        let find = |it: &Arc<Abstraction>| Some(self.task.projections.find(it, &projected)? as u16);
        self.abstractions.iter().map(find).collect()
    }

    /// Whether it is valid for all the states that `start` reaches. It must not be asked about others.
    pub(crate) fn covers(&self, start: &[u64]) -> bool {
        self.locate(start).is_some()
    }
}

impl Heuristic for PdbHeuristic {
    fn effort(&self) -> u64 {
        LOOKUP_EFFORT * self.used as u64
    }

    fn estimate(
        &self,
        states: &[u64],
        _: Transitions,
        out: &mut Estimates,
        _: &Budget,
    ) -> Result<(), Error> {
        let fields = &self.task.projections.model.fields;
        let words = self.task.projections.model.words;
        out.values.clear();
        out.table_indices.clear();
        let mut keys = vec![0u64; self.used];
        for state in states.chunks_exact(words) {
            keys.fill(0);
            for (field, parts) in fields.iter().zip(&self.keys) {
                let parts = &parts[field.get(state) * self.used..][..self.used];
                keys.iter_mut().zip(parts).for_each(|(key, part)| *key = key.wrapping_add(*part));
            }
            // The starts reach this state, so each abstraction has it, under a key that is unique there.
            let number = |index: usize| self.abstractions[index].numbers.get(&keys[index]).copied();
            for Lookup { table, row, column } in &self.lookups {
                let (row, column) = number(*row).zip(number(*column)).ok_or_else(|| {
                    Error::Unverified("a state is missing from a pattern database".into())
                })?;
                let index = usize::from(row) * table.columns.len() + usize::from(column);
                prefetch(&table.distances[index]);
                out.table_indices.push(index);
            }
        }
        let mut indices = out.table_indices.iter();
        for _ in 0..states.len() / words {
            let (mut sum, mut most) = (0, 0);
            for (lookup, &index) in self.lookups.iter().zip(&mut indices) {
                let entry = lookup.table.distances[index];
                sum += u64::from(entry);
                most = most.max(entry);
            }
            let units = if self.are_added() { sum } else { most.into() };
            let estimate = units.saturating_mul(self.task.unit).min(DEAD_END - 1);
            out.values.push(if most == NO_PATH { DEAD_END } else { estimate });
        }
        Ok(())
    }
}
