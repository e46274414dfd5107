//! Brings the keys of one 16×16 tile to rest, a row to a vector.
//!
//! A sweep down and up lets each row lower the next, diagonals included. Transposed, the same
//! sweep runs across. When a sweep changes nothing, no step inside the tile can lower a key.

use super::Flood;
use crate::grid::scale::{Key, Rates};
use crate::simd::Vector;

pub(super) const SIDE: usize = 16;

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
    /// Entering each row; and each column, transposed.
    rows: [V; SIDE],
    cols: [V; SIDE],
    /// Between rows `i - 1` and `i`: down from the left and right, then up from the left and right.
    diagonals: [[V; 4]; SIDE],
}

impl<K: Key, V: Vector<Lane = K>> Weights<V> {
    #[inline(always)]
    pub(super) fn new(blocked: V) -> Self {
        Self { rows: [blocked; SIDE], cols: [blocked; SIDE], diagonals: [[blocked; 4]; SIDE] }
    }

    /// Weighs the tile whose rows begin at the indices `starts` and have the cells `free`.
    #[inline(always)]
    pub(super) fn load<const DIAGONALS: bool>(
        &mut self,
        cpu: V::Cpu,
        flood: &Flood<K>,
        starts: &[usize; SIDE],
        free: &[u32; SIDE],
        blocked: V,
    ) {
        let mut prices = [V::splat(cpu, 1.into()); SIDE];
        match flood.rates {
            Rates::Unit => {}
            Rates::Bytes(all) => {
                for row in 0..SIDE {
                    prices[row] = V::widen(cpu, &all[starts[row]..starts[row] + SIDE]);
                }
            }
            Rates::Keys(all) => {
                for row in 0..SIDE {
                    prices[row] = V::load(cpu, &all[starts[row]..starts[row] + SIDE]);
                }
            }
        }
        let straight = V::splat(cpu, flood.scale.straight);
        for row in 0..SIDE {
            let step = if DIAGONALS { prices[row].mul(straight) } else { prices[row] };
            self.rows[row] = step.select(free[row], blocked);
        }
        self.cols = self.rows;
        V::transpose(&mut self.cols);
        if !DIAGONALS {
            return;
        }
        let diagonal = V::splat(cpu, flood.scale.diagonal);
        for row in 1..SIDE {
            let (above, below) = (u64::from(free[row - 1]), u64::from(free[row]));
            // Each 2×2 block is known by the lane of its left column.
            let falling =
                (above & below >> 1 & flood.steps.corners.allow(above >> 1, below)) as u32;
            let rising = (below & above >> 1 & flood.steps.corners.allow(below >> 1, above)) as u32;
            let (upper, lower) = (prices[row - 1].mul(diagonal), prices[row].mul(diagonal));
            let paid = if flood.backward {
                [
                    upper.slide_up(upper),
                    upper.slide_down(upper),
                    lower.slide_up(lower),
                    lower.slide_down(lower),
                ]
            } else {
                [lower, lower, upper, upper]
            };
            self.diagonals[row] = [
                paid[0].select(falling << 1, blocked),
                paid[1].select(rising, blocked),
                paid[2].select(rising << 1, blocked),
                paid[3].select(falling, blocked),
            ];
        }
    }

    /// Lowers `keys` until they rest, and returns the number of rounds that took. Going backward,
    /// walls may be given keys, but pass none on.
    #[inline(always)]
    pub(super) fn relax<const DIAGONALS: bool>(
        &self,
        keys: &mut [V; SIDE],
        backward: bool,
        zero: V,
    ) -> usize {
        let mut rounds = 0;
        loop {
            let changes = sweep::<V, DIAGONALS>(keys, &self.rows, &self.diagonals, backward, zero);
            if rounds > 0 && changes.is_zero() {
                return rounds;
            }
            V::transpose(keys);
            sweep::<V, false>(keys, &self.cols, &self.diagonals, backward, zero);
            V::transpose(keys);
            rounds += 1;
        }
    }
}

/// Sweeps down and up at once, since each is a chain that waits on itself. Returns zero if
/// nothing changed.
#[inline(always)]
fn sweep<V: Vector, const DIAGONALS: bool>(
    keys: &mut [V; SIDE],
    straight: &[V; SIDE],
    diagonals: &[[V; 4]; SIDE],
    backward: bool,
    zero: V,
) -> V {
    let (down, up) = if backward {
        (&straight[..15], &straight[1..])
    } else {
        (&straight[1..], &straight[..15])
    };
    let mut changes = [zero; 2];
    each_step!(step, {
        let [from_left, from_right, ..] = diagonals[step];
        let new = lower::<V, DIAGONALS>(
            keys[step],
            keys[step - 1],
            down[step - 1],
            from_left,
            from_right,
        );
        changes[0] = changes[0].or_difference(new, keys[step]);
        keys[step] = new;

        let row = SIDE - 1 - step;
        let [.., from_left, from_right] = diagonals[row + 1];
        let new = lower::<V, DIAGONALS>(keys[row], keys[row + 1], up[row], from_left, from_right);
        changes[1] = changes[1].or_difference(new, keys[row]);
        keys[row] = new;
    });
    changes[0].or_difference(changes[1], zero)
}

#[inline(always)]
fn lower<V: Vector, const DIAGONALS: bool>(
    row: V,
    from: V,
    straight: V,
    from_left: V,
    from_right: V,
) -> V {
    let row = row.min(from.add(straight));
    if !DIAGONALS {
        return row;
    }
    // The lane that wraps around is blocked.
    row.min(from.slide_up(from).add(from_left)).min(from.slide_down(from).add(from_right))
}
