//! From tiles to keys row after row.

use std::mem::MaybeUninit;

use rayon::prelude::*;

use super::sheet::{Entry, PITCH, SIDE, Sheet, Stripes, Tile};
use super::{Filled, Flood, Tuning};
use crate::StopReason;
use crate::base::memory::reserved;
use crate::grid::cost::Key;
use crate::grid::map::Payer;
use crate::simd::{Kernel, Vector};

/// The keys, and the cells from which a queue must go on. `floor` is where the sweeps gave up, if
/// they did.
pub(super) fn finish<K: Key, L: Entry>(
    mut sheets: Vec<Sheet<L>>,
    stripes: Stripes,
    flood: &Flood<K>,
    floor: Option<u64>,
) -> Result<Filled<K>, StopReason> {
    sheets.iter_mut().for_each(Sheet::merge_sides);
    let may_near_cap = sheets.iter().any(|sheet| sheet.has_high_keys);
    let beyond_cap = L::from_rank((flood.cap.rank() + 1).min(L::BLOCKED.rank()));
    let mut keys = export(&sheets, stripes, flood, beyond_cap)?;
    let mut left = Vec::new();
    // A key within a step of the lanes' top may have neighbours that the lanes could not hold.
    let brink = L::BLOCKED.rank().saturating_sub(flood.scale.greatest_step.rank());
    if flood.cap.rank() >= L::BLOCKED.rank() && may_near_cap {
        let on_brink =
            (0..).zip(&keys).filter(|&(_, &key)| key.rank() >= brink && key != K::UNREACHED);
        left.extend(on_brink.map(|(index, &key)| (key, index)));
    }
    if let Some(floor) = floor {
        for (cell, entry) in sheets.iter().flat_map(Sheet::open_cells) {
            if entry.rank() >= floor && entry < beyond_cap {
                let index = flood.grid.index(cell);
                keys[index] = keys[index].least(K::from_rank(entry.rank()));
                left.push((keys[index], index as u32));
            }
        }
    }
    sheets.into_iter().for_each(Sheet::recycle);
    Ok(Filled { keys, left, may_near_cap })
}

/// Keys from `beyond_cap` on become unreached. Most of the time on a large map goes to faulting in
/// the array, which threads can share.
fn export<K: Key, L: Entry>(
    sheets: &[Sheet<L>],
    stripes: Stripes,
    flood: &Flood<K>,
    beyond_cap: L,
) -> Result<Vec<K>, StopReason> {
    let len = flood.grid.len();
    let cols = flood.grid.cols();
    let Tuning { simd, cells_a_thread, .. } = flood.tuning;
    let mut keys = reserved(len)?;
    let write = |top: usize, out: &mut [MaybeUninit<K>]| {
        let written = if flood.payer == Payer::Left {
            simd.run(Rows::<K, L, true> { sheets, stripes, top, cols, beyond_cap, out })
        } else {
            simd.run(Rows::<K, L, false> { sheets, stripes, top, cols, beyond_cap, out })
        };
        written.expect("the sweeps ran at this level")
    };
    let out = &mut keys.spare_capacity_mut()[..len];
    let written = if len > 2 * cells_a_thread {
        let rows = cells_a_thread.div_ceil(cols);
        let pieces = out.par_chunks_mut(rows * cols).enumerate();
        pieces.map(|(piece, out)| write(piece * rows, out)).sum()
    } else {
        write(0, out)
    };
    assert_eq!(written, len, "every key is written");
    // SAFETY: the pieces are disjoint parts of the first `len` slots, and that many were written.
    unsafe { keys.set_len(len) };
    Ok(keys)
}

/// Whole rows, from `top` on.
struct Rows<'a, K, L: Entry, const WALLS_HAVE_KEYS: bool> {
    sheets: &'a [Sheet<'a, L>],
    stripes: Stripes,
    top: usize,
    cols: usize,
    beyond_cap: L,
    out: &'a mut [MaybeUninit<K>],
}

impl<K: Key, L: Entry, const WALLS_HAVE_KEYS: bool> Kernel<L> for Rows<'_, K, L, WALLS_HAVE_KEYS> {
    /// How many slots were written.
    type Output = usize;

    #[inline(always)]
    fn run<V: Vector<Lane = L>>(self, _: V::Cpu) -> usize {
        let Self { sheets, stripes, top, cols, beyond_cap, out } = self;
        let mut written = 0;
        let nothing = Tile::UNREACHED;
        let mut tiles = Vec::new();
        for (row, out) in (top..).zip(out.chunks_exact_mut(cols)) {
            // Tiles share their first row with the band above.
            let band = row.saturating_sub(1) / PITCH;
            let row = row - band * PITCH;
            if row == 1 || tiles.is_empty() {
                tiles.clear();
                let sheet = &sheets[stripes.owner(band)];
                tiles.extend(sheet.band(band).map(|tile| tile.unwrap_or(&nothing)));
            }
            let (last, others) = tiles.split_last().expect("a band has a tile");
            let mut col = 0;
            for tile in others {
                write_row::<K, L, WALLS_HAVE_KEYS>(tile, row, beyond_cap, &mut out[col..][..SIDE]);
                col += PITCH;
            }
            let mut whole = [MaybeUninit::uninit(); SIDE];
            write_row::<K, L, WALLS_HAVE_KEYS>(last, row, beyond_cap, &mut whole);
            let rest = &whole[..cols - col];
            out[col..].copy_from_slice(rest);
            written += col + rest.len();
        }
        written
    }
}

#[inline(always)]
fn write_row<K: Key, L: Entry, const WALLS_HAVE_KEYS: bool>(
    tile: &Tile<L>,
    row: usize,
    beyond_cap: L,
    out: &mut [MaybeUninit<K>],
) {
    let entries = tile.rows[row];
    let free = if WALLS_HAVE_KEYS { tile.free[row] } else { u16::MAX };
    for lane in 0..SIDE {
        let is_reached = (entries[lane] < beyond_cap) & (free & 1 << lane != 0);
        let key = if is_reached { K::from_rank(entries[lane].rank()) } else { K::UNREACHED };
        out[lane].write(key);
    }
}
