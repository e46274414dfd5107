//! The heuristic that adds up each piece's distance to its target.
//!
//! Pieces that share targets are matched to them at least cost, as in Sokoban (Junghanns and
//! Schaeffer, 2001). Where the goal has several cases it takes the least, as in Atomix (Hüffner and
//! others, 2001). A place from which a piece reaches no target is dead.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;

use super::deadlocks::Deadlocks;
use super::interface::gcd;
use super::piece_model::{MAX_PIECES, PieceModel, Target, Transition};
use super::{DEAD_END, Estimates, Heuristic, Transitions, matching};
use crate::base::{Budget, Error, StopReason, filled};

/// The distance from a dead place. Others are cut off at `FAR`, so that no sum of them reaches it.
const DEAD: u32 = 1 << 23;
const FAR: u32 = DEAD / (2 * MAX_PIECES as u32);
/// The most entries in all tables, and the most edges in a piece's graph.
const MAX_ENTRIES: usize = 1 << 23;

/// Several pieces with their targets, in one case of the goal.
struct Matching {
    /// Each piece, and its table in `PieceDistances::rows`.
    pieces: Vec<(usize, usize)>,
    width: usize,
}

/// A node is a place of a piece together with a position of the agent.
pub(crate) struct PieceDistances {
    pub(crate) model: PieceModel,
    /// The cost that 1 in a table stands for, as a fraction.
    unit: (u64, u64),
    /// Some pieces, each with a table by node and case of its distance, where it has a target to itself.
    alone: Vec<(usize, Vec<u32>)>,
    /// The matchings of each case.
    matchings: Vec<Vec<Matching>>,
    /// Tables by node and target.
    rows: Vec<Vec<u32>>,
    deadlocks: Option<Deadlocks>,
}

impl PieceDistances {
    /// Fails with [`StopReason::Memory`] if the tables would be too large.
    pub(crate) fn new(mut model: PieceModel, budget: &Budget) -> Result<Self, StopReason> {
        let is_possible = |target: &Target| target.sets.len() >= target.pieces.len();
        model.goals.retain(|targets| targets.iter().all(is_possible));
        let shifts = || model.graphs.iter().flatten().flat_map(|transition| &transition.shifts);
        let divisor = shifts().fold(0, |all, shift| gcd(all, shift.cost)).max(1);
        let unit = (divisor, shifts().map(|shift| shift.movers as u64).fold(1, u64::max));
        let (nodes, cases) = (model.positions.places() * model.agent.len, model.goals.len());
        let mut entries = 0;
        let mut table = |width: usize| {
            entries += nodes * width;
            budget.check_bytes(if entries > MAX_ENTRIES { usize::MAX } else { 4 * entries })?;
            filled(nodes * width, 0)
        };
        let (mut alone, mut rows) = (Vec::<(usize, Vec<u32>)>::new(), Vec::new());
        let mut matchings: Vec<Vec<Matching>> = model.goals.iter().map(|_| Vec::new()).collect();
        let mut row_numbers = HashMap::default();
        for (graph, transitions) in model.graphs.iter().enumerate() {
            let edges = edges_into(&model, transitions, unit)?;
            let fill = |table: &mut [u32], (column, width): (usize, usize), places: &[u16]| {
                let distances = distances_to(&edges, places, model.agent.len);
                table.chunks_mut(width).zip(distances).for_each(|(row, it)| row[column] = it);
                budget.poll(0)
            };
            for (case, targets) in model.goals.iter().enumerate() {
                let shared = targets.iter().filter(|target| target.sets.len() > 1);
                matchings[case].resize_with(shared.clone().count(), || Matching {
                    pieces: Vec::new(),
                    width: 0,
                });
                for (target, matching) in shared.zip(&mut matchings[case]) {
                    matching.width = target.sets.len();
                    for &piece in target.pieces.iter().filter(|&&it| model.graph_of[it] == graph) {
                        let number =
                            *row_numbers.entry((graph, &target.sets)).or_insert(rows.len());
                        if number == rows.len() {
                            rows.push(table(matching.width)?);
                            for (column, places) in target.sets.iter().enumerate() {
                                fill(&mut rows[number], (column, matching.width), places)?;
                            }
                        }
                        matching.pieces.push((piece, number));
                    }
                }
                for target in targets
                    .iter()
                    .filter(|it| it.sets.len() == 1 && model.graph_of[it.pieces[0]] == graph)
                {
                    let piece = target.pieces[0];
                    let index = alone.iter().position(|it| it.0 == piece).unwrap_or(alone.len());
                    if index == alone.len() {
                        alone.push((piece, table(cases)?));
                    }
                    fill(&mut alone[index].1, (case, cases), &target.sets[0])?;
                }
            }
        }
        let deadlocks = Deadlocks::new(&model, budget)?;
        Ok(Self { model, unit, alone, matchings, rows, deadlocks })
    }

    pub(crate) fn bytes(&self) -> usize {
        let tables = self.alone.iter().map(|it| &it.1).chain(&self.rows);
        4 * tables.map(Vec::len).sum::<usize>()
            + self.deadlocks.as_ref().map_or(0, Deadlocks::bytes)
    }

    /// Says what it adds up, for people to read.
    pub(crate) fn summary(&self) -> String {
        let (pieces, places) = (self.model.graph_of.len(), self.model.positions.places());
        let mut text = format!("{pieces} pieces on {places} places");
        if self.matchings.iter().any(|all| !all.is_empty()) {
            text += ", matched to their targets";
        }
        if self.matchings.len() > 1 {
            text += &format!(", {} cases of the goal", self.matchings.len());
        }
        text
    }

    fn of(&self, places: &[usize], position: usize, totals: &mut [u32]) -> u64 {
        if self.deadlocks.as_ref().is_some_and(|it| it.is_dead(places, position)) {
            return DEAD_END;
        }
        let node = |piece: usize| places[piece] * self.model.agent.len + position;
        let cases = totals.len();
        totals.fill(0);
        for (piece, table) in &self.alone {
            let distances = &table[node(*piece) * cases..][..cases];
            totals.iter_mut().zip(distances).for_each(|(total, distance)| *total += distance);
        }
        let mut least = DEAD.into();
        if self.rows.is_empty() {
            least = totals.iter().fold(DEAD, |least, &total| least.min(total)).into();
        } else {
            for (&total, matchings) in totals.iter().zip(&self.matchings) {
                let mut total = u64::from(total);
                for matching in matchings {
                    if total < least {
                        total += self.matched(matching, node, least - total);
                    }
                }
                least = least.min(total);
            }
        }
        match self.unit {
            _ if least >= DEAD.into() => DEAD_END,
            (cost, 1) => least.saturating_mul(cost).min(DEAD_END - 1),
            (cost, parts) => least.div_ceil(parts).saturating_mul(cost).min(DEAD_END - 1),
        }
    }

    /// The least cost of a matching, or any number from `enough` up to that.
    fn matched(&self, matching: &Matching, node: impl Fn(usize) -> usize, enough: u64) -> u64 {
        let mut rows = [&[][..]; MAX_PIECES];
        let (mut sum, mut taken) = (0, 0u64);
        for (row, &(piece, table)) in rows.iter_mut().zip(&matching.pieces) {
            *row = &self.rows[table][node(piece) * matching.width..][..matching.width];
            let nearest =
                row.iter().zip(0..).map(|(&it, column)| it << 6 | column).min().unwrap_or(0);
            (sum, taken) = (sum + u64::from(nearest >> 6), taken | 1 << (nearest & 63));
        }
        // If no two pieces have the same nearest target, those are the matching.
        if sum >= enough || taken.count_ones() as usize == matching.pieces.len() {
            return sum;
        }
        matching::least_cost(&rows[..matching.pieces.len()])
    }
}

/// For each node, the nodes that lead to it, with the piece's share of the cost in units.
fn edges_into(
    model: &PieceModel,
    transitions: &[Transition],
    (divisor, parts): (u64, u64),
) -> Result<Vec<Vec<(u32, u32)>>, StopReason> {
    let (places, positions) = (model.positions.places(), model.agent.len);
    let node = |place: u16, position: u16| usize::from(place) * positions + usize::from(position);
    let (mut edges, mut count) = (vec![Vec::new(); places * positions], 0);
    for Transition { from, to, blockers, shifts } in transitions {
        let stays =
            (0..places as u16).filter(|it| from != to && blockers.binary_search(it).is_err());
        let shifts = shifts.iter().map(|it| {
            let share = (it.cost / divisor).min(FAR.into()) * parts / it.movers as u64;
            (it.from, it.to, share as u32)
        });
        for (before, after, cost) in stays.map(|place| (place, place, 0)).chain(shifts) {
            let (into, edge) = (&mut edges[node(after, *to)], (node(before, *from) as u32, cost));
            if into.last() != Some(&edge) {
                into.push(edge);
                count += 1;
            }
        }
        if count > MAX_ENTRIES {
            return Err(StopReason::Memory);
        }
    }
    Ok(edges)
}

/// Each node's distance to some places, by Dijkstra's algorithm backwards.
fn distances_to(edges: &[Vec<(u32, u32)>], places: &[u16], positions: usize) -> Vec<u32> {
    let mut distances = vec![DEAD; edges.len()];
    let nodes =
        places.iter().flat_map(|&it| usize::from(it) * positions..usize::from(it + 1) * positions);
    // Most edges are free, and those skip the heap.
    let mut level: Vec<(u32, usize)> = nodes.map(|node| (0, node)).collect();
    let mut heap = BinaryHeap::new();
    while let Some((distance, node)) = level.pop().or_else(|| heap.pop().map(|Reverse(next)| next))
    {
        if distances[node] != DEAD {
            continue;
        }
        distances[node] = distance;
        for &(from, cost) in edges[node].iter().filter(|edge| distances[edge.0 as usize] == DEAD) {
            match cost {
                0 => level.push((distance, from as usize)),
                _ => heap.push(Reverse(((distance + cost).min(FAR), from as usize))),
            }
        }
    }
    distances
}

impl Heuristic for PieceDistances {
    fn estimate(
        &self,
        states: &[u64],
        _: Transitions,
        out: &mut Estimates,
        _: &Budget,
    ) -> Result<(), Error> {
        let (mut places, mut totals) = ([0; MAX_PIECES + 1], vec![0; self.matchings.len()]);
        out.values.clear();
        for state in states.chunks_exact(self.model.words) {
            self.model.positions.find(state, &mut places);
            let places = &places[..self.model.graph_of.len()];
            out.values.push(self.of(places, self.model.agent.of(state), &mut totals));
        }
        Ok(())
    }

    fn effort(&self) -> u64 {
        /// About how many nanoseconds it takes to find a piece, and for each entry of a matching.
        const PIECE_EFFORT: usize = 8;
        const ENTRY_EFFORT: usize = 4;
        let entries = self.matchings.iter().flatten().map(|it| it.pieces.len() * it.width);
        let entries = entries.sum::<usize>() / self.matchings.len().max(1).isqrt();
        (PIECE_EFFORT * self.model.graph_of.len() + ENTRY_EFFORT * entries) as u64
    }
}
