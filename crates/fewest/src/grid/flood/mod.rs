//! The kernels that fill an array of keys outwards from seeds, and the choice among them.
//!
//! Tile sweeps go first. They count their work, and on a map that winds too much for them they
//! hand what they have done to a queue: BFS if every step costs 1, Dial's algorithm otherwise.
//! Those know only squares. `lattice/` has the kernels that follow any graph.

mod bfs;
mod dial;
mod exits;
mod export;
mod heuristic;
mod lattice;
mod rounds;
mod sheet;
mod sweep;
mod tile;

use crate::base::cell::LARGE_MAP_CELLS;
use crate::base::memory::filled;
use crate::base::watch::Progress;
use crate::grid::cost::{Key, Rates, Scale};
use crate::grid::map::{Grid, HexLayout, Payer, Steps};
use crate::{Simd, StopReason, Watch};
pub(super) use exits::exits;
pub(super) use lattice::LatticeFlood;

/// A cell's index, with a key that has not been passed on to its neighbours.
pub(crate) type Seed<K> = (K, u32);

/// One filling of an array.
pub(crate) struct Flood<'a, K: Key> {
    pub(crate) grid: &'a Grid,
    pub(crate) steps: Steps,
    pub(crate) scale: Scale<K>,
    pub(crate) rates: &'a Rates<'a, K>,
    pub(crate) payer: Payer,
    /// The axes along which the grid's last row or column is a copy of its first. Only the sweeps
    /// heed this, hexes, a mean price, or oblong cells.
    pub(crate) seams: [bool; 3],
    /// Hexes are squares with only some of the diagonals.
    pub(crate) hexes: Option<HexLayout>,
    /// Cells with a greater key stay unreached.
    pub(crate) cap: K,
    /// The flood may end once the nearest of these cells is final.
    pub(crate) goals: &'a [u32],
    pub(crate) tuning: Tuning,
    pub(crate) watch: Option<&'a Watch>,
}

/// What tests vary, to reach every kernel on small maps.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tuning {
    pub(crate) simd: Simd,
    /// Hand over after this many tiles, whatever they cost.
    pub(crate) tiles: Option<usize>,
    /// A map of over twice this many cells is swept and written in pieces, on the current rayon pool.
    pub(crate) cells_a_thread: usize,
}

impl Default for Tuning {
    fn default() -> Self {
        Self { simd: Simd::active(), tiles: None, cells_a_thread: LARGE_MAP_CELLS }
    }
}

impl Tuning {
    pub(crate) fn for_map(grid: &Grid) -> Self {
        // Waking a processor's widest units takes longer than a small map does.
        let widest = if grid.len() < 1 << 14 { Simd::Avx2 } else { Simd::Avx512 };
        Self { simd: Simd::active().min(widest), ..Self::default() }
    }
}

/// Keys row after row, and the cells from which a queue has still to go on.
pub(crate) struct Filled<K> {
    keys: Vec<K>,
    left: Vec<Seed<K>>,
    /// Unless this is set, no key is within a step of the cap.
    may_near_cap: bool,
}

/// What a flood gives.
pub(crate) struct Flooded<K> {
    pub(crate) keys: Vec<K>,
    /// Unless this is set, no key is within a step of the cap.
    pub(crate) may_near_cap: bool,
    /// The kernels that ran, by name.
    pub(crate) kernels: &'static str,
}

type Swept<K> = Option<Result<Filled<K>, StopReason>>;

/// A key that may have vector sweeps.
pub(crate) trait FloodKey: Key {
    /// `None` if there are no sweeps for this key on this processor.
    fn sweep(_: &Flood<Self>, _: &[Seed<Self>]) -> Swept<Self> {
        None
    }
}

impl FloodKey for u64 {}

impl FloodKey for u32 {
    fn sweep(flood: &Flood<Self>, seeds: &[Seed<Self>]) -> Swept<Self> {
        // Twice as many lanes fit a vector, and if they do fill up a queue takes over.
        let crossing = flood.scale.greatest_step as usize * (flood.grid.rows() + flood.grid.cols());
        let is_short = flood.scale.greatest_step < 256
            && seeds.last()?.0 as usize + crossing < u16::MAX.into();
        if is_short { flood.sweep::<u16>(seeds) } else { flood.sweep::<u32>(seeds) }
    }
}

impl FloodKey for f64 {
    fn sweep(flood: &Flood<Self>, seeds: &[Seed<Self>]) -> Swept<Self> {
        flood.sweep::<f64>(seeds)
    }
}

impl<K: FloodKey> Flood<'_, K> {
    pub(crate) fn run(&self, mut seeds: Vec<Seed<K>>) -> Result<Flooded<K>, StopReason> {
        seeds.retain(|&(key, _)| key <= self.cap);
        seeds.sort_unstable_by_key(|&(key, _)| key.rank());
        // Tiles on a strip would be mostly off the map.
        let is_strip = self.grid.rows().min(self.grid.cols()) < 8 && self.tuning.tiles.is_none();
        let swept = if is_strip { None } else { K::sweep(self, &seeds).transpose()? };
        let has_swept = swept.is_some();
        let (mut keys, mut left) = match swept {
            Some(Filled { keys, left, may_near_cap }) if left.is_empty() => {
                return Ok(Flooded { keys, may_near_cap, kernels: "tile sweeps" });
            }
            Some(Filled { keys, mut left, .. }) => {
                // BFS overwrites what it has not reached, so it must know every late seed.
                let floor = left.iter().map(|seed| seed.0).fold(K::MAX, K::least);
                left.extend(seeds.into_iter().filter(|seed| seed.0 >= floor));
                (keys, left)
            }
            None => (filled(self.grid.len(), K::UNREACHED)?, seeds),
        };
        left.sort_unstable_by_key(|&(key, _)| key.rank());
        for &(key, index) in &left {
            keys[index as usize] = key.least(keys[index as usize]);
        }
        let kernels = if self.has_unit_steps() {
            bfs::run(self, &mut keys, &left)?;
            if has_swept { "tile sweeps, then BFS" } else { "BFS" }
        } else {
            dial::run(self, &mut keys, &left)?;
            if has_swept { "tile sweeps, then Dial's algorithm" } else { "Dial's algorithm" }
        };
        Ok(Flooded { keys, may_near_cap: true, kernels })
    }
}

impl<K: Key> Flood<'_, K> {
    fn sweep<L: sheet::Entry>(&self, seeds: &[Seed<K>]) -> Swept<K> {
        (self.tuning.simd != Simd::Scalar).then(|| rounds::sweep::<K, L>(self, seeds))
    }

    fn has_unit_steps(&self) -> bool {
        self.scale.greatest_step.rank() == 1 && self.scale.straight.rank() == 1
    }

    /// Whether the nearest goal is final, given that every key up to `floor` is.
    #[inline(always)]
    fn is_done(&self, keys: &[K], floor: K) -> bool {
        self.goals.iter().any(|&goal| keys[goal as usize] <= floor)
    }

    fn progress(&self) -> Progress<'_> {
        Progress::new(self.watch)
    }
}
