//! Dijkstra's algorithm (1959) on any graph.
//!
//! Where the steps' costs are within a few thousand times of each other, the queue is Dial's, with
//! buckets as wide as the cheapest step, and the time is linear. Otherwise it is a radix heap. A
//! cell is scanned again whenever its key falls, so rounding in the queue cannot change a result.
//! Plain twin: `field/lattice_tests.rs`.

use super::LatticeFlood;
use crate::StopReason;
use crate::base::memory::{filled, prefetch, zeroed};
use crate::base::watch::Progress;
use crate::grid::cost::{BucketQueue, Key, Queue, RadixHeap, fit_buckets};
use crate::grid::flood::{Flooded, Seed};
use crate::grid::map::{Distance, Payer};

/// How many cells ahead of the one being scanned the memory is asked for.
const AHEAD: usize = 6;

pub(super) fn run<K: Key, const HAS_PRICES: bool>(
    flood: &LatticeFlood<K>,
    seeds: &[Seed<K>],
    price: impl Fn(usize) -> K,
) -> Result<Flooded<K>, StopReason> {
    let graph = flood.graph;
    let real = |key: K| key.plain().to_f64();
    let shortest = graph.edges[0].iter().map(|edge| edge.length.to_f64()).fold(f64::MAX, f64::min);
    let width = graph.least_rate() * shortest;
    let lowest = seeds.iter().map(|seed| real(seed.0)).fold(0.0, f64::min);
    let highest = seeds.iter().map(|seed| real(seed.0)).fold(lowest, f64::max);
    // Slopes and wider rows have no bound, and the queue copes with the few steps that pass its
    // ring.
    let step = real(flood.scale.greatest_step) + if graph.is_uneven() { 64.0 * width } else { 0.0 };
    if !fit_buckets(width, step) || -lowest > width * 1e12 {
        return search::<K, HAS_PRICES>(flood, seeds, price, RadixHeap::new(), K::default());
    }
    let key = |value: f64| K::floor(Distance::Real(value));
    let reach = if seeds.len() > 64 { step.max(highest - lowest) } else { step };
    let queue = BucketQueue::new(key(width), key(reach));
    search::<K, HAS_PRICES>(flood, seeds, price, queue, key(-lowest))
}

/// The queue holds each key plus `shift`, since buckets take no negative one.
fn search<K: Key, const HAS_PRICES: bool>(
    flood: &LatticeFlood<K>,
    seeds: &[Seed<K>],
    price: impl Fn(usize) -> K,
    mut queue: impl Queue<K>,
    shift: K,
) -> Result<Flooded<K>, StopReason> {
    let LatticeFlood { graph, mut cap, .. } = *flood;
    let mut keys = filled(graph.grid.len(), K::UNREACHED)?;
    // No step can lower a wall's key, so the search need not look for walls.
    graph.grid.bits.each_wall(|index| keys[index] = K::LOWEST);
    let mut is_waiting = zeroed::<bool>(keys.len())?;
    for &(key, index) in seeds {
        keys[index as usize] = key.least(keys[index as usize]);
        is_waiting[index as usize] = true;
        queue.push(key + shift, index);
    }
    // A step costs its weight times a sum in which each end's price counts once or not at all.
    let weight = |length: Distance| match graph.payer {
        Payer::Both => K::floor((length.to_f64() / 2.0).into()),
        _ => K::floor(length),
    };
    let steps = graph.edges.each_ref().map(|edges| {
        edges.iter().map(|edge| (edge.delta, weight(edge.length))).collect::<Vec<_>>()
    });
    let [left, entered]: [K; 2] =
        [Payer::Entered, Payer::Left].map(|unpaid| u8::from(graph.payer != unpaid).into());
    let crosses_prices = HAS_PRICES && graph.edges[0].iter().any(|edge| edge.crosses);
    let is_simple = !graph.is_uneven() && !crosses_prices;
    let mut lines: Vec<usize> = graph.edges[0]
        .iter()
        .map(|edge| edge.delta.wrapping_sub(edge.offset[2] as usize))
        .collect();
    lines.sort_unstable();
    lines.dedup();
    let (mut due, mut offers, mut past_top) = (Vec::new(), Vec::new(), Vec::new());
    let mut progress = Progress::new(flood.watch);
    while queue.pop_some(&mut due) {
        due.retain(|&cell| std::mem::take(&mut is_waiting[cell as usize]));
        progress.add(due.len())?;
        for (place, &cell) in due.iter().enumerate() {
            if let Some(&later) = due.get(place + AHEAD) {
                let nearby =
                    lines.iter().filter_map(|&line| keys.get((later as usize).wrapping_add(line)));
                nearby.for_each(prefetch);
            }
            let (from, key) = (cell as usize, keys[cell as usize]);
            if key > cap {
                continue;
            }
            if flood.goals.contains(&cell) {
                cap = key;
            }
            let own = price(from) * left;
            let offer = |to: usize, weight: K| {
                key + if HAS_PRICES { (own + price(to) * entered) * weight } else { weight }
            };
            let voxel = graph.voxel(from);
            offers.clear();
            if is_simple && graph.is_inner(voxel) {
                let (parity, walls) = (graph.parity(voxel), graph.walls_around(voxel, true));
                for (steps, edges) in steps[parity].chunks(64).zip(graph.edges[parity].chunks(64)) {
                    // Nothing is written until all are read, since a read may wait for a write.
                    let mut better = steps.iter().rev().fold(0u64, |bits, &(delta, weight)| {
                        let to = from.wrapping_add(delta);
                        // SAFETY: each step from an inner cell lands on the map.
                        let old = unsafe { *keys.get_unchecked(to) };
                        2 * bits + u64::from(offer(to, weight) < old)
                    });
                    while better != 0 {
                        let number = better.trailing_zeros() as usize;
                        if walls == 0 || edges[number].clears(walls) {
                            let to = from.wrapping_add(steps[number].0);
                            offers.push((offer(to, steps[number].1), to));
                        }
                        better &= better - 1;
                    }
                }
            } else {
                graph.each_landing(from, |number, edge, to| {
                    if keys[to] > key {
                        let full = || key + K::floor(graph.cost(from, edge, to));
                        offers.push((
                            if is_simple { offer(to, steps[0][number].1) } else { full() },
                            to,
                        ));
                    }
                });
            }
            for &(key, to) in &offers {
                // Two steps may land on one cell.
                if key <= cap && key < keys[to] {
                    keys[to] = key;
                    is_waiting[to] = true;
                    queue.push(key + shift, to as u32);
                } else if key > cap && cap == flood.scale.top {
                    past_top.push(to);
                }
            }
        }
    }
    let may_near_cap = past_top.iter().any(|&index| keys[index] == K::UNREACHED);
    graph.grid.bits.each_wall(|index| keys[index] = K::UNREACHED);
    Ok(Flooded { keys, may_near_cap, kernels: "Dijkstra's algorithm" })
}
