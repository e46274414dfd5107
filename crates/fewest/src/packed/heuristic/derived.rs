//! The heuristic that some pattern databases make: their sum, or the largest.

use std::sync::{Arc, OnceLock};

use super::atoms::{Atoms, Facts, key};
use super::coordinate::Coordinate;
use super::coordinate_tree::CoordinateTree;
use super::model::{Model, Values};
use super::orbit::Orbit;
use super::pattern_database::{Charges, NO_WAY, PatternDatabase};
use super::{DEAD_END, Heuristic, Tree, pruning};
use crate::Error;
use crate::base::limits::Budget;
use crate::base::members::members;
use crate::base::memory::prefetch;
use crate::packed::Expansion;

/// Costs are scaled down to about this at most, so that distances fit a byte.
const DEAREST: u64 = 16;
/// A goal of more cases than this gets no proof from a group.
const MAX_ORBITS: usize = 4;

/// What can be derived for one goal, on the states that some starts reach.
pub(crate) struct Abstractions {
    original: Arc<Model>,
    pub(super) atoms: Atoms,
    /// The goal has few enough cases for each to be kept.
    is_goal_exact: bool,
    goals: usize,
    /// What 1 in a table stands for, and each operator's cost in those units, rounded down.
    pub(super) unit: u64,
    pub(super) costs: Vec<u8>,
    pub(super) has_free_moves: bool,
    orbits: OnceLock<Option<Vec<Orbit>>>,
    successors: [OnceLock<Vec<u64>>; 2],
}

impl Abstractions {
    /// Takes about `work` steps at most.
    pub(crate) fn new(
        original: Arc<Model>,
        mut goals: Vec<Vec<Values>>,
        starts: &[&[u64]],
        work: usize,
        budget: &Budget,
    ) -> Self {
        let starts: Vec<_> = starts.iter().map(|start| original.values(start)).collect();
        let is_goal_exact = goals.len() <= 64;
        for extra in goals.split_off(goals.len().min(64)) {
            goals[63].iter_mut().zip(extra).for_each(|(hull, values)| *hull |= values);
        }
        // `a[i] = 0` may move a piece, or set the place of one. The better reading is taken.
        let model = original.strengthened(&starts);
        let moved = model.with_constants_moved();
        let differs =
            model.operators.iter().zip(&moved.operators).any(|(a, b)| a.effects != b.effects);
        let mut atoms = Atoms::new(moved, &goals, &starts, work, budget);
        if differs {
            let other = Atoms::new(model, &goals, &starts, work, budget);
            let merit = |it: &Atoms| (it.free().len() > 1, it.add_up, it.are_all);
            if merit(&other) > merit(&atoms) {
                atoms = other;
            }
        }
        let costs = || atoms.model.operators.iter().map(|operator| operator.cost);
        let unit = costs().fold(0, gcd).max(costs().max().unwrap_or(0).div_ceil(DEAREST)).max(1);
        Self {
            costs: costs().map(|cost| (cost / unit) as u8).collect(),
            has_free_moves: costs().any(|cost| cost == 0),
            original,
            atoms,
            is_goal_exact,
            goals: goals.len(),
            unit,
            orbits: OnceLock::new(),
            successors: Default::default(),
        }
    }

    /// Whether some of the state is in an abstraction.
    pub(crate) fn keep_something(&self) -> bool {
        self.atoms.all.iter().any(|atom| atom.states.len() > 1) || self.atoms.control.goals == [0]
    }

    /// Whether no atom was too large.
    pub(crate) fn keep_everything(&self) -> bool {
        self.atoms.are_all
    }

    /// Whether the goal is proved to be out of the reach of `start`.
    pub(crate) fn rule_out(&self, start: &[u64], budget: &Budget) -> bool {
        let Some(places) = self.locate(start) else { return false };
        let Some(control) = self.atoms.find(&self.atoms.control, &places) else { return false };
        let fitting =
            |atom: &super::atoms::Atom| atom.coordinate.goals.iter().fold(0, |all, it| all | it);
        if self.goals == 0
            || self.atoms.all.iter().map(fitting).fold(u64::MAX, |all, it| all & it) == 0
        {
            return true;
        }
        if self.goals > MAX_ORBITS {
            return false;
        }
        let orbit = |goal| Orbit::new(&self.atoms, goal, budget);
        let orbits = self.orbits.get_or_init(|| (0..self.goals).map(orbit).collect());
        orbits.as_ref().is_some_and(|all| !all.iter().any(|orbit| orbit.has(control, &places)))
    }

    /// Each atom's state, if all that was derived holds for what `start` reaches.
    pub(super) fn locate(&self, start: &[u64]) -> Option<Vec<u16>> {
        let agrees = self.original.agrees(&self.atoms.model, &self.original.values(start));
        self.atoms.locate(start).filter(|_| agrees)
    }

    pub(super) fn successors(&self, keeps_ties: bool) -> &[u64] {
        let make = || pruning::successors(&self.atoms.model, keeps_ties);
        self.successors[usize::from(keeps_ties)].get_or_init(make)
    }

    /// A table that is added to others pays for what changes its own atoms, and the first for the rest.
    pub(super) fn charges(&self, is_added: bool, is_first: bool) -> Charges<'_> {
        let pays = |field: &Option<usize>| !is_added || is_first && field.is_none();
        let mask =
            |some: &[Option<usize>]| some.iter().rfold(0, |all, it| all << 1 | u64::from(pays(it)));
        Charges { costs: &self.costs, always: self.atoms.charged.chunks(64).map(mask).collect() }
    }
}

fn gcd(one: u64, other: u64) -> u64 {
    if other == 0 { one } else { gcd(other, one % other) }
}

/// A table, with the places of its coordinates among those of a [`Derived`].
pub(super) struct Lookup {
    pub(super) table: Arc<PatternDatabase>,
    pub(super) row: usize,
    pub(super) column: usize,
}

pub(crate) struct Derived {
    pub(super) abstractions: Arc<Abstractions>,
    /// Those of the tables, and then enough more to keep every atom.
    pub(super) coordinates: Vec<Arc<Coordinate>>,
    /// The strongest first.
    pub(super) lookups: Vec<Lookup>,
    /// How many of the coordinates the tables use.
    used: usize,
    /// For each field and value, what it adds to the key of each of those.
    keys: Vec<Vec<u64>>,
}

impl Derived {
    pub(super) fn new(
        abstractions: Arc<Abstractions>,
        tables: &[Arc<PatternDatabase>],
        rest: Vec<Arc<Coordinate>>,
    ) -> Self {
        let mut coordinates: Vec<Arc<Coordinate>> = Vec::new();
        let mut place = |wanted: &Arc<Coordinate>| {
            coordinates.iter().position(|it| it.atoms == wanted.atoms).unwrap_or_else(|| {
                coordinates.push(wanted.clone());
                coordinates.len() - 1
            })
        };
        let lookup = |table: &Arc<PatternDatabase>| Lookup {
            row: place(&table.rows),
            column: place(&table.columns),
            table: table.clone(),
        };
        let lookups = tables.iter().map(lookup).collect();
        let used = coordinates.len();
        let atoms = &abstractions.atoms;
        let mut keys: Vec<_> =
            atoms.model.fields.iter().map(|it| vec![0; used << it.bits]).collect();
        for (place, coordinate) in coordinates.iter().enumerate() {
            for &(field, values) in coordinate.atoms.iter().flat_map(|&it| &atoms.all[it].facts) {
                members(values).for_each(|it| keys[field][it * used + place] = key(field, it));
            }
        }
        coordinates.extend(rest);
        Self { abstractions, coordinates, lookups, used, keys }
    }

    pub(crate) fn abstractions(&self) -> &Arc<Abstractions> {
        &self.abstractions
    }

    pub(crate) fn are_added(&self) -> bool {
        self.abstractions.atoms.add_up
    }

    /// Each table's entries, and the atoms that it keeps.
    pub(crate) fn tables(&self) -> impl Iterator<Item = (usize, Vec<&Facts>)> {
        let facts = |atom: usize| &self.abstractions.atoms.all[atom];
        self.lookups.iter().map(move |Lookup { table, .. }| {
            let atoms = table.atoms().map(facts).filter(|atom| atom.states.len() > 1);
            (table.distances.len(), atoms.map(|atom| &atom.facts).collect())
        })
    }

    /// The coordinates of `start`, if the tables hold all that it reaches.
    pub(super) fn locate(&self, start: &[u64]) -> Option<Vec<u16>> {
        let places = self.abstractions.locate(start)?;
        let find = |it: &Arc<Coordinate>| Some(self.abstractions.atoms.find(it, &places)? as u16);
        self.coordinates.iter().map(find).collect()
    }

    /// Whether it holds for all that `start` reaches. It must not be asked about other states.
    pub(crate) fn covers(&self, start: &[u64]) -> bool {
        self.locate(start).is_some()
    }

    /// The same plans on coordinates, which is quicker, if those are the whole state. If
    /// `keeps_ties`, it has every best plan, and not only the first.
    pub(crate) fn tree(&self, starts: &[&[u64]], keeps_ties: bool) -> Option<impl Tree + use<'_>> {
        let Abstractions { atoms, is_goal_exact, .. } = &*self.abstractions;
        let is_kept = |atom: usize| self.coordinates.iter().any(|it| it.atoms.contains(&atom));
        let is_exact = (0..atoms.all.len()).all(is_kept)
            && atoms.are_all
            && *is_goal_exact
            && atoms.model.failures.is_empty();
        let roots: Option<Vec<_>> = starts.iter().map(|start| self.locate(start)).collect();
        Some(CoordinateTree::new(self, roots.filter(|_| is_exact)?, keeps_ties))
    }
}

impl Heuristic for Derived {
    fn effort(&self) -> u64 {
        20 * self.used as u64
    }

    fn estimate(&self, states: &[u64], out: &mut Expansion, _: &Budget) -> Result<(), Error> {
        let fields = &self.abstractions.atoms.model.fields;
        let words = self.abstractions.atoms.model.words;
        out.clear();
        let mut keys = vec![0u64; self.used];
        for state in states.chunks_exact(words) {
            keys.fill(0);
            for (field, parts) in fields.iter().zip(&self.keys) {
                let parts = &parts[field.get(state) * self.used..][..self.used];
                keys.iter_mut().zip(parts).for_each(|(key, part)| *key = key.wrapping_add(*part));
            }
            // The state is one that the starts reach, so it has coordinates, and no others have its keys.
            let number = |place: usize| self.coordinates[place].numbers.get(&keys[place]).copied();
            for Lookup { table, row, column } in &self.lookups {
                let (row, column) = number(*row).zip(number(*column)).ok_or_else(|| {
                    Error::Unverified("a state is missing from a pattern database".into())
                })?;
                let index = usize::from(row) * table.columns.len() + usize::from(column);
                prefetch(&table.distances[index]);
                out.origins.push(index as u64);
            }
        }
        let mut indices = out.origins.iter();
        for _ in 0..states.len() / words {
            let (mut sum, mut most) = (0, 0);
            for (lookup, &index) in self.lookups.iter().zip(&mut indices) {
                let entry = lookup.table.distances[index as usize];
                sum += u64::from(entry);
                most = most.max(entry);
            }
            let units = if self.are_added() { sum } else { most.into() };
            let estimate = units.saturating_mul(self.abstractions.unit).min(DEAD_END - 1);
            out.costs.push(if most == NO_WAY { DEAD_END } else { estimate });
        }
        Ok(())
    }
}
