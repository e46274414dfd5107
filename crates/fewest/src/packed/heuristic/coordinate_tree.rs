//! The tree of plans on coordinates, where a move is a look-up in each one's move table.
//!
//! Most children are pruned by the first pattern database, so only its coordinates are moved for
//! them. Each database is asked about a whole batch at once, with its entries prefetched.

use super::derived::{Derived, Lookup};
use super::pattern_database::NO_WAY;
use super::{DEAD_END, NO_EDGE, Parents, Pruned, Tree};
use crate::Error;
use crate::base::limits::Budget;
use crate::base::members::members;
use crate::base::memory::prefetch;
use crate::packed::Expansion;

/// How many entries ahead a table is prefetched.
const AHEAD: usize = 24;
/// What a sum of entries is at least, if one of them is `NO_WAY`.
const ENDLESS: u64 = 1 << 40;

pub(super) struct CoordinateTree<'a> {
    derived: &'a Derived,
    roots: Vec<u64>,
    words: usize,
    /// For each operator, those that may follow it; and last, all.
    successors: &'a [u64],
    /// The coordinates in which some operator does not apply.
    guarded: Vec<usize>,
    costs: Vec<u64>,
}

impl<'a> CoordinateTree<'a> {
    pub(super) fn new(derived: &'a Derived, roots: Vec<Vec<u16>>, keeps_ties: bool) -> Self {
        let words = derived.coordinates.len().div_ceil(4);
        let mut packed = vec![0; words * roots.len()];
        for (words, root) in packed.chunks_mut(words).zip(roots) {
            bytemuck::cast_slice_mut(words)[..root.len()].copy_from_slice(&root);
        }
        let places = 0..derived.coordinates.len();
        Self {
            derived,
            roots: packed,
            words,
            successors: derived.abstractions.successors(keeps_ties),
            guarded: places.filter(|&it| derived.coordinates[it].has_guards).collect(),
            costs: derived.abstractions.atoms.model.operators.iter().map(|it| it.cost).collect(),
        }
    }

    /// Lists the origins of all children.
    fn list_edges(&self, parents: &Parents, edges: &mut Vec<u64>) {
        let states: &[u16] = bytemuck::cast_slice(&parents.level.states);
        let operators = self.costs.len();
        let width = operators.div_ceil(64);
        for parent in parents.places.clone() {
            let last = parents.level.origins[parent] as u32;
            let last = if last == NO_EDGE { operators } else { last as usize };
            let state = &states[4 * self.words * parent..];
            for (coordinate, &own) in self.derived.coordinates.iter().zip(state) {
                coordinate.next.get(usize::from(own) * operators).into_iter().for_each(prefetch);
            }
            for word in 0..width {
                let applies = |&it: &usize| {
                    self.derived.coordinates[it].applies[usize::from(state[it]) * width + word]
                };
                let all = self
                    .guarded
                    .iter()
                    .map(applies)
                    .fold(self.successors[last * width + word], |all, it| all & it);
                let first = ((parent as u64) << 32) + 64 * word as u64;
                edges.extend(members(all).map(|bit| first + bit as u64));
            }
        }
    }

    /// Where the child at each of `edges` is in a table.
    fn list_indices(&self, lookup: &Lookup, states: &[u16], edges: &[u64], indices: &mut Vec<u64>) {
        let (rows, columns) = (&lookup.table.rows.next[..], &lookup.table.columns.next[..]);
        let (operators, width, stride) =
            (self.costs.len(), lookup.table.columns.len() as u64, 4 * self.words);
        indices.clear();
        indices.extend(edges.iter().map(|&edge| {
            let (state, operator) = ((edge >> 32) as usize * stride, edge as u32 as usize);
            let row = rows[usize::from(states[state + lookup.row]) * operators + operator];
            let column = columns[usize::from(states[state + lookup.column]) * operators + operator];
            u64::from(row) * width + u64::from(column)
        }));
    }
}

/// Gives `visit` the place of each index, and its entry.
#[inline(always)]
fn each_entry(distances: &[u8], indices: &[u64], mut visit: impl FnMut(usize, u8)) {
    indices.iter().take(AHEAD).for_each(|&index| prefetch(&distances[index as usize]));
    for (place, &index) in indices.iter().enumerate() {
        if let Some(&later) = indices.get(place + AHEAD) {
            prefetch(&distances[later as usize]);
        }
        visit(place, distances[index as usize]);
    }
}

impl Tree for CoordinateTree<'_> {
    fn words(&self) -> usize {
        self.words
    }

    fn max_branching(&self) -> usize {
        self.costs.len()
    }

    fn roots(&self) -> &[u64] {
        &self.roots
    }

    fn children(
        &self,
        parents: Parents,
        bound: u64,
        out: &mut Expansion,
        scratch: &mut Expansion,
        _: &Budget,
    ) -> Result<Option<Pruned>, Error> {
        if self.derived.abstractions.has_free_moves {
            return Ok(None);
        }
        let states: &[u16] = bytemuck::cast_slice(&parents.level.states);
        let unit = self.derived.abstractions.unit;
        let Expansion { states: indices, costs: sums, .. } = scratch;
        out.clear();
        let edges = &mut out.origins;
        self.list_edges(&parents, edges);
        let generated = edges.len() as u64;
        let cost = |edge: u64| {
            parents.level.costs[(edge >> 32) as usize]
                .saturating_add(self.costs[edge as u32 as usize])
        };
        let mut least = DEAD_END;
        // Moves the edge to the place of those that are kept, and says if it is one.
        let mut keep = |edges: &mut [u64], kept: usize, place: usize, units: u64| {
            edges[kept] = edges[place];
            let total =
                cost(edges[place]).saturating_add(units.saturating_mul(unit)).min(DEAD_END - 1);
            let total = if units >= ENDLESS { DEAD_END } else { total };
            least = least.min(if total > bound { total } else { DEAD_END });
            usize::from(total <= bound)
        };
        let units = |entry: u8| if entry == NO_WAY { ENDLESS } else { entry.into() };
        if self.derived.are_added() || self.derived.lookups.is_empty() {
            sums.clear();
            sums.resize(edges.len(), 0);
            for lookup in &self.derived.lookups {
                self.list_indices(lookup, states, edges, indices);
                each_entry(&lookup.table.distances, indices, |place, entry| {
                    sums[place] += units(entry)
                });
            }
            let kept = (0..edges.len())
                .fold(0, |kept, place| kept + keep(edges, kept, place, sums[place]));
            edges.truncate(kept);
        } else {
            for lookup in &self.derived.lookups {
                self.list_indices(lookup, states, edges, indices);
                let mut kept = 0;
                each_entry(&lookup.table.distances, indices, |place, entry| {
                    kept += keep(edges, kept, place, units(entry))
                });
                edges.truncate(kept);
            }
        }
        out.costs.extend(edges.iter().map(|&edge| cost(edge)));
        out.states.resize(edges.len() * self.words, 0);
        let stride = 4 * self.words;
        for (place, coordinate) in self.derived.coordinates.iter().enumerate() {
            let children =
                bytemuck::cast_slice_mut::<u64, u16>(&mut out.states).chunks_exact_mut(stride);
            for (child, &edge) in children.zip(edges.iter()) {
                let before = usize::from(states[(edge >> 32) as usize * stride + place]);
                child[place] = coordinate.next[before * self.costs.len() + edge as u32 as usize];
            }
        }
        Ok(Some(Pruned { generated, least }))
    }

    fn goals(&self, states: &[u64], _: &mut Expansion, _: &Budget) -> Result<Vec<usize>, Error> {
        let is_goal = |state: &[u16]| {
            let mut fitting = self
                .derived
                .coordinates
                .iter()
                .zip(state)
                .map(|(all, &it)| all.goals[usize::from(it)]);
            fitting.try_fold(u64::MAX, |all, it| Some(all & it).filter(|&all| all != 0)).is_some()
        };
        let states = bytemuck::cast_slice::<u64, u16>(states).chunks_exact(4 * self.words);
        Ok(states.enumerate().filter(|pair| is_goal(pair.1)).map(|pair| pair.0).collect())
    }

    fn number(&self, edge: u32) -> u32 {
        self.derived.abstractions.atoms.model.operators[edge as usize].number
    }

    fn effort(&self) -> u64 {
        if self.derived.are_added() { 12 * self.derived.lookups.len().max(1) as u64 } else { 25 }
    }
}
