//! Computing a field: choosing the part of the map to search, and the narrowest exact key.

use std::ops::Range;
use std::sync::Arc;

use super::{Field, FieldBuilder, Keyed, Keys, Topology};
use crate::base::{Error, reserved};
use crate::grid::cost::{Key, Rates, Scale};
use crate::grid::flood::{Flood, FloodKey, Flooded, LatticeFlood};
use crate::grid::map::{Cell, Distance, Graph, Grid, Moves, Payer, Steps, Table};

/// A bound on keys that is computed in floats is loosened by this fraction, to cover rounding.
const MARGIN: f64 = 1e-9;
/// Over fewer steps than this, rounding makes a path cheaper by less than [`STEP_MARGIN`].
const MAX_BOUNDED_STEPS: f64 = 1e9;
const STEP_MARGIN: f64 = 1.001;

/// The keys of a field, or `None` if some distance does not fit in `K` exactly.
type Attempt<K> = Result<Option<Keyed<K>>, Error>;

impl FieldBuilder {
    /// Computes the field. Time and memory are linear in the cells, unless prices spread over a
    /// factor of thousands, which may add a logarithm. Past four million cells, the threads of the
    /// current rayon pool share the work, with the same distances.
    ///
    /// # Errors
    /// [`Error::Outside`] or [`Error::OnWall`] for a source; [`Error::Invalid`] for no sources, a
    /// negative head start or `within`, or a lattice that does not fit the map;
    /// [`Error::Overflow`] if a whole distance passes 2⁶³ − 1 or
    /// a real one `f64::MAX`; [`Error::Stopped`] if interrupted or out of memory.
    pub fn compute(mut self) -> Result<Field, Error> {
        if self.sources.is_empty() {
            return Err(Error::Invalid("a field needs at least one source".into()));
        }
        for source in &mut self.sources {
            self.grid.check(source.cell)?;
            source.head_start = match self.is_signed {
                true => source.head_start.simplified(),
                false => source.head_start.checked("a head start")?,
            };
        }
        self.within = self.within.map(|within| within.checked("`within`")).transpose()?;
        let is_real = |distance| matches!(distance, Distance::Real(_));
        let has_fractions = is_real(self.grid.prices.most)
            || self.sources.iter().any(|source| is_real(source.head_start));
        let has_negatives = self.sources.iter().any(|source| source.head_start.to_f64() < 0.0);
        match self.lattice.squares() {
            Some(steps) if !has_negatives && self.grid.suits_steps(&self.lattice) => {
                self.compute_on_squares(steps, has_fractions)
            }
            _ => self.compute_on_graph(has_fractions),
        }
    }

    fn compute_on_squares(self, steps: Steps, has_fractions: bool) -> Result<Field, Error> {
        let (rows, cols) = self.bounding_box();
        let origin = (rows.start, cols.start);
        let is_whole_map = rows.len() * cols.len() == self.grid.len();
        let part = if is_whole_map { self.grid.clone() } else { self.grid.cut(rows, cols)? };
        let keys = if !has_fractions && let Some(keyed) = self.fill(&part, origin, steps)? {
            Keys::Narrow(keyed)
        } else if !has_fractions && let Some(keyed) = self.fill(&part, origin, steps)? {
            Keys::Wide(keyed)
        } else if has_fractions || steps.moves == Moves::Octile {
            Keys::Real(self.fill(&part, origin, steps)?.ok_or(Error::Overflow)?)
        } else {
            return Err(Error::Overflow);
        };
        let topology = Topology::Squares(steps);
        Ok(Field { question: self, part, origin, keys, topology, cache: Default::default() })
    }

    fn compute_on_graph(self, has_fractions: bool) -> Result<Field, Error> {
        let outward = Graph::new(&self.grid, &self.lattice, self.backward)?;
        let keys = if has_fractions || !outward.is_whole {
            Keys::Real(self.fill_on_graph(&outward)?.ok_or(Error::Overflow)?)
        } else if let Some(keyed) = self.fill_on_graph(&outward)? {
            Keys::Narrow(keyed)
        } else {
            Keys::Wide(self.fill_on_graph(&outward)?.ok_or(Error::Overflow)?)
        };
        let inward = Graph::new(&self.grid, &self.lattice, !self.backward)?;
        let (part, topology) = (self.grid.clone(), Topology::Graph(Arc::new([outward, inward])));
        Ok(Field {
            question: self,
            part,
            origin: (0, 0),
            keys,
            topology,
            cache: Default::default(),
        })
    }

    fn fill_on_graph<K: FloodKey>(&self, graph: &Graph) -> Attempt<K> {
        let Some(scale) = Scale::<K>::of_graph(graph) else { return Ok(None) };
        let cutoff = self.within.and_then(|within| cutoff(&scale, within));
        let mut seeds = reserved(self.sources.len())?;
        for source in &self.sources {
            let index = self.grid.index(source.cell) as u32;
            match K::scaled(source.head_start, 1.into()) {
                Some(key) if key <= scale.top => seeds.push((key, index)),
                _ if cutoff.is_some() => {}
                _ => return Ok(None),
            }
        }
        let (cap, goals, watch) = (cutoff.unwrap_or(scale.top), &self.goals, self.watch.as_ref());
        let flood = LatticeFlood { graph, scale, cap, goals, tuning: self.tuning, watch };
        let Flooded { keys, may_be_capped, kernels } = flood.run(seeds)?;
        let has_goal = goals.iter().any(|&goal| keys[goal as usize] != K::UNREACHED);
        let is_cut_short = may_be_capped && cutoff.is_none() && !has_goal;
        Ok((!is_cut_short).then_some(Keyed { keys, scale, kernels }))
    }

    /// The rows and columns that can hold a reached cell, or all of them if a copy would not pay.
    fn bounding_box(&self) -> (Range<usize>, Range<usize>) {
        let (rows, cols) = (self.grid.rows(), self.grid.cols());
        let Some(within) = self.within else { return (0..rows, 0..cols) };
        let steps = within.to_f64() / self.grid.prices.least.to_f64();
        if steps >= MAX_BOUNDED_STEPS {
            return (0..rows, 0..cols);
        }
        let steps = steps * STEP_MARGIN;
        let span = |len: usize, coordinate: fn(Cell) -> usize| {
            let all = || self.sources.iter().map(|source| coordinate(source.cell));
            let (low, high) = (all().min().unwrap_or(0), all().max().unwrap_or(0));
            low.saturating_sub(steps as usize + 1)..len.min(high + steps as usize + 2)
        };
        let (down, across) = (span(rows, |cell| cell.0), span(cols, |cell| cell.1));
        let is_small = down.len() * across.len() * 2 < rows * cols;
        if is_small { (down, across) } else { (0..rows, 0..cols) }
    }

    fn fill<K: FloodKey>(&self, part: &Grid, origin: Cell, steps: Steps) -> Attempt<K> {
        let Some(scale) = Scale::<K>::new(&part.prices, steps.moves) else { return Ok(None) };
        let cutoff = self.within.and_then(|within| cutoff(&scale, within));
        // A head start that does not fit in `K` matters only if nothing else reaches its cell.
        let mut seeds = Vec::new();
        let mut late = Vec::new();
        for source in &self.sources {
            let index = part.index((source.cell.0 - origin.0, source.cell.1 - origin.1));
            match scale.key(source.head_start) {
                Some(key) => seeds.push((key, index as u32)),
                None => late.push(index),
            }
        }
        let has_prices = !matches!(part.prices.table, Table::Unit);
        let flood = Flood {
            grid: part,
            steps,
            scale,
            rates: &Rates::new(&part.prices)?,
            payer: if self.backward && has_prices { Payer::Left } else { Payer::Entered },
            row_lengths: None,
            seams: [false; 3],
            hexes: None,
            cap: cutoff.unwrap_or(scale.top),
            goals: &self.goals,
            tuning: self.tuning,
            watch: self.watch.as_ref(),
        };
        let highest_seed = seeds.iter().map(|seed| seed.0.rank()).max().unwrap_or(0);
        let Flooded { mut keys, may_be_capped, kernels } = flood.run(seeds)?;
        if cutoff.is_none()
            && self.goals.iter().all(|&goal| keys[goal as usize] == K::UNREACHED)
            && (late.iter().any(|&index| keys[index] == K::UNREACHED)
                || (may_be_capped && was_cut_short(&flood, &keys, K::from_rank(highest_seed))))
        {
            return Ok(None);
        }
        if scale.is_octile
            && let (Some(within), Some(cutoff)) = (self.within, cutoff)
        {
            // The cutoff was generous, so the keys just below it are checked by their lengths.
            let doubtful = K::floor(Distance::Real(cutoff.to_f64() * (1.0 - MARGIN) - 4.0));
            for key in keys.iter_mut().filter(|key| **key >= doubtful && **key <= cutoff) {
                if key.octile() > within.to_f64() {
                    *key = K::UNREACHED;
                }
            }
        }
        Ok(Some(Keyed { keys, scale, kernels }))
    }
}

/// Returns the greatest key within a distance, or `None` if that is beyond the exact keys. An
/// octile key is not quite proportional to its length, so an octile cutoff is slightly too high.
fn cutoff<K: Key>(scale: &Scale<K>, within: Distance) -> Option<K> {
    let key = match scale.straight.plain() {
        Distance::Whole(straight) if scale.is_octile => {
            K::floor(Distance::Real(within.to_f64() * straight as f64 * (1.0 + 1e-12) + 2.0))
        }
        _ => K::floor(within),
    };
    (key < scale.top).then_some(key)
}

/// Whether the flood stopped at the greatest key with cells still to reach.
fn was_cut_short<K: Key>(flood: &Flood<K>, keys: &[K], highest_seed: K) -> bool {
    let Flood { grid, scale, .. } = *flood;
    let [top, step, seed] = [scale.top, scale.greatest_step, highest_seed].map(K::to_f64);
    if seed + step * (keys.len() as f64) < top / 2.0 {
        return false;
    }
    let near_top = K::floor(Distance::Real((top * (1.0 - MARGIN) - step).max(0.0)));
    let is_high = |key: K| (key >= near_top) & (key <= scale.top);
    let borders_unreached = |index: usize| {
        let step = |&direction| grid.step(grid.cell(index), direction, flood.steps);
        let mut neighbours = flood.steps.directions().iter().filter_map(step);
        neighbours.any(|cell| keys[grid.index(cell)] == K::UNREACHED)
    };
    keys.iter().fold(false, |any, &key| any | is_high(key))
        && (0..keys.len()).any(|index| is_high(keys[index]) && borders_unreached(index))
}
