//! Expanding many states in batches, on all threads.

use std::iter::{StepBy, Zip};
use std::{ops::RangeFrom, slice::IterMut};

use rayon::prelude::*;

use super::{Expansion, SuccessorGenerator};
use crate::base::{Budget, Error};

/// A round has this many batches, which is enough work to share among threads.
const BATCHES_PER_ROUND: usize = 64;
/// If a batch's successors may take more words than this, a round is one batch, to save memory.
const HUGE_EXPANSION_WORDS: usize = 1 << 14;
/// Fewer batches than this take less time than waking another thread does.
const MIN_PARALLEL_BATCHES: usize = 8;

/// Expands a run of states in batches, on all threads if there are many. The batches do not depend
/// on the threads, so neither does the error that is met first.
pub(crate) struct Round<'a> {
    moves: &'a dyn SuccessorGenerator,
    /// The number of states in a batch, and the number of their words.
    batch: usize,
    batch_words: usize,
    /// The most states in a round.
    pub(super) len: usize,
    pub(super) uses_threads: bool,
    outs: Vec<Expansion>,
    unreported: usize,
    /// Whether it tells the watch of its states.
    reports: bool,
}

impl<'a> Round<'a> {
    pub(super) fn new(moves: &'a dyn SuccessorGenerator) -> Self {
        let batch = moves.batch();
        let is_huge = batch * moves.max_branching() * moves.words() > HUGE_EXPANSION_WORDS;
        let len = batch * if is_huge { 1 } else { BATCHES_PER_ROUND };
        Self {
            moves,
            batch,
            batch_words: batch * moves.words(),
            len,
            uses_threads: true,
            outs: Vec::new(),
            unreported: 0,
            reports: true,
        }
    }

    /// Leaves it to the caller to tell the watch of the states.
    pub(super) fn unreported(self) -> Self {
        Self { reports: false, ..self }
    }

    /// Returns each batch's successors, after `refine`, with the index of its first state. If `cost`
    /// is given, the states were reached at that cost, and successors past their deadline are dropped.
    #[inline]
    pub(super) fn expand(
        &mut self,
        states: &[u64],
        cost: Option<u64>,
        budget: &Budget,
        refine: impl Fn(&mut Expansion) + Sync,
    ) -> Result<Batches<'_>, Error> {
        let Self { moves, batch, batch_words, .. } = *self;
        // In a long thin space, reading the clock for each layer would take longer than the moves.
        self.unreported += states.len();
        if self.unreported * 4 >= batch_words {
            let count = std::mem::take(&mut self.unreported) / moves.words();
            budget.poll(if self.reports { count as u64 } else { 0 })?;
        }
        let batches =
            if states.len() <= batch_words { 1 } else { states.len().div_ceil(batch_words) };
        if self.outs.len() < batches {
            self.outs.resize_with(batches, Expansion::default);
        }
        let expand = |(states, out): (&[u64], &mut Expansion)| {
            match cost {
                Some(cost) => moves.expand_at(cost, states, out, budget),
                None => moves.expand(states, out, budget),
            }
            refine(out);
        };
        let pays_to_share = self.uses_threads && batches >= MIN_PARALLEL_BATCHES;
        if batches == 1 {
            expand((states, &mut self.outs[0]));
        } else if pays_to_share && rayon::current_num_threads() > 1 {
            states.par_chunks(batch_words).zip(&mut self.outs).for_each(expand);
        } else {
            states.chunks(batch_words).zip(&mut self.outs).for_each(expand);
        }
        Ok((0..).step_by(batch).zip(&mut self.outs[..batches]))
    }
}

/// A round's expansions, each with the index of its first state.
type Batches<'a> = Zip<StepBy<RangeFrom<usize>>, IterMut<'a, Expansion>>;
