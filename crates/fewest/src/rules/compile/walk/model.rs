//! A walk: its modes, and the steps and masks of each.

use super::masks::{Masks, Tiling};
use crate::rules::compile::layout::Slot;

/// The greatest cost of a step.
pub(crate) const MAX_COST: usize = 63;

pub(crate) struct Walk {
    /// The slots of the row and the column, with their indices.
    pub(crate) axes: [(usize, Slot); 2],
    pub(crate) tiling: Tiling,
    /// Every mode that the starts may lead to.
    pub(crate) modes: Vec<Mode>,
    pub(super) mode_numbers: foldhash::HashMap<u64, usize>,
    pub(crate) masks: Masks,
    /// The file's goal, if it is a condition on the map too.
    pub(crate) goals: Option<Goals>,
}

/// The mask of the goal cells in each mode.
pub(crate) struct Goals {
    pub(crate) masks: Masks,
    pub(crate) of_mode: Vec<usize>,
}

pub(crate) struct Mode {
    /// The state that has this mode in the first cell.
    pub(crate) word: u64,
    /// They are in the order of their moves.
    pub(crate) steps: Vec<Step>,
    pub(crate) deadline: i64,
    /// The mask of the cells in which a move fails.
    pub(crate) faults: usize,
    /// Some variables, each with the mask of the cells in which its range cuts a move off.
    pub(crate) cuts: Vec<(usize, usize)>,
}

/// One outcome of a move.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub(crate) number: u32,
    pub(crate) offset: [i64; 2],
    pub(crate) mode: usize,
    pub(crate) cost: usize,
    /// The mask of the cells that it may enter.
    pub(crate) mask: usize,
}

impl Walk {
    /// The cell and the mode of a state, if that is one of `modes`.
    #[inline(always)]
    pub(crate) fn split(&self, state: u64) -> Option<([usize; 2], usize)> {
        let [(_, row), (_, col)] = self.axes;
        let word = state & !(row.mask() | col.mask());
        let mode = if word == self.modes[0].word { 0 } else { *self.mode_numbers.get(&word)? };
        Some(([row.offset_in(state), col.offset_in(state)], mode))
    }

    pub(crate) fn state(&self, cell: [usize; 2], mode: usize) -> u64 {
        let [row, col] = [0, 1].map(|axis| (cell[axis] as u64) << self.axes[axis].1.shift);
        self.modes[mode].word | row | col
    }

    /// The cell that lies a `step` away, if it is on the grid.
    #[inline]
    pub(crate) fn neighbour(&self, [row, col]: [usize; 2], step: &Step) -> Option<[usize; 2]> {
        let row = row.wrapping_add_signed(step.offset[0] as isize);
        let col = col.wrapping_add_signed(step.offset[1] as isize);
        (row < self.tiling.size[0] && col < self.tiling.size[1]).then_some([row, col])
    }

    /// Whether `step` may enter `cell`.
    #[inline]
    pub(crate) fn enters(&self, step: &Step, cell: [usize; 2]) -> bool {
        let (tile, bit) = self.tiling.locate(cell);
        self.masks.get(step.mask)[tile] & bit != 0
    }

    pub(crate) fn bytes(&self) -> usize {
        8 * (self.masks.words.len() + self.goals.as_ref().map_or(0, |it| it.masks.words.len()))
    }
}
