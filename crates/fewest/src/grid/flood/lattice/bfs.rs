//! Breadth-first search (BFS) on any graph whose steps have one length, with whole prices.
//!
//! A step pays for one cell only, so the first arrival at a cell is the best. The cell then waits
//! in a bucket queue for as long as its price says. Each is queued once, so the time is linear in
//! the steps.
//! Plain twin: `field/lattice_tests.rs`.

use super::LatticeFlood;
use super::open::{Open, PIECE};
use crate::StopReason;
use crate::base::memory::filled;
use crate::base::watch::Progress;
use crate::grid::cost::{BucketQueue, Key};
use crate::grid::flood::{Flooded, Seed};
use crate::grid::map::{Payer, Table};

/// Marks a source in the queue.
const SEED: u32 = 1 << 31;

pub(super) fn run<K: Key>(
    flood: &LatticeFlood<K>,
    seeds: &[Seed<K>],
    price: impl Fn(usize) -> K,
) -> Result<Flooded<K>, StopReason> {
    let LatticeFlood { graph, scale, cap, .. } = *flood;
    let length = K::floor(graph.edges[0][0].length);
    let pays_on_entry = graph.payer == Payer::Entered;
    let mut keys = filled(graph.grid.len(), K::UNREACHED)?;
    let mut open = Open::new(graph)?;
    let mut queue = BucketQueue::new(1.into(), scale.greatest_step);
    for &(key, index) in seeds {
        queue.push(key, index | SEED);
    }
    let mut seeds_left = seeds.len();
    let mut layer = Vec::new();
    let mut found = Vec::new();
    let mut dues = Vec::new();
    let mut may_near_cap = false;
    let mut progress = Progress::new(flood.watch);
    while queue.pop_bucket(&mut layer) {
        let now = K::from_rank(queue.current());
        if now > cap {
            may_near_cap = true;
            break;
        }
        if flood.goals.iter().any(|&goal| keys[goal as usize] < now) {
            break;
        }
        if seeds_left > 0 {
            layer.retain_mut(|item| {
                if *item & SEED == 0 {
                    return true;
                }
                seeds_left -= 1;
                *item &= !SEED;
                let index = *item as usize;
                if keys[index] <= now {
                    return false;
                }
                keys[index] = now;
                open.take(index);
                if !pays_on_entry {
                    queue.push(now + price(index) * length, *item);
                }
                pays_on_entry
            });
        }
        for piece in layer.chunks(PIECE) {
            let found = open.expand(piece, &mut found);
            if matches!(graph.grid.prices.table, Table::Unit) && now + length <= cap {
                found.iter().for_each(|&index| keys[index as usize] = now + length);
                queue.push_all(now + length, found);
                continue;
            }
            // The prices are read first, so that their cache misses overlap.
            dues.clear();
            dues.extend(found.iter().map(|&index| now + price(index as usize) * length));
            for (&index, &due) in found.iter().zip(&dues) {
                let key = if pays_on_entry { due } else { now };
                keys[index as usize] = if key <= cap { key } else { K::UNREACHED };
            }
            found.iter().zip(&dues).for_each(|(&index, &due)| queue.push(due, index));
        }
        progress.add(layer.len())?;
    }
    Ok(Flooded { keys, may_near_cap, kernels: "BFS" })
}
