//! One thread's loop over its open tiles, and the budget that decides when it gives up.

use super::relax::Weights;
use super::store::{BoundaryUpdate, TileStore};
use super::tile::{Entry, PITCH, SIDE};
use crate::base::Progress;
use crate::grid::cost::{Key, Rates, Scale};
use crate::grid::flood::problem::Flood;
use crate::simd::{Kernel, Vector};
use crate::{Simd, StopReason};

/// One thread's sweeps, on lanes of type `L`.
pub(super) struct Sweeper<'a, K: Key, L: Entry> {
    flood: &'a Flood<'a, K>,
    pub(super) store: TileStore<'a, L>,
    budget: Budget,
    progress: Progress<'a>,
}

/// A round applies the `updates`, and then relaxes the open tiles ranked below `until`.
#[derive(Clone, Copy)]
pub(super) struct Round<'a, L> {
    pub(super) updates: &'a [BoundaryUpdate<L>],
    pub(super) until: u64,
}

impl<'a, K: Key, L: Entry> Sweeper<'a, K, L> {
    pub(super) fn new(flood: &'a Flood<'a, K>, store: TileStore<'a, L>, threads: usize) -> Self {
        let mut budget = Budget::new::<K, L>(flood);
        budget.balance /= threads as i64;
        // Threads repeat some work, and the queue that would take over is single-threaded.
        budget.per_cell += budget.per_cell / 2 * i64::from(threads > 1);
        Self { flood, store, budget, progress: Progress::new(flood.watch) }
    }

    /// If the budget runs out, returns a rank below which this store has no open tile.
    pub(super) fn run_round(&mut self, round: Round<L>) -> Result<Option<u64>, StopReason> {
        self.flood.tuning.simd.run((self, round)).expect("the level has sweeps")
    }

    /// Divides the total budget equally, and returns whether any is left.
    pub(super) fn share_budget(all: &mut [Self]) -> bool {
        let share = all.iter().map(|it| it.budget.balance).sum::<i64>() / all.len() as i64;
        all.iter_mut().for_each(|it| it.budget.balance = share);
        share > 0
    }
}

impl<K: Key, L: Entry> Kernel<L> for (&mut Sweeper<'_, K, L>, Round<'_, L>) {
    type Output = Result<Option<u64>, StopReason>;

    #[inline(always)]
    fn run<V: Vector<Lane = L>>(self, cpu: V::Cpu) -> Self::Output {
        let (sweeper, round) = self;
        let blocked = V::splat(cpu, L::BLOCKED);
        for BoundaryUpdate { id, side, boundary } in round.updates {
            sweeper.store.receive(cpu, *id, *side & 1, V::load(cpu, boundary), blocked);
        }
        if sweeper.flood.steps.has_diagonals() {
            visit_tiles::<K, L, V, true>(cpu, sweeper, round.until)
        } else {
            visit_tiles::<K, L, V, false>(cpu, sweeper, round.until)
        }
    }
}

#[inline(always)]
fn visit_tiles<K: Key, L: Entry, V: Vector<Lane = L>, const DIAGONALS: bool>(
    cpu: V::Cpu,
    Sweeper { flood, store, budget, progress }: &mut Sweeper<K, L>,
    until: u64,
) -> Result<Option<u64>, StopReason> {
    let flood = *flood;
    let zero = V::splat(cpu, 0.into());
    let blocked = V::splat(cpu, L::BLOCKED);
    let mut empty_weights = Weights::new(blocked);
    let mut own_weights = Weights::new(blocked);
    let is_unit = matches!(flood.rates, Rates::Unit);
    // The steps between offset hexes, or rows of different sizes, depend on where the tile lies.
    let is_staggered = flood.hexes.is_some_and(|layout| layout.staggered_axis().is_some());
    let is_uniform = !is_staggered && flood.row_lengths.is_none();
    // All empty tiles, which have no walls or prices, have the same weights.
    if is_unit {
        empty_weights.load::<K, DIAGONALS>(cpu, flood, (0, 0), &[u16::MAX; SIDE], blocked);
    }
    // Steps can be reordered only if their sums are exact and no zigzag is a short cut.
    let Scale { straight, across, diagonal, .. } = flood.scale;
    let steps_commute =
        flood.hexes.is_none() && L::IGNORED_BITS == 0 && across == straight && diagonal >= straight;
    while let Some((floor, id)) = store.peek().filter(|first| first.0 < until) {
        let all_final = if store.heuristic.is_some() { 0 } else { floor };
        if all_final > flood.cap.rank() || flood.goals.iter().any(|&goal| store.rank(goal) < floor)
        {
            break;
        }
        if budget.balance <= 0 {
            return Ok(Some(all_final));
        }
        let tile = store.pop(id);
        let is_empty = is_unit && is_uniform && tile.free == [u16::MAX; SIDE];
        // One shared call of `load` would make less code, but up to a third more instructions.
        let weights = if is_empty {
            &empty_weights
        } else {
            own_weights.load::<K, DIAGONALS>(cpu, flood, tile.corner, &tile.free, blocked);
            &own_weights
        };
        let is_trivial = DIAGONALS && is_empty && steps_commute;
        let sweeps = weights.relax::<DIAGONALS>(cpu, tile, flood.payer, is_trivial, zero);
        let newly_reached = tile.count_newly_reached::<V>(cpu);
        let free = weights.free_boundaries(flood.payer, blocked);
        let top = V::load(cpu, &tile.rows[0]).select(free[0], blocked);
        let bottom = V::load(cpu, &tile.rows[PITCH]).select(free[1], blocked);
        let left = V::load(cpu, &tile.sides[0]).select(free[2], blocked);
        let right = V::load(cpu, &tile.sides[1]).select(free[3], blocked);
        // The four calls are unrolled so that each has its own branches, which predict better.
        store.send_boundary(cpu, id, 0, top, blocked);
        store.send_boundary(cpu, id, 1, bottom, blocked);
        store.send_boundary(cpu, id, 2, left, blocked);
        store.send_boundary(cpu, id, 3, right, blocked);
        if flood.seams != [false; 3] {
            store.cross_seams(id, flood.seams);
        }
        budget.account(sweeps, newly_reached);
        progress.add(newly_reached * PITCH * PITCH / (SIDE * SIDE))?;
    }
    Ok(None)
}

/// The sweeps start with enough for this many sweeps, so that they get past a maze near the seeds.
const INITIAL_SWEEPS: i64 = 100;
/// They also start with a queue's time for the whole map, divided by this.
const INITIAL_DIVISOR: i64 = 100;
/// Loading a tile and sending its boundaries takes as long as this many sweeps.
const OVERHEAD_SWEEPS: i64 = 3;

/// The budget grows by the time that a queue would spend on each cell that the sweeps reach, and
/// shrinks by the time of each sweep. Times are measured nanoseconds, but only their ratios matter.
struct Budget {
    balance: i64,
    per_cell: i64,
    per_sweep: i64,
}

impl Budget {
    fn new<K: Key, L>(flood: &Flood<K>) -> Self {
        if let Some(tiles) = flood.tuning.tiles {
            return Self { balance: tiles as i64, per_cell: 0, per_sweep: 0 };
        }
        let diagonals = i64::from(flood.steps.has_diagonals());
        // The queue would be BFS, or Dial's algorithm on integers or on floats.
        let per_cell = match (flood.has_unit_steps(), size_of::<L>()) {
            (true, _) => 4 + 2 * diagonals,
            (false, ..8) => 12 + 12 * diagonals,
            (false, _) => 30 + 30 * diagonals,
        };
        let lanes_at_once =
            if flood.tuning.simd == Simd::Avx512 { 64 } else { 32 } / size_of::<L>();
        // The vectors of one row run side by side, so each further one adds only half the time.
        let per_sweep = (16 + 14 * diagonals) * (1 + SIDE.div_ceil(lanes_at_once) as i64);
        let share = flood.grid.len() as i64 * per_cell / INITIAL_DIVISOR;
        Self { balance: INITIAL_SWEEPS * per_sweep + share, per_cell, per_sweep }
    }

    fn account(&mut self, sweeps: usize, newly_reached: usize) {
        let spent = (sweeps as i64 + OVERHEAD_SWEEPS) * self.per_sweep + 1;
        self.balance += newly_reached as i64 * self.per_cell - spent;
    }
}
