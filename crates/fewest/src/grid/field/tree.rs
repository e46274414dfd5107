//! Which source is nearest each cell.
//!
//! A source is a nearest one for exactly the cells that it reaches by tight steps. So each in
//! turn claims those that no earlier source has, which gives ties to the first listed.

use std::collections::VecDeque;

use crate::grid::descent::Slope;
use crate::grid::scale::Key;
use crate::grid::{Cell, Direction, Distance};

const UNCLAIMED: u32 = u32::MAX;

#[derive(Clone)]
pub(super) struct Tree {
    pub(super) nearest: Vec<u32>,
    pub(super) towards_source: Vec<Option<Direction>>,
}

impl Tree {
    pub(super) fn grow<K: Key>(
        slope: &Slope<K>,
        sources: impl Iterator<Item = (Cell, Distance)>,
    ) -> Self {
        let grid = slope.grid;
        let (mut nearest, mut towards_source) =
            (vec![UNCLAIMED; grid.len()], vec![None; grid.len()]);
        let mut queue = VecDeque::new();
        for (number, (source, head_start)) in (0..).zip(sources) {
            let index = grid.index(source);
            if nearest[index] == UNCLAIMED && slope.scale.key(head_start) == Some(slope.key(source))
            {
                nearest[index] = number;
                queue.push_back(source);
            }
            while let Some(cell) = queue.pop_front() {
                for &direction in slope.steps.directions() {
                    if let Some(next) = grid.step(cell, direction, slope.steps)
                        && nearest[grid.index(next)] == UNCLAIMED
                        && slope.is_tight(cell, next, direction)
                    {
                        nearest[grid.index(next)] = number;
                        towards_source[grid.index(next)] = Some(direction.opposite());
                        queue.push_back(next);
                    }
                }
            }
        }
        Self { nearest, towards_source }
    }
}
