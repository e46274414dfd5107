//! The heuristic that counts tokens. If a jump removes one peg, a plan takes a jump for each peg
//! that must go. It is the state equation (Bonet, 2013) for a single count.

use std::ops::RangeInclusive;

use super::model::BitField;
use super::{DEAD_END, Estimates, Heuristic, Transitions};
use crate::base::{Budget, Error};

pub(crate) struct TokenCount {
    words: usize,
    cells: Vec<BitField>,
    kind: usize,
    /// The counts that a goal may have.
    wanted: RangeInclusive<usize>,
    /// The move that removes tokens most cheaply, and the one that adds them: its cost, and how many.
    cheapest: [Option<(u64, u64)>; 2],
    /// Every move changes the count alike and costs the same, so all plans cost what it says.
    pub(crate) is_exact: bool,
    first_move: Option<(i64, u64)>,
}

impl TokenCount {
    /// It counts the `cells` that hold `kind`.
    pub(crate) fn new(
        words: usize,
        cells: Vec<BitField>,
        kind: usize,
        wanted: RangeInclusive<usize>,
    ) -> Self {
        Self { words, cells, kind, wanted, cheapest: [None; 2], is_exact: true, first_move: None }
    }

    /// Takes account of a move that takes and puts so many tokens.
    pub(crate) fn allow(&mut self, taken: usize, put: usize, cost: u64) {
        let effect = (put as i64 - taken as i64, cost);
        self.is_exact &= *self.first_move.get_or_insert(effect) == effect;
        let (cheapest, change) =
            (&mut self.cheapest[usize::from(put > taken)], put.abs_diff(taken) as u64);
        let is_dearer = |(other_cost, other_change)| {
            u128::from(other_cost) * u128::from(change)
                > u128::from(cost) * u128::from(other_change)
        };
        if change > 0 && cheapest.is_none_or(is_dearer) {
            *cheapest = Some((cost, change));
        }
    }

    pub(crate) fn of(&self, state: &[u64]) -> u64 {
        let count = self.cells.iter().filter(|cell| cell.get(state) == self.kind).count();
        let nearest = count.clamp(*self.wanted.start(), *self.wanted.end());
        match self.cheapest[usize::from(nearest > count)] {
            _ if nearest == count => 0,
            Some((cost, change)) => cost
                .saturating_mul(nearest.abs_diff(count) as u64)
                .div_ceil(change)
                .min(DEAD_END - 1),
            None => DEAD_END,
        }
    }
}

impl Heuristic for TokenCount {
    fn estimate(
        &self,
        states: &[u64],
        _: Transitions,
        out: &mut Estimates,
        _: &Budget,
    ) -> Result<(), Error> {
        out.values.clear();
        out.values.extend(states.chunks_exact(self.words).map(|state| self.of(state)));
        Ok(())
    }

    fn effort(&self) -> u64 {
        self.cells.len() as u64
    }
}
