//! The kernels that fill an array of keys outwards from seeds, and the choice among them.
//!
//! Tile sweeps go first. They count their work, and on a map that winds too much for them they
//! hand what they have done to a queue: layers if every step costs 1, buckets otherwise.

mod buckets;
mod layers;
mod sweep;
mod tile;

use super::Grid;
use super::moves::Steps;
use super::scale::{Key, Rates, Scale};
use crate::limits::Pulse;
use crate::{Simd, StopReason, Watch};

/// A cell's index, with a key that has not been passed on to its neighbours.
pub(crate) type Seed<K> = (K, u32);

/// One filling of an array.
pub(crate) struct Flood<'a, K: Key> {
    pub(crate) grid: &'a Grid,
    pub(crate) steps: Steps,
    pub(crate) scale: Scale<K>,
    pub(crate) rates: &'a Rates<'a, K>,
    /// Keys are costs to the seeds: a step pays for the cell that the flood leaves.
    pub(crate) backward: bool,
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
}

impl Default for Tuning {
    fn default() -> Self {
        Self { simd: Simd::active(), tiles: None }
    }
}

/// A key that may have vector sweeps.
pub(crate) trait FloodKey: Key {
    /// Sweeps for as long as that pays, and returns the seeds that are left, or `None` if there
    /// are no sweeps for this key on this processor.
    fn sweep(_: sweep::Sweep<'_, Self>) -> Option<Result<Vec<Seed<Self>>, StopReason>> {
        None
    }
}

impl FloodKey for u64 {}

impl FloodKey for u32 {
    fn sweep(sweep: sweep::Sweep<'_, Self>) -> Option<Result<Vec<Seed<Self>>, StopReason>> {
        sweep.flood.tuning.simd.run(sweep)
    }
}

impl FloodKey for f64 {
    fn sweep(sweep: sweep::Sweep<'_, Self>) -> Option<Result<Vec<Seed<Self>>, StopReason>> {
        sweep.flood.tuning.simd.run(sweep)
    }
}

impl<K: FloodKey> Flood<'_, K> {
    /// Fills `keys`, which must be all unreached and have slack, and names the kernels used.
    pub(crate) fn run(
        &self,
        keys: &mut [K],
        mut seeds: Vec<Seed<K>>,
    ) -> Result<&'static str, StopReason> {
        seeds.retain(|&(key, _)| key <= self.cap);
        for &(key, index) in &seeds {
            keys[index as usize] = key.least(keys[index as usize]);
        }
        let swept = K::sweep(sweep::Sweep { flood: self, keys, seeds: &seeds }).transpose()?;
        let after_sweeps = usize::from(swept.is_some());
        if let Some(left) = swept {
            let Some(floor) = left.iter().map(|seed| seed.0).reduce(K::least) else {
                return Ok("tile sweeps");
            };
            seeds.retain(|&(key, _)| key >= floor);
            seeds.extend(left);
        }
        seeds.sort_unstable_by_key(|&(key, _)| key.rank());
        if self.has_unit_steps() {
            layers::run(self, keys, &seeds)?;
            Ok(["layer queue", "tile sweeps, then layer queue"][after_sweeps])
        } else {
            buckets::run(self, keys, &seeds)?;
            Ok(["bucket queue", "tile sweeps, then bucket queue"][after_sweeps])
        }
    }
}

impl<K: Key> Flood<'_, K> {
    fn has_unit_steps(&self) -> bool {
        self.scale.greatest_step.rank() == 1 && self.scale.straight.rank() == 1
    }

    /// Whether the nearest goal is final, given that every key up to `floor` is.
    #[inline(always)]
    fn is_done(&self, keys: &[K], floor: K) -> bool {
        self.goals.iter().any(|&goal| keys[goal as usize] <= floor)
    }

    fn pulse(&self) -> Pulse<'_> {
        Pulse::new(self.watch)
    }
}
