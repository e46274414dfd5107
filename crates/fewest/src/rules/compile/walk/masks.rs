//! Sets of cells, with a word for each tile of 8 × 8 cells. A cell's bit is `8 * row + column`.

use foldhash::HashMap;

use super::execute::{Executor, Fact, Region};
use crate::base::{StopReason, zeroed};
use crate::rules::compile::layout::low_mask;

/// A union of regions.
pub(super) type Condition = Vec<Region>;

/// The tiles that cover a grid, row after row, inside a border that no move can jump.
#[derive(Clone, Copy)]
pub(crate) struct Tiling {
    /// The rows and the columns of cells.
    pub(crate) size: [usize; 2],
    /// The rows and the columns of empty tiles on each side.
    border: [usize; 2],
    pub(crate) across: usize,
    pub(crate) tiles: usize,
}

impl Tiling {
    /// A tiling for moves of up to `reach` rows and columns.
    pub(super) fn new(size: [usize; 2], reach: [usize; 2]) -> Self {
        let border = reach.map(|cells| cells.div_ceil(8));
        let [down, across] = [0, 1].map(|axis| size[axis].div_ceil(8) + 2 * border[axis]);
        Self { size, border, across, tiles: down * across }
    }

    /// The tile of a cell, and its bit there.
    #[inline]
    pub(crate) fn locate(self, [row, col]: [usize; 2]) -> (usize, u64) {
        let tile = (row / 8 + self.border[0]) * self.across + col / 8 + self.border[1];
        (tile, 1 << (row % 8 * 8 + col % 8))
    }

    /// The cells whose `bits` are set in a tile that is not on the border.
    #[inline]
    pub(crate) fn cells(self, tile: usize, mut bits: u64) -> impl Iterator<Item = [usize; 2]> {
        let top = 8 * (tile / self.across - self.border[0]);
        let left = 8 * (tile % self.across - self.border[1]);
        std::iter::from_fn(move || {
            let bit = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
            bits &= bits - 1;
            Some([top + bit / 8, left + bit % 8])
        })
    }

    /// The tiles that hold a row of cells, and the shift of that row's byte in each.
    pub(crate) fn row(self, row: usize) -> (std::ops::Range<usize>, usize) {
        let first = self.locate([row, 0]).0;
        (first..first + self.size[1].div_ceil(8), row % 8 * 8)
    }
}

/// Some sets of cells, end to end. The first is empty.
pub(crate) struct Masks {
    pub(crate) words: Vec<u64>,
    tiles: usize,
}

impl Masks {
    pub(crate) const EMPTY: usize = 0;

    #[inline]
    pub(crate) fn get(&self, mask: usize) -> &[u64] {
        &self.words[mask * self.tiles..][..self.tiles]
    }

    /// The sets of the cells in which `conditions` hold. `executor` has their tables.
    pub(super) fn new<'a>(
        conditions: impl ExactSizeIterator<Item = &'a Condition>,
        tiling: Tiling,
        executor: &Executor,
    ) -> Result<Self, StopReason> {
        let mut words = zeroed(conditions.len() * tiling.tiles)?;
        let mut matches = Matches { executor, known: HashMap::default() };
        let row_words = tiling.size[1].div_ceil(64);
        let (mut union, mut part) = (vec![0; row_words], vec![0; row_words]);
        for (condition, mask) in conditions.zip(words.chunks_mut(tiling.tiles)) {
            for row in 0..tiling.size[0] {
                let has_row =
                    |it: &&Region| (it.cells[0][0]..=it.cells[0][1]).contains(&(row as i64));
                let mut regions = condition.iter().filter(has_row).peekable();
                if regions.peek().is_none() {
                    continue;
                }
                union.fill(0);
                for region in regions {
                    fill_columns(&mut part, region.cells[1]);
                    for fact in &region.facts {
                        matches.keep_where(fact, row as i64, &mut part);
                    }
                    union.iter_mut().zip(&part).for_each(|(all, more)| *all |= more);
                }
                let (tiles, shift) = tiling.row(row);
                for (tiles, word) in mask[tiles].chunks_mut(8).zip(&union).filter(|it| *it.1 != 0) {
                    for (tile, byte) in tiles.iter_mut().zip(word.to_le_bytes()) {
                        *tile |= u64::from(byte) << shift;
                    }
                }
            }
        }
        Ok(Self { words, tiles: tiling.tiles })
    }
}

/// Sets the bits of a row from the `first` to the `last`, and clears the others.
fn fill_columns(row: &mut [u64], [first, last]: [i64; 2]) {
    for (left, word) in (0..).step_by(64).zip(row) {
        let below = |col: i64| low_mask((col - left).clamp(0, 64) as u32);
        *word = below(last + 1) & !below(first);
    }
}

/// For each table and value that a fact names, a bit for each entry that has that value.
struct Matches<'a> {
    executor: &'a Executor,
    known: HashMap<(usize, i64), Vec<u64>>,
}

impl Matches<'_> {
    /// Clears the bits of `row` in which `fact` is false, or its index is out of bounds.
    fn keep_where(&mut self, &Fact { table, index, value }: &Fact, row: i64, bits: &mut [u64]) {
        let find = || self.executor.tables[table].0.numbers.matches(value);
        let matches = self.known.entry((table, value)).or_insert_with(find);
        let word = |at: i64| matches.get(at as usize).copied().unwrap_or(0);
        let first = index.base.wrapping_add(index.slopes[0].wrapping_mul(row));
        for (left, bits) in (0i64..).step_by(64).zip(bits) {
            let at = |col: i64| first.wrapping_add(index.slopes[1].wrapping_mul(left + col));
            *bits &= match index.slopes[1] {
                1 => {
                    let (low, shift) = (at(0) >> 6, at(0) as u32 % 64);
                    word(low) >> shift | word(low + 1).unbounded_shl(64 - shift)
                }
                _ => (0..64)
                    .fold(0, |all, col| all | (word(at(col) >> 6) >> (at(col) & 63) & 1) << col),
            };
        }
    }
}
