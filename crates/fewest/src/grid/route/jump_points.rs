//! Jump point search over bit rows, for maps whose free cells all cost the same.
//!
//! Of equal ways it follows only the one that goes diagonally first, which turns only beside a
//! wall's corner (Harabor and Grastien, 2011 and 2014). A straight run to the next corner is a few
//! operations on 55 cells at once; columns are rows of the transposed map. With four moves, up and
//! down take the diagonals' part. It costs an A* over the corners, plus the scans.
//! Plain twin: `Search::dijkstra` over a `Walk`.

use super::frontier::{Frontier, Spot, Verdict};
use super::landmarks::Landmarks;
use crate::grid::cost::Key;
use crate::grid::map::{Bits, Cell, Corners, Direction, Grid, Moves, Steps, open_steps};

type Offset = (isize, isize);

pub(super) fn search(
    grid: &Grid,
    transposed: &Bits,
    steps: Steps,
    landmarks: Option<&Landmarks>,
    frontier: &mut Frontier,
    (from, goal): (Cell, Cell),
) -> Verdict {
    // The pruning needs a diagonal step to be longer than a straight one, if only by a hair.
    let (straight, diagonal, per_landmark_key) = match steps.moves {
        Moves::Four => (1, 2, 1),
        Moves::Eight => (1 << 31, (1 << 31) + 1, 1 << 31),
        Moves::Octile if landmarks.is_some() => (u32::OCTILE.0.into(), u32::OCTILE.1.into(), 1),
        Moves::Octile => (u64::OCTILE.0, u64::OCTILE.1, 0),
    };
    let jumps = Jumps {
        grid,
        rows: &grid.bits,
        cols: transposed,
        corners: steps.corners,
        goal,
        straight,
        diagonal,
        landmarks,
        per_landmark_key,
    };
    // With four moves, so many ways tie that the search often runs straight through noise.
    frontier.shuns_noise = steps.has_diagonals() && landmarks.is_none();
    frontier.start(grid.index(from));
    match (steps.has_diagonals(), steps.corners) {
        (false, _) => jumps.run::<false, false>(frontier),
        (true, Corners::No) => jumps.run::<true, false>(frontier),
        (true, _) => jumps.run::<true, true>(frontier),
    }
}

struct Jumps<'a> {
    grid: &'a Grid,
    rows: &'a Bits,
    cols: &'a Bits,
    corners: Corners,
    goal: Cell,
    straight: u64,
    diagonal: u64,
    landmarks: Option<&'a Landmarks>,
    per_landmark_key: u64,
}

impl Jumps<'_> {
    fn run<const DIAGONALS: bool, const CUTS: bool>(&self, frontier: &mut Frontier) -> Verdict {
        frontier.run(self.grid, self.goal, |frontier, index, node| {
            let spot =
                Spot { cell: self.grid.cell(index as usize), cost: node.cost, parent: index };
            let mut follow = |direction| self.follow::<DIAGONALS, CUTS>(frontier, spot, direction);
            let is_free = |offset| self.is_free(spot.cell, offset);
            let (down, right) = arrival(self.grid.cell(node.parent as usize), spot.cell, DIAGONALS);
            if (down, right) == (0, 0) {
                for direction in &Direction::ALL[..if DIAGONALS { 8 } else { 4 }] {
                    follow(direction.offset());
                }
            } else if down != 0 && right != 0 {
                follow((down, right));
                follow((down, 0));
                follow((0, right));
                if !is_free((-down, 0)) {
                    follow((-down, right));
                }
                if !is_free((0, -right)) {
                    follow((down, -right));
                }
            } else {
                follow((down, right));
                for side in [(right, down), (-right, -down)] {
                    let aslant = (side.0 + down, side.1 + right);
                    if CUTS && !is_free(side) {
                        follow(aslant);
                    } else if !CUTS && is_free(side) && !is_free((side.0 - down, side.1 - right)) {
                        follow(side);
                        if DIAGONALS {
                            follow(aslant);
                        }
                    }
                }
            }
            while let Some(spot) = frontier.noted.pop() {
                self.reach::<DIAGONALS>(frontier, spot);
            }
        })
    }

    #[inline(always)]
    fn is_free(&self, cell: Cell, (down, right): Offset) -> bool {
        let place =
            self.rows.place(cell).wrapping_add_signed(down * self.rows.width() as isize + right);
        self.rows.get(place)
    }

    /// Reaches the jump points that lie in one direction from `spot`, or straight off that line.
    fn follow<const DIAGONALS: bool, const CUTS: bool>(
        &self,
        frontier: &mut Frontier,
        mut spot: Spot,
        direction: Offset,
    ) {
        let (down, right) = direction;
        if down == 0 || (DIAGONALS && right == 0) {
            return self.run_straight::<DIAGONALS, CUTS>(frontier, spot, direction);
        }
        loop {
            let beside = |offset| u64::from(self.is_free(spot.cell, offset));
            if !self.is_free(spot.cell, direction)
                || (DIAGONALS && self.corners.allow(beside((down, 0)), beside((0, right))) == 0)
            {
                return;
            }
            spot.cell =
                (spot.cell.0.wrapping_add_signed(down), spot.cell.1.wrapping_add_signed(right));
            spot.cost += if DIAGONALS { self.diagonal } else { self.straight };
            let opens =
                |behind, ahead| !self.is_free(spot.cell, behind) && self.is_free(spot.cell, ahead);
            if spot.cell == self.goal
                || (CUTS
                    && (opens((-down, 0), (-down, right)) || opens((0, -right), (down, -right))))
            {
                return self.note(frontier, spot);
            }
            let [one, other] = if DIAGONALS { [(down, 0), (0, right)] } else { [(0, -1), (0, 1)] };
            self.run_straight::<DIAGONALS, CUTS>(frontier, spot, one);
            self.run_straight::<DIAGONALS, CUTS>(frontier, spot, other);
        }
    }

    #[inline(always)]
    fn run_straight<const DIAGONALS: bool, const CUTS: bool>(
        &self,
        frontier: &mut Frontier,
        spot: Spot,
        (down, right): Offset,
    ) {
        let flip = |(row, col)| if down == 0 { (row, col) } else { (col, row) };
        let bits = if down == 0 { self.rows } else { self.cols };
        let place = bits.place(flip(spot.cell));
        let goal = bits.place(flip(self.goal));
        let is_up = down + right > 0;
        let (mut len, is_corner) =
            if is_up { scan_up::<CUTS>(bits, place) } else { scan_down::<CUTS>(bits, place) };
        let to_goal = if is_up { goal.wrapping_sub(place) } else { place.wrapping_sub(goal) };
        frontier.scans += 1 + len / 256;
        if to_goal < len {
            len = to_goal;
        } else if !is_corner {
            return;
        }
        let (row, col) = spot.cell;
        let cell = (
            row.wrapping_add_signed(down * len as isize),
            col.wrapping_add_signed(right * len as isize),
        );
        self.note(frontier, Spot { cell, cost: spot.cost + len as u64 * self.straight, ..spot });
    }

    /// Starts to fetch what a jump point needs, and leaves it until the node's scans are done.
    #[inline(always)]
    fn note(&self, frontier: &mut Frontier, spot: Spot) {
        let index = self.grid.index(spot.cell);
        if let Some(landmarks) = self.landmarks {
            landmarks.prefetch(index);
        }
        frontier.note(index, spot);
    }

    #[inline(always)]
    fn reach<const DIAGONALS: bool>(&self, frontier: &mut Frontier, spot: Spot) {
        let index = self.grid.index(spot.cell);
        frontier.reach(index, spot.cost, spot.parent, || {
            let (straight, diagonal) = open_steps(spot.cell, self.goal, DIAGONALS);
            let goal = self.grid.index(self.goal);
            let around =
                self.landmarks.map_or(0, |all| all.bearings(index).gap(all.bearings(goal)));
            let left = (straight * self.straight + diagonal * self.diagonal)
                .max(u64::from(around) * self.per_landmark_key);
            // With four moves very many ways tie, and those near the diagonal have most room.
            let (_, aslant) = open_steps(spot.cell, self.goal, true);
            let steps_left = straight + diagonal - if DIAGONALS { 0 } else { aslant };
            (spot.cost + left, around.max(steps_left as u32))
        });
    }
}

/// The last step of the way between two nodes.
fn arrival(from: Cell, to: Cell, has_diagonals: bool) -> Offset {
    let (down, right) = (to.0 as isize - from.0 as isize, to.1 as isize - from.1 as isize);
    match down.abs().cmp(&right.abs()) {
        std::cmp::Ordering::Greater if has_diagonals => (down.signum(), 0),
        std::cmp::Ordering::Equal if has_diagonals => (down.signum(), right.signum()),
        _ => (0, right.signum()),
    }
}

/// The bits of a window that have a valid neighbour on each side.
const INNER: u64 = (1 << Bits::WINDOW) - 2;

/// Where a scan must stop in the window at `place`, and which cells there are free. It stops
/// where a wall beside it ends: just after, or if corners may be cut, just before.
#[inline(always)]
fn stops(bits: &Bits, place: usize, cuts: bool, upwards: bool) -> (u64, u64) {
    let corners = |side: u64| match (cuts, upwards) {
        (false, true) => side & !(side << 1),
        (false, false) => side & !(side >> 1),
        (true, true) => !side & (side >> 1),
        (true, false) => !side & (side << 1),
    };
    let here = bits.window(place);
    let beside =
        corners(bits.window(place - bits.width())) | corners(bits.window(place + bits.width()));
    ((beside | !here) & INNER, here)
}

/// The distance to the first stop at a higher place, and whether it is a corner and not a wall.
#[inline(always)]
fn scan_up<const CUTS: bool>(bits: &Bits, start: usize) -> (usize, bool) {
    let mut passed = 0;
    loop {
        let (stops, free) = stops(bits, start + passed, CUTS, true);
        if stops != 0 {
            let bit = stops.trailing_zeros();
            return (passed + bit as usize, free >> bit & 1 != 0);
        }
        passed += Bits::WINDOW - 1;
    }
}

#[inline(always)]
fn scan_down<const CUTS: bool>(bits: &Bits, start: usize) -> (usize, bool) {
    let mut passed = Bits::WINDOW;
    loop {
        let (stops, free) = stops(bits, start - passed, CUTS, false);
        if stops != 0 {
            let bit = stops.ilog2();
            return (passed - bit as usize, free >> bit & 1 != 0);
        }
        passed += Bits::WINDOW - 1;
    }
}
