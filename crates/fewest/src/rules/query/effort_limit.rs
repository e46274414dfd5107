//! Pausing a blind search after some effort, by counting the successors that it generates.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::schedule::UNLIMITED;
use crate::base::{Budget, StopReason};
use crate::packed::{BfsQueue, DijkstraQueue, Expansion, Quotient, SuccessorGenerator};

/// About how many nanoseconds a blind search takes for a successor.
const SUCCESSOR_EFFORT: u64 = 30;
/// Any search visits a state of each layer, so a heuristic can save little where a layer has only
/// this many successors. Those count for less.
const THIN_LAYER: usize = 16;
const THIN_SUCCESSOR_EFFORT: u64 = 1;

/// A nanosecond runs about this many ops, since most moves end at an early guard.
const OPS_PER_EFFORT: u64 = 8;
/// A compiled loop takes about this long for a move. Where a state has many, most do not apply.
const COMPILED_MOVE_EFFORT: u64 = 3;
const MAX_COUNTED_MOVES: usize = 32;

/// Runs while the search is paused. It is given the limit, and the cost of the states that are being
/// expanded. It returns the next limit on each of those, or breaks to stop the search.
pub(super) type OnPause<'a> = &'a (dyn Fn(u64, u64) -> ControlFlow<(), (u64, u64)> + Sync);

pub(super) struct EffortLimit<'a> {
    moves: &'a dyn SuccessorGenerator,
    /// The effort of running the moves in one state, whether or not they apply.
    state_effort: u64,
    on_pause: OnPause<'a>,
    effort: AtomicU64,
    limit: AtomicU64,
    cost: AtomicU64,
    cost_limit: AtomicU64,
    is_stopped: AtomicBool,
}

impl<'a> EffortLimit<'a> {
    /// The moves' lowered code has so many `ops`.
    pub(super) fn new(
        moves: &'a dyn SuccessorGenerator,
        ops: usize,
        limit: u64,
        on_pause: OnPause<'a>,
    ) -> Self {
        let (effort, cost, is_stopped) = Default::default();
        Self {
            moves,
            state_effort: ops as u64 / OPS_PER_EFFORT,
            on_pause,
            effort,
            limit: limit.into(),
            cost,
            cost_limit: UNLIMITED.into(),
            is_stopped,
        }
    }

    pub(super) fn effort(&self) -> u64 {
        self.effort.load(Relaxed)
    }

    fn count(&self, states: &[u64], out: &mut Expansion) {
        let is_thin = out.len() <= THIN_LAYER && out.costs.iter().all(|&cost| cost == 1);
        let effort_each = if is_thin { THIN_SUCCESSOR_EFFORT } else { SUCCESSOR_EFFORT };
        let parents = if is_thin { 0 } else { (states.len() / self.words()) as u64 };
        self.spend(effort_each * out.len() as u64 + self.state_effort * parents);
        if self.is_stopped.load(Relaxed) {
            out.error.get_or_insert(StopReason::Effort.into());
        }
    }

    /// Counts the states that a compiled loop has expanded, up to those of this cost.
    fn count_compiled(&self, states: usize, cost: u64) {
        self.cost.store(cost, Relaxed);
        self.spend(
            COMPILED_MOVE_EFFORT * (states * self.max_branching().min(MAX_COUNTED_MOVES)) as u64,
        );
    }

    fn spend(&self, effort: u64) {
        let effort = self.effort.fetch_add(effort, Relaxed);
        let cost = self.cost.load(Relaxed);
        if effort >= self.limit.load(Relaxed) || cost >= self.cost_limit.load(Relaxed) {
            // Only the thread that takes the limit out pauses. The others finish their batches.
            match self.limit.swap(UNLIMITED, Relaxed) {
                UNLIMITED => {}
                limit => match (self.on_pause)(limit, cost) {
                    ControlFlow::Continue((limit, cost_limit)) => {
                        self.cost_limit.store(cost_limit, Relaxed);
                        self.limit.store(limit, Relaxed);
                    }
                    ControlFlow::Break(()) => self.is_stopped.store(true, Relaxed),
                },
            }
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

    fn quotient(&self) -> Option<Quotient<'_>> {
        self.moves.quotient()
    }

    fn run_bfs(&self, queue: &mut BfsQueue, until: usize, budget: &Budget) {
        // A stopped search then expands a batch, which gives it the error.
        if !self.is_stopped.load(Relaxed) {
            let first = queue.head;
            self.moves.run_bfs(queue, until, budget);
            self.count_compiled(queue.head - first, queue.depth);
        }
    }

    fn run_dijkstra(&self, queue: &mut DijkstraQueue, until: usize, budget: &Budget) {
        if !self.is_stopped.load(Relaxed) {
            let first = queue.head;
            self.moves.run_dijkstra(queue, until, budget);
            self.count_compiled(queue.head - first, queue.now);
        }
    }

    fn expand(&self, states: &[u64], out: &mut Expansion, budget: &Budget) {
        self.moves.expand(states, out, budget);
        self.count(states, out);
    }

    fn expand_at(&self, cost: u64, states: &[u64], out: &mut Expansion, budget: &Budget) {
        self.cost.store(cost, Relaxed);
        self.moves.expand_at(cost, states, out, budget);
        self.count(states, out);
    }
}
