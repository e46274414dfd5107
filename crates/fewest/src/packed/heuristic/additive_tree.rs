//! The search tree for a sum of pattern databases in which a move changes the pieces of one table.
//!
//! A node holds the shared state, the sum, and for each table its entry and where its pieces are. A
//! child reads only the table that pays for its move. It keeps the other entries, which a free move
//! cannot lower. `abstract_tree` is its plain twin, and serves any other pattern databases.

use super::abstraction::operators_in;
use super::model::Operator;
use super::pattern_database::NO_PATH;
use super::pdb_heuristic::{Lookup, PdbHeuristic};
use super::sides::Sides;
use super::{DEAD_END, Expanded, Level, NO_EDGE, Parents, Pruned, SearchTree, TreeScratch};
use crate::base::{Error, members, prefetch};
use crate::packed::Expansion;

/// A table's word in a node: where the pieces of its rows and of its columns are, and its entry.
fn table_word(pieces: [u16; 2], entry: u8) -> u64 {
    u64::from(pieces[0]) | u64::from(pieces[1]) << 16 | u64::from(entry) << 32
}

fn pieces_in(word: u64) -> [usize; 2] {
    [word as u16, (word >> 16) as u16].map(usize::from)
}

/// Each bit of a byte as a byte of its own.
fn spread(bits: u8) -> u64 {
    let picked = (u64::from(bits) * 0x0101_0101_0101_0101) & 0x8040_2010_0804_0201;
    (picked + 0x7f7f_7f7f_7f7f_7f7f) >> 7 & 0x0101_0101_0101_0101
}

/// A node's first word has the shared state in its low half, and the sum in its high half.
pub(crate) struct AdditiveTree<'a> {
    pdbs: &'a PdbHeuristic,
    sides: &'a Sides,
    roots: Vec<u64>,
    /// For each operator, its cost and the slots that may follow it.
    operators: Vec<(u64, u8)>,
}

impl<'a> AdditiveTree<'a> {
    /// As [`AbstractTree::new`](super::AbstractTree::new).
    pub(crate) fn new(pdbs: &'a PdbHeuristic, starts: &[&[u64]], keeps_ties: bool) -> Option<Self> {
        let sides = pdbs.sides().filter(|_| pdbs.is_exact() && !pdbs.task.has_free_moves)?;
        let projections = &pdbs.task.projections;
        let mut roots = Vec::new();
        for start in starts {
            let (states, first) = (pdbs.locate(start)?, roots.len());
            roots.push(projections.find(&projections.shared, &pdbs.task.locate(start)?)? as u64);
            for (Lookup { table, row, column }, [rows, columns]) in
                pdbs.lookups.iter().zip(&sides.tables)
            {
                let [row, column] = [states[*row], states[*column]].map(usize::from);
                let entry = table.distances[row * table.columns.len() + column];
                roots.push(table_word([rows.pieces[row], columns.pieces[column]], entry));
                roots[first] += u64::from(entry) << 32;
            }
        }
        let (all, successors) = (&projections.model.operators, pdbs.task.successors(keeps_ties));
        let operator = |(row, (operator, &(_, after))): (&[u64], (&Operator, &(u8, u16)))| {
            let following =
                row.iter().zip(projections.shared.applies(after.into())).map(|(a, b)| a & b);
            (
                operator.cost,
                operators_in(following).fold(0, |all, next| all | 1 << sides.slots[next].0),
            )
        };
        let rows = successors.chunks(all.len().div_ceil(64).max(1));
        Some(Self {
            pdbs,
            sides,
            roots,
            operators: rows.zip(all.iter().zip(&sides.slots)).map(operator).collect(),
        })
    }

    /// Lists each child as its origin, its table's number and word, and its index in that table.
    #[inline(always)]
    fn list(&self, words: usize, parents: &Parents, children: &mut Vec<[u64; 3]>) {
        let Sides { width, operators, slots, tables } = self.sides;
        let (nodes, shared_len) = (&parents.level.nodes, self.pdbs.task.projections.shared.len());
        for parent in parents.indices.clone() {
            let node = &nodes.states[parent * words..][..words];
            let (shared, last) = (node[0] as u32 as usize, nodes.move_number(parent));
            let mut applies =
                if last == NO_EDGE { u8::MAX } else { self.operators[last as usize].1 };
            // The first table is read for the operators that no other pays for.
            let mut owners = 0;
            for (number, (&word, [rows, columns])) in
                (0..).zip(node[1..].iter().zip(&tables[..words - 1]))
            {
                let [row, column] = pieces_in(word).map(|pieces| pieces * shared_len + shared);
                let [row, column] = [rows.slots[row], columns.slots[column]];
                applies &= row[0] & column[0];
                owners += number * spread(row[1] | column[1]);
            }
            for slot in members(applies.into()) {
                let (owner, operator) =
                    ((owners >> (8 * slot)) as u8 as usize, operators[shared * width + slot]);
                let ([rows, columns], table) = (&tables[owner], &self.pdbs.lookups[owner].table);
                let [row, column] =
                    pieces_in(node[1 + owner]).map(|it| (it * shared_len + shared) * width + slot);
                let pieces = [rows.next[row], columns.next[column]];
                let column = columns.numbers
                    [usize::from(pieces[1]) * shared_len + usize::from(slots[operator as usize].1)];
                // Rows have no shared state, so where their pieces are is their number.
                let index = usize::from(pieces[0]) * table.columns.len() + usize::from(column);
                prefetch(&table.distances[index]);
                children.push([
                    (parent as u64) << 32 | u64::from(operator),
                    (owner as u64) << 32 | table_word(pieces, 0),
                    index as u64,
                ]);
            }
        }
    }

    #[inline(always)]
    fn expand(
        &self,
        words: usize,
        parents: Parents,
        out: &mut Expansion,
        children: &mut Vec<[u64; 3]>,
    ) -> Pruned {
        children.clear();
        self.list(words, &parents, children);
        let (nodes, unit, bound) = (&parents.level.nodes, self.pdbs.task.unit, parents.bound);
        out.states.resize(children.len() * words, 0);
        out.origins.resize(children.len(), 0);
        out.costs.resize(children.len(), 0);
        let (mut kept, mut least) = (0, DEAD_END);
        // Each child is written, and the next overwrites it if it is over the bound.
        for &[origin, word, index] in children.iter() {
            let (parent, operator, owner) =
                ((origin >> 32) as usize, origin as u32 as usize, (word >> 32) as usize);
            let (node, child) = (
                &nodes.states[parent * words..][..words],
                &mut out.states[kept * words..][..words],
            );
            let entry = self.pdbs.lookups[owner].table.distances[index as usize];
            let sum = (node[0] >> 32) - (node[1 + owner] >> 32) + u64::from(entry);
            let cost = nodes.costs[parent].saturating_add(self.operators[operator].0);
            let total = cost.saturating_add(sum.saturating_mul(unit)).min(DEAD_END - 1);
            let total = if entry == NO_PATH { DEAD_END } else { total };
            child.copy_from_slice(node);
            child[0] = sum << 32 | u64::from(self.sides.slots[operator].1);
            child[1 + owner] = u64::from(word as u32) | u64::from(entry) << 32;
            (out.origins[kept], out.costs[kept]) = (origin, cost);
            least = least.min(if total > bound { total } else { DEAD_END });
            kept += usize::from(total <= bound);
        }
        out.truncate(kept, words);
        Pruned { generated: children.len() as u64, least }
    }
}

impl SearchTree for AdditiveTree<'_> {
    fn words(&self) -> usize {
        1 + self.sides.tables.len()
    }

    fn max_branching(&self) -> usize {
        self.sides.width
    }

    fn roots(&self) -> &[u64] {
        &self.roots
    }

    fn children(&self, parents: Parents, out: &mut Level, scratch: &mut TreeScratch) -> Expanded {
        let (out, children) = (&mut out.nodes, &mut scratch.children);
        // With a constant number of words, the loops over the tables are unrolled.
        Ok(Some(match self.words() {
            4 => self.expand(4, parents, out, children),
            5 => self.expand(5, parents, out, children),
            words => self.expand(words, parents, out, children),
        }))
    }

    fn goals(&self, states: &[u64], _: &mut Expansion) -> Result<Vec<usize>, Error> {
        let shared_len = self.pdbs.task.projections.shared.len();
        let is_goal = |node: &[u64]| {
            let tables = node[1..].iter().zip(&self.sides.tables).zip(&self.pdbs.lookups);
            let fitting = tables.map(|((&word, [_, columns]), Lookup { table, .. })| {
                let [row, pieces] = pieces_in(word);
                let column = columns.numbers[pieces * shared_len + node[0] as usize];
                table.rows.goals[row] & table.columns.goals[usize::from(column)]
            });
            fitting.fold(u64::MAX, |all, it| all & it) != 0
        };
        let nodes = states.chunks_exact(self.words()).enumerate();
        Ok(nodes
            .filter(|(_, node)| node[0] >> 32 == 0 && is_goal(node))
            .map(|pair| pair.0)
            .collect())
    }

    fn move_number(&self, edge: u32) -> u32 {
        self.pdbs.task.projections.model.operators[edge as usize].number
    }

    fn effort(&self) -> u64 {
        const CHILD_EFFORT: u64 = 16;
        CHILD_EFFORT + self.sides.tables.len() as u64
    }
}
