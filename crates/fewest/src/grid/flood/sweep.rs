//! Tile sweeps: the map is relaxed a tile at a time, nearest tile first.
//!
//! Tiles share their edge rows and columns with their neighbours, so every step lies wholly
//! inside some tile and none needs a halo. A tile whose edge is lower than its neighbour's copy
//! hands it over and wakes that tile, to be taken in order of the least such key.
//!
//! The design is our own, akin to the heap-cell method of Chacon and Vladimirsky (2012). A winding
//! map may wake a tile many times, so [`Credit`] holds the time to a multiple of the cells.
//! Plain twin: `Search::distances` over a `Walk`.

use super::Flood;
use super::sheet::{Entry, Letter, PITCH, SIDE, Sheet};
use super::tile::Weights;
use crate::base::watch::Progress;
use crate::grid::cost::{Key, Rates, Scale};
use crate::simd::{Kernel, Vector};
use crate::{Simd, StopReason};

/// One thread's sweeps, on lanes of type `L`.
pub(super) struct Sweeper<'a, K: Key, L: Entry> {
    flood: &'a Flood<'a, K>,
    pub(super) sheet: Sheet<'a, L>,
    credit: Credit,
    progress: Progress<'a>,
}

/// Reading the `mail`, and visiting the tiles that wait below the rank `until`.
#[derive(Clone, Copy)]
pub(super) struct Turn<'a, L> {
    pub(super) mail: &'a [Letter<L>],
    pub(super) until: u64,
}

impl<'a, K: Key, L: Entry> Sweeper<'a, K, L> {
    pub(super) fn new(flood: &'a Flood<'a, K>, sheet: Sheet<'a, L>, threads: usize) -> Self {
        let mut credit = Credit::new::<K, L>(flood);
        credit.balance /= threads as i64;
        // Threads repeat some work, and a queue would have only one.
        credit.per_cell += credit.per_cell / 2 * i64::from(threads > 1);
        Self { flood, sheet, credit, progress: flood.progress() }
    }

    /// If the credit runs out, returns a rank below which this sheet has nothing to do.
    pub(super) fn take_turn(&mut self, turn: Turn<L>) -> Result<Option<u64>, StopReason> {
        self.flood.tuning.simd.run((self, turn)).expect("the level has sweeps")
    }

    /// Evens out what they have earned, and says whether they may go on.
    pub(super) fn share_credit(all: &mut [Self]) -> bool {
        let share = all.iter().map(|it| it.credit.balance).sum::<i64>() / all.len() as i64;
        all.iter_mut().for_each(|it| it.credit.balance = share);
        share > 0
    }
}

impl<K: Key, L: Entry> Kernel<L> for (&mut Sweeper<'_, K, L>, Turn<'_, L>) {
    type Output = Result<Option<u64>, StopReason>;

    #[inline(always)]
    fn run<V: Vector<Lane = L>>(self, cpu: V::Cpu) -> Self::Output {
        let (sweeper, turn) = self;
        sweeper.sheet.read(cpu, turn.mail, V::splat(cpu, L::BLOCKED));
        if sweeper.flood.steps.has_diagonals() {
            visit_tiles::<K, L, V, true>(cpu, sweeper, turn.until)
        } else {
            visit_tiles::<K, L, V, false>(cpu, sweeper, turn.until)
        }
    }
}

#[inline(always)]
fn visit_tiles<K: Key, L: Entry, V: Vector<Lane = L>, const DIAGONALS: bool>(
    cpu: V::Cpu,
    Sweeper { flood, sheet, credit, progress }: &mut Sweeper<K, L>,
    until: u64,
) -> Result<Option<u64>, StopReason> {
    let flood = *flood;
    let zero = V::splat(cpu, 0.into());
    let blocked = V::splat(cpu, L::BLOCKED);
    let mut unwalled = Weights::new(blocked);
    let mut walled = Weights::new(blocked);
    let is_unit = matches!(flood.rates, Rates::Unit);
    // The steps between offset hexes depend on where the tile lies.
    let is_uniform = flood.hexes.is_none_or(|layout| layout.staggered_axis().is_none());
    if is_unit {
        unwalled.load::<K, DIAGONALS>(cpu, flood, (0, 0), &[u16::MAX; SIDE], blocked);
    }
    // Steps can change places only if their sums are whole, and no zigzag is a short cut.
    let Scale { straight, across, diagonal, .. } = flood.scale;
    let is_plain =
        flood.hexes.is_none() && L::IGNORED_BITS == 0 && across == straight && diagonal >= straight;
    while let Some((floor, place)) = sheet.first().filter(|first| first.0 < until) {
        let all_final = if sheet.has_heuristic() { 0 } else { floor };
        if all_final > flood.cap.rank() || flood.goals.iter().any(|&goal| sheet.rank(goal) < floor)
        {
            break;
        }
        if !credit.is_positive() {
            return Ok(Some(all_final));
        }
        let tile = sheet.take(place);
        let is_open = is_unit && is_uniform && tile.free == [u16::MAX; SIDE];
        let weights = if is_open {
            &unwalled
        } else {
            walled.load::<K, DIAGONALS>(cpu, flood, tile.corner, &tile.free, blocked);
            &walled
        };
        let sweeps = weights.relax::<DIAGONALS>(
            cpu,
            tile,
            flood.payer,
            DIAGONALS && is_open && is_plain,
            zero,
        );
        let fresh = tile.count_fresh::<V>(cpu, blocked);
        let free = weights.free_edges(flood.payer, blocked);
        let top = V::load(cpu, &tile.rows[0]).select(free[0], blocked);
        let bottom = V::load(cpu, &tile.rows[PITCH]).select(free[1], blocked);
        let left = V::load(cpu, &tile.sides[0]).select(free[2], blocked);
        let right = V::load(cpu, &tile.sides[1]).select(free[3], blocked);
        // Written out, each side has branches of its own, which are easier to predict.
        sheet.hand_over(cpu, place, 0, top, blocked);
        sheet.hand_over(cpu, place, 1, bottom, blocked);
        sheet.hand_over(cpu, place, 2, left, blocked);
        sheet.hand_over(cpu, place, 3, right, blocked);
        if flood.seams != [false; 3] {
            sheet.cross_seams(place, flood.seams);
        }
        credit.account(sweeps, fresh);
        progress.add(fresh * PITCH * PITCH / (SIDE * SIDE))?;
    }
    Ok(None)
}

/// Sweeps earn what a queue would spend on each cell that they reach, and pay for their work.
/// Amounts are in about nanoseconds on the benchmark's machine; only their ratios matter.
struct Credit {
    balance: i64,
    per_cell: i64,
    per_sweep: i64,
}

impl Credit {
    fn new<K: Key, L>(flood: &Flood<K>) -> Self {
        if let Some(tiles) = flood.tuning.tiles {
            return Self { balance: tiles as i64, per_cell: 0, per_sweep: 0 };
        }
        let diagonals = i64::from(flood.steps.has_diagonals());
        let per_cell = match (flood.has_unit_steps(), size_of::<L>()) {
            (true, _) => 4 + 2 * diagonals,
            (false, ..8) => 12 + 12 * diagonals,
            (false, _) => 30 + 30 * diagonals,
        };
        let lanes_at_once =
            if flood.tuning.simd == Simd::Avx512 { 64 } else { 32 } / size_of::<L>();
        let per_sweep = (32 + 28 * diagonals) * SIDE.div_ceil(lanes_at_once) as i64;
        Self {
            balance: 100 * per_sweep + flood.grid.len() as i64 * per_cell / 100,
            per_cell,
            per_sweep,
        }
    }

    fn is_positive(&self) -> bool {
        self.balance > 0
    }

    fn account(&mut self, sweeps: usize, fresh_cells: usize) {
        self.balance +=
            fresh_cells as i64 * self.per_cell - (sweeps as i64 + 3) * self.per_sweep - 1;
    }
}
