//! The goal test for the queue of a dense search.

use crate::base::{Budget, Error};
use crate::packed::{Expansion, Goal};

/// States are tested in batches of this many, which stay in the cache.
const BATCH: usize = 1024;

pub(super) struct GoalTester<'a> {
    goal: Option<&'a dyn Goal>,
    budget: &'a Budget,
    words: Vec<u64>,
    out: Expansion,
}

impl<'a> GoalTester<'a> {
    pub(super) fn new(goal: Option<&'a dyn Goal>, budget: &'a Budget) -> Self {
        Self { goal, budget, words: Vec::new(), out: Expansion::default() }
    }

    /// Calls `visit` with the index of each goal among `states`, while it returns true. An error in
    /// a later state is then ignored.
    pub(super) fn each(
        &mut self,
        states: &[u32],
        mut visit: impl FnMut(usize) -> bool,
    ) -> Result<(), Error> {
        let Some(goal) = self.goal else { return Ok(()) };
        for (first, batch) in (0..).step_by(BATCH).zip(states.chunks(BATCH)) {
            self.words.clear();
            self.words.extend(batch.iter().map(|&state| u64::from(state)));
            goal.test(&self.words, &mut self.out, self.budget);
            if !(0..self.out.len()).all(|found| visit(first + self.out.parent(found))) {
                break;
            }
            self.out.check()?;
        }
        Ok(())
    }

    /// The index of the first goal among `states`.
    pub(super) fn first(&mut self, states: &[u32]) -> Result<Option<usize>, Error> {
        let mut first = None;
        self.each(states, |index| first.replace(index).is_some())?;
        Ok(first)
    }
}
