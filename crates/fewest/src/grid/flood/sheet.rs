//! The tiles that a sweep has reached, each whole in memory, and the open list of those that wait.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Flood;
use super::heuristic::Heuristic;
use crate::StopReason;
use crate::base::memory::{filled, reserved};
use crate::base::spare;
use crate::grid::cost::{Key, Rank};
use crate::grid::map::{Cell, Grid};
use crate::simd::{Lane, Vector};

pub(super) const SIDE: usize = 16;
/// The distance between the corners of neighbouring tiles.
pub(super) const PITCH: usize = SIDE - 1;

/// A key as a tile holds it.
pub(super) trait Entry: Lane + Rank {
    /// An unreached cell, or a step that is not allowed. Adding to it never wraps.
    const BLOCKED: Self;
    /// The low bits of a rank that the order of tiles ignores, so that the rest fit in 32.
    const IGNORED_BITS: u32 = 0;
}

impl Entry for u16 {
    const BLOCKED: Self = u16::MAX;
}

impl Entry for u32 {
    const BLOCKED: Self = u32::MAX / 2;
}

impl Entry for f64 {
    const BLOCKED: Self = f64::INFINITY;
    const IGNORED_BITS: u32 = 32;
}

#[repr(C, align(64))]
pub(super) struct Tile<L> {
    pub(super) rows: [[L; SIDE]; SIDE],
    /// The first and the last column. While the tile waits, either copy of a cell may be lower.
    pub(super) sides: [[L; SIDE]; 2],
    pub(super) free: [u16; SIDE],
    pub(super) corner: Cell,
    /// Whether a neighbour has lowered the top or the bottom row since the last visit.
    pub(super) has_new_rows: bool,
    /// The least that it can cost from here to the goal, by the heuristic.
    estimate: u32,
    reached: u32,
}

impl<L: Entry> Tile<L> {
    pub(super) const UNREACHED: Self = Self {
        rows: [[L::BLOCKED; SIDE]; SIDE],
        sides: [[L::BLOCKED; SIDE]; 2],
        free: [0; SIDE],
        corner: (0, 0),
        has_new_rows: false,
        estimate: 0,
        reached: 0,
    };

    /// How many cells have been reached since the last call.
    #[inline(always)]
    pub(super) fn count_fresh<V: Vector<Lane = L>>(&mut self, cpu: V::Cpu, blocked: V) -> usize {
        // Four rows stand for all: this only steers the credit and the progress.
        let mut reached = 0;
        for row in [2, 5, 10, 13] {
            reached += 4 * V::load(cpu, &self.rows[row]).below(blocked).count_ones();
        }
        let fresh = reached - self.reached;
        self.reached = reached;
        fresh as usize
    }
}

#[derive(Clone, Copy)]
struct Place {
    /// Where its tile is in [`Sheet::tiles`], or [`UNMADE`], [`FOREIGN`] or [`BORDER`].
    slot: u32,
    /// The order under which it waits, or [`ASLEEP`].
    order: u32,
}

const UNMADE: u32 = u32::MAX - 2;
/// In another thread's sheet.
const FOREIGN: u32 = u32::MAX - 1;
const BORDER: u32 = u32::MAX;
const ASLEEP: u32 = u32::MAX;

/// How the bands of tiles across a map are dealt out among threads.
#[derive(Clone, Copy)]
pub(super) struct Stripes {
    pub(super) owners: usize,
    bands_each: usize,
}

impl Stripes {
    pub(super) fn new(grid: &Grid, owners: usize) -> Self {
        // Enough stripes to share any wavefront evenly.
        let bands = grid.rows().div_ceil(PITCH);
        Self { owners, bands_each: (bands / (16 * owners)).max(1) }
    }

    pub(super) fn owner(self, band: usize) -> usize {
        if self.owners == 1 { 0 } else { band / self.bands_each % self.owners }
    }
}

/// An edge on its way to a tile in another sheet.
pub(super) struct Letter<L> {
    place: usize,
    side: usize,
    edge: [L; SIDE],
}

pub(super) struct Sheet<'a, L: Entry> {
    grid: &'a Grid,
    /// Row after row, with a border.
    places: Vec<Place>,
    across: usize,
    /// Those past the `made` ones are left from an earlier flood.
    tiles: Vec<Tile<L>>,
    made: usize,
    heuristic: Option<Heuristic>,
    /// An order in the high half, and a place in the low.
    open: BinaryHeap<Reverse<u64>>,
    pub(super) outbox: Vec<Letter<L>>,
    /// Whether a tile was given a key that is at least `high`.
    pub(super) has_high_keys: bool,
    /// From a lower key than this, no way within a tile can fill the lanes or near the cap.
    high: L,
}

impl<'a, L: Entry> Sheet<'a, L> {
    pub(super) fn new<K: Key>(
        flood: &Flood<'a, K>,
        stripes: Stripes,
        owner: usize,
    ) -> Result<Self, StopReason> {
        let grid = flood.grid;
        let longest = flood.scale.greatest_step.rank().saturating_mul((SIDE * SIDE) as u64 + 1);
        let high = L::from_rank(L::BLOCKED.rank().min(flood.cap.rank()).saturating_sub(longest));
        let [down, across] = [grid.rows(), grid.cols()].map(|len| (len - 1).div_ceil(PITCH).max(1));
        let mut places = filled((down + 2) * (across + 1), Place { slot: BORDER, order: ASLEEP })?;
        let mut own = 0;
        for (band, row) in places.chunks_mut(across + 1).skip(1).take(down).enumerate() {
            let is_own = stripes.owner(band) == owner;
            row[..across]
                .fill(Place { slot: if is_own { UNMADE } else { FOREIGN }, order: ASLEEP });
            own += usize::from(is_own) * across;
        }
        let tiles = spare::take_or(|tiles: &Vec<_>| tiles.capacity() >= own, || reserved(own))?;

        Ok(Self {
            grid,
            places,
            across: across + 1,
            tiles,
            made: 0,
            heuristic: flood.heuristic().filter(|_| L::IGNORED_BITS == 0),
            open: BinaryHeap::with_capacity(256),
            outbox: Vec::new(),
            has_high_keys: false,
            high,
        })
    }

    /// Lowers a cell's key from outside its tile.
    pub(super) fn offer(&mut self, cell: Cell, key: L) {
        let (place, (row, col)) = self.locate(cell);
        let slot = self.slot(place).expect("the cell is in this sheet");
        self.has_high_keys |= key >= self.high;
        let tile = &mut self.tiles[slot];
        if key < tile.rows[row][col] {
            tile.rows[row][col] = key;
            tile.has_new_rows = true;
            self.wake(place, slot, key);
        }
    }

    /// Offers the keys that a tile at rest has on a seam to the copies on the map's other side.
    pub(super) fn cross_seams(&mut self, place: usize, [_, down, across]: [bool; 3]) {
        let slot = self.places[place].slot as usize;
        let (top, left) = self.tiles[slot].corner;
        let (last_row, last_col) = (self.grid.rows() - 1, self.grid.cols() - 1);
        let mut cross = |(row, col): Cell, copy: Cell| {
            let tile = &self.tiles[slot];
            if tile.free[row] >> col & 1 != 0 && tile.rows[row][col] < L::BLOCKED {
                self.offer(copy, tile.rows[row][col]);
            }
        };
        for (row, copy) in [(0, last_row), (last_row, 0)] {
            if down && (top..top + SIDE).contains(&row) {
                (0..SIDE).for_each(|col| cross((row - top, col), (copy, left + col)));
            }
        }
        for (col, copy) in [(0, last_col), (last_col, 0)] {
            if across && (left..left + SIDE).contains(&col) {
                (0..SIDE).for_each(|row| cross((row, col - left), (top + row, copy)));
            }
        }
    }

    /// A tile that holds a cell, and where it is in that tile.
    fn locate(&self, (row, col): Cell) -> (usize, Cell) {
        let (down, across) = (row.saturating_sub(1) / PITCH, col.saturating_sub(1) / PITCH);
        ((down + 1) * self.across + across, (row - down * PITCH, col - across * PITCH))
    }

    /// The rank of a cell's key so far.
    pub(super) fn rank(&self, index: u32) -> u64 {
        let (place, (row, col)) = self.locate(self.grid.cell(index as usize));
        let tile = self.tiles.get(self.places[place].slot as usize);
        tile.map_or(L::BLOCKED, |tile| tile.rows[row][col]).rank()
    }

    /// Makes the tile if need be; `None` if it is not in this sheet.
    #[inline(always)]
    fn slot(&mut self, place: usize) -> Option<usize> {
        match self.places[place].slot {
            BORDER | FOREIGN => None,
            UNMADE => Some(self.make(place)),
            slot => Some(slot as usize),
        }
    }

    #[inline(always)]
    fn make(&mut self, place: usize) -> usize {
        let slot = self.made;
        let band = place as u32 / self.across as u32 - 1;
        let number = place as u32 % self.across as u32;
        let corner = (band as usize * PITCH, number as usize * PITCH);
        if slot == self.tiles.len() {
            self.tiles.push(Tile::UNREACHED);
        }
        let tile = &mut self.tiles[slot];
        tile.rows = [[L::BLOCKED; SIDE]; SIDE];
        tile.sides = [[L::BLOCKED; SIDE]; 2];
        tile.corner = corner;
        tile.has_new_rows = false;
        tile.reached = 0;
        tile.estimate = self.heuristic.map_or(0, |heuristic| heuristic.estimate(corner, PITCH));
        self.grid.bits.square(corner, &mut tile.free);
        self.places[place].slot = slot as u32;
        self.made = slot + 1;
        slot
    }

    #[inline(always)]
    fn wake(&mut self, place: usize, slot: usize, key: L) {
        let order = (key.rank() >> L::IGNORED_BITS) as u32 + self.tiles[slot].estimate;
        if order < self.places[place].order {
            self.places[place].order = order;
            self.open.push(Reverse(u64::from(order) << 32 | place as u64));
        }
    }

    /// The tile whose turn it is, and a rank below which every key is final; with a heuristic,
    /// every key on a best way of less than that.
    #[inline(always)]
    pub(super) fn first(&mut self) -> Option<(u64, usize)> {
        loop {
            let Reverse(entry) = *self.open.peek()?;
            let order = entry >> 32;
            let place = entry as u32 as usize;
            if u64::from(self.places[place].order) == order {
                return Some((order << L::IGNORED_BITS, place));
            }
            self.open.pop();
        }
    }

    pub(super) fn open_len(&self) -> usize {
        self.open.len()
    }

    /// Adds the ranks of some of the tiles that wait.
    pub(super) fn sample_open(&self, ranks: &mut Vec<u64>) {
        ranks.extend(self.open.iter().step_by(8).map(|entry| entry.0 >> 32 << L::IGNORED_BITS));
    }

    /// The [`first`](Self::first) tile, which no longer waits.
    #[inline(always)]
    pub(super) fn take(&mut self, place: usize) -> &mut Tile<L> {
        self.open.pop();
        self.places[place].order = ASLEEP;
        &mut self.tiles[self.places[place].slot as usize]
    }

    /// Gives a tile's top, bottom, left or right `edge` to the tile beyond, where it is lower.
    #[inline(always)]
    pub(super) fn hand_over<V: Vector<Lane = L>>(
        &mut self,
        cpu: V::Cpu,
        from: usize,
        side: usize,
        edge: V,
        blocked: V,
    ) {
        if edge.below(blocked) == 0 {
            return;
        }
        let place = [from - self.across, from + self.across, from - 1, from + 1][side];
        if side < 2 && self.places[place].slot == FOREIGN {
            let mut letter = Letter { place, side, edge: [L::BLOCKED; SIDE] };
            edge.store(&mut letter.edge);
            self.outbox.push(letter);
        }
        self.receive(cpu, place, side, edge, blocked);
    }

    /// Takes those of the letters that are for this sheet.
    #[inline(always)]
    pub(super) fn read<V: Vector<Lane = L>>(
        &mut self,
        cpu: V::Cpu,
        mail: &[Letter<L>],
        blocked: V,
    ) {
        for Letter { place, side, edge } in mail {
            self.receive(cpu, *place, *side & 1, V::load(cpu, edge), blocked);
        }
    }

    #[inline(always)]
    fn receive<V: Vector<Lane = L>>(
        &mut self,
        cpu: V::Cpu,
        place: usize,
        side: usize,
        edge: V,
        blocked: V,
    ) {
        let Some(slot) = self.slot(place) else { return };
        let tile = &mut self.tiles[slot];
        let facing = [PITCH, 0, 1, 0][side];
        let copy = if side < 2 { &mut tile.rows[facing] } else { &mut tile.sides[facing] };
        let old = V::load(cpu, copy);
        let better = edge.below(old);
        if better == 0 {
            return;
        }
        edge.min(old).store(copy);
        tile.has_new_rows |= side < 2;
        self.has_high_keys |= better & !edge.below(V::splat(cpu, self.high)) != 0;
        self.wake(place, slot, edge.select(better, blocked).least());
    }

    pub(super) fn has_heuristic(&self) -> bool {
        self.heuristic.is_some()
    }

    /// Brings what the waiting tiles were given at their sides into their rows.
    pub(super) fn merge_sides(&mut self) {
        for place in self.places.iter().filter(|place| place.order != ASLEEP) {
            let Tile { rows, sides, .. } = &mut self.tiles[place.slot as usize];
            for (col, side) in [0, PITCH].into_iter().zip(sides) {
                for (row, key) in rows.iter_mut().zip(*side) {
                    if key < row[col] {
                        row[col] = key;
                    }
                }
            }
        }
    }

    /// Leaves the tiles' memory to this thread's next flood.
    pub(super) fn recycle(self) {
        let bytes = self.tiles.capacity() * size_of::<Tile<L>>();
        spare::keep(self.tiles, bytes);
    }

    /// The free cells of the tiles on the open list.
    pub(super) fn open_cells(&self) -> impl Iterator<Item = (Cell, L)> {
        let open = self.places.iter().filter(|place| place.order != ASLEEP);
        open.flat_map(|place| {
            let tile = &self.tiles[place.slot as usize];
            let cells = (0..SIDE * SIDE)
                .map(|at| (at / SIDE, at % SIDE))
                .filter(|&(row, col)| tile.free[row] >> col & 1 != 0);
            cells
                .map(|(row, col)| ((tile.corner.0 + row, tile.corner.1 + col), tile.rows[row][col]))
        })
    }

    /// The tiles of a band across the map, where they have been made.
    pub(super) fn band(&self, band: usize) -> impl Iterator<Item = Option<&Tile<L>>> {
        let places = &self.places[(band + 1) * self.across..][..self.across - 1];
        places.iter().map(|place| self.tiles.get(place.slot as usize))
    }
}
