//! Random numbers that are the same on every machine, so that a seed gives one input and one suite.

use std::ops::{Deref, DerefMut, RangeBounds};

/// `fastrand` draws a `usize` differently where that has 32 bits. This draws every index as a `u64`.
#[derive(Clone)]
pub(super) struct Rng(fastrand::Rng);

impl Rng {
    pub(super) fn with_seed(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub(super) fn fork(&mut self) -> Self {
        Self(self.0.fork())
    }

    pub(super) fn usize(&mut self, range: impl RangeBounds<usize>) -> usize {
        let [start, end] =
            [range.start_bound(), range.end_bound()].map(|bound| bound.map(|&it| it as u64));
        self.0.u64((start, end)) as usize
    }

    pub(super) fn choice<I: IntoIterator<IntoIter: ExactSizeIterator>>(
        &mut self,
        items: I,
    ) -> Option<I::Item> {
        let mut items = items.into_iter();
        let last = items.len().checked_sub(1)?;
        items.nth(self.usize(..=last))
    }

    pub(super) fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).for_each(|index| items.swap(index, self.usize(..=index)));
    }
}

impl Deref for Rng {
    type Target = fastrand::Rng;

    fn deref(&self) -> &fastrand::Rng {
        &self.0
    }
}

impl DerefMut for Rng {
    fn deref_mut(&mut self) -> &mut fastrand::Rng {
        &mut self.0
    }
}
