//! Sets of cells, with a word for each tile of 8 × 8 cells. A cell's bit is `8 * row + column`.

use foldhash::HashMap;

use super::affine::Affine;
use super::execute::{Executor, Fact, Region};
use crate::base::{Budget, StopReason, members, zeroed};
use crate::rules::compile::layout::low_mask;

const ROWS_PER_POLL: usize = 64;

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
    pub(crate) fn cells(self, tile: usize, bits: u64) -> impl Iterator<Item = [usize; 2]> {
        let top = 8 * (tile / self.across - self.border[0]);
        let left = 8 * (tile % self.across - self.border[1]);
        members(bits).map(move |bit| [top + bit / 8, left + bit % 8])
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
        conditions: impl ExactSizeIterator<Item = &'a Condition> + Clone,
        tiling: Tiling,
        executor: &Executor,
        budget: &Budget,
    ) -> Result<Self, StopReason> {
        let mut words = zeroed(conditions.len() * tiling.tiles)?;
        let mut matches = HashMap::default();
        for fact in conditions.clone().flatten().flat_map(|region| &region.facts) {
            matches
                .entry((fact.table, fact.values))
                .or_insert_with(|| entries_where(fact, executor));
        }
        let row_words = tiling.size[1].div_ceil(64);
        let (mut union, mut part) = (vec![0; row_words], vec![0; row_words]);
        for (condition, mask) in conditions.zip(words.chunks_mut(tiling.tiles)) {
            let matches_of = |fact: &Fact| &matches[&(fact.table, fact.values)][..];
            let with_matches =
                |it: &'a Region| (it, Vec::from_iter(it.facts.iter().map(matches_of)));
            let regions: Vec<_> = condition.iter().map(with_matches).collect();
            for row in 0..tiling.size[0] {
                let has_row = |[first, last]: [i64; 2]| (first..=last).contains(&(row as i64));
                let mut regions = regions.iter().filter(|it| has_row(it.0.cells[0])).peekable();
                if regions.peek().is_none() {
                    continue;
                }
                if row % ROWS_PER_POLL == 0 {
                    budget.poll(0)?;
                }
                union.fill(0);
                for (region, matches) in regions {
                    fill_columns(&mut part, region.cells[1]);
                    for (fact, matches) in region.facts.iter().zip(matches) {
                        keep_where(fact.index, matches, row as i64, &mut part);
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

/// A bit for each entry of a fact's table, which is set if it has one of the fact's values.
fn entries_where(&Fact { table, values, .. }: &Fact, executor: &Executor) -> Vec<u64> {
    let (entries, all) = &executor.tables[table];
    // Most conditions exclude one value, so the smaller of the two sets is looked for.
    let is_most = 2 * values.count_ones() as usize > all.len();
    let sought = if is_most { low_mask(all.len() as u32) & !values } else { values };
    let mut bits = vec![if is_most { u64::MAX } else { 0 }; entries.numbers.len().div_ceil(64)];
    for found in members(sought).map(|value| entries.numbers.matches(all[value])) {
        bits.iter_mut().zip(found).for_each(|(bits, found)| *bits ^= found);
    }
    bits
}

/// Clears the `bits` of a `row` whose entry at `index` is not among `matches`. Where the index is out
/// of bounds no step arrives, and the bit may be either.
fn keep_where(index: Affine, matches: &[u64], row: i64, bits: &mut [u64]) {
    let word = |at: i64| matches.get(at as usize).copied().unwrap_or(0);
    let first = index.base.wrapping_add(index.slopes[0].wrapping_mul(row));
    if index.slopes[1] == 1 {
        let shift = first as u32 % 64;
        for (at, bits) in (first >> 6..).zip(bits) {
            *bits &= word(at) >> shift | word(at + 1).unbounded_shl(64 - shift);
        }
        return;
    }
    for (left, bits) in (0i64..).step_by(64).zip(bits) {
        let at = |col: i64| first.wrapping_add(index.slopes[1].wrapping_mul(left + col));
        *bits &=
            (0..64).fold(0, |all, col| all | (word(at(col) >> 6) >> (at(col) & 63) & 1) << col);
    }
}
