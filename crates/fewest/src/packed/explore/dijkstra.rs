//! Dijkstra's search to the end, for moves with any costs. A layer is the buckets of one cost.

use super::LayerCounts;
use crate::packed::dijkstra::Dijkstra;
use crate::packed::open_list::TOO_FAR;
use crate::packed::{Expansion, Task};
use crate::{Error, StopReason};

pub(crate) fn explore(task: Task, counts: &mut LayerCounts) -> Result<(), Error> {
    let mut search = Dijkstra::new(task)?;
    search.keeps_within_limit = task.max_cost < TOO_FAR && !task.moves.has_deadline();
    let mut layer: Vec<u32> = Vec::new();
    let mut distance = 0;
    loop {
        let next = search.queue.pop();
        if next.as_ref().is_none_or(|(key, _)| key.0 != distance) {
            let states = layer.drain(..).map(|number| search.states.state(number as usize));
            counts.record(distance, states)?;
        }
        let Some((key, numbers)) = next else { return check_last(task, &search) };
        task.check_cost(key.0)?;
        distance = key.0;
        search.expand(key, &numbers)?;
        layer.extend(numbers);
    }
}

/// Stops for the cost limit if a move that was left out leads to a new state.
fn check_last(task: Task, search: &Dijkstra) -> Result<(), Error> {
    if !search.keeps_within_limit {
        return Ok(());
    }
    let mut out = Expansion::default();
    let all = search.states.states(0..search.states.len());
    for states in all.rchunks(task.moves.batch() * task.moves.words()) {
        task.budget.poll(0)?;
        task.moves.expand(states, &mut out, task.budget);
        out.check()?;
        search.states.drop_known(&mut out);
        if out.len() > 0 {
            return Err(StopReason::MaxCost.into());
        }
    }
    Ok(())
}
