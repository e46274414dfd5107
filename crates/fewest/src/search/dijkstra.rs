//! The queue for any costs: a binary heap.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use super::cheapest_first::{Frontier, Label};
use crate::{Cost, Error};

pub(super) struct Queue<C>(BinaryHeap<Entry<C>>);

impl<C: Cost> Default for Queue<C> {
    fn default() -> Self {
        Self(BinaryHeap::new())
    }
}

impl<C: Cost> Frontier<C> for Queue<C> {
    fn accept(step: C) -> Result<(), Error> {
        if step >= C::ZERO {
            return Ok(());
        }
        Err(Error::Invalid(format!("a cost is {step:?}, and costs must be 0 or more")))
    }

    fn push(&mut self, label: Label<C>, number: usize) {
        self.0.push(Entry(label, number));
    }

    fn pop(&mut self) -> Option<(Label<C>, usize)> {
        self.0.pop().map(|Entry(label, number)| (label, number))
    }
}

/// Ordered backwards, since the heap gives its greatest entry first.
#[derive(PartialEq)]
struct Entry<C>(Label<C>, usize);

impl<C: Cost> Eq for Entry<C> {}

impl<C: Cost> Ord for Entry<C> {
    fn cmp(&self, other: &Self) -> Ordering {
        // `accept` keeps out costs that do not compare.
        (other.0, other.1).partial_cmp(&(self.0, self.1)).unwrap_or(Ordering::Equal)
    }
}

impl<C: Cost> PartialOrd for Entry<C> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
