//! The inputs and outputs of the kernels.

use std::mem::MaybeUninit;

use rayon::prelude::*;

use crate::base::LARGE_MAP_CELLS;
use crate::grid::cost::{Key, Rates, Scale};
use crate::grid::map::{Graph, Grid, HexLayout, Payer, Steps};
use crate::{Simd, StopReason, Watch};

/// Below this many cells, powering up the AVX-512 units takes longer than the flood does.
const MIN_AVX512_CELLS: usize = 1 << 14;
/// On a map with a shorter side than this, most of each tile or brick would lie off the map.
const MIN_SWEPT_SIDE: usize = 8;

/// A key that has not yet been passed on to a cell's neighbours, and that cell's index.
pub(crate) type Seed<K> = (K, u32);

/// The result of sweeps, which is `None` if they do not apply.
pub(super) type Attempt<T> = Result<Option<T>, StopReason>;

/// A flood over a flat map of squares.
///
/// Only the tile sweeps support `seams`, `hexes`, `row_lengths`, [`Payer::Both`] and oblong cells.
pub(crate) struct Flood<'a, K: Key> {
    pub(crate) grid: &'a Grid,
    pub(crate) steps: Steps,
    pub(crate) scale: Scale<K>,
    pub(crate) rates: &'a Rates<'a, K>,
    pub(crate) payer: Payer,
    /// Where the rows differ in size, half the length of three steps into each: from the row above,
    /// along the row, and diagonally from above. The payer is then [`Payer::Both`].
    pub(crate) row_lengths: Option<&'a [[K; 3]]>,
    /// The axes along which the grid's last row or column is a copy of its first.
    pub(crate) seams: [bool; 3],
    /// Hexes are treated as squares with only some of the diagonals.
    pub(crate) hexes: Option<HexLayout>,
    /// Cells with a greater key stay unreached.
    pub(crate) cap: K,
    /// The flood may end once the nearest of these cells is final.
    pub(crate) goals: &'a [u32],
    pub(crate) tuning: Tuning,
    pub(crate) watch: Option<&'a Watch>,
}

impl<K: Key> Flood<'_, K> {
    pub(super) fn has_unit_steps(&self) -> bool {
        self.scale.greatest_step.rank() == 1 && self.scale.straight.rank() == 1
    }
}

/// A flood over any graph. Its keys are the distances themselves. See [`Flood`] for the fields.
pub(crate) struct LatticeFlood<'a, K: Key> {
    pub(crate) graph: &'a Graph,
    pub(crate) scale: Scale<K>,
    pub(crate) cap: K,
    pub(crate) goals: &'a [u32],
    pub(crate) tuning: Tuning,
    pub(crate) watch: Option<&'a Watch>,
}

pub(crate) struct Swept<K> {
    pub(super) keys: Vec<K>,
    /// The cells from which a queue must continue. It is empty if the sweeps finished.
    pub(super) frontier: Vec<Seed<K>>,
    pub(super) may_be_capped: bool,
}

pub(crate) struct Flooded<K> {
    pub(crate) keys: Vec<K>,
    /// Whether the cap may have left a reachable cell unreached.
    pub(crate) may_be_capped: bool,
    /// The names of the kernels that ran.
    pub(crate) kernels: &'static str,
}

/// The settings that tests vary in order to reach every kernel on small maps.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tuning {
    pub(crate) simd: Simd,
    /// If this is set, the sweeps run on any map and give up after this many tiles.
    pub(crate) tiles: Option<usize>,
    /// A map of over twice this many cells is shared among the threads of the current rayon pool.
    pub(crate) cells_per_thread: usize,
}

impl Default for Tuning {
    fn default() -> Self {
        Self { simd: Simd::active(), tiles: None, cells_per_thread: LARGE_MAP_CELLS }
    }
}

impl Tuning {
    pub(crate) fn for_map(grid: &Grid) -> Self {
        let widest = if grid.len() < MIN_AVX512_CELLS { Simd::Avx2 } else { Simd::Avx512 };
        Self { simd: Simd::active().min(widest), ..Self::default() }
    }

    /// Whether sweeps are worth trying on a map with these sides.
    pub(super) fn allows_sweeps(&self, sides: &[usize]) -> bool {
        let is_thick = sides.iter().all(|&side| side >= MIN_SWEPT_SIDE);
        self.simd != Simd::Scalar && (is_thick || self.tiles.is_some())
    }

    pub(super) fn is_parallel(&self, cells: usize) -> bool {
        cells > 2 * self.cells_per_thread
    }

    /// Calls `write` with the start and the slots of each piece of `out`, in parallel if `out` is
    /// large. Each piece starts at a multiple of `unit`. Returns the sum of the results.
    pub(crate) fn write_in_pieces<T: Send>(
        &self,
        out: &mut [MaybeUninit<T>],
        unit: usize,
        write: &WritePiece<T>,
    ) -> usize {
        if !self.is_parallel(out.len()) {
            return write(0, out);
        }
        let len = self.cells_per_thread.next_multiple_of(unit);
        out.par_chunks_mut(len).enumerate().map(|(piece, out)| write(piece * len, out)).sum()
    }
}

/// This is a trait object so that rayon's code is not compiled again for each caller.
type WritePiece<'a, T> = dyn Fn(usize, &mut [MaybeUninit<T>]) -> usize + Sync + 'a;
