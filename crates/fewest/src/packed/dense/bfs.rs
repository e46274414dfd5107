//! The queue of a BFS as a contestant would write it, with a bitmap of the states that were seen.

use super::room;
use crate::base::{Error, StopReason, reserve, zeroed};
use crate::packed::{Expansion, Round, Task};

/// With fewer moves than this, sharing out a layer takes longer than expanding it.
const MOVES_FOR_THREADS: usize = 16;

pub(crate) struct BfsQueue {
    pub(crate) seen: Vec<u8>,
    pub(crate) states: Vec<u32>,
    /// The index of each state's parent, if plans are wanted. A start is its own parent.
    pub(crate) parents: Option<Vec<u32>>,
    /// The index of the next state to expand.
    pub(crate) head: usize,
    /// Where some layers end. The last is that of `depth`, which was expanded last.
    pub(crate) ends: Vec<u32>,
    pub(crate) depth: u64,
    /// The layer at this depth is not expanded.
    pub(crate) max_depth: u64,
}

impl BfsQueue {
    pub(crate) fn bitmap_bytes(bits: u32) -> usize {
        1 << bits.saturating_sub(3)
    }

    pub(crate) fn new(task: Task, bits: u32, keeps_parents: bool) -> Result<Self, StopReason> {
        let mut seen = zeroed::<u8>(Self::bitmap_bytes(bits))?;
        for &start in task.starts {
            seen[start as usize / 8] |= 1 << (start % 8);
        }
        let count = task.starts.len() as u32;
        Ok(Self {
            seen,
            states: task.starts.iter().map(|&start| start as u32).collect(),
            parents: keeps_parents.then(|| (0..count).collect()),
            head: 0,
            ends: vec![count],
            depth: 0,
            max_depth: task.max_cost,
        })
    }

    pub(crate) fn layer_end(&self) -> usize {
        self.ends[self.ends.len() - 1] as usize
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.head == self.states.len()
    }

    /// The depth of a state whose layer's start is still among `ends`, or is the first of them.
    pub(crate) fn depth_of(&self, index: usize) -> u64 {
        let later_ends = self.ends.iter().rev().take_while(|&&end| index < end as usize);
        self.depth + 1 - later_ends.count() as u64
    }

    /// The memory that it takes with `more` states.
    pub(crate) fn bytes(&self, more: usize) -> usize {
        let bytes_each = if self.parents.is_some() { 8 } else { 4 };
        self.seen.len() + bytes_each * (self.states.len() + more)
    }

    /// Expands the states before `until`, or all that there are.
    pub(crate) fn expand(&mut self, task: Task, until: usize) -> Result<(), Error> {
        let mut round = Round::new(task.moves).unreported();
        round.uses_threads = task.moves.max_branching() >= MOVES_FOR_THREADS;
        let mut words = Vec::new();
        while self.head < until && !self.is_empty() {
            if self.depth + u64::from(self.head == self.layer_end()) >= self.max_depth {
                return Err(StopReason::MaxCost.into());
            }
            self.make_room(task, room(task, self.states.len()))?;
            reserve(&mut self.ends, until - self.head)?;
            let first = self.head;
            task.moves.run_bfs(self, until, task.budget);
            if self.head > first {
                task.budget.poll(0)?;
                continue;
            }
            if first == self.layer_end() {
                self.ends.push(self.states.len() as u32);
                self.depth += 1;
            }
            let end = until.min(self.layer_end()).min(first + round.len);
            words.clear();
            words.extend(self.states[first..end].iter().map(|&state| u64::from(state)));
            for (offset, out) in round.expand(&words, Some(self.depth), task.budget, |_| {})? {
                self.make_room(task, out.len())?;
                self.add(first + offset, out);
                out.check()?;
            }
            self.head = end;
        }
        Ok(())
    }

    fn make_room(&mut self, task: Task, more: usize) -> Result<(), StopReason> {
        task.budget.check_bytes(self.bytes(more))?;
        reserve(&mut self.states, more)?;
        self.parents.as_mut().map_or(Ok(()), |parents| reserve(parents, more))
    }

    /// Adds the new successors of the states from `first` on, with no branch that depends on them.
    fn add(&mut self, first: usize, out: &Expansion) {
        let mut tail = self.states.len();
        self.states.resize(tail + out.len(), 0);
        self.parents.iter_mut().for_each(|parents| parents.resize(tail + out.len(), 0));
        for (index, &state) in out.states.iter().enumerate() {
            self.states[tail] = state as u32;
            if let Some(parents) = &mut self.parents {
                parents[tail] = (first + out.parent(index)) as u32;
            }
            let (byte, bit) = (&mut self.seen[state as usize / 8], 1 << (state % 8));
            tail += usize::from(*byte & bit == 0);
            *byte |= bit;
        }
        self.states.truncate(tail);
        self.parents.iter_mut().for_each(|parents| parents.truncate(tail));
    }

    /// Forgets the earlier layers. Unless it keeps parents, it also drops the expanded states once
    /// they are most of the queue, so that it stays in the cache. Returns how many it dropped.
    pub(crate) fn forget(&mut self) -> usize {
        self.ends.drain(..self.ends.len() - 1);
        if self.parents.is_some() || self.head < self.states.len() / 4 * 3 {
            return 0;
        }
        let dropped = std::mem::take(&mut self.head);
        self.states.drain(..dropped);
        self.ends[0] -= dropped as u32;
        dropped
    }
}
