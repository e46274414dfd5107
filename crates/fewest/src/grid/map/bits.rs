//! Which cells are free, as one bit per cell.
//!
//! Rows follow each other with one wall between them, and walls lie above, below and at both
//! ends. So a step in any direction is one addition, and a scan along a row always stops.

use super::Cell;
use crate::base::{StopReason, filled, members, reserved};
use crate::simd::{Simd, nonzero_bits};

/// This many walls lie before the first row and after the last, so any window near a cell exists.
const MARGIN: usize = 192;

#[derive(Clone)]
pub(crate) struct Bits {
    pub(crate) rows: usize,
    pub(crate) cols: usize,
    words: Vec<u64>,
}

impl Bits {
    /// How many bits of a [`window`](Self::window) are sure to be valid.
    pub(crate) const WINDOW: usize = 56;

    pub(crate) fn walls(rows: usize, cols: usize) -> Result<Self, StopReason> {
        let words = filled(((rows + 2) * (cols + 1) + 2 * MARGIN).div_ceil(64), 0)?;
        Ok(Self { rows, cols, words })
    }

    /// Packs `cells`, given row after row.
    pub(crate) fn pack<T: Copy>(
        rows: usize,
        cols: usize,
        cells: &[T],
        is_free: impl Fn(T) -> bool,
    ) -> Result<Self, StopReason> {
        // Reading on into the next row gives the loop a fixed length, so that it is vectorised.
        Self::from_words(rows, cols, |(row, col)| {
            let rest = &cells[row * cols + col..];
            match rest.first_chunk::<64>() {
                Some(whole) => nonzero_bits(&std::array::from_fn(|at| is_free(whole[at]).into())),
                None => rest.iter().rfold(0, |word, &cell| word << 1 | u64::from(is_free(cell))),
            }
        })
    }

    /// Builds a map from `word_at`, which returns the 64 bits that start at a cell.
    pub(crate) fn from_words(
        rows: usize,
        cols: usize,
        mut word_at: impl FnMut(Cell) -> u64,
    ) -> Result<Self, StopReason> {
        let mut bits = Self::walls(rows, cols)?;
        for row in 0..rows {
            let position = bits.place((row, 0));
            let count = cols.div_ceil(64);
            let words = &mut bits.words[position / 64..][..=count];
            let shift = position % 64;
            let mut carry = u64::from_le(words[0]);
            for (number, out) in words[..count].iter_mut().enumerate() {
                let word = word_at((row, 64 * number)) & low_bits(cols - 64 * number);
                *out = (carry | word << shift).to_le();
                carry = word >> 1 >> (63 - shift);
            }
            words[count] = carry.to_le();
        }
        Ok(bits)
    }

    /// Frees the cells whose bits are set in `word`, which starts at `cell` and ends with the row.
    #[inline]
    pub(crate) fn set_word(&mut self, cell: Cell, word: u64) {
        let position = self.place(cell);
        let shifted = u128::from(word & low_bits(self.cols - cell.1)) << (position % 64);
        self.words[position / 64] |= (shifted as u64).to_le();
        self.words[position / 64 + 1] |= ((shifted >> 64) as u64).to_le();
    }

    /// The distance between the bit positions of a cell and the one below it.
    #[inline(always)]
    pub(crate) fn width(&self) -> usize {
        self.cols + 1
    }

    /// The position of a cell's bit.
    #[inline(always)]
    pub(crate) fn place(&self, (row, col): Cell) -> usize {
        MARGIN + (row + 1) * self.width() + col
    }

    pub(crate) fn cell(&self, position: usize) -> Cell {
        ((position - MARGIN) / self.width() - 1, (position - MARGIN) % self.width())
    }

    #[inline(always)]
    pub(crate) fn get(&self, position: usize) -> bool {
        u64::from_le(self.words[position / 64]) >> (position % 64) & 1 != 0
    }

    /// At least [`WINDOW`](Self::WINDOW) bits from `position` on, in one load.
    #[inline(always)]
    pub(crate) fn window(&self, position: usize) -> u64 {
        let bytes: &[u8] = bytemuck::cast_slice(&self.words);
        let word: u64 = bytemuck::pod_read_unaligned(&bytes[position / 8..position / 8 + 8]);
        u64::from_le(word) >> (position % 8)
    }

    /// The 64 bits from `position` on.
    #[inline(always)]
    pub(crate) fn word(&self, position: usize) -> u64 {
        let [low, high] =
            [0, 1].map(|next| u128::from(u64::from_le(self.words[position / 64 + next])));
        ((high << 64 | low) >> (position % 64)) as u64
    }

    /// The 16×16 cells from `corner`, one word per row. Cells off the map are walls.
    #[inline(always)]
    pub(crate) fn square(&self, corner: Cell, square: &mut [u16; 16]) {
        let on_map = low_bits(self.cols - corner.1) as u32;
        let first = self.place(corner);
        let bytes: &[u8] = bytemuck::cast_slice(&self.words);
        let width = self.width();
        let rows = (self.rows - corner.0).min(16);
        assert!((first + rows * width) / 8 + 4 <= bytes.len());
        let read = |row: usize| {
            let position = first + row * width;
            // SAFETY: `row` is below `rows`, and the position of that row was just checked.
            let window = unsafe { bytes.as_ptr().add(position / 8).cast::<u32>().read_unaligned() };
            (u32::from_le(window) >> (position % 8) & on_map) as u16
        };
        // The common case has its own loop, which is unrolled without a branch.
        if rows == 16 {
            (0..16).for_each(|row| square[row] = read(row));
        } else {
            (0..16).for_each(|row| square[row] = if row < rows { read(row) } else { 0 });
        }
    }

    /// Visits the index of each wall, in order.
    pub(crate) fn each_wall(&self, mut visit: impl FnMut(usize)) {
        for row in 0..self.rows {
            for col in (0..self.cols).step_by(64) {
                let walls = !self.word(self.place((row, col))) & low_bits(self.cols - col);
                members(walls).for_each(|bit| visit(row * self.cols + col + bit));
            }
        }
    }

    /// Visits the column of each free cell of `row`, in order.
    pub(crate) fn each_free(&self, row: usize, mut visit: impl FnMut(usize)) {
        for col in (0..self.cols).step_by(64) {
            let free = self.word(self.place((row, col))) & low_bits(self.cols - col);
            members(free).for_each(|bit| visit(col + bit));
        }
    }

    #[inline(never)]
    pub(crate) fn fill_walls<T: Copy>(&self, items: &mut [T], value: T) {
        self.each_wall(|index| items[index] = value);
    }

    /// The positions at which a run of free cells or a run of walls starts.
    pub(crate) fn run_boundaries(&self) -> Result<Vec<u32>, StopReason> {
        let changes = || {
            let words = self.words.iter().map(|&word| u64::from_le(word));
            words.scan(0, |carry, word| {
                let shifted = word << 1 | *carry;
                *carry = word >> 63;
                Some(word ^ shifted)
            })
        };
        let mut boundaries = reserved(changes().map(|word| word.count_ones() as usize).sum())?;
        for (first, word) in (0..).step_by(64).zip(changes()) {
            members(word).for_each(|bit| boundaries.push(first + bit as u32));
        }
        Ok(boundaries)
    }

    /// The map with its rows as columns.
    pub(crate) fn transposed(&self) -> Result<Self, StopReason> {
        let mut transposed = Self::walls(self.cols, self.rows)?;
        for top in (0..self.rows).step_by(64) {
            for left in (0..self.cols).step_by(64) {
                let mut block = [0; 64];
                for (row, word) in (top..self.rows).zip(&mut block) {
                    *word = self.word(self.place((row, left)));
                }
                transpose(&mut block);
                for (col, word) in (left..self.cols).zip(block) {
                    transposed.set_word((col, top), word);
                }
            }
        }
        Ok(transposed)
    }

    pub(crate) fn count(&self) -> usize {
        Simd::active().widest(
            #[inline(always)]
            || self.words.iter().fold(0, |count, word| count + word.count_ones() as usize),
        )
    }
}

/// The number of free cells before each word of a map's bits.
pub(crate) struct Ranks(Vec<u32>);

impl Ranks {
    pub(crate) fn new(bits: &Bits) -> Result<Self, StopReason> {
        let (mut ranks, mut count) = (reserved(bits.words.len())?, 0);
        ranks.extend(bits.words.iter().map(|&word| {
            let before = count;
            count += if word == 0 { 0 } else { word.count_ones() };
            before
        }));
        Ok(Self(ranks))
    }

    /// The number of free cells before a position.
    #[inline(always)]
    pub(crate) fn before(&self, bits: &Bits, position: usize) -> usize {
        let word = u64::from_le(bits.words[position / 64]) & low_bits(position % 64);
        (self.0[position / 64] + word.count_ones()) as usize
    }
}

/// A mask of the lowest `count` bits, or of all 64.
#[inline(always)]
pub(crate) fn low_bits(count: usize) -> u64 {
    if count < 64 { (1 << count) - 1 } else { !0 }
}

/// Transposes a bit matrix by swapping ever smaller blocks across its diagonal.
fn transpose(block: &mut [u64; 64]) {
    for half in [32, 16, 8, 4, 2, 1] {
        let low_halves = u64::MAX / ((1 << half) + 1);
        for pair in block.chunks_exact_mut(2 * half) {
            let (upper, lower) = pair.split_at_mut(half);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let differences = (*upper >> half ^ *lower) & low_halves;
                *upper ^= differences << half;
                *lower ^= differences;
            }
        }
    }
}
