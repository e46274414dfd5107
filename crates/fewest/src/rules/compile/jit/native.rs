//! Machine code with the arguments of one case, behind safe calls.
//!
//! Every function reads its tables and its memory at clamped indices, and compares each length with
//! its capacity before it appends. It sets one of `cuts` by a plain store of a byte, as a relaxed
//! store does.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::backend::Function;
use super::frames::{BatchFrame, BfsFrame, Context, DijkstraFrame, Driver, List};
use crate::packed::{BfsQueue, DijkstraQueue, Expansion};
use crate::rules::compile::lower::ir::{Code, Entries, MAX_SPENT, Op};

/// The code of a loop never emits more than this for one item.
const MANY_SUCCESSORS: usize = 1 << 12;

pub(crate) struct Native {
    function: Arc<Function>,
    driver: Driver,
    arguments: Vec<i64>,
    /// The arguments hold the addresses of these.
    _tables: Vec<Arc<Entries>>,
    /// How many flags of `cuts` the code may set.
    cuts: usize,
    most_emitted: usize,
}

impl Native {
    /// `function` must have been made from `code` and `driver`, and takes these `constants`.
    pub(super) fn new(
        function: Arc<Function>,
        driver: Driver,
        code: &Code,
        constants: impl Iterator<Item = i64>,
    ) -> Self {
        let extent = |table: &Arc<Entries>| {
            let last = table.numbers.len().checked_sub(1).expect("an element was found in it");
            [table.numbers.as_bytes().as_ptr() as i64, last as i64]
        };
        let cut = |op: &Op| if let Op::Unless { cut, .. } = op { *cut } else { None };
        Self {
            function,
            driver,
            arguments: code.tables.iter().flat_map(extent).chain(constants).collect(),
            _tables: code.tables.clone(),
            cuts: code.ops.iter().filter_map(cut).max().map_or(0, |last| last + 1),
            most_emitted: code.most_emitted,
        }
    }

    #[inline]
    fn context(&self, cuts: &[AtomicBool], memory: &mut [i64]) -> Context {
        assert!(cuts.len() >= self.cuts && !memory.is_empty());
        Context {
            arguments: self.arguments.as_ptr(),
            cuts: cuts.as_ptr(),
            steps: MAX_SPENT as i64,
            memory: memory.as_mut_ptr(),
            last_in_memory: memory.len() as u64 - 1,
        }
    }

    /// Appends what the states from `first` on emit. Returns the index of the first state that it did
    /// not finish, and what it has spent.
    #[inline]
    pub(crate) fn run(
        &self,
        memory: &mut [i64],
        states: &[u64],
        first: usize,
        out: &mut Expansion,
        cuts: &[AtomicBool],
    ) -> (usize, usize) {
        let Driver::Batch { words, emitted_words } = self.driver else {
            unreachable!("only a batch is run like this")
        };
        let end = if words == 1 { states.len() } else { states.len() / words };
        let len = out.origins.len();
        assert!(first <= end && (out.states.len(), out.costs.len()) == (len * emitted_words, len));
        // If states may have very many successors, the caller runs the rest of them again.
        let states_with_room = if self.most_emitted > MANY_SUCCESSORS { 1 } else { end - first };
        let room = states_with_room * self.most_emitted;
        out.states.reserve(room * emitted_words);
        out.origins.reserve(room);
        out.costs.reserve(room);
        let mut context = self.context(cuts, memory);
        let mut frame = BatchFrame {
            states: states.as_ptr(),
            head: first as u64,
            end: end as u64,
            successors: out.states.as_mut_ptr(),
            origins: out.origins.as_mut_ptr(),
            costs: out.costs.as_mut_ptr(),
            tail: len as u64,
            capacity: (len + room) as u64,
        };
        // SAFETY: the frame is the driver's. The code reads the states before `end`, and fills the
        // three arrays up to `tail`, which stays within the room that was just reserved.
        unsafe {
            self.function.call(&mut context, &mut frame);
            out.states.set_len(frame.tail as usize * emitted_words);
            out.origins.set_len(frame.tail as usize);
            out.costs.set_len(frame.tail as usize);
        }
        let stopped_at = frame.head as usize;
        if stopped_at < end {
            out.truncate(out.len_before(stopped_at), emitted_words);
        }
        (stopped_at, MAX_SPENT - context.steps as usize)
    }

    /// Expands the states of `queue` before `until`, as far as the code gets.
    pub(crate) fn run_bfs(&self, queue: &mut BfsQueue, until: usize, cuts: &[AtomicBool]) {
        let Driver::Bfs { keeps_parents, .. } = self.driver else {
            unreachable!("only a BFS is run like this")
        };
        let layer_end = queue.layer_end();
        assert!(queue.head <= layer_end && layer_end <= queue.states.len());
        assert!(queue.seen.len().is_power_of_two() && keeps_parents == queue.parents.is_some());
        let mut frame = BfsFrame {
            seen: queue.seen.as_mut_ptr(),
            last_state: 8 * queue.seen.len() as u64 - 1,
            states: List::of(&mut queue.states),
            parents: std::ptr::null_mut(),
            ends: List::of(&mut queue.ends),
            head: queue.head as u64,
            until: until as u64,
            layer_end: layer_end as u64,
            depth: queue.depth,
            max_depth: queue.max_depth,
        };
        if let Some(parents) = &mut queue.parents {
            assert_eq!(parents.len(), queue.states.len());
            frame.parents = parents.as_mut_ptr();
            frame.states.capacity = frame.states.capacity.min(parents.capacity() as u64);
        }
        // SAFETY: the frame is the driver's. The code reads the states before `layer_end`, masks
        // each successor with `last_state`, and fills each list up to the length that it leaves.
        unsafe {
            self.function.call(&mut self.context(cuts, &mut [0]), &mut frame);
            queue.states.set_len(frame.states.len as usize);
            queue.ends.set_len(frame.ends.len as usize);
            if let Some(parents) = &mut queue.parents {
                parents.set_len(frame.states.len as usize);
            }
        }
        (queue.head, queue.depth) = (frame.head as usize, frame.depth);
    }

    /// Expands the settled states of `queue` before `until`, as far as the code gets.
    #[inline]
    pub(crate) fn run_dijkstra(
        &self,
        queue: &mut DijkstraQueue,
        until: usize,
        cuts: &[AtomicBool],
    ) {
        assert!(matches!(self.driver, Driver::Dijkstra { .. }));
        assert!(queue.costs.len().is_power_of_two());
        let mut frame = DijkstraFrame {
            costs: queue.costs.as_mut_ptr(),
            last_state: queue.costs.len() as u64 - 1,
            settled: List::of(&mut queue.settled),
            improved: List::of(&mut queue.improved),
            head: queue.head as u64,
            until: until as u64,
            now: queue.now,
            max_cost: queue.max_cost,
            farthest: queue.farthest,
        };
        // SAFETY: the frame is the driver's. The code reads each list below its length, masks each
        // state with `last_state`, and fills each list up to the length that it leaves.
        unsafe {
            self.function.call(&mut self.context(cuts, &mut [0]), &mut frame);
            queue.settled.set_len(frame.settled.len as usize);
            queue.improved.set_len(frame.improved.len as usize);
        }
        (queue.head, queue.now, queue.farthest) = (frame.head as usize, frame.now, frame.farthest);
    }
}
