//! The search tree on abstract states, where a move is one look-up in each abstraction's move table.
//!
//! Most children are pruned by the first pattern database, so only its abstractions are moved for
//! them. Each database is asked about a whole batch at once, with its entries prefetched.

use super::pattern_database::NO_PATH;
use super::pdb_heuristic::{Lookup, PdbHeuristic};
use super::{DEAD_END, Expanded, Level, NO_EDGE, Parents, Pruned, SearchTree, TreeScratch};
use crate::base::{Error, members, prefetch};
use crate::packed::Expansion;

/// How many entries ahead a table is prefetched.
const PREFETCH_DISTANCE: usize = 24;
/// A sum of entries is at least this if one of them is `NO_PATH`.
const INFINITE: u64 = 1 << 40;

pub(crate) struct AbstractTree<'a> {
    pdbs: &'a PdbHeuristic,
    roots: Vec<u64>,
    words: usize,
    /// For each operator, a bit for each that may follow it. The last row is for the roots.
    successors: &'a [u64],
    /// The abstractions in which some operator does not apply.
    guarded: Vec<usize>,
    costs: Vec<u64>,
}

impl<'a> AbstractTree<'a> {
    /// Returns `None` unless the abstractions together determine the whole state. If `keeps_ties`,
    /// the tree has every best plan, and not only the first.
    pub(crate) fn new(pdbs: &'a PdbHeuristic, starts: &[&[u64]], keeps_ties: bool) -> Option<Self> {
        if !pdbs.is_exact() {
            return None;
        }
        let roots: Vec<_> = starts.iter().map(|start| pdbs.locate(start)).collect::<Option<_>>()?;
        let words = pdbs.abstractions.len().div_ceil(4);
        let mut packed = vec![0; words * roots.len()];
        for (words, root) in packed.chunks_mut(words).zip(roots) {
            bytemuck::cast_slice_mut(words)[..root.len()].copy_from_slice(&root);
        }
        let has_guards = |&index: &usize| pdbs.abstractions[index].has_guards;
        Some(Self {
            pdbs,
            roots: packed,
            words,
            successors: pdbs.task.successors(keeps_ties),
            guarded: (0..pdbs.abstractions.len()).filter(has_guards).collect(),
            costs: pdbs.task.projections.model.operators.iter().map(|it| it.cost).collect(),
        })
    }

    /// Lists the origins of all children.
    fn list_edges(&self, parents: &Parents, edges: &mut Vec<u64>) {
        let states: &[u16] = bytemuck::cast_slice(&parents.level.nodes.states);
        let operators = self.costs.len();
        let width = operators.div_ceil(64);
        for parent in parents.indices.clone() {
            let last = parents.level.nodes.origins[parent] as u32;
            let last = if last == NO_EDGE { operators } else { last as usize };
            let state = &states[4 * self.words * parent..];
            for (abstraction, &own) in self.pdbs.abstractions.iter().zip(state) {
                abstraction.next.get(usize::from(own) * operators).into_iter().for_each(prefetch);
            }
            for word in 0..width {
                let applies = |&it: &usize| {
                    self.pdbs.abstractions[it].applies[usize::from(state[it]) * width + word]
                };
                let may_follow = self.successors[last * width + word];
                let all = self.guarded.iter().map(applies).fold(may_follow, |all, it| all & it);
                let first = ((parent as u64) << 32) + 64 * word as u64;
                edges.extend(members(all).map(|bit| first + bit as u64));
            }
        }
    }

    /// Lists the index in a table of the child at each of `edges`.
    fn list_indices(&self, lookup: &Lookup, states: &[u16], edges: &[u64], out: &mut Vec<usize>) {
        let (rows, columns) = (&lookup.table.rows.next[..], &lookup.table.columns.next[..]);
        let (operators, width, stride) =
            (self.costs.len(), lookup.table.columns.len(), 4 * self.words);
        out.clear();
        out.extend(edges.iter().map(|&edge| {
            let (state, operator) = ((edge >> 32) as usize * stride, edge as u32 as usize);
            let row = rows[usize::from(states[state + lookup.row]) * operators + operator];
            let column = columns[usize::from(states[state + lookup.column]) * operators + operator];
            usize::from(row) * width + usize::from(column)
        }));
    }
}

/// Calls `visit` with the position of each of `indices`, and the entry there.
#[inline(always)]
fn each_entry(distances: &[u8], indices: &[usize], mut visit: impl FnMut(usize, u8)) {
    indices.iter().take(PREFETCH_DISTANCE).for_each(|&index| prefetch(&distances[index]));
    for (at, &index) in indices.iter().enumerate() {
        if let Some(&later) = indices.get(at + PREFETCH_DISTANCE) {
            prefetch(&distances[later]);
        }
        visit(at, distances[index]);
    }
}

impl SearchTree for AbstractTree<'_> {
    fn words(&self) -> usize {
        self.words
    }

    fn max_branching(&self) -> usize {
        self.costs.len()
    }

    fn roots(&self) -> &[u64] {
        &self.roots
    }

    fn children(&self, parents: Parents, out: &mut Level, scratch: &mut TreeScratch) -> Expanded {
        if self.pdbs.task.has_free_moves {
            return Ok(None);
        }
        let states: &[u16] = bytemuck::cast_slice(&parents.level.nodes.states);
        let unit = self.pdbs.task.unit;
        let bound = parents.bound;
        let sums = &mut scratch.estimates.values;
        let indices = &mut scratch.estimates.table_indices;
        let out = &mut out.nodes;
        out.clear();
        let edges = &mut out.origins;
        self.list_edges(&parents, edges);
        let generated = edges.len() as u64;
        let cost = |edge: u64| {
            parents.level.nodes.costs[(edge >> 32) as usize]
                .saturating_add(self.costs[edge as u32 as usize])
        };
        let mut least = DEAD_END;
        // Copies an edge behind the `kept` ones, and returns 1 if it is within the bound too.
        let mut keep = |edges: &mut [u64], kept: usize, at: usize, units: u64| {
            edges[kept] = edges[at];
            let total =
                cost(edges[at]).saturating_add(units.saturating_mul(unit)).min(DEAD_END - 1);
            let total = if units >= INFINITE { DEAD_END } else { total };
            least = least.min(if total > bound { total } else { DEAD_END });
            usize::from(total <= bound)
        };
        let units = |entry: u8| if entry == NO_PATH { INFINITE } else { entry.into() };
        if self.pdbs.are_added() || self.pdbs.lookups.is_empty() {
            sums.clear();
            sums.resize(edges.len(), 0);
            for lookup in &self.pdbs.lookups {
                self.list_indices(lookup, states, edges, indices);
                each_entry(&lookup.table.distances, indices, |at, entry| sums[at] += units(entry));
            }
            let mut kept = 0;
            for (at, &sum) in sums.iter().enumerate() {
                kept += keep(edges, kept, at, sum);
            }
            edges.truncate(kept);
        } else {
            for lookup in &self.pdbs.lookups {
                self.list_indices(lookup, states, edges, indices);
                let mut kept = 0;
                each_entry(&lookup.table.distances, indices, |at, entry| {
                    kept += keep(edges, kept, at, units(entry))
                });
                edges.truncate(kept);
            }
        }
        out.costs.extend(edges.iter().map(|&edge| cost(edge)));
        out.states.resize(edges.len() * self.words, 0);
        let stride = 4 * self.words;
        for (at, abstraction) in self.pdbs.abstractions.iter().enumerate() {
            let children =
                bytemuck::cast_slice_mut::<u64, u16>(&mut out.states).chunks_exact_mut(stride);
            for (child, &edge) in children.zip(edges.iter()) {
                let before = usize::from(states[(edge >> 32) as usize * stride + at]);
                child[at] = abstraction.next[before * self.costs.len() + edge as u32 as usize];
            }
        }
        Ok(Some(Pruned { generated, least }))
    }

    fn goals(&self, states: &[u64], _: &mut Expansion) -> Result<Vec<usize>, Error> {
        let is_goal = |state: &[u16]| {
            let parts = self.pdbs.abstractions.iter().zip(state);
            let mut fitting = parts.map(|(all, &it)| all.goals[usize::from(it)]);
            fitting.try_fold(u64::MAX, |all, it| Some(all & it).filter(|&all| all != 0)).is_some()
        };
        let states = bytemuck::cast_slice::<u64, u16>(states).chunks_exact(4 * self.words);
        Ok(states.enumerate().filter(|pair| is_goal(pair.1)).map(|pair| pair.0).collect())
    }

    fn move_number(&self, edge: u32) -> u32 {
        self.pdbs.task.projections.model.operators[edge as usize].number
    }

    fn effort(&self) -> u64 {
        /// A sum reads every table for every child, where a maximum mostly stops at the first.
        const PER_ADDED_TABLE: u64 = 12;
        const FOR_MAXIMUM: u64 = 25;
        let tables = self.pdbs.lookups.len().max(1) as u64;
        if self.pdbs.are_added() { PER_ADDED_TABLE * tables } else { FOR_MAXIMUM }
    }
}
