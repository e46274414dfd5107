//! Symmetry reduction (Ip and Dill, 1996): one state stands for all that differ from it only in the
//! order of pieces that are alike. That is the *canonical* state, in which they are sorted.

use super::{Expansion, SuccessorGenerator};
use crate::base::Budget;

/// Some adjacent bits of a state.
#[derive(Clone, Copy)]
pub(crate) struct Bits {
    pub(crate) word: usize,
    pub(crate) shift: u32,
    pub(crate) len: u32,
}

impl Bits {
    fn mask(self) -> u64 {
        u64::MAX >> (64 - self.len)
    }

    pub(super) fn overlaps(self, word: usize, shift: u32, len: u32) -> bool {
        len > 0 && word == self.word && shift < self.shift + self.len && self.shift < shift + len
    }
}

/// For each class, the bits of each of its pieces. No two pieces share a bit, or have over 128.
pub(crate) struct Symmetry(Vec<Vec<Vec<Bits>>>);

impl Symmetry {
    pub(crate) fn new(mut classes: Vec<Vec<Vec<Bits>>>) -> Self {
        for piece in classes.iter_mut().flatten() {
            piece.retain(|bits| bits.len > 0);
            piece.dedup_by(|lower, kept| {
                let is_adjacent = lower.word == kept.word && lower.shift + lower.len == kept.shift;
                if is_adjacent {
                    *kept = Bits { len: kept.len + lower.len, ..*lower };
                }
                is_adjacent
            });
        }
        Self(classes)
    }

    pub(super) fn classes(&self) -> &[Vec<Vec<Bits>>] {
        &self.0
    }

    /// The sizes of its classes, for people to read.
    pub(crate) fn summary(&self) -> String {
        let sizes: Vec<String> = self.0.iter().map(|class| class.len().to_string()).collect();
        format!("{} pieces alike", sizes.join(" + "))
    }

    /// Replaces each of `states` with its canonical state.
    pub(crate) fn canonicalise(&self, states: &mut [u64], words: usize) {
        let mut values = Vec::new();
        for state in states.chunks_exact_mut(words) {
            for class in &self.0 {
                let append = |all: u128, bits: &Bits| {
                    all << bits.len | u128::from(state[bits.word] >> bits.shift & bits.mask())
                };
                values.clear();
                values.extend(class.iter().map(|piece| piece.iter().fold(0, append)));
                if values.is_sorted() {
                    continue;
                }
                values.sort_unstable();
                for (piece, mut value) in class.iter().zip(values.iter().copied()) {
                    for bits in piece.iter().rev() {
                        let word = &mut state[bits.word];
                        *word ^= ((*word >> bits.shift ^ value as u64) & bits.mask()) << bits.shift;
                        value >>= bits.len;
                    }
                }
            }
        }
    }
}

/// The moves between canonical states. A start need not be one.
#[derive(Clone, Copy)]
pub(crate) struct Quotient<'a> {
    /// The moves between the real states.
    pub(crate) moves: &'a dyn SuccessorGenerator,
    pub(crate) symmetry: &'a Symmetry,
}

impl SuccessorGenerator for Quotient<'_> {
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
        Some(*self)
    }

    fn expand(&self, states: &[u64], out: &mut Expansion, budget: &Budget) {
        self.moves.expand(states, out, budget);
        self.symmetry.canonicalise(&mut out.states, self.words());
    }

    fn expand_at(&self, cost: u64, states: &[u64], out: &mut Expansion, budget: &Budget) {
        self.moves.expand_at(cost, states, out, budget);
        self.symmetry.canonicalise(&mut out.states, self.words());
    }
}
