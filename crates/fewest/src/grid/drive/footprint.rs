//! The configuration space of a footprint: the map eroded by each of its shapes, 64 cells at once.
//!
//! A shape is a list of runs of cells. Tables of where 1, 2, 4, … cells in a row are free answer a
//! run with two look-ups, so the time is the cells times the footprint's diameter, over 32.
//! Plain twin: `vehicle_tests.rs`, which moves the footprint in small steps.

use std::f64::consts::TAU;
use std::sync::Arc;

use super::polygon::{Motion, Point, Polygon};
use crate::base::StopReason;
use crate::grid::map::{Bits, Cell, Direction, Grid, low_bits};

/// A change in row and in column.
type Offset = (isize, isize);

pub(super) struct ConfigSpace {
    /// Where the footprint fits, and where it can turn to the next heading clockwise. If a half turn
    /// leaves it unchanged, only the first half of the headings are listed.
    fitting: Vec<Arc<Bits>>,
    turning: Vec<Arc<Bits>>,
    /// The cells where it fits with some heading.
    pub(super) anywhere: Grid,
    /// For each heading, the cells that a step forward sweeps without overlapping them at either end.
    swept: Vec<Vec<Offset>>,
}

impl ConfigSpace {
    pub(super) fn new(
        grid: &Grid,
        headings: usize,
        outline: Option<&[(f64, f64)]>,
    ) -> Result<Self, StopReason> {
        let same_for_all = |bits: Arc<Bits>| {
            let mut anywhere = grid.clone();
            anywhere.bits = bits.clone();
            let swept = vec![Vec::new(); headings];
            Self { fitting: vec![bits.clone()], turning: vec![bits], anywhere, swept }
        };
        let Some(outline) = outline else { return Ok(same_for_all(grid.bits.clone())) };
        let (rows, cols) = (grid.rows(), grid.cols());
        let nowhere = Arc::new(Bits::walls(rows, cols)?);
        let radius = outline.iter().map(|(ahead, left)| ahead.hypot(*left)).fold(0.0, f64::max);
        let mut runs = vec![grid.bits.clone()];
        while 1 << runs.len() <= ((2.0 * radius) as usize).saturating_add(2).min(cols) {
            let (last, half) = (&runs[runs.len() - 1], 1 << (runs.len() - 1));
            let word = |(row, col): Cell| {
                word_at(last, row, col as isize) & word_at(last, row, (col + half) as isize)
            };
            runs.push(Arc::new(Bits::from_words(rows, cols, word)?));
        }

        // An offset as large as the map leaves it from any cell, so larger ones need no test.
        let [above, beside] = [rows, cols].map(|len| (radius + 2.0).min(len as f64) as isize);
        let offsets_where = |is_hit: &dyn Fn(Point) -> bool| -> Vec<Offset> {
            let all = (-above..=above)
                .flat_map(|down| (-beside..=beside).map(move |right| (down, right)));
            all.filter(|&(down, right)| is_hit([right as f64, down as f64])).collect()
        };
        let (front, back) = outline.split_at(outline.len() / 2);
        let is_symmetric =
            front.iter().map(|&(ahead, left)| (-ahead, -left)).eq(back.iter().copied());
        let angle = TAU / headings as f64;
        let (mut fitting, mut turning, mut swept) = (Vec::new(), Vec::new(), Vec::new());
        for heading in 0..headings {
            let polygon = Polygon::facing(outline, heading as f64 * angle);
            let is_too_large =
                polygon.0.iter().any(|[x, y]| x.abs() > cols as f64 || y.abs() > rows as f64);
            let table = |is_hit: &dyn Fn(Point) -> bool| match is_too_large {
                true => Ok(nowhere.clone()),
                false => erode(&runs, &offsets_where(is_hit)).map(Arc::new),
            };
            if !is_symmetric || 2 * heading < headings {
                fitting.push(table(&|centre| polygon.overlaps(centre))?);
                turning.push(table(&|centre| polygon.sweeps(Motion::Turn(angle), centre))?);
            }
            let (down, right) = Direction::CLOCKWISE[heading * 8 / headings].offset();
            let [x, y] = [right as f64, down as f64];
            let is_only_swept = |centre: Point| {
                !polygon.overlaps(centre)
                    && !polygon.overlaps([centre[0] - x, centre[1] - y])
                    && polygon.sweeps(Motion::Slide([x, y]), centre)
            };
            swept.push(if is_too_large { Vec::new() } else { offsets_where(&is_only_swept) });
        }
        let any = |cell| {
            let word = |bits: &Bits| bits.word(bits.place(cell));
            fitting.iter().fold(0, |any, bits| any | word(bits)) & word(&grid.bits)
        };
        let anywhere = same_for_all(Arc::new(Bits::from_words(rows, cols, any)?)).anywhere;
        Ok(Self { fitting, turning, anywhere, swept })
    }

    /// Whether the footprint fits at `cell`, which may be off the map.
    #[inline]
    pub(super) fn fits(&self, cell: Cell, heading: usize) -> bool {
        let bits = &self.fitting[heading & (self.fitting.len() - 1)];
        self.anywhere.contains(cell) && bits.get(bits.place(cell))
    }

    /// Whether it can drive one cell forward from `cell`, if it fits at both ends.
    #[inline]
    pub(super) fn can_advance(&self, grid: &Grid, (row, col): Cell, heading: usize) -> bool {
        let is_free = |&(down, right): &Offset| {
            grid.is_free((row.wrapping_add_signed(down), col.wrapping_add_signed(right)))
        };
        self.swept[heading].iter().all(is_free)
    }

    /// Whether it can turn between `heading` and the next one clockwise.
    #[inline]
    pub(super) fn can_turn(&self, cell: Cell, heading: usize) -> bool {
        let bits = &self.turning[heading & (self.turning.len() - 1)];
        bits.get(bits.place(cell))
    }
}

/// The 64 cells of `row` from `col` on, with walls for those off the map.
#[inline(always)]
fn word_at(bits: &Bits, row: usize, col: isize) -> u64 {
    if row >= bits.rows || col <= -64 || col >= bits.cols as isize {
        return 0;
    }
    let first = col.max(0) as usize;
    (bits.word(bits.place((row, first))) & low_bits(bits.cols - first)) << (first as isize - col)
}

/// Returns the cells from which all `offsets`, in row order, are free. `runs[k]` marks where 2ᵏ free
/// cells start.
fn erode(runs: &[Arc<Bits>], offsets: &[Offset]) -> Result<Bits, StopReason> {
    let mut lookups: Vec<(Offset, &Bits)> = Vec::new();
    for run in offsets.chunk_by(|one, next| (one.0, one.1 + 1) == *next) {
        let power = run.len().ilog2() as usize;
        let Some(starts) = runs.get(power) else { return Bits::walls(runs[0].rows, runs[0].cols) };
        lookups.extend([run[0], run[run.len() - (1 << power)]].map(|offset| (offset, &**starts)));
    }
    Bits::from_words(runs[0].rows, runs[0].cols, |(row, col)| {
        let mut word = u64::MAX;
        for &((down, right), bits) in &lookups {
            if word == 0 {
                break;
            }
            word &= word_at(bits, row.wrapping_add_signed(down), col as isize + right);
        }
        word
    })
}
