//! The loop of Dijkstra's algorithm (1959) over a hash table, which solving, exploring and a judge's output share.
//!
//! It settles a whole bucket of states at a time, and stores no parents. Near costs wait in Dial's
//! ring of buckets, so the time is linear in the moves where those are cheap.

use std::collections::BTreeMap;

use super::registry::{StateMap, StateRegistry};
use super::round::Round;
use super::{Distances, Expansion, Key, Task, after};
use crate::base::{Error, StopReason, reserve};
use crate::queue::BucketRing;

/// The order in which states are settled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Order {
    /// Every move costs 1, so a plain queue of layers is enough, and the search is a BFS.
    BreadthFirst,
    /// By cost alone. The number of moves in every key is 0.
    Cost,
    /// By cost and then by the number of moves, which is how plans are ranked.
    CostThenMoves,
}

pub(super) struct Dijkstra<'a> {
    task: Task<'a>,
    order: Order,
    pub(super) distances: Distances,
    /// The key of the bucket that was last settled.
    current: Key,
    /// The open list of [`Order::BreadthFirst`].
    next_layer: Vec<u32>,
    /// The open list of the other orders, by cost. A state that was improved leaves a stale entry.
    ring: BucketRing,
    /// The open states of the current cost by their number of moves, for [`Order::CostThenMoves`].
    by_moves: BTreeMap<u32, Vec<u32>>,
    /// This is `None` only while a bucket is being expanded. The box makes it cheap to take.
    round: Option<Box<Round<'a>>>,
    words: Vec<u64>,
    /// If set, moves past the cost limit are dropped, so that their states take no memory.
    pub(super) prunes_past_limit: bool,
}

impl<'a> Dijkstra<'a> {
    pub(super) fn new(task: Task<'a>, order: Order) -> Result<Self, StopReason> {
        let states = StateMap::Hashed(StateRegistry::new(task.moves.words()));
        let mut search = Self {
            task,
            order,
            distances: Distances {
                states,
                costs: Vec::new(),
                moves: Vec::new(),
                settled: Vec::new(),
            },
            current: (0, 0),
            next_layer: Vec::new(),
            ring: BucketRing::new(0),
            by_moves: BTreeMap::new(),
            round: Some(Box::new(Round::new(task.moves))),
            words: Vec::new(),
            prunes_past_limit: false,
        };
        search.relax_all(task.starts, |_| (0, 0))?;
        Ok(search)
    }

    /// Replaces `bucket` with the open states that have the least key, and returns that key.
    #[inline]
    pub(super) fn pop(&mut self, bucket: &mut Vec<u32>) -> Option<Key> {
        loop {
            self.current = match self.order {
                Order::BreadthFirst => {
                    bucket.clear();
                    std::mem::swap(bucket, &mut self.next_layer);
                    self.current = self.distances.key(*bucket.first()? as usize)?;
                    return Some(self.current);
                }
                Order::Cost if self.ring.pop_bucket(bucket) => (self.ring.current(), 0),
                Order::Cost => return None,
                Order::CostThenMoves => self.pop_by_moves(bucket)?,
            };
            bucket.retain(|&index| self.distances.key(index as usize) == Some(self.current));
            if !bucket.is_empty() {
                return Some(self.current);
            }
        }
    }

    /// Takes the next cost from the ring once the current one is done, and splits it by moves.
    fn pop_by_moves(&mut self, bucket: &mut Vec<u32>) -> Option<Key> {
        if self.by_moves.is_empty() && self.ring.pop_bucket(bucket) {
            for &index in bucket.iter() {
                self.by_moves.entry(self.distances.moves[index as usize]).or_default().push(index);
            }
        }
        let (moves, indices) = self.by_moves.pop_first()?;
        *bucket = indices;
        Some((self.ring.current(), moves))
    }

    /// Adds a bucket from [`pop`](Self::pop) to the settled states.
    #[inline]
    pub(super) fn settle(&mut self, bucket: &[u32]) -> Result<(), StopReason> {
        reserve(&mut self.distances.settled, bucket.len())?;
        self.distances.settled.extend_from_slice(bucket);
        Ok(())
    }

    /// Relaxes the moves out of some states of the bucket that was last popped.
    pub(super) fn expand(&mut self, bucket: &[u32]) -> Result<(), Error> {
        let Task { moves, budget, max_cost, .. } = self.task;
        let key = self.current;
        let room = if self.prunes_past_limit { max_cost - key.0 } else { u64::MAX };
        let prune = |out: &mut Expansion| {
            if room < u64::MAX {
                out.retain(moves.words(), |_, cost| cost <= room);
            }
        };
        let mut round = self.round.take().unwrap_or_else(|| Box::new(Round::new(moves)));
        for indices in bucket.chunks(round.len) {
            self.distances.states.gather(indices, &mut self.words);
            for (_, out) in round.expand(&self.words, Some(key.0), budget, prune)? {
                budget.check_states(self.distances.indices())?;
                self.relax_all(&out.states, |at| after(key, out.costs[at]))?;
                out.check()?;
            }
        }
        self.round = Some(round);
        Ok(())
    }

    /// Offers each of `states` the key that `key_at` gives for its position.
    #[inline]
    fn relax_all(
        &mut self,
        states: &[u64],
        key_at: impl Fn(usize) -> Key,
    ) -> Result<(), StopReason> {
        let Self { task, order, current, next_layer, ring, by_moves, .. } = self;
        let other_bytes = self.distances.array_bytes() + 16 * (ring.len() + next_layer.len());
        let Distances { states: map, costs, moves, .. } = &mut self.distances;
        let StateMap::Hashed(registry) = map else { unreachable!("this search hashes its states") };
        let counts_moves = *order == Order::CostThenMoves;
        let count = states.len() / task.moves.words();
        let counted = if counts_moves { count } else { 0 };
        registry.reserve(count, other_bytes, task.budget)?;
        reserve(costs, count)?;
        reserve(moves, counted)?;
        costs.resize(costs.len() + count, 0);
        moves.resize(moves.len() + counted, 0);
        registry.insert_all(states, |at, index, _| {
            let (cost, length) = key_at(at);
            // A state that is not reached gets the largest cost here.
            let known = costs[index].wrapping_sub(1);
            let is_cheaper = cost < known;
            if !(is_cheaper || counts_moves && cost == known && length < moves[index]) {
                return;
            }
            costs[index] = cost + 1;
            if counts_moves {
                moves[index] = length;
            }
            if *order == Order::BreadthFirst {
                next_layer.push(index as u32);
            } else if counts_moves && cost == current.0 {
                by_moves.entry(length).or_default().push(index as u32);
            } else if is_cheaper {
                ring.push(cost, index as u32);
            }
        });
        costs.truncate(registry.len());
        moves.truncate(registry.len());
        Ok(())
    }
}
