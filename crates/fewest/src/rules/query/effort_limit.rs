//! Pausing a blind search after some effort, by counting the successors that it generates.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::schedule::UNLIMITED;
use crate::base::{Budget, StopReason};
use crate::packed::{Expansion, SuccessorGenerator};

/// About how many nanoseconds a blind search takes for a successor.
const SUCCESSOR_EFFORT: u64 = 30;
/// Any search visits a state of each layer, so a heuristic can save little where a layer has only
/// this many successors. Those count for less.
const THIN_LAYER: usize = 16;
const THIN_SUCCESSOR_EFFORT: u64 = 1;

/// Runs while the search is paused at a limit, which it is given. It returns the next limit, or
/// breaks to stop the search.
pub(super) type OnPause<'a> = &'a (dyn Fn(u64) -> ControlFlow<(), u64> + Sync);

pub(super) struct EffortLimit<'a> {
    moves: &'a dyn SuccessorGenerator,
    on_pause: OnPause<'a>,
    effort: AtomicU64,
    limit: AtomicU64,
    is_stopped: AtomicBool,
}

impl<'a> EffortLimit<'a> {
    pub(super) fn new(
        moves: &'a dyn SuccessorGenerator,
        limit: u64,
        on_pause: OnPause<'a>,
    ) -> Self {
        Self { moves, on_pause, effort: 0.into(), limit: limit.into(), is_stopped: false.into() }
    }

    pub(super) fn effort(&self) -> u64 {
        self.effort.load(Relaxed)
    }

    fn count(&self, out: &mut Expansion) {
        let is_thin = out.len() <= THIN_LAYER && out.costs.iter().all(|&cost| cost == 1);
        let effort_each = if is_thin { THIN_SUCCESSOR_EFFORT } else { SUCCESSOR_EFFORT };
        let effort = self.effort.fetch_add(effort_each * out.len() as u64, Relaxed);
        if effort >= self.limit.load(Relaxed) {
            // Only the thread that takes the limit out pauses. The others finish their batches.
            match self.limit.swap(UNLIMITED, Relaxed) {
                UNLIMITED => {}
                limit => match (self.on_pause)(limit) {
                    ControlFlow::Continue(next) => self.limit.store(next, Relaxed),
                    ControlFlow::Break(()) => self.is_stopped.store(true, Relaxed),
                },
            }
        }
        if self.is_stopped.load(Relaxed) {
            out.error.get_or_insert(StopReason::Effort.into());
        }
    }
}

impl SuccessorGenerator for EffortLimit<'_> {
    fn words(&self) -> usize {
        self.moves.words()
    }

    fn max_branching(&self) -> usize {
        self.moves.max_branching()
    }

    fn is_timed(&self) -> bool {
        self.moves.is_timed()
    }

    fn expand(&self, states: &[u64], out: &mut Expansion, budget: &Budget) {
        self.moves.expand(states, out, budget);
        self.count(out);
    }

    fn expand_at(&self, cost: u64, states: &[u64], out: &mut Expansion, budget: &Budget) {
        self.moves.expand_at(cost, states, out, budget);
        self.count(out);
    }
}
