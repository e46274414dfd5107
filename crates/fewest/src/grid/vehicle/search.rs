//! A* over poses (Hart, Nilsson and Raphael, 1968), backwards from the goals.
//!
//! The heuristic is a distance field from the starts over the cells where the vehicle fits at all,
//! so it knows the walls and the prices, and leaves out only the turns. A run stops at the first
//! pose that could drive the rest as cheaply itself, so a long stride costs little more than a
//! short one. Plain twin: `tests.rs`.

use std::f64::consts::SQRT_2;

use super::footprint::Room;
use super::{Stance, Trip, Vehicle};
use crate::Error;
use crate::base::memory::{reserved, zeroed};
use crate::base::watch::Progress;
use crate::grid::cost::{Key, RadixHeap};
use crate::grid::drive::{Command, Costs};
use crate::grid::field::Field;
use crate::grid::map::{Cell, Corners, Direction, Distance, Distances, Grid, Moves, Steps};

/// What costs are summed in: `u64` where all are whole, and otherwise `f64`. A result that is too
/// large stays above [`Key::MAX`].
pub(super) trait Cost: Key {
    fn of(amount: Distance) -> Self;
    fn plus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
}

impl Cost for u64 {
    fn of(amount: Distance) -> Self {
        match amount {
            Distance::Whole(whole) => whole,
            Distance::Real(real) => real as Self,
        }
    }

    fn plus(self, other: Self) -> Self {
        self.saturating_add(other)
    }

    fn times(self, other: Self) -> Self {
        self.saturating_mul(other)
    }
}

impl Cost for f64 {
    fn of(amount: Distance) -> Self {
        amount.to_f64()
    }

    fn plus(self, other: Self) -> Self {
        self + other
    }

    fn times(self, other: Self) -> Self {
        self * other
    }
}

pub(super) struct PoseSearch<'a, K> {
    vehicle: &'a Vehicle,
    room: &'a Room,
    costs: Costs<K>,
    /// Untouched pages take no memory, so zeros stand for a pose that has not been reached.
    nodes: Vec<Node>,
    queue: RadixHeap,
    /// Fields whose weighted sum is the heuristic.
    guides: Vec<(Field, f64)>,
    /// The poses that were offered a cost too large to hold.
    too_far: Vec<u32>,
}

/// The inverted bits of a pose's cost to go, and then twice the number of the pose that its first
/// command leads to, plus 1 if it waits in the queue.
type Node = [u64; 2];

impl<'a, K: Cost> PoseSearch<'a, K> {
    pub(super) fn new(vehicle: &'a Vehicle, room: &'a Room) -> Result<Self, Error> {
        let poses = vehicle.robot.grid.len() * vehicle.headings;
        if poses - 1 > u32::MAX as usize {
            return Err(Error::Invalid(
                "with eight headings, a map may have 2²⁹ cells at most".into(),
            ));
        }
        let Costs { go, cell, turn } = vehicle.costs();
        let costs = Costs { go: K::of(go), cell: K::of(cell), turn: K::of(turn) };
        let (nodes, queue) = (zeroed(poses)?, RadixHeap::new());
        Ok(Self { vehicle, room, costs, nodes, queue, guides: Vec::new(), too_far: Vec::new() })
    }

    pub(super) fn plan(
        mut self,
        starts: &[Stance],
        goals: &[Stance],
    ) -> Result<Option<Trip>, Error> {
        self.guide_from(starts)?;
        let mut ends: Vec<usize> = self.poses(starts).collect();
        ends.sort_unstable();
        let Some(start) = self.search(goals, &ends)? else {
            return if self.has_overflowed() { Err(Error::Overflow) } else { Ok(None) };
        };
        let mut stops = vec![self.pose(start)];
        let mut at = start;
        while (self.nodes[at][1] / 2) as usize != at {
            at = (self.nodes[at][1] / 2) as usize;
            stops.push(self.pose(at));
        }
        Ok(Some(self.commands(self.key(start).plain(), &stops)))
    }

    pub(super) fn table(mut self, goals: &[Stance]) -> Result<Distances, Error> {
        self.search(goals, &[])?;
        let keys = || (0..self.nodes.len()).map(|pose| self.key(pose));
        fn collect<T>(keys: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>, Error> {
            let mut all = reserved(keys.len())?;
            all.extend(keys);
            Ok(all)
        }
        // An unreached pose's whole key is -1 when it is read as signed.
        let whole = || keys().map(|key| key.rank() as i64);
        if self.has_overflowed() {
            Err(Error::Overflow)
        } else if !self.vehicle.has_whole_costs() {
            collect(keys().map(|key| key.plain().to_f64())).map(Distances::F64)
        } else if whole().any(|cost| cost > i32::MAX.into()) {
            collect(whole()).map(Distances::I64)
        } else {
            collect(whole().map(|cost| cost as i32)).map(Distances::I32)
        }
    }

    fn guide_from(&mut self, starts: &[Stance]) -> Result<(), Error> {
        let Vehicle { robot, headings, pays_prices, reverse_cost, .. } = self.vehicle;
        let discount = reverse_cost.map_or(1.0, |factor| factor.to_f64().min(1.0)) * (1.0 - 1e-12);
        let bare = self.room.anywhere.without_prices();
        let priced = if *pays_prices { &self.room.anywhere } else { &bare };
        let field = |grid: &Grid, diagonal: Moves| {
            let moves = if *headings == 8 { diagonal } else { Moves::Four };
            let field = grid.field_from(starts.iter().map(|start| start.cell)).moves(moves);
            field.cut_corners(Corners::Both).watched_by(robot.watch.as_ref()).compute()
        };
        // This one also rules out the cells that no start can reach.
        let [go, cell] = [robot.costs.go, robot.costs.cell].map(Distance::to_f64);
        self.guides.push((field(&bare, Moves::Eight)?, discount * go / robot.stride as f64));
        if cell > 0.0 {
            match field(priced, Moves::Octile) {
                // The cells that are too far for the field may be ones that the plan never needs.
                Err(Error::Overflow) => {}
                field => self.guides.push((field?, discount * cell)),
            }
        }
        Ok(())
    }

    /// The first of the sorted `ends` to be settled.
    fn search(&mut self, goals: &[Stance], ends: &[usize]) -> Result<Option<usize>, Error> {
        let Vehicle { robot, headings, reverse_cost, .. } = self.vehicle;
        for goal in self.poses(goals).collect::<Vec<_>>() {
            self.offer(goal, self.pose(goal).0, K::default(), goal);
        }
        let mut progress = Progress::new(robot.watch.as_ref());
        while let Some(pose) = self.queue.pop().map(|pose| pose as usize) {
            if self.nodes[pose][1] & 1 == 0 {
                continue;
            }
            self.nodes[pose][1] -= 1;
            if ends.binary_search(&pose).is_ok() {
                return Ok(Some(pose));
            }
            progress.add(1)?;
            let ((cell, heading), key) = (self.pose(pose), self.key(pose));
            let (before, after) =
                ((heading + headings - 1) & (headings - 1), (heading + 1) & (headings - 1));
            for (other, first) in [(before, before), (after, heading)] {
                if self.room.turns(cell, first) {
                    self.offer(pose - heading + other, cell, key.plus(self.costs.turn), pose);
                }
            }
            let ahead = self.vehicle.direction(heading);
            self.offer_runs(pose, ahead.opposite(), 1.into());
            if let Some(factor) = reverse_cost {
                self.offer_runs(pose, ahead, K::of(*factor));
            }
        }
        Ok(None)
    }

    /// Offers the one command that drives to `end` to each pose that lies towards `side` from it.
    #[inline]
    fn offer_runs(&mut self, end: usize, side: Direction, factor: K) {
        let Vehicle { robot, headings, pays_prices, .. } = self.vehicle;
        let steps = Steps { moves: Moves::Eight, corners: Corners::No };
        let length = K::of(if side.is_diagonal() { SQRT_2.into() } else { 1.into() });
        let rate = factor.times(self.costs.cell).times(length);
        let (mut cell, heading) = self.pose(end);
        let mut key = self.key(end);
        for _ in 0..robot.stride {
            let Some(from) = robot.grid.step(cell, side, steps) else { return };
            if !self.room.stands(from, heading)
                || (side.is_diagonal() && !self.room.passes_between(&robot.grid, from, cell))
            {
                return;
            }
            let price = || K::of(robot.grid.prices.get(robot.grid.index(cell)));
            key = key.plus(if *pays_prices { rate.times(price()) } else { rate });
            let pose = robot.grid.index(from) * headings + heading;
            if self.key(pose) <= key && key <= K::MAX {
                return;
            }
            self.offer(pose, from, key.plus(factor.times(self.costs.go)), end);
            cell = from;
        }
    }

    #[inline]
    fn offer(&mut self, pose: usize, cell: Cell, key: K, next: usize) {
        if key > K::MAX {
            self.too_far.push(pose as u32);
        } else if key < self.key(pose) {
            let mut heuristic = 0.0;
            for (field, weight) in &self.guides {
                let Some(distance) = field.get(cell) else { return };
                heuristic += distance.to_f64() * weight;
            }
            self.nodes[pose] = [!key.rank(), 2 * next as u64 + 1];
            self.queue.push(key.plus(K::of(heuristic.into())).rank(), pose as u32);
        }
    }

    /// Whether some pose was left unreached because its cost is too large.
    fn has_overflowed(&self) -> bool {
        self.too_far.iter().any(|&pose| self.key(pose as usize) == K::UNREACHED)
    }

    #[inline]
    fn key(&self, pose: usize) -> K {
        K::from_rank((!self.nodes[pose][0]).min(K::UNREACHED.rank()))
    }

    #[inline]
    fn pose(&self, pose: usize) -> (Cell, usize) {
        let headings = self.vehicle.headings;
        (self.vehicle.robot.grid.cell(pose >> headings.ilog2()), pose & (headings - 1))
    }

    /// Those at which the vehicle fits.
    fn poses(&self, stances: &[Stance]) -> impl Iterator<Item = usize> {
        stances.iter().flat_map(move |&stance| {
            let first = self.vehicle.robot.grid.index(stance.cell) * self.vehicle.headings;
            let fitting =
                self.vehicle.choices(stance).filter(move |&it| self.room.stands(stance.cell, it));
            fitting.map(move |heading| first + heading)
        })
    }

    /// The commands through `stops`. Each run is cut anew into the fewest strides, which never
    /// costs more.
    fn commands(&self, cost: Distance, stops: &[(Cell, usize)]) -> Trip {
        let Vehicle { robot, headings, .. } = self.vehicle;
        let facing = |heading| self.vehicle.direction(heading);
        let mut trip =
            Trip { cost, commands: Vec::new(), poses: vec![(stops[0].0, facing(stops[0].1))] };
        for &[(mut at, heading), (end, next)] in stops.array_windows() {
            if heading != next {
                let turns =
                    [[Command::Left, Command::Right], [Command::HalfLeft, Command::HalfRight]];
                trip.commands
                    .push(turns[headings / 8][usize::from((heading + 1) % headings == next)]);
                trip.poses.push((end, facing(next)));
            }
            let gap = |at: Cell| at.0.abs_diff(end.0).max(at.1.abs_diff(end.1));
            let is_forward = gap(facing(heading).from(at)) < gap(at);
            while at != end {
                at = if is_forward { facing(heading) } else { facing(heading).opposite() }.from(at);
                match (trip.commands.last_mut(), is_forward) {
                    (Some(Command::Go(cells)), true) | (Some(Command::Back(cells)), false)
                        if *cells < robot.stride =>
                    {
                        *cells += 1;
                        trip.poses.pop();
                    }
                    _ => trip.commands.push(if is_forward {
                        Command::Go(1)
                    } else {
                        Command::Back(1)
                    }),
                }
                trip.poses.push((at, facing(heading)));
            }
        }
        trip
    }
}
