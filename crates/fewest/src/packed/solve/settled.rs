//! The best plans among the states that Dijkstra's search or A* has settled.
//!
//! No parents are kept. A second pass, backwards over the settled states, finds those on a best
//! plan; a plan takes moves to such states. So each state is expanded twice.

use std::ops::ControlFlow;

use foldhash::HashMap;
use num_bigint::BigUint;

use super::{Path, Wanted};
use crate::Error;
use crate::base::memory::filled;
use crate::packed::expansion::Round;
use crate::packed::open_list::after;
use crate::packed::registry::StateRegistry;
use crate::packed::{Expansion, Key, Task};

pub(super) struct Settled<'a> {
    pub(super) task: Task<'a>,
    /// The starts have the first numbers.
    pub(super) states: &'a StateRegistry,
    pub(super) keys: &'a [Key],
    /// What the search holds.
    pub(super) bytes: usize,
}

impl Settled<'_> {
    /// The first plan to `goals`, which have one key, through the states that were `expanded`.
    pub(super) fn plans(
        &self,
        expanded: Vec<u32>,
        goals: &[u32],
        wanted: &mut Wanted,
    ) -> Result<Path, Error> {
        let (is_on_best, ways) = self.mark_best(expanded, goals, wanted.count)?;
        let mut first = None;
        self.each_plan(&is_on_best, self.keys[goals[0] as usize].1, |path| {
            first.get_or_insert_with(|| path.clone());
            wanted.each.as_mut().map_or(Ok(ControlFlow::Break(())), |visit| visit(path))
        })?;
        Ok(Path { ways: wanted.count.then_some(ways), ..first.ok_or_else(super::path::lost)? })
    }

    /// Says of each state whether it is on a best plan to `goals`, and counts those plans.
    fn mark_best(
        &self,
        mut settled: Vec<u32>,
        goals: &[u32],
        counts_ways: bool,
    ) -> Result<(Vec<bool>, BigUint), Error> {
        let Self { task, states, keys, bytes } = *self;
        let mut is_on_best = filled(keys.len(), false)?;
        // A best move adds one to the number of moves, so two layers of counts are enough.
        let mut later: HashMap<u32, BigUint> = HashMap::default();
        let mut layer: HashMap<u32, BigUint> = HashMap::default();
        let mut depth = keys[goals[0] as usize].1;
        for &goal in goals {
            is_on_best[goal as usize] = true;
            layer.insert(goal, BigUint::from(1u8));
        }
        settled.retain(|&number| keys[number as usize].1 < depth);
        settled.sort_unstable_by_key(|&number| (keys[number as usize].1, number));
        // A* expands a state again when it finds a better way there.
        settled.dedup();
        let search_bytes = bytes + 5 * keys.len();
        let mut round = Round::new(task.moves);
        for numbers in settled.rchunks(round.len) {
            let parents = states.gather(numbers);
            let batches: Vec<_> = round.expand(&parents, None, task.budget, |_| {})?.collect();
            for (offset, out) in batches.into_iter().rev() {
                out.check()?;
                let mut best_edges = Vec::new();
                states.find_all(&out.states, |place, to| {
                    let from = numbers[offset + out.parent(place)];
                    if let Some(to) = to
                        && keys[to] == after(keys[from as usize], out.costs[place])
                    {
                        best_edges.push((from, to as u32));
                    }
                });
                for (from, to) in best_edges.into_iter().rev() {
                    if !is_on_best[to as usize] {
                        continue;
                    }
                    is_on_best[from as usize] = true;
                    if counts_ways {
                        if keys[from as usize].1 < depth {
                            depth -= 1;
                            later = std::mem::take(&mut layer);
                        }
                        let more = &later[&to];
                        *layer.entry(from).or_default() += more;
                        let bytes_each = 64 + more.bits() as usize / 4;
                        task.budget
                            .check_bytes(search_bytes + bytes_each * (layer.len() + later.len()))?;
                    }
                }
                task.budget.poll(0)?;
            }
        }
        Ok((is_on_best, layer.into_values().sum()))
    }

    /// Gives `visit` the plans of `length` moves in order, depth first.
    fn each_plan(
        &self,
        is_on_best: &[bool],
        length: u32,
        mut visit: impl FnMut(&Path) -> Result<ControlFlow<()>, Error>,
    ) -> Result<(), Error> {
        let Task { moves, starts, budget, .. } = self.task;
        let words = moves.words();
        // The states still to be tried, each with the move to it, the next last.
        let starts = (0..starts.len() / words).rev().filter(|&start| is_on_best[start]);
        let mut open: Vec<(usize, u32)> = starts.map(|start| (start, 0)).collect();
        let mut path = Path::default();
        let mut out = Expansion::default();
        while let Some((number, edge)) = open.pop() {
            let key @ (cost, depth) = self.keys[number];
            path.cost = cost;
            path.states.truncate(depth as usize * words);
            path.states.extend_from_slice(self.states.state(number));
            path.moves.truncate((depth as usize).saturating_sub(1));
            path.moves.extend((depth > 0).then_some(edge));
            if depth == length {
                if visit(&path)?.is_break() {
                    break;
                }
                budget.poll(0)?;
                continue;
            }
            moves.expand(self.states.state(number), &mut out, budget);
            out.check()?;
            for (place, state) in out.states.chunks_exact(words).enumerate().rev() {
                let is_best =
                    |&to: &usize| is_on_best[to] && self.keys[to] == after(key, out.costs[place]);
                open.extend(
                    self.states
                        .find(state)
                        .filter(is_best)
                        .map(|to| (to, out.origins[place] as u32)),
                );
            }
        }
        Ok(())
    }
}
