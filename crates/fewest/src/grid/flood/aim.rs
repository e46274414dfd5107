//! A flood for one goal takes tiles in A*'s order, and so leaves most of the map alone.

use super::Flood;
use crate::grid::Cell;
use crate::grid::moves::open_steps;
use crate::grid::scale::{Key, Rates};

#[derive(Clone, Copy)]
pub(super) struct Aim {
    goal: Cell,
    has_diagonals: bool,
    straight: u64,
    diagonal: u64,
}

impl<K: Key> Flood<'_, K> {
    /// For whole keys. Where prices differ, the estimate is too weak to pay.
    pub(super) fn aim(&self) -> Option<Aim> {
        let (&[goal], Rates::Unit) = (self.goals, self.rates) else { return None };
        let (straight, diagonal) = (self.scale.straight.rank(), self.scale.diagonal.rank());
        Some(Aim {
            goal: self.grid.cell(goal as usize),
            has_diagonals: self.steps.has_diagonals(),
            straight,
            diagonal,
        })
    }
}

impl Aim {
    /// No way to the goal from the square at `corner` costs less. A key can be added to it.
    pub(super) fn estimate(self, corner: Cell, span: usize) -> u32 {
        let nearest = (
            self.goal.0.clamp(corner.0, corner.0 + span),
            self.goal.1.clamp(corner.1, corner.1 + span),
        );
        let (straight, diagonal) = open_steps(nearest, self.goal, self.has_diagonals);
        // At full weight, many tiles tie, and are taken before the ones that feed them.
        let weighted = (straight * self.straight + diagonal * self.diagonal) * 15 / 16;
        weighted.min(<u32 as Key>::MAX.into()) as u32
    }
}
