//! Tile sweeps: the map is relaxed a tile at a time, in place, nearest tile first.
//!
//! Tiles share their edge rows and columns with their neighbours, so every step lies wholly
//! inside some tile and none needs a halo. A tile that lowers a key on its edge wakes the tile
//! beyond, to be taken in order of that key.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::tile::{SIDE, Weights};
use super::{Flood, Seed};
use crate::StopReason;
use crate::grid::bits::low_bits;
use crate::grid::scale::Key;
use crate::simd::{Kernel, Vector};

/// The distance between the corners of neighbouring tiles.
const PITCH: usize = SIDE - 1;

pub(crate) struct Sweep<'a, K: Key> {
    pub(super) flood: &'a Flood<'a, K>,
    pub(super) keys: &'a mut [K],
    pub(super) seeds: &'a [Seed<K>],
}

impl<K: Key> Kernel<K> for Sweep<'_, K> {
    type Output = Result<Vec<Seed<K>>, StopReason>;

    #[inline(always)]
    fn run<V: Vector<Lane = K>>(self, cpu: V::Cpu) -> Self::Output {
        if self.flood.steps.has_diagonals() {
            self.visit_tiles::<V, true>(cpu)
        } else {
            self.visit_tiles::<V, false>(cpu)
        }
    }
}

impl<K: Key> Sweep<'_, K> {
    #[inline(always)]
    fn visit_tiles<V: Vector<Lane = K>, const DIAGONALS: bool>(
        self,
        cpu: V::Cpu,
    ) -> Result<Vec<Seed<K>>, StopReason> {
        let Self { flood, keys, seeds } = self;
        let (grid, bits) = (flood.grid, &*flood.grid.bits);
        let mut agenda = Agenda::new(grid.rows(), grid.cols());
        for &(key, index) in seeds {
            agenda.wake_around(grid.cell(index as usize), key.rank());
        }
        let zero = V::splat(cpu, 0.into());
        let blocked = V::splat(cpu, K::from_rank(K::MAX.rank() + 1));
        let beyond_cap = V::splat(cpu, K::from_rank(flood.cap.rank() + 1));
        let mut weights = Weights::new(blocked);
        let mut budget = Budget::new(flood);
        let mut pulse = flood.pulse();
        while budget.is_in_credit() {
            let Some((rank, tile)) = agenda.pop() else { break };
            if flood.is_done(keys, K::from_rank(rank)) {
                return Ok(Vec::new());
            }
            let (top, left) = (tile.0 * PITCH, tile.1 * PITCH);
            // Rows below the map read the walls under it, and the slack after the arrays.
            let (mut starts, mut free) = ([0; SIDE], [0; SIDE]);
            let on_map = low_bits(SIDE.min(grid.cols() - left));
            let (mut rows, mut fresh) = ([zero; SIDE], 0);
            for row in 0..SIDE {
                starts[row] = grid.index((top + row, left)).min(grid.len());
                free[row] =
                    (bits.window(bits.place(((top + row).min(grid.rows()), left))) & on_map) as u32;
                let old = V::load(cpu, &keys[starts[row]..starts[row] + SIDE]);
                rows[row] = old.min(blocked).select(on_map as u32, blocked);
            }
            weights.load::<DIAGONALS>(cpu, flood, &starts, &free, blocked);
            let rounds = weights.relax::<DIAGONALS>(&mut rows, flood.backward, zero);

            let (mut sides, mut lowered) = (blocked, 0);
            let mut ends = [(0, blocked); 2];
            for row in 0..SIDE {
                let cells = &mut keys[starts[row]..starts[row] + SIDE];
                let old = V::load(cpu, cells);
                let better = rows[row].below(old.min(beyond_cap)) & free[row];
                fresh += (!old.below(blocked) & better).count_ones();
                rows[row].select(better, old).store(cells);
                let news = rows[row].select(better, blocked);
                (sides, lowered) = (sides.min(news), lowered | better);
                if row % PITCH == 0 {
                    ends[row / PITCH] = (better, news);
                }
            }
            let mut lanes = [K::default(); SIDE];
            for (down, (better, news)) in [(-1, ends[0]), (1, ends[1])] {
                if better == 0 {
                    continue;
                }
                news.store(&mut lanes);
                agenda.wake(tile, (down, 0), lanes.into_iter().fold(K::MAX, K::least).rank());
                for (right, lane) in [(-1, 0), (1, PITCH)] {
                    if DIAGONALS && better >> lane & 1 != 0 {
                        agenda.wake(tile, (down, right), lanes[lane].rank());
                    }
                }
            }
            sides.store(&mut lanes);
            for (right, lane) in [(-1, 0), (1, PITCH)] {
                if lowered >> lane & 1 != 0 {
                    agenda.wake(tile, (0, right), lanes[lane].rank());
                }
            }
            budget.account(rounds, fresh);
            pulse.add(fresh as usize)?;
        }
        Ok(agenda.into_seeds(flood, keys))
    }
}

/// The tiles that wait, each under the least key that was lowered on its edge.
struct Agenda {
    /// Tiles down and across.
    size: (usize, usize),
    ranks: Vec<u64>,
    heap: BinaryHeap<Reverse<(u64, u32, u32)>>,
}

impl Agenda {
    const ASLEEP: u64 = u64::MAX;

    fn new(rows: usize, cols: usize) -> Self {
        let size = ((rows - 1).div_ceil(PITCH).max(1), (cols - 1).div_ceil(PITCH).max(1));
        Self {
            size,
            ranks: vec![Self::ASLEEP; size.0 * size.1],
            heap: BinaryHeap::with_capacity(256),
        }
    }

    #[inline(always)]
    fn wake(&mut self, from: (usize, usize), (down, right): (isize, isize), rank: u64) {
        let (row, col) = (from.0.wrapping_add_signed(down), from.1.wrapping_add_signed(right));
        if row < self.size.0 && col < self.size.1 && rank < self.ranks[row * self.size.1 + col] {
            self.ranks[row * self.size.1 + col] = rank;
            self.heap.push(Reverse((rank, row as u32, col as u32)));
        }
    }

    /// Wakes the one to four tiles that hold a cell.
    fn wake_around(&mut self, (row, col): (usize, usize), rank: u64) {
        for down in -isize::from(row % PITCH == 0)..=0 {
            for right in -isize::from(col % PITCH == 0)..=0 {
                self.wake((row / PITCH, col / PITCH), (down, right), rank);
            }
        }
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<(u64, (usize, usize))> {
        loop {
            let Reverse((rank, row, col)) = self.heap.pop()?;
            let waiting = &mut self.ranks[row as usize * self.size.1 + col as usize];
            if *waiting == rank {
                *waiting = Self::ASLEEP;
                return Some((rank, (row as usize, col as usize)));
            }
        }
    }

    /// The cells from which a queue can go on: those in waiting tiles, from the least waiting key
    /// up. Every key below that is final.
    fn into_seeds<K: Key>(mut self, flood: &Flood<K>, keys: &[K]) -> Vec<Seed<K>> {
        let (grid, mut seeds, mut floor) = (flood.grid, Vec::new(), Self::ASLEEP);
        while let Some((rank, tile)) = self.pop() {
            floor = floor.min(rank);
            for row in (tile.0 * PITCH..grid.rows()).take(SIDE) {
                for col in (tile.1 * PITCH..grid.cols()).take(SIDE) {
                    let index = grid.index((row, col));
                    if keys[index] != K::UNREACHED && keys[index].rank() >= floor {
                        seeds.push((keys[index], index as u32));
                    }
                }
            }
        }
        seeds
    }
}

/// Sweeps earn what a queue would spend on each cell that they reach, and pay for each round.
/// Amounts are in about nanoseconds on the benchmark's machine; only their ratios matter.
struct Budget {
    credit: i64,
    per_cell: i64,
    per_round: i64,
}

impl Budget {
    fn new<K: Key>(flood: &Flood<K>) -> Self {
        if let Some(tiles) = flood.tuning.tiles {
            return Self { credit: tiles as i64, per_cell: 0, per_round: 0 };
        }
        let diagonals = i64::from(flood.steps.has_diagonals());
        let per_cell = if flood.has_unit_steps() { 2 + 2 * diagonals } else { 6 + 4 * diagonals };
        let width = size_of::<K>() as i64 / 4
            * if flood.tuning.simd == crate::Simd::Avx512 { 2 } else { 3 };
        let per_round = (30 + 20 * diagonals) * width;
        Self {
            credit: 40 * per_round + flood.grid.len() as i64 * per_cell / 100,
            per_cell,
            per_round,
        }
    }

    fn is_in_credit(&self) -> bool {
        self.credit > 0
    }

    fn account(&mut self, rounds: usize, fresh_cells: u32) {
        self.credit +=
            i64::from(fresh_cells) * self.per_cell - (rounds as i64 + 1) * self.per_round - 1;
    }
}
