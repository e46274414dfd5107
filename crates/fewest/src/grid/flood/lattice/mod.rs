//! The kernels that follow any [`Graph`], and the choice among them.
//!
//! Hexes, and squares that wrap, are oblong or pay a mean, still get the tile sweeps, and
//! most volumes the brick sweeps. Otherwise, or if those
//! give up, it is BFS where every step has one length, and Dijkstra's algorithm elsewhere.

mod bfs;
mod brick;
mod bricks;
mod dijkstra;
mod open;

use super::{Flood, FloodKey, Flooded, Seed, Tuning};
use crate::grid::cost::{Key, Rates, Scale};
use crate::grid::map::{Graph, Payer};
use crate::{StopReason, Watch};

/// Tiles take more memory than the keys do, which matters most on a map of more cells than this.
const MOST_SWEPT_CELLS: usize = 1 << 26;

/// One filling of an array. A key is the distance itself.
pub(crate) struct LatticeFlood<'a, K: Key> {
    pub(crate) graph: &'a Graph,
    pub(crate) scale: Scale<K>,
    /// Cells with a greater key stay unreached.
    pub(crate) cap: K,
    /// The flood may end once the nearest of these cells is final.
    pub(crate) goals: &'a [u32],
    pub(crate) tuning: Tuning,
    pub(crate) watch: Option<&'a Watch>,
}

impl<K: FloodKey> LatticeFlood<'_, K> {
    /// In the result, `may_near_cap` says that the cap may have left a cell unreached.
    pub(crate) fn run(&self, mut seeds: Vec<Seed<K>>) -> Result<Flooded<K>, StopReason> {
        seeds.retain(|&(key, _)| key <= self.cap);
        if let Some(keys) = self.sweep(&mut seeds)? {
            return Ok(Flooded { keys, may_near_cap: false, kernels: "tile sweeps" });
        }
        if let Some(keys) = bricks::run(self, &seeds)? {
            return Ok(Flooded { keys, may_near_cap: false, kernels: "brick sweeps" });
        }
        let rates = Rates::new(&self.graph.grid.prices)?;
        let edges = &self.graph.edges[0];
        let has_one_length = edges.iter().all(|edge| edge.length == edges[0].length);
        let has_whole_keys = K::LOWEST == K::default();
        match &rates {
            Rates::Unit if has_whole_keys && has_one_length => bfs::run(self, &seeds, |_| 1.into()),
            Rates::Bytes(all) if has_whole_keys && has_one_length => {
                bfs::run(self, &seeds, |index| all[index].into())
            }
            Rates::Unit => dijkstra::run::<K, false>(self, &seeds, |_| 1.into()),
            Rates::Bytes(all) => dijkstra::run::<K, true>(self, &seeds, |index| all[index].into()),
            Rates::Keys(all) => {
                let all: &[K] = all;
                dijkstra::run::<K, true>(self, &seeds, |index| all[index])
            }
        }
    }

    /// `None` if the sweeps do not apply, or gave up.
    fn sweep(&self, seeds: &mut [Seed<K>]) -> Result<Option<Vec<K>>, StopReason> {
        let Self { graph, mut scale, cap, tuning, watch, .. } = *self;
        let [_, rows, cols] = graph.shape;
        let Some(steps) = graph.squares else { return Ok(None) };
        let real = |key: K| key.plain().to_f64();
        let highest = seeds.iter().map(|seed| real(seed.0)).fold(0.0, f64::max);
        let may_overflow =
            highest + real(scale.greatest_step) * (rows * cols) as f64 >= real(scale.top);
        if graph.is_uneven()
            || may_overflow
            || seeds.iter().any(|&(key, _)| key < K::default())
            || rows * cols > MOST_SWEPT_CELLS
            || (rows.min(cols) < 8 && tuning.tiles.is_none())
        {
            return Ok(None);
        }
        let has_seams = graph.wraps != [false; 3];
        let grid = if has_seams { graph.grid.unrolled(graph.wraps)? } else { graph.grid.clone() };
        if graph.payer == Payer::Both {
            for length in [&mut scale.straight, &mut scale.across, &mut scale.diagonal] {
                *length = K::floor((real(*length) / 2.0).into());
            }
        }
        let flood = Flood {
            grid: &grid,
            steps,
            scale,
            rates: &Rates::new(&grid.prices)?,
            payer: graph.payer,
            seams: graph.wraps,
            hexes: graph.hexes,
            cap,
            // The sweeps' heuristic for a goal knows no seams, and no other lengths.
            goals: if has_seams || graph.is_whole { &[] } else { self.goals },
            tuning,
            watch,
        };
        seeds.sort_unstable_by_key(|&(key, _)| key.rank());
        let moved =
            |&(key, index): &Seed<K>| (key, grid.index(graph.grid.cell(index as usize)) as u32);
        let seeds: Vec<Seed<K>> = seeds.iter().map(moved).collect();
        let Some(filled) = K::sweep(&flood, &seeds).transpose()? else { return Ok(None) };
        if !filled.left.is_empty() {
            return Ok(None);
        }
        let mut keys = filled.keys;
        if grid.cols() > cols {
            for row in 1..rows {
                keys.copy_within(row * grid.cols()..row * grid.cols() + cols, row * cols);
            }
        }
        keys.truncate(rows * cols);
        Ok(Some(keys))
    }
}
