//! The working memory of a best-first search. A stamp on each cell says which query wrote it,
//! so nothing is cleared between queries.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::StopReason;
use crate::grid::{Cell, Grid};
use crate::memory::zeroed;

pub(super) enum Verdict {
    /// The cells where a best way turns.
    Found(Vec<Cell>),
    NoWay,
    GaveUp,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Node {
    pub(super) cost: u64,
    pub(super) parent: u32,
    /// The query's stamp, plus 1 once the node is expanded.
    stamp: u32,
}

// SAFETY: every field is an integer.
unsafe impl bytemuck::Zeroable for Node {}

pub(super) struct Frontier {
    nodes: Vec<Node>,
    stamp: u32,
    /// The estimated total in the high half, then what is left of it, then the cell.
    heap: BinaryHeap<Reverse<u128>>,
    /// Cells whose total is that of the last one taken; they skip the heap.
    level: Vec<u32>,
    total: u64,
    pub(super) reached: usize,
    pub(super) scans: usize,
    budget: usize,
}

impl Frontier {
    pub(super) fn new(cells: usize) -> Result<Self, StopReason> {
        let (heap, level) = Default::default();
        Ok(Self {
            nodes: zeroed(cells)?,
            stamp: 0,
            heap,
            level,
            total: 0,
            reached: 0,
            scans: 0,
            budget: 0,
        })
    }

    pub(super) fn restart(&mut self, budget: usize) {
        self.stamp = self.stamp.checked_add(2).unwrap_or_else(|| {
            self.nodes.iter_mut().for_each(|node| node.stamp = 0);
            2
        });
        self.heap.clear();
        self.level.clear();
        (self.total, self.reached, self.scans, self.budget) = (0, 0, 0, budget);
    }

    /// The query's work so far, in units of about 10 ns.
    pub(super) fn work(&self) -> usize {
        self.scans + 6 * self.reached
    }

    /// Records a way to `index` if it is the best so far. `estimate` gives the total, and a
    /// number that is lower nearer the goal.
    #[inline(always)]
    pub(super) fn reach(
        &mut self,
        index: usize,
        cost: u64,
        parent: u32,
        estimate: impl FnOnce() -> (u64, u32),
    ) {
        let node = &mut self.nodes[index];
        if node.stamp >= self.stamp && (node.stamp > self.stamp || node.cost <= cost) {
            return;
        }
        *node = Node { cost, parent, stamp: self.stamp };
        self.reached += 1;
        let (total, left) = estimate();
        if total <= self.total {
            self.level.push(index as u32);
        } else {
            self.heap
                .push(Reverse(u128::from(total) << 64 | u128::from(left) << 32 | index as u128));
        }
    }

    /// Expands nodes in order until the goal comes up.
    #[inline(always)]
    pub(super) fn run(
        &mut self,
        grid: &Grid,
        goal: Cell,
        mut expand: impl FnMut(&mut Self, u32, Node),
    ) -> Verdict {
        let goal = grid.index(goal) as u32;
        while self.work() <= self.budget {
            let Some(index) = self.level.pop().or_else(|| self.pop_heap()) else {
                return Verdict::NoWay;
            };
            if index == goal {
                let parent =
                    |&at: &u32| Some(self.nodes[at as usize].parent).filter(|&parent| parent != at);
                let mut turns: Vec<Cell> = std::iter::successors(Some(goal), parent)
                    .map(|at| grid.cell(at as usize))
                    .collect();
                turns.reverse();
                return Verdict::Found(turns);
            }
            let node = self.nodes[index as usize];
            if node.stamp == self.stamp {
                self.nodes[index as usize].stamp += 1;
                expand(self, index, node);
            }
        }
        Verdict::GaveUp
    }

    #[inline(always)]
    fn pop_heap(&mut self) -> Option<u32> {
        let Reverse(entry) = self.heap.pop()?;
        self.total = (entry >> 64) as u64;
        Some(entry as u32)
    }
}

/// The straight and the diagonal steps between two cells on an empty map.
#[inline(always)]
pub(super) fn open_steps(from: Cell, to: Cell, has_diagonals: bool) -> (u64, u64) {
    let (down, across) = (from.0.abs_diff(to.0) as u64, from.1.abs_diff(to.1) as u64);
    if has_diagonals { (down.abs_diff(across), down.min(across)) } else { (down + across, 0) }
}
