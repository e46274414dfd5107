//! A set of states, numbered in the order in which they came.
//!
//! The table holds part of each state's hash and its number. The hash only saves comparisons: a
//! state is found by its own words.

use super::Expansion;
use crate::StopReason;
use crate::base::limits::Budget;
use crate::base::memory::{prefetch, reserve, reserved};

/// How many states ahead the table is prefetched.
const AHEAD: usize = 12;
/// How many slots are moved to a larger table between two looks at the clock.
const SLOTS_A_POLL: usize = 1 << 20;

pub(crate) struct StateRegistry {
    words: usize,
    states: Vec<u64>,
    len: usize,
    /// The hash's high half and the number plus 1; or 0. The hash's top bits give the place.
    table: Vec<u64>,
    shift: u32,
}

/// Stays the same in every release and on every machine, since it also places stored states.
#[inline(always)]
pub(crate) fn hash(state: &[u64]) -> u64 {
    state.iter().fold(0, |hash: u64, &word| {
        let mixed = (hash ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93)
    })
}

impl StateRegistry {
    pub(crate) fn new(words: usize) -> Self {
        Self { words, states: Vec::new(), len: 0, table: vec![0; 16], shift: 60 }
    }

    pub(crate) fn of(words: usize, states: &[u64], budget: &Budget) -> Result<Self, StopReason> {
        let mut registry = Self::new(words);
        registry.reserve(states.len() / words, 0, budget)?;
        registry.insert_all(states, |_, _, _| {});
        Ok(registry)
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn bytes(&self) -> usize {
        8 * (self.states.len() + self.table.len())
    }

    pub(crate) fn state(&self, number: usize) -> &[u64] {
        self.states(number..number + 1)
    }

    pub(crate) fn states(&self, numbers: std::ops::Range<usize>) -> &[u64] {
        &self.states[numbers.start * self.words..numbers.end * self.words]
    }

    /// The words of some states, end to end.
    pub(super) fn gather(&self, numbers: &[u32]) -> Vec<u64> {
        numbers.iter().flat_map(|&number| self.state(number as usize)).copied().collect()
    }

    /// Makes room for `more` states, if that fits the memory limit beside `other_bytes`.
    pub(crate) fn reserve(
        &mut self,
        more: usize,
        other_bytes: usize,
        budget: &Budget,
    ) -> Result<(), StopReason> {
        let wanted = (self.len + more) * 4 / 3 + 1;
        let slots = if wanted > self.table.len() { wanted.next_power_of_two() } else { 0 };
        if wanted >= u32::MAX as usize {
            return Err(StopReason::Memory);
        }
        budget.check_bytes(other_bytes + self.bytes() + 8 * (slots + more * self.words))?;
        reserve(&mut self.states, more * self.words)?;
        if slots > 0 {
            self.rehash(slots, budget)?;
        }
        Ok(())
    }

    /// Moves the entries to a table of `slots`, which for a large one takes seconds.
    fn rehash(&mut self, slots: usize, budget: &Budget) -> Result<(), StopReason> {
        let mut table = reserved(slots)?;
        while slots - table.len() > SLOTS_A_POLL {
            budget.poll(0)?;
            table.resize(table.len() + SLOTS_A_POLL, 0);
        }
        table.resize(slots, 0);
        let shift = 64 - slots.ilog2();
        for (number, entries) in self.table.chunks(SLOTS_A_POLL).enumerate() {
            if number > 0 {
                budget.poll(0)?;
            }
            for &entry in entries.iter().filter(|&&entry| entry != 0) {
                let mut place = (entry >> shift) as usize;
                while table[place] != 0 {
                    place = (place + 1) & (slots - 1);
                }
                table[place] = entry;
            }
        }
        (self.table, self.shift) = (table, shift);
        Ok(())
    }

    /// The state's number, or the empty place where it belongs.
    #[inline(always)]
    fn probe(&self, state: &[u64], hash: u64) -> Result<usize, usize> {
        let mut place = (hash >> self.shift) as usize;
        loop {
            let entry = self.table[place];
            if entry == 0 {
                return Err(place);
            }
            let number = (entry as u32 - 1) as usize;
            if (entry ^ hash) >> 32 == 0
                && self.states[number * state.len()..]
                    .iter()
                    .zip(state)
                    .all(|(held, word)| held == word)
            {
                return Ok(number);
            }
            place = (place + 1) & (self.table.len() - 1);
        }
    }

    #[inline]
    pub(crate) fn find(&self, state: &[u64]) -> Option<usize> {
        self.probe(state, hash(state)).ok()
    }

    #[inline(always)]
    fn prefetch(&self, state: &[u64]) {
        prefetch(&self.table[(hash(state) >> self.shift) as usize]);
    }

    /// Tells `found` the place of each of `states`, and its number if it is here.
    #[inline]
    pub(crate) fn find_all(&self, states: &[u64], found: impl FnMut(usize, Option<usize>)) {
        #[inline(always)]
        fn run(
            registry: &StateRegistry,
            words: usize,
            states: &[u64],
            mut found: impl FnMut(usize, Option<usize>),
        ) {
            let mut ahead = states.chunks_exact(words);
            for state in ahead.by_ref().take(AHEAD) {
                registry.prefetch(state);
            }
            for (place, state) in states.chunks_exact(words).enumerate() {
                if let Some(later) = ahead.next() {
                    registry.prefetch(later);
                }
                found(place, registry.probe(state, hash(state)).ok());
            }
        }
        if self.words == 1 {
            run(self, 1, states, found)
        } else {
            run(self, self.words, states, found)
        }
    }

    /// Adds states that room was reserved for. Tells `placed` each one's place among them, its
    /// number, and whether it is new.
    #[inline]
    pub(crate) fn insert_all(&mut self, states: &[u64], placed: impl FnMut(usize, usize, bool)) {
        #[inline(always)]
        fn run(
            registry: &mut StateRegistry,
            words: usize,
            states: &[u64],
            mut placed: impl FnMut(usize, usize, bool),
        ) {
            let mut ahead = states.chunks_exact(words).skip(AHEAD);
            for (place, state) in states.chunks_exact(words).enumerate() {
                if let Some(later) = ahead.next() {
                    registry.prefetch(later);
                }
                let hash = hash(state);
                match registry.probe(state, hash) {
                    Ok(number) => placed(place, number, false),
                    Err(empty) => {
                        placed(place, registry.len, true);
                        registry.len += 1;
                        registry.table[empty] = hash >> 32 << 32 | registry.len as u64;
                        registry.states.extend_from_slice(state);
                    }
                }
            }
        }
        if self.words == 1 {
            run(self, 1, states, placed)
        } else {
            run(self, self.words, states, placed)
        }
    }

    /// Drops the successors that are here already. Every move must cost 1.
    pub(super) fn drop_known(&self, out: &mut Expansion) {
        let mut kept = 0;
        // A kept successor's old place waits among the costs.
        self.find_all(&out.states, |place, number| {
            out.costs[kept] = place as u64;
            kept += usize::from(number.is_none());
        });
        for to in 0..kept {
            let from = std::mem::replace(&mut out.costs[to], 1) as usize;
            out.origins[to] = out.origins[from];
            for word in 0..self.words {
                out.states[to * self.words + word] = out.states[from * self.words + word];
            }
        }
        out.truncate(kept, self.words);
    }
}
