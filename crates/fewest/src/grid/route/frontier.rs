//! The working memory of a best-first search: its nodes and its open list. A stamp on each cell says
//! which query wrote it, so nothing is cleared between queries.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::StopReason;
use crate::base::memory::{prefetch, zeroed};
use crate::base::spare;
use crate::grid::map::{Cell, Grid};

/// What reaching a node adds to [`Frontier::work`].
pub(super) const WORK_A_NODE: usize = 6;

/// Fewer scans than this for each jump point mean walls at random.
const SCANS_IN_NOISE: usize = 8;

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

/// A cell on the way from the node that is being expanded.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub(super) cell: Cell,
    pub(super) cost: u64,
    pub(super) parent: u32,
}

pub(super) struct Frontier {
    /// Spots whose nodes are on their way into the cache.
    pub(super) noted: Vec<Spot>,
    nodes: Vec<Node>,
    stamp: u32,
    /// The estimated total in the high half, then what is left of it, then the cell.
    open: BinaryHeap<Reverse<u128>>,
    /// Cells that tie with the last one taken and are no farther from the goal; they skip the heap.
    level: Vec<u32>,
    total: u64,
    left: u32,
    pub(super) reached: usize,
    pub(super) scans: usize,
    budget: usize,
    /// Whether to give up early where the walls are noise.
    pub(super) shuns_noise: bool,
}

impl Frontier {
    pub(super) fn new(cells: usize) -> Result<Self, StopReason> {
        let (nodes, stamp) = spare::take_or(
            |(nodes, _): &(Vec<Node>, u32)| nodes.len() >= cells,
            || zeroed(cells).map(|nodes| (nodes, 0)),
        )?;
        Ok(Self {
            noted: Vec::new(),
            nodes,
            stamp,
            open: BinaryHeap::new(),
            level: Vec::new(),
            total: 0,
            left: 0,
            reached: 0,
            scans: 0,
            budget: 0,
            shuns_noise: false,
        })
    }

    pub(super) fn restart(&mut self, budget: usize) {
        if self.stamp > u32::MAX - 2 {
            for node in &mut self.nodes {
                node.stamp = 0;
            }
            self.stamp = 0;
        }
        self.stamp += 2;
        self.open.clear();
        self.level.clear();
        self.total = 0;
        self.reached = 0;
        self.scans = 0;
        self.budget = budget;
        self.shuns_noise = false;
    }

    /// The query's work so far, in units of about 10 ns.
    pub(super) fn work(&self) -> usize {
        self.scans + WORK_A_NODE * self.reached
    }

    /// Where scans are so short that the walls must be noise, a flood is the quicker by far.
    #[inline(always)]
    fn allowance(&self) -> usize {
        let is_noise =
            self.shuns_noise && self.reached > 256 && self.scans < SCANS_IN_NOISE * self.reached;
        if is_noise { self.budget / 4 } else { self.budget }
    }

    #[inline(always)]
    pub(super) fn note(&mut self, index: usize, spot: Spot) {
        prefetch(&self.nodes[index]);
        self.noted.push(spot);
    }

    /// The start is its own parent.
    pub(super) fn start(&mut self, index: usize) {
        self.reach(index, 0, index as u32, || (0, 0));
    }

    /// Records a way to `index` if it is the best so far. `heuristic` gives the total, and a
    /// number that is lower nearer the goal.
    #[inline(always)]
    pub(super) fn reach(
        &mut self,
        index: usize,
        cost: u64,
        parent: u32,
        heuristic: impl FnOnce() -> (u64, u32),
    ) {
        let node = &mut self.nodes[index];
        if node.stamp >= self.stamp && (node.stamp > self.stamp || node.cost <= cost) {
            return;
        }
        *node = Node { cost, parent, stamp: self.stamp };
        self.reached += 1;
        let (total, left) = heuristic();
        if total <= self.total && left <= self.left {
            self.level.push(index as u32);
            self.left = left;
        } else {
            let entry = u128::from(total) << 64 | u128::from(left) << 32 | index as u128;
            self.open.push(Reverse(entry));
        }
    }

    /// Expands cells in order until the goal comes up.
    #[inline(always)]
    pub(super) fn run(
        &mut self,
        grid: &Grid,
        goal: Cell,
        mut expand: impl FnMut(&mut Self, u32, Node),
    ) -> Verdict {
        let goal = grid.index(goal) as u32;
        while self.work() <= self.allowance() {
            let Some((index, _)) = self.settle_next() else { return Verdict::NoWay };
            if index == goal {
                let mut turns: Vec<_> =
                    self.way_back(goal).map(|at| grid.cell(at as usize)).collect();
                turns.reverse();
                return Verdict::Found(turns);
            }
            expand(self, index, self.nodes[index as usize]);
        }
        Verdict::GaveUp
    }

    /// The node whose turn it is, with its cost.
    #[inline(always)]
    pub(super) fn settle_next(&mut self) -> Option<(u32, u64)> {
        loop {
            let index = self.level.pop().or_else(|| self.pop_open())?;
            let node = &mut self.nodes[index as usize];
            if node.stamp == self.stamp {
                node.stamp += 1;
                return Some((index, node.cost));
            }
        }
    }

    /// The cost so far of a node that this query has reached.
    #[inline(always)]
    pub(super) fn cost(&self, index: u32) -> Option<u64> {
        let node = &self.nodes[index as usize];
        (node.stamp >= self.stamp).then_some(node.cost)
    }

    /// A reached node, its parent, and so on to a start.
    pub(super) fn way_back(&self, index: u32) -> impl Iterator<Item = u32> {
        let parent = |&at: &u32| Some(self.nodes[at as usize].parent).filter(|&it| it != at);
        std::iter::successors(Some(index), parent)
    }

    #[inline(always)]
    fn pop_open(&mut self) -> Option<u32> {
        let Reverse(entry) = self.open.pop()?;
        self.total = (entry >> 64) as u64;
        self.left = (entry >> 32) as u32;
        Some(entry as u32)
    }
}

impl Drop for Frontier {
    fn drop(&mut self) {
        let bytes = size_of_val(&self.nodes[..]);
        spare::keep((std::mem::take(&mut self.nodes), self.stamp), bytes);
    }
}
