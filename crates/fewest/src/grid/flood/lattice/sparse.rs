//! Dijkstra's algorithm in a volume that is nearly all walls, as a scan of vessels or neurons is.
//!
//! A free cell's key is stored at its rank among the free cells, so time and memory follow their
//! number. The three cells of a line that lie next to a cell have consecutive ranks.
//! Plain twin: `field/lattice_tests.rs`.

use crate::base::{Progress, StopReason, filled, members, reserved, zeroed};
use crate::grid::cost::{BucketQueue, Key, Queue, fit_buckets};
use crate::grid::flood::problem::Seed;
use crate::grid::map::{Cell, Edge, Graph, Payer, Ranks, Table, around, around_bit};
use crate::{Simd, Watch};

/// A volume is sparse if at most one cell in this many is free. In a fuller one, sweeps are faster.
const CELLS_PER_FREE_CELL: usize = 16;
/// The number of cells in the cube around a cell, and the index of that cell among them.
const CUBE: usize = 27;
const CENTRE: u8 = 13;
/// The cells of the cube that lie in its first layer, and in the first row of each layer.
const FIRST_LAYER: u32 = 0o777;
const FIRST_ROWS: u32 = 0o007_007_007;

/// A sparse volume whose steps all lead to adjacent cells.
pub(crate) struct SparseVolume {
    graph: Graph,
    ranks: Ranks,
    /// The step to each cell of the cube, if there is one.
    edges: [Option<Edge>; CUBE],
    /// The cost of the cheapest and of the costliest step.
    step_costs: [f64; 2],
}

/// The result of a search.
pub(crate) struct SparseKeys<'a> {
    volume: &'a SparseVolume,
    keys: Vec<f64>,
    /// For each free cell, the index in the cube of the step that reached it.
    arrivals: Vec<u8>,
}

impl SparseVolume {
    /// Returns `None` if the search does not suit `graph`.
    pub(crate) fn new(graph: &Graph) -> Result<Option<Self>, StopReason> {
        let grid = &graph.grid;
        let mut edges = [None; CUBE];
        for edge in &graph.edges[0] {
            match around().position(|offset| offset == edge.offset) {
                Some(index) if edges[index].is_none() => edges[index] = Some(*edge),
                _ => return Ok(None),
            }
        }
        let lengths = || graph.edges[0].iter().map(|edge| edge.length.to_f64());
        let least = lengths().fold(f64::MAX, f64::min) * grid.prices.least.to_f64();
        let most = lengths().fold(0.0, f64::max) * grid.prices.most.to_f64();
        let suits = grid.layers().is_some()
            && graph.wraps == [false; 3]
            && fit_buckets(least, most)
            && (2.0 * most * grid.len() as f64).is_finite()
            && graph.free_cells * CELLS_PER_FREE_CELL <= grid.len();
        if !suits {
            return Ok(None);
        }
        let ranks = Ranks::new(&grid.bits)?;
        Ok(Some(Self { graph: graph.clone(), ranks, edges, step_costs: [least, most] }))
    }

    #[inline(always)]
    fn position(&self, index: usize) -> usize {
        self.graph.grid.bits.place(self.graph.cell(index))
    }

    #[inline(always)]
    fn rank(&self, index: usize) -> usize {
        self.ranks.before(&self.graph.grid.bits, self.position(index))
    }

    /// Searches from `seeds`, whose keys are 0 or more, up to `cap` or to the nearest of the sorted
    /// `goals`.
    pub(crate) fn search(
        &self,
        seeds: &[Seed<f64>],
        mut cap: f64,
        goals: &[u32],
        watch: Option<&Watch>,
    ) -> Result<SparseKeys<'_>, StopReason> {
        // A line of walls after the last free cell reads one key more.
        let len = self.graph.free_cells + 1;
        let (mut keys, mut arrivals) = (filled(len, f64::INFINITY)?, filled(len, CENTRE)?);
        let mut is_open = zeroed::<bool>(len)?;
        let mut queue = BucketQueue::new(self.step_costs[0], self.step_costs[1]);
        for &(key, index) in seeds {
            let rank = self.rank(index as usize);
            (keys[rank], is_open[rank]) = (key.least(keys[rank]), true);
            queue.push(key, index);
        }
        let lengths = self.edges.map(|edge| edge.map_or(f64::INFINITY, |it| it.length.to_f64()));
        let has_prices = !matches!(self.graph.grid.prices.table, Table::Unit);
        let (mut batch, mut progress) = (Vec::new(), Progress::new(watch));
        let mut ranks = [0; CUBE];
        Simd::active().widest(
            #[inline(always)]
            || {
                while queue.pop_some(&mut batch) {
                    progress.add(batch.len())?;
                    for &cell in &batch {
                        let (from, rank) = (cell as usize, self.rank(cell as usize));
                        let key = keys[rank];
                        if !std::mem::take(&mut is_open[rank]) || key > cap {
                            continue;
                        }
                        if goals.binary_search(&cell).is_ok() {
                            cap = key;
                        }
                        let free = self.neighbours(from, &mut ranks);
                        // Prices are read only for the steps that could gain at the least price.
                        let least_price = self.graph.grid.prices.least.to_f64();
                        let may_gain =
                            |step: usize| key + least_price * lengths[step] < keys[ranks[step]];
                        let steps =
                            (0..CUBE).fold(0, |all, it| all | u32::from(may_gain(it)) << it);
                        for step in members((steps & free).into()) {
                            let Some(edge) = &self.edges[step] else { continue };
                            let (to, rank) = (from.wrapping_add(edge.delta), ranks[step]);
                            let price = if has_prices { self.price(from, to) } else { 1.0 };
                            let key = key + price * lengths[step];
                            if key < keys[rank] && key <= cap && edge.clears(!free) {
                                (keys[rank], arrivals[rank], is_open[rank]) =
                                    (key, step as u8, true);
                                queue.push(key, to as u32);
                            }
                        }
                    }
                }
                Ok::<_, StopReason>(())
            },
        )?;
        Ok(SparseKeys { volume: self, keys, arrivals })
    }

    /// Returns the [`around_bit`] of each free cell of the cube, and writes the ranks of those.
    #[inline(always)]
    fn neighbours(&self, index: usize, ranks: &mut [usize; CUBE]) -> u32 {
        let (bits, [layers, rows, _]) = (&*self.graph.grid.bits, self.graph.shape);
        let ([layer, row, _], centre) = (self.graph.voxel(index), self.position(index));
        let outside = (u32::from(layer == 0) * FIRST_LAYER)
            | (u32::from(layer + 1 == layers) * (FIRST_LAYER << 18))
            | (u32::from(row == 0) * FIRST_ROWS)
            | (u32::from(row + 1 == rows) * (FIRST_ROWS << 6));
        let mut free = 0;
        for line in 0..9 {
            let first = around_bit([line / 3 - 1, line % 3 - 1, -1]);
            let lines_away = (line / 3 - 1) as isize * rows as isize + (line % 3 - 1) as isize;
            let shift = if outside & first == 0 { lines_away * bits.width() as isize } else { 0 };
            let position = centre.wrapping_add_signed(shift) - 1;
            let (cells, rank) =
                (bits.window(position) as usize & 7, self.ranks.before(bits, position));
            let second = rank + (cells & 1);
            ranks[3 * line as usize..][..3].copy_from_slice(&[
                rank,
                second,
                second + (cells >> 1 & 1),
            ]);
            free |= cells as u32 * first;
        }
        free & !outside
    }

    #[inline(always)]
    fn price(&self, from: usize, to: usize) -> f64 {
        let price = |index| self.graph.grid.prices.get(index).to_f64();
        match self.graph.payer {
            Payer::Entered => price(to),
            Payer::Left => price(from),
            Payer::Both => (price(from) + price(to)) / 2.0,
        }
    }
}

impl SparseKeys<'_> {
    /// The key of a free cell, which is infinite if it was not reached.
    pub(crate) fn get(&self, index: usize) -> f64 {
        self.keys[self.volume.rank(index)]
    }

    /// The path from a seed to a cell that was reached.
    pub(crate) fn path(&self, index: usize) -> Vec<Cell> {
        let volume = self.volume;
        let previous = |&at: &usize| {
            let edge = volume.edges[usize::from(self.arrivals[volume.rank(at)])]?;
            Some(at.wrapping_sub(edge.delta))
        };
        let indices = std::iter::successors(Some(index), previous);
        let mut path: Vec<Cell> = indices.map(|index| volume.graph.cell(index)).collect();
        path.reverse();
        path
    }

    /// The key of every cell of the volume.
    pub(crate) fn spread(&self) -> Result<Vec<f64>, StopReason> {
        let grid = &self.volume.graph.grid;
        let (mut all, mut rank) = (reserved(grid.len())?, 0);
        for row in 0..grid.rows() {
            let start = all.len();
            all.resize(start + grid.cols(), f64::INFINITY);
            grid.bits.each_free(row, |col| {
                all[start + col] = self.keys[rank];
                rank += 1;
            });
        }
        Ok(all)
    }
}
