//! The steps of a mode as shifts of a tile's word.

use indexmap::IndexMap;

use crate::rules::compile::walk::{Step, Walk};

/// The cells of a tile that a step takes to one other tile, and how their bits move.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Shift {
    pub(super) kept: u64,
    pub(super) rotation: u32,
}

/// Where shifted cells go.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Target {
    pub(super) mode: usize,
    pub(super) mask: usize,
    pub(super) cost: usize,
}

/// Shifts that are made once, and then offered to each of some targets in one tile.
pub(super) struct Group {
    pub(super) tile_offset: i32,
    pub(super) shifts: Vec<Shift>,
    pub(super) targets: Vec<Target>,
}

impl Group {
    /// Writes the shifted `words` that have cells to the start of `moved`, and returns their number.
    #[inline(always)]
    pub(super) fn shift(&self, words: &[Word], moved: &mut [Word]) -> usize {
        #[inline(always)]
        fn by(shifts: &[Shift], tile_offset: i32, words: &[Word], moved: &mut [Word]) -> usize {
            let mut len = 0;
            for word in words {
                let shifted =
                    shifts.iter().map(|it| (word.cells & it.kept).rotate_left(it.rotation));
                let cells = shifted.fold(0, |all, cells| all | cells);
                moved[len] = Word { tile: word.tile.wrapping_add_signed(tile_offset), cells };
                len += usize::from(cells != 0);
            }
            len
        }
        // The usual numbers of shifts get loops of their own.
        match self.shifts[..] {
            [a] => by(&[a], self.tile_offset, words, moved),
            [a, b, c, d] => by(&[a, b, c, d], self.tile_offset, words, moved),
            _ => by(&self.shifts, self.tile_offset, words, moved),
        }
    }
}

/// The up to four tiles that a step spreads a tile over, each as an offset with its shift.
fn parts(step: &Step, across: usize) -> impl Iterator<Item = (i32, Shift)> {
    // Along one axis: the offset in tiles, the offset within the tile, and the lines that take those.
    let halves = |offset: i64| {
        let (tiles, rest) = (offset.div_euclid(8), offset.rem_euclid(8));
        [(tiles, rest, 0..8 - rest), (tiles + 1, rest - 8, 8 - rest..8)].into_iter()
    };
    let [down, right] = step.offset;
    let parts = halves(down).flat_map(move |(tile_rows, rows_by, rows)| {
        halves(right).map(move |(tile_cols, cols_by, cols)| {
            let row_bits = cols.fold(0, |bits, col| bits | 1 << col);
            let kept = rows.clone().fold(0, |bits: u64, row| bits | row_bits << (8 * row));
            let rotation = (8 * rows_by + cols_by).rem_euclid(64) as u32;
            ((tile_rows * across as i64 + tile_cols) as i32, Shift { kept, rotation })
        })
    });
    parts.filter(|(_, shift)| shift.kept != 0)
}

/// The groups of each mode.
pub(super) fn groups(walk: &Walk) -> Vec<Vec<Group>> {
    type Lists<K, V> = IndexMap<K, Vec<V>, foldhash::fast::RandomState>;
    let of_steps = |steps: &[Step]| {
        let mut shifts = Lists::default();
        for step in steps {
            let target = Target { mode: step.mode, mask: step.mask, cost: step.cost };
            for (tile_offset, shift) in parts(step, walk.tiling.across) {
                shifts.entry((tile_offset, target)).or_default().push(shift);
            }
        }
        let mut targets = Lists::default();
        for ((tile_offset, target), shifts) in shifts {
            targets.entry((tile_offset, shifts)).or_default().push(target);
        }
        let group = |((tile_offset, shifts), targets)| Group { tile_offset, shifts, targets };
        targets.into_iter().map(group).collect()
    };
    walk.modes.iter().map(|mode| of_steps(&mode.steps)).collect()
}

/// Some cells of one tile.
#[derive(Clone, Copy, Default)]
pub(super) struct Word {
    pub(super) tile: u32,
    pub(super) cells: u64,
}
