//! Bit-parallel BFS over poses, 64 at a time, for commands that all cost 1.
//!
//! A tile is 8×8 cells, with a word for each heading. A turn is an OR of words, and a step is a
//! shift under the mask of free cells. Only tiles that hold some of the wave are visited, so the
//! time is at worst linear in the poses. The design is our own.
//! Plain twin: `Search::dijkstra` over the robot's commands, in the tests.

use foldhash::HashMap;

use super::depths::{Depths, Poses};
use super::{Heading, Pose, Stops};
use crate::base::memory::filled;
use crate::base::watch::Progress;
use crate::grid::map::{Cell, Distance, Grid};
use crate::{Simd, StopReason};

pub(super) const SIDE: usize = 8;

const LEFT_COLUMN: u64 = 0x0101_0101_0101_0101;

struct Reached {
    pose: (Cell, Heading),
    depth: i32,
}

#[derive(Clone, Copy, Default)]
struct Tile {
    /// Poses whose depth is written.
    seen: Poses,
    /// Poses that the last layer leads back to; some may be seen.
    pending: Poses,
    free: u64,
    is_queued: bool,
    has_start: bool,
}

pub(super) struct BitBfs {
    grid: Grid,
    /// With a border of walls, `across` to a row.
    tiles: Vec<Tile>,
    across: usize,
    touched: Vec<u32>,
    /// Valid only where seen.
    depths: Depths,
    pub(super) simd: Simd,
}

impl BitBfs {
    pub(super) fn new(grid: &Grid) -> Result<Self, StopReason> {
        let across = grid.cols().div_ceil(SIDE) + 1;
        let mut tiles = filled((grid.rows().div_ceil(SIDE) + 2) * across, Tile::default())?;
        for row in 0..grid.rows() {
            let band = &mut tiles[(row / SIDE + 1) * across..][..across - 1];
            for (col, tile) in (0..).step_by(SIDE).zip(band) {
                let on_map = (1 << SIDE.min(grid.cols() - col)) - 1;
                tile.free |=
                    (grid.bits.window(grid.bits.place((row, col))) & on_map) << (row % SIDE * SIDE);
            }
        }
        let depths = Depths::new(tiles.len())?;
        Ok(Self {
            grid: grid.clone(),
            tiles,
            across,
            touched: Vec::new(),
            depths,
            simd: Simd::active(),
        })
    }

    pub(super) fn table(
        mut self,
        stride: usize,
        goals: &[Pose],
        progress: Progress,
    ) -> Result<Vec<i32>, StopReason> {
        self.spread(stride, &[], goals, progress)?;
        self.simd.widest(
            #[inline(always)]
            || self.depths.table(&self.grid, self.across, |tile| self.tiles[tile].seen),
        )
    }

    pub(super) fn plan(
        &mut self,
        stride: usize,
        starts: &[Pose],
        goals: &[Pose],
        progress: Progress,
    ) -> Result<Option<Stops>, StopReason> {
        for tile in self.touched.drain(..) {
            let tile = &mut self.tiles[tile as usize];
            *tile = Tile { free: tile.free, ..Tile::default() };
        }
        let Some(start) = self.spread(stride, starts, goals, progress)? else {
            return Ok(None);
        };
        let mut at = start.pose;
        let mut stops = vec![at];
        for depth in (0..start.depth).rev() {
            let (cell, heading) = at;
            let ahead = |&cell: &Cell| {
                Some(heading.direction().from(cell)).filter(|&next| self.grid.is_free(next))
            };
            let runs =
                std::iter::successors(ahead(&cell), ahead).take(stride).map(|cell| (cell, heading));
            // The last choice is taken, so that a plan goes as far as it can before it turns.
            let choices =
                [(cell, heading.turned(3)), (cell, heading.turned(1))].into_iter().chain(runs);
            at = choices
                .filter(|&next| self.depth(next) == Some(depth))
                .last()
                .expect("a layer leads to the one before it");
            stops.push(at);
        }
        Ok(Some(Stops { cost: Distance::Whole(start.depth as u64), poses: stops }))
    }

    /// A cell's tile, and its bit there.
    fn locate(&self, (row, col): Cell) -> (usize, u64) {
        ((row / SIDE + 1) * self.across + col / SIDE, 1 << (row % SIDE * SIDE + col % SIDE))
    }

    fn depth(&self, (cell, heading): (Cell, Heading)) -> Option<i32> {
        let (tile, bit) = self.locate(cell);
        (self.tiles[tile].seen[heading as usize] & bit != 0)
            .then(|| self.depths.get(tile, heading, bit))
    }

    /// Writes depths outwards from `goals`, until one of `starts` has one.
    fn spread(
        &mut self,
        stride: usize,
        starts: &[Pose],
        goals: &[Pose],
        mut progress: Progress,
    ) -> Result<Option<Reached>, StopReason> {
        self.simd.widest(
            #[inline(always)]
            || self.layers(stride, starts, goals, &mut progress),
        )
    }

    #[inline(always)]
    fn layers(
        &mut self,
        stride: usize,
        starts: &[Pose],
        goals: &[Pose],
        progress: &mut Progress,
    ) -> Result<Option<Reached>, StopReason> {
        let mut queue = Vec::new();
        let mut wave = Vec::new();
        for goal in goals {
            let (tile, bit) = self.locate(goal.cell);
            for heading in goal.headings() {
                self.tiles[tile].pending[heading as usize] |= bit;
            }
            queue.push(tile as u32);
        }
        let mut wanted: HashMap<u32, Poses> = HashMap::default();
        for start in starts {
            let (tile, bit) = self.locate(start.cell);
            for heading in start.headings() {
                wanted.entry(tile as u32).or_default()[heading as usize] |= bit;
            }
            self.tiles[tile].has_start = true;
            self.touched.push(tile as u32);
        }
        for depth in 0.. {
            let mut has_arrived = false;
            let mut count = 0;
            wave.clear();
            for number in queue.drain(..) {
                let tile = &mut self.tiles[number as usize];
                let fresh: Poses =
                    std::array::from_fn(|heading| tile.pending[heading] & !tile.seen[heading]);
                if tile.seen == [0; 4] {
                    self.touched.push(number);
                    self.depths.begin(number as usize, depth as u32);
                }
                tile.pending = [0; 4];
                tile.is_queued = false;
                tile.seen = std::array::from_fn(|heading| tile.seen[heading] | fresh[heading]);
                has_arrived |= tile.has_start
                    && (0..4).any(|heading| wanted[&number][heading] & fresh[heading] != 0);
                if fresh != [0; 4] {
                    wave.push((number, fresh));
                    self.depths.write(number as usize, fresh, depth as u32)?;
                    count += fresh.iter().map(|word| word.count_ones() as usize).sum::<usize>();
                }
            }
            progress.add(count)?;
            let mut poses = starts
                .iter()
                .flat_map(|start| start.headings().map(|heading| (start.cell, heading)));
            if has_arrived && let Some(pose) = poses.find(|&pose| self.depth(pose).is_some()) {
                return Ok(Some(Reached { pose, depth }));
            }
            if wave.is_empty() {
                break;
            }
            for &(number, fresh) in &wave {
                self.step_back(number as usize, fresh, stride, &mut queue);
            }
        }
        Ok(None)
    }

    /// Marks as pending the poses from which one command leads to `fresh`.
    #[inline(always)]
    fn step_back(&mut self, number: usize, fresh: Poses, stride: usize, queue: &mut Vec<u32>) {
        // For each heading: the tile behind, and a step back within a tile and into that one.
        let behind = [number + self.across, number - 1, number - self.across, number + 1];
        let within = |[n, e, s, w]: [u64; 4]| {
            [n << 8, (e & !LEFT_COLUMN) >> 1, s >> 8, w << 1 & !LEFT_COLUMN]
        };
        let over = |[n, e, s, w]: [u64; 4]| {
            [n >> 56, (e & LEFT_COLUMN) << 7, s << 56, w >> 7 & LEFT_COLUMN]
        };
        let free = self.tiles[number].free;
        let free_behind = behind.map(|tile| self.tiles[tile].free);
        let upright = fresh[0] | fresh[2];
        let sideways = fresh[1] | fresh[3];
        let mut here = [sideways, upright, sideways, upright];
        let mut there = [0; 4];
        let mut near = fresh;
        let mut far = [0; 4];
        for _ in 0..stride {
            let stayed = within(near);
            let crossed = over(near);
            let went_on = within(far);
            for heading in 0..4 {
                near[heading] = stayed[heading] & free;
                far[heading] = (crossed[heading] | went_on[heading]) & free_behind[heading];
                here[heading] |= near[heading];
                there[heading] |= far[heading];
            }
        }
        let mut tail = queue.len();
        queue.extend([0; 5]);
        let mut enqueue = |number: usize, tile: &mut Tile, unseen: u64| {
            queue[tail] = number as u32;
            tail += usize::from((unseen != 0) & !tile.is_queued);
            tile.is_queued |= unseen != 0;
        };
        let mut unseen_here = 0;
        for heading in 0..4 {
            let tile = &mut self.tiles[number];
            let unseen = here[heading] & !tile.seen[heading];
            tile.pending[heading] |= unseen;
            unseen_here |= unseen;
            let tile = &mut self.tiles[behind[heading]];
            let unseen = there[heading] & !tile.seen[heading];
            tile.pending[heading] |= unseen;
            enqueue(behind[heading], tile, unseen);
        }
        enqueue(number, &mut self.tiles[number], unseen_here);
        queue.truncate(tail);
    }
}
