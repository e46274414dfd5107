//! Relaxes one tile until its keys converge. Each row of the tile is one vector.
//!
//! A sweep down and up lets each row lower the next, diagonals included. Transposed, the same
//! sweep runs across. When a sweep changes nothing, no step inside the tile can lower a key.

use super::tile::{Entry, PITCH, SIDE, Tile};
use crate::grid::cost::{Key, Rates};
use crate::grid::flood::problem::Flood;
use crate::grid::map::{Cell, Payer};
use crate::simd::Vector;

/// Evaluates the block for each `$i` from 1 to 15, unrolled so that rows stay in registers.
macro_rules! each_step {
    ($i:ident, $body:block) => {
        each_step!($i, $body, 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
    };
    ($i:ident, $body:block, $($n:literal)*) => {
        $({ let $i: usize = $n; $body })*
    };
}

/// What each step costs, in the lanes of the cells where it ends. A step that is not allowed
/// costs `blocked`, which is more than any key.
pub(super) struct Weights<V> {
    /// The cost of entering each row and, transposed, each column. With a mean price, it is the
    /// cost of the step between a row or column and the one before it.
    rows: [V; SIDE],
    cols: [V; SIDE],
    /// The steps between rows `i - 1` and `i`: down from the left and the right, then up from both.
    diagonals: [[V; 4]; SIDE],
}

impl<L: Entry, V: Vector<Lane = L>> Weights<V> {
    #[inline(always)]
    pub(super) fn new(blocked: V) -> Self {
        Self { rows: [blocked; SIDE], cols: [blocked; SIDE], diagonals: [[blocked; 4]; SIDE] }
    }

    /// Computes the weights of the tile at `corner`, whose free cells are `free`.
    #[inline(always)]
    pub(super) fn load<K: Key, const DIAGONALS: bool>(
        &mut self,
        cpu: V::Cpu,
        flood: &Flood<K>,
        corner: Cell,
        free: &[u16; SIDE],
        blocked: V,
    ) {
        let mut prices = [V::splat(cpu, 1.into()); SIDE];
        // Rows below the map read the slack after the prices.
        let start = |row| flood.grid.index((corner.0 + row, corner.1)).min(flood.grid.len());
        match flood.rates {
            Rates::Unit => {}
            Rates::Bytes(all) => {
                for (row, prices) in prices.iter_mut().enumerate() {
                    *prices = V::widen(cpu, &all[start(row)..][..SIDE]);
                }
            }
            Rates::Keys(all) => {
                for (row, prices) in prices.iter_mut().enumerate() {
                    *prices = V::load(cpu, &bytemuck::cast_slice(all)[start(row)..][..SIDE]);
                }
            }
        }
        let straight = V::splat(cpu, L::from_rank(flood.scale.straight.rank()));
        let scale = &flood.scale;
        let lengths = |row: usize| match flood.row_lengths {
            Some(all) if !K::IS_WHOLE => all[(corner.0 + row).min(all.len() - 1)],
            _ => [scale.straight, scale.across, scale.diagonal],
        };
        // Oblong cells and mean prices have float keys, so their code is not compiled for integers.
        let is_square = flood.scale.across == flood.scale.straight && flood.payer != Payer::Both;
        if K::IS_WHOLE || (is_square && (DIAGONALS || flood.scale.straight == 1.into())) {
            for row in 0..SIDE {
                let step = if DIAGONALS { prices[row].mul(straight) } else { prices[row] };
                let step = step.select(free[row].into(), blocked);
                self.rows[row] = step;
                self.cols[row] = step;
            }
        } else {
            for row in 0..SIDE {
                let straight = V::splat(cpu, L::from_rank(lengths(row)[0].rank()));
                let across = V::splat(cpu, L::from_rank(lengths(row)[1].rank()));
                let (price, here) = (prices[row], u32::from(free[row]));
                if flood.payer == Payer::Both {
                    let above = row.saturating_sub(1);
                    let both_free = here & u32::from(free[above]);
                    self.rows[row] =
                        price.add(prices[above]).mul(straight).select(both_free, blocked);
                    let sum = price.add(price.slide_up(price));
                    self.cols[row] = sum.mul(across).select(here & here << 1, blocked);
                } else {
                    self.rows[row] = price.mul(straight).select(here, blocked);
                    self.cols[row] = price.mul(across).select(here, blocked);
                }
            }
        }
        V::transpose(&mut self.cols);
        if !DIAGONALS {
            return;
        }
        for row in 1..SIDE {
            let diagonal = V::splat(cpu, L::from_rank(lengths(row)[2].rank()));
            let (above, below) = (u64::from(free[row - 1]), u64::from(free[row]));
            // Each 2×2 block has the lane of its left column.
            let falling =
                (above & below >> 1 & flood.steps.corners.allow(above >> 1, below)) as u32;
            let rising = (below & above >> 1 & flood.steps.corners.allow(below >> 1, above)) as u32;
            let falls =
                flood.hexes.map(|layout| layout.falling_diagonals((corner.0 + row - 1, corner.1)));
            let (falling, rising) =
                falls.map_or((falling, rising), |falls| (falling & falls, rising & !falls));
            let (upper, lower) = (prices[row - 1], prices[row]);
            let paid = match flood.payer {
                Payer::Both if !K::IS_WHOLE => {
                    let falling = lower.add(upper.slide_up(upper)).mul(diagonal);
                    let rising = upper.add(lower.slide_up(lower)).mul(diagonal);
                    [falling, rising.slide_down(rising), rising, falling.slide_down(falling)]
                }
                Payer::Entered | Payer::Both => {
                    let (upper, lower) = (upper.mul(diagonal), lower.mul(diagonal));
                    [lower, lower, upper, upper]
                }
                Payer::Left => {
                    let (upper, lower) = (upper.mul(diagonal), lower.mul(diagonal));
                    let (from_left, from_right) = (upper.slide_up(upper), upper.slide_down(upper));
                    [from_left, from_right, lower.slide_up(lower), lower.slide_down(lower)]
                }
            };
            self.diagonals[row] = [
                paid[0].select(falling << 1, blocked),
                paid[1].select(rising, blocked),
                paid[2].select(rising << 1, blocked),
                paid[3].select(falling, blocked),
            ];
        }
    }

    /// Returns masks of the top, bottom, left and right boundaries, without walls that have keys.
    #[inline(always)]
    pub(super) fn free_boundaries(&self, payer: Payer, blocked: V) -> [u32; 4] {
        if payer == Payer::Both {
            return [u16::MAX.into(); 4];
        }
        let (top, bottom) = (self.rows[0].less_than(blocked), self.rows[PITCH].less_than(blocked));
        [top, bottom, self.cols[0].less_than(blocked), self.cols[PITCH].less_than(blocked)]
    }

    /// Lowers a tile's keys until they converge, and returns the number of sweeps. In a backward
    /// flood, walls may get keys, but they pass none on.
    ///
    /// `is_trivial` says that the tile has diagonals and no walls or prices. A shortest path can then
    /// take its horizontal steps first, so one horizontal and one vertical sweep are enough.
    #[inline(always)]
    pub(super) fn relax<const DIAGONALS: bool>(
        &self,
        cpu: V::Cpu,
        tile: &mut Tile<L>,
        payer: Payer,
        is_trivial: bool,
        zero: V,
    ) -> usize {
        let mut keys = [zero; SIDE];
        let mut sweeps = 0;
        for (keys, row) in keys.iter_mut().zip(&tile.rows) {
            *keys = V::load(cpu, row);
        }
        let has_new_rows = std::mem::take(&mut tile.has_new_rows) && !is_trivial;
        loop {
            if sweeps > 0 || has_new_rows {
                let changes =
                    sweep::<V, DIAGONALS>(&mut keys, &self.rows, &self.diagonals, payer, zero);
                for (keys, row) in keys.iter().zip(&mut tile.rows) {
                    keys.store(row);
                }
                if is_trivial {
                    for (row, keys) in tile.rows.iter().enumerate() {
                        (tile.sides[0][row], tile.sides[1][row]) = (keys[0], keys[PITCH]);
                    }
                    return 2;
                }
                if sweeps > 0 && changes.is_zero() {
                    return sweeps + 1;
                }
                sweeps += 1;
            }
            V::transpose(&mut keys);
            let mut changes = zero;
            for (col, side) in [0, PITCH].into_iter().zip(&tile.sides) {
                let lowest = keys[col].min(V::load(cpu, side));
                changes = changes.or_difference(lowest, keys[col]);
                keys[col] = lowest;
            }
            let changes = sweep::<V, false>(&mut keys, &self.cols, &self.diagonals, payer, changes);
            keys[0].store(&mut tile.sides[0]);
            keys[PITCH].store(&mut tile.sides[1]);
            sweeps += 1;
            // Diagonal steps can zigzag, so with them one sweep down and up may leave work.
            if !DIAGONALS && changes.is_zero() {
                return sweeps;
            }
            V::transpose(&mut keys);
        }
    }
}

/// Sweeps down and up at once, so that the two dependency chains overlap. Returns `changes` with
/// the bits that have changed added.
#[inline(always)]
fn sweep<V: Vector, const DIAGONALS: bool>(
    keys: &mut [V; SIDE],
    straight: &[V; SIDE],
    diagonals: &[[V; 4]; SIDE],
    payer: Payer,
    mut changes: V,
) -> V {
    let down = if payer == Payer::Left { &straight[..15] } else { &straight[1..] };
    let up = if payer == Payer::Entered { &straight[..15] } else { &straight[1..] };
    each_step!(step, {
        let [left, right, ..] = diagonals[step];
        let above = keys[step - 1];
        let new = lower::<V, DIAGONALS>(keys[step], above, down[step - 1], [left, right]);
        changes = changes.or_difference(new, keys[step]);
        keys[step] = new;

        let row = SIDE - 1 - step;
        let [.., left, right] = diagonals[row + 1];
        let new = lower::<V, DIAGONALS>(keys[row], keys[row + 1], up[row], [left, right]);
        changes = changes.or_difference(new, keys[row]);
        keys[row] = new;
    });
    changes
}

#[inline(always)]
fn lower<V: Vector, const DIAGONALS: bool>(row: V, from: V, straight: V, diagonals: [V; 2]) -> V {
    let row = row.min(from.add(straight));
    if !DIAGONALS {
        return row;
    }
    // The lane that wraps around is blocked.
    row.min(from.slide_up(from).add(diagonals[0])).min(from.slide_down(from).add(diagonals[1]))
}
