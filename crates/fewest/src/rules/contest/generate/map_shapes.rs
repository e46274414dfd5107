//! Draws the walls of a map of some shape.

use super::shape::MapShape;
use crate::rules::contest::rng::Rng;

/// The goal's walls are this thick, since some rules allow a few walls to be broken.
const WALL_THICKNESS: usize = 12;

pub(super) struct Drawing {
    /// In row order.
    pub(super) is_wall: Vec<bool>,
    /// Two cells that are far apart, for a start and a goal.
    pub(super) ends: [usize; 2],
}

/// Draws a map with two or three `axes`, none of which is 0. A volume has the shape in every second
/// layer, and the layers between have one hole, at each of the two ends in turn.
pub(super) fn draw(shape: MapShape, axes: &[usize], rng: &mut Rng) -> Drawing {
    let (rows, cols) = (axes[axes.len() - 2], axes[axes.len() - 1]);
    let layer = draw_layer(shape, rows, cols, rng);
    let layers = if axes.len() == 3 { axes[0] } else { 1 };
    let is_open = matches!(shape, MapShape::Open | MapShape::WalledOff);
    let mut is_wall = Vec::new();
    for number in 0..layers {
        let hole = layer.ends[1 - number / 2 % 2];
        match is_open || number % 2 == 0 {
            true => is_wall.extend(&layer.is_wall),
            false => is_wall.extend((0..rows * cols).map(|cell| cell != hole)),
        }
    }
    let last_end = if is_open { 1 } else { 1 - (layers - 1) / 2 % 2 };
    Drawing { is_wall, ends: [layer.ends[0], (layers - 1) * rows * cols + layer.ends[last_end]] }
}

fn draw_layer(shape: MapShape, rows: usize, cols: usize, rng: &mut Rng) -> Drawing {
    let corners = [0, rows * cols - 1];
    let by_cell = |is_wall: &dyn Fn(usize, usize) -> bool| Drawing {
        is_wall: (0..rows * cols).map(|cell| is_wall(cell / cols, cell % cols)).collect(),
        ends: corners,
    };
    match shape {
        MapShape::Open => by_cell(&|_, _| false),
        // One corridor winds through every second row. An even count of walls ends it in the corner.
        MapShape::Snake => {
            let walls = (rows - 1) / 4 * 2;
            let gap = |row: usize| if row % 4 == 1 { cols - 1 } else { 0 };
            by_cell(&|row, col| row % 2 == 1 && row / 2 < walls && col != gap(row))
        }
        // Dead ends hang from the first row, and the last column leads to the goal.
        MapShape::Comb => by_cell(&|row, col| row > 0 && col % 2 == 1 && col + 1 < cols),
        MapShape::WalledOff => {
            let thickness = WALL_THICKNESS.min((rows.max(cols) / 3).max(1));
            let gap = |row: usize, col: usize| (rows - 1 - row).max(cols - 1 - col);
            by_cell(&|row, col| (1..=thickness).contains(&gap(row, col)) && row + col > 0)
        }
        MapShape::Spiral => {
            let (is_wall, centre) = carve(rows, cols, |_| 0);
            Drawing { is_wall, ends: [centre, 0] }
        }
        MapShape::Maze => {
            Drawing { is_wall: carve(rows, cols, |count| rng.usize(..count)).0, ends: corners }
        }
    }
}

/// Carves a tree of corridors by a depth-first search, and returns it with its deepest cell.
/// `choose` picks among the possible directions, which are listed clockwise from straight ahead.
fn carve(rows: usize, cols: usize, mut choose: impl FnMut(usize) -> usize) -> (Vec<bool>, usize) {
    const CLOCKWISE: [(isize, isize); 4] = [(0, 1), (1, 0), (0, -1), (-1, 0)];
    let mut is_wall = vec![true; rows * cols];
    is_wall[0] = false;
    let mut stack = vec![(0, 0)];
    let mut deepest = (0, 0);
    while let Some(&(cell, heading)) = stack.last() {
        deepest = deepest.max((stack.len(), cell));
        let two_ahead = |direction: usize| {
            let (down, right) = CLOCKWISE[direction % 4];
            let row = (cell / cols).checked_add_signed(2 * down).filter(|&row| row < rows)?;
            let col = (cell % cols).checked_add_signed(2 * right).filter(|&col| col < cols)?;
            is_wall[row * cols + col].then_some((row * cols + col, direction % 4))
        };
        let choices: Vec<(usize, usize)> = (heading..heading + 4).filter_map(two_ahead).collect();
        if choices.is_empty() {
            stack.pop();
            continue;
        }
        let (next, direction) = choices[choose(choices.len())];
        is_wall[next] = false;
        is_wall[cell.midpoint(next)] = false;
        stack.push((next, direction));
    }
    // If a side is even, the search leaves the last corner cut off.
    is_wall[rows * cols - 1] = false;
    is_wall[(rows - 1) / 2 * 2 * cols + cols - 1] = false;
    (is_wall, deepest.1)
}
