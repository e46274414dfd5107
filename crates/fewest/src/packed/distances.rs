//! What Dijkstra's algorithm leaves: the cost of each state, and the order in which they were settled.

use super::Key;
use super::registry::StateMap;

/// The best key of each state that a search has reached.
pub(crate) struct Distances {
    pub(super) states: StateMap,
    /// Each state's cost plus 1, or 0 if it is not reached, so that untouched pages stay unmapped.
    pub(super) costs: Vec<u64>,
    /// Each state's number of moves. It is empty unless the order is `Order::CostThenMoves`.
    pub(super) moves: Vec<u32>,
    /// The indices of the settled states, cheapest first. The starts come first, in order.
    pub(super) settled: Vec<u32>,
}

impl Distances {
    /// One more than the greatest index.
    pub(super) fn indices(&self) -> usize {
        self.costs.len()
    }

    #[inline]
    pub(super) fn key(&self, index: usize) -> Option<Key> {
        Some((self.costs[index].checked_sub(1)?, self.moves.get(index).copied().unwrap_or(0)))
    }

    pub(super) fn bytes(&self) -> usize {
        self.states.bytes() + self.array_bytes()
    }

    pub(super) fn array_bytes(&self) -> usize {
        8 * (self.costs.len() + self.settled.len()) + 4 * self.moves.len()
    }

    /// The cost of a state, after a search to the end.
    pub(crate) fn cost_of(&self, state: &[u64]) -> Option<u64> {
        Some(self.key(self.states.find(state)?)?.0)
    }

    /// The number of settled states, and the cost of the last.
    pub(crate) fn extent(&self) -> (u64, u64) {
        let last = self.settled.last().map_or(0, |&index| self.costs[index as usize] - 1);
        (self.settled.len() as u64, last)
    }

    /// Calls `visit` with the cost and the words of each settled state, cheapest first.
    pub(crate) fn each<E>(
        &self,
        mut visit: impl FnMut(u64, &[u64]) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut words = Vec::new();
        for &index in &self.settled {
            self.states.gather(&[index], &mut words);
            visit(self.costs[index as usize] - 1, &words)?;
        }
        Ok(())
    }
}
