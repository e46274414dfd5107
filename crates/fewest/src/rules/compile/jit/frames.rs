//! What the back end is given, and the arguments of the functions that it makes.
//!
//! A function runs its code on one state after another. It never traps: where the code bails out or
//! has no room, it returns with `head` at that state.

use std::sync::atomic::AtomicBool;

use crate::rules::compile::lower::ir::Op;

/// The loop around the code for one state.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Driver {
    /// Appends all that the code emits. A formula emits no words.
    Batch { words: usize, emitted_words: usize },
    /// Marks and enqueues each successor. Its word is followed by its deadline, if there is one.
    Bfs { keeps_parents: bool, has_deadline: bool },
    /// Relaxes each successor. Its word is followed by its timetable and its deadline, if any.
    Dijkstra { has_waits: bool, has_deadline: bool },
}

/// Code without the contents of its tables.
#[derive(Clone, PartialEq)]
pub(super) struct Skeleton {
    pub(super) driver: Driver,
    pub(super) ops: Vec<Op>,
    pub(super) registers: usize,
    pub(super) labels: usize,
    /// The bytes in an entry of each table.
    pub(super) widths: Vec<usize>,
}

/// The first argument of every function.
#[repr(C)]
pub(super) struct Context {
    /// The address and the last index of each table, and then the values of `Pure::Argument`.
    pub(super) arguments: *const i64,
    pub(super) cuts: *const AtomicBool,
    /// The steps that are left for `Op::Spend`.
    pub(super) steps: i64,
    pub(super) memory: *mut i64,
    pub(super) last_in_memory: u64,
}

#[repr(C)]
pub(super) struct BatchFrame {
    pub(super) states: *const u64,
    pub(super) head: u64,
    pub(super) end: u64,
    pub(super) successors: *mut u64,
    pub(super) origins: *mut u64,
    pub(super) costs: *mut u64,
    pub(super) tail: u64,
    /// How many successors the three arrays have room for.
    pub(super) capacity: u64,
}

/// A vector that machine code appends to.
#[repr(C)]
pub(super) struct List<T> {
    pub(super) items: *mut T,
    pub(super) len: u64,
    pub(super) capacity: u64,
}

/// The fields of a [`BfsQueue`](crate::packed::BfsQueue).
#[repr(C)]
pub(super) struct BfsFrame {
    pub(super) seen: *mut u8,
    pub(super) last_state: u64,
    pub(super) states: List<u32>,
    /// It has at least the capacity of `states`, if the code keeps parents.
    pub(super) parents: *mut u32,
    pub(super) ends: List<u32>,
    pub(super) head: u64,
    pub(super) until: u64,
    pub(super) layer_end: u64,
    pub(super) depth: u64,
    pub(super) max_depth: u64,
}

/// The fields of a [`DijkstraQueue`](crate::packed::DijkstraQueue).
#[repr(C)]
pub(super) struct DijkstraFrame {
    pub(super) costs: *mut u64,
    pub(super) last_state: u64,
    pub(super) settled: List<u32>,
    pub(super) improved: List<[u64; 2]>,
    pub(super) head: u64,
    pub(super) until: u64,
    pub(super) now: u64,
    pub(super) max_cost: u64,
    pub(super) farthest: u64,
}

impl<T> List<T> {
    #[inline]
    pub(super) fn of(items: &mut Vec<T>) -> Self {
        let (len, capacity) = (items.len() as u64, items.capacity() as u64);
        Self { items: items.as_mut_ptr(), len, capacity }
    }
}
