//! The choice among the kernels.
//!
//! Vector sweeps go first: tiles on flat maps of squares or hexes, and bricks in most volumes. They
//! count their work, and give up on a map that winds too much. A queue then does the rest: BFS
//! where it applies, and otherwise Dial's or Dijkstra's algorithm. A sparse volume with real costs
//! has a search of its own.

use super::lattice::sparse::SparseVolume;
use super::lattice::{self, bricks, dijkstra};
use super::problem::{Attempt, Flood, Flooded, LatticeFlood, Seed, Swept};
use super::{bfs, dial, tiles};
use crate::base::{StopReason, filled};
use crate::grid::cost::{Key, Rates};
use crate::grid::map::{Payer, Table, length_between};

/// A lattice with more cells than this is not swept, since tiles take more memory than the keys.
const MAX_SWEPT_CELLS: usize = 1 << 26;
/// Bricks use 16-bit lanes if a key halfway across the volume stays below this, which leaves a
/// margin for detours.
const MAX_NARROW_BRICK_KEY: f64 = 60_000.0;

/// A key type with the vector sweeps that exist for it. Only the pairs of key and lane that are
/// named here get compiled.
pub(crate) trait FloodKey: Key {
    /// The seeds must be sorted.
    fn sweep_tiles(_: &Flood<Self>, _: &[Seed<Self>]) -> Attempt<Swept<Self>> {
        Ok(None)
    }

    fn sweep_bricks(_: &LatticeFlood<Self>, _: &[Seed<Self>]) -> Attempt<Vec<Self>> {
        Ok(None)
    }

    fn search_sparse(_: &LatticeFlood<Self>, _: &[Seed<Self>]) -> Attempt<Vec<Self>> {
        Ok(None)
    }
}

impl FloodKey for u64 {}

impl FloodKey for u32 {
    fn sweep_tiles(flood: &Flood<Self>, seeds: &[Seed<Self>]) -> Attempt<Swept<Self>> {
        // A vector holds twice as many 16-bit lanes, and a queue takes over if they saturate.
        let step = flood.scale.greatest_step;
        let crossing = u64::from(step) * (flood.grid.rows() + flood.grid.cols()) as u64;
        let is_narrow = match seeds.last() {
            _ if step > u8::MAX.into() => false,
            Some(&(highest, _)) => u64::from(highest) + crossing < u16::MAX.into(),
            None => return Ok(None),
        };
        let sweep = if is_narrow { tiles::sweep::<Self, u16> } else { tiles::sweep::<Self, u32> };
        sweep(flood, seeds).map(Some)
    }

    fn sweep_bricks(flood: &LatticeFlood<Self>, seeds: &[Seed<Self>]) -> Attempt<Vec<Self>> {
        let graph = flood.graph;
        let halfway = graph.shape.iter().sum::<usize>() / 2;
        let applies = matches!(graph.grid.prices.table, Table::Unit | Table::Bytes(_))
            && key_bound(flood, seeds, halfway) <= MAX_NARROW_BRICK_KEY;
        if applies { bricks::sweep::<Self, u16>(flood, seeds) } else { Ok(None) }
    }
}

impl FloodKey for f64 {
    fn sweep_tiles(flood: &Flood<Self>, seeds: &[Seed<Self>]) -> Attempt<Swept<Self>> {
        tiles::sweep::<Self, f64>(flood, seeds).map(Some)
    }

    fn sweep_bricks(flood: &LatticeFlood<Self>, seeds: &[Seed<Self>]) -> Attempt<Vec<Self>> {
        let graph = flood.graph;
        let applies = !matches!(graph.grid.prices.table, Table::Whole(_))
            && graph.payer == Payer::Entered
            && keys_stay_in_range(flood, seeds);
        if applies { bricks::sweep::<Self, f64>(flood, seeds) } else { Ok(None) }
    }

    fn search_sparse(flood: &LatticeFlood<Self>, seeds: &[Seed<Self>]) -> Attempt<Vec<Self>> {
        let volume = SparseVolume::new(flood.graph)?.filter(|_| keys_stay_in_range(flood, seeds));
        let search = |it: SparseVolume| it.search(seeds, flood.cap, &[], flood.watch)?.spread();
        volume.map(search).transpose()
    }
}

/// Returns an upper bound on the key of any cell that is at most `steps` from a seed.
fn key_bound<K: Key>(flood: &LatticeFlood<K>, seeds: &[Seed<K>], steps: usize) -> f64 {
    let highest = seeds.iter().map(|seed| seed.0.to_f64()).fold(0.0, f64::max);
    highest + flood.scale.greatest_step.to_f64() * steps as f64
}

/// Whether no key can be negative or overflow. The sweeps of a lattice check for neither.
fn keys_stay_in_range<K: Key>(flood: &LatticeFlood<K>, seeds: &[Seed<K>]) -> bool {
    seeds.iter().all(|seed| seed.0 >= K::default())
        && key_bound(flood, seeds, flood.graph.grid.len()) < flood.scale.top.to_f64()
}

/// Returns [`Flood::row_lengths`] for rows whose cells have these sides.
fn row_lengths<K: Key>(sides: &[[f64; 2]]) -> Vec<[K; 3]> {
    let lengths = |row: usize| {
        let (above, here) = (sides[row.saturating_sub(1)], sides[row]);
        let steps = [(above, [0, 1, 0]), (here, [0, 0, 1]), (above, [0, 1, 1])];
        steps.map(|(from, offset)| K::floor((length_between([from, here], offset) / 2.0).into()))
    };
    (0..sides.len()).map(lengths).collect()
}

fn sort<K: Key>(seeds: &mut [Seed<K>]) {
    seeds.sort_unstable_by_key(|&(key, _)| key.rank());
}

impl<K: FloodKey> Flood<'_, K> {
    pub(crate) fn run(&self, mut seeds: Vec<Seed<K>>) -> Result<Flooded<K>, StopReason> {
        seeds.retain(|&(key, _)| key <= self.cap);
        sort(&mut seeds);
        let may_sweep = self.tuning.allows_sweeps(&[self.grid.rows(), self.grid.cols()]);
        let swept = if may_sweep { K::sweep_tiles(self, &seeds)? } else { None };
        let has_swept = swept.is_some();
        let (mut keys, mut frontier) = match swept {
            Some(Swept { keys, frontier, may_be_capped }) if frontier.is_empty() => {
                return Ok(Flooded { keys, may_be_capped, kernels: "tile sweeps" });
            }
            Some(Swept { keys, mut frontier, .. }) => {
                // BFS overwrites every key that it has not reached, so it needs the late seeds too.
                let floor = frontier.iter().map(|seed| seed.0).fold(K::MAX, K::least);
                frontier.extend(seeds.into_iter().filter(|seed| seed.0 >= floor));
                (keys, frontier)
            }
            None => (filled(self.grid.len(), K::UNREACHED)?, seeds),
        };
        sort(&mut frontier);
        for &(key, index) in &frontier {
            keys[index as usize] = key.least(keys[index as usize]);
        }
        let kernels = if K::IS_WHOLE && self.has_unit_steps() {
            bfs::run(self, &mut keys, &frontier)?;
            if has_swept { "tile sweeps, then BFS" } else { "BFS" }
        } else {
            dial::run(self, &mut keys, &frontier)?;
            if has_swept { "tile sweeps, then Dial's algorithm" } else { "Dial's algorithm" }
        };
        Ok(Flooded { keys, may_be_capped: true, kernels })
    }
}

impl<K: FloodKey> LatticeFlood<'_, K> {
    pub(crate) fn run(&self, mut seeds: Vec<Seed<K>>) -> Result<Flooded<K>, StopReason> {
        let graph = self.graph;
        seeds.retain(|&(key, _)| key <= self.cap);
        if let Some(keys) = self.sweep_as_squares(&mut seeds)? {
            return Ok(Flooded { keys, may_be_capped: false, kernels: "tile sweeps" });
        }
        if let Some(keys) = K::search_sparse(self, &seeds)? {
            let kernels = "Dijkstra's algorithm on the free cells";
            return Ok(Flooded { keys, may_be_capped: false, kernels });
        }
        let suits_bricks =
            graph.is_cubic && graph.wraps == [false; 3] && self.tuning.allows_sweeps(&graph.shape);
        if suits_bricks && let Some(keys) = K::sweep_bricks(self, &seeds)? {
            return Ok(Flooded { keys, may_be_capped: false, kernels: "brick sweeps" });
        }
        let edges = &graph.edges[0];
        let suits_bfs = K::IS_WHOLE && edges.iter().all(|edge| edge.length == edges[0].length);
        match &Rates::new(&graph.grid.prices)? {
            Rates::Unit if suits_bfs => lattice::bfs::run(self, &seeds, None),
            Rates::Bytes(all) if suits_bfs => lattice::bfs::run(self, &seeds, Some(all)),
            rates => dijkstra::run(self, &seeds, rates),
        }
    }

    /// Runs the tile sweeps. Returns `None` if they do not apply or gave up.
    fn sweep_as_squares(&self, seeds: &mut [Seed<K>]) -> Attempt<Vec<K>> {
        let Self { graph, mut scale, cap, tuning, watch, .. } = *self;
        let [_, rows, cols] = graph.shape;
        let Some(steps) = graph.squares else { return Ok(None) };
        let suits_tiles = rows * cols <= MAX_SWEPT_CELLS && tuning.allows_sweeps(&[rows, cols]);
        if !suits_tiles || graph.climb.is_some() || !keys_stay_in_range(self, seeds) {
            return Ok(None);
        }
        let row_lengths = graph.row_sides.as_ref().map(|sides| row_lengths::<K>(sides));
        if let Some(lengths) = &row_lengths {
            let longest = lengths.iter().map(|row| 2.0 * row[2].to_f64()).fold(0.0, f64::max);
            let bound = longest * graph.grid.prices.most.to_f64() * graph.grid.len() as f64;
            if !graph.pays_mean() || graph.wraps[1] || bound >= scale.top.to_f64() {
                return Ok(None);
            }
        }
        let payer = if row_lengths.is_some() { Payer::Both } else { graph.payer };
        let has_seams = graph.wraps != [false; 3];
        let grid = if has_seams { graph.grid.unrolled(graph.wraps)? } else { graph.grid.clone() };
        if payer == Payer::Both {
            for length in [&mut scale.straight, &mut scale.across, &mut scale.diagonal] {
                *length = K::floor((length.to_f64() / 2.0).into());
            }
        }
        let flood = Flood {
            grid: &grid,
            steps,
            scale,
            rates: &Rates::new(&grid.prices)?,
            payer,
            row_lengths: row_lengths.as_deref(),
            seams: graph.wraps,
            hexes: graph.hexes,
            cap,
            // The sweeps' heuristic is not admissible across seams or with other step lengths.
            goals: if has_seams || graph.is_whole { &[] } else { self.goals },
            tuning,
            watch,
        };
        sort(seeds);
        let moved =
            |&(key, index): &Seed<K>| (key, grid.index(graph.grid.cell(index as usize)) as u32);
        let seeds: Vec<Seed<K>> = seeds.iter().map(moved).collect();
        let finished = K::sweep_tiles(&flood, &seeds)?.filter(|swept| swept.frontier.is_empty());
        let Some(Swept { mut keys, .. }) = finished else { return Ok(None) };
        if grid.cols() > cols {
            for row in 1..rows {
                keys.copy_within(row * grid.cols()..row * grid.cols() + cols, row * cols);
            }
        }
        keys.truncate(rows * cols);
        Ok(Some(keys))
    }
}
