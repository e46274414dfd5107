//! A route as the cells where it turns, with its cost.

use std::f64::consts::SQRT_2;

use super::Route;
use crate::Error;
use crate::grid::map::{Cell, Distance, Grid, Moves, Steps, open_steps};

/// Between two turns a route goes diagonally first, or with four moves, up or down first. Where
/// prices differ, every cell is listed.
pub(super) struct Waypoints {
    pub(super) cost: Distance,
    turns: Vec<Cell>,
    lists_every_cell: bool,
}

impl Waypoints {
    pub(super) fn through(grid: &Grid, steps: Steps, turns: Vec<Cell>) -> Result<Self, Error> {
        // Straight and diagonal steps are summed apart, to give the very number that a field does.
        let mut straight = 0u128;
        let mut diagonal = 0u128;
        let mut real = 0.0;
        for &[from, to] in turns.array_windows() {
            let (down, across) = (from.0.abs_diff(to.0), from.1.abs_diff(to.1));
            let (short, long) = match steps.moves {
                Moves::Four => (down + across, 0),
                Moves::Eight => (down.max(across), 0),
                Moves::Octile => (down.abs_diff(across), down.min(across)),
            };
            match grid.prices.get(grid.index(to)) {
                Distance::Whole(price) => {
                    straight += short as u128 * u128::from(price);
                    diagonal += long as u128 * u128::from(price);
                }
                Distance::Real(price) => real += price * (short as f64 + long as f64 * SQRT_2),
            }
        }
        let cost = total(grid, steps, [straight, diagonal], real)?;
        Ok(Self { cost, turns, lists_every_cell: false })
    }

    pub(super) fn along(grid: &Grid, steps: Steps, path: Vec<Cell>) -> Result<Self, Error> {
        Ok(Self { lists_every_cell: true, ..Self::through(grid, steps, path)? })
    }

    /// A path on a map of one price, with its counts of straight and of longer steps.
    pub(super) fn of_path(
        grid: &Grid,
        steps: Steps,
        [short, long]: [u64; 2],
        path: Vec<Cell>,
    ) -> Result<Self, Error> {
        let cost = match grid.prices.most {
            Distance::Whole(price) => {
                let sums = [short, long].map(|count| u128::from(count) * u128::from(price));
                total(grid, steps, sums, 0.0)
            }
            Distance::Real(price) => {
                total(grid, steps, [0, 0], price * (short as f64 + long as f64 * SQRT_2))
            }
        }?;
        Ok(Self { cost, turns: path, lists_every_cell: true })
    }

    pub(super) fn ends(&self) -> (Cell, Cell) {
        (self.turns[0], self.turns[self.turns.len() - 1])
    }

    pub(super) fn is_at_least_price(&self, grid: &Grid) -> bool {
        let is_cheapest = |&cell: &Cell| grid.prices.get(grid.index(cell)) == grid.prices.least;
        grid.prices.are_uniform() || self.turns[1..].iter().all(is_cheapest)
    }

    /// The straight line if it is as cheap, give or take the order of a float's sum.
    pub(super) fn or_straight(self, line: Option<Self>) -> Self {
        let cost = match self.cost {
            Distance::Real(real) => Distance::Real(real * (1.0 + 1e-14)),
            whole => whole,
        };
        line.filter(|line| !cost.is_below(line.cost)).unwrap_or(self)
    }

    pub(super) fn into_route(self, steps: Steps) -> Route {
        if self.lists_every_cell {
            return Route { cost: self.cost, path: self.turns };
        }
        let (mut row, mut col) = self.turns[0];
        let leg = |&[from, to]: &[Cell; 2]| open_steps(from, to, steps.has_diagonals());
        let len: u64 = self.turns.array_windows().map(leg).map(|leg| leg.0 + leg.1).sum();
        let mut path = Vec::with_capacity(len as usize + 1);
        path.push((row, col));
        let towards = |at: usize, end: usize| at + usize::from(at < end) - usize::from(at > end);
        for end in self.turns {
            while (row, col) != end {
                if steps.has_diagonals() || row == end.0 {
                    col = towards(col, end.1);
                }
                row = towards(row, end.0);
                path.push((row, col));
            }
        }
        Route { cost: self.cost, path }
    }
}

/// The cost of steps whose whole prices have these two sums, and whose other costs add up to `real`.
fn total(
    grid: &Grid,
    steps: Steps,
    [straight, diagonal]: [u128; 2],
    real: f64,
) -> Result<Distance, Error> {
    let cost = if steps.moves == Moves::Octile || matches!(grid.prices.most, Distance::Real(_)) {
        let cost = real + straight as f64 + diagonal as f64 * SQRT_2;
        cost.is_finite().then_some(Distance::Real(cost))
    } else {
        i64::try_from(straight).ok().map(|whole| Distance::Whole(whole as u64))
    };
    cost.ok_or(Error::Overflow)
}
