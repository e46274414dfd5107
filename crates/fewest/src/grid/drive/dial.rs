//! Dial's algorithm (1969) over poses, backwards from the goal, for any stride and costs.
//!
//! With no limit on the stride, each pose has a twin in which the robot is rolling. A `go` then
//! starts, rolls a cell at a time and stops, so that no pose has more than three ways in. With
//! a long stride, a pose that a shorter `go` has reached does not roll on, since the run can be cut
//! anew with full strides first. So the time is about linear in the poses.
//! Plain twin: `Search::dijkstra` over the robot's commands, in the tests.

use super::{Heading, Pose, Robot, Stops};
use crate::base::memory::{reserved, zeroed};
use crate::base::watch::Progress;
use crate::grid::cost::{BucketQueue, Key, Rank};
use crate::grid::map::{Distance, Distances};
use crate::{Error, StopReason};

/// Up to this stride, trying every length from every pose is quick.
const LONG_STRIDE: usize = 4;

#[derive(Clone, Copy)]
pub(crate) struct Costs<T> {
    pub(crate) go: T,
    pub(crate) cell: T,
    pub(crate) turn: T,
}

/// States are numbered by cell and heading; the rolling ones follow all the others.
pub(super) struct Dial {
    /// The complement of each key's rank, so that untouched memory reads as unreached.
    keys: Vec<u64>,
    /// The state after each one on its way to the goal; a goal's is itself.
    next: Vec<u32>,
    touched: Vec<u32>,
}

impl Dial {
    pub(super) fn new(cells: usize) -> Result<Self, StopReason> {
        let states = u32::try_from(8 * cells as u64).map_err(|_| StopReason::Memory)? as usize;
        Ok(Self { keys: zeroed(states)?, next: zeroed(states)?, touched: Vec::new() })
    }

    pub(super) fn plan(
        &mut self,
        robot: &Robot,
        starts: &[Pose],
        goals: &[Pose],
        progress: Progress,
    ) -> Result<Option<Stops>, Error> {
        for state in self.touched.drain(..) {
            self.keys[state as usize] = 0;
        }
        let starts = states(robot, starts);
        let overflowed = self.search(robot, &starts, goals, progress)?;
        let start = starts.iter().copied().min_by_key(|&state| !self.keys[state]).unwrap_or(0);
        if self.keys[start] == 0 {
            return if overflowed { Err(Error::Overflow) } else { Ok(None) };
        }
        let next = |&state: &usize| Some(self.next[state] as usize).filter(|&next| next != state);
        let standing =
            std::iter::successors(Some(start), next).filter(|state| state / 4 < robot.grid.len());
        let stops = standing.map(|state| (robot.grid.cell(state / 4), Heading::ALL[state % 4]));
        let rank = !self.keys[start];
        let cost =
            if is_whole(robot) { Distance::Whole(rank) } else { f64::from_rank(rank).plain() };
        Ok(Some(Stops { cost, poses: stops.collect() }))
    }

    pub(super) fn table(
        mut self,
        robot: &Robot,
        goals: &[Pose],
        progress: Progress,
    ) -> Result<Distances, Error> {
        fn convert<T>(keys: &[u64], value: impl Fn(u64) -> T) -> Result<Vec<T>, StopReason> {
            let mut all = reserved(keys.len())?;
            all.extend(keys.iter().map(|&key| value(!key)));
            Ok(all)
        }
        if self.search(robot, &[], goals, progress)? {
            return Err(Error::Overflow);
        }
        let keys = &self.keys[..4 * robot.grid.len()];
        Ok(if !is_whole(robot) {
            Distances::F64(convert(keys, |rank| f64::from_rank(rank.min(f64::INFINITY.rank())))?)
        } else if keys.iter().any(|&key| !key as i64 > i32::MAX.into()) {
            Distances::I64(convert(keys, |rank| rank as i64)?)
        } else {
            Distances::I32(convert(keys, |rank| rank as i32)?)
        })
    }

    /// Whether the first command from `state` is a `go` of less than the stride.
    fn is_after_short_go(&self, state: usize, robot: &Robot) -> bool {
        let next = self.next[state] as usize;
        let step = if state.is_multiple_of(2) { robot.grid.cols() } else { 1 };
        next != state && next % 4 == state % 4 && next.abs_diff(state) / 4 < robot.stride * step
    }

    /// Returns whether some state was left unreached because its cost is too large.
    fn search(
        &mut self,
        robot: &Robot,
        starts: &[usize],
        goals: &[Pose],
        progress: Progress,
    ) -> Result<bool, Error> {
        if is_whole(robot) {
            self.with_keys::<u64>(robot, starts, goals, progress)
        } else {
            self.with_keys::<f64>(robot, starts, goals, progress)
        }
    }

    fn with_keys<K: Key>(
        &mut self,
        robot: &Robot,
        starts: &[usize],
        goals: &[Pose],
        mut progress: Progress,
    ) -> Result<bool, Error> {
        let Robot { grid, stride, costs, .. } = robot;
        let key = |cost: Distance| K::scaled(cost.simplified(), 1.into()).ok_or(Error::Overflow);
        let go = key(costs.go)?;
        let per_cell = key(costs.cell)?;
        let turn = key(costs.turn)?;
        let standing = 4 * grid.len();
        let rolls = *stride >= grid.rows().max(grid.cols());
        let go_over = |cells: usize| {
            K::floor(Distance::Real(costs.go.to_f64() + cells as f64 * costs.cell.to_f64()))
        };
        // The ring must span the longest `go`, or most poses would pass through the heap.
        let steps = if rolls { [go, per_cell, turn] } else { [go_over(1), go_over(*stride), turn] };
        let positive = || steps.into_iter().filter(|&cost| cost > K::default());
        let widest =
            positive().fold(K::default(), |most, cost| if cost > most { cost } else { most });
        let mut queue = BucketQueue::new(positive().fold(K::MAX, K::least), widest);
        let mut too_far = Vec::new();
        let mut is_start = zeroed::<u64>(standing.div_ceil(32))?;
        for &start in starts {
            is_start[start / 64] |= 1 << (start % 64);
        }
        // The complement of the best start's rank, as in `keys`.
        let best_start = std::cell::Cell::new(0);
        let mut lower =
            |this: &mut Self, queue: &mut BucketQueue<K>, state: usize, key: K, next: usize| {
                if key > K::MAX {
                    too_far.push(state);
                } else if !key.rank() > this.keys[state] {
                    if this.keys[state] == 0 && !starts.is_empty() {
                        this.touched.push(state as u32);
                    }
                    this.keys[state] = !key.rank();
                    if is_start[state / 64] >> (state % 64) & 1 != 0 {
                        best_start.set(best_start.get().max(!key.rank()));
                    }
                    this.next[state] = next as u32;
                    queue.push(key, state as u32);
                }
            };
        for goal in states(robot, goals) {
            lower(self, &mut queue, goal, K::default(), goal);
        }
        let mut bucket = Vec::new();
        while queue.pop_bucket(&mut bucket) {
            if best_start.get() != 0 && queue.has_passed(K::from_rank(!best_start.get())) {
                break;
            }
            progress.add(bucket.len())?;
            for state in bucket.iter().map(|&state| state as usize) {
                let key = K::from_rank(!self.keys[state]);
                let is_rolling = state >= standing;
                let pose = if is_rolling { state - standing } else { state };
                if is_rolling {
                    lower(self, &mut queue, pose, key + go, state);
                } else {
                    for quarter in [1, 3] {
                        let turned = pose & !3 | (pose + quarter) & 3;
                        lower(self, &mut queue, turned, key + turn, state);
                    }
                }
                let back = Heading::ALL[pose % 4].direction().opposite();
                if !rolls && *stride > LONG_STRIDE && self.is_after_short_go(state, robot) {
                    continue;
                }
                let mut place = grid.bits.place(grid.cell(pose / 4));
                let mut before = pose;
                let mut rolled = key;
                for _ in 0..*stride {
                    place = place.wrapping_add(back.delta(grid.bits.width()));
                    before = before.wrapping_add(back.delta(grid.cols()).wrapping_mul(4));
                    rolled = rolled + per_cell;
                    // A pose that is as good as rolling past it will cover all that lies beyond.
                    if !grid.bits.get(place) || !self.keys[before] <= rolled.rank() {
                        break;
                    }
                    if rolls || rolled > K::MAX {
                        let twin = if rolls { before + standing } else { before };
                        lower(self, &mut queue, twin, rolled, state);
                        break;
                    }
                    lower(self, &mut queue, before, rolled + go, state);
                }
            }
        }
        Ok(too_far.into_iter().any(|state| self.keys[state % standing] == 0))
    }
}

fn is_whole(robot: &Robot) -> bool {
    let Costs { go, cell, turn } = robot.costs;
    [go, cell, turn].iter().all(|cost| matches!(cost.simplified(), Distance::Whole(_)))
}

fn states(robot: &Robot, poses: &[Pose]) -> Vec<usize> {
    let each = |pose: &Pose| {
        let first = 4 * robot.grid.index(pose.cell);
        pose.headings().map(move |heading| first + heading as usize)
    };
    poses.iter().flat_map(each).collect()
}
