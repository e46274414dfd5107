//! How a state is packed into words.
//!
//! Each number is stored as its offset from its lowest value, in as few bits as its range needs,
//! and never across two words. The first number is highest in the first word, so packed states sort
//! in the order of their values.

use crate::packed::rank::{Digit, Ranking};
use crate::rules::language::{Data, Variable};

/// The position and range of one number in a packed state.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Slot {
    pub(crate) word: usize,
    pub(crate) shift: u32,
    pub(crate) bits: u32,
    pub(crate) low: i64,
    pub(crate) high: i64,
}

impl Slot {
    pub(crate) fn mask(self) -> u64 {
        low_mask(self.bits) << self.shift
    }

    /// How many values it has, or `usize::MAX` if they are more.
    pub(crate) fn values(self) -> usize {
        usize::try_from(self.high.abs_diff(self.low))
            .map_or(usize::MAX, |last| last.saturating_add(1))
    }

    /// Its offset from `low` in a state of one word.
    #[inline]
    pub(crate) fn offset_in(self, word: u64) -> usize {
        ((word & self.mask()) >> self.shift) as usize
    }

    pub(crate) fn get(self, state: &[u64]) -> i64 {
        self.low.wrapping_add(((state[self.word] & self.mask()) >> self.shift) as i64)
    }

    pub(crate) fn set(self, state: &mut [u64], number: i64) {
        state[self.word] =
            state[self.word] & !self.mask() | number.abs_diff(self.low) << self.shift;
    }
}

pub(crate) fn low_mask(bits: u32) -> u64 {
    u64::MAX.unbounded_shr(64 - bits)
}

pub(crate) struct Layout {
    pub(crate) words: usize,
    pub(crate) slots: Vec<Slot>,
    /// Each variable's slots.
    pub(crate) spans: Vec<std::ops::Range<usize>>,
    /// Numbers the declared states in the order of their values; `None` if they are too many.
    pub(crate) ranking: Option<Ranking>,
}

impl Layout {
    pub(crate) fn new(variables: &[Variable]) -> Self {
        let mut slots = Vec::new();
        let mut spans = Vec::new();
        let mut used = vec![0];
        for variable in variables {
            spans.push(slots.len()..slots.len() + variable.len());
            for index in 0..variable.len() {
                let (low, high) = variable.range(index);
                let bits = variable.bits(index);
                if used[used.len() - 1] + bits > 64 {
                    used.push(0);
                }
                let word = used.len() - 1;
                used[word] += bits;
                slots.push(Slot { word, shift: used[word], bits, low, high });
            }
        }
        for slot in &mut slots {
            slot.shift = (used[slot.word] - slot.shift) % 64;
        }
        let mut layout = Self { words: used.len(), slots, spans, ranking: None };
        if layout.words == 1 {
            layout.ranking = layout.digits(variables).and_then(Ranking::new);
        }
        layout
    }

    /// The same numbers with a word for each, so that code need not unpack them.
    pub(crate) fn spread(&self) -> Self {
        let own_word = |(word, slot): (usize, &Slot)| Slot { word, shift: 0, ..*slot };
        let slots: Vec<Slot> = self.slots.iter().enumerate().map(own_word).collect();
        Self { words: slots.len(), slots, spans: self.spans.clone(), ranking: None }
    }

    /// The index of a one-word state in an array with an axis for each of `slots`.
    pub(crate) fn index_among(&self, slots: &[usize], state: u64) -> usize {
        let slots = slots.iter().map(|&slot| self.slots[slot]);
        slots.fold(0, |index, slot| index * slot.values() + slot.offset_in(state))
    }

    /// How many bits a state has, if it is one word.
    pub(crate) fn word_bits(&self) -> Option<u32> {
        (self.words == 1).then(|| self.slots.iter().map(|slot| slot.bits).sum())
    }

    /// Appends the words of a state.
    pub(crate) fn pack(&self, state: &[Data], out: &mut Vec<u64>) {
        let start = out.len();
        out.resize(start + self.words, 0);
        let mut next = 0;
        for data in state {
            data.each_number(|number| {
                self.slots[next].set(&mut out[start..], number);
                next += 1;
            });
        }
    }

    pub(crate) fn unpack(&self, variables: &[Variable], state: &[u64]) -> Vec<Data> {
        let mut numbers = self.slots.iter().map(|slot| slot.get(state));
        variables.iter().map(|variable| Data::shaped(&variable.shape, &mut numbers)).collect()
    }

    fn digits(&self, variables: &[Variable]) -> Option<Vec<Digit>> {
        let mut digits = Vec::new();
        for (variable, span) in variables.iter().zip(&self.spans) {
            for (index, slot) in (0..).zip(&self.slots[span.clone()]) {
                let values = slot.high.abs_diff(slot.low).checked_add(1)?;
                let taken = variable.is_permutation.then(|| index % values);
                digits.push(Digit {
                    shift: slot.shift,
                    bits: slot.bits,
                    radix: values - taken.unwrap_or(0),
                    taken,
                });
            }
        }
        Some(digits)
    }
}
