//! The queue of Dijkstra's algorithm, with an array of costs.
//!
//! A state that a free move reaches is settled at once. Any other waits in `improved` until the
//! current cost is done, and then in a radix heap.

use super::room;
use crate::base::{Error, StopReason, reserve, zeroed};
use crate::packed::{Distances, Expansion, StateMap, TOO_FAR, Task};
use crate::queue::RadixHeap;

pub(crate) struct DijkstraQueue {
    /// Each state's cost plus 1, or 0 if it is not reached, so that untouched pages stay unmapped.
    pub(crate) costs: Vec<u64>,
    /// The states whose costs are final, cheapest first. Those from `head` on cost `now`, and are
    /// still to be expanded.
    pub(crate) settled: Vec<u32>,
    pub(crate) head: usize,
    pub(crate) now: u64,
    /// States that cost more than this are not settled.
    pub(crate) max_cost: u64,
    /// Pairs of a cost and a state. A state that is improved again leaves a stale pair.
    pub(crate) improved: Vec<[u64; 2]>,
    /// No state in `improved` costs more. It is `u64::MAX` if the heap holds states too.
    pub(crate) farthest: u64,
    heap: RadixHeap,
    in_heap: usize,
}

impl DijkstraQueue {
    pub(crate) fn new(task: Task, bits: u32) -> Result<Self, StopReason> {
        // As much again is left for finding or counting the plans.
        task.budget.check_bytes((2 * size_of::<u64>()) << bits)?;
        let mut costs = zeroed(1 << bits)?;
        for &start in task.starts {
            costs[start as usize] = 1;
        }
        Ok(Self {
            costs,
            settled: task.starts.iter().map(|&start| start as u32).collect(),
            head: 0,
            now: 0,
            max_cost: task.max_cost.min(TOO_FAR - 1),
            improved: Vec::new(),
            farthest: 0,
            heap: RadixHeap::new(),
            in_heap: 0,
        })
    }

    /// The cost of a settled state.
    pub(crate) fn cost_of(&self, state: u32) -> u64 {
        self.costs[state as usize] - 1
    }

    /// Expands the settled states before `until`, and settles more as it needs them. Returns false
    /// if no state is left.
    pub(crate) fn expand(&mut self, task: Task, until: usize) -> Result<bool, Error> {
        let (mut words, mut out) = (Vec::new(), Expansion::default());
        let waiting = 16 * (self.in_heap + self.improved.len());
        task.budget.check_bytes(8 * (self.costs.len() + self.settled.len()) + waiting)?;
        let more = room(task, self.settled.len());
        while self.head < until {
            if self.head == self.settled.len() && !self.settle_next(task)? {
                return Ok(false);
            }
            reserve(&mut self.settled, more)?;
            reserve(&mut self.improved, more)?;
            let first = self.head;
            task.moves.run_dijkstra(self, until, task.budget);
            if self.head > first {
                if self.head < self.settled.len() {
                    task.budget.poll(0)?;
                }
                continue;
            }
            let end = until.min(self.settled.len()).min(first + task.moves.batch());
            words.clear();
            words.extend(self.settled[first..end].iter().map(|&state| u64::from(state)));
            task.moves.expand_at(self.now, &words, &mut out, task.budget);
            for (&state, &step) in out.states.iter().zip(&out.costs) {
                self.relax(state, self.now.saturating_add(step).min(TOO_FAR));
            }
            out.check()?;
            self.head = end;
        }
        Ok(true)
    }

    fn relax(&mut self, state: u64, cost: u64) {
        if cost >= self.costs[state as usize].wrapping_sub(1) {
            return;
        }
        self.costs[state as usize] = cost + 1;
        if cost == self.now {
            self.settled.push(state as u32);
        } else {
            self.improved.push([cost, state]);
            self.farthest = self.farthest.max(cost);
        }
    }

    /// Settles the open states of the least cost. Returns false if there are none.
    #[inline]
    fn settle_next(&mut self, task: Task) -> Result<bool, StopReason> {
        for &[cost, state] in &self.improved {
            self.heap.push(cost, state as u32);
        }
        self.in_heap += self.improved.len();
        self.improved.clear();
        while self.head == self.settled.len() {
            let Some(bucket) = self.heap.pop_bucket() else { return Ok(false) };
            self.in_heap -= bucket.len();
            reserve(&mut self.settled, bucket.len())?;
            let current = bucket.iter().filter(|it| self.costs[it.1 as usize] == it.0 + 1);
            self.settled.extend(current.map(|it| it.1));
        }
        self.now = self.heap.last();
        self.farthest = if self.in_heap == 0 { 0 } else { u64::MAX };
        task.check_cost(self.now).inspect_err(|_| self.settled.truncate(self.head))?;
        Ok(true)
    }

    /// Keeps the first `len` settled states.
    pub(crate) fn into_distances(mut self, len: usize) -> Distances {
        self.settled.truncate(len);
        let Self { costs, settled, .. } = self;
        Distances { states: StateMap::Dense, costs, moves: Vec::new(), settled }
    }
}
