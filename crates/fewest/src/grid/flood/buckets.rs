//! Dijkstra's search on a queue of buckets, for any prices.
//!
//! A bucket is no wider than the cheapest step, so the cells in it cannot improve each other and
//! need no order (Dinitz, 1978). A whole bucket is relaxed without branches into a list of the
//! cells that improved, which are then filed.

use std::hint::select_unpredictable;

use super::{Flood, Seed};
use crate::StopReason;
use crate::grid::Direction;
use crate::grid::bucket_queue::BucketQueue;
use crate::grid::exits::exits;
use crate::grid::scale::{Key, Rates};

/// `seeds` are in order, and every step that could lower a key starts at one of them.
pub(super) fn run<K: Key>(
    flood: &Flood<K>,
    keys: &mut [K],
    seeds: &[Seed<K>],
) -> Result<(), StopReason> {
    match flood.rates {
        Rates::Unit => with_prices(flood, keys, seeds, |_| 1.into()),
        Rates::Bytes(all) => with_prices(flood, keys, seeds, |index| all[index].into()),
        Rates::Keys(all) => {
            let all: &[K] = all;
            with_prices(flood, keys, seeds, |index| all[index])
        }
    }
}

fn with_prices<K: Key>(
    flood: &Flood<K>,
    keys: &mut [K],
    seeds: &[Seed<K>],
    price: impl Fn(usize) -> K,
) -> Result<(), StopReason> {
    match (flood.steps.has_diagonals(), flood.backward) {
        (false, false) => search::<K, 4>(flood, keys, seeds, |_, to| price(to)),
        (false, true) => search::<K, 4>(flood, keys, seeds, |from, _| price(from)),
        (true, false) => search::<K, 8>(flood, keys, seeds, |_, to| price(to)),
        (true, true) => search::<K, 8>(flood, keys, seeds, |from, _| price(from)),
    }
}

fn search<K: Key, const DIRECTIONS: usize>(
    flood: &Flood<K>,
    keys: &mut [K],
    seeds: &[Seed<K>],
    price: impl Fn(usize, usize) -> K,
) -> Result<(), StopReason> {
    let (cols, scale, cap) = (flood.grid.cols(), flood.scale, flood.cap);
    let exits = exits(&flood.grid.bits, flood.steps, 0)?;
    let mut queue = BucketQueue::new(scale.least_step, scale.greatest_step);
    for &(key, index) in seeds {
        queue.push(key, index);
    }
    let (mut bucket, mut improved) = (Vec::new(), Vec::new());
    let mut pulse = flood.pulse();
    while queue.pop(&mut bucket) {
        if flood.goals.iter().any(|&goal| queue.has_passed(keys[goal as usize])) {
            break;
        }
        pulse.add(bucket.len())?;
        if improved.len() < DIRECTIONS * bucket.len() {
            improved.resize(2 * DIRECTIONS * bucket.len(), (K::default(), 0));
        }
        let mut count = 0;
        for &from in &bucket {
            let from = from as usize;
            let (key, ways) = (keys[from], exits[from]);
            for &direction in &Direction::ALL[..DIRECTIONS] {
                // A step that is not allowed becomes a step on the spot, which improves nothing.
                let allowed = ways >> (direction as u8) & 1 != 0;
                let to = from.wrapping_add(select_unpredictable(allowed, direction.delta(cols), 0));
                let (old, new) = (keys[to], key + price(from, to) * scale.length(direction));
                let better = (new < old) & (new <= cap);
                keys[to] = K::from_rank(select_unpredictable(better, new.rank(), old.rank()));
                improved[count] = (new, to as u32);
                count += usize::from(better);
            }
        }
        for &(key, index) in &improved[..count] {
            queue.push(key, index);
        }
    }
    Ok(())
}
