//! ALT landmarks (Goldberg and Harrelson, 2005): a heuristic from distances to far-flung cells.
//!
//! Two cells are at least as far apart as their distances to any landmark differ. Placing them takes
//! a field each, and a cell's distances fill one cache line. Plain twin: the search without them.

use crate::Watch;
use crate::base::memory::{prefetch, reserved};
use crate::grid::cost::Key;
use crate::grid::map::{Cell, Components, Grid, Moves, Steps};

const COUNT: usize = 12;

/// A cell's keys at unit prices, which are -1 outside the largest component. Four more numbers say how
/// far it is along slanted axes: the most that those differ by is the way across an empty map.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Bearings([i32; COUNT + 4]);

impl Bearings {
    fn new(moves: Moves, (row, col): Cell, key: impl Fn(usize) -> i32) -> Self {
        let (along, aside) = match moves {
            Moves::Four => (1, 1),
            Moves::Eight => (1, 0),
            Moves::Octile => (u32::OCTILE.0.into(), i64::from(u32::OCTILE.1 - u32::OCTILE.0)),
        };
        let axes = [(along, aside), (along, -aside), (aside, along), (-aside, along)];
        // These may wrap, since only their differences count.
        let axes = axes.map(|(down, right)| (down * row as i64 + right * col as i64) as i32);
        Self(std::array::from_fn(|at| if at < COUNT { key(at) } else { axes[at - COUNT] }))
    }

    /// No way between two covered cells has a lower key than this.
    #[inline(always)]
    pub(super) fn gap(&self, other: &Self) -> u32 {
        let pairs = self.0.iter().zip(&other.0);
        pairs.fold(0, |most, (one, other)| most.max(one.wrapping_sub(*other).abs())) as u32
    }
}

/// Measures fields for landmarks.
pub(super) struct Surveyor<'a> {
    pub(super) grid: &'a Grid,
    pub(super) steps: Steps,
    pub(super) components: &'a Components,
    pub(super) watch: Option<&'a Watch>,
}

impl Surveyor<'_> {
    fn keys_from(&self, index: usize) -> Option<Vec<i32>> {
        let question = self
            .grid
            .without_prices()
            .field_from([self.grid.cell(index)])
            .moves(self.steps.moves)
            .cut_corners(self.steps.corners)
            .watched_by(self.watch);
        Some(bytemuck::cast_vec(question.compute().ok()?.into_narrow_keys()?))
    }

    /// The keys from some cell of the largest component, unless ways there may be too long for
    /// landmarks. None is longer than two from that cell.
    pub(super) fn first_keys(&self) -> Option<Vec<i32>> {
        let keys = self.keys_from(self.grid.index(self.components.largest(&self.grid.bits)?))?;
        let longest = 2 * keys.iter().copied().max()? as u32;
        (self.steps.moves != Moves::Octile || longest <= u32::OCTILE.2).then_some(keys)
    }

    /// Puts each landmark on one of `sites`, or on any cell, far from those before it.
    /// `None` if memory is short, if ways are too long, or if the watch is interrupted.
    pub(super) fn place(&self, sites: Option<&[u32]>) -> Option<Landmarks> {
        let at_sites = |keys: Vec<i32>| match sites {
            Some(sites) => sites.iter().map(|&index| keys[index as usize]).collect(),
            None => keys,
        };
        let index = |site: usize| sites.map_or(site, |sites| sites[site] as usize);
        // A product of distances is greatest at the rim, where a landmark bounds most ways.
        let first = at_sites(self.first_keys()?);
        let mut products: Vec<f64> = first.into_iter().map(|key| f64::from(key + 1)).collect();
        let mut fields: Vec<Vec<i32>> = Vec::new();
        for _ in 0..COUNT {
            let most = products.iter().fold(0.0, |most, &it| if it > most { it } else { most });
            let site = products.iter().position(|&product| product == most && most > 0.0)?;
            let keys = at_sites(self.keys_from(index(site))?);
            for (product, &key) in products.iter_mut().zip(&keys) {
                *product = if fields.is_empty() { 1.0 } else { *product } * f64::from(key + 1);
            }
            fields.push(keys);
        }
        let mut all = reserved(products.len()).ok()?;
        let moves = self.steps.moves;
        all.extend((0..products.len()).map(|site| {
            Bearings::new(moves, self.grid.cell(index(site)), |mark| fields[mark][site])
        }));
        Some(Landmarks { all, moves })
    }
}

pub(super) struct Landmarks {
    /// One for each site.
    all: Vec<Bearings>,
    moves: Moves,
}

impl Landmarks {
    pub(super) fn cover(&self, site: usize) -> bool {
        self.all[site].0[0] >= 0
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, site: usize) {
        prefetch(&self.all[site]);
    }

    #[inline(always)]
    pub(super) fn bearings(&self, site: usize) -> &Bearings {
        &self.all[site]
    }

    /// The bearings of a cell from which every way to a landmark leads through one of `gates`: sites, each
    /// with its key from that cell. Inlined, they would be kept in scalars, and so would `gap`.
    #[inline(never)]
    pub(super) fn bearings_beyond(&self, cell: Cell, gates: &[(u32, u32)]) -> Bearings {
        Bearings::new(self.moves, cell, |mark| {
            let through = |&(site, key): &(u32, u32)| {
                self.all[site as usize].0[mark].saturating_add_unsigned(key)
            };
            gates.iter().map(through).min().unwrap_or(0)
        })
    }
}
