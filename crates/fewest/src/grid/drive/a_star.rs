//! A* over poses (Hart, Nilsson and Raphael, 1968), backwards from the goals.
//!
//! The heuristic is a distance field from the starts, over the cells where the vehicle fits with
//! some heading. So it accounts for walls and prices, and ignores only the turns. A run stops at
//! the first pose that is already as cheap, so a long stride takes little more time than a short
//! one. Plain twin: `vehicle_tests.rs`.

use std::f64::consts::SQRT_2;

use super::footprint::ConfigSpace;
use super::model::{Costs, Model, State};
use super::pose::Trip;
use crate::base::{Error, Progress, zeroed};
use crate::grid::cost::{Key, RadixHeap};
use crate::grid::field::Field;
use crate::grid::map::{Cell, Corners, Direction, Distance, Distances, Grid, Moves, Steps};

/// The heuristic is scaled by this, so that rounding cannot make it overestimate.
const ADMISSIBLE: f64 = 1.0 - 1e-12;

/// The type that sums costs: `u64` if all are whole, and otherwise `f64`. A result that is too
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

pub(super) struct AStar<'a, K> {
    model: &'a Model,
    space: &'a ConfigSpace,
    costs: Costs<K>,
    /// Untouched pages take no memory, so zeros stand for a pose that has not been reached.
    nodes: Vec<Node>,
    queue: RadixHeap,
    /// The heuristic is the weighted sum of these fields.
    fields: Vec<(Field, f64)>,
    /// The poses that were reached at a cost too large to hold.
    overflowed: Vec<u32>,
}

/// The first word is the complement of a pose's cost to go. The second is twice the number of the
/// pose that its first command leads to, plus 1 while it is in the queue.
type Node = [u64; 2];

impl<'a, K: Cost> AStar<'a, K> {
    pub(super) fn new(model: &'a Model, space: &'a ConfigSpace) -> Result<Self, Error> {
        let poses = model.grid.len().saturating_mul(model.headings);
        if poses - 1 > u32::MAX as usize {
            let why = "with eight headings, a map may have 2²⁹ cells at most";
            return Err(Error::Invalid(why.into()));
        }
        let Costs { go, cell, turn } = model.command_costs();
        let costs = Costs { go: K::of(go), cell: K::of(cell), turn: K::of(turn) };
        let (nodes, queue) = (zeroed(poses)?, RadixHeap::new());
        Ok(Self { model, space, costs, nodes, queue, fields: Vec::new(), overflowed: Vec::new() })
    }

    pub(super) fn plan(mut self, starts: &[State], goals: &[State]) -> Result<Option<Trip>, Error> {
        self.build_heuristic(starts)?;
        let mut ends: Vec<usize> = starts.iter().map(|&start| self.model.number(start)).collect();
        ends.sort_unstable();
        let Some(start) = self.search(goals, &ends)? else {
            return if self.has_overflowed() { Err(Error::Overflow) } else { Ok(None) };
        };
        let next =
            |&pose: &usize| Some((self.nodes[pose][1] / 2) as usize).filter(|&it| it != pose);
        let stops = std::iter::successors(Some(start), next).map(|pose| self.model.state(pose));
        Ok(Some(self.model.trip(self.key(start).plain(), &stops.collect::<Vec<_>>())))
    }

    pub(super) fn table(mut self, goals: &[State]) -> Result<Distances, Error> {
        self.search(goals, &[])?;
        if self.has_overflowed() {
            return Err(Error::Overflow);
        }
        Ok(self.model.table(self.nodes.iter().map(|node| !node[0]))?)
    }

    fn build_heuristic(&mut self, starts: &[State]) -> Result<(), Error> {
        let Model { headings, pays_prices, reverse_cost, .. } = self.model;
        let discount = reverse_cost.map_or(1.0, |factor| factor.to_f64().min(1.0)) * ADMISSIBLE;
        let mut cells: Vec<Cell> = starts.iter().map(|&(cell, _)| cell).collect();
        cells.dedup();
        let unpriced = self.space.anywhere.without_prices();
        let priced = if *pays_prices { &self.space.anywhere } else { &unpriced };
        let field = |grid: &Grid, diagonal: Moves| {
            let moves = if *headings == 8 { diagonal } else { Moves::Four };
            let field = grid.field_from(cells.iter().copied()).moves(moves);
            field.cut_corners(Corners::Both).watched_by(self.model.watch.as_ref()).compute()
        };
        // The first field also rules out the cells that no start can reach.
        let [go, cell] = [self.model.costs.go, self.model.costs.cell].map(Distance::to_f64);
        self.fields
            .push((field(&unpriced, Moves::Eight)?, discount * go / self.model.stride as f64));
        if cell > 0.0 {
            match field(priced, Moves::Octile) {
                // The cells that are too far for the field may be ones that the plan never needs.
                Err(Error::Overflow) => {}
                field => self.fields.push((field?, discount * cell)),
            }
        }
        Ok(())
    }

    /// Returns the first of the sorted `ends` to be settled.
    fn search(&mut self, goals: &[State], ends: &[usize]) -> Result<Option<usize>, Error> {
        let Model { headings, reverse_cost, watch, .. } = self.model;
        for &goal in goals {
            let pose = self.model.number(goal);
            self.relax(pose, goal.0, K::default(), pose);
        }
        let mut progress = Progress::new(watch.as_ref());
        while let Some(pose) = self.queue.pop().map(|pose| pose as usize) {
            if self.nodes[pose][1] & 1 == 0 {
                continue;
            }
            self.nodes[pose][1] -= 1;
            if ends.binary_search(&pose).is_ok() {
                return Ok(Some(pose));
            }
            progress.add(1)?;
            let ((cell, heading), key) = (self.model.state(pose), self.key(pose));
            let (before, after) =
                ((heading + headings - 1) & (headings - 1), (heading + 1) & (headings - 1));
            for (other, first) in [(before, before), (after, heading)] {
                if self.space.can_turn(cell, first) {
                    self.relax(pose - heading + other, cell, key.plus(self.costs.turn), pose);
                }
            }
            let ahead = self.model.direction(heading);
            self.relax_runs(pose, ahead.opposite(), 1.into());
            if let Some(factor) = reverse_cost {
                self.relax_runs(pose, ahead, K::of(*factor));
            }
        }
        Ok(None)
    }

    /// Relaxes each pose that lies towards `side` from `end`, and can drive there in one command.
    #[inline]
    fn relax_runs(&mut self, end: usize, side: Direction, factor: K) {
        let Model { grid, stride, pays_prices, .. } = self.model;
        let steps = Steps { moves: Moves::Eight, corners: Corners::No };
        let length = K::of(if side.is_diagonal() { SQRT_2.into() } else { 1.into() });
        let rate = factor.times(self.costs.cell).times(length);
        let (mut cell, heading) = self.model.state(end);
        let mut key = self.key(end);
        for _ in 0..*stride {
            let Some(from) = grid.step(cell, side, steps) else { return };
            let rear = if side == self.model.direction(heading) { cell } else { from };
            if !self.space.fits(from, heading) || !self.space.can_advance(grid, rear, heading) {
                return;
            }
            let price = || K::of(grid.prices.get(grid.index(cell)));
            key = key.plus(if *pays_prices { rate.times(price()) } else { rate });
            let pose = self.model.number((from, heading));
            if self.key(pose) <= key && key <= K::MAX {
                return;
            }
            self.relax(pose, from, key.plus(factor.times(self.costs.go)), end);
            cell = from;
        }
    }

    #[inline]
    fn relax(&mut self, pose: usize, cell: Cell, key: K, next: usize) {
        if key > K::MAX {
            self.overflowed.push(pose as u32);
        } else if key < self.key(pose) {
            let mut heuristic = 0.0;
            for (field, weight) in &self.fields {
                let Some(distance) = field.get(cell) else { return };
                heuristic += distance.to_f64() * weight;
            }
            self.nodes[pose] = [!key.rank(), 2 * next as u64 + 1];
            self.queue.push(key.plus(K::of(heuristic.into())).rank(), pose as u32);
        }
    }

    /// Whether some pose was left unreached because its cost is too large.
    fn has_overflowed(&self) -> bool {
        self.overflowed.iter().any(|&pose| self.key(pose as usize) == K::UNREACHED)
    }

    #[inline]
    fn key(&self, pose: usize) -> K {
        K::from_rank((!self.nodes[pose][0]).min(K::UNREACHED.rank()))
    }
}
