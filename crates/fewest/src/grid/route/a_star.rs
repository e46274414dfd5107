//! A* for maps with prices. Its estimate is the way across an empty map at the least price.

use super::frontier::{Frontier, Verdict};
use crate::grid::moves::{Steps, open_steps};
use crate::grid::scale::{Key, Scale};
use crate::grid::{Cell, Distance, Grid};

pub(super) fn search(
    grid: &Grid,
    steps: Steps,
    frontier: &mut Frontier,
    ends: (Cell, Cell),
) -> Verdict {
    match grid.prices.most {
        Distance::Whole(_) => with_keys::<u64>(grid, steps, frontier, ends),
        Distance::Real(_) => with_keys::<f64>(grid, steps, frontier, ends),
    }
}

fn with_keys<K: Key>(
    grid: &Grid,
    steps: Steps,
    frontier: &mut Frontier,
    (from, to): (Cell, Cell),
) -> Verdict {
    // Sums that might not be exact are left to the field, which knows what to do about them.
    let cannot_overflow = |scale: &Scale<K>| {
        scale.greatest_step.plain().to_f64() * 4.0 * (grid.len() as f64)
            < scale.top.plain().to_f64()
    };
    let Some(scale) = Scale::<K>::new(&grid.prices, steps.moves).filter(cannot_overflow) else {
        return Verdict::GaveUp;
    };
    let least = K::floor(grid.prices.least);
    let start = grid.index(from);
    frontier.reach(start, K::default().rank(), start as u32, || (0, 0));
    frontier.run(grid, to, |frontier, index, node| {
        let cell = grid.cell(index as usize);
        for &direction in steps.directions() {
            let Some(next) = grid.step(cell, direction, steps) else { continue };
            let price = K::floor(grid.prices.get(grid.index(next)));
            let cost = K::from_rank(node.cost) + price * scale.length(direction);
            frontier.reach(grid.index(next), cost.rank(), index, || {
                let (straight, diagonal) = open_steps(next, to, steps.has_diagonals());
                let length = K::floor(straight.into()) * scale.straight
                    + K::floor(diagonal.into()) * scale.diagonal;
                ((cost + least * length).rank(), (straight + diagonal) as u32)
            });
        }
    })
}
