//! Runs the tile sweeps: alone, or on a large map in rounds on several threads.
//!
//! Each thread owns every so many stripes of tiles. In a round it visits its tiles of the wavefront,
//! and the edges that cross to another's stripe are posted for the next. Keys only fall, and rest at
//! the same values in whatever order tiles are visited.

use rayon::prelude::*;

use super::sheet::{Entry, Letter, PITCH, Sheet, Stripes};
use super::sweep::{Sweeper, Turn};
use super::{Filled, Flood, Seed, export};
use crate::StopReason;
use crate::grid::cost::Key;

/// With fewer tiles waiting, a round is not worth waking another thread for.
const FEW_TILES: usize = 32;
/// A round goes this many times as far past the first waiting tile as the middle one is. With few
/// tiles it is shorter, since a thread that runs ahead on a winding map must do its tiles again.
const REACH: u64 = 5;
const SHORT_REACH: u64 = 2;

/// `seeds` are in order, and the flood's vector level must have sweeps.
pub(super) fn sweep<K: Key, L: Entry>(
    flood: &Flood<K>,
    seeds: &[Seed<K>],
) -> Result<Filled<K>, StopReason> {
    let is_large = flood.grid.len() > 2 * flood.tuning.cells_a_thread;
    let may_share = is_large && flood.goals.is_empty() && flood.seams == [false; 3];
    // Across low stripes, a way would change hands at every tile, and wait for a round each time.
    let most_threads = (3 * flood.grid.rows() / flood.tuning.cells_a_thread.isqrt()).max(1);
    let threads = if may_share { rayon::current_num_threads().min(most_threads) } else { 1 };
    let stripes = Stripes::new(flood.grid, threads);
    let sweeper =
        |owner| Ok(Sweeper::new(flood, Sheet::new(flood, stripes, owner)?, stripes.owners));
    let mut sweepers: Vec<Sweeper<K, L>> =
        (0..stripes.owners).map(sweeper).collect::<Result<_, StopReason>>()?;
    for &(key, index) in seeds {
        let cell = flood.grid.cell(index as usize);
        let owner = stripes.owner(cell.0.saturating_sub(1) / PITCH);
        sweepers[owner].sheet.offer(cell, L::from_rank(key.rank()));
    }
    let floor = match &mut sweepers[..] {
        [alone] => alone.take_turn(Turn { mail: &[], until: u64::MAX })?,
        all => in_rounds(all, flood.cap.rank())?,
    };
    export::finish(sweepers.into_iter().map(|it| it.sheet).collect(), stripes, flood, floor)
}

/// If the sweeps give up, returns a rank below which every key is final.
fn in_rounds<K: Key, L: Entry>(
    sweepers: &mut [Sweeper<K, L>],
    cap: u64,
) -> Result<Option<u64>, StopReason> {
    let mut mail: Vec<Letter<L>> = Vec::new();
    let mut waiting = Vec::new();
    loop {
        mail.clear();
        waiting.clear();
        for Sweeper { sheet, .. } in sweepers.iter_mut() {
            mail.append(&mut sheet.outbox);
            sheet.sample_open(&mut waiting);
        }
        let floor = sweepers.iter_mut().filter_map(|it| Some(it.sheet.first()?.0)).min();
        let floor = floor.filter(|&floor| floor <= cap);
        let has_credit = Sweeper::share_credit(sweepers);
        if mail.is_empty() && (floor.is_none() || !has_credit) {
            return Ok(floor);
        }
        let are_few = sweepers.iter().map(|it| it.sheet.open_len()).sum::<usize>() < FEW_TILES;
        let until = floor.filter(|_| has_credit).map_or(0, |floor| {
            let middle = waiting.len() / 2;
            let span = waiting.select_nth_unstable(middle).1.saturating_sub(floor);
            let reach = if are_few { SHORT_REACH } else { REACH };
            (floor + 1).saturating_add(span.saturating_mul(reach))
        });
        let turn = Turn { mail: &mail, until };
        if are_few {
            sweepers.iter_mut().try_for_each(|it| it.take_turn(turn).map(drop))?;
        } else {
            sweepers.par_iter_mut().try_for_each(|it| it.take_turn(turn).map(drop))?;
        }
    }
}
