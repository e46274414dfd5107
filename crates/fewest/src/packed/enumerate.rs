//! Writing out every state and move that some roots reach, in time and memory linear in the moves.

use super::registry::StateRegistry;
use super::{Expansion, SuccessorGenerator};
use crate::base::limits::Budget;
use crate::base::memory::reserve;
use crate::{Error, StopReason};

/// A graph in compressed sparse rows (CSR): state `n` leads to `targets[ends[n]..ends[n + 1]]`.
pub(super) struct Reachable {
    pub(super) states: StateRegistry,
    pub(super) ends: Vec<u32>,
    pub(super) targets: Vec<u32>,
}

/// How much the caller can use, and what it will keep beside the graph.
pub(super) struct Allowance {
    pub(super) max_edges: usize,
    pub(super) bytes_a_state: usize,
    pub(super) bytes_an_edge: usize,
}

/// `visit` gets each batch of states, in order, with its successors. More edges than are allowed
/// stop it as the limit on states does.
pub(super) fn enumerate(
    moves: &dyn SuccessorGenerator,
    roots: &[u64],
    allowance: Allowance,
    budget: &Budget,
    mut visit: impl FnMut(&[u64], &Expansion) -> Result<(), Error>,
) -> Result<Reachable, Error> {
    let mut states = StateRegistry::of(moves.words(), roots, budget)?;
    let mut ends = vec![0];
    let mut targets = Vec::new();
    let mut out = Expansion::default();
    while ends.len() <= states.len() {
        let first = ends.len() - 1;
        let batch = first..states.len().min(first + moves.batch());
        budget.poll(batch.len() as u64)?;
        moves.expand(states.states(batch.clone()), &mut out, budget);
        visit(states.states(batch.clone()), &out)?;
        out.check()?;
        let edges = targets.len() + out.len();
        if edges > allowance.max_edges {
            return Err(StopReason::MaxStates.into());
        }
        let other_bytes =
            (4 + allowance.bytes_an_edge) * edges + (4 + allowance.bytes_a_state) * states.len();
        states.reserve(out.len(), other_bytes, budget)?;
        reserve(&mut targets, out.len())?;
        reserve(&mut ends, batch.len())?;
        ends.extend((1..=batch.len()).map(|next| (targets.len() + out.len_before(next)) as u32));
        states.insert_all(&out.states, |_, number, _| targets.push(number as u32));
    }
    Ok(Reachable { states, ends, targets })
}
