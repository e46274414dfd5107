//! A lattice laid over a map: each cell's neighbours, and the cost of the step to each.

use std::sync::Arc;

use super::edges::{self, Edge, Offset, around, around_bit};
use super::{
    Cell, Climb, Corners, Distance, Grid, HexLayout, Lattice, Moves, Neighbourhood, Pay, Steps,
    Table,
};
use crate::base::Error;

/// A layer, a row and a column. A flat map has one layer.
pub(crate) type Voxel = [usize; 3];

/// Which cell's price a step of a flood pays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Payer {
    Entered,
    /// The flood runs against the direction of travel.
    Left,
    Both,
}

/// The steps that a flood follows: with the direction of travel, or against it.
#[derive(Clone, Debug)]
pub(crate) struct Graph {
    pub(crate) grid: Grid,
    pub(crate) shape: Voxel,
    pub(crate) wraps: [bool; 3],
    /// The steps, by the parity of the staggered index. In the reversed graph, the edge with the
    /// same index leads back.
    pub(crate) edges: [Vec<Edge>; 2],
    pub(crate) staggered_axis: Option<usize>,
    pub(crate) payer: Payer,
    pub(crate) climb: Option<Climb>,
    /// The height and width of each row's cells. With these, an edge's length is a lower bound.
    pub(crate) row_sides: Option<Arc<Vec<[f64; 2]>>>,
    pub(crate) is_reversed: bool,
    /// Whether every cost is a whole number.
    pub(crate) is_whole: bool,
    /// The steps, if they are those of a flat map of squares, or a subset of them as on hexes.
    pub(crate) squares: Option<Steps>,
    pub(crate) hexes: Option<HexLayout>,
    /// Whether the steps are a volume's 6 or 26, and no corner forbids one.
    pub(crate) is_cubic: bool,
    pub(crate) free_cells: usize,
    /// Whether a corner rule can forbid a step.
    has_corners: bool,
    /// The longest step along each axis, and how many indices lie that far from both ends.
    reach: Voxel,
    inner: Voxel,
    by_cols: Divisor,
    by_rows: Divisor,
}

impl Graph {
    pub(crate) fn new(grid: &Grid, lattice: &Lattice, is_reversed: bool) -> Result<Self, Error> {
        use Neighbourhood::{Six, Square, TwentySix};
        let shape = grid.shape();
        let is_volume = grid.layers().is_some();
        check_row_sides(grid, lattice)?;
        let list = |parity| edges::list(lattice, shape, is_volume, parity, is_reversed);
        let edges = [list(0)?, list(1)?];
        check_seam(grid, lattice)?;
        check_climb(grid, lattice)?;
        let all = || edges.iter().flatten();
        let reach = [0, 1, 2].map(|axis| {
            all().map(|edge| edge.offset[axis].unsigned_abs() as usize).max().unwrap_or(0)
        });
        let free_cells = grid.free_cells();
        let has_corners = all().any(|edge| edge.beside != 0) && free_cells < grid.len();
        let is_6_or_26 = matches!(lattice.neighbourhood, None | Some(Six | TwentySix | Square(_)));
        let is_whole = |amount: Distance| matches!(amount, Distance::Whole(_));
        Ok(Self {
            grid: grid.clone(),
            shape,
            wraps: lattice.wrap.axes(),
            staggered_axis: lattice.hex_layout().and_then(|layout| layout.staggered_axis()),
            payer: match lattice.pay {
                _ if matches!(grid.prices.table, Table::Unit) => Payer::Entered,
                Pay::Mean => Payer::Both,
                Pay::Enter if is_reversed => Payer::Left,
                Pay::Enter => Payer::Entered,
            },
            climb: lattice.climb.clone(),
            row_sides: lattice.row_sides.clone(),
            is_reversed,
            is_whole: lattice.pay == Pay::Enter
                && is_whole(grid.prices.most)
                && all().all(|edge| is_whole(edge.length)),
            squares: match lattice.hex_layout() {
                Some(_) => Some(Steps { moves: Moves::Eight, corners: Corners::Both }),
                None => lattice.squares().filter(|_| !is_volume),
            },
            hexes: lattice.hex_layout(),
            is_cubic: is_volume && !has_corners && is_6_or_26,
            free_cells,
            has_corners,
            inner: [0, 1, 2].map(|axis| shape[axis].saturating_sub(2 * reach[axis])),
            reach,
            by_cols: Divisor::new(shape[2]),
            by_rows: Divisor::new(shape[1]),
            edges,
        })
    }

    #[inline(always)]
    pub(crate) fn cell(&self, index: usize) -> Cell {
        self.by_cols.divide(index)
    }

    #[inline(always)]
    pub(crate) fn voxel(&self, index: usize) -> Voxel {
        let (line, col) = self.by_cols.divide(index);
        let (layer, row) = self.by_rows.divide(line);
        [layer, row, col]
    }

    #[inline(always)]
    pub(crate) fn index(&self, [layer, row, col]: Voxel) -> usize {
        (layer * self.shape[1] + row) * self.shape[2] + col
    }

    #[inline(always)]
    pub(crate) fn is_free(&self, [layer, row, col]: Voxel) -> bool {
        self.grid.bits.get(self.grid.bits.place((layer * self.shape[1] + row, col)))
    }

    /// Whether no step from `voxel` meets an edge of the map.
    #[inline(always)]
    pub(crate) fn is_inner(&self, voxel: Voxel) -> bool {
        let is_inner = |axis: usize| voxel[axis].wrapping_sub(self.reach[axis]) < self.inner[axis];
        is_inner(0) & is_inner(1) & is_inner(2)
    }

    /// Which list of [`edges`](Self::edges) a cell has.
    #[inline(always)]
    pub(crate) fn parity(&self, voxel: Voxel) -> usize {
        match self.staggered_axis {
            None => 0,
            Some(1) => voxel[1] & 1,
            Some(_) => voxel[2] & 1,
        }
    }

    /// Returns where `offset` leads, or `None` if that is off the map.
    #[inline(always)]
    pub(crate) fn shifted(&self, voxel: Voxel, offset: Offset) -> Option<Voxel> {
        let along = |axis: usize| {
            let (index, len) = (voxel[axis] as i64 + i64::from(offset[axis]), self.shape[axis]);
            if (index as usize) < len {
                Some(index as usize)
            } else {
                self.wraps[axis].then(|| index.rem_euclid(len as i64) as usize)
            }
        };
        Some([along(0)?, along(1)?, along(2)?])
    }

    /// The walls next to `voxel` that may forbid a diagonal step, for [`Edge::clears`].
    #[inline(always)]
    pub(crate) fn walls_around(&self, voxel: Voxel, is_inner: bool) -> u32 {
        if !self.has_corners {
            return 0;
        }
        if !is_inner || self.reach[1] == 0 || self.reach[2] == 0 {
            return self.walls_around_border(voxel);
        }
        let bits = &*self.grid.bits;
        let corner = bits.place((voxel[0] * self.shape[1] + voxel[1] - 1, voxel[2] - 1));
        let square = |corner: usize| {
            let line = |row: usize| (!bits.window(corner + row * bits.width()) & 7) << (3 * row);
            (line(0) | line(1) | line(2)) as u32
        };
        let layer = self.shape[1] * bits.width();
        match self.reach[0] {
            0 => square(corner) << 9,
            _ => square(corner - layer) | square(corner) << 9 | square(corner + layer) << 18,
        }
    }

    #[inline(never)]
    fn walls_around_border(&self, voxel: Voxel) -> u32 {
        let is_wall =
            |&offset: &Offset| self.shifted(voxel, offset).is_some_and(|it| !self.is_free(it));
        around().filter(is_wall).map(around_bit).sum()
    }

    /// Visits each step from the cell at `from` that stays on the map and clears the corners, with
    /// its index in the list and the index of the cell that it lands on, which may be a wall.
    #[inline(always)]
    pub(crate) fn each_landing(&self, from: usize, mut visit: impl FnMut(usize, &Edge, usize)) {
        let voxel = self.voxel(from);
        let is_inner = self.is_inner(voxel);
        let walls = self.walls_around(voxel, is_inner);
        for (number, edge) in self.edges[self.parity(voxel)].iter().enumerate() {
            if !edge.clears(walls) {
                continue;
            }
            // With a single call, `visit` is always inlined.
            let mut to = from.wrapping_add(edge.delta);
            if !is_inner {
                let Some(landing) = self.shifted(voxel, edge.offset) else { continue };
                to = self.index(landing);
            }
            visit(number, edge, to);
        }
    }

    /// The cost of a step between two free cells. A whole cost saturates.
    #[inline]
    pub(crate) fn cost(&self, from: usize, edge: &Edge, to: usize) -> Distance {
        let prices = &self.grid.prices;
        let paid = prices.get(if self.payer == Payer::Left { from } else { to });
        if self.is_whole
            && let (Distance::Whole(price), Distance::Whole(length)) = (paid, edge.length)
        {
            return Distance::Whole(price.saturating_mul(length));
        }
        let length = self.length(from, edge, to);
        let ends = || prices.get(from).to_f64() + paid.to_f64();
        let cost = match (self.payer, edge.crosses) {
            (Payer::Both, true) => (ends() + self.crossed_prices(from, edge)) * (length / 4.0),
            (Payer::Both, false) => ends() * (length / 2.0),
            (_, true) => (paid.to_f64() + self.crossed_prices(from, edge)) / 3.0 * length,
            (_, false) => paid.to_f64() * length,
        };
        let Some(climb) = &self.climb else { return Distance::Real(cost) };
        let rise = climb.heights[to] - climb.heights[from];
        Distance::Real(cost + climb.cost(if self.is_reversed { -rise } else { rise }, length))
    }

    #[inline]
    fn length(&self, from: usize, edge: &Edge, to: usize) -> f64 {
        let Some(sides) = &self.row_sides else { return edge.length.to_f64() };
        length_between([from, to].map(|index| sides[self.cell(index).0]), edge.offset)
    }

    /// Whether each step pays the mean price of its two cells.
    pub(crate) fn pays_mean(&self) -> bool {
        self.payer == Payer::Both || matches!(self.grid.prices.table, Table::Unit)
    }

    /// Whether a step's cost depends on slopes or on its row, as well as on prices.
    pub(crate) fn is_uneven(&self) -> bool {
        self.climb.is_some() || self.row_sides.is_some()
    }

    fn crossed_prices(&self, from: usize, edge: &Edge) -> f64 {
        let voxel = self.voxel(from);
        let crossed = [edge.offset.map(|change| change / 2), edge.offset.map(i32::signum)];
        let cells = crossed.into_iter().filter_map(|offset| self.shifted(voxel, offset));
        cells.map(|cell| self.grid.prices.get(self.index(cell)).to_f64()).sum()
    }

    /// No step costs less than this for each unit of its length.
    pub(crate) fn least_rate(&self) -> f64 {
        self.grid.prices.least.to_f64() + self.climb.as_ref().map_or(0.0, Climb::least_rate)
    }

    /// How far apart two cells are along each axis, the short way round.
    #[inline]
    pub(crate) fn gaps(&self, one: Voxel, other: Voxel) -> Voxel {
        [0, 1, 2].map(|axis| {
            let gap = one[axis].abs_diff(other[axis]);
            if self.wraps[axis] { gap.min(self.shape[axis] - gap) } else { gap }
        })
    }
}

/// The length of a step between two rows whose cells have these heights and widths.
#[inline]
pub(crate) fn length_between([start, end]: [[f64; 2]; 2], offset: Offset) -> f64 {
    let along = |axis: usize| f64::from(offset[axis + 1]) * (start[axis] + end[axis]) / 2.0;
    (along(0).powi(2) + along(1).powi(2)).sqrt()
}

/// Offset hexes can wrap only if the seam joins a shifted line to an unshifted one.
pub(super) fn check_seam(grid: &Grid, lattice: &Lattice) -> Result<(), Error> {
    let staggered_axis = lattice.hex_layout().and_then(HexLayout::staggered_axis);
    let Some(axis) = staggered_axis else { return Ok(()) };
    let count = grid.shape()[axis];
    if !lattice.wrap.axes()[axis] || count.is_multiple_of(2) {
        return Ok(());
    }
    let lines = if axis == 1 { "rows" } else { "columns" };
    Err(Error::Invalid(format!(
        "hexes in this layout wrap only over an even count of {lines}, and the map has {count}"
    )))
}

fn check_row_sides(grid: &Grid, lattice: &Lattice) -> Result<(), Error> {
    let Some(sides) = &lattice.row_sides else { return Ok(()) };
    let is_size = |side: &f64| (1e-100..=1e100).contains(side);
    let why = if grid.layers().is_some() || lattice.hex_layout().is_some() {
        "a spacing for each row is for flat maps of squares"
    } else if sides.len() != grid.rows() || !sides.as_flattened().iter().all(is_size) {
        "each row needs a height and a width, from 1e-100 to 1e100"
    } else {
        return Ok(());
    };
    Err(Error::Invalid(why.into()))
}

fn check_climb(grid: &Grid, lattice: &Lattice) -> Result<(), Error> {
    let Some(climb) = &lattice.climb else { return Ok(()) };
    let Climb { ref heights, flat, uphill, downhill, steep } = *climb;
    let is_known =
        |(index, height): (usize, &f64)| height.abs() <= 1e100 || !grid.is_free(grid.cell(index));
    let why = if grid.layers().is_some() {
        "heights are for flat maps, and this one is a volume"
    } else if lattice.spacing.is_none() {
        "heights need a spacing, so that slopes can be computed"
    } else if heights.len() != grid.len() || !heights.iter().enumerate().all(is_known) {
        "there must be one height for each cell, and it must be finite if the cell is free"
    } else if ![flat, uphill, downhill, steep].iter().all(|factor| factor.abs() <= 1e100) {
        "the walking factors must be finite"
    } else if flat < 0.0 || uphill < 0.0 || downhill < 0.0 || climb.least_rate() < 0.0 {
        "these walking factors could make a step's cost negative: A, B, C and A + C·S must be 0 or more"
    } else {
        return Ok(());
    };
    Err(Error::Invalid(why.into()))
}

/// Division by multiplication, which is exact for numbers under 2³¹.
#[derive(Clone, Copy, Debug)]
struct Divisor {
    divisor: usize,
    reciprocal: u64,
}

impl Divisor {
    fn new(divisor: usize) -> Self {
        Self { divisor, reciprocal: (1 << 63) / divisor as u64 + 1 }
    }

    #[inline(always)]
    fn divide(self, number: usize) -> (usize, usize) {
        let quotient =
            ((u128::from(self.reciprocal) * u128::from(2 * number as u64)) >> 64) as usize;
        (quotient, number - quotient * self.divisor)
    }
}
