//! The straight line between two cells, as closely as the moves can follow it.

use super::way::Way;
use crate::grid::moves::Steps;
use crate::grid::{Cell, Direction, Grid};

/// `None` if a wall is in the way.
pub(super) fn straight(grid: &Grid, steps: Steps, (from, to): (Cell, Cell)) -> Option<Way> {
    let (down, right) = (to.0 as isize - from.0 as isize, to.1 as isize - from.1 as isize);
    let (vertical, horizontal) = ((down.signum(), 0), (0, right.signum()));
    let choices = match steps.has_diagonals() {
        false => [vertical, horizontal],
        true if down.abs() > right.abs() => [vertical, (vertical.0, horizontal.1)],
        true => [horizontal, (vertical.0, horizontal.1)],
    };
    // Each choice, with how far it drifts from the line.
    let choices = choices.map(|offset| {
        Some((Direction::with_offset(offset)?, (offset.0 * right - offset.1 * down) as i64))
    });
    let (mut cells, mut at, mut drift) = (vec![from], from, 0);
    while at != to {
        let (direction, more) =
            choices.into_iter().flatten().min_by_key(|choice| (drift + choice.1).abs())?;
        (at, drift) = (grid.step(at, direction, steps)?, drift + more);
        cells.push(at);
    }
    Way::through(grid, steps, cells).ok()
}
