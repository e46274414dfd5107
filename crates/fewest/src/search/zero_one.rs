//! The queue for costs of 0 and 1. Labels leave in order, so those that follow free moves arrive
//! in order, and so do those that follow paid ones: two plain queues, merged, replace a heap.

use std::collections::VecDeque;

use super::cheapest_first::{Frontier, Label};
use crate::{Cost, Error};

pub(super) struct Queue<C> {
    current_cost: C,
    free: VecDeque<(Label<C>, usize)>,
    paid: VecDeque<(Label<C>, usize)>,
}

impl<C: Cost> Default for Queue<C> {
    fn default() -> Self {
        Self { current_cost: C::ZERO, free: VecDeque::new(), paid: VecDeque::new() }
    }
}

impl<C: Cost> Frontier<C> for Queue<C> {
    fn accept(step: C) -> Result<(), Error> {
        if step == C::ZERO || step == C::ONE {
            return Ok(());
        }
        Err(Error::Invalid(format!(
            "a move costs {step:?}, and this search needs costs of 0 or 1; use Dijkstra's"
        )))
    }

    fn push(&mut self, label: Label<C>, number: usize) {
        let queue = if label.cost == self.current_cost { &mut self.free } else { &mut self.paid };
        queue.push_back((label, number));
    }

    fn pop(&mut self) -> Option<(Label<C>, usize)> {
        let next = match (self.free.front(), self.paid.front()) {
            (Some(free), Some(paid)) if paid.0 < free.0 => self.paid.pop_front(),
            (Some(_), _) => self.free.pop_front(),
            (None, _) => self.paid.pop_front(),
        }?;
        self.current_cost = next.0.cost;
        Some(next)
    }
}
