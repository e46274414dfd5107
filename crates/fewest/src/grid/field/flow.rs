//! The nearest source and the direction of every square at once.
//!
//! Both start from which steps are tight, that is, lie on a best way. That is found for a run of
//! cells and one direction at a time, in loops that the compiler turns into vectors.
//! Plain twins: `tree.rs`, and `PathReconstruction::step_down`.

use std::array::from_fn;
use std::collections::VecDeque;

use crate::base::memory::filled;
use crate::grid::cost::{Key, PathReconstruction, Rates};
use crate::grid::flood::exits;
use crate::grid::map::{Cell, Direction, Distance};
use crate::simd::nonzero_bits;
use crate::{Simd, StopReason};

/// The direction of an unreached cell.
pub(super) const NONE: u8 = 8;
/// That of a reached cell with no step to a lower key: a source, or a float's sum that stood still.
pub(super) const LEVEL: u8 = 9;

const RUN: usize = 1024;

/// Each cell's source, the first on a tie; `u32::MAX` where it is unreached.
pub(super) fn nearest<K: Key>(
    field: &PathReconstruction<K>,
    sources: impl Iterator<Item = (Cell, Distance)>,
    simd: Simd,
) -> Result<Vec<u32>, StopReason> {
    let grid = field.grid;
    let mut claims =
        Claims::new(&tight_steps::<K, false>(field, simd)?[..grid.len()], grid.cols())?;
    let mut nearest = filled(grid.len(), u32::MAX)?;
    for (number, (source, head_start)) in (0..).zip(sources) {
        let index = grid.index(source);
        if nearest[index] == u32::MAX && field.scale.key(head_start) == Some(field.key(source)) {
            simd.widest(
                #[inline(always)]
                || claims.spread(index, |index| nearest[index] = number),
            );
        }
    }
    Ok(nearest)
}

/// A flood along tight steps, 64 cells at a time.
struct Claims {
    /// With `margin` empty words at each end.
    words: Vec<Word>,
    margin: usize,
    cols: usize,
    waiting: VecDeque<usize>,
}

#[derive(Clone, Copy, Default)]
struct Word {
    /// The cells that a tight step enters from each of [`Direction::ALL`].
    entered: [u64; 8],
    claimed: u64,
    /// Those that have not yet been spread from.
    fresh: u64,
}

impl Claims {
    fn new(tight: &[u8], cols: usize) -> Result<Self, StopReason> {
        let margin = cols / 64 + 3;
        let mut words = filled(tight.len().div_ceil(64) + 2 * margin, Word::default())?;
        for (word, cells) in words[margin..].iter_mut().zip(tight.chunks(64)) {
            let mut all = [0; 64];
            all[..cells.len()].copy_from_slice(cells);
            word.entered = from_fn(|way| nonzero_bits(&all.map(|steps| steps & 1 << way)));
        }
        Ok(Self { words, margin, cols, waiting: VecDeque::new() })
    }

    /// Visits the unclaimed cells that `source` leads to, and itself.
    #[inline(always)]
    fn spread(&mut self, source: usize, mut visit: impl FnMut(usize)) {
        use Direction::*;
        self.claim(self.margin + source / 64, 1 << (source % 64));
        while let Some(at) = self.waiting.pop_front() {
            let Word { entered, claimed, fresh } = &mut self.words[at];
            let mut cells = std::mem::take(fresh);
            let (mut rightwards, mut leftwards) =
                (entered[West as usize] & !*claimed, entered[East as usize] & !*claimed);
            // A Kogge-Stone fill follows the steps within the word.
            for shift in [1, 2, 4, 8, 16, 32] {
                cells |= (cells << shift & rightwards) | (cells >> shift & leftwards);
                rightwards &= rightwards << shift;
                leftwards &= leftwards >> shift;
            }
            *claimed |= cells;
            self.claim(at + 1, cells >> 63 & self.words[at + 1].entered[West as usize]);
            self.claim(at - 1, cells << 63 & self.words[at - 1].entered[East as usize]);
            for (first, ways) in [
                (64 * at + self.cols, [NorthEast, North, NorthWest]),
                (64 * at - self.cols, [SouthEast, South, SouthWest]),
            ] {
                // The three steps land on 66 cells, from the one before `first`.
                let (next, shift) = ((first - 1) / 64, (first - 1) % 64);
                let wide = u128::from(cells) << shift;
                let low = [0, 1, 2].map(|more| (wide << more) as u64);
                let middle = [0, 1, 2].map(|more| (wide << more >> 64) as u64);
                let high = [0, 0, (wide >> 126) as u64];
                let parts = [low, middle, high].into_iter().take(2 + usize::from(shift == 63));
                for (at, landed) in (next..).zip(parts) {
                    let entered = ways.map(|way| self.words[at].entered[way as usize]);
                    self.claim(at, (0..3).fold(0, |all, way| all | landed[way] & entered[way]));
                }
            }
            while cells != 0 {
                visit(64 * (at - self.margin) + cells.trailing_zeros() as usize);
                cells &= cells - 1;
            }
        }
    }

    #[inline(always)]
    fn claim(&mut self, at: usize, cells: u64) {
        let word = &mut self.words[at];
        let new = cells & !word.claimed;
        if new != 0 && word.fresh == 0 {
            self.waiting.push_back(at);
        }
        word.claimed |= new;
        word.fresh |= new;
    }
}

/// Each cell's place in [`Direction::ALL`], or [`NONE`] or [`LEVEL`]. `nearest` says which of
/// `targets` each cell is bound for, if there are several.
pub(super) fn directions<K: Key>(
    field: &PathReconstruction<K>,
    targets: &[Cell],
    nearest: Option<&[u32]>,
    simd: Simd,
) -> Result<Vec<u8>, StopReason> {
    let mut steps = tight_steps::<K, true>(field, simd)?;
    steps.truncate(field.grid.len());
    simd.widest(
        #[inline(always)]
        || {
            for (row, steps) in steps.chunks_mut(field.grid.cols()).enumerate() {
                for (col, steps) in (0..).step_by(RUN).zip(steps.chunks_mut(RUN)) {
                    choose(field, (row, col), steps, targets, nearest);
                }
            }
        },
    );
    Ok(steps)
}

/// Replaces the tight steps of a run of cells from `first` with the one that lands nearest the target.
#[inline(always)]
fn choose<K: Key>(
    field: &PathReconstruction<K>,
    first: Cell,
    steps: &mut [u8],
    targets: &[Cell],
    nearest: Option<&[u32]>,
) {
    let (start, len) = (field.grid.index(first), steps.len().min(RUN));
    let steps = &mut steps[..len];
    let (mut downs, mut rights) = ([0; RUN], [0; RUN]);
    let mut aim = |at: usize, target: Cell| {
        downs[at] = first.0 as i32 - target.0 as i32;
        rights[at] = (first.1 + at) as i32 - target.1 as i32;
    };
    if let Some(nearest) = nearest {
        for (at, &source) in nearest[start..][..len].iter().enumerate() {
            aim(at, targets[(source as usize).min(targets.len() - 1)]);
        }
        for (way, direction) in field.steps.directions().iter().enumerate() {
            let (here, there) =
                overlap(start, len, direction.delta(field.grid.cols()), nearest.len());
            let sources = nearest[start + here..].iter().zip(&nearest[there..]);
            for (step, (own, other)) in steps[here..].iter_mut().zip(sources) {
                *step &= !(u8::from(own != other) << way);
            }
        }
    } else {
        (0..len).for_each(|at| aim(at, targets[0]));
    }
    let keys = &field.keys[start..][..len];
    for at in 0..len {
        let mut best = (i32::MAX, if keys[at] == K::UNREACHED { NONE } else { LEVEL });
        for way in 0..8 {
            // What the step adds to the squared distance from the target.
            let (down, right) = Direction::ALL[way].offset();
            let along = down as i32 * downs[at] + right as i32 * rights[at];
            let growth = along.wrapping_mul(2).wrapping_add((down * down + right * right) as i32);
            let is_better = (steps[at] >> way & 1 != 0) & (growth < best.0);
            best = if is_better { (growth, way as u8) } else { best };
        }
        steps[at] = best.1;
    }
}

/// The first cell of a run whose neighbour at `delta` is in the array, and that neighbour's index.
#[inline(always)]
fn overlap(start: usize, len: usize, delta: usize, all: usize) -> (usize, usize) {
    let there = start as isize + delta as isize;
    (((-there).max(0) as usize).min(len), (there.max(0) as usize).min(all))
}

/// Bit `d` of byte `index` is set if a best way to the cell may come through its neighbour
/// in `Direction::ALL[d]`; with `FALLING`, only if that neighbour's key is lower.
fn tight_steps<K: Key, const FALLING: bool>(
    field: &PathReconstruction<K>,
    simd: Simd,
) -> Result<Vec<u8>, StopReason> {
    let PathReconstruction { grid, keys, .. } = *field;
    let mut all = exits(&grid.bits, field.steps, 0)?;
    let rates = Rates::<K>::new(&grid.prices)?;
    let mut prices = [K::from(1); RUN];
    simd.widest(
        #[inline(always)]
        || {
            for (start, steps) in (0..).step_by(RUN).zip(all[..keys.len()].chunks_mut(RUN)) {
                for (way, &direction) in field.steps.directions().iter().enumerate() {
                    let (here, there) =
                        overlap(start, steps.len(), direction.delta(grid.cols()), keys.len());
                    let paid = if field.backward { there } else { start + here };
                    let prices: &[K] = match &rates {
                        Rates::Unit => &prices,
                        Rates::Keys(all) => &all[paid..],
                        Rates::Bytes(all) => {
                            prices
                                .iter_mut()
                                .zip(&all[paid..])
                                .for_each(|(it, &byte)| *it = byte.into());
                            &prices
                        }
                    };
                    let length = field.scale.length(direction);
                    let pairs = keys[start + here..].iter().zip(&keys[there..]).zip(prices);
                    for (step, ((&far, &near), &price)) in steps[here..].iter_mut().zip(pairs) {
                        let is_in_order = if FALLING { near < far } else { near <= far };
                        let is_tight = near.least(K::MAX) + price * length == far;
                        *step &=
                            !(u8::from(!(is_in_order & is_tight & (far != K::UNREACHED))) << way);
                    }
                }
            }
        },
    );
    Ok(all)
}
