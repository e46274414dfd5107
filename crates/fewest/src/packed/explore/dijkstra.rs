//! Dijkstra's algorithm run to the end, for moves with any costs. A layer is the states of one cost.

use super::LayerCounts;
use crate::base::{Error, StopReason};
use crate::packed::dijkstra::{Dijkstra, Order};
use crate::packed::{Expansion, TOO_FAR, Task};

pub(crate) fn explore(task: Task, counts: &mut LayerCounts) -> Result<(), Error> {
    let mut search = Dijkstra::new(task, Order::Cost)?;
    search.prunes_past_limit = task.max_cost < TOO_FAR && !task.moves.is_timed();
    let mut bucket = Vec::new();
    let mut words = Vec::new();
    let mut layer_start = 0;
    let mut distance = 0;
    loop {
        let next = search.pop(&mut bucket);
        if next.is_none_or(|(cost, _)| cost != distance) {
            let settled = &search.distances.settled;
            search.distances.states.gather(&settled[layer_start..], &mut words);
            counts.record(distance, words.chunks_exact(task.moves.words()))?;
            layer_start = settled.len();
        }
        let Some((cost, _)) = next else { return check_pruned(task, &search) };
        task.check_cost(cost)?;
        distance = cost;
        search.settle(&bucket)?;
        search.expand(&bucket)?;
    }
}

/// Stops for the cost limit if a move that was pruned leads to a new state.
fn check_pruned(task: Task, search: &Dijkstra) -> Result<(), Error> {
    if !search.prunes_past_limit {
        return Ok(());
    }
    let distances = &search.distances;
    let mut out = Expansion::default();
    let mut words = Vec::new();
    for indices in distances.settled.rchunks(task.moves.batch()) {
        task.budget.poll(0)?;
        distances.states.gather(indices, &mut words);
        task.moves.expand(&words, &mut out, task.budget);
        out.check()?;
        let mut successors = out.states.chunks_exact(task.moves.words());
        if successors.any(|state| distances.cost_of(state).is_none()) {
            return Err(StopReason::MaxCost.into());
        }
    }
    Ok(())
}
