//! From a question to a field: the part of the map to search, and the narrowest exact key.

use std::ops::Range;
use std::sync::Arc;

use super::{Field, Keyed, Keys, Links};
use crate::base::memory::reserved;
use crate::grid::cost::{Key, Rates, Scale};
use crate::grid::flood::{Flood, FloodKey, Flooded, LatticeFlood, Tuning};
use crate::grid::map::{Cell, Corners, Distance, Graph, Grid, Lattice, Moves, Payer, Steps, Table};
use crate::{Error, Watch};

/// A cell that a field is measured from or to. A plain [`Cell`] converts into one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Source {
    /// Where it is.
    pub cell: Cell,
    /// The distance that it starts at.
    pub head_start: Distance,
}

impl Source {
    /// A source that starts at `head_start` and not at 0.
    pub fn new(cell: Cell, head_start: impl Into<Distance>) -> Self {
        Self { cell, head_start: head_start.into() }
    }
}

impl From<Cell> for Source {
    fn from(cell: Cell) -> Self {
        Self::new(cell, 0)
    }
}

/// The options of a field, from [`Grid::field_from`] or [`Grid::field_to`].
#[derive(Clone, Debug)]
#[must_use]
pub struct FieldBuilder {
    pub(super) grid: Grid,
    pub(super) sources: Vec<Source>,
    pub(super) backward: bool,
    pub(super) steps: Steps,
    pub(super) lattice: Lattice,
    /// Whether head starts may be negative, as they may when each cell has one.
    pub(super) is_signed: bool,
    pub(super) within: Option<Distance>,
    /// The work may end once the nearest of these cells is settled.
    pub(super) goals: Vec<u32>,
    pub(super) watch: Option<Watch>,
    pub(crate) tuning: Tuning,
}

impl Grid {
    /// Asks for every cell's distance from the nearest of `sources`.
    pub fn field_from(&self, sources: impl IntoIterator<Item = impl Into<Source>>) -> FieldBuilder {
        FieldBuilder {
            grid: self.clone(),
            sources: sources.into_iter().map(Into::into).collect(),
            backward: false,
            steps: Steps::default(),
            lattice: Lattice::default(),
            is_signed: false,
            within: None,
            goals: Vec::new(),
            watch: None,
            tuning: Tuning::for_map(self),
        }
    }

    /// Asks for every cell's distance to the nearest of `targets`. This differs from
    /// [`field_from`](Self::field_from) where prices do, since a step pays for the cell it enters.
    pub fn field_to(&self, targets: impl IntoIterator<Item = impl Into<Source>>) -> FieldBuilder {
        FieldBuilder { backward: true, ..self.field_from(targets) }
    }

    /// Asks for the field in which each cell starts at a value of its own, row after row. That may
    /// be negative, or infinite for none. The free cells that have one become the sources.
    ///
    /// # Errors
    /// [`Error::Invalid`] if there is not one value for each cell, or one is NaN or minus infinity;
    /// [`Error::Stopped`] if there is no memory.
    pub fn field_with_starts(&self, starts: &[f64]) -> Result<FieldBuilder, Error> {
        if starts.len() != self.len() {
            let (count, cells) = (starts.len(), self.len());
            return Err(Error::Invalid(format!(
                "there are {count} starting values for {cells} cells"
            )));
        }
        if let Some(index) =
            starts.iter().position(|start| start.is_nan() || *start == f64::NEG_INFINITY)
        {
            let ([layer, row, col], start) = (self.voxel(self.cell(index)), starts[index]);
            let layer = self.layers().map_or(String::new(), |_| format!("{layer},"));
            return Err(Error::Invalid(format!(
                "the starting value of cell {layer}{row},{col} is {start}, and must be a number, or inf for none"
            )));
        }
        let mut sources = reserved(starts.iter().filter(|start| start.is_finite()).count())?;
        for (row, starts) in starts.chunks(self.cols()).enumerate() {
            let finite = starts.iter().enumerate().filter(|(_, start)| start.is_finite());
            let free = finite.filter(|&(col, _)| self.is_free((row, col)));
            sources.extend(free.map(|(col, &start)| Source::new((row, col), start + 0.0)));
        }
        Ok(FieldBuilder { sources, is_signed: true, ..self.field_from([(0, 0); 0]) })
    }
}

impl FieldBuilder {
    /// Sets the moves; the default is [`Moves::Four`].
    pub fn moves(mut self, moves: Moves) -> Self {
        self.steps.moves = moves;
        self.lattice.neighbourhood = Some(moves.into());
        self
    }

    /// Sets the rule for diagonal steps; the default is [`Corners::No`].
    pub fn cut_corners(mut self, corners: Corners) -> Self {
        self.steps.corners = corners;
        self.lattice.corners = corners;
        self
    }

    /// Sets the steps and their costs, in place of any moves and corner rule so far.
    pub fn lattice(self, lattice: &Lattice) -> Self {
        Self { steps: lattice.squares().unwrap_or_default(), lattice: lattice.clone(), ..self }
    }

    /// Leaves cells beyond `distance` unreached, and the map beyond them untouched.
    pub fn within(self, distance: impl Into<Distance>) -> Self {
        Self { within: Some(distance.into()), ..self }
    }

    /// Reports the cells reached to `watch`, and stops when it is interrupted.
    pub fn watch(self, watch: &Watch) -> Self {
        self.watched_by(Some(watch))
    }

    pub(crate) fn watched_by(self, watch: Option<&Watch>) -> Self {
        Self { watch: watch.cloned(), ..self }
    }

    /// Settles only the nearest of `goals`, and the cells that are nearer. Not for use with `within`.
    pub(crate) fn until(self, goals: &[Cell]) -> Self {
        // The kernels look at every goal for each layer, which pays only for a few.
        const FEW: usize = 16;
        let goals = if goals.len() <= FEW { goals } else { &[] };
        let goals = goals.iter().map(|&goal| self.grid.index(goal) as u32).collect();
        Self { goals, ..self }
    }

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
        if has_negatives || !self.grid.suits_steps(&self.lattice) {
            return self.compute_on_graph(has_fractions);
        }

        let (rows, cols) = self.reach();
        let origin = (rows.start, cols.start);
        let is_whole_map = rows.len() * cols.len() == self.grid.len();
        let part = if is_whole_map { self.grid.clone() } else { self.grid.cut(rows, cols)? };
        let keys = if !has_fractions && let Some(keyed) = self.fill(&part, origin)? {
            Keys::Narrow(keyed)
        } else if !has_fractions && let Some(keyed) = self.fill(&part, origin)? {
            Keys::Wide(keyed)
        } else if has_fractions || self.steps.moves == Moves::Octile {
            Keys::Real(self.fill(&part, origin)?.ok_or(Error::Overflow)?)
        } else {
            return Err(Error::Overflow);
        };
        Ok(Field::new(self, part, origin, keys, Links::Squares))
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
        let part = self.grid.clone();
        Ok(Field::new(self, part, (0, 0), keys, Links::Graph(Arc::new([outward, inward]))))
    }

    /// `None` if some distance is more than `K` holds.
    fn fill_on_graph<K: FloodKey>(&self, graph: &Graph) -> Result<Option<Keyed<K>>, Error> {
        let Some(scale) = Scale::<K>::of_graph(graph) else { return Ok(None) };
        let cutoff = self.within.and_then(|within| cutoff(&scale, within));
        let mut seeds = reserved(self.sources.len())?;
        for source in &self.sources {
            match K::scaled(source.head_start, 1.into()) {
                Some(key) if key <= scale.top => {
                    seeds.push((key, self.grid.index(source.cell) as u32))
                }
                _ if cutoff.is_some() => {}
                _ => return Ok(None),
            }
        }
        let flood = LatticeFlood {
            graph,
            scale,
            cap: cutoff.unwrap_or(scale.top),
            goals: &self.goals,
            tuning: self.tuning,
            watch: self.watch.as_ref(),
        };
        let Flooded { keys, may_near_cap, kernels } = flood.run(seeds)?;
        let is_cut_short = may_near_cap
            && cutoff.is_none()
            && self.goals.iter().all(|&goal| keys[goal as usize] == K::UNREACHED);
        Ok((!is_cut_short).then_some(Keyed { keys, scale, kernels }))
    }

    /// The rows and columns that can hold a reached cell, if that is worth a copy; else all.
    fn reach(&self) -> (Range<usize>, Range<usize>) {
        let (rows, cols) = (self.grid.rows(), self.grid.cols());
        let Some(within) = self.within else { return (0..rows, 0..cols) };
        // Adding a price to a float may round it away, so there the bound may not hold.
        let least = self.grid.prices.least.to_f64();
        let steps =
            if within.to_f64() / least < 1e9 { within.to_f64() / least * 1.001 } else { 2e9 };
        let span = |len: usize, coordinate: fn(Cell) -> usize| {
            let all = || self.sources.iter().map(|source| coordinate(source.cell));
            let low = all().min().unwrap_or(0);
            let high = all().max().unwrap_or(0);
            low.saturating_sub(steps as usize + 1)..len.min(high + steps as usize + 2)
        };
        let down = span(rows, |cell| cell.0);
        let across = span(cols, |cell| cell.1);
        if down.len() * across.len() * 2 < rows * cols {
            (down, across)
        } else {
            (0..rows, 0..cols)
        }
    }

    /// `None` if some distance is more than `K` holds exactly.
    fn fill<K: FloodKey>(&self, part: &Grid, origin: Cell) -> Result<Option<Keyed<K>>, Error> {
        let Some(scale) = Scale::<K>::new(&part.prices, self.steps.moves) else { return Ok(None) };
        let cutoff = self.within.and_then(|within| cutoff(&scale, within));
        // A source that starts too high to hold matters only if nothing else reaches its cell.
        let mut seeds = Vec::new();
        let mut late = Vec::new();
        for source in &self.sources {
            let index = part.index((source.cell.0 - origin.0, source.cell.1 - origin.1));
            match scale.key(source.head_start) {
                Some(key) => seeds.push((key, index as u32)),
                None => late.push(index),
            }
        }
        let flood = Flood {
            grid: part,
            steps: self.steps,
            scale,
            rates: &Rates::new(&part.prices)?,
            payer: match part.prices.table {
                Table::Unit => Payer::Entered,
                _ if self.backward => Payer::Left,
                _ => Payer::Entered,
            },
            seams: [false; 3],
            hexes: None,
            cap: cutoff.unwrap_or(scale.top),
            goals: &self.goals,
            tuning: self.tuning,
            watch: self.watch.as_ref(),
        };
        let highest_seed = seeds.iter().map(|seed| seed.0.rank()).max().unwrap_or(0);
        let Flooded { mut keys, may_near_cap, kernels } = flood.run(seeds)?;
        if cutoff.is_none()
            && self.goals.iter().all(|&goal| keys[goal as usize] == K::UNREACHED)
            && (late.iter().any(|&index| keys[index] == K::UNREACHED)
                || (may_near_cap && was_cut_short(&flood, &keys, K::from_rank(highest_seed))))
        {
            return Ok(None);
        }
        if scale.is_octile
            && let (Some(within), Some(cutoff)) = (self.within, cutoff)
        {
            let doubtful = K::floor(Distance::Real(cutoff.plain().to_f64() * (1.0 - 1e-9) - 4.0));
            for key in keys.iter_mut().filter(|key| **key >= doubtful && **key <= cutoff) {
                if key.octile() > within.to_f64() {
                    *key = K::UNREACHED;
                }
            }
        }
        Ok(Some(Keyed { keys, scale, kernels }))
    }
}

/// The last key within a distance, unless that is past the exact ones. An octile key is not in
/// proportion to its length, so there it is a little generous.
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
    let [top, step, seed] =
        [scale.top, scale.greatest_step, highest_seed].map(|k| k.plain().to_f64());
    if seed + step * (keys.len() as f64) < top / 2.0 {
        return false;
    }
    let near_top = K::floor(Distance::Real((top * (1.0 - 1e-9) - step).max(0.0)));
    let is_high = |key: K| (key >= near_top) & (key <= scale.top);
    let borders_unreached = |index: usize| {
        let step = |&direction| grid.step(grid.cell(index), direction, flood.steps);
        let mut neighbours = flood.steps.directions().iter().filter_map(step);
        neighbours.any(|cell| keys[grid.index(cell)] == K::UNREACHED)
    };
    keys.iter().fold(false, |any, &key| any | is_high(key))
        && (0..keys.len()).any(|index| is_high(keys[index]) && borders_unreached(index))
}
