//! A walk of four unit steps with no other state, as a distance field on the library's vector
//! kernels. It does not find out which ranges cut moves off, so only a judge uses it.

use super::survey::Survey;
use crate::base::{Error, Outcome, StopReason, filled, reserve};
use crate::grid::{Distances, FieldBuilder, Grid};
use crate::packed::Task;
use crate::packed::solve::Path;
use crate::rules::compile::walk::{Goals, Walk};
use crate::rules::language::Numbers;
use crate::rules::query::attempt::Failure::Declined;
use crate::rules::query::attempt::{Attempt, MAY_FAIL, NO_MEMORY};

const OFFSETS: [[i64; 2]; 4] = [[-1, 0], [0, 1], [1, 0], [0, -1]];
const WALL: u8 = u8::MAX;
/// About the most memory that a field takes for each cell.
const BYTES_PER_CELL: usize = 12;
/// The kernels take about as long for a start as for this many cells.
const CELLS_PER_START: usize = 32;

/// The cost and the mask of each way to enter a cell, if they are the same in all four directions.
fn prices(walk: &Walk) -> Option<Vec<(usize, usize)>> {
    let [mode] = &walk.modes[..] else { return None };
    let [first, others @ ..] = OFFSETS.map(|offset| {
        let steps = mode.steps.iter().filter(|step| step.offset == offset);
        let mut prices: Vec<_> = steps.map(|step| (step.cost, step.mask)).collect();
        prices.sort_unstable();
        prices
    });
    let is_square = others.iter().all(|it| *it == first) && mode.steps.len() == 4 * first.len();
    (is_square && mode.deadline == i64::MAX).then_some(first)
}

/// The walk's map, and its starts. Those are free even if no step could enter them, which changes
/// no distance from the nearest.
fn map(walk: &Walk, task: Task) -> Attempt<(Grid, Vec<(usize, usize)>)> {
    let prices = prices(walk).ok_or(Declined("the walk is not one of four steps alone"))?;
    let [rows, cols] = walk.tiling.size;
    if task.starts.len() > rows * cols / CELLS_PER_START {
        return Err(Declined("there are many starts"));
    }
    task.budget.check_bytes(walk.bytes() + BYTES_PER_CELL * rows * cols).or(Err(NO_MEMORY))?;
    let mut cells = filled(rows * cols + 8, WALL).or(Err(NO_MEMORY))?;
    // Where two ways enter a cell, the cheaper is written last.
    for &(price, mask) in prices.iter().rev() {
        let (mask, price) = (walk.masks.get(mask), u64::from_ne_bytes([price as u8; 8]));
        for row in 0..rows {
            let (tiles, shift) = walk.tiling.row(row);
            for (eight, tile) in cells[row * cols..].as_chunks_mut().0.iter_mut().zip(&mask[tiles])
            {
                let chosen = spread((tile >> shift) as u8);
                *eight = (u64::from_le_bytes(*eight) & !chosen | price & chosen).to_le_bytes();
            }
        }
    }
    cells.truncate(rows * cols);
    let starts = task.starts.iter().filter_map(|&start| walk.split(start));
    let starts: Vec<_> = starts.map(|([row, col], _)| (row, col)).collect();
    for &(row, col) in &starts {
        cells[row * cols + col] = 1;
    }
    let faults = walk.masks.get(walk.modes[0].faults);
    if cells_of(walk, faults).any(|(row, col)| cells[row * cols + col] != WALL) {
        return Err(MAY_FAIL);
    }
    let grid = Grid::from_cells(rows, cols, &cells, |price| price != WALL)?;
    if prices.iter().all(|&(price, _)| price == 1) {
        return Ok((grid, starts));
    }
    cells.iter_mut().for_each(|price| *price = if *price == WALL { 1 } else { *price });
    Ok((grid.with_prices(&cells)?, starts))
}

/// A byte of ones for each set bit.
fn spread(bits: u8) -> u64 {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    const DIAGONAL: u64 = u64::from_le_bytes([1, 2, 4, 8, 16, 32, 64, 128]);
    ((((u64::from(bits) * ONES) & DIAGONAL) + 0x7f * ONES) >> 7 & ONES) * 0xff
}

fn cells_of(walk: &Walk, mask: &[u64]) -> impl Iterator<Item = (usize, usize)> {
    let tiles = mask.iter().enumerate().filter(|(_, cells)| **cells != 0);
    tiles.flat_map(|(tile, &cells)| walk.tiling.cells(tile, cells)).map(Into::into)
}

/// The distance of each cell or -1, and how many are reached.
fn compute(field: FieldBuilder, task: Task) -> Attempt<(Vec<i32>, u64)> {
    match field.compute().and_then(|field| field.into_distances()) {
        Ok(Distances::I32(all)) => {
            let reached = all.iter().map(|&it| u32::from(it >= 0)).sum::<u32>().into();
            task.budget.poll(reached)?;
            Ok((all, reached))
        }
        Ok(_) => Err(Declined("a cost is too large")),
        Err(Error::Stopped(StopReason::Memory)) => Err(NO_MEMORY),
        Err(error) => Err(error.into()),
    }
}

/// Finds the best plan, for which all steps must cost 1, or only its cost unless `needs_plan`.
pub(super) fn solve(
    walk: &Walk,
    goals: &Goals,
    task: Task,
    needs_plan: bool,
) -> Attempt<Outcome<Path>> {
    let (grid, starts) = map(walk, task)?;
    let goals = cells_of(walk, goals.masks.get(goals.of_mode[0]));
    let goals: Vec<_> = goals.filter(|&cell| grid.is_free(cell)).collect();
    if goals.is_empty() {
        return Ok(Outcome::Unreachable);
    }
    if goals.len() > grid.len() / CELLS_PER_START {
        return Err(Declined("there are many goals"));
    }
    let (to_goal, _) = compute(grid.field_to(goals), task)?;
    let left = |(row, col): (usize, usize)| u64::try_from(to_goal[row * grid.cols() + col]).ok();
    let reaching = starts.into_iter().filter_map(|start| Some((left(start)?, start)));
    let Some((cost, start)) = reaching.min_by_key(|it| it.0) else {
        return Ok(Outcome::Unreachable);
    };
    if !needs_plan {
        return Ok(Outcome::Found(Path::costing(cost)));
    }
    let mut cell = start.into();
    let mut path = Path::at(&[walk.state(cell, 0)]);
    reserve(&mut path.states, cost as usize)?;
    reserve(&mut path.moves, cost as usize)?;
    for rest in (0..cost).rev() {
        let next = walk.modes[0].steps.iter().find_map(|step| {
            let to = walk.neighbour(cell, step).filter(|&to| left(to.into()) == Some(rest))?;
            walk.enters(step, to).then_some((step, to))
        });
        let (step, to) = next.expect("a cell that is not a goal has a nearer neighbour");
        cell = to;
        path.push(step.number, walk.state(cell, 0), 1);
    }
    Ok(Outcome::Found(path))
}

/// Finds every distance, and keeps them if `slots` are the row and the column.
pub(super) fn survey(walk: &Walk, task: Task, slots: Option<&[usize]>) -> Attempt<Survey> {
    if slots.is_some_and(|slots| slots != walk.axes.map(|axis| axis.0)) {
        return Err(Declined("the distances are not those of the cells"));
    }
    let (grid, starts) = map(walk, task)?;
    let (all, reached) = compute(grid.field_from(starts), task)?;
    let farthest = all.iter().copied().fold(0, i32::max);
    Ok(Survey { extent: (reached, farthest as u64), least_costs: slots.map(|_| Numbers::I32(all)) })
}
